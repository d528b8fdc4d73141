"""Which cells the next slides can open. This follows from the rules, so proofs may rest on it."""

from typing import NamedTuple

from ..native.jit import inline
from .bits import lowest, without_lowest
from .layout import SIDE, Layout
from .rules import NO_LAST_MOVE, State, in_columns, in_rows, notch_of, previous_last_move


class Dangers(NamedTuple):
    """Cells, by what it takes to open them."""

    now: int  # one slide that the mover may make
    one: int  # one slide
    straight: int  # two slides of one slider
    crossed: int  # one slide of each slider
    cornered: int  # one slide, and no slide of the other slider prevents it
    lasting: int  # nothing opens them, or they have a fortress's pattern and it takes two slides or more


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
    cornered = one & row_next & column_next
    return Dangers(now, one, straight, crossed, cornered, ~layout.mortal | layout.fortresses & ~one)


@inline
def safest_marble(layout: Layout, danger: Dangers, marbles: int) -> int:
    """The one that is furthest from falling, as a bitboard."""
    near = danger.one | danger.crossed
    for risky in (~danger.lasting, near | danger.straight, near, danger.one, danger.now, danger.cornered):
        safer = marbles & ~risky
        if safer:
            return 1 << lowest(safer & layout.shelters if safer & layout.shelters else safer)
    return 1 << lowest(marbles)


@inline
def _slides_opening(layout: Layout, setting: int, slider: int, cell: int) -> int:
    notch = notch_of(setting, slider)
    down, up = layout.holes[slider, (notch - 1) & 3], layout.holes[slider, notch + 1]
    return ((down >> cell) & 1 | ((up >> cell) & 1) << 1) << 2 * slider


@inline
def slides_dropping(layout: Layout, setting: int, marbles: int) -> int:
    """The slides that would drop one of these marbles."""
    by_row = marbles & in_rows(layout.holes_next, setting) & in_columns(layout.holes_now, setting)
    exposed = by_row | marbles & in_columns(layout.holes_next, setting) & in_rows(layout.holes_now, setting)
    slides = 0
    while exposed:
        cell, exposed = lowest(exposed), without_lowest(exposed)
        slider = cell >> 3 if (by_row >> cell) & 1 else SIDE + (cell & 7)
        slides |= _slides_opening(layout, setting, slider, cell)
    return slides
