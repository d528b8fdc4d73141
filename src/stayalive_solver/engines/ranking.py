"""Puts moves in order by the evaluation, for the code that chooses among them in Python."""

import numpy as np

from ..rules.layout import CELLS, Layout
from ..rules.rules import State
from ..rules.states import set_bits
from .evaluation import list_cells, score_moves


def cells_by_safety(layout: Layout, state: State) -> list[int]:
    """`rank_cells`, for Python."""
    order = np.empty(CELLS, np.int64)
    return order[: list_cells(layout, state[:], order)].tolist()


def one_ply_scores(layout: Layout, state: State) -> dict[int, int]:
    """How good each legal move looks to its maker."""
    scores = np.empty(64, np.int64)
    return {move: int(scores[move]) for move in set_bits(score_moves(layout, state[:], scores))}


def by_one_ply_score(layout: Layout, state: State) -> list[int]:
    """The legal moves, with any win in one first and any suicide last."""
    scores = one_ply_scores(layout, state)
    return sorted(scores, key=lambda move: -scores[move])
