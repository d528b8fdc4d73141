"""Tells the players of a hidden game what they see. Nothing else passes from the secret board to them."""

from ..errors import IllegalMoveError
from ..game.board import Board
from ..game.move import Move
from ..game.position import Position
from ..game.reading import cells_over
from ..game.record import Game
from ..notation.observations import CLOSED, OPEN
from .blind import BlindGame, table_of
from .table import on_board

HIDDEN_TAG = {"Hidden": "yes"}
"""It marks the record of a game whose players did not know its board."""


def is_hidden(game: Game) -> bool:
    return game.tags.get("Hidden", "").strip().lower() == HIDDEN_TAG["Hidden"]


def shown_by(seen: BlindGame, move: Move, reached: Position) -> BlindGame:
    """The players' game after a move that took the real one to `reached`."""
    line, opened = cells_over(reached.board, move.slider) if move.slider else [], reached.open_cells
    return seen.play(move, "".join(OPEN if cell in opened else CLOSED for cell in line))


def as_seen(game: Game, earlier: BlindGame | None = None) -> BlindGame:
    """What the players have seen of a game. `earlier` is that at another moment, and only saves work."""
    seen = BlindGame.of(game.start) if earlier is None else earlier
    pairs = list(zip(seen.moves, game.moves, strict=False))
    shared = next((ply for ply, (theirs, real) in enumerate(pairs) if theirs != real), len(pairs))
    seen = seen.take_back(len(seen.moves) - shared)
    for move, reached in zip(game.moves[shared:], game.positions[shared + 1 :], strict=True):
        seen = shown_by(seen, move, reached)
    return seen


def as_played(game: BlindGame, board: Board) -> Game | None:
    """The game on a known board, or None if the marbles would have fared otherwise there."""
    tables = table_of(game).history()
    start = on_board(tables[0].position, board)
    if not start.open_cells.isdisjoint(start.marbles):
        return None
    try:
        real = Game(start, game.moves)
    except IllegalMoveError:
        return None
    agrees = all(
        at.marbles == table.position.marbles for at, table in zip(real.positions, tables, strict=True)
    )
    return real if agrees else None
