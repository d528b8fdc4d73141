"""The record that carries a call from the API to its method, and the caches that come with it."""

from functools import cached_property
from typing import NamedTuple

from ..game.conversion import layout_of, state_of
from ..game.position import Position
from ..game.situation import Situation
from ..proof.store import Store
from ..rules.rules import State
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..tablebase.arena import Tablebase
from ..twoplayer.claims import ClaimCache, Start


class Caches:
    """What is kept between calls for one board, rule set and number of seats, within one memory budget."""

    def __init__(self, position: Position, memory: MemoryBudget) -> None:
        self._kind = kind_of(position)
        self.layout = layout_of(position)
        self.memory = memory
        self.store: Store | None = None
        """The store that the present call has open."""
        self._claims: ClaimCache | None = None

    @cached_property
    def tablebase(self) -> Tablebase:
        return Tablebase(self.layout, self.memory)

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


class Request(NamedTuple):
    """The position is unfinished. The options are those of `solve`, and then those of `best_move`."""

    position: Position
    caches: Caches
    control: Control
    all_moves: bool = False
    plies: bool = True
    shortest: bool = False
    engine: str = "auto"
    seed: int = 0
    wants_chances: bool = False
    subject: Situation | None = None
    """What was asked about, if `position` only stands in for it, on a board that may not be the true one."""

    @property
    def state(self) -> State:
        return state_of(self.position)
