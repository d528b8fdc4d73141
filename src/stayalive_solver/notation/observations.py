"""What follows for certain from looks at a set. `looks.py` builds the public class on it.

A cell is open when the slot of its row's strip and the slot of its column's strip under it are both holes.
So a cell seen open shows two holes, and a cell seen closed says that two slots are not both holes. Taking
every other slot as solid opens the fewest cells. If even that board opens a cell that was seen closed, no
board fits.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from ..errors import BoardError, ContradictionError, Sighting, quoted
from .text import clean

LOOKS = tuple(product((1, 2, 3), (1, 2, 3)))
"""The nine looks that always settle a set: every row at one notch, and every column at one notch."""

Cell = tuple[int, int]
Notches = tuple[tuple[int, ...], tuple[int, ...]]
Patterns = tuple[tuple[str, ...], tuple[str, ...]]
Slot = tuple[int, int, int]
"""The layer, which is 0 for the rows, then the strip and the place on it. All count from 0."""


class Look(NamedTuple):
    """A setting, and the grid that it showed: a string for each row, with `o` for an open cell."""

    notches: Notches
    grid: tuple[str, ...]

    @property
    def setting(self) -> str:
        return "/".join("".join(map(str, layer)) for layer in self.notches)

    def __str__(self) -> str:
        return f"{self.setting} {'/'.join(self.grid)}"

    def sightings(self) -> Iterator[tuple[Cell, tuple[Slot, Slot], bool]]:
        """Each cell, with the two slots under it and whether it is open."""
        for row, line in enumerate(self.grid, 1):
            for column, mark in enumerate(line, 1):
                notches = self.notches[0][row - 1], self.notches[1][column - 1]
                yield (row, column), slots_under((row, column), *notches), mark == "o"


def slots_under(cell: Cell, row_notch: int, column_notch: int) -> tuple[Slot, Slot]:
    row, column = cell[0] - 1, cell[1] - 1
    return (0, row, column + row_notch - 1), (1, column, row + column_notch - 1)


@dataclass(frozen=True)
class Evidence:
    """Looks at one set, and the slots that are `given`: its patterns, with `?` for a slot that is not."""

    given: Patterns
    looks: tuple[Look, ...] = ()

    def _given(self, mark: str) -> set[Slot]:
        return {
            (layer, strip, place)
            for layer, patterns in enumerate(self.given)
            for strip, pattern in enumerate(patterns)
            for place, slot in enumerate(pattern)
            if slot == mark
        }

    def _first_seen(self, is_open: bool) -> dict[tuple[Slot, Slot], Sighting]:
        seen: dict[tuple[Slot, Slot], Sighting] = {}
        for look in self.looks:
            for cell, slots, is_seen_open in look.sightings():
                if is_seen_open == is_open:
                    seen.setdefault(slots, (look.notches, cell))
        return seen

    @cached_property
    def holes(self) -> dict[Slot, Sighting | None]:
        """The slots that must be holes, each with the first sighting that shows it, unless it is given."""
        holes: dict[Slot, Sighting | None] = dict.fromkeys(self._given("o"))
        for slots, sighting in self._first_seen(is_open=True).items():
            for slot in slots:
                holes.setdefault(slot, sighting)
        return holes

    @cached_property
    def closed(self) -> dict[tuple[Slot, Slot], Sighting]:
        """The pairs of slots that are not both holes."""
        return self._first_seen(is_open=False)

    @cached_property
    def solids(self) -> set[Slot]:
        """The slots that must be solid: those given so, and those that hid a known hole."""
        pairs = (order for pair in self.closed for order in (pair, pair[::-1]))
        return self._given("x") | {slot for slot, other in pairs if other in self.holes}

    def mark(self, cell: Cell, row_notch: int, column_notch: int) -> str:
        """What the cell shows at these notches on every board that fits: `o`, `.`, or `?` if they differ."""
        slots = slots_under(cell, row_notch, column_notch)
        if slots[0] in self.holes and slots[1] in self.holes:
            return "o"
        return "." if slots in self.closed or not self.solids.isdisjoint(slots) else "?"

    def grid_at(self, notches: Notches) -> tuple[str, ...]:
        rows, columns = notches
        return tuple(
            "".join(self.mark((r, c), row, column) for c, column in enumerate(columns, 1))
            for r, row in enumerate(rows, 1)
        )

    def with_look(self, look: Look) -> "Evidence":
        """It raises ContradictionError if no board fits any more."""
        if check_size(look, *map(len, self.given)).grid == self.grid_at(look.notches):
            return self  # It shows nothing new, and leaving it out keeps a board file short.
        return replace(self, looks=(*self.looks, look)).checked()

    def with_cells(self, notches: Notches, cells: Sequence[Cell], marks: str) -> "Evidence":
        """With what these cells show. All the others must be known at these notches."""
        grid = list(map(list, self.grid_at(notches)))
        for (row, column), mark in zip(cells, marks, strict=True):
            grid[row - 1][column - 1] = mark
        return self.with_look(Look(notches, read_grid(list(map("".join, grid)), "a look's grid")))

    def with_slots(self, slots: Patterns) -> "Evidence":
        """With more of the set's slots given."""
        if tuple(map(len, slots)) != tuple(map(len, self.given)):
            raise BoardError("the slots do not fit a set of {}×{} cells".format(*map(len, self.given)))

        def merged(old: str, new: str) -> str:
            pairs = list(zip(old, new, strict=True))
            if any({first, second} == {"x", "o"} for first, second in pairs):
                raise ContradictionError(f"the slots {new} contradict the set's own, {old}")
            return "".join(second if first == "?" else first for first, second in pairs)

        rows, columns = (tuple(map(merged, old, new)) for old, new in zip(self.given, slots, strict=True))
        return replace(self, given=(rows, columns)).checked()

    @property
    def unknown_share(self) -> float:
        return self.unknown / (len(LOOKS) * len(self.given[0]) * len(self.given[1]))

    def unknown_at(self, cell: Cell) -> int:
        """At how many of its nine pairs of notches a cell could still be open or closed."""
        return sum(self.mark(cell, *notches) == "?" for notches in LOOKS)

    @cached_property
    def unknown(self) -> int:
        height, width = map(len, self.given)
        return sum(map(self.unknown_at, product(range(1, height + 1), range(1, width + 1))))

    def fewest_holes(self) -> Patterns:
        """The patterns that fit with the fewest holes."""
        rows, columns = (
            tuple(
                "".join("xo"[(layer, strip, place) in self.holes] for place in range(len(pattern)))
                for strip, pattern in enumerate(patterns)
            )
            for layer, patterns in enumerate(self.given)
        )
        return rows, columns

    def conflicts(self) -> list[tuple[Sighting, ...]]:
        """Each cell seen closed that must be open, with the sightings of its two holes that are not given."""
        return [
            (seen, *filter(None, map(self.holes.get, slots)))
            for slots, seen in self.closed.items()
            if slots[0] in self.holes and slots[1] in self.holes
        ]

    def checked(self) -> "Evidence":
        """Itself, or ContradictionError if no board fits."""

        def in_words(sighting: Sighting) -> str:
            return f"r{sighting[1][0]}c{sighting[1][1]} at {Look(sighting[0], ()).setting}"

        for slot in sorted(self._given("x")):
            if seen := self.holes.get(slot):
                strip = f"{('row', 'column')[slot[0]]} {slot[1] + 1}"
                clash = f"{in_words(seen)} is open, but the pattern of {strip} is solid there"
                raise ContradictionError(f"the looks contradict the patterns: {clash}", [(seen,)])
        if conflicts := self.conflicts():
            shut, *shown = map(in_words, conflicts[0])
            holes = " and ".join(dict.fromkeys(shown + ["the given patterns"] * (len(shown) < 2)))
            clash = f"{shut} is closed, but the holes shown by {holes} would open it"
            raise ContradictionError(f"the looks contradict each other: {clash}{_more(conflicts)}", conflicts)
        return self


