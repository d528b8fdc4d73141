"""The answers that start, load, show, mend and write down a game."""

from collections.abc import Iterable

from ..errors import StayAliveError
from ..game.blind import BlindGame, in_set
from ..game.board import BUILT_IN, RANDOM_SIDES, Board, dealt_board, random_kind
from ..game.explanations import facts_about, under_threat
from ..game.move import Move
from ..game.position import Position, exact_position
from ..game.record import Game
from ..game.referee import AnyGame, as_seen, shown_by
from ..game.situation import Document, Situation
from ..game.verdicts import solution_of
from ..notation.observations import Cell
from ..notation.words import STANDARD, check_rules
from ..proof.book import from_the_book
from ..runtime.limits import PLY_CAP
from ..study.strengths import STRENGTHS
from ..views.captions import board_note, events, lock_note, status
from .guard import Fields
from .pictures import in_view, picture_of, scene_asked_for, scene_of_slide
from .sets import board_choice
from .shelf import Shelf
from .subjects import SECRET_TAG, game_document, game_in, opened, set_in, whole_game_in, with_secret


def choices(board: Board | str | None, rules: str | None) -> Document:
    """What the page offers. The first board and the first rules are its defaults."""
    boards = dict.fromkeys([*filter(None, [board]), *BUILT_IN.values(), *RANDOM_SIDES])
    rule_sets = dict.fromkeys([check_rules(rules or STANDARD), STANDARD, "round-lock"])
    return {
        "boards": list(map(_choice, boards)),
        "rules": list(rule_sets),
        "strengths": list(STRENGTHS),
        "ply_cap": PLY_CAP,
    }


def _choice(board: Board | str) -> Document:
    return (
        board_choice(board)
        if isinstance(board, Board)
        else board_choice(dealt_board(board, 0)) | {"board": board}
    )


def new_game(fields: Fields, shelf: Shelf) -> Document:
    board = random_kind(fields.required("board", str)) or fields.board()
    game = Game(fields.start(board, placed=fields.flag("placed")))
    if not fields.flag("hidden"):
        return game_document(game)
    return game_document(as_seen(game)) | {"secret": shelf.hide(game.start.board)}


def load_game(fields: Fields, shelf: Shelf) -> Document:
    """With a `set`, it is the start of a new game on that set."""
    if fields.has("set"):
        return game_document(in_set(fields.required("record", str), set_in(fields, shelf)[1], ""))
    return opened(fields.required("record", str), shelf)


def write_record(fields: Fields, shelf: Shelf) -> Document:
    """A hidden game's file holds its board, so that it resumes anywhere. Its link holds only a token."""
    game = whole_game_in(fields, shelf)
    if token := fields.optional("secret", str):
        game = (
            game.with_tags({SECRET_TAG: token}) if fields.flag("is_link") else with_secret(game, token, shelf)
        )
    return {"record": str(game)}


def correct_game(fields: Fields, shelf: Shelf) -> Document:
    """The whole game, with one move mended, or with a `new_start` in place of its own."""
    game, mend = whole_game_in(fields, shelf), Fields(fields.required("correction", dict))
    if not isinstance(game, BlindGame) or not fields.has("set"):
        raise StayAliveError("only a game on a real toy can be corrected")
    if start := mend.optional("new_start", str):
        return game_document(
            game._going_on_from(in_set(start, game._setting.looks, game._setting.identity), 0)
        )
    shows, move, notches = (mend.optional(name, str) or None for name in ("shows", "move", "notches"))
    return game_document(game.correct(mend.required("number", int), shows, move=move, notches=notches))


def _after(game: AnyGame, text: str, fields: Fields, shelf: Shelf) -> AnyGame | None:
    """None for a slide on a real toy that comes without what its line shows."""
    typed, _, shows = text.partition(":")
    move = Move.parse(typed)
    if isinstance(game, Game):
        return game.play(move)
    if token := fields.optional("secret", str):
        return shown_by(game, move, with_secret(game, token, shelf).end.play(move))
    return game.play(move, shows or None, lenient=True) if shows or not game.expects(move) else None


def view(fields: Fields, shelf: Shelf) -> Document:
    """The end of a line, after the `move` if any. The answer to a bare slide on a toy `asks` for more."""
    game = game_in(fields, shelf)
    if (text := fields.optional("move", str)) is not None:
        if (reached := _after(game, text, fields, shelf)) is None:
            move = Move.parse(text.partition(":")[0])
            return {"asks": {"move": str(move), "expected": game.end.expects(move)}}  # type: ignore[union-attr]
        game = reached
    position = game.end
    exact, drops = exact_position(position), {move: position.drops(move) for move in position.legal_moves()}
    return position.to_dict() | {
        "played": _played(game) if game.moves else None,
        "lock_note": lock_note(position, are_last_moves_given=False),
        "words": {str(move): in_view(move.describe(), fields) for move in drops},
        "status": status(position),
        "svg": picture_of(scene_asked_for(position, fields), fields),
        "threatened": _names(
            under_threat(exact) if exact else {cell for cells in drops.values() for cell in cells}
        ),
        "drops": {str(move): _names(cells) for move, cells in drops.items()},
        "book": exact and _book_move(exact),
        "board_text": exact and str(exact.board),
        "note": board_note(position._board),
    }


def _played(game: AnyGame) -> Document:
    before: Situation = game.take_back().end
    move, after, exact = game.moves[-1], game.end, exact_position(game.end) and exact_position(before)
    return {
        "move": str(move),
        "step_text": str(game._steps[-1]),
        "slider": move.slider,
        "step": move.step,
        "fallen": _names(cell for cell in before.marbles if cell not in after.marbles),
        "explanation": facts_about(exact, move).describe() if exact else "",
        "events": events(before, after),
    }


def view_of_slide(fields: Fields, shelf: Shelf) -> Document:
    game, move = game_in(fields, shelf), Move.parse(fields.required("move", str))
    if not isinstance(game, BlindGame):
        raise StayAliveError("only a slide on a real toy shows something that must be entered")
    scene = scene_of_slide(game, move, fields.required("shows", str))
    return {"svg": picture_of(scene, fields)}


def _book_move(position: Position) -> Document | None:
    if (verdict := from_the_book(position)) is None:
        return None
    solution = solution_of(position, verdict)
    return {
        "verdict": f"{solution.describe()} (book)",
        "outcome": solution.outcome,
        "winner": solution.winner,
        "move": str(solution.best),
    }


def _names(cells: Iterable[Cell]) -> list[str]:
    return [str(Move(cell=cell)) for cell in cells]
