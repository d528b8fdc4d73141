"""What is known of a set, and the odds of the rest, as Python asks for them."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ..native.jit import Array
from ..notation.observations import Cell, Notches, Slot, Slots
from ..rules.layout import NOTCHES, SIDE, Layout
from ..rules.states import signed
from .beliefs import CELLS, believe, make_beliefs
from .certainties import CLOSED, HOLES, KNOWN_WORDS, SET_WORDS, SOLIDS
from .priors import FACTS, IS_FORTRESS, NEVER_OPENS, OPENS

_LEAST_DOUBT = 1e-4
"""A chance is kept this far from 0 and 1, unless logic makes it certain."""


def all_cells(height: int, width: int) -> int:
    return signed(sum((1 << width) - 1 << SIDE * row for row in range(height)))


def known_words(size: tuple[int, int], holes: Iterable[Slot], solids: Iterable[Slot], closed: Iterable[Slots]) -> Array:
    """A row as `certainties.py` describes it. `deduce` then spreads each slot to its other cells."""
    words = [0] * KNOWN_WORDS
    for kind, slots in ((HOLES, holes), (SOLIDS, solids)):
        for layer, strip, place in slots:
            along = min(place, size[1 - layer] - 1)
            cell = SIDE * along + strip if layer else SIDE * strip + along
            words[kind + NOTCHES * layer + place - along] |= 1 << cell
    for (_, row, across), (_, column, down) in closed:
        words[CLOSED + NOTCHES * (across - column) + down - row] |= 1 << SIDE * row + column
    return np.array(words, np.uint64).view(np.int64)


def set_words(layout: Layout) -> Array:
    """A known board's holes, as the first words of such a row."""
    return np.bitwise_or.reduce(layout["holes"].reshape(2, SIDE, -1)[..., :NOTCHES], axis=1).ravel()


class Odds:
    """The odds of every cell of a set, of which `known` is certain."""

    def __init__(self, height: int, width: int, known: Array) -> None:
        self.known = known
        self.beliefs = make_beliefs(height, width)
        self._facts = np.zeros(CELLS * FACTS, np.float32)
        self._size = height, width
        believe(self.beliefs, known, all_cells(height, width), self._facts)

    @classmethod
    def of_board(cls, layout: Layout) -> "Odds":
        known = np.zeros(KNOWN_WORDS, np.int64)
        known[:SET_WORDS] = set_words(layout)
        known[SOLIDS:CLOSED] = layout["cells"] & ~known[:SET_WORDS]
        return cls(int(layout["height"]), int(layout["width"]), known)

    @property
    def _by_cell(self) -> Array:
        return self._facts.reshape(SIDE, SIDE, FACTS)[: self._size[0], : self._size[1]]

    @cached_property
    def opening(self) -> Array:
        """By row, column, row notch and column notch, all from 0: the chance that the cell is open."""
        bits = SIDE * np.arange(self._size[0])[:, None] + np.arange(self._size[1])
        holes, solids, closed = np.split(self.known >> bits[..., None] & 1, [SOLIDS, CLOSED], axis=2)
        is_open = holes[..., :NOTCHES, None] & holes[..., None, NOTCHES:]
        is_closed = solids[..., :NOTCHES, None] | solids[..., None, NOTCHES:] | closed.reshape(is_open.shape)
        guesses = self._by_cell[..., OPENS : OPENS + NOTCHES**2].astype(float).reshape(is_open.shape)
        return np.where(is_open | is_closed, is_open, guesses.clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT))

    def of_opening(self, cell: Cell, notches: Notches) -> float:
        row, column = cell[0] - 1, cell[1] - 1
        return float(self.opening[row, column, notches[0][row] - 1, notches[1][column] - 1])

    def of_lasting(self, cell: Cell) -> float:
        """That a cell has a fortress's pattern, or never opens at all."""
        facts = self._by_cell[cell[0] - 1, cell[1] - 1]
        return float(facts[IS_FORTRESS] + facts[NEVER_OPENS])
