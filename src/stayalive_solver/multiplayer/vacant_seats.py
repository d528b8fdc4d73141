"""Solves positions in which a seat is out before the placing is done, and at most two are in.

Play never leads there, but the notation allows it. Such a seat has nothing in hand, so the others hold one
marble each at most, and every way to place them can be tried.
"""

from collections.abc import Callable

from ..game.crossing import Forced, Verdict
from ..kernel.layout import Layout
from ..kernel.rules import NOBODY, State, after, moves_in


def has_vacant_seats(layout: Layout, state: State) -> bool:
    return state.hand != 0 and state.alive.bit_count() < min(3, layout["players"])


def solve_with_vacant_seats(
    layout: Layout, state: State, winner_of: Callable[[State], int], *, all_moves: bool
) -> Verdict:
    """`winner_of` solves a state in which all is placed."""
    moves = {}
    for cell in moves_in(layout, state):
        child = after(layout, state, cell)
        moves[cell] = (
            solve_with_vacant_seats(layout, child, winner_of, all_moves=False).forced
            if child.hand
            else Forced(winner_of(child))
        )
        if moves[cell].seat == state.turn and not all_moves:
            break
    best = min(moves, key=lambda cell: (moves[cell].seat != state.turn, moves[cell].seat != NOBODY))
    return Verdict(moves[best], [best], moves)
