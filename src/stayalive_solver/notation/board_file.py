"""The TOML form of a board."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ..errors import BoardError, quoted
from .files import FilePath, naming_file, read_text
from .text import LONGEST_BOARD_FILE, in_quotes, plain

_Board = TypeVar("_Board")
_KEYS = ("name", "marbles", "rows", "columns", "looks")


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
        if key not in fields and ("looks" not in fields or fields.keys() & {"rows", "columns"}):
            raise BoardError(f'{key} is missing: add a line such as {key} = ["xoxox", "xooxx", "oxoox"]')
    return fields


def write(name: str, marbles: int, patterns: Sequence[Sequence[str]], looks: Sequence[str] = ()) -> str:
    lines = [f"name = {in_quotes(name)}", f"marbles = {marbles}"]
    lines += [
        f"{key} = {json.dumps(layer)}" for key, layer in zip(("rows", "columns"), patterns, strict=True)
    ]
    lines += ["looks = [", *(f'    "{look}",' for look in looks), "]"] if looks else []
    return "\n".join(lines) + "\n"
