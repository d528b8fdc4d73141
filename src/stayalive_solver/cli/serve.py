"""stayalive serve"""

from functools import partial
from typing import Any

import click

from ..errors import StayAliveError, missing_extra
from . import options


@click.command("serve")
@options.board_to_deal_and_rules
@click.option("--port", type=int, default=8000, show_default=True, metavar="N", help="0 picks a free one.")
@click.option("--host", metavar="ADDRESS", help="Where to listen: 127.0.0.1, or with --phone every address.")
@click.option("--sets", metavar="FOLDER", help="Keep your sets here, and not in your data folder.")
@click.option("--phone", is_flag=True, help="Let a phone in the same network in, by a QR code with a key.")
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@options.memory
@options.store_to_read
def command(no_open: bool, **settings: Any) -> None:
    """Open the analysis board in a browser."""
    try:
        from ..web.server import serve

    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in (
            "platformdirs",
            "psutil",
            "segno",
            "starlette",
            "uvicorn",
        ):
            raise
        raise StayAliveError(missing_extra("web", "the analysis board")) from None

    serve(opens=not no_open, announce=partial(click.echo, color=True), **settings)
