"""Runs `outcome_search` and `placement_search` at a chosen effort. They prove a win, or else say nothing."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..engines.ranking import by_one_ply_score
from ..errors import LimitError
from ..game.verdicts import Forced, Verdict
from ..native.jit import Array, Record
from ..native.status import NO_ROOM, PAUSED, TOO_HARD
from ..rules.layout import Layout
from ..rules.rules import NOBODY, State
from ..rules.states import facts_of, has_lingering_lock, moves_in
from ..runtime.control import Control
from ..runtime.threads import PerThread
from ..tablebase.arena import Tablebase
from ..tablebase.blocks import BYTES_A_BLOCK, MOST_BLOCKS, MOST_MARBLES, Blocks
from ..tablebase.builder import GROWTH, Builder
from .distance_solver import DistanceSolver, unused_space
from .duel import LEMMA
from .outcome_search import DEEPEST, FRAME, SEARCH_INFO, OutcomeSearch
from .placement_search import CLAIM_WORDS, GOAL, JOURNAL, UNPROVED, Journal, PlacementSpace, prove_each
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
    cells: tuple[int, int] = (0, 0)  # how many the attacker tries for a marble, and for its last
    is_holding: bool = False  # whether a draw will do, where the attacker's own win is not in question
    is_exact: bool = False  # whether every leaf is decided
    slides: int = 0  # the bound of an exact search, or 0 for none


def _thresholds(*, at_once: int, base: float) -> tuple[int, ...]:
    """Tables of up to `at_once` marbles are built when they are first missed."""
    sizes = range(MOST_MARBLES + 1)
    return tuple(int(base * _THRESHOLD_GROWTH**marbles) * (marbles > at_once) for marbles in sizes)


# Tune these with `python -m benchmarks.tune constant`, on the workloads `outcomes` and `starts`.
_THRESHOLD_GROWTH = 4.5
ALONE = Effort(
    first_level=0, last_level=8, allowance=2.0, thresholds=_thresholds(at_once=3, base=0.03), build_limit=500
)
SHARED = ALONE._replace(last_level=2, thresholds=_thresholds(at_once=3, base=0.015), build_limit=200)
"""For one of many positions, which share their tables, so that those are worth building sooner."""
_THOROUGH = SHARED._replace(last_level=6, allowance=20.0)
CHECKING = _THOROUGH._replace(thresholds=_thresholds(at_once=3, base=0.2)), _THOROUGH
"""`verify` audits each table that it uses, which costs more than the table. So it tries with fewer first."""
PLACING = SHARED._replace(cells=(2, 6)), SHARED._replace(cells=(6, 12), is_holding=True)
EVERY_CELL = SHARED._replace(cells=(64, 64), is_holding=True)
EXACTLY = EVERY_CELL._replace(
    first_level=9, last_level=9, thresholds=_thresholds(at_once=4, base=0.015), is_exact=True
)
"""For so few marbles that a leaf's own outcome table is the quickest way. Its failure is a proof too."""
_LEAF = SHARED._replace(first_level=3, last_level=3)
_MOST_EVICTIONS, _MOST_PAUSES = 2, 32
_MOST_BOUNDED_EVICTIONS = 64
"""A search with a bound is one long call, whose leaves may well need more tables than fit at once."""
_MOST_WITHOUT_TABLES, _SMALL_TABLE = 2**12, 4
"""A proof with more leaves would never end without room for tables of so many marbles, so it is given up."""
NO_LOG = np.empty(0, LEMMA)
_NO_JOURNAL = Journal(np.zeros(1, JOURNAL)[0], np.empty((0, CLAIM_WORDS), np.int64))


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


def set_effort(info: Record, effort: Effort, marbles: int) -> None:
    for name in ("first_level", "last_level", "thresholds", "build_limit"):
        info[name] = getattr(effort, name)
    info["allowance"] = min(2**40, effort.allowance * GROWTH**marbles)


def transposition_rows(marbles: int, positions: int = 1) -> int:
    return 16 * positions + 2 ** (marbles + 2)


class _ThreadData(NamedTuple):
    work: Blocks
    info: Record
    frames: Array
    goal: Record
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
    return _ThreadData(work, info, np.zeros(DEEPEST, FRAME), np.zeros(1, GOAL)[0], builder)


