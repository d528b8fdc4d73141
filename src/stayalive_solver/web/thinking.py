"""The answers that take time. Each has a cap, whatever the request says."""

import threading
from typing import Any

from ..errors import StayAliveError, quoted
from ..game.results import MoveEstimate, MoveValue, Outcome
from ..runtime.limits import MOVE_SECONDS, whole_number
from ..solver.api import Solver
from ..study.analysis import analyse
from ..study.reviews import review
from ..study.standoffs import NOTICE, is_standoff
from ..views.captions import value_in_words
from ..views.documents import Document, review_document
from ..views.svg import render_svg
from .fields import Fields

LONGEST_ANALYSIS = 30
LONGEST_REVIEW = 60
MOST_REVIEWED_MOVES = 1000

STRENGTHS: dict[str, dict[str, Any]] = {
    "easy": {"engine": "mcts", "nodes": 12},
    "medium": {"engine": "alphabeta", "nodes": 2000},
    "strong": {"engine": "auto", "seconds": MOVE_SECONDS},
}


def _of_value(value: MoveValue | MoveEstimate) -> Document:
    about = {"move": str(value.move), "words": value.move.describe()}
    outcome = value.outcome if isinstance(value, MoveValue) else Outcome.UNKNOWN
    return about | {"outcome": outcome, "value": value_in_words(value), "chances": value.chances}


def analysis(fields: Fields, solver: Solver, stop: threading.Event) -> Document:
    position, patterns = fields.position(), fields.flag("patterns")
    seconds = whole_number("seconds", fields.required("seconds", int), most=LONGEST_ANALYSIS)
    found = analyse(position, seconds=seconds, solver=solver, stop=stop)
    return {
        "verdict": found.describe(),
        "outcome": found.solution.outcome,
        "chances": found.chances,
        "is_complete": not found.estimates,
        "line": [str(move) for move in found.solution.line],
        "values": [_of_value(value) for value in found.values],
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
    result = review(
        game, seconds=min(MOVE_SECONDS, LONGEST_REVIEW / len(game.positions)), solver=solver, stop=stop
    )
    words = [f"{item.before.describe()} → {item.after.describe()}" for item in result.moves]
    return review_document(result) | {"changes": words}
