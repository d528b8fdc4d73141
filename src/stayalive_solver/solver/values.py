"""Turns what the methods prove into solutions, with the moves in their stated order."""

from collections.abc import Iterable, Sequence

from ..game.move import MOVE_BITS, Move
from ..game.position import Position
from ..game.results import MoveValue, Outcome, Solution

SCORES = {Outcome.WIN: 1.0, Outcome.DRAW: 0.0, Outcome.LOSS: -1.0}
"""The outcomes that have an exact score."""

_RANKS = {Outcome.WIN: 0, Outcome.DRAW: 1, Outcome.OPEN: 2, Outcome.LOSS: 3}


def outcome_of(player: int, winner: int | None, alive: Sequence[int]) -> Outcome:
    """For a player, given who can force a win and who is in."""
    if winner == player:
        return Outcome.WIN
    if winner is not None or player not in alive:
        return Outcome.LOSS
    return Outcome.DRAW if len(alive) == 2 else Outcome.OPEN


def move_value(position: Position, move: Move, winner: int | None, plies: int | None = None) -> MoveValue:
    return MoveValue(move, outcome_of(position.turn, winner, position.play(move).alive), winner, plies)


def _rank(value: MoveValue) -> tuple[int, float, int]:
    if value.outcome == Outcome.LOSS:
        # A move that puts its maker out at once has no plies, and is the shortest loss of all.
        return _RANKS[value.outcome], -(value.plies or 0), MOVE_BITS[value.move]
    return _RANKS[value.outcome], value.plies or float("inf"), MOVE_BITS[value.move]


def in_order(values: Iterable[MoveValue], best: Move | None = None) -> tuple[MoveValue, ...]:
    return tuple(sorted(values, key=lambda value: (value.move != best, _rank(value))))


def solution_of(
    position: Position,
    winner: int | None,
    line: Sequence[Move],
    values: Iterable[MoveValue],
    plies: int | None = None,
) -> Solution:
    outcome = outcome_of(position.turn, winner, position.alive)
    return Solution(position, outcome, winner, plies, line[0], in_order(values, line[0]), tuple(line))


def finished(position: Position) -> Solution:
    return Solution(position, outcome_of(position.turn, position.winner, position.alive), position.winner, 0)


def cut_short(proved: Solution, cause: Exception) -> Solution:
    """The answer when a position is solved, but not all of its moves as was asked."""
    reason = f"{cause}, with {len(proved.moves)} of {len(proved.position.legal_moves())} moves solved"
    reason += f" (proved so far: {proved.describe()})"
    return Solution(
        proved.position, Outcome.UNKNOWN, None, None, proved.best, proved.moves, proved.line, reason
    )
