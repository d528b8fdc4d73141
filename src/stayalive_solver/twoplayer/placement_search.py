"""Decides whether a seat wins with marbles still in hand, by a best-first AND/OR search of the placements.

The search goes in passes. In each, one side is the *attacker*, who tries to get its way, and a pass has an
*effort*: with each unit of it, a leaf's search tries worse slides, and may take twice the work.

- The attacker gives the next turn to the cell that has failed with the least effort, after a handicap for the
  less safe ones. So a close contest is left as soon as another cell wins easily.
- The defender begins with the cell that has held out longest, and stops at the first that holds out again.
- The root takes its cells in their order, so that its best move does not depend on the threads.

With enough effort every cell is tried and every leaf is decided, so some pass ends with an answer. The search
has its own stack, so it goes on where it was whenever Python has had to step in.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from ..engines.evaluation import rank_cells
from ..native.jit import Array, Int64Rows, Int64s, Record, compiled, inline, subroutine
from ..native.signals import acquire, read_shared, release, should_stop, write_shared
from ..native.status import FAILED, GOING, PROVED, TOO_BIG, TOO_HARD, UNDECIDED
from ..rules.bits import as_word, count, lowest, mix, without_lowest
from ..rules.fortresses import holds_fortress
from ..rules.layout import CELLS, SLIDERS, Layout
from ..rules.rules import NO_MOVE, State, in_hand, legal_moves, load_state, play, save_state
from ..tablebase.entries import DRAW
from ..tablebase.probe import value_moves
from .distance_search import DistanceSearch, wins_within
from .outcome_search import OutcomeSearch, prove_sliding
from .transpositions import MISS, Key, probe_transposition, store_transposition

# Tune these with `python -m benchmarks.tune constant`, on the workloads `starts` and `fullsize`.
_MARBLES_AN_EFFORT = 2
"""A state with more in hand begins with more effort, since more is lost when it is given up."""
_HANDICAP = 1.75
"""What a cell gives away in effort whenever its rank doubles."""
_LEVELS_AN_EFFORT = 0.5
_LAG = 3
"""How much less effort the defender gets, at a leaf where the attacker has failed."""
_DECIDING = 13
"""From this effort, a leaf that neither side's search settles is solved exactly."""
_FAVOUR = 5
"""How many times more work the likelier attacker may lose than the other."""
_PATIENCE = 64
"""The work that an attacker may lose in any case, in first allowances."""

_MOST_EFFORT = 40
_HANDICAPS = tuple(round(_HANDICAP * math.log2(1 + rank)) for rank in range(CELLS))
_ANSWERED, _FAILED = 2, 128
"""A fact is _ANSWERED + an answer, or _FAILED with a byte above it for each attacker: 1 + its effort."""
_FEWEST_UPPER = 3
_STRETCH = 2**20
"""The work after which Python gets to save claims and report progress."""

