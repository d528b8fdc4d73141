"""Draws boards that fit some looks, by Gibbs sampling.

Given all the other strips, each slot of one strip must be a hole, must be solid, or is free. So a strip is
drawn afresh in one step, and so is each in turn. The chain starts from the board with the fewest holes, and
can always get back there, so it reaches every board that fits.

The prior: a pattern with three solid slots running has some weight, and every other has the weight 1. Three
such slots make a cell that can never open, which a toy's maker may well avoid. That weight is one of
`SAFE_WEIGHTS`, all equally likely, and the chain draws it too. So the looks decide how wary it is.
"""

import numpy as np

from ..native.jit import Array
from ..notation.evidence import Evidence
from ..notation.observations import Slot
from ..rules.layout import SIDE, SLIDERS
from ..rules.states import signed
from .gibbs import SLOTS, Chain, run_chain

SAFE_WEIGHTS = (1, 1 / 4, 1 / 16, 1 / 64)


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
    clashes, weights = np.zeros((SLIDERS * SLOTS, SLIDERS), np.int64), np.array(SAFE_WEIGHTS, np.float64)
    odds = weights ** np.arange(SLIDERS + 1)[:, None]
    for layer, patterns in enumerate(evidence.given):
        slots[SIDE * layer :][: len(patterns)] = (1 << len(patterns[0])) - 1
        odds /= [_total_weight(len(patterns[0]), weight) ** len(patterns) for weight in SAFE_WEIGHTS]
    for words, known in ((holes, evidence.holes), (solids, evidence.solids)):
        for slot in known:
            words[_strip_of(slot)] |= 1 << slot[2]
    for pair in evidence.closed:
        for slot, other in (pair, pair[::-1]):
            clashes[SLOTS * _strip_of(slot) + slot[2], _strip_of(other)] |= 1 << other[2]
    odds = odds.cumsum(axis=1) / odds.sum(axis=1, keepdims=True)
    generator, samples = np.array([signed(seed << 32)], np.int64), np.empty((count, SLIDERS), np.int64)
    free = slots & ~holes & ~solids
    run_chain(Chain(holes.copy(), slots, holes, free, clashes, weights, odds, generator), samples)
    return samples
