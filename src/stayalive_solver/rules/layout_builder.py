"""Works out a board's lookup tables from its patterns."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product

import numpy as np

from .layout import CELLS, LAYOUT, NOTCHES, SIDE, Layout
from .patterns import has_fortress_pattern
from .states import signed
from .variant import Variant


@lru_cache(maxsize=64)
def make_layout(rows: Sequence[str], columns: Sequence[str], players: int, variant: Variant) -> Layout:
    layout = np.zeros(1, LAYOUT)[0]
    for name, value in {"players": players, **variant._asdict()}.items():
        layout[name] = value
    layout["height"], layout["width"] = len(rows), len(columns)
    for slider, pattern in (*enumerate(rows), *enumerate(columns, SIDE)):
        layout["slides"] |= 3 << 2 * slider
        layout["line"][slider], layout["holes"][slider, :NOTCHES] = _holes_of_slider(slider, pattern)
    layout["cells"] = np.bitwise_or.reduce(layout["line"])

    holes = layout["holes"]
    one_away = np.stack([holes[:, 1], holes[:, 0] | holes[:, 2], holes[:, 1], holes[:, 3]], axis=1)
    notches = np.arange(256) >> 2 * np.arange(4)[:, None] & 3
    for name, source in (("holes_now", holes), ("holes_next", one_away)):
        layout[name] = np.bitwise_or.reduce(
            source.reshape(4, 4, 4)[:, np.arange(4)[:, None], notches], axis=1
        )

    _add_cells(layout, rows, columns)
    # A fortress's owner must always be able to wait, and each seat can bar one slider.
    if len(rows) + len(columns) - 2 <= players:
        layout["fortresses"] = 0
    return layout


@cache
def _kinds_of_cell(row_slots: str, column_slots: str) -> tuple[str, ...]:
    """The bitboards of the layout that hold such a cell."""
    kinds = {
        "mortal": True,
        "shelters": "xx" in row_slots or "xx" in column_slots,
        "exposed": "ooo" in (row_slots, column_slots),
        "fortresses": has_fortress_pattern(row_slots, column_slots),
    }
    can_open = "o" in row_slots and "o" in column_slots
    return tuple(kind for kind, is_of_kind in kinds.items() if is_of_kind and can_open)


def _add_cells(layout: Layout, rows: Sequence[str], columns: Sequence[str]) -> None:
    """Every random set needs a layout of its own, so NumPy is touched as little as can be."""
    bitboards, significant = defaultdict[str, int](int), [0] * CELLS
    for (row, across), (column, down) in product(enumerate(rows), enumerate(columns)):
        cell, row_slots, column_slots = SIDE * row + column, across[column:][:NOTCHES], down[row:][:NOTCHES]
        if kinds := _kinds_of_cell(row_slots, column_slots):
            significant[cell] = _significant_bits(row_slots) << 2 * row
            significant[cell] |= _significant_bits(column_slots) << 2 * (SIDE + column)
        for kind in kinds:
            bitboards[kind] |= 1 << cell
    layout["significant"][: len(significant)] = significant
    for kind, cells in bitboards.items():
        layout[kind] = signed(cells)


@cache
def _holes_of_slider(slider: int, pattern: str) -> tuple[int, list[int]]:
    """Its line's cells, and at each notch those that lie over its holes."""
    cells = [
        SIDE * slider + at if slider < SIDE else SIDE * at + slider - SIDE for at in range(len(pattern) - 2)
    ]
    holes = [
        signed(sum(1 << cell for cell, slot in zip(cells, pattern[notch:], strict=False) if slot == "o"))
        for notch in range(NOTCHES)
    ]
    return signed(sum(1 << cell for cell in cells)), holes


def _significant_bits(slots: str) -> int:
    """Both bits of a notch if the outer notches differ, the low one if only the middle does, else none."""
    return 3 if slots[0] != slots[2] else 1 if slots[0] != slots[1] else 0
