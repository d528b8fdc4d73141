"""Proves that one of two sliding players wins, without the tables of the largest sets of marbles.

The attacker tries only its most promising slides, and the defender all of them, down to where outcome
tables take over. So success is a proof, and failure says nothing. The search is repeated at rising *levels*,
each of which admits slides that score less, since a line that only looks good is dear to give up.

Two things that can only help the defender keep the proof small:

- An extra marble never hurts its owner, so an attacker who is well ahead gives up the spare ones.
- The defender is excused from rule 7, so that more positions transpose.

A *holding* search shows in the same way that the attacker does not lose. It ends in holding tables, and
wherever the attacker holds a fortress. Two of them prove a draw.

The nodes that are searched for want of a table are its *misses*. It is built once it has enough of them.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..engines.evaluation import ON_MOVE, features
from ..native.jit import Array, Int64Rows, Int64s, Record, compiled, inline, subroutine
from ..native.signals import read_shared, should_stop
from ..native.status import BUILT, FAILED, NO_ROOM, PAUSED, PROVED, TOO_BIG, TOO_HARD, UNDECIDED
from ..rules.bits import as_word, count, insert_sorted, lowest, mix, weighted_sum, without_lowest
from ..rules.dangers import Dangers, dangers_at, safest_marble, slides_dropping
from ..rules.layout import Layout
from ..rules.rules import NO_LAST_MOVE, NO_MOVE, NOBODY, State, is_over, load_state, winner_of
from ..rules.symmetry import distinct_slides
from ..tablebase.blocks import MOST_MARBLES, Blocks
from ..tablebase.format import MISSING, Tables
from ..tablebase.outcome_build import build_outcomes
from ..tablebase.outcomes import find_outcomes, is_lost
from ..tablebase.plan import REQUEST
from .duel import (
    LEMMA,
    Duel,
    after_our_slide,
    after_their_slide,
    duel_of,
    keeping_slide,
    movers_duel,
    our_slides,
    significant_in,
    their_slides,
    they_hold,
    we_hold,
)
from .transpositions import MISS, probe_transposition, store_transposition

# Tune these with `python -m benchmarks.tune constant`, on the workloads `starts` and `outcomes`.
_ENOUGH = -100
"""The score with which a table is worth asking, or a slide that drops a marble is tried first."""
_FIRST_FLOOR = 50
_FLOOR_STEP = 55
"""The attacker tries no slide that scores less than the floor, which falls by this much at each level."""
_WIDTH = 6
_QUIET_MOVES = 2
_LEVELS_A_QUIET_MOVE = 3
"""How many slides it tries, and how many it may make running that drop nothing: one more every few levels."""
_FIRST_HOLDING_LEVEL = 2
"""Draws are rare where nobody holds a fortress, so there the search for one starts late."""
_TABLE_TRIES = 4
_KILLERS = 4
_BLOCKS_A_NODE = 3

SEARCH_INFO = np.dtype(
    [
        ("attacker", np.int64),
        ("is_holding", np.int64),  # whether a draw will do
        ("answer", np.int64),  # out of `prove_either`: the mover's slide, or NO_MOVE if it loses
        ("first_level", np.int64),
        ("last_level", np.int64),
        ("level", np.int64),
        ("allowance", np.int64),  # the nodes for one position
        ("must_drop", np.int64),  # whether the attacker's first slide must drop a marble
        ("thresholds", np.int64, MOST_MARBLES + 1),  # by marbles: the nodes to spend on doing without a table
        ("build_limit", np.int64),  # the blocks that may then be built, besides some for each miss
        ("request", REQUEST),
        ("most_marbles", np.int64),  # in a table
        ("most_work", np.int64),  # nodes and blocks together
        ("nodes", np.int64),
        ("blocks", np.int64),
        ("deadline", np.int64),  # the count of nodes at which the allowance ends
        ("miss_slot", np.int64),  # out of `_ask_tables`: where the missed table is counted, or -1
        ("kept", np.int64),  # and the attacker's marbles in the last table that it wanted
        ("wanted", np.int64),  # the number of marbles in that table
        ("logged", np.int64),
        ("done", np.int64),  # how many of `prove_each`'s states have been tried
        ("killers", np.int64, (_KILLERS, 2)),  # the last slides that tables showed to win, with `kept`
    ]
)
FRAME = np.dtype(
    [
        ("lemma", LEMMA),
        ("replies", np.int32, 32),  # still to be answered, as 32 × the score + the move, lowest first
        ("tries", np.int32, 32),  # the attacker's slides, likewise, by the defender's score
    ]
)
_FEATURES = 2 * len(ON_MOVE) + 5
WEIGHTS = np.dtype([("slides", np.int64, (2, _FEATURES)), ("tables", np.int64, (2, _FEATURES))])
"""Each is by `is_holding`, and then by feature. `search_weights.py` has the numbers."""
DEEPEST = 64
_WON = 1


class OutcomeSearch(NamedTuple):
    tables: Tables
    work: Blocks
    info: Annotated[Record, SEARCH_INFO]
    weights: Annotated[Record, WEIGHTS]
    transpositions: Int64s
    miss_counts: Int64s  # by a hash of a table: the nodes that were spent for want of it
    frames: Annotated[Array, FRAME]
    log: Annotated[Array, LEMMA]  # For `verify`. Otherwise it is empty.
    signals: Int64s
    room_wanted: Int64s  # one word, which is set while a thread waits to make room for a table


@inline
def _build_if_worthwhile(layout: Layout, search: OutcomeSearch, attackers: int, defenders: int) -> int:
    """PROVED if the table is now there, and UNDECIDED if it has not been missed enough yet."""
    info, small = search.info, search.work.small
    small.is_holding = info.is_holding
    info.miss_slot = mix(mix(info.is_holding, attackers), defenders) & (len(search.miss_counts) - 1)
    info.wanted = count(attackers | defenders)
    misses = search.miss_counts[info.miss_slot]
    if misses < info.thresholds[info.wanted]:
        return UNDECIDED
    build_limit = small.build_limit = min(
        misses * _BLOCKS_A_NODE + info.build_limit, info.most_work - info.nodes - info.blocks
    )
    status = build_outcomes(layout, search.tables, search.work, attackers, defenders)
    info.blocks += build_limit - small.build_limit
    if status == NO_ROOM:
        info.request.words = small.words
        return NO_ROOM
    search.miss_counts[info.miss_slot] = -info.build_limit if status == TOO_BIG else 0
    return PROVED if status == BUILT else UNDECIDED


@inline
def _is_lost(tables: Tables, table: int, duel: Duel) -> bool:
    header = tables.headers[table]
    return is_lost(tables.arena, header, duel.setting, duel.our_last, duel.their_last)


@inline
def _is_done(layout: Layout, info: Record, duel: Duel) -> bool:
    """Whether the attacker has its way, just after its slide."""
    return not duel.theirs or (info.is_holding != 0 and we_hold(layout, duel, False))


@inline
def _features(
    layout: Layout, danger: Dangers, ours: int, theirs: int, fallen: tuple[int, int]
) -> tuple[int, ...]:
    """With the defender to move. `fallen` has the marbles of each side that the last slide dropped."""
    more = count(ours & danger.now), count(theirs & danger.now), 1, int(fallen[0] != 0), int(fallen[1] != 0)
    return (*features(layout, danger, ours), *features(layout, danger, theirs), *more)


@inline
def _slide_score(layout: Layout, search: OutcomeSearch, duel: Duel, child: Duel) -> int:
    """The higher it is, the sooner a proof is likely to come after the attacker's slide."""
    danger = dangers_at(layout, child.setting, child.our_last)
    fallen = duel.ours ^ child.ours, duel.theirs ^ child.theirs
    terms = _features(layout, danger, child.ours, child.theirs, fallen)
    return weighted_sum(terms, search.weights.slides[search.info.is_holding])


