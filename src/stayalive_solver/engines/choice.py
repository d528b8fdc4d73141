"""What an engine finds."""

from collections.abc import Sequence
from typing import NamedTuple

from ..game.conversion import Forced
from ..game.solutions import Chances


class Estimate(NamedTuple):
    move: int
    visits: int
    score: float
    chances: Chances = ()


class Choice(NamedTuple):
    """`line` starts with the move. `forced` is given only if it is proved."""

    method: str
    line: Sequence[int]
    score: float = 0.0
    depth: int = 0
    forced: Forced | None = None
    estimates: Sequence[Estimate] = ()
    chances: Chances = ()
