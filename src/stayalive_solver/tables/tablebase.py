"""Owns the tables of one board, and keeps them within a memory limit."""

import math
from functools import partial

import numpy as np

from ..errors import LimitError
from ..kernel.jit import Array, Record
from ..kernel.lanes import WORDS
from ..kernel.layout import SIDE
from ..kernel.watch import Watch
from ..runtime.limits import out_of_memory, out_of_time
from . import build, plan
from .demand import Workshop
from .directory import BOTH_GONE, ENDINGS, FIRST_GONE, MISSING, SECOND_GONE, TABLE, Tables, is_listed
from .entries import NO_VALUE, NODE_WORDS, WIN_NOW, uniform_entry

_FIRST_HEADERS = 2 * plan.MOST_CHILDREN
_HEADER_BYTES = TABLE.itemsize + 2 * 4  # with its buckets
_BENCH_BYTES_A_SETTING = 4 + 4 + 2 * 4 * build.MOST_LINKS + 2 + 8 + 8 + 4
_MOST_WORDS = 2**32 - 1  # links are 32 bits
_SETTINGS_WORTH_A_THREAD = 2_500


class Tablebase:
    """For one caller at a time. A lower `win_now` leaves fewer plies to count in."""

    def __init__(self, layout: Record, win_now: int = WIN_NOW) -> None:
        self.layout = layout
        self.times_cleared = -1
        self._win_now = win_now
        self.clear()

    def clear(self) -> None:
        self.times_cleared += 1
        win, loss = uniform_entry(self._win_now), uniform_entry(256 - self._win_now)
        arena = np.array([uniform_entry(NO_VALUE), 1, loss, win, loss, win, win], np.int64)
        headers = np.zeros(ENDINGS, TABLE)
        headers["settings"] = headers["index_at"] = headers["ready"] = 1
        headers["entries_at"][[SECOND_GONE, FIRST_GONE, BOTH_GONE]] = 2, 3, 5
        self.tables = Tables(headers, np.full(1, MISSING, np.int32), arena)
        self._bench = _bench(0, 0)
        self._plan = np.zeros(1, plan.PLAN)[0]
        self._settle(ENDINGS, len(arena))

    @property
    def bytes(self) -> int:
        bench = len(self._bench.settings) * _BENCH_BYTES_A_SETTING
        return self.tables.arena.nbytes + len(self.tables.headers) * _HEADER_BYTES + bench

    @property
    def nodes(self) -> int:
        return 2 * int(self._plan["built_settings"])

    @property
    def workshop(self) -> Workshop:
        return Workshop(self.tables, self._plan, self._bench, np.zeros(1, np.int64))

    def holds(self, first: int, second: int) -> bool:
        """Whether these marbles' table is built."""
        return self.nodes > 0 and is_listed(self.tables, first, second)

    def ensure(
        self,
        first: int,
        second: int,
        watch: Watch,
        memory: int,
        threads: int = 1,
        *,
        spent: int = 0,
        most_nodes: float = math.inf,
    ) -> None:
        """Build the table of these marbles and all below it, or raise LimitError. Call inside `watch.run`.

        `spent` is the part of `memory` that the caller holds. Older tables give way if room is short.
        """
        while True:
            had_tables = self._plan["built"] > ENDINGS or len(self._bench.settings)
            try:
                if self.bytes > memory - spent:
                    raise _NoRoom
                self._list(first, second, watch, memory - spent, most_nodes)
                if self._plan["tables"] > self._plan["built"]:
                    self._fill(watch, memory - spent, threads)
                return
            except LimitError:
                self.drop_unfinished()
                raise
            except _NoRoom:
                self.clear()
            if not had_tables:
                raise out_of_memory(memory)

    def reserve(self, words: int, settings: int, memory: int) -> None:
        """Set room aside, as far as `memory` allows, for a search that builds tables on demand."""
        if len(self.tables.headers) < _FIRST_HEADERS <= (memory - self.bytes) // 4 // _HEADER_BYTES:
            self._grow_headers(_FIRST_HEADERS)
        spare = max(0, memory - self.bytes) // 4
        if len(self._bench.settings) < settings <= spare // _BENCH_BYTES_A_SETTING:
            self._bench = _bench(0, settings)
        if len(self.tables.arena) < (words := min(words, spare // 8)):
            arena = _regrown(self.tables.arena, words, int(self._plan["built_words"]))
            self.tables = self.tables._replace(arena=arena)
        self._plan["word_limit"] = len(self.tables.arena)

    def _settle(self, tables: int, words: int) -> None:
        """Count the tables up to this one as built, and forget the rest."""
        self._plan["built_settings"] += self.tables.headers["settings"][
            max(ENDINGS, self._plan["built"]) : tables
        ].sum()
        for field in ("tables", "expanded", "built"):
            self._plan[field] = tables
        self._plan["words"] = self._plan["built_words"] = words
        self._plan["largest"] = self._plan["new_settings"] = 0

    def _list(self, first: int, second: int, watch: Watch, memory: int, most_nodes: float) -> None:
        # A node takes at least a word, and seldom over 16, which ends a hopeless listing early.
        affordable = self._plan["built_words"] + NODE_WORDS * most_nodes
        while True:
            room = (memory - len(self.tables.headers) * _HEADER_BYTES) // 8
            self._plan["word_limit"] = min(_MOST_WORDS, room, affordable)
            status = plan.list_tables(self.layout, self.tables, self._plan, first, second, watch.signals)
            if status == plan.STOPPED:
                raise out_of_time(watch)
            if 2 * self._plan["new_settings"] > most_nodes or self._plan["words"] > affordable:
                raise LimitError("the tables would take too long")
            if status == plan.PLANNED:
                return
            size = max(_FIRST_HEADERS, 2 * len(self.tables.headers))
            if status == plan.TOO_BIG or self.bytes + size * _HEADER_BYTES > memory:
                raise _NoRoom
            self._grow_headers(size)

    def _grow_headers(self, size: int) -> None:
        headers = _regrown(self.tables.headers, size, int(self._plan["tables"]))
        self.tables = Tables(headers, np.empty(2 * size, np.int32), self.tables.arena)
        plan.fill_buckets(self.tables, int(self._plan["tables"]))

    def _fill(self, watch: Watch, memory: int, threads: int) -> None:
        settings, claimed = int(self._plan["new_settings"]), np.zeros(1, np.int64)
        benches = self._make_room(max(1, min(threads, settings // _SETTINGS_WORTH_A_THREAD)), memory)

        def work(bench: build.Bench) -> int:
            status = build.build_tables(self.layout, self.tables, self._plan, claimed, bench, watch.signals)
            if status == build.PAST_HORIZON:
                watch.halt()  # other threads may be waiting for that table
            return status

        watch.expect(2 * settings)
        statuses = watch.share_out([partial(work, bench) for bench in benches])
        if build.PAST_HORIZON in statuses:
            raise LimitError("a win lies too many plies ahead for the tables to count")
        if build.STOPPED in statuses:
            raise out_of_time(watch)
        self._settle(self._plan["tables"], self._plan["words"])

    def _make_room(self, threads: int, memory: int) -> list[build.Bench]:
        """Grow the arena for the listed tables and a bench a thread, with fewer threads if that helps."""
        arena, end, largest = self.tables.arena, int(self._plan["words"]), int(self._plan["largest"])
        bench_words = 2 * NODE_WORDS * largest
        needed = end + WORDS + threads * bench_words
        spare = memory - self.bytes - threads * _BENCH_BYTES_A_SETTING * largest
        room = min(_MOST_WORDS, spare // 8)
        if spare < 0 or needed > max(len(arena), room):
            if threads == 1:
                raise _NoRoom
            return self._make_room(threads - 1, memory)
        if needed > len(arena):
            arena = _regrown(arena, min(room, max(needed, 2 * len(arena))), int(self._plan["built_words"]))
            self.tables = self.tables._replace(arena=arena)
        aligned = end + (-arena.ctypes.data // 8 - end) % WORDS
        return [_bench(aligned + thread * bench_words, largest) for thread in range(threads)]

    def drop_unfinished(self) -> None:
        """Forget the tables that were listed but not built."""
        headers, built = self.tables.headers, int(self._plan["built"])
        finished = built + np.flatnonzero(headers["ready"][built : self._plan["tables"], 0])
        headers[built : built + len(finished)] = headers[finished]
        self._settle(built + len(finished), self._plan["words" if len(finished) else "built_words"])
        plan.fill_buckets(self.tables, built + len(finished))


class _NoRoom(Exception):
    pass


def _regrown(array: Array, size: int, used: int) -> Array:
    try:
        grown = np.empty(size, array.dtype)
    except MemoryError:
        raise _NoRoom from None
    grown[:used] = array[:used]
    return grown


def _bench(nodes_at: int, settings: int) -> build.Bench:
    return build.Bench(
        nodes_at,
        settings=np.empty(settings, np.uint32),
        merged=np.empty(settings, np.int32),
        links=np.empty(2 * settings * build.MOST_LINKS, np.uint32),
        stale=np.empty(2 * settings + 1, np.uint8),
        queue=np.empty(settings + 1, np.int64),
        ranks=np.empty(settings + 1, np.uint32),
        dropped=np.empty(settings + 1, np.int64),
        sliders=np.empty(build.MOST_LINKS, np.uint8),
        children=np.empty(2**SIDE, np.int32),
    )
