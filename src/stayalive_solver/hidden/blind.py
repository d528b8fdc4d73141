"""A game at a real table, where the players see only which cells are open."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ..errors import BoardError, NotationError, StayAliveError, quoted
from ..game.board import Board, is_unknown, move_on, solid_board
from ..game.move import Move
from ..game.position import Document, Position, as_position
from ..game.reading import first_grid, known_before, named_board, not_settled, usual_board
from ..game.record import _Record, record_text
from ..notation import reader, words
from ..notation.evidence import Evidence
from ..notation.files import FilePath, naming_file, read_text
from ..notation.notes import NO_NOTES, Notes
from ..notation.observations import (
    CLOSED,
    OPEN,
    Cell,
    Look,
    Notches,
    check_size,
    read_grid,
    slots_under,
    with_marks,
)
from ..notation.reader import Written
from ..notation.text import LONGEST_RECORD
from ..notation.words import UNKNOWN
from ..runtime.limits import whole_number
from .looks import (
    Looks,
    are_settled_at,
    chance_of_opening,
    evidence_of,
    fitting_board,
    looks_of_board,
    with_evidence,
)
from .table import (
    Table,
    expected_line,
    first_table,
    marked_fields,
    next_table,
    on_board,
    position_showing,
    start_fields,
    step_text,
    with_certainties,
    without_copies,
)

_UNKNOWN_SLOT = 0.5


class BlindGame(_Record):
    """A game on a set whose holes are not known, with the `looks` that it has given. It is immutable.

    It is a record, as a `Game` is, and also stands for its last position. Make one with `parse`, `load` or
    `of`.

    >>> game = BlindGame.parse(".1o/o.2/2.1 132/211 1")
    >>> game = game.play("r1+", shows="...")
    >>> game.turn, game.expects("r3+")
    (2, '???')
    """

    __slots__ = ("_before", "_known_for_advice", "_table")
    _before: Looks
    _table: Table
    _known_for_advice: Looks | None

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make a BlindGame with BlindGame.parse, BlindGame.load or BlindGame.of")

    @classmethod
    def parse(
        cls, text: str, looks: Looks | None = None, *, rules: str | None = None, lenient: bool = False
    ) -> "BlindGame":
        """Read a grid with `o` on its open cells, and any moves. `looks` is what was known before.

        Answers that clash raise ContradictionError. With `lenient`, or in a saved record, they are set aside.
        """
        written = reader.read(text, rules)
        board = named_board(written, None)
        return _read(written, looks_of_board(board) if board else _checked(looks), lenient)

    @classmethod
    def load(
        cls, path: FilePath, looks: Looks | None = None, *, rules: str | None = None, lenient: bool = False
    ) -> "BlindGame":
        """Read a record from a file, as `parse` does. A file that cannot be read raises NotationError."""
        text = read_text(path, LONGEST_RECORD, NotationError)
        with naming_file(path):
            return cls.parse(text, looks, rules=rules, lenient=lenient)

    @classmethod
    def of(cls, position: Position | str, looks: Looks | None = None) -> "BlindGame":
        """What a player sees of a position. `looks` of another size raise BoardError."""
        position = as_position(position)
        size = position.board.height, position.board.width
        before = _checked(looks) or Looks(*size)
        if (before.height, before.width) != size:
            raise BoardError(
                f"the looks are at a {before.height}×{before.width} set, but the board is {size[0]}×{size[1]}"
            )
        grid = with_marks((CLOSED * size[1],) * size[0], dict.fromkeys(position.open_cells, OPEN))
        return _game(before, first_table(before, position, grid, lenient=False))

    def _with_notes(self, notes: Notes) -> Self:
        game = object.__new__(type(self))
        game._before, game._table, game._notes = self._before, self._table, notes
        game._known_for_advice = None
        return game

    def _after(self, plies: int) -> Self:
        game = self._with_notes(self._notes)
        game._table = self._table.history()[plies]
        return game

    @property
    def _players(self) -> int:
        return self.players

    @property
    def looks(self) -> Looks:
        """All that is known of the set, from this game and from before it."""
        return self._table.looks

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves, in the order of play."""
        return tuple(table.move for table in self._table.history() if table.move)

    @property
    def positions(self) -> tuple["BlindGame", ...]:
        """The game as it stood at the start, and after each move. Each knows only what was known then."""
        return tuple(_game(self._before, table) for table in self._table.history())

    @property
    def start(self) -> "BlindGame":
        """The game before its first move."""
        return self.positions[0]

    @property
    def end(self) -> "BlindGame":
        """The game itself, since it stands for its last position."""
        return self

    @property
    def rules(self) -> str:
        """The name of the rules, such as "standard"."""
        return self._table.position.rules

    @property
    def players(self) -> int:
        """The number of seats, in or out."""
        return self._table.position.players

    @property
    def turn(self) -> int:
        """The player to move, or in a finished game the one who moved last."""
        return self._table.position.turn

    @property
    def alive(self) -> tuple[int, ...]:
        """The players who are in."""
        return self._table.position.alive

    @property
    def winner(self) -> int | None:
        """The player who has won, or None while the game goes on."""
        return self._table.position.winner

    @property
    def is_over(self) -> bool:
        """Whether a player has won."""
        return self._table.position.is_over

    @property
    def is_placing(self) -> bool:
        """Whether any marble is still in hand."""
        return self._table.position.is_placing

    @property
    def marbles(self) -> dict[Cell, int]:
        """The owner of each marble on the grid, by (row, column)."""
        return self._table.position.marbles

    @property
    def notches(self) -> Notches:
        """The rows' notches, then the columns'."""
        return self._table.position.notches

    @property
    def open_cells(self) -> frozenset[Cell]:
        """The cells that are open now."""
        return self._table.position.open_cells

    @property
    def hand(self) -> tuple[int, ...]:
        """How many marbles each player has still to place."""
        return self._table.position.hand

    @property
    def last(self) -> tuple[str | None, ...]:
        """The slider that each player moved last: None, "r3", or "r3*" if on two turns running."""
        return self._table.position.last

    @property
    def locked(self) -> tuple[str, ...]:
        """The sliders that rules 6 and 7 keep from the player to move."""
        return self._table.position.locked

    def legal_moves(self) -> tuple[Move, ...]:
        """The moves that the player to move may make, in the order of their action numbers."""
        return self._table.position.legal_moves()

    def legal_actions(self) -> list[int]:
        """The action numbers of the legal moves, in order."""
        return self._table.position.legal_actions()

    def expects(self, move: Move | str | SupportsIndex) -> str:
        """What a slide's line will show, with `?` where that is not known. A placement shows nothing."""
        return "".join(expected_line(self._table, move_on(self._table.position.board, move)[0]).values())

    def risks(self, move: Move | str | SupportsIndex) -> dict[Cell, float]:
        """For every marble, the chance that this move drops it. It is 0 or 1 only where that is certain."""
        notches, looks = self._table.position.play(move).notches, looks_for_advice(self)
        return {cell: chance_of_opening(looks, cell, notches) for cell in self.marbles}

    def play(
        self, move: Move | str | SupportsIndex, shows: str | None = None, *, lenient: bool = False
    ) -> "BlindGame":
        """The game after a move. `shows` is what a slide's line then shows, unless all of that is known.

        Its cells go left to right or top to bottom, as in "o..o?". An open one is `o`, and `?` is one that
        was not asked about. If that clashes with what is known, it raises ContradictionError. With
        `lenient`, the game goes on, and `looks.suspects` names the answers that are set aside.
        """
        if isinstance(move, str) and ":" in move and shows is None:
            move, _, shows = move.partition(":")
        table = next_table(self._table, move_on(self._table.position.board, move)[0], shows, lenient)
        return _game(self._before, table, self._notes.going_on())

    def correct(self, number: int, shows: str) -> "BlindGame":
        """The same game, with what one earlier move showed mended.

        For the number 0, `shows` is the first grid.

        All that came after is kept. If the marbles would then make a later move illegal, it raises that
        error.
        """
        tables = self._table.history()
        number = whole_number("the move's number", number, 0, len(tables) - 1)
        old = tables[number]
        if old.earlier and old.move:
            table = next_table(old.earlier, old.move, shows, lenient=True)
        else:
            grid = check_size(
                Look(old.position.notches, read_grid(shows, "the grid")), *evidence_of(old.looks).size
            ).grid
            table = first_table(self._before, old.position, grid, lenient=True)
        for later, old in enumerate(tables[number + 1 :], number + 1):
            assert old.move is not None
            try:
                table = next_table(table, old.move, without_copies(old, table), lenient=True)
            except StayAliveError as error:
                raise type(error)(f"with that correction, move {later} fails: {error}") from None
        return _game(self._before, table, self._notes)

    def to_array(self, *, first: int = 1) -> NDArray[np.float32]:
        """The planes of `Position.to_array`.

        In the two planes of the strips' holes, 0.5 stands for unknown.
        """
        planes, evidence = self._table.position.to_array(first=first), evidence_of(self.looks)
        rows, columns = self.notches
        for row, column in np.ndindex(*evidence.size):
            for layer, slot in enumerate(slots_under((row + 1, column + 1), rows[row], columns[column])):
                is_known = slot in evidence.holes or slot in evidence.solids
                planes[1 + layer, row, column] = slot in evidence.holes if is_known else _UNKNOWN_SLOT
        return planes

    def to_dict(self) -> dict[str, Any]:
        """What `stayalive show --json` prints."""
        return self._table.position.to_dict() | self._about()

    def _about(self) -> Document:
        about = {"position": str(self).rstrip(), "board": UNKNOWN, "unknown": self.looks.unknown}
        return self._table.position._about() | about | {"confirmed": self.looks.is_confirmed}

    def _as_position(self) -> Position:
        if self.looks.board is None:
            raise not_settled(evidence_of(self.looks))
        return position_for_advice(self)

    def __str__(self) -> str:
        """The record."""
        start, *tables = self._table.history()
        lines = ["board unknown", *([] if self.rules == words.STANDARD else [f"rules {self.rules}"])]
        lines += [*knowledge_lines(self), start_fields(start)]
        return record_text(lines, list(map(step_text, tables)), self._notes, keyword="moves ")

    def __repr__(self) -> str:
        return f"BlindGame.parse({str(self)!r})"

    def _identity(self) -> tuple[object, ...]:
        """A line that was known is the same whether or not it was spelt out."""
        seen = tuple((table.move, marked_fields(table.position)) for table in self._table.history())
        return self.rules, self._before, self.looks, seen

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, BlindGame) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return BlindGame.parse, (str(self), self._before)

    def __deepcopy__(self, _: object) -> "BlindGame":
        return self


