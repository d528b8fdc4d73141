"""Chooses the exact method for a position."""

from ..game.crossing import Verdict, state_of
from ..game.position import Position
from ..kernel.rules import State, marble_count
from ..multiplayer.decider import Decider
from ..multiplayer.vacant_seats import has_vacant_seats, solve_with_vacant_seats
from ..multiplayer.verdicts import solve_multiplayer
from ..proof.placement_search import LocalSearch
from ..proof.sliding import MANY, SlidingProver
from ..proof.verdicts import solve_placing
from ..runtime.control import Control
from ..tables.builder import Builder
from ..tables.values import solve_by_tables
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
        prover = SlidingProver(tablebase, control, marble_count(state), MANY)
        return solve_with_vacant_seats(caches.layout, state, prover.winner, all_moves=all_moves)
    if position.is_placing:
        return solve_placing(
            state, LocalSearch(caches.claims_of(position), control, tablebase), all_moves=all_moves
        )
    if not plies and not all_moves and (verdict := by_proof_search(state, caches, control)):
        return verdict
    return solve_by_tables(state, Builder(tablebase, control), control.threads, plies=plies)


def by_proof_search(state: State, caches: Caches, control: Control) -> Verdict | None:
    return SlidingProver(caches.tablebase, control, marble_count(state)).verdict(state)
