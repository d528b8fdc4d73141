"""A sliding state as the searches hold it: two sets of marbles, and no seats."""

from typing import NamedTuple

import numpy as np

from ..native.jit import inline
from ..rules.bits import lowest, without_lowest
from ..rules.fortresses import held_cells
from ..rules.layout import Layout
from ..rules.rules import (
    NO_LAST_MOVE,
    State,
    both_slides,
    last_move_after,
    last_of,
    marbles_of,
    open_cells,
    repeat_locked,
    slid,
    slides_in_range,
)
from ..rules.symmetry import distinct_slides, significant_bits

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
    """Our side is the attacker in the outcome search, and the player to move in the distance search."""

    setting: int
    ours: int
    theirs: int
    our_last: int
    their_last: int


@inline
def duel_of(state: State, attacker: int) -> Duel:
    """Here and in `after_their_slide`, their move never counts as a repeat. That can only help them."""
    attackers, defender = marbles_of(state, attacker), lowest(state.alive & ~(1 << attacker))
    defender_last = last_of(state, defender) & ~1 if state.turn == attacker else NO_LAST_MOVE
    return Duel(state.setting, attackers, state.occupied ^ attackers, last_of(state, attacker), defender_last)


@inline
def after_our_slide(layout: Layout, duel: Duel, move: int) -> Duel:
    setting = slid(duel.setting, move)
    closed, last = ~open_cells(layout, setting), last_move_after(duel.our_last, move)
    return Duel(setting, duel.ours & closed, duel.theirs & closed, last, duel.their_last)


@inline
def after_their_slide(layout: Layout, duel: Duel, move: int) -> Duel:
    setting = slid(duel.setting, move)
    closed = ~open_cells(layout, setting)
    return Duel(setting, duel.ours & closed, duel.theirs & closed, duel.our_last, move & ~1)


@inline
def turned(duel: Duel) -> Duel:
    """The same state with the roles swapped."""
    return Duel(duel.setting, duel.theirs, duel.ours, duel.their_last, duel.our_last)


@inline
def we_hold(layout: Layout, duel: Duel, is_our_turn: bool) -> bool:
    """Whether our side holds a fortress, and so cannot lose."""
    return held_cells(layout, duel.setting, duel.ours, duel.our_last, duel.their_last, is_our_turn) != 0


@inline
def they_hold(layout: Layout, duel: Duel, is_our_turn: bool) -> bool:
    return we_hold(layout, turned(duel), not is_our_turn)


@inline
def movers_duel(state: State) -> Duel:
    """Our side is the player to move, and both last moves are kept whole."""
    ours = marbles_of(state, state.turn)
    their_last = last_of(state, lowest(state.alive ^ 1 << state.turn))
    return Duel(state.setting, ours, state.occupied ^ ours, last_of(state, state.turn), their_last)


@inline
def significant_in(layout: Layout, duel: Duel) -> int:
    return significant_bits(layout, duel.ours | duel.theirs)


@inline
def our_slides(layout: Layout, duel: Duel) -> int:
    return (
        slides_in_range(layout, duel.setting) & ~both_slides(duel.their_last) & ~repeat_locked(duel.our_last)
    )


@inline
def keeping_slide(layout: Layout, duel: Duel) -> int:
    """For our side, which is to move and holds a fortress: a slide after which it still does."""
    moves = our_slides(layout, duel)
    while without_lowest(moves) and not we_hold(layout, after_our_slide(layout, duel, lowest(moves)), False):
        moves = without_lowest(moves)
    return lowest(moves)


@inline
def their_slides(layout: Layout, duel: Duel, significant: int) -> int:
    """One of each kind."""
    return distinct_slides(
        layout, slides_in_range(layout, duel.setting) & ~both_slides(duel.our_last), significant
    )
