"""Stands between the secret board of a hidden game and its players. Nothing else passes between them.

Every text and every game that is to be advised on or drawn comes through `read_game` or `as_situation`.
"""

from contextlib import suppress

from ..errors import IllegalMoveError, StayAliveError, quoted
from ..notation import reader
from ..notation.observations import CLOSED, OPEN
from .blind import BlindGame, blind_game_in
from .board import Board, BoardLike, is_unknown
from .looks import Looks
from .move import Move
from .position import Position, on_board
from .reading import named_board, usual_board
from .record import Game, game_in, variations_of, with_variations
from .situation import Situation

AnyGame = Game | BlindGame
HIDDEN_TAG = {"Hidden": "yes"}
"""It marks the record of a game whose players did not know its board."""


def read_game(
    text: str, board: BoardLike | Looks | None = None, rules: str | None = None, lenient: bool = False
) -> AnyGame:
    """A record of either kind. A confirmed set is a known board, unless the text marks its open cells."""
    written = reader.read(text, rules, is_unknown=is_unknown(board))
    if (
        isinstance(board, Looks)
        and not written.boards
        and (written.marks_open_cells or not board.is_confirmed)
    ):
        return blind_game_in(written, board, lenient)
    if isinstance(board, Looks):
        board = board.board if board.is_confirmed else None
    known = named_board(written, board) or usual_board(written)
    return game_in(written, known) if known else blind_game_in(written, None, lenient)


def is_hidden(game: AnyGame) -> bool:
    return isinstance(game, Game) and game._notes.is_hidden


def for_players(game: AnyGame) -> AnyGame:
    """All that may be shown of a game. A hidden one's board is a secret until the game has ended."""
    if isinstance(game, Game) and game._notes.keeps_secret and not game.end.is_over:
        return as_seen(game)
    return game


def as_situation(given: Situation | str) -> Situation:
    """For work that advises or draws."""
    if isinstance(given, str):
        return for_players(read_game(given)).end
    if not isinstance(given, Situation):
        raise StayAliveError(f"expected a Position or its text, not {quoted(given)}")
    return given


def shown_by(seen: BlindGame, move: Move, reached: Position) -> BlindGame:
    """The players' game after a move that took the real one to `reached`."""
    line = reached._cells_over(move)
    opened = reached.open_cells
    return seen.play(move, "".join(OPEN if cell in opened else CLOSED for cell in line), lenient=True)


def as_seen(game: Game, earlier: BlindGame | None = None) -> BlindGame:
    """What the players have seen of a game. `earlier` is that at another moment, and only saves work."""
    seen = BlindGame.of(game.start) if earlier is None else earlier
    pairs = list(zip(seen.moves, game.moves, strict=False))
    shared = next((ply for ply, (theirs, real) in enumerate(pairs) if theirs != real), len(pairs))
    seen = seen._after(shared)
    for move, reached in zip(game.moves[shared:], game.positions[shared + 1 :], strict=True):
        seen = shown_by(seen, move, reached)
    seen = seen._with_notes(game._notes.with_tags({"Hidden": None}))
    return with_variations(seen, {tag: as_seen(line) for tag, line in variations_of(game).items()})


def as_played(game: BlindGame, board: Board) -> Game | None:
    """The game on a known board, with its notes, or None if the marbles would have fared otherwise there."""
    start = on_board(game.start, board)
    with suppress(IllegalMoveError):
        real = Game(start, game.moves)
        lines = {tag: as_played(line, board) for tag, line in variations_of(game).items()}
        agrees = all(
            at._state == seen._state for at, seen in zip(real.positions, game.positions, strict=True)
        )
        if agrees and start.open_cells.isdisjoint(start.marbles):
            return with_variations(
                real._with_notes(game._notes), {tag: line for tag, line in lines.items() if line}
            )
    return None
