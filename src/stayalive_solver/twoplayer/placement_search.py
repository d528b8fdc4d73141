"""Decides whether a seat wins with marbles still in hand, by a best-first AND/OR search of the placements.

The search goes in passes. In each, one side is the *attacker*, who tries to get its way, and a pass has an
*effort*: a leaf may take twice the work for each unit of it.

- The attacker gives the next turn to the cell that has failed with the least effort, after a handicap for the
  less safe ones. So a close contest is left as soon as another cell wins easily.
- The defender begins with the cell that has held out longest, and stops at the first that holds out again.

With enough effort every cell is tried and every leaf is decided, so some pass ends with an answer. The table
keeps all answers and failures from one pass to the next, and threads share it. The search has its own stack,
so it goes on where it was whenever Python has had to step in.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..engines.evaluation import rank_cells
from ..native.jit import Array, Int64Rows, Int64s, Record, compiled, inline, subroutine
from ..native.signals import acquire, read_shared, release, should_stop, write_shared
from ..native.status import FAILED, GOING, PROVED, TOO_BIG, TOO_HARD, UNDECIDED
from ..rules.bits import as_word, count, lowest, mix, without_lowest
from ..rules.fortresses import holds_fortress
from ..rules.layout import SIDE, SLIDERS, Layout
from ..rules.rules import NO_MOVE, State, in_hand, legal_moves, load_state, play, save_state
from ..tablebase.entries import DRAW
from ..tablebase.probe import value_moves
from .distance_search import DistanceSearch, wins_within
from .outcome_search import OutcomeSearch, prove_sliding
from .transpositions import MISS, Key, probe_transposition, store_transposition

CELLS = SIDE * SIDE
UNPROVED = NO_MOVE - 1
"""In place of an answer."""
MOST_EFFORT = 40
"""With this much, no cell has a handicap."""

SCHEDULE = np.dtype(
    [
        ("least", np.int64, CELLS + 1),  # by marbles in hand: the first effort that such a state is given
        ("handicaps", np.int64, (2, CELLS)),  # by whether the marble is among the last, and by a cell's rank
        ("allowances", np.int64, MOST_EFFORT + 1),  # by effort: a leaf's nodes
        ("levels", np.int64, MOST_EFFORT + 1),  # and its last level
        ("lag", np.int64),  # how much less effort the defender gets, at a leaf where the attacker has failed
        ("deciding", np.int64),  # from this effort, leaves are decided
        ("last", np.int64),  # the effort after which a state is given up
        ("favour", np.int64),  # how many times more work the likelier attacker may lose than the other
        ("patience", np.int64),  # the work that an attacker may lose in any case
        ("slides", np.int64),  # within which a win must come, or 0 for no bound
    ]
)
GOAL = np.dtype(
    [
        ("seat", np.int64),  # whose win is in question
        ("thread", np.int64),
        ("done", np.int64),  # how many of the states have their answers
        ("answer", np.int64),  # of the last pass
        ("depth", np.int64),  # of the stack
        ("likelier", np.int64),  # the attacker who is favoured
        ("efforts", np.int64, 2),  # by attacker: that of its next pass, or 0
        ("lost", np.int64, 2),  # and the work of the leaves that did not go its way
        ("attacker", np.int64),  # of the pass
        ("leaf_wins", np.int64),  # from Python, after UNDECIDED: whether the seat wins that leaf
        ("cells", np.int64),  # how many are in `order`
        ("order", np.int64, CELLS),  # the free cells, safest first
        ("killers", np.int64, CELLS + 1),  # by marbles in hand: the defender's cell that last held out
        ("values", np.uint8, 2 * SLIDERS),  # working space for a leaf's slides
    ]
)
FRAME = np.dtype(
    [
        ("effort", np.int64),
        ("open", np.int64),  # the cells that have no answer yet
        ("answer", np.int64),  # a cell that gets the mover its way, or NO_MOVE
        ("cell", np.int64),  # the one that is being searched
        ("failed", np.int8, CELLS),  # by cell: the most effort with which the attacker has failed, or -1
    ]
)
JOURNAL = np.dtype([("lock", np.int64, (1,)), ("size", np.int64)])
CLAIM_WORDS = 4

_ANSWERED, _FAILED = 2, 128
"""A fact is _ANSWERED + an answer, or _FAILED with a byte above it for each attacker: 1 + its effort."""
_FEWEST_UPPER = 3
_LAST_MARBLES = 2
_STRETCH = 2**20
"""The work after which Python gets to save claims and report progress."""


class Journal(NamedTuple):
    """The new claims of all threads, each after those that it rests on. With no rows, none are kept."""

    head: Annotated[Record, JOURNAL]
    rows: Int64Rows  # the marbles, those of the second seat, 2 × the turn + the seat in question, the answer


class Shared(NamedTuple):
    """What threads share, beside the tables of the outcome search."""

    schedule: Annotated[Record, SCHEDULE]
    upper: Int64s  # a transposition table for states with many in hand, which leaves must not push out
    busy: Int64s  # by thread and marbles in hand: a hash of its state, and the cell that it is at
    journal: Journal


class Stack(NamedTuple):
    """One thread's own."""

    goal: Annotated[Record, GOAL]
    frames: Annotated[Array, FRAME]
    states: Int64Rows  # of the frames, and then of the leaf