GOAL = np.dtype(
    [
        ("seat", np.int64),  # whose win is in question
        ("slides", np.int64),  # within which it must come, or 0 for no bound
        ("allowance", np.int64),  # a leaf's nodes at no effort
        ("is_plain", np.int64),  # whether there is one pass, which decides every leaf
        ("likelier", np.int64),  # the attacker who is favoured
        ("thread", np.int64),
        ("done", np.int64),  # how many of the states have their answers
        ("depth", np.int64),  # of the stack
        ("attacker", np.int64),  # of this pass
        ("efforts", np.int64, 2),  # by attacker: that of its next pass
        ("lost", np.int64, 2),  # and the work of the leaves that did not go its way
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


class Journal(NamedTuple):
    """The new claims of all threads, each after those that it rests on. With no rows, none are kept."""

    head: Annotated[Record, JOURNAL]
    rows: Int64Rows  # the marbles, those of the second seat, 2 × the turn + the seat in question, the answer


class PlacementSpace(NamedTuple):
    outcomes: OutcomeSearch  # Its transposition table also holds the facts of states with few in hand.
    distances: DistanceSearch  # only for a bound on the slides
    upper: Int64s  # a table for the other states, which leaves must not push out
    busy: Int64s  # by thread and depth: a hash of its state, and the cell that it is at
    journal: Journal
    goal: Annotated[Record, GOAL]  # This and the next two are one thread's own.
    frames: Annotated[Array, FRAME]
    states: Int64Rows  # of the frames, and then of a leaf that is UNDECIDED


@inline
def _key(occupied: int, seconds: int, setting: int, seats: int) -> Key:
    """It is negative, as no sliding state's is."""
    return occupied, seconds, ~(setting | seats << 32)


@inline
def _place_of(space: PlacementSpace, state: State) -> tuple[Array, Key]:
    seats = 2 * state.turn + space.goal.seat | space.goal.slides << 2
    table = space.upper if in_hand(state) >= _FEWEST_UPPER else space.outcomes.transpositions
    return table, _key(state.occupied, state.owner_low, state.setting, seats)


@inline
def _is_answer(fact: int) -> bool:
    return MISS < fact < _FAILED


@inline
def _bare_answer(state: State, seat: int, wins: bool) -> int:
    """The fact of a leaf or of a fortress, whose cell means nothing."""
    return _ANSWERED if wins == (state.turn == seat) else _ANSWERED + NO_MOVE


@inline
def _failed_with(fact: int, attacker: int) -> int:
    return (fact >> 8 + 8 * attacker & 255) - 1


@subroutine
def _known(layout: Layout, space: PlacementSpace, state: State) -> int:
    if holds_fortress(layout, state, 1 - space.goal.seat):
        return _bare_answer(state, space.goal.seat, False)
    return probe_transposition(*_place_of(space, state))


@inline
def _remember(space: PlacementSpace, state: State, fact: int) -> int:
    table, key = _place_of(space, state)
    store_transposition(table, key, fact)
    return fact


@inline
def _remember_failure(layout: Layout, space: PlacementSpace, state: State, effort: int) -> int:
    fact, attacker = _known(layout, space, state), space.goal.attacker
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
    search, effort = space.outcomes, min(effort, _DECIDING)
    # A search that is far larger than its transposition table would only repeat itself.
    search.info.allowance = min(space.goal.allowance << effort, 8 * len(search.transpositions))
    search.info.last_level = search.info.first_level + 1 + int(_LEVELS_AN_EFFORT * effort)
    result = prove_sliding(layout, search, leaf, side, 0)
    return (
        prove_sliding(layout, search, leaf, side, 1)
        if result == FAILED and side != space.goal.seat
        else result
    )


@inline
def _wins_leaf(layout: Layout, space: PlacementSpace, leaf: State, effort: int) -> int:
    """PROVED if the seat wins, FAILED if it does not, and TOO_HARD if this effort does not tell."""
    goal = space.goal
    if goal.slides:
        return wins_within(layout, space.distances, leaf, goal.seat, goal.slides)
    if goal.leaf_wins != UNDECIDED:
        result, goal.leaf_wins = goal.leaf_wins, UNDECIDED
        return result
    for side, own_effort in ((goal.attacker, effort), (1 - goal.attacker, effort - _LAG)):
        result = _gets_its_way(layout, space, leaf, side, own_effort) if own_effort >= 0 else FAILED
        if result != FAILED:
            return FAILED if result == PROVED and side != goal.seat else result
    if effort < _DECIDING:
        return TOO_HARD
    best = value_moves(layout, space.outcomes.tables, leaf, goal.values)
    if best == NO_MOVE:
        save_state(space.states, goal.depth, leaf)
        return UNDECIDED
    value = as_word(goal.values[best])
    return PROVED if (value > DRAW if leaf.turn == goal.seat else value < DRAW) else FAILED


@inline
def _hear(goal: Record, frame: Record, mover: int, child: State, fact: int) -> None:
    """Take note of what is known after the frame's `cell`."""
    if not _is_answer(fact):
        frame.failed[frame.cell] = _failed_with(fact, goal.attacker)
        return
    frame.open &= ~(1 << frame.cell)
    if (fact != _ANSWERED + NO_MOVE) == (child.turn == mover):
        frame.answer = frame.cell


@subroutine
def _push(layout: Layout, space: PlacementSpace, state: State, effort: int) -> int:
    """Many orders of placing meet, so it begins with what is known of every child."""
    goal, frame = space.goal, space.frames[space.goal.depth]
    save_state(space.states, goal.depth, state)
    goal.depth += 1
    frame.effort = effort
    frame.answer = NO_MOVE
    frame.open = cells = legal_moves(layout, state)
    while cells and frame.answer == NO_MOVE:
        frame.cell, cells = lowest(cells), without_lowest(cells)
        child = play(layout, state, frame.cell)
        _hear(goal, frame, state.turn, child, _known(layout, space, child))
    return GOING


@inline
def _least_effort(goal: Record, hand: int) -> int:
    return _MOST_EFFORT if goal.is_plain else min(_DECIDING, max(0, hand - 2) // _MARBLES_AN_EFFORT)


@inline
def _next_attack(goal: Record, frame: Record, state: State, busy: int) -> tuple[int, int]:
    """The attacker's next cell and its effort, or NO_MOVE. Threads part only for its last marble."""
    hand, rank = in_hand(state), 0
    chosen, chosen_effort, soonest = NO_MOVE, 0, 4 * _MOST_EFFORT
    for place in range(goal.cells):
        cell = goal.order[place]
        if frame.open >> cell & 1:
            effort = max(frame.failed[cell] + 1, _least_effort(goal, hand - 1))
            turn = min(_MOST_EFFORT, effort + _HANDICAPS[rank])
            wait = _MOST_EFFORT * (hand <= 2 and busy >> cell & 1)
            if turn <= frame.effort and turn + wait < soonest:
                chosen, chosen_effort, soonest = cell, effort, turn + wait
        rank += ~state.occupied >> cell & 1
    return chosen, chosen_effort


@inline
def _next_defence(goal: Record, frame: Record, state: State, busy: int) -> int:
    """The defender's next cell, or NO_MOVE. Those that other threads are busy with come last."""
    chosen, hardest = NO_MOVE, -4 * _MOST_EFFORT
    for place in range(goal.cells):
        cell = goal.order[place]
        if frame.open >> cell & 1:
            if frame.failed[cell] >= frame.effort:
                goal.killers[in_hand(state)] = cell
                return NO_MOVE
            hardness = 2 * frame.failed[cell] + (cell == goal.killers[in_hand(state)])
            hardness -= 3 * _MOST_EFFORT * (busy >> cell & 1)
            if hardness > hardest:
                chosen, hardest = cell, hardness
    return chosen


@inline
def _next_in_order(goal: Record, frame: Record) -> int:
    for place in range(goal.cells):
        cell = goal.order[place]
        if frame.open >> cell & 1:
            return cell if frame.failed[cell] < frame.effort else NO_MOVE
    return NO_MOVE


@inline
def _next_cell(layout: Layout, space: PlacementSpace, frame: Record, state: State) -> tuple[int, int]:
    """With its effort. It tells the other threads, and sees what they are searching from the same state."""
    goal, threads = space.goal, len(space.busy) // CELLS
    if frame.answer != NO_MOVE or (threads > 1 and _is_answer(_known(layout, space, state))):
        return NO_MOVE, 0
    if goal.depth == 1:
        return _next_in_order(goal, frame), frame.effort
    is_shared = threads > 1 and in_hand(state) > 1
    mark, busy = mix(mix(0, state.occupied), state.owner_low) & -CELLS, 0
    for other in range(threads * is_shared):
        theirs = read_shared(space.busy, CELLS * other + goal.depth)
        busy |= (other != goal.thread and theirs & -CELLS == mark) << (theirs & CELLS - 1)
    if state.turn == goal.attacker:
        cell, effort = _next_attack(goal, frame, state, busy)
    else:
        cell, effort = _next_defence(goal, frame, state, busy), frame.effort
    if is_shared:
        write_shared(space.busy, CELLS * goal.thread + goal.depth, mark | cell & CELLS - 1)
    return cell, effort


@inline
def _debt(goal: Record, attacker: int) -> int:
    """The attacker with less of it has the next pass."""
    return _PATIENCE * goal.allowance + goal.lost[attacker] * (1 if attacker == goal.likelier else _FAVOUR)


@inline
def _visit_leaf(layout: Layout, space: PlacementSpace, frame: Record, state: State, effort: int) -> int:
    """Search the frame's `cell`. Returns GOING, FAILED if the other attacker is due, or what cut it short."""
    goal, info = space.goal, space.outcomes.info
    leaf = play(layout, state, frame.cell)
    work_before = info.nodes + info.blocks
    result = _wins_leaf(layout, space, leaf, effort)
    if result in (PROVED, FAILED):
        fact = _remember(space, leaf, _bare_answer(leaf, goal.seat, result == PROVED))
    elif result == TOO_HARD and not goal.slides:
        fact = _remember_failure(layout, space, leaf, effort)
    else:
        return result
    _hear(goal, frame, state.turn, leaf, fact)
    if result != (PROVED if goal.attacker == goal.seat else FAILED):
        goal.lost[goal.attacker] += 1 + info.nodes + info.blocks - work_before
    is_due = _debt(goal, goal.attacker) > 2 * _debt(goal, 1 - goal.attacker)
    return FAILED if is_due and not goal.is_plain else GOING


@inline
def _pop(layout: Layout, space: PlacementSpace, frame: Record, state: State) -> int:
    """Returns GOING, TOO_BIG if the journal is full, or at the root whether there is an answer."""
    goal = space.goal
    if frame.answer == NO_MOVE and frame.open:
        fact = _remember_failure(layout, space, state, frame.effort)
    elif len(space.journal.rows) and not _write_claim(space.journal, state, goal.seat, frame.answer):
        return TOO_BIG
    else:
        fact = _remember(space, state, _ANSWERED + frame.answer)
    if frame.answer != NO_MOVE and state.turn != goal.attacker:
        goal.killers[in_hand(state)] = frame.answer
    goal.depth -= 1
    if goal.depth:
        _hear(goal, space.frames[goal.depth - 1], load_state(space.states, goal.depth - 1).turn, state, fact)
        return GOING
    goal.efforts[goal.attacker] = frame.effort + 1
    frame.answer = fact - _ANSWERED
    return PROVED if _is_answer(fact) else FAILED


@subroutine
def _step(layout: Layout, space: PlacementSpace) -> int:
    """Go down to the next cell of the top frame, or back up if it has none."""
    frame, state = space.frames[space.goal.depth - 1], load_state(space.states, space.goal.depth - 1)
    effort = _MOST_EFFORT
    if space.goal.leaf_wins == UNDECIDED:
        frame.cell, effort = _next_cell(layout, space, frame, state)
    if frame.cell == NO_MOVE:
        return _pop(layout, space, frame, state)
    if in_hand(state) == 1:
        return _visit_leaf(layout, space, frame, state, effort)
    return _push(layout, space, play(layout, state, frame.cell), effort)


@inline
def _begin_pass(layout: Layout, space: PlacementSpace, state: State) -> int:
    goal = space.goal
    goal.attacker = goal.likelier ^ (_debt(goal, goal.likelier) > 1.5 * _debt(goal, 1 - goal.likelier))
    goal.cells = rank_cells(layout, state, goal.order)
    return _push(layout, space, state, max(goal.efforts[goal.attacker], _least_effort(goal, in_hand(state))))


@compiled
def decide_each(layout: Layout, space: PlacementSpace, states: Int64Rows, answers: Int64s) -> int:
    """Give each placing state its claim's answer.

    Returns PROVED after the last one. Otherwise it must be called again: at once after GOING, and after
    UNDECIDED with the value of the leaf above the stack.
    """
    goal, info = space.goal, space.outcomes.info
    while goal.done < len(states):
        if should_stop(space.outcomes.signals) or info.nodes + info.blocks >= _STRETCH:
            return GOING
        status = (
            _step(layout, space) if goal.depth else _begin_pass(layout, space, load_state(states, goal.done))
        )
        if status == FAILED:
            goal.depth = 0
        elif status == PROVED:
            answers[goal.done] = space.frames[0].answer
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
