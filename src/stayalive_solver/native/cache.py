"""Where object code is kept: in the package, if its build compiled it, and otherwise in the user's cache.

A file holds the kernels of one module, and is named after all that decides its contents. Numba's own cache
would miss a change in a helper from another module (numba#1833). A file starts with a checksum of its name
and its code, so one that is damaged or misplaced is never run.
"""

import hashlib
import os
import pkgutil
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..version import __version__

PACKAGE = __name__.partition(".")[0]
SHIPPED = "native/objects"
"""The folder of the package that a wheel's object files are in."""

_IMPORT = re.compile(rb"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_LOADING = (__name__, f"{__package__}.loader")
"""These find and link object code. Neither they nor what they import can change it."""
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _packaged(path: str) -> bytes | None:
    """A file of the package, which may be in a zip file."""
    with suppress(OSError):
        return pkgutil.get_data(PACKAGE, path)
    return None


@cache
def _source(module: str) -> tuple[bytes, list[str]] | None:
    """A module's digest and the names that it imports from this package, or None if it is no module."""
    if (code := _packaged("/".join(module.split(".")[1:]) + ".py")) is None:
        return None
    imported = []
    for dots, name, members in _IMPORT.findall(code):
        parent = ".".join([*module.split(".")[: -len(dots)], *name.decode().split(".")]).rstrip(".")
        is_module = _source(parent) is not None
        imported += (
            [parent] if is_module else [f"{parent}.{each}" for each in re.findall(r"\w+", members.decode())]
        )
    return hashlib.sha256(code).digest(), imported


def sources_of(module: str) -> dict[str, bytes]:
    """The digests of a module, of the compiler, and of all that they import which shapes the code."""
    names, digests = [module, f"{__package__}.compiler"], {}
    for name in names:
        if name not in digests and name not in _LOADING and (source := _source(name)):
            digests[name] = source[0]
            names += source[1]
    return digests


@cache
def digest_of(module: str) -> str:
    return hashlib.sha256(b"".join(sources_of(module).values())).hexdigest()[:24]


def file_name(module: str, target: str) -> str:
    """`target` names the system, the instruction set, and whether bounds are checked."""
    return f"{module.removeprefix(PACKAGE + '.')}.{target}.{digest_of(module)}.bin"


def folder() -> Path | None:
    """The user's cache, or None if the user has no home."""
    named = (os.environ.get(name) for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"))
    with suppress(RuntimeError):
        return Path(next(filter(None, named), "~/.cache")).expanduser() / "stayalive-solver" / __version__
    return None


def writable_folder() -> Path | None:
    """The user's cache, if it can be made and written."""
    with suppress(OSError):
        if cached := folder():
            cached.mkdir(parents=True, exist_ok=True)
            return cached if os.access(cached, os.W_OK) else None
    return None


def _checksum(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


def _checked(name: str, contents: bytes | None) -> bytes | None:
    code = (contents or b"")[_CHECKSUM_BYTES:]
    return code if contents == _checksum(name, code) + code else None


def read(name: str) -> bytes | None:
    """The object code, or None if no whole file has it."""
    if code := _checked(name, _packaged(f"{SHIPPED}/{name}")):
        return code
    with suppress(OSError):
        if cached := folder():
            return _checked(name, (cached / name).read_bytes())
    return None


def write(name: str, code: bytes, into: Path) -> None:
    """Write and then rename, since other processes may be reading. Raises OSError."""
    into.mkdir(parents=True, exist_ok=True)
    draft = into / f"{os.urandom(8).hex()}.tmp"
    try:
        draft.write_bytes(_checksum(name, code) + code)
        draft.replace(into / name)
    finally:
        draft.unlink(missing_ok=True)
