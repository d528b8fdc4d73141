"""Which marbles their owner can keep for ever. docs/solver.md has the proof.

A cell has a *fortress's pattern* if each of its two strips has its only hole at an end notch. Whenever the
attacker moves one slider towards its hole, the owner moves the other away from its own. A player who *holds*
a fortress cannot lose. A cell that never opens counts as one that is always held.
"""

from typing import NamedTuple

from ..native.jit import compiled_brief, inline
from .bits import count, lowest
from .dangers import slides_dropping
from .layout import SIDE, Layout
from .rules import NO_LAST_MOVE, State, Words, in_columns, in_rows, last_of, marbles_of


class Layer(NamedTuple):
    """The cells of a fortress's pattern, by the state of their row's slider, or of their column's."""

    at_hole: int
    near_hole: int  # one slide from it
    moved_by_owner: int  # on the owner's last turn
    repeated_by_owner: int  # and on the turn before that too
    moved_by_attacker: int
    repeated_by_attacker: int


@inline
def _cells_moved(layout: Layout, last_move: int, first_slider: int) -> tuple[int, int]:
    """The cells over a last move's slider if it is in this layer, and the same if the move was a repeat."""
    slider = last_move >> 1
    cells = layout.line[slider] if first_slider <= slider < first_slider + SIDE else 0
    return cells, cells if last_move & 1 else 0


@inline
def _layers(layout: Layout, setting: int, owner_last: int, attacker_last: int) -> tuple[Layer, Layer]:
    rows = Layer(
        in_rows(layout.holes_now, setting),
        in_rows(layout.holes_next, setting),
        *(_cells_moved(layout, owner_last, 0) + _cells_moved(layout, attacker_last, 0)),
    )
    columns = Layer(
        in_columns(layout.holes_now, setting),
        in_columns(layout.holes_next, setting),
        *(_cells_moved(layout, owner_last, SIDE) + _cells_moved(layout, attacker_last, SIDE)),
    )
    return rows, columns


@inline
def _broken_on_owners_turn(attacked: Layer, other: Layer) -> int:
    """The cells that the next slide of `attacked` opens, and whose owner can move neither slider away."""
    threatened = attacked.near_hole & other.at_hole & ~attacked.repeated_by_attacker
    cannot_undo = attacked.moved_by_attacker | attacked.repeated_by_owner
    # An owner who has just moved the other slider could move it once more, but will need it twice.
    cannot_escape = other.moved_by_attacker | other.moved_by_owner
    return threatened & cannot_undo & cannot_escape


@inline
def _broken_on_attackers_turn(attacked: Layer, other: Layer) -> int:
    """The cells that the attacker opens by starting with `attacked`, now or while rule 7 binds the owner."""
    may_move = ~attacked.moved_by_owner & ~attacked.repeated_by_attacker
    at_once = attacked.near_hole & other.at_hole
    by_one_slide_each = attacked.near_hole & other.near_hole & other.repeated_by_owner
    by_two_slides = other.at_hole & other.moved_by_owner & ~attacked.moved_by_attacker
    return may_move & (at_once | by_one_slide_each | by_two_slides)


@inline
def held_cells(
    layout: Layout, setting: int, marbles: int, owner_last: int, attacker_last: int, is_owners_turn: bool
) -> int:
    """Those of one side's marbles that it can keep for ever, each taken alone, while two players slide."""
    candidates = marbles & layout.fortresses
    if candidates:
        rows, columns = _layers(layout, setting, owner_last, attacker_last)
        if is_owners_turn:
            candidates &= ~(_broken_on_owners_turn(rows, columns) | _broken_on_owners_turn(columns, rows))
        else:
            candidates &= ~(
                _broken_on_attackers_turn(rows, columns) | _broken_on_attackers_turn(columns, rows)
            )
    return candidates | marbles & ~layout.mortal


@inline
def _first_slider(layout: Layout, state: State) -> int:
    """The seat that the rules name, or else the next that is in."""
    from_there = state.alive >> layout.first_slider << layout.first_slider
    return lowest(from_there if from_there else state.alive)


@inline
def holds_fortress(layout: Layout, state: State, seat: int) -> bool:
    """Whether a seat can surely keep a marble for ever, in a game with two in. It may still be placing."""
    marbles = marbles_of(state, seat)
    if not marbles & (layout.fortresses | ~layout.mortal):
        return False
    for fallen in range(layout.players):
        if not (state.alive >> fallen) & 1 and last_of(state, fallen) != NO_LAST_MOVE:
            return marbles & ~layout.mortal != 0  # That player's lock may bar the defence.
    attacker_last = last_of(state, lowest(state.alive & ~(1 << seat)))
    if attacker_last == last_of(state, seat) == NO_LAST_MOVE:
        # Before the first slide, two threatened ones are enough, unless the same slide drops both.
        if count(slides_dropping(layout, state.setting, marbles & layout.fortresses)) > 1:
            return True
    is_owners_turn = seat == (_first_slider(layout, state) if state.hand else state.turn)
    return (
        held_cells(layout, state.setting, marbles, last_of(state, seat), attacker_last, is_owners_turn) != 0
    )


@compiled_brief
def fortress_holders(layout: Layout, words: Words) -> int:
    """A bit for each seat that holds a fortress. With more or fewer than two in, there are none."""
    state = State(*words)
    seats = 0
    for seat in range(layout.players if count(state.alive) == 2 else 0):
        if holds_fortress(layout, state, seat):
            seats |= 1 << seat
    return seats
