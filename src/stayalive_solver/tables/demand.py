"""Builds small tables from inside a compiled search, in room that Python has set aside."""

from typing import NamedTuple

from ..kernel.jit import Array, Record, inline
from ..kernel.lanes import WORDS
from .build import BUILT, Bench, build_tables
from .directory import MISSING, Tables, find
from .entries import NODE_WORDS
from .plan import PLANNED, list_tables


class Workshop(NamedTuple):
    tables: Tables
    plan: Record
    bench: Bench
    claimed: Array


@inline
def provide(layout: Record, workshop: Workshop, first: int, second: int, signals: Array) -> bool:
    """Make sure of a table. After False, `Tablebase.ensure` finishes the job or says why it cannot."""
    tables, plan, bench, claimed = workshop
    if find(tables, first, second) != MISSING:
        return True
    if list_tables(layout, tables, plan, first, second, signals) != PLANNED:
        return False
    nodes_at = (plan.words + WORDS - 1) & -WORDS
    if plan.largest > len(bench.settings) or nodes_at + 2 * NODE_WORDS * plan.largest > len(tables.arena):
        return False
    claimed[0] = 0
    if build_tables(layout, tables, plan, claimed, Bench(nodes_at, *bench[1:]), signals) != BUILT:
        return False
    plan.built_settings += plan.new_settings
    plan.built, plan.built_words, plan.largest, plan.new_settings = plan.tables, plan.words, 0, 0
    return True
