"""Sets the sliders for a new game (rule 1)."""

import random
from functools import lru_cache
from itertools import accumulate

import numpy as np

from ..kernel.jit import Array
from .board import Board, label_of
from .errors import ImpossiblePositionError
from .notation import Notches
from .packing import layout_of

_BLIND_TRIES = 20


def random_notches(board: Board, players: int, marbles: int, generator: random.Random) -> Notches:
    """A setting with a closed cell for every marble. All such settings are equally likely."""
    closed, needed = _closed_cells(board), players * marbles
    for _ in range(_BLIND_TRIES):
        rows, columns = generator.randrange(len(closed)), [generator.randrange(3) for _ in board.columns]
        if closed[rows, range(board.width), columns].sum() >= needed:
            return _notches(board, rows, columns)
    most = int(closed.max(axis=2).sum(axis=1).max())
    if most < needed:
        raise ImpossiblePositionError(
            f"no setting of the board '{label_of(board)}' holds {needed} marbles: "
            f"at most {most} fit, which is {most // players} each for {players} players"
        )
    return _draw_among_the_few(board, closed, needed, generator)


@lru_cache(maxsize=8)
def _closed_cells(board: Board) -> Array:
    """How many cells are closed, by the rows' setting (in base 3), the column and its notch."""
    holes = layout_of(board, "standard", 2)["holes"][:, :3]
    row_holes = np.zeros(1, np.int64)
    for row in range(board.height):
        row_holes = (holes[row][:, None] | row_holes).ravel()
    opened = np.ascontiguousarray(row_holes[:, None, None] & holes[8 : 8 + board.width])
    return board.height - np.unpackbits(opened[..., None].view(np.uint8), axis=-1).sum(axis=-1, dtype=np.int8)


def _draw_among_the_few(board: Board, closed: Array, needed: int, generator: random.Random) -> Notches:
    """Count the ways to finish each partial setting, and choose in proportion."""
    shortfalls = np.arange(needed + 1)
    ways = [np.tile((shortfalls == 0).astype(np.int32), (len(closed), 1))]
    for column in range(board.width):
        still_short = (np.maximum(shortfalls - closed[:, column, [notch]], 0) for notch in range(3))
        ways.append(np.sum([np.take_along_axis(ways[-1], short, axis=1) for short in still_short], axis=0))

    def choose(weights: Array) -> int:
        return generator.choices(range(len(weights)), cum_weights=list(accumulate(map(int, weights))))[0]

    rows, columns = choose(ways[-1][:, needed]), [0] * board.width
    for column in reversed(range(board.width)):
        left = np.maximum(needed - closed[rows, column].astype(int), 0)
        columns[column] = choose(ways[column][rows, left])
        needed = int(left[columns[column]])
    return _notches(board, rows, columns)


def _notches(board: Board, rows: int, columns: list[int]) -> Notches:
    return tuple(rows // 3**row % 3 + 1 for row in range(board.height)), tuple(notch + 1 for notch in columns)
