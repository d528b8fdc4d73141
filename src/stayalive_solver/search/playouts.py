"""Short, greedy playouts, and each seat's chance of winning where they end."""

import math

from ..kernel.bits import lowest, random_below, without_lowest
from ..kernel.jit import (
    Array,
    inline,
)
from ..kernel.layout import Layout
from ..kernel.rules import NOBODY, State, is_over, legal_moves, play, winner_of
from .evaluation import LOGIT, dangers, score_for, seat_strength

CERTAIN = 1 << 20


@inline
def appeal(layout: Layout, mover: int, child: State) -> int:
    """How good a move looks to its maker: CERTAIN for a win, and -CERTAIN for putting itself out."""
    if winner_of(child) == mover:
        return CERTAIN
    return score_for(layout, child, mover) if (child.alive >> mover) & 1 else -CERTAIN


@inline
def play_out(layout: Layout, state: State, plies: int, noise: int, generator: Array) -> State:
    """Noise never outweighs CERTAIN, so wins are taken and suicide is avoided."""
    while plies and not is_over(state):
        moves, best, chosen = legal_moves(layout, state), -2 * CERTAIN, state
        while moves:
            child, moves = play(layout, state, lowest(moves)), without_lowest(moves)
            score = appeal(layout, state.turn, child) + random_below(generator, noise)
            if score > best:
                best, chosen = score, child
        state, plies = chosen, plies - 1
    return state


@inline
def write_win(returns: Array, winner: int) -> None:
    for seat in range(len(returns)):
        returns[seat] = seat == winner


@inline
def write_chances(layout: Layout, state: State, softness: float, returns: Array) -> None:
    if winner_of(state) != NOBODY:
        write_win(returns, winner_of(state))
        return
    danger, total = dangers(layout, state), 0.0
    for seat in range(len(returns)):
        is_in = (state.alive >> seat) & 1
        returns[seat] = (
            math.exp(seat_strength(layout, danger, state, seat) / (softness * LOGIT)) if is_in else 0.0
        )
        total += returns[seat]
    for seat in range(len(returns)):
        returns[seat] /= total
