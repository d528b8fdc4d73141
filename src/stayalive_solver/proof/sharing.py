"""Shares the replies at the top of one placement proof among workers."""

import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from dataclasses import replace

from ..errors import LimitError, OutOfTime, StayAliveError, Stopped
from ..game.crossing import move_of, position_of, solution_of, state_of
from ..game.files import FilePath
from ..game.position import Position, as_position
from ..game.results import Outcome, Solution
from ..kernel.rules import NO_MOVE, State, in_hand
from ..runtime import limits
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..runtime.progress import Reporter
from ..runtime.workers import Workers, open_workers
from . import tasks, verdicts
from .claim_cache import ClaimCache
from .claims import Start, has_claims
from .placement_search import PlacementSearch
from .store import Store

_FIRST_SLICE_SECONDS = 30.0
"""Tasks come back this often, so that a kill loses little."""


class _SharedSearch(PlacementSearch):
    """The winner's own placements are tried one at a time, since the first nearly always wins."""

    def __init__(self, claims: ClaimCache, control: Control, workers: Workers) -> None:
        super().__init__(claims, control)
        self._workers, self._slice = workers, _FIRST_SLICE_SECONDS

    def _choose(self, state: State, seat: int) -> int:
        if in_hand(state) <= 2:
            return self._hand_out([state], seat)[state]
        children = self._children(state)
        if seat == state.turn:
            return self._first_that_suits(state, seat, children)
        answers = self._hand_out([child for _, child in children], seat)
        return next((cell for cell, child in children if answers.get(child) == NO_MOVE), NO_MOVE)

    def _hand_out(self, states: list[State], seat: int) -> dict[State, int]:
        """Work on these until all have answers, or one has the answer NO_MOVE."""
        answers = {state: cell for state in states if (cell := self.claims.get(state, seat)) is not None}
        while len(answers) < len(states) and NO_MOVE not in answers.values():
            self._control.meter.count("replies", len(answers), len(states))
            waiting = self._tasks([state for state in states if state not in answers], seat)
            with closing(
                self._workers.results(tasks.prove, waiting, self._control, tasks.ran_short)
            ) as results:
                for task, report in results:
                    self._take(task, report)
                    if report.answer is not None:
                        answers[state_of(task.position)] = report.answer
                        self._control.meter.count("replies", len(answers), len(states))
                    if report.answer == NO_MOVE:
                        break
            if len(answers) < len(states) and (cause := self._control.stop.poll()):
                raise type(cause)(f"{cause}{self._workers.trouble}")
        return answers

    def _tasks(self, states: list[State], seat: int) -> Iterator[tasks.ProofTask]:
        for state in states:
            position, seconds = position_of(state, self.claims.start.position), self._control.seconds_left
            yield tasks.ProofTask(position, min(self._slice, seconds), self.claims.below(state), seat)

    def _take(self, task: tasks.ProofTask, report: tasks.ProofReport) -> None:
        self.claims.record(report.claims)
        self.claims.save()
        if report.solution and report.limit not in (OutOfTime, Stopped):
            raise LimitError(report.solution.reason)
        if report.solution and not report.claims:
            self._slice = max(self._slice, 2 * task.seconds)


def solve_on(
    workers: Workers,
    position: Position,
    *,
    seconds: float,
    store: FilePath | None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Solution:
    control, state = Control(seconds, stop, progress), state_of(position)
    claims = ClaimCache(Start(position), MemoryBudget(limits.usable_memory(None)))
    search = _SharedSearch(claims, control, workers)

    def solve() -> Solution:
        return solution_of(position, verdicts.prove(state, search))

    try:
        with nullcontext() if store is None else Store(store, control.stop) as kept:
            claims.use(kept)
            if kept:
                claims.learn(kept.claims_of(claims.start))
            solution = kept.as_root(position, solve) if kept else solve()
    except LimitError as error:
        guess = move_of(state, claims.start.ranked(state)[0])
        solution = Solution(position, Outcome.UNKNOWN, best=guess, line=(guess,), reason=str(error))
    return replace(solution, seconds=control.clock.elapsed)


def check_shareable(position: Position) -> Position:
    if not has_claims(position):
        raise StayAliveError("only a two-player position with marbles in hand can be shared among workers")
    return position


def solve_shared(
    position: Position | str,
    *,
    executor: Executor | None = None,
    cluster: str | None = None,
    workers: int | None = None,
    seconds: float | None = None,
    memory: limits.Size | None = None,
    store: FilePath | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Solution:
    """`solve` for a two-player position with marbles in hand, on an executor or a Dask cluster."""
    position = check_shareable(as_position(position))
    seconds = limits.check_seconds(seconds, limits.SOLVE_SECONDS)
    with open_workers(workers, memory, executor, cluster) as opened:
        return solve_on(opened, position, seconds=seconds, store=store, progress=progress, stop=stop)
