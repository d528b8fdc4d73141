"""What both adapters share: the options of a game, and what each seat is paid."""

from dataclasses import dataclass, replace

from ..errors import StayAliveError
from ..game.board import Board, BoardLike, as_board
from ..game.packing import Marbles
from ..game.position import Position, as_position
from ..notation.words import check_rules
from ..runtime import limits


@dataclass(frozen=True)
class Options:
    board: Board
    players: int
    hands: tuple[int, ...]
    rules: str
    notches: str | None
    ply_cap: int
    placed: bool
    position: Position | None

    @property
    def marbles(self) -> int:
        """What each player starts with, or 0 if that differs or a position gives it."""
        return self.hands[0] if len(set(self.hands)) == 1 else 0

    @classmethod
    def checked(
        cls,
        board: BoardLike | None,
        players: int,
        marbles: Marbles | None,
        rules: str,
        notches: str | None,
        ply_cap: int,
        placed: bool,
        position: Position | str | None,
    ) -> "Options":
        """A `position` gives the board, the rules and the players, unless they are named too."""
        board, ply_cap = (
            None if board is None else as_board(board),
            limits.whole_number("ply_cap", ply_cap),
        )
        if position is None:
            start = Position.new(
                board, players=players, marbles=marbles, rules=rules, notches=notches, seed=0
            )
            return cls(
                start.board, start.players, start.hand, start.rules, notches, ply_cap, bool(placed), None
            )
        if marbles is not None or notches or placed:
            raise StayAliveError("a starting position takes the place of marbles, notches and placed")
        named = None if rules == "standard" else check_rules(rules)
        start = (
            Position.parse(position, board=board, rules=named)
            if isinstance(position, str)
            else as_position(position)
        )
        game = board or start.board, start.players if players == 2 else players, (), named or start.rules
        options = cls(*game, None, ply_cap, False, None)
        return replace(options, position=options.given(start))

    def given(self, position: Position | str | None) -> Position | None:
        """A starting position, if it is one of this game."""
        if position is None:
            return None
        start = (
            Position.parse(position, board=self.board, rules=self.rules)
            if isinstance(position, str)
            else as_position(position)
        )
        if (start.board, start.rules, start.players) != (self.board, self.rules, self.players):
            raise StayAliveError(
                f"the position must have the game's board, {self.rules} rules and {self.players} players"
            )
        if start.is_over:
            raise StayAliveError("the position is a finished game")
        return start

    def start(self, seed: int | None = None, notches: str | None = None) -> Position:
        """With `notches`, the marbles stay in hand."""
        return self.position or Position.new(
            self.board,
            players=self.players,
            marbles=self.hands,
            rules=self.rules,
            notches=notches or self.notches,
            seed=seed,
            placed=self.placed and not notches,
        )


def final_returns(position: Position, paying: int) -> list[float]:
    """Of the `paying` players, each who is out pays 1. The winner takes all, or those still in share it."""
    sharing = (position.winner,) if position.is_over else position.alive
    prize = (paying - len(sharing)) / len(sharing)
    return [prize if player in sharing else -1.0 for player in range(1, position.players + 1)]
