"""What has been seen of a real set, whose holes are not known."""

import random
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
from ..notation.files import FilePath, write_text
from ..notation.observations import (
    LOOKS,
    Cell,
    Evidence,
    Look,
    Notches,
    read_grid,
    unknown_patterns,
)
from ..notation.words import LONGEST_SIDE
from ..rules.layout import SIDE
from ..runtime.limits import check_seed, whole_number
from .sampling import sample_strips

_MOST_BOARDS = 10**6
_SAMPLES_FOR_CHANCES = 2000
"""With so many, sampling adds about a point to the error of a chance."""


class Looks:
    """All that is known of one set's holes. It is immutable: `add` gives a new one.

    A *look* is a setting of the notches, with the cells that were open in it.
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
        return board_file.write(
            self.name, self.marbles, self._evidence.given, list(map(str, self._evidence.looks))
        )

    @property
    def height(self) -> int:
        return self._solid.height

    @property
    def width(self) -> int:
        return self._solid.width

    @property
    def name(self) -> str:
        return self._solid.name

    @property
    def marbles(self) -> int:
        """How many each player gets, unless a game says otherwise."""
        return self._solid.marbles

    def add(self, notches: str | Sequence[Sequence[int]], grid: str | Sequence[str]) -> "Looks":
        """These looks and one more. `grid` has `o` for each open cell, top row first: "o../..o/...".

        If no board could give them all, ContradictionError names the looks that clash.
        """
        look = Look(check_notches(notches, self._solid)[1], read_grid(grid, "a look's grid"))
        return with_evidence(self, self._evidence.with_look(look))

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
        count, seed = whole_number("count", count, 0, _MOST_BOARDS), check_seed(seed)
        seed = random.SystemRandom().getrandbits(31) if seed is None else seed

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
    def _chances(self) -> Array:
        """By row, column, row notch and column notch, all from 0: the chance that the cell is open."""
        strips = sample_strips(self._evidence, _SAMPLES_FOR_CHANCES, seed=0)
        chances = np.empty((self.height, self.width, 3, 3))
        for row, column in product(range(self.height), range(self.width)):
            over = strips[:, [row]] >> column + np.arange(3) & 1
            under = strips[:, [SIDE + column]] >> row + np.arange(3) & 1
            # Half a sample each way keeps an estimate from looking certain.
            chances[row, column] = (over.T @ under + 0.5) / (len(strips) + 1)
            for notches in LOOKS:
                if (mark := self._evidence.mark((row + 1, column + 1), *notches)) != "?":
                    chances[row, column, notches[0] - 1, notches[1] - 1] = mark == "o"
        return chances

    def next_look(self) -> Notches | None:
        """The notches that would tell the most, or None once the board is settled.

        It seeks the setting whose cells have the most entropy in all: from each of the nine even settings, it
        gives each layer in turn the notches that best suit the other.
        """
        if not self._evidence.unknown:
            return None
        chances = np.stack([self._chances, 1 - self._chances])
        entropy = -(chances * np.log2(np.maximum(chances, 1e-9))).sum(axis=0)
        row, column = np.indices((self.height, self.width))
        found = []
        for row_notch, column_notch in LOOKS:
            rows, columns = np.full(self.height, row_notch - 1), np.full(self.width, column_notch - 1)
            for _ in range(3):
                columns = entropy[row, column, rows[row], :].sum(axis=0).argmax(axis=1)
                rows = entropy[row, column, :, columns[column]].sum(axis=1).argmax(axis=1)
            total = entropy[row, column, rows[row], columns[column]].sum()
            found.append((total, (tuple((rows + 1).tolist()), tuple((columns + 1).tolist()))))
        return max(found)[1]

    def __len__(self) -> int:
        """How many of the looks showed something new."""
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
    return like if evidence is like._evidence else _of(evidence, like.name, like.marbles)


def evidence_of(looks: Looks) -> Evidence:
    return looks._evidence


def fitting_board(looks: Looks) -> Board:
    """The board with the fewest holes. In any setting that was seen, it shows what the real one does."""
    return Board(*looks._evidence.fewest_holes(), name=looks.name, marbles=looks.marbles)


def are_settled_at(looks: Looks, cells: Iterable[Cell]) -> bool:
    return not any(map(looks._evidence.unknown_at, cells))


def chance_of_opening(looks: Looks, cell: Cell, notches: Notches) -> float:
    row, column = cell[0] - 1, cell[1] - 1
    return float(looks._chances[row, column, notches[0][row] - 1, notches[1][column] - 1])
