"""The answers for a game at a real table. The page keeps the set and the moves, and sends them each time."""

import threading
from typing import Any

from ..errors import StayAliveError
from ..game.conversion import fields_of
from ..game.move import Move
from ..game.position import Document
from ..game.solutions import Outcome
from ..hidden.blind import BlindGame, on_board, risks_document, risks_in_words, seen_position
from ..hidden.looks import Looks, evidence_of, looks_in_file, looks_in_text
from ..notation.words import write_setting
from ..solver.api import Solver
from ..views.captions import events, knowledge, status
from .guard import Fields
from .playing import board_choice


def _looks(fields: Fields) -> Looks:
    """A set has the fields of a board file, with ? for each slot that is not given."""
    given = Fields(fields.required("set", dict))
    parts: dict[str, Any] = {name: given.required(name, list) for name in ("rows", "columns", "looks")}
    return looks_in_file(given.required("name", str), given.required("marbles", int), **parts)


def _of_looks(looks: Looks) -> Document:
    evidence, board = evidence_of(looks), looks.board
    rows, columns = evidence.given
    own = {"name": looks.name, "marbles": looks.marbles, "rows": rows, "columns": columns}
    return {
        "set": own | {"looks": list(map(str, evidence.looks))},
        "file": looks.to_toml(),
        "unknown": looks.unknown,
        "knowledge": knowledge(looks),
        "board": board and board_choice(board),
    }


def read_set(fields: Fields) -> Document:
    return _of_looks(
        looks_in_text(fields.required("text", str), (fields.optional("name", str) or "my set")[:100])
    )


def describe_set(fields: Fields) -> Document:
    """What is known of a set, and what it shows at `notches`: by default, those that would tell the most."""
    looks = _looks(fields)
    best = looks.next_look() or ((2,) * looks.height, (2,) * looks.width)
    notches = fields.optional("notches", str) or write_setting(best)
    return _of_looks(looks) | {"notches": notches, "grid": looks.grid_at(notches)}


def _game(fields: Fields, moves: list[str]) -> BlindGame:
    if not all(isinstance(move, str) for move in moves):
        raise StayAliveError("the field 'moves' must be a list of moves, such as r1+:o..o.")
    return BlindGame.parse(f"{fields.required('start', str)}\nmoves {' '.join(moves)}", _looks(fields))


def view(fields: Fields) -> Document:
    """The table after a `start` and its `moves`, and for each legal move what its line will show."""
    moves = fields.required("moves", list)
    game = _game(fields, moves)
    position, board = seen_position(game), game.looks.board
    legal = {
        str(move): {
            "shows": game.expects(move),
            "risks": risks_document(game, move),
            "words": risks_in_words(game, move),
        }
        for move in game.legal_moves()
    }
    return _of_looks(game.looks) | {
        "notches": write_setting(game.notches),
        "grid": game.looks.grid_at(game.notches),
        "marbles": {str(Move(cell=cell)): owner for cell, owner in game.marbles.items()},
        "turn": game.winner or game.turn,
        "status": status(position),
        "events": events(_game(fields, moves[:-1]), game),
        "locked": position.locked,
        "legal": legal,
        "record": str(game),
        "position": board and f"board {board} rules {game.rules} {fields_of(on_board(game, board))}",
    }


def advise(fields: Fields, solver: Solver, stop: threading.Event) -> Document:
    found = solver.best_move(_game(fields, fields.required("moves", list)), seed=0, stop=stop)
    words = {
        Outcome.WIN: "wins" + f" in {found.depth}" * bool(found.depth and found.method == "exact"),
        Outcome.LOSS: "loses against best play",
        Outcome.DRAW: "holds the draw",
        Outcome.OPEN: "nobody can force a win",
    }
    verdict = f"proved: {words[found.outcome]}" if found.proved else "an estimate"
    return {"move": str(found.move), "proved": found.proved, "verdict": verdict}
