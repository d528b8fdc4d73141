"""The answers that start, load and show a game."""

import re
from contextlib import suppress

from ..errors import StayAliveError
from ..game.board import BUILT_IN, Board
from ..game.explanations import facts_about, under_threat
from ..game.move import Move
from ..game.position import Document, Position
from ..game.record import Game
from ..game.verdicts import Verdict, solution_of
from ..notation.words import STANDARD, check_rules, read_marbles
from ..proof.book import from_the_book
from ..runtime.limits import PLY_CAP
from ..views.captions import board_note, events, heading, lock_note, status
from ..views.svg import render_svg
from .guard import Fields


def board_choice(board: Board) -> Document:
    size = f"{board.height}×{board.width}"
    return {
        "board": str(board),
        "name": board.name,
        "marbles": board.marbles,
        "size": size,
        "file": board.to_toml(),
    }


def choices(board: Board | None, rules: str | None) -> Document:
    """What the page offers. The first board and the first rules are its defaults."""
    boards = dict.fromkeys([*filter(None, [board]), *BUILT_IN.values()])
    rule_sets = dict.fromkeys([check_rules(rules or STANDARD), STANDARD, "round-lock"])
    return {"boards": [board_choice(board) for board in boards], "rules": list(rule_sets), "ply_cap": PLY_CAP}


def _of_game(game: Game) -> Document:
    positions, moves = [str(position) for position in game.positions], [str(move) for move in game.moves]
    movers = [position.turn for position in game.positions[:-1]]
    notes = {"comments": game.comments, "marks": game.marks, "tags": game.tags, "players": game.start.players}
    return {"positions": positions, "moves": moves, "movers": movers, "record": str(game)} | notes


def new_game(fields: Fields) -> Document:
    """`hands` is as a person types it, such as "4" or "3,4", and takes the place of `marbles`."""
    players, rules, hands = (
        fields.required("players", int),
        fields.required("rules", str),
        fields.optional("hands", str),
    )
    marbles = fields.optional("marbles", int) if hands is None else read_marbles(hands)
    start = Position.new(
        fields.board(), players=players, marbles=marbles, rules=rules, placed=fields.flag("placed")
    )
    return _of_game(Game(start))


def load_game(fields: Fields) -> Document:
    """A tag such as `Variation1` holds a side line, as moves from the start. An illegal one stays a tag."""
    game, variations = fields.game(), {}
    for tag, moves in game.tags.items():
        if re.fullmatch(r"Variation[0-9]+", tag):
            with suppress(StayAliveError):
                variations[tag] = _of_game(Game(game.start, moves))
    return _of_game(game) | {"variations": variations}


def view(fields: Fields) -> Document:
    """A position, after the move if one is given."""
    position, text = fields.position(), fields.optional("move", str)
    played = None if text is None else Move.parse(text)
    about = played and {
        "move": str(played),
        "slider": played.slider,
        "step": played.step,
        "fallen": _cells(position, played),
        "explanation": facts_about(position, played).describe(),
        "events": events(position, position.play(played)),
    }
    position = position.play(played) if played else position
    book = from_the_book(position)
    return position.to_dict() | {
        "threatened": [str(Move(cell=cell)) for cell in under_threat(position)],
        "book": book and _book_move(position, book),
        "assumes_no_lock": not (position.is_placing or position.is_over or any(position.last)),
        "lock_note": lock_note(position, are_last_moves_given=False),
        "words": {str(move): move.describe() for move in position.legal_moves()},
        "played": about,
        "heading": heading(position.board, position.rules),
        "board_text": str(position.board),
        "note": board_note(position.board),
        "status": status(position),
        "drops": {str(move): _cells(position, move) for move in position.legal_moves()},
        "svg": render_svg(position, patterns=fields.flag("patterns"), caption=""),
    }


def _book_move(position: Position, verdict: Verdict) -> Document:
    solution = solution_of(position, verdict)
    return {
        "verdict": f"{solution.describe()} (book)",
        "outcome": solution.outcome,
        "winner": solution.winner,
        "move": str(solution.best),
    }


def _cells(position: Position, move: Move) -> list[str]:
    return [str(Move(cell=cell)) for cell in position.drops(move)]