class PlacementSpace(NamedTuple):
    outcomes: OutcomeSearch
    distances: DistanceSearch  # only for a bound on the slides
    shared: Shared
    stack: Stack


@inline
def _key(occupied: int, seconds: int, setting: int, seats: int) -> Key:
    """It is negative, as no sliding state's is."""
    return occupied, seconds, ~(setting | seats << 32)


@inline
def _place_of(space: PlacementSpace, state: State) -> tuple[Array, Key]:
    seats = 2 * state.turn + space.stack.goal.seat | space.shared.schedule.slides << 2
    table = space.shared.upper if in_hand(state) >= _FEWEST_UPPER else space.outcomes.transpositions
    return table, _key(state.occupied, state.owner_low, state.setting, seats)


@inline
def _is_answer(fact: int) -> bool:
    return MISS < fact < _FAILED


@inline
def _says_yes(state: State, seat: int, fact: int) -> bool:
    return (fact != _ANSWERED + NO_MOVE) == (state.turn == seat)


@inline
def _bare_answer(state: State, seat: int, wins: bool) -> int:
    """The fact of a leaf or of a fortress, whose cell means nothing."""
    return _ANSWERED if wins == (state.turn == seat) else _ANSWERED + NO_MOVE


@inline
def _failed_with(fact: int, attacker: int) -> int:
    return (fact >> 8 + 8 * attacker & 255) - 1


@subroutine
def _known(layout: Layout, space: PlacementSpace, state: State) -> int:
    seat = space.stack.goal.seat
    if holds_fortress(layout, state, 1 - seat):
        return _bare_answer(state, seat, False)
    table, key = _place_of(space, state)
    return probe_transposition(table, key)


@inline
def _remember(space: PlacementSpace, state: State, fact: int) -> int:
    table, key = _place_of(space, state)
    store_transposition(table, key, fact)
    return fact


@inline
def _remember_failure(layout: Layout, space: PlacementSpace, state: State, effort: int) -> int:
    fact, attacker = _known(layout, space, state), space.stack.goal.attacker
    if _is_answer(fact) or _failed_with(fact, attacker) >= effort:
        return fact
    shift = 8 + 8 * attacker
    return _remember(space, state, fact & ~(255 << shift) | _FAILED | effort + 1 << shift)


