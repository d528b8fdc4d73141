"""Runs `placement_search` on all threads, and decides the leaves that it cannot."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Protocol

import numpy as np

from ..errors import LimitError
from ..native.jit import Array, Record
from ..native.status import FAILED, NO_ROOM, PROVED, TOO_HARD, UNDECIDED
from ..rules.rules import NO_MOVE, STATE_WORDS, State, in_hand
from ..rules.states import marble_count
from ..runtime.control import Control
from ..runtime.threads import PerThread, share_out
from ..tablebase.builder import GROWTH
from .claims import Claims, as_rows, from_rows
from .distance_solver import DistanceSolver, unused_space
from .outcome_prover import SHARED, SMALL, OutcomeProver
from .outcome_search import OutcomeSearch
from .placement_search import (
    CELLS,
    CLAIM_WORDS,
    FRAME,
    GOAL,
    JOURNAL,
    MOST_EFFORT,
    SCHEDULE,
    UNPROVED,
    Journal,
    PlacementSpace,
    Shared,
    Stack,
    decide_each,
    empty_journal,
    learn,
)
from .transpositions import ROW_WORDS
from .workspaces import make_transpositions

# Tune these with `python -m benchmarks.tune constant`, on the workloads `starts` and `fullsize`.
_FIRST_ALLOWANCE = 0.02
"""A leaf's nodes at no effort, as a multiple of GROWTH ** marbles."""
_EFFORT_A_MARBLE = 0.5
"""A state with more in hand begins with more effort, since more is lost when it is given up."""
_HANDICAP = 2.0
_LAST_HANDICAP = 1.5
"""What a cell gives away in effort when its rank doubles: for any marble, and for the attacker's last."""
_FIRST_LEVEL = 2
_LEVELS_AN_EFFORT = 0.4
_LAG = 3
_DECIDING = 13
_FAVOUR = 5
_PATIENCE = 64
"""In leaves that take all of their first allowance."""

MOST_DECIDED = 4
"""With so few marbles in all, a leaf's own outcome table is the quickest way, so every leaf is decided."""
_LAST_LEVEL = 9
_EFFORT_IN_A_BATCH = 6
"""How much more than its least a state of a batch is given."""
_JOURNAL_ROWS = 1024
_MOST_BOUNDED_EVICTIONS = 64
"""A search with a bound is one long call, whose leaves may well need more tables than fit at once."""


OnClaims = Callable[[Claims], None]
"""It is given all new claims, each after those that it rests on."""


class Leaves(Protocol):
    """Decides the sliding states in which placements end. `solver/methods.py` chooses how."""

    @property
    def prover(self) -> OutcomeProver: ...

    def winner(self, state: State) -> int: ...

    def wins(self, state: State, seat: int) -> bool: ...


@cache
def _schedule(marbles: int, slides: int, is_batch: bool) -> Record:
    schedule = np.zeros(1, SCHEDULE)[0]
    efforts = np.arange(MOST_EFFORT + 1)
    allowances = _FIRST_ALLOWANCE * GROWTH**marbles * 2.0 ** np.minimum(efforts, _DECIDING)
    schedule["least"] = np.clip(_EFFORT_A_MARBLE * (np.arange(CELLS + 1) - 2), 0, _DECIDING)
    schedule["handicaps"] = np.outer([_HANDICAP, _LAST_HANDICAP], np.log2(1 + np.arange(CELLS))).round()
    schedule["allowances"] = np.minimum(2**40, 1 + allowances)
    schedule["levels"] = np.minimum(_LAST_LEVEL, _FIRST_LEVEL + _LEVELS_AN_EFFORT * efforts)
    schedule["lag"] = _LAG
    schedule["deciding"] = _DECIDING
    schedule["favour"] = _FAVOUR
    schedule["slides"] = slides
    first_effort = schedule["least"][marbles]
    schedule["last"] = first_effort + _EFFORT_IN_A_BATCH if is_batch else MOST_EFFORT
    schedule["patience"] = _PATIENCE * schedule["allowances"][first_effort]
    if slides or marbles <= MOST_DECIDED:
        # One pass decides everything, and its attacker takes the cells in their order.
        schedule["least"] = schedule["last"] = MOST_EFFORT
        schedule["levels"] = _LAST_LEVEL
        schedule["patience"] = 2**60
    return schedule


def _make_stack(thread: int) -> Stack:
    goal = np.zeros(1, GOAL)[0]
    goal["thread"] = thread
    return Stack(goal, np.empty(CELLS, FRAME), np.empty((CELLS + 1, STATE_WORDS), np.int64))


