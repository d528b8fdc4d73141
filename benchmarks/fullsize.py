"""Proves and verifies `classic` with five marbles each, from the empty board and in the default memory."""

import tempfile
from collections.abc import Iterator

from .harness import Row, in_fresh_process, speed_up
from .release import in_release


def prove(seed: int, store: str, memory: int | None) -> tuple[str, float, float]:
    """The result in words, the seconds, and the process's peak in GiB."""
    import math
    import resource

    from stayalive_solver import Position, solve

    solve(Position.new("classic", marbles=3, seed=1_000_000))  # compiles
    start = Position.new("classic", seed=seed)
    solution = solve(start, seconds=math.inf, store=store, memory=memory)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"{str(start).split()[1]}: {solution.describe()}, by {solution.best}", solution.seconds, peak


def check(store: str) -> tuple[str, float]:
    from stayalive_solver import verify

    result = verify(store)
    return f"{result.status}, {result.claims:,} claims, {result.leaves:,} leaves", result.seconds


def run(long: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, 6):
            words, seconds, peak = in_fresh_process(prove, seed, f"{folder}/{seed}.db", None)
            yield Row(
                f"seed {seed}", f"{words}; {seconds:.0f} s, {peak:.1f} GiB", "proved", "unknown" not in words
            )
            if seed == 1:
                _, theirs, peak = in_release(prove, seed, f"{folder}/release.db", 16 * 2**30)
                yield speed_up(f"seed 1 beside 0.1.0, which took {peak:.1f} GiB", seconds, theirs, 5)
            words, checking = in_fresh_process(check, f"{folder}/{seed}.db")
            is_met = words.startswith("checked") and checking <= 10 * seconds
            yield Row(
                f"seed {seed}, verify",
                f"{words}; {checking:.0f} s, {checking / seconds:.1f} times the proof",
                "10",
                is_met,
            )
