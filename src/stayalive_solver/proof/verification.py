"""Checks a store. It shares the rules and the exact tables with the prover, and none of its searches."""

import hashlib
import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from ..errors import LimitError, StoreError
from ..game.crossing import layout_of, player_of, state_of
from ..game.files import FilePath
from ..game.position import Position
from ..game.results import Outcome
from ..runtime import limits
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..runtime.progress import Reporter
from ..runtime.threads import share_out
from ..tables.builder import Builder
from ..tables.tablebase import Tablebase
from ..tables.values import tables_of
from .store import Damaged, Root, Store, StoredClaim

CHECKED, FAILED, UNFINISHED = "checked", "failed", "unfinished"


@dataclass(frozen=True)
class RootReport:
    """`status` is "checked", "failed" or "unfinished", and `detail` says why it is not the first."""

    position: str
    outcome: Outcome | None
    status: str
    detail: str | None = None


@dataclass(frozen=True)
class Verification:
    """`problems` are faults outside the roots' own proofs. `reason` names a limit that came first."""

    roots: tuple[RootReport, ...]
    problems: tuple[str, ...]
    claims: int
    leaves: int
    reason: str | None = None
    seconds: float = field(default=0.0, compare=False)

    @property
    def status(self) -> str:
        """Of the whole store: the worst of its parts."""
        statuses = {root.status for root in self.roots}
        if self.problems or FAILED in statuses:
            return FAILED
        return UNFINISHED if self.reason or UNFINISHED in statuses else CHECKED


class _Fault(Exception):
    pass


class _Leaves(NamedTuple):
    """Sliding positions, in each of which a player must win, or must not."""

    positions: list[Position]
    player: int
    wins: bool


def _words(player: int, wins: bool) -> str:
    return f"player {player} {'wins' if wins else 'cannot force a win'}"


def _name(position: Position, player: int) -> bytes:
    """A claim's name in a set that may hold millions."""
    return hashlib.blake2b(f"{position} {player}".encode(), digest_size=16).digest()


class _Checker:
    def __init__(self, store: Store, control: Control, memory: MemoryBudget) -> None:
        self._store, self._control, self._memory = store, control, memory
        self._tablebase: Tablebase | None = None
        self._counting = threading.Lock()
        self.sound: set[bytes] = set()
        self.leaves = 0

    def check(self, position: Position, player: int, wins: bool) -> None:
        """Raise _Fault unless the store's strategy shows this against every reply."""
        if self._tablebase is None or self._tablebase.layout is not layout_of(position):
            self._tablebase = Tablebase(layout_of(position), self._memory)
        self._memory.alone_if_short(
            partial(self._check, self._tablebase, position, player, wins), self._control
        )

    def _check(self, tablebase: Tablebase, position: Position, player: int, wins: bool) -> None:
        walked: set[bytes] = set()
        pending, walking = self._walk(position, player, wins, walked), threading.Lock()

        def work(_: int) -> None:
            builder = Builder(tablebase, self._control, expected_words=1)
            while True:
                with walking:
                    leaves = next(pending, None)
                if leaves is None:
                    return
                self._check_leaves(leaves, builder)

        share_out(work, self._control.threads if position.is_placing else 1, self._control.stop)
        self.sound |= walked

    def _walk(self, position: Position, player: int, wins: bool, walked: set[bytes]) -> Iterator[_Leaves]:
        self._control.check()
        if not position.is_placing:
            yield _Leaves([position], player, wins)
            return
        claim = self._claim(position, player, wins)
        if (name := _name(position, player)) in self.sound or name in walked:
            return
        walked.add(name)
        children = [position.play(move) for move in ([claim.move] if claim.move else position.legal_moves())]
        if sum(position.hand) == 1:
            yield _Leaves(children, player, wins)  # together, since they share most of their tables
            return
        for child in children:
            yield from self._walk(child, player, wins, walked)

    def _claim(self, position: Position, player: int, wins: bool) -> StoredClaim:
        try:
            claim = self._store.claim(position, player)
        except StoreError as error:
            raise _Fault(error) from None
        if claim is None:
            raise _Fault(f"the proof that {_words(player, wins)} is missing at '{position}'")
        if claim.wins != wins:
            raise _Fault(
                f"the store says that {_words(player, claim.wins)} at '{position}', against the claim above"
            )
        if claim.fault:
            raise _Fault(claim.fault)
        return claim

    def _check_leaves(self, leaves: _Leaves, builder: Builder) -> None:
        for position in leaves.positions:
            if (_winner(position, builder) == leaves.player) != leaves.wins:
                raise _Fault(f"it is not true that {_words(leaves.player, leaves.wins)} at '{position}'")
            with self._counting:
                self.leaves += 1
            self._control.meter.count("leaves", self.leaves)


