"""stayalive show"""

from functools import partial
from typing import TYPE_CHECKING

import click

from ..errors import StayAliveError
from ..game.board import Board
from ..game.files import write_text
from . import options
from .output import note_missing_locks, progress_bar, say_board, say_json

if TYPE_CHECKING:
    from ..game.looks import Looks

VALUES_SECONDS = 10.0


@click.command("show", cls=options.TakesPosition)
@options.position
@options.board_or_looks_and_rules
@click.option("--svg", metavar="FILE", help="Write a picture to this file. - is standard output.")
@click.option("--values", is_flag=True, help="In the picture, give each move's value.")
@options.seconds(f"The time for --values: {VALUES_SECONDS:g} by default.")
@click.option("--move", metavar="MOVE", help="In the picture, mark the marbles that this move would drop.")
@click.option("--patterns", is_flag=True, help="In the picture, show the strips under the grid.")
@options.as_json
def command(
    words: tuple[str, ...],
    board: "Board | Looks | None",
    rules: str | None,
    svg: str | None,
    values: bool,
    seconds: float | None,
    move: str | None,
    patterns: bool,
    as_json: bool,
) -> None:
    """Draw a position, in the terminal or as SVG."""
    if svg is None and (values or move or patterns):
        raise StayAliveError("--values, --move and --patterns add to a picture, so they need --svg FILE")
    position = options.read_position_or_blind_game(words, board, rules)
    if svg is not None:
        from ..game.position import as_position
        from ..study.analysis import analyse
        from ..views.svg import render_svg

        if move is not None:
            render_svg(position, move=move)  # An illegal move is refused now, and not after the analysis.
        if svg != "-":
            options.check_output(svg)
        draw = partial(render_svg, position, move=move, patterns=patterns)
        if values:
            with progress_bar() as progress:
                analysis = analyse(
                    as_position(position),
                    seconds=VALUES_SECONDS if seconds is None else seconds,
                    progress=progress,
                )
            draw = partial(draw, values=analysis.values, caption=analysis.describe())
        if svg == "-":
            click.echo(draw().encode())  # XML is UTF-8, whatever the terminal is
            return
        write_text(svg, draw() + "\n")
    if as_json:
        say_json(position.to_dict())
    elif svg is None:
        say_board(position)
        note_missing_locks(position)
