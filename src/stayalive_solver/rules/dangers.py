"""Which cells the next slides can open. This follows from the rules, so proofs may rest on it."""

from typing import NamedTuple

from ..native.jit import inline
from .bits import lowest
from .layout import SIDE, Layout
from .rules import NO_LAST_MOVE, State, in_columns, in_rows, previous_last_move


class Dangers(NamedTuple):
    """Cells, by what it takes to open them."""

    now: int  # one slide that the mover may make
    one: int  # one slide
    straight: int  # two slides of one slider
    crossed: int  # one slide of each slider
    cornered: int  # one slide, and no slide of the other slider prevents it


@inline
def dangers(layout: Layout, state: State) -> Dangers:
    return dangers_at(layout, state.setting, previous_last_move(layout, state))


@inline
def dangers_at(layout: Layout, setting: int, locked: int) -> Dangers:
    """`locked` is the previous player's last move, whose slider the mover may not touch.

    A cell opens in one slide if one layer shows a hole there now, and the other does at a neighbouring notch.
    """
    row_now, column_now = in_rows(layout.holes_now, setting), in_columns(layout.holes_now, setting)
    row_next, column_next = in_rows(layout.holes_next, setting), in_columns(layout.holes_next, setting)
    by_row, by_column = row_next & column_now, column_next & row_now
    one = by_row | by_column
    line = layout.line[locked >> 1] if locked != NO_LAST_MOVE else 0
    now = one & ~(line & (by_row if locked >> 1 < SIDE else by_column))
    straight = (row_now | column_now) & layout.mortal & ~one
    crossed = row_next & column_next & ~row_now & ~column_now
    return Dangers(now, one, straight, crossed, one & row_next & column_next)


@inline
def safest_marble(layout: Layout, danger: Dangers, marbles: int) -> int:
    """The one that is furthest from falling, as a bitboard."""
    near = danger.one | danger.crossed
    for risky in (layout.mortal, near | danger.straight, near, danger.one, danger.now, danger.cornered):
        if marbles & ~risky:
            return 1 << lowest(marbles & ~risky)
    return 1 << lowest(marbles)
