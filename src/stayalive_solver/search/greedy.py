"""Ranks moves by how they look one ply ahead."""

import numpy as np

from ..kernel.bits import lowest, set_bits, without_lowest
from ..kernel.jit import (
    Int64s,
    compiled_brief,
)
from ..kernel.layout import Layout
from ..kernel.rules import State, Words, legal_moves, play
from .playouts import appeal


@compiled_brief
def _score_moves(layout: Layout, words: Words, scores: Int64s) -> int:
    state = State(*words)
    legal = moves = legal_moves(layout, state)
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        scores[move] = appeal(layout, state.turn, play(layout, state, move))
    return legal


def by_appeal(layout: Layout, state: State) -> list[int]:
    """The legal moves, with any win in one first and any suicide last."""
    scores = np.empty(64, np.int64)
    return sorted(set_bits(_score_moves(layout, state[:], scores)), key=lambda move: -scores[move])
