"""64 bytes held in vector registers.

`Lanes` is LLVM's `<64 x i8>`, which it lowers to AVX-512, AVX2, SSE or NEON as the machine allows.
Operations treat it as unsigned bytes, or as 32 little-endian *pairs* of bytes where their names say so.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir

from .jit import VOID, WORD, Memory, primitive
from .llvm import call_external

Lanes: TypeAlias = Any
WIDTH = 64
WORDS = WIDTH // 8
PAIRS = WIDTH // 2

_INDEX = ir.IntType(32)
_BYTES = ir.VectorType(ir.IntType(8), WIDTH)
_PAIRS = ir.VectorType(ir.IntType(16), WIDTH // 2)
_QUADS = ir.VectorType(_INDEX, WIDTH // 4)
_WORDS = ir.VectorType(WORD, WORDS)


def _shuffle(builder: ir.IRBuilder, first: ir.Value, second: ir.Value, order: Sequence[int]) -> ir.Value:
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(order))(list(order)))


def _splat(builder: ir.IRBuilder, value: ir.Value, kind: ir.VectorType) -> ir.Value:
    one = builder.insert_element(kind(ir.Undefined), builder.trunc(value, kind.element), _INDEX(0))
    return _shuffle(builder, one, one, [0] * kind.count)


def _as_vector(builder: ir.IRBuilder, memory: Memory, index: ir.Value, kind: ir.VectorType) -> ir.Value:
    return builder.bitcast(memory.pointer(index, 8 * WIDTH // memory.item_bits), kind.as_pointer())


@primitive(_BYTES)
def load(builder: ir.IRBuilder, words: Memory, index: ir.Value) -> ir.Value:
    return builder.bitcast(builder.load(_as_vector(builder, words, index, _WORDS), align=2), _BYTES)


@primitive(VOID)
def store(builder: ir.IRBuilder, words: Memory, index: ir.Value, lanes: ir.Value) -> None:
    builder.store(builder.bitcast(lanes, _WORDS), _as_vector(builder, words, index, _WORDS), align=2)


@primitive(_BYTES)
def every_byte(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    return _splat(builder, value, _BYTES)


@primitive(_BYTES)
def every_word(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    return builder.bitcast(_splat(builder, value, _WORDS), _BYTES)


@primitive(_BYTES)
def every_pair(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    return builder.bitcast(_splat(builder, value, _PAIRS), _BYTES)


@primitive(_BYTES)
def chosen_pairs(builder: ir.IRBuilder, places: ir.Value, value: ir.Value) -> ir.Value:
    """A value in the pairs whose bits are set in `places`, and 0 in the others."""
    chosen = builder.bitcast(builder.trunc(places, ir.IntType(PAIRS)), ir.VectorType(ir.IntType(1), PAIRS))
    return builder.bitcast(builder.select(chosen, _splat(builder, value, _PAIRS), _PAIRS(None)), _BYTES)


@primitive(WORD)
def empty_pairs(builder: ir.IRBuilder, lanes: ir.Value) -> ir.Value:
    """A bit for each pair that is 0."""
    is_empty = builder.icmp_unsigned("==", builder.bitcast(lanes, _PAIRS), _PAIRS(None))
    return builder.zext(builder.bitcast(is_empty, ir.IntType(PAIRS)), WORD)


def _on_pairs(operate: Callable[[ir.IRBuilder, ir.Value, ir.Value], ir.Value]) -> Callable[..., Lanes]:
    @primitive(_BYTES)
    def operation(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
        left, right = builder.bitcast(left, _PAIRS), builder.bitcast(right, _PAIRS)
        return builder.bitcast(operate(builder, left, right), _BYTES)

    return operation


and_, or_, plus_pairs = (
    _on_pairs(ir.IRBuilder.and_),
    _on_pairs(ir.IRBuilder.or_),
    _on_pairs(ir.IRBuilder.add),
)
and_not = _on_pairs(lambda builder, left, right: builder.and_(left, builder.not_(right)))


def _extreme(comparison: str, kind: ir.VectorType) -> Callable[..., Lanes]:
    @primitive(_BYTES)
    def extreme(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
        left, right = builder.bitcast(left, kind), builder.bitcast(right, kind)
        chosen = builder.select(builder.icmp_unsigned(comparison, left, right), left, right)
        return builder.bitcast(chosen, _BYTES)

    return extreme


def _choice(comparison: str, kind: ir.VectorType) -> Callable[..., Lanes]:
    @primitive(_BYTES)
    def choose(
        builder: ir.IRBuilder, left: ir.Value, right: ir.Value, yes: ir.Value, no: ir.Value
    ) -> ir.Value:
        left, right, yes, no = (builder.bitcast(lanes, kind) for lanes in (left, right, yes, no))
        return builder.bitcast(
            builder.select(builder.icmp_unsigned(comparison, left, right), yes, no), _BYTES
        )

    return choose


maximum, minimum = _extreme(">", _BYTES), _extreme("<", _BYTES)
max_pairs, min_pairs = _extreme(">", _PAIRS), _extreme("<", _PAIRS)
if_equal, if_above = _choice("==", _BYTES), _choice(">", _BYTES)
if_pair_equal, if_pair_above = _choice("==", _PAIRS), _choice(">", _PAIRS)


@primitive(_BYTES)
def minus(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    return builder.sub(left, right)


@primitive(WORD)
def words_that_differ(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    """A bit for each of the eight words."""
    differs = builder.icmp_unsigned("!=", builder.bitcast(left, _WORDS), builder.bitcast(right, _WORDS))
    return builder.zext(builder.bitcast(differs, ir.IntType(WORDS)), WORD)


def constant(byte_at: Callable[[int], int]) -> Callable[[], Lanes]:
    """Define an operation that gives fixed bytes."""

    @primitive(_BYTES)
    def fixed(builder: ir.IRBuilder) -> ir.Value:
        return _BYTES([byte_at(place) for place in range(WIDTH)])

    return fixed


def arrangement(source_of: Callable[[int], int]) -> Callable[[Lanes, Lanes], Lanes]:
    """Define a shuffle. Sources count through the first argument's bytes, then the second's."""

    @primitive(_BYTES)
    def arrange(builder: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
        return _shuffle(builder, first, second, [source_of(place) for place in range(WIDTH)])

    return arrange


@primitive(WORD)
def weigh_notches(builder: ir.IRBuilder, weights: Memory, setting: ir.Value) -> ir.Value:
    """The sum of a setting's 16 notches, each times its 32-bit weight."""
    shifted = builder.lshr(_splat(builder, setting, _QUADS), _QUADS(list(range(0, 32, 2))))
    notches = builder.and_(shifted, _QUADS([3] * 16))
    terms = builder.mul(notches, builder.load(_as_vector(builder, weights, WORD(0), _QUADS), align=4))
    return builder.zext(call_external(builder, "llvm.vector.reduce.add.v16i32", _INDEX, terms), WORD)
