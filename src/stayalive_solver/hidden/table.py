"""Follows what is on a real table, move by move. `blind.py` builds the public class on it.

The marbles go where the person said that they went, whatever is later set aside. So the rules are those of a
`Position` on any board that shows what the table does.
"""

from dataclasses import replace
from typing import NamedTuple

from ..errors import ImpossiblePositionError, NotationError
from ..game.board import Board
from ..game.conversion import fields_of, state_of
from ..game.move import Move, slider_in_words
from ..game.packing import check_free_cells
from ..game.position import Position, check_marbles_shown
from ..game.reading import cells_over, line_shown, pulled
from ..notation.evidence import patterns_with
from ..notation.observations import (
    CLOSED,
    NOT_ASKED,
    NOT_ASKED_IN_RECORDS,
    OPEN,
    Cell,
    Grid,
    Look,
    Notches,
    blank_grid,
    mark_at,
    marks_of,
    slots_under,
    unknown_patterns,
    with_marks,
)
from .looks import Looks, evidence_of, with_evidence

_VOTES_OF_A_CERTAINTY = 10**6


class Table(NamedTuple):
    """One moment of a blind game, with the way to it."""

    earlier: "Table | None"
    move: Move | None
    shows: str  # what was answered of that move's line, with `?` for a cell that was not asked about
    answers: Grid  # the same for every cell, since its row or its column last moved
    looks: Looks
    position: Position  # on some board that shows what is on the table now

    def history(self) -> list["Table"]:
        """The start comes first."""
        tables = [self]
        while earlier := tables[-1].earlier:
            tables.append(earlier)
        return tables[::-1]


def on_board(position: Position, board: Board) -> Position:
    return Position._of(board, position.rules, position.players, state_of(position))


def position_showing(position: Position, notches: Notches, answers: Grid, looks: Looks) -> Position:
    """The position on a board that shows the answers at these notches, and elsewhere what is known."""
    known = marks_of(evidence_of(looks).grid_at(notches))
    marks = known | {cell: mark for cell, mark in marks_of(answers).items() if mark != NOT_ASKED}
    # Each slot lies under one cell at most, so every grid is that of some board.
    holes = {
        slot
        for (row, column), mark in marks.items()
        if mark == OPEN
        for slot in slots_under((row, column), notches[0][row - 1], notches[1][column - 1])
    }
    return on_board(position, Board(*patterns_with(holes, looks.height, looks.width), name=looks.name))


def first_table(before: Looks, start: Position, grid: Grid, lenient: bool) -> Table:
    """The board of `start` is not looked at."""
    for cell in start.marbles:
        if mark_at(grid, cell) == OPEN:
            raise ImpossiblePositionError(f"{Move(cell=cell)} holds a marble, so it cannot be open")
    answers = with_marks(grid, dict.fromkeys(start.marbles, CLOSED))
    looks = with_evidence(before, evidence_of(before).with_news(start.notches, marks_of(answers), lenient))
    shown = position_showing(start, start.notches, answers, looks)
    check_free_cells(start.hand, looks.height * looks.width - len(shown.open_cells) - len(start.marbles))
    return Table(None, None, "", answers, looks, shown)


def expected_line(table: Table, move: Move) -> dict[Cell, str]:
    """What is known of each cell of a legal move's line, after the move."""
    notches, evidence = table.position.play(move).notches, evidence_of(table.looks)
    cells = cells_over(table.position.board, move.slider) if move.slider else []
    return {cell: evidence.mark_in(notches, cell) for cell in cells}


def next_table(table: Table, move: Move, shows: str | None, lenient: bool) -> Table:
    if move.cell and not shows:
        return _after_placing(table, move, move.cell, lenient)
    before, expected = table.position, expected_line(table, move)
    marks = _answers_to_slide(before, move, expected, shows, lenient)
    notches, answers = pulled(before.notches, move), with_marks(table.answers, marks)
    looks = with_evidence(
        table.looks, evidence_of(table.looks).with_news(notches, marks, lenient, before.marbles)
    )
    position = position_showing(before, notches, answers, looks).play(move)
    if shows:
        check_marbles_shown(position, marks, shows)
    return Table(table, move, "".join(marks.values()), answers, looks, position)


