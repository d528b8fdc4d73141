"""Every choice of an exact method, and the numbers that decide it. docs/architecture.md draws the choice."""

import math
from contextlib import suppress
from functools import partial

from ..errors import OutOfMemory
from ..game.conversion import layout_of, seat_of, state_of, without_vacant_seats
from ..game.position import Position
from ..game.verdicts import Forced, Verdict
from ..multiplayer.forced_wins import MultiplayerSolver, solve_multiplayer
from ..rules.rules import NOBODY, State
from ..rules.states import has_lingering_lock, marble_count, moves_in
from ..runtime.attempts import attempt
from ..runtime.control import Control
from ..tablebase.arena import Tablebase
from ..tablebase.builder import Builder
from ..tablebase.lookup import solve_by_tables, tables_of
from ..twoplayer.claims import ClaimCache, has_claims
from ..twoplayer.distance_solver import DistanceSolver, can_search
from ..twoplayer.outcome_prover import ALONE, LEAF, OutcomeProver, leaves_below, verdict_of_proof
from ..twoplayer.placement_prover import PlacementProver
from ..twoplayer.placement_solver import PlacementSolver, solve_placing, with_every_placement
from ..twoplayer.short_solver import MOST_MARBLES_SHORT, Plan, short_verdict
from ..twoplayer.win_length import WinLength
from .request import Caches, Request

# With fewer marbles, all of a position's tables cost less than that search. Tune these with
# `python -m benchmarks.tune constant`, on the workloads `plies` and `outcomes`.
FEWEST_FOR_DISTANCE_SEARCH = 7
FEWEST_FOR_OUTCOME_SEARCH = 6
_MOST_FOR_SHARED_TABLES = 7
"""The same for a batch without plies, whose positions share their tables."""
_LEAVES_WITH_A_BOUND = 128
"""A search for the length of a win meets about so many times the positions of a proof of the win."""


def most_for_shared_tables(plies: bool) -> float:
    """A batch's positions with up to so many marbles are read from whole tables."""
    return math.inf if plies else _MOST_FOR_SHARED_TABLES


def solve_in_one_call(position: Position, all_moves: bool, plies: bool, threads: int) -> Verdict | None:
    """A small sliding state's verdict, without a cache, a clock or a thread. None for any other."""
    layout, state = layout_of(position), state_of(position)
    marbles, needs_values = marble_count(state), plies or all_moves
    if (
        state.hand
        or len(position.alive) != 2
        or marbles > MOST_MARBLES_SHORT
        or has_lingering_lock(layout, state)
    ):
        return None
    searches_distances = marbles >= FEWEST_FOR_DISTANCE_SEARCH
    if searches_distances and needs_values and threads > 1:
        return None
    tries_proof = not needs_values and marbles >= FEWEST_FOR_OUTCOME_SEARCH
    verdict = short_verdict(layout, state, Plan(tries_proof, searches_distances, needs_values))
    return verdict if plies or not verdict else verdict.without_plies()


def verdict_for(request: Request) -> Verdict:
    """`solve_exactly`, with the clock watched and a second try if memory runs out."""
    return attempt(partial(solve_exactly, request), request.control, request.caches.memory)


def solve_exactly(request: Request) -> Verdict:
    """Solve any unfinished position. It raises LimitError if a limit comes first."""
    position, caches, control = request[:3]
    state, tablebase = request.state, caches.tablebase
    control.meter.begin("nodes")
    control.so_far = None
    if len(position.alive) > 2:
        return solve_multiplayer(state, multiplayer_solver(tablebase, control), all_moves=request.all_moves)
    if position.is_placing and not has_claims(position):
        return _solve_with_vacant_seats(request)
    if position.is_placing:
        search = placement_search(caches.claims_of(position), tablebase, control)
        if request.shortest:
            return _solve_for_length(request, search)
        return solve_placing(state, search, all_moves=request.all_moves)
    if not request.plies and not request.all_moves:
        return solve_for_outcome(state, tablebase, control)
    verdict = solve_for_plies(state, tablebase, control)
    return verdict if request.plies else verdict.without_plies()


