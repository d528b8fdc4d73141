"""A game: a start, the moves played from it, and all that its record says about them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, SupportsIndex, TypeVar

from ..errors import NotationError, StayAliveError
from ..notation.files import FilePath, naming_file, read_text, write_text
from ..notation.notes import NO_NOTES, Notes, is_ours
from ..notation.reader import Written
from ..notation.source import Source
from ..notation.text import LONGEST_RECORD
from ..runtime.limits import listed, whole_number
from . import reading
from .board import Board, BoardLike, move_on
from .conversion import fields_of
from .move import Move, read_move
from .position import Position, as_position, replay, start_of
from .situation import Situation

HUMAN = "human"


class _Record:
    """What the records of known and of blind games share: comments, marks, tags, and taking moves back."""

    __slots__ = ()
    _notes: Notes

    @property
    def moves(self) -> tuple[Move, ...]:
        raise NotImplementedError

    @property
    def end(self) -> Situation:
        raise NotImplementedError

    @property
    def _steps(self) -> Sequence[object]:
        """The moves, as its record writes them."""
        return self.moves

    def _line(self, moves: str) -> Self:
        """The game with this text for its moves and their notes."""
        raise NotImplementedError

    def _with_notes(self, notes: Notes) -> Self:
        raise NotImplementedError

    def _after(self, plies: int) -> Self:
        """The game with only so many of its moves."""
        raise NotImplementedError

    def take_back(self, plies: int = 1) -> Self:
        """The game without its last moves. Their comments are kept, on the move that is now the last."""
        moves = self.moves
        kept = len(moves) - whole_number("plies", plies, 0, len(moves))
        return self._after(kept)._with_notes(self._notes.cut(moves, kept))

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
        """Facts about the whole game, by name, such as `{"Name1": "Ann"}`."""
        return dict(self._notes.tags)

    @property
    def names(self) -> tuple[str | None, ...]:
        """What each player is called, or None if the record does not say."""
        return self._notes.by_player("Name", self.end.players)

    @property
    def seats(self) -> tuple[str | None, ...]:
        """For each player: "human", an engine's name, or None if the record does not say."""
        return self._notes.by_player("Seat", self.end.players)

    @property
    def ending(self) -> str | None:
        """How the game ended, such as "stand-off", where the rules did not end it."""
        return None if self.end.is_over else self._notes.tags.get("Ending") or None

    def with_tags(self, tags: Mapping[str, str | None]) -> Self:
        """The game with these tags set. None removes one."""
        game = self._with_notes(self._notes.with_tags(tags))
        if not all(map(is_ours, tags)):
            self._check_tags(str(game))
        return game

    def _check_tags(self, record: str) -> None:
        """Raise an error if a tag, such as Rules, makes this a record of another game."""
        raise NotImplementedError

    def annotate(self, number: int, *, comment: str | None = None, mark: str | None = None) -> Self:
        """The game with this comment or mark on a move. Empty text removes one, and None leaves it."""
        number = whole_number("the move's number", number, int(bool(mark)), len(self.moves))
        return self._with_notes(self._notes.annotated(number, comment, mark))

    def save(self, path: FilePath) -> None:
        """Write the record. If that fails, it raises StayAliveError, and an older file stays whole."""
        write_text(path, str(self))


