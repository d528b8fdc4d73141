"""What solving and searching return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ..notation.text import counted
from .explanations import facts_about, holds_a_fortress
from .move import MOVE_BITS, Move
from .position import Position
from .result import Result
from .situation import Document, Situation

Chances = tuple[float, ...]
"""Each player's expected share of the point. docs/engines.md states the model of play behind it."""


def percent(chance: float) -> str:
    """Only what is certain reads as 0% or 100%."""
    return f"{chance if chance in (0, 1) else min(0.99, max(0.01, chance)):.0%}"


def describe_chances(chances: Chances) -> str:
    """Such as "49% / 28% / 23%", in the order of the players."""
    return " / ".join(map(percent, chances))


class Outcome(StrEnum):
    """For the player to move, or for the one who makes a move."""

    WIN = "win"
    LOSS = "loss"
    DRAW = "draw"
    OPEN = "open"
    UNKNOWN = "unknown"


SCORES = {Outcome.WIN: 1.0, Outcome.DRAW: 0.0, Outcome.LOSS: -1.0}
"""The outcomes that have an exact score."""

WORTH = SCORES | {Outcome.OPEN: 0.0}
"""A move throws value away if it lowers this."""

_RANKS = {Outcome.WIN: 0, Outcome.DRAW: 1, Outcome.OPEN: 2, Outcome.LOSS: 3}


def outcome_of(player: int, winner: int | None, alive: Sequence[int]) -> Outcome:
    """For a player, given who can force a win and who is in."""
    if winner == player:
        return Outcome.WIN
    if winner is not None or player not in alive:
        return Outcome.LOSS
    return Outcome.DRAW if len(alive) == 2 else Outcome.OPEN


def safe_players(position: Situation, outcome: Outcome, move: Move | None) -> tuple[int, ...]:
    """Those who cannot lose: by the outcome, by a fortress, or by the one that the mover's `move` takes."""
    if not isinstance(position, Position) or len(position.alive) != 2:
        return (position.turn,) * (outcome == Outcome.WIN)
    if outcome in SCORES:
        gain = SCORES[outcome]
        return tuple(each for each in position.alive if (gain if each == position.turn else -gain) >= 0)
    takes_one = move is not None and holds_a_fortress(position.play(move), position.turn)
    return tuple(
        each
        for each in position.alive
        if holds_a_fortress(position, each) or (takes_one and each == position.turn)
    )


def describe_safety(players: tuple[int, ...]) -> str:
    """Such as "player 1 wins or draws", or nothing."""
    return " and ".join(f"player {player} wins or draws" for player in players)


@dataclass(frozen=True)
class MoveValue(Result):
    """A move's exact value for its maker. `plies` includes the move."""

    move: Move
    outcome: Outcome
    winner: int | None = None
    plies: int | None = None
    chances: Chances = field(default=(), compare=False, repr=False)
    """Given only in an analysis."""

    def _document(self) -> Document:
        return _without_empty_lists(self)

    def describe(self) -> str:
        """Such as "wins in 13"."""
        verb = {Outcome.WIN: "wins", Outcome.LOSS: "loses", Outcome.DRAW: "draws"}.get(
            self.outcome, "stays open"
        )
        return verb if self.plies is None else f"{verb} in {self.plies}"

    def __str__(self) -> str:
        return f"{self.move} {self.describe()}"


def sort_key(value: MoveValue) -> tuple[int, float, int]:
    """It sorts the better move first."""
    if value.outcome == Outcome.LOSS:
        # A move that puts its maker out at once has no plies, and is the shortest loss of all.
        return _RANKS[value.outcome], -(value.plies or 0), MOVE_BITS[value.move]
    return _RANKS[value.outcome], value.plies or float("inf"), MOVE_BITS[value.move]


def in_order(values: Iterable[MoveValue], best: Move | None = None) -> tuple[MoveValue, ...]:
    return tuple(sorted(values, key=lambda value: (value.move != best, sort_key(value))))


@dataclass(frozen=True)
class Solution(Result):
    """A position's exact value, unless `outcome` is UNKNOWN: then `reason` names the limit."""

    position: Position
    outcome: Outcome
    winner: int | None = None
    plies: int | None = None
    best: Move | None = None
    moves: tuple[MoveValue, ...] = ()
    line: tuple[Move, ...] = ()
    reason: str | None = None
    seconds: float = field(default=0.0, compare=False)
    plies_between: tuple[int, int | None] | None = None
    """If a limit cut `shortest=True` short: the fewest plies and the most that the win can take.

    The most is None until a bound is proved.
    """
    estimates: tuple["MoveEstimate", ...] = field(default=(), compare=False)
    """If the outcome is unknown: the three moves that look best, with their chances."""
    refuted: tuple[int, int] | None = field(default=None, compare=False)
    """If a placement proof was cut short: how many replies it had refuted, and how many there are."""

    @property
    def cannot_lose(self) -> tuple[int, ...]:
        """The players for whom that is proved. An unknown outcome may have some too."""
        if self.winner:
            return (self.winner,)
        # A limit may have come after the best move was solved, while the others were.
        proved = next((value.outcome for value in self.moves if value.move == self.best), self.outcome)
        return safe_players(self.position, self.outcome if proved == Outcome.LOSS else proved, self.best)

    def describe(self) -> str:
        """Such as "player 1 wins in 13 plies"."""
        if self.position.is_over:
            return f"player {self.winner} has won"
        if self.winner and self.plies_between:
            least, most = self.plies_between
            span = f"{least} plies or more" if most is None else f"{least} to {most} plies"
            span = f"{least} plies" if least == most else span
            return f"player {self.winner} wins in {span}"
        if self.winner:
            length = f" in {counted(self.plies, 'ply', 'plies')}" if self.plies else ""
            return f"player {self.winner} wins{length}"
        if self.outcome == Outcome.UNKNOWN and (safe := self.cannot_lose):
            return f"{describe_safety(safe)}; {self.reason}"
        return {
            Outcome.DRAW: "a draw: neither player can force a win",
            Outcome.OPEN: "open: nobody can force a win",
        }.get(self.outcome, f"unknown: {self.reason}")

    def _document(self) -> Document:
        return self.position._about() | {
            "outcome": self.outcome,
            "winner": self.winner,
            "cannot_lose": self.cannot_lose,
            "plies": self.plies,
            "plies_between": self.plies_between,
            "best": self.best,
            "explanation": self._explanation(),
            "line": self.line,
            "reason": self.reason,
            "seconds": self.seconds,
            "moves": self.moves,
            "estimates": self.estimates,
            "refuted": self.refuted,
        }

    def _explanation(self) -> str | None:
        is_blind = not isinstance(self.position, Position)  # Such a solution is a part of an analysis.
        return None if is_blind or self.best is None else facts_about(self.position, self.best).describe()

    def _repr_svg_(self) -> str:
        from ..views.svg import render_svg

        return render_svg(self.position, values=self.moves, caption=self.describe())


@dataclass(frozen=True)
class MoveEstimate(Result):
    """What a search makes of a move: the effort that it had, its maker's score, and the chances."""

    move: Move
    visits: int
    score: float
    chances: Chances = ()

    def describe(self) -> str:
        """Such as "about 62% / 38%"."""
        return f"about {describe_chances(self.chances or ((1 + self.score) / 2,))}"

    def __str__(self) -> str:
        return f"{self.move} {self.describe()}"

    def _document(self) -> Document:
        return _without_empty_lists(self)


def _without_empty_lists(value: MoveValue | MoveEstimate) -> Document:
    return {key: item for key, item in vars(value).items() if item != ()}
