"""A game at a real table, where the players see only which cells are open."""

from typing import Any, Self

from ..errors import NotationError, StayAliveError, quoted
from ..game.board import Board, is_unknown
from ..game.conversion import fields_of, state_of
from ..game.move import Move, as_move, slider_in_words
from ..game.position import Document, Position, check_marbles_shown
from ..game.reading import (
    cells_over,
    known_at_start,
    known_before,
    line_shown,
    named_board,
    not_settled,
    usual_board,
)
from ..game.record import _Annotated
from ..game.solutions import percent
from ..notation import reader, words
from ..notation.files import FilePath, naming_file, read_text
from ..notation.notes import NO_NOTES, Notes
from ..notation.observations import Cell, Notches
from ..notation.reader import Written
from ..notation.text import LONGEST_RECORD
from ..notation.words import UNKNOWN
from ..runtime.limits import whole_number
from .looks import (
    Looks,
    chance_of_opening,
    evidence_of,
    fitting_board,
    looks_of_board,
    with_evidence,
)


class BlindGame(_Annotated):
    """The game so far, and the `looks` that it has given. It is immutable. Make one with `parse` or `load`.

    All that is on the table was seen, so it is the same on every board that fits. The rules are therefore
    those of a `Position` on one such board.
    """

    __slots__ = ("_before", "_looks", "_position", "_start", "_steps")
    _before: Looks
    _start: str
    _steps: tuple[tuple[Move, str], ...]
    _looks: Looks
    _position: Position

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make a BlindGame with BlindGame.parse or BlindGame.load")

    @classmethod
    def parse(cls, text: str, looks: Looks | None = None, *, rules: str | None = None) -> "BlindGame":
        """Read a grid with `o` on its open cells, and any moves. `looks` is what was known before."""
        if looks is not None and not isinstance(looks, Looks):
            raise StayAliveError(
                f"looks must be a Looks, such as Looks.load(path) gives, not {quoted(looks)}"
            )
        written = reader.read(text, rules)
        board = named_board(written, None)
        return _read(written, looks_of_board(board) if board else looks)

    @classmethod
    def load(cls, path: FilePath, looks: Looks | None = None, *, rules: str | None = None) -> "BlindGame":
        text = read_text(path, LONGEST_RECORD, NotationError)
        with naming_file(path):
            return cls.parse(text, looks, rules=rules)

    def _with_notes(self, notes: Notes) -> Self:
        game = object.__new__(type(self))
        game._before, game._start, game._steps = self._before, self._start, self._steps
        game._looks, game._position, game._notes = self._looks, self._position, notes
        return game

    @property
    def _players(self) -> int:
        return self.players

    def take_back(self, plies: int = 1) -> "BlindGame":
        """The game without its last moves and what they showed. Their comments are kept."""
        kept = len(self._steps) - whole_number("plies", plies, 0, len(self._steps))
        game = BlindGame.parse(f"board unknown {self._start}", self._before, rules=self.rules)
        for move, marks in self._steps[:kept]:
            game = game.play(move, marks)
        return game._with_notes(self._notes.cut(self.moves, kept))

    @property
    def looks(self) -> Looks:
        """All that is known of the set, from this game and from before it."""
        return self._looks

    @property
    def moves(self) -> tuple[Move, ...]:
        return tuple(move for move, _ in self._steps)

    @property
    def rules(self) -> str:
        return self._position.rules

    @property
    def players(self) -> int:
        return self._position.players

    @property
    def turn(self) -> int:
        return self._position.turn

    @property
    def alive(self) -> tuple[int, ...]:
        return self._position.alive

    @property
    def winner(self) -> int | None:
        return self._position.winner

    @property
    def is_over(self) -> bool:
        return self._position.is_over

    @property
    def is_placing(self) -> bool:
        return self._position.is_placing

    @property
    def marbles(self) -> dict[Cell, int]:
        return self._position.marbles

    @property
    def notches(self) -> Notches:
        return self._position.notches

    @property
    def open_cells(self) -> frozenset[Cell]:
        return self._position.open_cells

    def legal_moves(self) -> tuple[Move, ...]:
        return self._position.legal_moves()

    def expects(self, move: Move | str) -> str:
        """What a slide's line will show, with `?` where that is not known. A placement shows nothing."""
        move = as_move(move)
        grid = self._looks.grid_at(self._position.play(move).notches)
        cells = cells_over(self._position.board, move.slider) if move.slider else []
        return "".join(grid[row - 1][column - 1] for row, column in cells)

    def risks(self, move: Move | str) -> dict[Cell, float]:
        """For every marble, the chance that this move drops it. It is 0 or 1 only where that is certain."""
        notches = self._position.play(as_move(move)).notches
        return {cell: chance_of_opening(self._looks, cell, notches) for cell in self.marbles}

    def play(self, move: Move | str, shows: str | None = None) -> "BlindGame":
        """The game after a move. `shows` is what a slide's line then shows, unless all of that is known.

        Its cells go left to right or top to bottom, with `o` for an open one: "o..o.".
        """
        if isinstance(move, str) and ":" in move and shows is None:
            move, _, shows = move.partition(":")
        move, looks = as_move(move), self._looks
        notches, marks = self._position.play(move).notches, self.expects(move)
        if shows is not None and shows != "":
            cells, marks = line_shown(self._position.board, move, shows)
            looks = with_evidence(looks, evidence_of(looks).with_cells(notches, cells, marks))
        elif "?" in marks:
            example = marks.replace("?", ".")
            raise NotationError(
                f"say what {slider_in_words(move.slider or '')} shows after {move}, "
                f"with o for each open cell, as in {move}:{example}"
            )
        position = self._position if looks is self._looks else on_board(self, fitting_board(looks))
        position = position.play(move)
        if shows:
            check_marbles_shown(position, cells, shows)
        game = _game(self._before, self._start, (*self._steps, (move, marks)), looks, position)
        return game._with_notes(self._notes.going_on())

    def to_dict(self) -> dict[str, Any]:
        """What `stayalive show --json` prints."""
        return self._position.to_dict() | self._about()

    def _about(self) -> Document:
        about = {"position": str(self).rstrip(), "board": UNKNOWN, "unknown": self._looks.unknown}
        return self._position._about() | about

    def _as_position(self) -> Position:
        if (board := self._looks.board) is None:
            raise not_settled(evidence_of(self._looks))
        return on_board(self, board)

    def __str__(self) -> str:
        """The record."""
        return self._record(self._notes)

    def _record(self, notes: Notes) -> str:
        known, lines = evidence_of(self._before), [*notes.comment_lines(0), "board unknown"]
        lines += [f"rules {self.rules}"] * (self.rules != words.STANDARD)
        if (slots := "/".join(map(",".join, known.given))).strip("?,/"):
            lines.append(f"# slots: {slots}")
        lines += [*(f"# look: {look}" for look in known.looks), self._start]
        steps = [f"{move}:{marks}" if marks else str(move) for move, marks in self._steps]
        lines += ["moves " * (not at) + line for at, line in enumerate(notes.move_lines(steps))]
        return "\n".join([*lines, *notes.tag_lines(), ""])

    def __repr__(self) -> str:
        return f"BlindGame.parse({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return (
            self._record(NO_NOTES) == other._record(NO_NOTES)
            if isinstance(other, BlindGame)
            else NotImplemented
        )

    def __hash__(self) -> int:
        return hash(self._record(NO_NOTES))

    def __reduce__(self) -> tuple[Any, ...]:
        return BlindGame.parse, (str(self), self._before)


