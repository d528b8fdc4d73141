"""stayalive review"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from ..errors import NotationError, StayAliveError
from ..game.board import Board
from ..notation.files import read_text
from ..notation.text import LONGEST_RECORD
from ..runtime.limits import MOVE_SECONDS
from . import options
from .output import progress_bar, say, say_json

if TYPE_CHECKING:
    from ..game.looks import Looks


@click.command("review")
@click.argument("file")
@options.board_or_looks_and_rules
@options.seconds(f"The time for each move: {MOVE_SECONDS:g} by default.")
@options.store_to_read
@options.as_json
def command(
    file: str, board: "Board | Looks | str | None", rules: str | None, as_json: bool, **settings: Any
) -> None:
    """Mark each move of a game record that threw value away.

    A blind game is judged by what was known at each move. With a confirmed --board, it also says what each
    move really did.
    """
    from ..game.blind import BlindGame
    from ..game.looks import Looks
    from ..study.reviews import review
    from ..views import reports

    text, looks = read_text(file, LONGEST_RECORD, NotationError), None
    if isinstance(board, Looks):
        # What the set's file holds was learned later, unless the record cannot be read without it.
        with suppress(StayAliveError):
            if isinstance(options.read_game(text, file, None, rules), BlindGame):
                board, looks = None, board
    game = options.read_game(text, file, board, rules)
    with progress_bar() as progress:
        result = review(game, looks=looks, progress=progress, **settings)
    if as_json:
        say_json(result.to_dict())
    else:
        say(reports.review_text(result))
