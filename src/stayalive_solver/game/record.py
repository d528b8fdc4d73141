"""A game: a start, the moves played from it, and all that its record says about them."""

import bisect
import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ..errors import NotationError, StayAliveError, quoted
from ..runtime.limits import listed, whole_number
from . import reader
from .board import BoardLike, move_on
from .conversion import fields_of
from .files import FilePath, naming_file, read_text, write_text
from .move import Move
from .notation import MARKS
from .position import Position, as_position, replay, start_of
from .text import LINE_BREAK, LONGEST_RECORD, check_text, in_quotes

HUMAN = "human"
_TAG_NAME = r"[A-Za-z][A-Za-z0-9_]*"
_TAG = re.compile(rf'\[\s*({_TAG_NAME})\s+["“”](.*)["“”]\s*\]')
_OUR_TAG = re.compile(r"(name|seat|strength)[1-4]|ending", re.IGNORECASE)


class _Notes(NamedTuple):
    """`marks` and `comments` are by the number of their move. Comment 0 stands before the first move."""

    tags: dict[str, str]
    marks: dict[int, str]
    comments: dict[int, str]


def _spelled(tag: str) -> str:
    """The tags that have a meaning are read in any letter case."""
    return tag.capitalize() if _OUR_TAG.fullmatch(tag) else tag


def _tag_in(comment: str) -> tuple[str, str] | None:
    if not (found := _TAG.fullmatch(comment)):
        return None
    with suppress(ValueError):
        return _spelled(found[1]), json.loads(f'"{found[2]}"')
    return _spelled(found[1]), found[2]


