"""A set's evidence: its chosen looks and its games. Everything helps to settle it, and witnesses confirm it.

A *witness* is a chosen look that was never mended, and that agrees with the board in every cell. The set is
confirmed when the witnesses settle it, and still do without any one of them. If at most one chosen look is
wrong, the others then settle the true set, whatever the games and the mends say.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..errors import BoardError, ContradictionError, Sighting, quoted
from ..native.jit import Array
from ..notation.board_file import BoardFile
from ..notation.entries import CHOSEN, GAME, MENDED, SEEN, Entry, look_entry
from ..notation.observations import NOT_ASKED, NOTCH_PAIRS, Look, Patterns, check_size, unknown_patterns
from ..rules.certainties import CLOSED, SOLIDS
from ..rules.layout import NOTCHES
from .answers import Answers, answers_of, votes_of
from .facts import (
    HOLE,
    MARKS,
    SAID_CLOSED,
    SAID_OPEN,
    SOLID,
    UNKNOWN,
    Geometry,
    Knowledge,
    geometry_of,
    slots_of,
)


@dataclass(frozen=True)
class Evidence:
    """The entries about one set, and the slots that are `given`: its patterns, with `?` for the rest."""

    given: Patterns
    entries: tuple[Entry, ...] = ()

    @property
    def size(self) -> tuple[int, int]:
        return len(self.given[0]), len(self.given[1])

    @property
    def geometry(self) -> Geometry:
        return geometry_of(*self.size)

    @cached_property
    def used(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.is_left_out]

    @cached_property
    def votes(self) -> Array:
        return sum(map(votes_of, self.used), self.geometry.no_votes())

    @cached_property
    def _given_slots(self) -> Array:
        return slots_of(self.given)

    def _by_votes(self, votes: Array) -> Knowledge:
        return Knowledge(self.geometry, votes, self._given_slots)

    @cached_property
    def _witnesses(self) -> Array:
        """By witness: its answers, as votes. Looks that the others contradict most are the first to go."""
        chosen = [votes_of(entry) > 0 for entry in self.used if entry.kind == CHOSEN]
        looks = np.array(chosen, bool).reshape(-1, *self.geometry.no_votes().shape)
        while (known := self._by_votes(looks.sum(axis=0))).misfit:
            doubts = (looks & known.set_aside).sum(axis=(1, 2))
            looks = looks[doubts < doubts.max()]
        return looks

    @cached_property
    def witnessed(self) -> Knowledge:
        """What the witnesses alone show."""
        return self._by_votes(self._witnesses.sum(axis=0))

    @cached_property
    def lacking(self) -> Array:
        """By fact: whether the witnesses leave it open, or would without one of them."""
        votes = self.witnessed.votes
        lacking = self.witnessed.marks == UNKNOWN
        for look in self._witnesses[(self._witnesses & (votes == 1)).any(axis=(1, 2))]:
            lacking |= self._by_votes(votes - look).marks == UNKNOWN
        return lacking

    @cached_property
    def is_confirmed(self) -> bool:
        return bool(self.witnessed.marks.all()) and not self.lacking.any()

    @cached_property
    def _sure_slots(self) -> Array:
        """Those that no answer can outvote. In a confirmed set, a slot that never shows is solid."""
        return np.where(self.witnessed.slots == HOLE, HOLE, SOLID) if self.is_confirmed else self._given_slots

    def knowing(self, votes: Array) -> Knowledge:
        """With more votes, or fewer."""
        return Knowledge(self.geometry, self.votes + votes, self._sure_slots)

    @cached_property
    def knowledge(self) -> Knowledge:
        return self.knowing(self.geometry.no_votes())

    def confirmed_patterns(self, name: str) -> Patterns:
        """It raises BoardError unless the set is confirmed."""
        if self.is_confirmed:
            return self.knowledge.fewest_holes()
        unknown = self.knowledge.unknown_share
        state = f"{unknown:.0%} of it is still unknown" if unknown else "one slip could still make it wrong"
        raise BoardError(
            f"the set {quoted(name)} is not confirmed, so it has no exact values: {state}. "
            "Confirm it with stayalive play --board FILE --confirm. "
            "Until then, best, show, play and review take it as a blind game"
        )

    def set_aside(self, entry: Entry) -> Array:
        """The places, among an entry's answers, of those that could be a slip."""
        answers = answers_of(entry)
        return np.flatnonzero(self.knowledge.set_aside[answers.is_open, answers.facts])

    @cached_property
    def suspects(self) -> tuple[Sighting, ...]:
        entries = self.used if self.knowledge.misfit else ()
        found = (answers_of(entry).sighting(answer) for entry in entries for answer in self.set_aside(entry))
        return tuple(dict.fromkeys(found))

    def entry(self, identity: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.identity == identity), None)

    def with_entries(self, entries: Iterable[Entry]) -> "Evidence":
        """Each takes the place of the entry with its identity, or else goes last."""
        merged = {entry.identity: entry for entry in self.entries}
        for entry in entries:
            check_size(entry.report.first, *self.size)
            answers_of(entry)  # It raises an error if a game's moves cannot be made.
            merged[entry.identity] = entry
        return replace(self, entries=tuple(merged.values()))

    def without(self, identity: str) -> "Evidence":
        others = tuple(entry for entry in self.entries if entry.identity != identity)
        return self if len(others) == len(self.entries) else replace(self, entries=others)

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
        return replace(self, given=(rows, columns))

    def _seen(self, marks: Array) -> Iterator[Entry]:
        """The facts that are marked, as at most nine looks: one for each pair of notches."""
        height, width = self.size
        for across, down in NOTCH_PAIRS:
            notches = (across,) * height, (down,) * width
            grid = tuple(map("".join, MARKS[marks[self.geometry.facts_at(notches)]]))
            if "".join(grid).strip(NOT_ASKED):
                yield look_entry(SEEN, Look(notches, grid))

    def with_words(self, known: Array) -> "Evidence":
        """With all that a row of `rules/certainties.py` holds, if looks alone have filled it."""
        bits = known & self.geometry.bits[:, None] != 0
        is_open = bits[:, :NOTCHES, None] & bits[:, None, NOTCHES:SOLIDS]
        return self.with_entries(self._seen(is_open.ravel().astype(int) - bits[:, CLOSED:].ravel()))

    def _news(self, knowledge: Knowledge) -> list[Entry]:
        """The answers behind other knowledge, on the facts that this evidence says nothing of."""
        said = knowledge.kept[SAID_OPEN].astype(int) - knowledge.kept[SAID_CLOSED]
        return list(self._seen(said * (self.knowledge.marks == UNKNOWN) * ~self.votes.any(axis=0)))

    @cached_property
    def summary(self) -> "Evidence":
        """For a record: the looks, and a few more that hold what any number of games have added."""
        looks = replace(self, entries=tuple(entry for entry in self.used if entry.kind != GAME))
        return (
            looks if len(looks.entries) == len(self.used) else looks.with_entries(looks._news(self.knowledge))
        )

    def with_copy(self, copy: "Evidence") -> "Evidence":
        """With what a record knew of this set. A copy may be older than a mend, so it confirms nothing."""
        merged = self.with_slots(copy.given)
        return merged.with_entries(merged._news(copy.knowledge) if self.entries else copy.entries)

    def clash(self) -> ContradictionError:
        """The error for evidence that no set fits."""
        known = self.knowledge
        every = [answers_of(entry) for entry in self.used]
        conflicts = [tuple(_sides(known, every, fact)) for fact in np.flatnonzero(known.clashes).tolist()]
        first, *holes = (
            f"r{cell[0]}c{cell[1]} at {Look(notches, ()).setting}" for notches, cell in conflicts[0]
        )
        more = f" ({len(conflicts) - 1} more like it)" if conflicts[1:] else ""
        if not holes:
            return ContradictionError(
                f"the looks contradict the patterns: {first} cannot be so{more}", conflicts
            )
        shown = " and ".join(dict.fromkeys(holes + ["the given patterns"] * (len(holes) < 2)))
        clash = f"{first} is closed, but the holes shown by {shown} would open it"
        return ContradictionError(f"the looks contradict each other: {clash}{more}", conflicts)

    def lacks(self, other: "Evidence") -> Entry | None:
        """An entry of the other evidence that would be lost if this took its place."""
        for theirs in other.entries:
            ours = self.entry(theirs.identity)
            # Entries that were read without an id are only known by their place.
            if ours and not theirs.identity.startswith("entry-") and not theirs.goes_on_from(ours):
                continue
            if not any(entry.goes_on_from(theirs) for entry in [*filter(None, [ours]), *self.entries]):
                if not (ours and ours.kind == MENDED):
                    return theirs
        return None


def _sides(known: Knowledge, every: list[Answers], fact: int) -> Iterator[Sighting]:
    """The first sighting on each side of a clash. A slot that is given is no side."""
    over, under = known.geometry.over, known.geometry.under
    is_forbidden = SOLID in (known.given[over[fact]], known.given[under[fact]])
    sides = [(SAID_OPEN if is_forbidden else SAID_CLOSED, np.arange(len(over)) == fact)]
    for slots in () if is_forbidden else (over, under):
        sides += [(SAID_OPEN, slots == slots[fact])] * int(known.given[slots[fact]] != HOLE)
    for said, facts in sides:
        found = ((answers, facts[answers.facts] & (answers.is_open == said)) for answers in every)
        yield next(answers.sighting(int(hits.argmax())) for answers, hits in found if hits.any())


def evidence_in(file: BoardFile) -> Evidence:
    if not file.is_confirmed:
        return Evidence(file.patterns).with_entries(file.entries)
    evidence = Evidence(unknown_patterns(*map(len, file.patterns))).with_entries(file.entries)
    if evidence.is_confirmed and evidence.knowledge.fewest_holes() != file.patterns:
        raise BoardError("its rows and columns are not those that its looks confirm: delete one or the other")
    return evidence
