"""Checks a store: it plays each stored strategy against every reply, and hands out the leaves."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from ..errors import LimitError, StayAliveError, StoreError
from ..game.board import patterns_of
from ..game.conversion import bit_of, layout_of, position_of, seat_of, state_of
from ..game.position import Position
from ..game.result import Result
from ..game.situation import Document
from ..game.solutions import Outcome
from ..notation.files import FilePath, as_path, cause_of, check_writable, file_name, read_text
from ..notation.text import counted
from ..parallel.workers import Workers
from ..rules.rules import State
from ..rules.states import after, children_of
from ..runtime.control import Control
from ..twoplayer.claims import question
from .leaves import LeavesTask, check_leaves, ran_short
from .store import Damaged, Root, Store, StoredClaim, row_name
from .survival import keeps_a_marble

_HEADING = "stayalive checkpoint 1"
_LONGEST = 2**28


def _digest(task: LeavesTask) -> str:
    """It covers all that was checked, so a line can vouch for nothing else."""
    like = task.like
    facts = f"{patterns_of(like.board)} {like.rules} {like.players} {task.seat} {task.wins}"
    return hashlib.blake2b(facts.encode() + task.states.astype("<i8").tobytes(), digest_size=16).hexdigest()


class Checkpoint:
    """With no path, it keeps nothing."""

    def __init__(self, path: FilePath | None) -> None:
        self._path, self._digests = path, set[str]()
        if path is None:
            return
        check_writable(path)
        text = read_text(path, _LONGEST, StayAliveError) if as_path(path).exists() else ""
        heading, *lines = [line.strip() for line in text.strip().splitlines()] or [_HEADING]
        if heading != _HEADING:
            raise StayAliveError(f"{file_name(path, StayAliveError)} is not a checkpoint of verify")
        self._digests = set(lines)
        if not text.strip():
            self._append(f"{_HEADING}\n")
        elif not text.endswith("\n"):  # A kill has cut the last line short.
            self._append("\n")

    def has(self, task: LeavesTask) -> bool:
        return bool(self._digests) and _digest(task) in self._digests

    def add(self, task: LeavesTask) -> None:
        self._append(f"{_digest(task)}\n")

    def _append(self, text: str) -> None:
        """The file is never written anew, since another run may be adding to it."""
        if self._path is not None:
            try:
                with as_path(self._path).open("a", encoding="utf-8", newline="\n") as file:
                    file.write(text)
            except OSError as failure:
                raise StayAliveError(
                    f"cannot write {file_name(self._path, StayAliveError)}: {cause_of(failure)}"
                ) from None


_LEAVES_A_TASK, _CLAIMS_TOGETHER = 512, 1024
CHECKED, FAILED, UNFINISHED = "checked", "failed", "unfinished"


@dataclass(frozen=True)
class RootReport(Result):
    """`status` is "checked", "failed" or "unfinished", and `detail` says why it is not the first."""

    position: str
    outcome: Outcome | None
    status: str
    detail: str | None = None

    def describe(self) -> str:
        """The status, and the position."""
        return f"{self.status}: {self.position}"


@dataclass(frozen=True)
class Verification(Result):
    """`problems` are faults outside the roots' own proofs. `reason` names a limit that came first."""

    roots: tuple[RootReport, ...]
    problems: tuple[str, ...]
    claims: int
    leaves: int
    reason: str | None = None
    seconds: float = field(default=0.0, compare=False)
    resumed: int = field(default=0, compare=False)
    """How many of the leaves a checkpoint vouched for."""
    entries: int = 0
    """How many starts a book holds, of which the roots are a sample. It is 0 for a store."""

    def describe(self) -> str:
        """Such as "checked: 2 of 2 roots"."""
        checked = sum(root.status == CHECKED for root in self.roots)
        return f"{self.status}: {checked:,} of {counted(len(self.roots), 'root')}"

    @property
    def status(self) -> str:
        """Of the whole store: the worst of its parts."""
        statuses = {root.status for root in self.roots}
        if self.problems or FAILED in statuses:
            return FAILED
        return UNFINISHED if self.reason or UNFINISHED in statuses else CHECKED

    def _document(self) -> Document:
        return {"status": self.status} | super()._document()


class _Fault(Exception):
    pass


def _words(player: int, wins: bool) -> str:
    return f"player {player} {'wins' if wins else 'cannot force a win'}"


def _game_of(position: Position) -> tuple[object, ...]:
    """What a claim's question leaves out."""
    marbles = [*position.marbles.values()]
    each = tuple(marbles.count(player) + held for player, held in enumerate(position.hand, 1))
    return position.board, position.rules, position.notches, each


@dataclass(frozen=True)
class _Walk:
    """One pass through the claims that a player wins, or does not. Claims go by their questions."""

    player: int
    wins: bool
    sound: set[int]  # checked by earlier walks
    walked: set[int] = field(default_factory=set)
    leaves: dict[State, None] = field(default_factory=dict)  # in the order in which they were met


