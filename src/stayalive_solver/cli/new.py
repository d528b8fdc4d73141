"""stayalive new"""

from typing import Any

import click

from . import options
from .output import say, say_json


@click.command("new")
@options.board_to_deal_and_rules
@options.players
@options.marbles
@options.notches
@options.seed("Seeds the sliders and the placing.")
@options.placed
@options.as_json
def command(rules: str | None, as_json: bool, **settings: Any) -> None:
    """Print a start, ready to pass to another command."""
    from ..game.position import Position

    position = Position.new(rules=rules or "standard", **settings)
    if as_json:
        say_json(position.to_dict())
    else:
        say(str(position))
