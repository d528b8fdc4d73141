"""Runs `outcome_search` at a chosen effort. It proves a win or a draw, or else says nothing."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..engines.ranking import by_one_ply_score
from ..game.verdicts import Forced, Verdict
from ..native.jit import Array, Record
from ..native.status import NO_ROOM, PAUSED, PROVED
from ..rules.layout import Layout
from ..rules.rules import NOBODY, State
from ..rules.states import has_lingering_lock, moves_in
from ..runtime.control import Control
from ..runtime.threads import PerThread
from ..tablebase.arena import Tablebase
from ..tablebase.blocks import BYTES_A_BLOCK, MOST_BLOCKS, MOST_MARBLES, Blocks
from ..tablebase.builder import GROWTH, Builder
from .duel import LEMMA
from .outcome_search import DEEPEST, FRAME, SEARCH_INFO, OutcomeSearch, prove_each
from .search_weights import SEARCH_WEIGHTS
from .transpositions import ROW_WORDS
from .workspaces import make_blocks, make_transpositions


class Effort(NamedTuple):
    """How hard a search tries. Its `SEARCH_INFO` has the same fields."""

    first_level: int
    last_level: int
    allowance: float  # the nodes for one position, as a multiple of GROWTH ** marbles
    thresholds: tuple[int, ...]  # by its marbles, the misses after which a table is built
    build_limit: int  # the blocks that such a table may have


def _thresholds(*, at_once: int, base: float) -> tuple[int, ...]:
    """Tables of up to `at_once` marbles are built when they are first missed."""
    sizes = range(MOST_MARBLES + 1)
    return tuple(int(base * _THRESHOLD_GROWTH**marbles) * (marbles > at_once) for marbles in sizes)


# Tune these with `python -m benchmarks.tune constant`, on the workloads `outcomes` and `starts`.
_THRESHOLD_GROWTH = 4.5
ALONE = Effort(
    first_level=0, last_level=8, allowance=2.0, thresholds=_thresholds(at_once=3, base=0.03), build_limit=500
)
SHARED = ALONE._replace(last_level=2, build_limit=200)
"""For one of many positions, which share their tables."""
_THOROUGH = SHARED._replace(last_level=6, allowance=20.0)
CHECKING = _THOROUGH._replace(thresholds=_thresholds(at_once=3, base=0.2)), _THOROUGH
"""`verify` audits each table that it uses, which costs more than the table. So it tries with fewer first."""
SMALL = SHARED._replace(first_level=9, thresholds=_thresholds(at_once=4, base=0.015))
"""For so few marbles that a position's own outcome table is the quickest way."""
LEAF = SHARED._replace(first_level=3, last_level=3)
_MOST_EVICTIONS, _MOST_PAUSES = 2, 32
_MOST_WITHOUT_TABLES, _SMALL_TABLE = 2**12, 4
"""A proof with more leaves would never end without room for tables of so many marbles, so it is given up."""


def leaves_below(layout: Layout, state: State) -> int:
    """A low estimate: a proof needs a leaf for each set of cells that the loser could take."""
    fewer, more = sorted(state.hand.to_bytes(4, "little"))[2:]
    return math.comb(len(moves_in(layout, state)) - fewer, more) if more else 1


def verdict_of_proof(layout: Layout, state: State, winner: int, move: int) -> Verdict:
    """A proof names no best move for a loser, who gets the one that looks best."""
    forced = Forced(winner)
    if winner in (state.turn, NOBODY):
        return Verdict(forced, [move], {move: forced})
    ranked = by_one_ply_score(layout, state)
    return Verdict(forced, ranked[:1], dict.fromkeys(ranked, forced))


def set_effort(info: Record, effort: Effort, marbles: int, *, must_drop: bool) -> None:
    for name in ("first_level", "last_level", "thresholds", "build_limit"):
        info[name] = getattr(effort, name)
    info["allowance"] = min(2**40, effort.allowance * GROWTH**marbles)
    info["must_drop"] = must_drop


class _ThreadData(NamedTuple):
    work: Blocks
    info: Record
    frames: Array
    builder: Builder


