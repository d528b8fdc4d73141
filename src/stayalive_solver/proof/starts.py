"""Proves many empty boards in one compiled call, so that the threads of a census seldom wait for Python."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import LimitError
from ..game.crossing import layout_of, state_of
from ..game.position import Position
from ..kernel.bits import count, lowest, without_lowest
from ..kernel.jit import Array, Record, entry, inline
from ..kernel.layout import NOTCHES, SIDE
from ..kernel.rules import NO_MOVE, STATE_WORDS, State, Words, legal_moves, marble_count, play, save_state
from ..runtime.control import Control
from ..runtime.workers import Grant
from ..search.evaluation import cell_score, dangers
from ..tables.tablebase import Tablebase
from .placing_search import UNPROVED
from .prover import CELLS_TRIED, SHARED, Prover, leaves_below

_LEAVES_A_TASK, _MOST_STARTS = 2**15, 256
_WINDOW = 2**16
CELLS_COMPARED = 4


class StartsTask(NamedTuple):
    """Starts that differ from `like` in their settings alone.

    A start's number is its notches, read in base 3.
    """

    like: Position
    numbers: list[int]
    seconds: float
    choices: int  # how many of the safest cells to try, up to CELLS_COMPARED


class StartsReport(NamedTuple):
    cells: list[int]  # for each start: a cell that is proved to win, and otherwise NO_MOVE
    seconds: float


def _settings_numbered(like: Position, numbers: ArrayLike) -> Array:
    sliders = [*range(like.board.height), *range(SIDE, SIDE + like.board.width)]
    digits = np.array(numbers, np.int64)[:, None] // NOTCHES ** np.arange(len(sliders))[::-1] % NOTCHES
    return (digits << 2 * np.array(sliders)).sum(axis=1)


@inline
def _safest_cell(layout: Record, state: State, free: int) -> int:
    danger, best = dangers(layout, state), lowest(free)
    while free:
        cell, free = lowest(free), without_lowest(free)
        best = cell if cell_score(layout, danger, cell) > cell_score(layout, danger, best) else best
    return best


@entry
def _open_each(layout: Record, words: Words, settings: Array, states: Array, safest: Array) -> None:
    """List each start's safest cells, and place on each. Those without room keep their NO_MOVE."""
    for start in range(len(settings)):
        state = State(*words[:3], settings[start], *words[4:])
        free = legal_moves(layout, state)
        if count(free) >= 2 * (state.hand >> 8):
            for rank in range(min(CELLS_COMPARED, count(free))):
                safest[start, rank] = _safest_cell(layout, state, free)
                free ^= 1 << safest[start, rank]
                save_state(states[rank], start, play(layout, state, safest[start, rank]))


def _opened(like: Position, numbers: list[int] | Array) -> tuple[Array, Array]:
    states, safest = (
        np.empty((CELLS_COMPARED, len(numbers), STATE_WORDS), np.int64),
        np.full((len(numbers), CELLS_COMPARED), NO_MOVE),
    )
    _open_each(layout_of(like), state_of(like)[:], _settings_numbered(like, numbers), states, safest)
    return states, safest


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
        safest = _opened(like, window)[1]
        window = window[np.lexsort((safest[:, -1], *np.sort(safest[:, :-1]).T))].tolist()
        for at in range(0, len(window), max(1, size)):
            yield StartsTask(like, window[at : at + max(1, size)], seconds, choices)


def prove_starts(task: StartsTask, grant: Grant) -> StartsReport:
    """The time limit is for all of them. What is not proved here is for `tasks.prove`."""
    like, control, (states, safest) = (
        task.like,
        Control(task.seconds, grant.stop),
        _opened(task.like, task.numbers),
    )
    layout, cells = layout_of(like), np.full(len(safest), NO_MOVE)
    tablebase = grant.kept((like.board, like.rules), partial(Tablebase, layout))

    def work() -> None:
        leaves = leaves_below(layout, state_of(like)) * len(cells)
        prover = Prover(tablebase, control, marble_count(state_of(like)), leaves)
        for tried, rank in itertools.product(CELLS_TRIED, range(task.choices)):
            waiting = np.flatnonzero((cells == NO_MOVE) & (safest[:, rank] != NO_MOVE))
            won = waiting[prover.prove(states[rank, waiting], 0, SHARED._replace(cells=tried)) != UNPROVED]
            cells[won] = safest[won, rank]

    with suppress(LimitError):
        control.run(work)
    return StartsReport(cells.tolist(), control.clock.elapsed)
