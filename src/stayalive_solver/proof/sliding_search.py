"""Proves that one of two sliding players wins, without the tables of the largest sets of marbles.

The attacker tries only its most promising slides, and the defender all of them, down to where small
tables take over. So success is a proof, and failure says nothing. Two things that can only help the
defender keep the proof small:

- An extra marble never hurts its owner, so an attacker who is well ahead gives up the spare ones.
- While the defender has several marbles, rule 7 is waived for it, so that more positions transpose.
"""

from typing import NamedTuple

import numpy as np

from ..kernel.bits import count, lowest, without_lowest
from ..kernel.jit import Array, Record, entry, inline
from ..kernel.rules import (
    NO_MOVE,
    State,
    Words,
    forgetting,
    is_over,
    keeping,
    load_state,
    marbles_of,
    play,
    save_state,
    winner_of,
)
from ..kernel.signals import should_stop
from ..kernel.symmetry import KEY_WORDS, Key, bits_seen, distinct_moves, hash_of, key_of
from ..search.evaluation import dangers, duel_score
from ..tables.demand import provide
from ..tables.directory import Tables, fits_tables, probe, two_seats
from ..tables.entries import DRAW
from ..tables.scratch import Workspace

FAILED, PROVED, UNDECIDED, NEEDS_TABLE, GAVE_UP = range(5)

TASK = np.dtype(
    [
        ("attacker", np.int64),
        ("table_marbles", np.int64),  # tables of up to this many marbles are built on demand
        ("width", np.int64),  # how many slides the attacker tries
        ("patience", np.int64),  # how many it may make running that drop nothing
        ("floor", np.int64),  # it tries none that score less
        ("attempt", np.int64),  # tells this search's failures from those of others
        ("most_nodes", np.int64),  # for one position, tables apart
        ("move", np.int64),  # out: the attacker's winning slide, if it is to move
        ("first", np.int64),  # out: the table that NEEDS_TABLE asks for
        ("second", np.int64),
    ]
)
FRAME = np.dtype([("moves", np.int64, 32), ("left", np.int64), ("patience", np.int64)])
MEMO_WORDS = KEY_WORDS + 1
DEEPEST = 256

_WON = 1 << 20
_PROVED_MARK = -1


class Search(NamedTuple):
    tables: Tables
    workspace: Workspace  # its plan counts the nodes that are left
    task: Record
    memo: Array
    states: Array
    frames: Array  # of FRAME: the moves still to try, best last, each as 32 × its score + the move


@inline
def _least_safe(layout: Record, state: State, marbles: int) -> int:
    danger = dangers(layout, state)
    for cells in (danger.cornered, danger.one, danger.crossed, danger.straight, layout.mortal):
        if marbles & cells:
            return 1 << lowest(marbles & cells)
    return 1 << lowest(marbles)


@inline
def _without_spares(layout: Record, state: State) -> State:
    """Give up the mover's marbles for as long as it still looks ahead."""
    mine = marbles_of(state, state.turn)
    while count(mine) > 1:
        spare = _least_safe(layout, state, mine)
        fewer = keeping(state, state.occupied ^ spare)
        if duel_score(layout, fewer, mine ^ spare) < 0:
            break
        state, mine = fewer, mine ^ spare
    return state


@inline
def _ask_table(layout: Record, search: Search, state: State, signals: Array) -> int:
    """The exact answer, with the attacker to move."""
    task, (first, second) = search.task, two_seats(state)
    task.first, task.second = marbles_of(state, first), marbles_of(state, second)
    provide(layout, search.tables, search.workspace, task.first, task.second, signals)
    value = probe(search.tables, state)
    if value is None:
        return NEEDS_TABLE
    return PROVED if value < DRAW else FAILED


@inline
def _ask_small_tables(layout: Record, search: Search, state: State, signals: Array) -> int:
    if not fits_tables(layout, state):
        return UNDECIDED
    if count(state.occupied) <= search.task.table_marbles:
        return _ask_table(layout, search, state, signals)
    if count(state.occupied & ~marbles_of(state, state.turn)) < search.task.table_marbles:
        fewer = _without_spares(layout, state)
        if count(fewer.occupied) <= search.task.table_marbles:
            result = _ask_table(layout, search, fewer, signals)
            return UNDECIDED if result == FAILED else result
    return UNDECIDED


