"""Points at the answers that could be a slip, and says how each would be mended."""

from dataclasses import replace
from typing import NamedTuple

from ..game.reading import cells_over
from ..notation.evidence import Answer
from ..notation.observations import CLOSED, NOT_ASKED, OPEN, Cell, Grid, mark_at, with_marks
from .blind import BlindGame, looks_before, table_of, with_looks_before
from .looks import Looks, evidence_of, with_evidence
from .table import Table


class Suspect(NamedTuple):
    """`number` is that of the move whose answer it is, 0 for the first grid, or None if it is not this
    game's.
    """

    number: int | None
    look: int  # its place among the set's looks
    cell: Cell
    was_open: bool
    is_outvoted: bool
    mended: str  # the whole line or grid, with this answer turned round
    source: str  # such as "slide 2"

    def describe(self) -> str:
        """Such as "slide 2, row 3, column 4 (said to be open)"."""
        said = "open" if self.was_open else "closed"
        return f"{self.source}, row {self.cell[0]}, column {self.cell[1]} (said to be {said})"


def _turned_round(grid: Grid, answer: Answer) -> Grid:
    return with_marks(grid, {answer.cell: CLOSED if answer.is_open else OPEN})


def suspects_in(looks: Looks, game: BlindGame | None = None) -> list[Suspect]:
    """A game's own looks must stand among `looks` where they do among its own."""
    evidence, found = evidence_of(looks), []
    tables = table_of(game).history() if game else []
    counts = [len(looks_before(game)), *(len(table.looks) for table in tables)] if game else []
    for answer in evidence.suspects:
        number = next(
            (at for at, count in enumerate(counts[:-1]) if count == answer.look < counts[at + 1]), None
        )
        if number is None:
            source = f"look {answer.look + 1}"
            grid = evidence.looks[answer.look].grid
            # Looks without a vote may never clash among themselves, so there the answer is only withdrawn.
            grid = _turned_round(grid, answer) if answer.votes else with_marks(grid, {answer.cell: NOT_ASKED})
            mended = "/".join(grid)
        else:
            source, mended = _in_game(tables[: number + 1], answer)
        is_outvoted = answer not in evidence.tied
        found.append(Suspect(number, answer.look, answer.cell, answer.is_open, is_outvoted, mended, source))
    return found


def _in_game(tables: list[Table], answer: Answer) -> tuple[str, str]:
    table, grid = tables[-1], _turned_round(tables[-1].answers, answer)
    if not (table.move and table.move.slider):
        return "the first grid", "/".join(grid)
    slides = sum(bool(each.move and each.move.slider) for each in tables)
    line = cells_over(table.position.board, table.move.slider)
    return f"slide {slides}", "".join(mark_at(grid, cell) for cell in line)


def mended(game: BlindGame, suspect: Suspect) -> BlindGame:
    """The game with one of its suspects turned round, even if that is in a look from before it."""
    if suspect.number is not None:
        return game.correct(suspect.number, suspect.mended)
    before = mended_looks(looks_before(game), suspect)
    start = table_of(game).history()[0]
    return with_looks_before(game, before).correct(0, "/".join(start.answers))


def mended_looks(looks: Looks, suspect: Suspect) -> Looks:
    evidence = evidence_of(looks)
    each = list(evidence.looks)
    each[suspect.look] = replace(each[suspect.look], grid=tuple(suspect.mended.split("/")))
    return with_evidence(looks, replace(evidence, looks=tuple(each)))
