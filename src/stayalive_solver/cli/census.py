"""stayalive census"""

import itertools
from pathlib import Path
from typing import Any

import click

from ..errors import quoted
from ..notation.files import as_path
from ..runtime.limits import SOLVE_SECONDS
from . import options
from .output import DONE, LIMIT_REACHED, ctrl_c_stops, progress_bar, report, reporting_finished_work, warn


@click.command("census")
@options.board_to_deal_and_rules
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
        options.warn_of_suffix(out, "JSON Lines", (".csv", ".jsonl", ".ndjson", ".json", ".txt"))
    from ..study.censuses import census
    from ..views import reports

    as_text: Any = reports.placed_census_text if settings["placed"] else reports.census_text
    with ctrl_c_stops() as stop:
        with reporting_finished_work(as_text, as_json), progress_bar() as progress:
            result = census(rules=rules or "standard", progress=progress, stop=stop, **settings)
        is_cut_short = result.counts["unknown"] > 0
        try:
            if out is not None and (result.rows or not is_cut_short):
                result.save(_spare_path(out) if is_cut_short else out)
        finally:
            report(as_text(result), result.to_dict(), as_json, stop)
    return LIMIT_REACHED if is_cut_short else DONE


def _spare_path(out: str) -> Path:
    """Where the rows of a run that was cut short go: never over a file that may be complete."""
    wanted = path = as_path(out)
    for copy in itertools.count(1):
        if not (path.is_file() and path.stat().st_size):
            break
        path = wanted.with_stem(f"{wanted.stem}.partial-{copy}")
    if path != wanted:
        warn(
            f"the run was cut short, so {quoted(out, 200)} is kept: its rows are in {quoted(path.name, 200)}"
        )
    return path
