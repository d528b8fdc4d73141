"""Chooses the exact method for a position."""

from functools import partial

from ..game.conversion import Verdict, layout_of, state_of
from ..game.position import Position
from ..kernel.rules import marble_count
from ..multiplayer.forced_wins import MultiplayerSolver, solve_multiplayer
from ..multiplayer.state_space import StateSpace
from ..proof.store import Store
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..tablebase.arena import Tablebase
from ..twoplayer.claims import ClaimCache, Start
from ..twoplayer.distance_solver import solve_for_plies
from ..twoplayer.outcome_prover import OutcomeProver, leaves_below, solve_for_outcome, winner_of_leaf
from ..twoplayer.placement_solver import LocalSearch, has_vacant_seats, solve_placing, solve_with_vacant_seats


class Caches:
    """The caches of one board, rule set and number of seats, in one budget. For one call at a time."""

    def __init__(self, position: Position, memory: int) -> None:
        self._kind, self.layout = _kind_of(position), layout_of(position)
        self.memory = MemoryBudget(memory)
        self.tablebase = Tablebase(self.layout, self.memory)
        self.space = StateSpace(self.layout, self.memory)
        self.store: Store | None = None
        """The call's own."""
        self._claims: ClaimCache | None = None

    def suits(self, position: Position) -> bool:
        return self._kind == _kind_of(position)

    def claims_of(self, position: Position) -> ClaimCache:
        """Only one game's are kept."""
        if self._claims is None or not self._claims.covers(state_of(position)):
            self._claims = ClaimCache(Start(position), self.memory)
        self._claims.use(self.store)
        return self._claims


def _kind_of(position: Position) -> tuple[object, ...]:
    return position.board, position.rules, position.players


def solve_exactly(
    position: Position, caches: Caches, control: Control, *, all_moves: bool = False, plies: bool = True
) -> Verdict:
    """Or raise LimitError."""
    state, tablebase = state_of(position), caches.tablebase
    control.meter.begin("nodes")
    if len(position.alive) > 2:
        return solve_multiplayer(
            state, MultiplayerSolver(tablebase, caches.space, control), all_moves=all_moves
        )
    if has_vacant_seats(caches.layout, state):
        prover = OutcomeProver(tablebase, control, marble_count(state), leaves_below(caches.layout, state))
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
