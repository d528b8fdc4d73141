"""Solves every start of a board, or a sample of them."""

import random
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from ..errors import ImpossiblePositionError, LimitError, StayAliveError, Stopped
from ..game.board import BUILT_IN, Board, as_board
from ..game.crossing import Verdict, layout_of, solution_of, state_of, unknown
from ..game.files import FilePath
from ..game.move import Move
from ..game.notation import check_rules, write_setting
from ..game.packing import check_players
from ..game.position import Position
from ..game.results import Chances, Outcome, Solution
from ..multiplayer.decider import Decider
from ..multiplayer.state_space import StateSpace
from ..multiplayer.verdicts import solve_multiplayer
from ..proof.claim_cache import ClaimCache
from ..proof.claims import Start
from ..proof.store import Store
from ..proof.tasks import ProofReport, ProofTask, prove, ran_short
from ..proof.verdicts import recall
from ..runtime import limits
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..runtime.progress import Reporter
from ..runtime.workers import Grant, open_workers
from ..search.chances import Tally, exact_chances
from ..tables.tablebase import Tablebase
from .census_results import NO_ROOM, Census, CensusRow, settings_of

_GAMES_A_START = 400


def _notches(board: Board, number: int) -> str:
    digits = tuple(number // 3**place % 3 + 1 for place in reversed(range(board.height + board.width)))
    return write_setting((digits[: board.height], digits[board.height :]))


def _row(solution: Solution, all_moves: bool, seconds: float = 0.0) -> CensusRow:
    notches = write_setting(solution.position.notches)
    if solution.outcome == Outcome.UNKNOWN:
        return CensusRow(notches, str(solution.outcome), seconds=seconds)

    def cells(outcome: Outcome) -> tuple[Move, ...] | None:
        moves = (value.move for value in solution.moves if value.outcome == outcome)
        return tuple(sorted(moves, key=str)) if all_moves else None

    row = CensusRow(
        notches,
        str(solution.outcome),
        solution.best,
        cells(Outcome.WIN),
        cells(Outcome.DRAW),
        cells(Outcome.LOSS),
        seconds,
    )
    return (
        row
        if solution.position.players == 2
        else replace(row, open=cells(Outcome.OPEN), winner=solution.winner)
    )


def _solve_start(task: ProofTask, grant: Grant) -> tuple[ProofReport, Chances]:
    position, control = task.position, Control(task.seconds, grant.stop)
    if position.players == 2:
        return prove(task, grant), ()
    layout, state = layout_of(position), state_of(position)
    tablebase = grant.kept((position.board, position.rules, position.players), partial(Tablebase, layout))

    def work() -> Verdict:
        decider = Decider(tablebase, StateSpace(layout, tablebase.memory), control)
        return solve_multiplayer(state, decider, all_moves=task.all_moves)

    try:
        verdict = control.run(lambda: tablebase.memory.alone_if_short(work, control))
    except LimitError as error:
        return ProofReport(unknown(position, error), None, {}, control.clock.elapsed, type(error)), ()
    tally = Tally(layout, {0: state}, Control(), seed=state.setting)
    tally.play([0], _GAMES_A_START)
    chances = exact_chances(layout, state, verdict.forced) or tally.chances(0)
    return ProofReport(solution_of(position, verdict), None, {}, control.clock.elapsed, None), chances


@dataclass
class _Coordinator:
    """The coordinator's side of a census. It alone writes the store."""

    board: Board
    rules: str
    marbles: int
    players: int
    all_moves: bool
    control: Control
    store: Store | None = None
    rows: list[CensusRow] = field(default_factory=list)
    resumed: int = 0

    def tasks(self, numbers: Sequence[int], seconds: float) -> Iterator[ProofTask]:
        """A task for each start that has room and is not in the store."""
        store = self.store
        for number in numbers:
            self.control.meter.count("starts", len(self.rows), len(numbers))
            self.control.meter.report()
            if self.control.stop.poll():
                return
            start = self._start(_notches(self.board, number))
            if start is None or self._resume(start):
                continue
            known = store.claims_of(Start(start)) if store and store.lists(start) else {}
            yield ProofTask(start, seconds, known, all_moves=self.all_moves, wants_claims=store is not None)

    def take(self, report: ProofReport, chances: Chances) -> None:
        assert report.solution is not None
        if self.store and (report.claims or report.limit is not Stopped):
            self.store.add_root(report.solution, report.claims)
        if report.limit is not Stopped:
            self.rows.append(replace(_row(report.solution, self.all_moves, report.seconds), chances=chances))

    def _start(self, notches: str) -> Position | None:
        try:
            return Position.new(
                self.board,
                players=self.players,
                marbles=self.marbles,
                notches=notches,
                rules=self.rules,
                seed=0,
            )
        except ImpossiblePositionError:
            self.rows.append(CensusRow(notches, NO_ROOM))
            return None

    def _resume(self, start: Position) -> bool:
        if self.store is None or self.store.outcome(start) is None:
            return False
        claims = ClaimCache(Start(start), MemoryBudget(0))
        claims.use(self.store)
        verdict = recall(state_of(start), claims, all_moves=self.all_moves)
        if verdict:
            self.rows.append(_row(solution_of(start, verdict), self.all_moves))
            self.resumed += 1
        return verdict is not None


def census(
    board: Board | str | None = None,
    *,
    players: int = 2,
    marbles: int | None = None,
    rules: str = "standard",
    sample: int | None = None,
    seed: int = 0,
    all_moves: bool = False,
    seconds: float | None = None,
    memory: float | None = None,
    store: FilePath | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    cluster: str | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Census:
    """Solve every start, or a `sample` drawn without repeats. `seconds` is the limit for each start."""
    board, rules = BUILT_IN["travel"] if board is None else as_board(board), check_rules(rules)
    players = check_players(board, players)
    if players > 2 and store is not None:
        raise StayAliveError("a store holds only two-player proofs, so a census of three or four takes none")
    marbles = board.marbles if marbles is None else limits.whole_number("marbles", marbles, most=64)
    seconds, generator = (
        limits.check_seconds(seconds, limits.SOLVE_SECONDS),
        random.Random(limits.check_seed(seed)),
    )
    numbers: Sequence[int] = range(settings_of(board))
    if sample is not None and limits.whole_number("sample", sample) < len(numbers):
        numbers = sorted(generator.sample(numbers, sample))

    control = Control(stop=stop, progress=progress)
    coordinator = _Coordinator(board, rules, marbles, players, all_moves, control)
    with (
        open_workers(workers, memory, executor, cluster) as opened,
        suppress(Stopped),
        nullcontext() if store is None else Store(store, control.stop) as coordinator.store,
        closing(
            opened.results(
                _solve_start,
                coordinator.tasks(numbers, seconds),
                control,
                lambda done: ran_short(done[0]),
                queued=True,
            )
        ) as results,
    ):
        for _, (report, chances) in results:
            coordinator.take(report, chances)
            control.meter.count("starts", len(coordinator.rows), len(numbers))
    rows = tuple(sorted(coordinator.rows, key=lambda row: row.notches))
    return Census(
        board, rules, marbles, len(numbers), rows, coordinator.resumed, control.clock.elapsed, players
    )