class Game(_Record):
    """A start and the moves played from it. It is immutable, and `str(game)` is its record.

    An illegal move raises IllegalMoveError, with the move's number.
    Two games are equal if their starts and their moves are, whatever their comments, marks and tags.

    >>> game = Game(".11/..2/2.. 132/211 1", ["r1+"]).annotate(1, comment="a quiet move")
    >>> game.end.turn, game.comments
    (2, {1: 'a quiet move'})
    """

    __slots__ = ("_moves", "_notes", "_positions")

    def __init__(self, start: Position | str, moves: Iterable[Move | str | SupportsIndex] = ()) -> None:
        start = as_position(start)
        if isinstance(moves, str):
            self._read(start, Source(moves, "moves"), 0)
            return
        played, positions = list[Move](), [start]
        for number, move in enumerate(listed("moves", moves), 1):
            try:
                played.append(move_on(start.board, move)[0])
                positions.append(positions[-1].play(played[-1]))
            except StayAliveError as error:
                raise type(error)(f"move {number}: {error}") from None
        self._moves, self._positions, self._notes = tuple(played), tuple(positions), NO_NOTES

    def _read(self, start: Position, source: Source, at: int) -> None:
        played = list(replay(start, source, at))
        self._moves = tuple(read_move(written.move) for written, _ in played)
        self._positions = (start, *(position for _, position in played))
        self._notes = Notes.read(source.comments, [(move.word.start, move.mark) for move, _ in played])

    def _with(self, moves: tuple[Move, ...], positions: tuple[Position, ...], notes: Notes) -> Self:
        game = object.__new__(type(self))
        game._moves, game._positions, game._notes = moves, positions, notes
        return game

    @classmethod
    def parse(cls, text: str, *, board: BoardLike | None = None, rules: str | None = None) -> "Game":
        """Read a record. `board` and `rules` are for one that names none, and must agree with one that does.

        An error quotes the word at which reading stopped.
        """
        return game_in(*reading.read(text, board, rules))

    @classmethod
    def load(cls, path: FilePath, *, board: BoardLike | None = None, rules: str | None = None) -> "Game":
        """Read a record from a file, as `parse` does. A file that cannot be read raises NotationError."""
        text = read_text(path, LONGEST_RECORD, NotationError)
        with naming_file(path):
            return cls.parse(text, board=board, rules=rules)

    def _check_tags(self, record: str) -> None:
        reading.read(record, self.start.board, self.start.rules)

    def _with_notes(self, notes: Notes) -> Self:
        return self._with(self._moves, self._positions, notes)

    def _line(self, moves: str) -> Self:
        return type(self)(self.start, moves)

    @property
    def start(self) -> Position:
        """The position before the first move."""
        return self._positions[0]

    @property
    def end(self) -> Position:
        """The position after the last move."""
        return self._positions[-1]

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves, in the order of play."""
        return self._moves

    @property
    def positions(self) -> tuple[Position, ...]:
        """The start, then the position after each move."""
        return self._positions

    def play(self, move: Move | str | SupportsIndex) -> "Game":
        """The game with one more move. Any `ending` no longer holds."""
        move = move_on(self.end.board, move)[0]
        return self._with(
            (*self._moves, move), (*self._positions, self.end.play(move)), self._notes.going_on()
        )

    def _after(self, plies: int) -> Self:
        return self._with(self._moves[:plies], self._positions[: plies + 1], self._notes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return (self.start, self._moves) == (other.start, other._moves)

    def __hash__(self) -> int:
        return hash((self.start, self._moves))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.start, [str(move) for move in self._moves]), tuple(self._notes)

    def __setstate__(self, notes: tuple[Any, ...]) -> None:
        self._notes = Notes(*notes)

    def __str__(self) -> str:
        start = self.start
        return record_text(
            [f"board {start.board}", f"rules {start.rules}", fields_of(start)], self._moves, self._notes
        )

    def __repr__(self) -> str:
        record = str(self)
        return f"Game.parse({record if '#' in record else ' '.join(record.split())!r})"


def game_in(written: Written, board: Board) -> Game:
    game = object.__new__(Game)
    game._read(start_of(written, board), written.source, written.moves_at)
    written.check_result(game.end.winner)
    return game


Record = TypeVar("Record", bound=_Record)
_VARIATION = re.compile(r"Variation[0-9]+")


def variations_of(game: Record) -> dict[str, Record]:
    """A tag such as `Variation1` holds a side line, as moves from the start."""
    found = {}
    for tag in filter(_VARIATION.fullmatch, game.tags):
        try:
            found[tag] = game._line(game.tags[tag])
        except StayAliveError as error:
            raise type(error)(f"in {tag}: {error}") from None
    return found


def with_variations(game: Record, lines: Mapping[str, _Record]) -> Record:
    texts = {
        tag: "\n".join([*line._notes.move_lines(line._steps), *line._notes.tag_lines()])
        for tag, line in lines.items()
    }
    return game._with_notes(game._notes.with_tags(texts))


def record_text(start: Sequence[str], moves: Sequence[object], notes: Notes, keyword: str = "moves\n") -> str:
    """`start` has the lines up to the position."""
    lines = [*notes.comment_lines(0), *start]
    lines += [keyword + "\n".join(notes.move_lines(moves))] if moves else []
    # Tags come last, so that a record without comments can still be joined into one line.
    return "\n".join([*lines, *notes.tag_lines(), ""])
