"""What a placement proof is made of, and the cache that holds it.

A *claim* says whether one seat can force a win from a state with marbles in hand. It is a packed question,
and an answer: a cell that gets the mover its way, or NO_MOVE if none does. The mover's way is yes if the
question is about its own win, and otherwise no. A draw is two claims that both say no, so each side has its
strategy.
"""

import threading
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

from ..engines.ranking import cells_by_safety
from ..game.conversion import layout_of, position_of, state_of
from ..game.position import Position
from ..native.jit import Array
from ..rules.fortresses import fortress_holders
from ..rules.rules import NO_MOVE, State, in_hand
from ..rules.states import marble_count, signed
from ..runtime.memory import Lease, MemoryBudget

Claims = dict[int, int]
"""Answers by question, each after those that it rests on."""

_WORD = (1 << 64) - 1


def has_claims(position: Position) -> bool:
    """Whether placement proofs apply."""
    return position.is_placing and position.players == len(position.alive) == 2


def question(state: State, seat: int) -> int:
    """Both seats' marbles, the turn, and the seat whose win is in question. The `Start` has the rest."""
    return (state.occupied & _WORD) << 66 | (state.owner_low & _WORD) << 2 | state.turn << 1 | seat


def from_rows(rows: Array) -> Claims:
    """From the rows of a `Journal`."""
    return {
        (marbles & _WORD) << 66 | (seconds & _WORD) << 2 | seats: cell
        for marbles, seconds, seats, cell in rows.tolist()
    }


def as_rows(claims: Claims) -> Array:
    return np.array(
        [(signed(asked >> 66), signed(asked >> 2), asked & 3, cell) for asked, cell in claims.items()],
        np.int64,
    )


def says_yes(state: State, seat: int, cell: int) -> bool:
    return (cell != NO_MOVE) == (seat == state.turn)


def marbles_placed(asked: int) -> int:
    return (asked >> 66).bit_count()


def follows(asked: int, state: State) -> bool:
    """Whether a question's state can follow this one."""
    occupied = state.occupied & _WORD
    return asked >> 66 & occupied == occupied and asked >> 2 & occupied == state.owner_low & _WORD


class Start:
    """What the placing states of one game share: the board, the setting and each seat's number of marbles."""

    def __init__(self, position: Position) -> None:
        self.position = position
        self.layout = layout_of(position)
        self.has_fortresses = bool(self.layout["fortresses"] | self.layout["cells"] & ~self.layout["mortal"])
        self._state = state_of(position)
        self._facts = _facts(self._state)

    def covers(self, state: State) -> bool:
        return in_hand(state) > 0 and _facts(state) == self._facts

    def ranked(self, state: State) -> list[int]:
        """The free cells, safest first."""
        return cells_by_safety(self.layout, state)

    def unpack(self, asked: int) -> tuple[Position, int]:
        """A question's position and seat."""
        occupied, seconds = asked >> 66, asked >> 2 & _WORD
        setting, first, second = self._facts
        first, second = first - (occupied ^ seconds).bit_count(), second - seconds.bit_count()
        hand, turn = second << 8 | first, asked >> 1 & 1
        state = State(signed(occupied), signed(seconds), 0, setting, self._state.last, hand, turn, alive=3)
        return position_of(state, self.position), asked & 1


def _facts(state: State) -> tuple[int, int, int]:
    second = (state.owner_low & _WORD).bit_count() + (state.hand >> 8)
    return state.setting, marble_count(state) - second, second


_BYTES_A_CLAIM = 160  # with the moment in which a dict holds both its old table and its new one
_FREE_CLAIMS = 256
_SAVE_SECONDS = 1.0


class ClaimStore(Protocol):
    """Where claims are kept between runs. `proof/store.py` has the one implementation."""

    writable: bool
    is_resuming: bool

    def answer(self, start: Start, state: State, seat: int) -> int | None: ...

    def add(self, start: Start, claims: Claims) -> None: ...

    def claims_of(self, start: Start) -> Claims: ...


