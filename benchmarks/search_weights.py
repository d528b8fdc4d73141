"""Tunes `twoplayer/search_weights.py` to the time that solves take, by simultaneous perturbation (SPSA)."""

import random
import time
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np

from stayalive_solver import Position, solve
from stayalive_solver.engines.ranking import cells_by_safety
from stayalive_solver.game.conversion import layout_of, move_of, state_of
from stayalive_solver.twoplayer.search_weights import BY_FEATURE, set_search_weights

from .harness import TUNING_SEED

_KINDS = {
    ("travel", None): 20,
    ("random", None): 30,
    ("classic", None): 1,
    ("random-7x7", None): 0.5,
    ("travel", 0): 5,
    ("random", 0): 10,
    ("classic", 0): 1,
    ("random-7x7", 0): 1,
    ("travel", 3): 1,
    ("random", 3): 1,
    ("classic", 2): 0.3,
    ("random-7x7", 2): 0.2,
}
"""How often each kind of position is drawn, so that no kind takes most of the time.

A kind is a board, and the marbles that a placement proof has left in hand. With None, all are placed at
random.
"""
_REPEATS_OF_A_DRAW = 4
"""Only draws say much about the holding search, and they are rare."""
_PERTURBATION, _FIRST_STEP, _LAST_STEP = 15, 3.0, 0.5
_POSITIONS_A_STEP = 300
_TAMING = 0.7
"""Times are raised to this power, so that one slow position cannot decide a step."""


def _in_a_proof(position: Position, in_hand: int, generator: random.Random) -> Position:
    """The first player takes safe cells, and the second takes any."""
    while sum(position.hand) > in_hand:
        state = state_of(position)
        cells = cells_by_safety(layout_of(position), state)
        position = position.play(move_of(state, generator.choice(cells[:2] if position.turn == 1 else cells)))
    return position


def _positions(generator: random.Random) -> Iterator[Position]:
    for seed in count(TUNING_SEED + 10_000 + generator.getrandbits(24)):
        ((board, in_hand),) = generator.choices(list(_KINDS), list(_KINDS.values()))
        position = Position.new(board, seed=seed, placed=in_hand is None)
        position = _in_a_proof(position, in_hand or 0, generator)
        is_drawn = board == "random" and solve(position, plies=False, threads=1).outcome == "draw"
        yield from [position] * (_REPEATS_OF_A_DRAW if is_drawn else 1)


def _cost(position: Position, weights: Any) -> float:
    set_search_weights(np.round(weights))
    started = time.process_time()
    solve(position, plies=False, threads=1, seconds=0.3)
    return (time.process_time() - started) ** _TAMING


def tuned(seconds: float) -> dict[str, tuple[int, ...]]:
    """A new `BY_FEATURE`."""
    weights = np.array(list(BY_FEATURE.values()), float)
    generator, positions = np.random.default_rng(), _positions(random.Random())
    started = time.monotonic()
    while (done := (time.monotonic() - started) / seconds) < 1:
        slopes, squares = np.zeros_like(weights), 0.0
        for position in islice(positions, _POSITIONS_A_STEP):
            signs = generator.choice((-1, 1), weights.shape)
            shift = _PERTURBATION * signs
            rise = _cost(position, weights + shift) - _cost(position, weights - shift)
            slopes += rise * signs
            squares += rise**2
        weights -= (_FIRST_STEP + done * (_LAST_STEP - _FIRST_STEP)) * slopes / squares**0.5
    return {feature: tuple(map(round, row)) for feature, row in zip(BY_FEATURE, weights, strict=True)}
