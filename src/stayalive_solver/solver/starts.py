"""Proves many empty boards in one compiled call, so that the threads of a census seldom wait for Python."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..engines.evaluation import rank_cells
from ..errors import LimitError
from ..game.conversion import layout_of, state_of
from ..game.position import Position
from ..native.jit import Array, Int64Rows, Int64s, compiled_brief
from ..parallel.workers import WorkerContext
from ..rules.layout import NOTCHES, SIDE, Layout
from ..rules.rules import NO_MOVE, NOBODY, State, in_hand, load_state
from ..rules.states import after
from ..runtime.control import Control
from ..tablebase.arena import Tablebase
from ..twoplayer.outcome_prover import leaves_below
from ..twoplayer.placement_prover import MOST_DECIDED, PlacementProver
from ..twoplayer.placement_search import UNPROVED
from .methods import Duels

_LEAVES_A_TASK, _MOST_STARTS = 2**15, 256
_WINDOW = 2**16
_CELLS_COMPARED = 4


@compiled_brief
def _rank_starts(layout: Layout, states: Int64Rows, order: Int64s, safest: Int64Rows) -> None:
    """List each start's safest cells. Those without room keep their NO_MOVE."""
    for start in range(len(states)):
        state = load_state(states, start)
        free = rank_cells(layout, state, order)
        for rank in range(min(_CELLS_COMPARED, free) if free >= in_hand(state) else 0):
            safest[start, rank] = order[rank]


class StartsTask(NamedTuple):
    """Starts that differ from `like` in their settings alone.

    A start's number is its notches, read in base 3.
    """

    like: Position
    numbers: list[int]
    seconds: float
    takes_any_cell: bool  # or else only the safest that is best, as `solve` does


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
    _rank_starts(layout_of(like), states, np.empty(SIDE * SIDE, np.int64), safest)
    return safest


def starts_tasks(
    like: Position, numbers: Sequence[int], seconds: float, takes_any_cell: bool, workers: int
) -> Iterator[StartsTask]:
    """Starts with the same safest cells come together, since their proofs use many of the same tables."""
    size = min(
        _MOST_STARTS,
        _LEAVES_A_TASK // leaves_below(layout_of(like), state_of(like)),
        len(numbers) // (4 * workers),
    )
    for first in range(0, len(numbers), _WINDOW):
        window = np.array(numbers[first : first + _WINDOW], np.int64)
        safest = _safest_cells(like, _starts_numbered(like, window))
        window = window[np.lexsort((safest[:, -1], *np.sort(safest[:, :-1]).T))].tolist()
        for at in range(0, len(window), max(1, size)):
            yield StartsTask(like, window[at : at + max(1, size)], seconds, takes_any_cell)


def prove_starts(task: StartsTask, worker: WorkerContext) -> StartsReport:
    """The time limit is for all of them. What is not proved here is for `sharing.prove`."""
    like, control = task.like, Control(task.seconds, worker.stop)
    layout, marbles, states = layout_of(like), sum(like.hand), _starts_numbered(like, task.numbers)
    safest = _safest_cells(like, states)[:, 0]
    cells, winners = np.full(len(states), NO_MOVE, np.int64), np.zeros(len(states), np.int64)
    tablebase = worker.kept((like.board, like.rules), partial(Tablebase, layout))

    def win_on_safest(prover: PlacementProver, rows: Array) -> None:
        opened = [after(layout, State(*states[row].tolist()), int(safest[row])) for row in rows]
        answers = prover.try_each(np.array(opened, np.int64), seat=0)
        won = rows[(answers != UNPROVED) & ((answers != NO_MOVE) == (opened[0].turn == 0))]
        cells[won] = safest[won]

    def decide(prover: PlacementProver, rows: Array) -> None:
        """The first seat looks for a win, and then for a way to stop the other's. With neither, it loses."""
        for seat, winner in ((0, 0), (1, NOBODY)):
            answers = prover.try_each(states[rows], seat)
            has_cell = answers >= 0
            cells[rows[has_cell]] = answers[has_cell]
            winners[rows[has_cell]] = winner
            rows = rows[answers == NO_MOVE]
        cells[rows] = safest[rows]
        winners[rows] = 1

    def work() -> None:
        leaves = leaves_below(layout, state_of(like)) * len(states)
        method = decide if task.takes_any_cell or marbles <= MOST_DECIDED else win_on_safest
        if len(rows := np.flatnonzero(safest != NO_MOVE)):
            method(PlacementProver(Duels(tablebase, control, marbles, leaves), control), rows)

    with suppress(LimitError):
        control.run(work)
    return StartsReport(cells.tolist(), winners.tolist(), control.clock.elapsed)
