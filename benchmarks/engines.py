"""The engines' strength on known boards, and the truth of their chances."""

import random
from collections.abc import Iterator
from functools import cache, partial
from itertools import count, islice, product

from stayalive_solver import Move, Position, best_move, match, solve

from .blind import PLY_CAP, calibration, mean_of, on_both_cores
from .harness import FRESH_SEED, Row, fresh_seeds, mid_game
from .rivals import OtherVersion, one_ply, source_of

LEAGUE_STARTS, LEAGUE_SECONDS = 40, 0.005
CRITICAL, CRITICAL_SECONDS = 1000, 0.1
PLAIN_MCTS = "mcts of 0.2.1"


@cache
def _plain_mcts(seconds: float) -> OtherVersion:
    return OtherVersion(source_of("0.2.1"), engine="mcts", seconds=seconds)


def league_share(rival: str, players: int, seconds: float, seed: int) -> float:
    """Of `auto` on one start, from every seat, with a rival in all the others."""
    other = _plain_mcts(seconds) if rival == PLAIN_MCTS else rival
    other = partial(one_ply, generator=random.Random(seed)) if rival == "one ply" else other
    start = Position.new(("travel", "random")[seed % 2], players=players, seed=seed)
    options = {"seconds": seconds, "seed": seed, "ply_cap": PLY_CAP, "workers": 1}
    return match(["auto", *[other] * (players - 1)], starts=[start], **options).scores[0].share


def league() -> Iterator[Row]:
    """`auto` against each other engine at equal time, on `travel` and on random sets by turns."""
    for players, rival in product((2, 3, 4), ("mcts", "alphabeta", PLAIN_MCTS, "one ply")):
        league_share(rival, players, LEAGUE_SECONDS, 1)  # All the code is compiled before anything counts.
        shares = on_both_cores(
            partial(league_share, rival, players, LEAGUE_SECONDS), fresh_seeds(LEAGUE_STARTS)
        )
        measure = f"against {players - 1} {rival}, {LEAGUE_STARTS} starts at {1000 * LEAGUE_SECONDS:g} ms"
        yield Row(measure, mean_of(shares), f"{1 / players:.1%}", sum(shares) / len(shares) >= 1 / players)


def _critical() -> Iterator[tuple[Position, set[Move]]]:
    """Open positions with a move that keeps the game open and one that does not, and those that do not."""
    for seed in count(FRESH_SEED):
        position = mid_game("travel", 3 + seed % 2, seed)
        solution = solve(position, all_moves=True, seconds=2)
        handing = {value.move for value in solution.moves if value.winner}
        if (
            solution.outcome == "open"
            and handing
            and any(value.outcome == "open" for value in solution.moves)
        ):
            yield position, handing


def chances() -> Iterator[Row]:
    """Whether the chances on known boards come true, when all the players take the advice."""
    for players in (3, 4):
        yield from calibration(players, False, 150)


def safety() -> Iterator[Row]:
    """Whether `auto` ever hands over a forced win."""
    tests = list(islice(_critical(), CRITICAL))
    slips = sum(
        best_move(position, seconds=CRITICAL_SECONDS, seed=1).move in handing for position, handing in tests
    )
    yield Row(
        f"forced wins handed over at {CRITICAL_SECONDS} s, in {CRITICAL:,} critical positions",
        str(slips),
        "0",
        slips == 0,
    )
