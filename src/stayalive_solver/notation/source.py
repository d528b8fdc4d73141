"""Splits a text into its code and its comments, and points at a word of it in an error."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import NotationError, StayAliveError, quoted
from . import prose
from .notes import MARKS, tags_in
from .text import LINE_BREAK, check_text, plain
from .words import LONGEST_SIDE, hint_for

ONE_AT_A_TIME = "expected no more, but this holds more than one position or record: give one at a time"
GRID = re.compile(r"[.1-9ox_]+(/[.1-9ox_]+)*")
LIST_NUMBER = re.compile(r"\s*+[0-9]{1,9}[.)]\s++(?=[.1-9ox/]++\s++[1-3]++/[1-3]++(?!\S))", re.IGNORECASE)

_RESULT = r"(?<!\S)(?:1-0|0-1|1[/⁄]2-1[/⁄]2|½-½|\*)(?=\s*+(?:#|$))"  # noqa: RUF001
_COMMENT = re.compile(rf"#(.*)|\{{([^{{}}]*+)\}}|({_RESULT})")
_QUOTING = re.compile(r"\s*+(?:>\s*+)++|\s*+```\w*+\s*+$")
_AWAITS_MORE = re.compile(r"(?:\b(?:board|rules)[:=]?|[+,/])$", re.IGNORECASE)
_FIELD_CHARACTERS = re.compile(r"[.0-9ox/\s]{1,400}(?<=\S)(?![^\s\"'`])", re.IGNORECASE)
_LINES_AHEAD = 50
_GAP = r"[^\S\n]*+"
_AFTER_MOVES = re.compile(
    rf"\d++\s?(?:\.+|[):])|(?P<move>{prose.MOVE})(?P<early_mark>[!?]++(?=:))?"
    rf"(?:{_GAP}:{_GAP}(?P<shows>[.ox0-4_?]*[.ox0-4_]))?(?:{_GAP}(?P<mark>[!?]+))?|(?P<other>[^\s,;.][^\s,;]*)",
    re.IGNORECASE,
)
_ABOUT_PEOPLE = re.compile(r"(name|seat|player)\d?|white|black|annotator", re.IGNORECASE)
_EXCERPT = 80


class Word(NamedTuple):
    """`text` is in lower case, and without spaces. It is empty where the text has ended."""

    text: str
    start: int
    end: int


class WrittenMove(NamedTuple):
    move: str
    mark: str
    word: Word
    shows: str | None  # What the slider's line then showed, with `o` for an open cell.


class Fields(NamedTuple):
    grid: Word
    notches: Word
    turn: Word


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", plain(text))


def loose_fields(code: str, start: int) -> Fields | None:
    """A grid, notches and a turn that spaces or lines part, if just one size of board fits them."""
    if not (run := _FIELD_CHARACTERS.match(code, start)):
        return None
    places = [at for at in range(*run.span()) if not code[at].isspace() and code[at] != "/"]
    marks = "".join(code[at] for at in places).lower()
    gaps = {count: code[before + 1 : at] for count, (before, at) in enumerate(itertools.pairwise(places), 1)}
    firm_gaps = {count for count, gap in gaps.items() if "/" in gap or "\n" in gap}
    found = []
    for height, width in itertools.product(range(1, LONGEST_SIDE + 1), repeat=2):
        cells = height * width
        ends = [*range(width, cells + 1, width), cells + height, cells + height + width]
        is_parted_so = len(marks) == ends[-1] + 1 and all(map(gaps.get, ends)) and firm_gaps <= set(ends)
        if is_parted_so and re.fullmatch("[1-3]+[1-4]", marks[cells:]):
            parts = [marks[first:end] for first, end in itertools.pairwise([0, *ends])]
            grid = Word("/".join(parts[:height]), places[0], places[cells - 1] + 1)
            notches = Word("/".join(parts[height:]), places[cells], places[-2] + 1)
            found.append(Fields(grid, notches, Word(marks[-1], places[-1], places[-1] + 1)))
    return found[0] if len(found) == 1 else None


def starts_a_position(word: str) -> bool:
    return word.rstrip(":") == "board" or ("/" in word and GRID.fullmatch(word) is not None)


def _with_closed_braces(lines: list[str]) -> list[str]:
    """A {note} over several lines becomes one on each of them."""
    opened = None
    for number, line in enumerate(lines):
        rest = line
        if opened is not None and "}" in line.partition("{")[0]:
            for at in range(opened, number):
                lines[at] += "}"
                lines[at + 1] = "{" + lines[at + 1]
            opened, rest = None, line.partition("}")[2]
        if "{" in rest and "{" in _COMMENT.sub("", rest) and not tags_in(line.strip()):
            opened = number
    return lines


class Source:
    """A text, split into its `code` and its `comments`. Each comment comes with its place in the code.

    `prose` lists the lines that became comments without a `#`, each with its number.
    """

    def __init__(self, text: str, what: str = "a position") -> None:
        self.comments: list[tuple[int, str]] = []
        self.prose: list[tuple[int, str]] = []
        self.results: list[str] = []
        self._typed = _with_closed_braces(LINE_BREAK.split(check_text(text, what)))
        self._has_begun = what != "a position"
        self._awaits_more = False
        lines, length = [], 0
        for number, line in enumerate(self._typed, 1):
            quoting = _QUOTING.match(line := line.lstrip("\ufeff"))
            code, comments = self._split(number, line[quoting.end() :] if quoting else line)
            lines.append(code)
            self.comments += [(length + place, comment.strip()) for place, comment in comments]
            length += len(code) + 1
        self.code = _without_quotes("\n".join(lines))

    def _split(self, number: int, line: str) -> tuple[str, list[tuple[int, str]]]:
        """One line's code and comments."""
        if tags := tags_in(line.strip()):
            return self._split_tags(number, line, tags)
        code, comments, at = "", [], 0
        for found in _COMMENT.finditer(line):
            code += _normal(line[at : found.start()]) + " " * (found[1] is None)
            comments.append((len(code.rstrip()), found[found.lastindex or 0]))
            self.results += [found[3]] if found[3] else []
            at = found.end()
        code += _normal(line[at:])
        if code.strip() and self._is_prose(number, code):
            self.prose.append((number, code.strip()))
            return "", [(0, line)]
        if code.strip():
            self._has_begun |= not re.match(rf"\W*+(board|{prose.RULES_KEYWORD})[^/]*$", code, re.IGNORECASE)
            self._awaits_more = not self._has_begun and _AWAITS_MORE.search(code.strip()[-9:]) is not None
        return code, comments

    def _split_tags(
        self, number: int, line: str, tags: list[tuple[str, str]]
    ) -> tuple[str, list[tuple[int, str]]]:
        """Tags without a `#`, as chess records have them. One that could change the game becomes code."""
        code = []
        for name, value in tags:
            stated = _normal(f"{name}: {value}")
            is_board_number = name.lower() == "board" and value.isdigit()
            if _ABOUT_PEOPLE.fullmatch(name) or is_board_number:
                continue
            if prose.is_title(stated):
                self.prose.append((number, stated))
            else:
                code.append(stated)
        return " ".join(code), [] if len(code) == len(tags) else [(0, line)]

    def _is_prose(self, number: int, code: str) -> bool:
        if self._has_begun:
            return prose.is_remark(code)
        following = "\n".join(line.partition("#")[0] for line in self._typed[number : number + _LINES_AHEAD])
        is_last = not following.strip() and number + _LINES_AHEAD >= len(self._typed)
        if self._awaits_more or is_last or not prose.is_title(code):
            return False
        return loose_fields(f"{code}\n{_normal(following)}", 0) is None

    def error(self, word: Word, cause: object, kind: type[StayAliveError] = NotationError) -> StayAliveError:
        code, (_, start, end) = self.code, word
        if not code.strip():
            return kind(f"the text is empty: {cause}")
        first, last = code.rfind("\n", 0, start) + 1, (code + "\n").index("\n", start)
        # Of a long line, only the part round the word is shown.
        shown_from = max(first, min(start - _EXCERPT // 2, last - _EXCERPT))
        line = quoted("..." * (shown_from > first) + code[shown_from:last].strip(), _EXCERPT + 6)
        number = f"line {code.count(chr(10), 0, start) + 1}, " * ("\n" in code.rstrip() or bool(first))
        return kind(
            f"{'at' if word.text else 'after'} {quoted(code[start:end].strip())} in {number}{line}: {cause}"
        )

    def moves(self, start: int = 0) -> Iterator[WrittenMove]:
        """Move numbers, commas and semicolons are passed over."""
        for found in _AFTER_MOVES.finditer(self.code, start):
            word, mark = Word(found[0].lower(), *found.span()), found["mark"] or found["early_mark"]
            if found["other"] and starts_a_position(word.text):
                raise self.error(word, ONE_AT_A_TIME)
            if found["other"]:
                raise self.error(word, f"expected a move: {hint_for(word.text)}")
            if mark and mark not in MARKS:
                raise self.error(word, f"expected one of the marks {' '.join(MARKS)} after the move")
            if found["move"]:
                move = found["move"].lower().replace(" ", "")
                yield WrittenMove(move, mark or "", word, found["shows"])


def _without_quotes(code: str) -> str:
    """A pasted argument may still have its quotes. Spaces take their place, so that nothing shifts."""
    inner = code.strip()
    if len(inner) > 1 and inner[0] == inner[-1] and inner[0] in "\"'`":
        return code.replace(inner, f" {inner[1:-1]} ")
    return code
