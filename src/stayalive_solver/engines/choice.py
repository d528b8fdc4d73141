"""What an engine finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..game.blind import BlindGame
from ..game.blind_explanations import explanation_of, risks_document
from ..game.move import Move
from ..game.position import Position
from ..game.result import Result
from ..game.situation import Document
from ..game.solutions import Chances, MoveEstimate, Outcome, describe_chances, safe_players
from ..game.verdicts import Forced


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


@dataclass(frozen=True)
class BestMove(Result):
    """An engine's choice. `outcome` is UNKNOWN unless `proved`. `score` is the mover's, from -1 to 1."""

    position: Position | BlindGame
    move: Move
    proved: bool
    outcome: Outcome
    score: float
    depth: int
    nodes: int
    line: tuple[Move, ...]
    engine: str
    method: str
    """What found the move: `exact`, `book`, `alphabeta`, `mcts`, `expectimax`, `random` or `function`."""
    moves: tuple[MoveEstimate, ...] = ()
    seconds: float = field(default=0.0, compare=False)
    chances: Chances = ()
    """After the move."""

    @property
    def cannot_lose(self) -> tuple[int, ...]:
        """The players for whom that is proved, if this move is made."""
        return safe_players(self.position, self.outcome, self.move)

    def describe(self) -> str:
        """Such as "r1+ (proved: win)" or "r1+ (an estimate, with chances 62% / 38%)"."""
        chances = f", with chances {describe_chances(self.chances)}" if self.chances else ""
        return (
            f"{self.move} (proved: {self.outcome})" if self.proved else f"{self.move} (an estimate{chances})"
        )

    def _document(self) -> Document:
        position, about = self.position, self.position._about()
        about["cannot_lose"] = self.cannot_lose
        about["risks"] = risks_document(position, self.move)
        explanation = explanation_of(position, self.move).describe()
        return about | vars(self) | {"position": about["position"], "explanation": explanation}
