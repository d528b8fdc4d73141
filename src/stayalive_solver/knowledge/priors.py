"""The kinds of set that a toy may be, and the tables through which `beliefs.py` weighs them."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..native.jit import Array
from ..rules.layout import NOTCHES, SIDE
from ..rules.patterns import has_fortress_pattern


class Kind(NamedTuple):
    """A pattern's weight is multiplied by each of the last three, as often as it has that feature."""

    chance: float
    hole: float
    hole_at_an_end: float
    three_solid: float  # Such a run makes a cell that can never open.


_RARE = 0.002
"""No kind rules a pattern out, so that no set is impossible."""
KINDS = (
    Kind(0.30, 1.0, _RARE, _RARE),
    Kind(0.06, 0.55, _RARE, _RARE),
    Kind(0.06, 1.8, _RARE, _RARE),
    Kind(0.08, 1.0, _RARE, 1.0),
    Kind(0.20, 1.0, 1.0, _RARE),
    Kind(0.20, 1.0, 1.0, 1.0),
    Kind(0.05, 0.55, 1.0, 1.0),
    Kind(0.05, 1.8, 1.0, 1.0),
)
"""The chances are round numbers, and are not tuned: the first grid soon outweighs them."""

TOY_LIKE = Kind(1.0, 1.0, 1e-9, 1e-9)
"""The sets that the board `random` deals, for whoever is told so."""

WINDOWS = 8
"""A *window* is the three slots of one strip that can lie under a cell, with a bit for each hole."""
OPENS, HAS_HOLE, IS_FORTRESS, NEVER_OPENS, ANY, FACTS = 0, 9, 15, 16, 17, 24
"""Where a cell's facts stand: OPENS + 3 * row notch + column notch, and HAS_HOLE + 3 * layer + notch."""


def _window_weights(kinds: Sequence[Kind], cells: int) -> Array:
    """By cell, window and kind. Over a whole pattern they multiply to its weight."""
    _, hole, at_an_end, three_solid = np.array(kinds).T
    window = np.arange(WINDOWS)[:, None]
    weights = np.tile(hole ** (window >> 1 & 1) * three_solid ** (window == 0), (SIDE, 1, 1))
    weights[0] *= (hole * at_an_end) ** (window & 1)
    weights[cells - 1] *= (hole * at_an_end) ** (window >> 2)
    return weights


@cache
def pattern_weights(kind: Kind, cells: int) -> Array:
    """For a line of so many cells, by the word that has a bit for each hole."""
    windows = np.arange(4 << cells)[:, None] >> np.arange(cells) & 7
    weights = _window_weights([kind], cells)[np.arange(cells), windows, 0].prod(axis=1)
    return np.pad(weights, (0, (4 << SIDE) - len(weights)))


def _strip_weights(cells: int) -> Array:
    """Scaled so that they multiply to a pattern's chance."""
    weights = _window_weights(KINDS, cells)
    weights[0] /= [pattern_weights(kind, cells).sum() for kind in KINDS]
    return weights


@cache
def strip_weights(height: int, width: int) -> Array:
    """Those of the rows' strips, then those of the columns', then each kind's chance."""
    parts = _strip_weights(width), _strip_weights(height), np.array(KINDS)[:, 0]
    return np.concatenate([part.ravel() for part in parts]).astype(np.float32)


@cache
def cell_facts() -> Array:
    """For each row window with each column window: 1 for each fact that is true of such a cell."""
    facts = np.zeros((WINDOWS, WINDOWS, FACTS), np.float32)
    slots = [[window >> notch & 1 for notch in range(NOTCHES)] for window in range(WINDOWS)]
    patterns = ["".join("xo"[slot] for slot in window) for window in slots]
    for across, down in np.ndindex(WINDOWS, WINDOWS):
        opens = [over * under for over in slots[across] for under in slots[down]]
        is_fortress = has_fortress_pattern(patterns[across], patterns[down])
        facts[across, down, : ANY + 1] = *opens, *slots[across], *slots[down], is_fortress, not any(opens), 1
    return facts.ravel()
