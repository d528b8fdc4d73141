"""Works out a set's hole patterns from nine looks at it.

A slot must be a hole if any cell over it was seen open, and taking every other slot as solid opens the
fewest cells. So if that board opens a cell that was seen closed, no board fits the looks.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product

from ..errors import BoardError
from .text import clean

LOOKS = tuple(product((1, 2, 3), (1, 2, 3)))

Look = tuple[int, int]
Sighting = tuple[Look, tuple[int, int]]
"""A look, as (row notch, column notch), and a cell, as (row, column)."""


class ContradictionError(BoardError):
    """Looks that no board could give.

    Each of `conflicts` is three sightings: a cell seen closed, and two seen open that imply it is open.
    """

    def __init__(self, message: str, conflicts: Sequence[tuple[Sighting, Sighting, Sighting]] = ()) -> None:
        super().__init__(message)
        self.conflicts = tuple(conflicts)


def instruction(look: Look) -> str:
    """How to set the strips for a look."""
    rows = ("all the way to the right", "to its middle notch", "all the way to the left")[look[0] - 1]
    columns = ("all the way down", "to its middle notch", "all the way up")[look[1] - 1]
    return f"Push every row's strip {rows}, and every column's strip {columns}."


def deduce(looks: Mapping[Look, str | Sequence[str]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if not isinstance(looks, Mapping) or set(looks) != set(LOOKS):
        raise BoardError("give all nine looks, keyed by (row notch, column notch) from (1, 1) to (3, 3)")
    grids = {look: _read_grid(look, looks[look]) for look in LOOKS}
    height, width = len(grids[1, 1]), len(grids[1, 1][0])
    for look, grid in grids.items():
        if [len(row) for row in grid] != [width] * height:
            raise BoardError(
                f"look {look} is not a {height}×{width} grid, as the first row of look (1, 1) implies"
            )

    across: dict[tuple[int, int], Sighting] = {}
    down: dict[tuple[int, int], Sighting] = {}
    closed = []
    for look, row, column in product(LOOKS, range(height), range(width)):
        sighting = (look, (row + 1, column + 1))
        row_slot, column_slot = (row, column + look[0] - 1), (column, row + look[1] - 1)
        if grids[look][row][column] == "o":
            across.setdefault(row_slot, sighting)
            down.setdefault(column_slot, sighting)
        else:
            closed.append((sighting, row_slot, column_slot))
    conflicts = [
        (seen, across[over], down[under]) for seen, over, under in closed if over in across and under in down
    ]
    if conflicts:
        shut, first, second = map(_in_words, conflicts[0])
        more = f" ({len(conflicts) - 1} more like it)" if len(conflicts) > 1 else ""
        clash = f"{shut} is closed, but holes at {first} and {second} would open it"
        raise ContradictionError(f"the looks contradict each other: {clash}{more}", conflicts)
    return _patterns(across, height, width), _patterns(down, width, height)


def doubtful(looks: Mapping[Look, Sequence[str]]) -> list[Sighting]:
    """The sightings that no other bears out: if one were wrong, the looks would still fit a board."""
    found = []
    for look, grid in looks.items():
        for row, column in product(range(len(grid)), range(len(grid[0]))):
            line = grid[row][:column] + "ox"[grid[row][column] == "o"] + grid[row][column + 1 :]
            with suppress(ContradictionError):
                deduce({**looks, look: [*grid[:row], line, *grid[row + 1 :]]})
                found.append((look, (row + 1, column + 1)))
    return found


def _read_grid(look: Look, grid: str | Sequence[str]) -> list[str]:
    if isinstance(grid, list | tuple) and all(isinstance(row, str) for row in grid):
        grid = "/".join(grid)
    rows = clean(grid, "a look").replace("/", " ").split() if isinstance(grid, str) else []
    if not rows or any(row.strip("xo.") for row in rows):
        raise BoardError(
            f"look {look} must be rows of o (a hole) and x or . (no hole), such as 'xox/oxx/xxx'"
        )
    return rows


def _patterns(holes: Mapping[tuple[int, int], Sighting], lines: int, cells: int) -> tuple[str, ...]:
    return tuple("".join("xo"[(line, slot) in holes] for slot in range(cells + 2)) for line in range(lines))


def _in_words(sighting: Sighting) -> str:
    (row_notch, column_notch), (row, column) = sighting
    return f"r{row}c{column} in look ({row_notch}, {column_notch})"
