"""Results go to standard output. Progress and errors go to standard error."""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from ..errors import StayAliveError

if TYPE_CHECKING:
    from ..game.situation import Situation
    from ..runtime.control import Progress, Reporter

DONE, VERIFICATION_FAILED, BAD_INPUT, LIMIT_REACHED = range(4)
INTERRUPTED, CLOSED_PIPE = 130, 141

_QUIET_SECONDS = 0.4


def say(text: str = "") -> None:
    click.echo(text)


def say_json(document: dict[str, Any]) -> None:
    click.echo(json.dumps(document))


def board_text(position: "Situation", header: bool = True) -> str:
    from ..views.terminal import render_text

    return render_text(position, colour=_shows_colour(), header=header)


def _shows_colour() -> bool:
    if sys.platform == "win32" and sys.stdout and sys.stdout.isatty():
        from rich.console import detect_legacy_windows

        if detect_legacy_windows():  # Such a console would print the escape codes.
            return False
    return not os.environ.get("NO_COLOR")


def say_board(position: "Situation", text: str = "") -> None:
    """Whoever has marked the open cells in `text` need not be told to."""
    from ..notation.reader import read
    from ..views.captions import OWN_TOY

    board = board_text(position)
    say(board.replace(f"{OWN_TOY}\n", "") if text and read(text).marks_open_cells else board)


def note_missing_locks(position: "Situation", text: str | None = None) -> None:
    from ..notation.reader import read
    from ..views.captions import lock_note

    if note := lock_note(position, text is None or "last" in read(text).words):
        say(note)


def warn(message: str) -> None:
    click.echo(f"warning: {message}", err=True)


def complain(message: str) -> None:
    click.echo(f"error: {message}", err=True)


@contextmanager
def progress_bar() -> Iterator["Reporter | None"]:
    """On a terminal, a bar that appears once the work has taken a moment."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    with ExitStack() as stack:
        bars: list[Any] = []

        def show(progress: "Progress") -> None:
            if progress.seconds < _QUIET_SECONDS:
                return
            if not bars:
                bars.append(stack.enter_context(_new_bar()))
            done = f"{progress.done:,}" + (f" of {progress.total:,}" if progress.total else "")
            words = f"{done} {progress.stage}, {progress.seconds:.0f} s"
            bars[0].tasks[0].total = progress.total
            bars[0].update(
                0,
                completed=progress.done,
                description="compiling" if progress.stage == "compiling" else words,
            )

        yield show


@contextmanager
def ctrl_c_stops() -> Iterator[threading.Event]:
    """The first Ctrl-C sets a stop event, so that finished work is reported. A second one ends the run.

    After the first, the block ends as Ctrl-C does.
    """
    stop = threading.Event()

    def on_ctrl_c(*_: object) -> None:
        signal.signal(signal.SIGINT, previous)
        stop.set()

    previous = signal.getsignal(signal.SIGINT)
    if previous is signal.default_int_handler and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        yield stop
    finally:
        if signal.getsignal(signal.SIGINT) is on_ctrl_c:
            signal.signal(signal.SIGINT, previous)
    if stop.is_set():
        raise KeyboardInterrupt


def report(text: str, document: dict[str, Any], as_json: bool, stop: threading.Event) -> None:
    """Print the result of work that Ctrl-C may have cut short."""
    if as_json:
        say_json(document | ({"partial": True} if stop.is_set() else {}))
    else:
        say(text + "\n\nThis is a partial result: the run was interrupted." * stop.is_set())


@contextmanager
def reporting_finished_work(as_text: Callable[[Any], str], as_json: bool) -> Iterator[None]:
    """If an error such as a full disk ends a long run, print what it had finished before the error."""
    try:
        yield
    except StayAliveError as error:
        if error._finished is not None and as_json:
            say_json(error._finished.to_dict() | {"partial": True})
        elif error._finished is not None:
            say(as_text(error._finished))
        raise


def _new_bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    bar = Progress(
        BarColumn(), TextColumn("{task.description}"), console=Console(stderr=True), transient=True
    )
    bar.add_task("", total=None)
    return bar
