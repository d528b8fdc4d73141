"""Finds the exact value of every slide, plies and all, with only a small part of the tables.

It is alpha-beta with a null window: is the mover's best move worth at least `beta`? Values are the bytes of
`tablebase/entries.py`. Here our side of a `Duel` is the player to move, and `seat` is 1 if that is the
higher of the two seats.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..engines.evaluation import strength
from ..native.jit import Array, Int64s, compiled, inline, subroutine
from ..native.signals import read_shared, report_work, should_stop, write_shared
from ..native.status import FAILED, GOING, PAUSED, PROVED, TOO_HARD
from ..rules.bits import as_word, count, insert_sorted, lowest, without_lowest
from ..rules.dangers import dangers_at, slides_dropping
from ..rules.layout import SLIDERS, Layout
from ..rules.rules import NO_LAST_MOVE, State, Words, notch_of
from ..rules.symmetry import can_always_pass, distinct_slides
from ..tablebase.entries import DRAW, DRAWN_LINE, LOSS_NOW, NO_VALUE, WIN_NOW, one_ply_earlier
from .bounds import TableContext, bound_tables_for, bounds, build_if_worthwhile, record_miss
from .duel import Duel, after_our_slide, movers_duel, our_slides, significant_in, they_hold, turned, we_hold
from .transpositions import MISS, Key, prefetch_transposition, probe_transposition, store_transposition

DEEPEST = 192
SLIDES = 2 * SLIDERS
_ROUNDS_APART = 1024
"""Each thread numbers its rounds from its own number, in steps of this, so no two share one."""

LONGEST = 100
"""Wins of more plies are left to the tables, which notice when a byte cannot count them."""
_LAST_ROUND = 2**31
_UNKNOWN = LOSS_NOW | WIN_NOW << 8 | SLIDES << 16
"""The transposition table holds a byte each for the least value, the most, and the last best slide."""
_REPORTED = 2**8
_ROOT_TABLE_NODES_A_NODE = 6
"""Once the search has cost about as much as all of the position's tables would, they are built."""

# Tune these with `python -m benchmarks.tune constant`, on the workload `plies`.
_PLIES_BEFORE_ASKING_FOR_ANY_WIN = 40
"""With no win in so many plies, the question becomes whether there is any."""
_ATTACKING_PLY_BONUS = 150
_DEFENDING_PLY_BONUS = 30
_DROP_BONUS = 250
_KILLER_BONUS = 200
_TABLE_MOVE_BONUS = 2**20
"""What they add to a slide's ordering score, in the units of the evaluation."""


class DistanceSearch(NamedTuple):
    context: TableContext
    transpositions: Int64s
    tries: Annotated[Array, np.int32, 2]  # for each depth, the slides left to search, best first
    room_wanted: Int64s  # one word, which is set while a thread waits to make room for a table


@inline
def _key(layout: Layout, duel: Duel, significant: int, question: int) -> Key:
    """Where there is always a pass, a lock on an idle slider is no lock."""
    own, theirs = duel.our_last, duel.their_last
    if can_always_pass(layout, significant):
        own = own if notch_of(significant, own >> 1) else NO_LAST_MOVE
        theirs = theirs if notch_of(significant, theirs >> 1) else NO_LAST_MOVE
    return duel.ours, duel.theirs, duel.setting & significant | own << 32 | theirs << 40 | question << 48


@inline
def _is_outcome_only(beta: int) -> bool:
    """Whether the question is about the outcome alone, so that no number of plies ends the search."""
    return DRAW <= beta <= DRAW + 1


@inline
def _beta_of_reply(beta: int) -> int:
    """What the best reply must be worth, for a move to be worth less than `beta`.

    Values mirror about DRAW, and a win or a loss is one ply nearer after the move.
    """
    return 2 * DRAW + 1 - beta - (beta > DRAW + 1) + (beta < DRAW)


@inline
def _count_node(layout: Layout, search: DistanceSearch, depth: int) -> bool:
    """Count a node, and return whether the search may go on."""
    context, info = search.context, search.context.info
    info.nodes += 1
    context.workspace.plan.nodes_left -= context.workspace.plan.nodes_left > 0
    if not info.nodes % _REPORTED:
        report_work(context.signals, _REPORTED)
        if count(info.nodes) == 1:
            build_limit = _ROOT_TABLE_NODES_A_NODE * info.nodes
            build_if_worthwhile(layout, context, info.root[0], info.root[1], info.root[2], build_limit)
    must_pause = should_stop(context.signals) or context.workspace.plan.nodes_left <= 0
    if info.status == GOING and (must_pause or read_shared(search.room_wanted, 0)):
        info.status = PAUSED
    if depth == DEEPEST:  # a later round, with more tables, will be shallower
        info.is_clean = 0
        return False
    return info.status == GOING


@inline
def _ordering_score(layout: Layout, child: Duel, beta: int) -> int:
    """Harm to the opponent counts for more than safety, and most of all for a player who is holding out."""
    danger = dangers_at(layout, child.setting, child.our_last)
    threat = strength(layout, danger, child.theirs, True)
    return strength(layout, danger, child.ours, False) - (2 if beta > DRAW else 4) * threat