@inline
def _looks_enough(layout: Layout, search: OutcomeSearch, danger: Dangers, kept: int, defenders: int) -> bool:
    """Whether the attacker is likely to get its way with only these of its marbles."""
    terms = _features(layout, danger, kept, defenders, (0, 0))
    return weighted_sum(terms, search.weights.tables[search.info.is_holding]) >= _ENOUGH


@subroutine
def _ask_tables(layout: Layout, search: OutcomeSearch, duel: Duel) -> int:
    """With the defender to move. The attacker keeps its safest marbles, and as few as look enough."""
    info, tables, kept = search.info, search.tables, 0
    if _is_done(layout, info, duel):
        return PROVED
    danger = dangers_at(layout, duel.setting, duel.our_last)
    info.miss_slot = -1
    while kept != duel.ours and count(kept | duel.theirs) < info.most_marbles:
        kept |= safest_marble(layout, danger, duel.ours ^ kept)
        if kept != duel.ours and not _looks_enough(layout, search, danger, kept, duel.theirs):
            continue
        table = find_outcomes(tables, kept, duel.theirs, info.is_holding)
        if table == MISSING:
            result = _build_if_worthwhile(layout, search, kept, duel.theirs)
            if result != PROVED:
                return result
            table = find_outcomes(tables, kept, duel.theirs, info.is_holding)
            info.miss_slot = -1
        info.kept = kept
        if _is_lost(tables, table, duel):
            return PROVED
        if kept == duel.ours:
            return FAILED
    return UNDECIDED


