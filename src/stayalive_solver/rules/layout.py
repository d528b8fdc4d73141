"""A board and its rule options, as the lookup tables that compiled code reads.

A bitboard gives each row 8 bits, whatever the board's width:

     0  1  2 ...  7      row 1
     8  9 10 ... 15      row 2
    ...
    56 57 58 ... 63      row 8

Sliders 0-7 lie under the rows and 8-15 under the columns. A *setting* holds each slider's notch, 0-2,
in two bits, so each of its four bytes covers four sliders and indexes a table.
"""

from typing import Annotated, TypeAlias

import numpy as np

from ..native.jit import Record
from .variant import Variant

SIDE = 8
CELLS = SIDE * SIDE
SLIDERS = 2 * SIDE
NOTCHES = 3
LOW_BITS = 0x5555_5555
"""The lower of each slider's two bits."""


LAYOUT = np.dtype(
    [
        ("holes", np.int64, (SLIDERS, 4)),  # by slider and notch: the cells over a hole
        ("holes_now", np.int64, (4, 256)),  # the same for four sliders, by a byte of the setting
        ("holes_next", np.int64, (4, 256)),  # the cells over a hole after one slide either way
        ("line", np.int64, SLIDERS),  # the cells over each slider
        ("significant", np.int64, CELLS),  # the bits of a setting that matter to a marble on each cell
        ("cells", np.int64),
        ("mortal", np.int64),  # the cells that some setting opens
        ("exposed", np.int64),  # the cells where one slider shows a hole at every notch
        ("shelters", np.int64),  # those where one is solid at two notches in a row
        ("fortresses", np.int64),  # those with a fortress's pattern, if the board has sliders to wait with
        ("slides", np.int64),  # two bits for each slider that the board has
        ("height", np.int64),
        ("width", np.int64),
        ("players", np.int64),
        *((name, np.int64) for name in Variant._fields),
    ]
)
Layout: TypeAlias = Annotated[Record, LAYOUT]
