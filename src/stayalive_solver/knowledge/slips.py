"""Finds the single corrections that would explain a clash, the likeliest first.

A correction is likely if people often make that slip, if it leaves few answers wrong, and if the answers are
then such as a real set would give. Belief propagation says how likely those are.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..native.jit import Array
from ..notation.entries import GAME, SEEN, Entry
from ..notation.observations import CLOSED, NOT_ASKED, OPEN, Cell, Look, with_marks
from ..rules.layout import NOTCHES
from .answers import FALL_VOTES, Answers, answers_in, answers_of, pull_of, votes_of, weight_of
from .evidence import Evidence
from .facts import SAID_OPEN, Knowledge

# About how often a person makes each slip, for each chance to make it. These are round guesses.
_WRONG_CELL, _WRONG_FALL = 1 / 300, 1 / 5000
_WRONG_WAY, _NEXT_HANDLE, _OTHER_HANDLE = 1 / 50, 1 / 200, 1 / 3000
_WRONG_NOTCH, _WRONG_VIEW = 1 / 200, 1 / 500

_MOST_ENTRIES, _MOST_CELLS, _MOST_MOVES, _MOST_WEIGHED = 12, 40, 30, 60
"""The search goes back only so far, so that its time does not grow with the evidence."""


class Correction(NamedTuple):
    """One slip, and its mend. It changes a `look`, which for a game is its first grid, or else a move."""

    entry: Entry
    question: str  # such as "was row 2, column 3 closed, and not open"
    look: Look | None = None
    number: int = 0
    move: str = ""
    shows: str = ""
    cell: Cell | None = None


class _Candidate(NamedTuple):
    correction: Correction
    answers: Answers
    chance: float


def _turned(look: Look, rows: int, columns: int) -> Look:
    return Look(look.notches, tuple(row[::columns] for row in look.grid[::rows]))


def _renumbered(look: Look, *layers: int) -> Look:
    rows, columns = (
        tuple(NOTCHES + 1 - notch for notch in notches) if layer in layers else notches
        for layer, notches in enumerate(look.notches)
    )
    return Look((rows, columns), look.grid)


VIEWS: dict[str, Callable[[Look], Look]] = {
    "mirrored, left for right": lambda look: _turned(look, 1, -1),
    "mirrored, top for bottom": lambda look: _turned(look, -1, 1),
    "turned upside down": lambda look: _turned(look, -1, -1),
    "with rows and columns swapped": lambda look: Look(
        look.notches, tuple(map("".join, zip(*look.grid, strict=True)))
    ),
    "with notches 1 and 3 read the wrong way round": lambda look: _renumbered(look, 0, 1),
    "with the rows' notches 1 and 3 read the wrong way round": lambda look: _renumbered(look, 0),
    "with the columns' notches 1 and 3 read the wrong way round": lambda look: _renumbered(look, 1),
}
"""The ways in which a whole look goes wrong. Each is its own mend."""


def _views_of(look: Look) -> Iterator[tuple[str, Look]]:
    views = ((words, view(look)) for words, view in VIEWS.items())
    return ((words, view) for words, view in views if len(view.grid) == len(look.grid) and view != look)


def _with_first(entry: Entry, question: str, look: Look, chance: float) -> _Candidate:
    answers = answers_in(entry.report._replace(first=look), weight_of(entry))
    return _Candidate(Correction(entry, question, look), answers, chance)


def _wrong_cells(entry: Entry, places: Array) -> Iterator[_Candidate]:
    answers, report = answers_of(entry), entry.report
    for place in places[-_MOST_CELLS:]:
        number, cell, was_open = (
            int(answers.numbers[place]),
            answers.sighting(place)[1],
            answers.is_open[place],
        )
        if not number and cell in report.marbles:
            continue
        mark, truth = (CLOSED, "closed, and not open") if was_open else (OPEN, "open, and not closed")
        correction = Correction(
            entry, f"was row {cell[0]}, column {cell[1]} {truth}", number=number, cell=cell
        )
        if number:
            move, shows = report.steps[number - 1]
            at = cell[move[0] == "r"] - 1
            correction = correction._replace(move=move, shows=shows[:at] + mark + shows[at + 1 :])
        else:
            correction = correction._replace(
                look=Look(report.first.notches, with_marks(report.first.grid, {cell: mark}))
            )
        is_fall = entry.kind == GAME and answers.weights[place] == FALL_VOTES
        mended = answers._replace(is_open=answers.is_open ^ (np.arange(len(answers.is_open)) == place))
        yield _Candidate(correction, mended, _WRONG_FALL if is_fall else _WRONG_CELL)


def _wrong_notches(entry: Entry, sliders: set[str]) -> Iterator[_Candidate]:
    answers, first = answers_of(entry), entry.report.first
    for slider in sorted(sliders):
        layer, line = "rc".index(slider[0]), int(slider[1]) - 1
        old = first.notches[layer][line]
        for notch in {1, 2, 3} - {old}:
            layers = [list(first.notches[0]), list(first.notches[1])]
            layers[layer][line] = notch
            question = f"was {('row', 'column')[layer]} {line + 1} at notch {notch}, and not {old}"
            look = Look((tuple(layers[0]), tuple(layers[1])), first.grid)
            settings = answers.settings + (notch - old) * pull_of(answers.geometry, f"{slider}+")
            yield _Candidate(
                Correction(entry, question, look), answers._replace(settings=settings), _WRONG_NOTCH
            )


def _with_handle(answers: Answers, number: int, old: str, new: str, keeps_line: bool) -> Answers:
    """With `keeps_line`, what was entered is taken to be what the line that really moved showed."""
    settings = answers.settings.copy()
    settings[number:] += pull_of(answers.geometry, new) - pull_of(answers.geometry, old)
    own = answers.numbers == number
    if not keeps_line:
        return answers._replace(settings=settings)
    along = answers.columns if old[0] == "r" else answers.rows
    rows, columns = (int(new[1]) - 1, along) if new[0] == "r" else (along, int(new[1]) - 1)
    rows, columns = np.where(own, rows, answers.rows), np.where(own, columns, answers.columns)
    return answers._replace(settings=settings, rows=rows, columns=columns)


def _wrong_handles(entry: Entry, numbers: list[int], sliders: set[str]) -> Iterator[_Candidate]:
    answers, steps = answers_of(entry), entry.report.steps
    height, width = answers.geometry[:2]
    lengths = {"r": width, "c": height}
    handles = [
        f"{layer}{line + 1}{way}"
        for layer, lines in (("r", height), ("c", width))
        for line in range(lines)
        for way in "+-"
    ]
    for number in numbers:
        old, shows = steps[number - 1]
        for new in (new for new in handles if new != old and sliders & {old[:2], new[:2]}):
            is_next = new[::2] == old[::2] and abs(int(new[1]) - int(old[1])) == 1
            chance = _WRONG_WAY if new[:2] == old[:2] else _NEXT_HANDLE if is_next else _OTHER_HANDLE
            if lengths[new[0]] == lengths[old[0]]:
                correction = Correction(entry, "", number=number, move=new, shows=shows)
                yield _Candidate(correction, _with_handle(answers, number, old, new, True), chance)
            if (
                new[:2] != old[:2]
            ):  # Or the person looked at the line that they had tapped, which had not moved.
                correction = Correction(entry, "", number=number, move=new, shows=NOT_ASKED * lengths[new[0]])
                yield _Candidate(correction, _with_handle(answers, number, old, new, False), chance / 2)


def _involved(known: Knowledge, answers: Answers) -> Array:
    """The places of the answers that are on some side of a clash."""
    over, under, facts = known.geometry.over, known.geometry.under, answers.facts
    slots = known.geometry.by_slot(known.clashes) > 0
    shows_hole = (answers.is_open == SAID_OPEN) & (slots[over[facts]] | slots[under[facts]])
    is_sure = known.given[over[facts]] * known.given[under[facts]] != 0
    return np.flatnonzero(
        known.set_aside[answers.is_open, facts] | (known.clashes[facts] | shows_hole) & ~is_sure
    )


def _candidates(evidence: Evidence, entry: Entry, places: Array) -> Iterator[_Candidate]:
    answers, report = answers_of(entry), entry.report
    aside = evidence.set_aside(entry)
    yield from _wrong_cells(entry, np.concatenate([np.setdiff1d(places, aside), aside]))
    if entry.kind == SEEN:
        return
    sliders = {f"r{row + 1}" for row in answers.rows[places]} | {
        f"c{column + 1}" for column in answers.columns[places]
    }
    yield from _wrong_notches(entry, sliders)
    if entry.kind != GAME:
        for words, view in _views_of(report.first):
            yield _with_first(entry, f"was it entered {words}", view, _WRONG_VIEW)
        return
    slides = [number for number, (move, _) in enumerate(report.steps, 1) if move[2] != "c"]
    clashing = answers.numbers[aside if len(aside) else places]
    ends = int(clashing.min()), int(answers.numbers[places].max())
    recent = {number for end in ends for number in [each for each in slides if each <= end][-_MOST_MOVES:]}
    yield from _wrong_handles(entry, sorted(recent), sliders)


def corrections(evidence: Evidence) -> Iterator[Correction]:
    """Those that leave fewer answers wrong than now. The rules may still forbid a game that one makes."""
    known = evidence.knowledge
    if not known.misfit:
        return
    involved = [(entry, _involved(known, answers_of(entry))) for entry in evidence.used]
    involved = sorted(involved, key=lambda each: len(evidence.set_aside(each[0])) > 0)
    better = []
    for entry, places in [each for each in involved if len(each[1])][-_MOST_ENTRIES:]:
        for correction, answers, chance in _candidates(evidence, entry, places):
            if answers.is_possible:
                mended = evidence.knowing(answers.votes - votes_of(entry))
                if mended.misfit < known.misfit:
                    better.append(
                        (math.log(chance) + mended.misfit * math.log(_WRONG_CELL), mended, correction)
                    )
    better.sort(key=lambda each: -each[0])
    weighed = [
        (score + mended.odds.log_likelihood, correction)
        for score, mended, correction in better[:_MOST_WEIGHED]
    ]
    yield from (correction for _, correction in sorted(weighed, key=lambda each: -each[0]))


def likely_cause(evidence: Evidence) -> str | None:
    """If several looks clash: the one way of entering them wrongly that would explain most of that."""
    looks = [entry for entry in evidence.used if entry.kind != GAME]
    doubted = [entry for entry in looks if len(evidence.set_aside(entry)) > 1][-_MOST_ENTRIES:]
    if len(doubted) < 2:
        return None
    best, cause = evidence.knowledge.misfit / 2, None
    for words in VIEWS:
        changes = {
            entry.identity: _with_first(entry, "", view, 1).answers.votes - votes_of(entry)
            for entry in looks
            if (view := dict(_views_of(entry.report.first)).get(words))
        }
        # Either every look was entered so, or only those that the change brings into line.
        some = evidence.geometry.no_votes()
        for change in (changes[entry.identity] for entry in doubted if entry.identity in changes):
            some = min(some, some + change, key=lambda votes: evidence.knowing(votes).misfit)
        for which, votes in (("Some looks", some), ("All the looks", sum(changes.values(), 0 * some))):
            if (misfit := evidence.knowing(votes).misfit) < best:
                best, cause = misfit, f"{which} seem to have been entered {words}."
    return cause
