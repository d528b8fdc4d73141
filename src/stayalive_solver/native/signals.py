"""How compiled code hears from other threads: a stop flag, a count of work done, and locks."""

from llvmlite import ir

from .jit import BOOLEAN, VOID, WORD, YIELD, Array, Memory, inline, primitive
from .llvm import call_external

STOP, DONE = range(2)
"""The words of a `signals` array."""


@primitive(VOID)
def yield_processor(builder: ir.IRBuilder) -> None:
    """While waiting. The thread that is waited for may need this core."""
    call_external(builder, YIELD, VOID)


@primitive(WORD)
def read_shared(builder: ir.IRBuilder, words: Memory, index: ir.Value) -> ir.Value:
    """Read a word that another thread writes. A plain read could be hoisted out of its loop."""
    return builder.load_atomic(words.pointer(index), "acquire", 8)


@primitive(VOID)
def write_shared(builder: ir.IRBuilder, words: Memory, index: ir.Value, value: ir.Value) -> None:
    """A thread that reads this value also sees all that was written before it."""
    builder.store_atomic(value, words.pointer(index), "release", 8)


@primitive(WORD)
def add_shared(builder: ir.IRBuilder, words: Memory, index: ir.Value, amount: ir.Value) -> ir.Value:
    """Add to a word atomically, and return what it held."""
    return builder.atomic_rmw("add", words.pointer(index), amount, "acq_rel")


@primitive(BOOLEAN)
def replace_shared(
    builder: ir.IRBuilder, words: Memory, index: ir.Value, old: ir.Value, new: ir.Value
) -> ir.Value:
    """Write `new` only if the word holds `old`, and say whether it did."""
    return builder.extract_value(builder.cmpxchg(words.pointer(index), old, new, "acq_rel", "acquire"), 1)


@inline
def acquire(lock: Array) -> None:
    while not replace_shared(lock, 0, 0, 1):
        yield_processor()


@inline
def release(lock: Array) -> None:
    write_shared(lock, 0, 0)


@inline
def should_stop(signals: Array) -> bool:
    return read_shared(signals, STOP) != 0


@inline
def report_work(signals: Array, amount: int) -> None:
    add_shared(signals, DONE, amount)


@primitive(VOID)
def prefetch(builder: ir.IRBuilder, words: Memory, index: ir.Value) -> None:
    """Start to load a word that will soon be read."""
    address, option = builder.bitcast(words.pointer(index), ir.IntType(8).as_pointer()), ir.IntType(32)
    call_external(builder, "llvm.prefetch.p0", VOID, address, option(0), option(3), option(1))