def _game(before: Looks, table: Table, notes: Notes = NO_NOTES) -> BlindGame:
    game = object.__new__(BlindGame)
    game._before, game._table = before, table
    return game._with_notes(notes)


def _checked(looks: Looks | None) -> Looks | None:
    if looks is not None and not isinstance(looks, Looks):
        raise StayAliveError(f"looks must be a Looks, such as Looks.load(path) gives, not {quoted(looks)}")
    return looks


def _read(written: Written, given: Looks | None, lenient: bool) -> BlindGame:
    if given is not None and len(given):
        with suppress(StayAliveError):
            alone = _replay(written, with_evidence(given, Evidence(evidence_of(given).given)), lenient)
            if alone.looks == given and alone.moves:  # The set's file has kept up with this very game.
                return alone
    return _replay(written, given, lenient)


def following(looks: Looks, record: str) -> BlindGame:
    """A game that came after all of these looks. A clash does not stop it."""
    return _replay(reader.read(record), looks, lenient=True)


def _replay(written: Written, given: Looks | None, lenient: bool) -> BlindGame:
    lenient = lenient or written.holds_slips
    with written.blaming():
        before = with_evidence(given, known_before(written, None if given is None else evidence_of(given)))
        grid = first_grid(written, evidence_of(before))[1]
        solid = solid_board(*written.size)
        table = first_table(before, Position.build(board=solid, **written.arguments), grid, lenient)
    marks = []
    for number, step in enumerate(written.source.moves(written.moves_at), 1):
        marks.append((step.word.start, step.mark))
        with written.blaming(step.word, f"move {number}: "):
            table = next_table(table, move_on(solid, step.move)[0], step.shows, lenient)
    comments = (each for each in written.source.comments if not reader.KNOWLEDGE.fullmatch(each[1]))
    return _game(before, table, Notes.read(comments, marks))


