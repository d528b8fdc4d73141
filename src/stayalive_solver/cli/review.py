"""stayalive review"""

from typing import Any

import click

from ..game.board import Board
from ..runtime.limits import MOVE_SECONDS
from . import options
from .output import progress_bar, say, say_json


@click.command("review")
@click.argument("file")
@options.board_and_rules
@options.seconds(f"The time for each move: {MOVE_SECONDS:g} by default.")
@options.store_to_read
@options.as_json
def command(file: str, board: Board | None, rules: str | None, as_json: bool, **settings: Any) -> None:
    """Mark each move of a game record that threw value away."""
    from ..game.record import Game
    from ..study.reviews import review
    from ..views import reports

    game = Game.load(file, board=board, rules=rules)
    with progress_bar() as progress:
        result = review(game, progress=progress, **settings)
    if as_json:
        say_json(result.to_dict())
    else:
        say(reports.review_text(result))
