"""Solves every two-player start of a board, or a sample of them."""

import random
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field

from ..errors import ImpossiblePositionError, Stopped
from ..game.board import BUILT_IN, Board, as_board
from ..game.crossing import solution_of, state_of
from ..game.files import FilePath, write_text
from ..game.move import Move
from ..game.notation import check_rules, write_setting
from ..game.packing import check_players
from ..game.position import Position
from ..game.results import Outcome, Solution
from ..proof.claim_cache import ClaimCache
from ..proof.claims import Start
from ..proof.store import Store
from ..proof.tasks import ProofReport, ProofTask, prove, ran_short
from ..proof.verdicts import recall
from ..runtime import limits
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..runtime.progress import Reporter
from ..runtime.workers import open_workers
from . import census_files
from .intervals import wilson

NO_ROOM = "no-room"
"""In place of an outcome: the start has too few closed cells for the marbles."""
SOLVED = (Outcome.WIN, Outcome.DRAW, Outcome.LOSS)


@dataclass(frozen=True)
class CensusRow:
    """One start. `outcome` is the first player's, or "no-room". The cell lists need `all_moves`."""

    notches: str
    outcome: str
    best: Move | None = None
    winning: tuple[Move, ...] | None = None
    drawing: tuple[Move, ...] | None = None
    losing: tuple[Move, ...] | None = None
    seconds: float = field(default=0.0, compare=False)


@dataclass(frozen=True)
class Census:
    """`rows` are in the order of their settings. There are fewer than `starts` if it was stopped."""

    board: Board
    rules: str
    marbles: int
    starts: int
    rows: tuple[CensusRow, ...]
    resumed: int = field(default=0, compare=False)
    seconds: float = field(default=0.0, compare=False)

    @property
    def counts(self) -> dict[str, int]:
        """How many starts are a win, a draw, a loss, unknown, and without room."""
        counted = Counter(row.outcome for row in self.rows)
        return {str(name): counted[name] for name in (*SOLVED, Outcome.UNKNOWN, NO_ROOM)}

    @property
    def shares(self) -> dict[str, tuple[float, float, float]]:
        """Each outcome's share of the solved starts, and its 95% interval. A full count has no width."""
        counts = self.counts
        solved = sum(counts[name] for name in SOLVED)
        is_whole = solved > 0 and solved + counts[NO_ROOM] == settings_of(self.board)
        shares = {str(name): counts[name] / max(1, solved) for name in SOLVED}
        return {
            name: (share, share, share) if is_whole else (share, *wilson(counts[name], solved))
            for name, share in shares.items()
        }

    def to_csv(self) -> str:
        return census_files.as_csv(self.board, self.rules, self.marbles, map(vars, self.rows))

    def to_jsonl(self) -> str:
        return census_files.as_json_lines(self.board, self.rules, self.marbles, map(vars, self.rows))

    def save(self, path: FilePath) -> None:
        """Write the rows as CSV if the name ends in `.csv`, and otherwise as JSON Lines."""
        write_text(path, self.to_csv() if str(path).lower().endswith(".csv") else self.to_jsonl())


def settings_of(board: Board) -> int:
    return 3 ** (board.height + board.width)


def _notches(board: Board, number: int) -> str:
    digits = tuple(number // 3**place % 3 + 1 for place in reversed(range(board.height + board.width)))
    return write_setting((digits[: board.height], digits[board.height :]))


def _row(solution: Solution, all_moves: bool, seconds: float = 0.0) -> CensusRow:
    notches = write_setting(solution.position.notches)
    if solution.outcome == Outcome.UNKNOWN:
        return CensusRow(notches, str(solution.outcome), seconds=seconds)
    values = sorted(solution.moves, key=lambda value: str(value.move))
    cells = [
        tuple(value.move for value in values if value.outcome == name) if all_moves else None
        for name in SOLVED
    ]
    return CensusRow(notches, str(solution.outcome), solution.best, cells[0], cells[1], cells[2], seconds)


@dataclass
class _Tally:
    """The coordinator's side of a census. It alone writes the store."""

    board: Board
    rules: str
    marbles: int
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

    def take(self, report: ProofReport) -> None:
        assert report.solution is not None
        if self.store and (report.claims or report.limit is not Stopped):
            self.store.add_root(report.solution, report.claims)
        if report.limit is not Stopped:
            self.rows.append(_row(report.solution, self.all_moves, report.seconds))

    def _start(self, notches: str) -> Position | None:
        try:
            return Position.new(self.board, marbles=self.marbles, notches=notches, rules=self.rules, seed=0)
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
    check_players(board, 2)
    marbles = board.marbles if marbles is None else limits.whole_number("marbles", marbles, most=64)
    seconds, generator = (
        limits.check_seconds(seconds, limits.SOLVE_SECONDS),
        random.Random(limits.check_seed(seed)),
    )
    numbers: Sequence[int] = range(settings_of(board))
    if sample is not None and limits.whole_number("sample", sample) < len(numbers):
        numbers = sorted(generator.sample(numbers, sample))

    control = Control(stop=stop, progress=progress)
    tally = _Tally(board, rules, marbles, all_moves, control)
    with (
        open_workers(workers, memory, executor, cluster) as opened,
        suppress(Stopped),
        nullcontext() if store is None else Store(store, control.stop) as tally.store,
        closing(
            opened.results(prove, tally.tasks(numbers, seconds), control, ran_short, queued=True)
        ) as results,
    ):
        for _, report in results:
            tally.take(report)
            control.meter.count("starts", len(tally.rows), len(numbers))
    rows = tuple(sorted(tally.rows, key=lambda row: row.notches))
    return Census(board, rules, marbles, len(numbers), rows, tally.resumed, control.clock.elapsed)
