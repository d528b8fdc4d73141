"""stayalive census"""

from typing import Any

import click

from ..runtime.limits import SOLVE_SECONDS
from . import options
from .output import DONE, LIMIT_REACHED, ctrl_c_stops, progress_bar, report


@click.command("census")
@options.board_and_rules
@options.players
@options.marbles
@click.option(
    "--sample", type=int, metavar="N", help="Solve this many starts, drawn at random, in place of all."
)
@options.seed("Seeds the sample.", default=0)
@options.all_moves
@click.option(
    "--placed", is_flag=True, help="Count the positions just after the placing, in place of the empty boards."
)
@click.option(
    "--out", metavar="FILE", help="Write a row for each start: CSV if it ends in .csv, else JSON Lines."
)
@options.seconds(f"The time limit for each start: {SOLVE_SECONDS:g} by default, or inf.")
@options.memory
@options.workers
@options.store
@click.option(
    "--book", metavar="FILE", help="Keep each start's outcome and best move in this file, and resume from it."
)
@options.cluster
@options.as_json
def command(rules: str | None, out: str | None, as_json: bool, **settings: Any) -> int:
    """Solve every start of a board, or a sample."""
    if settings["book"] is not None:
        options.check_output(settings["book"])
        options.note_input("the book", settings["book"])
    if out is not None:
        options.check_output(out)
    from ..study.censuses import census
    from ..views import reports

    with ctrl_c_stops() as stop, progress_bar() as progress:
        result = census(rules=rules or "standard", progress=progress, stop=stop, **settings)
    if out is not None and (result.rows or not stop.is_set()):
        result.save(out)
    report(
        (reports.placed_census_text if settings["placed"] else reports.census_text)(result),
        result.to_dict(),
        as_json,
        stop,
    )
    return LIMIT_REACHED if result.counts["unknown"] else DONE
