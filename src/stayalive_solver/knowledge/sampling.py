"""Draws sets that fit what is known, by Gibbs sampling.

Given all the other strips, each slot of one strip must be a hole, must be solid, or is free. So a strip is
drawn afresh in one step, and so is each in turn. The chain starts from the set with the fewest holes, and can
always get back there, so it reaches every set that fits. It would seldom pass from one kind to another,
so each sample's kind is drawn first, by the odds that belief propagation gives it.
"""

from itertools import product

import numpy as np

from ..native.jit import Array
from ..notation.observations import Patterns
from ..rules.layout import NOTCHES, SIDE, SLIDERS
from .facts import HOLE, SAID_CLOSED, SLOTS, UNKNOWN, Knowledge, geometry_of
from .gibbs import Chain, run_chain
from .priors import Kind, pattern_weights


def sample_strips(known: Knowledge, count: int, seed: int, kind: Kind | None = None) -> Array:
    """A row for each of `count` sets that fit, with a word for each strip. A `kind` is taken as certain."""
    height, width, over, under, _ = known.geometry
    lengths = np.array(
        [width + 2] * height + [0] * (SIDE - height) + [height + 2] * width + [0] * (SIDE - width)
    )
    slots, bits = known.slots.reshape(SLIDERS, SLOTS), 1 << np.arange(SLOTS)
    holes = (slots == HOLE) @ bits
    free = (slots == UNKNOWN) @ bits & (1 << lengths) - 1
    clashes = np.zeros((SLIDERS * SLOTS, SLIDERS), np.int64)
    closed = known.kept[SAID_CLOSED]
    for slot, other in ((over[closed], under[closed]), (under[closed], over[closed])):
        np.bitwise_or.at(clashes, (slot, other // SLOTS), 1 << other % SLOTS)
    generator = np.random.default_rng(seed % 2**64)
    chances = {kind: 1.0} if kind else known.odds.kinds
    samples = []
    for each, amount in zip(chances, generator.multinomial(count, list(chances.values())), strict=True):
        samples.append(np.empty((amount, SLIDERS), np.int64))
        weights = np.stack([pattern_weights(each, width), pattern_weights(each, height)])
        run_chain(
            Chain(holes.copy(), holes, free, clashes, weights, generator.integers(2**62, size=1)), samples[-1]
        )
    return generator.permutation(np.concatenate(samples))


def patterns_of_strips(strips: list[int], height: int, width: int) -> Patterns:
    rows, columns = (
        tuple("".join("xo"[word >> slot & 1] for slot in range(cells + 2)) for word in words)
        for words, cells in ((strips[:height], width), (strips[SIDE : SIDE + width], height))
    )
    return rows, columns


def strips_as_words(strips: Array, height: int, width: int) -> Array:
    """Each row of strips as a set, in the words of `rules/certainties.py`."""
    row, column = np.indices((height, width)).reshape(2, -1)
    layers = (row, column), (SIDE + column, row)
    holes = [strips[:, strip] >> place + notch & 1 for strip, place in layers for notch in range(NOTCHES)]
    return np.stack(holes, axis=1) @ geometry_of(height, width).bits


def patterns_in(words: list[int], height: int, width: int) -> Patterns:
    """The patterns of a set that is held in such words."""
    strips = [0] * SLIDERS
    for row, column, notch in product(range(height), range(width), range(NOTCHES)):
        strips[row] |= (words[notch] >> SIDE * row + column & 1) << column + notch
        strips[SIDE + column] |= (words[NOTCHES + notch] >> SIDE * row + column & 1) << row + notch
    return patterns_of_strips(strips, height, width)
