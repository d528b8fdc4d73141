"""Works out which lone marbles last for ever, for `verify`. It knows nothing of the fortress rule.

The marble's owner plays against an opponent who cannot fall, and either may wait with another slider. Every
state starts out as safe, and is struck out once the opponent can force one that is not.
"""

from functools import cache, lru_cache
from itertools import product

import numpy as np

from ..game.board import Board
from ..game.conversion import layout_of, seat_of, state_of
from ..game.position import Position
from ..native.jit import Array
from ..rules.layout import NOTCHES, SIDE
from ..rules.states import children_of
from .checker import SURVIVALS_SHAPE, finds_survivor

_WAITED = 0
_FEWEST_SLIDERS = 5
"""Two lie under the marble, and rules 6 and 7 can bar one more each. The fifth is to wait with."""


def _slides(notches: tuple[int, ...], own: int, theirs: int) -> list[tuple[tuple[int, ...], int]]:
    """The notches and the mover's history after each of its moves."""
    reached = [(notches, _WAITED)]
    for slider, step in product((0, 1), (-1, 1)):
        once, twice = 1 + 2 * slider, 2 + 2 * slider
        if theirs not in (once, twice) and own != twice and 0 <= notches[slider] + step < NOTCHES:
            moved = tuple(notch + step * (each == slider) for each, notch in enumerate(notches))
            reached.append((moved, twice if own == once else once))
    return reached


@cache
def _survivals(row_slots: str, column_slots: str) -> Array:
    safe = np.ones(SURVIVALS_SHAPE[1:], np.uint8)
    for row_notch, column_notch in product(range(NOTCHES), repeat=2):
        safe[row_notch, column_notch] = "x" in row_slots[row_notch] + column_slots[column_notch]
    before = None
    while safe.sum() != before:
        before = safe.sum()
        for *place, is_owners_turn, owners, others in np.argwhere(safe).tolist():
            notches = tuple(place)
            if is_owners_turn:
                holds = any(safe[*to, 0, moved, others] for to, moved in _slides(notches, owners, others))
            else:
                holds = all(safe[*to, 1, owners, moved] for to, moved in _slides(notches, others, owners))
            safe[*notches, is_owners_turn, owners, others] = holds
    return safe


@lru_cache(maxsize=8)
def survivals_on(board: Board) -> Array:
    """Leaving a cell out can only fail a proof, so it takes only those whose strips have few holes."""
    survivals = np.zeros(SURVIVALS_SHAPE, np.uint8)
    can_wait = board.height + board.width >= _FEWEST_SLIDERS
    for row, column in product(range(board.height), range(board.width)):
        slots = board.rows[row][column : column + NOTCHES], board.columns[column][row : row + NOTCHES]
        if "xxx" in slots:
            survivals[SIDE * row + column] = True
        elif can_wait and all(strip.count("o") == 1 for strip in slots):
            survivals[SIDE * row + column] = _survivals(*slots)
    return survivals


def keeps_a_marble(position: Position, player: int) -> bool:
    """With two placing: whether a player's marbles on the grid include one that lasts, whatever comes next.

    Marbles that are placed later stop no slide, so it is as if the sliding began now.
    """
    layout, survivals, owner = layout_of(position), survivals_on(position.board).ravel(), seat_of(player)
    state = state_of(position)._replace(hand=0, turn=int(layout["first_slider"]))
    if position.players != 2 or not survivals.any():
        return False
    if finds_survivor(survivals, state[:], owner):
        return True
    # The opponent's first slide may drop any one of them, so long as it leaves another.
    replies = children_of(layout, state).values()
    return state.turn != owner and all(
        finds_survivor(survivals, reply._replace(turn=owner)[:], owner) for reply in replies
    )
