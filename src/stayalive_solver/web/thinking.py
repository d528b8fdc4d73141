"""The answers that take time. Each has a cap, whatever the request says."""

import threading

from ..errors import StayAliveError, quoted
from ..game.blind import BlindGame
from ..game.blind_explanations import explanation_of
from ..game.explanations import Explanation
from ..game.move import Move
from ..game.position import Position, exact_position
from ..game.referee import AnyGame, as_played
from ..game.situation import Document
from ..game.solutions import MoveEstimate, MoveValue, Outcome, Solution, outcome_of
from ..runtime.limits import MOVE_SECONDS, whole_number
from ..solver.api import Solver
from ..study.analysis import Analysis, analyse, with_earlier_proof
from ..study.mistakes import explain_values, last_mistake_in
from ..study.reviews import review
from ..study.sittings import standoff_notice
from ..study.strengths import STRENGTHS, move_at_strength
from ..views.captions import value_in_words
from .guard import Fields
from .pictures import in_view, picture_of, scene_asked_for
from .shelf import Shelf
from .subjects import as_it_was_played, game_in, with_secret

LONGEST_ANALYSIS = 30
LONGEST_REVIEW = 60
MOST_REVIEWED_MOVES = 1000
_SECONDS_FOR_REPLIES, _SECONDS_FOR_THE_LAST_MOVE = 0.2, 6


def _of_value(value: MoveValue | MoveEstimate, explanation: Explanation, fields: Fields) -> Document:
    about = {
        "move": str(value.move),
        "words": in_view(value.move.describe(), fields),
        "explanation": explanation.describe(),
    }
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


def analysis(fields: Fields, shelf: Shelf, solver: Solver, stop: threading.Event) -> Document:
    """Of the end of a line. It also says whether the line's last move threw value away."""
    game = game_in(fields, shelf)
    position, exact = game.end, exact_position(game.end)
    seconds = whole_number("seconds", fields.required("seconds", int), most=LONGEST_ANALYSIS)
    found = analyse(position, seconds=seconds, solver=solver, stop=stop)
    if exact and (earlier := _proved_earlier(fields, exact)):
        found = with_earlier_proof(found, earlier)
    explained = explain_values(
        found.solution, [value.move for value in found.values], solver, _SECONDS_FOR_REPLIES
    )
    advised = found.solution.best if isinstance(game, BlindGame) else None
    return {
        "verdict": found.describe(),
        "thrown_away": exact
        and last_mistake_in(game, solver, _SECONDS_FOR_THE_LAST_MOVE, found.solution, stop),
        "outcome": found.solution.outcome,
        "winner": found.solution.winner,
        "chances": found.chances,
        "is_complete": _is_complete(found),
        "line": [str(move) for move in found.solution.line],
        "values": [_of_value(*pair, fields) for pair in zip(found.values, explained, strict=True)],
        "svg": picture_of(scene_asked_for(position, fields, found.values, advised), fields),
    }


def _is_complete(found: Analysis) -> bool:
    """Whether more time could add nothing."""
    position, moves = found.solution.position, found.solution.moves
    if not exact_position(position):
        return True
    lacks_plies = len(position.alive) == 2 and any(value.winner and not value.plies for value in moves)
    return not found.estimates and not (position.is_placing and lacks_plies)


def engine_move(fields: Fields, shelf: Shelf, solver: Solver, stop: threading.Event) -> Document:
    strength = fields.required("strength", str)
    if strength not in STRENGTHS:
        raise StayAliveError(
            f"unknown strength {quoted(strength)}: the known ones are {', '.join(STRENGTHS)}"
        )
    return {"move": str(move_at_strength(solver, game_in(fields, shelf).end, strength, stop=stop))}


def standoff(fields: Fields, shelf: Shelf, solver: Solver, stop: threading.Event) -> Document:
    return {"notice": standoff_notice(game_in(fields, shelf), solver, stop)}


def game_review(fields: Fields, shelf: Shelf, solver: Solver, stop: threading.Event) -> Document:
    game: AnyGame = game_in(fields, shelf)
    looks = None
    if isinstance(game, BlindGame) and (token := fields.optional("secret", str)):
        # `review` keeps the secret for as long as the game goes on.
        game = with_secret(game, token, shelf).with_tags({"Ending": fields.optional("ending", str)})
    elif isinstance(game, BlindGame):
        board = game.looks.board
        looks = game.looks if board and not game.has_left_the_toy and as_played(game, board) else None
        game = as_it_was_played(game)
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
