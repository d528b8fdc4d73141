"""The suspects of a clash, as questions that a person can answer, each with the mend for a yes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from ..errors import StayAliveError, quoted
from ..knowledge.slips import Correction, corrections
from ..notation.entries import GAME, Entry
from ..notation.observations import Cell
from .blind import BlindGame, entry_of, in_set, with_set
from .looks import Looks, evidence_of, mended, with_entries
from .move import Move

_MOST_SUSPECTS = 5
_Subject = TypeVar("_Subject", Looks, BlindGame)


@dataclass(frozen=True)
class Suspect:
    """One correction that would explain a clash. It prints as a question, and `mend` is for a yes."""

    question: str
    _correction: Correction
    _mended: Entry

    def __str__(self) -> str:
        return self.question

    def __repr__(self) -> str:
        return f"<Suspect: {self}>"

    @property
    def cell(self) -> Cell | None:
        """The cell that it asks about, if it is about one."""
        return self._correction.cell

    def mend(self, subject: _Subject) -> _Subject:
        """The looks or the game in which it was found, with that correction made."""
        if isinstance(subject, Looks):
            return with_entries(subject, [self._mended])
        if subject._setting.identity == self._mended.identity:
            return _corrected(subject, self._correction)
        return with_set(subject, with_entries(subject._setting.looks, [self._mended]))


def _corrected(game: BlindGame, correction: Correction) -> BlindGame:
    if correction.look:
        return game.correct(0, "/".join(correction.look.grid), notches=correction.look.notches)
    return game.correct(correction.number, correction.shows, move=correction.move)


def _handle_question(correction: Correction) -> str:
    """Such as "was move 7 row 3 left, and not right"."""
    new, old = (
        Move.parse(move).describe().removeprefix("slide ")
        for move in (correction.move, correction.entry.report.steps[correction.number - 1][0])
    )
    same = new.rpartition(" ")[0]
    return f"was move {correction.number} {new}, and not {old.removeprefix(f'{same} ')}"


def _question(looks: Looks, correction: Correction, own: str | None) -> str:
    entry, is_game = correction.entry, correction.entry.kind == GAME
    alike = [each.identity for each in evidence_of(looks).entries if (each.kind == GAME) == is_game]
    places = [f"in {'game' if is_game else 'look'} {alike.index(entry.identity) + 1}"] * (
        entry.identity != own
    )
    if is_game and correction.question:
        places.append(f"after move {correction.number}" if correction.number else "at the start")
    text = ", ".join([*places, correction.question or _handle_question(correction)])
    return f"{text[0].upper()}{text[1:]}?"


def _suspects(looks: Looks, own: str | None) -> Iterator[Suspect]:
    asked = set[str]()
    for correction in corrections(evidence_of(looks)):
        entry, question = correction.entry, _question(looks, correction, own)
        if question in asked:
            continue
        # The rules may forbid the game that a correction makes, and then it was not the slip.
        with suppress(StayAliveError):
            if entry.kind == GAME:
                game = _corrected(in_set(entry.text, looks, entry.identity), correction)
                entry = replace(entry, text=entry_of(game).text)
            elif correction.look:
                entry = mended(entry, correction.look)
            asked.add(question)
            yield Suspect(question, correction, entry)


def suspects(subject: Looks | BlindGame) -> list[Suspect]:
    """The single corrections that would explain a clash in a set or in a game on it, the likeliest first.

    >>> looks = Looks(1, 2).add("1/11", "o.").add("1/11", "o.").add("1/11", "oo", lenient=True)
    >>> suspects(looks)[0].mend(looks).suspects
    ()
    """
    if not isinstance(subject, Looks | BlindGame):
        raise StayAliveError(f"expected a Looks or a BlindGame, not {quoted(subject)}")
    if isinstance(subject, Looks):
        return suspects_in(subject, None)
    return suspects_in(subject.looks, subject._setting.identity)


def suspects_in(looks: Looks, own: str | None) -> list[Suspect]:
    """`own` is the identity of the game in hand, which the questions need not name."""
    return list(islice(_suspects(looks, own), _MOST_SUSPECTS))
