"""The TOML form of a board."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import BoardError, quoted
from .entries import SEEN, Entry, answers_as_entries, look_entry, read_entry
from .files import FilePath, naming_file, read_text
from .observations import Patterns, check_size, read_look, unknown_patterns
from .text import LONGEST_RECORD, clean, counted, in_quotes, plain
from .words import DEFAULT_MARBLES, LONGEST_SIDE

_KEYS = ("name", "marbles", "rows", "columns", "confirmed", "evidence", "looks", "answers")
"""The last two are read, and never written. `looks` may hold cells that a program filled in."""
_LISTS = ("looks", "answers", "evidence")


class BoardFile(NamedTuple):
    """If it `is_confirmed`, its patterns only repeat what its entries show. Otherwise they are given."""

    name: Any
    marbles: Any
    patterns: Patterns
    entries: tuple[Entry, ...] = ()
    is_confirmed: bool = False

    @property
    def is_whole(self) -> bool:
        """Whether it is a board and nothing more."""
        return not self.entries and not self.is_confirmed and "?" not in str(self.patterns)


def read(path: FilePath) -> BoardFile:
    text = read_text(path, LONGEST_RECORD, BoardError)
    with naming_file(path):
        return parse(text, Path(path).stem[:100])


def parse(text: str, default_name: str) -> BoardFile:
    fields = _fields(text)
    name = fields["name"] if str(fields.get("name", "")).strip() else default_name
    marbles = fields.get("marbles", DEFAULT_MARBLES)
    if isinstance(marbles, str) and re.fullmatch(r"\s*[0-9]{1,9}\s*", marbles):
        marbles = int(marbles)
    entries = _entries(*(fields.get(key, ()) for key in _LISTS))
    if "rows" in fields:
        patterns = checked_patterns(fields["rows"], fields["columns"])
    elif entries:
        patterns = unknown_patterns(*map(len, entries[0].report.first.notches))
    else:
        raise BoardError("with no looks, the size is not known: give rows and columns, with ? for each slot")
    for entry in entries:
        check_size(entry.report.first, *map(len, patterns))
    return BoardFile(name, marbles, patterns, entries, fields.get("confirmed") is True)


def _entries(looks: Any, answers: Any, evidence: Any) -> tuple[Entry, ...]:
    for key, items in zip(_LISTS, (looks, answers, evidence), strict=True):
        if not isinstance(items, list | tuple):
            example = '{ look = "12/31 o./.." }' if key == "evidence" else '"12/31 o./.."'
            raise BoardError(f"{key} must be a list, such as [{example}]")
    older = [look_entry(SEEN, read_look(text)) for text in looks]
    older += answers_as_entries(list(map(read_look, answers)))
    entries = [replace(entry, identity=f"entry-{place}") for place, entry in enumerate(older)]
    entries += [read_entry(fields, place) for place, fields in enumerate(evidence, len(older))]
    if len({entry.identity for entry in entries}) < len(entries):
        raise BoardError("two items of its evidence have the same id")
    return tuple(entries)


def _fields(text: str) -> dict[str, Any]:
    import tomllib  # most runs read no board file

    try:
        try:
            document = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            # Only now, since a name may hold curly quotes of its own.
            document = tomllib.loads(plain(text))
    except RecursionError:
        raise BoardError("not valid TOML: nested too deeply") from None
    except ValueError as error:
        raise BoardError(f"not valid TOML: {error}") from None
    fields = {key.lower(): value for key, value in document.items()}
    if len(fields) < len(document):
        raise BoardError("a key is given twice, in different letter case")
    for key in fields:
        if key not in _KEYS:
            raise BoardError(f"unknown key {quoted(key)}: a board file has {', '.join(_KEYS)}")
    for key in ("rows", "columns"):
        if key not in fields and (not fields.keys() & set(_LISTS) or fields.keys() & {"rows", "columns"}):
            raise BoardError(f'{key} is missing: add a line such as {key} = ["xoxox", "xooxx", "oxoox"]')
    return fields


def _entry_line(entry: Entry) -> str:
    left_out = ", left_out = true" * entry.is_left_out
    return f'    {{ {entry.kind} = {in_quotes(entry.text)}, id = "{entry.identity}"{left_out} }},'


def write(file: BoardFile) -> str:
    lines = [f"name = {in_quotes(file.name)}", f"marbles = {file.marbles}"]
    lines += [f"rows = {json.dumps(file.patterns[0])}", f"columns = {json.dumps(file.patterns[1])}"]
    lines += ["confirmed = true"] * file.is_confirmed
    lines += ["evidence = [", *map(_entry_line, file.entries), "]"] if file.entries else []
    text = "\n".join(lines) + "\n"
    if len(text) > LONGEST_RECORD:
        raise BoardError(f"a board file holds at most {LONGEST_RECORD:,} characters, and this set needs more")
    return text


def checked_patterns(rows: Any, columns: Any) -> Patterns:
    """They may have ? for a slot that is not given."""
    rows, columns = check_patterns("row", rows, "xo?"), check_patterns("column", columns, "xo?")
    check_lengths("row", rows, "column", len(columns))
    check_lengths("column", columns, "row", len(rows))
    return rows, columns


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


def slots_in_comment(text: str) -> Patterns:
    """The patterns that follow `slots:` in a blind game's record."""
    if not (layers := re.match(r"([xo?,]+)/([xo?,]+)(?!\S)", re.sub(r" *([,/]) *", r"\1", text.lower()))):
        raise BoardError(f"{quoted(text)} gives no slots: write the rows' patterns, /, and the columns'")
    return checked_patterns(layers[1].split(","), layers[2].split(","))
