"""The nine looks that always settle a set: every row at one notch, and every column at one notch."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product

from ..errors import BoardError, ContradictionError, Sighting
from .evidence import Evidence, more_like_it
from .observations import NOT_ASKED, NOTCH_PAIRS, Look, Patterns, read_grid, unknown_patterns


def instruction(look: tuple[int, int]) -> str:
    """How to set the strips for one of the nine looks."""
    rows = ("all the way to the right", "to its middle notch", "all the way to the left")[look[0] - 1]
    columns = ("all the way down", "to its middle notch", "all the way up")[look[1] - 1]
    return f"Push every row's strip {rows}, and every column's strip {columns}."


def deduce(looks: Mapping[tuple[int, int], str | Sequence[str]]) -> Patterns:
    """The patterns that the nine looks show."""
    if not isinstance(looks, Mapping) or set(looks) != set(NOTCH_PAIRS):
        raise BoardError("give all nine looks, keyed by (row notch, column notch) from (1, 1) to (3, 3)")
    grids = {look: read_grid(looks[look], f"look {look}") for look in NOTCH_PAIRS}
    height, width = len(grids[1, 1]), len(grids[1, 1][0])
    for look, grid in grids.items():
        if NOT_ASKED in "".join(grid):
            raise BoardError(
                f"look {look} has a ?, but the nine looks must give every cell: use Looks instead"
            )
        if [len(row) for row in grid] != [width] * height:
            raise BoardError(
                f"look {look} is not a {height}×{width} grid, as the first row of look (1, 1) implies"
            )
    seen = (Look(((row,) * height, (column,) * width), grid) for (row, column), grid in grids.items())
    evidence = Evidence(unknown_patterns(height, width), tuple(seen))
    conflicts = [
        tuple(((rows[0], columns[0]), cell) for (rows, columns), cell in conflict)
        for conflict in evidence.conflicts()
    ]
    if conflicts:
        shut, first, second = (f"r{row}c{column} in look {look}" for look, (row, column) in conflicts[0])
        clash = f"{shut} is closed, but holes at {first} and {second} would open it"
        raise ContradictionError(
            f"the looks contradict each other: {clash}{more_like_it(conflicts)}", conflicts
        )
    return evidence.fewest_holes()


def doubtful(looks: Mapping[tuple[int, int], Sequence[str]]) -> list[Sighting]:
    """The sightings that no other bears out: if one were wrong, the nine looks would still fit a board."""
    found = []
    for look, grid in looks.items():
        for row, column in product(range(len(grid)), range(len(grid[0]))):
            line = grid[row][:column] + "ox"[grid[row][column] == "o"] + grid[row][column + 1 :]
            with suppress(ContradictionError):
                deduce({**looks, look: [*grid[:row], line, *grid[row + 1 :]]})
                found.append((look, (row + 1, column + 1)))
    return found
