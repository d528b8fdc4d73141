"""Converts between `Position` and compiled state. Nothing else does.

Above it are players, who count from 1, and `Move`s. Below it are seats, which count from 0, and move bits.
"""

from collections.abc import Iterable

from ..notation.words import name_of, variant_of
from ..rules.layout import Layout
from ..rules.rules import NOBODY, State, in_hand
from .move import MOVE_BITS, PLACEMENTS, SLIDES, Move
from .position import Position
from .situation import Situation


def layout_of(position: Situation) -> Layout:
    return position._layout


def state_of(position: Situation) -> State:
    return position._state


def opened_in(position: Situation) -> int:
    return position._facts.open_cells


def position_of(state: State, like: Position) -> Position:
    """A state as a position with the board, the rules and the seats of another."""
    return Position._of(like.board, like.rules, like.players, state, like._layout)


def without_vacant_seats(position: Position) -> Position:
    """A position with marbles in hand and two players in, as a game of those two alone."""
    players, variant = position.alive, variant_of(position.rules)
    first_slider = int(players[0] <= variant.first_slider < players[1])
    return Position.build(
        board=position.board,
        rules=name_of(variant._replace(first_slider=first_slider)),
        notches=position.notches,
        marbles={cell: 1 + players.index(owner) for cell, owner in position.marbles.items()},
        turn=1 + players.index(position.turn),
        hand=[position.hand[player - 1] for player in players],
    )


def fields_of(position: Situation) -> str:
    """The five fields of its notation, without the board and the rules."""
    return position._fields()


def seat_of(player: int) -> int:
    return player - 1


def player_of(seat: int) -> int | None:
    return None if seat == NOBODY else seat + 1


def bit_of(move: Move) -> int:
    return MOVE_BITS[move]


def move_of(state: State, bit: int) -> Move:
    return (PLACEMENTS if state.hand else SLIDES)[bit]


def line_of(state: State, bits: Iterable[int]) -> tuple[Move, ...]:
    placements = in_hand(state)
    return tuple((PLACEMENTS if ply < placements else SLIDES)[bit] for ply, bit in enumerate(bits))
