"""Runs `distance_search` on all threads, which share its transposition table and the tables it builds."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..errors import LimitError
from ..game.verdicts import Forced, Verdict
from ..native.jit import Array, Record
from ..native.status import GOING, NO_ROOM, TOO_HARD
from ..rules.layout import Layout
from ..rules.rules import State
from ..rules.states import has_lingering_lock
from ..runtime.control import Control
from ..runtime.threads import PerThread, share_out
from ..tablebase.arena import Tablebase
from ..tablebase.builder import GROWTH, Builder
from ..tablebase.entries import DRAW, DRAWN_LINE, NO_VALUE
from ..tablebase.format import Tables
from ..tablebase.lookup import forced_of, ranked_moves
from ..tablebase.plan import Workspace
from .bounds import SEARCH_INFO, TableContext
from .distance_search import DEEPEST, SLIDES, DistanceSearch, search_distances
from .workspaces import make_transpositions

_MISS_COUNTS = 2**12
_MOST_THREADS = 16
_MOST_EVICTIONS, _MOST_EVICTIONS_FOR_MANY = 1, 64
"""For one position, and for a kernel whose many positions may well need more tables than fit at once."""
_WORDS_EXPECTED = 128
"""The tables that a search builds take about this many words, times GROWTH to the power of the marbles."""
_NOTHING = np.empty(0, np.int64)
_NO_INFO = np.zeros(1, SEARCH_INFO)[0]
_NO_TRIES = np.empty((0, SLIDES), np.int32)


class _ThreadData(NamedTuple):
    builder: Builder
    info: Record
    tries: Array
    line: Array


def _make_thread_data(
    tablebase: Tablebase, control: Control, marbles: int, settings: int, thread: int
) -> _ThreadData:
    builder = Builder(tablebase, control, int(min(2**28, _WORDS_EXPECTED * GROWTH**marbles)))
    builder.prepare(settings)
    info = np.zeros(1, SEARCH_INFO)[0]
    info["round"] = thread + 1
    return _ThreadData(builder, info, np.empty((DEEPEST, SLIDES), np.int32), np.empty(DRAW, np.int64))


def unused_space(tables: Tables, workspace: Workspace) -> DistanceSearch:
    """For a kernel that takes a distance search, but will not need it."""
    return DistanceSearch(
        TableContext(tables, workspace, _NO_INFO, _NOTHING, _NOTHING), _NOTHING, _NO_TRIES, _NOTHING
    )


def verdict_of(state: State, best: int, values: Array, line: Array) -> Verdict:
    """From what `search_distances` returns and writes."""
    forced = forced_of(state, best)
    moves = line[: forced.plies or DRAWN_LINE].tolist()
    legal = {move: value for move, value in enumerate(values.tolist()) if value != NO_VALUE}
    return Verdict(forced, moves, ranked_moves(state, legal or {moves[0]: best}))


def can_search(layout: Layout, state: State) -> bool:
    """The search needs a cell for the phantom, and knows only the last moves of the two who are in."""
    return layout["mortal"] != -1 and not has_lingering_lock(layout, state)


class DistanceSolver:
    """Serves one call, and is sized for `positions` sliding positions of this many `marbles`.

    Its threads begin with room to build a table of so many `settings`, or by default of a likely number.
    """

    def __init__(
        self, tablebase: Tablebase, control: Control, marbles: int, positions: int = 1, settings: int = 0
    ) -> None:
        self._tablebase, self._control = tablebase, control
        self._transpositions = make_transpositions(tablebase.memory, 4**marbles // 8 + 4 * positions)
        self._miss_counts = np.zeros(_MISS_COUNTS, np.int64)
        settings = settings or 2 ** (marbles + 3)
        self._threads = PerThread(partial(_make_thread_data, tablebase, control, marbles, settings))

    def verdict(self, state: State, *, all_moves: bool = True) -> Verdict | None:
        """The value of every move and the best line, as the tables would give them. None if it gives up.

        Without `all_moves`, it gives only the best move.
        """
        threads = min(self._control.threads, _MOST_THREADS)
        values = np.full(SLIDES * all_moves, NO_VALUE, np.int64)

        def work(thread: int) -> Verdict | None:
            own = self._threads.get()
            own.info["first_slide"] = SLIDES * thread // threads
            line = own.line if all_moves else own.line[:1]
            best = self._search(state, values, line)
            return None if best is None else verdict_of(state, best, values, line)

        self._threads.get()  # This makes the first room in the arena before the threads compete for it.
        return share_out(work, threads, self._control.stop, race=True)[0]

    def forced(self, state: State) -> Forced | None:
        """The value alone, on this thread. None if the search gives up."""
        best = self._search(state, _NOTHING, _NOTHING)
        return None if best is None else forced_of(state, best)

    def space(self) -> DistanceSearch:
        """This thread's working space. It holds only for as long as the builder is reading."""
        tablebase = self._tablebase
        builder, info, tries, _ = self._threads.get()
        context = TableContext(
            tablebase.tables, builder.workspace, info, self._miss_counts, self._control.signals
        )
        return DistanceSearch(context, self._transpositions, tries, tablebase.lock.wanted_alone)

    def run(self, kernel: Callable[[], int]) -> int:
        """Call a kernel that uses `space`, and return its status. It raises LimitError where it gives up."""
        builder, info, _, _ = self._threads.get()
        status = builder.resume(kernel, info["request"], _MOST_EVICTIONS_FOR_MANY)
        if status == NO_ROOM:
            raise self._tablebase.memory.exhausted()
        if status == TOO_HARD:
            raise LimitError("a win lies too many plies ahead for the tables to count")
        return status

    def _search(self, state: State, values: Array, line: Array) -> int | None:
        """What `search_distances` returns, or None if the search will not get there."""
        builder, info, _, _ = self._threads.get()
        best = 0

        def search() -> int:
            nonlocal best
            best = search_distances(self._tablebase.layout, self.space(), state[:], values, line)
            return int(info["status"])

        status = builder.resume(search, info["request"], _MOST_EVICTIONS)
        return best if status == GOING else None
