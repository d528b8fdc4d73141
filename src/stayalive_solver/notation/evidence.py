"""What follows from looks at a set, of which some may hold a slip. `hidden/looks.py` builds on it.

A cell is open when the slot of its row's strip and the slot of its column's strip under it are both holes.
So a cell seen open shows two holes, and a cell seen closed says that two slots are not both holes.

A *clash* is a pair of slots that was seen closed, although each was seen to be a hole. It has three *sides*:
the answers that say closed, and those behind each hole. One whole side must be wrong, so the sides with the
fewest votes are set aside as *suspects*. All else is deduced from the answers that are left.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from ..errors import BoardError, ContradictionError, Sighting
from .observations import (
    CLOSED,
    FELL,
    NOT_ASKED,
    NOTCH_PAIRS,
    OPEN,
    Cell,
    Grid,
    Look,
    Notches,
    Patterns,
    Slot,
    Slots,
    blank_grid,
    check_size,
    slots_under,
    with_marks,
)

_VOTES_OF_A_FALL = 2
"""Nobody overlooks a falling marble, so that answer counts for more than a tap does."""


class Answer(NamedTuple):
    look: int  # its place among the looks
    cell: Cell
    slots: Slots
    is_open: bool
    votes: int


Side = Sequence[Answer]


class _Tally:
    """Answers, sorted by what they say."""

    def __init__(self, answers: Iterable[Answer], given_holes: set[Slot], given_solids: set[Slot]) -> None:
        self.given_holes, self.given_solids = given_holes, given_solids
        self.holes: dict[Slot, list[Answer]] = {slot: [] for slot in given_holes}
        self.closed: dict[Slots, list[Answer]] = {}
        for answer in answers:
            if not answer.is_open:
                self.closed.setdefault(answer.slots, []).append(answer)
                continue
            for slot in answer.slots:
                self.holes.setdefault(slot, []).append(answer)

    def clashes(self) -> Iterator[list[Side]]:
        """The sides of each. A slot that is given cannot be wrong, so it is no side."""
        for slot in sorted(self.given_solids & self.holes.keys()):
            yield [self.holes[slot]]
        for slots, answers in self.closed.items():
            if slots[0] in self.holes and slots[1] in self.holes:
                yield [answers, *(self.holes[slot] for slot in slots if slot not in self.given_holes)]

    def looks_behind_hole(self, slot: Slot) -> set[int]:
        return set() if slot in self.given_holes else _sole_look(self.holes[slot])


def _sole_look(side: Side) -> set[int]:
    """The look without which nothing would say this, if there is one."""
    return {side[0].look} if len(side) == 1 else set()


def _weakest(sides: list[Side]) -> set[frozenset[Answer]]:
    """Answers without a vote may be copies of one slip, so alone they count as one."""
    votes = [max(1, sum(answer.votes for answer in side)) for side in sides]
    return {frozenset(side) for side, own in zip(sides, votes, strict=True) if own == min(votes)}


@dataclass(frozen=True)
class Evidence:
    """Looks at one set, and the slots that are `given`: its patterns, with `?` for a slot that is not."""

    given: Patterns
    looks: tuple[Look, ...] = ()

    @property
    def size(self) -> tuple[int, int]:
        return len(self.given[0]), len(self.given[1])

    def _tally(self, answers: Iterable[Answer]) -> _Tally:
        slots = defaultdict[str, set[Slot]](set)
        for layer, patterns in enumerate(self.given):
            for strip, pattern in enumerate(patterns):
                for place, mark in enumerate(pattern.rstrip("?")):
                    slots[mark].add((layer, strip, place))
        return _Tally(answers, slots["o"], slots["x"])

    @cached_property
    def _answers(self) -> list[Answer]:
        return [
            Answer(at, cell, slots, mark != CLOSED, look.votes * (_VOTES_OF_A_FALL if mark == FELL else 1))
            for at, look in enumerate(self.looks)
            for cell, slots, mark in look.answered
        ]

    def _without(self, suspects: set[Answer]) -> Iterator[Answer]:
        return (answer for answer in self._answers if answer not in suspects)

    @cached_property
    def _whole(self) -> _Tally:
        return self._tally(self._answers)

    @cached_property
    def _set_aside(self) -> tuple[set[Answer], set[Answer]]:
        """The answers that are outvoted, and those that are still tied. One slip may explain other ties."""
        outvoted, tally = set[Answer](), self._whole
        while True:
            weakest = list(map(_weakest, tally.clashes()))
            losers = {answer for sides in weakest if len(sides) == 1 for side in sides for answer in side}
            if not losers:
                return outvoted, {answer for sides in weakest for side in sides for answer in side}
            outvoted |= losers
            tally = self._tally(self._without(outvoted))

    @property
    def suspects(self) -> list[Answer]:
        return sorted(set.union(*self._set_aside))

    @property
    def tied(self) -> list[Answer]:
        """The suspects among which it would take another look to decide."""
        return sorted(self._set_aside[1])

    @cached_property
    def _kept(self) -> _Tally:
        return self._tally(self._without(set(self.suspects))) if self.suspects else self._whole

    @property
    def holes(self) -> Mapping[Slot, object]:
        """The slots that must be holes."""
        return self._kept.holes

    @property
    def closed(self) -> Mapping[Slots, object]:
        """The pairs of slots that are not both holes."""
        return self._kept.closed

    @cached_property
    def solids(self) -> set[Slot]:
        """The slots that must be solid: those given so, and those that hid a known hole."""
        pairs = (order for pair in self.closed for order in (pair, pair[::-1]))
        return self._kept.given_solids | {slot for slot, other in pairs if other in self.holes}

    def mark(self, cell: Cell, row_notch: int, column_notch: int) -> str:
        """What the cell shows at these notches on every board that fits: `o`, `.`, or `?` if they differ."""
        slots, kept = slots_under(cell, row_notch, column_notch), self._kept
        if slots[0] in kept.holes and slots[1] in kept.holes:
            return OPEN
        return CLOSED if slots in kept.closed or not self.solids.isdisjoint(slots) else NOT_ASKED

    def mark_in(self, notches: Notches, cell: Cell) -> str:
        return self.mark(cell, notches[0][cell[0] - 1], notches[1][cell[1] - 1])

    def grid_at(self, notches: Notches) -> Grid:
        rows, columns = notches
        return tuple(
            "".join(self.mark((r, c), row, column) for c, column in enumerate(columns, 1))
            for r, row in enumerate(rows, 1)
        )

    def _cells(self) -> Iterator[Cell]:
        return product(range(1, self.size[0] + 1), range(1, self.size[1] + 1))

    def unknown_at(self, cell: Cell) -> int:
        """At how many of its nine pairs of notches a cell could still be open or closed."""
        return sum(self.mark(cell, *notches) == NOT_ASKED for notches in NOTCH_PAIRS)

    @cached_property
    def unknown(self) -> int:
        return sum(map(self.unknown_at, self._cells()))

    @property
    def unknown_share(self) -> float:
        return self.unknown / (len(NOTCH_PAIRS) * math.prod(self.size))

    @cached_property
    def looks_lacking(self) -> dict[tuple[Cell, tuple[int, int]], int]:
        """Each cell and pair of notches that is not confirmed: 2 if it is unknown, or 1 if one look decides
        it.
        """
        tally = self._tally(answer for answer in self._without(set(self.suspects)) if answer.votes)
        # By each slot that is known to be solid: the looks that all of its proofs need.
        behind_solid: dict[Slot, set[int]] = {slot: set() for slot in tally.given_solids}
        for pair, answers in tally.closed.items():
            for slot, other in (pair, pair[::-1]):
                if other in tally.holes:
                    needed = _sole_look(answers) | tally.looks_behind_hole(other)
                    behind_solid[slot] = behind_solid.get(slot, needed) & needed
        lacking = {}
        for cell, notches in product(self._cells(), NOTCH_PAIRS):
            slots = slots_under(cell, *notches)
            proofs = [behind_solid[slot] for slot in slots if slot in behind_solid]
            if slots in tally.closed:
                proofs.append(_sole_look(tally.closed[slots]))
            if slots[0] in tally.holes and slots[1] in tally.holes:
                proofs.append(tally.looks_behind_hole(slots[0]) | tally.looks_behind_hole(slots[1]))
            if not proofs or set.intersection(*proofs):
                lacking[cell, notches] = 1 if proofs else 2
        return lacking

    def fewest_holes(self) -> Patterns:
        """The patterns that fit with the fewest holes."""
        return patterns_with(self.holes, *self.size)

    def with_look(self, look: Look, lenient: bool = False) -> "Evidence":
        """Unless it is `lenient`, it raises ContradictionError if the look clashes with what is known."""
        longer = replace(self, looks=(*self.looks, check_size(look, *self.size)))
        if not lenient:
            longer._refuse_clashes(
                longer._tally(longer._without(set(self.suspects))) if self.suspects else None
            )
        return longer

    def with_news(
        self, notches: Notches, marks: Mapping[Cell, str], lenient: bool, marbles: Container[Cell] = ()
    ) -> "Evidence":
        """With those of a game's marks that were not known.

        The player was told the rest, so they confirm nothing.
        """
        news = {
            cell: FELL if mark == OPEN and cell in marbles else mark
            for cell, mark in marks.items()
            if mark not in (NOT_ASKED, self.mark_in(notches, cell))
        }
        return (
            self.with_look(Look(notches, with_marks(blank_grid(*self.size), news)), lenient) if news else self
        )

    def with_looks(self, looks: Iterable[Look]) -> "Evidence":
        """With those of another copy of this set's looks that are not here yet."""
        evidence, here = self, Counter(self.looks)
        for look in looks:
            here[look] -= 1
            if here[look] < 0:
                evidence = evidence.with_look(look, lenient=look.votes > 0)
        return evidence

    def with_slots(self, slots: Patterns) -> "Evidence":
        """With more of the set's slots given."""
        if tuple(map(len, slots)) != self.size:
            raise BoardError("the slots do not fit a set of {}×{} cells".format(*self.size))

        def merged(old: str, new: str) -> str:
            pairs = list(zip(old, new, strict=True))
            if any({first, second} == {"x", "o"} for first, second in pairs):
                raise ContradictionError(f"the slots {new} contradict the set's own, {old}")
            return "".join(second if first == "?" else first for first, second in pairs)

        rows, columns = (tuple(map(merged, old, new)) for old, new in zip(self.given, slots, strict=True))
        with_more = replace(self, given=(rows, columns))
        return with_more if self.suspects else with_more.checked()

    def sighting(self, answer: Answer) -> Sighting:
        return self.looks[answer.look].notches, answer.cell

    def conflicts(self, tally: _Tally | None = None) -> list[tuple[Sighting, ...]]:
        """For each clash, the first sighting on each of its sides."""
        return [tuple(self.sighting(side[0]) for side in sides) for sides in (tally or self._whole).clashes()]

    def checked(self) -> "Evidence":
        """Itself, or ContradictionError if no board fits all of its answers."""
        self._refuse_clashes()
        return self

    def _refuse_clashes(self, tally: _Tally | None = None) -> None:
        def in_words(sighting: Sighting) -> str:
            return f"r{sighting[1][0]}c{sighting[1][1]} at {Look(sighting[0], ()).setting}"

        tally = tally or self._whole
        for slot in sorted(tally.given_solids & tally.holes.keys()):
            seen, strip = self.sighting(tally.holes[slot][0]), f"{('row', 'column')[slot[0]]} {slot[1] + 1}"
            clash = f"{in_words(seen)} is open, but the pattern of {strip} is solid there"
            raise ContradictionError(f"the looks contradict the patterns: {clash}", [(seen,)])
        if conflicts := self.conflicts(tally):
            shut, *shown = map(in_words, conflicts[0])
            holes = " and ".join(dict.fromkeys(shown + ["the given patterns"] * (len(shown) < 2)))
            clash = f"{shut} is closed, but the holes shown by {holes} would open it"
            raise ContradictionError(
                f"the looks contradict each other: {clash}{more_like_it(conflicts)}", conflicts
            )


def more_like_it(conflicts: Sequence[object]) -> str:
    return f" ({len(conflicts) - 1} more like it)" if len(conflicts) > 1 else ""


def patterns_with(holes: Container[Slot], height: int, width: int) -> Patterns:
    rows, columns = (
        tuple(
            "".join("xo"[(layer, strip, place) in holes] for place in range(cells + 2))
            for strip in range(strips)
        )
        for layer, (strips, cells) in enumerate([(height, width), (width, height)])
    )
    return rows, columns
