"""Solves every start of a board, or a sample of them."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Literal, overload

from ..engines.chances import exact_chances
from ..errors import ImpossiblePositionError, LimitError, StayAliveError, Stopped
from ..game.board import BUILT_IN, Board, BoardLike, dealt_board, random_kind
from ..game.conversion import bit_of, layout_of, state_of
from ..game.move import PLACEMENTS, Move
from ..game.packing import Marbles, as_marbles, check_first_slider, check_hands, check_players
from ..game.position import Position
from ..game.setup import count_settings, setting_number
from ..game.solutions import Chances, Outcome, Solution
from ..game.verdicts import solution_of, unknown
from ..notation.files import FilePath, check_writable
from ..notation.words import check_rules, write_setting
from ..parallel.workers import WorkerContext, Workers, open_workers
from ..proof.book import Book
from ..proof.store import Store
from ..rules.layout import NOTCHES
from ..rules.rules import NO_MOVE, NOBODY
from ..runtime import limits
from ..runtime.control import Control, Reporter
from ..runtime.limits import generator_of
from ..runtime.memory import MemoryBudget
from ..solver.blind import search_of
from ..solver.methods import verdict_for
from ..solver.request import Caches, Request, kind_of
from ..solver.starts import batch_size, prove_starts, starts_tasks
from ..twoplayer.claims import ClaimCache, Start
from ..twoplayer.placement_solver import known_verdict
from .census_results import UNPLAYABLE, Census, CensusRow, PlacedCensus
from .placed_census import count_placed
from .sharing import ProofReport, ProofTask, prove, ran_short

_NODES_FOR_CHANCES = 2000
_SAVE_SECONDS = 5.0
_RANDOM_SETS = 100
"""How many sets a census of random ones draws, unless `sample` says otherwise."""
_OUTCOMES = {0: str(Outcome.WIN), NOBODY: str(Outcome.DRAW), 1: str(Outcome.LOSS)}


@cache
def _layers(sliders: int) -> list[str]:
    """The notches of one layer as text, in the order of their numbers."""
    return ["".join(notches) for notches in itertools.product("123", repeat=sliders)]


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


def _solve_start(task: ProofTask, worker: WorkerContext) -> tuple[ProofReport, Chances]:
    position, control = task.position, Control(task.seconds, worker.stop)
    if position.players == 2:
        return prove(task, worker), ()
    layout, state = layout_of(position), state_of(position)
    caches = worker.kept(kind_of(position), partial(Caches, position))
    try:
        verdict = verdict_for(Request(position, caches, control, task.all_moves))
    except LimitError as error:
        return ProofReport(
            unknown(position, error, control.so_far), None, {}, control.clock.elapsed, type(error)
        ), ()
    if (chances := exact_chances(layout, state, verdict.forced)) is None:
        search = search_of(Request(position, caches, Control(nodes=_NODES_FOR_CHANCES)))
        search.run()
        chances = search.choice().chances
    return ProofReport(solution_of(position, verdict), None, {}, control.clock.elapsed, None), chances


@dataclass
class _Coordinator:
    """The coordinator's side of a census. It alone writes the store."""

    board: Board
    rules: str
    hands: tuple[int, ...]
    all_moves: bool
    control: Control
    starts: int
    book_path: FilePath | None
    seed: int
    deal: Callable[[int], Position] | None = None
    """For random sets: the start with this number, on a set of its own."""
    book: Book | None = None
    store: Store | None = None
    rows: list[CensusRow] = field(default_factory=list)
    resumed: int = 0
    reason: str | None = None
    saved_at: float = field(default_factory=time.monotonic)

    def run(self, numbers: Sequence[int], workers: Workers, seconds: float) -> None:
        if self.book_path is not None:
            check_writable(self.book_path)
            self.book = Book(self.board, self.hands, self.rules)
            self.book.read_file(self.book_path)
            numbers = [number for number in numbers if not self._look_up(self.book, number)]
        try:
            if len(self.hands) == 2 and self.store is None and not self.all_moves and not self.deal:
                numbers = self._run_in_batches(numbers, workers, seconds)
            tasks = self._tasks(numbers, seconds)
            with closing(
                workers.results(
                    _solve_start, tasks, self.control, lambda done: ran_short(done[0]), queued=True
                )
            ) as results:
                for _, (report, chances) in results:
                    self._take(report, chances)
        finally:
            self._save_book()

    def result(self) -> Census:
        is_cut_short = len(self.rows) < self.starts
        return Census(
            self.board,
            self.rules,
            as_marbles(self.hands),
            self.starts,
            tuple(sorted(self.rows, key=lambda row: (row.notches, str(row.board)))),
            self.resumed,
            self.control.clock.elapsed,
            len(self.hands),
            str(self.control.stop.poll() or "an error came first") if is_cut_short else self.reason,
            self.seed,
            has_random_sets=self.deal is not None,
        )

    def _run_in_batches(self, numbers: Sequence[int], workers: Workers, seconds: float) -> Sequence[int]:
        """Returns the starts that are left: those without room, and those for which a limit came first."""
        try:
            like = Position.new(self.board, marbles=self.hands, rules=self.rules, seed=0)
        except ImpossiblePositionError:
            return numbers
        if (size := batch_size(like, len(numbers), workers.count)) < 2:
            return numbers
        left, tasks = [], starts_tasks(like, numbers, seconds, size)
        with closing(workers.results(prove_starts, tasks, self.control, queued=True)) as results:
            for task, report in results:
                each = report.seconds / len(task.numbers)
                for number, cell, winner in zip(task.numbers, report.cells, report.winners, strict=True):
                    if cell == NO_MOVE:
                        left.append(number)
                    else:
                        row = CensusRow(
                            self._notches(number), _OUTCOMES[winner], PLACEMENTS[cell], seconds=each
                        )
                        self._add(row, number)
        return left

    def _notches(self, number: int) -> str:
        rows, columns = divmod(number, NOTCHES**self.board.width)
        return f"{_layers(self.board.height)[rows]}/{_layers(self.board.width)[columns]}"

    def _add(self, row: CensusRow, number: int | None = None) -> None:
        """With its number, a solved start goes into the book."""
        self.rows.append(row)
        self.control.meter.count("starts", len(self.rows), self.starts)
        if self.book and row.best and number is not None:
            self.book.put(number, Outcome(row.outcome), bit_of(row.best))
            if time.monotonic() - self.saved_at > _SAVE_SECONDS:
                self._save_book()

    def _save_book(self) -> None:
        if self.book and self.book_path is not None:
            self.book.save(self.book_path)
            self.saved_at = time.monotonic()

    def _look_up(self, book: Book, number: int) -> bool:
        if found := book.get(number):
            self._add(CensusRow(self._notches(number), str(found[0]), PLACEMENTS[found[1]]))
            self.resumed += 1
        return found is not None

    def _tasks(self, numbers: Sequence[int], seconds: float) -> Iterator[ProofTask]:
        """A task for each start that has room and is not in the store."""
        store = self.store
        for number in numbers:
            self.control.meter.report()
            if self.control.stop.poll():
                return
            start = self.deal(number) if self.deal else self._start(self._notches(number))
            if start is None or self._resume(start):
                continue
            known = store.claims_of(Start(start)) if store and store.lists(start) else {}
            yield ProofTask(start, seconds, known, all_moves=self.all_moves, wants_claims=store is not None)

    def _take(self, report: ProofReport, chances: Chances) -> None:
        assert report.solution is not None
        if self.store and (report.claims or report.limit is not Stopped):
            self.store.add_root(report.solution, report.claims)
        if report.limit is not Stopped:
            self.reason = self.reason or report.solution.reason
            row = replace(_row(report.solution, self.all_moves, report.seconds), chances=chances)
            self._add_solved(row, report.solution.position)

    def _add_solved(self, row: CensusRow, start: Position) -> None:
        self._add(replace(row, board=start.board) if self.deal else row, setting_number(start.notches))

    def _start(self, notches: str) -> Position | None:
        try:
            return Position.new(
                self.board,
                players=len(self.hands),
                marbles=self.hands,
                notches=notches,
                rules=self.rules,
                seed=0,
            )
        except ImpossiblePositionError:
            self._add(CensusRow(notches, UNPLAYABLE))
            return None

    def _resume(self, start: Position) -> bool:
        if self.store is None or self.store.outcome(start) is None:
            return False
        claims = ClaimCache(Start(start), MemoryBudget(0))
        claims.use(self.store)
        verdict = known_verdict(state_of(start), claims, all_moves=self.all_moves)
        if verdict:
            self._add_solved(_row(solution_of(start, verdict), self.all_moves), start)
            self.resumed += 1
        return verdict is not None


