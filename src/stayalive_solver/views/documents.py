"""Results as JSON objects. Their keys are public: add to them, and never take one away."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ..game.move import Move
from ..game.position import Position
from ..game.results import BestMove, MoveEstimate, MoveValue, Solution
from ..study.explanations import facts_about

if TYPE_CHECKING:
    from ..proof.verification import Verification
    from ..study.census_results import Census
    from ..study.matches import Match, Score
    from ..study.reviews import Review, ReviewedMove

Document = dict[str, Any]


def _text(move: Move | None) -> str | None:
    return None if move is None else str(move)


def _texts(moves: Iterable[Move]) -> list[str]:
    return [str(move) for move in moves]


def _about(position: Position) -> Document:
    return {
        "position": str(position),
        "board": position.board.name,
        "rules": position.rules,
        "turn": position.turn,
    }


def _of_move(item: MoveValue | MoveEstimate) -> Document:
    return {key: value for key, value in vars(item).items() if value != ()} | {"move": str(item.move)}


def position_document(position: Position) -> Document:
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


def solution_document(solution: Solution) -> Document:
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


def best_move_document(found: BestMove) -> Document:
    return _about(found.position) | {
        "engine": found.engine,
        "method": found.method,
        "seconds": round(found.seconds, 4),
        "move": str(found.move),
        "explanation": facts_about(found.position, found.move).describe(),
        "proved": found.proved,
        "outcome": found.outcome,
        "score": found.score,
        "chances": found.chances,
        "depth": found.depth,
        "nodes": found.nodes,
        "line": _texts(found.line),
        "moves": [_of_move(estimate) for estimate in found.moves],
    }


def match_document(match: "Match") -> Document:
    return {
        "board": match.board.name,
        "rules": match.rules,
        "games": len(match.games),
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
        "circling_since": item.circling_since,
        "better": _text(item.better),
        "comment": item.describe(),
        "explanation": item.explanation and item.explanation.describe(),
    }


def review_document(review: "Review") -> Document:
    deciding = review.deciding
    return _about(review.game.start) | {
        "winner": review.game.end.winner,
        "deciding": deciding and deciding.number,
        "summary": review.describe(),
        "unsettled": [item.number for item in review.unsettled],
        "seconds": round(review.seconds, 4),
        "moves": [_of_reviewed(item) for item in review.moves],
    }


def census_document(census: "Census") -> Document:
    return {
        "board": census.board.name,
        "rules": census.rules,
        "marbles": census.marbles,
        "players": census.players,
        "chances": census.chances,
        "starts": census.starts,
        "resumed": census.resumed,
        "seconds": round(census.seconds, 4),
        "counts": census.counts,
        "shares": {
            name: {"share": share, "interval": interval} for name, (share, *interval) in census.shares.items()
        },
    }


def verification_document(result: "Verification") -> Document:
    return {"status": result.status} | asdict(result) | {"seconds": round(result.seconds, 4)}
