"""All that a record says about a game beside its moves: comments, marks and tags."""

import bisect
import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..errors import NotationError, StayAliveError, quoted
from .text import LINE_BREAK, check_text, in_quotes

MARKS = ("!", "?", "!!", "??", "!?", "?!")
_TAG_NAME = r"[A-Za-z][A-Za-z0-9_]*+"
_TAG = re.compile(rf'\[\s*+({_TAG_NAME})\s++["“”]((?:\\.|(?!["“”]\s*+\]\s*+(?:\[|$)).)*+)["“”]\s*+\]\s*+')
HOLDS_SLIPS = "Some answers clash, and are set aside."
KNOWLEDGE = re.compile(
    r"(?P<kind>look|answered|chosen|mended|seen)\s*:?\s*(?P<look>[0-9]+\s*/\s*[0-9]+[\s:,]+[.xo?_*0-9/]++(?!\w).*)"
    rf"|slots\s*:\s*(?P<slots>[xo?]{{3}}.*)|(?P<slips>{re.escape(HOLDS_SLIPS)})",
    re.IGNORECASE,
)
"""The comments in which a blind game's record holds what was known of the set before the game."""
_NEEDS_ESCAPE = re.compile(
    rf'\\*+(?:\[\s*+{_TAG_NAME}\s++["“”].*["“”]\s*+\]|\s.*|{KNOWLEDGE.pattern})', re.IGNORECASE
)
"""A comment that would be read as tags or as knowledge, or lose its indent, is written after a backslash."""
_OUR_TAG = re.compile(r"(name|seat|strength)[1-4]|ending|hidden|id", re.IGNORECASE)
_WIDTH = 80


def is_ours(tag: str) -> bool:
    return _OUR_TAG.fullmatch(tag) is not None


def _spelled(tag: str) -> str:
    """The tags that have a meaning are read in any letter case."""
    return tag.capitalize() if is_ours(tag) else tag


def _unescaped(value: str) -> str:
    with suppress(ValueError):
        return str(json.loads(f'"{value}"'))
    return value


def tags_in(text: str) -> list[tuple[str, str]]:
    """Each tag's name and value, if the text holds nothing but tags."""
    tags, at = [], 0
    while found := _TAG.match(text, at):
        tags.append((_spelled(found[1]), _unescaped(found[2])))
        at = found.end()
    return tags if at == len(text) else []


def _replaced(notes: dict[int, str], number: int, text: str) -> dict[int, str]:
    return notes | {number: text} if text else {at: each for at, each in notes.items() if at != number}


class Notes(NamedTuple):
    """`marks` and `comments` are by the number of their move. Comment 0 stands before the first move."""

    tags: dict[str, str]
    marks: dict[int, str]
    comments: dict[int, str]

    @classmethod
    def read(cls, comments: Iterable[tuple[int, str]], moves: Sequence[tuple[int, str]]) -> "Notes":
        """Each comment comes with its place in the text, and each move's mark with the move's place."""
        tags, lines = dict[str, str](), dict[int, list[str]]()
        for place, comment in reversed(list(comments)):  # Of two tags with one name, the last counts.
            found = tags_in(comment)
            if found and len({name for name, _ in found} - tags.keys()) == len(found):
                tags.update(reversed(found))
                continue
            number = bisect.bisect(moves, place, key=lambda move: move[0])
            is_escaped = comment.startswith("\\") and _NEEDS_ESCAPE.fullmatch(comment)
            lines.setdefault(number, []).append(comment[1:] if is_escaped else comment)
        return cls(
            dict(reversed(tags.items())),
            {number: mark for number, (_, mark) in enumerate(moves, 1) if mark},
            {number: "\n".join(reversed(lines[number])) for number in sorted(lines)},
        )

    @property
    def is_hidden(self) -> bool:
        """Whether the players did not know the board."""
        return self.tags.get("Hidden", "").strip().lower() in ("yes", "true", "1")

    @property
    def keeps_secret(self) -> bool:
        """Whether the board is still a secret, unless the moves end the game."""
        return self.is_hidden and not self.tags.get("Ending")

    def by_player(self, tag: str, players: int) -> tuple[str | None, ...]:
        return tuple(self.tags.get(f"{tag}{seat + 1}") or None for seat in range(players))

    def with_tags(self, tags: Mapping[str, str | None]) -> "Notes":
        if not isinstance(tags, Mapping):
            raise StayAliveError(f"tags must be a dictionary, not {quoted(tags)}")
        merged: dict[str, str | None] = dict(self.tags)
        for tag, value in tags.items():
            if not (isinstance(tag, str) and re.fullmatch(_TAG_NAME, tag)):
                raise NotationError(f"a tag's name is a word of letters and digits, not {quoted(tag)}")
            merged[_spelled(tag)] = None if value is None else check_text(value, f"the tag {tag}")
        return self._replace(tags={tag: value for tag, value in merged.items() if value is not None})

    def annotated(self, number: int, comment: str | None, mark: str | None) -> "Notes":
        tags, marks, comments = self
        if mark not in (None, "", *MARKS):
            raise NotationError(f"a mark is one of {' '.join(MARKS)}, not {quoted(mark)}")
        if mark is not None:
            marks = _replaced(marks, number, mark)
        if comment is not None:
            lines = LINE_BREAK.split(check_text(comment, "a comment"))
            comments = _replaced(comments, number, "\n".join(map(str.rstrip, lines)).strip("\n"))
        return Notes(tags, marks, comments)

    def going_on(self) -> "Notes":
        """Once the moves change, an ending no longer holds."""
        return self.with_tags({"Ending": None}) if "Ending" in self.tags else self

    def cut(self, moves: Sequence[object], kept: int) -> "Notes":
        """For only so many of the moves. The others' comments go to the move that is now the last."""
        if kept == len(moves):
            return self
        orphans = [
            f"(taken back: {moves[number - 1]}{self.marks.get(number, '')}) {comment}"
            for number, comment in sorted(self.comments.items())
            if number > kept
        ]
        last = "\n".join(filter(None, [self.comments.get(kept), *orphans]))
        marks = {number: mark for number, mark in self.marks.items() if number <= kept}
        comments = {number: comment for number, comment in self.comments.items() if number <= kept}
        return Notes(self.going_on().tags, marks, _replaced(comments, kept, last))

    def comment_lines(self, number: int) -> list[str]:
        lines = self.comments[number].split("\n") if number in self.comments else []
        return [f"# \\{line}" if _NEEDS_ESCAPE.fullmatch(line) else f"# {line}".rstrip() for line in lines]

    def move_lines(self, moves: Sequence[object]) -> Iterator[str]:
        """A comment ends the line of its move."""
        words = []
        for number, move in enumerate(moves, 1):
            words.append(f"{move}{self.marks.get(number, '')}")
            if (comment := self.comment_lines(number)) or number == len(moves):
                *full, last = textwrap.wrap(" ".join(words), _WIDTH, break_on_hyphens=False)
                yield from (*full, "  ".join([last, *comment[:1]]), *comment[1:])
                words = []

    def tag_lines(self) -> list[str]:
        """A curly quote is escaped, since a reader takes one for the end of a value."""
        curly = {ord(quote): json.dumps(quote)[1:-1] for quote in "“”"}
        return [f"# [{tag} {in_quotes(value).translate(curly)}]" for tag, value in self.tags.items()]


NO_NOTES = Notes({}, {}, {})
