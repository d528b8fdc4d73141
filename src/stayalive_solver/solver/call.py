"""What one call works with: its limits, and what earlier calls left for it."""

from dataclasses import dataclass

from ..game.position import Position
from ..kernel.watch import Watch
from ..proof.placement import ANSWERS_SHARE, Placements
from ..proof.store import Store
from ..search.outcomes import Outcomes
from ..tables.state_space import StateSpace
from ..tables.tablebase import Tablebase

_LEAST_MEMORY_A_THREAD = 64 * 2**20


class Knowledge:
    """The tables and proofs of one board, rule set and number of seats. For one call at a time."""

    def __init__(self, position: Position) -> None:
        self._kind = _kind_of(position)
        self._layout = position._layout
        self.provers = [Outcomes(Tablebase(self._layout))]
        self.placements: Placements | None = None
        self.space: StateSpace | None = None

    def suits(self, position: Position) -> bool:
        return self._kind == _kind_of(position)

    @property
    def tablebase(self) -> Tablebase:
        return self.provers[0].tablebase

    @property
    def other_bytes(self) -> int:
        """Apart from the first prover and its tables."""
        held = [prover.bytes + prover.tablebase.bytes for prover in self.provers[1:]]
        return sum(held) + sum(part.bytes for part in (self.placements, self.space) if part is not None)

    @property
    def bytes(self) -> int:
        return self.provers[0].bytes + self.tablebase.bytes + self.other_bytes

    def shrink_to(self, memory: int) -> None:
        """Forget things, the least useful first, until the rest fits."""
        if self.bytes > memory:
            del self.provers[1:]
            self.space = None
        if self.bytes > memory:
            self.provers = [Outcomes(Tablebase(self._layout))]

    def make_way_for_tables(self, memory: int) -> None:
        if self.other_bytes > memory // 4:
            del self.provers[1:]
            self.space = None

    def make_way_for_placements(self, memory: int, threads: int) -> int:
        """Keep a prover for each thread that the memory allows. Returns how much each may use."""
        threads = max(1, min(threads, memory // _LEAST_MEMORY_A_THREAD))
        share = (memory - memory // ANSWERS_SHARE) // threads
        kept = [prover for prover in self.provers[:threads] if prover.bytes + prover.tablebase.bytes <= share]
        self.provers = kept + [Outcomes(Tablebase(self._layout)) for _ in range(threads - len(kept))]
        self.space = None
        return share

    def placements_for(self, position: Position) -> Placements:
        if self.placements is None or not self.placements.covers(position):
            self.placements = Placements(position)
        return self.placements


def _kind_of(position: Position) -> tuple[object, ...]:
    return position.board, position.rules, position.players


@dataclass(frozen=True)
class Call:
    watch: Watch
    memory: int
    threads: int
    knowledge: Knowledge
    store: Store | None = None
