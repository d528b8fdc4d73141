"""Two players: exact values beside the C baseline, whole games, and a census."""

import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from distributed import LocalCluster

from stayalive_solver import (
    MoveValue,
    Position,
    Solution,
    Verification,
    best_move,
    census,
    perft,
    solve,
    verify,
)

from . import baselines
from .harness import (
    MIB,
    ROOT,
    TUNING_SEED,
    DisagreementError,
    Row,
    agree,
    fresh_seeds,
    growth,
    in_fresh_process,
    part,
    placements,
    resident,
    share_of,
    speed_up,
    timed,
)

_SAMPLES = {"travel": 300, "classic": 100, "random": 300}
_TARGETS = {"travel": (22, 30, 100), "classic": (60, 100, 300), "random": (22, 30, 100)}
"""How many times faster than the baseline: with plies on one thread, on two, and without plies."""
_WORST_TARGET, _DRAW_TARGET = 4, 60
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
    for board, sample in _SAMPLES.items():
        yield from _compare(board, placements(board, sample))
    draws = [each for each in placements("random", 1200) if solve(each, plies=False).outcome == "draw"]
    theirs, *_, ours = map(sum, zip(*_time_all(draws), strict=True))
    yield speed_up(f"random: the outcome of {len(draws)} draws, one thread", ours, theirs, _DRAW_TARGET)
    small = [timed(solve, position)[1] for position in placements("travel", 1000, marbles=2)]
    yield Row("travel, 2 marbles each: mean", f"{1000 * statistics.mean(small):.2f} ms")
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
    theirs, *ours = map(sum, zip(*times, strict=True))
    yield Row(f"{label}: values agree", f"{len(positions)} positions, every move")
    works = "exact plies, one thread", "exact plies, two threads", "plies=False, one thread"
    for work, seconds, target in zip(works, ours, _TARGETS[label], strict=True):
        yield speed_up(f"{label}: {work}", seconds, theirs, target)
    yield Row(f"{label}: median, one thread", f"{1000 * statistics.median(row[1] for row in times):.1f} ms")
    slowest = max(range(len(times)), key=lambda at: times[at][1])
    theirs, on_one, *_ = min(times, key=lambda row: row[0] / row[1])
    yield speed_up(f"{label}: the position with our smallest lead", on_one, theirs, _WORST_TARGET)
    with baselines.start() as baseline:
        baselines.ask(baseline, baselines.question(positions[slowest]))
        peak = resident(process=baseline.pid)
    grown = in_fresh_process(growth_in_solving, str(positions[slowest]))
    value = f"{grown / peak:.2f} ({grown / MIB:.1f} MiB against {peak / MIB:.1f} MiB)"
    yield Row(f"{label}: memory on our slowest, over the baseline's peak", value, "at most 1", grown <= peak)


def growth_in_solving(text: str) -> int:
    position = Position.parse(text)
    for marbles in (1, 4):  # loads the compiled code
        solve(Position.new(position.board, marbles=marbles, seed=0, placed=True), memory=MIB)
    return growth(lambda: solve(position, threads=1))


def peak_over_cases() -> int:
    for line in (ROOT / "tests" / "cases" / "sliding.jsonl").read_text().splitlines():
        solve(json.loads(line)["position"])
    return resident()


STARTS, EVERY_MOVE, HOUSE_STARTS = 50, 5, 20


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


def last_fortress() -> Iterator[Row]:
    """Whether `auto` finds the one placement that holds a draw."""
    warm_up()
    taken = [holds_the_draw(position) for position in islice(_last_fortresses(), 20)]
    yield Row("auto at 0.2 s takes the last fortress", f"{sum(taken)} of 20", "20", all(taken))


def _last_fortresses() -> Iterator[Position]:
    """Drawn positions after one placement, in which only a fortress's cell holds the draw."""
    for seed in fresh_seeds(1000):
        start = Position.new("random", seed=seed)
        if len(start.board.fortresses) != 2 or solve(start, seconds=2).outcome != "draw":
            continue
        position = start.play(solve(start).best)
        solution = solve(position, all_moves=True, seconds=5)
        drawing = {value.move.cell for value in solution.moves if value.outcome == "draw"}
        if solution.outcome == "draw" and drawing <= start.board.fortresses:
            yield position


def holds_the_draw(position: Position) -> bool:
    return solve(position.play(best_move(position, seconds=0.2).move)).outcome == "draw"


def shortest() -> Iterator[Row]:
    """What the length of the win costs beside its outcome, from empty boards of `travel`."""
    warm_up()
    starts = [Position.new(seed=seed) for seed in fresh_seeds(STARTS)]
    outcomes, lengths = ([solve(start, shortest=asks).seconds for start in starts] for asks in (False, True))
    ratio = sum(lengths) / sum(outcomes)
    yield Row(
        f"{STARTS} starts", f"{ratio:.1f}× the outcome's time; {_spread(lengths)}", "at most 40×", ratio <= 40
    )


