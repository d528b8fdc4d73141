"""The long censuses of docs/results.md.

Each part's result is kept in docs/results.json, and a part that is there is not run again.
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

from stayalive_solver import Board, census
from stayalive_solver.game.setup import placements_by_room
from stayalive_solver.notation.files import write_text

from .harness import FRESH_SEED, RESULTS, Row, part, share_of

ORDERS = ("standard", "first-slide-2", "snake", "snake+first-slide-2")
HANDS = ((1, 1), (2, 2), (4, 4), (3, 4), (4, 3))
OUTCOMES = ("win", "draw", "loss")
SAMPLE, PLACED_SAMPLE, GAMES = 400, 2000, 20_000
MEMORY = "8G"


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
    """Who wins from the empty board of `travel` under each house rule, in perfect play."""
    games = {}
    for hands, rules in product(HANDS, ORDERS):
        counts = starts_won(rules, hands)
        games[hands, rules] = counts, None
        solved = sum(counts[name] for name in OUTCOMES)
        shares = ", ".join(f"{name} {share_of(counts[name], solved)}" for name in OUTCOMES)
        yield Row(f"{rules}, hands {hands_text(hands)}: {solved:,} starts", shares)
    write_text(
        RESULTS.with_name("house-rules.svg"), chart(games, "Shares of the starts of travel, in perfect play")
    )


_LEFT, _BAR, _ROW, _TOP = 250, 440, 22, 64
_COLOURS = {"win": "#2f6fb3", "draw": "#c9c9c4", "loss": "#dd8a3b"}
_LEGEND = {"win": "player 1 wins", "draw": "draw", "loss": "player 2 wins"}


def chart(
    games: dict[tuple[tuple[int, int], str], tuple[dict[str, int], float | None]], title: str, dots: str = ""
) -> str:
    """A stacked bar for each game in perfect play, and a dot at any other share that it comes with."""

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{words}</text>'

    def box(x: float, y: float, width: float, name: str) -> str:
        return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="16" fill="{_COLOURS[name]}"/>'

    def dot(x: float, y: float) -> str:
        return f'<circle cx="{x:.1f}" cy="{y + 8}" r="4.5" fill="#111" stroke="#fff" stroke-width="1.5"/>'

    parts, y = [text(12, 20, title, 'font-weight="bold"')], _TOP
    for x, name in zip((12, 134, 204), OUTCOMES, strict=True):
        parts += [box(x, 32, 16, name), text(x + 21, 45, _LEGEND[name])]
    parts += [dot(348, 32), text(359, 45, dots)] if dots else []
    for (hands, rules), (counts, share) in games.items():
        if rules == ORDERS[0]:
            y += 10 if y > _TOP else 0
            parts.append(text(12, y + 13, f"hands {hands_text(hands)}", 'font-weight="bold"'))
        parts.append(text(_LEFT - 8, y + 13, rules, 'text-anchor="end"'))
        x, solved = float(_LEFT), sum(counts[name] for name in OUTCOMES)
        for name in OUTCOMES:
            parts.append(box(x, y, _BAR * counts[name] / solved, name))
            x += _BAR * counts[name] / solved
        parts += [] if share is None else [dot(_LEFT + _BAR * share, y)]
        y += _ROW
    parts.append(f'<path d="M{_LEFT + _BAR / 2} {_TOP - 4}V{y}" stroke="#111" stroke-dasharray="3 3"/>')
    parts += [
        text(_LEFT + _BAR * at / 100, y + 14, f"{at}%", 'text-anchor="middle"') for at in range(0, 101, 25)
    ]
    size = f'width="{_LEFT + _BAR + 30}" height="{y + 26}"'
    style = 'font-family="sans-serif" font-size="13" role="img" aria-label="Who wins under each house rule"'
    page = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}><rect {size} fill="#fff"/>'
    return "\n".join([page, *parts, "</svg>\n"])


def positions() -> Iterator[Row]:
    """How many positions a two-player game has. Marbles on open cells are not counted, as they would fall."""
    for board in map(Board.named, ("mini", "travel", "classic")):
        most, last_moves = board.marbles, 2 * (board.height + board.width)

        def ways(*hands: int, board: Board = board) -> int:
            return sum(placements_by_room(board, hands).values())

        placing = sum(ways((placed + 1) // 2, placed // 2) for placed in range(2 * most))
        standing = sum(ways(*hands) for hands in product(range(1, most + 1), repeat=2))
        # After the first two slides, the players' last moves are on different sliders.
        sliding = standing * 2 * last_moves * (last_moves - 2)
        sliding += ways(most, most) + standing * last_moves // 2  # before the first slide, and after it
        yield Row(f"{board.name}: positions with marbles in hand", f"{placing:,}")
        yield Row(f"{board.name}: settings with marbles of both players standing", f"{standing:,}")
        yield Row(f"{board.name}: sliding positions, at most", f"{sliding:.1e}")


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
