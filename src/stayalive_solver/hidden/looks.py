"""What has been seen of a real set, whose holes are not known."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from ..errors import BoardError
from ..game.board import DEFAULT_MARBLES, Board
from ..game.packing import check_notches
from ..native.jit import Array
from ..notation import board_file
from ..notation.board_file import evidence_in_file
from ..notation.evidence import Evidence
from ..notation.files import FilePath, write_text
from ..notation.observations import (
    NOT_ASKED,
    NOTCH_PAIRS,
    OPEN,
    Cell,
    Look,
    Notches,
    read_grid,
    unknown_patterns,
)
from ..notation.words import LONGEST_SIDE
from ..rules.layout import NOTCHES, SIDE
from ..runtime.limits import seed_or_fresh, whole_number
from .sampling import sample_strips

_MOST_BOARDS = 10**6
_SAMPLES_FOR_CHANCES = 2000
"""With so many, sampling adds about a point to the error of a chance."""
_WORTH_OF_A_TIE = 10
"""Asking again about a suspect is worth as much as asking about so many other cells."""


class Looks:
    """All that is known of one set's holes. It is immutable: `add` gives a new one.

    A *look* is a setting of the notches, with what a person saw in it. The set is *settled* when the looks
    leave no doubt, and *confirmed* when that is still so without any one look. If at most one look is
    wrong, in however many cells, a confirmed board is the true one.

    A new one, of so many rows and columns, knows nothing. `marbles` is how many each player gets.

    >>> looks = Looks(3, 3).add("132/211", "..o/o../...")
    >>> looks.grid_at("132/212")
    ('..?', 'o.?', '..?')
    """

    def __init__(
        self, height: int, width: int, *, name: str = "my set", marbles: int = DEFAULT_MARBLES
    ) -> None:
        height, width = (
            whole_number("a side", side, 1, LONGEST_SIDE, BoardError) for side in (height, width)
        )
        self._evidence = Evidence(unknown_patterns(height, width))
        self._solid = Board(*self._evidence.fewest_holes(), name=name, marbles=marbles)

    @classmethod
    def load(cls, path: FilePath) -> "Looks":
        """Read a board file, whether or not it settles the board."""
        return board_file.read(path, looks_in_file)

    def save(self, path: FilePath) -> None:
        """Write a board file."""
        write_text(path, self.to_toml())

    def to_toml(self) -> str:
        """The text of its board file."""
        return board_file.write(self.name, self.marbles, self._evidence.given, self._evidence.looks)

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._solid.height

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._solid.width

    @property
    def name(self) -> str:
        """What its owner calls the set."""
        return self._solid.name

    @property
    def marbles(self) -> int:
        """How many each player gets, unless a game says otherwise."""
        return self._solid.marbles

    def add(
        self, notches: str | Sequence[Sequence[int]], grid: str | Sequence[str], *, lenient: bool = False
    ) -> "Looks":
        """These looks and one more. A look that repeats what is known is kept, since it confirms.

        `grid` goes top row first, as in "o../..o/..?". It has `o` for an open cell, `.` for a closed one, and
        `?` for one that was not asked about. If the look clashes with the others, ContradictionError names
        the clash. With `lenient`, the look is kept instead, and the `suspects` are set aside.
        """
        look = Look(check_notches(notches, self._solid)[1], read_grid(grid, "a look's grid"))
        return with_evidence(self, self._evidence.with_look(look, lenient))

    @property
    def suspects(self) -> tuple[tuple[Notches, Cell], ...]:
        """The answers that could be a slip, and are set aside. Each is its look's notches and a cell."""
        return tuple(dict.fromkeys(map(self._evidence.sighting, self._evidence.suspects)))

    @property
    def is_confirmed(self) -> bool:
        """Whether the set is settled, and would still be without any one look."""
        return not self._evidence.unknown and not self._evidence.looks_lacking

    def grid_at(self, notches: str | Sequence[Sequence[int]]) -> tuple[str, ...]:
        """What a setting shows, row by row: `o` for open, `.` for closed, and `?` where it is not known."""
        return self._evidence.grid_at(check_notches(notches, self._solid)[1])

    @property
    def unknown(self) -> float:
        """The share of all that the set could ever show that is still unknown, from 0 to 1."""
        return self._evidence.unknown_share

    @property
    def board(self) -> Board | None:
        """The board, once all that fit play alike. A slot that can never be seen is taken as solid."""
        return None if self._evidence.unknown else fitting_board(self)

    def boards(self, count: int, seed: int | None = None) -> list[Board]:
        """Boards that fit all the looks, drawn by the prior that docs/blind.md states."""
        count, seed = whole_number("count", count, 0, _MOST_BOARDS), seed_or_fresh(seed)

        def patterns(words: list[int], cells: int) -> tuple[str, ...]:
            return tuple("".join("xo"[word >> slot & 1] for slot in range(cells + 2)) for word in words)

        return [
            replace(
                self._solid,
                rows=patterns(strips[: self.height], self.width),
                columns=patterns(strips[SIDE:][: self.width], self.height),
            )
            for strips in sample_strips(self._evidence, count, seed).tolist()
        ]

    @cached_property
    def _samples(self) -> tuple[Array, Array]:
        """By sampled board, row, column and notch, all from 0: whether the row has a hole there, and the
        column.
        """
        strips = sample_strips(self._evidence, _SAMPLES_FOR_CHANCES, seed=0)
        row, column, notch = np.ogrid[: self.height, : self.width, :NOTCHES]
        strips = strips.astype(np.uint16)
        over = strips[:, row] >> (column + notch).astype(np.uint16) & 1
        under = strips[:, SIDE + column] >> (row + notch).astype(np.uint16) & 1
        return over.astype(bool), under.astype(bool)

    @cached_property
    def _chances(self) -> Array:
        """By row, column, row notch and column notch, all from 0: the chance that the cell is open."""
        chances = np.empty((self.height, self.width, NOTCHES, NOTCHES))
        for row, column, (across, down) in product(range(self.height), range(self.width), NOTCH_PAIRS):
            chances[row, column, across - 1, down - 1] = _chance(self, (row + 1, column + 1), across, down)
        return chances

    def next_look(self, *, confirm: bool = False) -> Notches | None:
        """The notches that would tell the most, or None once the set is settled.

        With `confirm`, it goes on until the set is confirmed. Such a look must ask about every cell.
        """
        if self.is_confirmed if confirm else not self._evidence.unknown:
            return None
        chances = np.stack([self._chances, 1 - self._chances])
        worth = -(chances * np.log2(np.maximum(chances, 1e-9))).sum(axis=0)  # the entropy
        for (row, column), (across, down) in self._evidence.looks_lacking if confirm else ():
            worth[row - 1, column - 1, across - 1, down - 1] += 1
        for (rows, columns), (row, column) in map(self._evidence.sighting, self._evidence.tied):
            worth[row - 1, column - 1, rows[row - 1] - 1, columns[column - 1] - 1] += _WORTH_OF_A_TIE
        return _best_setting(worth)

    def __len__(self) -> int:
        """How many looks there are."""
        return len(self._evidence.looks)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return self._evidence == other._evidence if isinstance(other, Looks) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._evidence)

    def __reduce__(self) -> tuple[Any, ...]:
        return looks_in_text, (self.to_toml(),)

    def __repr__(self) -> str:
        return f"<Looks at a {self.height}×{self.width} set: {len(self)}, with {self.unknown:.0%} unknown>"


