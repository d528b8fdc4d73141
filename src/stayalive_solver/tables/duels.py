"""Reads the exact values of two-player sliding states out of the tables."""

from ..kernel.bits import set_bits
from ..kernel.rules import NOBODY, State, after, facts_of, marbles_of
from .directory import look_up
from .entries import DRAW, NO_VALUE, WIN_NOW
from .tablebase import Tablebase

_LOSS_NOW = 256 - WIN_NOW


def sides(state: State) -> tuple[int, int]:
    """The marbles of the two players who are in, the lower seat's first."""
    first = marbles_of(state, set_bits(state.alive)[0])
    return first, state.occupied ^ first


def move_values(tablebase: Tablebase, state: State) -> dict[int, int]:
    """Each legal move's value byte, once the state's tables are built.

    A fallen player's lock has no lane in the tables, so it is played out: that takes two plies at most.
    """
    layout, values = tablebase.layout, {}
    for move in set_bits(facts_of(layout, state).legal):
        child = after(layout, state, move)
        value = look_up(layout, tablebase.tables, child[:])
        if value == NO_VALUE:
            winner = facts_of(layout, child).winner
            if winner == NOBODY:
                value = _for_previous_mover(max(move_values(tablebase, child).values()))
            else:
                value = WIN_NOW if winner == state.turn else _LOSS_NOW
        values[move] = value
    return values


def _for_previous_mover(value: int) -> int:
    return 256 - value + (value > DRAW) - (value < DRAW)


def signed_plies(value: int) -> int:
    """+n for a win in n plies, -n for a loss in n, 0 for a draw."""
    return 0 if value == DRAW else 256 - value if value > DRAW else -value