def _solve_for_length(request: Request, search: PlacementSolver) -> Verdict:
    """The outcome comes first, so that a limit can cost only the plies."""
    state, tablebase, control = request.state, request.caches.tablebase, request.control
    verdict = control.so_far = solve_placing(state, search, all_moves=False)
    leaves = _LEAVES_WITH_A_BOUND * leaves_below(tablebase.layout, state)
    distances = DistanceSolver(tablebase, control, marble_count(state), leaves)
    prover = placement_prover(tablebase, control, state, _LEAVES_WITH_A_BOUND // 16, distances)
    solve_leaf = partial(solve_for_plies, tablebase=tablebase, control=control)
    length = WinLength(search.claims.start, prover, control, solve_leaf)
    if verdict.forced.seat != NOBODY:
        verdict = control.so_far = length.of_position(state, verdict)
    if request.all_moves:
        return length.of_moves(state, with_every_placement(state, verdict, search))
    return verdict


def _solve_with_vacant_seats(request: Request) -> Verdict:
    """While placing, a seat that is out has no last move, so it is as if it were not at the table."""
    position, state = request.position, request.state
    seats = [seat_of(player) for player in position.alive]
    if len(seats) == 1:
        cells = moves_in(layout_of(position), state)
        return Verdict(Forced(state.turn), cells[:1], dict.fromkeys(cells, Forced(state.turn)))

    def seated(forced: Forced) -> Forced:
        return forced if forced.seat == NOBODY else forced._replace(seat=seats[forced.seat])

    def with_seats(verdict: Verdict) -> Verdict:
        moves = {cell: seated(forced) for cell, forced in verdict.moves.items()}
        return verdict._replace(forced=seated(verdict.forced), moves=moves)

    duel = without_vacant_seats(position)
    try:
        return with_seats(
            solve_exactly(request._replace(position=duel, caches=Caches(duel, request.caches.memory)))
        )
    finally:
        request.control.so_far = request.control.so_far and with_seats(request.control.so_far)


def multiplayer_solver(tablebase: Tablebase, control: Control) -> MultiplayerSolver:
    return MultiplayerSolver(
        tablebase, control, lambda duel: solve_for_plies(duel, tablebase, control).forced
    )


def placement_search(
    claims: ClaimCache, tablebase: Tablebase, control: Control, *, keeps_all: bool = True
) -> PlacementSolver:
    return PlacementSolver(claims, control, partial(placement_prover, tablebase, control), keeps_all)


def placement_prover(
    tablebase: Tablebase,
    control: Control,
    like: State,
    times: int = 1,
    distances: DistanceSolver | None = None,
) -> PlacementProver:
    """It is sized for so many times the proof of this state."""
    leaves = times * leaves_below(tablebase.layout, like)
    outcomes = OutcomeProver(tablebase, control, marble_count(like), leaves)
    return PlacementProver(outcomes, distances, partial(_winner_of_leaf, outcomes, control), control)


def _winner_of_leaf(outcomes: OutcomeProver, control: Control, state: State) -> int:
    """On this thread, by the outcome search, or else the distance search, or else the tables."""
    if found := outcomes.search(state, LEAF):
        return found[0]
    tablebase = outcomes.builder.tablebase
    if _is_for_distance_search(state, tablebase):
        if forced := DistanceSolver(tablebase, control, marble_count(state)).forced(state):
            return forced.seat
    with tables_of(state, outcomes.builder) as tables:
        return tables.forced(state).seat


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
    marbles = marble_count(state)
    if marbles >= FEWEST_FOR_OUTCOME_SEARCH:
        if found := OutcomeProver(tablebase, control, marbles).search(state, ALONE, must_drop=True):
            return verdict_of_proof(tablebase.layout, state, *found)
    return solve_for_plies(state, tablebase, control, all_moves=False).without_plies()
