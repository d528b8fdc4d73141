"""Proves and verifies `classic` with five marbles each, from the empty board and in the default memory."""

import tempfile
from collections.abc import Iterator

from .harness import Row, in_fresh_process
from .release import in_release

_PATIENCE = 6
"""The release is stopped after so many times our seconds."""


def prove(seed: int, store: str, memory: int | None, seconds: float) -> tuple[str, float, float]:
    """The result in words, the seconds, and the process's peak in GiB."""
    import resource

    from stayalive_solver import Position, solve

    solve(Position.new("classic", marbles=3, seed=1_000_000))  # compiles
    solve(Position.new(seed=1_000_000, placed=True))
    start = Position.new("classic", seed=seed)
    solution = solve(start, seconds=seconds, store=store, memory=memory)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"{str(start).split()[1]}: {solution.describe()}, by {solution.best}", solution.seconds, peak


def check(store: str) -> tuple[str, float]:
    from stayalive_solver import verify

    result = verify(store)
    return f"{result.status}, {result.claims:,} claims, {result.leaves:,} leaves", result.seconds


def run(long: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, 6):
            words, seconds, peak = in_fresh_process(prove, seed, f"{folder}/{seed}.db", None, 3600)
            yield Row(
                f"seed {seed}", f"{words}; {seconds:.0f} s, {peak:.1f} GiB", "proved", "unknown" not in words
            )
            if seed == 1:
                words, theirs, peak = in_release(
                    prove, seed, f"{folder}/release.db", 16 * 2**30, _PATIENCE * seconds
                )
                value = f"{words}; {theirs:.0f} s, {peak:.1f} GiB; {theirs / seconds:.1f} times as long"
                yield Row("seed 1 with release 0.1.0 and 16 GiB", value, "5", theirs >= 5 * seconds)
            words, checking = in_fresh_process(check, f"{folder}/{seed}.db")
            is_met = words.startswith("checked") and checking <= 10 * seconds
            yield Row(
                f"seed {seed}, verify",
                f"{words}; {checking:.0f} s, {checking / seconds:.1f} times the proof",
                "10",
                is_met,
            )
