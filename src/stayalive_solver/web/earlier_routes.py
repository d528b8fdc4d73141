"""The routes that only the pages of earlier releases use. They stay, since programs may call them too."""

import threading
from typing import Any

from ..errors import BoardError, ContradictionError, Sighting, StayAliveError
from ..game.board import Board, settled_board, solid_board
from ..game.conversion import fields_of
from ..game.move import Move
from ..game.position import Document, Position
from ..game.solutions import Outcome
from ..hidden.blind import BlindGame, seen_position
from ..hidden.looks import Looks, evidence_of, looks_in_file, looks_in_text
from ..hidden.risks import explanation_of, risks_document
from ..hidden.table import on_board
from ..notation import board_file
from ..notation.evidence import Evidence
from ..notation.nine_looks import doubtful, instruction
from ..notation.observations import NOTCH_PAIRS, Cell, Look
from ..notation.words import LONGEST_SIDE, write_setting
from ..runtime.limits import whole_number
from ..solver.api import Solver
from ..views.captions import events, knowledge, status
from ..views.svg import Scene, draw
from .guard import Fields, cell_named
from .toys import board_choice, record_of


def _looks(fields: Fields) -> Looks:
    """A set has the fields of a board file, with ? for each slot that is not given."""
    given = Fields(fields.required("set", dict))
    parts: dict[str, Any] = {name: given.required(name, list) for name in ("rows", "columns", "looks")}
    return looks_in_file(given.required("name", str), given.required("marbles", int), **parts)


def _filled(evidence: Evidence, look: Look) -> str:
    """These routes give each look as a whole grid."""
    return "/".join(evidence.grid_at(look.notches))


def _of_looks(looks: Looks) -> Document:
    evidence, board = evidence_of(looks), looks.board
    rows, columns = evidence.given
    own = {"name": looks.name, "marbles": looks.marbles, "rows": rows, "columns": columns}
    return {
        "set": own | {"looks": [f"{look.setting} {_filled(evidence, look)}" for look in evidence.looks]},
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
    return BlindGame.parse(record_of(fields.required("start", str), moves), _looks(fields))


def view(fields: Fields) -> Document:
    """The table after a `start` and its `moves`, and for each legal move what its line will show."""
    moves = fields.required("moves", list)
    game = _game(fields, moves)
    position, board = seen_position(game), game.looks.board
    legal = {
        str(move): {
            "shows": game.expects(move),
            "risks": risks_document(game, move),
            "words": explanation_of(game, move).describe(),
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
        "position": board and f"board {board} rules {game.rules} {fields_of(on_board(position, board))}",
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


def _size(fields: Fields) -> tuple[int, int]:
    height, width = (
        whole_number(side, fields.required(side, int), most=LONGEST_SIDE) for side in ("rows", "columns")
    )
    return height, width


def _holes(fields: Fields) -> list[frozenset[Cell]]:
    looks = fields.required("holes", list)
    if len(looks) != len(NOTCH_PAIRS) or not all(isinstance(look, list) for look in looks):
        raise StayAliveError(f"the field 'holes' must be {len(NOTCH_PAIRS)} lists of cells")
    return [frozenset(map(cell_named, look)) for look in looks]


def look(fields: Fields) -> Document:
    height, width = _size(fields)
    step = whole_number("the step", fields.required("step", int), 0, len(NOTCH_PAIRS) - 1)
    blank, (row_notch, column_notch) = solid_board(height, width), NOTCH_PAIRS[step]
    scene = Scene(
        blank, ((row_notch,) * height, (column_notch,) * width), _holes(fields)[step], f"look {step + 1}"
    )
    return {"svg": draw(scene), "instruction": instruction(NOTCH_PAIRS[step]), "looks": NOTCH_PAIRS}


def deduce_board(fields: Fields) -> Document:
    height, width = _size(fields)
    looks = {
        look: [
            "".join("xo"[(row + 1, column + 1) in holes] for column in range(width)) for row in range(height)
        ]
        for look, holes in zip(NOTCH_PAIRS, _holes(fields), strict=True)
    }
    name, marbles = fields.required("name", str), fields.required("marbles", int)
    try:
        board = Board.from_observations(looks, name=name, marbles=marbles)
    except ContradictionError as error:
        shut, first, second = (
            f"{each['cell']} in look {each['step'] + 1}" for each in map(_sighting, error.conflicts[0])
        )
        message = f"{shut} is marked closed, but the holes at {first} and {second} would open it"
        raise ContradictionError(f"{message}: look at those three again", error.conflicts) from None
    if "o" not in "".join(board.rows):
        raise BoardError("no hole is marked in any look: click each cell where you can see right through")
    return _playable(board) | {"doubts": list(map(_sighting, doubtful(looks)))}


def _playable(board: Board) -> Document:
    """It raises an error unless two players' marbles fit on the board."""
    return board_choice(Position.new(board, seed=0).board)


def _sighting(sighting: Sighting) -> Document:
    return {"step": NOTCH_PAIRS.index(sighting[0]), "cell": str(Move(cell=sighting[1]))}


def read_board(fields: Fields) -> Document:
    name = (fields.optional("name", str) or "my set")[:100]
    return board_choice(board_file.parse(fields.required("text", str), name, settled_board))


QUICK = {
    "look": look,
    "deduce": deduce_board,
    "board": read_board,
    "set": describe_set,
    "set-file": read_set,
    "table": view,
}
