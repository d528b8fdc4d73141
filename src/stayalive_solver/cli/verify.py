"""stayalive verify"""

from typing import Any

import click

from ..runtime.limits import BOOK_SAMPLE
from . import options
from .output import DONE, LIMIT_REACHED, VERIFICATION_FAILED, ctrl_c_stops, progress_bar, report


@click.command("verify")
@click.argument("file")
@options.seconds("The time limit; by default there is none.")
@options.threads
@options.memory
@click.option("--checkpoint", metavar="FILE", help="Note what is checked in this file, and go on from it.")
@click.option(
    "--sample", type=int, metavar="N", help=f"How many of a book's starts: {BOOK_SAMPLE} by default."
)
@options.seed("Seeds that sample; by default it is new each time.")
@options.cluster
@options.as_json
def command(file: str, as_json: bool, **settings: Any) -> int:
    """Check the proofs in a store, or a sample of a book, without trusting the prover."""
    from ..proof.verification import CHECKED, FAILED
    from ..study.checks import verify
    from ..views import reports

    with ctrl_c_stops() as stop:
        with progress_bar() as progress:
            result = verify(file, progress=progress, stop=stop, **settings)
        report(reports.verification_text(result), result.to_dict(), as_json, stop)
    return {CHECKED: DONE, FAILED: VERIFICATION_FAILED}.get(result.status, LIMIT_REACHED)
