"""Draws boards that fit some looks, by Gibbs sampling.

Given all the other strips, each slot of one strip must be a hole, must be solid, or is free. So a strip is
drawn afresh in one step, and so is each in turn. The chain starts from the board with the fewest holes, and
can always get back there, so it reaches every board that fits.

The prior: a pattern with three solid slots running has some weight, and every other has the weight 1. Three
such slots make a cell that can never open, which a toy's maker may well avoid. That weight is one of
`SAFE_WEIGHTS`, all equally likely, and the chain draws it too. So the looks decide how wary it is.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Int64Rows, Int64s, compiled, inline
from ..notation.observations import Evidence, Slot
from ..rules.bits import lowest, random_below, signed, without_lowest
from ..rules.layout import SIDE, SLIDERS

SAFE_WEIGHTS = (1, 1 / 4, 1 / 16, 1 / 64)
_FIRST_SWEEPS, _SWEEPS_APART = 40, 4
"""A sweep draws every strip once. The tests compare these samples with plain enumeration."""
_SLOTS, _FINE = SIDE + 2, 2**20


class _Chain(NamedTuple):
    """A strip is a word with a bit for each slot that is a hole. They are numbered as sliders are."""

    strips: Int64s
    slots: Int64s  # by strip, a bit for each slot that it has
    holes: Int64s  # those that must be holes
    free: Int64s  # those that may be either
    clashes: Int64Rows  # by a strip's slot and by another strip: the slots there that a hole rules out
    weights: Annotated[Array, np.float64]
    odds: Annotated[Array, np.float64, 2]  # by the strips with a safe cell: each weight's cumulative chance
    generator: Int64s


@inline
def _has_safe_cell(chain: _Chain, strip: int, pattern: int) -> bool:
    solid = chain.slots[strip] & ~pattern
    return solid & solid >> 1 & solid >> 2 != 0


@inline
def _draw_strip(chain: _Chain, strip: int, weight: float) -> None:
    free = left = chain.free[strip]
    while left:
        slot, left = lowest(left), without_lowest(left)
        for other in range(SLIDERS):
            if chain.clashes[_SLOTS * strip + slot, other] & chain.strips[other]:
                free &= ~(1 << slot)
    while True:  # This is rejection sampling, from patterns that are all equally likely.
        pattern = chain.holes[strip] | free & random_below(chain.generator, 1 << _SLOTS)
        if not _has_safe_cell(chain, strip, pattern) or random_below(chain.generator, _FINE) < weight * _FINE:
            chain.strips[strip] = pattern
            return


@inline
def _sweep(chain: _Chain) -> None:
    safe = 0
    for strip in range(SLIDERS):
        safe += _has_safe_cell(chain, strip, chain.strips[strip])
    luck, chosen = random_below(chain.generator, _FINE), 0
    while chosen + 1 < len(chain.weights) and chain.odds[safe, chosen] * _FINE <= luck:
        chosen += 1
    for strip in range(SLIDERS):
        _draw_strip(chain, strip, chain.weights[chosen])


@compiled
def _run_chain(chain: _Chain, samples: Int64Rows) -> None:
    for sample in range(len(samples)):
        for _ in range(_SWEEPS_APART if sample else _FIRST_SWEEPS):
            _sweep(chain)
        for strip in range(SLIDERS):
            samples[sample, strip] = chain.strips[strip]


def _strip_of(slot: Slot) -> int:
    return SIDE * slot[0] + slot[1]


def _total_weight(slots: int, weight: float) -> float:
    """Of all the patterns of a strip. Those without three solid slots running are a tribonacci number."""
    counts = [1, 2, 4]
    while len(counts) <= slots:
        counts.append(sum(counts[-3:]))
    return float(counts[slots] + weight * (2**slots - counts[slots]))


def sample_strips(evidence: Evidence, count: int, seed: int) -> Array:
    """A row for each of `count` boards that fit, with a word for each strip."""
    slots, holes, solids = np.zeros((3, SLIDERS), np.int64)
    clashes, weights = np.zeros((SLIDERS * _SLOTS, SLIDERS), np.int64), np.array(SAFE_WEIGHTS, np.float64)
    odds = weights ** np.arange(SLIDERS + 1)[:, None]
    for layer, patterns in enumerate(evidence.given):
        slots[SIDE * layer :][: len(patterns)] = (1 << len(patterns[0])) - 1
        odds /= [_total_weight(len(patterns[0]), weight) ** len(patterns) for weight in SAFE_WEIGHTS]
    for words, known in ((holes, evidence.holes), (solids, evidence.solids)):
        for slot in known:
            words[_strip_of(slot)] |= 1 << slot[2]
    for pair in evidence.closed:
        for slot, other in (pair, pair[::-1]):
            clashes[_SLOTS * _strip_of(slot) + slot[2], _strip_of(other)] |= 1 << other[2]
    odds = odds.cumsum(axis=1) / odds.sum(axis=1, keepdims=True)
    generator, samples = np.array([signed(seed << 32)], np.int64), np.empty((count, SLIDERS), np.int64)
    free = slots & ~holes & ~solids
    _run_chain(_Chain(holes.copy(), slots, holes, free, clashes, weights, odds, generator), samples)
    return samples
