"""Action numbers, which leave no gaps: the rows' slides, the columns' slides, and then the cells by rows."""

from .jit import inline
from .layout import SIDE, Layout
from .rules import NO_MOVE, State


@inline
def action_of(layout: Layout, state: State, move: int) -> int:
    if state.hand:
        return 2 * (layout.height + layout.width) + (move >> 3) * layout.width + (move & 7)
    return move if move < 2 * SIDE else move - 2 * (SIDE - layout.height)


@inline
def move_of_action(layout: Layout, state: State, action: int) -> int:
    """NO_MOVE for a number out of range, and for the wrong kind of move."""
    cell = action - 2 * (layout.height + layout.width)
    if state.hand:
        return (
            cell // layout.width * SIDE + cell % layout.width
            if 0 <= cell < layout.height * layout.width
            else NO_MOVE
        )
    if action < 0 or cell >= 0:
        return NO_MOVE
    return action if action < 2 * layout.height else action + 2 * (SIDE - layout.height)
