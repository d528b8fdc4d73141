"""Turns a module's kernels into object code. It is the only file that imports Numba.

Numba types each function and writes its LLVM code, and llvmlite optimises the whole module once. Numba's
public `njit` would optimise each helper on its own and again in every caller, which takes twice as long. So
this file uses private parts of Numba, all of which it imports from `numba.core`.
"""

import gc
import operator
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, codegen, compiler, imputils, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model

from . import boundary, jit
from .llvm import machine_for

_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _Unoptimised(codegen.JITCodeLibrary):
    """A function's LLVM code, as written. It names the helpers that it calls, but does not hold them."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


def _unsigned(index: Any) -> Any:
    """Numba tests every signed index, in case it counts from the end. In compiled code here, none does."""
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types(list(map(_unsigned, index)))
    return types.uint64 if isinstance(index, types.Integer) else index


class _Typing:
    """Numba's typing context, with unsigned indices and a memo. By itself it tries every overload anew."""

    def __init__(self) -> None:
        self._known: dict[Any, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(cpu_target.typing_context, name)

    def resolve_function_type(self, function: Any, kinds: Any, named: Any) -> Any:
        if function is operator.getitem and isinstance(kinds[0], types.Array):
            kinds = kinds[0], _unsigned(kinds[1])
        call = function, *kinds, *dict(named).items()
        if self._known.get(call) is None:
            self._known[call] = cpu_target.typing_context.resolve_function_type(function, kinds, named)
        return self._known[call]

    def resolve_setitem(self, array: Any, index: Any, value: Any) -> Any:
        return cpu_target.typing_context.resolve_setitem(array, _unsigned(index), value)


_TYPING = _Typing()


class _Pipeline(compiler.CompilerBase):
    """Leaves out the passes for what is never used here, such as closures and array expressions."""

    def define_pipelines(self) -> list[PassManager]:
        self.state.typingctx = _TYPING
        manager = PassManager("stayalive")
        for step in _PASSES:
            manager.add_pass(step)
        manager.finalize()
        return [manager]


_under_way: dict[Callable[..., Any], tuple[Any, ...]] = {}
"""The functions being translated, with their arguments' types. A call of one of these is a recursion."""


@cache
def _translate(function: Callable[..., Any], kinds: tuple[Any, ...], is_inlined: bool) -> Any:
    """Compile a function for these types of argument, as far as LLVM code."""
    flags, context = compiler.Flags(), cpu_target.target_context
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", is_inlined
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    library, _under_way[function] = _Unoptimised(context.codegen(), function.__qualname__), kinds
    try:
        return compiler.compile_extra(
            cpu_target.typing_context, context, function, kinds, None, flags, {}, library, _Pipeline
        )
    finally:
        del _under_way[function]


def _libraries_of(translated: Any) -> list[Any]:
    """Its own and those below it. Each comes after a caller, or the linker would drop it as unused."""
    return [translated.library, *dict.fromkeys(translated.library._linking_libraries)]


def _declare(
    called: Callable[..., Any], signature_for: Callable[..., Any], lower: Callable[..., Any]
) -> None:
    """Teach Numba how to type a call of a function, and what code to write for it."""

    class Call(templates.AbstractTemplate):
        key = called

        def generic(self, kinds: tuple[Any, ...], _: Any) -> Any:
            return signature_for(tuple(map(types.unliteral, kinds)))

    templates.infer_global(called, types.Function(Call))
    lower_builtin(called, types.VarArg(types.Any))(lower)


def _declare_helper(called: Callable[..., Any], source: Callable[..., Any], is_inlined: bool) -> None:
    def signature_for(kinds: tuple[Any, ...]) -> Any:
        if source in _under_way:
            if source is not next(reversed(_under_way)):
                raise TypeError(f"{source.__name__} may call itself only directly, and not through a helper")
            return types.int64(*_under_way[source])
        return _translate(source, kinds, is_inlined).signature

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        callee = builder.function
        if source not in _under_way:
            translated = _translate(source, signature.args, is_inlined)
            context.add_linking_libs(_libraries_of(translated))
            callee = context.declare_function(builder.module, translated.fndesc)
        status, result = context.call_conv.call_function(
            builder, callee, signature.return_type, signature.args, values
        )
        if context.enable_boundscheck:  # Nothing else raises an error.
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
        return imputils.fix_returning_optional(context, builder, signature, status, result)

    _declare(called, signature_for, lower)


class _Vector(types.Type):
    """A value that only primitives look into."""

    def __init__(self, held: ir.Type) -> None:
        self.held = held
        super().__init__(name=f"Vector{held.count}{held.element}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, kind.held)


class _Memory:
    """As `jit.Memory` describes."""

    def __init__(self, context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> None:
        self._context, self._builder = context, builder
        self._array = context.make_array(kind)(context, builder, value)
        self.item_bits: int = kind.dtype.bitwidth

    def pointer(self, index: ir.Value, items: int = 1) -> ir.Value:
        if self._context.enable_boundscheck:
            for end in (index, self._builder.add(index, jit.WORD(items - 1))):
                cgutils.do_boundscheck(self._context, self._builder, end, self._array.nitems)
        return self._builder.gep(self._array.data, [index])


def _declare_primitive(called: Callable[..., Any], emit: Callable[..., Any], result: ir.Type) -> None:
    def signature_for(kinds: tuple[Any, ...]) -> Any:
        plain = {
            jit.WORD: types.int64,
            jit.BOOLEAN: types.boolean,
            jit.REAL: types.float64,
            jit.VOID: types.void,
        }
        returned = (
            kinds[0] if result is jit.LIKE_FIRST else plain[result] if result in plain else _Vector(result)
        )
        return returned(*(types.int64 if isinstance(kind, types.Integer) else kind for kind in kinds))

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        arguments = [
            _Memory(context, builder, kind, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        emitted = emit(builder, *arguments)
        return context.get_dummy_value() if result == jit.VOID else emitted

    _declare(called, signature_for, lower)


def _declare_all() -> None:
    while jit.DECLARED:
        declared = jit.DECLARED.pop()
        if isinstance(declared, jit.Helper):
            _declare_helper(*declared)
        else:
            _declare_primitive(*declared)
    cpu_target.target_context.refresh()


def njit(function: Callable[..., Any]) -> Any:
    """For tests and tuning scripts: Numba's own `njit`, of a function that calls the package's helpers."""
    _declare_all()
    return numba.njit(function)


def _type_of(kind: boundary.Kind) -> Any:
    if isinstance(kind, boundary.TupleKind):
        return types.BaseTuple.from_types(list(map(_type_of, kind.members.values())), kind.named)
    if isinstance(kind, boundary.ArrayKind):
        element = numba.from_dtype(kind.dtype)
        return types.Array(element, kind.dimensions, "C") if kind.dimensions else element
    return types.boolean if kind is bool else types.int64


def _from_wrapper(context: Any, builder: ir.IRBuilder, kind: Any, value: Any) -> ir.Value:
    """One of a wrapper's arguments, as Numba holds a value of this type."""
    if isinstance(kind, types.BaseTuple):
        members = [_from_wrapper(context, builder, *pair) for pair in zip(kind, value, strict=True)]
        return context.make_tuple(builder, kind, members)
    if isinstance(kind, types.Record):
        return builder.inttoptr(value.address, context.get_value_type(kind))
    if not isinstance(kind, types.Array):
        return value
    array = context.make_array(kind)(context, builder)
    size = jit.WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [size] if kind.ndim == 1 else [builder.mul(size, value.shape[1]), size]
    data = builder.inttoptr(value.address, array.data.type)
    context.populate_array(array, data=data, shape=value.shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()


def _for_wrapper(context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> Any:
    """A kernel's result, as `Wrapper.finish` takes it."""
    if isinstance(kind, types.BaseTuple):
        members = (builder.extract_value(value, place) for place in range(len(kind)))
        return [_for_wrapper(context, builder, *pair) for pair in zip(kind, members, strict=True)]
    if isinstance(kind, types.NoneType):
        return None
    return value if isinstance(kind, types.Boolean) else context.cast(builder, value, kind, types.int64)


def _add_wrapper(module: ir.Module, kernel: jit.Kernel) -> list[Any]:
    """Returns the libraries that the wrapper needs."""
    context, kinds = cpu_target.target_context, tuple(_type_of(boundary.parameters_of(kernel.source)))
    translated, wrapper = _translate(kernel.source, kinds, False), boundary.Wrapper(module, *kernel)
    builder, returned = wrapper.builder, translated.signature.return_type
    values = [_from_wrapper(context, builder, *pair) for pair in zip(kinds, wrapper.arguments, strict=True)]
    callee = context.declare_function(module, translated.fndesc)
    status, result = context.call_conv.call_function(builder, callee, returned, kinds, values)
    wrapper.finish(status.is_error, _for_wrapper(context, builder, returned, result))
    return _libraries_of(translated)


def optimised_module(name: str, machine: binding.TargetMachine) -> binding.ModuleRef:
    """The LLVM code of a module's kernels and their wrappers, with all the helpers below them."""
    import_module(name)
    _declare_all()
    wrappers = cpu_target.target_context.create_module(name)
    libraries = [library for kernel in jit.KERNELS[name] for library in _add_wrapper(wrappers, kernel)]
    module = binding.parse_assembly(str(wrappers))
    for library in dict.fromkeys(libraries):
        module.link_in(library._get_module_for_linking(), preserve=True)
    exported = {boundary.symbol_of(kernel.source) for kernel in jit.KERNELS[name]}
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name not in exported:
            symbol.linkage = "internal"
    options = binding.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization, options.slp_vectorization = True, False
    passes = binding.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return module


def compile_module(name: str, instructions: str) -> bytes:
    gc.disable()  # The compiler makes millions of objects that all stay alive, so collecting only costs time.
    machine = machine_for(instructions)
    module = optimised_module(name, machine)
    for symbol in (*module.functions, *module.global_variables):
        # A process without Numba would crash on linking this.
        if symbol.is_declaration and not symbol.name.startswith(("llvm.", "Py", *jit.SYSTEM_FUNCTIONS)):
            raise LookupError(f"the code calls {symbol.name}, which only Numba's own library has")
    return machine.emit_object(module)
