"""What a placement proof is made of."""

from typing import NamedTuple

from ..game.move import Move
from ..game.position import Position
from ..game.results import Outcome


class Claim(NamedTuple):
    """Whether `player` can force a win from `position`, which has marbles in hand.

    A claim that suits the player to move names the placement that keeps it true. One that does not must
    hold after every placement. A draw is two claims that both say no, so each side has its strategy.
    """

    position: Position
    player: int
    wins: bool
    move: Move | None


def outcome_for(player: int, winner: int | None) -> Outcome:
    return Outcome.DRAW if winner is None else Outcome.WIN if winner == player else Outcome.LOSS


def is_placing_duel(position: Position) -> bool:
    return position.is_placing and position.players == 2
