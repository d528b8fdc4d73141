"""A user's own function as a player."""

from collections.abc import Callable

from ..errors import StayAliveError, quoted
from ..game.board import move_on
from ..game.move import Move
from ..game.position import Position
from ..game.text import printable

Policy = Callable[[Position], Move | str | int]
Player = str | Policy
"""An engine's name, or a function from a position to a move or an action number."""


def name_of(player: object) -> str:
    return printable(str(getattr(player, "__name__", player)))


def ask(policy: Policy, name: str, position: Position) -> Move:
    """Its move, if that is legal."""
    answer = policy(position)
    try:
        position.play(answer)
    except StayAliveError as error:
        raise type(error)(f"the engine {quoted(name)}, at '{position}': {error}") from None
    return move_on(position.board, answer)[0]