def _winner(position: Position, builder: Builder) -> int | None:
    if position.is_over:
        return position.winner
    if len(position.alive) != 2:
        raise _Fault(f"'{position}' is not a two-player position")
    with tables_of(state_of(position), builder) as tables:
        return player_of(tables.forced(state_of(position)).seat)


def _check_root(checker: _Checker, root: Root | Damaged) -> RootReport:
    if isinstance(root, Damaged):
        return RootReport(root.position, None, FAILED, f"the row for '{root.position}' is damaged or altered")
    position, outcome = root
    if outcome is None:
        return RootReport(
            str(position), None, UNFINISHED, "its proof was not finished: solve it again with this store"
        )
    other = next((player for player in position.alive if player != position.turn), position.turn)
    claims = {Outcome.WIN: [(position.turn, True)], Outcome.LOSS: [(other, True)]}
    try:
        for player, wins in claims.get(outcome, [(position.turn, False), (other, False)]):
            checker.check(position, player, wins)
    except _Fault as fault:
        return RootReport(str(position), outcome, FAILED, str(fault))
    except LimitError as error:
        return RootReport(str(position), outcome, UNFINISHED, str(error))
    return RootReport(str(position), outcome, CHECKED)


def _check_the_rest(checker: _Checker, store: Store, control: Control) -> Iterator[str]:
    """Claims that no finished root rests on are checked too, since `best` plays from them."""
    for claim in store.claims():
        control.check()
        try:
            if isinstance(claim, Damaged):
                yield f"the row for '{claim.position}' is damaged or altered"
            elif _name(claim.position, claim.player) not in checker.sound:
                checker.check(claim.position, claim.player, claim.wins)
        except _Fault as fault:
            yield str(fault)


def _verify(path: FilePath, control: Control, memory: MemoryBudget) -> Verification:
    roots, problems, checker, reason = list[RootReport](), dict[str, None](), None, None
    try:
        with Store(path, control.stop, writable=False) as store:
            checker = _Checker(store, control, memory)
            roots += (_check_root(checker, root) for root in store.roots())
            if not roots:
                problems["the store holds no proofs"] = None
            if not any(root.status == FAILED for root in roots):
                problems.update((problem, None) for problem in _check_the_rest(checker, store, control))
    except LimitError as error:
        reason = str(error)
    claims, leaves = (len(checker.sound), checker.leaves) if checker else (0, 0)
    return Verification(tuple(roots), tuple(problems), claims, leaves, reason)


def verify(
    store: FilePath,
    *,
    seconds: float | None = None,
    threads: int | None = None,
    memory: float | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Verification:
    """Check every proof in a store. There is no time limit unless `seconds` sets one."""
    control = Control(
        limits.check_seconds(seconds, math.inf), stop, progress, threads=limits.check_threads(threads)
    )
    budget = MemoryBudget(limits.usable_memory(memory))
    return replace(control.run(lambda: _verify(store, control, budget)), seconds=control.clock.elapsed)
