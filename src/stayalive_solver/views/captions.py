"""The words that go with a picture."""

from ..game.board import BUILT_IN, Board, label_of
from ..game.position import Position


def heading(board: Board, rules: str) -> str:
    return f"board {label_of(board)}, {rules} rules"


def board_note(board: Board) -> str | None:
    if board == BUILT_IN["travel"]:
        return "The hole patterns of travel are ours, not the toy's own."
    return None


def status(position: Position) -> str:
    """Who moves, or who has won."""
    if position.is_over:
        return f"player {position.winner} has won"
    if position.is_placing:
        return f"player {position.turn} to place (in hand: {', '.join(map(str, position.hand))})"
    out = [str(player) for player in range(1, position.players + 1) if player not in position.alive]
    return f"player {position.turn} to slide" + (f" (out: {', '.join(out)})" if out else "")
