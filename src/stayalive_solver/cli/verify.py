"""stayalive verify"""

from typing import Any

import click

from . import options
from .output import DONE, LIMIT_REACHED, VERIFICATION_FAILED, ctrl_c_stops, progress_bar, report


@click.command("verify")
@click.argument("file")
@options.seconds("The time limit; by default there is none.")
@options.threads
@options.memory
@click.option("--checkpoint", metavar="FILE", help="Note what is checked in this file, and go on from it.")
@options.cluster
@options.as_json
def command(file: str, as_json: bool, **settings: Any) -> int:
    """Check the proofs in a store, without trusting the prover."""
    from ..proof.verification import CHECKED, FAILED, verify
    from ..views import reports

    with ctrl_c_stops() as stop, progress_bar() as progress:
        result = verify(file, progress=progress, stop=stop, **settings)
    report(reports.verification_text(result), result.to_dict(), as_json, stop)
    return {CHECKED: DONE, FAILED: VERIFICATION_FAILED}.get(result.status, LIMIT_REACHED)
