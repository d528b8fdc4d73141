"""States as NumPy planes, for learning. docs/learning.md lists the planes."""

from typing import Annotated

import numpy as np
from llvmlite import ir

from ..native.jit import VOID, Array, Int64Rows, Memory, compiled, compiled_brief, inline, primitive
from .bits import lowest, without_lowest
from .certainties import HOLES, SOLIDS, slots_now
from .layout import LOW_BITS, SIDE, Layout
from .rules import (
    NO_LAST_MOVE,
    State,
    Words,
    hand_of,
    in_columns,
    in_rows,
    is_over,
    last_of,
    load_state,
    locked_slides,
    marbles_of,
    notch_of,
)

SHARED_PLANES = 8
PLANES_A_PLAYER = 5
_ROW = ir.VectorType(ir.FloatType(), SIDE)


@primitive(VOID)
def _spread(builder: ir.IRBuilder, planes: Memory, index: ir.Value, bits: ir.Value, value: ir.Value) -> None:
    """Write eight floats: `value` for each of the low bits that is set, and otherwise 0."""
    lane = ir.IntType(32)
    values = builder.insert_element(_ROW(None), builder.fptrunc(value, _ROW.element), lane(0))
    values = builder.shuffle_vector(values, values, ir.VectorType(lane, SIDE)(None))
    chosen = builder.bitcast(builder.trunc(bits, ir.IntType(SIDE)), ir.VectorType(ir.IntType(1), SIDE))
    target = builder.bitcast(planes.pointer(index, SIDE), _ROW.as_pointer())
    builder.store(builder.select(chosen, values, _ROW(None)), target, align=4)


@inline
def _write(layout: Layout, planes: Array, at: int, cells: int, value: float) -> int:
    """One plane.

    Each row runs over into the next, which is written after it. Returns where the next plane starts.
    """
    height, width = layout.height, layout.width
    for row in range(height):
        _spread(planes, at + row * width, cells >> SIDE * row, value)
    return at + height * width


@inline
def _write_notches(layout: Layout, planes: Array, at: int, setting: int) -> int:
    size = layout.height * layout.width
    for row in range(layout.height):
        _spread(planes, at + row * layout.width, -1, notch_of(setting, row) / 2)
    for column in range(layout.width):
        for row in range(layout.height):
            planes[at + size + row * layout.width + column] = notch_of(setting, SIDE + column) / 2
    return at + 2 * size


@inline
def _lines_of(layout: Layout, slides: int) -> int:
    cells, slides = 0, slides & LOW_BITS
    while slides:
        cells, slides = cells | layout.line[lowest(slides) >> 1], without_lowest(slides)
    return cells


@inline
def _write_holes(layout: Layout, planes: Array, at: int, rows: int, columns: int) -> int:
    for cells in (rows & columns, rows, columns):
        at = _write(layout, planes, at, cells, 1.0)
    return at


@inline
def _write_own_holes(layout: Layout, planes: Array, at: int, setting: int) -> int:
    return _write_holes(
        layout, planes, at, in_rows(layout.holes_now, setting), in_columns(layout.holes_now, setting)
    )


@inline
def _write_doubts(layout: Layout, planes: Array, at: int, known: Array, setting: int) -> None:
    """Put ½ in the two planes of the strips, for each slot that is not known."""
    for layer in range(2):
        cells = (
            layout.cells
            & ~slots_now(known, HOLES, setting, layer)
            & ~slots_now(known, SOLIDS, setting, layer)
        )
        plane = at + (1 + layer) * layout.height * layout.width
        while cells:
            cell, cells = lowest(cells), without_lowest(cells)
            planes[plane + (cell >> 3) * layout.width + (cell & 7)] = 0.5


@inline
def _write_state(layout: Layout, planes: Array, at: int, state: State, first: int) -> int:
    """All planes but the first three."""
    at, locked = (
        _write_notches(layout, planes, at, state.setting),
        0 if is_over(state) else locked_slides(layout, state),
    )
    for cells in (
        _lines_of(layout, locked & 0xFFFF),
        _lines_of(layout, locked & ~0xFFFF),
        -(state.hand != 0),
    ):
        at = _write(layout, planes, at, cells, 1.0)
    for place in range(layout.players):
        seat = first + place - layout.players * (first + place >= layout.players)
        last, held = last_of(state, seat), hand_of(state, seat)
        moved = 0 if last == NO_LAST_MOVE else layout.line[last >> 1]
        at = _write(layout, planes, at, marbles_of(state, seat), 1.0)
        at = _write(layout, planes, at, -(state.turn == seat), 1.0)
        at = _write(layout, planes, at, -1, held / (layout.height * layout.width))
        at = _write(layout, planes, _write(layout, planes, at, moved, 1.0), moved * (last & 1), 1.0)
    return at


@compiled_brief
def write_planes(layout: Layout, words: Words, first: int, planes: Annotated[Array, np.float32]) -> None:
    state = State(*words)
    _write_state(layout, planes, _write_own_holes(layout, planes, 0, state.setting), state, first)


@compiled
def write_planes_of_each(
    layout: Layout, states: Int64Rows, known: Int64Rows, planes: Annotated[Array, np.float32]
) -> None:
    """`known` has a row for each game, with its set or what it has shown. If it is empty, the layout's."""
    at = 0
    for row in range(len(states)):
        state = load_state(states, row)
        if len(known):
            rows, columns = (
                slots_now(known[row], HOLES, state.setting, 0),
                slots_now(known[row], HOLES, state.setting, 1),
            )
            rest = _write_holes(layout, planes, at, rows, columns)
            if known.shape[1] > SOLIDS:
                _write_doubts(layout, planes, at, known[row], state.setting)
        else:
            rest = _write_own_holes(layout, planes, at, state.setting)
        at = _write_state(layout, planes, rest, state, state.turn)
