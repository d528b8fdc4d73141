"""The long counts of docs/results.md that are over random toy-like sets, and the length of the standard game.

Each part's result is kept in docs/results.json, and a part that is there is not run again.
"""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from examples.rules_of_thumb import RULES, RulesOfThumb
from stayalive_solver import Position, census, match, solve
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.notation.files import write_text
from stayalive_solver.rules.fortresses import fortress_holders
from stayalive_solver.study.intervals import allowing_for

from .blind import PLY_CAP, one_ply
from .counts import OUTCOMES, chart, hands_text
from .harness import FRESH_SEED, RESULTS, Row, fresh_seeds, part, share_of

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


HIDDEN_SETS = 500
NODES_AGAINST_THUMB, NODES_AGAINST_ITSELF = 5000, 2000


def _player(name: str) -> Any:
    if name == "one-ply":
        return partial(one_ply, generator=random.Random(FRESH_SEED))
    if name.startswith("thumb"):
        return RulesOfThumb([rule for rule in RULES if name != f"thumb less {rule}"], seed=len(name))
    return name


def _hidden_match(
    first: str, second: str, sets: int, rules: str = "standard", hands: tuple[int, int] = (4, 4)
) -> list[float]:
    """The points of the first-named player as player 1 and as player 2, of `sets` games each."""

    def work() -> list[float]:
        options = {
            "board": "random",
            "hidden": True,
            "nodes": NODES_AGAINST_ITSELF if first == second else NODES_AGAINST_THUMB,
            "ply_cap": PLY_CAP,
            "seed": FRESH_SEED,
        }
        result = match(
            [_player(first), _player(second)], games=2 * sets, rules=rules, marbles=hands, **options
        )
        points = [0.0, 0.0]
        for game, seating in zip(result.games, result.seatings, strict=True):
            points[seating.index(0)] += (
                float(game.end.winner == seating.index(0) + 1) if game.end.is_over else 0.5
            )
        return points

    return part(f"hidden {hands[0]},{hands[1]} {rules}: {first} against {second}", work)


def hidden_points(player: str, rules: str, hands: tuple[int, int]) -> float:
    """Player 1's points in 2 × HIDDEN_SETS games between two such players."""
    as_first, as_second = _hidden_match(player, player, HIDDEN_SETS, rules, hands)
    return as_first + HIDDEN_SETS - as_second


def _outcomes(counts: Counter[str], prefix: str = "") -> dict[str, int]:
    chosen = [(key.split()[-1], number) for key, number in counts.items() if re.match(prefix, key)]
    return {
        name: sum(number for outcome, number in chosen if outcome == name) for name in (*OUTCOMES, "unknown")
    }


def _shares(outcomes: dict[str, int]) -> str:
    total, unknown = sum(outcomes.values()), outcomes["unknown"]
    intervals = {name: allowing_for(unknown, outcomes[name], total - unknown) for name in OUTCOMES}
    shares = (
        "{} {:.1%} ({:.0%} to {:.0%})".format(name, outcomes[name] / total, *intervals[name])
        for name in OUTCOMES
    )
    return f"{total} sets: {', '.join(shares)}, {unknown} unknown"


def toy_sets() -> Iterator[Row]:
    """Who wins on toy-like 5×5 sets under each house rule: in perfect play, and with the holes hidden."""
    bars = {}
    for rules, hands in GAMES:
        counts, label = perfect_counts(rules, hands), f"{rules}, hands {hands_text(hands)}"
        for prefix, which in (
            ("", "all"),
            ("0", "no fortress"),
            ("1", "one"),
            ("2", "more"),
            (". takes", "takes one"),
        ):
            yield Row(f"{label}: {which}", _shares(_outcomes(counts, prefix)))
        points = {player: hidden_points(player, rules, hands) for player in ("thumb", "auto")}
        for player, own in points.items():
            yield Row(f"{label}: hidden, {player}", share_of(own, 2 * HIDDEN_SETS))
        bars[hands, rules] = _outcomes(counts), [sum(points.values()) / (4 * HIDDEN_SETS)]
    titles = (
        "Shares of 500 toy-like sets, in perfect play",
        "player 1's share of the points with the holes hidden",
    )
    write_text(RESULTS.with_name("toy-sets.svg"), chart(bars, *titles))


def how_to_win() -> Iterator[Row]:
    """The rules of thumb on hidden sets, in each seat, and what each rule is worth."""
    for rival in ("random", "one-ply", "auto"):
        for seat, points in enumerate(_hidden_match("thumb", rival, HIDDEN_SETS), 1):
            yield Row(f"against {rival}, as player {seat}", share_of(points, HIDDEN_SETS))
    for rule in RULES:
        points = sum(_hidden_match(f"thumb less {rule}", "thumb", 2 * HIDDEN_SETS))
        yield Row(
            f"without '{rule}', against all five",
            share_of(points, 4 * HIDDEN_SETS),
            "under 50%",
            points < 2 * HIDDEN_SETS,
        )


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
