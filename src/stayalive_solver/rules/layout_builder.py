"""Works out a board's lookup tables from its patterns."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .layout import LAYOUT, NOTCHES, SIDE, Layout
from .states import signed
from .variant import Variant


@lru_cache(maxsize=64)
def make_layout(rows: Sequence[str], columns: Sequence[str], players: int, variant: Variant) -> Layout:
    layout = np.zeros(1, LAYOUT)[0]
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
            _add_cell(layout, row, column, across[column : column + NOTCHES], down[row : row + NOTCHES])
    # A fortress's owner must always be able to wait, and each seat can bar one slider.
    if len(rows) + len(columns) - 2 <= players:
        layout["fortresses"] = 0
    return layout


def has_fortress_pattern(row_slots: str, column_slots: str) -> bool:
    """Whether each of the two strips under a cell has its only hole at an end notch."""
    return {row_slots, column_slots} <= {"xxo", "oxx"}


def _add_cell(layout: Layout, row: int, column: int, row_slots: str, column_slots: str) -> None:
    if "o" not in row_slots or "o" not in column_slots:
        return
    cell = SIDE * row + column
    layout["significant"][cell] = _significant_bits(row_slots) << 2 * row
    layout["significant"][cell] |= _significant_bits(column_slots) << 2 * (SIDE + column)
    kinds = {
        "mortal": True,
        "shelters": "xx" in row_slots or "xx" in column_slots,
        "exposed": "ooo" in (row_slots, column_slots),
        "fortresses": has_fortress_pattern(row_slots, column_slots),
    }
    for kind, is_of_kind in kinds.items():
        if is_of_kind:
            layout[kind] |= signed(1 << cell)


def _add_slider(layout: Layout, slider: int, pattern: str, cells: list[int]) -> None:
    layout["slides"] |= 3 << 2 * slider
    layout["line"][slider] = signed(sum(1 << cell for cell in cells))
    for notch in range(NOTCHES):
        holed = (cell for cell, slot in zip(cells, pattern[notch:], strict=False) if slot == "o")
        layout["holes"][slider, notch] = signed(sum(1 << cell for cell in holed))


def _significant_bits(slots: str) -> int:
    """Both bits of a notch if the outer notches differ, the low one if only the middle does, else none."""
    return 3 if slots[0] != slots[2] else 1 if slots[0] != slots[1] else 0