def _more(conflicts: Sequence[object]) -> str:
    return f" ({len(conflicts) - 1} more like it)" if len(conflicts) > 1 else ""


def unknown_patterns(height: int, width: int) -> Patterns:
    return ("?" * (width + 2),) * height, ("?" * (height + 2),) * width


def read_grid(grid: object, what: str) -> tuple[str, ...]:
    """Rows of `o` and `.`. An `x`, or a marble's digit, is a closed cell too."""
    if isinstance(grid, list | tuple) and all(isinstance(row, str) for row in grid):
        grid = "/".join(grid)
    rows = clean(grid, "a look").replace("/", " ").split() if isinstance(grid, str) else []
    if not rows or any(row.strip("xo.1234") for row in rows):
        raise BoardError(f"{what} must be rows of o (a hole) and x or . (no hole), such as 'xox/oxx/xxx'")
    return tuple(re.sub("[^o]", ".", row) for row in rows)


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
    row = found and f"[.ox1-4]{{{len(found[2])}}}"
    grid = found and re.match(rf"(?:{row}[\s/]+){{{len(found[1]) - 1}}}{row}(?![\w/])", words[found.end() :])
    return read_look(words[: found.end() + grid.end()] if found and grid else text)


def check_size(look: Look, height: int, width: int) -> Look:
    if tuple(map(len, look.notches)) != (height, width) or list(map(len, look.grid)) != [width] * height:
        raise BoardError(f"the look {quoted(str(look), 100)} does not fit a set of {height}×{width} cells")
    return look


def instruction(look: tuple[int, int]) -> str:
    """How to set the strips for one of the nine looks."""
    rows = ("all the way to the right", "to its middle notch", "all the way to the left")[look[0] - 1]
    columns = ("all the way down", "to its middle notch", "all the way up")[look[1] - 1]
    return f"Push every row's strip {rows}, and every column's strip {columns}."


def deduce(looks: Mapping[tuple[int, int], str | Sequence[str]]) -> Patterns:
    """The patterns that the nine looks show."""
    if not isinstance(looks, Mapping) or set(looks) != set(LOOKS):
        raise BoardError("give all nine looks, keyed by (row notch, column notch) from (1, 1) to (3, 3)")
    grids = {look: read_grid(looks[look], f"look {look}") for look in LOOKS}
    height, width = len(grids[1, 1]), len(grids[1, 1][0])
    for look, grid in grids.items():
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
        raise ContradictionError(f"the looks contradict each other: {clash}{_more(conflicts)}", conflicts)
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
