"""Shares the replies at the top of one placement proof among workers."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace

from ..errors import LimitError, StayAliveError
from ..game.move import Move
from ..game.position import Position, as_position
from ..game.results import Outcome, Solution
from ..game.text import FilePath
from ..kernel.watch import Reporter, Watch
from ..proof.claims import Claim
from ..proof.placement import Placements
from ..proof.store import Root, Store
from ..runtime import limits
from ..solver.placing import from_claims, is_placing_duel
from .proof_tasks import ProofTask, prove
from .workers import Workers, hire

_FIRST_SLICE_SECONDS = 30.0
"""Tasks come back this often, so that a kill loses little."""


class _Coordinator:
    def __init__(self, position: Position, workers: Workers, watch: Watch, store: Store | None) -> None:
        self.placements = Placements(position)
        self._workers, self._watch, self._store = workers, watch, store
        self._slice = _FIRST_SLICE_SECONDS
        if store:
            self.placements.learn(store.claims_of_setting(position))

    def ask(self, position: Position, player: int) -> Claim:
        """The player's own placements are tried one at a time, since the first nearly always wins."""
        if claim := self.placements.known(position, player):
            return claim
        if sum(position.hand) <= 2:
            self._share([(None, position)], player)
            return self.ask(position, player)
        children = {move: position.play(move) for move in self.placements.ranked_moves(position)}
        if player == position.turn:
            move = next((move for move, child in children.items() if self.ask(child, player).wins), None)
        else:
            move = self._share(list(children.items()), player)
        claim = Claim(position, player, (move is not None) == (player == position.turn), move)
        self._keep([claim])
        return claim

    def _share(self, replies: Sequence[tuple[Move | None, Position]], player: int) -> Move | None:
        """Work on all of these until one is known to stop the player winning, and return that one."""
        while True:
            claims = {move: self.placements.known(reply, player) for move, reply in replies}
            refutations = [move for move, claim in claims.items() if claim and not claim.wins]
            if refutations or all(claims.values()):
                return next(iter(refutations), None)
            if self._watch.expired:
                raise limits.out_of_time(self._watch)
            self._one_round([reply for move, reply in replies if not claims[move]], player, len(replies))

    def _one_round(self, replies: list[Position], player: int, total: int) -> None:
        done = total - len(replies)
        self._watch.count("replies", done, total)
        with closing(
            self._workers.results(prove, self._tasks(replies, player), self._watch, queued=1)
        ) as results:
            for task, report in results:
                self._keep(report.claims)
                if report.solution and not report.timed_out:
                    raise LimitError(report.solution.reason)
                if not report.claims:
                    self._slice = 2 * max(self._slice / 2, task.seconds)
                if claim := self.placements.known(task.position, player):
                    done += 1
                    self._watch.count("replies", done, total)
                    if not claim.wins:
                        return

    def _tasks(self, replies: list[Position], player: int) -> Iterator[ProofTask]:
        for reply in replies:
            if not self._watch.expired:
                seconds, known = min(self._slice, self._watch.remaining), self.placements.claims(below=reply)
                yield ProofTask(reply, seconds, self._workers.memory, tuple(known), player)

    def _keep(self, claims: list[Claim]) -> None:
        if self._store and claims:
            self._store.add(claims)
        self.placements.learn(claims)


class SharedSolver:
    """Proves position after position on the same workers. `sharing` makes one."""

    def __init__(self, workers: Workers, store: Store | None) -> None:
        self._workers, self._store = workers, store

    def solve(
        self,
        position: Position,
        *,
        seconds: float,
        progress: Reporter | None = None,
        stop: threading.Event | None = None,
    ) -> Solution:
        watch = Watch(seconds, stop, progress)
        if self._store:
            self._store.add([], [Root(position, None)])
        coordinator = _Coordinator(position, self._workers, watch, self._store)
        try:
            solution = from_claims(position, coordinator.placements, coordinator.ask)
        except LimitError as error:
            guess = coordinator.placements.ranked_moves(position)[0]
            solution = Solution(position, Outcome.UNKNOWN, best=guess, line=(guess,), reason=str(error))
        assert solution is not None
        if self._store and solution.outcome != Outcome.UNKNOWN:
            self._store.add([], [Root(position, solution.outcome)])
        return replace(solution, seconds=watch.elapsed)


@contextmanager
def sharing(
    *,
    executor: Executor | None = None,
    cluster: str | None,
    workers: int | None,
    memory: float | None,
    store: FilePath | None,
) -> Iterator[SharedSolver]:
    with (
        hire(workers, memory, executor, cluster) as hired,
        nullcontext() if store is None else Store(store) as kept,
    ):
        yield SharedSolver(hired, kept)


def check_shareable(position: Position) -> Position:
    if not is_placing_duel(position):
        raise StayAliveError("only a two-player position with marbles in hand can be shared among workers")
    return position


def solve_shared(
    position: Position | str,
    *,
    executor: Executor | None = None,
    cluster: str | None = None,
    workers: int | None = None,
    seconds: float | None = None,
    memory: float | None = None,
    store: FilePath | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Solution:
    """`solve` for a two-player position with marbles in hand, on an executor or a Dask cluster."""
    position = check_shareable(as_position(position))
    seconds = limits.check_seconds(seconds, limits.SOLVE_SECONDS)
    with sharing(executor=executor, cluster=cluster, workers=workers, memory=memory, store=store) as solver:
        return solver.solve(position, seconds=seconds, progress=progress, stop=stop)
