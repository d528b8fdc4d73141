"""Every error that input can cause."""

from collections.abc import Sequence
from typing import Any


class StayAliveError(ValueError):
    """The base of this package's errors. The message is one line that names the cause."""

    _argument: str | None = None  # Inside the package: the argument of `Position.build` that is at fault.
    _finished: Any = None  # Inside the package: the result of the work that was done before the error.


class NotationError(StayAliveError):
    """Text or a file that cannot be read."""


class ImpossiblePositionError(StayAliveError):
    """A position that reads well but breaks the rules."""


class IllegalMoveError(StayAliveError):
    """A move that the rules forbid here."""


class BoardError(StayAliveError):
    """An unknown or ill-formed board."""


class StoreError(StayAliveError):
    """A proof store that cannot be read or written."""


class LimitError(StayAliveError):
    """A limit or a stop event ended a call that has no partial answer to give."""


class OutOfTime(LimitError):
    """This and the next three are private. They record why work stopped."""


class OutOfMemory(LimitError):
    pass


class OutOfNodes(LimitError):
    pass


class Stopped(LimitError):
    pass


def quoted(value: object, longest: int = 40) -> str:
    """A piece of input, cut short and made safe for a one-line message."""
    if isinstance(value, int) and abs(value) >= 10**longest:
        return "a huge number"
    text = value if isinstance(value, str) else repr(value)
    text = text if len(text) <= longest else text[: longest - 3] + "..."
    return repr(text) if isinstance(value, str) else " ".join(text.split())


def missing_extra(extra: str, purpose: str) -> str:
    return f"{purpose} needs the extra '{extra}': in the project's folder, run pip install \".[{extra}]\""


Sighting = tuple[Any, tuple[int, int]]
"""A look, by its notches, and a cell in it. One of the nine looks is named (row notch, column notch)."""


class ContradictionError(BoardError):
    """Looks that no board could give.

    Each of `conflicts` is three sightings: a cell seen closed, and two seen open that imply it is open.
    """

    def __init__(self, message: str, conflicts: Sequence[tuple[Sighting, ...]] = ()) -> None:
        super().__init__(message)
        self.conflicts = tuple(conflicts)
