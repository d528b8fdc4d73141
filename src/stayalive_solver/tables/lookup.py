"""Looks a state's moves up in the tables."""

from ..kernel.bits import lowest, without_lowest
from ..kernel.jit import Array, Record, entry
from ..kernel.rules import State, Words, is_over, legal_moves, play, try_move, winner_of
from .directory import Tables, fits_tables, probe
from .entries import NO_VALUE, WIN_NOW

_LOSS_NOW = 256 - WIN_NOW


@entry
def look_up_moves(layout: Record, tables: Tables, words: Words, values: Array) -> int:
    """Write each legal move's value or NO_VALUE, and return those moves."""
    state = State(*words)
    legal = moves = legal_moves(layout, state)
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        child, values[move] = play(layout, state, move), NO_VALUE
        if is_over(child):
            values[move] = WIN_NOW if winner_of(child) == state.turn else _LOSS_NOW
        elif fits_tables(layout, child):
            value = probe(tables, child)
            if value is not None:
                values[move] = value
    return legal


@entry
def follow_best(layout: Record, tables: Tables, words: Words, values: Array, line: Array) -> int:
    """Fill `line` with the best moves, as far as the tables value every move. Returns how far that is."""
    for ply in range(len(line)):
        moves = look_up_moves(layout, tables, words, values)
        best = lowest(moves)
        while moves:
            move, moves = lowest(moves), without_lowest(moves)
            if values[move] == NO_VALUE:
                return ply
            best = move if values[move] > values[best] else best
        line[ply], words = best, try_move(layout, words, best, False)[1]
    return len(line)
