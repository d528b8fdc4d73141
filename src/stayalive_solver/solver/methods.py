"""The one place that chooses an exact method. docs/architecture.md draws the choice."""

import threading
from contextlib import suppress
from functools import cached_property, partial

from ..engines.ranking import by_one_ply_score
from ..errors import LimitError, OutOfMemory
from ..game.conversion import layout_of, seat_of, state_of, without_vacant_seats
from ..game.position import Position
from ..game.verdicts import Forced, Verdict
from ..multiplayer.forced_wins import MultiplayerSolver, solve_multiplayer
from ..proof.store import Store
from ..rules.rules import NO_MOVE, NOBODY, State
from ..rules.states import marble_count, moves_in
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..runtime.threads import PerThread
from ..tablebase.arena import Tablebase
from ..tablebase.builder import Builder
from ..tablebase.lookup import solve_by_tables, tables_of
from ..twoplayer.claims import ClaimCache, Start, has_claims
from ..twoplayer.distance_solver import DistanceSolver, can_search
from ..twoplayer.outcome_prover import ALONE, OutcomeProver
from ..twoplayer.placement_solver import ThreadedSearch, solve_placing

# With fewer marbles, all of a position's tables cost less than that search. Tune these with
# `python -m benchmarks.tune constant`, on the workloads `plies` and `outcomes`.
FEWEST_FOR_DISTANCE_SEARCH = 7
FEWEST_FOR_OUTCOME_SEARCH = 6
MOST_FOR_SHARED_TABLES = 7
"""The same for a batch without plies, whose positions share their tables."""
_MOST_FOR_BRIEF_SLIDING, _MOST_FOR_BRIEF_PLACING = 8, 4


class Caches:
    """What is kept between calls for one board, rule set and number of seats, within one memory budget."""

    def __init__(self, position: Position, memory: MemoryBudget) -> None:
        self._kind, self.layout, self.memory = kind_of(position), layout_of(position), memory
        self.tablebase = Tablebase(self.layout, memory)
        self.store: Store | None = None
        """The store that the present call has open."""
        self._claims: ClaimCache | None = None

    def suits(self, position: Position) -> bool:
        return self._kind == kind_of(position)

    def claims_of(self, position: Position) -> ClaimCache:
        """What is proved about this game's placements. Those of an earlier game are dropped."""
        if self._claims is None or not self._claims.covers(state_of(position)):
            self._claims = ClaimCache(Start(position), self.memory)
        self._claims.use(self.store)
        return self._claims


def kind_of(position: Position) -> tuple[object, ...]:
    return position.board, position.rules, position.players


def is_likely_brief(position: Position) -> bool:
    state = state_of(position)
    most = _MOST_FOR_BRIEF_PLACING if state.hand else _MOST_FOR_BRIEF_SLIDING
    return state.alive.bit_count() == 2 and marble_count(state) <= most


def solve_exactly(
    position: Position, caches: Caches, control: Control, *, all_moves: bool = False, plies: bool = True
) -> Verdict:
    """Solve any unfinished position. It raises LimitError if a limit comes first."""
    state, tablebase = state_of(position), caches.tablebase

    def solve() -> Verdict:
        control.meter.begin("nodes")
        if len(position.alive) > 2:
            return solve_multiplayer(state, multiplayer_solver(tablebase, control), all_moves=all_moves)
        if position.is_placing and not has_claims(position):
            return _solve_with_vacant_seats(position, caches.memory, control, all_moves)
        if position.is_placing:
            search = placement_search(caches.claims_of(position), tablebase, control)
            return solve_placing(state, search, all_moves=all_moves)
        if not plies and not all_moves:
            return solve_for_outcome(state, tablebase, control)
        verdict = solve_for_plies(state, tablebase, control)
        return verdict if plies else verdict.without_plies()

    return caches.memory.alone_if_short(solve, control)


