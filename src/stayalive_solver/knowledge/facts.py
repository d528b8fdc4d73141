"""What follows from answers, of which some may be slips.

A *fact* is a cell at one pair of notches. It is open when the slot of its row's strip and the slot of its
column's strip are both holes. So a fact seen open shows two holes, and one seen closed says that two slots
are not both holes. A *clash* is a fact that was seen closed, although each of its slots was seen to be a
hole. The fewest answers that end all clashes are set aside, and all else is deduced from the rest.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ..native.jit import Array
from ..notation.observations import CLOSED, NOT_ASKED, OPEN, Cell, Grid, Notches, Patterns
from ..rules.layout import NOTCHES, SIDE, SLIDERS
from .odds import Odds

SLOTS = SIDE + 2
"""Slots are numbered SLOTS * slider + place."""
PAIRS = NOTCHES**2
SOLID, UNKNOWN, HOLE = -1, 0, 1
"""What is known of a slot. A fact is marked likewise, with HOLE for open."""
MARKS = np.array([NOT_ASKED, OPEN, CLOSED])
SAID_CLOSED, SAID_OPEN = range(2)
"""The rows of an array of votes."""


class Geometry(NamedTuple):
    """Facts are numbered PAIRS * cell + 3 * row notch + column notch, with the cells counted by rows."""

    height: int
    width: int
    over: Array  # by fact: the slot of the row's strip
    under: Array  # and of the column's
    bits: Array  # by cell: its bit in a bitboard

    def fact(self, cell: Cell, notches: Notches) -> int:
        row, column = cell[0] - 1, cell[1] - 1
        return PAIRS * (row * self.width + column) + NOTCHES * (notches[0][row] - 1) + notches[1][column] - 1

    def facts_at(self, notches: Notches) -> Array:
        """By row and column."""
        cells = np.arange(self.height * self.width).reshape(self.height, self.width)
        return PAIRS * cells + NOTCHES * (np.array(notches[0])[:, None] - 1) + np.array(notches[1]) - 1

    def no_votes(self) -> Array:
        return np.zeros((2, len(self.over)), np.int32)

    def by_slot(self, amounts: Array) -> Array:
        """The sum over the facts in which each slot has a part."""
        return np.bincount(self.over, amounts, SLIDERS * SLOTS) + np.bincount(
            self.under, amounts, SLIDERS * SLOTS
        )


@cache
def geometry_of(height: int, width: int) -> Geometry:
    row, column, across, down = np.indices((height, width, NOTCHES, NOTCHES)).reshape(4, -1)
    bits = np.int64(1) << (SIDE * row + column)[::PAIRS]
    return Geometry(height, width, SLOTS * row + column + across, SLOTS * (SIDE + column) + row + down, bits)


def slots_of(patterns: Patterns) -> Array:
    slots = np.zeros((SLIDERS, SLOTS), np.int8)
    for slider, pattern in (*enumerate(patterns[0]), *enumerate(patterns[1], SIDE)):
        slots[slider, : len(pattern)] = ["x?o".index(mark) - 1 for mark in pattern]
    return slots.ravel()


class Knowledge:
    """`votes` says how often each fact was said to be closed, and open. The `given` slots are certain."""

    def __init__(self, geometry: Geometry, votes: Array, given: Array) -> None:
        self.geometry = geometry
        self.votes = votes
        self.given = given

    def _holes_shown(self, is_open: Array) -> Array:
        return (self.geometry.by_slot(is_open) > 0) & (self.given != SOLID) | (self.given == HOLE)

    def _opened_by(self, holes: Array) -> Array:
        return holes[self.geometry.over] & holes[self.geometry.under]

    @cached_property
    def clashes(self) -> Array:
        """The facts at which the answers cannot all be true."""
        opened = self._opened_by(self._holes_shown(self.votes[SAID_OPEN]))
        return np.where(opened, self.votes[SAID_CLOSED], self.votes[SAID_OPEN]) > 0

    @cached_property
    def _verdict(self) -> tuple[Array, Array]:
        """The facts that are open on the set that fits best, and those of the rest that were a tie.

        It fills in the hole that costs most votes, or all such holes, until each earns its place.
        """
        closed, opened = self.votes
        shown = self._holes_shown(opened)
        holes = shown.copy()
        tied = np.zeros(len(closed), bool)
        while (clashes := (is_open := self._opened_by(holes)) & (closed > 0)).any():
            gains = self.geometry.by_slot((closed - opened) * is_open)
            doubtful = (self.geometry.by_slot(clashes) > 0) & (self.given != HOLE)
            best = gains[doubtful].max(initial=-1)
            if best < 0:
                break
            holes &= ~(doubtful & (gains == best))
            if best == 0:
                tied |= clashes & ~self._opened_by(holes)
        if (filled := shown & ~holes).any():
            is_open = self._opened_by(holes | self._filled_in_vain(holes, filled))
        return is_open, tied

    def _filled_in_vain(self, holes: Array, filled: Array) -> Array:
        """A true hole can look costly while false ones cross it, and earn its place once those are gone."""
        closed, opened = self.votes
        over, under = self.geometry.over, self.geometry.under

        def earn_their_place(crossing: Array) -> Array:
            in_rows = np.bincount(over, (opened - closed) * crossing[under], len(holes))
            return in_rows + np.bincount(under, (opened - closed) * crossing[over], len(holes)) > 0

        back = filled & earn_their_place(holes)
        return back & earn_their_place(holes | back)  # Two that clash with each other both stay out.

    @cached_property
    def set_aside(self) -> Array:
        """Laid out as the votes are: the answers that could be the slips."""
        is_open, tied = self._verdict
        return (self.votes > 0) & np.stack([is_open | tied, ~is_open])

    @cached_property
    def misfit(self) -> int:
        """How many votes go against the set that fits best. It is 0 only if nothing clashes."""
        return int(np.where(self._verdict[0], self.votes[SAID_CLOSED], self.votes[SAID_OPEN]).sum())

    @cached_property
    def kept(self) -> Array:
        return (self.votes > 0) & ~self.set_aside

    @cached_property
    def slots(self) -> Array:
        """What each slot must be. One that hid a known hole is solid."""
        over, under = self.geometry.over, self.geometry.under
        holes = self._holes_shown(self.kept[SAID_OPEN])
        slots = np.where(holes, HOLE, self.given)
        slots[over[self.kept[SAID_CLOSED] & holes[under]]] = SOLID
        slots[under[self.kept[SAID_CLOSED] & holes[over]]] = SOLID
        return slots

    @cached_property
    def marks(self) -> Array:
        """What each fact is on every set that fits."""
        both = np.minimum(self.slots[self.geometry.over], self.slots[self.geometry.under])
        return np.where(self.kept[SAID_CLOSED], SOLID, both)

    def mark_at(self, cell: Cell, notches: Notches) -> str:
        return str(MARKS[self.marks[self.geometry.fact(cell, notches)]])

    def grid_at(self, notches: Notches) -> Grid:
        return tuple(map("".join, MARKS[self.marks[self.geometry.facts_at(notches)]]))

    @property
    def unknown_share(self) -> float:
        return float((self.marks == UNKNOWN).mean())

    @cached_property
    def settled_cells(self) -> int:
        """A bitboard of those that are known at every pair of notches."""
        return int(self.marks.reshape(-1, PAIRS).all(axis=1) @ self.geometry.bits)

    def fewest_holes(self) -> Patterns:
        """The patterns that fit with the fewest holes."""
        height, width = self.geometry[:2]
        marks = np.where(self.slots == HOLE, "o", "x").reshape(SLIDERS, SLOTS)
        rows = tuple(map("".join, marks[:height, : width + 2]))
        return rows, tuple(map("".join, marks[SIDE : SIDE + width, : height + 2]))

    def words(self) -> Array:
        """As `certainties.py` lays them out."""
        over = self.slots[self.geometry.over].reshape(-1, PAIRS)[:, ::NOTCHES]
        under = self.slots[self.geometry.under].reshape(-1, PAIRS)[:, :NOTCHES]
        closed = self.kept[SAID_CLOSED].reshape(-1, PAIRS)
        return self.geometry.bits @ np.hstack(
            [over == HOLE, under == HOLE, over == SOLID, under == SOLID, closed]
        )

    @cached_property
    def odds(self) -> Odds:
        return Odds(self.geometry.height, self.geometry.width, self.words())