def _make_thread_data(
    tablebase: Tablebase, control: Control, marbles: int, positions: int, _: int
) -> _ThreadData:
    room = tablebase.memory.spare // (16 * control.threads * BYTES_A_BLOCK)
    work = make_blocks(max(8, min(room, 2 * MOST_BLOCKS, 3**marbles)), marbles, tablebase.memory.array)
    info = np.zeros(1, SEARCH_INFO)[0]
    info["most_marbles"] = MOST_MARBLES
    builder = Builder(tablebase, control, int(min(2**28, GROWTH**marbles * (16 + positions))))
    builder.prepare()
    return _ThreadData(work, info, np.zeros(DEEPEST, FRAME), builder)


class OutcomeProver:
    """Serves one call, and is sized for `positions` sliding positions of this many `marbles`."""

    def __init__(self, tablebase: Tablebase, control: Control, marbles: int, positions: int = 1) -> None:
        self.layout = tablebase.layout
        self._tablebase, self._control = tablebase, control
        self.marbles, self._positions = marbles, positions
        self.transpositions = make_transpositions(tablebase.memory, 16 * positions + 2 ** (marbles + 2))
        rows = len(self.transpositions) // ROW_WORDS
        self._miss_counts = tablebase.memory.array(rows, np.int64, zeroed=True)
        self.log = np.empty(0, LEMMA)
        self.on_return: Callable[[Array], None] = lambda _: None
        """It is given the new lemmas whenever the search comes back, outside the arena's lock."""
        self._threads = PerThread(partial(_make_thread_data, tablebase, control, marbles, positions))

    @property
    def builder(self) -> Builder:
        """This thread's."""
        return self._threads.get().builder

    def space(self) -> OutcomeSearch:
        """This thread's working space. It holds only for as long as the arena is being read."""
        work, info, frames, _ = self._threads.get()
        return OutcomeSearch(
            self._tablebase.tables,
            work,
            info,
            SEARCH_WEIGHTS,
            self.transpositions,
            self._miss_counts,
            frames,
            self.log,
            self._control.signals,
            self._tablebase.lock.wanted_alone,
        )

    def run(self, kernel: Callable[[OutcomeSearch], int], effort: Effort, *, must_drop: bool = False) -> int:
        """Call a kernel until it ends, and return its status. It raises LimitError if a limit comes first."""
        _, info, _, builder = self._threads.get()
        set_effort(info, effort, self.marbles, must_drop=must_drop)
        info["done"] = 0

        def stretch() -> int:
            info["nodes"] = info["blocks"] = info["logged"] = 0
            info["most_work"] = self._control.nodes_left
            status = kernel(self.space())
            self._control.nodes += int(info["nodes"] + info["blocks"])
            return status

        def on_return() -> None:
            self.on_return(self.log[: info["logged"]])

        while (status := builder.resume(stretch, info["request"], _MOST_EVICTIONS, on_return)) == NO_ROOM:
            info["most_marbles"] = info["wanted"] - 1  # It goes on with smaller tables.
            if self._positions > _MOST_WITHOUT_TABLES and info["wanted"] <= _SMALL_TABLE:
                raise self._tablebase.memory.exhausted()
        return status

    def prove(self, states: Array, attacker: int, effort: Effort, *, is_holding: bool) -> None:
        """Put into the log the lemmas that show the attacker to win these states, or not to lose them."""
        pauses = Counter[int]()

        def kernel(search: OutcomeSearch) -> int:
            status = prove_each(self.layout, search, states, attacker, int(is_holding))
            if status == PAUSED and search.info["logged"] == len(self.log):
                # With a tiny transposition table, the same lemmas could fill the log for ever.
                pauses[done := int(search.info["done"])] += 1
                search.info["done"] += pauses[done] == _MOST_PAUSES
            return status

        self.run(kernel, effort)

    def search(self, state: State, effort: Effort, *, must_drop: bool = False) -> tuple[int, int] | None:
        """For a sliding state: the winner or NOBODY, and the mover's slide. None if nothing is shown."""
        if has_lingering_lock(self.layout, state):
            return None
        states, info = np.array([state], np.int64), self._threads.get().info

        def kernel(search: OutcomeSearch) -> int:
            return prove_each(self.layout, search, states, NOBODY, 0)

        is_proved = self.run(kernel, effort, must_drop=must_drop) == PROVED
        return (int(info["attacker"]), int(info["answer"])) if is_proved else None
