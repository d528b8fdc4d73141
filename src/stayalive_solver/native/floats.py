"""Runs of 8 or of 64 single-precision floats, held in vector registers.

LLVM may not reorder a loop over floats, so it would not vectorise a sum by itself. An operation gives a run
as long as its first argument.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir

from .jit import LIKE_FIRST, REAL, VOID, WORD, Memory, primitive
from .llvm import call_external

Floats: TypeAlias = Any

NARROW, WIDE = 8, 64
_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)


def _address(builder: ir.IRBuilder, memory: Memory, index: ir.Value, kind: ir.VectorType) -> ir.Value:
    return builder.bitcast(memory.pointer(index, kind.count), kind.as_pointer())


def _repeated(builder: ir.IRBuilder, value: ir.Value, kind: ir.VectorType) -> ir.Value:
    single = value if value.type == _FLOAT else builder.fptrunc(value, _FLOAT)
    first = builder.insert_element(kind(None), single, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, kind.count)(None))


def _makers(length: int) -> tuple[Callable[..., Floats], Callable[..., Floats]]:
    kind = ir.VectorType(_FLOAT, length)

    @primitive(kind)
    def load(builder: ir.IRBuilder, memory: Memory, index: ir.Value) -> ir.Value:
        return builder.load(_address(builder, memory, index, kind), align=4)

    @primitive(kind)
    def every(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
        return _repeated(builder, value, kind)

    return load, every


load_narrow, every_narrow = _makers(NARROW)
load_wide, every_wide = _makers(WIDE)


@primitive(VOID)
def store(builder: ir.IRBuilder, memory: Memory, index: ir.Value, floats: ir.Value) -> None:
    builder.store(floats, _address(builder, memory, index, floats.type), align=4)


@primitive(LIKE_FIRST)
def plus(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    return builder.fadd(left, right)


@primitive(LIKE_FIRST)
def times(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    return builder.fmul(left, right)


@primitive(LIKE_FIRST)
def scaled(builder: ir.IRBuilder, floats: ir.Value, factor: ir.Value) -> ir.Value:
    return builder.fmul(floats, _repeated(builder, factor, floats.type))


@primitive(LIKE_FIRST)
def plus_scaled(builder: ir.IRBuilder, base: ir.Value, floats: ir.Value, factor: ir.Value) -> ir.Value:
    factors = _repeated(builder, factor, base.type)
    return call_external(builder, f"llvm.fmuladd.v{base.type.count}f32", base.type, floats, factors, base)


@primitive(LIKE_FIRST)
def maximum(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@primitive(LIKE_FIRST)
def only(builder: ir.IRBuilder, floats: ir.Value, places: ir.Value) -> ir.Value:
    """The floats whose bits are set in `places`, and 0 for the others."""
    length = floats.type.count
    bits = places if length == WORD.width else builder.trunc(places, ir.IntType(length))
    chosen = builder.bitcast(bits, ir.VectorType(ir.IntType(1), length))
    return builder.select(chosen, floats, floats.type(None))


@primitive(WORD)
def above(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    """A bit for each place at which the first run has the larger float."""
    bits = builder.bitcast(builder.fcmp_ordered(">", left, right), ir.IntType(left.type.count))
    return bits if bits.type == WORD else builder.zext(bits, WORD)


@primitive(REAL)
def total(builder: ir.IRBuilder, floats: ir.Value) -> ir.Value:
    """It adds halves in a fixed order, so the sum does not depend on the width of the registers."""
    while (half := floats.type.count // 2) >= 1:
        order = ir.VectorType(_INDEX, half)
        low = builder.shuffle_vector(floats, floats, order(list(range(half))))
        high = builder.shuffle_vector(floats, floats, order(list(range(half, 2 * half))))
        floats = builder.fadd(low, high)
    return builder.fpext(builder.extract_element(floats, _INDEX(0)), REAL)
