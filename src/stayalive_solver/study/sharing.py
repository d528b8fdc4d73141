"""Shares placement proofs among workers, for a census or for one position.

Workers touch no store: they send their claims back.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import NamedTuple

from ..errors import LimitError, OutOfMemory, OutOfTime, StayAliveError, Stopped
from ..game.conversion import move_of, position_of, state_of
from ..game.position import Position, as_position
from ..game.solutions import Outcome, Solution
from ..game.verdicts import solution_of, unknown
from ..notation.files import FilePath
from ..parallel.workers import WorkerContext, Workers, open_workers
from ..proof.store import Store
from ..rules.rules import NO_MOVE, State, in_hand
from ..rules.states import after
from ..runtime import limits
from ..runtime.attempts import attempt
from ..runtime.control import Control, Reporter
from ..runtime.memory import MemoryBudget
from ..solver.methods import placement_search
from ..tablebase.arena import Tablebase
from ..twoplayer import placement_solver
from ..twoplayer.claims import ClaimCache, Claims, Start, has_claims, says_yes
from ..twoplayer.placement_solver import solve_placing


class ProofTask(NamedTuple):
    position: Position
    seconds: float
    known: Claims
    seat: int | None = None  # ask only whether this seat wins
    all_moves: bool = False
    wants_claims: bool = True


class ProofReport(NamedTuple):
    solution: Solution | None  # None where the one seat's question was answered
    answer: int | None
    claims: Claims  # the new ones
    seconds: float
    limit: type[LimitError] | None  # the kind of limit that came first


def ran_short(report: ProofReport) -> bool:
    return report.limit is OutOfMemory


def prove(task: ProofTask, worker: WorkerContext) -> ProofReport:
    position, start, control = task.position, Start(task.position), Control(task.seconds, worker.stop)
    # Tables do not depend on the start's setting, so all the tasks of one process share them.
    tablebase = worker.kept((position.board, position.rules), lambda memory: Tablebase(start.layout, memory))
    claims = ClaimCache(start, tablebase.memory, keeps_journal=task.wants_claims)
    claims.learn(task.known)

    def work() -> tuple[Solution | None, int | None]:
        search = placement_search(claims, tablebase, control, keeps_all=task.wants_claims)
        if task.seat is None:
            return solution_of(
                position, solve_placing(state_of(position), search, all_moves=task.all_moves)
            ), None
        return None, search.ask(state_of(position), task.seat)

    try:
        solution, answer = attempt(work, control, tablebase.memory)
    except LimitError as error:
        return ProofReport(
            unknown(position, error, control.so_far), None, claims.journal, control.clock.elapsed, type(error)
        )
    return ProofReport(solution, answer, claims.journal, control.clock.elapsed, None)


_FIRST_SLICE_SECONDS = 30.0
"""Tasks come back this often, so that a kill loses little."""


class _Coordinator:
    """The winner's own placements are tried one at a time, since the first nearly always wins."""

    def __init__(self, claims: ClaimCache, control: Control, workers: Workers) -> None:
        self.claims, self.control = claims, control
        self._workers, self._slice = workers, _FIRST_SLICE_SECONDS

    def ask(self, state: State, seat: int) -> int:
        return self.claims.answer(state, seat, self._choose)

    def _choose(self, state: State, seat: int) -> int:
        if in_hand(state) <= 2:
            return self._hand_out([state], seat)[state]
        start = self.claims.start
        cells = {after(start.layout, state, cell): cell for cell in start.ranked(state)}
        if seat == state.turn:
            return next((cells[at] for at in cells if says_yes(at, seat, self.ask(at, seat))), NO_MOVE)
        answers = self._hand_out([*cells], seat)
        return next(
            (cells[at] for at in cells if at in answers and not says_yes(at, seat, answers[at])), NO_MOVE
        )

    def _hand_out(self, states: list[State], seat: int) -> dict[State, int]:
        """Work on these until all have answers, or the seat is found not to win one."""
        answers = {state: cell for state in states if (cell := self.claims.get(state, seat)) is not None}
        while len(answers) < len(states) and all(says_yes(state, seat, answers[state]) for state in answers):
            self.control.meter.count("replies", len(answers), len(states))
            waiting = self._tasks([state for state in states if state not in answers], seat)
            with closing(self._workers.results(prove, waiting, self.control, ran_short)) as results:
                for task, report in results:
                    self._take(task, report)
                    if report.answer is not None:
                        answers[state_of(task.position)] = report.answer
                        self.control.meter.count("replies", len(answers), len(states))
                        if not says_yes(state_of(task.position), seat, report.answer):
                            break
            if len(answers) < len(states) and (cause := self.control.stop.poll()):
                raise type(cause)(f"{cause}{self._workers.trouble}")
        return answers

    def _tasks(self, states: list[State], seat: int) -> Iterator[ProofTask]:
        for state in states:
            position, seconds = position_of(state, self.claims.start.position), self.control.seconds_left
            yield ProofTask(position, min(self._slice, seconds), self.claims.below(state), seat)

    def _take(self, task: ProofTask, report: ProofReport) -> None:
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
    search = _Coordinator(claims, control, workers)

    def solve() -> Solution:
        return solution_of(position, placement_solver.prove(state, claims, search.ask))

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
    """`solve` for a two-player position with marbles in hand, shared among several workers.

    They are those of an `executor`, or of the Dask scheduler at `cluster`. The limits and the `store` are as
    in `solve`. Any other kind of position raises StayAliveError.
    """
    position = check_shareable(as_position(position))
    seconds = limits.check_seconds(seconds, limits.SOLVE_SECONDS)
    with open_workers(workers, memory, executor, cluster) as opened:
        return solve_on(opened, position, seconds=seconds, store=store, progress=progress, stop=stop)
