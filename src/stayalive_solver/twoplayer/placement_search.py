"""Proves that the attacker wins with marbles still in hand.

It is an AND/OR search of the placements, with `outcome_search` at its leaves. As there, the attacker tries
only some of its moves, so success is a proof and failure says nothing.

An *exact* search tries every cell and decides every leaf, so its failure is a proof too. It can be given a
bound on the slides, and then a win counts only if it comes that soon.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..engines.evaluation import rank_cells
from ..native.jit import Int64Rows, Int64s, Record, compiled, inline, subroutine
from ..native.signals import acquire, release
from ..native.status import FAILED, NO_ROOM, PAUSED, PROVED, UNDECIDED
from ..rules.bits import as_word
from ..rules.fortresses import holds_fortress
from ..rules.layout import SLIDERS, Layout
from ..rules.rules import (
    NO_MOVE,
    State,
    Words,
    hand_of,
    in_hand,
    legal_moves,
    load_state,
    marbles_of,
    play,
    save_state,
)
from ..tablebase.entries import DRAW
from ..tablebase.probe import value_moves
from .distance_search import DistanceSearch, wins_within
from .outcome_search import OutcomeSearch, prove_either, prove_sliding
from .transpositions import Key, probe_transposition, store_transposition

GOAL = np.dtype(
    [
        ("seat", np.int64),  # whose win the claims are about
        ("tries", np.int64),  # how many cells the attacker tries for a marble
        ("last_tries", np.int64),  # and for its last
        ("is_exact", np.int64),  # whether leaves are decided, so that with every cell tried failure is proof
        ("is_holding", np.int64),  # whether an attacker who need only stop the other's win looks for draws
        ("slides", np.int64),  # the bound of an exact search, or 0 for none
        ("is_either", np.int64),  # whether both seats of a sliding state are tried as the attacker
        ("joined", np.int64),  # how many threads were at work on the state before this one
        ("done", np.int64),  # how many of the states have their results
        ("answer", np.int64),  # of the last claim that was made or found
        ("cells", np.int64),  # how many are in `order`
        ("order", np.int64, 64),  # the free cells, safest first
        ("refuters", np.int64, 64),  # by marbles in hand: the defender's cell that last held out
        ("values", np.uint8, 2 * SLIDERS),  # working space for a leaf's slides
    ]
)
JOURNAL = np.dtype([("lock", np.int64, (1,)), ("size", np.int64)])
CLAIM_WORDS = 4
UNPROVED, REFUTED = NO_MOVE - 1, NO_MOVE - 2
"""In place of an answer: the search gave up, or an exact one showed that the attacker cannot get its way."""

_ANSWERED, _GAVE_UP = 2, 128
_FEWEST_SHARED, _APART = 3, 5  # marbles in hand, and places in the order of the cells


class Journal(NamedTuple):
    """The new claims of all threads, each after those that it rests on. With no rows, none are kept."""

    head: Annotated[Record, JOURNAL]
    rows: Int64Rows  # the marbles, those of the second seat, 2 × the turn + the seat in question, the answer


class PlacementSpace(NamedTuple):
    outcomes: OutcomeSearch
    distances: DistanceSearch  # only for a bound on the slides
    goal: Annotated[Record, GOAL]
    journal: Journal


@inline
def _key(occupied: int, seconds: int, setting: int, seats: int) -> Key:
    """It is negative, as no sliding state's is."""
    return occupied, seconds, ~(setting | seats << 32)


@inline
def _key_of(state: State, goal: Record, attacker: int) -> Key:
    seats = 2 * state.turn + goal.seat if state.hand else 4 + 2 * goal.seat + attacker
    return _key(state.occupied, state.owner_low, state.setting, seats | goal.slides << 3)


@inline
def _write(journal: Journal, state: State, seat: int, cell: int) -> bool:
    """False if it is full."""
    acquire(journal.head.lock)
    size = journal.head.size
    if size < len(journal.rows):
        journal.head.size += 1
        row = journal.rows[size]
        row[0], row[1], row[2], row[3] = state.occupied, state.owner_low, 2 * state.turn + seat, cell
    release(journal.head.lock)
    return size < len(journal.rows)


