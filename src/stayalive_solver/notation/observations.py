"""A look at a real set, and how one is written. `knowledge` says what follows from looks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from ..errors import BoardError, quoted
from .text import clean

NOTCH_PAIRS = tuple(product((1, 2, 3), (1, 2, 3)))
"""Each notch of a cell's row, with each notch of its column."""

OPEN, CLOSED, NOT_ASKED = "o", ".", "?"
FELL = "*"
"""An open cell through which a marble fell."""
NOT_ASKED_IN_RECORDS = "_"
"""There, a question mark would read as a mark on the move."""

Cell = tuple[int, int]
Notches = tuple[tuple[int, ...], tuple[int, ...]]
Patterns = tuple[tuple[str, ...], tuple[str, ...]]
Grid = tuple[str, ...]


@dataclass(frozen=True)
class Look:
    """A setting, and what a person said that it showed: a string of marks for each row."""

    notches: Notches
    grid: Grid

    @property
    def setting(self) -> str:
        return "/".join("".join(map(str, layer)) for layer in self.notches)

    def __str__(self) -> str:
        return f"{self.setting} {'/'.join(self.grid)}"


def cells_over(slider: str, height: int, width: int) -> list[Cell]:
    """Left to right, or top to bottom."""
    line = int(slider[1])
    if slider[0] == "r":
        return [(line, column + 1) for column in range(width)]
    return [(row + 1, line) for row in range(height)]


def blank_grid(height: int, width: int) -> Grid:
    return (NOT_ASKED * width,) * height


def mark_at(grid: Grid, cell: Cell) -> str:
    return grid[cell[0] - 1][cell[1] - 1]


def with_marks(grid: Grid, marks: Mapping[Cell, str]) -> Grid:
    rows = list(map(list, grid))
    for (row, column), mark in marks.items():
        rows[row - 1][column - 1] = mark
    return tuple(map("".join, rows))


def marks_of(grid: Grid) -> dict[Cell, str]:
    return {(row, column): mark for row, line in enumerate(grid, 1) for column, mark in enumerate(line, 1)}


def unknown_patterns(height: int, width: int) -> Patterns:
    return ("?" * (width + 2),) * height, ("?" * (height + 2),) * width


def read_grid(grid: object, what: str) -> Grid:
    """Rows of a look's marks. An `x`, or a marble's digit, is a closed cell too."""
    if isinstance(grid, list | tuple) and all(isinstance(row, str) for row in grid):
        grid = "/".join(grid)
    rows = clean(grid, "a look").replace("/", " ").split() if isinstance(grid, str) else []
    if not rows or any(row.strip("xo.1234?_*") for row in rows):
        raise BoardError(f"{what} must be rows of o (a hole) and x or . (no hole), such as 'xox/oxx/xxx'")
    return tuple(re.sub("[^o?*]", CLOSED, row.replace(NOT_ASKED_IN_RECORDS, NOT_ASKED)) for row in rows)


def read_look(text: object) -> Look:
    """A look as a board file holds it: the notches, and then the grid."""
    words = clean(text, "a look") if isinstance(text, str) else ""
    if not (found := re.fullmatch(r"([1-3]{1,8}) ?/ ?([1-3]{1,8})[\s:,]+(.+)", words, re.DOTALL)):
        raise BoardError(f"{quoted(text)} is not a look: write the notches and the grid, as in '12/31 o./..'")
    notches = tuple(map(int, found[1])), tuple(map(int, found[2]))
    return Look(notches, read_grid(found[3], f"the look at {found[1]}/{found[2]}"))


def look_in_comment(text: str) -> Look:
    """A look that a note may follow. Its notches say where its grid ends."""
    found = re.match(r"([1-3]{1,8}) ?/ ?([1-3]{1,8})[\s:,]+", words := clean(text, "a look"))
    row = found and f"[.ox1-4?_*]{{{len(found[2])}}}"
    grid = found and re.match(rf"(?:{row}[\s/]+){{{len(found[1]) - 1}}}{row}(?![\w/])", words[found.end() :])
    return read_look(words[: found.end() + grid.end()] if found and grid else text)


def check_size(look: Look, height: int, width: int) -> Look:
    if tuple(map(len, look.notches)) != (height, width) or list(map(len, look.grid)) != [width] * height:
        raise BoardError(f"the look {quoted(str(look), 100)} does not fit a set of {height}×{width} cells")
    return look
