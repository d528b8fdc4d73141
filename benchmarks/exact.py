"""Exact solving beside the C baseline: time, memory and agreement."""

import json
import statistics
from collections.abc import Iterator

from stayalive_solver import MoveValue, Position, perft, solve

from . import c_baseline
from .harness import (
    MIB,
    ROOT,
    TUNING_SEED,
    Row,
    agree,
    growth,
    in_fresh_process,
    placements,
    resident,
    speed_up,
    timed,
)

SAMPLE = 100
_SIGNS = {"win": 1, "draw": 0, "loss": -1}


def _signed(value: MoveValue) -> int:
    return _SIGNS[value.outcome] * (value.plies or 0)


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def warm_up() -> None:
    for seed in range(TUNING_SEED, TUNING_SEED + 8):
        for plies in (True, False):
            for marbles in (3, 4):  # the tables, and the search
                solve(Position.new("travel", marbles=marbles, seed=seed, placed=True), plies=plies)
    solve(Position.new("travel", marbles=2, seed=TUNING_SEED))  # compiles the ranking of cells


def run(long: bool) -> Iterator[Row]:
    warm_up()
    for board, label in (("travel", "travel 4 v 4"), ("classic", "classic 5 v 5")):
        yield from _compare(label, placements(board, SAMPLE))
    peak = in_fresh_process(peak_over_cases)
    yield Row("peak memory over every sliding case", f"{peak / MIB:.0f} MiB", "under 1 GiB", peak < 2**30)
    position = Position.new("classic", seed=1, placed=True)
    perft(position, 2)
    sequences, seconds = timed(perft, position, 7)
    yield Row(
        "perft 7 on classic, last ply counted in bulk", f"{sequences / seconds / 1e6:,.0f} million a second"
    )


def _time_all(positions: list[Position]) -> Iterator[tuple[float, ...]]:
    """Each position's seconds: the baseline's, then ours on one thread, on two, and without plies.

    Each has a whole pass to itself. If they took turns, one would pay for fresh memory and the next find it
    warm, which can halve a time on a virtual machine.
    """
    with c_baseline.start() as baseline:
        theirs = [timed(c_baseline.ask, baseline, c_baseline.question(position)) for position in positions]
    ours = [
        [timed(solve, position, threads=threads, plies=plies) for position in positions]
        for threads, plies in ((1, True), (2, True), (1, False))
    ]
    for position, *runs in zip(positions, theirs, *ours, strict=True):
        (expected, one, two, quick), seconds = zip(*runs, strict=True)
        agree({str(value.move): _signed(value) for value in one.moves}, expected, position)
        agree(two, one, position)
        best = max(map(_sign, expected.values()))
        agree((_SIGNS[quick.outcome], _sign(expected[str(quick.best)])), (best, best), position)
        yield seconds


def _compare(label: str, positions: list[Position]) -> Iterator[Row]:
    times = list(_time_all(positions))
    theirs, on_one, on_two, for_quick = map(sum, zip(*times, strict=True))
    yield Row(f"{label}: values agree", f"{len(positions)} positions, every move")
    yield speed_up(f"{label}: exact plies, one thread", on_one, theirs, 10)
    yield speed_up(f"{label}: exact plies, two threads", on_two, theirs, 17)
    yield speed_up(f"{label}: plies=False, one thread", for_quick, theirs, 50)
    yield Row(f"{label}: median, one thread", f"{1000 * statistics.median(row[1] for row in times):.0f} ms")
    slowest = max(range(len(times)), key=lambda at: times[at][1])
    yield speed_up(f"{label}: slowest position", times[slowest][1], times[slowest][0], 1)
    with c_baseline.start() as baseline:
        c_baseline.ask(baseline, c_baseline.question(positions[slowest]))
        peak = resident(process=baseline.pid)
    grown = in_fresh_process(growth_in_solving, str(positions[slowest]))
    value = f"{grown / peak:.2f} ({grown / MIB:.1f} MiB against {peak / MIB:.1f} MiB)"
    yield Row(f"{label}: its memory over the baseline's peak", value, "at most 1", grown <= peak)


def growth_in_solving(text: str) -> int:
    position = Position.parse(text)
    for marbles in (1, 4):  # loads the compiled code
        solve(Position.new(position.board, marbles=marbles, seed=0, placed=True), memory=MIB)
    return growth(lambda: solve(position, threads=1))


def peak_over_cases() -> int:
    for line in (ROOT / "tests" / "cases" / "sliding.jsonl").read_text().splitlines():
        solve(json.loads(line)["position"])
    return resident()
