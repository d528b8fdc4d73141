"""Backpropagation through `engines/network.py`, and the Adam optimiser."""

import math
from typing import NamedTuple

import numpy as np

from stayalive_solver.engines.features import PLACES, PLAYER_INPUTS, Description, first_place
from stayalive_solver.engines.network import (
    CROWN,
    FIRST,
    HEAD,
    ONES,
    POOL,
    POOLED,
    POOLS,
    ROWS,
    SECOND,
    SHARES,
    SUM_SCALE,
    TOP,
    TRACE,
    TWOS,
    active,
    aligned,
    evaluate,
    row_of,
)
from stayalive_solver.native.floats import (
    NARROW,
    WIDE,
    Floats,
    above,
    every_wide,
    load_wide,
    only,
    plus_scaled,
    store,
    times,
    total,
)
from stayalive_solver.native.jit import Array, inline, subroutine
from stayalive_solver.rules.bits import lowest, without_lowest


class Learner(NamedTuple):
    weights: Array
    gradient: Array
    mean: Array  # Adam's running mean of the gradient
    square: Array  # and of its square
    trace: Array
    errors: Array  # laid out as the trace is
    shares: Array


def make_learner(seed: int, width: int) -> Learner:
    """Units past `width` begin with no weights, so they never fire and never learn."""
    learner = Learner(*map(aligned, [ROWS * WIDE] * 4 + [TRACE, TRACE, NARROW]))
    spreads = np.full((ROWS, 1), 0.12)
    spreads[FIRST:SECOND] = 0.25
    spreads[POOLED:TOP] = 0.04
    weights = np.random.default_rng(seed).normal(size=(ROWS, WIDE)) * spreads
    learner.weights[:] = (weights * (np.arange(WIDE) < width)).ravel()
    return learner


@inline
def _blame(learner: Learner, row: int, error: Floats, value: float) -> None:
    store(learner.gradient, WIDE * row, plus_scaled(row_of(learner.gradient, row), error, value))


@inline
def _back_through(learner: Learner, first_row: int, at: int, error: Floats) -> Floats:
    """Blame the rows that the outputs at `at` chose, and return the error of those outputs."""
    store(learner.errors, at, every_wide(0.0))
    units = active(learner.trace, at)
    while units:
        unit, units = lowest(units), without_lowest(units)
        _blame(learner, first_row + unit, error, learner.trace[at + unit])
        learner.errors[at + unit] = total(times(error, row_of(learner.weights, first_row + unit)))
    return load_wide(learner.errors, at)


@inline
def _back_through_marbles(learner: Learner, seen: Description) -> None:
    trace = learner.trace
    begin = 0
    for marble in range(seen.marbles):
        pool = POOLS + 2 * WIDE * seen.places[marble]
        is_highest = ~above(load_wide(trace, pool + WIDE), load_wide(trace, TWOS + WIDE * marble))
        error = only(load_wide(learner.errors, pool + WIDE), is_highest)
        error = plus_scaled(error, load_wide(learner.errors, pool), SUM_SCALE)
        error = only(error, active(trace, TWOS + WIDE * marble))
        _blame(learner, SECOND + WIDE, error, 1.0)
        error = _back_through(learner, SECOND, ONES + WIDE * marble, error)
        for at in range(begin, seen.ends[marble]):
            _blame(learner, FIRST + seen.inputs[at], error, seen.values[at])
        begin = seen.ends[marble]


@subroutine
def add_gradient(learner: Learner, seen: Description, target: Array) -> int:
    """Of the cross-entropy between the network's shares and the `target`, which goes by seat."""
    evaluate(learner.weights, seen, learner.trace, learner.shares, 0)
    places = first_place(seen.players)
    error = every_wide(0.0)
    for place in range(seen.players):
        miss = learner.shares[seen.seats[place]] - target[seen.seats[place]]
        _blame(learner, SHARES + places + place, load_wide(learner.trace, CROWN), miss)
        error = plus_scaled(error, row_of(learner.weights, SHARES + places + place), miss)
    error = only(error, active(learner.trace, CROWN))
    top = TOP + (WIDE + 1) * (seen.players - 2)
    _blame(learner, top + WIDE, error, 1.0)
    error = _back_through(learner, top, HEAD, error)
    _blame(learner, POOLED + PLACES * POOL + seen.players - 2, error, 1.0)
    for place in range(seen.players + 1):
        rows = POOLED + POOL * (places + place)
        for half in range(2):
            _back_through(learner, rows + WIDE * half, POOLS + WIDE * (2 * place + half), error)
        for number in range(PLAYER_INPUTS if place < seen.players else 0):
            _blame(learner, rows + 2 * WIDE + number, error, seen.of_players[PLAYER_INPUTS * place + number])
    _back_through_marbles(learner, seen)
    return 0


_MEAN_STEP, _SQUARE_STEP, _DAMPING = np.float32(0.1), np.float32(0.002), np.float32(1e-4)
_TINY = np.float32(1e-15)
"""It keeps the running means of unused weights from the denormal numbers, which are very slow."""


@subroutine
def step(learner: Learner, rate: float) -> int:
    """Move the weights against the gradient, and clear it."""
    weights, gradient, mean, square = learner.weights, learner.gradient, learner.mean, learner.square
    for at in range(len(weights)):
        slope = gradient[at] + _TINY
        mean[at] += _MEAN_STEP * (slope - mean[at])
        square[at] += _SQUARE_STEP * (slope * slope - square[at])
        gradient[at] = 0
    for at in range(len(weights)):
        weights[at] -= np.float32(rate) * mean[at] / (math.sqrt(square[at]) + _DAMPING)
    return 0
