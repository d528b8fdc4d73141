"""Bounds on a move's value, from exact tables that hold only some of the marbles.

An extra marble never hurts its owner, in plies either. So a table without some of one player's marbles says
that this player does at least so well. And one with a *phantom*, a marble that cannot fall, in place of all
of them says that the player does no better.

A *miss* is a searched position that a table might have settled. A table is built once it has enough misses.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Int64s, Record, inline, subroutine
from ..native.status import GOING, NO_ROOM, PAST_HORIZON, PLANNED, STOPPED, TOO_DEAR, TOO_HARD
from ..rules.bits import as_word, count, mix, without_lowest
from ..rules.dangers import Dangers, dangers_at, safest_marble
from ..rules.layout import Layout
from ..tablebase.entries import DRAW, LOSS_NOW, WIN_NOW
from ..tablebase.exact_build import await_table, build_tables
from ..tablebase.format import MISSING, READY, Tables, search_buckets, stage_of, value_in
from ..tablebase.plan import REQUEST, Workspace, list_tables, place_tables
from .duel import Duel, they_hold, we_hold

SEARCH_INFO = np.dtype(
    [
        ("status", np.int64),  # once it is not GOING, the search unwinds and its values mean nothing
        ("first_slide", np.int64),  # threads start on different ones
        ("request", REQUEST),
        ("root", np.int64, 3),  # the mover's marbles, the other's, and the mover's seat
        ("nodes", np.int64),
        ("round", np.int64),  # see `distance_search._decide`
        ("is_clean", np.int64),
        ("killers", np.uint8, 256),  # for each beta, the slide that last reached it, in any state
    ]
)

# Tune these with `python -m benchmarks.tune constant`, on the workload `plies`.
_MOST_AGAINST_PHANTOM = 5
_TABLE_NODES_A_MISS = 26
"""A table is built once it has no more than this many nodes for each time that it was missed."""
_UNLIMITED = 2**60


class TableContext(NamedTuple):
    """The tables, and one thread's means to build more."""

    tables: Tables
    workspace: Workspace
    info: Annotated[Record, SEARCH_INFO]
    miss_counts: Int64s  # by a hash of a table: the nodes that were searched for want of it
    signals: Int64s


class BoundTables(NamedTuple):
    """The tables that bound every slide which leaves these marbles standing. Any of them may be MISSING."""

    marbles: int
    phantom: int
    lower: int
    upper: int


@inline
def _ready(context: TableContext, own: int, others: int, seat: int) -> int:
    """A built table's number, or MISSING. `seat` is 1 if `own` are the higher seat's marbles."""
    table = search_buckets(context.tables, others if seat else own, own if seat else others)[1]
    return table if stage_of(context.tables, table) == READY else MISSING


@subroutine
def build_if_worthwhile(
    layout: Layout, context: TableContext, own: int, others: int, seat: int, build_limit: int
) -> int:
    """Build a table if that takes no more than `build_limit` nodes. Returns its number, or MISSING."""
    tables, info, plan = context.tables, context.info, context.workspace.plan
    if info.status != GOING:
        return MISSING
    request = info.request
    request.first, request.second = others if seat else own, own if seat else others
    nodes_left = plan.nodes_left
    request.build_limit = plan.nodes_left = min(build_limit, nodes_left)
    status = list_tables(layout, tables, context.workspace, request.first, request.second, context.signals)
    plan.nodes_left = nodes_left
    if status == PLANNED and plan.listed and place_tables(tables, context.workspace):
        if build_tables(layout, tables, context.workspace, context.signals) == PAST_HORIZON:
            info.status = TOO_HARD
        await_table(tables, as_word(context.workspace.todo[0]), context.signals)
    elif status == TOO_DEAR and build_limit == _UNLIMITED:  # There is no point in going on without it.
        plan.nodes_left = 0
    elif status not in (TOO_DEAR, STOPPED) and (status != PLANNED or plan.listed):
        info.status = NO_ROOM
    return _ready(context, own, others, seat)


@inline
def _largest(
    layout: Layout, context: TableContext, danger: Dangers, own: int, others: int, seat: int
) -> tuple[int, int]:
    """Take those of `own` that a built table allows, safest first. Returns that table, and those marbles."""
    largest, kept = MISSING, 0
    while own:
        marble = safest_marble(layout, danger, own)
        table, own = _ready(context, kept | marble, others, seat), own ^ marble
        if table != MISSING:
            largest, kept = table, kept | marble
    return largest, kept


