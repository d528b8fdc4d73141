"""Looks a state's moves up in the tables."""

from ..kernel.bits import lowest, without_lowest
from ..kernel.jit import Array, Record, entry
from ..kernel.rules import State, Words, is_over, legal_moves, play, winner_of
from .directory import Tables, fits_tables, probe
from .entries import NO_VALUE, WIN_NOW

_LOSS_NOW = 256 - WIN_NOW


@entry
def look_up_moves(
    layout: Record, tables: Tables, words: Words, values: Array, line: Array
) -> tuple[int, int]:
    """Follow the best moves and write them into `line`, for as long as the tables value every move.

    Returns how far that is, and the legal moves of the last state, whose values or NO_VALUE are in `values`.
    """
    state, ply = State(*words), 0
    while True:
        legal = moves = legal_moves(layout, state)
        best, following, are_all_known = lowest(moves), state, True
        while moves:
            move, moves = lowest(moves), without_lowest(moves)
            child, values[move] = play(layout, state, move), NO_VALUE
            if is_over(child):
                values[move] = WIN_NOW if winner_of(child) == state.turn else _LOSS_NOW
            elif fits_tables(layout, child):
                value = probe(tables, child)
                if value is not None:
                    values[move] = value
            are_all_known &= values[move] != NO_VALUE
            if move == best or values[move] > values[best]:
                best, following = move, child
        if ply == len(line) or not are_all_known:
            return ply, legal
        line[ply], state, ply = best, following, ply + 1
