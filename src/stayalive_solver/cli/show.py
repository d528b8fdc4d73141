"""stayalive show"""

from functools import partial
from typing import TYPE_CHECKING

import click

from ..errors import StayAliveError
from ..game.board import Board
from ..notation.files import write_text
from ..notation.text import counted
from ..runtime.limits import SOLVE_SECONDS
from . import options
from .output import DONE, LIMIT_REACHED, note_missing_locks, progress_bar, say, say_board, say_json, warn

if TYPE_CHECKING:
    from ..game.looks import Looks

VALUES_SECONDS = 10.0


@click.command("show", cls=options.TakesPosition)
@options.position
@options.board_or_looks_and_rules
@click.option("--svg", metavar="FILE", help="Write a picture to this file. - is standard output.")
@click.option("--values", is_flag=True, help="In the picture, give each move's value.")
@click.option("--all-moves", is_flag=True, help="As --values, but wait until every move is proved.")
@options.seconds(
    f"The time for --values: {VALUES_SECONDS:g} by default, and {SOLVE_SECONDS:g} with --all-moves."
)
@click.option("--move", metavar="MOVE", help="In the picture, mark the marbles that this move would drop.")
@click.option("--patterns", is_flag=True, help="In the picture, show the strips under the grid.")
@click.option("--fortresses", is_flag=True, help="Name or mark the cells with a fortress's pattern.")
@options.as_json
def command(
    words: tuple[str, ...],
    board: "Board | Looks | None",
    rules: str | None,
    svg: str | None,
    values: bool,
    all_moves: bool,
    seconds: float | None,
    move: str | None,
    patterns: bool,
    fortresses: bool,
    as_json: bool,
) -> int:
    """Draw a position, in the terminal or as SVG. POSITION may name a saved record."""
    values, status = values or all_moves, DONE
    if svg is None and (values or move or patterns):
        raise StayAliveError("--values, --all-moves, --move and --patterns add to a picture: give --svg FILE")
    position, text = options.read_situation(words, board, rules)
    if svg is not None:
        from ..game.position import exact_position
        from ..study.analysis import analyse
        from ..views.svg import render_svg

        if move is not None:
            render_svg(position, move=move)  # An illegal move is refused now, and not after the analysis.
        if svg != "-":
            options.check_output(svg)
            options.warn_of_suffix(svg, "SVG", (".svg", ".xml"))
        draw = partial(render_svg, position, move=move, patterns=patterns, fortresses=fortresses)
        if values:
            if seconds is None:
                seconds = SOLVE_SECONDS if all_moves else VALUES_SECONDS
            with progress_bar() as progress:
                analysis = analyse(position, seconds=seconds, progress=progress)
            if analysis.estimates:
                left = counted(len(analysis.estimates), "move")
                cause = (
                    f"the time limit of {seconds:g} s left"
                    if exact_position(position)
                    else "unknown holes leave"
                )
                warn(f"{cause} {left} unproved, so the picture has estimates")
                status = LIMIT_REACHED if all_moves else DONE
            draw = partial(draw, values=analysis.values, caption=analysis.describe())
        if svg == "-":
            click.echo(draw().encode())  # XML is UTF-8, whatever the terminal is
            return status
        write_text(svg, draw() + "\n")
    if as_json:
        say_json(position.to_dict())
    elif svg is None:
        say_board(position, text)
        note_missing_locks(position)
        if fortresses:
            from ..views.terminal import fortresses_line

            say(fortresses_line(position))
    return status