def _game(
    before: Looks, start: str, steps: tuple[tuple[Move, str], ...], looks: Looks, position: Position
) -> BlindGame:
    game = object.__new__(BlindGame)
    game._before, game._start, game._steps, game._looks, game._position = (
        before,
        start,
        steps,
        looks,
        position,
    )
    game._notes = NO_NOTES
    return game


def seen_position(game: BlindGame) -> Position:
    """The table as it stands, on a board that fits. What its slides would drop is only a guess."""
    return game._position


def on_board(game: BlindGame, board: Board) -> Position:
    """The table as it stands, on another board that fits."""
    return Position._of(board, game.rules, game.players, state_of(game._position))


def marked_fields(position: Position) -> str:
    """A position's notation, with `o` on its open cells."""
    grid, _, rest = fields_of(position).partition(" ")
    rows = [list(row) for row in grid.split("/")]
    for row, column in position.open_cells:
        rows[row - 1][column - 1] = "o"
    return f"{'/'.join(map(''.join, rows))} {rest}"


def _read(written: Written, given: Looks | None) -> BlindGame:
    with written.blaming():
        before = with_evidence(given, known_before(written, None if given is None else evidence_of(given)))
        looks = with_evidence(before, known_at_start(written, evidence_of(before)))
        start = Position.build(board=fitting_board(looks), **written.arguments)
    game = _game(before, marked_fields(start), (), looks, start)
    marks = []
    for number, step in enumerate(written.source.moves(written.moves_at), 1):
        marks.append((step.word.start, step.mark))
        with written.blaming(step.word, f"move {number}: "):
            game = game.play(step.move, step.shows)
    comments = (each for each in written.source.comments if not reader.KNOWLEDGE.fullmatch(each[1]))
    return game._with_notes(Notes.read(comments, marks))


def blind_game_in(
    text: str, board: Board | Looks | str | None = None, rules: str | None = None
) -> BlindGame | None:
    """The blind game that a text holds, or None if its board is known."""
    if isinstance(board, Looks):
        return BlindGame.parse(text, board, rules=rules)
    written = reader.read(text, rules, is_unknown=is_unknown(board))
    return None if named_board(written, board) or usual_board(written) else _read(written, None)


def marbles_at_risk(game: BlindGame, move: Move) -> str:
    """The marbles that a move may drop, the likeliest first."""
    risks = sorted(game.risks(move).items(), key=lambda item: -item[1])
    return ", ".join(
        f"{Move(cell=cell)} (player {game.marbles[cell]}) {percent(risk)}" for cell, risk in risks if risk
    )


def risks_in_words(game: BlindGame, move: Move) -> str:
    at_risk = marbles_at_risk(game, move)
    return f"The risk of falling: {at_risk}." if at_risk else "No marble can fall."


def risks_document(game: BlindGame, move: Move) -> dict[str, float]:
    return {str(Move(cell=cell)): risk for cell, risk in game.risks(move).items()}