def _after_placing(table: Table, move: Move, cell: Cell, lenient: bool) -> Table:
    """A marble that stays on a cell shows that it is closed, whatever was expected."""
    answers, before = table.answers, table.position
    if mark_at(answers, cell) == NOT_ASKED:
        answers = with_marks(answers, {cell: CLOSED})
        before = position_showing(before, before.notches, answers, table.looks) if lenient else before
    return Table(table, move, "", answers, table.looks, before.play(move))


def _answers_to_slide(
    before: Position, move: Move, expected: dict[Cell, str], shows: str | None, lenient: bool
) -> dict[Cell, str]:
    """Everyone sees whether a marble falls, so its cell always has an answer."""
    marks = line_shown(before.board, move, shows) if shows else dict.fromkeys(expected, NOT_ASKED)
    unknown = [cell for cell, mark in marks.items() if mark == expected[cell] == NOT_ASKED]
    if unknown and (not shows or (not lenient and not before.marbles.keys().isdisjoint(unknown))):
        example = "".join(expected.values()).replace(NOT_ASKED, CLOSED)
        raise NotationError(
            f"say what {slider_in_words(move.slider or '')} shows after {move}, "
            f"with o for each open cell, as in {move}:{example}"
        )
    for cell in before.marbles:
        if marks.get(cell) == NOT_ASKED:
            marks[cell] = OPEN if expected[cell] == OPEN else CLOSED
    return marks


def without_copies(old: Table, corrected: Table) -> str:
    """What an old slide showed, less what only repeated a slip that has now been mended before it."""
    assert old.earlier is not None and old.move is not None
    if not old.shows:
        return ""
    was, now = expected_line(old.earlier, old.move), expected_line(corrected, old.move)
    return "".join(
        NOT_ASKED
        if mark == was[cell] and now[cell] not in (mark, NOT_ASKED) and cell not in corrected.position.marbles
        else mark
        for cell, mark in zip(was, old.shows, strict=True)
    )


def with_certainties(table: Table) -> Looks:
    """The looks, with what advice cannot doubt: that the marbles stand, and where one may be placed."""
    position, evidence = table.position, evidence_of(table.looks)
    cells = marks_of(table.answers) if position.is_placing else position.marbles
    opened, notches = position.open_cells, position.notches
    certain = {cell: OPEN if cell in opened else CLOSED for cell in cells}
    if all(evidence.mark_in(notches, cell) == mark for cell, mark in certain.items()):
        return table.looks
    look = Look(notches, with_marks(blank_grid(*evidence.size), certain), _VOTES_OF_A_CERTAINTY)
    longer = evidence.with_look(look, lenient=True)
    if any(answer.votes == look.votes for answer in longer.suspects):  # The given patterns are wrong.
        longer = replace(longer, given=unknown_patterns(*evidence.size))
    return with_evidence(table.looks, longer)


def marked_fields(position: Position, marks: Grid | None = None) -> str:
    """A position's notation, with these marks where no marble is. By default, they show its open cells."""
    grid, _, rest = fields_of(position).partition(" ")
    shown = dict.fromkeys(position.open_cells, OPEN) if marks is None else marks_of(marks)
    free = {cell: mark for cell, mark in shown.items() if mark != CLOSED}
    rows = with_marks(tuple(grid.split("/")), free)
    return f"{'/'.join(rows).replace(NOT_ASKED, NOT_ASKED_IN_RECORDS)} {rest}"


def start_fields(start: Table) -> str:
    return marked_fields(start.position, start.answers)


def step_text(table: Table) -> str:
    """A move as a record has it."""
    shows = table.shows.replace(NOT_ASKED, NOT_ASKED_IN_RECORDS)
    return f"{table.move}:{shows}" if shows else str(table.move)
