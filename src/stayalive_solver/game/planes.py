"""A position as NumPy planes, for learning."""

import numpy as np
from numpy.typing import NDArray

from ..kernel.jit import Record
from ..kernel.layout import SIDE
from ..kernel.rules import NO_ENTRY, Facts, State, last_of, marbles_of

SHARED_PLANES = 8
PLANES_A_PLAYER = 5


def to_planes(layout: Record, state: State, facts: Facts, height: int, width: int) -> NDArray[np.float32]:
    lines, everywhere = layout["line"].tolist(), -1
    row_holes, column_holes = (_holes(layout, state.setting, first) for first in (0, SIDE))
    locked = [lines[slider] * (facts.locked >> 2 * slider & 1) for slider in range(2 * SIDE)]
    boards = [facts.open_cells, row_holes, column_holes, everywhere, everywhere]
    boards += [sum(locked[:SIDE]), sum(locked[SIDE:]), everywhere * (state.hand != 0)]
    for seat in range(layout["players"]):
        last = last_of(state, seat)
        moved = 0 if last == NO_ENTRY else lines[last >> 1]
        boards += [
            marbles_of(state, seat),
            everywhere * (state.turn == seat),
            everywhere,
            moved,
            moved * (last & 1),
        ]

    bits = np.unpackbits(np.array(boards, "<i8").view(np.uint8), bitorder="little")
    planes = bits.reshape(-1, SIDE, SIDE)[:, :height, :width].astype(np.float32)
    notches = (state.setting >> 2 * np.arange(2 * SIDE) & 3) / 2
    planes[3] *= notches[:height, None]
    planes[4] *= notches[SIDE : SIDE + width]
    for seat in range(layout["players"]):
        planes[SHARED_PLANES + PLANES_A_PLAYER * seat + 2] *= (state.hand >> 8 * seat & 0xFF) / (
            height * width
        )
    return planes


def _holes(layout: Record, setting: int, first: int) -> int:
    return sum(
        int(layout["holes"][slider, setting >> 2 * slider & 3]) for slider in range(first, first + SIDE)
    )
