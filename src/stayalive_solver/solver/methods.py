"""Chooses the exact method for a position."""

from functools import partial

from ..game.crossing import Verdict, state_of
from ..game.position import Position
from ..kernel.rules import marble_count
from ..multiplayer.decider import Decider
from ..multiplayer.vacant_seats import has_vacant_seats, solve_with_vacant_seats
from ..multiplayer.verdicts import solve_multiplayer
from ..proof.distances import solve_for_plies
from ..proof.placement_search import LocalSearch
from ..proof.prover import Prover, leaves_below
from ..proof.sliding import solve_for_outcome, winner_of_leaf
from ..proof.verdicts import solve_placing
from ..runtime.control import Control
from .caches import Caches


def solve_exactly(
    position: Position, caches: Caches, control: Control, *, all_moves: bool = False, plies: bool = True
) -> Verdict:
    """Or raise LimitError."""
    state, tablebase = state_of(position), caches.tablebase
    control.meter.begin("nodes")
    if len(position.alive) > 2:
        return solve_multiplayer(state, Decider(tablebase, caches.space, control), all_moves=all_moves)
    if has_vacant_seats(caches.layout, state):
        prover = Prover(tablebase, control, marble_count(state), leaves_below(caches.layout, state))
        return solve_with_vacant_seats(
            caches.layout, state, partial(winner_of_leaf, prover), all_moves=all_moves
        )
    if position.is_placing:
        return solve_placing(
            state, LocalSearch(caches.claims_of(position), control, tablebase), all_moves=all_moves
        )
    if not plies and not all_moves:
        return solve_for_outcome(state, tablebase, control)
    verdict = solve_for_plies(state, tablebase, control)
    return verdict if plies else verdict.without_plies()
