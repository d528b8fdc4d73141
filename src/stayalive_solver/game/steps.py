"""Follows a game on a real toy, move by move. `blind.py` builds the public class on it.

The marbles go where the person said that they went, whatever is later set aside.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ..knowledge.answers import FALL_VOTES
from ..knowledge.facts import Geometry
from ..native.jit import Array
from ..notation.observations import (
    CLOSED,
    NOT_ASKED,
    NOT_ASKED_IN_RECORDS,
    OPEN,
    Cell,
    Grid,
    Notches,
    with_marks,
)
from ..rules.layout import SIDE
from ..rules.rules import State
from ..rules.states import signed
from .conversion import fields_of
from .move import Move
from .situation import Situation


class Step(NamedTuple):
    """One moment of a blind game, with the way to it."""

    earlier: "Step | None"
    move: Move | None
    shows: str  # what was answered of that move's line, or of the first grid, with `?` for what was not
    votes: Array  # of all the game's answers so far
    state: State
    opened: int  # the cells that were said to be open, or were known to be

    def history(self) -> list["Step"]:
        """The start comes first."""
        steps = [self]
        while earlier := steps[-1].earlier:
            steps.append(earlier)
        return steps[::-1]

    def __str__(self) -> str:
        """Its move, as a record has it."""
        shows = self.shows.replace(NOT_ASKED, NOT_ASKED_IN_RECORDS)
        return f"{self.move}:{shows}" if shows else str(self.move)


def cells_marked(marks: Mapping[Cell, str], *wanted: str) -> int:
    """As a bitboard."""
    return signed(
        sum(1 << SIDE * (row - 1) + column - 1 for (row, column), mark in marks.items() if mark in wanted)
    )


def with_votes(
    votes: Array, geometry: Geometry, notches: Notches, marks: Mapping[Cell, str], marbles: Mapping[Cell, int]
) -> Array:
    votes = votes.copy()
    for cell, mark in marks.items():
        if mark != NOT_ASKED:
            has_fallen = mark == OPEN and cell in marbles
            votes[int(mark != CLOSED), geometry.fact(cell, notches)] += FALL_VOTES if has_fallen else 1
    return votes


def marked_fields(position: Situation, marks: Mapping[Cell, str] | None = None) -> str:
    """A position's notation, with these marks where no marble is. By default, they show its open cells."""
    grid, _, rest = fields_of(position).partition(" ")
    shown = dict.fromkeys(position.open_cells, OPEN) if marks is None else marks
    rows: Grid = with_marks(
        tuple(grid.split("/")), {cell: mark for cell, mark in shown.items() if mark != CLOSED}
    )
    return f"{'/'.join(rows).replace(NOT_ASKED, NOT_ASKED_IN_RECORDS)} {rest}"
