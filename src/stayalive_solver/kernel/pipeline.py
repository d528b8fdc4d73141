"""A shorter way through Numba's compiler.

Numba optimises every helper on its own and makes machine code for it, and does both again in each caller, all
the way up. Here a helper stays a draft, and only the function that Python calls is optimised, once.
"""

import gc
from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target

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


class _Draft(codegen.JITCodeLibrary):
    """A helper's LLVM code, as it was written. It names the helpers that it calls, but does not hold them."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _Program(_Draft):
    """A function that Python calls, with all the helpers below it."""

    def finalize(self) -> None:
        for library in dict.fromkeys(self._linking_libraries):
            self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = "internal"
        made = self._codegen._module_pass_manager()
        passes, *builder = made if isinstance(made, tuple) else (made,)  # Numba 0.61 has no builder
        passes.run(self._final_module, *builder)
        self._finalize_final_module()


def libraries_of(helper: Any) -> list[Any]:
    """A drafted helper's and those below it.

    Each comes after a caller, or the linker would drop it as unused.
    """
    return [helper.library, *dict.fromkeys(helper.library._linking_libraries)]


class _Typing:
    """Numba's typing context, with a memory. Numba's own tries every overload at every call."""

    def __init__(self) -> None:
        self._known: dict[Any, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(cpu_target.typing_context, name)

    def resolve_function_type(self, function: Any, kinds: Any, named: Any) -> Any:
        call = function, *kinds, *dict(named).items()
        if self._known.get(call) is None:
            self._known[call] = cpu_target.typing_context.resolve_function_type(function, kinds, named)
        return self._known[call]


_TYPING = _Typing()


class Pipeline(compiler.CompilerBase):
    """Leaves out the passes for what is never used here, such as closures and array expressions."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        # The compiler makes millions of objects that all stay alive, so collecting only costs time.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()

    def define_pipelines(self) -> list[PassManager]:
        self.state.typingctx = _TYPING
        if self.state.library is None:
            self.state.library = _Program(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
            self.state.library.enable_object_caching()
        manager = PassManager("stayalive")
        for step in _PASSES:
            manager.add_pass(step)
        manager.finalize()
        return [manager]


def draft(function: Callable[..., Any], kinds: tuple[Any, ...], *, inlined: bool) -> Any:
    """Compile a helper for these types of argument, as far as LLVM code."""
    flags, context = compiler.Flags(), cpu_target.target_context
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", inlined
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    library = _Draft(context.codegen(), function.__qualname__)
    return compiler.compile_extra(
        cpu_target.typing_context, context, function, kinds, None, flags, {}, library, Pipeline
    )
