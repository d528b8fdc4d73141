"""The claims of one game that are held in memory."""

import threading
import time

from ..kernel.rules import State
from ..runtime.memory import Lease, MemoryBudget
from .claims import Claims, Start, follows, marbles_placed, question
from .store import Store

_BYTES_A_CLAIM = 160  # with the moment in which a dict holds both its old table and its new one
_FREE_CLAIMS = 256
_SAVE_SECONDS = 1.0


class ClaimCache:
    """Safe to share between threads. What is evicted is proved again, or read from the store again.

    New claims also go into a journal, if anything wants them. That is never evicted, so that whoever gets a
    claim has had all those that it rests on.
    """

    def __init__(self, start: Start, memory: MemoryBudget, *, keeps_journal: bool = False) -> None:
        self.start, self._memory = start, memory
        self._claims: Claims = {}
        self._journal: Claims | None = {} if keeps_journal else None
        self._store: Store | None = None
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

    def use(self, store: Store | None) -> None:
        """Read from this store until the next call, and write to it if it is writable."""
        self._store, self._journal = store, None
        if store and store.writable:
            self._claims, self._journal = {}, {}  # the store may lack what was found without it

    def peek(self, state: State, seat: int) -> int | None:
        return self._claims.get(question(state, seat))

    def get(self, state: State, seat: int) -> int | None:
        cell = self.peek(state, seat)
        if cell is None and self._store and (cell := self._store.answer(self.start, state, seat)) is not None:
            self.learn({question(state, seat): cell})
        return cell

    def learn(self, claims: Claims) -> None:
        """Take over claims that whoever keeps the journal has already."""
        with self._lock:
            for asked, cell in claims.items():
                if len(self._claims) >= _capacity(self._leases):
                    self._make_room()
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
