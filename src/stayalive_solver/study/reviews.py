"""Marks the moves of a game that threw value away."""

import threading
from dataclasses import dataclass, field

from ..errors import StayAliveError, quoted
from ..game.files import FilePath
from ..game.move import Move
from ..game.position import Position
from ..game.record import Game
from ..game.results import SCORES, Outcome, outcome_of
from ..runtime import limits
from ..runtime.control import Control
from ..runtime.progress import Reporter
from ..solver.api import Solver, as_solver
from .analysis import Analysis, analyse

ESTIMATED_MISTAKE = 0.5
"""How far a score must fall to count as a mistake where nothing is proved."""

_WORTH = SCORES | {Outcome.OPEN: 0.0}


@dataclass(frozen=True)
class Value:
    """For the player who makes the move. With an UNKNOWN outcome, `score` is an estimate from -1 to 1."""

    outcome: Outcome
    score: float
    plies: int | None = None

    @property
    def proved(self) -> bool:
        return self.outcome != Outcome.UNKNOWN

    def describe(self) -> str:
        """Such as "win in 7", "draw" or "about +0.25"."""
        if not self.proved:
            return f"about {self.score:+.2f}"
        return str(self.outcome) + (f" in {self.plies}" if self.plies else "")


@dataclass(frozen=True)
class ReviewedMove:
    """`better` is given for a mistake, and for a slower win or a quicker loss than was there."""

    number: int
    player: int
    move: Move
    before: Value
    after: Value
    is_mistake: bool
    better: Move | None

    @property
    def proved(self) -> bool:
        return self.before.proved and self.after.proved

    def describe(self) -> str:
        """The verdict in words, or "" for a move that needs none."""
        if self.better is None:
            return ""
        if not self.is_mistake:
            return (
                f"{self.better} {'wins sooner' if self.before.outcome == Outcome.WIN else 'holds out longer'}"
            )
        if not self.proved:
            return f"looks like a mistake (estimate): {self.better} looks better"
        lost = {Outcome.WIN: "a win", Outcome.DRAW: "a draw"}.get(self.before.outcome, "an open game")
        return f"throws away {lost}: {self.better} keeps it"


@dataclass(frozen=True)
class Review:
    game: Game
    moves: tuple[ReviewedMove, ...]
    seconds: float = field(default=0.0, compare=False)

    @property
    def deciding(self) -> ReviewedMove | None:
        """The last mistake: after it, nobody changed the game's value again."""
        return next((move for move in reversed(self.moves) if move.is_mistake), None)

    def describe(self) -> str:
        """What decided the game."""
        deciding = self.deciding
        certain = all(move.proved for move in self.moves[deciding.number - 1 if deciding else 0 :])
        if deciding is None:
            return "no move changed the game's value" if certain else "no mistake was found (estimate)"
        what = "decided the game" if self.game.end.is_over else "was the last mistake so far"
        return f"move {deciding.number}, {deciding.move} by player {deciding.player}, {what}" + (
            "" if certain else " (estimate)"
        )


def _proved(outcome: Outcome, plies: int | None) -> Value:
    return Value(outcome, _WORTH[outcome], plies)


def _after(move: Move, here: Analysis, there: Analysis) -> Value:
    """The move's value, from what is known of the position before it or of the one that it reaches."""
    player, reply = here.solution.position.turn, there.solution
    for value in here.solution.moves:
        if value.move == move:
            return _proved(value.outcome, value.plies)
    if reply.outcome != Outcome.UNKNOWN or player not in reply.position.alive:
        plies = None if reply.plies is None else reply.plies + 1
        return _proved(outcome_of(player, reply.winner, reply.position.alive), plies)
    scores = [estimate.score for estimate in here.estimates if estimate.move == move]
    return Value(
        Outcome.UNKNOWN, scores[0] if scores else -there.score if len(reply.position.alive) == 2 else 0.0
    )


def _value_lost(move: Move, here: Analysis, before: Value, after: Value) -> float:
    if before.outcome == Outcome.OPEN:
        # Every move may lose, so the measure is the best move, not the position.
        return _WORTH[here.solution.moves[0].outcome] - after.score
    if before.proved:
        return before.score - after.score
    # A proved loss says nothing of the other moves, so estimates are only held against estimates.
    return before.score - next((guess.score for guess in here.estimates if guess.move == move), after.score)


def _judge(number: int, move: Move, here: Analysis, there: Analysis) -> ReviewedMove:
    solution, after = here.solution, _after(move, here, there)
    if solution.outcome != Outcome.UNKNOWN:
        before = _proved(solution.outcome, solution.plies)
    else:
        before = (
            _proved(Outcome.WIN, None) if after.outcome == Outcome.WIN else Value(Outcome.UNKNOWN, here.score)
        )
    is_mistake = move != solution.best and _value_lost(move, here, before, after) >= ESTIMATED_MISTAKE
    is_slower = (
        before.outcome == after.outcome and None not in (before.plies, after.plies) and before != after
    )
    better = solution.best if is_mistake or (is_slower and move != solution.best) else None
    return ReviewedMove(number, solution.position.turn, move, before, after, is_mistake, better)


def review(
    game: Game | str,
    *,
    seconds: float | None = None,
    store: FilePath | None = None,
    solver: Solver | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Review:
    """Judge each move, in up to `seconds` (1 by default) for each. Raises LimitError if stopped.

    `store` is read as an opening book. A `solver` lends its tables, its limits and its own book instead.
    """
    game = Game.parse(game) if isinstance(game, str) else game
    if not isinstance(game, Game):
        raise StayAliveError(f"expected a Game or its record, not {quoted(game)}")
    seconds, solver = limits.check_seconds(seconds, limits.MOVE_SECONDS), as_solver(solver, store)
    control = Control(stop=stop, progress=progress)
    # From the end back, so that each position adds to the tables and proofs of those after it.
    positions, analyses = (
        dict.fromkeys(reversed(game.positions) if game.moves else ()),
        dict[Position, Analysis](),
    )
    for position in positions:
        control.meter.count("positions", len(analyses), len(positions))
        control.meter.report()
        analyses[position] = analyse(position, seconds=seconds, all_moves=False, solver=solver, stop=stop)
        control.stop.poll()
        control.check()
    steps = enumerate(zip(game.moves, game.positions, game.positions[1:], strict=False), 1)
    moves = tuple(
        _judge(number, move, analyses[here], analyses[there]) for number, (move, here, there) in steps
    )
    return Review(game, moves, control.clock.elapsed)
