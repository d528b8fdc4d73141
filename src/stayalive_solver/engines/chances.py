"""Each player's chance, where a proof or a search's score gives it."""

from ..game.solutions import Chances
from ..game.verdicts import Forced
from ..rules.layout import Layout
from ..rules.rules import NOBODY, State


def exact_chances(layout: Layout, state: State, forced: Forced) -> Chances | None:
    """Where a proved value settles them: for a forced win, and for a draw between two."""
    seats = range(layout["players"])
    if forced.seat != NOBODY:
        return tuple(float(seat == forced.seat) for seat in seats)
    return tuple((state.alive >> seat & 1) / 2 for seat in seats) if state.alive.bit_count() == 2 else None


def duel_chances(layout: Layout, state: State, score: float) -> Chances:
    """With two in, a search's score for the mover is its guess at perfect play."""
    mine = (1 + score) / 2 if state.alive.bit_count() == 2 else 1.0
    return tuple(
        mine if seat == state.turn else (1 - mine) * (state.alive >> seat & 1)
        for seat in range(layout["players"])
    )
