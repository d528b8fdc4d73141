"""Reads the exact values of two-player sliding states out of the tables."""

import numpy as np

from ..kernel.bits import lowest, set_bits, without_lowest
from ..kernel.jit import Array, Record, entry
from ..kernel.layout import SLIDERS
from ..kernel.rules import (
    NOBODY,
    State,
    Words,
    after,
    is_over,
    legal_moves,
    marbles_of,
    play,
    try_move,
    winner_of,
)
from .directory import Tables, fits_tables, probe
from .entries import DRAW, NO_VALUE, WIN_NOW
from .tablebase import Tablebase

_LOSS_NOW = 256 - WIN_NOW


def sides(state: State) -> tuple[int, int]:
    """The marbles of the two players who are in, the lower seat's first."""
    first = marbles_of(state, set_bits(state.alive)[0])
    return first, state.occupied ^ first


def opponent(state: State) -> int:
    """Of two seats that are in, the one not to move."""
    return (state.alive ^ 1 << state.turn).bit_length() - 1


@entry
def _look_up_moves(layout: Record, tables: Tables, words: Words, values: Array) -> int:
    """Write each legal move's value or NO_VALUE, and return those moves."""
    state = State(*words)
    legal = moves = legal_moves(layout, state)
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        child = play(layout, state, move)
        if is_over(child):
            values[move] = WIN_NOW if winner_of(child) == state.turn else _LOSS_NOW
        else:
            values[move] = probe(tables, child) if fits_tables(layout, child) else NO_VALUE
    return legal


@entry
def _follow_best(layout: Record, tables: Tables, words: Words, values: Array, line: Array) -> int:
    """Fill `line` with the best moves, as far as the tables value every move. Returns how far that is."""
    for ply in range(len(line)):
        moves = _look_up_moves(layout, tables, words, values)
        best = lowest(moves)
        while moves:
            move, moves = lowest(moves), without_lowest(moves)
            if values[move] == NO_VALUE:
                return ply
            best = move if values[move] > values[best] else best
        line[ply], words = best, try_move(layout, words, best, False)[1]
    return len(line)


def move_values(tablebase: Tablebase, state: State) -> dict[int, int]:
    """Each legal move's value byte, once the state's tables are built.

    A fallen player's lock has no lane in the tables, so it is played out: that takes two plies at most.
    """
    found = np.empty(2 * SLIDERS, np.uint8)
    legal, listed = _look_up_moves(tablebase.layout, tablebase.tables, state[:], found), found.tolist()
    return {move: listed[move] or _played_out(tablebase, state, move) for move in set_bits(legal)}


def _played_out(tablebase: Tablebase, state: State, move: int) -> int:
    reply = max(move_values(tablebase, after(tablebase.layout, state, move)).values())
    return 256 - reply + (reply > DRAW) - (reply < DRAW)


def best_line(tablebase: Tablebase, state: State, length: int) -> list[int]:
    """The best moves of both players, for at most as many plies as the game lasts."""
    layout, line = tablebase.layout, np.empty(length, np.int64)
    if _follow_best(layout, tablebase.tables, state[:], np.empty(2 * SLIDERS, np.uint8), line) == length:
        return line.tolist()
    values = move_values(tablebase, state)  # a fallen player's lock lingers
    move = max(values, key=values.__getitem__)
    return [move, *best_line(tablebase, after(layout, state, move), length - 1)]


def winning_seat(tablebase: Tablebase, state: State) -> int:
    """Who can force a win, or NOBODY, once the state's tables are built."""
    value = max(move_values(tablebase, state).values())
    return NOBODY if value == DRAW else state.turn if value > DRAW else opponent(state)


def signed_plies(value: int) -> int:
    """+n for a win in n plies, -n for a loss in n, 0 for a draw."""
    return 0 if value == DRAW else 256 - value if value > DRAW else -value
