"""Where compiled code is kept between runs: a file for each function, signature and processor.

Numba's own cache stamps a function with its own file alone, so a change in a helper from another module goes
unnoticed (numba#1833). It also numbers its files, so two processes can give one file to two signatures.
Here a file is named after everything that decides what is in it.
"""

import contextlib
import hashlib
import inspect
import logging
import os
import pickle
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, serialize

from ..version import __version__

_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "ENABLE_AVX", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")
_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

logger = logging.getLogger("stayalive_solver")


@cache
def _read(module: Path) -> tuple[bytes, list[Path]]:
    """A module's digest, and the modules of this package that it imports."""
    code, imported = module.read_bytes(), []
    for dots, name, members in _IMPORT.findall(code.decode(errors="replace")):
        source = module.parents[len(dots) - 1].joinpath(*name.split("."))
        if source.is_dir():
            imported += [source / f"{member}.py" for member in re.findall(r"\w+", members)]
        else:
            imported.append(source.with_suffix(".py"))
    return hashlib.sha256(code).digest(), [path for path in imported if path.exists()]


def sources_of(module: Path) -> list[Path]:
    """A module and all that it imports from this package, directly or not."""
    found = [module]
    for source in found:
        found += [path for path in dict.fromkeys(_read(source)[1]) if path not in found]
    return found


@cache
def folder() -> Path | None:
    """The cache folder, or None if it cannot be written: then each process compiles (numba#5566)."""
    named = (os.environ.get(name) for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"))
    try:
        path = Path(next(filter(None, named), Path("~/.cache"))).expanduser()
        path = path / "stayalive-solver" / __version__
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except (OSError, RuntimeError):
        return None
    return path


@cache
def _announce_compiling() -> None:
    if folder():
        logger.info("Compiling for this machine. Later runs start at once.")
    else:
        logger.info("Compiling for this machine. Set NUMBA_CACHE_DIR to a writable folder to do it once.")


class Cache(caching.NullCache):
    """A function's cache. It only saves time, so a damaged or full one is never an error."""

    def __init__(self, function: Callable[..., Any]) -> None:
        module = Path(inspect.getfile(sys.modules[function.__module__]))
        self._name = f"{module.stem}.{function.__name__}"
        self._sources = [_read(source)[0] for source in sources_of(module)]

    def _file(self, signature: Any, codegen: Any) -> Path | None:
        settings = [getattr(numba.config, name, None) for name in _SETTINGS]
        facts = sys.version, numba.__version__, settings, codegen.magic_tuple(), signature, self._sources
        digest, parent = hashlib.sha256(repr(facts).encode()).hexdigest()[:24], folder()
        return parent and parent / f"{self._name}.{digest}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with contextlib.suppress(Exception):
            if file := self._file(signature, context.codegen()):
                return compiler.CompileResult._rebuild(context, *pickle.loads(file.read_bytes()))
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if file := self._file(signature, result.codegen):
            draft = file.with_suffix(f".{os.urandom(4).hex()}.tmp")
            with contextlib.suppress(OSError):
                try:
                    draft.write_bytes(serialize.dumps(result._reduce()))
                    draft.replace(file)
                finally:
                    draft.unlink(missing_ok=True)
