"""A sliding state as the searches hold it: two sets of marbles, and no seats."""

from typing import NamedTuple

import numpy as np

from ..native.jit import inline
from ..rules.bits import lowest, without_lowest
from ..rules.layout import SIDE, Layout
from ..rules.rules import (
    NO_LAST_MOVE,
    State,
    both_slides,
    in_columns,
    in_rows,
    last_move_after,
    last_of,
    marbles_of,
    notch_of,
    open_cells,
    repeat_locked,
    slid,
    slides_in_range,
)
from ..rules.symmetry import bits_seen, distinct_slides

LEMMA = np.dtype(
    [
        ("setting", np.int64),
        ("attackers", np.int64),
        ("defenders", np.int64),
        ("attacker_last", np.int64),
        ("defender_last", np.int64),
        ("is_attackers_turn", np.int64),  # If so, its one answer is in place 0.
        ("answers", np.int8, 32),  # The attacker's slide, for each slide of the defender.
        ("kept", np.int64, 32),  # The marbles with which a table then wins, or 0 if an earlier lemma does.
    ]
)
"""One step of a proof that the attacker wins, as the outcome search writes it and `verify` checks it."""


class Duel(NamedTuple):
    setting: int
    attackers: int
    defenders: int
    attacker_last: int
    defender_last: int


@inline
def duel_of(state: State, attacker: int) -> Duel:
    """Here and in `after_defence`, the defender's move never counts as a repeat, which can only help it."""
    attackers, defender = marbles_of(state, attacker), lowest(state.alive & ~(1 << attacker))
    defender_last = last_of(state, defender) & ~1 if state.turn == attacker else NO_LAST_MOVE
    return Duel(state.setting, attackers, state.occupied ^ attackers, last_of(state, attacker), defender_last)


@inline
def after_attack(layout: Layout, duel: Duel, move: int) -> Duel:
    setting = slid(duel.setting, move)
    closed, last = ~open_cells(layout, setting), last_move_after(duel.attacker_last, move)
    return Duel(setting, duel.attackers & closed, duel.defenders & closed, last, duel.defender_last)


@inline
def after_defence(layout: Layout, duel: Duel, move: int) -> Duel:
    setting = slid(duel.setting, move)
    closed = ~open_cells(layout, setting)
    return Duel(setting, duel.attackers & closed, duel.defenders & closed, duel.attacker_last, move & ~1)


@inline
def turned(duel: Duel) -> Duel:
    """The same state with the roles swapped."""
    return Duel(duel.setting, duel.defenders, duel.attackers, duel.defender_last, duel.attacker_last)


@inline
def seen_in(layout: Layout, duel: Duel) -> int:
    return bits_seen(layout, duel.attackers | duel.defenders)


@inline
def attacks(layout: Layout, duel: Duel) -> int:
    return (
        slides_in_range(layout, duel.setting)
        & ~both_slides(duel.defender_last)
        & ~repeat_locked(duel.attacker_last)
    )


@inline
def defences(layout: Layout, duel: Duel, seen: int) -> int:
    """One of each kind."""
    return distinct_slides(
        layout, slides_in_range(layout, duel.setting) & ~both_slides(duel.attacker_last), seen
    )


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


def has_lingering_lock(layout: Layout, state: State) -> bool:
    """A duel holds only the last moves of the two who are in."""
    seats = range(layout["players"])
    return any(last_of(state, seat) != NO_LAST_MOVE for seat in seats if not state.alive >> seat & 1)