@inline
def _failure(info: Record, goal: Record, state: State) -> int:
    """The fact that says how hard the attacker has tried."""
    breadth = goal.tries + goal.last_tries + goal.is_exact if state.hand else 0
    return _GAVE_UP + 2 * (breadth + info.last_level + goal.is_holding) + info.attacker


@inline
def _known(search: OutcomeSearch, goal: Record, state: State) -> int:
    attacker = search.info.attacker
    fact = probe_transposition(search.transpositions, _key_of(state, goal, attacker))
    if not 0 < fact < _GAVE_UP:
        return FAILED if fact & 1 == attacker and fact >= _failure(search.info, goal, state) else UNDECIDED
    goal.answer = fact - _ANSWERED
    return PROVED if not state.hand or (goal.answer != NO_MOVE) == (state.turn == attacker) else FAILED


@inline
def _known_cell(layout: Layout, search: OutcomeSearch, goal: Record, state: State, free: int) -> int:
    """A cell after which the attacker is known to win, or NO_MOVE."""
    for place in range(goal.cells):
        cell = goal.order[place]
        if (free >> cell) & 1 and _known(search, goal, play(layout, state, cell)) == PROVED:
            return cell
    return NO_MOVE


@inline
def _cell_at(goal: Record, place: int, is_shared: bool) -> int:
    """Where every cell must be looked at, a thread that joins others works from the other end."""
    if is_shared and goal.joined:
        place = (goal.cells - 1 - place + _APART * (goal.joined - 1)) % goal.cells
    return goal.order[place]


@inline
def _settle(space: PlacementSpace, state: State, result: int, answer: int) -> int:
    search, _, goal, journal = space
    is_claim = result == PROVED and state.hand != 0
    if is_claim and len(journal.rows) and not _write(journal, state, goal.seat, answer):
        return PAUSED
    if result in (FAILED, PROVED):
        goal.answer = answer
        fact = _ANSWERED + answer if result == PROVED else _failure(search.info, goal, state)
        store_transposition(search.transpositions, _key_of(state, goal, search.info.attacker), fact)
    return result


@subroutine
def _wins_at_all(layout: Layout, search: OutcomeSearch, goal: Record, state: State) -> int:
    """Whether the goal's seat wins a leaf. One that neither side is shown to win needs its exact table."""
    for seat in (search.info.attacker, 1 - search.info.attacker):
        result = prove_sliding(layout, search, state, seat, 0)
        if result != FAILED:
            return FAILED if result == PROVED and seat != goal.seat else result
    best = value_moves(layout, search.tables, state, goal.values)
    if best == NO_MOVE:
        request = search.info.request
        request.words = request.build_limit = 0
        request.first, request.second = marbles_of(state, 0), marbles_of(state, 1)
        return NO_ROOM
    value = as_word(goal.values[best])
    wins = value > DRAW if state.turn == goal.seat else value < DRAW
    return PROVED if wins else FAILED


@subroutine
def _decide(layout: Layout, space: PlacementSpace, state: State) -> int:
    """Whether the attacker gets its way at a leaf. In a draw it does, unless its own win is in question."""
    search, distances, goal, _ = space
    if goal.slides:
        result = wins_within(layout, distances, state, goal.seat, goal.slides)
    else:
        result = _wins_at_all(layout, search, goal, state)
    if result in (FAILED, PROVED) and search.info.attacker != goal.seat:
        return FAILED if result == PROVED else PROVED
    return result


@inline
def _try_leaf(layout: Layout, search: OutcomeSearch, goal: Record, state: State) -> int:
    attacker = search.info.attacker
    result = prove_sliding(layout, search, state, attacker, 0)
    if result == FAILED and attacker != goal.seat:
        if goal.is_holding or holds_fortress(layout, state, goal.seat):
            return prove_sliding(layout, search, state, attacker, 1)
    return result


