"""Fills tables: list the standing settings, link each slide to its child, and iterate to a fixed point.

Values start as draws, and a node is worked out again whenever an entry that it reads has changed.
What is still a draw when nothing changes is a proved draw.
"""

from typing import NamedTuple

import numpy as np

from ..native import lanes
from ..native.jit import Array, Int64s, Record, compiled, inline
from ..native.signals import replace_shared, report_work, should_stop, write_shared, yield_processor
from ..native.status import BUILT, GIVEN_UP, PAST_HORIZON
from ..rules.bits import as_word, count, lowest, next_subset, shift_right, wrapping_product
from ..rules.layout import SIDE, SLIDERS, Layout
from ..rules.rules import crossing_holes, in_rows, notch_of
from ..rules.symmetry import can_always_pass, idle_sliders
from . import entries
from .entries import NODE_WORDS
from .format import CLAIMED, PLACED, READY, Tables, entry_at, find, rank_of, stage_of
from .plan import Scratch, Workspace, column_settings, distinct_notches, next_rows

NO_PASS_AT = 0
"""The arena's first word is an entry that is worth nothing."""

_POLL_MASK = 0xFF
_WORTH_FINDING = 2
_COLUMN_TO_BYTE = 0x0102_0408_1020_4080


class _Shape(NamedTuple):
    """A node's links: one for a pass, one for each of `single` sliders, two for each of the others."""

    single: int
    links: int


@inline
def _list_settings(layout: Layout, arena: Array, header: Record, scratch: Scratch) -> None:
    marbles, listed, rows = header.first | header.second, 0, 0
    while True:
        exposed = marbles & in_rows(layout.holes_now, rows)
        if column_settings(layout, exposed, header.significant):
            size = 1
            scratch.settings[listed], scratch.merged[listed] = rows, lanes.weigh_notches(header.strides, rows)
            for column in range(SLIDERS - 1, SIDE - 1, -1):
                if notch_of(header.significant, column):
                    size = _multiply_out(layout, header, scratch, exposed, column, listed, size)
            listed += size
        rows = next_rows(header.significant, rows)
        if not rows:
            break
    _write_index(arena, header, scratch)


@inline
def _multiply_out(
    layout: Layout, header: Record, scratch: Scratch, exposed: int, column: int, start: int, size: int
) -> int:
    """Copy a run of settings once for each safe notch of a column. Returns the new length."""
    end, before = start, 0
    for notch in range(distinct_notches(header.significant, column)):
        if not exposed & layout.holes[column, notch]:
            source, step = max(start, end - size), notch - before
            for offset in range(size):
                scratch.settings[end + offset] = scratch.settings[source + offset] + (step << 2 * column)
                scratch.merged[end + offset] = scratch.merged[source + offset] + step * header.strides[column]
            end, before = end + size, notch
    return end - start


@inline
def _write_index(arena: Array, header: Record, scratch: Scratch) -> None:
    """Only words with a standing setting are ever read, so the others are left untouched."""
    word, previous = 0, -1
    for rank in range(header.settings):
        merged = scratch.merged[rank]
        word = (word if merged >> 5 == previous else rank << 32) | 1 << (merged & 31)
        previous = merged >> 5
        arena[header.index_at + previous] = word


@inline
def _order_links(layout: Layout, header: Record, scratch: Scratch) -> _Shape:
    has_pass = can_always_pass(layout, header.significant)
    scratch.sliders[0] = lowest(idle_sliders(layout, header.significant)) >> 1 if has_pass else SLIDERS
    links = 1
    for slider in range(SLIDERS):
        if (
            notch_of(header.significant if has_pass else layout.slides, slider)
            and distinct_notches(header.significant, slider) < 3
        ):
            scratch.sliders[links] = slider
            links += 1
    single = links - 1
    for slider in range(SLIDERS):
        if distinct_notches(header.significant, slider) == 3:
            scratch.sliders[links] = scratch.sliders[links + 1] = slider
            links += 2
    return _Shape(single, links)


@inline
def _line_byte(marbles: int, slider: int) -> int:
    """Marbles of one line, packed into a byte."""
    gather = 1 << (56 - SIDE * slider) if slider < SIDE else _COLUMN_TO_BYTE >> (slider - SIDE)
    return shift_right(wrapping_product(marbles, gather), 56)


@inline
def _find_children(layout: Layout, tables: Tables, header: Record, scratch: Scratch, slider: int) -> None:
    """Look up the tables that a slider may lead to."""
    in_line = dropped = (header.first | header.second) & layout.line[slider] & layout.mortal
    while dropped:
        scratch.children[_line_byte(dropped, slider)] = find(
            tables, header.first & ~dropped, header.second & ~dropped
        )
        dropped = next_subset(dropped, in_line)


