"""Steps many games at once. Each is a row of `states`.

`sets` has a row of holes for each game, as `certainties.py` lays them out, or else no rows.
`known` likewise has what each game has shown, or no rows if the holes are not hidden.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Int64Rows, Int64s, compiled, inline
from ..native.signals import report_work, should_stop
from .bits import count, lowest, mix, random_below, without_lowest
from .certainties import HOLES, KNOWN_WORDS, SET_WORDS, look, open_now
from .layout import NOTCHES, SIDE, Layout
from .rules import (
    NO_MOVE,
    State,
    Words,
    in_hand,
    is_over,
    legal_moves,
    load_state,
    open_cells,
    play,
    save_state,
    slid,
    slide_dropping,
    winner_of,
)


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


ALL_PLAYED = -1
_BLIND_TRIES = 64


@inline
def _opened(layout: Layout, sets: Array, row: int, setting: int) -> int:
    return open_now(sets[row], setting) if len(sets) else open_cells(layout, setting)


@inline
def _moves(layout: Layout, sets: Array, row: int, state: State) -> int:
    if state.hand:
        return layout.cells & ~state.occupied & ~_opened(layout, sets, row, state.setting)
    return legal_moves(layout, state)


@compiled
def mark_legal(
    layout: Layout, states: Int64Rows, sets: Int64Rows, legal: Annotated[Array, np.bool_, 2]
) -> None:
    """`legal` starts all False."""
    for row in range(len(states)):
        state = load_state(states, row)
        moves = _moves(layout, sets, row, state)
        while moves:
            legal[row, action_of(layout, state, lowest(moves))] = True
            moves = without_lowest(moves)


@compiled
def find_winners(states: Int64Rows, winners: Int64s) -> None:
    for row in range(len(states)):
        winners[row] = winner_of(load_state(states, row)) + 1


@compiled
def play_each(
    layout: Layout,
    states: Int64Rows,
    sets: Int64Rows,
    known: Int64Rows,
    actions: Int64s,
    following: Int64Rows,
) -> int:
    """It adds to `known`. Returns the first row whose action is illegal, or ALL_PLAYED."""
    for row in range(len(states)):
        state = load_state(states, row)
        if not is_over(state):
            move = move_of_action(layout, state, actions[row])
            if move == NO_MOVE or not (_moves(layout, sets, row, state) >> move) & 1:
                return row
            if state.hand:
                state = play(layout, state, move)
            else:
                state = slide_dropping(
                    layout, state, move, _opened(layout, sets, row, slid(state.setting, move))
                )
                if len(known):
                    look(known[row], sets[row], layout.cells, state.setting)
        save_state(following, row, state)
    return ALL_PLAYED


@inline
def _any_of(moves: int, generator: Array) -> int:
    for _ in range(random_below(generator, count(moves))):
        moves = without_lowest(moves)
    return lowest(moves)


@compiled
def draw_actions(
    layout: Layout, states: Int64Rows, sets: Int64Rows, generator: Int64s, actions: Int64s
) -> None:
    """A finished game gets 0."""
    for row in range(len(states)):
        state = load_state(states, row)
        moves = _moves(layout, sets, row, state)
        generator[0] = mix(generator[0], state.setting ^ state.occupied)
        actions[row] = action_of(layout, state, _any_of(moves, generator)) if moves else 0


@inline
def _with_setting(state: State, setting: int) -> State:
    return State(*state[:3], setting, *state[4:])


@inline
def _any_setting(layout: Layout, generator: Array) -> int:
    setting = 0
    for line in range(layout.height + layout.width):
        setting |= random_below(generator, 3) << 2 * (
            line if line < layout.height else line - layout.height + SIDE
        )
    return setting


@inline
def _deal_set(layout: Layout, holes: Array, strips: Array, generator: Array) -> None:
    """A square set, of strips that are drawn from these words."""
    for word in range(SET_WORDS):
        holes[word] = 0
    for line in range(layout.width):
        across = strips[random_below(generator, len(strips))]
        down = strips[random_below(generator, len(strips))]
        for notch in range(NOTCHES):
            holes[HOLES + notch] |= (across >> notch & (1 << layout.width) - 1) << SIDE * line
            for row in range(layout.height):
                holes[HOLES + NOTCHES + notch] |= (down >> row + notch & 1) << SIDE * row + line


@inline
def _first_look(layout: Layout, sets: Array, known: Array, row: int, setting: int) -> None:
    if len(known):
        for word in range(KNOWN_WORDS):
            known[row, word] = 0
        look(known[row], sets[row], layout.cells, setting)


class Deal(NamedTuple):
    start: Words  # but for its setting
    is_placed: bool
    strips: Int64s  # those of a new set for each game, or none if the games keep theirs
    generator: Int64s


@compiled
def start_afresh(
    layout: Layout, states: Int64Rows, sets: Int64Rows, known: Int64Rows, deal: Deal, first: int, spare: int
) -> int:
    """From row `first` on, deal a game in place of each that is over. Returns the row that it got to.

    It stops at a row for which chance finds no setting with room. Call it again with a `spare` one.
    """
    generator = deal.generator
    for row in range(first, len(states)):
        if is_over(load_state(states, row)):
            # So that one seed, used at every step, does not give the same starts again and again.
            generator[0] = mix(generator[0], states[row, 0] ^ states[row, 3])
            state, tries = _with_setting(State(*deal.start), spare), 0
            has_spare = row == first and spare >= 0
            if len(deal.strips) and not has_spare:
                _deal_set(layout, sets[row], deal.strips, generator)
            while tries < _BLIND_TRIES and not has_spare:
                state = _with_setting(state, _any_setting(layout, generator))
                if count(_moves(layout, sets, row, state)) >= in_hand(state):
                    break
                tries += 1
            if tries == _BLIND_TRIES:
                return row
            while deal.is_placed and state.hand:
                state = play(layout, state, _any_of(_moves(layout, sets, row, state), generator))
            save_state(states, row, state)
            _first_look(layout, sets, known, row, state.setting)
    return len(states)


@compiled
def count_sequences(layout: Layout, root: Words, states: Int64Rows, untried: Int64s, signals: Int64s) -> int:
    """Count sequences of `len(states)` moves, at least two. Returns -1 if stopped."""
    total, reported, ply = 0, 0, 0
    save_state(states, 0, State(*root))
    untried[0] = legal_moves(layout, State(*root))
    while ply >= 0:
        if not untried[ply]:
            ply -= 1
            if total - reported > 1 << 20:
                report_work(signals, total - reported)
                reported = total
            if should_stop(signals):
                return -1
            continue
        child = play(layout, load_state(states, ply), lowest(untried[ply]))
        untried[ply] = without_lowest(untried[ply])
        if ply + 2 == len(states):
            total += count(legal_moves(layout, child))
        else:
            ply += 1
            save_state(states, ply, child)
            untried[ply] = legal_moves(layout, child)
    return total