def _make_journal(rows: int) -> Journal:
    return Journal(np.zeros(1, JOURNAL)[0], np.empty((rows, CLAIM_WORDS), np.int64))


class PlacementProver:
    """Serves one call. With `distances`, its questions have a bound on the slides."""

    def __init__(self, leaves: Leaves, control: Control, distances: DistanceSolver | None = None) -> None:
        self.leaves, self._prover = leaves, leaves.prover
        self._control, self._distances = control, distances
        self.likelier = 0
        """The side that last got its way."""
        self._memory = self._prover.builder.tablebase.memory
        self._upper = make_transpositions(self._memory, len(self._prover.transpositions) // (8 * ROW_WORDS))
        self._stacks = PerThread(_make_stack)
        self._copying = threading.Lock()

    def learn(self, like: State, claims: Claims) -> None:
        """Take over what is known of this game."""
        if claims:
            learn(self._prover.transpositions, self._upper, like.setting, marble_count(like), as_rows(claims))

    def decide(self, state: State, seat: int, slides: int = 0, on_claims: OnClaims | None = None) -> int:
        """A claim's answer. With `slides`, a win counts only if it comes within so many."""
        threads = self._control.threads if in_hand(state) > 1 else 1
        busy = np.zeros(CELLS * threads if threads > 1 else 0, np.int64)
        schedule = _schedule(marble_count(state), slides, is_batch=False)
        shared = Shared(schedule, self._upper, busy, _make_journal(_JOURNAL_ROWS if on_claims else 0))
        states = np.array([state], np.int64)

        def work(_: int) -> Array:
            return self._search(shared, states, seat, seat if slides else self.likelier, on_claims)

        answer = int(share_out(work, threads, self._control.stop, race=True)[0][0])
        self.likelier = state.turn ^ (answer == NO_MOVE)
        return answer

    def try_each(self, states: Array, seat: int) -> Array:
        """The answers for many states of one game, on this thread. A hard one is left UNPROVED."""
        schedule = _schedule(self._prover.marbles, 0, is_batch=True)
        shared = Shared(schedule, self._upper, np.empty(0, np.int64), _make_journal(0))
        return self._search(shared, states, seat, 0, None)

    def _search(
        self, shared: Shared, states: Array, seat: int, likelier: int, on_claims: OnClaims | None
    ) -> Array:
        stack, workspace = self._stacks.get(), self._prover.builder.workspace
        answers = np.full(len(states), UNPROVED, np.int64)
        goal = stack.goal
        goal["seat"] = seat
        goal["likelier"] = likelier
        goal["leaf_wins"] = UNDECIDED
        goal["done"] = goal["depth"] = goal["efforts"] = goal["lost"] = 0

        def kernel(outcomes: OutcomeSearch) -> int:
            distances = (
                self._distances.space() if self._distances else unused_space(outcomes.tables, workspace)
            )
            space = PlacementSpace(outcomes, distances, shared, stack)
            return decide_each(self._prover.layout, space, states, answers)

        while True:
            try:
                status = self._run(kernel)
            finally:
                if on_claims:
                    self._hand_over(shared.journal, on_claims)
            if status == PROVED:
                return answers
            self._control.check()
            if status == UNDECIDED:
                self._decide_leaf(stack)

    def _run(self, kernel: Callable[[OutcomeSearch], int]) -> int:
        if not self._distances:
            return self._prover.run(kernel, SMALL if self._prover.marbles <= MOST_DECIDED else SHARED)
        builder, request = self._distances.builder, self._distances.request
        status = builder.resume(lambda: kernel(self._prover.space()), request, _MOST_BOUNDED_EVICTIONS)
        if status == NO_ROOM:
            raise self._memory.exhausted()
        if status == TOO_HARD:
            raise LimitError("a win lies too many plies ahead for the tables to count")
        return status

    def _decide_leaf(self, stack: Stack) -> None:
        goal, nodes_before = stack.goal, self._control.nodes
        leaf = State(*stack.states[goal["depth"]].tolist())
        goal["leaf_wins"] = PROVED if self.leaves.wins(leaf, int(goal["seat"])) else FAILED
        goal["lost"][goal["attacker"]] += self._control.nodes - nodes_before

    def _hand_over(self, journal: Journal, on_claims: OnClaims) -> None:
        with self._copying:  # Two threads could put the claims out of order.
            rows = np.empty_like(journal.rows)
            on_claims(from_rows(rows[: empty_journal(journal, rows)]))
