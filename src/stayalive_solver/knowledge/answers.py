"""An entry's answers, as arrays. A game's notches follow from its moves, so a mended move shifts the rest."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..errors import BoardError, quoted
from ..native.jit import Array
from ..notation.entries import CHOSEN, GAME, Entry, Report
from ..notation.observations import CLOSED, FELL, NOT_ASKED, Cell, Notches, cells_over, marks_of
from ..rules.layout import NOTCHES
from .facts import PAIRS, Geometry, geometry_of

FALL_VOTES = 2
"""Nobody overlooks a falling marble, so that answer counts for more than a tap does."""
_CHOSEN_VOTES = 3
"""One slip in a game spoils many answers, and one in a chosen look spoils only that look."""


class Answers(NamedTuple):
    """All but `settings` have an item for each answer. Everything counts from 0."""

    geometry: Geometry
    settings: Array  # by the number of the move: the rows' notches, and then the columns'
    numbers: Array  # of the move that it followed
    rows: Array
    columns: Array
    is_open: Array
    weights: Array

    @property
    def facts(self) -> Array:
        height, width = self.geometry[:2]
        across = self.settings[self.numbers, self.rows]
        down = self.settings[self.numbers, height + self.columns]
        return PAIRS * (self.rows * width + self.columns) + NOTCHES * across + down

    @property
    def votes(self) -> Array:
        facts = len(self.geometry.over)
        votes = np.bincount(self.facts + facts * self.is_open, self.weights, 2 * facts)
        return votes.astype(np.int32).reshape(2, facts)

    @property
    def is_possible(self) -> bool:
        return bool(self.settings.min() >= 0 and self.settings.max() < NOTCHES)

    def sighting(self, answer: int) -> tuple[Notches, Cell]:
        """Its notches and its cell, counted from 1."""
        notches = (self.settings[self.numbers[answer]] + 1).tolist()
        height = self.geometry.height
        cell = int(self.rows[answer]) + 1, int(self.columns[answer]) + 1
        return (tuple(notches[:height]), tuple(notches[height:])), cell


def pull_of(geometry: Geometry, move: str) -> Array:
    """What a slide, such as r3+, adds to a setting."""
    pull = np.zeros(geometry.height + geometry.width, np.int64)
    pull[int(move[1]) - 1 + geometry.height * (move[0] == "c")] = 1 if move[2] == "+" else -1
    return pull


def _line_of(geometry: Geometry, move: str, shows: str) -> dict[Cell, str]:
    cells = cells_over(move[:2], geometry.height, geometry.width)
    is_on_board = move[2] in "+-" and cells[-1] <= geometry[:2] and cells[-1][1] <= geometry.width
    if not is_on_board or len(shows) not in (0, len(cells)):
        raise BoardError(f"the move {quoted(f'{move}:{shows}')} does not fit this set")
    return dict(zip(cells, shows, strict=False))


def answers_in(report: Report, weight: int) -> Answers:
    geometry = geometry_of(*map(len, report.first.notches))
    settings = [np.concatenate(report.first.notches) - 1]
    marbles = set(report.marbles)
    said = [(0, cell, mark) for cell, mark in marks_of(report.first.grid).items()]
    for number, (move, shows) in enumerate(report.steps, 1):
        if move[2] == "c":
            marbles.add((int(move[1]), int(move[3])))
            settings.append(settings[-1])
            continue
        for cell, mark in _line_of(geometry, move, shows).items():
            has_fallen = cell in marbles and mark not in (CLOSED, NOT_ASKED)
            marbles -= {cell} if has_fallen else set()
            said.append((number, cell, FELL if has_fallen else mark))
        settings.append(settings[-1] + pull_of(geometry, move))
    items = [
        (number, row - 1, column - 1, mark != CLOSED, FALL_VOTES if mark == FELL else weight)
        for number, (row, column), mark in said
        if mark != NOT_ASKED
    ]
    return Answers(geometry, np.array(settings), *np.array(items, np.int64).reshape(-1, 5).T)


def weight_of(entry: Entry) -> int:
    return _CHOSEN_VOTES if entry.kind == CHOSEN else 1


def answers_of(entry: Entry) -> Answers:
    return _read(entry, entry.kind)[0]


def votes_of(entry: Entry) -> Array:
    return _read(entry, entry.kind)[1]


@lru_cache(maxsize=4096)
def _read(entry: Entry, kind: str) -> tuple[Answers, Array]:
    answers = answers_in(entry.report, weight_of(entry))
    if not answers.is_possible:
        what = "game" if kind == GAME else "look"
        raise BoardError(f"in the {what} {quoted(entry.text, 80)}, a slider leaves its three notches")
    return answers, answers.votes
