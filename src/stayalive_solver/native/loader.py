"""Finds a kernel's object code, has it compiled if there is none, and links it into this process."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding

from ..errors import StayAliveError
from . import cache, compiling, targets
from .boundary import as_builtin, symbol_of
from .llvm import machine_for

_linked: dict[str, binding.ExecutionEngine] = {}
"""By module. Two threads may both link one, and either copy serves."""


def _stored(module: str) -> bytes | None:
    found = (cache.read(cache.file_name(module, str(target))) for target in targets.runnable())
    return next(filter(None, found), None)


def _check_execution() -> None:
    """Without this, a process that may not make executable memory would crash at the first call."""
    try:
        binding.check_jit_execution()
    except OSError:
        raise StayAliveError(
            "this process may not make executable memory, which the solver's compiled code needs: "
            "lift the ban, such as systemd's MemoryDenyWriteExecute or SELinux's execmem"
        ) from None


def _link(code: bytes) -> binding.ExecutionEngine:
    machine = machine_for(targets.runnable()[0].instructions)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


def load(kernel: Callable[..., Any]) -> Callable[..., Any]:
    module = kernel.__module__
    if module not in _linked:
        _check_execution()
        _linked[module] = _link(_stored(module) or compiling.compile_now(module, targets.runnable()[0]))
    engine = _linked[module]
    return as_builtin(kernel, engine.get_function_address(symbol_of(kernel)), engine)
