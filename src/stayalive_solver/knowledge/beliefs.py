"""The odds of every cell, by belief propagation.

A cell ties a window of its row's strip to a window of its column's. Each strip tells each of its cells how
likely the eight windows are, given what its other cells have heard from the strips that cross it. The kind of
set ties all the strips together, and the eight kinds are worked out side by side, in one run of floats.

A cell's `fits` is a word with bit 8 * row window + column window set where logic allows that pair.
"""

from typing import NamedTuple

import numpy as np

from ..native.floats import (
    NARROW,
    Floats,
    every_narrow,
    load_narrow,
    only,
    plus,
    plus_scaled,
    scaled,
    store,
    times,
    total,
)
from ..native.jit import Array, Float32s, Int64s, compiled_brief, inline, subroutine
from ..rules.bits import lowest, without_lowest
from ..rules.certainties import CLOSED, HOLES, SOLIDS, deduce
from ..rules.layout import CELLS, NOTCHES, SIDE, SLIDERS
from ..rules.states import signed
from .priors import ANY, FACTS, WINDOWS, cell_facts, strip_weights

ROUNDS = 8
"""The odds have stopped moving by then. The tests compare them with plain enumeration."""

_FLOOR = 1e-6
"""Added to every message, so that products stay within single precision."""
_PAIRS = 4
"""Neighbouring windows share two slots, which can be any of four pairs."""
_LINK = _PAIRS * NARROW
_LEFT, _RIGHT, _HEARD = 0, (SIDE + 1) * _LINK, 2 * (SIDE + 1) * _LINK
_KIND_CHANCES = 2 * SIDE * WINDOWS * NARROW
_WITH_HOLE = tuple(
    signed(sum(1 << pair for pair in range(WINDOWS**2) if pair >> shift + notch & 1))
    for shift in (NOTCHES, 0)
    for notch in range(NOTCHES)
)
"""By 3 * layer + notch: the pairs of windows that have a hole there."""


class Beliefs(NamedTuple):
    height: int
    width: int
    weights: Float32s
    facts: Float32s
    fits: Int64s  # by cell, and then again with the roles of the two windows swapped
    messages: Float32s  # by layer, cell and window: what the strip tells the cell
    support: Float32s  # by strip and kind: how well the kind explains the strip
    scales: Float32s  # by strip: what its support was divided by
    chain: Float32s  # the sums along one strip, from its left and from its right


def make_beliefs(height: int, width: int) -> Beliefs:
    messages = np.ones(2 * CELLS * WINDOWS, np.float32)
    support = np.ones(SLIDERS * NARROW, np.float32)
    chain = np.empty(_HEARD + SIDE * WINDOWS, np.float32)
    fits = np.empty(2 * CELLS, np.int64)
    scales = np.ones(SLIDERS, np.float32)
    return Beliefs(
        height, width, strip_weights(height, width), cell_facts(), fits, messages, support, scales, chain
    )


@inline
def opening(across: int, down: int) -> int:
    """The pairs of windows that open a cell at these notches."""
    return _WITH_HOLE[across] & _WITH_HOLE[NOTCHES + down]


@inline
def _fits(known: Array, cell: int, first: int) -> int:
    """With the window of the layer `first` in the high bits."""
    fits = -1
    for slot in range(2 * NOTCHES):
        with_hole = _WITH_HOLE[(slot + NOTCHES * first) % (2 * NOTCHES)]
        fits &= with_hole | (known[HOLES + slot] >> cell & 1) - 1
        fits &= ~with_hole | (known[SOLIDS + slot] >> cell & 1) - 1
    for across in range(NOTCHES):
        for down in range(NOTCHES):
            if known[CLOSED + NOTCHES * across + down] >> cell & 1:
                fits &= ~(opening(down, across) if first else opening(across, down))
    return fits


@inline
def _normalised(floats: Floats) -> Floats:
    return plus_scaled(every_narrow(_FLOOR), floats, 1 / total(floats))


@inline
def _kinds_without(beliefs: Beliefs, strip: int) -> Floats:
    """The chance of each kind, by all the other strips."""
    chances = load_narrow(beliefs.weights, _KIND_CHANCES)
    for other in range(SLIDERS):
        if other != strip:
            chances = _normalised(times(chances, load_narrow(beliefs.support, NARROW * other)))
    return chances


@inline
def _heard(beliefs: Beliefs, layer: int, cell: int) -> Floats:
    """How well each window of this layer goes with what the crossing strip says."""
    crossing = CELLS * (1 - layer) + cell
    heard = every_narrow(_FLOOR * _FLOOR)
    for window in range(WINDOWS):
        allowed = only(every_narrow(1.0), beliefs.fits[crossing] >> WINDOWS * window)
        heard = plus_scaled(heard, allowed, beliefs.messages[WINDOWS * crossing + window])
    return heard