@subroutine
def _rank_attacks(
    layout: Layout, search: OutcomeSearch, frame: Record, duel: Duel, moves: int, floor: int
) -> int:
    """Fill the frame's `tries` with those of `moves` that reach the floor, and count them."""
    info = search.info
    listed = 0
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        child = after_our_slide(layout, duel, move)
        if _is_done(layout, info, child):
            frame.tries[0] = move
            return 1
        score = _slide_score(layout, search, duel, child)
        if child.ours and score >= floor and (info.is_holding or not they_hold(layout, child, False)):
            insert_sorted(frame.tries, listed, 32 * -score + move)
            listed += 1
    return listed


@inline
def _quiet_moves(level: int) -> int:
    return _QUIET_MOVES + level // _LEVELS_A_QUIET_MOVE


@inline
def _drops(layout: Layout, duel: Duel) -> int:
    return our_slides(layout, duel) & slides_dropping(layout, duel.setting, duel.theirs)


@inline
def _rank_all(layout: Layout, search: OutcomeSearch, frame: Record, duel: Duel, quiet_move_limit: int) -> int:
    moves = (
        distinct_slides(layout, our_slides(layout, duel), significant_in(layout, duel))
        if quiet_move_limit
        else _drops(layout, duel)
    )
    floor = _FIRST_FLOOR - _FLOOR_STEP * search.info.level
    return min(_WIDTH, _rank_attacks(layout, search, frame, duel, moves, floor))


@inline
def _promote(killers: Array, place: int, move: int, kept: int) -> None:
    """Put a killer first, in place of the one at `place`."""
    for later in range(place, 0, -1):
        killers[later, 0], killers[later, 1] = killers[later - 1, 0], killers[later - 1, 1]
    killers[0, 0], killers[0, 1] = move, kept


@inline
def _answer_by_killer(layout: Layout, search: OutcomeSearch, lemma: Record, duel: Duel, reply: int) -> bool:
    """Most replies change nothing that matters, so the last answer holds again, and by the same table."""
    tables, killers, legal = search.tables, search.info.killers, our_slides(layout, duel)
    for place in range(_KILLERS):
        move, kept = killers[place, 0], killers[place, 1]
        if not (kept and (legal >> move) & 1):
            continue
        child = after_our_slide(layout, duel, move)
        if kept & ~child.ours:
            continue
        table = find_outcomes(tables, kept, child.theirs, search.info.is_holding)
        if table != MISSING and _is_lost(tables, table, child):
            lemma.answers[reply], lemma.kept[reply] = move, kept
            _promote(killers, place, move, kept)
            return True
    return False


@inline
def _answer_from_tables(
    layout: Layout, search: OutcomeSearch, frame: Record, duel: Duel, reply: int, quiet_move_limit: int
) -> int:
    """Answer a reply by a slide that the tables say wins.

    If UNDECIDED, `tries` starts with the best slide.
    """
    search.info.nodes += 1
    if _answer_by_killer(layout, search, frame.lemma, duel, reply):
        return PROVED
    listed = _rank_attacks(layout, search, frame, duel, _drops(layout, duel), _ENOUGH)
    listed = listed if listed else _rank_all(layout, search, frame, duel, quiet_move_limit)
    for place in range(min(listed, _TABLE_TRIES)):
        move = as_word(frame.tries[place]) & 31
        result = _ask_tables(layout, search, after_our_slide(layout, duel, move))
        if result in (PROVED, NO_ROOM):
            frame.lemma.answers[reply], frame.lemma.kept[reply] = move, search.info.kept
            _promote(search.info.killers, _KILLERS - 1, move, search.info.kept)
            return result
    return UNDECIDED if listed else FAILED


