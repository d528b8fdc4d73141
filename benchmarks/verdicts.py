"""How many positions of three and four `solve` decides, on one thread, and how soon."""

import statistics
from collections import Counter
from collections.abc import Iterator
from itertools import product

from stayalive_solver import Position, solve

from .harness import TUNING_SEED, Row, fresh_seeds, mid_game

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


def run(long: bool) -> Iterator[Row]:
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
