"""Play, risks and chances on secret random sets, where every player sees only the open cells."""

import math
import random
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import count, islice, pairwise, product
from multiprocessing import get_context
from typing import Any

import numpy as np

from examples.rules_of_thumb import RulesOfThumb
from stayalive_solver import BestMove, BlindGame, Board, Game, MoveEstimate, Position, Sitting, Solver, match
from stayalive_solver.engines.expectimax import CROWD_SLACK, DUEL_SLACK, PATIENCE, stakes
from stayalive_solver.game.referee import as_seen
from stayalive_solver.game.situation import points_at
from stayalive_solver.study.intervals import of_mean
from stayalive_solver.study.strengths import move_at_strength

from .harness import Row, fresh_seeds
from .rivals import OtherVersion, one_ply, source_of

PLY_CAP, ENOUGH = 100, 200


def secret_board(side: int, seed: int) -> Board:
    """Every cell can open. An even seed gives a toy-like set, and an odd one lets strips end in holes."""
    if seed % 2 == 0:
        return Board.random(rows=side, columns=side, seed=seed, like_a_toy=True)
    generator = random.Random(seed)
    patterns = ("".join(generator.choices("xo", k=side + 2)) for _ in count())
    allowed = (pattern for pattern in patterns if "xxx" not in pattern)
    return Board(*(tuple(next(allowed) for _ in range(side)) for _ in range(2)), marbles=4 + (side > 5))


def secret_start(side: int, players: int, seed: int, **options: Any) -> Position:
    """A set without room for the marbles gives way to another of its kind."""
    for other in count(seed, 1_000_000):
        try:
            return Position.new(secret_board(side, other), players=players, seed=seed, **options)
        except ValueError:
            continue
    raise AssertionError


def on_both_cores(work: Callable[[int], Any], seeds: range) -> list[Any]:
    """An engine uses one core, and a rival's process runs only while its caller waits."""
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        return list(pool.map(work, seeds))


def mean_of(shares: list[float]) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(statistics.mean(shares), *of_mean(shares))


@cache
def _last_release(seconds: float) -> OtherVersion:
    return OtherVersion(source_of("0.4.0"), seconds=seconds)


def share_on(side: int, players: int, rival: str, seconds: tuple[float, float], seed: int) -> float:
    """The share of `auto` on one start, from every seat, with the rival in all the others."""
    makers = {
        "0.4.0": partial(_last_release, seconds[1]),
        "one ply": lambda: partial(one_ply, generator=random.Random(seed)),
        "rules of thumb": partial(RulesOfThumb, seed=seed),
    }
    engines = ["auto", *[makers[rival]()] * (players - 1)]
    options = {"hidden": True, "ply_cap": PLY_CAP, "seconds": seconds[0], "seed": seed, "workers": 1}
    return match(engines, starts=[secret_start(side, players, seed)], **options).scores[0].share


def _against(
    rival: str, side: int, players: int, seconds: tuple[float, float], starts: int, wanted: float
) -> Row:
    shares = on_both_cores(partial(share_on, side, players, rival, seconds), fresh_seeds(starts))
    times = " against ".join(f"{1000 * each:g} ms" for each in dict.fromkeys(seconds))
    measure = f"{side}×{side}, {players} players, against {rival}, {starts} starts at {times}"
    return Row(measure, mean_of(shares), f"{wanted:.0%}", statistics.mean(shares) >= wanted)


def last_release() -> Iterator[Row]:
    """From the empty board, against `auto` of release 0.4.0. It needs this project's git history."""
    share_on(5, 3, "0.4.0", (0.03, 0.03), 1)  # That release compiles its code.
    yield _against("0.4.0", 5, 2, (0.03, 0.03), 240, 0.66)
    yield _against("0.4.0", 7, 2, (0.03, 0.03), 60, 0.62)
    yield _against("0.4.0", 5, 3, (0.03, 0.03), 50, 0.38)
    yield _against("0.4.0", 5, 4, (0.03, 0.03), 36, 0.31)
    yield _against("0.4.0", 5, 2, (0.0005, 0.03), 120, 0.5)
    yield _against("0.4.0", 5, 2, (0.3, 0.3), 60, 0.62)


def blind_games() -> Iterator[Row]:
    """From the empty board, against simple players."""
    for rival in ("one ply", "rules of thumb"):
        for side, players, starts in ((5, 2, 100), (7, 2, 50), (5, 3, 40), (5, 4, 30)):
            yield _against(rival, side, players, (0.01, 0.01), starts, 1 / players)


def _easy_share(hidden: bool, seed: int) -> float:
    """Of the rules of thumb, which never use more than a person sees."""
    start, generator, solver = Position.new("random", seed=seed), random.Random(seed), Solver()
    thumb, points = RulesOfThumb(seed=seed), 0.0
    for seat in (1, 2):
        game, seen = Game(start), BlindGame.of(start)
        while not game.end.is_over and len(game.moves) < PLY_CAP:
            shown = seen if hidden else game.end
            game = game.play(
                thumb(seen)
                if seen.turn == seat
                else move_at_strength(solver, shown, "easy", generator.getrandbits(31))
            )
            seen = as_seen(game, seen)
        points += (game.end.winner == seat) if game.end.is_over else 0.5
    return points / 2


def easy() -> Iterator[Row]:
    """What the rules of thumb take from the page's easy opponent."""
    for hidden in (True, False):
        shares = on_both_cores(partial(_easy_share, hidden), fresh_seeds(200))
        measure = f"200 starts, with the holes {'hidden from' if hidden else 'known to'} the engine"
        yield Row(measure, mean_of(shares), "50%", statistics.mean(shares) >= 0.5)


