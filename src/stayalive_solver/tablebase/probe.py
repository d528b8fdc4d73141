"""Looks a state's moves up in the tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, NamedTuple

import numpy as np

from ..game.conversion import Forced, Verdict
from ..native.jit import Array, Bools, Int64Rows, Int64s, UInt8s, compiled, compiled_brief, inline
from ..rules.batches import action_of
from ..rules.bits import as_word, lowest, set_bits, without_lowest
from ..rules.layout import SLIDERS, Layout
from ..rules.rules import (
    NO_LAST_MOVE,
    NO_MOVE,
    NOBODY,
    State,
    Words,
    after,
    is_over,
    last_of,
    legal_moves,
    load_state,
    marbles_of,
    opponent,
    play,
    winner_of,
)
from .arena import Tablebase
from .builder import Builder
from .entries import DRAW, DRAWN_LINE, LOSS_NOW, NO_VALUE, WIN_NOW, one_ply_earlier
from .format import READY, Tables, find, fits_tables, probe, sides, stage_of, two_seats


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


_NO_LINE = np.empty(0, np.int64)


class Reader:
    """Reads a state's tables and those below it. `tables_of` makes one."""

    def __init__(self, tablebase: Tablebase) -> None:
        self._layout, self._tables = tablebase.layout, tablebase.tables
        self._values = np.empty(2 * SLIDERS, np.uint8)

    def _move_values(self, state: State) -> dict[int, int]:
        legal = look_up_moves(self._layout, self._tables, state[:], self._values, _NO_LINE)[1]
        values = self._values.tolist()
        return {
            move: self._played_out(state, move) if values[move] == NO_VALUE else values[move]
            for move in set_bits(legal)
        }

    def _played_out(self, state: State, move: int) -> int:
        """A fallen player's lock has no lane in the tables, and is gone in two plies at most."""
        child = after(self._layout, state, move)
        if all(
            last_of(child, seat) == NO_LAST_MOVE
            for seat in range(self._layout["players"])
            if not child.alive >> seat & 1
        ):
            raise LookupError("a table was read before it was built")
        return one_ply_earlier(max(self._move_values(child).values()))

    def moves(self, state: State) -> dict[int, Forced]:
        """The best first."""
        return ranked_moves(state, self._move_values(state))

    def forced(self, state: State) -> Forced:
        return forced_of(state, max(self._move_values(state).values()))

    def line(self, state: State, length: int) -> list[int]:
        """The best moves of both players, for at most as many plies as the game lasts."""
        line = np.empty(length, np.int64)
        if look_up_moves(self._layout, self._tables, state[:], self._values, line)[0] == length:
            return line.tolist()
        values = self._move_values(state)  # a fallen player's lock lingers
        move = max(values, key=values.__getitem__)
        return [move, *self.line(after(self._layout, state, move), length - 1)]


def ranked_moves(state: State, values: dict[int, int]) -> dict[int, Forced]:
    """What the moves' values mean, the best first."""
    ranked = sorted(values.items(), key=lambda item: -item[1])
    return {move: forced_of(state, value) for move, value in ranked}


def forced_of(state: State, value: int) -> Forced:
    if value == DRAW:
        return Forced(NOBODY)
    return Forced(state.turn, 256 - value) if value > DRAW else Forced(opponent(state), value)


@contextmanager
def tables_of(state: State, builder: Builder, threads: int = 1) -> Iterator[Reader]:
    """Build a state's tables if need be, or raise LimitError. They stay while inside."""
    with builder.built(*sides(state), threads):
        yield Reader(builder.tablebase)


def solve_by_tables(state: State, builder: Builder, threads: int) -> Verdict:
    with tables_of(state, builder, threads) as tables:
        moves = tables.moves(state)
        forced = next(iter(moves.values()))
        return Verdict(forced, tables.line(state, forced.plies or DRAWN_LINE), moves)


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
