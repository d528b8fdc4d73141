"""Lists the tables that a position needs and sizes them, before any memory is spent on them."""

import numpy as np

from ..kernel.bits import count, lowest, next_subset, without_lowest
from ..kernel.jit import Array, Record, entry, inline
from ..kernel.layout import LOW_BITS, SIDE, SLIDERS
from ..kernel.rules import crossing_holes, in_rows, notch_of
from ..kernel.symmetry import bits_seen, can_always_pass
from ..kernel.watch import should_stop
from .directory import ENDINGS, MISSING, Tables, bucket_of

PLAN = np.dtype(
    [
        ("tables", np.int64),  # how many are listed
        ("expanded", np.int64),  # how many have had their children listed
        ("words", np.int64),  # the size of the arena that holds them
        ("built", np.int64),  # how many are built, and the words that those take
        ("built_words", np.int64),
        ("built_settings", np.int64),
        ("largest", np.int64),  # the most settings in one that is not built
        ("new_settings", np.int64),  # the settings in all of those
        ("word_limit", np.int64),
    ]
)
PLANNED, NEEDS_HEADERS, TOO_BIG, STOPPED = range(4)

MOST_CHILDREN = SLIDERS * 2**SIDE
_ROW_BITS = 0xFFFF


@inline
def notches_seen(seen: int, slider: int) -> int:
    """How many notches of a slider differ."""
    return count(notch_of(seen, slider)) + 1


@inline
def next_rows(seen: int, rows: int) -> int:
    """Count up through the merged settings of the rows, returning to 0 after the last."""
    unseen = ~seen & _ROW_BITS
    # Ones in the unseen bits carry the increment across them, and one more steps over a notch 3.
    rows = ((rows | unseen) + 1) & seen & _ROW_BITS
    while rows & (rows >> 1) & LOW_BITS:
        rows = ((rows | unseen) + 1) & seen & _ROW_BITS
    return rows


@inline
def _always_holed(layout: Record, slider: int) -> int:
    """The cells where the layer that crosses a slider shows a hole at every notch."""
    cells = layout.cells
    for notch in range(3):
        cells &= crossing_holes(layout, notch * LOW_BITS, slider)
    return cells


@inline
def column_settings(layout: Record, exposed: int, seen: int) -> int:
    """In how many ways the columns can hold up the marbles that the rows expose. Each is on its own."""
    ways, columns = int(not exposed & _always_holed(layout, 0)), seen & LOW_BITS & ~_ROW_BITS
    while columns and ways:
        column, columns, safe = lowest(columns) >> 1, without_lowest(columns), 0
        for notch in range(3):
            safe += (notch < notches_seen(seen, column)) & (exposed & layout.holes[column, notch] == 0)
        ways *= safe
    return ways


@inline
def _count_settings(layout: Record, marbles: int, seen: int) -> int:
    total = rows = 0
    while True:
        total += column_settings(layout, marbles & in_rows(layout.holes_now, rows), seen)
        rows = next_rows(seen, rows)
        if not rows:
            return total


@inline
def _describe(layout: Record, header: Record, at: int) -> int:
    """Lay a table out from word `at` of the arena, and return where it ends."""
    marbles = header.first | header.second
    seen = header.seen = bits_seen(layout, marbles)
    header.settings = _count_settings(layout, marbles, seen)
    header.marbles, header.ready[0] = count(marbles), 0
    merged = 1
    for slider in range(SLIDERS - 1, -1, -1):
        # Rows change slowest, in the order of `next_rows`.
        ordered = slider if slider >= SIDE else SIDE - 1 - slider
        header.strides[ordered] = merged
        merged *= notches_seen(seen, ordered)
    slots = shared = int(can_always_pass(layout, seen))
    for slider in range(SLIDERS):
        has_own_slot = notch_of(seen if shared else layout.slides, slider) != 0
        header.slots[slider] = slots if has_own_slot else 0
        slots += has_own_slot
    header.index_at = at
    header.entries_at = at + (merged + 31) // 32
    return header.entries_at + 2 * slots * header.settings


@inline
def _list(layout: Record, tables: Tables, plan: Record, first: int, second: int) -> None:
    bucket = bucket_of(tables, first, second)
    if first and second and tables.buckets[bucket] == MISSING:
        tables.buckets[bucket] = plan.tables
        header = tables.headers[plan.tables]
        header.first, header.second = first, second
        plan.words = _describe(layout, header, plan.words)
        plan.tables += 1
        plan.largest = max(plan.largest, header.settings)
        plan.new_settings += header.settings


@inline
def _list_children(layout: Record, tables: Tables, plan: Record, first: int, second: int) -> None:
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
                _list(layout, tables, plan, first & ~(certain | chosen), second & ~(certain | chosen))
                if not chosen:
                    break
                chosen = next_subset(chosen, optional)


@entry
def list_tables(layout: Record, tables: Tables, plan: Record, first: int, second: int, signals: Array) -> int:
    """List a table and all below it. After NEEDS_HEADERS, make room and call again."""
    while True:
        if plan.tables + MOST_CHILDREN > len(tables.headers):
            return NEEDS_HEADERS
        if plan.words > plan.word_limit:
            return TOO_BIG
        if should_stop(signals):
            return STOPPED
        if plan.expanded == plan.tables:
            _list(layout, tables, plan, first, second)
            if plan.expanded == plan.tables:
                return PLANNED
        else:
            header = tables.headers[plan.expanded]
            _list_children(layout, tables, plan, header.first, header.second)
            plan.expanded += 1


@entry
def fill_buckets(tables: Tables, listed: int) -> None:
    for bucket in range(len(tables.buckets)):
        tables.buckets[bucket] = MISSING
    for table in range(ENDINGS, listed):
        header = tables.headers[table]
        tables.buckets[bucket_of(tables, header.first, header.second)] = table


@entry
def standing_settings(layout: Record, marbles: int) -> tuple[int, int]:
    """In how many merged settings these marbles all stand, and the bits of a setting that they see."""
    seen = bits_seen(layout, marbles)
    return _count_settings(layout, marbles, seen), seen
