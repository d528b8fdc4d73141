"""Two players: exact values beside the C baseline, whole games, and a census."""

import json
import random
import resource
import statistics
import tempfile
from collections.abc import Iterator
from typing import Any

from distributed import LocalCluster

from stayalive_solver import MoveValue, Position, census, perft, solve, verify

from . import baselines
from .harness import (
    MIB,
    ROOT,
    TUNING_SEED,
    Row,
    agree,
    fresh_seeds,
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


def exact() -> Iterator[Row]:
    """Exact solving beside the C baseline: time, memory and agreement."""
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
    with baselines.start() as baseline:
        theirs = [timed(baselines.ask, baseline, baselines.question(position)) for position in positions]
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
    with baselines.start() as baseline:
        baselines.ask(baseline, baselines.question(positions[slowest]))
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


STARTS, EVERY_MOVE = 50, 5


def starts() -> Iterator[Row]:
    """Whole games of `travel` with four marbles each. Nothing is kept between positions."""
    warm_up()
    empty = [Position.new(seed=seed) for seed in fresh_seeds(STARTS)]
    opened = [start.play(random.Random(str(start)).choice(start.legal_moves())) for start in empty]
    for label, positions, all_moves in (
        (f"{STARTS} empty boards", empty, False),
        (f"{STARTS} with one random marble placed", opened, False),
        (f"every first placement of {EVERY_MOVE} starts", empty[:EVERY_MOVE], True),
    ):
        solutions = [solve(position, all_moves=all_moves, seconds=3600) for position in positions]
        yield Row(label, f"{sum(solution.seconds for solution in solutions):.1f} s")


def prove(seed: int, store: str, seconds: float) -> tuple[str, float, float]:
    """The result in words, the seconds, and the process's peak in GiB."""
    solve(Position.new("classic", marbles=3, seed=TUNING_SEED))  # This loads the compiled code.
    solve(Position.new(seed=TUNING_SEED, placed=True))
    start = Position.new("classic", seed=seed)
    solution = solve(start, seconds=seconds, store=store)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"{str(start).split()[1]}: {solution.describe()}, by {solution.best}", solution.seconds, peak


def check(store: str) -> tuple[str, float]:
    result = verify(store)
    return f"{result.status}, {result.claims:,} claims, {result.leaves:,} leaves", result.seconds


def fullsize() -> Iterator[Row]:
    """Proves and verifies the empty `classic` with five marbles each, in the default memory."""
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, 6):
            words, seconds, peak = in_fresh_process(prove, seed, f"{folder}/{seed}.db", 3600)
            yield Row(
                f"seed {seed}", f"{words}; {seconds:.0f} s, {peak:.1f} GiB", "proved", "unknown" not in words
            )
            words, checking = in_fresh_process(check, f"{folder}/{seed}.db")
            is_met = words.startswith("checked") and checking <= 10 * seconds
            yield Row(
                f"seed {seed}, verify",
                f"{words}; {checking:.0f} s, {checking / seconds:.1f} times the proof",
                "10",
                is_met,
            )


CENSUS_STARTS = 100


def _census_seconds(**where: Any) -> float:
    census("travel", marbles=3, sample=8, seed=TUNING_SEED, **where)  # Each worker loads the code.
    return census("travel", marbles=4, sample=CENSUS_STARTS, seed=1, **where).seconds


def _on_dask(workers: int) -> float:
    with LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        return _census_seconds(cluster=cluster.scheduler_address)


def workers() -> Iterator[Row]:
    """A census on one worker and on two: as threads, and on a local Dask cluster."""
    for kind, one, two in (
        ("threads", _census_seconds(workers=1), _census_seconds(workers=2)),
        ("Dask", _on_dask(1), _on_dask(2)),
    ):
        value = f"{one / two:.2f}× ({two:.1f} s against {one:.1f} s)"
        yield Row(f"{CENSUS_STARTS} travel starts, 4 each: two workers over one, {kind}", value)
    for marbles, sample in ((1, None), (2, 10_000)):
        one, two = (
            census("travel", marbles=marbles, sample=sample, workers=count).seconds for count in (1, 2)
        )
        yield Row(
            f"{sample or 'all'} travel starts, {marbles} each: two threads over one",
            f"{one / two:.2f}× ({two:.1f} s against {one:.1f} s)",
        )
