"""The `stayalive` command. Each command imports the library only when it runs, so `--help` is instant."""

import contextlib
import errno
import logging
import os
import sys

import click

from .. import __version__
from ..errors import LimitError, StayAliveError
from ..notation.files import cause_of
from ..notation.text import printable
from . import best, census, match, new, play, review, serve, show, solve, verify
from .output import BAD_INPUT, CLOSED_PIPE, INTERRUPTED, LIMIT_REACHED, complain


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="stayalive")
def stayalive() -> None:
    """Solve and play the marble game Stay Alive.

    \b
    A position is one quoted argument:
      stayalive solve ".11/..2/2.. 132/211 1"
    To set one up by clicking instead:
      stayalive serve

    Exit status: 0 done, 1 a verification failed, 2 bad input, 3 a limit came first, 130 interrupted.
    """


for _module in (solve, best, new, show, play, review, match, census, verify, serve):
    stayalive.add_command(_module.command)


def _run(arguments: list[str]) -> int:
    try:
        with stayalive.make_context("stayalive", arguments or ["--help"]) as context:
            return stayalive.invoke(context) or 0
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        complain(printable(" ".join(error.format_message().split())))
    except LimitError as error:
        complain(str(error))
        return LIMIT_REACHED
    except StayAliveError as error:
        complain(str(error))
    return BAD_INPUT


def _leave_at_once(status: int) -> None:
    """An orderly exit would wait for other threads, or write to the closed pipe again."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)


def _is_closed_pipe(error: Exception) -> bool:
    """Windows reports one as an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (is_invalid and sys.platform == "win32")


def main() -> None:
    logger = logging.getLogger("stayalive_solver")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler())
    logger.propagate = False
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # a board's name may not fit the terminal's encoding
    try:
        sys.exit(_run(sys.argv[1:]))
    except KeyboardInterrupt:
        _leave_at_once(INTERRUPTED)
    except (OSError, MemoryError, ImportError) as error:  # under a tight limit, even a library may not load
        if _is_closed_pipe(error):
            _leave_at_once(CLOSED_PIPE)
        complain(f"cannot go on: {printable(' '.join(cause_of(error).split())[:300]) or 'out of memory'}")
        _leave_at_once(BAD_INPUT)
