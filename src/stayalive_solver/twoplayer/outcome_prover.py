"""Runs the compiled proof searches: it sets their effort, and finds room for their transpositions and their tables."""

import itertools
import math
import threading
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from ..engines.evaluation import by_one_ply_score
from ..errors import OutOfMemory
from ..game.conversion import Forced, Verdict
from ..kernel.jit import Array, Record
from ..kernel.layout import Layout
from ..kernel.rules import NOBODY, State, children_of, facts_of, in_hand, marble_count, moves_in, opponent
from ..runtime.control import Control
from ..tablebase.arena import Tablebase
from ..tablebase.blocks import BYTES_A_BLOCK, MOST_BLOCKS, MOST_MARBLES, Blocks, make_blocks
from ..tablebase.builder import GROWTH, Builder
from .distance_solver import DistanceSolver, solve_for_plies
from .duel import LEMMA, has_lingering_lock
from .outcome_search import DEEPEST, FRAME, NO_ROOM, PROVED, SEARCH_INFO, OutcomeSearch
from .placement_search import CLAIM_WORDS, GOAL, JOURNAL, UNPROVED, Journal, prove_each
from .transpositions import ROW_WORDS, make_transpositions


class Effort(NamedTuple):
    """`SEARCH_INFO` explains all but the last."""

    level: int
    width: int
    quiet_move_limit: int
    floor: int
    allowance: float  # as a multiple of `GROWTH` ** marbles
    thresholds: tuple[int, ...]
    build_limit: int
    cells: tuple[int, int] = (0, 0)  # how many the attacker tries for a marble, and for its last


def _thresholds(free: int, base: float, growth: float) -> tuple[int, ...]:
    return tuple(int(base * growth**marbles) * (marbles > free) for marbles in range(MOST_MARBLES + 1))


# The cheapest of a grid of settings, on `travel` and `classic`. Tables that many positions share cost less.
QUICK = Effort(0, 4, 1, -200, 1.0, _thresholds(3, 0.03, 4.5), 500)
THOROUGH = Effort(1, 8, 3, -400, 20.0, _thresholds(3, 0.03, 4.5), 2000)
SHARED = Effort(1, 8, 2, -400, 20.0, _thresholds(4, 0.003, 4.5), 4000)
CHECKING = SHARED._replace(thresholds=_thresholds(3, 0.012, 4.5))
PLACEMENT_WIDTHS = (2, 6), (6, 12)
_MOST_EVICTIONS, _MOST_PAUSES = 3, 32
_MOST_WITHOUT_TABLES, _SMALL_TABLE = 2**12, 4
"""A proof with more leaves would never end without room for tables of so many marbles, so it is given up."""
_NO_LOG = np.empty(0, LEMMA)
_NO_JOURNAL = Journal(np.zeros(1, JOURNAL)[0], np.empty((0, CLAIM_WORDS), np.int64))


