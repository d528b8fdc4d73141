"""Positions in which the others can keep a marble each for ever, so that one seat can never win.

A marble that its owner can keep is a *guard*. These tests need no search, and settle most positions.
"""

from ..native.jit import compiled_brief, inline
from ..rules.bits import count, lowest
from ..rules.dangers import dangers
from ..rules.layout import Layout
from ..rules.rules import NO_LAST_MOVE, State, Words, last_of, marbles_of, notch_of
from ..rules.symmetry import idle_sliders, significant_bits


@inline
def _can_undo(layout: Layout, state: State, target: int) -> bool:
    """Under the standard rules, a guard is a marble that no single slide drops.

    Whatever the target slides, the next of the others waits, by sliding something that no guard is on. That
    lifts the lock, and the last of them slides it back. It takes two sliders to wait with, as one is locked.
    """
    safe, guards = ~dangers(layout, state).one, 0
    for seat in range(layout.players):
        if seat != target and (state.alive >> seat) & 1:
            if not marbles_of(state, seat) & safe:
                return False
            guards |= 1 << lowest(marbles_of(state, seat) & safe)
    return count(idle_sliders(layout, significant_bits(layout, guards))) >= 2


@inline
def sheltered(layout: Layout, state: State, seat: int) -> int:
    """A seat's marbles that stay up while its last slider goes to and fro between two notches."""
    slider = last_of(state, seat) >> 1
    if slider == NO_LAST_MOVE >> 1:
        return 0
    holes, notch = layout.holes[slider], notch_of(state.setting, slider)
    exposed = holes[1] | (holes[0] & holes[2] if notch == 1 else holes[notch])
    return marbles_of(state, seat) & layout.line[slider] & ~exposed


@inline
def _can_hold_locks(layout: Layout, state: State, target: int) -> bool:
    """Under round-lock, a player who keeps sliding one slider keeps it from everyone else."""
    for seat in range(layout.players):
        if seat != target and (state.alive >> seat) & 1:
            if not sheltered(layout, state, seat):
                return False
            for other in range(layout.players):
                if other != seat and last_of(state, other) >> 1 == last_of(state, seat) >> 1:
                    return False
    return True


@inline
def _has_guard_in_fortress(layout: Layout, state: State, target: int) -> bool:
    """One fortress is enough, if no last move but the target's can get in its owner's way."""
    guards = state.occupied & ~marbles_of(state, target) & layout.fortresses
    if not guards:
        return False
    for seat in range(layout.players):
        if seat != target and last_of(state, seat) != NO_LAST_MOVE:
            guards &= ~layout.line[last_of(state, seat) >> 1]
    return guards & dangers(layout, state).lasting != 0


@inline
def is_held_off(layout: Layout, state: State, target: int) -> bool:
    """Whether the others can surely keep the target from ever winning. Rule 7 rests while three are in."""
    if state.occupied & ~marbles_of(state, target) & ~layout.mortal:
        return True
    if _has_guard_in_fortress(layout, state, target):
        return True
    if count(state.alive) < 3:
        return False
    return _can_hold_locks(layout, state, target) if layout.round_lock else _can_undo(layout, state, target)


@compiled_brief
def possible_winners(layout: Layout, words: Words) -> int:
    """A bit for each seat that is in, and is not held off."""
    state, seats = State(*words), 0
    for seat in range(layout.players):
        seats |= (not is_held_off(layout, state, seat)) << seat
    return seats & state.alive
