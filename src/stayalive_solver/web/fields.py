"""Reads a request's fields. None of them is ever taken as a file's path."""

from typing import Any, TypeVar

from ..errors import StayAliveError, quoted
from ..game.board import Board, board_in_text
from ..game.position import Position
from ..game.record import Game

_Value = TypeVar("_Value")
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


class Fields:
    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values

    def optional(self, name: str, kind: type[_Value]) -> _Value | None:
        value = self._values.get(name)
        if value is not None and type(value) is not kind:
            raise StayAliveError(f"the field '{name}' must be {_KINDS[kind]}, not {quoted(value)}")
        return value

    def required(self, name: str, kind: type[_Value]) -> _Value:
        value = self.optional(name, kind)
        if value is None:
            raise StayAliveError(f"the request lacks the field '{name}'")
        return value

    def flag(self, name: str) -> bool:
        return bool(self.optional(name, bool))

    def board(self) -> Board:
        return board_in_text(self.required("board", str))

    def position(self) -> Position:
        return Position.parse(self.required("position", str))

    def game(self) -> Game:
        return Game.parse(self.required("record", str))
