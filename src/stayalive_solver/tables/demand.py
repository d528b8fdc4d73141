"""Builds small tables from inside a compiled search, in room that Python has set aside."""

from ..kernel.jit import Array, Record, inline
from .build import await_table, build_tables
from .directory import READY, Tables, find, stage_of
from .plan import PLANNED, list_tables, place_tables
from .scratch import Workspace

_RECENT = 256


@inline
def provide(
    layout: Record, tables: Tables, workspace: Workspace, first: int, second: int, signals: Array
) -> None:
    """Try to make sure of a table. If it is still not there, a `Builder` finishes the job or says why not."""
    table = find(tables, first, second)
    if stage_of(tables, table) == READY:
        # It counts as used. Writing every time would pass its header back and forth between the cores.
        if tables.headers[table].listing < tables.ledger.listings - _RECENT:
            tables.headers[table].listing = tables.ledger.listings - 1
    elif (
        list_tables(layout, tables, workspace, first, second, signals) == PLANNED
        and workspace.plan.listed
        and place_tables(tables, workspace)
    ):
        build_tables(layout, tables, workspace, signals)
        await_table(tables, workspace.todo[0], signals)
