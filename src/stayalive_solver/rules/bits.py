"""Operations on 64-bit words.

Every word is a signed `int64`, bitboards included, because Numba turns a mix of `uint64` and `int64`
into a float (numba#9927). Whatever must ignore the sign, or may overflow, is a primitive here.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir

from ..native.jit import WORD, Array, Memory, inline, primitive

_GOLDEN_RATIO = 0x9E3779B97F4A7C15 - (1 << 64)

as_word = cast(Callable[[Any], int], np.int64)
"""In compiled code, makes a signed word of a narrow or an unsigned integer."""


@primitive(WORD)
def count(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    return builder.ctpop(word)


@primitive(WORD)
def lowest(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    """The number of the lowest set bit, or 64."""
    return builder.cttz(word, ir.IntType(1)(0))


@primitive(WORD)
def without_lowest(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    return builder.and_(word, builder.sub(word, WORD(1)))


@primitive(WORD)
def next_subset(builder: ir.IRBuilder, subset: ir.Value, whole: ir.Value) -> ir.Value:
    """Count down through the subsets of `whole`, ending at 0."""
    return builder.and_(builder.sub(subset, WORD(1)), whole)


@primitive(WORD)
def shift_right(builder: ir.IRBuilder, word: ir.Value, places: ir.Value) -> ir.Value:
    return builder.lshr(word, places)


@primitive(WORD)
def wrapping_product(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    return builder.mul(left, right)


@primitive(WORD)
def weighted_sum(builder: ir.IRBuilder, terms: ir.Value, weights: ir.Value | Memory) -> ir.Value:
    """Of a tuple of words, with a tuple or an array of weights.

    LLVM would not unroll a loop over a long tuple, but jump through a table at each step.
    """
    total = WORD(0)
    for place in range(terms.type.count):
        if isinstance(weights, ir.Value):
            weight = builder.extract_value(weights, place)
        else:
            weight = builder.load(weights.pointer(WORD(place)))
        total = builder.add(total, builder.mul(builder.extract_value(terms, place), weight))
    return total


@inline
def mix(seed: int, word: int) -> int:
    """Fold a word into a hash. All bits of the result are usable."""
    product = wrapping_product(seed ^ word ^ shift_right(word, 29), _GOLDEN_RATIO)
    return product ^ shift_right(product, 32)


@inline
def random_below(generator: Array, bound: int) -> int:
    """A random number under a small bound. `generator` is one word: a counter that gets hashed."""
    generator[0] += 1
    return (shift_right(mix(mix(0, generator[0]), 0), 33) * bound) >> 31


@inline
def insert_sorted(items: Array, size: int, item: int) -> None:
    """Add an item to the first `size` of an array, which are sorted lowest first.

    The searches order their moves this way, with a score in an item's high bits and the move in its low ones.
    """
    while size and items[size - 1] > item:
        items[size] = items[size - 1]
        size -= 1
    items[size] = item