def one_ply_game(start: Position, seed: int) -> Game:
    player = partial(one_ply, generator=random.Random(seed))
    sitting = Sitting(start, [player] * start.players, hidden=True, ply_cap=PLY_CAP)
    while not (sitting.position.is_over or sitting.is_capped):
        sitting.play(sitting.suggest().move)
    return sitting.game


def _forecasts(seed: int) -> list[tuple[float, bool]]:
    """For 25 plies, each marble on the lines of three random slides: its risk, and whether it would fall."""
    generator, played, found = (
        random.Random(seed),
        one_ply_game(secret_start(5, 2, seed, placed=True), seed),
        [],
    )
    for game, real in islice(zip(as_seen(played).positions, played.positions, strict=True), 25):
        for move in generator.sample(game.legal_moves(), min(3, len(game.legal_moves()))):
            on_line = [cell for cell in game.marbles if move.slider in (f"r{cell[0]}", f"c{cell[1]}")]
            found += [(game.risks(move)[cell], cell in real.drops(move)) for cell in on_line]
    return found


def tenths_of(chances: np.ndarray) -> np.ndarray:
    return np.minimum(9, (10 * chances).astype(int))


def by_tenths(what: str, said: np.ndarray, came: np.ndarray) -> Iterator[Row]:
    for tenth in range(10):
        inside = tenths_of(said) == tenth
        if inside.sum() >= ENOUGH:
            value = f"{said[inside].mean():.1%} said, {came[inside].mean():.1%} came true"
            is_met = bool(abs(said[inside].mean() - came[inside].mean()) <= 0.05)
            yield Row(
                f"{inside.sum():,} {what} of {10 * tenth}% to {10 * tenth + 10}%",
                value,
                "within 5 points",
                is_met,
            )


def risks() -> Iterator[Row]:
    """Whether risks come true."""
    said, came = np.array(
        [row for rows in on_both_cores(_forecasts, fresh_seeds(600)) for row in rows], float
    ).T
    is_certain = (said == 0) | (said == 1)
    wrong = int((said != came)[is_certain].sum())
    yield Row(f"{is_certain.sum():,} risks of 0 or 1", f"{wrong} wrong", "0", wrong == 0)
    yield from by_tenths("risks", said[~is_certain], came[~is_certain])


FORECAST_NODES, FORECAST_GAMES, _SAMPLED = 100, 1200, 0.1


def _by_the_model(found: BestMove, generator: random.Random) -> MoveEstimate:
    """A move as docs/engines.md says that the players choose one."""
    game = found.position
    own = [each.chances[game.turn - 1] for each in found.moves]
    slack = (DUEL_SLACK if len(game.alive) == 2 else CROWD_SLACK) * stakes(max(own))
    return generator.choices(found.moves, [math.exp((chance - max(own)) / slack) for chance in own])[0]


def forecasts_of_game(
    players: int, hidden: bool, is_model: bool, seed: int
) -> tuple[list[tuple[float, float]], list[float]]:
    """Each seat's chances at a few plies, with its points, and what quiet moves changed."""
    start, generator = secret_start(5, players, seed), random.Random(seed)
    ply_cap = sum(start.hand) + 1 + int(generator.expovariate(1 - PATIENCE)) if is_model else 200
    sitting = Sitting(
        start, ["auto"] * players, hidden=hidden, nodes=FORECAST_NODES, ply_cap=ply_cap, seed=seed
    )
    said, changes, was_quiet = [], [], False
    while not (sitting.position.is_over or sitting.is_capped):
        found = _by_the_model(sitting.suggest(), generator) if is_model else sitting.suggest()
        if was_quiet:
            changes.append(float(np.abs(np.subtract(found.chances, said[-1][1])).max()))
        said.append((sitting.position.alive, found.chances))
        was_quiet = not any(sitting.position.risks(found.move).values())
        sitting.play(found.move)
    end = sitting.position
    points = points_at(end)
    # A fixed number from each game would favour the plies of short games, which are the decisive ones.
    sampled = [each for each in said if generator.random() < _SAMPLED]
    return [(chances[each - 1], points[each - 1]) for alive, chances in sampled for each in alive], changes


def calibration(players: int, hidden: bool, games: int, is_model: bool = False) -> Iterator[Row]:
    found = on_both_cores(partial(forecasts_of_game, players, hidden, is_model), fresh_seeds(games))
    who = f"{players} {'fallible' if is_model else 'auto'}"
    yield from by_tenths(f"chances among {who}", *np.array([row for rows, _ in found for row in rows]).T)
    changes = [change for _, each in found for change in each]
    value = f"median {np.median(changes):.1%}, and nine in ten under {np.quantile(changes, 0.9):.1%}"
    yield Row(f"the largest change of a chance over a move that risks nothing, among {who}", value)


def blind_chances() -> Iterator[Row]:
    """Whether every seat's chance comes true: in the model of play, and if all take the advice."""
    for is_model, players in product((True, False), (2, 3, 4)):
        yield from calibration(players, True, FORECAST_GAMES if is_model else FORECAST_GAMES // 3, is_model)


def taps() -> Iterator[Row]:
    """What a slide costs on the page: its handle, each new hole on its line, and Confirm."""
    costs = []
    for seed in fresh_seeds(100):
        positions = as_seen(one_ply_game(Position.new("random", seed=seed, placed=True), seed)).positions
        for before, after in pairwise(positions):
            expected = before._expected(after.moves[-1]).items()
            costs.append(2 + sum(mark == "?" and cell in after.open_cells for cell, mark in expected))
    mean = statistics.mean(costs)
    yield Row(f"{len(costs):,} slides in a set's first game", f"{mean:.1f} taps", "about 3", mean < 3.5)