@inline
def _bound_slides(
    layout: Layout,
    search: DistanceSearch,
    duel: Duel,
    seat: int,
    beta: int,
    depth: int,
    significant: int,
    table_move: int,
) -> tuple[int, int, int]:
    """Bound each slide. Returns the best value among the settled ones, its slide, and how many are left."""
    moves, best, left = distinct_slides(layout, our_slides(layout, duel), significant), NO_VALUE, 0
    urgent = moves & (slides_dropping(layout, duel.setting, duel.theirs) | 1 << table_move)
    bound_tables = bound_tables_for(
        layout, search.context, dangers_at(layout, duel.setting, duel.their_last), duel, seat, beta
    )
    while moves:
        move = lowest(urgent if urgent else moves)
        urgent, moves = without_lowest(urgent), moves ^ 1 << move
        child = after_our_slide(layout, duel, move)
        least, most = bounds(layout, search.context, bound_tables, child, seat, beta)
        if least >= beta:
            return least, move, 0
        if most < beta:
            best = max(best, most)
            continue
        if beta == DRAW and _was_met(layout, search, turned(child), _beta_of_reply(beta)):
            return DRAW, move, 0
        prefetch_transposition(
            search.transpositions, _key(layout, turned(child), significant_in(layout, child), 0)
        )
        ordering_score = (
            _ordering_score(layout, child, beta)
            + (_ATTACKING_PLY_BONUS * most if beta > DRAW else _DEFENDING_PLY_BONUS * least)
            + _DROP_BONUS * (child.theirs != duel.theirs)
            + _KILLER_BONUS * (move == search.context.info.killers[beta])
            + _TABLE_MOVE_BONUS * (move == table_move)
        )
        insert_sorted(search.tries[depth], left, 32 * -ordering_score + move)
        left += 1
    return best, table_move, left


@inline
def _mark(layout: Layout, search: DistanceSearch, duel: Duel, beta: int) -> Key:
    """The key of the last round that met a state. It differs by thread, so theirs seldom clash."""
    return _key(layout, duel, significant_in(layout, duel), beta | (search.context.info.round & 0x7F) << 8)


@inline
def _was_met(layout: Layout, search: DistanceSearch, duel: Duel, beta: int) -> bool:
    return (
        probe_transposition(search.transpositions, _mark(layout, search, duel, beta))
        == search.context.info.round
    )


@subroutine
def _null_window_search(
    layout: Layout, search: DistanceSearch, duel: Duel, seat: int, beta: int, depth: int
) -> int:
    """At least `beta`: a value that the best slide reaches. Less: a value that no slide passes."""
    info, significant = search.context.info, significant_in(layout, duel)
    key = _key(layout, duel, significant, 0)
    fact = probe_transposition(search.transpositions, key)
    fact = _UNKNOWN if fact == MISS else fact
    least, most = fact & 0xFF, (fact >> 8) & 0xFF
    if least >= beta or most < beta:
        return least if least >= beta else most
    if not _count_node(layout, search, depth):
        return DRAW
    if _is_outcome_only(beta):
        if _was_met(layout, search, duel, beta):
            return DRAW
        store_transposition(search.transpositions, _mark(layout, search, duel, beta), info.round)
    best, table_move, left = _bound_slides(layout, search, duel, seat, beta, depth, significant, fact >> 16)
    for place in range(left):
        move = as_word(search.tries[depth, place]) & 31
        child = turned(after_our_slide(layout, duel, move))
        reply = _null_window_search(layout, search, child, 1 - seat, _beta_of_reply(beta), depth + 1)
        best = max(best, one_ply_earlier(reply))
        if best >= beta or info.status != GOING:
            table_move = move
            break
    if info.status != GOING:
        return DRAW
    is_reached, is_won = best >= beta, (best >= beta) == (beta > DRAW)
    if is_won or not _is_outcome_only(beta):
        least, most = (best, most) if is_reached else (least, best)
    else:
        best = DRAW  # it may rest on a state that is yet to fail
    if is_reached:
        info.killers[beta] = table_move
    info.is_clean &= not (is_won and _is_outcome_only(beta))
    store_transposition(search.transpositions, key, least | most << 8 | table_move << 16)
    own, others = (duel.ours, duel.theirs) if is_reached else (duel.theirs, duel.ours)
    danger = dangers_at(layout, duel.setting, duel.their_last)
    record_miss(layout, search.context, danger, own, others, seat if is_reached else 1 - seat)
    return best


@subroutine
def _decide(layout: Layout, search: DistanceSearch, duel: Duel, seat: int, beta: int) -> int:
    """`_null_window_search`, made safe for a question about the outcome alone.

    There, a state that the search meets again is taken to be no win. That proves it only after a *clean*
    round, in which none of the states turned out to be one: then the defence has an answer to everything, for
    ever.
    """
    info = search.context.info
    while info.round < _LAST_ROUND:
        if not info.is_clean:
            info.round, info.is_clean = info.round + _ROUNDS_APART, 1
        value = _null_window_search(layout, search, duel, seat, beta, 0)
        if info.is_clean or info.status != GOING or (value >= beta) == (beta > DRAW):
            return value
    info.status = TOO_HARD
    return DRAW