@inline
def _answer_replies_from_tables(
    layout: Layout, search: OutcomeSearch, frame: Record, duel: Duel, quiet_move_limit: int
) -> tuple[int, int]:
    """UNDECIDED and how many replies are left in the frame, hardest first, unless one ends the matter."""
    replies, left = their_slides(layout, duel, significant_in(layout, duel)), 0
    urgent = replies & slides_dropping(layout, duel.setting, duel.ours)
    while replies:
        reply = lowest(urgent if urgent else replies)
        urgent, replies = without_lowest(urgent), replies ^ 1 << reply
        child = after_their_slide(layout, duel, reply)
        if not child.ours:
            return FAILED, 0
        result = (
            _answer_from_tables(layout, search, frame, child, reply, quiet_move_limit)
            if child.theirs
            else PROVED
        )
        if result == UNDECIDED:
            insert_sorted(frame.replies, left, 32 * -(as_word(frame.tries[0]) >> 5) + reply)
            left += 1
        elif result != PROVED:
            return result, 0
    return UNDECIDED, left


@inline
def _is_cut_short(search: OutcomeSearch) -> int:
    info = search.info
    if (
        should_stop(search.signals)
        or read_shared(search.room_wanted, 0)
        or info.nodes + info.blocks >= info.most_work
    ):
        return PAUSED
    return TOO_HARD if info.nodes > info.deadline else UNDECIDED


@inline
def _log(search: OutcomeSearch, lemma: Record, duel: Duel, is_attackers_turn: int) -> int:
    if not len(search.log):
        return PROVED
    if search.info.logged == len(search.log):
        return PAUSED
    lemma.setting, lemma.attackers, lemma.defenders, lemma.attacker_last = duel[:4]
    lemma.is_attackers_turn = is_attackers_turn
    lemma.defender_last = duel.their_last if is_attackers_turn else NO_LAST_MOVE
    search.log[search.info.logged] = lemma
    search.info.logged += 1
    return PROVED


@inline
def _try_tables(
    layout: Layout, search: OutcomeSearch, frame: Record, duel: Duel, reply: int, move: int
) -> int:
    """Note a slide as the answer to a reply, and say what the tables make of it."""
    result = _ask_tables(layout, search, after_our_slide(layout, duel, move))
    frame.lemma.answers[reply] = move
    frame.lemma.kept[reply] = search.info.kept if result == PROVED else 0
    return result


@subroutine
def _prove_win(
    layout: Layout,
    search: OutcomeSearch,
    duel: Duel,
    quiet_move_limit: int,
    depth: int,
    is_attackers_turn: int,
) -> int:
    """Answer every slide of the defender. Where the attacker starts, there is one answer, in place 0."""
    info, frame = search.info, search.frames[depth]
    # A stored failure says how hard the search tried, and holds for any search that would try no harder.
    failure = _WON + 1 + 16 * info.level + quiet_move_limit
    rest = duel.setting & significant_in(layout, duel) | duel.our_last << 32 | info.is_holding << 40
    key = duel.ours, duel.theirs, rest
    known = MISS if is_attackers_turn else probe_transposition(search.transpositions, key)
    if known == _WON:
        return PROVED
    if known >= failure or depth + 1 == DEEPEST:
        return FAILED

    result = _is_cut_short(search)
    unanswered = 1
    if result == UNDECIDED and not is_attackers_turn:
        result, unanswered = _answer_replies_from_tables(layout, search, frame, duel, quiet_move_limit)
    if result == UNDECIDED:
        result = PROVED

    waiting = 0
    while result == PROVED and waiting < unanswered:
        reply = 0 if is_attackers_turn else as_word(frame.replies[waiting]) & 31
        reached = duel if is_attackers_turn else after_their_slide(layout, duel, reply)
        waiting += 1
        result = FAILED
        for place in range(_rank_all(layout, search, frame, reached, quiet_move_limit)):
            move = as_word(frame.tries[place]) & 31
            result = _try_tables(layout, search, frame, reached, reply, move)
            if result == UNDECIDED:
                child = after_our_slide(layout, reached, move)
                has_dropped = child.theirs != reached.theirs
                quiet_moves_left = _quiet_moves(info.level) if has_dropped else quiet_move_limit - 1
                miss_slot = info.miss_slot
                nodes_before = info.nodes
                result = _prove_win(layout, search, child, quiet_moves_left, depth + 1, 0)
                if miss_slot >= 0:
                    search.miss_counts[miss_slot] += info.nodes - nodes_before
            if result != FAILED:
                break

    if result == PROVED:
        result = _log(search, frame.lemma, duel, is_attackers_turn)
    if result in (FAILED, PROVED) and not is_attackers_turn:
        store_transposition(search.transpositions, key, _WON if result == PROVED else failure)
    return result