def _best_setting(worth: Array) -> Notches:
    """From each of nine settings, it gives each layer in turn the notches that best suit the other."""
    height, width = worth.shape[:2]
    row, column = np.indices((height, width))
    found = []
    for row_notch, column_notch in NOTCH_PAIRS:
        rows, columns = np.full(height, row_notch - 1), np.full(width, column_notch - 1)
        for _ in range(3):
            columns = worth[row, column, rows[row], :].sum(axis=0).argmax(axis=1)
            rows = worth[row, column, :, columns[column]].sum(axis=1).argmax(axis=1)
        total = worth[row, column, rows[row], columns[column]].sum()
        found.append((total, (tuple((rows + 1).tolist()), tuple((columns + 1).tolist()))))
    return max(found)[1]


def _of(evidence: Evidence, name: str, marbles: int) -> Looks:
    looks = Looks(*map(len, evidence.given), name=name, marbles=marbles)
    looks._evidence = evidence
    return looks


def looks_in_file(name: str = "my set", marbles: int = DEFAULT_MARBLES, **fields: Any) -> Looks:
    """From a board file's fields."""
    return _of(evidence_in_file(**fields), name, marbles)


def looks_in_text(text: str, name: str = "my set") -> Looks:
    """From a board file's text. Pickles hold that, so that they outlive changes to the class."""
    return board_file.parse(text, name, looks_in_file)


def looks_of_board(board: Board) -> Looks:
    return _of(Evidence((board.rows, board.columns)), board.name, board.marbles)


def with_evidence(like: Looks | None, evidence: Evidence) -> Looks:
    """Looks with this evidence, and with the name and the marbles of others."""
    if like is None:
        return _of(evidence, "my set", DEFAULT_MARBLES)
    if evidence is like._evidence:
        return like
    looks = object.__new__(Looks)
    looks._evidence, looks._solid = evidence, like._solid
    return looks


def evidence_of(looks: Looks) -> Evidence:
    return looks._evidence


def fitting_board(looks: Looks) -> Board:
    """The board with the fewest holes. In any setting that was seen, it shows what the real one does."""
    return Board(*looks._evidence.fewest_holes(), name=looks.name, marbles=looks.marbles)


def are_settled_at(looks: Looks, cells: Iterable[Cell]) -> bool:
    return not any(map(looks._evidence.unknown_at, cells))


def sampled_slots(looks: Looks, cell: Cell) -> tuple[Array, Array]:
    """By sampled board and notch: whether the cell's row has a hole under it, and whether its column has."""
    over, under = looks._samples
    return over[:, cell[0] - 1, cell[1] - 1], under[:, cell[0] - 1, cell[1] - 1]


def _chance(looks: Looks, cell: Cell, row_notch: int, column_notch: int) -> float:
    if (mark := looks._evidence.mark(cell, row_notch, column_notch)) != NOT_ASKED:
        return float(mark == OPEN)
    over, under = sampled_slots(looks, cell)
    opened = int(np.count_nonzero(over[:, row_notch - 1] & under[:, column_notch - 1]))
    return (opened + 0.5) / (len(over) + 1)  # Half a sample each way keeps an estimate from looking certain.


def chance_of_opening(looks: Looks, cell: Cell, notches: Notches) -> float:
    return _chance(looks, cell, notches[0][cell[0] - 1], notches[1][cell[1] - 1])
