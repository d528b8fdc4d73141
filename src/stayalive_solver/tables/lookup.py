"""Looks a state's moves up in the tables."""

from ..kernel.bits import lowest, without_lowest
from ..kernel.jit import Array, Int64s, UInt8s, compiled_brief, inline
from ..kernel.layout import Layout
from ..kernel.rules import NO_MOVE, State, Words, is_over, legal_moves, play, winner_of
from .directory import Tables, fits_tables, probe
from .entries import LOSS_NOW, NO_VALUE, WIN_NOW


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
