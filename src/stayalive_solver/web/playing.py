"""The answers that start, load and show a game, on a known board or on a toy."""

import re
from collections.abc import Iterable
from contextlib import suppress

from ..errors import StayAliveError
from ..game.board import BUILT_IN, RANDOM_SIDES, Board, dealt_board, random_kind
from ..game.explanations import facts_about, under_threat
from ..game.move import Move
from ..game.position import Document, Position
from ..game.record import Game
from ..game.verdicts import Verdict, solution_of
from ..hidden.blind import BlindGame, blind_game_in, following, knowledge_lines, looks_before, table_of
from ..hidden.table import step_text
from ..notation.observations import Cell
from ..notation.words import STANDARD, check_rules
from ..proof.book import from_the_book
from ..runtime.limits import PLY_CAP
from ..views.captions import board_note, events, heading, lock_note, status
from .guard import Fields
from .pictures import picture_of, scene_asked_for, scene_of_slide
from .toys import Toy, as_toy, board_choice, start_text, steps_of


def choices(board: Board | str | None, rules: str | None) -> Document:
    """What the page offers. The first board and the first rules are its defaults."""
    boards = dict.fromkeys([*filter(None, [board]), *BUILT_IN.values(), *RANDOM_SIDES])
    rule_sets = dict.fromkeys([check_rules(rules or STANDARD), STANDARD, "round-lock"])
    return {"boards": list(map(_choice, boards)), "rules": list(rule_sets), "ply_cap": PLY_CAP}


def _choice(board: Board | str) -> Document:
    if isinstance(board, Board):
        return board_choice(board)
    return board_choice(dealt_board(board, 0)) | {"board": board, "file": ""}


def _of_game(game: Game | BlindGame) -> Document:
    notes = {"comments": game.comments, "marks": game.marks, "tags": game.tags, "players": game.end.players}
    if isinstance(game, BlindGame):
        line = steps_of(game) | {"positions": [start_text(game)], "toy": as_toy(looks_before(game))}
    else:
        line = {
            "positions": list(map(str, game.positions)),
            "moves": list(map(str, game.moves)),
            "movers": [position.turn for position in game.positions[:-1]],
        }
    return line | {"record": str(game)} | notes


def new_game(fields: Fields) -> Document:
    board = random_kind(fields.required("board", str)) or fields.board()
    return _of_game(Game(fields.start(board, placed=fields.flag("placed"))))


def load_game(fields: Fields) -> Document:
    """A tag such as `Variation1` holds a side line, as moves from the start. An illegal one stays a tag.

    A blind game is read as one only if the request says that it `takes_blind` ones.
    """
    text, variations = fields.required("record", str), {}
    game = (fields.flag("takes_blind") and blind_game_in(text, lenient=True)) or fields.game()
    for tag, moves in game.tags.items():
        if re.fullmatch(r"Variation[0-9]+", tag):
            with suppress(StayAliveError):
                variations[tag] = _of_game(_side_line(game, moves))
    return _of_game(game) | {"variations": variations}


def _side_line(game: Game | BlindGame, moves: str) -> Game | BlindGame:
    if isinstance(game, Game):
        return Game(game.start, moves)
    return following(looks_before(game), f"{start_text(game)}\nmoves {moves}")


def view(fields: Fields) -> Document:
    """A position, after the move if one is given."""
    if fields.has("toy"):
        return _view_of_table(fields)
    before, text = fields.position(), fields.optional("move", str)
    played = None if text is None else Move.parse(text)
    position = before.play(played) if played else before
    book = from_the_book(position)
    return _view(position, fields) | {
        "played": played and _played(before, played, position, facts_about(before, played).describe()),
        "threatened": _names(under_threat(position)),
        "book": book and _book_move(position, book),
        "heading": heading(position.board, position.rules),
        "board_text": str(position.board),
        "note": board_note(position.board),
        "drops": {str(move): _names(position.drops(move)) for move in position.legal_moves()},
    }


def _view(position: Position | BlindGame, fields: Fields) -> Document:
    return position.to_dict() | {
        "assumes_no_lock": not (position.is_placing or position.is_over or any(position.last)),
        "lock_note": lock_note(position, are_last_moves_given=False),
        "words": {str(move): move.describe() for move in position.legal_moves()},
        "status": status(position),
        "svg": picture_of(scene_asked_for(position, fields), fields),
    }


def _played(
    before: Position | BlindGame, move: Move, after: Position | BlindGame, explanation: str
) -> Document:
    return {
        "move": str(move),
        "slider": move.slider,
        "step": move.step,
        "fallen": _names(cell for cell in before.marbles if cell not in after.marbles),
        "explanation": explanation,
        "events": events(before, after),
    }


def _view_of_table(fields: Fields) -> Document:
    """A slide that comes without what its line shows is not played. The answer then `asks` for that."""
    record, text = fields.required("position", str), fields.optional("move", str)
    toy = Toy(fields, record)
    before, played = toy.game, None
    if text is not None:
        typed, _, shows = text.partition(":")
        move = Move.parse(typed)
        expected = before.expects(move) if not shows else ""
        if expected:
            return {"asks": {"move": str(move), "expected": expected}}
        step = step_text(table_of(toy.game_as_played.play(move, shows, lenient=True)))
        toy = Toy(fields, f"{record} {step}" if before.moves else f"{record} moves {step}")
        played = _played(before, move, toy.game, "") | {"step_text": step}
    game = toy.game
    certain = {
        move: [cell for cell, risk in game.risks(move).items() if risk == 1] for move in game.legal_moves()
    }
    own = {
        "played": played,
        "threatened": _names({cell for cells in certain.values() for cell in cells}),
        "drops": {str(move): _names(cells) for move, cells in certain.items()},
        "known": "".join(f"{line}\n" for line in knowledge_lines(toy.game_as_played)),
    }
    return _view(game, fields) | toy.summary() | own


def view_of_slide(fields: Fields) -> Document:
    game, move = Toy(fields, fields.required("position", str)).game, Move.parse(fields.required("move", str))
    scene = scene_of_slide(game, move, fields.required("shows", str))
    return {"svg": picture_of(scene, fields), "turn": game.turn, "words": move.describe()}


def _book_move(position: Position, verdict: Verdict) -> Document:
    solution = solution_of(position, verdict)
    return {
        "verdict": f"{solution.describe()} (book)",
        "outcome": solution.outcome,
        "winner": solution.winner,
        "move": str(solution.best),
    }


def _names(cells: Iterable[Cell]) -> list[str]:
    return [str(Move(cell=cell)) for cell in cells]
