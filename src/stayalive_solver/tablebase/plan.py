"""Plans a table before it is built: lists it and all that lie below it, sizes them, and places them.

So no time goes on tables that cannot fit. This also holds how a compiled search asks for room.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Int32s, Int64s, Record, UInt8s, UInt32s, compiled, inline
from ..native.lanes import WORDS
from ..native.signals import acquire, release, should_stop, write_shared
from ..native.status import NEEDS_HEADERS, NEEDS_TODO, PLANNED, STOPPED, TOO_BIG, TOO_DEAR
from ..rules.bits import count, lowest, next_subset, without_lowest
from ..rules.layout import LOW_BITS, SIDE, SLIDERS, Layout
from ..rules.rules import crossing_holes, in_rows, notch_of
from ..rules.symmetry import can_always_pass, next_setting, significant_bits
from .entries import NODE_WORDS
from .format import LISTED, MISSING, PLACED, READY, Tables, search_buckets, stage_of

MOST_LINKS = 2 * SLIDERS + 1
NODE_WORDS_A_SETTING = 2 * NODE_WORDS
BYTES_A_SETTING = 4 + 4 + 2 * 4 * MOST_LINKS + 2 + 8 + 8 + 4

REQUEST = np.dtype(
    [
        ("words", np.int64),  # Room for an outcome table, which the search then builds. Or else 0, and:
        ("first", np.int64),  # The two seats' marbles in an exact table that is to be built for the search.
        ("second", np.int64),
        ("build_limit", np.int64),  # The most nodes that this table is worth, or 0 for any number.
    ]
)

PLAN = np.dtype(
    [
        ("listed", np.int64),  # how many unbuilt tables are in `todo`
        ("words", np.int64),  # the words that those without a place need
        ("largest", np.int64),  # the most settings in one of them
        ("nodes", np.int64),  # the nodes in all of them
        ("most_words", np.int64),
        ("nodes_left", np.int64),  # placing tables counts it down, and so does a search that asks for them
        ("nodes_at", np.int64),  # where in the arena this thread works nodes out, all 16 entries of each
        ("generation", np.int64),  # the arena's generation when this thread was given that place
    ]
)


class Scratch(NamedTuple):
    """Nodes are numbered mover by mover, in the order of their settings."""

    nodes_at: int  # the plan's, while building
    settings: UInt32s
    merged: Int32s  # each setting's place among the merged ones
    links: UInt32s  # for each node and slide, the arena word that values it
    stale: UInt8s  # for each node, whether to work it out again; one more takes stray marks
    queue: Int64s
    dropped: Int64s
    ranks: UInt32s  # of the settings that have a second slide to link
    sliders: UInt8s  # the slider of each link
    children: Int32s  # by the marbles that a slide drops from its line, the table that it leads to


class Workspace(NamedTuple):
    plan: Annotated[Record, PLAN]
    todo: Int32s  # table numbers, the one that was asked for first
    scratch: Scratch


_ROW_BITS = 0xFFFF


@inline
def distinct_notches(significant: int, slider: int) -> int:
    """How many notches of a slider differ."""
    return count(notch_of(significant, slider)) + 1


@inline
def next_rows(significant: int, rows: int) -> int:
    return next_setting(significant & _ROW_BITS, rows)


@inline
def _always_holed(layout: Layout, slider: int) -> int:
    """The cells where the layer that crosses a slider shows a hole at every notch."""
    cells = layout.cells
    for notch in range(3):
        cells &= crossing_holes(layout, notch * LOW_BITS, slider)
    return cells


@inline
def column_settings(layout: Layout, exposed: int, significant: int) -> int:
    """In how many ways the columns can hold up the marbles that the rows expose. Each is on its own."""
    ways, columns = int(not exposed & _always_holed(layout, 0)), significant & LOW_BITS & ~_ROW_BITS
    while columns and ways:
        column, columns, safe = lowest(columns) >> 1, without_lowest(columns), 0
        for notch in range(3):
            safe += (notch < distinct_notches(significant, column)) & (
                exposed & layout.holes[column, notch] == 0
            )
        ways *= safe
    return ways


@inline
def _count_settings(layout: Layout, marbles: int, significant: int) -> int:
    total = rows = 0
    while True:
        total += column_settings(layout, marbles & in_rows(layout.holes_now, rows), significant)
        rows = next_rows(significant, rows)
        if not rows:
            return total


@inline
def _describe(layout: Layout, header: Record) -> None:
    """Lay a table out from word 0."""
    marbles = header.first | header.second
    significant = header.significant = significant_bits(layout, marbles)
    header.settings = _count_settings(layout, marbles, significant)
    header.marbles, header.listing, header.stage[0] = count(marbles), 0, LISTED
    merged = 1
    for slider in range(SLIDERS - 1, -1, -1):
        # Rows change slowest, in the order of `next_rows`.
        ordered = slider if slider >= SIDE else SIDE - 1 - slider
        header.strides[ordered] = merged
        merged *= distinct_notches(significant, ordered)
    slots = shared = int(can_always_pass(layout, significant))
    for slider in range(SLIDERS):
        has_own_slot = notch_of(significant if shared else layout.slides, slider) != 0
        header.slots[slider] = slots if has_own_slot else 0
        slots += has_own_slot
    header.index_at, header.entries_at = 0, (merged + 31) // 32
    header.words = header.entries_at + 2 * slots * header.settings


@inline
def _list(layout: Layout, tables: Tables, workspace: Workspace, first: int, second: int) -> int:
    """Add a table to the plan, unless it is built or already there."""
    plan, usage = workspace.plan, tables.usage
    if not (first and second):
        return PLANNED
    bucket, table = search_buckets(tables, first, second)
    if table == MISSING:
        table = usage.tables
        if table == len(tables.headers):
            return NEEDS_HEADERS
        tables.headers[table].first, tables.headers[table].second = first, second
        _describe(layout, tables.headers[table])
        write_shared(tables.buckets, bucket, table)
        usage.tables += 1
    header, stage = tables.headers[table], stage_of(tables, table)
    if header.listing != usage.listings and stage != READY:
        if plan.listed == len(workspace.todo):
            return NEEDS_TODO
        workspace.todo[plan.listed] = table
        plan.listed, plan.largest = plan.listed + 1, max(plan.largest, header.settings)
        plan.nodes += 2 * header.settings
        plan.words += header.words * (stage == LISTED)
    header.listing = usage.listings
    return PLANNED


@inline
def _list_children(layout: Layout, tables: Tables, workspace: Workspace, first: int, second: int) -> int:
    """List what is left after each set of marbles that one slide could drop."""
    for slider in range(SLIDERS):
        marbles = (first | second) & layout.line[slider] & layout.mortal
        if not marbles:
            continue
        always_exposed = _always_holed(layout, slider)
        for before, after in ((0, 1), (1, 0), (1, 2), (2, 1)):
            at_risk = marbles & layout.holes[slider, after] & ~layout.holes[slider, before]
            certain = at_risk & always_exposed
            optional = chosen = at_risk ^ certain
            while certain | chosen:
                status = _list(
                    layout, tables, workspace, first & ~(certain | chosen), second & ~(certain | chosen)
                )
                if status != PLANNED:
                    return status
                if not chosen:
                    break
                chosen = next_subset(chosen, optional)
    return PLANNED


@compiled
def list_tables(
    layout: Layout, tables: Tables, workspace: Workspace, first: int, second: int, signals: Int64s
) -> int:
    """Plan a table and all below it that are not built."""
    plan, expanded = workspace.plan, 0
    plan.listed = plan.words = plan.largest = plan.nodes = 0
    acquire(tables.usage.lock)
    tables.usage.listings += 1
    status = _list(layout, tables, workspace, first, second)
    while status == PLANNED and expanded < plan.listed:
        header, expanded = tables.headers[workspace.todo[expanded]], expanded + 1
        if plan.nodes > plan.nodes_left:  # first, since a search goes on without such a table
            status = TOO_DEAR
        elif plan.words > plan.most_words:
            status = TOO_BIG
        elif should_stop(signals):
            status = STOPPED
        else:
            status = _list_children(layout, tables, workspace, header.first, header.second)
    release(tables.usage.lock)
    return status


@compiled
def place_tables(tables: Tables, workspace: Workspace) -> bool:
    """Give the planned tables and the thread's working nodes their parts of the arena, if all fit."""
    plan, usage, settings = workspace.plan, tables.usage, len(workspace.scratch.settings)
    acquire(usage.lock)
    ceiling = usage.ceiling
    if plan.generation != usage.generation:
        ceiling -= NODE_WORDS_A_SETTING * settings
        ceiling -= (ceiling - usage.alignment) % WORDS
    fits = plan.largest <= settings and usage.floor + plan.words <= ceiling
    if fits and plan.generation != usage.generation:
        plan.generation, plan.nodes_at, usage.ceiling = usage.generation, ceiling, ceiling
    for place in range(plan.listed if fits else 0):
        header = tables.headers[workspace.todo[place]]
        if header.stage[0] == LISTED:
            header.index_at, header.entries_at = usage.floor, usage.floor + header.entries_at
            usage.floor += header.words
            write_shared(header.stage, 0, PLACED)
    plan.nodes_left -= plan.nodes * fits
    release(usage.lock)
    return fits
