"""Sets the sliders for a new game (rule 1)."""

import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..errors import ImpossiblePositionError
from ..native.jit import Array
from ..notation.observations import Notches
from .board import Board, label_of, toy_strips
from .packing import layout_for

_BLIND_TRIES = 20
_SETBACKS = 0.005
"""The share of worse strips that stay, so that `with_room` cannot get stuck."""


def count_settings(board: Board) -> int:
    return 3 ** (board.height + board.width)


def setting_number(notches: Notches) -> int:
    """The notches, less one each, read as a number in base 3."""
    return int("".join(str(notch - 1) for layer in notches for notch in layer), 3)


def setting_numbered(board: Board, number: int) -> Notches:
    digits = tuple(number // 3**place % 3 + 1 for place in reversed(range(board.height + board.width)))
    return digits[: board.height], digits[board.height :]


def with_room(board: Board, needed: int) -> Board:
    """A toy-like set that has a setting with so many closed cells: this one, or else one drawn from it.

    Strips are drawn again one by one, and each stays unless it opens a cell, so this ends soon.
    """
    generator, patterns = random.Random(str(board)), [list(board.rows), list(board.columns)]

    def closed_cells() -> int:
        pairs = itertools.product(enumerate(patterns[0]), enumerate(patterns[1]))
        return sum("x" in across[column + 1] + down[row + 1] for (row, across), (column, down) in pairs)

    if closed_cells() >= needed or needed > board.height * board.width or _most_closed(board) >= needed:
        return board
    while (closed := closed_cells()) < needed:
        layer = generator.choice(patterns)
        line = generator.randrange(len(layer))
        old, layer[line] = layer[line], generator.choice(toy_strips(len(layer[line]) - 2))
        if closed_cells() < closed and generator.random() > _SETBACKS:
            layer[line] = old
    return replace(board, rows=tuple(patterns[0]), columns=tuple(patterns[1]))


def _most_closed(board: Board) -> int:
    return int(_closed_cells(board).max(axis=2).sum(axis=1).max())


def random_notches(board: Board, hands: Sequence[int], generator: random.Random) -> Notches:
    """A setting with a closed cell for every marble. All such settings are equally likely."""
    closed, needed = _closed_cells(board), sum(hands)
    for _ in range(_BLIND_TRIES):
        rows, columns = generator.randrange(len(closed)), [generator.randrange(3) for _ in board.columns]
        if closed[rows, range(board.width), columns].sum() >= needed:
            return _notches(board, rows, columns)
    most = _most_closed(board)
    if most < needed:
        raise ImpossiblePositionError(
            f"no setting of the board '{label_of(board)}' holds {needed} marbles: "
            f"at most {most} fit, which is {most // len(hands)} each for {len(hands)} players"
        )
    return _draw_among_the_few(board, needed, generator)


def placements_by_room(board: Board, hands: Sequence[int]) -> dict[int, int]:
    """For each number of closed cells: in how many ways the sliders can be set so, and the hands placed."""
    at_least = [
        *_ways_to_finish(board, board.height * board.width)[0].sum(axis=0, dtype=np.int64).tolist(),
        0,
    ]
    orders = math.prod(map(math.factorial, hands))
    return {
        closed: (settings - more) * math.perm(closed, sum(hands)) // orders
        for closed, (settings, more) in enumerate(itertools.pairwise(at_least))
    }


@lru_cache(maxsize=8)
def _closed_cells(board: Board) -> Array:
    """How many cells are closed, by the rows' setting (in base 3), the column and its notch."""
    holes = layout_for(board, "standard", 2)["holes"][:, :3]
    row_holes = np.zeros(1, np.int64)
    for row in range(board.height):
        row_holes = (holes[row][:, None] | row_holes).ravel()
    opened = np.ascontiguousarray(row_holes[:, None, None] & holes[8 : 8 + board.width])
    return board.height - np.unpackbits(opened[..., None].view(np.uint8), axis=-1).sum(axis=-1, dtype=np.int8)


@lru_cache(maxsize=2)
def _ways_to_finish(board: Board, needed: int) -> list[Array]:
    """By column, rows' setting and number: how many settings from there on close that many cells."""
    closed, shortfalls = _closed_cells(board), np.arange(needed + 1)
    ways = [np.tile((shortfalls == 0).astype(np.int32), (len(closed), 1))]
    for column in reversed(range(board.width)):
        still_short = (np.maximum(shortfalls - closed[:, column, [notch]], 0) for notch in range(3))
        ways.append(np.sum([np.take_along_axis(ways[-1], short, axis=1) for short in still_short], axis=0))
    return ways[::-1]


def notch_weights(board: Board, needed: int, notches: Sequence[int]) -> list[int]:
    """Given the first sliders' notches, how many settings with enough closed cells go on with 1, 2 and 3."""
    ways, row_notches, column_notches = (
        _ways_to_finish(board, needed),
        notches[: board.height],
        notches[board.height :],
    )
    rows, column = sum((notch - 1) * 3**row for row, notch in enumerate(row_notches)), len(column_notches)
    if len(notches) < board.height:
        step = 3 ** len(notches)
        return [int(ways[0][rows + notch * step :: 3 * step, needed].sum()) for notch in range(3)]
    closed = _closed_cells(board)[rows].tolist()
    needed -= sum(closed[at][notch - 1] for at, notch in enumerate(column_notches))
    return [int(ways[column + 1][rows, max(0, needed - cells)]) for cells in closed[column]]


def _draw_among_the_few(board: Board, needed: int, generator: random.Random) -> Notches:
    notches: list[int] = []
    for _ in range(board.height + board.width):
        notches += generator.choices((1, 2, 3), notch_weights(board, needed, notches))
    return tuple(notches[: board.height]), tuple(notches[board.height :])


def _notches(board: Board, rows: int, columns: list[int]) -> Notches:
    return tuple(rows // 3**row % 3 + 1 for row in range(board.height)), tuple(notch + 1 for notch in columns)
