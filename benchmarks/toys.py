"""The long counts of docs/results.md that are over random toy-like sets, and the length of the standard game.

Each part's result is kept in docs/results.json, and a part that is there is not run again.
"""

import math
import random
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from examples.rules_of_thumb import RULES, RulesOfThumb
from stayalive_solver import Position, Sitting, census, solve
from stayalive_solver.game.explanations import holds_a_fortress
from stayalive_solver.game.situation import points_at
from stayalive_solver.notation.files import write_text
from stayalive_solver.study.intervals import allowing_for, of_mean

from .blind import PLY_CAP, mean_of, on_both_cores
from .counts import OUTCOMES, chart, hands_text
from .harness import FRESH_SEED, RESULTS, Row, fresh_seeds, part
from .rivals import one_ply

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
    return any(holds_a_fortress(each, 1) for each in reached)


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


HIDDEN_SETS, NODES_AGAINST_THUMB = 500, 300
SEAT_GAMES, SEAT_NODES = {2: 2400, 3: 1700, 4: 1500}, 1
"""So many games give each seat's share to within 2 points. With one node, `auto` looks one ply ahead."""


def _player(name: str, seed: int) -> Any:
    if name == "one-ply":
        return partial(one_ply, generator=random.Random(seed))
    if name.startswith("thumb"):
        return RulesOfThumb([rule for rule in RULES if name != f"thumb less {rule}"], seed=seed + len(name))
    return name


def _hidden_game(
    names: tuple[str, ...], rules: str, hands: tuple[int, ...], nodes: int, seed: int
) -> list[float]:
    """Each seat's points."""
    start = Position.new("random", players=len(hands), marbles=hands, rules=rules, seed=seed)
    seats = [_player(name, 10 * seed + seat) for seat, name in enumerate(names)]
    sitting = Sitting(start, seats, hidden=True, nodes=nodes, ply_cap=PLY_CAP * (len(hands) - 1), seed=seed)
    while not (sitting.position.is_over or sitting.is_capped):
        sitting.play(sitting.suggest().move)
    return points_at(sitting.position)


def hidden_shares(
    names: tuple[str, ...],
    games: int,
    rules: str = "standard",
    hands: tuple[int, ...] = (),
    nodes: int = SEAT_NODES,
) -> list[tuple[float, float]]:
    """Each seat's share, with half of its 95% interval. Every game has a set of its own."""
    hands = hands or (4,) * len(names)

    def work() -> list[float]:
        points = on_both_cores(partial(_hidden_game, names, rules, hands, nodes), fresh_seeds(games))
        by_seat = [(statistics.mean(own), *of_mean(own)) for own in zip(*points, strict=True)]
        return [round(float(figure), 4) for mean, low, high in by_seat for figure in (mean, (high - low) / 2)]

    figures = part(f"hidden {hands_text(hands)} {rules}: {', '.join(names)}, {games} games", work)
    return list(zip(figures[::2], figures[1::2], strict=True))


def _in_words(shares: list[tuple[float, float]]) -> str:
    return (
        " / ".join(f"{share:.1%}" for share, _ in shares)
        + f", each within {max(half for _, half in shares):.1%}"
    )


def seats() -> Iterator[Row]:
    """What each seat takes with the holes hidden, under each house rule, when `auto` plays in all of them."""
    for rules, hands in GAMES:
        yield Row(
            f"{rules}, hands {hands_text(hands)}",
            _in_words(hidden_shares(("auto",) * 2, SEAT_GAMES[2], rules, hands)),
        )
    for players, rules in (
        (3, "standard"),
        (3, "first-slide-3"),
        (3, "snake"),
        (4, "standard"),
        (4, "first-slide-4"),
    ):
        shares = hidden_shares(("auto",) * players, SEAT_GAMES[players], rules)
        yield Row(f"{rules}, {players} players", _in_words(shares))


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
        bars[hands, rules] = (
            _outcomes(counts),
            hidden_shares(("auto",) * 2, SEAT_GAMES[2], rules, hands)[0][0],
        )
    titles = (
        "Shares of 500 toy-like sets, in perfect play",
        "player 1's share of the points with the holes hidden",
    )
    write_text(RESULTS.with_name("toy-sets.svg"), chart(bars, *titles))


def how_to_win() -> Iterator[Row]:
    """The rules of thumb on hidden sets, in each seat, and what each rule is worth."""
    for rival in ("random", "one-ply", "auto"):
        for seat, names in enumerate([("thumb", rival), (rival, "thumb")]):
            shares = hidden_shares(names, HIDDEN_SETS, nodes=NODES_AGAINST_THUMB)
            yield Row(f"against {rival}, as player {seat + 1}", _in_words(shares[seat : seat + 1]))
    for rule in RULES:
        names = f"thumb less {rule}", "thumb"
        first, second = (
            hidden_shares(names, HIDDEN_SETS)[0],
            hidden_shares(names[::-1], HIDDEN_SETS)[1],
        )
        share = (first[0] + second[0]) / 2
        yield Row(f"without '{rule}', against all five", f"{share:.1%}", "under 50%", share < 0.5)


CROWD_GAMES = 300


def _crowd_game(players: int, seed: int) -> list[tuple[str, float]]:
    """What `auto` does among three or four, and how the duel that follows a knock-out ends."""
    start = Position.new("random", players=players, seed=seed)
    sitting = Sitting(start, ["auto"] * players, hidden=True, nodes=1, ply_cap=PLY_CAP * players, seed=seed)
    found, knocker = [], None
    while not (sitting.position.is_over or sitting.is_capped):
        before, move = sitting.position, sitting.suggest().move
        held = Counter(before.marbles.values())
        rivals = sorted((each for each in held if each != before.turn), key=held.get)
        if not before.is_placing and held[rivals[0]] < held[rivals[-1]]:
            risks = before.risks(move).items()
            for name, rival in (
                ("the rival with the most", rivals[-1]),
                ("the one with the fewest", rivals[0]),
            ):
                lost = sum(risk for cell, risk in risks if before.marbles[cell] == rival)
                found.append((f"a slide's risk to each marble of {name}", lost / held[rival]))
        sitting.play(move)
        left = Counter(sitting.position.marbles.values())
        if len(before.alive) > len(left) == 2 and before.turn in left and len(set(left.values())) == 1:
            knocker = before.turn
    if knocker:
        points = float(sitting.position.winner == knocker) if sitting.position.is_over else 0.5
        found.append(("the points of a player whose knock-out leaves a duel with equal marbles", points))
    return found


def crowds() -> Iterator[Row]:
    """What a table of three or four can learn from the games of `auto`, with the holes hidden."""
    for players in (3, 4):
        games = on_both_cores(partial(_crowd_game, players), fresh_seeds(CROWD_GAMES // (players - 2)))
        for name in sorted({name for game in games for name, _ in game}):
            by_game = [[value for each, value in game if each == name] for game in games]
            means = [statistics.mean(values) for values in by_game if values]
            yield Row(f"among {players}, in {len(means)} games: {name}", mean_of(means))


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
