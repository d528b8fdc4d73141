"""The long censuses of docs/results.md.

Each part's result is kept in docs/results.json, and a part that is there is not run again.
"""

import json
import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from stayalive_solver import census
from stayalive_solver.game.files import write_text

from .harness import FRESH_SEED, ROOT, Row, share_of

RESULTS = ROOT / "docs" / "results.json"
ORDERS = ("standard", "first-slide-2", "snake", "snake+first-slide-2")
HANDS = ((1, 1), (2, 2), (4, 4), (3, 4), (4, 3))
SAMPLE, PLACED_SAMPLE = 400, 2000
MEMORY = "8G"


def kept_parts() -> dict[str, Any]:
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}


def part(name: str, work: Callable[[], Any]) -> Any:
    """The kept result of this name, or else the new one, which is then kept."""
    if name not in kept_parts():
        result = work()
        parts = kept_parts() | {name: result}  # Another run may have added some meanwhile.
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(parts[key])}" for key in sorted(parts))
        write_text(RESULTS, f"{{\n{lines}\n}}\n")
    return kept_parts()[name]


def hands_text(hands: tuple[int, ...]) -> str:
    return ",".join(map(str, hands))


def starts_won(rules: str, hands: tuple[int, int]) -> dict[str, int]:
    """How many starts of `travel` the first player wins, draws and loses."""

    def work() -> dict[str, int]:
        sample = None if sum(hands) <= 4 else SAMPLE
        options = {"sample": sample, "seed": FRESH_SEED, "seconds": math.inf, "memory": MEMORY}
        return census("travel", marbles=hands, rules=rules, **options).counts

    return part(f"starts {hands_text(hands)} {rules}", work)


def house_rules() -> Iterator[Row]:
    """Who wins from the empty board under each house rule."""
    for hands, rules in product(HANDS, ORDERS):
        counts = starts_won(rules, hands)
        solved = counts["win"] + counts["draw"] + counts["loss"]
        shares = (f"{name} {share_of(counts[name], solved)}" for name in ("win", "draw", "loss"))
        yield Row(f"{rules}, hands {hands_text(hands)}: {solved:,} starts", ", ".join(shares))


def placed() -> Iterator[Row]:
    """The values of the positions just after the placing, for each count of marbles."""
    for hands in product(range(1, 5), repeat=2):

        def work(hands: tuple[int, ...] = hands) -> dict[str, Any]:
            sample = None if sum(hands) <= 4 else PLACED_SAMPLE
            result = census("travel", marbles=hands, placed=True, sample=sample, seed=FRESH_SEED).to_dict()
            return {name: result[name] for name in ("positions", "is_exact", "counts", "longest")}

        found = part(f"placed {hands_text(hands)}", work)
        counts, longest = found["counts"], found["longest"]
        shares = ", ".join(f"{name} {number / sum(counts.values()):.2%}" for name, number in counts.items())
        yield Row(
            f"{hands_text(hands)}: {found['positions']:,} positions",
            f"{shares}; longest {longest['outcome']} in {longest['plies']}: {longest['example']}",
        )
