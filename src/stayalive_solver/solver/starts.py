"""Proves many empty boards in one compiled call, so that the threads of a census seldom wait for Python."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import LimitError
from ..game.conversion import layout_of, state_of
from ..game.position import Position
from ..native.jit import Array
from ..parallel.workers import WorkerContext
from ..rules.layout import NOTCHES, SIDE
from ..rules.rules import NO_MOVE, NOBODY, STATE_WORDS, State
from ..runtime.control import Control
from ..tablebase.arena import Tablebase
from ..twoplayer.outcome_prover import EXACTLY, PLACING, OutcomeProver, leaves_below
from ..twoplayer.placement_search import CELLS_COMPARED, REFUTED, UNPROVED, open_starts, rank_starts
from .methods import MOST_DECIDED

_LEAVES_A_TASK, _MOST_STARTS = 2**15, 256
_WINDOW = 2**16


class StartsTask(NamedTuple):
    """Starts that differ from `like` in their settings alone.

    A start's number is its notches, read in base 3.
    """

    like: Position
    numbers: list[int]
    seconds: float
    choices: int  # how many of the safest cells to try, up to CELLS_COMPARED


class StartsReport(NamedTuple):
    cells: list[int]  # for each start: a cell that is proved best, and otherwise NO_MOVE
    winners: list[int]  # and with such a cell, the seat that wins or NOBODY
    seconds: float


def _settings_numbered(like: Position, numbers: ArrayLike) -> Array:
    sliders = [*range(like.board.height), *range(SIDE, SIDE + like.board.width)]
    digits = np.array(numbers, np.int64)[:, None] // NOTCHES ** np.arange(len(sliders))[::-1] % NOTCHES
    return (digits << 2 * np.array(sliders)).sum(axis=1)


def _safest_cells(like: Position, settings: Array) -> Array:
    safest = np.full((len(settings), CELLS_COMPARED), NO_MOVE, np.int64)
    rank_starts(layout_of(like), state_of(like)[:], settings, np.empty(SIDE * SIDE, np.int64), safest)
    return safest


def _opened(like: Position, settings: Array, cells: Array) -> Array:
    """The state after each start's first placement."""
    states = np.empty((len(settings), STATE_WORDS), np.int64)
    open_starts(layout_of(like), state_of(like)[:], settings, cells, states)
    return states


def starts_tasks(
    like: Position, numbers: Sequence[int], seconds: float, choices: int, workers: int
) -> Iterator[StartsTask]:
    """Starts with the same safest cells come together, since their proofs use many of the same tables."""
    size = min(
        _MOST_STARTS,
        _LEAVES_A_TASK // leaves_below(layout_of(like), state_of(like)),
        len(numbers) // (4 * workers),
    )
    for first in range(0, len(numbers), _WINDOW):
        window = np.array(numbers[first : first + _WINDOW], np.int64)
        safest = _safest_cells(like, _settings_numbered(like, window))
        window = window[np.lexsort((safest[:, -1], *np.sort(safest[:, :-1]).T))].tolist()
        for at in range(0, len(window), max(1, size)):
            yield StartsTask(like, window[at : at + max(1, size)], seconds, choices)


def prove_starts(task: StartsTask, worker: WorkerContext) -> StartsReport:
    """The time limit is for all of them. What is not proved here is for `sharing.prove`."""
    like, control = task.like, Control(task.seconds, worker.stop)
    layout, marbles, settings = layout_of(like), sum(like.hand), _settings_numbered(like, task.numbers)
    safest = _safest_cells(like, settings)
    cells, winners = np.full(len(safest), NO_MOVE, np.int64), np.zeros(len(safest), np.int64)
    tablebase = worker.kept((like.board, like.rules), partial(Tablebase, layout))

    def waiting(rank: int = 0) -> Array:
        return np.flatnonzero((cells == NO_MOVE) & (safest[:, rank] != NO_MOVE))

    def find_wins(prover: OutcomeProver) -> None:
        for effort, rank in itertools.product(PLACING, range(task.choices)):
            rows = waiting(rank)
            won = rows[prover.prove(_opened(like, settings[rows], safest[rows, rank]), 0, effort) != UNPROVED]
            cells[won] = safest[won, rank]

    def decide(prover: OutcomeProver) -> None:
        """The first seat looks for a win, and then for a way to stop the other's. With neither, it loses."""
        states = np.tile(np.array(state_of(like), np.int64), (len(settings), 1))
        states[:, State._fields.index("setting")] = settings
        rows = waiting()
        for seat_in_question, winner in ((0, 0), (1, NOBODY)):
            answers = prover.prove(states[rows], 0, EXACTLY, seat=seat_in_question)
            has_cell = answers >= 0
            cells[rows[has_cell]] = answers[has_cell]
            winners[rows[has_cell]] = winner
            rows = rows[answers == REFUTED]
        cells[rows] = safest[rows, 0]
        winners[rows] = 1

    def work() -> None:
        prover = OutcomeProver(tablebase, control, marbles, leaves_below(layout, state_of(like)) * len(cells))
        if marbles <= MOST_DECIDED:
            decide(prover)
        else:
            find_wins(prover)

    with suppress(LimitError):
        control.run(work)
    return StartsReport(cells.tolist(), winners.tolist(), control.clock.elapsed)
