"""Proves many empty boards in one compiled call, so that the threads of a census seldom wait for Python."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..engines.evaluation import rank_starts
from ..errors import LimitError
from ..game.conversion import layout_of, state_of
from ..game.position import Position
from ..native.jit import Array
from ..parallel.workers import WorkerContext
from ..rules.layout import CELLS, NOTCHES, SIDE
from ..rules.rules import NO_MOVE, NOBODY, State
from ..runtime.control import Control
from ..tablebase.arena import Tablebase
from ..twoplayer.outcome_prover import leaves_below
from .methods import placement_prover

_LEAVES_A_TASK, _MOST_STARTS = 2**15, 256
_WINDOW = 2**16
_CELLS_COMPARED = 4
_NO_ANSWER = NO_MOVE - 1


class StartsTask(NamedTuple):
    """Starts that differ from `like` in their settings alone.

    A start's number is its notches, read in base 3.
    """

    like: Position
    numbers: list[int]
    seconds: float


class StartsReport(NamedTuple):
    cells: list[int]  # for each start: a cell that is proved best, and otherwise NO_MOVE
    winners: list[int]  # and with such a cell, the seat that wins or NOBODY
    seconds: float


def _starts_numbered(like: Position, numbers: ArrayLike) -> Array:
    sliders = [*range(like.board.height), *range(SIDE, SIDE + like.board.width)]
    digits = np.array(numbers, np.int64)[:, None] // NOTCHES ** np.arange(len(sliders))[::-1] % NOTCHES
    states = np.tile(np.array(state_of(like), np.int64), (len(digits), 1))
    states[:, State._fields.index("setting")] = (digits << 2 * np.array(sliders)).sum(axis=1)
    return states


def _safest_cells(like: Position, states: Array) -> Array:
    safest = np.full((len(states), _CELLS_COMPARED), NO_MOVE, np.int64)
    rank_starts(layout_of(like), states, np.empty(CELLS, np.int64), safest)
    return safest


def batch_size(like: Position, starts: int, workers: int) -> int:
    leaves = leaves_below(layout_of(like), state_of(like))
    return min(_MOST_STARTS, _LEAVES_A_TASK // leaves, starts // (4 * workers))


def starts_tasks(like: Position, numbers: Sequence[int], seconds: float, size: int) -> Iterator[StartsTask]:
    """Starts with the same safest cells come together, since their proofs use many of the same tables."""
    for first in range(0, len(numbers), _WINDOW):
        window = np.array(numbers[first : first + _WINDOW], np.int64)
        safest = _safest_cells(like, _starts_numbered(like, window))
        window = window[np.lexsort((safest[:, -1], *np.sort(safest[:, :-1]).T))].tolist()
        for at in range(0, len(window), size):
            yield StartsTask(like, window[at : at + size], seconds)


def prove_starts(task: StartsTask, worker: WorkerContext) -> StartsReport:
    """The time limit is for all of them. What is not proved here is for `sharing.prove`."""
    like, control = task.like, Control(task.seconds, worker.stop)
    states = _starts_numbered(like, task.numbers)
    safest = _safest_cells(like, states)[:, 0]
    cells, winners = np.full(len(states), NO_MOVE, np.int64), np.zeros(len(states), np.int64)
    tablebase = worker.kept((like.board, like.rules), partial(Tablebase, layout_of(like)))

    def work() -> None:
        """The first seat looks for a win, and then for a way to stop the other's. With neither, it loses."""
        prover = placement_prover(tablebase, control, state_of(like), len(states))
        rows = np.flatnonzero(safest != NO_MOVE)
        for seat, winner in ((0, 0), (1, NOBODY)):
            answers = np.full(len(rows), _NO_ANSWER, np.int64)
            with suppress(LimitError):
                prover.decide_each(states[rows], answers, seat)
            has_cell = answers >= 0
            cells[rows[has_cell]] = answers[has_cell]
            winners[rows[has_cell]] = winner
            rows = rows[answers == NO_MOVE]
        cells[rows] = safest[rows]
        winners[rows] = 1

    with suppress(LimitError):
        control.run(work)
    return StartsReport(cells.tolist(), winners.tolist(), control.clock.elapsed)