@inline
def await_table(tables: Tables, table: int, signals: Array) -> bool:
    """Wait while another thread builds a table. False if that thread gave it up, or this one is stopped."""
    while stage_of(tables, table) == CLAIMED and not should_stop(signals):
        yield_processor()
    return stage_of(tables, table) == READY


@inline
def _link_slides(
    layout: Layout, tables: Tables, header: Record, scratch: Scratch, shape: _Shape, link: int, signals: Array
) -> bool:
    """Fill in one link of every node. False if a table that it leads to is not ready.

    A slider's first link goes to the middle notch, or from there to the lowest. Its second is for the
    settings at the middle notch, and goes to the highest.
    """
    arena, size, slider = tables.arena, header.settings, as_word(scratch.sliders[link])
    is_second = slider == scratch.sliders[link - 1]
    if not is_second:
        _find_children(layout, tables, header, scratch, slider)
    ranks = _copy_links(header, scratch, shape, link) if is_second else size
    marbles, index_at, stride = header.first | header.second, header.index_at, header.strides[slider]
    to_middle = 0 if is_second else header.significant >> 2 * slider & 1
    to_highest, dropping = 2 * is_second, 0
    # Link every slide as if it dropped nothing, and correct the rest afterwards: a branch here would
    # be mispredicted too often.
    for place in range(ranks):
        rank = as_word(scratch.ranks[place]) if is_second else place
        setting = as_word(scratch.settings[rank])
        notch = notch_of(setting, slider)
        target = ~notch & to_middle | to_highest
        neighbour = rank_of(arena, index_at, scratch.merged[rank] + (target - notch) * stride)
        at = scratch.nodes_at + NODE_WORDS * neighbour + slider
        _set_link(scratch, shape, size, rank, link, at, NODE_WORDS * size)
        dropped = marbles & layout.holes[slider, target] & crossing_holes(layout, setting, slider)
        scratch.queue[dropping] = rank << 32 | setting + ((target - notch) << 2 * slider)
        scratch.dropped[dropping] = dropped
        dropping += dropped != 0
    for place in range(dropping):
        child = as_word(scratch.children[_line_byte(scratch.dropped[place], slider)])
        if stage_of(tables, child) != READY and not await_table(tables, child, signals):
            return False
        at = entry_at(arena, tables.headers[child], scratch.queue[place], slider)
        _set_link(scratch, shape, size, scratch.queue[place] >> 32, link, at, 1)
    return True


@inline
def _copy_links(header: Record, scratch: Scratch, shape: _Shape, link: int) -> int:
    """At an outer notch a slider's one slide serves for both links. Lists and counts the other settings."""
    size, slider, middles = header.settings, as_word(scratch.sliders[link]), 0
    for rank in range(size):
        for node in (rank, size + rank):
            at = node * shape.links + link
            scratch.links[at] = scratch.links[at - 1]
        scratch.ranks[middles] = rank
        middles += notch_of(as_word(scratch.settings[rank]), slider) & 1
    return middles


@inline
def _set_link(
    scratch: Scratch, shape: _Shape, size: int, rank: int, link: int, at: int, to_mover_1: int
) -> None:
    """`at` is mover 0's entry in the child. Each mover reads the other's."""
    scratch.links[rank * shape.links + link] = at + to_mover_1
    scratch.links[(size + rank) * shape.links + link] = at


@inline
def _reset_nodes(arena: Array, header: Record, scratch: Scratch, shape: _Shape) -> None:
    """Make every node a stale draw, and link its pass."""
    size, idle, drawn = header.settings, scratch.sliders[0], lanes.every_word(entries.DRAWN_ENTRY)
    for node in range(2 * size):
        at = scratch.nodes_at + NODE_WORDS * node
        lanes.store(arena, at, drawn)
        lanes.store(arena, at + lanes.WORDS, drawn)
        twin = at + NODE_WORDS * (size if node < size else -size)
        scratch.links[node * shape.links] = twin + idle if idle < SLIDERS else NO_PASS_AT
        scratch.stale[node] = 1


@inline
def _linked(arena: Array, scratch: Scratch, link: int) -> lanes.Lanes:
    return entries.slide_values(arena[scratch.links[link]])


