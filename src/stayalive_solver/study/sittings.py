"""A game in progress between any mix of people and engines."""

import random
import threading
from collections.abc import Callable, Sequence

from ..engines.choice import BestMove
from ..errors import IllegalMoveError, StayAliveError, quoted
from ..game.board import move_on
from ..game.explanations import Explanation
from ..game.move import Move
from ..game.position import Position
from ..game.record import HUMAN, Game
from ..game.solutions import MoveEstimate, MoveValue, Outcome
from ..notation.files import FilePath
from ..notation.text import printable
from ..runtime import limits
from ..runtime.limits import ENGINES, check_engine
from ..solver.api import Solver
from .analysis import analyse
from .mistakes import explain_values

Policy = Callable[[Position], Move | str | int]
Player = str | Policy
"""An engine's name, or a function from a position to a move or an action number."""


def name_of(player: object) -> str:
    return printable(str(getattr(player, "__name__", player)))


def ask(policy: Policy, name: str, position: Position) -> Move:
    """Its move, if that is legal."""
    answer = policy(position)
    try:
        position.play(answer)
    except StayAliveError as error:
        raise type(error)(f"the engine {quoted(name)}, at '{position}': {error}") from None
    return move_on(position.board, answer)[0]


QUIET_ROUNDS = 5
WON, STANDOFF, UNCONVERTED, UNDECIDED = ENDINGS = ("won", "stand-off", "unconverted", "undecided")
NOTICE = f"Nothing has dropped for {QUIET_ROUNDS} rounds, and nobody can force a win: this is a stand-off."
_SECONDS = 2.0


def ending_of(game: Game, solver: Solver, stop: threading.Event | None = None) -> str:
    """How a game stands where it was cut off. It is `unconverted` if a player could still force a win."""
    if game.end.is_over:
        return WON
    solution = solver.solve(game.end, plies=False, seconds=_SECONDS, stop=stop)
    return UNCONVERTED if solution.winner else UNDECIDED if solution.outcome == Outcome.UNKNOWN else STANDOFF


def is_standoff(game: Game, solver: Solver, stop: threading.Event | None = None) -> bool:
    plies = QUIET_ROUNDS * len(game.end.alive)
    earlier = game.positions[max(0, len(game.moves) - plies)]
    is_quiet = len(game.moves) >= plies and not earlier.is_placing and earlier.marbles == game.end.marbles
    return is_quiet and ending_of(game, solver, stop) == STANDOFF


_HINTS, _LONGEST_NAME = 3, 40


def _checked_names(names: Sequence[str | None] | None, players: int) -> tuple[str | None, ...]:
    given = () if names is None else limits.listed("names", names)
    if len(given) > players:
        raise StayAliveError(f"the game has {players} players, but there are {len(given)} names")
    for name in given:
        if name is not None and (not isinstance(name, str) or len(name) > _LONGEST_NAME):
            raise StayAliveError(f"a name is text of at most {_LONGEST_NAME} characters, not {quoted(name)}")
    return _printable((*given, *[None] * (players - len(given))))


def _printable(names: Sequence[str | None]) -> tuple[str | None, ...]:
    return tuple(printable((name or "").strip()) or None for name in names)


def seats_of(game: Game) -> list[str]:
    """Those of its record. Where that has none, a person plays first, against `auto`."""
    for seat in game.seats:
        if seat and seat.strip().lower() not in (HUMAN, *ENGINES):
            raise StayAliveError(
                f"the record seats {quoted(seat)}, which is no engine of ours: give the seats"
            )
    return [seat or ("auto" if place else HUMAN) for place, seat in enumerate(game.seats)]