@subroutine
def _prove(layout: Layout, space: PlacementSpace, state: State) -> int:
    search, goal = space.outcomes, space.goal
    attacker = search.info.attacker
    if holds_fortress(layout, state, 1 - goal.seat):
        goal.answer = NO_MOVE
        return FAILED if attacker == goal.seat else PROVED
    if goal.is_exact and not state.hand:
        return _decide(layout, space, state)
    result = _known(search, goal, state)
    if result != UNDECIDED:
        return result
    if not state.hand:
        return _settle(space, state, _try_leaf(layout, search, goal, state), NO_MOVE)

    is_attacking = state.turn == attacker
    free = legal_moves(layout, state)
    hand = in_hand(state) & 63
    tries_left = goal.last_tries if hand_of(state, state.turn) == 1 else goal.tries
    first = _known_cell(layout, search, goal, state, free) if is_attacking else goal.refuters[hand]
    for place in range(-1, goal.cells):
        cell = first if place < 0 else _cell_at(goal, place, hand >= _FEWEST_SHARED and not is_attacking)
        if cell == NO_MOVE or not (free >> cell) & 1:
            continue
        result = _prove(layout, space, play(layout, state, cell))
        free ^= 1 << cell
        tries_left -= 1
        if is_attacking and (result != FAILED or not tries_left):
            return _settle(space, state, result, cell)
        if not is_attacking and result != PROVED:
            goal.refuters[hand] = cell
            break
        if _known(search, goal, state) != UNDECIDED:  # Another thread has settled it.
            return _prove(layout, space, state)
    return _settle(space, state, result, NO_MOVE)


@compiled
def prove_each(layout: Layout, space: PlacementSpace, states: Int64Rows, answers: Int64s) -> int:
    """Answer each state, placing or sliding: the attacker's move, NO_MOVE if it is not to move, or a failure.

    Returns PROVED after the last one, and otherwise why it must be called again.
    """
    search, goal = space.outcomes, space.goal
    while goal.done < len(states):
        state = load_state(states, goal.done)
        if state.hand:
            goal.cells = rank_cells(layout, state, goal.order)
            result = _prove(layout, space, state)
        elif goal.is_either:
            result = prove_either(layout, search, state)
            goal.answer = search.info.answer
        else:
            result = prove_sliding(layout, search, state, search.info.attacker, goal.is_holding)
            goal.answer = search.frames[0].lemma.answers[0] if state.turn == search.info.attacker else NO_MOVE
        if result not in (FAILED, PROVED):
            return result
        if result == PROVED:
            answers[goal.done] = goal.answer
        else:
            answers[goal.done] = REFUTED if goal.is_exact else UNPROVED
        goal.done += 1
    return PROVED


@compiled
def learn(transpositions: Int64s, setting: int, claims: Int64Rows) -> None:
    """Take over claims in the journal's form."""
    for claim in range(len(claims)):
        row = claims[claim]
        store_transposition(transpositions, _key(row[0], row[1], setting, row[2]), _ANSWERED + row[3])


@compiled
def empty_journal(journal: Journal, claims: Int64Rows) -> int:
    """Move its rows into `claims`, and count them."""
    acquire(journal.head.lock)
    size = journal.head.size
    journal.head.size = 0
    for row in range(size):
        for word in range(CLAIM_WORDS):
            claims[row, word] = journal.rows[row, word]
    release(journal.head.lock)
    return size


CELLS_COMPARED = 4


@compiled
def rank_starts(layout: Layout, words: Words, settings: Int64s, order: Int64s, safest: Int64Rows) -> None:
    """List each start's safest cells. Those without room keep their NO_MOVE."""
    for start in range(len(settings)):
        state = State(*words[:3], settings[start], *words[4:])
        free = rank_cells(layout, state, order)
        for rank in range(min(CELLS_COMPARED, free) if free >= in_hand(state) else 0):
            safest[start, rank] = order[rank]


@compiled
def open_starts(layout: Layout, words: Words, settings: Int64s, cells: Int64s, states: Int64Rows) -> None:
    for start in range(len(settings)):
        save_state(states, start, play(layout, State(*words[:3], settings[start], *words[4:]), cells[start]))
