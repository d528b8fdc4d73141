"""Finds a table by its marbles, and a node within it.

A table holds one set of marbles, in the settings where they all stand. Its part of the arena is:

    index     a word for every 32 merged settings: a bit for each that stands, and how many came before
    entries   for each slot, for each standing setting, for each mover

Every slider has its own slot, except that idle ones share one when a pass is always possible.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Int64s, Record, compiled, compiled_brief, inline
from ..native.lanes import weigh_notches
from ..native.signals import read_shared
from ..rules.bits import count, lowest, mix, without_lowest
from ..rules.layout import SLIDERS, Layout
from ..rules.rules import NO_LAST_MOVE, State, last_of, marbles_of
from .entries import read_entry

TABLE = np.dtype(
    [
        ("first", np.int64),  # the marbles of the lower seat, whose nodes are those of mover 0
        ("second", np.int64),
        ("significant", np.int64),  # the bits of a setting that matter to them
        ("settings", np.int64),  # how many stand
        ("index_at", np.int64),
        ("entries_at", np.int64),
        ("listing", np.int64),  # the last listing that met it, which is also its age
        ("stage", np.int64, (1,)),
        ("strides", np.int32, SLIDERS),
        ("slots", np.uint8, SLIDERS),
        ("marbles", np.int32),  # how many in all
        ("is_checked", np.int32),  # of an outcome table, by `verify`
        ("words", np.int64),
    ]
)
LISTED, PLACED, CLAIMED, READY = range(4)
"""A table's stages. It is sized, then given its part of the arena, then taken by one thread, then built."""

USAGE = np.dtype(
    [
        ("lock", np.int64, (1,)),  # held to list or to place tables; reading needs no lock
        ("tables", np.int64),
        ("listings", np.int64),
        ("floor", np.int64),  # tables lie below this word of the arena
        ("ceiling", np.int64),  # and the threads' working nodes above this one
        ("generation", np.int64),  # goes up whenever those nodes are given up
        ("alignment", np.int64),  # the first word that starts a cache line
    ]
)

# The first tables stand for the ends of the game, so that a winning slide is no special case.
SECOND_GONE, FIRST_GONE, BOTH_GONE = range(3)
ENDINGS = 3
MISSING = -1
FIRST_WORDS = 10
"""The arena's words for those ends. Word 1 is their index, and the last three are for outcome tables."""


class Tables(NamedTuple):
    headers: Annotated[Array, TABLE]  # of TABLE
    buckets: Int64s  # an open-addressed map from marbles to table numbers
    arena: Int64s
    usage: Annotated[Record, USAGE]


@inline
def search_buckets(tables: Tables, first: int, second: int) -> tuple[int, int]:
    """The bucket and the number of these marbles' table, or the empty bucket for it and MISSING."""
    last = len(tables.buckets) - 1
    bucket = mix(mix(0, first), second) & last
    while True:
        table = read_shared(tables.buckets, bucket)
        if table == MISSING or (
            tables.headers[table].first == first and tables.headers[table].second == second
        ):
            return bucket, table
        bucket = (bucket + 1) & last


@inline
def find(tables: Tables, first: int, second: int) -> int:
    """A table's number, whatever its stage, or MISSING."""
    if not second:
        return SECOND_GONE if first else BOTH_GONE
    if not first:
        return FIRST_GONE
    return search_buckets(tables, first, second)[1]


@inline
def stage_of(tables: Tables, table: int) -> int:
    return LISTED if table == MISSING else read_shared(tables.headers[table].stage, 0)


@compiled_brief
def is_ready(tables: Tables, first: int, second: int) -> bool:
    return stage_of(tables, find(tables, first, second)) == READY


@inline
def rank_of(arena: Array, index_at: int, merged: int) -> int:
    """Which standing setting a merged one is."""
    word = arena[index_at + (merged >> 5)]
    return (word >> 32) + count(word & ((1 << (merged & 31)) - 1))


@inline
def entry_at(arena: Array, header: Record, setting: int, slider: int) -> int:
    """Where mover 0's entry for a slider lies. Mover 1's is next."""
    rank = rank_of(arena, header.index_at, weigh_notches(header.strides, setting & header.significant))
    return header.entries_at + 2 * (header.slots[slider] * header.settings + rank)


@inline
def value_in(tables: Tables, table: int, setting: int, mover: int, their_last: int, own_last: int) -> int:
    """A node's value for the player who has just moved."""
    at = entry_at(tables.arena, tables.headers[table], setting, their_last >> 1) + mover
    return read_entry(tables.arena[at], their_last & 1, own_last)


@inline
def two_seats(state: State) -> tuple[int, int]:
    return lowest(state.alive), lowest(without_lowest(state.alive))


@inline
def fits_tables(layout: Layout, state: State) -> bool:
    """Whether two are sliding, the opponent has a last move, and no fallen player's lock lingers."""
    if state.hand or count(state.alive) != 2:
        return False
    for seat in range(layout.players):
        if seat != state.turn and (last_of(state, seat) != NO_LAST_MOVE) != (state.alive >> seat) & 1:
            return False
    return True


@inline
def probe(tables: Tables, state: State) -> int | None:
    """The value of a state that fits the tables, for the player who is not to move. None if not built."""
    first, second = two_seats(state)
    table = find(tables, marbles_of(state, first), marbles_of(state, second))
    if stage_of(tables, table) != READY:
        return None
    theirs, own = last_of(state, first + second - state.turn), last_of(state, state.turn)
    return value_in(tables, table, state.setting, int(state.turn == second), theirs, own)


@compiled
def fill_buckets(tables: Tables) -> None:
    for table in range(ENDINGS, tables.usage.tables):
        header = tables.headers[table]
        tables.buckets[search_buckets(tables, header.first, header.second)[0]] = table


@compiled
def keep_only(tables: Tables, by_address: Int64s, by_number: Int64s) -> None:
    """Move these tables down to the start of the arena, and their headers to the start of the list."""
    floor = FIRST_WORDS
    for table in by_address:
        header = tables.headers[table]
        for word in range(header.words):
            tables.arena[floor + word] = tables.arena[header.index_at + word]
        header.index_at, header.entries_at = floor, floor + header.entries_at - header.index_at
        floor += header.words
    for place in range(len(by_number)):
        tables.headers[ENDINGS + place] = tables.headers[by_number[place]]
    tables.usage.floor, tables.usage.tables = floor, ENDINGS + len(by_number)
