"""The page's pictures, with the options that a request gives."""

from collections.abc import Sequence
from dataclasses import replace

from ..game.blind import BlindGame
from ..game.board import Board
from ..game.move import Move, slider_in_words
from ..game.reading import line_shown, pulled
from ..game.situation import Situation
from ..game.solutions import MoveEstimate, MoveValue
from ..notation.observations import NOT_ASKED, OPEN, Notches
from ..views.captions import turned
from ..views.svg import Scene, draw, scene_for, scene_of
from .guard import Fields


def _quarters(fields: Fields) -> int:
    """`turned` counts quarter turns clockwise, so that the picture can lie as the toy does."""
    return (fields.optional("turned", int) or 0) % 4


def in_view(text: str, fields: Fields) -> str:
    """Words that match the picture."""
    return turned(text, _quarters(fields))


def picture_of(scene: Scene, fields: Fields) -> str:
    return in_view(draw(replace(scene, degrees=90 * _quarters(fields))), fields)


def scene_asked_for(
    shown: Situation,
    fields: Fields,
    values: Sequence[MoveValue | MoveEstimate] = (),
    move: Move | None = None,
) -> Scene:
    is_known = shown._is_settled
    patterns, fortresses = is_known and fields.flag("patterns"), is_known and fields.flag("fortresses")
    return scene_for(shown, values, move, patterns, fortresses, caption="")


def movable(board: Board, notches: Notches) -> frozenset[Move]:
    """The handles that can be pulled, whatever the rules say."""
    slides = map(board.move, range(2 * (board.height + board.width)))
    return frozenset(move for move in slides if pulled(notches, move) != notches)


def scene_of_slide(game: BlindGame, move: Move, shows: str) -> Scene:
    """The toy just after a slide whose line is being entered.

    `shows` has `?` for a cell that was not tapped.
    """
    risks, expected = game.risks(move), game._expected(move)
    tapped = line_shown(game._board, move, shows)
    opened = {
        cell for cell, mark in tapped.items() if (expected[cell] if mark == NOT_ASKED else mark) == OPEN
    }
    marbles = {cell: owner for cell, owner in game.marbles.items() if cell not in opened}
    return replace(
        scene_of(game, f"what {slider_in_words(move.slider or '')} shows", ""),
        notches=pulled(game.notches, move),
        open_cells=game.open_cells.difference(expected) | opened,
        marbles=marbles,
        best=move,
        risks={cell: risk for cell, risk in risks.items() if risk and cell in marbles},
        asked=frozenset(cell for cell, mark in expected.items() if mark == NOT_ASKED),
    )
