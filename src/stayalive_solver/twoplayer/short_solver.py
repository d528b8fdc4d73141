"""Keeps the working space of `short_search` between calls, so that a short solve allocates nothing."""

from typing import NamedTuple

import numpy as np

from ..game.verdicts import Verdict
from ..native.jit import Array
from ..rules.layout import Layout
from ..rules.rules import State
from ..rules.states import marble_count
from ..runtime.attempts import BRIEF_NODES
from ..runtime.memory import MemoryBudget
from ..tablebase.arena import Tablebase
from ..tablebase.blocks import MOST_MARBLES
from ..tablebase.builder import make_scratch
from ..tablebase.entries import DRAW
from ..tablebase.plan import PLAN, Workspace
from . import bounds, distance_solver, outcome_prover, outcome_search
from .bounds import TableContext
from .distance_search import DEEPEST, SLIDES, DistanceSearch
from .outcome_prover import ALONE, NO_LOG, set_effort, verdict_of_proof
from .outcome_search import FRAME, OutcomeSearch
from .search_weights import SEARCH_WEIGHTS
from .short_search import BY_PROOF, NOT_SHORT, ShortSpace, solve_short
from .transpositions import ROW_WORDS
from .workspaces import make_blocks, transposition_words

MOST_MARBLES_SHORT = 8
SHORT_BYTES = 32 * 2**20
"""A working space takes less than this."""
_ARENA_WORDS, _SETTINGS, _BLOCKS = 2**20, 2**12, 2**11


class Plan(NamedTuple):
    """Which methods a short solve uses."""

    tries_proof: bool
    searches_distances: bool
    all_moves: bool


class _ShortSolver:
    """It keeps no result from one call to the next, and so serves any board."""

    def __init__(self, layout: Layout) -> None:
        memory = MemoryBudget(4 * SHORT_BYTES)
        tablebase = Tablebase(layout, memory)
        tablebase.make_room_for_headers()
        tablebase.make_room(_ARENA_WORDS, _ARENA_WORDS)
        self._tables = tablebase.tables
        todo = np.empty(len(self._tables.headers), np.int32)
        self._workspace = Workspace(np.zeros(1, PLAN)[0], todo, make_scratch(_SETTINGS, np.empty))
        self._workspace.plan["most_words"] = _ARENA_WORDS
        self._blocks = make_blocks(_BLOCKS, MOST_MARBLES_SHORT, np.empty)
        self._spaces: dict[int, ShortSpace] = {}

    def _space_for(self, marbles: int) -> ShortSpace:
        """The transposition tables are cleared for each call, so they are no larger than need be."""
        never_raised = _words(2)
        info = np.zeros(1, outcome_search.SEARCH_INFO)[0]
        set_effort(info, ALONE, marbles)
        info["most_marbles"] = MOST_MARBLES
        info["must_drop"] = True
        words = transposition_words(outcome_prover.transposition_rows(marbles))
        outcomes = OutcomeSearch(
            self._tables,
            self._blocks,
            info,
            weights=SEARCH_WEIGHTS,
            transpositions=_words(words),
            miss_counts=_words(words // ROW_WORDS),
            frames=np.zeros(outcome_search.DEEPEST, FRAME),
            log=NO_LOG,
            signals=never_raised,
            room_wanted=never_raised,
        )
        distance_info = np.zeros(1, bounds.SEARCH_INFO)[0]
        distances = DistanceSearch(
            TableContext(
                self._tables,
                self._workspace,
                distance_info,
                _words(distance_solver.MISS_COUNTS),
                never_raised,
            ),
            transpositions=_words(transposition_words(distance_solver.transposition_rows(marbles))),
            tries=np.empty((DEEPEST, SLIDES), np.int32),
            room_wanted=never_raised,
        )
        return ShortSpace(outcomes, distances, np.empty(SLIDES, np.uint8), _words(SLIDES), _words(DRAW))

    def verdict(self, layout: Layout, state: State, plan: Plan) -> Verdict | None:
        marbles = marble_count(state)
        if marbles not in self._spaces:
            self._spaces[marbles] = self._space_for(marbles)
        space = self._spaces[marbles]
        ending, found, move = solve_short(layout, space, state[:], *plan, 2 * BRIEF_NODES)
        if ending == NOT_SHORT:
            return None
        if ending == BY_PROOF:
            return verdict_of_proof(layout, state, found, move)
        line = space.line if plan.all_moves or not plan.searches_distances else space.line[:1]
        return distance_solver.verdict_of(state, found, space.values, line)


def _words(number: int) -> Array:
    return np.zeros(number, np.int64)


_idle: list[_ShortSolver] = []
"""Taking one and putting it back are atomic, so threads need no lock."""


def short_verdict(layout: Layout, state: State, plan: Plan) -> Verdict | None:
    """None if the state turns out to need more than a moment, or more room."""
    try:
        solver = _idle.pop()
    except IndexError:
        solver = _ShortSolver(layout)
    verdict = solver.verdict(layout, state, plan)
    _idle[:] = [solver]
    return verdict


def release_short_space() -> None:
    """A longer solve may need all of the memory limit for itself."""
    _idle.clear()
