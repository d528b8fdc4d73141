"""Checks a store without trusting the prover: only the rules and the exact tables are used."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ..errors import LimitError, StoreError
from ..game.position import Position
from ..game.results import Outcome
from ..game.text import FilePath
from ..kernel.watch import Reporter, Watch
from ..proof.claims import Claim
from ..proof.store import Damaged, Root, Store
from ..runtime import limits
from ..tables.duels import sides, winning_seat
from ..tables.tablebase import Tablebase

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


class _Checker:
    def __init__(self, store: Store, watch: Watch, memory: int, threads: int) -> None:
        self._store, self._watch, self._memory = store, watch, memory // threads
        self._tablebases: list[Tablebase | None] = [None] * threads
        self._leaves = [0] * threads
        self.sound: set[tuple[Position, int]] = set()

    @property
    def leaves(self) -> int:
        return sum(self._leaves)

    def check(self, position: Position, player: int, wins: bool) -> None:
        """Raise _Fault unless the store's strategy shows this against every reply."""
        walked: set[tuple[Position, int]] = set()
        pending = self._walk(position, player, wins, walked)
        walking = threading.Lock()

        def work(thread: int) -> None:
            while True:
                with walking:
                    leaves = next(pending, None)
                if leaves is None:
                    return
                self._check_leaves(leaves, thread)

        self._watch.run(
            lambda: self._watch.share_out([partial(work, n) for n in range(len(self._tablebases))])
        )
        self.sound |= walked

    def _walk(
        self, position: Position, player: int, wins: bool, walked: set[tuple[Position, int]]
    ) -> Iterator[_Leaves]:
        if self._watch.halted:
            raise limits.out_of_time(self._watch)
        if not position.is_placing:
            yield _Leaves([position], player, wins)
            return
        claim = self._claim(position, player, wins)
        if (position, player) in self.sound or (position, player) in walked:
            return
        walked.add((position, player))
        children = [position.play(move) for move in ([claim.move] if claim.move else position.legal_moves())]
        if sum(position.hand) == 1:
            yield _Leaves(children, player, wins)  # together, since they share most of their tables
            return
        for child in children:
            yield from self._walk(child, player, wins, walked)

    def _claim(self, position: Position, player: int, wins: bool) -> Claim:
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
        if (wins == (player == position.turn)) != (claim.move is not None):
            raise _Fault(f"the strategy at '{position}' is for the wrong side")
        if claim.move and claim.move not in position.legal_moves():
            raise _Fault(f"the strategy's move {claim.move} is illegal at '{position}'")
        return claim

    def _check_leaves(self, leaves: _Leaves, thread: int) -> None:
        for position in leaves.positions:
            if (self._winner(position, thread) == leaves.player) != leaves.wins:
                raise _Fault(f"it is not true that {_words(leaves.player, leaves.wins)} at '{position}'")
            self._leaves[thread] += 1
            self._watch.count("leaves", self.leaves)

    def _winner(self, position: Position, thread: int) -> int | None:
        if position.is_over:
            return position.winner
        if len(position.alive) != 2:
            raise _Fault(f"'{position}' is not a two-player position")
        tablebase, state = self._tablebases[thread], position._state
        if tablebase is None or tablebase.layout is not position._layout:
            tablebase = self._tablebases[thread] = Tablebase(position._layout)
        tablebase.ensure(*sides(state), self._watch, self._memory)
        return winning_seat(tablebase, state) + 1 or None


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


def _check_the_rest(checker: _Checker, store: Store, watch: Watch) -> Iterator[str]:
    """Claims that no finished root rests on are checked too, since `best` plays from them."""
    for claim in store.claims():
        if watch.expired:
            raise limits.out_of_time(watch)
        try:
            if isinstance(claim, Damaged):
                yield f"the row for '{claim.position}' is damaged or altered"
            elif (claim.position, claim.player) not in checker.sound:
                checker.check(claim.position, claim.player, claim.wins)
        except _Fault as fault:
            yield str(fault)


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
    watch = Watch(limits.check_seconds(seconds, math.inf), stop, progress)
    threads, memory = limits.check_threads(threads), limits.check_memory(memory)
    with Store(store, writable=False) as opened:
        checker, problems, reason = _Checker(opened, watch, memory, threads), {}, None
        roots = tuple(_check_root(checker, root) for root in opened.roots())
        try:
            if not any(root.status == FAILED for root in roots):
                for problem in _check_the_rest(checker, opened, watch):
                    problems[problem] = True
        except LimitError as error:
            reason = str(error)
    if not roots:
        problems["the store holds no proofs"] = True
    return Verification(roots, tuple(problems), len(checker.sound), checker.leaves, reason, watch.elapsed)
