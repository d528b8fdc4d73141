"""Placement proofs beside `placement.py`, and how they scale."""

from collections.abc import Iterator

from stayalive_solver import Position, solve

from . import c_baseline, placement
from .harness import MIB, TUNING_SEED, Row, agree, in_fresh_process, resident, speed_up, timed

_VALUES = {"win": 1, "draw": 0, "loss": -1}


def run(long: bool) -> Iterator[Row]:
    solve(Position.new("travel", marbles=3, seed=TUNING_SEED))
    yield _compare(marbles=3, starts=10)
    for board, marbles in (("travel", 4), ("classic", 3), ("classic", 4)):
        results = [in_fresh_process(prove_start, board, marbles, seed) for seed in (1, 2, 3)]
        times, peak = (
            ", ".join(f"{outcome} in {seconds:.1f} s" for outcome, seconds, _ in results),
            max(r[2] for r in results),
        )
        met = peak <= 4 * 2**30 and all(outcome != "unknown" for outcome, _, _ in results)
        yield Row(
            f"{board}, {marbles} each, seeds 1-3, default limits",
            f"{times}; {peak / MIB:,.0f} MiB",
            "proved in 4 GiB",
            met,
        )
    if long:
        yield _compare(marbles=4, starts=3)


def _compare(marbles: int, starts: int) -> Row:
    ours = theirs = 0.0
    binary = c_baseline.binary()
    for seed in range(1, starts + 1):
        start = Position.new("travel", marbles=marbles, seed=seed)
        notches = str(start).split()[1]
        (value, _), seconds = timed(
            placement.prove, binary, start.board.rows, start.board.columns, notches, marbles
        )
        solution, spent = timed(solve, start, threads=1)
        agree(_VALUES.get(solution.outcome), value, start)
        ours, theirs = ours + spent, theirs + seconds
    return speed_up(f"travel, {marbles} each, {starts} starts, one thread", ours, theirs, 20)


def prove_start(board: str, marbles: int, seed: int) -> tuple[str, float, int]:
    solution = solve(Position.new(board, marbles=marbles, seed=seed))
    return solution.outcome, solution.seconds, resident()
