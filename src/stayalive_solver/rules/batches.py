"""Steps many games at once. Each is a row of `states`."""

from typing import Annotated

import numpy as np

from ..native.jit import Array, Int64Rows, Int64s, compiled, inline
from ..native.signals import report_work, should_stop
from .bits import count, lowest, mix, random_below, without_lowest
from .layout import SIDE, Layout
from .rules import (
    NO_MOVE,
    State,
    Words,
    in_hand,
    is_over,
    legal_moves,
    load_state,
    play,
    save_state,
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


@compiled
def mark_legal(layout: Layout, states: Int64Rows, legal: Annotated[Array, np.bool_, 2]) -> None:
    """`legal` starts all False."""
    for row in range(len(states)):
        state = load_state(states, row)
        moves = legal_moves(layout, state)
        while moves:
            legal[row, action_of(layout, state, lowest(moves))] = True
            moves = without_lowest(moves)


@compiled
def find_winners(states: Int64Rows, winners: Int64s) -> None:
    for row in range(len(states)):
        winners[row] = winner_of(load_state(states, row)) + 1


@compiled
def play_each(layout: Layout, states: Int64Rows, actions: Int64s, following: Int64Rows) -> int:
    """Returns the first row whose action is illegal, or ALL_PLAYED."""
    for row in range(len(states)):
        state = load_state(states, row)
        if not is_over(state):
            move = move_of_action(layout, state, actions[row])
            if move == NO_MOVE or not (legal_moves(layout, state) >> move) & 1:
                return row
            state = play(layout, state, move)
        save_state(following, row, state)
    return ALL_PLAYED


@inline
def _any_of(moves: int, generator: Array) -> int:
    for _ in range(random_below(generator, count(moves))):
        moves = without_lowest(moves)
    return lowest(moves)


@compiled
def draw_actions(layout: Layout, states: Int64Rows, generator: Int64s, actions: Int64s) -> None:
    """A finished game gets 0."""
    for row in range(len(states)):
        state = load_state(states, row)
        moves = legal_moves(layout, state)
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


@compiled
def start_afresh(
    layout: Layout, states: Int64Rows, first: int, start: Words, placed: bool, spare: int, generator: Int64s
) -> int:
    """From row `first` on, put a game like `start` in place of each that is over. Returns the row that it got
    to.

    It stops at a row for which chance finds no setting with room. Call it again with a `spare` one for that
    row.
    """
    for row in range(first, len(states)):
        if is_over(load_state(states, row)):
            # So that one seed, used at every step, does not give the same starts again and again.
            generator[0] = mix(generator[0], states[row, 0] ^ states[row, 3])
            state, tries = _with_setting(State(*start), spare), 0
            while tries < _BLIND_TRIES and not (row == first and spare >= 0):
                state = _with_setting(state, _any_setting(layout, generator))
                if count(legal_moves(layout, state)) >= in_hand(state):
                    break
                tries += 1
            if tries == _BLIND_TRIES:
                return row
            while placed and state.hand:
                state = play(layout, state, _any_of(legal_moves(layout, state), generator))
            save_state(states, row, state)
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