@inline
def _update(arena: Array, scratch: Scratch, shape: _Shape, node: int) -> int:
    """Work a node out from its children. Returns a bit for each slider whose entry changed."""
    links = node * shape.links
    # Two idle sliders are always free, so a pass is both the best and the second best so far.
    best = second = which = _linked(arena, scratch, links)
    for link in range(1, shape.single + 1):
        values = _linked(arena, scratch, links + link)
        best, second, which = entries.consider(best, second, which, values, scratch.sliders[link])
    for link in range(shape.single + 1, shape.links, 2):
        values = lanes.maximum(
            _linked(arena, scratch, links + link), _linked(arena, scratch, links + link + 1)
        )
        best, second, which = entries.consider(best, second, which, values, scratch.sliders[link])
    return entries.write_node(arena, scratch.nodes_at + NODE_WORDS * node, best, second, which)


@inline
def _wake_neighbours(scratch: Scratch, shape: _Shape, node: int, changed: int, nodes: int) -> None:
    """A slide that drops nothing can be undone, so a node's links also lead to those that read it."""
    for link in range(shape.links):
        at = np.uint64(scratch.links[node * shape.links + link] - scratch.nodes_at)
        neighbour = min(at // np.uint64(NODE_WORDS), np.uint64(nodes))
        scratch.stale[neighbour] |= (changed >> scratch.sliders[link]) & 1


@inline
def _iterate(arena: Array, scratch: Scratch, shape: _Shape, size: int, mover: int, signals: Array) -> bool:
    """The movers take turns, so the nodes of one sweep never wait for each other."""
    sweeps = 0
    while True:
        waiting = 0
        for node in range(mover * size, (mover + 1) * size):
            scratch.queue[waiting] = node
            waiting += scratch.stale[node]
            scratch.stale[node] = 0
        if not waiting:
            return True
        woken = 0
        for place in range(waiting):
            if not place & _POLL_MASK and should_stop(signals):
                return False
            node = scratch.queue[place]
            changed = _update(arena, scratch, shape, node)
            scratch.queue[woken] = node | changed << 32
            woken += changed != 0
        mover, sweeps = mover ^ 1, sweeps + 1
        # Where most nodes changed, working out all the others costs less than finding which ones to.
        if sweeps == 1 or woken * _WORTH_FINDING > size:
            for node in range(mover * size, (mover + 1) * size):
                scratch.stale[node] = 1
            continue
        for place in range(woken):
            _wake_neighbours(
                scratch, shape, scratch.queue[place] & 0xFFFF_FFFF, scratch.queue[place] >> 32, 2 * size
            )


@inline
def _publish(arena: Array, header: Record, scratch: Scratch, shape: _Shape) -> bool:
    """Copy the entries to the table's own place. False if a distance is too long for its byte."""
    size = header.settings
    for link in range(shape.links):
        slider = scratch.sliders[link]
        if slider < SLIDERS and (link == 0 or slider != scratch.sliders[link - 1]):
            source, target = scratch.nodes_at + slider, header.entries_at + 2 * size * header.slots[slider]
            for rank in range(size):
                arena[target + 2 * rank] = arena[source + NODE_WORDS * rank]
                arena[target + 2 * rank + 1] = arena[source + NODE_WORDS * (size + rank)]
    for node in range(2 * size):
        if entries.is_at_horizon(arena, scratch.nodes_at + NODE_WORDS * node):
            return False
    return True


@inline
def _build(layout: Layout, tables: Tables, header: Record, scratch: Scratch, signals: Array) -> int:
    _list_settings(layout, tables.arena, header, scratch)
    shape = _order_links(layout, header, scratch)
    for link in range(1, shape.links):
        if should_stop(signals) or not _link_slides(layout, tables, header, scratch, shape, link, signals):
            return GIVEN_UP
    _reset_nodes(tables.arena, header, scratch, shape)
    ahead = int(count(header.second) > count(header.first))
    if not _iterate(tables.arena, scratch, shape, header.settings, ahead, signals):
        return GIVEN_UP
    return BUILT if _publish(tables.arena, header, scratch, shape) else PAST_HORIZON


@compiled
def build_tables(layout: Layout, tables: Tables, workspace: Workspace, signals: Int64s) -> int:
    """Build those of the planned tables that no other thread has claimed, fewest marbles first."""
    plan, todo = workspace.plan, workspace.todo
    scratch = Scratch(plan.nodes_at, *workspace.scratch[1:])
    for step in range(plan.listed * (tables.headers[todo[0]].marbles + 1)):
        marbles, place = divmod(step, plan.listed)
        header = tables.headers[todo[place]]
        if header.marbles == marbles and replace_shared(header.stage, 0, PLACED, CLAIMED):
            status = _build(layout, tables, header, scratch, signals)
            write_shared(header.stage, 0, READY if status == BUILT else PLACED)
            if status != BUILT:
                return status
            report_work(signals, 2 * header.settings)
    return BUILT