class ClaimCache:
    """Safe to share between threads. What is evicted is proved again, or read from the store again.

    New claims also go into a journal, if anything wants them. That is never evicted, so that whoever gets a
    claim has had all those that it rests on.
    """

    def __init__(self, start: Start, memory: MemoryBudget, *, keeps_journal: bool = False) -> None:
        self.start, self._memory = start, memory
        self._claims: Claims = {}
        self._journal: Claims | None = {} if keeps_journal else None
        self._store: ClaimStore | None = None
        self._leases: list[Lease] = []
        self._journal_leases: list[Lease] = []
        self._lock, self._saved_at = threading.RLock(), time.monotonic()
        memory.register(self)

    @property
    def bytes(self) -> int:
        return sum(lease.size for lease in self._leases)

    def covers(self, state: State) -> bool:
        return self.start.covers(state)

    def evict(self) -> None:
        with self._lock:
            self._leases = self._leases[:-1]
            self._keep(_capacity(self._leases))

    def _keep(self, number: int) -> None:
        """Those nearest to the empty board cost the most to prove. Of equals, the newest are kept."""
        ranked = sorted(self._claims, key=marbles_placed, reverse=True)
        self._claims = {asked: self._claims[asked] for asked in ranked[max(0, len(ranked) - number) :]}

    def use(self, store: ClaimStore | None) -> None:
        """Read from this store until the next call, and write to it if it is writable."""
        self._store, self._journal = store, None
        if store and store.writable:
            self._claims, self._journal = {}, {}  # the store may lack what was found without it

    def peek(self, state: State, seat: int) -> int | None:
        """Where the other seat holds a fortress, the answer is no, and needs no claim."""
        if self.start.has_fortresses and fortress_holders(self.start.layout, state[:]) >> (1 - seat) & 1:
            return NO_MOVE if state.turn == seat else self.start.ranked(state)[0]
        return self._claims.get(question(state, seat))

    def get(self, state: State, seat: int) -> int | None:
        cell = self.peek(state, seat)
        if cell is None and self._store and (cell := self._store.answer(self.start, state, seat)) is not None:
            self.learn({question(state, seat): cell})
        return cell

    def answer(self, state: State, seat: int, decide: Callable[[State, int], int]) -> int:
        """A claim's answer, which is decided and kept if it is not known. That may raise LimitError."""
        if (cell := self.get(state, seat)) is None:
            try:
                cell = decide(state, seat)
                self.record({question(state, seat): cell})
            finally:
                self.save()
        return cell

    def learn(self, claims: Claims) -> None:
        """Take over claims that whoever keeps the journal has already."""
        with self._lock:
            capacity = _capacity(self._leases)
            for asked, cell in claims.items():
                if len(self._claims) >= capacity:
                    self._make_room()
                    capacity = _capacity(self._leases)
                self._claims.setdefault(asked, cell)

    def _make_room(self) -> None:
        size = _capacity(self._leases) // 2 * _BYTES_A_CLAIM
        if size <= self._memory.spare and (lease := self._memory.try_lease(size)):
            self._leases.append(lease)
        else:
            self._keep(len(self._claims) // 2)

    def record(self, claims: Claims) -> None:
        """Add new claims."""
        journal = self._journal
        while journal is not None and len(journal) + len(claims) > _capacity(self._journal_leases):
            self._journal_leases.append(
                self._memory.lease(_capacity(self._journal_leases) // 2 * _BYTES_A_CLAIM)
            )
        with self._lock:
            if journal is not None:
                journal.update({asked: cell for asked, cell in claims.items() if asked not in journal})
            self.learn(claims)
        if time.monotonic() - self._saved_at > _SAVE_SECONDS or len(self._journal or ()) > 16 * _FREE_CLAIMS:
            self.save()

    def save(self) -> None:
        with self._lock:
            self._saved_at = time.monotonic()
            if self._store and self._journal:
                self._store.add(self.start, self._journal)
                self._journal.clear()

    @property
    def journal(self) -> Claims:
        return self._journal or {}

    def all_known(self) -> Claims:
        """With those of a store, if it holds a proof that was left unfinished."""
        if self._store and self._store.is_resuming:
            return self._store.claims_of(self.start)
        with self._lock:
            return dict(self._claims)

    def below(self, state: State) -> Claims:
        """What is known of the states that can follow this one."""
        return {asked: cell for asked, cell in self._claims.items() if follows(asked, state)}


def _capacity(leases: list[Lease]) -> int:
    return _FREE_CLAIMS + sum(lease.size for lease in leases) // _BYTES_A_CLAIM