@inline
def _write_claim(journal: Journal, state: State, seat: int, cell: int) -> bool:
    """False if it is full."""
    acquire(journal.head.lock)
    size = journal.head.size
    if size < len(journal.rows):
        journal.head.size += 1
        row = journal.rows[size]
        row[0], row[1], row[2], row[3] = state.occupied, state.owner_low, 2 * state.turn + seat, cell
    release(journal.head.lock)
    return size < len(journal.rows)


@subroutine
def _gets_its_way(layout: Layout, space: PlacementSpace, leaf: State, side: int, effort: int) -> int:
    """Whether the outcome search shows that a side wins, or else holds, if that is all that it needs."""
    search, seat, schedule = space.outcomes, space.stack.goal.seat, space.shared.schedule
    search.info.allowance = schedule.allowances[effort]
    search.info.last_level = schedule.levels[effort]
    result = prove_sliding(layout, search, leaf, side, 0)
    return prove_sliding(layout, search, leaf, side, 1) if result == FAILED and side != seat else result


@inline
def _wins_by_tables(layout: Layout, space: PlacementSpace, leaf: State) -> int:
    """Where the exact tables are missing, UNDECIDED asks Python."""
    goal = space.stack.goal
    best = value_moves(layout, space.outcomes.tables, leaf, goal.values)
    if best == NO_MOVE:
        save_state(space.stack.states, goal.depth, leaf)
        return UNDECIDED
    value = as_word(goal.values[best])
    return PROVED if (value > DRAW if leaf.turn == goal.seat else value < DRAW) else FAILED


@inline
def _wins_leaf(layout: Layout, space: PlacementSpace, leaf: State, effort: int) -> int:
    """PROVED if the seat wins, FAILED if it does not, and TOO_HARD if this effort does not tell."""
    goal, schedule = space.stack.goal, space.shared.schedule
    if schedule.slides:
        return wins_within(layout, space.distances, leaf, goal.seat, schedule.slides)
    if goal.leaf_wins != UNDECIDED:
        result, goal.leaf_wins = goal.leaf_wins, UNDECIDED
        return result
    for side in (goal.attacker, 1 - goal.attacker):
        own_effort = effort - schedule.lag * (side != goal.attacker)
        result = _gets_its_way(layout, space, leaf, side, own_effort) if own_effort >= 0 else FAILED
        if result != FAILED:
            return FAILED if result == PROVED and side != goal.seat else result
    return _wins_by_tables(layout, space, leaf) if effort >= schedule.deciding else TOO_HARD


@inline
def _hear(space: PlacementSpace, frame: Record, state: State, child: State, fact: int) -> None:
    """Take note of what is known after the frame's `cell`."""
    seat = space.stack.goal.seat
    if not _is_answer(fact):
        frame.failed[frame.cell] = _failed_with(fact, space.stack.goal.attacker)
        return
    frame.open &= ~(1 << frame.cell)
    if _says_yes(child, seat, fact) == (state.turn == seat):
        frame.answer = frame.cell


@subroutine
def _push(layout: Layout, space: PlacementSpace, state: State, effort: int) -> int:
    """Many orders of placing meet, so it begins with what is known of every child."""
    goal, frames, states = space.stack
    frame = frames[goal.depth]
    save_state(states, goal.depth, state)
    goal.depth += 1
    frame.effort = effort
    frame.answer = NO_MOVE
    frame.open = cells = legal_moves(layout, state)
    while cells and frame.answer == NO_MOVE:
        frame.cell, cells = lowest(cells), without_lowest(cells)
        child = play(layout, state, frame.cell)
        _hear(space, frame, state, child, _known(layout, space, child))
    return 0


@inline
def _mark_of(state: State) -> int:
    return mix(mix(0, state.occupied), state.owner_low) & -CELLS


