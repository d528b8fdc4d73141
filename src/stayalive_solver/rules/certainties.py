"""What is certain of a set, as bitboards that compiled code reads and adds to.

A row of `known` has these words. A layer is 0 for the rows' strips and 1 for the columns'.

    HOLES  + 3 * layer + notch             the cells under which that layer has a hole at that notch
    SOLIDS + 3 * layer + notch             those under which it is solid
    CLOSED + 3 * row notch + column notch  the cells that are closed at that pair of notches

The first six words, when no hole is missing from them, are a whole set.
"""

from ..native.jit import Array, inline
from .bits import shift_right, wrapping_product
from .layout import NOTCHES, SIDE

HOLES, SOLIDS, CLOSED, KNOWN_WORDS = 0, 6, 12, 21
SET_WORDS = SOLIDS
_FIRST_COLUMN = 0x0101_0101_0101_0101


@inline
def _rows_with_bit(setting: int) -> int:
    """The cells of the rows whose notch has its low bit set."""
    spread = setting & 0x5555
    spread = (spread | spread << 24) & 0x0000_00FF_0000_00FF
    spread = (spread | spread << 12) & 0x000F_000F_000F_000F
    return wrapping_product((spread | spread << 6) & _FIRST_COLUMN, 0xFF)


@inline
def _columns_with_bit(setting: int) -> int:
    packed = setting >> 2 * SIDE & 0x5555
    packed = (packed | packed >> 1) & 0x3333
    packed = (packed | packed >> 2) & 0x0F0F
    return wrapping_product((packed | packed >> 4) & 0xFF, _FIRST_COLUMN)


@inline
def cells_by_notch(setting: int, layer: int) -> tuple[int, int, int]:
    """For each notch, the cells whose strip of this layer rests there."""
    middle = _columns_with_bit(setting) if layer else _rows_with_bit(setting)
    top = _columns_with_bit(setting >> 1) if layer else _rows_with_bit(setting >> 1)
    return ~(middle | top), middle, top


@inline
def slots_now(known: Array, kind: int, setting: int, layer: int) -> int:
    """The cells that lie over one layer's HOLES, or over its SOLIDS, in a setting."""
    bottom, middle, top = cells_by_notch(setting, layer)
    at = kind + NOTCHES * layer
    return known[at] & bottom | known[at + 1] & middle | known[at + 2] & top


@inline
def open_now(known: Array, setting: int) -> int:
    """The cells that are certainly open in a setting."""
    return slots_now(known, HOLES, setting, 0) & slots_now(known, HOLES, setting, 1)


@inline
def _share_slots(known: Array, kind: int, cells: int) -> None:
    """The slot under a cell at one notch lies under the cell before it at the next."""
    for layer in range(2):
        at = kind + NOTCHES * layer
        step = SIDE if layer else 1
        with_one_before = cells & (~0xFF if layer else ~_FIRST_COLUMN)
        middle = known[at + 1] | shift_right(known[at] & with_one_before, step)
        middle |= known[at + 2] << step & with_one_before
        known[at] |= middle << step & with_one_before
        known[at + 1] = middle
        known[at + 2] |= shift_right(middle & with_one_before, step)


@inline
def deduce(known: Array, cells: int) -> None:
    """Add all that follows. A closed cell never shows a hole, so one pass is enough."""
    _share_slots(known, HOLES, cells)
    for across in range(NOTCHES):
        for down in range(NOTCHES):
            closed = known[CLOSED + NOTCHES * across + down]
            known[SOLIDS + across] |= closed & known[HOLES + NOTCHES + down]
            known[SOLIDS + NOTCHES + down] |= closed & known[HOLES + across]
    _share_slots(known, SOLIDS, cells)


@inline
def look(known: Array, holes: Array, cells: int, setting: int) -> None:
    """Learn what the set `holes` shows in a setting, on a board with these cells."""
    opened = open_now(holes, setting)
    rows = cells_by_notch(setting, 0)
    columns = cells_by_notch(setting, 1)
    for across in range(NOTCHES):
        known[HOLES + across] |= opened & rows[across]
        known[HOLES + NOTCHES + across] |= opened & columns[across]
        for down in range(NOTCHES):
            known[CLOSED + NOTCHES * across + down] |= cells & ~opened & rows[across] & columns[down]
    deduce(known, cells)


@inline
def settled_cells(known: Array, cells: int) -> int:
    """Those for which it is certain, at every pair of notches, whether they are open."""
    for across in range(NOTCHES):
        for down in range(NOTCHES):
            opened = known[HOLES + across] & known[HOLES + NOTCHES + down]
            solid = known[SOLIDS + across] | known[SOLIDS + NOTCHES + down]
            cells &= opened | solid | known[CLOSED + NOTCHES * across + down]
    return cells
