"""What both adapters share: the options of a game, and what each seat is paid."""

from dataclasses import dataclass, replace

from ..errors import StayAliveError
from ..game.blind import BlindGame
from ..game.board import Board, BoardLike, as_board, dealt_board, random_kind
from ..game.packing import Marbles
from ..game.position import Position, as_position
from ..game.situation import points_at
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
    hidden: bool = False
    random_set: str | None = None
    """The board's name, if each game has a set of its own. `board` is then only one of that kind."""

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
        hidden: bool,
    ) -> "Options":
        """A `position` gives the board, the rules and the players, unless they are named too."""
        if hidden and board is None and position is None and not notches:
            board = "random"  # A program that knows a fixed board has no secret to find out.
        kind, ply_cap = None if position else random_kind(board), limits.whole_number("ply_cap", ply_cap)
        board = None if board is None else dealt_board(board, 0) if kind else as_board(board)
        if kind and notches:
            raise StayAliveError(
                f"the board {kind} is a new set in each game, so chance sets its notches too"
            )
        if position is None:
            start = Position.new(
                kind or board, players=players, marbles=marbles, rules=rules, notches=notches, seed=0
            )
            return cls(
                start.board,
                start.players,
                start.hand,
                start.rules,
                notches,
                ply_cap,
                bool(placed),
                None,
                bool(hidden),
                kind,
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
        options = cls(*game, None, ply_cap, False, None, bool(hidden))
        return replace(options, position=options.given(start))

    def given(self, position: Position | str | None) -> Position | None:
        """A starting position, if it is one of this game."""
        if position is None:
            return None
        start = (
            Position.parse(position, board=None if self.random_set else self.board, rules=self.rules)
            if isinstance(position, str)
            else as_position(position)
        )
        if not self.suits(start):
            raise StayAliveError(
                f"the position must have the game's board, {self.rules} rules and {self.players} players"
            )
        if start.is_over:
            raise StayAliveError("the position is a finished game")
        return start

    def suits(self, position: Position) -> bool:
        board, own = position.board, self.board
        fits = (board.height, board.width) == (own.height, own.width) if self.random_set else board == own
        return fits and (position.rules, position.players) == (self.rules, self.players)

    def seen(self, position: Position) -> BlindGame | None:
        return BlindGame.of(position) if self.hidden else None

    def start(
        self, seed: int | None = None, notches: str | None = None, board: Board | None = None
    ) -> Position:
        """With `notches`, the marbles stay in hand."""
        return self.position or Position.new(
            board or self.random_set or self.board,
            players=self.players,
            marbles=self.hands,
            rules=self.rules,
            notches=notches or self.notches,
            seed=seed,
            placed=self.placed and not notches,
        )


def final_returns(position: Position, paying: int) -> list[float]:
    """Of the `paying` players, each who is out pays 1. The winner takes all, or those still in share it."""
    return [paying * points - 1 for points in points_at(position)]
