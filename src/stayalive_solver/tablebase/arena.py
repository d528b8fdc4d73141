"""The one arena of a board's tables, which all threads share: its growth, and what is evicted from it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..native.jit import Array
from ..native.lanes import WORDS
from ..rules.layout import Layout
from ..rules.rules import State
from ..rules.states import sides
from ..runtime.memory import MemoryBudget
from ..runtime.threads import SharedLock
from .entries import NO_VALUE, WIN_NOW, uniform_entry
from .format import (
    BOTH_GONE,
    ENDINGS,
    FIRST_GONE,
    FIRST_WORDS,
    MISSING,
    READY,
    SECOND_GONE,
    TABLE,
    USAGE,
    Tables,
    fill_buckets,
    is_ready,
    keep_only,
)
from .outcomes import ENDING_ENTRIES

MOST_WORDS = 2**32 - 1  # links are 32 bits
_FIRST_HEADERS = 2**11
_GROWTH = 4
_MOST_COPIED_AGAIN = 2**20  # words
_HEADER_BYTES = TABLE.itemsize + 2 * 8  # with its buckets


@cache
def _endings(win_now: int) -> tuple[Array, Array, Array]:
    """The headers, buckets and arena of a tablebase that holds only the tables of finished games."""
    win, loss = uniform_entry(win_now), uniform_entry(256 - win_now)
    arena = np.array([uniform_entry(NO_VALUE), 1, loss, win, loss, win, win, *ENDING_ENTRIES], np.int64)
    headers = np.zeros(ENDINGS, TABLE)
    headers["settings"], headers["index_at"], headers["stage"] = 1, 1, READY
    headers["entries_at"][[SECOND_GONE, FIRST_GONE, BOTH_GONE]] = 2, 3, 5
    return headers, np.full(1, MISSING, np.int64), arena


class Statistics(NamedTuple):
    """The size of the tables that are built."""

    words: int
    nodes: int  # two for each setting of an exact table, and one for each block of an outcome table


class Tablebase:
    """Hold `lock.shared` to read or build tables, and `lock.alone` to call what changes `tables`.

    A lower `win_now` leaves fewer plies to count in.
    """

    def __init__(self, layout: Layout, memory: MemoryBudget, win_now: int = WIN_NOW) -> None:
        self.layout, self.memory, self.lock = layout, memory, SharedLock()
        self.evictions = 0
        self._win_now = win_now
        self._usage = np.zeros(1, USAGE)[0]
        self.clear()
        memory.register(self)

    @property
    def bytes(self) -> int:
        headers, _, arena, _ = self.tables
        return 8 * (len(arena) - FIRST_WORDS) + _HEADER_BYTES * (len(headers) - ENDINGS)

    @property
    def is_empty(self) -> bool:
        return self._usage["floor"] == FIRST_WORDS

    def covers(self, state: State) -> bool:
        if state.hand or state.alive.bit_count() != 2 or self.is_empty:
            return False
        return is_ready(self.tables, *sides(state))

    def statistics(self) -> Statistics:
        headers = self.tables.headers[ENDINGS : self._usage["tables"]]
        built = headers[headers["stage"][:, 0] == READY]
        is_exact, blocks = built["first"] & built["second"] == 0, built["entries_at"] - built["index_at"]
        return Statistics(
            int(self._usage["floor"]), int(np.where(is_exact, 2 * built["settings"], blocks).sum())
        )

    def evict(self) -> None:
        with self.lock.shared(), self.lock.alone():
            self.clear()

    def clear(self) -> None:
        """Give up every table, and the memory."""
        self.evictions += 1
        self._usage["tables"], self._usage["floor"] = ENDINGS, FIRST_WORDS
        headers, buckets, arena = (array.copy() for array in _endings(self._win_now))
        self.tables = Tables(headers, buckets, arena, self._usage)
        self.reclaim_nodes()

    def reclaim_nodes(self) -> None:
        """Take back the threads' working nodes. Each gets new ones when it next builds."""
        self._usage["generation"] += 1
        self._usage["ceiling"] = len(self.tables.arena)

    def make_room_for_headers(self) -> None:
        old, used = self.tables.headers, int(self._usage["tables"])
        size = max(_FIRST_HEADERS, 2 * len(old))
        if size * _HEADER_BYTES > self.memory.spare and not self.is_empty:
            self._evict_down_to(MOST_WORDS)
            return
        headers = self.memory.array(size, TABLE, asker=self)
        headers[:used] = old[:used]
        self.tables = self.tables._replace(
            headers=headers, buckets=self.memory.array(2 * size, np.int64, asker=self)
        )
        self._index()

    def make_room(self, words: int, expected: int) -> bool:
        """Make room for `words` more, and if it grows for `expected` in all. False if tables had to go."""
        arena, floor = self.tables.arena, int(self._usage["floor"])
        if floor + words <= len(arena):
            return True
        spare = min(MOST_WORDS, self.memory.spare // 8)
        size = max(floor + words, _GROWTH * len(arena), expected)
        # Growing needs the old arena beside the new one, and halts every thread for the copy, so the last
        # step must come early. Pages that are never touched cost nothing.
        size = spare if size * _GROWTH > spare or floor > _MOST_COPIED_AGAIN else size
        if self.is_empty:
            self.tables = self.tables._replace(arena=(arena := arena[:floor].copy()))
            size = max(size, floor + words)
        if floor + words <= size:
            grown = self.memory.array(size, np.int64, asker=self)
            grown[:floor] = arena[:floor]
            self.tables = self.tables._replace(arena=grown)
            self._usage["alignment"] = -grown.ctypes.data // 8 % WORDS
            self.reclaim_nodes()
            return True
        self._evict_down_to(min(floor, len(arena) - words) // 2)
        return False

    def _evict_down_to(self, words: int) -> None:
        """Keep at most half of the tables: those with the fewest marbles, and of those the last used.

        Many positions share the small tables, and a table is of no use without those below it.
        """
        headers = self.tables.headers[: self._usage["tables"]]
        built = ENDINGS + np.flatnonzero(headers["stage"][ENDINGS:, 0] == READY)
        built = built[np.lexsort((-headers["listing"][built], headers["marbles"][built]))][: len(built) // 2]
        kept = built[np.cumsum(headers["words"][built]) <= words]
        keep_only(self.tables, kept[np.argsort(headers["index_at"][kept])], np.sort(kept))
        self.evictions += 1
        self._index()

    def _index(self) -> None:
        self.tables.buckets[:] = MISSING
        if self._usage["tables"] > ENDINGS:
            fill_buckets(self.tables)
