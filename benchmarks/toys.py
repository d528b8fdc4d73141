"""The long counts of docs/results.md that are over random toy-like sets, and the length of the standard game.

Each part's result is kept in docs/results.json, and a part that is there is not run again.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial

from stayalive_solver import Position, census, solve
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.rules.fortresses import fortress_holders

from .harness import FRESH_SEED, Row, fresh_seeds, part

GAMES = (
    ("standard", (4, 4)),
    ("first-slide-2", (4, 4)),
    ("snake", (4, 4)),
    ("snake+first-slide-2", (4, 4)),
    ("standard", (3, 4)),
)
PARTS, SETS_A_PART = 5, 100
MOST_FORTRESSES = 2
"""Sets with more are counted with those that have so many."""


def _can_take_a_fortress(start: Position) -> bool:
    reached = map(start.play, start.legal_moves())
    return any(fortress_holders(layout_of(each), state_of(each)[:]) & 1 for each in reached)


def _perfect_part(rules: str, hands: tuple[int, int], seed: int) -> dict[str, int]:
    """Counts, keyed by the set's fortresses, whether player 1 can take one at once, and the outcome."""
    counts = Counter[str]()
    for row in census("random", marbles=hands, rules=rules, sample=SETS_A_PART, seed=seed).rows:
        start = Position.new(row.board, marbles=hands, rules=rules, notches=row.notches)
        fortresses = min(MOST_FORTRESSES, len(row.board.fortresses))
        counts[f"{fortresses} {'takes' if _can_take_a_fortress(start) else 'cannot'} {row.outcome}"] += 1
    return dict(sorted(counts.items()))


def perfect_counts(rules: str, hands: tuple[int, int]) -> Counter[str]:
    counts = Counter[str]()
    for seed in fresh_seeds(PARTS):
        name = f"toys {hands[0]},{hands[1]} {rules} {seed}"
        counts.update(part(name, partial(_perfect_part, rules, hands, seed)))
    return counts


STARTS, STARTS_A_PART = 200, 50


def _lengths_from(first: int) -> list[int]:
    starts = (Position.new(seed=seed) for seed in range(first, first + STARTS_A_PART))
    return [solve(start, shortest=True, seconds=math.inf).plies for start in starts]


def lengths() -> Iterator[Row]:
    """The plies of the standard game under best play."""
    firsts = range(FRESH_SEED, FRESH_SEED + STARTS, STARTS_A_PART)
    plies = [each for first in firsts for each in part(f"lengths {first}", partial(_lengths_from, first))]
    for length, starts in sorted(Counter(plies).items()):
        yield Row(
            f"{length} plies", f"{starts} starts, the first with the seed {FRESH_SEED + plies.index(length)}"
        )
