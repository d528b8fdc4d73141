"""Owns the tables of one board, and keeps them within a memory limit."""

from functools import partial

import numpy as np

from ..game.errors import LimitError
from ..game.limits import out_of_memory, out_of_time
from ..kernel.jit import Array, Record
from ..kernel.lanes import WORDS
from ..kernel.layout import SIDE
from ..kernel.watch import Watch
from . import build, plan
from .directory import BOTH_GONE, ENDINGS, FIRST_GONE, MISSING, SECOND_GONE, TABLE, Tables
from .entries import NO_VALUE, NODE_WORDS, WIN_NOW, uniform_entry

_FIRST_HEADERS = 2 * plan.MOST_CHILDREN
_HEADER_BYTES = TABLE.itemsize + 2 * 4 + 3 * 8  # with its buckets, and what sorting it takes
_BENCH_BYTES_A_SETTING = 4 + 4 + 2 * 4 * build.MOST_LINKS + 2 + 8
_MOST_WORDS = 2**32 - 1  # links are 32 bits
_NODES_WORTH_A_THREAD = 5_000


class Tablebase:
    """For one thread at a time. With `ply=0` the values are bare outcomes, which settle sooner."""

    def __init__(self, layout: Record, ply: int = 1, win_now: int = WIN_NOW) -> None:
        self.layout = layout
        self._ply, self._win_now = ply, win_now
        self.clear()

    def clear(self) -> None:
        win, loss = uniform_entry(self._win_now), uniform_entry(256 - self._win_now)
        arena = np.array([uniform_entry(NO_VALUE), 1, loss, win, loss, win, win], np.int64)
        headers = np.zeros(ENDINGS, TABLE)
        headers["settings"] = headers["index_at"] = headers["ready"] = 1
        headers["entries_at"][[SECOND_GONE, FIRST_GONE, BOTH_GONE]] = 2, 3, 5
        self.tables = Tables(headers, np.full(1, MISSING, np.int32), arena)
        self._plan = np.zeros(1, plan.PLAN)[0]
        self._plan["tables"] = self._plan["expanded"] = ENDINGS
        self._plan["words"] = len(arena)

    @property
    def bytes(self) -> int:
        return self.tables.arena.nbytes + len(self.tables.headers) * _HEADER_BYTES

    @property
    def nodes(self) -> int:
        return 2 * int(self.tables.headers["settings"][ENDINGS : self._plan["tables"]].sum())

    def ensure(
        self, first: int, second: int, watch: Watch, memory: int, threads: int = 1, most_nodes: float = np.inf
    ) -> None:
        """Build the table of these marbles and all below it, or raise LimitError. Call inside `watch.run`."""
        if self.bytes > memory:
            self.clear()
        had_tables = self._plan["tables"] > ENDINGS
        try:
            self._extend(first, second, watch, memory, threads, most_nodes)
        except _NoRoom:
            self.clear()
            if not had_tables:
                raise out_of_memory(memory) from None
            self.ensure(first, second, watch, memory, threads, most_nodes)

    def _extend(self, first: int, second: int, watch: Watch, memory: int, threads: int, most_nodes: float) -> None:
        known, used = int(self._plan["tables"]), int(self._plan["words"])
        try:
            self._list(first, second, watch, memory)
            if self._plan["tables"] > known:
                self._fill(known, used, watch, memory, threads, most_nodes)
        except LimitError:
            self._keep_finished(known, used)
            raise

    def _list(self, first: int, second: int, watch: Watch, memory: int) -> None:
        while True:
            self._plan["word_limit"] = min(_MOST_WORDS, (memory - len(self.tables.headers) * _HEADER_BYTES) // 8)
            status = plan.list_tables(self.layout, self.tables, self._plan, first, second, watch.signals)
            if status == plan.PLANNED:
                return
            if status == plan.STOPPED:
                raise out_of_time(watch)
            size = max(_FIRST_HEADERS, 2 * len(self.tables.headers))
            if status == plan.TOO_BIG or self.bytes + size * _HEADER_BYTES > memory:
                raise _NoRoom
            headers = _regrown(self.tables.headers, size, int(self._plan["tables"]))
            self.tables = Tables(headers, np.empty(2 * size, np.int32), self.tables.arena)
            plan.fill_buckets(self.tables, int(self._plan["tables"]))

    def _fill(self, known: int, used: int, watch: Watch, memory: int, threads: int, most_nodes: float) -> None:
        new = self.tables.headers[known : self._plan["tables"]]
        nodes, largest = 2 * int(new["settings"].sum()), int(new["settings"].max())
        if nodes > most_nodes:
            raise LimitError(f"the tables need {nodes:,} nodes")
        order = known + np.argsort(new["marbles"], kind="stable")
        threads = max(1, min(threads, nodes // _NODES_WORTH_A_THREAD))
        benches = self._make_room(used, largest, threads, memory)
        claimed = np.zeros(1, np.int64)

        def work(bench: build.Bench) -> int:
            status = build.build_tables(self.layout, self.tables, order, claimed, bench, self._ply, watch.signals)
            if status == build.PAST_HORIZON:
                watch.halt()  # other threads may be waiting for that table
            return status

        watch.begin("tables", nodes)
        statuses = watch.share_out([partial(work, bench) for bench in benches])
        if build.PAST_HORIZON in statuses:
            raise LimitError("a win lies too many plies ahead for the tables to count")
        if build.STOPPED in statuses:
            raise out_of_time(watch)

    def _make_room(self, used: int, largest: int, threads: int, memory: int) -> list[build.Bench]:
        """Grow the arena for the listed tables and a bench a thread, with fewer threads if that helps."""
        arena, end, bench_words = self.tables.arena, int(self._plan["words"]), 2 * NODE_WORDS * largest
        needed = end + WORDS + threads * bench_words
        spare = memory - self.bytes - threads * _BENCH_BYTES_A_SETTING * largest
        room = min(_MOST_WORDS, spare // 8)
        if spare < 0 or needed > max(len(arena), room):
            if threads == 1:
                raise _NoRoom
            return self._make_room(used, largest, threads - 1, memory)
        if needed > len(arena):
            arena = _regrown(arena, min(room, max(needed, 2 * len(arena))), used)
            self.tables = self.tables._replace(arena=arena)
        aligned = end + (-arena.ctypes.data // 8 - end) % WORDS
        return [_bench(aligned + thread * bench_words, largest) for thread in range(threads)]

    def _keep_finished(self, known: int, used: int) -> None:
        """Forget the tables that were listed but not built."""
        headers = self.tables.headers
        finished = known + np.flatnonzero(headers["ready"][known : self._plan["tables"], 0])
        headers[known : known + len(finished)] = headers[finished]
        self._plan["tables"] = self._plan["expanded"] = known + len(finished)
        if not len(finished):
            self._plan["words"] = used
        plan.fill_buckets(self.tables, known + len(finished))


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
        sliders=np.empty(build.MOST_LINKS, np.uint8),
        children=np.empty(2**SIDE, np.int32),
    )
