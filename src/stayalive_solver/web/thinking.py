"""The answers that take time. Each has a cap, whatever the request says."""

import threading
from typing import Any

from ..errors import StayAliveError, quoted
from ..game.explanations import Explanation
from ..game.move import Move
from ..game.position import Document, Position
from ..game.record import Game
from ..game.solutions import MoveEstimate, MoveValue, Outcome, Solution, outcome_of
from ..hidden.blind import BlindGame
from ..hidden.referee import as_played
from ..hidden.risks import explanation_of
from ..runtime.limits import MOVE_SECONDS, whole_number
from ..solver.api import Solver
from ..study.analysis import Analysis, analyse, with_earlier_proof
from ..study.mistakes import explain_values, last_mistake_in
from ..study.reviews import review
from ..study.sittings import standoff_notice
from ..views.captions import caveat, value_in_words
from .guard import Fields
from .pictures import picture_of, scene_asked_for
from .toys import Toy, subject_of

LONGEST_ANALYSIS = 30
LONGEST_REVIEW = 60
MOST_REVIEWED_MOVES = 1000
_SECONDS_FOR_REPLIES, _SECONDS_FOR_THE_LAST_MOVE = 0.2, 0.6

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
    """`previous` is a record that ends in this position, to say whether its last move threw value away."""
    position = subject_of(fields)
    seconds = whole_number("seconds", fields.required("seconds", int), most=LONGEST_ANALYSIS)
    found = analyse(position, seconds=seconds, solver=solver, stop=stop)
    if isinstance(position, Position) and (earlier := _proved_earlier(fields, position)):
        found = with_earlier_proof(found, earlier)
    explained = explain_values(
        found.solution, [value.move for value in found.values], solver, _SECONDS_FOR_REPLIES
    )
    previous = fields.optional("previous", str)
    game = position if isinstance(position, BlindGame) else previous and Game.parse(previous)
    advised = found.solution.best if isinstance(position, BlindGame) else None
    return {
        "verdict": found.describe() + ("" if found.solution.outcome == Outcome.UNKNOWN else caveat(position)),
        "thrown_away": game and last_mistake_in(game, solver, _SECONDS_FOR_THE_LAST_MOVE, found.solution),
        "outcome": found.solution.outcome,
        "winner": found.solution.winner,
        "chances": found.chances,
        "is_complete": _is_complete(found),
        "line": [str(move) for move in found.solution.line],
        "values": list(map(_of_value, found.values, explained)),
        "svg": picture_of(scene_asked_for(position, fields, found.values, advised), fields),
    }


def _is_complete(found: Analysis) -> bool:
    """Whether more time could add nothing."""
    position, moves = found.solution.position, found.solution.moves
    if isinstance(position, BlindGame):
        return True
    lacks_plies = len(position.alive) == 2 and any(value.winner and not value.plies for value in moves)
    return not found.estimates and not (position.is_placing and lacks_plies)


def engine_move(fields: Fields, solver: Solver, stop: threading.Event) -> Document:
    strength = fields.required("strength", str)
    if strength not in STRENGTHS:
        raise StayAliveError(
            f"unknown strength {quoted(strength)}: the known ones are {', '.join(STRENGTHS)}"
        )
    return {"move": str(solver.best_move(subject_of(fields), stop=stop, **STRENGTHS[strength]).move)}


def standoff(fields: Fields, solver: Solver, stop: threading.Event) -> Document:
    game = Toy(fields, fields.required("record", str)).game if fields.has("toy") else fields.game()
    return {"notice": standoff_notice(game, solver, stop)}


def game_review(fields: Fields, solver: Solver, stop: threading.Event) -> Document:
    toy = Toy(fields, fields.required("record", str)) if fields.has("toy") else None
    game = toy.game_as_played if toy else fields.game()
    board = toy and toy.looks.board
    looks = toy.looks if toy and board and as_played(toy.game_as_played, board) else None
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
        result = review(game, looks=looks, seconds=seconds, solver=solver, stop=stop)
    finally:
        cap.cancel()
    words = [f"{item.before.describe()} → {item.after.describe()}" for item in result.moves]
    better = [
        item.better and item.explanation and explanation_of(item.explanation.position, item.better).describe()
        for item in result.moves
    ]
    return result.to_dict() | {"changes": words, "better_explanations": better}
