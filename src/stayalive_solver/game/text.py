"""Turns what people type, paste and save into clean text. Every reader starts here."""

import codecs
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from ..errors import NotationError, StayAliveError, quoted

FilePath = str | os.PathLike[str]

LONGEST_RECORD = 16 * 2**20
LONGEST_LINE = 2**20
LONGEST_BOARD_FILE = 64 * 2**10

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_INVISIBLE = "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\x1a"
_DASHES = "\u00ad\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe58\ufe63\uff0d"
_SPACES = "\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_PLAIN_FORMS = str.maketrans(
    dict.fromkeys(_INVISIBLE)
    | dict.fromkeys(_DASHES, "-")
    | dict.fromkeys(_SPACES, " ")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | {"\u2217": "*"}
)

# Bytes that are not UTF-8 come from Windows' own code page.
codecs.register_error(
    "stayalive-cp1252",
    lambda error: (error.object[error.start : error.end].decode("cp1252", "replace"), error.end),  # type: ignore[union-attr]
)


def plain(text: str) -> str:
    """The text with ordinary spaces, dashes and quotes, and nothing invisible."""
    return text if text.isascii() and "\x1a" not in text else text.translate(_PLAIN_FORMS)


def clean(text: str, what: str) -> str:
    """Notation in its plain lower-case form, without comments or the quotes round a pasted argument."""
    if not isinstance(text, str):
        raise NotationError(f"{what} must be text, not {quoted(text)}")
    if len(text) > LONGEST_RECORD:
        raise NotationError(f"{what} may be at most {LONGEST_RECORD:,} characters long")
    text = re.sub("#[^\n\r\x85\u2028\u2029]*", "", plain(text))
    text = unicodedata.normalize("NFKC", text).lower().strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text


def _as_text(stream: BinaryIO) -> io.TextIOWrapper:
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    start = buffered.peek(4)[:4]
    encoding = next((name for bom, name in _BOMS if start.startswith(bom)), None)
    if encoding is None and b"\0" in start[:2] and start[:2] != b"\0\0":
        encoding = "utf-16-be" if start[0] == 0 else "utf-16-le"
    return io.TextIOWrapper(buffered, encoding or "utf-8-sig", "replace" if encoding else "stayalive-cp1252")


def file_name(path: FilePath, error: type[StayAliveError]) -> str:
    """A path as a message shows it. Anything that is not a path is refused."""
    if not isinstance(path, str | os.PathLike):
        raise error(f"expected a file's path, not {quoted(path)}")
    return quoted(os.fspath(path), 200)


def cause_of(failure: Exception) -> str:
    cause = getattr(failure, "strerror", None) or str(failure)
    return cause[:1].lower() + cause[1:]


def open_input(path: FilePath, error: type[StayAliveError] = NotationError) -> BinaryIO:
    name = file_name(path, error)
    try:
        return Path(path).open("rb")
    except (OSError, ValueError) as failure:
        raise error(f"cannot read {name}: {cause_of(failure)}") from None


def read_text(path: FilePath, longest: int, error: type[StayAliveError]) -> str:
    """A whole file, in any encoding that Windows saves."""
    with open_input(path, error) as stream:
        try:
            text = _as_text(stream).read(longest + 1)
        except OSError as failure:
            raise error(f"cannot read {file_name(path, error)}: {cause_of(failure)}") from None
    if len(text) > longest:
        raise error(f"{file_name(path, error)} is longer than the limit of {longest:,} characters")
    if "\0" in text:
        raise error(f"{file_name(path, error)} is not a text file")
    return text


def read_lines(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold more than a comment, as they arrive."""
    text = _as_text(stream)
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 1), ""), 1):
        if "\0" in line:
            raise NotationError(f"line {number} is not text")
        if len(line.rstrip("\n")) > LONGEST_LINE:
            raise NotationError(f"line {number} is longer than the limit of {LONGEST_LINE:,} characters")
        if clean(line, "a line"):
            yield number, line


def write_text(path: FilePath, text: str) -> None:
    """Write and then rename, so that a failure leaves the old file whole."""
    name = file_name(path, StayAliveError)
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_text(text, encoding="utf-8")  # a pipe or a device cannot be replaced
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
        try:
            draft.write_text(text, encoding="utf-8", newline="\n")
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError) as failure:
        raise StayAliveError(f"cannot write {name}: {cause_of(failure)}") from None


def check_writable(path: FilePath, not_over: FilePath | None = None) -> None:
    """Refuse a path now, rather than after the long work whose result it is for."""
    name, target = file_name(path, StayAliveError), Path(path)
    try:
        if not_over is not None and target.resolve() == Path(not_over).resolve():
            raise StayAliveError(f"cannot write {name}: it is the store")
        if target.is_dir():
            raise StayAliveError(f"cannot write {name}: it is a folder")
        if target.is_file() or not target.exists():
            TemporaryFile(dir=target.resolve().parent).close()
    except OSError as failure:
        raise StayAliveError(f"cannot write {name}: {cause_of(failure)}") from None


def make_folder(path: FilePath) -> Path:
    name = file_name(path, StayAliveError)
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as failure:
        raise StayAliveError(f"cannot make the folder {name}: {cause_of(failure)}") from None
    return Path(path)


def printable(text: str) -> str:
    """Text that cannot steer a terminal or break a line."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