def leaves_below(layout: Layout, state: State) -> int:
    """A low estimate: a proof needs a leaf for each set of cells that the second player could take."""
    hand = in_hand(state)
    return math.comb(len(moves_in(layout, state)) - hand // 2, (hand + 1) // 2) if hand else 1


class _ThreadData(NamedTuple):
    """One thread's own."""

    work: Blocks
    info: Record
    frames: Array
    goal: Record
    builder: Builder


class OutcomeProver:
    """For one call, and shared by its threads.

    It is sized for `positions` sliding positions of this many `marbles`.
    """

    def __init__(self, tablebase: Tablebase, control: Control, marbles: int, positions: int = 1) -> None:
        self._tablebase, self._control, self._marbles = tablebase, control, marbles
        self.layout = tablebase.layout
        self._expected_words = int(min(2**28, GROWTH**marbles * (16 + positions)))
        self.transpositions = make_transpositions(tablebase.memory, 16 * positions + 2 ** (marbles + 2))
        self._miss_counts = tablebase.memory.array(
            len(self.transpositions) // ROW_WORDS, np.int64, zeroed=True
        )
        self.journal, self.log = _NO_JOURNAL, _NO_LOG
        self.on_return: Callable[[Array], None] = lambda _: None
        """It is given the new lemmas whenever the search comes back, while their tables still stand."""
        self._desks: dict[int, _ThreadData] = {}
        self._own, self._making = threading.local(), threading.Lock()
        self._positions, self._distance_solver = positions, cast(DistanceSolver | None, None)

    def sit_at(self, desk: int) -> None:
        """Threads that work at once need different desks."""
        self._own.desk = desk

    @property
    def _desk_number(self) -> int:
        return getattr(self._own, "desk", 0)

    def _desk(self) -> _ThreadData:
        number, tablebase, control = self._desk_number, self._tablebase, self._control
        if number not in self._desks:
            room = tablebase.memory.spare // (16 * control.threads * BYTES_A_BLOCK)
            work = make_blocks(
                max(8, min(room, 2 * MOST_BLOCKS, 3**self._marbles)), self._marbles, tablebase.memory.array
            )
            info, frames = np.zeros(1, SEARCH_INFO)[0], np.zeros(DEEPEST, FRAME)
            info["most_marbles"] = MOST_MARBLES
            builder = Builder(tablebase, control, self._expected_words)
            builder.prepare()
            self._desks[number] = _ThreadData(work, info, frames, np.zeros(1, GOAL)[0], builder)
        return self._desks[number]

    def wins(self, state: State, seat: int) -> bool:
        """Whether one of the two seats can force a win from a sliding state.

        It is exact, and dearer than `search`.
        """
        with self._making:
            self._distance_solver = self._distance_solver or DistanceSolver(
                self._tablebase, self._control, self._marbles, self._positions
            )
        return self._distance_solver.wins(state, seat, self._desk_number)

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
        """The answers of `prove_each`, or LimitError. Claims are made about the win of `seat`."""
        (work, info, frames, goal, builder), tablebase, control = self._desk(), self._tablebase, self._control
        answers, evictions = np.full(len(states), UNPROVED, np.int64), 0
        pauses: Counter[int] = Counter()
        for name in ("level", "width", "quiet_move_limit", "floor", "thresholds", "build_limit"):
            info[name] = getattr(effort, name)
        info["allowance"] = min(2**40, effort.allowance * GROWTH**self._marbles)
        info["attacker"], info["must_drop"], goal["seat"], goal["done"] = attacker, must_drop, seat, 0
        (goal["tries"], goal["last_tries"]), goal["joined"] = effort.cells, joined
        while True:
            # It is taken afresh each time, or a thread that came for the same room would wait to the end.
            with tablebase.lock.shared(control.stop):
                info["nodes"], info["blocks"], info["logged"], info["most_work"] = 0, 0, 0, control.nodes_left
                search = OutcomeSearch(
                    tablebase.tables,
                    work,
                    info,
                    self.transpositions,
                    self._miss_counts,
                    frames,
                    self.log,
                    control.signals,
                )
                status = prove_each(self.layout, search, goal, self.journal, states, answers)
                del search  # it would keep the arena alive while a new one is made
                control.nodes += int(info["nodes"] + info["blocks"])
                self.on_return(self.log[: info["logged"]])
                if status == PROVED:
                    return answers
                control.check()
                if status == NO_ROOM:
                    evictions += self._make_room(builder, int(work.small["words"]))
                else:
                    # With a tiny transpositions, the same claims could fill the journal for ever.
                    pauses[int(goal["done"])] += 1
                    goal["done"] += pauses[int(goal["done"])] == _MOST_PAUSES
                if evictions >= _MOST_EVICTIONS:
                    # Tables that keep pushing each other out of memory would never let the search finish.
                    info["most_marbles"], evictions = info["wanted"] - 1, 0
                    if self._positions > _MOST_WITHOUT_TABLES and info["wanted"] <= _SMALL_TABLE:
                        raise tablebase.memory.exhausted()

    @staticmethod
    def _make_room(builder: Builder, words: int) -> int:
        """Returns how much that counts towards giving such tables up."""
        try:
            return not builder.make_room(words)
        except OutOfMemory:
            return _MOST_EVICTIONS

    def search(
        self, state: State, efforts: tuple[Effort, ...], *, must_drop: bool = False
    ) -> tuple[int, int]:
        """The seat whose win a search shows in a sliding state, and its slide. Otherwise NOBODY."""
        states = np.array([state], np.int64)
        if not has_lingering_lock(self.layout, state):
            for effort, seat in itertools.product(efforts, (state.turn, opponent(state))):
                if (answer := int(self.prove(states, seat, effort, must_drop=must_drop)[0])) != UNPROVED:
                    return seat, answer
        return NOBODY, UNPROVED


_FEWEST_MARBLES = 6
"""With fewer, the exact tables of one position cost less than a search."""
_AMONG_MANY = SHARED._replace(level=0, allowance=0.1), SHARED


def found_winner(prover: OutcomeProver, state: State) -> int:
    """For one of many states: the winner if a search finds one, and otherwise NOBODY."""
    winner = facts_of(prover.layout, state).winner
    return prover.search(state, _AMONG_MANY)[0] if winner == NOBODY else winner


def wins_leaf(prover: OutcomeProver, state: State, seat: int) -> bool:
    """For one of many states: whether a seat can force a win. Exact."""
    winner = found_winner(prover, state)
    return prover.wins(state, seat) if winner == NOBODY else winner == seat


def winner_of_leaf(prover: OutcomeProver, state: State) -> int:
    """Likewise: the seat that wins, or NOBODY for a draw."""
    winner = found_winner(prover, state)
    return _exact_winner(prover, state) if winner == NOBODY else winner


def _exact_winner(prover: OutcomeProver, state: State) -> int:
    return next((seat for seat in (state.turn, opponent(state)) if prover.wins(state, seat)), NOBODY)


def _verdict(prover: OutcomeProver, state: State, winner: int, move: int | None = None) -> Verdict:
    """`move` keeps a win or a draw. A loser needs none."""
    forced = Forced(winner)
    if move is not None and winner in (state.turn, NOBODY):
        return Verdict(forced, [move], {move: forced})
    return Verdict(
        forced,
        by_one_ply_score(prover.layout, state)[:1],
        dict.fromkeys(moves_in(prover.layout, state), forced),
    )


def _by_search(prover: OutcomeProver, state: State) -> Verdict | None:
    winner, move = prover.search(state, (QUICK, THOROUGH), must_drop=True)
    return None if winner == NOBODY else _verdict(prover, state, winner, move)


def by_proof_search(state: State, tablebase: Tablebase, control: Control) -> Verdict | None:
    """The outcome alone, if a search proves it. A winner's move drops a marble, so it makes progress."""
    if marble_count(state) < _FEWEST_MARBLES:
        return None
    return _by_search(OutcomeProver(tablebase, control, marble_count(state)), state)


def _unless_the_win_must_wait(prover: OutcomeProver, state: State) -> Verdict | None:
    """None if the mover wins, but by no slide that drops a marble."""
    winner, children = _exact_winner(prover, state), children_of(prover.layout, state)
    if winner == opponent(state):
        return _verdict(prover, state, winner)
    for move in by_one_ply_score(prover.layout, state):
        child = children[move]
        if child.alive != state.alive:
            is_best = facts_of(prover.layout, child).winner == winner
        elif winner == NOBODY:
            is_best = not prover.wins(child, child.turn)
        else:
            is_best = child.occupied != state.occupied and prover.wins(child, winner)
        if is_best:
            return _verdict(prover, state, winner, move)
    return None


def solve_for_outcome(state: State, tablebase: Tablebase, control: Control) -> Verdict:
    """Without plies. A winner drops a marble if that wins, and otherwise takes the shortest win."""
    if marble_count(state) >= _FEWEST_MARBLES:
        prover = OutcomeProver(tablebase, control, marble_count(state))
        if verdict := _by_search(prover, state) or _unless_the_win_must_wait(prover, state):
            return verdict
        del prover  # its memory is better spent on tables
    verdict = solve_for_plies(state, tablebase, control).without_plies()
    children = children_of(tablebase.layout, state)
    for move, forced in verdict.moves.items():
        if forced.seat == state.turn and children[move].occupied != state.occupied:
            return verdict if move == verdict.line[0] else verdict._replace(line=[move])
    return verdict
