"""stayalive verify"""

from typing import Any

import click

from . import options
from .output import DONE, LIMIT_REACHED, VERIFICATION_FAILED, progress_bar, say, say_json


@click.command("verify")
@click.argument("file")
@options.seconds("The time limit; by default there is none.")
@options.threads
@options.memory
@options.as_json
def command(file: str, as_json: bool, **settings: Any) -> int:
    """Check the proofs in a store, without trusting the prover."""
    from ..study.verification import CHECKED, FAILED, verify
    from ..views import documents, reports

    with progress_bar() as progress:
        result = verify(file, progress=progress, **settings)
    if as_json:
        say_json(documents.verification_document(result))
    else:
        say(reports.verification_text(result))
    return {CHECKED: DONE, FAILED: VERIFICATION_FAILED}.get(result.status, LIMIT_REACHED)