def blind_game_in(
    text: str, board: Board | Looks | str | None = None, rules: str | None = None, lenient: bool = False
) -> BlindGame | None:
    """The blind game that a text holds, or None if its board is known."""
    if isinstance(board, Looks):
        return BlindGame.parse(text, board, rules=rules, lenient=lenient)
    written = reader.read(text, rules, is_unknown=is_unknown(board))
    return None if named_board(written, board) or usual_board(written) else _read(written, None, lenient)


def knowledge_lines(game: BlindGame) -> Iterator[str]:
    """The comments in which a record holds what was known before the game."""
    known = evidence_of(game._before)
    if (slots := "/".join(map(",".join, known.given))).strip("?,/"):
        yield f"# slots: {slots}"
    yield from (f"# {'answered' if look.votes else 'look'}: {look}" for look in known.looks)
    if game.looks.suspects:
        yield f"# {reader.HOLDS_SLIPS}"


def table_of(game: BlindGame) -> Table:
    return game._table


def looks_before(game: BlindGame) -> Looks:
    return game._before


def knowing(game: BlindGame, looks: Looks) -> BlindGame:
    """The game, for someone who has learned more of the set since. `looks` include the game's own."""
    table = game._table
    position = position_showing(table.position, table.position.notches, table.answers, looks)
    return _game(game._before, table._replace(looks=looks, position=position), game._notes)


def seen_position(game: BlindGame) -> Position:
    """The table as it stands. What its slides would drop is only a guess."""
    return game._table.position


def looks_for_advice(game: BlindGame) -> Looks:
    if game._known_for_advice is None:
        game._known_for_advice = with_certainties(game._table)
    return game._known_for_advice


def position_for_advice(game: BlindGame) -> Position:
    """The table on the board that fits with the fewest holes."""
    return on_board(seen_position(game), fitting_board(looks_for_advice(game)))


def known_position(game: BlindGame) -> Position | None:
    """The table on a board that plays as the set does, if enough is known.

    Once all is placed, only the holes under the marbles matter.
    """
    looks = looks_for_advice(game)
    is_known = not looks.unknown if game.is_placing else are_settled_at(looks, game.marbles)
    return position_for_advice(game) if is_known or game.is_over else None


def with_looks_before(game: BlindGame, before: Looks) -> BlindGame:
    """Only `correct(0, ...)` makes such a game whole again."""
    return _game(before, game._table, game._notes)