@subroutine
def _value(layout: Layout, search: DistanceSearch, duel: Duel, seat: int, least: int, most: int) -> int:
    """The value of the mover's best slide, which is taken to lie from `least` to `most`.

    It asks for ever longer wins, for the two players in turn.
    """
    info = search.context.info
    if we_hold(layout, duel, True):
        least = min(max(least, DRAW), most)
    if they_hold(layout, duel, True):
        most = max(min(most, DRAW), least)
    while least < most and info.status == GOING:
        is_for_mover = most > DRAW and (least >= DRAW or 2 * DRAW - most <= least)
        beta, plies = (most, 2 * DRAW - most) if is_for_mover else (least + 1, least)
        if plies > _PLIES_BEFORE_ASKING_FOR_ANY_WIN and least <= DRAW <= most:
            beta = DRAW + is_for_mover
        value = _decide(layout, search, duel, seat, beta)
        least, most = (min(value, most), most) if value >= beta else (least, max(value, least))
        if plies > LONGEST and not _is_outcome_only(beta):
            info.status = TOO_HARD
    if least != DRAW and abs(least - DRAW) < DRAW - LONGEST and info.status == GOING:
        info.status = TOO_HARD
    return least


@inline
def _slide_value(
    layout: Layout, search: DistanceSearch, duel: Duel, seat: int, move: int, least: int, most: int
) -> int:
    """`least` and `most` are for the best reply."""
    child = after_our_slide(layout, duel, move)
    if not (child.ours and child.theirs):
        return LOSS_NOW if child.theirs else WIN_NOW
    return one_ply_earlier(_value(layout, search, turned(child), 1 - seat, least, most))


@inline
def _follow(layout: Layout, search: DistanceSearch, duel: Duel, seat: int, value: int, line: Array) -> None:
    """Write the first of the best slides for each ply, as the tables would, as far as `line` has room."""
    for ply in range(min(len(line), DRAWN_LINE if value == DRAW else min(value, 2 * DRAW - value))):
        moves, reply = our_slides(layout, duel), _beta_of_reply(value) - 1
        most = WIN_NOW if value == DRAW else min(WIN_NOW, reply + 1)
        while without_lowest(moves) and search.context.info.status == GOING:
            if _slide_value(layout, search, duel, seat, lowest(moves), reply, most) == value:
                break
            moves = without_lowest(moves)
        line[ply] = lowest(moves)
        duel, seat, value = turned(after_our_slide(layout, duel, lowest(moves))), 1 - seat, reply


@inline
def _begin(search: DistanceSearch, state: State) -> tuple[Duel, int]:
    """Make a state the root. Its count of nodes goes on if it was the root before."""
    info = search.context.info
    duel = movers_duel(state)
    seat = as_word(state.turn != lowest(state.alive))
    if (info.root[0], info.root[1]) != (duel.ours, duel.theirs):
        info.nodes = 0
    info.root[0], info.root[1], info.root[2] = duel.ours, duel.theirs, seat
    if info.status != GOING:  # A round that was cut short proves nothing.
        info.is_clean = 0
    info.status = GOING
    return duel, seat


@subroutine
def wins_within(layout: Layout, search: DistanceSearch, state: State, winner: int, plies: int) -> int:
    """PROVED if that seat can force a win so soon, FAILED if it cannot, or why the search was cut short."""
    duel, seat = _begin(search, state)
    is_mover = winner == state.turn
    beta = 2 * DRAW - plies if is_mover else plies + 1
    is_reached = _decide(layout, search, duel, seat, beta) >= beta
    if search.context.info.status != GOING:
        return search.context.info.status
    return PROVED if is_reached == is_mover else FAILED


@compiled
def search_distances(
    layout: Layout, search: DistanceSearch, words: Words, values: Int64s, line: Int64s
) -> int:
    """Return the best slide's value, and write the best line. They count only if `info.status` is then GOING.

    Unless `values` is empty, it first fills in those of the slides that no other thread has.
    """
    duel, seat = _begin(search, State(*words))
    info = search.context.info
    best = NO_VALUE
    for step in range(len(values)):
        move = (info.first_slide + step) % SLIDES
        if (our_slides(layout, duel) >> move) & 1 and read_shared(values, move) == NO_VALUE:
            value = _slide_value(layout, search, duel, seat, move, LOSS_NOW, WIN_NOW)
            if info.status == GOING:
                write_shared(values, move, value)
        best = max(best, read_shared(values, move))
    best = best if len(values) else _value(layout, search, duel, seat, LOSS_NOW, WIN_NOW)
    if info.status == GOING:
        _follow(layout, search, duel, seat, best, line)
    return best
