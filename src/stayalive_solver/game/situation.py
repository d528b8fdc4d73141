"""The one model beneath `Position` and `BlindGame`: the marbles, the notches, the turn and the locks, with
what is known of the set. A known board is the case in which nothing is left to ask.
"""

from typing import Any, NoReturn, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ..errors import IllegalMoveError
from ..knowledge.odds import Odds
from ..notation import words
from ..notation.observations import Cell, Notches, cells_over
from ..rules import rules as kernel
from ..rules.layout import SIDE, Layout
from ..rules.states import Facts, facts_of, planes_of, planes_shape, set_bits
from ..runtime.limits import whole_number
from .board import Board, move_on
from .move import PLACEMENTS, SLIDER_NAMES, SLIDES, Move, slider_in_words

Document = dict[str, Any]
"""A result as plain data. Its keys are public: add to them, and never take one away."""
AnyMove = Move | str | SupportsIndex


def _cell(bit: int) -> Cell:
    return bit // SIDE + 1, bit % SIDE + 1


class Situation:
    """Where the holes are not known, `_board` and `_layout` give only the size and the rules."""

    __slots__ = ("_board", "_known_facts", "_layout", "_players", "_rules", "_state")
    _board: Board
    _rules: str
    _players: int
    _layout: Layout
    _state: kernel.State
    _known_facts: Facts | None

    @property
    def _odds(self) -> Odds:
        raise NotImplementedError

    @property
    def _fitting_board(self) -> Board:
        """One that plays as the set does, on every cell that the answers so far settle."""
        raise NotImplementedError

    @property
    def _likely_board(self) -> Board | None:
        """That board, if those are all the cells that matter."""
        raise NotImplementedError

    @property
    def _exact_board(self) -> Board | None:
        """The board, if no slip can have made it wrong. Only then is any value exact."""
        raise NotImplementedError

    @property
    def _is_settled(self) -> bool:
        """Whether nothing is left to ask."""
        return True

    @property
    def _doubted_cells(self) -> list[Cell]:
        """Those whose answers in this game could be a slip."""
        return []

    @property
    def _quiet_plies(self) -> int:
        """The slides since a marble was last placed or dropped, as far as they are known."""
        return 0

    @property
    def _board_label(self) -> str:
        raise NotImplementedError

    def _about(self) -> Document:
        """What the document of every result about it begins with."""
        raise NotImplementedError

    def risks(self, move: AnyMove) -> dict[Cell, float]:
        """For every marble, the chance that this move drops it. It is 0 or 1 only where that is certain."""
        raise NotImplementedError

    def drops(self, move: AnyMove) -> dict[Cell, int]:
        """The marbles that a legal move is certain to drop, with their owners."""
        risks = self.risks(move)
        return {cell: owner for cell, owner in self.marbles.items() if risks[cell] == 1}

    @property
    def rules(self) -> str:
        """The name of the rules, such as "standard" or "snake+first-slide-2"."""
        return self._rules

    @property
    def players(self) -> int:
        """The number of seats, in or out."""
        return self._players

    @property
    def turn(self) -> int:
        """The player to move, or in a finished game the one who moved last."""
        return self._state.turn + 1

    @property
    def alive(self) -> tuple[int, ...]:
        """The players who are in."""
        return tuple(seat + 1 for seat in set_bits(self._state.alive))

    @property
    def marbles(self) -> dict[Cell, int]:
        """The owner of each marble on the grid, by (row, column)."""
        low, high = self._state.owner_low, self._state.owner_high
        return {
            _cell(bit): 1 + (low >> bit & 1) + 2 * (high >> bit & 1) for bit in set_bits(self._state.occupied)
        }

    @property
    def notches(self) -> Notches:
        """The rows' notches, then the columns'."""
        at = [(self._state.setting >> 2 * slider & 3) + 1 for slider in range(2 * SIDE)]
        return tuple(at[: self._board.height]), tuple(at[SIDE : SIDE + self._board.width])

    @property
    def hand(self) -> tuple[int, ...]:
        """How many marbles each player has still to place."""
        return tuple(self._state.hand.to_bytes(self._players, "little"))

    @property
    def last(self) -> tuple[str | None, ...]:
        """The slider that each player moved last: None, "r3", or "r3*" if on two turns running."""
        entries = self._state.last.to_bytes(self._players, "little")
        return tuple(
            None if at == kernel.NO_LAST_MOVE else SLIDER_NAMES[at >> 1] + "*" * (at & 1) for at in entries
        )

    @property
    def locked(self) -> tuple[str, ...]:
        """The sliders that rules 6 and 7 keep from the player to move."""
        return tuple(SLIDER_NAMES[bit >> 1] for bit in set_bits(self._facts.locked)[::2])

    @property
    def open_cells(self) -> frozenset[Cell]:
        """The cells under which both strips show a hole, as (row, column)."""
        return frozenset(map(_cell, set_bits(self._facts.open_cells)))

    @property
    def is_placing(self) -> bool:
        """Whether any marble is still in hand."""
        return self._state.hand != 0

    @property
    def is_over(self) -> bool:
        """Whether a player has won."""
        return self._facts.winner != kernel.NOBODY

    @property
    def winner(self) -> int | None:
        """The player who has won, or None while the game goes on."""
        return self._facts.winner + 1 if self.is_over else None

    @property
    def _facts(self) -> Facts:
        if self._known_facts is None:
            self._known_facts = facts_of(self._layout, self._state)
        return self._known_facts

    def legal_moves(self) -> tuple[Move, ...]:
        """The moves that the player to move may make, in the order of their action numbers.

        These are `Move` objects, so parse a text before you look for it:

        >>> from stayalive_solver import Position
        >>> Move.parse("r1+") in Position.parse(".11/..2/2.. 132/211 1").legal_moves()
        True
        """
        moves = PLACEMENTS if self.is_placing else SLIDES
        return tuple([moves[bit] for bit in set_bits(self._facts.legal)])

    def legal_actions(self) -> list[int]:
        """The action numbers of the legal moves, in order."""
        numbers = self._board._cell_actions if self._state.hand else self._board._slide_actions
        return [numbers[bit] for bit in set_bits(self._facts.legal)]

    def _legal(self, given: AnyMove) -> tuple[Move, kernel.State]:
        """The move, and the state after it on the layout. IllegalMoveError names the rule against it."""
        move, bit = move_on(self._board, given)
        fault, state, _ = kernel.try_move(self._layout, self._state[:], bit, move.cell is not None)
        if fault != kernel.LEGAL or not self._facts.legal >> bit & 1:
            self._refuse(move, fault or kernel.CELL_OPEN)
        return move, kernel.State(*state)

    def _cells_over(self, move: Move) -> list[Cell]:
        """Those of a slide's line. A placement has none."""
        return cells_over(move.slider, self._board.height, self._board.width) if move.slider else []

    def _refuse(self, move: Move, fault: int) -> NoReturn:
        slider = slider_in_words(move.slider) if move.slider else ""
        others = (
            "under round-lock, an opponent last moved"
            if self._layout["round_lock"]
            else "the previous mover moved"
        )
        reasons = {
            kernel.GAME_OVER: f"the game is over, and player {self.winner} has won",
            kernel.MUST_PLACE: "no slider moves until every marble is placed (rule 3)",
            kernel.NOTHING_IN_HAND: "every marble is already placed (rule 3)",
            kernel.CELL_TAKEN: "that cell holds a marble (rule 3)",
            kernel.CELL_OPEN: "that cell is open, and a marble needs a closed one (rule 3)",
            kernel.AT_END: f"{slider} is at notch {3 if move.step == 1 else 1}, and goes no further (rule 4)",
            kernel.JUST_MOVED: f"{others} {slider} (rule 6)",
            kernel.THIRD_RUNNING: f"player {self.turn} may not move {slider} a third turn running (rule 7)",
        }
        raise IllegalMoveError(f"{move} is illegal: {reasons[fault]}")

    def to_dict(self) -> dict[str, Any]:
        """What `stayalive show --json` prints."""
        return self._about() | {
            "players": self.players,
            "alive": list(self.alive),
            "hand": list(self.hand),
            "notches": list(map(list, self.notches)),
            "marbles": {str(Move(cell=cell)): owner for cell, owner in self.marbles.items()},
            "open": [str(Move(cell=cell)) for cell in sorted(self.open_cells)],
            "locked": list(self.locked),
            "legal": list(map(str, self.legal_moves())),
            "winner": self.winner,
        }

    def _grid(self) -> list[list[int]]:
        grid = [[0] * self._board.width for _ in self._board.rows]
        for (row, column), owner in self.marbles.items():
            grid[row - 1][column - 1] = owner
        return grid

    def _fields(self) -> str:
        return words.write_fields(self._grid(), self.notches, self.turn, self.last, self.hand)

    def to_array(self, *, first: int = 1) -> NDArray[np.float32]:
        """Planes of shape (8 + 5 × players, rows, columns), each between 0 and 1: see docs/learning.md.

        The players' planes go round the table from the player `first`.
        """
        if type(first) is not int or not 1 <= first <= self._players:
            first = whole_number("first", first, most=self._players)
        shape = planes_shape(self._board.height, self._board.width, self._players)
        return planes_of(self._layout, self._state, shape, first - 1)

    def __deepcopy__(self, _: object) -> Any:
        return self


def points_at(end: Situation) -> list[float]:
    """Each player's share of a game that stops here. The winner takes all, or those still in share it."""
    sharing = (end.winner,) if end.is_over else end.alive
    return [(player in sharing) / len(sharing) for player in range(1, end.players + 1)]
