"""Runs `placement_search` on all threads, and decides the leaves that it cannot."""

import threading
from collections.abc import Callable

import numpy as np

from ..native.jit import Array, Record
from ..native.status import FAILED, PROVED, UNDECIDED
from ..rules.layout import CELLS
from ..rules.rules import NO_MOVE, STATE_WORDS, State, in_hand
from ..runtime.control import Control
from ..runtime.threads import share_out
from ..tablebase.builder import GROWTH
from . import placement_search as search
from .claims import Claims, as_rows, from_rows
from .distance_solver import DistanceSolver, unused_space
from .outcome_prover import SHARED, SMALL, OutcomeProver
from .outcome_search import OutcomeSearch
from .placement_search import CLAIM_WORDS, FRAME, GOAL, JOURNAL, Journal, PlacementSpace
from .transpositions import ROW_WORDS
from .workspaces import make_transpositions

# Tune this with `python -m benchmarks.tune constant`, on the workloads `starts` and `fullsize`.
_FIRST_ALLOWANCE = 2.0
"""A leaf's nodes at no effort, as a multiple of GROWTH ** marbles."""

_MOST_PLAIN = 4
"""With so few marbles in all, a leaf's own outcome table is the quickest way, so every leaf is decided."""
_JOURNAL_ROWS = 1024

Winner = Callable[[State], int]


class PlacementProver:
    """Serves one call. `winner` decides a leaf, and `distances` is for a bound on the slides."""

    def __init__(
        self, outcomes: OutcomeProver, distances: DistanceSolver | None, winner: Winner, control: Control
    ) -> None:
        self.winner, self._outcomes, self._distances, self._control = winner, outcomes, distances, control
        self.on_claims: Callable[[Claims], None] | None = None
        """It is given all new claims, each after those that it rests on."""
        self.likelier = 0
        """The side that last got its way."""
        rows = len(outcomes.transpositions) // (8 * ROW_WORDS)
        self._upper = make_transpositions(outcomes.builder.tablebase.memory, rows)
        self._copying = threading.Lock()

    def learn(self, setting: int, claims: Claims) -> None:
        if claims:
            outcomes = self._outcomes
            search.learn(outcomes.transpositions, self._upper, setting, outcomes.marbles, as_rows(claims))

    def decide(self, state: State, seat: int, slides: int = 0) -> int:
        """A claim's answer. With `slides`, a win counts only if it comes within so many."""
        answers = np.empty(1, np.int64)
        threads = self._control.threads if in_hand(state) > 2 else 1
        self.decide_each(np.array([state], np.int64), answers, seat, slides, threads)
        self.likelier = state.turn ^ int(answers[0] == NO_MOVE)
        return int(answers[0])

    def decide_each(
        self, states: Array, answers: Array, seat: int, slides: int = 0, threads: int = 1
    ) -> None:
        """If a limit comes first, the answers that were found stay."""
        busy = np.zeros(CELLS * threads, np.int64)
        rows = np.empty((_JOURNAL_ROWS if self.on_claims else 0, CLAIM_WORDS), np.int64)
        journal = Journal(np.zeros(1, JOURNAL)[0], rows)

        def work(thread: int) -> None:
            goal, frames = self._goal(seat, slides, thread), np.empty(CELLS, FRAME)
            stack, workspace = np.empty((CELLS + 1, STATE_WORDS), np.int64), self._outcomes.builder.workspace

            def kernel(outcomes: OutcomeSearch) -> int:
                distances = (
                    self._distances.space() if self._distances else unused_space(outcomes.tables, workspace)
                )
                space = PlacementSpace(outcomes, distances, self._upper, busy, journal, goal, frames, stack)
                return search.decide_each(self._outcomes.layout, space, states, answers)

            while (status := self._run(kernel, journal)) != PROVED:
                self._control.check()
                if status == UNDECIDED:
                    nodes_before = self._control.nodes
                    winner = self.winner(State(*stack[goal["depth"]].tolist()))
                    goal["leaf_wins"] = PROVED if winner == seat else FAILED
                    goal["lost"][goal["attacker"]] += self._control.nodes - nodes_before

        share_out(work, threads, self._control.stop, race=True)

    def _goal(self, seat: int, slides: int, thread: int) -> Record:
        goal = np.zeros(1, GOAL)[0]
        goal["seat"] = seat
        goal["slides"] = slides
        goal["allowance"] = min(2**40, 1 + _FIRST_ALLOWANCE * GROWTH**self._outcomes.marbles)
        goal["is_plain"] = slides > 0 or self._outcomes.marbles <= _MOST_PLAIN
        goal["likelier"] = seat if slides else self.likelier
        goal["thread"] = thread
        goal["leaf_wins"] = UNDECIDED
        return goal

    def _run(self, kernel: Callable[[OutcomeSearch], int], journal: Journal) -> int:
        if self._distances:
            return self._distances.run(lambda: kernel(self._outcomes.space()))
        try:
            return self._outcomes.run(kernel, SMALL if self._outcomes.marbles <= _MOST_PLAIN else SHARED)
        finally:
            if self.on_claims:
                with self._copying:  # Two threads could put the claims out of order.
                    rows = np.empty_like(journal.rows)
                    self.on_claims(from_rows(rows[: search.empty_journal(journal, rows)]))
