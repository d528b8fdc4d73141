"""Counts the values of the positions in which all marbles have just been placed.

An exact table holds one set of marbles in every setting. So a full count reads each set's table once.
"""

import itertools
import math
import random
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from ..errors import LimitError, OutOfMemory
from ..game.conversion import layout_of, position_of, state_of
from ..game.packing import as_marbles
from ..game.position import Position
from ..game.setup import placements_by_room, random_notches
from ..game.solutions import Outcome, outcome_of
from ..parallel.workers import WorkerContext, Workers
from ..rules.rules import NOBODY, State
from ..rules.states import set_bits, signed
from ..runtime.control import Control
from ..solver.methods import verdict_for
from ..solver.request import Caches, Request, kind_of
from ..tablebase.builder import Builder
from ..tablebase.entries import WIN_NOW
from ..tablebase.lookup import forced_of
from ..tablebase.probe import count_values
from .census_results import PlacedCensus, PlacedRow

MOST_SETS, SAMPLE = 100_000, 1000
"""With more sets of marbles than the first, the census is of a sample, by default of the second's size."""
_UNKNOWN = -2  # in place of a seat
_Value = TypeVar("_Value")

Tally = dict[tuple[int, int | None], tuple[int, State]]
"""By the seat that wins and the plies: how many positions there are, and the first of them."""


class _Task(NamedTuple):
    """One `position`, or else all that share the first seat's cells with it and give the second `rivals`."""

    position: Position
    seconds: float
    rivals: int = 0


class _Report(NamedTuple):
    tally: Tally
    ran_short: bool = False
    reason: str | None = None


def _sets_of(cells: int, size: int) -> Iterator[int]:
    for chosen in itertools.combinations(set_bits(cells), size):
        yield signed(sum(1 << cell for cell in chosen))


def _count_tables(task: _Task, caches: Caches, control: Control) -> Tally:
    like, layout, builder = state_of(task.position), caches.layout, Builder(caches.tablebase, control, 1)
    values, found = np.empty(64, np.uint8), np.zeros((WIN_NOW + 1, 4), np.int64)
    for second in _sets_of(int(layout["cells"]) & ~like.occupied, task.rivals):
        with builder.built(like.occupied, second):
            state = like._replace(occupied=like.occupied | second, owner_low=second)
            count_values(layout, caches.tablebase.tables, state[:], values, found)
    return {
        forced_of(like, value): (number, like._replace(occupied=occupied, owner_low=second, setting=setting))
        for value, (number, occupied, second, setting) in enumerate(found.tolist())
        if number
    }


def _solve_one(task: _Task, caches: Caches, control: Control) -> Tally:
    return {verdict_for(Request(task.position, caches, control)).forced: (1, state_of(task.position))}


def _work(task: _Task, worker: WorkerContext) -> _Report:
    caches = worker.kept(kind_of(task.position), partial(Caches, task.position))
    control = Control(task.seconds, worker.stop)
    try:
        if task.rivals:
            return _Report(control.run(partial(_count_tables, task, caches, control)))
        return _Report(_solve_one(task, caches, control))
    except LimitError as error:
        is_counted = not task.rivals and not control.stop.requested
        tally: Tally = {(_UNKNOWN, None): (1, state_of(task.position))} if is_counted else {}
        return _Report(tally, isinstance(error, OutOfMemory), str(error))


def _drawn(like: Position, hands: tuple[int, ...], size: int, generator: random.Random) -> Iterator[Position]:
    """Every placed position is equally likely, so a setting with more room is drawn more often."""
    ways = placements_by_room(like.board, hands)
    cells = like.board.height * like.board.width
    new = partial(
        Position.new, like.board, players=like.players, marbles=hands, rules=like.rules, placed=True
    )
    for _ in range(size):
        (closed,) = generator.choices([*ways], [*ways.values()])
        while True:
            position = new(
                notches=random_notches(like.board, [closed], generator), seed=generator.getrandbits(62)
            )
            if cells - len(position.open_cells) == closed:
                break
        yield position


def _rows(like: Position, tally: Tally) -> Iterator[PlacedRow]:
    """The first player's wins, shortest first, then the draws, and then the losses, longest first."""

    def rank(value: tuple[int, int | None]) -> tuple[int, int]:
        seat, plies = value
        return {0: 0, NOBODY: 1, _UNKNOWN: 3}.get(seat, 2), (plies or 0) * (-1 if seat else 1)

    merged: dict[tuple[str, int | None], tuple[int, State]] = {}
    for seat, plies in sorted(tally, key=lambda value: (rank(value), value[0])):
        winner = None if seat == NOBODY else seat + 1
        outcome = Outcome.UNKNOWN if seat == _UNKNOWN else outcome_of(1, winner, like.alive)
        _add(merged, {(str(outcome), plies): tally[seat, plies]})
    for (outcome_name, plies), (number, state) in merged.items():
        yield PlacedRow(outcome_name, plies, number, position_of(state, like))


def _add(tally: dict[_Value, tuple[int, State]], more: dict[_Value, tuple[int, State]]) -> None:
    for value, (number, state) in more.items():
        before, first = tally.get(value, (0, state))
        tally[value] = before + number, min(first, state)


def count_placed(
    like: Position,
    hands: tuple[int, ...],
    sample: int | None,
    generator: random.Random,
    seconds: float,
    workers: Workers,
    control: Control,
) -> PlacedCensus:
    """`like` is any one of the positions. `seconds` is the limit for each task."""
    cells, positions = int(layout_of(like)["cells"]), sum(placements_by_room(like.board, hands).values())
    size = like.board.height * like.board.width
    sets = math.comb(size, hands[0]) * math.comb(size - hands[0], hands[1])
    is_full = sample is None and like.players == 2 and sets <= MOST_SETS
    tasks: Iterable[_Task]
    if is_full:
        firsts = (state_of(like)._replace(occupied=first, owner_low=0) for first in _sets_of(cells, hands[0]))
        tasks = (_Task(position_of(state, like), seconds, hands[1]) for state in firsts)
    else:
        tasks = (_Task(position, seconds) for position in _drawn(like, hands, sample or SAMPLE, generator))
    tally: Tally = {}
    reason = None
    total, done = positions if is_full else sample or SAMPLE, 0
    with closing(
        workers.results(_work, tasks, control, lambda report: report.ran_short, queued=True)
    ) as results:
        for _, report in results:
            _add(tally, report.tally)
            reason = reason or report.reason
            done += sum(number for number, _ in report.tally.values())
            control.meter.count("positions", done, total)
    rows, is_exact = tuple(_rows(like, tally)), is_full and done == positions
    if done < total:
        reason = str(control.stop.poll() or reason)
    return PlacedCensus(
        like.board,
        like.rules,
        as_marbles(hands),
        like.players,
        positions,
        is_exact,
        rows,
        control.clock.elapsed,
        None if is_full else total,
        reason,
    )
