"""What a `Solver` keeps between calls."""

from ..game.crossing import layout_of, state_of
from ..game.position import Position
from ..multiplayer.state_space import StateSpace
from ..proof.claim_cache import ClaimCache
from ..proof.claims import Start
from ..proof.store import Store
from ..runtime.memory import MemoryBudget
from ..tables.tablebase import Tablebase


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
