"""What a placement proof is made of."""

from typing import NamedTuple

from ..game.move import Move
from ..game.position import Position


class Claim(NamedTuple):
    """Whether `player` can force a win from `position`, which has marbles in hand.

    A claim that suits the player to move names the placement that keeps it true. One that does not must
    hold after every placement. A draw is two claims that both say no, so each side has its strategy.
    """

    position: Position
    player: int
    wins: bool
    move: Move | None
