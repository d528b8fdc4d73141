"""What is known of a set, and the odds of the rest, as Python asks for them."""

from functools import cached_property

import numpy as np

from ..native.jit import Array
from ..notation.observations import Cell, Notches
from ..rules.certainties import CLOSED, KNOWN_WORDS, SET_WORDS, SOLIDS
from ..rules.layout import CELLS, NOTCHES, SIDE, SLIDERS, Layout
from ..rules.states import signed
from .beliefs import believe, make_beliefs
from .priors import ANY, FACTS, IS_FORTRESS, KINDS, NEVER_OPENS, OPENS, Kind

_NEVER = 1e-45
_LEAST_DOUBT = 1e-4
"""A chance is kept this far from 0 and 1, unless logic makes it certain."""


def all_cells(height: int, width: int) -> int:
    return signed(sum((1 << width) - 1 << SIDE * row for row in range(height)))


def set_words(layout: Layout) -> Array:
    """A known board's holes, as the first words of such a row."""
    return np.bitwise_or.reduce(layout["holes"].reshape(2, SIDE, -1)[..., :NOTCHES], axis=1).ravel()


class Odds:
    """The odds of every cell of a set, of which `known` is certain."""

    def __init__(self, height: int, width: int, known: Array) -> None:
        self.known = known
        self.beliefs = make_beliefs(height, width)
        self.facts = np.zeros(CELLS * FACTS, np.float32)
        self._size = height, width
        believe(self.beliefs, known, all_cells(height, width), self.facts)

    @classmethod
    def of_board(cls, layout: Layout) -> "Odds":
        known = np.zeros(KNOWN_WORDS, np.int64)
        known[:SET_WORDS] = set_words(layout)
        known[SOLIDS:CLOSED] = layout["cells"] & ~known[:SET_WORDS]
        return cls(int(layout["height"]), int(layout["width"]), known)

    @property
    def _by_cell(self) -> Array:
        return self.facts.reshape(SIDE, SIDE, FACTS)[: self._size[0], : self._size[1]]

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

    def _weights_of_kinds(self) -> Array:
        support = self.beliefs.support.reshape(SLIDERS, -1).astype(float)
        return support.prod(axis=0) * [kind.chance for kind in KINDS]

    @property
    def kinds(self) -> dict[Kind, float]:
        """The chance of each kind of set."""
        weights = self._weights_of_kinds()
        return dict(zip(KINDS, (weights / weights.sum()).tolist(), strict=True))

    @property
    def log_likelihood(self) -> float:
        """By the Bethe approximation: the strips' weights, less those of the cells that they share."""
        strips = np.log(self.beliefs.scales.astype(float) + _NEVER).sum() + np.log(
            self._weights_of_kinds().sum()
        )
        return float(strips - np.log(self._by_cell[..., ANY].astype(float)).sum())
