"""Looks a state's moves up in the tables."""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Bools, Int64Rows, Int64s, UInt8s, compiled, compiled_brief, inline
from ..rules.batches import action_of
from ..rules.bits import as_word, count, lowest, without_lowest
from ..rules.layout import LOW_BITS, Layout
from ..rules.rules import (
    NO_MOVE,
    State,
    Words,
    is_over,
    legal_moves,
    load_state,
    marbles_of,
    open_cells,
    play,
    winner_of,
)
from ..rules.symmetry import idle_sliders, next_setting, significant_bits
from .entries import DRAW, LOSS_NOW, NO_VALUE, WIN_NOW
from .format import READY, Tables, find, fits_tables, probe, stage_of, two_seats


@inline
def value_moves(layout: Layout, tables: Tables, state: State, values: Array) -> int:
    """Write each legal move's value or NO_VALUE. Returns the best move, or NO_MOVE unless all have values."""
    moves = legal_moves(layout, state)
    best, are_all_known = lowest(moves), moves != 0
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        child, values[move] = play(layout, state, move), NO_VALUE
        if is_over(child):
            values[move] = WIN_NOW if winner_of(child) == state.turn else LOSS_NOW
        elif fits_tables(layout, child):
            value = probe(tables, child)
            if value is not None:
                values[move] = value
        are_all_known &= values[move] != NO_VALUE
        best = move if values[move] > values[best] else best
    return best if are_all_known else NO_MOVE


@compiled_brief
def look_up_moves(
    layout: Layout, tables: Tables, words: Words, values: UInt8s, line: Int64s
) -> tuple[int, int]:
    """Follow the best moves and write them into `line`, for as long as the tables value every move.

    Returns how far that is, and the legal moves of the last state, whose values are in `values`.
    """
    state, ply = State(*words), 0
    while True:
        best = value_moves(layout, tables, state, values)
        if ply == len(line) or best == NO_MOVE:
            return ply, legal_moves(layout, state)
        line[ply], state, ply = best, play(layout, state, best), ply + 1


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


@compiled
def count_values(layout: Layout, tables: Tables, words: Words, values: UInt8s, found: Int64Rows) -> None:
    """Count one set of marbles in every setting. `found` gets each value's count and first state."""
    significant, setting, idle_notches = significant_bits(layout, words[0]), 0, 1
    two_alike = significant & ~(significant >> 1) & LOW_BITS  # the sliders whose outer notches look the same
    for _ in range(count(idle_sliders(layout, significant))):
        idle_notches *= 3
    while True:
        if not words[0] & open_cells(layout, setting):
            best = value_moves(layout, tables, State(*words[:3], setting, *words[4:]), values)
            row = found[values[best]]
            if not row[0]:
                row[1], row[2], row[3] = words[0], words[1], setting
            row[0] += idle_notches << count(two_alike & ~setting)
        setting = next_setting(significant, setting)
        if not setting:
            return
