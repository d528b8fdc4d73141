"""Explains a move with the help of proofs: whether it is a mistake, and which reply shows that."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..game.board import move_on
from ..game.explanations import Explanation, facts_about
from ..game.move import Move
from ..game.position import Position, as_position
from ..game.solutions import WORTH, MoveValue, Outcome, Solution, outcome_of
from ..runtime import limits
from ..runtime.control import Clock
from ..solver.api import Solver, as_solver

_LEAST_SECONDS = 1e-3


def _keeps_value(solution: Solution) -> bool:
    """Whether its best move is proved to keep a value. In an open game, every move may lose."""
    return any(value.move == solution.best and value.outcome != Outcome.LOSS for value in solution.moves)


def _throws_away(before: Solution, after: Solution) -> bool:
    """Whether the move between these two is proved to lose value that another move keeps."""
    if Outcome.UNKNOWN in (before.outcome, after.outcome) or not _keeps_value(before):
        return False
    return WORTH[outcome_of(before.position.turn, after.winner, after.position.alive)] < WORTH[before.outcome]


def punishment(before: Solution, after: Solution) -> Move | None:
    """The best reply to such a move. There is none if its maker is lost, or the mover is out or goes on."""
    mover, reached = before.position.turn, after.position
    is_punished = after.outcome != Outcome.LOSS and mover in reached.alive and mover != reached.turn
    return after.best if is_punished and _throws_away(before, after) else None


def as_mistake(
    facts: Explanation, better: Move | None, solver: Solver, seconds: float, **watchers: Any
) -> Explanation:
    """Add the better move, and within `seconds` its answer to the reply that punishes this one."""
    if better is None:
        return facts
    reply, instead, answer = facts.punished_by, facts.position.play(better), None
    if reply in instead.legal_moves() and seconds > _LEAST_SECONDS:
        reached = instead.play(reply)
        is_own_turn = reached.turn == facts.position.turn
        found = solver.solve(reached, seconds=seconds, **watchers) if is_own_turn else None
        answer = found.best if found and found.outcome != Outcome.UNKNOWN else None
    return replace(facts, better=better, answer=answer)


def explain_values(
    solution: Solution, moves: Iterable[Move], solver: Solver, seconds: float
) -> list[Explanation]:
    """Within `seconds` in all, it finds the reply to each move that the solution shows to be a mistake."""
    position, clock, explained = solution.position, Clock(seconds), []
    values: dict[Move, MoveValue] = {value.move: value for value in solution.moves}
    for move in moves:
        reply, value = None, values.get(move)
        is_mistake = value is not None and WORTH[value.outcome] < WORTH.get(solution.outcome, -1)
        if is_mistake and clock.remaining > _LEAST_SECONDS:
            reply = punishment(solution, solver.solve(position.play(move), seconds=clock.remaining))
        facts = facts_about(position, move, reply)
        explained.append(as_mistake(facts, solution.best if reply else None, solver, clock.remaining))
    return explained


def explain(
    position: Position | str,
    move: Move | str | int,
    *,
    seconds: float | None = None,
    solver: Solver | None = None,
) -> Explanation:
    """What a move does. It takes up to `seconds` (1 by default) to find out whether a reply punishes it."""
    position, solver = as_position(position), as_solver(solver)
    reached, clock = position.play(move), Clock(limits.check_seconds(seconds, limits.MOVE_SECONDS))
    before = solver.solve(position, seconds=0.7 * clock.limit)
    after = solver.solve(reached, seconds=max(_LEAST_SECONDS, min(clock.limit, clock.remaining)))
    facts = facts_about(position, move_on(position.board, move)[0], punishment(before, after))
    return as_mistake(facts, before.best if _throws_away(before, after) else None, solver, clock.remaining)
