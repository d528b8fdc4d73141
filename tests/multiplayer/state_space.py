"""The tests' oracle for three and four players: retrograde analysis of every state that a game can reach."""

import numpy as np

from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.native.compiler import njit
from stayalive_solver.rules.bits import count, lowest, without_lowest
from stayalive_solver.rules.rules import NOBODY, State, load_state, play, save_state, winner_of
from stayalive_solver.rules.state_set import ABSENT, slot_of
from stayalive_solver.rules.states import make_state_set
from stayalive_solver.rules.symmetry import bits_that_matter, distinct_moves

MOST_STATES, MOST_MOVES = 100_000, 16


@njit
def _explore(layout, known, root, children, winners, movers):
    """Number the states from 1, and list each one's children. Returns 0 if they do not fit."""
    known.slots[slot_of(layout, known, State(*root))] = states = 1
    save_state(known.states, 1, State(*root))
    for parent in range(1, len(children)):
        if parent > states:
            return states
        state = load_state(known.states, parent)
        winners[parent], movers[parent] = winner_of(state), state.turn
        moves = distinct_moves(layout, state, bits_that_matter(layout, state))
        if states + count(moves) + 1 >= len(children):
            break
        for place in range(count(moves)):
            child, moves = play(layout, state, lowest(moves)), without_lowest(moves)
            slot = slot_of(layout, known, child)
            if known.slots[slot] == ABSENT:
                known.slots[slot] = states = states + 1
                save_state(known.states, states, child)
            # The rest of the row repeats the last child, which changes neither "any" nor "all".
            for rest in range(place, MOST_MOVES):
                children[parent, rest] = known.slots[slot]
    return 0


def solve_all(position):
    """Each state's words, winning seat and plies, the position's own first. None if there are too many.

    A state is a seat's if that seat is to move and has a move to one of its own, or if all moves lead there.
    """
    known = make_state_set(MOST_STATES, lambda shape, kind, zeroed=False: np.zeros(shape, kind))
    children = np.zeros((MOST_STATES, MOST_MOVES), np.int32)
    winners, movers, plies = (np.full(MOST_STATES, value) for value in (NOBODY, 0, 0))
    states = _explore(layout_of(position), known, state_of(position)[:], children, winners, movers)
    if not states:
        return None
    waiting, ply = 1 + np.flatnonzero(winners[1 : states + 1] == NOBODY), 0
    while True:
        after, ply = winners[children[waiting]], ply + 1
        common = np.where((after == after[:, :1]).all(axis=1), after[:, 0], NOBODY)
        found = np.where((after == movers[waiting, None]).any(axis=1), movers[waiting], common)
        if (found == NOBODY).all():
            return tuple(column[1 : states + 1] for column in (known.states, winners, plies))
        winners[waiting], plies[waiting], waiting = found, ply * (found != NOBODY), waiting[found == NOBODY]