@inline
def _weight(beliefs: Beliefs, layer: int, place: int, window: int) -> Floats:
    return load_narrow(beliefs.weights, NARROW * (WINDOWS * (SIDE * layer + place) + window))


@inline
def _carry(beliefs: Beliefs, source: int, target: int, weight: Floats, heard: float) -> None:
    carried = times(load_narrow(beliefs.chain, source), weight)
    store(beliefs.chain, target, plus_scaled(load_narrow(beliefs.chain, target), carried, heard))


@subroutine
def _pass_along(beliefs: Beliefs, layer: int, line: int) -> int:
    """Work out what one strip tells its cells, by the forward-backward algorithm."""
    chain = beliefs.chain
    length = beliefs.height if layer else beliefs.width
    first, step = (line, SIDE) if layer else (SIDE * line, 1)
    for at in range(0, _HEARD, NARROW):
        store(chain, at, every_narrow(0.0))
    for pair in range(_PAIRS):
        store(chain, _LEFT + NARROW * pair, every_narrow(1.0))
        store(chain, _RIGHT + _LINK * length + NARROW * pair, every_narrow(1.0))
    scale = 1.0
    for place in range(length):
        news = _heard(beliefs, layer, first + step * place)
        scale *= total(news)
        store(chain, _HEARD + WINDOWS * place, scaled(news, 1 / total(news)))
        for window in range(WINDOWS):
            source = _LEFT + _LINK * place + NARROW * (window & 3)
            target = _LEFT + _LINK * (place + 1) + NARROW * (window >> 1)
            heard = chain[_HEARD + WINDOWS * place + window]
            _carry(beliefs, source, target, _weight(beliefs, layer, place, window), heard)
    kinds = _kinds_without(beliefs, SIDE * layer + line)
    for place in range(length - 1, -1, -1):
        told = WINDOWS * (CELLS * layer + first + step * place)
        for window in range(WINDOWS):
            source = _RIGHT + _LINK * (place + 1) + NARROW * (window >> 1)
            before = _LINK * place + NARROW * (window & 3)
            weight = _weight(beliefs, layer, place, window)
            _carry(beliefs, source, _RIGHT + before, weight, chain[_HEARD + WINDOWS * place + window])
            around = times(load_narrow(chain, _LEFT + before), load_narrow(chain, source))
            beliefs.messages[told + window] = total(times(times(around, weight), kinds))
        store(beliefs.messages, told, _normalised(load_narrow(beliefs.messages, told)))
    support = every_narrow(0.0)
    for pair in range(_PAIRS):
        support = plus(support, load_narrow(chain, _RIGHT + NARROW * pair))
    store(beliefs.support, NARROW * (SIDE * layer + line), _normalised(support))
    beliefs.scales[SIDE * layer + line] = scale * total(support)
    return 0


@inline
def propagate(beliefs: Beliefs, known: Array, rounds: int) -> None:
    """Bring the beliefs up to date with what is known. They go on from where they were."""
    for row in range(beliefs.height):
        for cell in range(SIDE * row, SIDE * row + beliefs.width):
            beliefs.fits[cell] = _fits(known, cell, 0)
            beliefs.fits[CELLS + cell] = _fits(known, cell, 1)
    for _ in range(rounds):
        for layer in range(2):
            for line in range(beliefs.width if layer else beliefs.height):
                _pass_along(beliefs, layer, line)


@inline
def write_odds(beliefs: Beliefs, cell: int, fits: int, odds: Array, at: int) -> None:
    """The chance of each of a cell's FACTS, if its windows are among `fits`. ANY keeps their whole weight."""
    for part in range(0, FACTS, NARROW):
        sums = every_narrow(0.0)
        pairs = fits
        while pairs:
            pair, pairs = lowest(pairs), without_lowest(pairs)
            across = beliefs.messages[WINDOWS * cell + (pair >> NOTCHES)]
            down = beliefs.messages[WINDOWS * (CELLS + cell) + (pair & 7)]
            sums = plus_scaled(sums, load_narrow(beliefs.facts, FACTS * pair + part), across * down)
        store(odds, at + part, sums)
    whole = odds[at + ANY]
    for fact in range(ANY):
        odds[at + fact] /= whole


@compiled_brief
def believe(beliefs: Beliefs, known: Int64s, cells: int, odds: Float32s) -> None:
    """Complete what is `known`, and write every cell's odds."""
    deduce(known, cells)
    propagate(beliefs, known, ROUNDS)
    while cells:
        cell, cells = lowest(cells), without_lowest(cells)
        write_odds(beliefs, cell, beliefs.fits[cell], odds, FACTS * cell)