class Sitting:
    """Each of `seats` is "human", an engine's name, or a function from a position to a move.

    `game` holds the moves so far, with the seats and the names as its tags. By default the names are its own.
    """

    def __init__(
        self,
        game: Game | Position | str,
        seats: Sequence[Player],
        *,
        names: Sequence[str | None] | None = None,
        seconds: float | None = None,
        nodes: int | None = None,
        seed: int | None = None,
        ply_cap: int = limits.PLY_CAP,
        store: FilePath | None = None,
    ) -> None:
        self.game = (
            Game.parse(game) if isinstance(game, str) else game if isinstance(game, Game) else Game(game)
        )
        players, seats = self.game.start.players, limits.listed("seats", seats)
        if len(seats) != players:
            raise StayAliveError(
                f"the game has {players} players, so it needs {players} seats, not {quoted(seats)}"
            )
        self.seats = tuple(seat if callable(seat) else check_engine(seat, also=HUMAN) for seat in seats)
        self.names = _checked_names(names, players) if names is not None else _printable(self.game.names)
        self.game = self.game.with_tags(self._tags(are_names_new=names is not None))
        self._seconds, self._nodes = limits.check_budget(seconds, nodes, limits.MOVE_SECONDS)
        self.ply_cap = limits.whole_number("the ply cap", ply_cap)
        self._generator, self._solver = random.Random(limits.check_seed(seed)), Solver(book=store)
        self._resumed_at = len(self.game.moves)

    def _tags(self, are_names_new: bool) -> dict[str, str | None]:
        tags: dict[str, str | None] = {}
        for player, (seat, before, name) in enumerate(
            zip(self.seats, self.game.seats, self.names, strict=True), 1
        ):
            tags |= {f"Name{player}": name} if are_names_new else {}
            if name_of(seat) != before:
                tags |= {f"Seat{player}": name_of(seat), f"Strength{player}": None}
        return tags

    @property
    def position(self) -> Position:
        return self.game.end

    @property
    def waits_for_person(self) -> bool:
        return not self.position.is_over and self.seats[self.position.turn - 1] == HUMAN

    @property
    def has_person(self) -> bool:
        """Whether a person is still in."""
        return any(self.seats[player - 1] == HUMAN for player in self.position.alive)

    @property
    def is_capped(self) -> bool:
        """Whether only engines are still in, and this sitting has reached the ply cap."""
        return (
            not (self.position.is_over or self.has_person)
            and len(self.game.moves) - self._resumed_at >= self.ply_cap
        )

    @property
    def is_standoff(self) -> bool:
        """Whether nothing has dropped for five rounds, and it is proved that nobody can force a win."""
        return is_standoff(self.game, self._solver)

    def play(self, move: Move | str | int) -> None:
        self.game = self.game.play(move)

    def end(self) -> None:
        """Note in the record how an unfinished game stands: a stand-off, an unconverted win, or undecided."""
        if not self.position.is_over:
            self.game = self.game.with_tags({"Ending": ending_of(self.game, self._solver)})

    def suggest(self) -> BestMove:
        """The move of the seat's engine, or for a person a hint. It is not played."""
        seat = self.seats[self.position.turn - 1]
        if callable(seat) and not self.position.is_over:
            move = ask(seat, name_of(seat), self.position)
            return BestMove(
                self.position, move, False, Outcome.UNKNOWN, 0.0, 0, 0, (move,), name_of(seat), "function"
            )
        engine, seed = "auto" if callable(seat) or seat == HUMAN else seat, self._generator.getrandbits(31)
        return self._solver.best_move(
            self.position, engine=engine, seconds=self._seconds, nodes=self._nodes, seed=seed
        )

    def hints(self) -> list[tuple[MoveValue | MoveEstimate, Explanation]]:
        """The best three moves, each with its value and what it does."""
        seconds = self._seconds or limits.MOVE_SECONDS
        found = analyse(self.position, seconds=seconds, solver=self._solver)
        values = found.values[:_HINTS]
        explained = explain_values(found.solution, [value.move for value in values], self._solver, seconds)
        return list(zip(values, explained, strict=True))

    def _moves_of_people(self) -> list[int]:
        return [
            ply for ply, before in enumerate(self.game.positions[:-1]) if self.seats[before.turn - 1] == HUMAN
        ]

    @property
    def can_undo(self) -> bool:
        return bool(self._moves_of_people())

    def undo(self) -> None:
        """Take back the last move that a person made, and the engines' moves since."""
        if not self.can_undo:
            raise IllegalMoveError("there is no move of yours to take back")
        self.game = self.game.take_back(len(self.game.moves) - self._moves_of_people()[-1])
