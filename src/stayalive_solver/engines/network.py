"""The learned value: a small network that gives every player's share of the points.

    a marble's inputs ── FIRST ──> 64 ── SECOND ──> 64 ─┐ the sum and the maximum
                                                        │ over each place's marbles
    each place's 64 + 64, and its own inputs <──────────┘
        └── POOLED ──> 64 ── TOP ──> 64 ── SHARES ──> a share for each player

The weights are one matrix with rows of 64, so a layer adds up the rows of its inputs that are not 0. Two,
three and four players share the marbles' layers, and have their own from POOLED on. `training/` makes them.
"""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..knowledge.beliefs import Beliefs
from ..native.floats import (
    WIDE,
    Floats,
    above,
    every_narrow,
    every_wide,
    load_narrow,
    load_wide,
    maximum,
    plus_scaled,
    scaled,
    store,
    times,
    total,
)
from ..native.jit import Array, Float32s, inline, subroutine
from ..rules.bits import lowest, without_lowest
from ..rules.layout import CELLS, Layout
from ..rules.rules import State
from .features import (
    DESCRIPTION,
    INPUTS,
    PLACES,
    PLAYER_INPUTS,
    Description,
    Sight,
    describe,
    first_place,
    make_sight,
)

WEIGHTS_FILE = Path(__file__).with_name("value.npy")

POOL = 2 * WIDE + PLAYER_INPUTS
FIRST = 0
SECOND = FIRST + INPUTS
POOLED = SECOND + WIDE + 1
TOP = POOLED + PLACES * POOL + 3
SHARES = TOP + 3 * (WIDE + 1)
ROWS = SHARES + PLACES
"""Where each layer's rows begin. Its biases follow them."""

ONES = 0
TWOS = ONES + CELLS * WIDE
POOLS = TWOS + CELLS * WIDE
HEAD = POOLS + 5 * 2 * WIDE
CROWN = HEAD + WIDE
TRACE = CROWN + WIDE
"""Where each layer's output stands in a trace."""

SUM_SCALE = 0.5
_LARGEST_LOGIT = 20.0


class Judge(NamedTuple):
    """All that it takes to value a position."""

    weights: Float32s
    beliefs: Beliefs
    sight: Sight
    description: Description
    trace: Float32s


def aligned(size: int) -> Array:
    """Zeros that begin on a cache line, since a load that straddles two costs double."""
    floats = np.zeros(size + 16, np.float32)
    return floats[-floats.ctypes.data % 64 // 4 :][:size]


def load_weights(path: Path) -> Array:
    weights = aligned(ROWS * WIDE)
    weights[:] = np.load(path).ravel()
    return weights


@cache
def shipped_weights() -> Array:
    return load_weights(WEIGHTS_FILE)


def make_judge(weights: Array, beliefs: Beliefs, odds: Array) -> Judge:
    return Judge(weights, beliefs, make_sight(odds), np.empty(1, DESCRIPTION)[0], aligned(TRACE))


@inline
def row_of(weights: Array, row: int) -> Floats:
    return load_wide(weights, WIDE * row)


@inline
def active(trace: Array, at: int) -> int:
    """A bit for each of 64 outputs that is above 0."""
    return above(load_wide(trace, at), every_wide(0.0))


@inline
def _add_rows(sums: Floats, weights: Array, first_row: int, trace: Array, at: int) -> Floats:
    units = active(trace, at)
    while units:
        unit, units = lowest(units), without_lowest(units)
        sums = plus_scaled(sums, row_of(weights, first_row + unit), trace[at + unit])
    return sums


@inline
def _rectified(sums: Floats) -> Floats:
    return maximum(sums, every_wide(0.0))


@inline
def _dense(weights: Array, first_row: int, trace: Array, at: int) -> Floats:
    return _rectified(_add_rows(row_of(weights, first_row + WIDE), weights, first_row, trace, at))


@inline
def _pool_marbles(weights: Array, seen: Description, trace: Array) -> None:
    for at in range(POOLS, POOLS + 2 * WIDE * (seen.players + 1), WIDE):
        store(trace, at, every_wide(0.0))
    begin = 0
    for marble in range(seen.marbles):
        sums = every_wide(0.0)
        for at in range(begin, seen.ends[marble]):
            sums = plus_scaled(sums, row_of(weights, FIRST + seen.inputs[at]), seen.values[at])
        store(trace, ONES + WIDE * marble, _rectified(sums))
        begin = seen.ends[marble]
    for marble in range(seen.marbles):
        two = _dense(weights, SECOND, trace, ONES + WIDE * marble)
        pool = POOLS + 2 * WIDE * seen.places[marble]
        store(trace, TWOS + WIDE * marble, two)
        store(trace, pool, plus_scaled(load_wide(trace, pool), two, SUM_SCALE))
        store(trace, pool + WIDE, maximum(load_wide(trace, pool + WIDE), two))


@subroutine
def evaluate(weights: Array, seen: Description, trace: Array, shares: Array, at: int) -> int:
    """Write eight floats: each seat's share, and then 0."""
    _pool_marbles(weights, seen, trace)
    places = first_place(seen.players)
    sums = row_of(weights, POOLED + PLACES * POOL + seen.players - 2)
    for place in range(seen.players + 1):
        rows = POOLED + POOL * (places + place)
        for half in range(2):
            sums = _add_rows(sums, weights, rows + WIDE * half, trace, POOLS + WIDE * (2 * place + half))
        for number in range(PLAYER_INPUTS if place < seen.players else 0):
            value = seen.of_players[PLAYER_INPUTS * place + number]
            sums = plus_scaled(sums, row_of(weights, rows + 2 * WIDE + number), value)
    store(trace, HEAD, _rectified(sums))
    crown = _dense(weights, TOP + (WIDE + 1) * (seen.players - 2), trace, HEAD)
    store(trace, CROWN, crown)
    store(shares, at, every_narrow(0.0))
    for place in range(seen.players):
        logit = total(times(crown, row_of(weights, SHARES + places + place)))
        shares[at + seen.seats[place]] = math.exp(max(-_LARGEST_LOGIT, min(_LARGEST_LOGIT, logit)))
    odds = load_narrow(shares, at)
    store(shares, at, scaled(odds, 1 / total(odds)))
    return 0


@inline
def write_shares(layout: Layout, judge: Judge, state: State, rows: Array, shares: Array, at: int) -> None:
    """`rows` gives each cell's row of the odds."""
    describe(layout, state, judge.sight, rows, judge.description)
    evaluate(judge.weights, judge.description, judge.trace, shares, at)
