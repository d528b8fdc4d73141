"""A board and its rule options, as the lookup tables that compiled code reads.

A bitboard gives each row 8 bits, whatever the board's width:

     0  1  2 ...  7      row 1
     8  9 10 ... 15      row 2
    ...
    56 57 58 ... 63      row 8

Sliders 0-7 lie under the rows and 8-15 under the columns. A *setting* holds each slider's notch, 0-2,
in two bits, so each of its four bytes covers four sliders and indexes a table.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, TypeAlias

import numpy as np

from ..native.jit import Record
from .bits import signed
from .variant import Variant

SIDE = 8
SLIDERS = 2 * SIDE
NOTCHES = 3
LOW_BITS = 0x5555_5555
"""The lower of each slider's two bits."""


_LAYOUT = np.dtype(
    [
        ("holes", np.int64, (SLIDERS, 4)),  # by slider and notch: the cells over a hole
        ("holes_now", np.int64, (4, 256)),  # the same for four sliders, by a byte of the setting
        ("holes_next", np.int64, (4, 256)),  # the cells over a hole after one slide either way
        ("line", np.int64, SLIDERS),  # the cells over each slider
        ("sees", np.int64, SIDE * SIDE),  # the bits of a setting that matter to a marble on each cell
        ("cells", np.int64),
        ("mortal", np.int64),  # the cells that some setting opens
        ("exposed", np.int64),  # the cells where one slider shows a hole at every notch
        ("shelters", np.int64),  # those where one is solid at two notches in a row
        ("slides", np.int64),  # two bits for each slider that the board has
        ("height", np.int64),
        ("width", np.int64),
        ("players", np.int64),
        *((name, np.int64) for name in Variant._fields),
    ]
)
Layout: TypeAlias = Annotated[Record, _LAYOUT]


@lru_cache(maxsize=64)
def make_layout(rows: Sequence[str], columns: Sequence[str], players: int, variant: Variant) -> Layout:
    layout = np.zeros(1, _LAYOUT)[0]
    for name, value in {"players": players, **variant._asdict()}.items():
        layout[name] = value
    layout["height"], layout["width"] = len(rows), len(columns)
    for row, pattern in enumerate(rows):
        _add_slider(layout, row, pattern, [SIDE * row + column for column in range(len(columns))])
    for column, pattern in enumerate(columns):
        _add_slider(layout, SIDE + column, pattern, [SIDE * row + column for row in range(len(rows))])
    layout["cells"] = np.bitwise_or.reduce(layout["line"])

    holes = layout["holes"]
    one_away = np.stack([holes[:, 1], holes[:, 0] | holes[:, 2], holes[:, 1], holes[:, 3]], axis=1)
    notches = np.arange(256) >> 2 * np.arange(4)[:, None] & 3
    for name, source in (("holes_now", holes), ("holes_next", one_away)):
        layout[name] = np.bitwise_or.reduce(
            source.reshape(4, 4, 4)[:, np.arange(4)[:, None], notches], axis=1
        )

    for row, across in enumerate(rows):
        for column, down in enumerate(columns):
            over, under = across[column : column + NOTCHES], down[row : row + NOTCHES]
            if "o" in over and "o" in under:
                cell = SIDE * row + column
                layout["mortal"] |= signed(1 << cell)
                layout["sees"][cell] = _bits_seen(over) << 2 * row | _bits_seen(under) << 2 * (SIDE + column)
                layout["shelters"] |= signed(("xx" in over or "xx" in under) << cell)
                layout["exposed"] |= signed(("ooo" in (over, under)) << cell)
    return layout


def _add_slider(layout: Layout, slider: int, pattern: str, cells: list[int]) -> None:
    layout["slides"] |= 3 << 2 * slider
    layout["line"][slider] = signed(sum(1 << cell for cell in cells))
    for notch in range(NOTCHES):
        holed = (cell for cell, slot in zip(cells, pattern[notch:], strict=False) if slot == "o")
        layout["holes"][slider, notch] = signed(sum(1 << cell for cell in holed))


def _bits_seen(slots: str) -> int:
    """Both bits of a notch if the outer notches differ, the low one if only the middle does, else none."""
    return 3 if slots[0] != slots[2] else 1 if slots[0] != slots[1] else 0
