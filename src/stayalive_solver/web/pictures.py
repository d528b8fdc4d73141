"""The page's pictures, with the options that a request gives."""

from collections.abc import Sequence
from dataclasses import replace

from ..game.board import Board
from ..game.move import Move, slider_in_words
from ..game.position import Position
from ..game.reading import line_shown, pulled
from ..game.solutions import MoveEstimate, MoveValue
from ..hidden.blind import BlindGame, seen_position, table_of
from ..hidden.table import expected_line
from ..notation.observations import NOT_ASKED, OPEN, Notches
from ..views.svg import Scene, draw, scene_for, scene_of
from .guard import Fields


def picture_of(scene: Scene, fields: Fields) -> str:
    """`turned` counts quarter turns clockwise, so that the picture can lie as the toy does."""
    return draw(replace(scene, degrees=90 * ((fields.optional("turned", int) or 0) % 4)))


def scene_asked_for(
    shown: Position | BlindGame,
    fields: Fields,
    values: Sequence[MoveValue | MoveEstimate] = (),
    move: Move | None = None,
) -> Scene:
    is_known = isinstance(shown, Position) or shown.looks.board is not None
    patterns, fortresses = is_known and fields.flag("patterns"), is_known and fields.flag("fortresses")
    return scene_for(shown, values, move, patterns, fortresses, caption="")


def movable(board: Board, notches: Notches) -> frozenset[Move]:
    """The handles that can be pulled, whatever the rules say."""
    slides = map(board.move, range(2 * (board.height + board.width)))
    return frozenset(move for move in slides if pulled(notches, move) != notches)


def scene_of_slide(game: BlindGame, move: Move, shows: str) -> Scene:
    """The table just after a slide whose line is being entered.

    `shows` has `?` for a cell that was not tapped.
    """
    position, expected = seen_position(game), expected_line(table_of(game), move)
    tapped = line_shown(position.board, move, shows)
    opened = {
        cell for cell, mark in tapped.items() if (expected[cell] if mark == NOT_ASKED else mark) == OPEN
    }
    marbles = {cell: owner for cell, owner in game.marbles.items() if cell not in opened}
    return replace(
        scene_of(position, f"what {slider_in_words(move.slider or '')} shows", ""),
        notches=pulled(game.notches, move),
        open_cells=game.open_cells.difference(expected) | opened,
        marbles=marbles,
        best=move,
        risks={cell: risk for cell, risk in game.risks(move).items() if risk and cell in marbles},
        asked=frozenset(cell for cell, mark in expected.items() if mark == NOT_ASKED),
    )
