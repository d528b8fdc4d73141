"""Engines against each other."""

import math
import numbers
import random
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import StayAliveError, quoted
from ..game.batch import Batch
from ..game.blind import BlindGame
from ..game.board import Board, BoardLike, as_board, patterns_of, random_kind
from ..game.move import Move
from ..game.packing import Marbles
from ..game.position import Position, as_position
from ..game.record import Game
from ..game.referee import HIDDEN_TAG, shown_by
from ..game.result import Result
from ..game.situation import Document, points_at
from ..notation.files import FilePath, make_folder
from ..notation.rows import as_text, csv_text
from ..notation.text import counted
from ..notation.words import check_rules
from ..parallel.workers import WorkerContext, open_workers
from ..runtime import limits
from ..runtime.control import Control, Reporter
from ..runtime.limits import check_engine, generator_of
from ..solver.api import Solver, move_alone
from .intervals import LARGEST_LEAD, SequentialTest, elo_of, of_mean
from .sittings import ENDINGS, WON, Player, ask, ending_of, name_of

Budget = tuple[float | None, int | None]
_GAMES = 20


@dataclass(frozen=True)
class Score(Result):
    """A win is a point. A game that reaches the ply cap is shared by those still in."""

    engine: str
    games: int
    wins: int
    shared: int
    points: float
    distinct: int | None = field(default=None, compare=False)
    """How many of the starts differ. One that is played again the same way is no new evidence."""
    unfinished: int = field(default=0, compare=False)
    """How many more games a stop cut short. Short games end first, so the interval allows for these."""
    by_start: tuple[float, ...] = field(default=(), compare=False)
    """Its share on each start, which was played once from every seat."""

    @property
    def share(self) -> float:
        """The points for each game, from 0 to 1."""
        return self.points / max(1, self.games)

    def describe(self) -> str:
        """Such as "auto 75.0% (53.1% to 88.8%)"."""
        return "{} {:.1%} ({:.1%} to {:.1%})".format(self.engine, self.share, *self.interval)

    @property
    def interval(self) -> tuple[float, float]:
        """The share's 95% interval. A start's games are not independent, so they are one observation."""
        # A score that was pickled without its starts has only its games to go by.
        shares = self.by_start or (1.0,) * round(self.points) + (0.0,) * (self.games - round(self.points))
        missing = -(-self.unfinished * len(shares) // self.games) if self.games else 0
        distinct = (self.distinct or len(shares)) + missing
        return of_mean(shares + (0.0,) * missing, distinct)[0], of_mean(shares + (1.0,) * missing, distinct)[
            1
        ]

    def _document(self) -> Document:
        document = super()._document() | {"share": self.share, "interval": self.interval}
        return {key: value for key, value in document.items() if key != "by_start"}


@dataclass(frozen=True)
class Match(Result):
    """The games of a match, and the `scores` in the order of the engines.

    `seatings` give each game's engines, by their place in that order. With random sets, each game has a
    board of its own, and `board` is the first.
    """

    board: Board
    rules: str
    scores: tuple[Score, ...]
    games: tuple[Game, ...]
    seatings: tuple[tuple[int, ...], ...]
    seconds: float = field(default=0.0, compare=False)
    endings: tuple[str, ...] = field(default=(), compare=False)
    """For each game: "won", or at the ply cap "stand-off", "unconverted" or "undecided"."""
    is_hidden: bool = False
    sprt: str | None = None
    """What the sequential test decided: "accepted", "rejected", or None."""

    @property
    def elo(self) -> tuple[float, float, float] | None:
        """With two engines, the first one's lead, and its 95% interval. It is at most 1,200 either way."""
        if len(self.scores) != 2 or not self.games:
            return None
        low, high = self.scores[0].interval
        return elo_of(self.scores[0].share), elo_of(low), elo_of(high)

    def rows(self) -> list[dict[str, Any]]:
        """A plain dict for each game. `player_1` is the engine in that seat, and `points_1` what it took."""
        rows = []
        for number, (game, seating) in enumerate(zip(self.games, self.seatings, strict=True)):
            row: dict[str, Any] = {"game": number + 1, "start": number // len(seating) + 1}
            row |= {f"player_{seat}": self.scores[entrant].engine for seat, entrant in enumerate(seating, 1)}
            row |= {f"points_{seat + 1}": points for seat, points in enumerate(points_at(game.end))}
            row |= {"winner": game.end.winner, "ending": game.ending or WON, "plies": len(game.moves)}
            rows.append(row | {"position": str(game.start), "moves": " ".join(map(str, game.moves))})
        return rows

    def to_csv(self) -> str:
        """The `rows` as CSV."""
        rows = [
            {key: as_text(each) if "player" in key else each for key, each in row.items()}
            for row in self.rows()
        ]
        return csv_text(list(rows[0]) if rows else ["game"], rows)

    def describe(self) -> str:
        """Each engine's share of the points, with its 95% interval."""
        return f"{counted(len(self.games), 'game')}: {', '.join(map(str, self.scores))}"

    @property
    def counts(self) -> dict[str, int]:
        """How many games had each ending."""
        return {ending: self.endings.count(ending) for ending in ENDINGS}

    @property
    def distinct(self) -> int:
        """How many of the games differ."""
        return len(set(self.games))

    @property
    def by_seat(self) -> tuple[Score, ...]:
        """The same games, scored for each seat."""
        seats = range(1, len(self.scores) + 1)
        unfinished = self.scores[0].unfinished
        return tuple(
            _score(f"player {seat}", [(seat, game) for game in self.games], unfinished, len(seats))
            for seat in seats
        )

    def _document(self) -> Document:
        return {
            "board": self.board.name,
            "patterns": list(dict.fromkeys(patterns_of(game.start.board) for game in self.games)),
            "hidden": self.is_hidden,
            "rules": self.rules,
            "games": len(self.games),
            "distinct": self.distinct,
            "capped": sum(not game.end.is_over for game in self.games),
            "seconds": self.seconds,
            "endings": self.counts,
            "elo": self.elo,
            "sprt": self.sprt,
            "scores": self.scores,
            "seats": self.by_seat,
        }


class _Fixture(NamedTuple):
    number: int
    start: Position
    seating: tuple[int, ...]
    seed: int

    @property
    def start_number(self) -> int:
        return (self.number - 1) // len(self.seating)


class _Played(NamedTuple):
    fixture: _Fixture
    game: Game
    ending: str


class _Referee:
    def __init__(
        self, players: Sequence[Player], budgets: Sequence[Budget], ply_cap: int, hidden: bool
    ) -> None:
        self._is_hidden = hidden
        self._players = [player if callable(player) else check_engine(player) for player in players]
        self._budgets, self._ply_cap = budgets, ply_cap
        self._calling = threading.Lock()  # a caller's own function need not be thread-safe
        names = [name_of(player) for player in self._players]
        self.names = [f"{name} ({at})" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]

    def play(self, fixture: _Fixture, memory: int, stop: threading.Event | None) -> tuple[Game, str] | None:
        """The game and its ending, or None if it was stopped."""
        position, moves, generator = fixture.start, list[Move](), random.Random(fixture.seed)
        # A Solver for each seat, so that no engine gains from another's tables.
        solvers = [Solver(memory=max(1, memory // position.players), threads=1) for _ in fixture.seating]
        seen = BlindGame.of(position) if self._is_hidden else None
        while not position.is_over and len(moves) < self._ply_cap and not (stop and stop.is_set()):
            entrant = fixture.seating[position.turn - 1]
            player = self._players[entrant]
            if isinstance(player, str):
                seed, solver = generator.getrandbits(31), solvers[position.turn - 1]
                move = move_alone(solver, seen or position, player, self._budgets[entrant], seed, stop)
            else:
                with self._calling:
                    move = ask(player, self.names[entrant], seen or position)
            position = position.play(move)
            seen = seen and shown_by(seen, move, position)
            moves.append(move)
        game = Game(fixture.start, moves)
        ending = ending_of(game, solvers[0], stop)
        tags = {"Ending": None if ending == WON else ending} | (HIDDEN_TAG if self._is_hidden else {})
        for seat, entrant in enumerate(fixture.seating, 1):
            tags |= {f"Name{seat}": self.names[entrant], f"Seat{seat}": name_of(self._players[entrant])}
        return None if stop and stop.is_set() else (game.with_tags(tags), ending)


def _fixtures(starts: Iterator[Position], generator: random.Random) -> Iterator[_Fixture]:
    for number, start in enumerate(starts):
        seats = start.players
        for shift in range(seats):
            seating = tuple((seat - shift) % seats for seat in range(seats))
            yield _Fixture(number * seats + shift + 1, start, seating, generator.getrandbits(31))


def _given_starts(
    starts: Iterable[Position | str], board: BoardLike | None, rules: str, seats: int
) -> list[Position]:
    """Text is read on the match's board and rules, if those were named."""
    named = None if rules == "standard" else check_rules(rules)
    parse, given = partial(Position.parse, board=board, rules=named), []
    for row, start in enumerate(limits.listed("starts", starts)):
        try:
            position = parse(start) if isinstance(start, str) else as_position(start)
            if (position.board, position.rules) != (
                (board and as_board(board)) or position.board,
                named or position.rules,
            ):
                raise StayAliveError("it is not on the board and under the rules that were named")
            if position.is_over or position.players != seats:
                raise StayAliveError(
                    "it is a finished game"
                    if position.is_over
                    else f"it has {position.players} players, for {seats} engines"
                )
        except StayAliveError as error:
            raise type(error)(f"row {row} of the starts: {error}") from None
        given.append(position)
    if not given:
        raise StayAliveError("the starts hold no positions")
    Batch.of(given)  # It raises an error unless they share a size and the rules.
    return given


def _budgets(seconds: Any, nodes: Any, seats: int) -> list[Budget]:
    """One number holds for every engine that has none of the other kind."""
    lists = {}
    for name, value in (("seconds", seconds), ("nodes", nodes)):
        if isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "shape", None) != ():
            lists[name] = list(value)
            if len(lists[name]) != seats:
                raise StayAliveError(
                    f"{name} must be one number, or one for each of the {seats} engines, not {quoted(value)}"
                )
    pairs = zip(lists.get("seconds", [None] * seats), lists.get("nodes", [None] * seats), strict=True)
    shared = None if "seconds" in lists else seconds, None if "nodes" in lists else nodes
    return [
        limits.check_budget(*(shared if pair == (None, None) else pair), limits.MATCH_SECONDS)
        for pair in pairs
    ]


def _score(name: str, played: Sequence[tuple[int, Game]], unfinished: int, seats: int) -> Score:
    """Each game comes with the player whose score this is. A start's games stand together."""
    points = [points_at(game.end)[player - 1] for player, game in played]
    starts = range(0, len(played), seats)
    distinct = len({tuple(played[first : first + seats]) for first in starts})
    by_start = tuple(math.fsum(points[first : first + seats]) / seats for first in starts)
    wins, shared = points.count(1), sum(0 < each < 1 for each in points)
    return Score(name, len(played), wins, shared, math.fsum(points), distinct, unfinished, by_start)


class _Stopper:
    """Feeds the sequential test. It takes the starts in their order, since short games end first."""

    def __init__(self, leads: Any, engines: int) -> None:
        leads = limits.listed("sprt", leads)
        are_numbers = all(
            isinstance(lead, numbers.Real) and abs(float(lead)) <= LARGEST_LEAD for lead in leads
        )
        if len(leads) != 2 or not are_numbers or not leads[0] < leads[1]:
            raise StayAliveError(
                f"sprt must be two leads in Elo, the lower first, such as (0, 20), not {quoted(leads)}"
            )
        if engines != 2:
            raise StayAliveError("sprt tests the lead of one engine over another, so it needs exactly two")
        self.test = SequentialTest(*leads)
        self._points = defaultdict[int, list[float]](list)

    def add(self, fixture: _Fixture, game: Game) -> None:
        self._points[fixture.start_number].append(points_at(game.end)[fixture.seating.index(0)])
        while not self.test.verdict and len(self._points[self.test.count]) == 2:
            self.test.add(sum(self._points[self.test.count]) / 2)


def _match_of(like: Position, names: list[str], played: list[_Played], begun: int, seconds: float) -> Match:
    """`begun` is how many games there would be, had every start that was begun been played out."""
    # A start that was not played from every seat would favour whoever had the better seat.
    games_of = Counter(each.fixture.start_number for each in played)
    kept = [each for each in played if games_of[each.fixture.start_number] == len(names)]
    kept.sort(key=lambda each: each.fixture.number)
    scores = tuple(
        _score(
            name,
            [(each.fixture.seating.index(entrant) + 1, each.game) for each in kept],
            begun - len(kept),
            len(names),
        )
        for entrant, name in enumerate(names)
    )
    games, endings = tuple(each.game for each in kept), tuple(each.ending for each in kept)
    seatings = tuple(each.fixture.seating for each in kept)
    return Match(like.board, like.rules, scores, games, seatings, seconds, endings)


def match(
    engines: Sequence[Player],
    *,
    board: BoardLike | None = None,
    marbles: Marbles | None = None,
    rules: str = "standard",
    games: int = _GAMES,
    seed: int = 0,
    starts: Iterable[Position | str] | None = None,
    seconds: float | Sequence[float | None] | None = None,
    nodes: int | Sequence[int | None] | None = None,
    placed: bool = False,
    hidden: bool = False,
    sprt: tuple[float, float] | None = None,
    ply_cap: int = limits.PLY_CAP,
    workers: int | None = None,
    memory: limits.Size | None = None,
    records: FilePath | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Match:
    """Play two to four engines against each other.

    An engine is a name, or a function from a position to a move.

    `games` is rounded up so that each start is played from every seat. The `seed` deals the starts, unless
    `starts` gives them. The board `random` is a new set for each start. With `hidden`, no player knows the
    holes, and a function gets a `BlindGame`.

    `seconds` or `nodes` is the budget for a move, or a list with one for each engine. A game is cut off at
    `ply_cap`. `records` is a folder in which each game is saved as it ends.

    With `sprt=(0, 20)`, it stops once the first of two engines is shown to lead by 20 Elo or by 0, with
    errors of 5%. `games` is then the most to play.

    A function's illegal move raises IllegalMoveError.

    >>> match(["auto", "random"], board="mini", games=4, nodes=2000).scores[0].games
    4
    """
    engines, seed = limits.listed("engines", engines), limits.check_seed(seed)  # type: ignore[assignment]
    if not 2 <= len(engines) <= 4:
        raise StayAliveError(
            f"a match needs a list of 2 to 4 engines, one for each seat, not {quoted(engines)}"
        )
    referee = _Referee(
        engines,
        _budgets(seconds, nodes, len(engines)),
        limits.whole_number("the ply cap", ply_cap),
        bool(hidden),
    )
    generator = generator_of(seed)
    stopper = None if sprt is None else _Stopper(sprt, len(engines))
    if starts is None:
        new = partial(Position.new, board, players=len(engines), marbles=marbles, rules=rules)
        first_seed = generator_of(seed).getrandbits(31) if random_kind(board) else seed
        first, count = new(seed=first_seed), -(-limits.whole_number("games", games) // len(engines))
        positions: Iterator[Position] = (
            new(seed=generator.getrandbits(31), placed=placed) for _ in range(count)
        )
    elif games != _GAMES or marbles is not None or placed:
        raise StayAliveError(
            "each of the starts is played once from every seat, so leave out games, marbles and placed"
        )
    else:
        given = _given_starts(starts, board, rules, len(engines))
        first, count, positions = given[0], len(given), iter(given)
    control, played = Control(stop=stop, progress=progress), list[_Played]()
    # Starts that are given are no random sample, so the intervals allow for all of them.
    begun = set() if starts is None else set(range(count))

    def result() -> Match:
        verdict = stopper.test.verdict if stopper else None
        starts = set(range(stopper.test.count)) if stopper and verdict else begun
        kept = [each for each in played if each.fixture.start_number in starts]
        whole = _match_of(first, referee.names, kept, len(starts) * len(engines), control.clock.elapsed)
        return replace(whole, is_hidden=bool(hidden), sprt=verdict)

    control.meter.count("games", 0, count * len(engines))
    with open_workers(workers, memory) as opened:
        folder, share = (
            None if records is None else make_folder(records),
            limits.usable_memory(memory) // opened.count,
        )

        def play(fixture: _Fixture, worker: WorkerContext) -> tuple[Game, str] | None:
            begun.add(fixture.start_number)
            return referee.play(fixture, share, worker.stop)

        try:
            with closing(
                opened.results(play, _fixtures(positions, generator), control, queued=True)
            ) as ended:
                for fixture, (game, ending) in ((fixture, end) for fixture, end in ended if end):
                    played.append(_Played(fixture, game, ending))
                    control.meter.count("games", len(played), count * len(engines))
                    if folder:
                        _save(folder, fixture, game)
                    if stopper:
                        stopper.add(fixture, game)
                        if stopper.test.verdict:
                            break
        except StayAliveError as error:
            error._finished = result() if played else None
            raise
    return result()


def _save(folder: Path, fixture: _Fixture, game: Game) -> None:
    """Records of an earlier match in the same folder are kept."""
    path, copy = folder / f"game-{fixture.number:04}.txt", 1
    while path.exists():
        copy += 1
        path = folder / f"game-{fixture.number:04}-{copy}.txt"
    game.save(path)
