"""Decides who wins two-player sliding states, by proof search where it can and by tables where not."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..game.crossing import Forced, Verdict
from ..kernel.rules import NOBODY, STATE_WORDS, State, facts_of, marble_count, moves_in, opponent
from ..runtime.control import Control
from ..search.greedy import by_appeal
from ..tables.builder import Builder
from ..tables.tablebase import Tablebase
from ..tables.values import tables_of
from . import sliding_search
from .sliding_search import DEEPEST, FRAME, MEMO_WORDS, NEEDS_TABLE, PROVED, Search


class Effort(NamedTuple):
    extra_marbles: int  # tables hold half of the marbles, and this many more
    width: int
    patience: int
    floor: int
    nodes: float  # as a multiple of GROWTH ** marbles, which follows the size of the full tables


# The cheapest of a grid of settings, on random placements of `travel` and `classic`.
QUICK = Effort(0, 4, 1, -200, 2.0)
THOROUGH = Effort(1, 8, 2, -300, 2.0)
GROWTH = 2.6
_MOST_TABLE_MARBLES = 7
_MOST_MEMO_ROWS = 2**22
_FEWEST_MARBLES = 6
"""With fewer, the full tables cost less than a search."""
MANY = 256
"""A placement proof has at least about this many times the work of one position."""


class SlidingProver:
    """For one thread of one call. It is sized for `positions` positions of this many `marbles`."""

    def __init__(self, tablebase: Tablebase, control: Control, marbles: int, positions: int = 1) -> None:
        self._tablebase, self._control = tablebase, control
        size, memory = GROWTH**marbles * positions, tablebase.memory
        self._builder = Builder(tablebase, control, expected_words=int(min(2**28, 64 * size)))
        room = memory.spare // (control.threads + 4) // (8 * MEMO_WORDS)
        rows = int(max(1, min(_MOST_MEMO_ROWS, room, size * (4 if positions == 1 else 1))))
        self._memo = memory.array((1 << rows.bit_length() - 1, MEMO_WORDS), np.int64, zeroed=True)
        self._stack = np.empty((DEEPEST, STATE_WORDS), np.int64), np.empty(DEEPEST, FRAME)
        self._task = np.zeros(1, sliding_search.TASK)[0]

    def _search(self, attacker: int, marbles: int, effort: Effort, call: Callable[[Search], int]) -> bool:
        task, tablebase, builder = self._task, self._tablebase, self._builder
        task["attacker"], task["attempt"] = attacker, task["attempt"] + 1
        task["table_marbles"] = min(_MOST_TABLE_MARBLES, marbles // 2) + effort.extra_marbles
        task["width"], task["patience"], task["floor"] = effort.width, effort.patience, effort.floor
        task["most_nodes"] = min(2**40, effort.nodes * GROWTH**marbles)
        evictions, result = 0, NEEDS_TABLE
        with builder.reading():
            # Tables that keep pushing each other out of memory would never let the search finish.
            while result == NEEDS_TABLE and evictions < 3:
                result = call(Search(tablebase.tables, builder.workspace, task, self._memo, *self._stack))
                if result == NEEDS_TABLE:
                    before = tablebase.evictions
                    builder.build(int(task["first"]), int(task["second"]))
                    evictions += tablebase.evictions != before
        if result != PROVED:
            self._control.check()
        return result == PROVED

    def _prove(self, state: State, *, must_drop: bool, tried: int = NOBODY) -> int:
        """The seat whose win a search shows, or NOBODY. The quick search is known to fail for `tried`."""
        layout, signals, marbles = self._tablebase.layout, self._control.signals, marble_count(state)
        attempts = itertools.product((QUICK, THOROUGH), (state.turn, opponent(state)))
        for effort, seat in attempts if marbles >= _FEWEST_MARBLES else ():
            patience = 0 if must_drop and seat == state.turn else effort.patience

            def call(search: Search, patience: int = patience) -> int:
                return sliding_search.prove_win(layout, search, state[:], patience, signals)

            if (effort, seat) != (QUICK, tried) and self._search(seat, marbles, effort, call):
                return seat
        return NOBODY

    def verdict(self, state: State) -> Verdict | None:
        """The outcome alone, if a search proves it. A winner's move drops a marble, so it makes progress."""
        forced, layout = Forced(self._prove(state, must_drop=True)), self._tablebase.layout
        if forced.seat == NOBODY:
            return None
        if forced.seat == state.turn:
            best = int(self._task["move"])
            return Verdict(forced, [best], {best: forced})
        return Verdict(forced, by_appeal(layout, state)[:1], dict.fromkeys(moves_in(layout, state), forced))

    def winner(self, state: State, tried: int = NOBODY) -> int:
        """The seat that wins, or NOBODY for a draw. Exact."""
        if (winner := facts_of(self._tablebase.layout, state).winner) != NOBODY:
            return winner
        if (winner := self._prove(state, must_drop=False, tried=tried)) != NOBODY:
            return winner
        with tables_of(state, self._builder) as tables:
            return tables.forced(state).seat

    def quick_wins(self, state: State, attacker: int, cells: Sequence[int]) -> int:
        """On how many of `cells`, in order, a quick search shows the last marble to lose to `attacker`."""
        layout, signals, remaining = self._tablebase.layout, self._control.signals, np.array(cells, np.int64)

        def call(search: Search) -> int:
            nonlocal remaining
            proved, result = sliding_search.prove_after_placements(
                layout, search, state[:], remaining, signals
            )
            remaining = remaining[proved:]
            return result

        self._search(attacker, marble_count(state), QUICK, call)
        return len(cells) - len(remaining)