@subroutine
def prove_sliding(layout: Layout, search: OutcomeSearch, state: State, attacker: int, is_holding: int) -> int:
    """For a state in which no fallen player's lock lingers."""
    info = search.info
    if is_over(state):
        return PROVED if winner_of(state) == attacker else FAILED
    duel = duel_of(state, attacker)
    is_attackers_turn = state.turn == attacker
    if not is_holding and they_hold(layout, duel, is_attackers_turn):
        return FAILED
    if is_holding and not is_attackers_turn and we_hold(layout, duel, False):
        return PROVED
    info.is_holding = is_holding
    info.deadline = info.nodes + info.allowance
    must_drop = info.must_drop and is_attackers_turn and not is_holding
    for level in range(info.first_level, info.last_level + 1):
        info.level = level
        quiet_move_limit = 0 if must_drop else _quiet_moves(level)
        result = _prove_win(layout, search, duel, quiet_move_limit, 0, as_word(is_attackers_turn))
        if result != FAILED:
            return FAILED if result == TOO_HARD else result
    return FAILED


@subroutine
def _try_level(layout: Layout, search: OutcomeSearch, state: State, attacker: int, is_holding: int) -> int:
    result = prove_sliding(layout, search, state, attacker, is_holding)
    if result == PROVED and attacker == state.turn:
        search.info.answer = search.frames[0].lemma.answers[0]
    return result


@inline
def _prove_at_level(layout: Layout, search: OutcomeSearch, state: State, safe: int) -> tuple[int, int]:
    """`safe` has a bit for each seat that is known not to lose. Returns the result, and those seats now."""
    info = search.info
    seats = state.turn, lowest(state.alive ^ 1 << state.turn)
    for seat in seats:
        if not safe & ~(1 << seat):
            info.attacker = seat
            result = _try_level(layout, search, state, seat, 0)
            if result != FAILED:
                return result, safe
    for seat in seats:
        if not (safe >> seat) & 1 and (safe or info.first_level >= _FIRST_HOLDING_LEVEL):
            result = _try_level(layout, search, state, seat, 1)
            if result == PROVED:
                safe |= 1 << seat
            elif result != FAILED:
                return result, safe
    info.attacker = NOBODY
    return PROVED if safe == state.alive else FAILED, safe


@inline
def prove_either(layout: Layout, search: OutcomeSearch, state: State) -> int:
    """Both seats try a level before either tries the next. `info.attacker` ends as the winner, or NOBODY."""
    info = search.info
    first_level, last_level = info.first_level, info.last_level
    info.answer = NO_MOVE
    duel = movers_duel(state)
    safe = state.alive ^ 1 << state.turn if they_hold(layout, duel, True) else 0
    if we_hold(layout, duel, True):
        safe |= 1 << state.turn
        info.answer = keeping_slide(layout, duel)
    result = FAILED
    for level in range(first_level, last_level + 1):
        if result == FAILED:
            info.first_level = info.last_level = level
            result, safe = _prove_at_level(layout, search, state, safe)
    info.first_level, info.last_level = first_level, last_level
    return result


@compiled
def prove_each(
    layout: Layout, search: OutcomeSearch, states: Int64Rows, attacker: int, is_holding: int
) -> int:
    """Try each state for the attacker, or for both seats if that is NOBODY.

    Returns the result of the last one, or else why it must be called again.
    """
    result = FAILED
    while search.info.done < len(states):
        state = load_state(states, search.info.done)
        if attacker == NOBODY:
            result = prove_either(layout, search, state)
        else:
            result = prove_sliding(layout, search, state, attacker, is_holding)
        if result not in (FAILED, PROVED):
            return result
        search.info.done += 1
    return result
