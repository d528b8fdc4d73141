"""The Markov chain that draws hole patterns. `sampling.py` states its prior, and sets it up."""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Int64Rows, Int64s, compiled, inline
from ..rules.bits import lowest, random_below, without_lowest
from ..rules.layout import SIDE, SLIDERS

_FIRST_SWEEPS, _SWEEPS_APART = 40, 4
"""A sweep draws every strip once. The tests compare these samples with plain enumeration."""
SLOTS, _FINE = SIDE + 2, 2**20


class Chain(NamedTuple):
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
def _has_safe_cell(chain: Chain, strip: int, pattern: int) -> bool:
    solid = chain.slots[strip] & ~pattern
    return solid & solid >> 1 & solid >> 2 != 0


@inline
def _draw_strip(chain: Chain, strip: int, weight: float) -> None:
    free = left = chain.free[strip]
    while left:
        slot, left = lowest(left), without_lowest(left)
        for other in range(SLIDERS):
            if chain.clashes[SLOTS * strip + slot, other] & chain.strips[other]:
                free &= ~(1 << slot)
    while True:  # This is rejection sampling, from patterns that are all equally likely.
        pattern = chain.holes[strip] | free & random_below(chain.generator, 1 << SLOTS)
        if not _has_safe_cell(chain, strip, pattern) or random_below(chain.generator, _FINE) < weight * _FINE:
            chain.strips[strip] = pattern
            return


@inline
def _sweep(chain: Chain) -> None:
    safe = 0
    for strip in range(SLIDERS):
        safe += _has_safe_cell(chain, strip, chain.strips[strip])
    luck, chosen = random_below(chain.generator, _FINE), 0
    while chosen + 1 < len(chain.weights) and chain.odds[safe, chosen] * _FINE <= luck:
        chosen += 1
    for strip in range(SLIDERS):
        _draw_strip(chain, strip, chain.weights[chosen])


@compiled
def run_chain(chain: Chain, samples: Int64Rows) -> None:
    for sample in range(len(samples)):
        for _ in range(_SWEEPS_APART if sample else _FIRST_SWEEPS):
            _sweep(chain)
        for strip in range(SLIDERS):
            samples[sample, strip] = chain.strips[strip]
