"""Finds a table by its marbles, and a node within it.

A table holds one set of marbles, in the settings where they all stand. Its part of the arena is:

    index     a word for every 32 merged settings: a bit for each that stands, and how many came before
    entries   for each slot, for each standing setting, for each mover

Every slider has its own slot, except that idle ones share one when a pass is always possible.
"""

from typing import NamedTuple

import numpy as np

from ..kernel.bits import count, lowest, mix, without_lowest
from ..kernel.jit import Array, Record, entry, inline
from ..kernel.lanes import weigh_notches
from ..kernel.layout import SLIDERS
from ..kernel.rules import NO_ENTRY, State, last_of, marbles_of
from .entries import NO_VALUE, read_entry

TABLE = np.dtype(
    [
        ("first", np.int64),  # the marbles of the lower seat, whose nodes are those of mover 0
        ("second", np.int64),
        ("marbles", np.int64),  # how many in all
        ("seen", np.int64),  # the bits of a setting that matter to them
        ("settings", np.int64),  # how many stand
        ("index_at", np.int64),
        ("entries_at", np.int64),
        ("ready", np.int64, (1,)),
        ("strides", np.int32, SLIDERS),
        ("slots", np.uint8, SLIDERS),
    ]
)

# The first tables stand for the ends of the game, so that a winning slide is no special case.
SECOND_GONE, FIRST_GONE, BOTH_GONE = range(3)
ENDINGS = 3
MISSING = -1


class Tables(NamedTuple):
    headers: Array  # of TABLE
    buckets: Array  # an open-addressed map from marbles to table numbers
    arena: Array


@inline
def bucket_of(tables: Tables, first: int, second: int) -> int:
    """The bucket that holds these marbles' table, or the empty one that would."""
    last = len(tables.buckets) - 1
    bucket = mix(mix(0, first), second) & last
    while tables.buckets[bucket] != MISSING:
        header = tables.headers[tables.buckets[bucket]]
        if header.first == first and header.second == second:
            break
        bucket = (bucket + 1) & last
    return bucket


@inline
def find(tables: Tables, first: int, second: int) -> int:
    if not second:
        return SECOND_GONE if first else BOTH_GONE
    if not first:
        return FIRST_GONE
    return tables.buckets[bucket_of(tables, first, second)]


@entry
def is_listed(tables: Tables, first: int, second: int) -> bool:
    return find(tables, first, second) != MISSING


@inline
def rank_of(arena: Array, index_at: int, merged: int) -> int:
    """Which standing setting a merged one is."""
    word = arena[np.uint64(index_at + (merged >> 5))]
    return (word >> 32) + count(word & ((1 << (merged & 31)) - 1))


@inline
def entry_at(arena: Array, header: Record, setting: int, slider: int) -> int:
    """Where mover 0's entry for a slider lies. Mover 1's is next."""
    rank = rank_of(arena, header.index_at, weigh_notches(header.strides, setting & header.seen))
    return header.entries_at + 2 * (header.slots[slider] * header.settings + rank)


@inline
def two_seats(state: State) -> tuple[int, int]:
    return lowest(state.alive), lowest(without_lowest(state.alive))


@inline
def fits_tables(layout: Record, state: State) -> bool:
    """Whether two are sliding, the opponent has a last move, and no fallen player's lock lingers."""
    if state.hand or count(state.alive) != 2:
        return False
    for seat in range(layout.players):
        if seat != state.turn and (last_of(state, seat) != NO_ENTRY) != (state.alive >> seat) & 1:
            return False
    return True


@inline
def probe(tables: Tables, state: State) -> int:
    """The value of a state that fits the tables, for the player who is not to move, or NO_VALUE."""
    first, second = two_seats(state)
    table = find(tables, marbles_of(state, first), marbles_of(state, second))
    if table == MISSING or not tables.headers[table].ready[0]:
        return NO_VALUE
    theirs = last_of(state, first + second - state.turn)
    at = entry_at(tables.arena, tables.headers[table], state.setting, theirs >> 1) + (state.turn == second)
    return read_entry(tables.arena[at], theirs & 1, last_of(state, state.turn))
