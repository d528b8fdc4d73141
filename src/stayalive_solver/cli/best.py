"""stayalive best"""

from typing import TYPE_CHECKING, Any

import click

from ..game.board import Board
from ..runtime.limits import ENGINES, MOVE_SECONDS
from . import options
from .output import note_missing_locks, progress_bar, say, say_board, say_json

if TYPE_CHECKING:
    from ..game.looks import Looks


@click.command("best", cls=options.TakesPosition)
@options.position
@options.board_or_looks_and_rules
@click.option("--engine", default="auto", show_default=True, metavar="NAME", help=", ".join(ENGINES) + ".")
@options.seconds(f"The time to think: {MOVE_SECONDS:g} by default.")
@options.nodes
@options.seed("Seeds the engine's choices.")
@options.store_to_read
@options.as_json
def command(
    words: tuple[str, ...], board: "Board | Looks | None", rules: str | None, as_json: bool, **settings: Any
) -> None:
    """A strong move in any position or blind game, within a budget. POSITION may name a saved record."""
    position, text = options.read_situation(words, board, rules)
    from ..solver.api import best_move
    from ..views import reports

    with progress_bar() as progress:
        found = best_move(position, progress=progress, **settings)
    if as_json:
        say_json(found.to_dict())
    else:
        say_board(position, text)
        note_missing_locks(position, text)
        say("\n" + reports.best_move_text(found))