@inline
def _busy_cells(busy: Array, thread: int, state: State) -> int:
    """Those that other threads are searching from this state."""
    cells = 0
    for other in range(len(busy) // CELLS if in_hand(state) > 1 else 0):
        mark = read_shared(busy, CELLS * other + in_hand(state) - 1)
        cells |= (other != thread and mark & -CELLS == _mark_of(state)) << (mark & CELLS - 1)
    return cells


@inline
def _next_attack(space: PlacementSpace, frame: Record, state: State, busy: int) -> tuple[int, int]:
    """The attacker's next cell and its effort, or NO_MOVE. Threads part only for the last marble."""
    goal, schedule = space.stack.goal, space.shared.schedule
    is_last = in_hand(state) <= _LAST_MARBLES
    free, rank = ~state.occupied, 0
    chosen, chosen_effort, soonest = NO_MOVE, 0, 4 * MOST_EFFORT
    for place in range(goal.cells):
        cell = goal.order[place]
        if frame.open >> cell & 1:
            effort = max(frame.failed[cell] + 1, schedule.least[in_hand(state) - 1])
            turn = min(MOST_EFFORT, effort + schedule.handicaps[int(is_last), rank])
            wait = MOST_EFFORT * (is_last and busy >> cell & 1)
            if turn <= frame.effort and turn + wait < soonest:
                chosen, chosen_effort, soonest = cell, effort, turn + wait
        rank += free >> cell & 1
    return chosen, chosen_effort


@inline
def _next_defence(space: PlacementSpace, frame: Record, state: State, busy: int) -> tuple[int, int]:
    """The defender's next cell and its effort, or NO_MOVE."""
    goal = space.stack.goal
    chosen, hardest = NO_MOVE, -4 * MOST_EFFORT
    for place in range(goal.cells):
        cell = goal.order[place]
        if frame.open >> cell & 1:
            if frame.failed[cell] >= frame.effort:
                goal.killers[in_hand(state)] = cell
                return NO_MOVE, 0
            hardness = 2 * frame.failed[cell] + (cell == goal.killers[in_hand(state)])
            hardness -= 3 * MOST_EFFORT * (busy >> cell & 1)
            if hardness > hardest:
                chosen, hardest = cell, hardness
    return chosen, frame.effort


@inline
def _next_cell(layout: Layout, space: PlacementSpace, frame: Record, state: State) -> tuple[int, int]:
    goal, busy = space.stack.goal, space.shared.busy
    if frame.answer != NO_MOVE or (len(busy) and _is_answer(_known(layout, space, state))):
        return NO_MOVE, 0
    others = _busy_cells(busy, goal.thread, state)
    if state.turn == goal.attacker:
        cell, effort = _next_attack(space, frame, state, others)
    else:
        cell, effort = _next_defence(space, frame, state, others)
    if len(busy) and in_hand(state) > 1:
        write_shared(busy, CELLS * goal.thread + in_hand(state) - 1, _mark_of(state) | cell & CELLS - 1)
    return cell, effort


@inline
def _debt(space: PlacementSpace, attacker: int) -> int:
    """The attacker with less of it has the next pass."""
    goal, schedule = space.stack.goal, space.shared.schedule
    return schedule.patience + goal.lost[attacker] * (1 if attacker == goal.likelier else schedule.favour)


@inline
def _visit_leaf(layout: Layout, space: PlacementSpace, frame: Record, state: State, effort: int) -> int:
    """Search the frame's `cell`. Returns GOING, FAILED if the other attacker is due, or what cut it short."""
    goal, info = space.stack.goal, space.outcomes.info
    leaf = play(layout, state, frame.cell)
    work_before = info.nodes + info.blocks
    result = _wins_leaf(layout, space, leaf, effort)
    if result in (PROVED, FAILED):
        fact = _remember(space, leaf, _bare_answer(leaf, goal.seat, result == PROVED))
    elif result == TOO_HARD and effort < MOST_EFFORT:
        fact = _remember_failure(layout, space, leaf, effort)
    else:
        return result
    _hear(space, frame, state, leaf, fact)
    if result != (PROVED if goal.attacker == goal.seat else FAILED):
        goal.lost[goal.attacker] += 1 + info.nodes + info.blocks - work_before
    return FAILED if _debt(space, goal.attacker) > 2 * _debt(space, 1 - goal.attacker) else GOING


@inline
def _pop(layout: Layout, space: PlacementSpace, frame: Record, state: State) -> int:
    """Returns GOING, TOO_BIG if the journal is full, or at the root whether there is an answer."""
    goal, frames, states = space.stack
    journal = space.shared.journal
    if frame.answer == NO_MOVE and frame.open:
        fact = _remember_failure(layout, space, state, frame.effort)
    elif len(journal.rows) and not _write_claim(journal, state, goal.seat, frame.answer):
        return TOO_BIG
    else:
        fact = _remember(space, state, _ANSWERED + frame.answer)
    if frame.answer != NO_MOVE:
        goal.killers[in_hand(state)] = frame.answer
    goal.depth -= 1
    if goal.depth:
        _hear(space, frames[goal.depth - 1], load_state(states, goal.depth - 1), state, fact)
        return GOING
    goal.efforts[goal.attacker] = frame.effort + 1
    goal.answer = fact - _ANSWERED
    return PROVED if _is_answer(fact) else FAILED


@subroutine
def _step(layout: Layout, space: PlacementSpace) -> int:
    """Go down to the next cell of the top frame, or back up if it has none."""
    goal, frames, states = space.stack
    frame, state = frames[goal.depth - 1], load_state(states, goal.depth - 1)
    effort = MOST_EFFORT
    if goal.leaf_wins == UNDECIDED:
        frame.cell, effort = _next_cell(layout, space, frame, state)
    if frame.cell == NO_MOVE:
        return _pop(layout, space, frame, state)
    if in_hand(state) == 1:
        return _visit_leaf(layout, space, frame, state, effort)
    _push(layout, space, play(layout, state, frame.cell), effort)
    return GOING


@inline
def _begin_pass(layout: Layout, space: PlacementSpace, state: State) -> int:
    """Returns GOING, or PROVED with the answer UNPROVED if the state is given up."""
    goal, schedule = space.stack.goal, space.shared.schedule
    is_owed = _debt(space, goal.likelier) > _debt(space, 1 - goal.likelier) + schedule.patience
    attacker = goal.attacker = goal.likelier ^ is_owed
    effort = max(goal.efforts[attacker], schedule.least[in_hand(state)])
    if effort > schedule.last:
        goal.answer = UNPROVED
        return PROVED
    goal.cells = rank_cells(layout, state, goal.order)
    _push(layout, space, state, effort)
    return GOING


@compiled
def decide_each(layout: Layout, space: PlacementSpace, states: Int64Rows, answers: Int64s) -> int:
    """Give each placing state its claim's answer, or UNPROVED.

    Returns PROVED after the last one. Otherwise it must be called again: at once after GOING, and after
    UNDECIDED with the value of the leaf above the stack.
    """
    goal, info = space.stack.goal, space.outcomes.info
    while goal.done < len(states):
        if should_stop(space.outcomes.signals) or info.nodes + info.blocks >= _STRETCH:
            return GOING
        state = load_state(states, goal.done)
        status = _step(layout, space) if goal.depth else _begin_pass(layout, space, state)
        if status == FAILED:
            goal.depth = 0
        elif status == PROVED:
            answers[goal.done] = goal.answer
            goal.done += 1
            for attacker in range(2):
                goal.efforts[attacker] = goal.lost[attacker] = 0
        elif status != GOING:
            return GOING if status == TOO_BIG else status
    return PROVED


@compiled
def learn(transpositions: Int64s, upper: Int64s, setting: int, marbles: int, claims: Int64Rows) -> None:
    """Take over claims in the journal's form, of a game with so many marbles."""
    for claim in range(len(claims)):
        row = claims[claim]
        table = upper if marbles - count(row[0]) >= _FEWEST_UPPER else transpositions
        store_transposition(table, _key(row[0], row[1], setting, row[2]), _ANSWERED + row[3])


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
