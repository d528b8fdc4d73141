"""The working space of the two-player searches."""

from collections.abc import Callable

import numpy as np

from ..native import lanes
from ..native.jit import Array
from ..native.lanes import PAIRS
from ..rules.layout import NOTCHES, SLIDERS
from ..runtime.memory import MemoryBudget
from ..tablebase.blocks import FIXED_VECTORS, MOST_BLOCKS, MOST_LINKS, MOST_MARBLES, SMALL_ARRAYS, Blocks
from ..tablebase.outcomes import MASKS
from .transpositions import ROW_WORDS


def make_blocks(blocks: int, marbles: int, allocate: Callable[..., Array]) -> Blocks:
    plane = min(blocks, MOST_BLOCKS)
    rest = allocate(PAIRS * (MASKS * (blocks + 2) + 2 * plane + FIXED_VECTORS + 1), np.uint16)
    rest = rest[-rest.ctypes.data % lanes.WIDTH // 2 :]

    def pairs(vectors: int) -> Array:
        nonlocal rest
        part, rest = rest[: vectors * PAIRS], rest[vectors * PAIRS :]
        return part

    return Blocks(
        np.zeros(1, SMALL_ARRAYS)[0],
        masks=pairs(MASKS * (blocks + 2)),
        fallen=pairs(plane),
        numbers=pairs(PAIRS + plane),
        steps=pairs(NOTCHES * SLIDERS),
        link_masks=pairs(2 * MOST_LINKS),
        outer=allocate(plane, np.int64),
        standing=allocate(plane, np.int64),
        reached=allocate(plane, np.int64),
        live=allocate(plane + 1, np.uint32),
        links=allocate(plane * MOST_LINKS, np.int32),
        edge=allocate(plane * PAIRS, np.uint32),
        children=np.zeros(2 ** min(marbles, MOST_MARBLES), np.uint8),
    )


_MOST_ROWS = 2**22


def make_transpositions(memory: MemoryBudget, rows: int) -> Array:
    """With about so many rows, unless memory is short."""
    rows = min(rows, _MOST_ROWS, memory.spare // (64 * ROW_WORDS))
    return memory.array(ROW_WORDS << max(8, rows.bit_length() - 1), np.int64, zeroed=True)
