"""One thread's way to the tables: it plans them, finds them room, and builds them."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial

import numpy as np

from ..errors import LimitError, OutOfMemory, OutOfNodes
from ..native.jit import Array, Record
from ..native.lanes import WORDS
from ..native.status import (
    NEEDS_HEADERS,
    NEEDS_TODO,
    NO_ROOM,
    PAST_HORIZON,
    PAUSED,
    PLANNED,
    STOPPED,
    TOO_BIG,
    TOO_DEAR,
)
from ..rules.layout import SIDE
from ..runtime.control import Control
from ..runtime.memory import EvictionNeeded
from ..runtime.threads import share_out
from . import plan as planning
from .arena import MOST_WORDS, Tablebase
from .exact_build import build_tables
from .format import READY
from .plan import BYTES_A_SETTING, MOST_LINKS, NODE_WORDS_A_SETTING, PLAN, Scratch, Workspace

NODES_A_SECOND = 2.5e6
"""A rough rate on one core. It only decides what is worth a try."""

GROWTH = 2.6
"""What one more marble multiplies the size of all a position's tables by."""

_NODES_WORTH_A_THREAD = 5_000
_FIRST_TODO = _FIRST_SETTINGS = 2**11
_MOST_PREPARED, _LEAST_SPARE = 2**14, 2**20


def make_scratch(settings: int, allocate: Callable[..., Array]) -> Scratch:
    """For tables of up to this many settings."""
    return Scratch(
        0,
        settings=allocate(settings, np.uint32),
        merged=allocate(settings, np.int32),
        links=allocate(2 * settings * MOST_LINKS, np.uint32),
        stale=allocate(2 * settings + 1, np.uint8),
        queue=allocate(settings + 1, np.int64),
        dropped=allocate(settings + 1, np.int64),
        ranks=allocate(settings + 1, np.uint32),
        sliders=np.empty(MOST_LINKS, np.uint8),
        children=np.empty(2**SIDE, np.int32),
    )


_NO_SCRATCH = make_scratch(0, np.empty)


