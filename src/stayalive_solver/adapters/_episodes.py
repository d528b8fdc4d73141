"""What both adapters share: the options of a game, and what each seat is paid."""

from dataclasses import dataclass

from ..game.board import Board, find_board
from ..game.position import Position
from ..runtime import limits


@dataclass(frozen=True)
class Options:
    board: Board
    players: int
    marbles: int
    rules: str
    notches: str | None
    ply_cap: int

    @classmethod
    def checked(
        cls,
        board: Board | str | None,
        players: int,
        marbles: int | None,
        rules: str,
        notches: str | None,
        ply_cap: int,
    ) -> "Options":
        board = find_board(board) if isinstance(board, str) else board
        start = Position.new(board, players=players, marbles=marbles, rules=rules, notches=notches, seed=0)
        return cls(
            start.board,
            start.players,
            start.hand[0],
            start.rules,
            notches,
            limits.whole_number("ply_cap", ply_cap),
        )

    def start(self, seed: int | None = None, notches: str | None = None) -> Position:
        notches = notches or self.notches
        return Position.new(
            self.board,
            players=self.players,
            marbles=self.marbles,
            rules=self.rules,
            notches=notches,
            seed=seed,
        )


def final_returns(position: Position) -> list[float]:
    """Each player who is out pays 1. The winner takes it all, or at the ply cap those still in share it."""
    sharing = (position.winner,) if position.is_over else position.alive
    prize = (position.players - len(sharing)) / len(sharing)
    return [prize if player in sharing else -1.0 for player in range(1, position.players + 1)]