class OutcomeProver:
    """Serves one call, and is sized for `positions` sliding positions of this many `marbles`."""

    def __init__(self, tablebase: Tablebase, control: Control, marbles: int, positions: int = 1) -> None:
        self.layout = tablebase.layout
        self._tablebase, self._control = tablebase, control
        self._marbles, self._positions = marbles, positions
        self.transpositions = make_transpositions(tablebase.memory, transposition_rows(marbles, positions))
        rows = len(self.transpositions) // ROW_WORDS
        self._miss_counts = tablebase.memory.array(rows, np.int64, zeroed=True)
        self.journal, self.log = _NO_JOURNAL, NO_LOG
        self.distances: DistanceSolver | None = None
        """It decides the leaves, for an effort with a bound on the slides."""
        self.on_return: Callable[[Array], None] = lambda _: None
        """It is given the new lemmas whenever the search comes back, outside the arena's lock."""
        self._threads = PerThread(partial(_make_thread_data, tablebase, control, marbles, positions))

    def prove(
        self,
        states: Array,
        attacker: int,
        effort: Effort,
        *,
        seat: int = 0,
        must_drop: bool = False,
        joined: int = 0,
    ) -> Array:
        """For each state: the attacker's winning move, NO_MOVE if it is not to move, UNPROVED or REFUTED.

        Claims are made about the win of `seat`. If the attacker is NOBODY, both seats try a sliding state.
        It raises LimitError if a limit comes first.
        """
        _, info, _, goal, builder = self._threads.get()
        set_effort(info, effort, self._marbles)
        info["attacker"] = attacker
        info["must_drop"] = must_drop
        goal["tries"], goal["last_tries"] = effort.cells
        for name, value in (("seat", seat), ("joined", joined), ("done", 0), ("slides", effort.slides)):
            goal[name] = value
        goal["is_holding"] = effort.is_holding
        goal["is_exact"] = effort.is_exact
        goal["is_either"] = attacker == NOBODY
        answers = np.full(len(states), UNPROVED, np.int64)
        search = partial(self._search, states, answers, Counter[int]())

        if effort.slides:
            assert self.distances is not None
            status = self.distances.builder.resume(search, self.distances.request, _MOST_BOUNDED_EVICTIONS)
            if status == NO_ROOM:
                raise self._tablebase.memory.exhausted()
            if status == TOO_HARD:
                raise LimitError("a win lies too many plies ahead for the tables to count")
            return answers

        def on_return() -> None:
            self.on_return(self.log[: info["logged"]])

        while builder.resume(search, info["request"], _MOST_EVICTIONS, on_return) == NO_ROOM:
            info["most_marbles"] = info["wanted"] - 1  # It goes on with smaller tables.
            if effort.is_exact or (self._positions > _MOST_WITHOUT_TABLES and info["wanted"] <= _SMALL_TABLE):
                raise self._tablebase.memory.exhausted()
        return answers

    def _search(self, states: Array, answers: Array, pauses: Counter[int]) -> int:
        """One stretch of `prove`, inside the arena's lock."""
        work, info, frames, goal, builder = self._threads.get()
        tables, control = self._tablebase.tables, self._control
        signals = control.signals, self._tablebase.lock.wanted_alone
        info["nodes"] = info["blocks"] = info["logged"] = 0
        info["most_work"] = control.nodes_left
        outcomes = OutcomeSearch(
            tables,
            work,
            info,
            SEARCH_WEIGHTS,
            self.transpositions,
            self._miss_counts,
            frames,
            self.log,
            *signals,
        )
        distances = self.distances.space() if self.distances else unused_space(tables, builder.workspace)
        status = prove_each(
            self.layout, PlacementSpace(outcomes, distances, goal, self.journal), states, answers
        )
        control.nodes += int(info["nodes"] + info["blocks"])
        is_journal_full = self.journal.head["size"] == len(self.journal.rows) > 0
        if status == PAUSED and (is_journal_full or info["logged"] == len(self.log) > 0):
            # With a tiny transposition table, the same claims could fill the journal for ever.
            pauses[int(goal["done"])] += 1
            if pauses[int(goal["done"])] == _MOST_PAUSES:
                goal["done"] += 1
        return status

    def search(self, state: State, effort: Effort, *, must_drop: bool = False) -> tuple[int, int] | None:
        """For a sliding state: the winner or NOBODY, and the mover's slide. None if nothing is shown."""
        if has_lingering_lock(self.layout, state):
            return None
        answer = int(self.prove(np.array([state], np.int64), NOBODY, effort, must_drop=must_drop)[0])
        return None if answer == UNPROVED else (int(self._threads.get().info["attacker"]), answer)

    def found_winner(self, state: State) -> int | None:
        """For one of many sliding states: the winner or NOBODY, if a search shows it."""
        if (winner := facts_of(self.layout, state).winner) != NOBODY:
            return winner
        found = self.search(state, _LEAF)
        return found and found[0]
