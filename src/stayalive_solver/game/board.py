"""A board: the hole patterns of its sliders."""

import itertools
import re
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Any, SupportsIndex

from ..errors import BoardError, IllegalMoveError, quoted
from ..notation import board_file
from ..notation.board_file import check_lengths, check_patterns
from ..notation.files import FilePath, naming_file, write_text
from ..notation.text import clean, printable
from ..notation.words import DEFAULT_MARBLES, LONGEST_SIDE, STANDARD, UNKNOWN
from ..rules.patterns import has_fortress_pattern
from ..runtime.limits import generator_of, whole_number
from .move import MOVE_BITS, PLACEMENTS, SLIDES, Move, as_move

LONGEST_NAME = 200


@dataclass(frozen=True)
class Board:
    """The hole patterns of a set's strips: `rows` from the top, and `columns` from the left.

    A pattern has `x` for a solid slot and `o` for a hole, and is two slots longer than its line. One that
    does not fit raises BoardError. Boards are equal when their patterns are.

    >>> Board.named("mini").rows
    ('xoxox', 'xooxx', 'oxoox')
    """

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    name: str = field(default="custom", compare=False, kw_only=True)
    marbles: int = field(default=DEFAULT_MARBLES, compare=False, kw_only=True)
    """How many each player gets, unless a game says otherwise."""

    def __new__(cls, *unnamed: object, **named: object) -> "Board":
        if len(unnamed) == 1 and "columns" not in named:
            raise TypeError(
                'get a board with Board.named("travel") or Board.load(path), or give rows and columns'
            )
        return object.__new__(cls)

    def __post_init__(self) -> None:
        rows, columns = check_patterns("row", self.rows), check_patterns("column", self.columns)
        check_lengths("row", rows, "column", len(columns))
        check_lengths("column", columns, "row", len(rows))
        if not isinstance(self.name, str) or len(self.name) > LONGEST_NAME:
            raise BoardError(
                f"name must be text of at most {LONGEST_NAME} characters, not {quoted(self.name)}"
            )
        object.__setattr__(self, "rows", rows)
        object.__setattr__(self, "columns", columns)
        object.__setattr__(self, "marbles", whole_number("marbles", self.marbles, 1, 64, BoardError))

    @classmethod
    def named(cls, name: str) -> "Board":
        """A built-in board: `travel`, `classic` or `mini`."""
        board = BUILT_IN.get(name.strip().lower()) if isinstance(name, str) else None
        if board is None:
            if random_kind(name):
                return as_board(name)  # It says why that cannot be.
            raise BoardError(f"unknown board {quoted(name)}: the known ones are {', '.join(BUILT_IN)}")
        return board

    @classmethod
    def load(cls, path: FilePath) -> "Board":
        """Read a board file. One that holds looks raises BoardError unless they confirm its set."""
        file = board_file.read(path)
        with naming_file(path):
            if file.is_whole:
                return cls(*file.patterns, name=file.name, marbles=file.marbles)
            from ..knowledge.evidence import (
                evidence_in,  # It needs NumPy, which a command's help must not load.
            )

            return cls(*evidence_in(file).confirmed_patterns(file.name), name=file.name, marbles=file.marbles)

    @classmethod
    def random(
        cls, *, rows: int = 5, columns: int = 5, seed: int | None = None, like_a_toy: bool = False
    ) -> "Board":
        """A board on which every slider has both a hole and a solid slot. The `seed` decides which.

        With `like_a_toy`, both end slots of each strip are solid, and no three solid slots run together.
        Every cell of such a set can open.

        >>> Board.random(seed=1, like_a_toy=True).rows[0]
        'xxoooxx'
        """
        rows, columns = (
            whole_number("a side", side, 1, LONGEST_SIDE, BoardError) for side in (rows, columns)
        )
        generator = generator_of(seed)

        def pattern(cells: int) -> str:
            if like_a_toy:
                return generator.choice(toy_strips(cells))
            holes = generator.randrange(1, 2 ** (cells + 2) - 1)
            return "".join("xo"[holes >> slot & 1] for slot in range(cells + 2))

        across, down = (
            tuple(pattern(columns) for _ in range(rows)),
            tuple(pattern(rows) for _ in range(columns)),
        )
        most = BUILT_IN["classic"].marbles if like_a_toy and min(rows, columns) >= 7 else DEFAULT_MARBLES
        return cls(across, down, name="random", marbles=max(1, min(most, rows * columns // 4)))

    def save(self, path: FilePath) -> None:
        """Write a board file."""
        write_text(path, self.to_toml())

    def to_toml(self) -> str:
        """The text of its board file."""
        return board_file.write(board_file.BoardFile(self.name, self.marbles, (self.rows, self.columns)))

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.rows)

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.columns)

    @cached_property
    def fortresses(self) -> frozenset[tuple[int, int]]:
        """The cells with a fortress's pattern: each of their two strips has its only hole at an end notch.

        The owner of a marble there can keep it for ever, unless it is about to fall.
        """
        return frozenset(
            (row + 1, column + 1)
            for row, across in enumerate(self.rows)
            for column, down in enumerate(self.columns)
            if has_fortress_pattern(across[column : column + 3], down[row : row + 3])
        )

    @property
    def actions(self) -> int:
        """How many action numbers there are."""
        return len(self._moves)

    def action(self, move: Move | str) -> int:
        """A move's dense number: the slides (r1-, r1+, ...), then the cells by rows."""
        move = as_move(move)
        if move not in self._actions:
            raise IllegalMoveError(f"{move} is off the {self.height}×{self.width} board")
        return self._actions[move]

    def move(self, action: SupportsIndex) -> Move:
        """The move with this action number. One that is out of range raises IllegalMoveError."""
        return self._moves[whole_number("an action", action, 0, self.actions - 1, IllegalMoveError)]

    @cached_property
    def _bits(self) -> tuple[tuple[Move, int], ...]:
        """By action: the move and the kernel's bit for it. The next two go the other way."""
        return tuple((move, MOVE_BITS[move]) for move in self._moves)

    @cached_property
    def _slide_actions(self) -> dict[int, int]:
        return {bit: action for action, (move, bit) in enumerate(self._bits) if move.slider}

    @cached_property
    def _cell_actions(self) -> dict[int, int]:
        return {bit: action for action, (move, bit) in enumerate(self._bits) if move.cell}

    @cached_property
    def _moves(self) -> tuple[Move, ...]:
        slides = SLIDES[: 2 * self.height] + SLIDES[2 * LONGEST_SIDE :][: 2 * self.width]
        cells = (LONGEST_SIDE * row + column for row in range(self.height) for column in range(self.width))
        return slides + tuple(PLACEMENTS[cell] for cell in cells)

    @cached_property
    def _actions(self) -> dict[Move, int]:
        return {move: action for action, move in enumerate(self._moves)}

    def __getstate__(self) -> dict[str, Any]:
        return {"rows": self.rows, "columns": self.columns, "name": self.name, "marbles": self.marbles}

    def __str__(self) -> str:
        """As a position names it: by its built-in name, or else by its patterns."""
        return next((name for name, board in BUILT_IN.items() if board == self), patterns_of(self))


@cache
def toy_strips(cells: int) -> tuple[str, ...]:
    """The patterns that a toy-like set draws from, for a line of so many cells."""
    strips = (f"x{''.join(slots)}x" for slots in itertools.product("xo", repeat=cells))
    return tuple(strip for strip in strips if "xxx" not in strip)


def _built_in(name: str, marbles: int, rows: str, columns: str) -> Board:
    return Board(tuple(rows.split()), tuple(columns.split()), name=name, marbles=marbles)


BUILT_IN = {
    board.name: board
    for board in (
        _built_in(
            "travel", 4, "xoxoxox xooxoox xxooxox xoxooxx xoooxox", "xooxoxx xoxoxox xxoxoox xoxooox xooxoox"
        ),
        _built_in(
            "classic",
            5,
            "xoxoxoxox xooxooxox xoooxooox xoxoxoxox xooooooox xxoooxoxx xooxoxoxx",
            "xooooxoxx xoooxxoox xoxooxoxx xooxxooox xxoooxoxx xxoooooxx xooxooxox",
        ),
        _built_in("mini", 2, "xoxox xooxx oxoox", "xxoox xoxoo xooxo"),
    )
}


def patterns_of(board: Board) -> str:
    return f"{','.join(board.rows)}/{','.join(board.columns)}"


def label_of(board: Board) -> str:
    """The board's name, safe for a terminal."""
    return printable(board.name) if board.name.strip() else "custom"


BoardLike = Board | FilePath
"""A board, a built-in name, patterns, or the path of a board file."""


def board_in_text(text: str) -> Board:
    """By its built-in name or its patterns. A position, a store or a request never names a file."""
    if not isinstance(text, str) or text.count("/") != 1 or text.strip()[:1] not in ("x", "o", "X", "O"):
        return Board.named(text)
    rows, columns = (tuple(layer.split(",")) for layer in text.split("/"))
    custom = Board(rows, columns)
    return BUILT_IN.get(str(custom), custom)


def names_a_file(board: object) -> bool:
    if not isinstance(board, str):
        return isinstance(board, PathLike)
    text = clean(board, "a board")
    if text in BUILT_IN or random_kind(text) or re.fullmatch(r"[xo0,\s]+/[xo0,\s]+", text):
        return False
    return not (text.replace("-", "").isalnum() and len(text) < LONGEST_NAME) or Path(board).exists()


def is_unknown(board: object) -> bool:
    """Whether `board=` asks for a blind game."""
    return isinstance(board, str) and clean(board, "a board") == UNKNOWN


RANDOM_SIDES = {"random": 5, "random-7x7": 7}
"""The boards that stand for a new toy-like set in each game."""


def random_kind(board: object) -> str | None:
    """The name of the kind of random set that `board=` asks for, if it does."""
    name = clean(board, "a board").replace("×", "x") if isinstance(board, str) else None
    return name if name in RANDOM_SIDES else None


def dealt_board(board: BoardLike, seed: int | None) -> Board:
    """What `board=` means where a game is dealt."""
    if kind := random_kind(board):
        side = RANDOM_SIDES[kind]
        return replace(Board.random(rows=side, columns=side, seed=seed, like_a_toy=True), name=kind)
    return as_board(board)


def as_board(board: BoardLike) -> Board:
    """What `board=` and `--board` mean."""
    if isinstance(board, Board):
        return board
    if kind := random_kind(board):
        raise BoardError(
            f"the board {kind} is a new set in each game, so it serves only to deal one: "
            f"use the whole line that stayalive new --board {kind} prints, which holds the patterns"
        )
    if is_unknown(board):
        raise BoardError(
            "with unknown holes the game is blind, and has no exact value: use best, show or play"
        )
    return Board.load(board) if names_a_file(board) else board_in_text(board)  # type: ignore[arg-type]


def solid_board(height: int, width: int) -> Board:
    """One without holes, for work that needs only the size."""
    return Board(("x" * (width + 2),) * height, ("x" * (height + 2),) * width)


def board_of_size(height: int, width: int) -> Board | None:
    return next(
        (board for board in BUILT_IN.values() if (board.height, board.width) == (height, width)), None
    )


def move_on(board: Board, move: Move | str | SupportsIndex) -> tuple[Move, int]:
    """A move of this board from any of its three forms, and the kernel's bit for it."""
    if type(move) is int and 0 <= move < len(board._bits):
        return board._bits[move]
    if hasattr(move, "__index__"):
        return board._bits[whole_number("an action", move, 0, board.actions - 1, IllegalMoveError)]
    return board._bits[board.action(move)]


def board_for(what: str, height: int, width: int, board: Board | None) -> Board:
    """The given board if it has this size, else the built-in one that has."""
    board = board or board_of_size(height, width)
    if board is None:
        sizes = ", ".join(f"{name} is {known.height}×{known.width}" for name, known in BUILT_IN.items())
        raise BoardError(
            f"no built-in board has the {what}'s size, {height}×{width} ({sizes}): give the board"
        )
    if (board.height, board.width) != (height, width):
        size = f"{board.height}×{board.width}"
        raise BoardError(
            f"the {what}'s size is {height}×{width}, but the board '{label_of(board)}' is {size}"
        )
    return board


def write_prefix(board: Board, rules: str) -> str:
    """The board and the rules, where they differ from what a reader would assume."""
    prefix = "" if board == board_of_size(board.height, board.width) else f"board {board} "
    return prefix + ("" if rules == STANDARD else f"rules {rules} ")
