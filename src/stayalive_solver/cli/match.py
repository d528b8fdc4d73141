"""stayalive match"""

from typing import Any

import click

from ..runtime.limits import MATCH_SECONDS
from . import options
from .output import ctrl_c_stops, progress_bar, report, reporting_finished_work


@click.command("match")
@click.argument("engines", nargs=-1, metavar="ENGINE ENGINE [ENGINE [ENGINE]]")
@options.board_to_deal_and_rules
@options.marbles
@options.placed
@options.hidden
@click.option(
    "--games", type=int, default=20, show_default=True, metavar="N", help="Rounded up to fill every seat."
)
@click.option("--starts", metavar="FILE", help="Play these positions, one a line, in place of random ones.")
@options.for_each_engine("--seconds", float, "S", f"The time for each move: {MATCH_SECONDS:g} by default.")
@options.for_each_engine("--nodes", int, "N", "A budget of nodes in place of time, for repeatable moves.")
@options.seed("Seeds the starts and the engines.", default=0)
@options.ply_cap
@options.workers
@options.memory
@click.option("--records", metavar="FOLDER", help="Save each game here as a record.")
@options.as_json
def command(
    engines: tuple[str, ...], rules: str | None, starts: str | None, as_json: bool, **settings: Any
) -> None:
    """Play engines against each other, one for each seat.

    The engines are auto, alphabeta, mcts and random. Each start is played from every seat.
    """
    from ..study.matches import match
    from ..views import reports

    if starts is not None:
        settings["starts"] = options.read_positions(
            options.note_input("the file of starts", starts), settings["board"], rules
        )
    with ctrl_c_stops() as stop:
        with reporting_finished_work(reports.match_text, as_json), progress_bar() as progress:
            result = match(list(engines), rules=rules or "standard", progress=progress, stop=stop, **settings)
        report(reports.match_text(result), result.to_dict(), as_json, stop)
