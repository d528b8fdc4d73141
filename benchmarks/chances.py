"""Whether chances come true in games of fallible play, and whether `auto` ever hands over a forced win."""

import random
from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from stayalive_solver import Move, Position, best_move, solve

from .fallible import FalliblePlayer
from .harness import FRESH_SEED, Row, fresh_seeds, mid_game

GAMES, NODES, ENOUGH = 2400, 3000, 200
CRITICAL, SECONDS = 1000, 0.1


def _forecast(seed: int, player: FalliblePlayer) -> Iterator[tuple[float, float, float]]:
    """For each player in, at a random ply of a game: the chance given, the share of marbles, and the points.

    Chances are those after the best move, so the game goes on from there.
    """
    position = Position.new(("travel", "travel", "classic")[seed % 3], players=3 + seed % 2, seed=seed)
    seen = []
    while len(position.alive) > 2 and len(seen) < 100:
        seen.append(position)
        position = position.play(player.blunder_on(position))
    position = random.Random(seed).choice(seen)
    found = best_move(position, nodes=NODES, seed=seed)
    reached = position.play(found.move)
    points, owners = player.play_out(reached)[1], list(reached.marbles.values())
    held = [owners.count(number) + in_hand for number, in_hand in enumerate(reached.hand, 1)]
    for seat in (number - 1 for number in position.alive):
        yield found.chances[seat], held[seat] / max(1, sum(held)), points[seat]


def _calibration() -> Iterator[Row]:
    player = FalliblePlayer(FRESH_SEED)
    chances, marbles, points = np.array(
        [row for seed in fresh_seeds(GAMES) for row in _forecast(seed, player)]
    ).T
    for tenth in range(10):
        inside = np.minimum(9, (10 * chances).astype(int)) == tenth
        if inside.any():
            said, came = chances[inside].mean(), points[inside].mean()
            row = (
                f"chances of {10 * tenth}% to {10 * tenth + 10}%",
                f"{inside.sum():,} given: {said:.1%} said, {came:.1%} came",
            )
            yield (
                Row(*row, "within 5 points", bool(abs(said - came) <= 0.05))
                if inside.sum() >= ENOUGH
                else Row(*row)
            )
    ours, theirs = (float(np.mean((guess - points) ** 2)) for guess in (chances, marbles))
    yield Row(
        f"Brier score over {GAMES:,} games, and that of the share of marbles",
        f"{ours:.4f}, {theirs:.4f}",
        "lower",
        ours < theirs,
    )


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


def run(long: bool) -> Iterator[Row]:
    yield from _calibration()
    yield from _safety()


def _safety() -> Iterator[Row]:
    tests = list(islice(_critical(), CRITICAL))
    slips = sum(best_move(position, seconds=SECONDS, seed=1).move in handing for position, handing in tests)
    yield Row(
        f"forced wins handed over at {SECONDS} s, in {CRITICAL:,} critical positions",
        str(slips),
        "0",
        slips == 0,
    )