@inline
def _list_moves(layout: Record, task: Record, state: State, frame: Record, must_drop: bool) -> None:
    attacking, mine = state.turn == task.attacker, marbles_of(state, state.turn)
    moves, listed = distinct_moves(layout, state, bits_seen(layout, state.occupied)), 0
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        child = play(layout, state, move)
        if is_over(child):
            score = _WON if winner_of(child) == state.turn else -_WON
        else:
            score = -duel_score(layout, child, child.occupied & ~mine)
        if attacking and (score < task.floor or (must_drop and child.occupied == state.occupied)):
            continue
        place, listed = listed, listed + 1
        while place and frame.moves[place - 1] > 32 * score + move:
            frame.moves[place] = frame.moves[place - 1]
            place -= 1
        frame.moves[place] = 32 * score + move
    frame.left = min(listed, task.width) if attacking else listed
    for place in range(frame.left):
        frame.moves[place] = frame.moves[listed - frame.left + place]


@inline
def _memo_key(layout: Record, state: State) -> Key:
    # The defender is to move, so the turn names the attacker too.
    return key_of(layout, state, bits_seen(layout, state.occupied))


@inline
def _recall(memo: Array, key: Key, attempt: int, patience: int) -> int:
    row = memo[hash_of(key) & (len(memo) - 1)]
    if (row[0], row[1], row[2], row[3]) != key:
        return UNDECIDED
    if row[KEY_WORDS] == _PROVED_MARK:
        return PROVED
    return FAILED if row[KEY_WORDS] >> 8 == attempt and row[KEY_WORDS] & 0xFF >= patience else UNDECIDED


@inline
def _remember(memo: Array, key: Key, mark: int) -> None:
    row = memo[hash_of(key) & (len(memo) - 1)]
    row[0], row[1], row[2], row[3] = key
    row[KEY_WORDS] = mark


@inline
def _enter(layout: Record, search: Search, state: State, ply: int, signals: Array) -> int:
    """Settle a state at once, or make it the frame at `ply` and return UNDECIDED."""
    task, frame = search.task, search.frames[ply]
    if is_over(state):
        return PROVED if winner_of(state) == task.attacker else FAILED
    if ply + 1 == DEEPEST:
        return FAILED
    if state.turn != task.attacker:
        if count(marbles_of(state, state.turn)) > 1:
            state = forgetting(state, state.turn)
        known = _recall(search.memo, _memo_key(layout, state), task.attempt, frame.patience)
    else:
        known = _ask_small_tables(layout, search, state, signals) if ply else UNDECIDED
    if known == UNDECIDED:
        search.workspace.plan.nodes_left -= 1
        save_state(search.states, ply, state)
        _list_moves(layout, task, state, frame, frame.patience == 0)
    return known


@entry
def prove_win(layout: Record, search: Search, root: Words, root_patience: int, signals: Array) -> int:
    """With `root_patience` 0, the attacker's first slide must drop a marble."""
    state, ply, task, frames, nodes = State(*root), 0, search.task, search.frames, 0
    frames[0].patience, task.move = root_patience, NO_MOVE
    while True:
        result = _enter(layout, search, state, ply, signals)
        if result == NEEDS_TABLE:
            return result
        nodes += result == UNDECIDED
        if nodes > task.most_nodes or search.workspace.plan.nodes_left <= 0 or should_stop(signals):
            return GAVE_UP
        ply -= result != UNDECIDED
        while ply >= 0:
            state = load_state(search.states, ply)
            decisive = PROVED if state.turn == task.attacker else FAILED
            if result != decisive:
                if frames[ply].left:
                    break
                result = PROVED + FAILED - decisive
            if state.turn != task.attacker:
                mark = _PROVED_MARK if result == PROVED else task.attempt << 8 | frames[ply].patience
                _remember(search.memo, _memo_key(layout, state), mark)
            ply -= 1
        if ply < 0:
            return result
        frames[ply].left -= 1
        move = frames[ply].moves[frames[ply].left] & 31
        task.move = task.move if ply else move
        child, patience = play(layout, state, move), frames[ply].patience - (state.turn == task.attacker)
        frames[ply + 1].patience = patience if child.occupied == state.occupied else task.patience
        state, ply = child, ply + 1


@entry
def prove_after_placements(
    layout: Record, search: Search, root: Words, cells: Array, signals: Array
) -> tuple[int, int]:
    """Prove a win after the last marble goes on each of `cells`. Returns how far it got, and the status."""
    for place in range(len(cells)):
        leaf = play(layout, State(*root), cells[place])
        result = prove_win(layout, search, leaf[:], search.task.patience, signals)
        if result != PROVED:
            return place, result
    return len(cells), PROVED
