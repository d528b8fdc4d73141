"""Keeps the working space of `short_search` between calls, so that a short solve allocates nothing."""

from typing import NamedTuple

import numpy as np

from ..game.verdicts import Verdict
from ..rules.layout import Layout
from ..rules.rules import State
from ..rules.states import marble_count
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..tablebase.arena import Tablebase
from ..tablebase.entries import DRAW
from .distance_search import SLIDES
from .distance_solver import DistanceSolver, verdict_of
from .outcome_prover import ALONE, OutcomeProver, set_effort, verdict_of_proof
from .short_search import BY_PROOF, NOT_SHORT, ShortSpace, solve_short

MOST_MARBLES_SHORT = 8
SHORT_BYTES = 32 * 2**20
"""A working space takes less than this."""
SHORT_NODES, SHORT_SECONDS = 2**17, 0.25
"""So many nodes end well within this time, so that nobody need watch the clock or Ctrl-C meanwhile."""
_ARENA_WORDS, _SETTINGS = 2**20, 2**12


class Plan(NamedTuple):
    """Which methods a short solve uses."""

    tries_proof: bool
    searches_distances: bool
    all_moves: bool


class _ShortSolver:
    """It keeps no result from one call to the next, and so serves any board."""

    def __init__(self, layout: Layout) -> None:
        self._tablebase = Tablebase(layout, MemoryBudget(8 * SHORT_BYTES))
        self._tablebase.make_room_for_headers()
        self._tablebase.make_room(_ARENA_WORDS, _ARENA_WORDS)
        self._spaces: dict[int, ShortSpace] = {}

    def _space_for(self, marbles: int) -> ShortSpace:
        """The transposition tables are cleared for each call, so they are no larger than need be."""
        outcomes = OutcomeProver(self._tablebase, Control(), marbles).space()
        set_effort(outcomes.info, ALONE, marbles, must_drop=True)
        distances = DistanceSolver(self._tablebase, Control(), marbles, settings=_SETTINGS).space()
        values, line = np.empty(SLIDES, np.int64), np.empty(DRAW, np.int64)
        return ShortSpace(outcomes, distances, np.empty(SLIDES, np.uint8), values, line)

    def verdict(self, layout: Layout, state: State, plan: Plan) -> Verdict | None:
        marbles = marble_count(state)
        if marbles not in self._spaces:
            self._spaces[marbles] = self._space_for(marbles)
        space = self._spaces[marbles]
        ending, found, move = solve_short(layout, space, state[:], *plan, SHORT_NODES)
        if ending == NOT_SHORT:
            return None
        if ending == BY_PROOF:
            return verdict_of_proof(layout, state, found, move)
        line = space.line if plan.all_moves or not plan.searches_distances else space.line[:1]
        return verdict_of(state, found, space.values, line)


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
