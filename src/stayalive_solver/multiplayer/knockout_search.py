"""Proves that the others, together, can stop one seat (the target) from winning.

They try only their most promising moves, and the target all of its own. A line ends well for them when the
target is out, when they can hold it off for ever, or when two are left and a table says that it does not win.
So success is a proof, and failure says nothing.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..kernel.bits import lowest, mix, without_lowest
from ..kernel.jit import Array, Int64Rows, Int64s, Record, compiled, inline
from ..kernel.layout import Layout
from ..kernel.rules import State, Words, load_state, play, save_state, winner_of
from ..kernel.signals import should_stop
from ..kernel.symmetry import bits_that_matter, distinct_moves
from ..tablebase.format import Tables
from .memo import ANY_HISTORY, memo_key, recall, remember
from .targets import FAILED, GAVE_UP, NEEDS_TABLE, STOPPED, TASK, UNDECIDED, ordering_score, settle

FRAME = np.dtype(
    [
        ("moves", np.int64, 64),  # best last, each as 64 × its score + the move
        ("left", np.int64),
        ("turns", np.int64),  # how many more slides the target gets before the line is given up
        ("duels", np.int64),  # the task's, on entering
    ]
)
DEEPEST = 192

_PROVED_MARK = -1
_DECISIVE = 1 << 20
_SPREAD_PLIES = 8


class Search(NamedTuple):
    tables: Tables
    task: Annotated[Record, TASK]
    memo: Int64Rows
    states: Int64Rows
    frames: Annotated[Array, FRAME]


@inline
def _list_moves(layout: Layout, task: Record, state: State, frame: Record, ply: int) -> None:
    moves, listed = distinct_moves(layout, state, bits_that_matter(layout, state)), 0
    sign = -1 if state.turn == task.target else 1
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        child = play(layout, state, move)
        if winner_of(child) == task.target:
            score = -_DECISIVE
        else:
            score = ordering_score(layout, task, child) if (child.alive >> task.target) & 1 else _DECISIVE
        item, place, listed = 64 * sign * score + move, listed, listed + 1
        while place and frame.moves[place - 1] > item:
            frame.moves[place] = frame.moves[place - 1]
            place -= 1
        frame.moves[place] = item
    frame.left = listed if sign < 0 else min(listed, task.width)
    for place in range(frame.left):
        frame.moves[place] = frame.moves[listed - frame.left + place]
    if sign < 0 and task.thread and ply < _SPREAD_PLIES:
        _shuffle(frame, mix(task.thread, ply))


@inline
def _shuffle(frame: Record, seed: int) -> None:
    """All but the first move, which is the likeliest to refute a line."""
    for place in range(1, frame.left - 1):
        other = (mix(seed, place) & 0xFFFF) % (place + 1)
        frame.moves[place], frame.moves[other] = frame.moves[other], frame.moves[place]


@inline
def _enter(layout: Layout, search: Search, state: State, turns: int) -> int:
    task, result = search.task, settle(layout, search.tables, search.task, state)
    if result != UNDECIDED or state.turn != task.target:
        return result
    mark, history = recall(search.memo, memo_key(layout, state, task.target))
    if mark == _PROVED_MARK and (history == ANY_HISTORY or history == state.last):
        task.duels += history != ANY_HISTORY
        return STOPPED
    return FAILED if not turns or (mark >> 8 == task.attempt and mark & 0xFF >= turns) else UNDECIDED


@inline
def _leave(layout: Layout, search: Search, state: State, frame: Record, result: int) -> None:
    task = search.task
    if state.turn == task.target:
        mark = _PROVED_MARK if result == STOPPED else task.attempt << 8 | frame.turns
        history = ANY_HISTORY if task.duels == frame.duels else state.last
        remember(search.memo, memo_key(layout, state, task.target), mark, history)


@compiled
def prove_stopped(layout: Layout, search: Search, root: Words, turns: int, signals: Int64s) -> int:
    """Within this many of the target's slides."""
    state, ply, task, frames = State(*root), 0, search.task, search.frames
    while True:
        frames[ply].turns, frames[ply].duels = turns, task.duels
        result = _enter(layout, search, state, turns) if ply + 1 < DEEPEST else FAILED
        if result == NEEDS_TABLE:
            return result
        if result == UNDECIDED:
            if task.nodes_left <= 0 or should_stop(signals):
                return GAVE_UP
            task.nodes_left -= 1
            save_state(search.states, ply, state)
            _list_moves(layout, task, state, frames[ply], ply)
        ply -= result != UNDECIDED
        while ply >= 0:
            state = load_state(search.states, ply)
            decisive = FAILED if state.turn == task.target else STOPPED
            if result != decisive:
                if frames[ply].left:
                    break
                result = FAILED + STOPPED - decisive
            _leave(layout, search, state, frames[ply], result)
            ply -= 1
        if ply < 0:
            return result
        frames[ply].left -= 1
        turns = frames[ply].turns - (state.turn == task.target and not state.hand)
        state, ply = play(layout, state, frames[ply].moves[frames[ply].left] & 63), ply + 1
