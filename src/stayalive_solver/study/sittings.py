"""A game in progress between any mix of people and engines."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

from ..engines.choice import BestMove
from ..errors import IllegalMoveError, StayAliveError, quoted
from ..game.blind import BlindGame
from ..game.explanations import Explanation
from ..game.move import Move
from ..game.position import Position, exact_position
from ..game.record import HUMAN, Game
from ..game.referee import HIDDEN_TAG, as_seen, is_hidden, read_game
from ..game.situation import Situation
from ..game.solutions import MoveEstimate, MoveValue, Outcome
from ..game.steps import marked_fields
from ..notation.files import FilePath
from ..notation.text import printable
from ..runtime import limits
from ..runtime.limits import ENGINES, check_engine, generator_of
from ..solver.api import Solver
from .analysis import analyse
from .mistakes import explain_values, last_mistake_in

Policy = Callable[[Any], Move | str | SupportsIndex]
Player = str | Policy
"""An engine's name, or a function from a `Position` or a `BlindGame` to a move or an action number."""


def name_of(player: object) -> str:
    return printable(str(getattr(player, "__name__", player)))


def ask(policy: Policy, name: str, shown: Situation) -> Move:
    """Its move, if that is legal."""
    answer = policy(shown)
    try:
        return shown._legal(answer)[0]
    except StayAliveError as error:
        raise type(error)(f"the engine {quoted(name)}, at '{marked_fields(shown)}': {error}") from None


QUIET_ROUNDS, QUIET_BLIND_ROUNDS = 5, 8
WON, STANDOFF, UNCONVERTED, UNDECIDED = ENDINGS = ("won", "stand-off", "unconverted", "undecided")
_NOTICE = f"Nothing has dropped for {QUIET_ROUNDS} rounds, and nobody can force a win: this is a stand-off."
_GUESS = f"Nothing has dropped for {QUIET_BLIND_ROUNDS} rounds. This may be a stand-off, but that is a guess."
_SECONDS = 2.0


def ending_of(game: Game | BlindGame, solver: Solver, stop: threading.Event | None = None) -> str:
    """How a game stands where it was cut off. It is `unconverted` if a player could still force a win."""
    if game.end.is_over:
        return WON
    if (position := exact_position(game.end)) is None:
        return UNDECIDED
    solution = solver.solve(position, plies=False, seconds=_SECONDS, stop=stop)
    return UNCONVERTED if solution.winner else UNDECIDED if solution.outcome == Outcome.UNKNOWN else STANDOFF


def _is_quiet(game: Game | BlindGame, rounds: int) -> bool:
    plies, positions = rounds * len(game.end.alive), game.positions
    earlier = positions[max(0, len(positions) - 1 - plies)]
    return len(positions) > plies and not earlier.is_placing and earlier.marbles == game.end.marbles


def standoff_notice(
    game: Game | BlindGame, solver: Solver, stop: threading.Event | None = None
) -> str | None:
    """The words with which the players are offered to end a game that goes nowhere."""
    if game.end.is_over or not _is_quiet(game, QUIET_ROUNDS):
        return None
    if exact_position(game.end) is None:
        return _GUESS if _is_quiet(game, QUIET_BLIND_ROUNDS) else None
    return _NOTICE if ending_of(game, solver, stop) == STANDOFF else None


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


def seats_of(game: Game | BlindGame) -> list[str]:
    """Those of its record.

    Where that has none, a person plays first against `auto`, or at a real table all do.
    """
    for seat in game.seats:
        if seat and seat.strip().lower() not in (HUMAN, *ENGINES):
            raise StayAliveError(
                f"the record seats {quoted(seat)}, which is no engine of ours: give the seats"
            )
    others = HUMAN if isinstance(game, BlindGame) else "auto"
    return [seat or (others if place else HUMAN) for place, seat in enumerate(game.seats)]


