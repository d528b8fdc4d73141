"""Reads and writes the user's files. Every path starts here."""

import codecs
import contextlib
import io
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from tempfile import TemporaryFile
from typing import BinaryIO

from ..errors import NotationError, StayAliveError, quoted
from .prose import is_remark, rules_named
from .text import LONGEST_LINE, clean

FilePath = str | os.PathLike[str]


# Bytes that are not UTF-8 come from Windows' own code page.
codecs.register_error(
    "stayalive-cp1252",
    lambda error: (error.object[error.start : error.end].decode("cp1252", "replace"), error.end),  # type: ignore[union-attr]
)


def _as_text(stream: BinaryIO) -> io.TextIOWrapper:
    """Closing it closes the stream."""
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    encoding = json.detect_encoding(buffered.peek(4)[:4])
    if encoding.startswith("utf-8"):
        return io.TextIOWrapper(buffered, "utf-8-sig", "stayalive-cp1252")
    return io.TextIOWrapper(buffered, encoding, "replace")


def decoded(stream: BinaryIO) -> str:
    with _as_text(stream) as reader:
        return reader.read()


def file_name(path: FilePath, error: type[StayAliveError]) -> str:
    """A path as a message shows it. Anything that is not a path is refused."""
    if not isinstance(path, str | os.PathLike):
        raise error(f"expected a file's path, not {quoted(path)}")
    return quoted(os.fspath(path), 200)


@contextlib.contextmanager
def naming_file(path: FilePath | None) -> Iterator[None]:
    """An error about a text says which file it came from, if any."""
    try:
        yield
    except StayAliveError as error:
        if path is not None:
            error.args = (f"{file_name(path, StayAliveError)}: {error}",)
        raise


def as_path(path: FilePath, error: type[StayAliveError] = StayAliveError) -> Path:
    """A leading `~` is the home folder, since a prompt or `--out=~/x` leaves it as typed."""
    file_name(path, error)
    return Path(os.path.expanduser(os.fsdecode(path)))  # noqa: PTH111 - it leaves an unknown user's as it is


def cause_of(failure: Exception) -> str:
    cause = getattr(failure, "strerror", None) or str(failure)
    return cause[:1].lower() + cause[1:]


def uri_of(path: PurePath) -> str:
    """SQLite refuses a host in a URI, but takes a Windows network path as part of the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def is_database(path: Path) -> bool:
    """Only SQLite may look. On POSIX, closing a file any other way drops all of the process's locks on it."""
    import sqlite3  # Most runs open no file.

    try:
        if not path.is_file():
            return False
        uri = f"{uri_of(path.resolve())}?mode=ro&immutable=1"
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
            return bool(database.execute("PRAGMA page_count").fetchone()[0])
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT
    except (OSError, ValueError):
        return False


def open_input(path: FilePath, error: type[StayAliveError] = NotationError) -> BinaryIO:
    name = file_name(path, error)
    if is_database(as_path(path)):
        raise error(f"{name} is not a text file: it is a store, or another database")
    try:
        return as_path(path).open("rb")
    except (OSError, ValueError) as failure:
        raise error(f"cannot read {name}: {cause_of(failure)}") from None


def read_text(path: FilePath, longest: int, error: type[StayAliveError]) -> str:
    """A whole file, in any encoding that Windows saves."""
    with open_input(path, error) as stream:
        try:
            with _as_text(stream) as reader:
                text = reader.read(longest + 1)
        except OSError as failure:
            raise error(f"cannot read {file_name(path, error)}: {cause_of(failure)}") from None
    if len(text) > longest:
        raise error(f"{file_name(path, error)} is longer than the limit of {longest:,} characters")
    if "\0" in text:
        raise error(f"{file_name(path, error)} is not a text file")
    return text


def read_lines(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    """The numbered lines of a file of positions, as they arrive. Comments and titles are left out."""
    has_begun = False
    with _as_text(stream) as text:
        for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 1), ""), 1):
            if len(line.rstrip("\n")) > LONGEST_LINE:
                raise NotationError(f"line {number} is longer than the limit of {LONGEST_LINE:,} characters")
            code = clean(line, "a line")
            is_title = not has_begun and is_remark(code) and not rules_named(code)
            if code and not is_title:
                has_begun = True
                yield number, line


def _refuse_database(target: Path, name: str) -> None:
    if is_database(target):
        raise StayAliveError(f"cannot write {name}: it is a store, or another database")


def _is_same(first: Path, second: Path) -> bool:
    try:
        return first.is_file() and first.samefile(second)
    except OSError:
        return False


def write_text(path: FilePath, text: str) -> None:
    write_bytes(path, text.encode(errors="replace"))


def write_bytes(path: FilePath, data: bytes) -> None:
    """Write and then rename, so that a failure leaves the old file whole."""
    name, path = file_name(path, StayAliveError), as_path(path)
    _refuse_database(path, name)
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or a device cannot be replaced
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
        try:
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError, RuntimeError) as failure:
        raise StayAliveError(f"cannot write {name}: {cause_of(failure)}") from None


def check_writable(path: FilePath, inputs: Iterable[tuple[str, FilePath]] = ()) -> None:
    """Refuse a path now, rather than after the long work whose result it is for.

    It may be none of the `inputs`, each given with what it is, under any name.
    """
    name, target = file_name(path, StayAliveError), as_path(path)
    try:
        for what, source in inputs:
            if target.resolve() == as_path(source).resolve() or _is_same(target, as_path(source)):
                raise StayAliveError(f"cannot write {name}: it is {what}")
        _refuse_database(target, name)
        if target.is_dir():
            raise StayAliveError(f"cannot write {name}: it is a folder")
        if target.is_file() or not target.exists():
            TemporaryFile(dir=target.resolve().parent).close()
    except StayAliveError:
        raise
    except (OSError, ValueError, RuntimeError) as failure:
        raise StayAliveError(f"cannot write {name}: {cause_of(failure)}") from None


def make_folder(path: FilePath) -> Path:
    name = file_name(path, StayAliveError)
    try:
        as_path(path).mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as failure:
        raise StayAliveError(f"cannot make the folder {name}: {cause_of(failure)}") from None
    return as_path(path)
