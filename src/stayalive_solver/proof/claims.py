"""What a placement proof is made of.

A *claim* says whether one seat can force a win from a state with marbles in hand. It is a packed question,
and an answer: a cell that gets the mover its way, or NO_MOVE if none does. The mover's way is yes if the
question is about its own win, and otherwise no. A draw is two claims that both say no, so each side has its
strategy.
"""

import numpy as np

from ..game.crossing import layout_of, position_of, state_of
from ..game.position import Position
from ..kernel.bits import signed
from ..kernel.jit import Array
from ..kernel.rules import NO_MOVE, State, in_hand, marble_count
from ..search.evaluation import cells_by_safety

Claims = dict[int, int]
"""Answers by question, each after those that it rests on."""

_WORD = (1 << 64) - 1


def has_claims(position: Position) -> bool:
    """Whether placement proofs apply."""
    return position.is_placing and position.players == len(position.alive) == 2


def question(state: State, seat: int) -> int:
    """Both seats' marbles, and the seat whose win is in question. The `Start` has the rest."""
    return (state.occupied & _WORD) << 65 | (state.owner_low & _WORD) << 1 | seat


def from_rows(rows: Array) -> Claims:
    """From the rows of a `Journal`."""
    return {
        (marbles & _WORD) << 65 | (seconds & _WORD) << 1 | seat: cell
        for marbles, seconds, seat, cell in rows.tolist()
    }


def as_rows(claims: Claims) -> Array:
    return np.array(
        [(signed(asked >> 65), signed(asked >> 1), asked & 1, cell) for asked, cell in claims.items()],
        np.int64,
    )


def says_yes(state: State, seat: int, cell: int) -> bool:
    return (cell != NO_MOVE) == (seat == state.turn)


def marbles_placed(asked: int) -> int:
    return (asked >> 65).bit_count()


def follows(asked: int, state: State) -> bool:
    """Whether a question's state can follow this one."""
    return asked >> 1 & state.occupied & _WORD == state.owner_low & _WORD and not state.occupied & _WORD & ~(
        asked >> 65
    )


class Start:
    """What the placing states of one game share: the board, the setting and each seat's number of marbles."""

    def __init__(self, position: Position) -> None:
        self.position, self.layout, self._state = position, layout_of(position), state_of(position)
        self._facts = _facts(self._state)

    def covers(self, state: State) -> bool:
        return in_hand(state) > 0 and _facts(state) == self._facts

    def ranked(self, state: State) -> list[int]:
        """The free cells, safest first."""
        return cells_by_safety(self.layout, state)

    def unpack(self, asked: int) -> tuple[Position, int]:
        """A question's position and seat."""
        occupied, seconds = asked >> 65, asked >> 1 & _WORD
        setting, first, second = self._facts
        first, second = first - (occupied ^ seconds).bit_count(), second - seconds.bit_count()
        hand, turn = second << 8 | first, int(second > first)
        state = State(signed(occupied), signed(seconds), 0, setting, self._state.last, hand, turn, alive=3)
        return position_of(state, self.position), asked & 1


def _facts(state: State) -> tuple[int, int, int]:
    second = (state.owner_low & _WORD).bit_count() + (state.hand >> 8)
    return state.setting, marble_count(state) - second, second
