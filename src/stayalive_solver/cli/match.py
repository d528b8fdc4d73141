"""stayalive match"""

from typing import Any

import click

from ..errors import quoted
from ..notation.files import write_text
from ..runtime.limits import MATCH_SECONDS
from . import options
from .output import ctrl_c_stops, progress_bar, report, reporting_finished_work


def _leads(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(",")))
    except ValueError:
        raise click.BadParameter(f"{quoted(text)} is not two leads in Elo, such as 0,20") from None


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
@click.option(
    "--sprt",
    metavar="LOW,HIGH",
    callback=lambda _context, _parameter, text: text and _leads(text),
    help="Stop once the first of two engines is shown to lead by one of these, in Elo.",
)
@click.option("--out", metavar="FILE", help="Write a row for each game, as CSV.")
@click.option("--records", metavar="FOLDER", help="Save each game here as a record.")
@options.as_json
def command(
    engines: tuple[str, ...],
    rules: str | None,
    starts: str | None,
    out: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Play engines against each other, one for each seat.

    An engine is auto, alphabeta, mcts, random, or your own module:function.
    Each start is played from every seat.
    """
    from ..study.matches import match
    from ..views import reports

    if starts is not None:
        settings["starts"] = options.read_positions(
            options.note_input("the file of starts", starts), settings["board"], rules
        )
    players = list(map(options.player_named, engines))
    if out is not None:
        options.check_output(out)
        options.warn_of_suffix(out, "CSV", (".csv", ".txt"))
    with ctrl_c_stops() as stop:
        with reporting_finished_work(reports.match_text, as_json), progress_bar() as progress:
            result = match(players, rules=rules or "standard", progress=progress, stop=stop, **settings)
        report(reports.match_text(result), result.to_dict(), as_json, stop)
        if out is not None:
            write_text(out, result.to_csv())
