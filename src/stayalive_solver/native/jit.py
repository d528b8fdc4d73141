"""The decorators and the type annotations of compiled code.

Nothing here imports Numba. The decorators only list their functions, and `compiler.py` reads the list when
object code is missing. Compiled code allocates nothing and counts no references: Python owns every array.
"""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, NamedTuple, Protocol, TypeAlias, TypeVar, cast

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from . import loader
from .cache import digest_of

Array: TypeAlias = NDArray[Any]
"""Where Python passes one in, it is `Annotated` with its dtype, and with its dimensions if it has several."""
Record: TypeAlias = Any
"""One element of a structured array, which compiled code reads and writes in place. Likewise `Annotated`."""

Int64s: TypeAlias = Annotated[Array, np.int64]
Int64Rows: TypeAlias = Annotated[Array, np.int64, 2]
Int32s: TypeAlias = Annotated[Array, np.int32]
UInt32s: TypeAlias = Annotated[Array, np.uint32]
UInt16s: TypeAlias = Annotated[Array, np.uint16]
UInt8s: TypeAlias = Annotated[Array, np.uint8]
Float32s: TypeAlias = Annotated[Array, np.float32]
Bools: TypeAlias = Annotated[Array, np.bool_]

WORD, BOOLEAN, REAL, VOID = ir.IntType(64), ir.IntType(1), ir.DoubleType(), ir.VoidType()
LIKE_FIRST = None
"""The result of a primitive that gives what its first argument is."""
YIELD = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
SYSTEM_FUNCTIONS = ("exp", "log", "sqrt", YIELD)
"""All that compiled code may call, beside CPython and what LLVM provides."""

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Helper(NamedTuple):
    """A function that compiled code may call, by the name that it has in `called`."""

    called: Callable[..., Any]
    source: Callable[..., Any]
    is_inlined: bool


class Primitive(NamedTuple):
    """An operation for which `emit` writes LLVM code, of the type `result`."""

    called: Callable[..., Any]
    emit: Callable[..., Any]
    result: ir.Type


class Kernel(NamedTuple):
    """A compiled function that Python calls."""

    source: Callable[..., Any]
    releases_gil: bool


DECLARED: list[Helper | Primitive] = []
KERNELS: dict[str, list[Kernel]] = {}
"""By the name of their module, all of whose kernels are compiled together."""


def _kernel(source: _Function, releases_gil: bool) -> _Function:
    KERNELS.setdefault(source.__module__, []).append(Kernel(source, releases_gil))
    digest_of(source.__module__)  # The source is read now, since it may be edited before the first call.
    native: Callable[..., Any] | None = None

    @wraps(source)
    def call(*arguments: Any) -> Any:
        nonlocal native
        if native is None:
            native = loader.load(source)
        return native(*arguments)

    DECLARED.append(Helper(call, source, is_inlined=False))
    return cast(_Function, call)


def compiled(function: _Function) -> _Function:
    """A kernel: Python calls it with positional arguments of the annotated types. Other threads may run."""
    return _kernel(function, releases_gil=True)


def compiled_brief(function: _Function) -> _Function:
    """A kernel that ends within microseconds. It keeps the GIL, since getting that back can take longer."""
    return _kernel(function, releases_gil=False)


def inline(function: _Function) -> _Function:
    """A helper that is copied into the compiled code that calls it. To Python it stays a plain function."""
    DECLARED.append(Helper(function, function, is_inlined=True))
    return function


def subroutine(function: _Function) -> _Function:
    """A helper that is too large to copy into each caller, or that calls itself. It returns an integer."""
    DECLARED.append(Helper(function, function, is_inlined=False))
    return function


class Memory(Protocol):
    """A flat array, as a primitive sees it."""

    item_bits: int

    def pointer(self, index: ir.Value, items: int = 1) -> ir.Value:
        """The address of `items` elements from `index`. It is checked if bounds checks are on."""


def primitive(result: ir.Type) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Define an operation by the LLVM code that `emit(builder, *arguments)` writes.

    Callers leave `builder` out. Integers arrive as 64-bit values, and arrays as `Memory`.
    """

    def declare(emit: Callable[..., Any]) -> Callable[..., Any]:
        def called(*_: Any) -> Any:
            raise TypeError(f"{emit.__name__} can be called only from compiled code")

        DECLARED.append(Primitive(called, emit, result))
        return called

    return declare
