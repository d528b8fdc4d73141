"""Where compiled code is kept between runs.

Numba stamps a cached function with its own file alone, so a change in a helper from another module
goes unnoticed (numba#1833). Our cache folder is named after all the compiled source instead.
"""

import contextlib
import hashlib
import logging
import os
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

COMPILED_PACKAGES = ("kernel", "tables", "search")

logger = logging.getLogger("stayalive_solver")


@cache
def fingerprint() -> str:
    """A digest of everything that decides the machine code."""
    config = numba.config
    settings = (sys.version, numba.__version__, config.BOUNDSCHECK, config.CPU_NAME, config.CPU_FEATURES)
    digest = hashlib.sha256(repr(settings).encode())
    for package in COMPILED_PACKAGES:
        for source in sorted((Path(__file__).parents[1] / package).glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@cache
def folder() -> Path | None:
    """The cache folder, or None if it cannot be written: then each process compiles (numba#5566)."""
    named = (os.environ.get(name) for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"))
    try:
        path = Path(next(filter(None, named), Path("~/.cache"))).expanduser()
        path = path / "stayalive-solver" / fingerprint()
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


class _Locator(caching._CacheLocator):
    def __init__(self, source: str) -> None:
        self._py_file = source

    @classmethod
    def from_function(cls, function: Any, source: str) -> "_Locator":
        return cls(source)

    def get_cache_path(self) -> str:
        return str(folder())

    def get_source_stamp(self) -> str:
        return fingerprint()

    def get_disambiguator(self) -> str:
        return ""


class _Files(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class Cache(caching.FunctionCache):
    """A function's cache. It only saves time, so a damaged or full one is never an error."""

    _impl_class = _Files

    def load_overload(self, signature: Any, context: Any) -> Any:
        loaded = None
        if folder():
            try:
                loaded = super().load_overload(signature, context)
            except Exception:
                with contextlib.suppress(OSError):
                    self.flush()
        if loaded is None:
            _announce_compiling()
        return loaded

    def save_overload(self, signature: Any, result: Any) -> None:
        if folder():
            with contextlib.suppress(OSError):
                super().save_overload(signature, result)
