"""A game: a start and the moves played from it."""

import textwrap
from collections.abc import Iterable
from typing import Any

from ..errors import NotationError, StayAliveError
from ..runtime.limits import listed
from .board import Board, move_on
from .crossing import fields_of
from .files import FilePath, file_name, read_text, write_text
from .move import Move
from .notation import read_moves
from .position import Position, as_position, read_start, replay
from .text import LONGEST_RECORD, clean


class Game:
    """Immutable, and legal throughout. `str(game)` is its record."""

    __slots__ = ("_moves", "_positions")

    def __init__(self, start: Position | str, moves: Iterable[Move | str | int] = ()) -> None:
        start = as_position(start)
        given = read_moves(clean(moves, "moves")) if isinstance(moves, str) else iter(listed("moves", moves))
        played = list(replay(start, given))
        self._moves = tuple(move for move, _ in played)
        self._positions = (start, *(position for _, position in played))

    @classmethod
    def parse(cls, text: str, *, board: Board | str | None = None, rules: str | None = None) -> "Game":
        return cls(*read_start(text, board, rules))

    @classmethod
    def load(cls, path: FilePath, *, board: Board | str | None = None, rules: str | None = None) -> "Game":
        text = read_text(path, LONGEST_RECORD, NotationError)
        try:
            return cls.parse(text, board=board, rules=rules)
        except StayAliveError as error:
            raise type(error)(f"{file_name(path, NotationError)}: {error}") from None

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

    def play(self, move: Move | str | int) -> "Game":
        """The game with one more move."""
        move = move_on(self.end.board, move)[0]
        longer = object.__new__(type(self))
        longer._moves, longer._positions = (*self._moves, move), (*self._positions, self.end.play(move))
        return longer

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return (self.start, self._moves) == (other.start, other._moves)

    def __hash__(self) -> int:
        return hash((self.start, self._moves))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.start, [str(move) for move in self._moves])

    def __str__(self) -> str:
        lines = [f"board {self.start.board}", f"rules {self.start.rules}", fields_of(self.start)]
        if self._moves:
            lines += ["moves", *textwrap.wrap(" ".join(map(str, self._moves)), 80, break_on_hyphens=False)]
        return "\n".join(lines) + "\n"

    def __repr__(self) -> str:
        return f"Game.parse({' '.join(str(self).split())!r})"
