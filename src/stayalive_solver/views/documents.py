"""Results as JSON objects. Their keys are public: add to them, and never take one away."""

import math
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ..game.move import Move
from ..game.position import Position
from ..game.solutions import BestMove, MoveEstimate, MoveValue, Result, Solution
from ..hidden.blind import BlindGame, seen_position
from ..study.explanations import Explanation, facts_about
from .captions import risks_in_words

if TYPE_CHECKING:
    from ..proof.verification import Verification
    from ..study.analysis import Analysis
    from ..study.census_results import Census, PlacedCensus
    from ..study.grading import Grade
    from ..study.matches import Match, Score
    from ..study.reviews import Review, ReviewedMove

Document = dict[str, Any]


def _text(move: Move | None) -> str | None:
    return None if move is None else str(move)


def _texts(moves: Iterable[Move]) -> list[str]:
    return [str(move) for move in moves]


def _about(position: Position | BlindGame) -> Document:
    if isinstance(position, BlindGame):
        about = {"position": str(position).rstrip(), "board": "unknown", "unknown": position.looks.unknown}
        return _about(seen_position(position)) | about
    return {
        "position": str(position),
        "board": position.board.name,
        "rules": position.rules,
        "turn": position.turn,
    }


def _of_move(item: MoveValue | MoveEstimate) -> Document:
    return {key: value for key, value in vars(item).items() if value != ()} | {"move": str(item.move)}


def _of_position(position: Position) -> Document:
    return _about(position) | {
        "players": position.players,
        "alive": position.alive,
        "hand": position.hand,
        "notches": position.notches,
        "marbles": {str(Move(cell=cell)): owner for cell, owner in position.marbles.items()},
        "open": _texts(Move(cell=cell) for cell in sorted(position.open_cells)),
        "locked": position.locked,
        "legal": _texts(position.legal_moves()),
        "winner": position.winner,
    }


def _of_blind_game(game: BlindGame) -> Document:
    return _of_position(seen_position(game)) | _about(game)


def risks_document(game: BlindGame, move: Move) -> dict[str, float]:
    return {str(Move(cell=cell)): risk for cell, risk in game.risks(move).items()}


def _of_solution(solution: Solution) -> Document:
    return _about(solution.position) | {
        "outcome": solution.outcome,
        "winner": solution.winner,
        "plies": solution.plies,
        "best": _text(solution.best),
        "explanation": solution.best and facts_about(solution.position, solution.best).describe(),
        "line": _texts(solution.line),
        "reason": solution.reason,
        "seconds": round(solution.seconds, 4),
        "moves": [_of_move(value) for value in solution.moves],
    }


def _of_best_move(found: BestMove) -> Document:
    position, risks = found.position, {}
    if isinstance(position, BlindGame):
        explanation, risks = (
            risks_in_words(position, found.move),
            {"risks": risks_document(position, found.move)},
        )
    else:
        explanation = facts_about(position, found.move).describe()
    return (
        _about(position)
        | risks
        | {
            "engine": found.engine,
            "method": found.method,
            "seconds": round(found.seconds, 4),
            "move": str(found.move),
            "explanation": explanation,
            "proved": found.proved,
            "outcome": found.outcome,
            "score": found.score,
            "chances": found.chances,
            "depth": found.depth,
            "nodes": found.nodes,
            "line": _texts(found.line),
            "moves": [_of_move(estimate) for estimate in found.moves],
        }
    )


def _of_match(match: "Match") -> Document:
    return {
        "board": match.board.name,
        "rules": match.rules,
        "games": len(match.games),
        "distinct": match.distinct,
        "capped": sum(not game.end.is_over for game in match.games),
        "seconds": round(match.seconds, 4),
        "endings": match.counts,
        "scores": [_of_score(score) for score in match.scores],
        "seats": [_of_score(score) for score in match.by_seat],
    }


def _of_score(score: "Score") -> Document:
    return asdict(score) | {"share": score.share, "interval": score.interval}


def _of_reviewed(item: "ReviewedMove") -> Document:
    return {
        "number": item.number,
        "player": item.player,
        "move": str(item.move),
        "before": asdict(item.before),
        "after": asdict(item.after),
        "proved": item.proved,
        "mistake": item.is_mistake,
        "mark": item.mark,
        "circling_since": item.circling_since,
        "better": _text(item.better),
        "comment": item.describe(),
        "explanation": item.explanation and item.explanation.describe(),
    }


def _of_review(review: "Review") -> Document:
    deciding = review.deciding
    return _about(review.game.start) | {
        "winner": review.game.end.winner,
        "ending": review.game.ending,
        "deciding": deciding and deciding.number,
        "summary": review.describe(),
        "unsettled": [item.number for item in review.unsettled],
        "seconds": round(review.seconds, 4),
        "moves": [_of_reviewed(item) for item in review.moves],
    }


def _of_census(census: "Census") -> Document:
    return {
        "board": census.board.name,
        "rules": census.rules,
        "marbles": census.marbles,
        "players": census.players,
        "chances": census.chances,
        "starts": census.starts,
        "resumed": census.resumed,
        "reason": census.reason,
        "seconds": round(census.seconds, 4),
        **_counted(census),
    }


def _counted(census: "Census | PlacedCensus") -> Document:
    shares = {
        name: {"share": share, "interval": interval} for name, (share, *interval) in census.shares.items()
    }
    return {"counts": census.counts, "shares": shares}


def _of_placed_census(census: "PlacedCensus") -> Document:
    plain = {"board": census.board.name, "seconds": round(census.seconds, 4), "longest": census.longest}
    return vars(census) | plain | _counted(census)


def _of_verification(result: "Verification") -> Document:
    return {"status": result.status} | asdict(result) | {"seconds": round(result.seconds, 4)}


def _of_analysis(found: "Analysis") -> Document:
    return _of_solution(found.solution) | {
        "verdict": found.describe(),
        "score": found.score,
        "chances": found.chances,
        "from_book": found.from_book,
        "estimates": found.estimates,
    }


def _of_explanation(explanation: Explanation) -> Document:
    return _about(explanation.position) | vars(explanation) | {"explanation": explanation.describe()}


def _of_grade(grade: "Grade") -> Document:
    rates = ("error_rate", "error_interval", "conversion_rate", "conversion_interval")
    return vars(grade) | {name: getattr(grade, name) for name in rates}


# These go by the names of their classes, so that a solve does not have to import them all.
_DOCUMENTS: dict[str, Callable[[Any], Document]] = {
    "Analysis": _of_analysis,
    "BestMove": _of_best_move,
    "BlindGame": _of_blind_game,
    "Census": _of_census,
    "Explanation": _of_explanation,
    "Grade": _of_grade,
    "Match": _of_match,
    "MoveEstimate": _of_move,
    "MoveValue": _of_move,
    "PlacedCensus": _of_placed_census,
    "Position": _of_position,
    "Review": _of_review,
    "ReviewedMove": _of_reviewed,
    "Score": _of_score,
    "Solution": _of_solution,
    "Verification": _of_verification,
}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, str | Move | Position):
        return str(value)
    if isinstance(value, Result):
        return document_of(value)
    return None if isinstance(value, float) and math.isnan(value) else value


def document_of(result: Result | Position | BlindGame) -> Document:
    """A result that has no document of its own is given field by field."""
    describe = next(
        (_DOCUMENTS[kind.__name__] for kind in type(result).__mro__ if kind.__name__ in _DOCUMENTS), vars
    )
    return _plain(describe(result))
