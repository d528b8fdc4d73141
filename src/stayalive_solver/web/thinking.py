"""The answers that take time. Each has a cap, whatever the request says."""

import threading
from typing import Any

from ..errors import StayAliveError, quoted
from ..game.explanations import Explanation, facts_about
from ..game.move import Move
from ..game.position import Document, Position
from ..game.solutions import MoveEstimate, MoveValue, Outcome, Solution, outcome_of
from ..runtime.limits import MOVE_SECONDS, whole_number
from ..solver.api import Solver
from ..study.analysis import analyse, with_earlier_proof
from ..study.mistakes import explain_values
from ..study.reviews import review
from ..study.sittings import NOTICE, is_standoff
from ..views.captions import value_in_words
from ..views.svg import render_svg
from .guard import Fields

LONGEST_ANALYSIS = 30
LONGEST_REVIEW = 60
MOST_REVIEWED_MOVES = 1000
_SECONDS_FOR_REPLIES = 0.2

STRENGTHS: dict[str, dict[str, Any]] = {
    "easy": {"engine": "mcts", "nodes": 12},
    "medium": {"engine": "alphabeta", "nodes": 2000},
    "strong": {"engine": "auto", "seconds": MOVE_SECONDS},
}


def _of_value(value: MoveValue | MoveEstimate, explanation: Explanation) -> Document:
    about = {"move": str(value.move), "words": value.move.describe(), "explanation": explanation.describe()}
    outcome = value.outcome if isinstance(value, MoveValue) else Outcome.UNKNOWN
    return about | {
        "outcome": outcome,
        "winner": value.winner if isinstance(value, MoveValue) else None,
        "value": value_in_words(value),
        "chances": value.chances,
    }


def _proved_earlier(fields: Fields, position: Position) -> Solution | None:
    """What the page was shown before, here or a move ago. In it, a draw's winner is 0."""
    if (proof := fields.optional("proof", dict)) is None:
        return None

    def result(winner: object, alive: tuple[int, ...]) -> tuple[Outcome, int | None]:
        player = whole_number("a winner", winner, 0, position.players) or None
        return outcome_of(position.turn, player, alive), player

    values = tuple(
        MoveValue(Move.parse(move), *result(winner, position.play(move).alive))
        for move, winner in Fields(proof).required("moves", dict).items()
    )
    return Solution(position, *result(proof.get("winner"), position.alive), moves=values)


def analysis(fields: Fields, solver: Solver, stop: threading.Event) -> Document:
    position, patterns = fields.position(), fields.flag("patterns")
    seconds = whole_number("seconds", fields.required("seconds", int), most=LONGEST_ANALYSIS)
    found = analyse(position, seconds=seconds, solver=solver, stop=stop)
    if earlier := _proved_earlier(fields, position):
        found = with_earlier_proof(found, earlier)
    explained = explain_values(
        found.solution, [value.move for value in found.values], solver, _SECONDS_FOR_REPLIES
    )
    return {
        "verdict": found.describe(),
        "outcome": found.solution.outcome,
        "winner": found.solution.winner,
        "chances": found.chances,
        "is_complete": not found.estimates,
        "line": [str(move) for move in found.solution.line],
        "values": list(map(_of_value, found.values, explained)),
        "svg": render_svg(position, values=found.values, patterns=patterns, caption=""),
    }


def engine_move(fields: Fields, solver: Solver, stop: threading.Event) -> Document:
    strength = fields.required("strength", str)
    if strength not in STRENGTHS:
        raise StayAliveError(
            f"unknown strength {quoted(strength)}: the known ones are {', '.join(STRENGTHS)}"
        )
    return {"move": str(solver.best_move(fields.position(), stop=stop, **STRENGTHS[strength]).move)}


def standoff(fields: Fields, solver: Solver, stop: threading.Event) -> Document:
    return {"notice": NOTICE if is_standoff(fields.game(), solver, stop) else None}


def game_review(fields: Fields, solver: Solver, stop: threading.Event) -> Document:
    game = fields.game()
    if len(game.moves) > MOST_REVIEWED_MOVES:
        raise StayAliveError(f"the page reviews at most {MOST_REVIEWED_MOVES:,} moves: use stayalive review")
    seconds = min(MOVE_SECONDS, LONGEST_REVIEW / len(game.positions))
    if (unsettled := fields.optional("unsettled", int)) is not None:
        # To go on. What the last review proved is still in the solver, and costs little.
        seconds = min(LONGEST_ANALYSIS, LONGEST_REVIEW / whole_number("unsettled", unsettled))
    cap = threading.Timer(2 * LONGEST_REVIEW, stop.set)
    cap.daemon = True
    cap.start()
    try:
        result = review(game, seconds=seconds, solver=solver, stop=stop)
    finally:
        cap.cancel()
    words = [f"{item.before.describe()} → {item.after.describe()}" for item in result.moves]
    better = [
        item.better and facts_about(before, item.better).describe()
        for item, before in zip(result.moves, game.positions, strict=False)
    ]
    return result.to_dict() | {"changes": words, "better_explanations": better}