def _solve_with_vacant_seats(
    position: Position, memory: MemoryBudget, control: Control, all_moves: bool
) -> Verdict:
    """While placing, a seat that is out has no last move, so it is as if it were not at the table."""
    state, seats = state_of(position), [seat_of(player) for player in position.alive]
    if len(seats) == 1:
        cells = moves_in(layout_of(position), state)
        return Verdict(Forced(state.turn), cells[:1], dict.fromkeys(cells, Forced(state.turn)))

    def seated(verdict: Verdict) -> Verdict:
        meaning = {Forced(NOBODY): Forced(NOBODY), Forced(0): Forced(seats[0]), Forced(1): Forced(seats[1])}
        moves = {cell: meaning[forced] for cell, forced in verdict.moves.items()}
        return Verdict(meaning[verdict.forced], verdict.line, moves)

    duel = without_vacant_seats(position)
    try:
        return seated(solve_exactly(duel, Caches(duel, memory), control, all_moves=all_moves))
    except LimitError as error:
        error._partial = error._partial and seated(error._partial)
        raise


def multiplayer_solver(tablebase: Tablebase, control: Control) -> MultiplayerSolver:
    return MultiplayerSolver(
        tablebase, control, lambda duel: solve_for_plies(duel, tablebase, control).forced
    )


def placement_search(
    claims: ClaimCache, tablebase: Tablebase, control: Control, *, keeps_all: bool = True
) -> ThreadedSearch:
    return ThreadedSearch(claims, control, partial(Duels, tablebase, control), keeps_all=keeps_all)


def _is_for_distance_search(state: State, tablebase: Tablebase) -> bool:
    is_large = marble_count(state) >= FEWEST_FOR_DISTANCE_SEARCH
    return is_large and can_search(tablebase.layout, state) and not tablebase.covers(state)


def solve_for_plies(
    state: State, tablebase: Tablebase, control: Control, *, all_moves: bool = True
) -> Verdict:
    """Exact values for two players who slide: by the distance search, or else by the tables."""
    if _is_for_distance_search(state, tablebase):
        with suppress(OutOfMemory):  # The tables alone may just fit.
            solver = DistanceSolver(tablebase, control, marble_count(state))
            if verdict := solver.verdict(state, all_moves=all_moves):
                return verdict
    return solve_by_tables(state, Builder(tablebase, control), control.threads)


def solve_for_outcome(state: State, tablebase: Tablebase, control: Control) -> Verdict:
    """The same without plies. A winner's move drops a marble, or else is the shortest win.

    Either way it makes progress, and cannot circle for ever among winning moves.
    """
    layout, (winner, move) = tablebase.layout, (NOBODY, NO_MOVE)
    if (marbles := marble_count(state)) >= FEWEST_FOR_OUTCOME_SEARCH:
        winner, move = OutcomeProver(tablebase, control, marbles).search(state, ALONE, must_drop=True)
    if winner == NOBODY:
        return solve_for_plies(state, tablebase, control, all_moves=False).without_plies()
    forced = Forced(winner)
    if winner == state.turn:
        return Verdict(forced, [move], {move: forced})
    return Verdict(
        forced, by_one_ply_score(layout, state)[:1], dict.fromkeys(moves_in(layout, state), forced)
    )


class Duels:
    """Says who wins sliding states of two players, by the cheapest method that settles each.

    That is the outcome search, then the distance search, and last the tables. It serves one call and all of
    its threads, and is sized for `positions` states of this many `marbles`.
    """

    def __init__(self, tablebase: Tablebase, control: Control, marbles: int, positions: int = 1) -> None:
        self._tablebase, self._making = tablebase, threading.Lock()
        self._make_distance_solver = partial(DistanceSolver, tablebase, control, marbles, positions)
        self._builders = PerThread(lambda _: Builder(tablebase, control, expected_words=2**16))
        self.prover = OutcomeProver(tablebase, control, marbles, positions)

    @cached_property
    def _distance_solver(self) -> DistanceSolver:
        return self._make_distance_solver()

    def winner(self, state: State) -> int:
        """The seat that wins, or NOBODY for a draw."""
        if (winner := self.prover.found_winner(state)) != NOBODY:
            return winner
        if _is_for_distance_search(state, self._tablebase):
            with self._making:
                solver = self._distance_solver
            if forced := solver.forced(state):
                return forced.seat
        with tables_of(state, self._builders.get()) as tables:
            return tables.forced(state).seat
