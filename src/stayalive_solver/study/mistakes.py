"""Explains a move with the help of proofs: whether it is a mistake, and which reply shows that."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, SupportsIndex

from ..game.blind_explanations import explanation_of
from ..game.board import move_on
from ..game.explanations import Explanation, Threat, facts_about
from ..game.move import Move
from ..game.position import Position, exact_position
from ..game.referee import AnyGame, as_situation
from ..game.situation import Situation
from ..game.solutions import WORTH, MoveValue, Outcome, Solution, outcome_of
from ..game.verdicts import solution_of
from ..notation.text import counted
from ..proof.book import from_the_book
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


def _with_plan(facts: Explanation, solver: Solver, seconds: float) -> Explanation:
    """A winning slide that does nothing at once is explained by what it leads to."""
    if facts.move.cell or facts.drops or facts.threatens or seconds <= _LEAST_SECONDS:
        return facts
    mover, position = facts.position.turn, facts.position.play(facts.move)
    for move in solver.solve(position, seconds=seconds).line:
        cells = tuple(cell for cell, owner in position.drops(move).items() if owner != mover)
        if cells and position.turn == mover:
            return replace(facts, prepares=Threat(move, cells))
        position = position.play(move)
    return facts


def _thrown_away(
    before: Position,
    move: Move,
    after: Solution,
    solver: Solver,
    seconds: float,
    stop: threading.Event | None,
) -> str | None:
    """If the move that led to `after` is proved to have thrown value away: what, and what can now be had."""
    mover, reached = before.turn, after.position
    if after.outcome in (Outcome.UNKNOWN, Outcome.LOSS) or reached.is_over or mover == reached.turn:
        return None
    known = from_the_book(before)
    earlier = (
        solution_of(before, known) if known else solver.solve(before, seconds=seconds, plies=False, stop=stop)
    )
    if not _throws_away(earlier, after):
        return None
    lost = {Outcome.WIN: "a win", Outcome.DRAW: "a draw"}.get(earlier.outcome, "an open game")
    win = f"win in {counted(after.plies, 'ply', 'plies')}" if after.plies else "force a win"
    gain = {Outcome.WIN: win, Outcome.DRAW: "hold a draw"}.get(after.outcome, "keep the game open")
    return f"With {move}, player {mover} threw away {lost}. Now player {reached.turn} can {gain}."


def last_mistake_in(
    game: AnyGame,
    solver: Solver,
    seconds: float,
    after: Solution | None = None,
    stop: threading.Event | None = None,
) -> str | None:
    """`after` is the solution of the game's last position, if that is at hand."""
    if not game.moves:
        return None
    before = exact_position(game.positions[-2])
    if before is None:
        return None
    after = after or solver.solve(before.play(game.moves[-1]), seconds=seconds / 2)
    return _thrown_away(before, game.moves[-1], after, solver, seconds / 2, stop)


def explain_values(
    solution: Solution, moves: Iterable[Move], solver: Solver, seconds: float
) -> list[Explanation]:
    """Within `seconds` in all, it finds the reply to each move that the solution shows to be a mistake."""
    position, clock, explained = solution.position, Clock(seconds), []
    if not exact_position(position):
        return [explanation_of(position, move) for move in moves]
    values: dict[Move, MoveValue] = {value.move: value for value in solution.moves}
    for move in moves:
        reply, value = None, values.get(move)
        is_mistake = value is not None and WORTH[value.outcome] < WORTH.get(solution.outcome, -1)
        if is_mistake and clock.remaining > _LEAST_SECONDS:
            reply = punishment(solution, solver.solve(position.play(move), seconds=clock.remaining))
        facts = facts_about(position, move, reply)
        if value and value.outcome == Outcome.WIN:
            facts = _with_plan(facts, solver, clock.remaining)
        explained.append(as_mistake(facts, solution.best if reply else None, solver, clock.remaining))
    return explained


def explain(
    position: Situation | str,
    move: Move | str | SupportsIndex,
    *,
    seconds: float | None = None,
    solver: Solver | None = None,
) -> Explanation:
    """What a move does. It takes up to `seconds` (1 by default) to find out whether a reply punishes it.

    A `solver` lends its tables. An illegal move raises IllegalMoveError.

    >>> explain(".11/..2/2.. 132/211 1", "r1+").move
    Move.parse('r1+')
    """
    given, solver = as_situation(position), as_solver(solver)
    if not (exact := exact_position(given)):
        return explanation_of(given, move_on(given._board, move)[0])
    position = exact
    reached, clock = position.play(move), Clock(limits.check_seconds(seconds, limits.MOVE_SECONDS))
    before = solver.solve(position, seconds=0.7 * clock.limit)
    after = solver.solve(reached, seconds=max(_LEAST_SECONDS, min(clock.limit, clock.remaining)))
    facts = facts_about(position, move_on(position.board, move)[0], punishment(before, after))
    if after.winner == position.turn:
        facts = _with_plan(facts, solver, clock.remaining)
    return as_mistake(facts, before.best if _throws_away(before, after) else None, solver, clock.remaining)