def _dealt_start(kind: str, hands: tuple[int, ...], rules: str, first_seed: int, number: int) -> Position:
    return Position.new(kind, players=len(hands), marbles=hands, rules=rules, seed=first_seed + number)


@overload
def census(board: BoardLike | None = ..., *, placed: Literal[False] = ..., **options: Any) -> Census: ...


@overload
def census(board: BoardLike | None = ..., *, placed: Literal[True], **options: Any) -> PlacedCensus: ...


def census(  # type: ignore[misc]
    board: BoardLike | None = None,
    *,
    players: int = 2,
    marbles: Marbles | None = None,
    rules: str = "standard",
    sample: int | None = None,
    seed: int = 0,
    all_moves: bool = False,
    placed: bool = False,
    seconds: float | None = None,
    memory: limits.Size | None = None,
    store: FilePath | None = None,
    book: FilePath | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    cluster: str | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Census | PlacedCensus:
    """Count who wins a board's starts: all of them, or a `sample` that the `seed` draws without repeats.

    The board `random` draws a new set for each start, and 100 of them by default. With `placed`, it counts
    the positions in which the marbles have just been placed. `all_moves` solves every first placement.

    `seconds` is the limit for each start. A start that meets a limit is counted as unknown. A `store` keeps
    the proofs and a `book` only the results, and a later census goes on from either. The work is shared
    among `workers` threads, an `executor`, or the Dask scheduler at `cluster`.

    It raises StayAliveError for options that do not go together.

    >>> census("mini", marbles=1).describe()
    '729 starts of mini: 729 win'
    """
    kind, seed = random_kind(board), limits.seed_or_fresh(seed)
    board, rules = BUILT_IN["travel"] if board is None else dealt_board(board, seed), check_rules(rules)
    if kind and (placed or book is not None):
        raise StayAliveError(f"the board {kind} is a new set for each start, so it takes no book or placed")
    players = check_players(board, players)
    if players > 2 and store is not None:
        raise StayAliveError("a store holds only two-player proofs, so a census of three or four takes none")
    if book is not None and (players > 2 or all_moves or store is not None):
        raise StayAliveError(
            "a book is for two players and their best move alone, and takes the place of a store"
        )
    check_first_slider(rules, players)
    hands = tuple(
        limits.whole_number("marbles", hand, most=64) for hand in check_hands(board.marbles, players, marbles)
    )
    seconds = limits.check_seconds(seconds, limits.SOLVE_SECONDS)
    generator, control = generator_of(seed), Control(stop=stop, progress=progress)
    sample = None if sample is None else limits.whole_number("sample", sample)
    if placed:
        if all_moves or store is not None or book is not None:
            raise StayAliveError(
                "a census of placed positions counts values, and takes no store, book or all_moves"
            )
        like = Position.new(board, players=players, marbles=hands, rules=rules, seed=0, placed=True)
        with open_workers(workers, memory, executor, cluster) as opened:
            return replace(count_placed(like, hands, sample, generator, seconds, opened, control), seed=seed)
    numbers: Sequence[int] = range(count_settings(board))
    deal = None
    if kind:
        numbers = range(sample or _RANDOM_SETS)
        deal = partial(_dealt_start, kind, hands, rules, generator.getrandbits(62))
        board = deal(0).board
    elif sample is not None and sample < len(numbers):
        numbers = sorted(generator.sample(numbers, sample))

    coordinator = _Coordinator(board, rules, hands, all_moves, control, len(numbers), book, seed, deal)
    try:
        with (
            open_workers(workers, memory, executor, cluster) as opened,
            suppress(Stopped),
            nullcontext() if store is None else Store(store, control.stop) as coordinator.store,
        ):
            coordinator.run(numbers, opened, seconds)
    except StayAliveError as error:
        error._finished = coordinator.result() if coordinator.rows else None
        raise
    return coordinator.result()
