"""The one place that chooses an exact method. docs/architecture.md draws the choice."""

import threading
from contextlib import suppress
from functools import cached_property, partial

from ..engines.evaluation import by_one_ply_score
from ..errors import LimitError, OutOfMemory
from ..game.conversion import Forced, Verdict, layout_of, seat_of, state_of, without_vacant_seats
from ..game.position import Position
from ..kernel.rules import NOBODY, State, children_of, facts_of, marble_count, moves_in, opponent
from ..multiplayer.forced_wins import MultiplayerSolver, solve_multiplayer
from ..proof.store import Store
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..runtime.threads import PerThread
from ..tablebase.arena import Tablebase
from ..tablebase.builder import Builder
from ..tablebase.probe import solve_by_tables, tables_of
from ..twoplayer.claims import ClaimCache, Start, has_claims
from ..twoplayer.distance_solver import DistanceSolver, can_search
from ..twoplayer.outcome_prover import ALONE, OutcomeProver
from ..twoplayer.placement_solver import LocalSearch, solve_placing

# With fewer marbles, all of a position's tables cost less than that search. Tune these with
# `python -m benchmarks.tune constant`, on the workloads `plies` and `outcomes`.
FEWEST_FOR_DISTANCE_SEARCH = 7
FEWEST_FOR_OUTCOME_SEARCH = 6
MOST_FOR_SHARED_TABLES = 7
"""The same for a batch without plies, whose positions share their tables."""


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
) -> LocalSearch:
    return LocalSearch(claims, control, partial(Duels, tablebase, control), keeps_all=keeps_all)


def _is_for_distance_search(state: State, tablebase: Tablebase) -> bool:
    is_large = marble_count(state) >= FEWEST_FOR_DISTANCE_SEARCH
    return is_large and can_search(tablebase.layout, state) and not tablebase.covers(state)


def solve_for_plies(state: State, tablebase: Tablebase, control: Control) -> Verdict:
    """Every slide's exact value for two players: by the distance search, or else by the tables."""
    if _is_for_distance_search(state, tablebase):
        with suppress(OutOfMemory):  # The tables alone may just fit.
            if verdict := DistanceSolver(tablebase, control, marble_count(state)).verdict(state):
                return verdict
    return solve_by_tables(state, Builder(tablebase, control), control.threads)


def solve_for_outcome(state: State, tablebase: Tablebase, control: Control) -> Verdict:
    """The same without plies. A winner drops a marble if that wins, and otherwise takes the shortest win.

    Either way it makes progress, and cannot circle for ever among winning moves.
    """
    if marble_count(state) >= FEWEST_FOR_OUTCOME_SEARCH and (
        verdict := Duels(tablebase, control, marble_count(state)).outcome(state)
    ):
        return verdict
    verdict = solve_for_plies(state, tablebase, control).without_plies()
    children = children_of(tablebase.layout, state)
    for move, forced in verdict.moves.items():
        if forced.seat == state.turn and children[move].occupied != state.occupied:
            return verdict if move == verdict.line[0] else verdict._replace(line=[move])
    return verdict


class Duels:
    """Says who wins sliding states of two players, by the cheapest method that settles each.

    That is the outcome search, then the distance search, and last the tables. It serves one call and all of
    its threads, and is sized for `positions` states of this many `marbles`.
    """

    def __init__(self, tablebase: Tablebase, control: Control, marbles: int, positions: int = 1) -> None:
        self._tablebase, self._layout, self._making = tablebase, tablebase.layout, threading.Lock()
        self._make_distance_solver = partial(DistanceSolver, tablebase, control, marbles, positions)
        self._builders = PerThread(lambda _: Builder(tablebase, control, expected_words=2**16))
        self.prover = OutcomeProver(tablebase, control, marbles, positions)

    @cached_property
    def _distance_solver(self) -> DistanceSolver:
        return self._make_distance_solver()

    def wins(self, state: State, seat: int) -> bool:
        """Whether a seat can force a win."""
        winner = self.prover.found_winner(state)
        return self._wins_exactly(state, seat) if winner == NOBODY else winner == seat

    def winner(self, state: State) -> int:
        """The seat that wins, or NOBODY for a draw."""
        winner = self.prover.found_winner(state)
        return self._exact_winner(state) if winner == NOBODY else winner

    def outcome(self, state: State) -> Verdict | None:
        """The winner and a best move. None if the mover wins, but by no slide that drops a marble."""
        winner, found = self.prover.search(state, ALONE, must_drop=True)
        move: int | None = found
        if winner == NOBODY:
            winner = self._exact_winner(state)
            move = None if winner == opponent(state) else self._move_that_keeps(state, winner)
        forced = Forced(winner)
        if winner == opponent(state):
            losses = dict.fromkeys(moves_in(self._layout, state), forced)
            return Verdict(forced, by_one_ply_score(self._layout, state)[:1], losses)
        return None if move is None else Verdict(forced, [move], {move: forced})

    def _move_that_keeps(self, state: State, winner: int) -> int | None:
        """A slide that keeps a draw, or one that keeps the mover's win and drops a marble."""
        children = children_of(self._layout, state)
        for move in by_one_ply_score(self._layout, state):
            child = children[move]
            if child.alive != state.alive:
                keeps = facts_of(self._layout, child).winner == winner
            elif winner == NOBODY:
                keeps = not self._wins_exactly(child, child.turn)
            else:
                keeps = child.occupied != state.occupied and self._wins_exactly(child, winner)
            if keeps:
                return move
        return None

    def _exact_winner(self, state: State) -> int:
        seats = state.turn, opponent(state)
        return next((seat for seat in seats if self._wins_exactly(state, seat)), NOBODY)

    def _wins_exactly(self, state: State, seat: int) -> bool:
        if _is_for_distance_search(state, self._tablebase):
            with self._making:
                solver = self._distance_solver
            if (wins := solver.wins(state, seat)) is not None:
                return wins
        with tables_of(state, self._builders.get()) as tables:
            return tables.forced(state).seat == seat