@inline
def record_miss(
    layout: Layout, context: TableContext, danger: Dangers, own: int, others: int, seat: int
) -> None:
    """The search has shown that `own` are enough. Count that towards a table that might have shown it."""
    kept = _largest(layout, context, danger, own, others, seat)[1]
    if kept == own:
        return
    kept |= safest_marble(layout, danger, own ^ kept)
    miss_slot = mix(mix(0, kept), others) & (len(context.miss_counts) - 1)
    misses = context.miss_counts[miss_slot] = context.miss_counts[miss_slot] + 1
    if count(misses) == 1:  # It is tried at each power of two.
        build_if_worthwhile(layout, context, kept, others, seat, _TABLE_NODES_A_MISS * misses)


@inline
def _against_phantom(
    layout: Layout, context: TableContext, danger: Dangers, duel: Duel, seat: int, beta: int
) -> int:
    """The table in which the side that must win has the phantom. It is built whatever it costs."""
    mortals, seat = (duel.theirs, 1 - seat) if beta > DRAW else (duel.ours, seat)
    # The phantom lies on the lowest cell that can never open, which may be off the board.
    phantom = ~layout.mortal ^ without_lowest(~layout.mortal)
    if mortals & danger.lasting or not phantom:
        return MISSING
    kept = mortals if count(mortals) <= _MOST_AGAINST_PHANTOM else 0
    while count(kept) < min(count(mortals), _MOST_AGAINST_PHANTOM):
        kept |= safest_marble(layout, danger, mortals ^ kept)
    table = _ready(context, kept, phantom, seat)
    if table == MISSING:
        table = build_if_worthwhile(layout, context, kept, phantom, seat, _UNLIMITED)
    return table


@inline
def _nearest(
    layout: Layout, context: TableContext, danger: Dangers, duel: Duel, seat: int
) -> tuple[int, int]:
    """The built tables with the most of our marbles, and with the most of theirs."""
    whole = _ready(context, duel.ours, duel.theirs, seat)
    if whole != MISSING:
        return whole, whole
    return (
        _largest(layout, context, danger, duel.ours, duel.theirs, seat)[0],
        _largest(layout, context, danger, duel.theirs, duel.ours, 1 - seat)[0],
    )


@inline
def bound_tables_for(
    layout: Layout, context: TableContext, danger: Dangers, duel: Duel, seat: int, beta: int
) -> BoundTables:
    lower, upper = _nearest(layout, context, danger, duel, seat)
    phantom = _against_phantom(layout, context, danger, duel, seat, beta)
    return BoundTables(duel.ours | duel.theirs, phantom, lower, upper)


@inline
def _read(context: TableContext, table: int, duel: Duel, seat: int, otherwise: int) -> int:
    if table == MISSING:
        return otherwise
    return value_in(context.tables, table, duel.setting, 1 - seat, duel.our_last, duel.their_last)


@inline
def bounds(
    layout: Layout, context: TableContext, bound_tables: BoundTables, duel: Duel, seat: int, beta: int
) -> tuple[int, int]:
    """The least and the most that our last slide is worth.

    `bound_tables` is from before that slide. It stops looking once both lie on one side of `beta`.
    """
    own, others = duel.ours, duel.theirs
    if not (own and others):
        return (LOSS_NOW, LOSS_NOW) if others else (WIN_NOW, WIN_NOW)
    marbles, phantom, lower, upper = bound_tables
    danger = dangers_at(layout, duel.setting, duel.our_last)
    if own | others != marbles:
        phantom = _against_phantom(layout, context, danger, duel, seat, beta)
    least = DRAW if we_hold(layout, duel, False) else LOSS_NOW + 1
    most = DRAW if they_hold(layout, duel, False) else WIN_NOW - 1
    if beta > DRAW:
        most = min(most, _read(context, phantom, duel, seat, most))
    else:
        least = max(least, _read(context, phantom, duel, seat, least))
    if least < beta <= most:
        if own | others != marbles:
            lower, upper = _nearest(layout, context, danger, duel, seat)
        least = max(least, _read(context, lower, duel, seat, least))
        most = min(most, _read(context, upper, duel, seat, most))
    return least, most