def house_starts() -> Iterator[Row]:
    """Empty boards of `travel` under each house rule, within the default limits."""
    warm_up()
    games = [(rules, (4, 4)) for rules in ("first-slide-2", "snake", "snake+first-slide-2")]
    for rules, hands in (*games, ("standard", (3, 4)), ("standard", (4, 3))):
        solutions = [
            solve(Position.new(marbles=hands, rules=rules, seed=seed)) for seed in fresh_seeds(HOUSE_STARTS)
        ]
        proved = sum(solution.outcome != "unknown" for solution in solutions)
        value = f"{proved} of {HOUSE_STARTS}; {_spread([solution.seconds for solution in solutions])}"
        yield Row(f"{rules}, hands {hands}", value, "9 in 10", proved >= 0.9 * HOUSE_STARTS)


def _spread(seconds: list[float]) -> str:
    return f"median {statistics.median(seconds):.2f} s, from {min(seconds):.2f} to {max(seconds):.1f} s"


def _prove_and_verify(start: Position, **limits: Any) -> tuple[Solution, Verification]:
    with tempfile.TemporaryDirectory() as folder:
        store = f"{folder}/start.db"
        return solve(start, store=store, **limits), verify(store)


def verifying() -> Iterator[Row]:
    """What `verify` costs beside the proof that filled the store."""
    warm_up()
    for board, count in (("travel", 30), ("random", 30), ("classic", 4)):
        proving = checking = 0.0
        for seed in fresh_seeds(count):
            solution, check = _prove_and_verify(Position.new(board, seed=seed))
            if check.status != "checked":
                raise DisagreementError(f"the proof of {board} with the seed {seed} is {check.status}")
            proving += solution.seconds
            checking += check.seconds
        value = f"{checking / proving:.1f}× ({checking:.1f} s against {proving:.1f} s)"
        yield Row(f"{count} starts of {board}", value, "at most 3×", checking <= 3 * proving)


def referee() -> Iterator[Row]:
    """`examples/referee.py` on a standard start, and on the two that are drawn."""
    drawn = [Position.new(notches=notches) for notches in ("23313/11322", "23313/13322")]
    for start in (Position.new(seed=1), *drawn):
        with tempfile.TemporaryDirectory() as folder:
            solution = solve(start, seconds=math.inf, store=f"{folder}/start.db")
            command = [sys.executable, ROOT / "examples" / "referee.py", f"{folder}/start.db"]
            seconds = timed(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)[1]
        yield Row(f"{start}: {solution.outcome}", f"{seconds:.0f} s", "600 s", seconds <= 600)


FULL_SEEDS, FULL_TIMED, FULL_VERIFIED = range(10_101, 10_201), 20, 2


def fullsize() -> Iterator[Row]:
    """Random empty boards of `classic` with five marbles each, in the default limits."""
    warm_up()
    starts, solutions = [Position.new("classic", seed=seed) for seed in FULL_SEEDS[:FULL_TIMED]], []
    grown = max(growth(lambda start=start: solutions.append(solve(start))) for start in starts)
    proved = [solution for solution in solutions if solution.outcome != "unknown"]
    yield Row(
        "proved in 60 s and 3 GiB",
        f"{len(proved)} of {len(starts)}",
        "95%",
        len(proved) >= 0.95 * len(starts),
    )
    yield Row("time", _spread([solution.seconds for solution in solutions]))
    yield Row("the most that the process grew", f"{grown // MIB} MiB")
    for solution in proved[:FULL_VERIFIED]:
        check = _prove_and_verify(solution.position, seconds=math.inf)[1]
        value = f"{check.status} in {check.seconds:.0f} s, where the proof took {solution.seconds:.1f} s"
        yield Row(f"verify {solution.position}", value, "checked", check.status == "checked")


def _outcome_of_classic(seed: int) -> str:
    return solve(Position.new("classic", seed=seed), seconds=math.inf, memory="16G").outcome


def classic_starts() -> Iterator[Row]:
    """Who wins from those boards, with no limit of time."""
    outcomes = [part(f"classic {seed}", partial(_outcome_of_classic, seed)) for seed in FULL_SEEDS]
    yield Row("won by player 1", share_of(outcomes.count("win"), len(outcomes)))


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
    for players, marbles, sample in ((2, 1, None), (2, 2, 10_000), (3, 4, 200), (4, 4, 200)):
        one, two = (
            census("travel", players=players, marbles=marbles, sample=sample, workers=count).seconds
            for count in (1, 2)
        )
        yield Row(
            f"{sample or 'all'} travel starts, {players} players, {marbles} each: two threads over one",
            f"{one / two:.2f}× ({two:.1f} s against {one:.1f} s)",
        )
