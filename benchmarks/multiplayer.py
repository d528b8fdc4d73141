"""Three and four players: how many positions are decided, and how soon."""

import statistics
import subprocess
from collections import Counter
from collections.abc import Iterator
from itertools import product

from stayalive_solver import Position, solve

from . import baselines
from .harness import TUNING_SEED, Row, agree, fresh_seeds, mid_game, speed_up, timed

SAMPLE, ROUND_LOCK_SAMPLE = 200, 50
SECONDS = {"travel": 1, "classic": 3}
WANTED = {"travel": 1.0, "classic": 0.99}


def _decide(
    label: str, positions: list[Position], seconds: float | None, wanted: float | None
) -> Iterator[Row]:
    solutions = [solve(position, threads=1, seconds=seconds) for position in positions]
    counts, times = Counter(str(each.outcome) for each in solutions), [each.seconds for each in solutions]
    value = f"{', '.join(f'{number} {name}' for name, number in counts.most_common())}; "
    value += f"median {1000 * statistics.median(times):.0f} ms, slowest {max(times):.2f} s"
    decided = 1 - counts["unknown"] / len(positions)
    yield Row(label, value, f"{wanted:.0%} decided", decided >= wanted) if wanted else Row(label, value)
    for position in (each.position for each in solutions if each.reason and wanted):
        again = solve(position, threads=1)
        yield Row(f"  {position}", f"{again.describe()}, in {again.seconds:.1f} s")


def verdicts() -> Iterator[Row]:
    """How many positions of three and four `solve` decides, on one thread, and how soon."""
    for seed, rules in product(range(TUNING_SEED, TUNING_SEED + 30), ("standard", "round-lock")):
        solve(mid_game("travel", 3, seed, rules), seconds=1)
    for rules, board, players in product(("standard", "round-lock"), SECONDS, (3, 4)):
        is_standard, label = rules == "standard", f"{board}, {players} players, {rules}"
        seeds, wanted = (
            (fresh_seeds(SAMPLE), WANTED[board]) if is_standard else (fresh_seeds(ROUND_LOCK_SAMPLE), None)
        )
        placed = [Position.new(board, players=players, rules=rules, seed=seed, placed=True) for seed in seeds]
        yield from _decide(f"{label}, just placed", placed, SECONDS[board], wanted)
        yield from _decide(
            f"{label}, mid-game",
            [mid_game(board, players, seed, rules) for seed in seeds],
            SECONDS[board],
            wanted,
        )
        if is_standard:
            yield from _decide(
                f"{label}, empty board",
                [Position.new(board, players=players, seed=seed) for seed in seeds],
                None,
                1.0,
            )


BASELINE_SAMPLE, NODES_A_PLAYER = 25, 2_000_000


def _question(position: Position) -> str:
    def number(slider: str | None) -> int:
        return -1 if slider is None else int(slider[1]) - 1 + position.board.height * (slider[0] == "c")

    seats = (
        f"{number(last)} {int((last or '').endswith('*'))} {held}"
        for last, held in zip(position.last, position.hand, strict=True)
    )
    locked = number(next(iter(position.locked), None))
    return f"{baselines.describe(position)} {position.turn} {position.players} {locked} {' '.join(seats)}\n"


def _baseline(positions: list[Position]) -> dict[Position, float]:
    """The seconds of each that it proves, by its own clock."""
    command = [baselines.binary("knockout"), str(NODES_A_PLAYER)]
    lines = subprocess.check_output(command, input="".join(map(_question, positions)), text=True).splitlines()
    answers = zip(positions, map(str.split, lines), strict=True)
    return {position: float(seconds) for position, (_, seconds, *stopped) in answers if "0" not in stopped}


def knockouts() -> Iterator[Row]:
    """Three and four players beside `knockout.c`, on the positions that it proves open."""
    for seed in range(TUNING_SEED, TUNING_SEED + 40):
        solve(mid_game("travel", 3, seed))
    totals = [0.0, 0.0]
    for board, players in product(("travel", "classic"), (3, 4)):
        placed = [
            Position.new(board, players=players, seed=seed, placed=True)
            for seed in fresh_seeds(BASELINE_SAMPLE)
        ]
        proved = _baseline(placed + [mid_game(board, players, seed) for seed in fresh_seeds(BASELINE_SAMPLE)])
        ours, theirs = 0.0, sum(proved.values())
        for position in proved:
            solution, seconds = timed(solve, position, threads=1)
            agree(solution.outcome, "open", position)
            ours += seconds
        totals = [totals[0] + ours, totals[1] + theirs]
        yield Row(
            f"{board}, {players} players: the {len(proved)} of {2 * BASELINE_SAMPLE} that it proves",
            speed_up("", ours, theirs, 3).value,
        )
    yield speed_up("all of them, one thread", *totals, 3)
