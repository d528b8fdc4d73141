"""The TOML form of a board."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ..errors import BoardError, quoted
from .evidence import Evidence
from .files import FilePath, naming_file, read_text
from .observations import Look, check_size, read_look, unknown_patterns
from .text import LONGEST_BOARD_FILE, clean, counted, in_quotes, plain
from .words import LONGEST_SIDE

_Board = TypeVar("_Board")
_KEYS = ("name", "marbles", "rows", "columns", "looks", "answers")
"""`looks` may hold cells that release 0.3.0 filled in.

`answers` are looks that hold only what a person said.
"""


def read(path: FilePath, make: Callable[..., _Board]) -> _Board:
    text = read_text(path, LONGEST_BOARD_FILE, BoardError)
    with naming_file(path):
        return parse(text, Path(path).stem[:100], make)


def parse(text: str, default_name: str, make: Callable[..., _Board]) -> _Board:
    fields = _fields(text)
    if not str(fields.get("name", "")).strip():
        fields["name"] = default_name
    if isinstance(marbles := fields.get("marbles"), str) and re.fullmatch(r"\s*[0-9]{1,9}\s*", marbles):
        fields["marbles"] = int(marbles)
    return make(**fields)


def _fields(text: str) -> dict[str, Any]:
    import tomllib  # most runs read no board file

    try:
        try:
            table = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            # Only now, since a name may hold curly quotes of its own.
            table = tomllib.loads(plain(text))
    except RecursionError:
        raise BoardError("not valid TOML: nested too deeply") from None
    except ValueError as error:
        raise BoardError(f"not valid TOML: {error}") from None
    fields = {key.lower(): value for key, value in table.items()}
    if len(fields) < len(table):
        raise BoardError("a key is given twice, in different letter case")
    for key in fields:
        if key not in _KEYS:
            raise BoardError(f"unknown key {quoted(key)}: a board file has {', '.join(_KEYS)}")
    for key in ("rows", "columns"):
        if key not in fields and (
            not fields.keys() & {"looks", "answers"} or fields.keys() & {"rows", "columns"}
        ):
            raise BoardError(f'{key} is missing: add a line such as {key} = ["xoxox", "xooxx", "oxoox"]')
    return fields


def write(name: str, marbles: int, patterns: Sequence[Sequence[str]], looks: Sequence[Look] = ()) -> str:
    lines = [f"name = {in_quotes(name)}", f"marbles = {marbles}"]
    lines += [
        f"{key} = {json.dumps(layer)}" for key, layer in zip(("rows", "columns"), patterns, strict=True)
    ]
    for key, texts in looks_by_key(looks).items():
        lines += [f"{key} = [", *(f'    "{text}",' for text in texts), "]"] if texts else []
    return "\n".join(lines) + "\n"


def looks_by_key(looks: Sequence[Look]) -> dict[str, list[str]]:
    return {
        "looks": [str(look) for look in looks if not look.votes],
        "answers": [str(look) for look in looks if look.votes],
    }


def evidence_in_file(rows: Any = None, columns: Any = None, looks: Any = (), answers: Any = ()) -> Evidence:
    """What a board file's patterns and looks say together. Only its `answers` may clash."""
    for key, texts in (("looks", looks), ("answers", answers)):
        if not isinstance(texts, list | tuple):
            raise BoardError(f'{key} must be a list, such as ["12/31 o./..", "22/31 ../.o"]')
    seen = (*(read_look(text, votes=0) for text in looks), *(read_look(text, votes=1) for text in answers))
    if rows is None and not seen:
        raise BoardError("with no looks, the size is not known: give rows and columns, with ? for each slot")
    if rows is None:
        rows, columns = unknown_patterns(*map(len, seen[0].notches))
    rows, columns = check_patterns("row", rows, "xo?"), check_patterns("column", columns, "xo?")
    check_lengths("row", rows, "column", len(columns))
    check_lengths("column", columns, "row", len(rows))
    for look in seen:
        check_size(look, len(rows), len(columns))
    Evidence((rows, columns), seen[: len(looks)]).checked()
    return Evidence((rows, columns), seen)


def check_patterns(line: str, patterns: Any, marks: str = "xo") -> tuple[str, ...]:
    if not isinstance(patterns, list | tuple) or not all(isinstance(pattern, str) for pattern in patterns):
        raise BoardError(f'{line}s must be a list of patterns, such as ["xoxox", "xooxx", "oxoox"]')
    if not 1 <= len(patterns) <= LONGEST_SIDE:
        raise BoardError(f"a board has 1 to {LONGEST_SIDE} {line}s, not {len(patterns)}")
    if not "".join(patterns).strip(marks):
        return tuple(patterns)
    cleaned = tuple("".join(clean(pattern, "a pattern").split()) for pattern in patterns)
    for number, pattern in enumerate(cleaned, 1):
        if stray := pattern.strip(marks):
            raise BoardError(
                f"{line} {number}'s pattern holds {quoted(stray[0])}: use x (solid) and o (hole)"
            )
    return cleaned


def check_lengths(line: str, patterns: tuple[str, ...], crossing: str, cells: int) -> None:
    for number, pattern in enumerate(patterns, 1):
        if len(pattern) != cells + 2:
            raise BoardError(
                f"{line} {number}'s pattern {quoted(pattern)} has {counted(len(pattern), 'slot')}, "
                f"but with {counted(cells, crossing)} it needs {cells + 2}"
            )


def slots_in_comment(text: str) -> Evidence:
    """The patterns that follow `slots:` in a blind game's record."""
    if not (layers := re.match(r"([xo?,]+)/([xo?,]+)(?!\S)", re.sub(r" *([,/]) *", r"\1", text.lower()))):
        raise BoardError(f"{quoted(text)} gives no slots: write the rows' patterns, /, and the columns'")
    return evidence_in_file(rows=layers[1].split(","), columns=layers[2].split(","))
