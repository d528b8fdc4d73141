"""A moment in a game."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, SupportsIndex

from ..errors import BoardError, ImpossiblePositionError, NotationError, StayAliveError, quoted
from ..knowledge.odds import Odds
from ..notation import words
from ..notation.observations import NOT_ASKED, Cell, marks_of, read_grid
from ..notation.reader import Written
from ..notation.source import Source, WrittenMove
from ..notation.text import clean
from ..rules import rules as kernel
from ..rules.layout import Layout
from ..rules.states import Facts
from ..runtime.limits import generator_of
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
from .move import Move, read_move
from .reading import line_shown
from .situation import AnyMove, Document, Situation

_BLIND = "so it has no exact value: use stayalive best, show or play, or best_move"
_new_tuple = tuple.__new__  # twice as fast as a named tuple's own constructor


class Position(Situation):
    """A moment in a game. It is immutable, hashable and always possible.

    Make one with `parse`, `new` or `build`. Players, rows, columns and notches count from 1.

    >>> position = Position.parse(".11/..2/2.. 132/211 1")
    >>> print(position.play("r2-"))
    .11/..2/2.. 122/211 2 r2,- 0,0
    """

    __slots__ = ()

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
        return _end_of(*reading.read(text, board, rules))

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
        generator = generator_of(seed)
        # A random set has a seed of its own, or the notches would repeat the draws of its strips.
        set_seed = generator.getrandbits(62) if random_kind(board) else None
        chosen = None if board is None else dealt_board(board, set_seed)
        if notches is not None:
            chosen, notches = packing.check_notches(notches, chosen)
        chosen = chosen or BUILT_IN["travel"]
        players = packing.check_players(chosen, players)
        hands = packing.check_hands(chosen.marbles, players, marbles)
        chosen = setup.with_room(chosen, sum(hands)) if set_seed is not None else chosen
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

    def play(self, move: Move | str | SupportsIndex) -> "Position":
        """The position after a move, or an action number. IllegalMoveError names the rule that forbids it."""
        move, bit = move_on(self._board, move)
        fault, state, facts = kernel.try_move(self._layout, self._state[:], bit, move.cell is not None)
        if fault != kernel.LEGAL:
            self._refuse(move, fault)
        following = self._of(self._board, self._rules, self._players, state, self._layout)
        following._known_facts = _new_tuple(Facts, facts)
        return following

    def risks(self, move: AnyMove) -> dict[Cell, float]:
        """For every marble, 1 if this legal move drops it, and otherwise 0."""
        left = self.play(move).marbles
        return {cell: float(cell not in left) for cell in self.marbles}

    @property
    def _odds(self) -> Odds:
        return Odds.of_board(self._layout)

    @property
    def _exact_board(self) -> Board:
        return self._board

    _fitting_board = _likely_board = _exact_board

    @property
    def _board_label(self) -> str:
        return label_of(self._board)

    def _about(self) -> Document:
        return {"position": str(self), "board": self._board.name, "rules": self._rules, "turn": self.turn}

    def to_digits(self) -> str:
        """The course format's 65 digits, which drop the last moves and the rules."""
        if self._board != BUILT_IN["classic"] or self.is_placing:
            raise NotationError("the course format holds only the classic board, with every marble placed")
        return words.write_course(self._players, self.turn, self.notches, self._grid())

    def _identity(self) -> tuple[Board, str, int, tuple[int, ...]]:
        return self._board, self._rules, self._players, self._state[:]

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, Position) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (str(self), self._board)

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


def check_marbles_shown(position: Situation, cells: Iterable[Cell], shows: str) -> None:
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


def _end_of(written: Written, board: Board) -> Position:
    position = start_of(written, board)
    for _, reached in replay(position, written.source, written.moves_at):
        position = reached
    written.check_result(position.winner)
    return position


def on_board(situation: Situation, board: Board) -> Position:
    if isinstance(situation, Position) and board is situation._board:
        return situation
    return Position._of(board, situation._rules, situation._players, situation._state)


def exact_position(situation: Situation) -> Position | None:
    """The position whose values are this one's, if those are exact."""
    board = situation._exact_board
    return on_board(situation, board) if board else None


def as_position(given: Situation | str, board: BoardLike | None = None, rules: str | None = None) -> Position:
    """For work that gives exact values. `board` and `rules` are for a text that names none."""
    if isinstance(given, Position):
        return given
    if isinstance(given, str):
        written, chosen = reading.read(given, board, rules)
        position = _end_of(written, chosen)
        if written.notes.keeps_secret and not position.is_over:
            raise BoardError(f"the holes of this game are hidden until it ends, {_BLIND}")
        return position
    if not isinstance(given, Situation):
        raise StayAliveError(f"expected a Position or its text, not {quoted(given)}")
    if (exact := exact_position(given)) is None:
        raise BoardError(f"this game's set is not confirmed, or its answers disagree with it, {_BLIND}")
    return exact
