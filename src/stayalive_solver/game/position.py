"""A moment in a game."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NoReturn, Protocol, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ..errors import IllegalMoveError, ImpossiblePositionError, NotationError, StayAliveError, quoted
from ..notation import words
from ..notation.observations import NOT_ASKED, Cell, Notches, marks_of, read_grid
from ..notation.reader import Written
from ..notation.source import Source, WrittenMove
from ..notation.text import clean
from ..rules import rules as kernel
from ..rules.layout import SIDE, Layout
from ..rules.states import Facts, facts_of, planes_of, planes_shape, set_bits
from ..runtime.limits import check_seed, whole_number
from . import packing, reading, setup
from .board import (
    BUILT_IN,
    Board,
    BoardLike,
    as_board,
    dealt_board,
    label_of,
    move_on,
    random_kind,
    write_prefix,
)
from .move import PLACEMENTS, SLIDER_NAMES, SLIDES, Move, read_move, slider_in_words
from .reading import line_shown

Document = dict[str, Any]
"""A result as plain data. Its keys are public: add to them, and never take one away."""

_new_tuple = tuple.__new__  # twice as fast as a named tuple's own constructor


class Position:
    """A moment in a game. It is immutable, hashable and always possible.

    Make one with `parse`, `new` or `build`. Players, rows, columns and notches count from 1.

    >>> position = Position.parse(".11/..2/2.. 132/211 1")
    >>> print(position.play("r2-"))
    .11/..2/2.. 122/211 2 r2,- 0,0
    """

    __slots__ = ("_board", "_known_facts", "_layout", "_players", "_rules", "_state")
    _board: Board
    _rules: str
    _players: int
    _layout: Layout
    _state: kernel.State
    _known_facts: Facts | None

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make a Position with Position.parse, Position.new or Position.build")

    @classmethod
    def _of(
        cls, board: Board, rules: str, players: int, state: Sequence[int], layout: Layout = None
    ) -> "Position":
        position = object.__new__(cls)
        position._board, position._rules, position._players = board, rules, players
        position._layout = packing.layout_for(board, rules, players) if layout is None else layout
        position._state, position._known_facts = _new_tuple(kernel.State, state), None
        return position

    @classmethod
    def parse(cls, text: str, *, board: BoardLike | None = None, rules: str | None = None) -> "Position":
        """Read a position, a record or the course format, and play any moves in it.

        `board` and `rules` are for a text that names none. Text that cannot be read raises NotationError, and
        a position that breaks the rules raises ImpossiblePositionError.
        """
        written, chosen = reading.read(text, board, rules)
        position = start_of(written, chosen)
        for _, reached in replay(position, written.source, written.moves_at):
            position = reached
        return position

    @classmethod
    def new(
        cls,
        board: BoardLike | None = None,
        *,
        players: int = 2,
        marbles: packing.Marbles | None = None,
        notches: str | Sequence[Sequence[int]] | None = None,
        seed: int | None = None,
        rules: str = "standard",
        placed: bool = False,
    ) -> "Position":
        """Deal a start, with the marbles in hand or `placed` at random. Without `notches`, those are random.

        `board` is a `Board`, a name or a board file. The names `random` and `random-7x7` draw a toy-like set.
        `marbles` is one number for every player, or one for each. The same `seed` gives the same start.
        If the marbles do not fit, it raises ImpossiblePositionError.

        >>> Position.new("mini", seed=1).hand
        (2, 2)
        """
        generator = random.Random(check_seed(seed))
        # A random set has a seed of its own, or the notches would repeat the draws of its strips.
        set_seed = generator.getrandbits(62) if random_kind(board) else None
        chosen = None if board is None else dealt_board(board, set_seed)
        if notches is not None:
            chosen, notches = packing.check_notches(notches, chosen)
        chosen = chosen or BUILT_IN["travel"]
        players = packing.check_players(chosen, players)
        hands = packing.check_hands(chosen.marbles, players, marbles)
        notches = notches or setup.random_notches(chosen, hands, generator)
        position = cls.build(board=chosen, notches=notches, marbles={}, hand=hands, rules=rules)
        while placed and position.is_placing:
            position = position.play(generator.choice(position.legal_moves()))
        return position

    @classmethod
    def build(
        cls,
        *,
        notches: str | Sequence[Sequence[int]],
        marbles: Mapping[Cell, int],
        board: BoardLike | None = None,
        turn: int = 1,
        players: int | None = None,
        last: Sequence[str | None] | None = None,
        hand: Sequence[int] | None = None,
        rules: str = "standard",
    ) -> "Position":
        """A position from plain values, in the forms that the properties of the same names give."""
        board = None if board is None else as_board(board)
        with packing.about("notches"):
            board, notches = packing.check_notches(notches, board)
        rules = words.check_rules(rules)
        return cls._of(board, rules, *packing.pack(board, rules, marbles, notches, turn, players, last, hand))

    @property
    def board(self) -> Board:
        """The hole patterns that the game is played on."""
        return self._board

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

        >>> Move.parse("r1+") in Position.parse(".11/..2/2.. 132/211 1").legal_moves()
        True
        """
        moves = PLACEMENTS if self.is_placing else SLIDES
        return tuple([moves[bit] for bit in set_bits(self._facts.legal)])

    def legal_actions(self) -> list[int]:
        """The action numbers of the legal moves, in order."""
        numbers = self._board._cell_actions if self._state.hand else self._board._slide_actions
        return [numbers[bit] for bit in set_bits(self._facts.legal)]

    def play(self, move: Move | str | SupportsIndex) -> "Position":
        """The position after a move, or an action number. IllegalMoveError names the rule that forbids it."""
        move, bit = move_on(self._board, move)
        fault, state, facts = kernel.try_move(self._layout, self._state[:], bit, move.cell is not None)
        if fault != kernel.LEGAL:
            self._refuse(move, fault)
        following = self._of(self._board, self._rules, self._players, state, self._layout)
        following._known_facts = _new_tuple(Facts, facts)
        return following

    def drops(self, move: Move | str | SupportsIndex) -> dict[Cell, int]:
        """The marbles that a legal move would drop, with their owners."""
        left = self.play(move).marbles
        return {cell: owner for cell, owner in self.marbles.items() if cell not in left}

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

    def to_array(self, *, first: int = 1) -> NDArray[np.float32]:
        """Planes of shape (8 + 5 × players, rows, columns), each between 0 and 1: see docs/learning.md.

        The players' planes go round the table from the player `first`.
        """
        if type(first) is not int or not 1 <= first <= self._players:
            first = whole_number("first", first, most=self._players)
        shape = planes_shape(self._board.height, self._board.width, self._players)
        return planes_of(self._layout, self._state, shape, first - 1)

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

    def _about(self) -> Document:
        """What the document of every result about this position begins with."""
        return {"position": str(self), "board": self._board.name, "rules": self._rules, "turn": self.turn}

    def to_digits(self) -> str:
        """The course format's 65 digits, which drop the last moves and the rules."""
        if self._board != BUILT_IN["classic"] or self.is_placing:
            raise NotationError("the course format holds only the classic board, with every marble placed")
        return words.write_course(self._players, self.turn, self.notches, self._grid())

    def _grid(self) -> list[list[int]]:
        grid = [[0] * self._board.width for _ in self._board.rows]
        for (row, column), owner in self.marbles.items():
            grid[row - 1][column - 1] = owner
        return grid

    def _fields(self) -> str:
        return words.write_fields(self._grid(), self.notches, self.turn, self.last, self.hand)

    def _identity(self) -> tuple[Board, str, int, tuple[int, ...]]:
        return self._board, self._rules, self._players, self._state[:]

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, Position) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (str(self), self._board)

    def __deepcopy__(self, _: object) -> "Position":
        return self

    def __str__(self) -> str:
        return write_prefix(self._board, self._rules) + self._fields()

    def __repr__(self) -> str:
        return f"Position.parse({str(self)!r})"

    def _repr_svg_(self) -> str:
        from ..views.svg import render_svg

        return render_svg(self)