class Game:
    """Immutable, and legal throughout. `str(game)` is its record.

    Two games are equal if their starts and their moves are, whatever their comments, marks and tags.
    """

    __slots__ = ("_moves", "_notes", "_positions")

    def __init__(self, start: Position | str, moves: Iterable[Move | str | int] = ()) -> None:
        start = as_position(start)
        if isinstance(moves, str):
            self._read(start, reader.Source(moves, "moves"), 0)
            return
        played, positions = list[Move](), [start]
        for number, move in enumerate(listed("moves", moves), 1):
            try:
                played.append(move_on(start.board, move)[0])
                positions.append(positions[-1].play(played[-1]))
            except StayAliveError as error:
                raise type(error)(f"move {number}: {error}") from None
        self._moves, self._positions, self._notes = tuple(played), tuple(positions), _Notes({}, {}, {})

    def _read(self, start: Position, source: reader.Source, at: int) -> None:
        played = list(replay(start, source, at))
        self._moves = tuple(written.move for written, _ in played)
        self._positions = (start, *(position for _, position in played))
        tags, lines = dict[str, str](), dict[int, list[str]]()
        for place, comment in reversed(source.comments):  # Of two tags with one name, the last counts.
            if (tag := _tag_in(comment)) and tag[0] not in tags:
                tags[tag[0]] = tag[1]
            else:
                number = bisect.bisect(played, place, key=lambda each: each[0].word.start)
                lines.setdefault(number, []).append(comment)
        marks = {number: written.mark for number, (written, _) in enumerate(played, 1) if written.mark}
        comments = {number: "\n".join(reversed(lines[number])) for number in sorted(lines)}
        self._notes = _Notes(dict(reversed(tags.items())), marks, comments)

    def _with(self, moves: tuple[Move, ...], positions: tuple[Position, ...], notes: _Notes) -> "Game":
        game = object.__new__(type(self))
        game._moves, game._positions, game._notes = moves, positions, notes
        return game

    @classmethod
    def parse(cls, text: str, *, board: BoardLike | None = None, rules: str | None = None) -> "Game":
        written, game = reader.read(text, board, rules), object.__new__(cls)
        game._read(start_of(written), written.source, written.moves_at)
        return game

    @classmethod
    def load(cls, path: FilePath, *, board: BoardLike | None = None, rules: str | None = None) -> "Game":
        text = read_text(path, LONGEST_RECORD, NotationError)
        with naming_file(path):
            return cls.parse(text, board=board, rules=rules)

    def save(self, path: FilePath) -> None:
        write_text(path, str(self))

    @property
    def start(self) -> Position:
        return self._positions[0]

    @property
    def end(self) -> Position:
        """The position after the last move."""
        return self._positions[-1]

    @property
    def moves(self) -> tuple[Move, ...]:
        return self._moves

    @property
    def positions(self) -> tuple[Position, ...]:
        """The start, then the position after each move."""
        return self._positions

    @property
    def comments(self) -> dict[int, str]:
        """By the number of the move that they follow, from 1. Comment 0 is about the whole game."""
        return dict(self._notes.comments)

    @property
    def marks(self) -> dict[int, str]:
        """Such as "?" or "!!", by the number of their move."""
        return dict(self._notes.marks)

    @property
    def tags(self) -> dict[str, str]:
        return dict(self._notes.tags)

    def _by_player(self, tag: str) -> tuple[str | None, ...]:
        return tuple(self._notes.tags.get(f"{tag}{seat + 1}") or None for seat in range(self.start.players))

    @property
    def names(self) -> tuple[str | None, ...]:
        return self._by_player("Name")

    @property
    def seats(self) -> tuple[str | None, ...]:
        """For each player: "human", an engine's name, or None if the record does not say."""
        return self._by_player("Seat")

    @property
    def ending(self) -> str | None:
        """How the game ended, such as "stand-off", where the rules did not end it."""
        return self._notes.tags.get("Ending") or None

    def with_tags(self, tags: Mapping[str, str | None]) -> "Game":
        """The game with these tags set. None removes one."""
        if not isinstance(tags, Mapping):
            raise StayAliveError(f"tags must be a dictionary, not {quoted(tags)}")
        merged: dict[str, str | None] = dict(self._notes.tags)
        for tag, value in tags.items():
            if not (isinstance(tag, str) and re.fullmatch(_TAG_NAME, tag)):
                raise NotationError(f"a tag's name is a word of letters and digits, not {quoted(tag)}")
            merged[_spelled(tag)] = None if value is None else check_text(value, f"the tag {tag}")
        kept = {tag: value for tag, value in merged.items() if value is not None}
        return self._with(self._moves, self._positions, self._notes._replace(tags=kept))

    def annotate(self, number: int, *, comment: str | None = None, mark: str | None = None) -> "Game":
        """The game with this comment or mark on a move. Empty text removes one, and None leaves it."""
        number = whole_number("the move's number", number, int(bool(mark)), len(self._moves))
        tags, marks, comments = self._notes
        if mark not in (None, "", *MARKS):
            raise NotationError(f"a mark is one of {' '.join(MARKS)}, not {quoted(mark)}")
        if mark is not None:
            marks = _replaced(marks, number, mark)
        if comment is not None:
            lines = LINE_BREAK.split(check_text(comment, "a comment").strip())
            comments = _replaced(comments, number, "\n".join(map(str.strip, lines)))
        return self._with(self._moves, self._positions, _Notes(tags, marks, comments))

    def play(self, move: Move | str | int) -> "Game":
        """The game with one more move. Any `ending` no longer holds."""
        move, going_on = move_on(self.end.board, move)[0], self._going_on()
        return self._with((*self._moves, move), (*self._positions, self.end.play(move)), going_on._notes)

    def _going_on(self) -> "Game":
        return self.with_tags({"Ending": None}) if "Ending" in self._notes.tags else self

    def take_back(self, plies: int = 1) -> "Game":
        """The game without its last moves. Their comments are kept, on the move that is now the last."""
        kept = len(self._moves) - whole_number("plies", plies, 0, len(self._moves))
        tags, marks, comments = (self._going_on() if plies else self)._notes
        orphans = [
            f"(taken back: {self._moves[number - 1]}{marks.get(number, '')}) {comment}"
            for number, comment in sorted(comments.items())
            if number > kept
        ]
        last = "\n".join(filter(None, [comments.get(kept), *orphans]))
        marks, comments = (
            {at: text for at, text in each.items() if at <= kept} for each in (marks, comments)
        )
        notes = _Notes(tags, marks, _replaced(comments, kept, last))
        return self._with(self._moves[:kept], self._positions[: kept + 1], notes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return (self.start, self._moves) == (other.start, other._moves)

    def __hash__(self) -> int:
        return hash((self.start, self._moves))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.start, [str(move) for move in self._moves]), tuple(self._notes)

    def __setstate__(self, notes: tuple[Any, ...]) -> None:
        self._notes = _Notes(*notes)

    def _comment_lines(self, number: int) -> list[str]:
        comment = self._notes.comments.get(number)
        return [] if comment is None else [f"# {line}".rstrip() for line in comment.split("\n")]

    def _move_lines(self) -> Iterator[str]:
        """A comment ends the line of its move."""
        words = []
        for number, move in enumerate(self._moves, 1):
            words.append(f"{move}{self._notes.marks.get(number, '')}")
            if (comment := self._comment_lines(number)) or number == len(self._moves):
                *full, last = textwrap.wrap(" ".join(words), 80, break_on_hyphens=False)
                yield from (*full, "  ".join([last, *comment[:1]]), *comment[1:])
                words = []

    def __str__(self) -> str:
        start = self.start
        lines = [*self._comment_lines(0), f"board {start.board}", f"rules {start.rules}", fields_of(start)]
        lines += ["moves", *self._move_lines()] if self._moves else []
        # Tags come last, so that a record without comments can still be joined into one line.
        lines += [f"# [{tag} {in_quotes(value)}]" for tag, value in self._notes.tags.items()]
        return "\n".join(lines) + "\n"

    def __repr__(self) -> str:
        record = str(self)
        return f"Game.parse({record if '#' in record else ' '.join(record.split())!r})"


def _replaced(notes: dict[int, str], number: int, text: str) -> dict[int, str]:
    return notes | {number: text} if text else {at: each for at, each in notes.items() if at != number}
