"""Runs the search for exact values: it gives each thread its desk, and finds room for the tables."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..errors import OutOfMemory, OutOfNodes
from ..game.conversion import Verdict
from ..kernel.bits import signed
from ..kernel.jit import Array, Record
from ..kernel.rules import State, last_of, marble_count, marbles_of, opponent
from ..runtime.control import Control
from ..runtime.threads import share_out
from ..tablebase.arena import Tablebase
from ..tablebase.builder import GROWTH, Builder
from ..tablebase.entries import DRAW, NO_VALUE
from ..tablebase.probe import ranked_moves, solve_by_tables, tables_of
from .bounds import GOING, NO_ROOM, SEARCH_INFO, TOO_HARD, TableContext
from .distance_search import DEEPEST, SLIDES, DistanceSearch, search_distances
from .duel import Duel, has_lingering_lock
from .transpositions import make_transpositions

FEWEST_MARBLES = 7
"""With fewer, all of a position's tables cost less than a search."""
_MOST_THREADS = 16
_MOST_EVICTIONS = 1
_WORDS_EXPECTED = 128  # times GROWTH ** marbles
_NO_VALUES = np.empty(0, np.int64)


class _ThreadData(NamedTuple):
    """One thread's own."""

    builder: Builder
    info: Record
    tries: Array
    line: Array


def _is_worth_a_search(state: State, tablebase: Tablebase) -> bool:
    """It also needs a cell for the phantom, and knows only the last moves of the two who are in."""
    return (
        marble_count(state) >= FEWEST_MARBLES
        and tablebase.layout["mortal"] != -1
        and not (has_lingering_lock(tablebase.layout, state) or tablebase.covers(state))
    )


class DistanceSolver:
    """For one call, and shared by its threads, which each need a desk with a number of their own.

    It is sized for `positions` sliding positions of this many `marbles`.
    """

    def __init__(self, tablebase: Tablebase, control: Control, marbles: int, positions: int = 1) -> None:
        self._tablebase, self._control, self._marbles = tablebase, control, marbles
        self._transpositions = make_transpositions(tablebase.memory, 4**marbles // 8 + 4 * positions)
        self._miss_counts = np.zeros(2**12, np.int64)
        self._desks: dict[int, _ThreadData] = {}

    def _desk(self, number: int) -> _ThreadData:
        if number not in self._desks:
            expected_words = int(min(2**28, _WORDS_EXPECTED * GROWTH**self._marbles))
            builder, info = (
                Builder(self._tablebase, self._control, expected_words),
                np.zeros(1, SEARCH_INFO)[0],
            )
            builder.prepare(2 ** (self._marbles + 3))
            immortal = ~int(self._tablebase.layout["mortal"])
            info["phantom"], info["round"] = signed(immortal & -immortal), number + 1
            tries, line = np.empty((DEEPEST, SLIDES), np.int32), np.empty(DRAW, np.int64)
            self._desks[number] = _ThreadData(builder, info, tries, line)
        return self._desks[number]

    def _search(self, state: State, desk: _ThreadData, beta: int, values: Array) -> int | None:
        """What `search_distances` returns, or None if the search will not get there."""
        tablebase, control, (builder, info, tries, line) = self._tablebase, self._control, desk
        seats, evictions = (state.turn, opponent(state)), 0
        duel = Duel(
            state.setting,
            *(marbles_of(state, seat) for seat in seats),
            *(last_of(state, seat) for seat in seats),
        )
        root = duel.attackers, duel.defenders, int(seats[0] > seats[1])
        info["status"], info["beta"], info["nodes"] = GOING, beta, 0
        while info["status"] != TOO_HARD:
            with builder.reading():
                if info["status"] == NO_ROOM:
                    evictions += self._build(builder, info)
                if evictions > _MOST_EVICTIONS:  # tables that push each other out would never all be there
                    return None
                context = TableContext(
                    tablebase.tables, builder.workspace, info, self._miss_counts, control.signals
                )
                search = DistanceSearch(
                    context, self._transpositions, tries, tablebase.lock.wanted_alone, root
                )
                result = search_distances(tablebase.layout, search, duel[:], values, line)
                del context, search  # they would keep the arena alive while a new one is made
            if info["status"] == GOING:
                return result
            control.check()
        return None

    def _build(self, builder: Builder, info: Record) -> bool:
        """The table that the search had no room for, if its build_limit is enough. True if others had to go."""
        plan, evictions = builder.workspace.plan, self._tablebase.evictions
        nodes_left, plan["nodes_left"] = int(plan["nodes_left"]), info["build_limit"]
        try:
            with suppress(OutOfNodes):
                builder.build(int(info["first"]), int(info["second"]))
        finally:
            plan["nodes_left"] += nodes_left - info["build_limit"]
        return evictions != self._tablebase.evictions

    def verdict(self, state: State) -> Verdict | None:
        """What `solve_by_tables` would give, or None if the search gives up. It uses all of the threads."""
        desks = [self._desk(number) for number in range(min(self._control.threads, _MOST_THREADS))]
        values = np.full(SLIDES, NO_VALUE, np.int64)

        def work(thread: int) -> Verdict | None:
            desks[thread].info["first_slide"] = SLIDES * thread // len(desks)
            if (plies := self._search(state, desks[thread], NO_VALUE, values)) is None:
                return None
            moves = ranked_moves(
                state, {move: value for move, value in enumerate(values.tolist()) if value != NO_VALUE}
            )
            return Verdict(next(iter(moves.values())), desks[thread].line[:plies].tolist(), moves)

        return share_out(work, len(desks), self._control.stop, race=True)[0]

    def wins(self, state: State, seat: int, desk: int) -> bool:
        """Whether one of the two seats can force a win. Exact."""
        is_mover = seat == state.turn
        if _is_worth_a_search(state, self._tablebase):
            is_reached = self._search(state, self._desk(desk), DRAW + is_mover, _NO_VALUES)
            if is_reached is not None:
                return is_reached == is_mover
        with tables_of(state, self._desk(desk).builder) as tables:
            return tables.forced(state).seat == seat


def solve_for_plies(state: State, tablebase: Tablebase, control: Control) -> Verdict:
    """Every move's exact value, or LimitError."""
    if _is_worth_a_search(state, tablebase):
        with suppress(OutOfMemory):  # the tables alone may just fit
            if verdict := DistanceSolver(tablebase, control, marble_count(state)).verdict(state):
                return verdict
    return solve_by_tables(state, Builder(tablebase, control), control.threads)
