"""Whole games of `travel` with four marbles each, beside release 0.1.0."""

import random
from collections.abc import Iterator

from stayalive_solver import Position

from .harness import Row, agree, fresh_seeds, speed_up
from .release import beside

SAMPLE, EVERY_MOVE = 50, 5


def solve_each(positions: list[str], all_moves: bool) -> tuple[float, list]:
    """The total seconds, and the values. Nothing is kept between positions."""
    import time

    from stayalive_solver import Position, solve

    for seed in range(1_000_000, 1_000_004):  # compiles
        solve(Position.new(marbles=3, seed=seed), all_moves=True)
        solve(Position.new(seed=seed, placed=True))
    started = time.perf_counter()
    solutions = [solve(position, all_moves=all_moves, seconds=3600) for position in positions]
    values = [
        [each.outcome, sorted([str(value.move), value.outcome] for value in each.moves)] for each in solutions
    ]
    return time.perf_counter() - started, values


def run(long: bool) -> Iterator[Row]:
    starts = [Position.new(seed=seed) for seed in fresh_seeds(SAMPLE)]
    opened = [start.play(random.Random(str(start)).choice(start.legal_moves())) for start in starts]
    for label, positions, all_moves in (
        (f"{SAMPLE} empty boards", starts, False),
        (f"{SAMPLE} with one random marble placed", opened, False),
        (f"every first placement of {EVERY_MOVE} starts", starts[:EVERY_MOVE], True),
    ):
        (ours, values), (theirs, expected) = beside(solve_each, list(map(str, positions)), all_moves)
        for position, found, wanted in zip(positions, values, expected, strict=True):
            agree(found[: 1 + all_moves], wanted[: 1 + all_moves], position)
        yield speed_up(label, ours, theirs, 5)
