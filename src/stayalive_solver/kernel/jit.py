"""The decorators that all compiled code uses.

Compiled code allocates nothing and counts no references: Python owns every array. An entry never calls
itself, because a cached one that does can crash the next process (numba#6061). A `subroutine` may.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeAlias, TypeVar, cast

from llvmlite import ir
from numba import config, njit, types
from numba.core import cgutils, imputils
from numba.core.typing import templates
from numba.extending import intrinsic, lower_builtin
from numpy.typing import NDArray

from ..errors import StayAliveError
from .cache import Cache
from .pipeline import Pipeline, draft, libraries_of

if config.DISABLE_JIT:  # type: ignore[attr-defined,unused-ignore]
    raise StayAliveError("the solver runs only as compiled code: unset NUMBA_DISABLE_JIT")

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One element of a NumPy structured array. Compiled code gets it as a pointer."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

WORD = ir.IntType(64)


def entry(function: _Function) -> _Function:
    """Compile a function that Python calls: on first use, cached, and running without the GIL."""
    dispatcher = njit(nogil=True, pipeline_class=Pipeline, **_OPTIONS)(function)
    dispatcher._cache = Cache(function)
    return cast(_Function, dispatcher)


def _helper(function: _Function, inlined: bool) -> _Function:
    under_way: list[Any] = []  # while it is being drafted, a call of it can only be its own

    @cache
    def drafted(kinds: tuple[Any, ...]) -> Any:
        under_way.append(kinds)
        try:
            return draft(function, kinds, inlined=inlined)
        finally:
            under_way.pop()

    class Call(templates.AbstractTemplate):
        key = function

        def generic(self, kinds: tuple[Any, ...], _: Any) -> Any:
            return (
                types.int64(*under_way[-1])
                if under_way
                else drafted(tuple(map(types.unliteral, kinds))).signature
            )

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        if under_way:
            callee = builder.function
        else:
            context.add_linking_libs(libraries_of(drafted(signature.args)))
            callee = context.declare_function(builder.module, drafted(signature.args).fndesc)
        status, result = context.call_conv.call_function(
            builder, callee, signature.return_type, signature.args, values
        )
        if context.enable_boundscheck:  # nothing else raises an error
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
        return imputils.fix_returning_optional(context, builder, signature, status, result)

    templates.infer_global(function, types.Function(Call))
    return function


def inline(function: _Function) -> _Function:
    """Compile a helper into the compiled code that calls it. To Python it stays a plain function."""
    return _helper(function, inlined=True)


def subroutine(function: _Function) -> _Function:
    """A helper that is too large to copy into each caller, or that calls itself. It returns an integer."""
    return _helper(function, inlined=False)


class Memory:
    """A flat array, as a primitive sees it."""

    def __init__(self, context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> None:
        self._context, self._builder = context, builder
        self._array = context.make_array(kind)(context, builder, value)
        self.item_bits: int = kind.dtype.bitwidth

    def pointer(self, index: ir.Value, items: int = 1) -> ir.Value:
        """The address of `items` elements from `index`, checked when Numba checks bounds."""
        if self._context.enable_boundscheck:
            for end in (index, self._builder.add(index, WORD(items - 1))):
                cgutils.do_boundscheck(self._context, self._builder, end, self._array.nitems)
        return self._builder.gep(self._array.data, [index])


def primitive(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Define an operation by the LLVM code that `emit(builder, *arguments)` writes.

    Callers leave `builder` out. Integers arrive as 64-bit values, and arrays as `Memory`.
    """

    def declare(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
            arguments = [
                Memory(context, builder, kind, value) if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            emitted = emit(builder, *arguments)
            return context.get_dummy_value() if result is types.void else emitted

        @wraps(emit)
        def type_call(_: Any, *kinds: Any) -> Any:
            widened = (types.int64 if isinstance(kind, types.Integer) else kind for kind in kinds)
            return result(*widened), generate

        return intrinsic(type_call)

    return declare