def unpickle(text: str, board: Board) -> Position:
    """Pickles hold the notation, so that they outlive changes to the kernel."""
    return Position.parse(text, board=board)


def _cell(bit: int) -> Cell:
    return bit // SIDE + 1, bit % SIDE + 1


def start_of(written: Written, board: Board) -> Position:
    """The position before a text's moves."""
    with written.blaming():
        start = Position.build(board=board, **written.arguments)
    if written.marks_open_cells:
        if fault := _disagreement(start, marks_of(read_grid(written.rows, "the grid"))):
            raise written.source.error(written.words["marbles"], fault, ImpossiblePositionError)
    return start


def replay(position: Position, source: Source, at: int) -> Iterator[tuple[WrittenMove, Position]]:
    """Each move of a text from this place on, with the position that it reaches."""
    for number, written in enumerate(source.moves(at), 1):
        try:
            position = position.play(move := read_move(written.move))
            if written.shows:
                marks = line_shown(position.board, move, written.shows)
                if fault := _disagreement(position, marks):
                    raise ImpossiblePositionError(fault)
                check_marbles_shown(position, marks, written.shows)
        except StayAliveError as error:
            raise source.error(written.word, f"move {number}: {error}", type(error)) from None
        yield written, position


def check_marbles_shown(position: Position, cells: Iterable[Cell], shows: str) -> None:
    """A digit in what a line shows says whose marble is there."""
    for cell, mark in zip(cells, "".join(clean(shows, "what a line shows").split()), strict=True):
        if mark.isdigit() and position.marbles.get(cell) != int(mark):
            raise ImpossiblePositionError(
                f"{quoted(shows)} puts a marble of player {mark} on {Move(cell=cell)}, but none is there"
            )


def _disagreement(position: Position, marks: Mapping[Cell, str]) -> str | None:
    for cell, mark in marks.items():
        if mark != NOT_ASKED and (mark == "o") != (cell in position.open_cells):
            said, is_in_fact = ("open", "closed") if mark == "o" else ("closed", "open")
            return (
                f"{Move(cell=cell)} is marked {said}, but is {is_in_fact} on the board "
                f"'{label_of(position.board)}'; for a toy with other holes, write 'board unknown'"
            )
    return None


class HasPosition(Protocol):
    """A `BlindGame`, which stands for a position once its set is settled."""

    def _as_position(self) -> Position: ...


def as_position(position: Position | HasPosition | str) -> Position:
    if isinstance(position, Position):
        return position
    if isinstance(position, str):
        return Position.parse(position)
    if not hasattr(position, "_as_position"):
        raise StayAliveError(f"expected a Position or its text, not {quoted(position)}")
    return position._as_position()
