"""The Markov chain that draws hole patterns. `sampling.py` sets it up."""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Int64Rows, Int64s, compiled, inline
from ..rules.bits import count, lowest, next_subset, random_below, without_lowest
from ..rules.layout import SIDE, SLIDERS

_FIRST_SWEEPS, _SWEEPS_APART = 40, 4
"""A sweep draws every strip once. The tests compare these samples with plain enumeration."""
_SLOTS, _FINE = SIDE + 2, 2**30


class Chain(NamedTuple):
    """A strip is a word with a bit for each slot that is a hole. They are numbered as sliders are."""

    strips: Int64s
    holes: Int64s  # by strip: the slots that must be holes
    free: Int64s  # those that may be either
    clashes: Int64Rows  # by a strip's slot and by another strip: the slots there that a hole rules out
    weights: Annotated[Array, np.float64, 2]  # by layer and pattern
    generator: Int64s


@inline
def _draw_strip(chain: Chain, strip: int) -> None:
    free = left = chain.free[strip]
    while left:
        slot, left = lowest(left), without_lowest(left)
        for other in range(SLIDERS):
            if chain.clashes[_SLOTS * strip + slot, other] & chain.strips[other]:
                free &= ~(1 << slot)
    whole, more = 0.0, free
    for _ in range(1 << count(free)):
        weight = chain.weights[strip // SIDE, chain.holes[strip] | more]
        whole += weight
        if random_below(chain.generator, _FINE) * whole < weight * _FINE:
            chain.strips[strip] = chain.holes[strip] | more
        more = next_subset(more, free)


@compiled
def run_chain(chain: Chain, samples: Int64Rows) -> None:
    for sample in range(len(samples)):
        for _ in range(_SWEEPS_APART if sample else _FIRST_SWEEPS):
            for strip in range(SLIDERS):
                _draw_strip(chain, strip)
        for strip in range(SLIDERS):
            samples[sample, strip] = chain.strips[strip]