class Builder:
    """`expected_words` is a guess at the size of all the tables that will be asked for."""

    def __init__(self, tablebase: Tablebase, control: Control, expected_words: int = 0) -> None:
        self.tablebase, self._control, self._expected_words = tablebase, control, expected_words
        self._allocate = partial(tablebase.memory.array, asker=tablebase)
        self.workspace = Workspace(np.zeros(1, PLAN)[0], np.empty(_FIRST_TODO, np.int32), _NO_SCRATCH)
        self.workspace.plan["most_words"] = min(MOST_WORDS, tablebase.memory.limit // 8)

    @contextmanager
    def reading(self, most_nodes: float = math.inf) -> Iterator[None]:
        """No table moves or goes while inside. Compiled code may build more, and its nodes are counted."""
        plan, control = self.workspace.plan, self._control
        with self.tablebase.lock.shared(control.stop):
            plan["nodes_left"] = allowed = int(min(most_nodes, control.nodes_left))
            try:
                yield
            finally:
                control.nodes += allowed - int(plan["nodes_left"])

    @contextmanager
    def _reading_after(self, make_room: Callable[[], None]) -> Iterator[None]:
        """`reading`, from the moment that `make_room` has run. Other caches give way outside the lock."""
        with ExitStack() as held:
            while True:
                held.enter_context(self.reading())
                try:
                    make_room()
                    break
                except EvictionNeeded:
                    held.close()
                self.tablebase.memory.evict_for(self.tablebase)
                self._control.stop.check()
            yield

    def built(self, first: int, second: int, threads: int = 1) -> AbstractContextManager[None]:
        """`reading`, with these marbles' table and all below it built. It may raise LimitError."""
        return self._reading_after(partial(self._build, first, second, threads))

    def resume(
        self,
        search: Callable[[], int],
        request: Record,
        most_evictions: int,
        on_return: Callable[[], None] = lambda: None,
    ) -> int:
        """Call a compiled search until it ends, and meet its `request` whenever it returns NO_ROOM.

        Returns its last status. That is NO_ROOM if the table cannot fit, or if other tables were evicted more
        than `most_evictions` times: tables that push each other out would never all be there at once.
        `on_return` is called whenever the search has come back, and the lock has been let go.
        """
        status, evictions = PAUSED, 0
        while True:
            before = self.tablebase.evictions
            # The lock is taken afresh each time, or a thread that came for the same room would wait for ever.
            held = self._reading_after(partial(self._meet, request)) if status == NO_ROOM else self.reading()
            try:
                with held:
                    if status == NO_ROOM and self.tablebase.evictions != before:
                        evictions += 1
                    if evictions > most_evictions:
                        return NO_ROOM
                    status = search()
            except OutOfMemory:
                return NO_ROOM
            on_return()
            if status not in (NO_ROOM, PAUSED):
                return status
            self._control.check()

    def _meet(self, request: Record) -> None:
        words, first, second, build_limit = request.item()
        if words:
            self._make_room(words)
        elif not build_limit:
            self._build(first, second)
        else:
            plan = self.workspace.plan
            held_back, plan["nodes_left"] = int(plan["nodes_left"]) - build_limit, build_limit
            try:
                with suppress(OutOfNodes):  # The search goes on without a table that costs too much.
                    self._build(first, second)
            finally:
                plan["nodes_left"] += held_back

    def _build(self, first: int, second: int, threads: int = 1) -> None:
        tablebase, workspaces = self.tablebase, [self.workspace]
        is_planned = self._list(first, second) == PLANNED
        if is_planned and not self.workspace.plan["listed"]:
            return
        if not (is_planned and planning.place_tables(tablebase.tables, self.workspace)):
            with tablebase.lock.alone(self._control.stop):
                workspaces = self._plan_with_room(first, second, threads)
        if not self._expected_words:  # otherwise more will follow, and the total is not known
            self._control.meter.expect(int(self.workspace.plan["nodes"]))
        while self.workspace.plan["listed"] and not self._fill(workspaces):
            self._control.stop.check()
            time.sleep(1e-4)  # another thread is building one of them, or has just given one up

    def prepare(self, settings: int = 0) -> None:
        """Save compiled code its first trips back for room, where there is memory to spare.

        `settings` is a guess at the largest exact table that it will build.
        """
        tablebase, spare = self.tablebase, self.tablebase.memory.spare // (16 * self._control.threads)
        if settings := min(settings, _MOST_PREPARED, spare // BYTES_A_SETTING):
            self.workspace = self.workspace._replace(scratch=make_scratch(settings, tablebase.memory.array))
        if not tablebase.bytes and spare > _LEAST_SPARE:
            with self._reading_after(partial(self._make_room, 1)):
                pass

    def _make_room(self, words: int) -> None:
        """Under the shared lock: make room for one more table of this size."""
        tablebase = self.tablebase
        with tablebase.lock.alone(self._control.stop):
            tablebase.reclaim_nodes()
            if tablebase.tables.usage["tables"] == len(tablebase.tables.headers):
                tablebase.make_room_for_headers()
            tablebase.make_room(words, self._expected_words)

    def _fill(self, workspaces: list[Workspace]) -> bool:
        layout, tables, control = self.tablebase.layout, self.tablebase.tables, self._control

        def work(thread: int) -> int:
            return build_tables(layout, tables, workspaces[thread], control.signals)

        if PAST_HORIZON in share_out(work, len(workspaces), control.stop):
            raise LimitError("a win lies too many plies ahead for the tables to count")
        return tables.headers["stage"][self.workspace.todo[0], 0] == READY

    def _list(self, first: int, second: int) -> int:
        tablebase, control = self.tablebase, self._control
        status = planning.list_tables(
            tablebase.layout, tablebase.tables, self.workspace, first, second, control.signals
        )
        if status == STOPPED:
            control.stop.check()
        if status == TOO_BIG:
            raise tablebase.memory.exhausted()
        if status == TOO_DEAR:
            raise OutOfNodes("the tables would take too long")
        return status

    def _plan_with_room(self, first: int, second: int, threads: int) -> list[Workspace]:
        if self.tablebase.bytes:
            with suppress(OutOfMemory):
                return self._place(first, second, threads)
            self.tablebase.clear()
            self.workspace = self.workspace._replace(scratch=_NO_SCRATCH)
        return self._place(first, second, threads)

    def _place(self, first: int, second: int, threads: int) -> list[Workspace]:
        """List and place the tables. Returns a workspace for each thread that there is room for."""
        tablebase, plan = self.tablebase, self.workspace.plan
        tablebase.reclaim_nodes()
        while True:
            status = self._list(first, second)
            if status == NEEDS_HEADERS:
                tablebase.make_room_for_headers()
            elif status == NEEDS_TODO:
                self.workspace = self.workspace._replace(
                    todo=self._allocate(4 * len(self.workspace.todo), np.int32)
                )
            elif status == PLANNED:
                workspaces = self._workspaces_for(min(threads, int(plan["nodes"]) // _NODES_WORTH_A_THREAD))
                nodes = sum(NODE_WORDS_A_SETTING * len(each.scratch.settings) + WORDS for each in workspaces)
                if plan["words"] + nodes > plan["most_words"]:
                    raise tablebase.memory.exhausted()
                if tablebase.make_room(int(plan["words"]) + nodes, self._expected_words):
                    break
                del workspaces
        for workspace in workspaces:
            planning.place_tables(tablebase.tables, workspace)
        return workspaces

    def _workspaces_for(self, threads: int) -> list[Workspace]:
        """Helpers get only memory that the tables will not need."""
        plan, todo, _ = self.workspace
        largest, memory = int(plan["largest"]), self.tablebase.memory
        if largest > len(self.workspace.scratch.settings):
            # Where more tables will follow, spare room saves stopping the other threads each time.
            roomy = min(
                max(2 * largest, _FIRST_SETTINGS),
                memory.spare // (16 * BYTES_A_SETTING * self._control.threads),
            )
            size = max(largest, roomy if self._expected_words else 0)
            self.workspace = Workspace(plan, todo, _NO_SCRATCH)
            self.workspace = Workspace(plan, todo, make_scratch(size, self._allocate))
        a_thread = (BYTES_A_SETTING + 8 * NODE_WORDS_A_SETTING) * largest + 1
        helpers = min(threads, (memory.spare - 8 * int(plan["words"])) // a_thread) - 1
        plans = np.zeros(max(0, helpers), PLAN)
        plans["listed"] = plan["listed"]
        return [
            self.workspace,
            *(Workspace(each, todo, make_scratch(largest, self._allocate)) for each in plans),
        ]