class Sitting:
    """A game in progress.

    Each of `seats` is "human", an engine's name, or a function from a position to a move.

    `game` holds the moves so far, with the seats and the `names` as its tags. It may be a `BlindGame`. With
    `hidden`, the board of a known game is kept from every seat, and `position` is what the players see.

    `seconds` or `nodes` is an engine's budget for a move, and `store` is read as an opening book. Engines
    that play alone stop at `ply_cap`. The wrong number of seats raises StayAliveError.

    >>> sitting = Sitting(".11/..2/2.. 132/211 1", ["human", "auto"])
    >>> sitting.play("r2-")
    >>> sitting.play(sitting.suggest().move)
    >>> sitting.waits_for_person
    True
    """

    def __init__(
        self,
        game: Game | BlindGame | Position | str,
        seats: Sequence[Player],
        *,
        hidden: bool = False,
        names: Sequence[str | None] | None = None,
        seconds: float | None = None,
        nodes: int | None = None,
        seed: int | None = None,
        ply_cap: int = limits.PLY_CAP,
        store: FilePath | None = None,
    ) -> None:
        game = read_game(game) if isinstance(game, str) else game
        self.game: Game | BlindGame = game if isinstance(game, Game | BlindGame) else Game(game)
        if hidden and isinstance(self.game, BlindGame):
            raise StayAliveError(
                "hidden needs a board to hide, and the holes of a blind game are unknown already"
            )
        if hidden:
            self.game = self.game.with_tags(HIDDEN_TAG)
        self._seen = as_seen(self.game) if isinstance(self.game, Game) and is_hidden(self.game) else None
        self._seen_of = self.game
        players, seats = self.game.end.players, limits.listed("seats", seats)
        if len(seats) != players:
            raise StayAliveError(
                f"the game has {players} players, so it needs {players} seats, not {quoted(seats)}"
            )
        self.seats = tuple(seat if callable(seat) else check_engine(seat, also=HUMAN) for seat in seats)
        self.names = _checked_names(names, players) if names is not None else _printable(self.game.names)
        self.game = self.game.with_tags(self._tags(are_names_new=names is not None))
        self._seconds, self._nodes = limits.check_budget(seconds, nodes, limits.MOVE_SECONDS)
        self.ply_cap = limits.whole_number("the ply cap", ply_cap)
        self._generator, self._solver = generator_of(seed), Solver(book=store)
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
    def _known(self) -> Game | BlindGame:
        """The game as its players know it."""
        if self._seen is None or isinstance(self.game, BlindGame):
            return self.game
        if self._seen_of is not self.game:
            self._seen, self._seen_of = as_seen(self.game, self._seen), self.game
        return self._seen

    @property
    def position(self) -> Position | BlindGame:
        """What the players see now."""
        return self._known.end

    @property
    def waits_for_person(self) -> bool:
        """Whether it is a person's turn."""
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
        """Whether nothing has dropped for five rounds, and it is proved that nobody can force a win.

        Where the holes are unknown, it is a guess, which is made after eight rounds.
        """
        return self._standoff_notice() is not None

    def _standoff_notice(self) -> str | None:
        return standoff_notice(self._known, self._solver)

    def play(self, move: Move | str | SupportsIndex, shows: str | None = None) -> None:
        """Make a move for the player to move, or raise IllegalMoveError.

        In a blind game, `shows` is what a slide's line then shows. A clash does not stop the game.
        """
        if isinstance(self.game, BlindGame):
            self.game = self.game.play(move, shows, lenient=True)
        elif shows is not None:
            raise StayAliveError("shows is for a blind game, and this game's board is known")
        else:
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
        engine = check_engine("auto" if callable(seat) or seat == HUMAN else seat)
        seed = self._generator.getrandbits(31)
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

    def last_mistake(self) -> str | None:
        """If the last move is proved to have thrown value away, a sentence that says what can now be had."""
        game, seconds = self._known, self._seconds or limits.MOVE_SECONDS
        return last_mistake_in(game, self._solver, seconds)

    def _moves_of_people(self) -> list[int]:
        earlier: Sequence[Position | BlindGame] = self.game.positions[:-1]
        return [ply for ply, before in enumerate(earlier) if self.seats[before.turn - 1] == HUMAN]

    @property
    def can_undo(self) -> bool:
        """Whether a person has made a move."""
        return bool(self._moves_of_people())

    def undo(self) -> None:
        """Take back the last move that a person made, and the engines' moves since."""
        if not self.can_undo:
            raise IllegalMoveError("there is no move of yours to take back")
        self.game = self.game.take_back(len(self.game.moves) - self._moves_of_people()[-1])