class _Checker:
    def __init__(self, store: Store, workers: Workers, checkpoint: Checkpoint, control: Control) -> None:
        self._store, self._workers, self._checkpoint, self._control = store, workers, checkpoint, control
        self._sound: dict[tuple[object, ...], set[int]] = {}
        self.claims = self.leaves = self.resumed = 0
        self.rows_read: set[tuple[object, ...]] = set()

    def has_checked(self, position: Position, player: int) -> bool:
        return question(state_of(position), seat_of(player)) in self._sound.get(_game_of(position), ())

    def check(self, positions: list[Position], player: int, wins: bool) -> None:
        """Raise _Fault unless the store's strategy shows this against every reply. They are of one game."""
        like = positions[0]
        if len(like.alive) > 2:
            raise _Fault(f"'{like}' is not a two-player position")
        walk = _Walk(player, wins, self._sound.setdefault(_game_of(like), set()))
        for position in positions:
            self._walk(position, walk)
        self._check_leaves(like, list(walk.leaves), player, wins)
        walk.sound.update(walk.walked)
        self.claims += len(walk.walked)

    def _walk(self, position: Position, walk: _Walk) -> None:
        self._control.stop.poll()
        self._control.check()
        self._control.meter.count("claims", self.claims + len(walk.walked))
        self._control.meter.report()
        state, layout, seat = state_of(position), layout_of(position), seat_of(walk.player)
        if not position.is_placing:
            walk.leaves[state] = None
            return
        if not walk.wins and self._needs_no_claim(position, walk.player):
            return
        claim = self._claim(position, walk.player, walk.wins)
        if (asked := question(state, seat)) in walk.sound:
            return
        walk.walked.add(asked)
        for child in (
            [after(layout, state, bit_of(claim.move))] if claim.move else children_of(layout, state).values()
        ):
            if not child.hand:
                walk.leaves[child] = None
            elif question(child, seat) not in walk.walked:
                self._walk(position_of(child, position), walk)

    def _needs_no_claim(self, position: Position, player: int) -> bool:
        """The other player has a marble that lasts for ever. An older store may have a claim all the same."""
        return keeps_a_marble(position, 3 - player) and not self._store.claim(position, player)

    def _claim(self, position: Position, player: int, wins: bool) -> StoredClaim:
        try:
            claim = self._store.claim_named(position, name := row_name(position, player))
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
        self.rows_read.add(name)
        return claim

    def _check_leaves(self, like: Position, leaves: list[State], player: int, wins: bool) -> None:
        control, total, states = self._control, self.leaves + len(leaves), np.array(leaves, np.int64)

        def tasks() -> Iterator[LeavesTask]:
            for first in range(0, len(states), _LEAVES_A_TASK):
                task = LeavesTask(
                    like, states[first : first + _LEAVES_A_TASK], seat_of(player), wins, control.seconds_left
                )
                if self._checkpoint.has(task):
                    self.leaves, self.resumed = (
                        self.leaves + len(task.states),
                        self.resumed + len(task.states),
                    )
                else:
                    yield task

        control.meter.count("leaves", self.leaves, total)
        with closing(
            self._workers.results(check_leaves, tasks(), control, ran_short, queued=True)
        ) as results:
            for task, report in results:
                if report.wrong:
                    raise _Fault(
                        f"it is not true that {_words(player, wins)} at '{position_of(report.wrong, like)}'"
                    )
                if report.limit:
                    raise type(cause := control.stop.poll() or report.limit)(*cause.args)
                self._checkpoint.add(task)
                self.leaves += len(task.states)
                control.meter.count("leaves", self.leaves, total)
        if self.leaves < total:
            raise LimitError(f"{control.stop.poll()}{self._workers.trouble}")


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
            checker.check([position], player, wins)
    except _Fault as fault:
        return RootReport(str(position), outcome, FAILED, str(fault))
    except LimitError as error:
        return RootReport(str(position), outcome, UNFINISHED, str(error))
    return RootReport(str(position), outcome, CHECKED)


def _faults_in(checker: _Checker, alike: list[StoredClaim]) -> Iterator[str]:
    """A check ends at its first fault, so after one, each claim is checked alone."""
    try:
        checker.check([claim.position for claim in alike], alike[0].player, alike[0].wins)
    except _Fault as fault:
        if len(alike) == 1:
            yield str(fault)
        else:
            for claim in alike:
                yield from _faults_in(checker, [claim])


def _check_together(checker: _Checker, claims: list[StoredClaim]) -> Iterator[str]:
    """One claim has too few leaves to keep several workers busy."""
    groups: dict[tuple[object, ...], list[StoredClaim]] = {}
    for claim in claims:
        position = claim.position
        game = (_game_of(position), position.alive) if position.is_placing else position
        groups.setdefault((game, claim.player, claim.wins), []).append(claim)
    for alike in groups.values():
        yield from _faults_in(checker, alike)


def _check_the_rest(checker: _Checker, store: Store, control: Control) -> Iterator[str]:
    """Claims that no finished root rests on are checked too, since `best` plays from them."""
    waiting = list[StoredClaim]()
    for claim in store.claims(without=frozenset(checker.rows_read)):
        control.stop.poll()
        control.check()
        if isinstance(claim, Damaged):
            yield f"the row for '{claim.position}' is damaged or altered"
        elif not checker.has_checked(claim.position, claim.player):
            waiting.append(claim)
        if len(waiting) == _CLAIMS_TOGETHER:
            yield from _check_together(checker, waiting)
            waiting = []
    yield from _check_together(checker, waiting)


def check_store(
    path: FilePath, workers: Workers, checkpoint: FilePath | None, control: Control
) -> Verification:
    roots, problems, checker, reason = list[RootReport](), dict[str, None](), None, None
    try:
        with Store(path, control.stop, writable=False) as store:
            checker = _Checker(store, workers, Checkpoint(checkpoint), control)
            roots += (_check_root(checker, root) for root in store.roots())
            if not roots:
                problems["the store holds no proofs"] = None
            if not any(root.status == FAILED for root in roots):
                problems.update((problem, None) for problem in _check_the_rest(checker, store, control))
    except LimitError as error:
        reason = str(error)
    claims, leaves, resumed = (checker.claims, checker.leaves, checker.resumed) if checker else (0, 0, 0)
    return Verification(tuple(roots), tuple(problems), claims, leaves, reason, resumed=resumed)
