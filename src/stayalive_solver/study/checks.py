"""`verify`: checks a store, or proves a sample of a book's entries again and checks those proofs."""

import math
import tempfile
import threading
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..errors import StayAliveError
from ..game.move import PLACEMENTS
from ..game.position import Position
from ..game.setup import setting_numbered
from ..game.solutions import Outcome, outcome_of
from ..notation.files import FilePath
from ..notation.words import write_setting
from ..parallel.workers import Workers, open_workers
from ..proof.book import Book, is_book, load_book
from ..proof.store import Store
from ..proof.verification import CHECKED, FAILED, UNFINISHED, RootReport, Verification, check_store
from ..runtime import limits
from ..runtime.control import Control, Reporter
from ..runtime.limits import generator_of
from .sharing import ProofTask, prove, ran_short


class _Entry(NamedTuple):
    """What a book says of a start. It holds if the first player has this outcome in all of `positions`."""

    start: str
    outcome: Outcome
    positions: list[Position]
    fault: str | None = None


def _entry(book: Book, like: Position, number: int) -> _Entry:
    (outcome, cell), notches = book.get(number) or (Outcome.UNKNOWN, 0), setting_numbered(like.board, number)
    try:
        start = Position.new(like.board, marbles=like.hand, notches=notches, rules=like.rules)
        reached = start.play(PLACEMENTS[cell])
    except StayAliveError as error:
        return _Entry(write_setting(notches), outcome, [], f"the book's entry is impossible: {error}")
    positions = {Outcome.WIN: [reached], Outcome.DRAW: [start, reached]}.get(outcome, [start])
    return _Entry(str(start), outcome, positions)


def _report(entry: _Entry, proofs: dict[str, RootReport], reason: str) -> RootReport:
    if entry.fault:
        return RootReport(entry.start, entry.outcome, FAILED, entry.fault)
    for position in entry.positions:
        proof = proofs.get(str(position))
        if proof is None or proof.outcome is None:
            return RootReport(entry.start, entry.outcome, UNFINISHED, reason)
        if proof.status != CHECKED:
            return RootReport(entry.start, entry.outcome, proof.status, proof.detail)
        winner = {Outcome.WIN: position.turn, Outcome.LOSS: 3 - position.turn}.get(proof.outcome)
        if (outcome := outcome_of(1, winner, position.alive)) != entry.outcome:
            detail = f"the book says {entry.outcome}, but '{position}' is a {outcome} for player 1"
            return RootReport(entry.start, entry.outcome, FAILED, detail)
    return RootReport(entry.start, entry.outcome, CHECKED)


def _check_book(
    path: FilePath, sample: int, seed: int | None, workers: Workers, control: Control
) -> Verification:
    book, like = load_book(path)
    if not (numbers := book.numbers()):
        return Verification((), ("the book holds no starts",), 0, 0)
    chosen = sorted(generator_of(seed).sample(numbers, min(sample, len(numbers))))
    entries, reason = [_entry(book, like, number) for number in chosen], None
    positions = [position for entry in entries for position in entry.positions]
    tasks = (ProofTask(position, control.seconds_left, {}) for position in positions)
    with tempfile.TemporaryDirectory() as folder:
        with (
            Store(proofs := Path(folder, "proofs.db"), control.stop) as store,
            closing(workers.results(prove, tasks, control, ran_short)) as results,
        ):
            for done, (_, report) in enumerate(results, 1):
                assert report.solution is not None
                store.add_root(report.solution, report.claims)
                reason = reason or report.solution.reason
                control.meter.count("proofs", done, len(positions))
        checked = check_store(proofs, workers, None, control)
    by_position = {root.position: root for root in checked.roots}
    roots = tuple(_report(entry, by_position, str(control.stop.poll() or reason)) for entry in entries)
    return replace(checked, roots=roots, problems=checked.problems * bool(by_position), entries=len(numbers))


def verify(
    store: FilePath,
    *,
    seconds: float | None = None,
    threads: int | None = None,
    memory: limits.Size | None = None,
    checkpoint: FilePath | None = None,
    sample: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
    cluster: str | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Verification:
    """Check every proof in a store, by other code than that which made it.

    There is no time limit unless `seconds` sets one. A `checkpoint` file keeps what is checked, so that a
    later call goes on from there. A book holds no proofs, so a `sample` of its starts, 20 by default, is
    proved again and checked. A proof that fails is reported in the result. A file that is no store raises
    StoreError.

    >>> _ = solve(Position.new("mini", seed=1), store="mini.db")
    >>> verify("mini.db").status
    'checked'
    """
    control, seed = Control(limits.check_seconds(seconds, math.inf), stop, progress), limits.check_seed(seed)
    count = None if threads is None else limits.check_threads(threads)
    size, is_of_book = (
        limits.whole_number("sample", limits.BOOK_SAMPLE if sample is None else sample),
        is_book(store),
    )
    if is_of_book and checkpoint is not None:
        raise StayAliveError("a checkpoint goes with a store, and this is a book")
    if not is_of_book and (sample, seed) != (None, None):
        raise StayAliveError("a sample and its seed go with a book; every proof of a store is checked")
    with open_workers(count, memory, executor, cluster) as workers:
        if is_of_book:
            result = _check_book(store, size, seed, workers, control)
        else:
            result = check_store(store, workers, checkpoint, control)
    return replace(result, seconds=control.clock.elapsed)
