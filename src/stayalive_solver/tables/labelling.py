"""Reads the values of many states out of the tables, into arrays."""

from typing import Annotated, NamedTuple

import numpy as np

from ..kernel.actions import action_of
from ..kernel.bits import as_word, lowest, without_lowest
from ..kernel.jit import (
    Array,
    Bools,
    Int64Rows,
    Int64s,
    UInt8s,
    compiled,
    inline,
)
from ..kernel.layout import Layout
from ..kernel.rules import NO_MOVE, State, legal_moves, load_state, marbles_of
from .directory import READY, Tables, find, stage_of, two_seats
from .entries import DRAW
from .lookup import value_moves

NO_PLIES = -1


class Columns(NamedTuple):
    """As `Labels` has them."""

    outcome: Annotated[Array, np.int8]
    winner: Annotated[Array, np.int8]
    plies: Annotated[Array, np.int16]
    proved: Bools


@inline
def _write(columns: Columns, at: int, state: State, value: int) -> None:
    other = lowest(state.alive ^ 1 << state.turn)
    columns.outcome[at] = (value > DRAW) - (value < DRAW)
    columns.winner[at] = 0 if value == DRAW else 1 + (state.turn if value > DRAW else other)
    columns.plies[at] = NO_PLIES if value == DRAW else 256 - value if value > DRAW else value
    columns.proved[at] = True


@compiled
def label_ready(
    layout: Layout,
    tables: Tables,
    states: Int64Rows,
    rows: Int64s,
    own: Columns,
    actions: Columns,
    best: Annotated[Array, np.int16],
    values: UInt8s,
) -> None:
    """Label those of these two-player sliding states whose tables are built. `actions` has flat arrays."""
    for row in rows:
        if own.proved[row]:
            continue
        state = load_state(states, row)
        first, second = two_seats(state)
        if stage_of(tables, find(tables, marbles_of(state, first), marbles_of(state, second))) != READY:
            continue
        chosen, moves = value_moves(layout, tables, state, values), legal_moves(layout, state)
        if chosen != NO_MOVE:
            start = row * (len(actions.proved) // len(states))
            while moves:
                move, moves = lowest(moves), without_lowest(moves)
                _write(actions, start + action_of(layout, state, move), state, as_word(values[move]))
            best[row] = action_of(layout, state, chosen)
            _write(own, row, state, as_word(values[chosen]))
