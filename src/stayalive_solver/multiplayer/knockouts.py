"""Tries to prove that a seat cannot force a win: several searches, on all threads."""

import itertools
import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..errors import LimitError
from ..kernel.jit import Array
from ..kernel.rules import STATE_WORDS, State
from ..kernel.state_set import BYTES_A_STATE, make_state_set
from ..runtime.control import Control
from ..runtime.threads import share_out
from ..tablebase.arena import Tablebase
from ..tablebase.builder import Builder
from . import knockout_search, safety_game
from .memo import ROW_WORDS
from .targets import FAILED, NEEDS_TABLE, STOPPED, TASK


class Attempt(NamedTuple):
    width: int  # 0 for a game, which has none
    guarding: bool


# In the order of their success on random positions. Under round-lock few marbles can be guarded.
_STANDARD = (Attempt(2, True), Attempt(2, False), Attempt(0, True), Attempt(0, False))
_ROUND_LOCK = (Attempt(0, False), Attempt(2, False), Attempt(0, True))
_MOST_TURNS = 24
_FEWEST_TABLE_MARBLES, _TABLE_GROWTH = 4, 2.6
_FEWEST_ROWS, _MOST_ROWS = 2**9, 2**22
_NODES_WORTH_THREADS = 2_000
_EDGES_A_NODE = 2


class _Searcher:
    """One thread's searches."""

    def __init__(self, tablebase: Tablebase, control: Control, number: int) -> None:
        self._tablebase, self._control = tablebase, control
        self._builder = Builder(tablebase, control, expected_words=2**16)
        self._stack = (
            np.empty((knockout_search.DEEPEST, STATE_WORDS), np.int64),
            np.empty(knockout_search.DEEPEST, knockout_search.FRAME),
        )
        self.task = np.zeros(1, TASK)[0]
        self.task["thread"] = number

    def _run(self, search: Callable[[], int]) -> int:
        """Count a search's nodes, and build the tables that it asks for."""
        control, task = self._control, self.task
        with self._builder.reading():
            while True:
                task["nodes_left"] = before = min(int(task["nodes_left"]), control.nodes_left)
                result = search()
                control.nodes += before - int(task["nodes_left"])
                if result != NEEDS_TABLE:
                    return result
                self._builder.build(int(task["first"]), int(task["second"]))

    def knock_out(self, state: State, memo: Array) -> int:
        tablebase, signals, turns = self._tablebase, self._control.signals, 1

        def deepen() -> int:
            nonlocal turns
            search = knockout_search.Search(tablebase.tables, self.task, memo, *self._stack)
            while turns <= _MOST_TURNS:
                if (
                    result := knockout_search.prove_stopped(
                        tablebase.layout, search, state[:], turns, signals
                    )
                ) != FAILED:
                    return result
                turns += 1
            return FAILED

        return self._run(deepen)

    def solve_safety_game(self, state: State) -> int:
        tablebase, allocate = self._tablebase, self._tablebase.memory.array
        a_node = BYTES_A_STATE + safety_game.NODE.itemsize + _EDGES_A_NODE * safety_game.EDGE.itemsize + 8
        room = tablebase.memory.workspace // a_node // min(self._control.threads, 2)
        size = max(256, min(2 * int(self.task["nodes_left"]), room, 2**29))
        counts, known = np.zeros(1, safety_game.COUNTS)[0], make_state_set(size, allocate)
        nodes, edges = allocate(size, safety_game.NODE), allocate(_EDGES_A_NODE * size, safety_game.EDGE)
        waiting, losing = allocate(size, np.int32), allocate(size, np.int32)

        def search() -> int:
            game = safety_game.SafetyGame(
                tablebase.tables, self.task, counts, known, nodes, edges, waiting, losing
            )
            return safety_game.solve_safety_game(tablebase.layout, game, state[:], self._control.signals)

        return self._run(search)


class Knockouts:
    """For one call. All of its depth-first searches share one memo."""

    def __init__(self, tablebase: Tablebase, control: Control) -> None:
        self._tablebase, self._control = tablebase, control
        self._attempts = _ROUND_LOCK if tablebase.layout["round_lock"] else _STANDARD
        self.breached: set[tuple[State, int]] = set()
        """Where a game ran out of defences. That proves nothing, but the target very likely wins."""
        self._searchers: dict[int, _Searcher] = {}
        self._memo = np.zeros((_FEWEST_ROWS, ROW_WORDS), np.int64)

    def stops(self, state: State, target: int, nodes: int) -> bool:
        """Whether searches of up to this many nodes each show that the target cannot force a win."""
        control, memory, proofs = self._control, self._tablebase.memory, list[Attempt]()
        rows = 1 << max(1, min(_MOST_ROWS, nodes, memory.spare // 8 // (8 * ROW_WORDS))).bit_length() - 1
        if rows > 4 * len(self._memo):
            self._memo = memory.array((rows, ROW_WORDS), np.int64, zeroed=True)
        threads = control.threads if nodes >= _NODES_WORTH_THREADS else 1
        # Further threads join the depth-first searches, and take the target's moves in other orders.
        helping = itertools.cycle(attempt for attempt in self._attempts if attempt.width)
        waiting = iter([*self._attempts, *itertools.islice(helping, max(0, threads - len(self._attempts)))])

        def work(thread: int) -> None:
            for attempt in waiting:
                with suppress(LimitError):  # a table that does not fit is only a failure
                    if not (proofs or control.stop.cause) and self._try(
                        state, target, nodes, attempt, thread
                    ):
                        proofs.append(attempt)
                        control.stop.halt(LimitError("another thread has the proof"))

        with control.stop.scope():
            share_out(work, threads, control.stop)
        if not proofs:
            control.check()
        return bool(proofs)

    def _try(self, state: State, target: int, nodes: int, attempt: Attempt, thread: int) -> bool:
        if thread not in self._searchers:
            self._searchers[thread] = _Searcher(self._tablebase, self._control, thread)
        searcher = self._searchers[thread]
        task = searcher.task
        task["target"], task["nodes_left"], (task["width"], task["guarding"]) = target, nodes, attempt
        # The largest table costs about as much as the search, and what failed without it may succeed with it.
        task["table_marbles"] = max(_FEWEST_TABLE_MARBLES, int(math.log(nodes, _TABLE_GROWTH)) - 1)
        task["attempt"] = len(self._attempts) * task["table_marbles"] + self._attempts.index(attempt)
        result = searcher.knock_out(state, self._memo) if attempt.width else searcher.solve_safety_game(state)
        if not attempt.width and result == FAILED:
            self.breached.add((state, target))
        return result == STOPPED
