"""What a census returns, and how that is written as text, CSV and JSON lines."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..game.board import Board, label_of, patterns_of
from ..game.move import Move
from ..game.position import Position
from ..game.result import Result
from ..game.setup import count_settings
from ..game.situation import Document
from ..game.solutions import Chances, Outcome
from ..notation.files import FilePath, write_text
from ..notation.rows import as_text, csv_text, json_lines
from ..notation.text import counted
from ..version import __version__
from .intervals import allowing_for

COLUMNS = (
    "board",
    "rules",
    "marbles",
    "notches",
    "outcome",
    "best",
    "winning",
    "drawing",
    "losing",
    "seconds",
)
_MULTIPLAYER_COLUMNS = ("players", "open", "winner", "chances")
_ORIGIN_COLUMNS = ("patterns", "seed", "version")

Rows = Iterable[Mapping[str, Any]]


def _origin(board: Board, seed: int | None) -> Document:
    """What it takes to make the same census again."""
    return {"patterns": patterns_of(board), "seed": seed, "version": __version__}


UNPLAYABLE = "no-room"
"""In place of an outcome: the start has too few closed cells for the marbles."""


@dataclass(frozen=True)
class CensusRow(Result):
    """One start. `outcome` is the first player's, or "no-room". The cell lists need `all_moves`."""

    notches: str
    outcome: str
    best: Move | None = None
    winning: tuple[Move, ...] | None = None
    drawing: tuple[Move, ...] | None = None
    losing: tuple[Move, ...] | None = None
    seconds: float = field(default=0.0, compare=False)
    open: tuple[Move, ...] | None = None
    """This and the next two are for three or four players. `chances` are the start's, in fallible play."""
    winner: int | None = None
    chances: Chances = ()
    board: Board | None = None
    """The start's own set, in a census of random sets."""

    def describe(self) -> str:
        """Such as "132/211: win, by r1c2"."""
        return f"{self.notches}: {self.outcome}" + (f", by {self.best}" if self.best else "")

    def _document(self) -> Document:
        return super()._document() | {"board": self.board and patterns_of(self.board)}


def _solved(players: int) -> tuple[str, ...]:
    return str(Outcome.WIN), str(Outcome.DRAW if players == 2 else Outcome.OPEN), str(Outcome.LOSS)


def _shares(counts: dict[str, int], players: int, is_whole: bool) -> dict[str, tuple[float, float, float]]:
    solved, unknown = sum(counts[name] for name in _solved(players)), counts[Outcome.UNKNOWN]
    total, shares = max(1, solved + unknown), {}
    for name in _solved(players):
        share = counts[name] / total
        if is_whole and solved + unknown:
            shares[name] = share, share, (counts[name] + unknown) / total
        else:
            shares[name] = share, *allowing_for(unknown, counts[name], solved)
    return shares


class _Rows(Result, ABC):
    """A result whose rows can be written to a file."""

    @abstractmethod
    def _text(self, is_csv: bool) -> str: ...

    def to_csv(self, path: FilePath | None = None) -> str:
        """The rows as CSV. With a path, they are written there too."""
        return _written(self._text(is_csv=True), path)

    def to_jsonl(self, path: FilePath | None = None) -> str:
        """The rows as JSON Lines. With a path, they are written there too."""
        return _written(self._text(is_csv=False), path)

    def save(self, path: FilePath) -> None:
        """Write the rows as CSV if the name ends in `.csv`, and otherwise as JSON Lines."""
        write_text(path, self._text(str(path).lower().endswith(".csv")))


def _written(text: str, path: FilePath | None) -> str:
    if path is not None:
        write_text(path, text)
    return text


@dataclass(frozen=True)
class Census(_Rows):
    """Who wins from each start. There are fewer `rows` than `starts` if it was stopped.

    In a census of random sets, each row has a board of its own, and `board` is the first that was drawn.
    """

    board: Board
    rules: str
    marbles: int | tuple[int, ...]
    starts: int
    rows: tuple[CensusRow, ...]
    resumed: int = field(default=0, compare=False)
    seconds: float = field(default=0.0, compare=False)
    players: int = 2
    reason: str | None = field(default=None, compare=False)
    """The limit that left some starts unknown."""
    seed: int | None = field(default=None, compare=False)
    has_random_sets: bool = False

    def describe(self) -> str:
        """Such as "729 starts of mini: 729 win"."""
        return f"{counted(self.starts, 'start')} of {label_of(self.board)}: {_counts_in_words(self.counts)}"

    @property
    def by_fortresses(self) -> dict[int, "Census"]:
        """The census of the starts whose sets have no fortress, one fortress, and so on.

        A start that was never reached could belong to any of them, and so is unknown in each.
        """
        groups = defaultdict[int, list[CensusRow]](list)
        for row in self.rows:
            groups[len((row.board or self.board).fortresses)].append(row)
        unreached = self.starts - len(self.rows)
        return {
            fortresses: replace(self, rows=tuple(rows), starts=len(rows) + unreached)
            for fortresses, rows in sorted(groups.items())
        }

    @property
    def chances(self) -> Chances:
        """With three or four players: each seat's chance in fallible play, averaged over the starts."""
        rows = [row.chances for row in self.rows if row.chances]
        return tuple(sum(seat) / len(rows) for seat in zip(*rows, strict=True))

    @property
    def counts(self) -> dict[str, int]:
        """How many starts are a win, a draw or open, a loss, unknown, and without room.

        A start that was never reached is unknown too.
        """
        counted = Counter(row.outcome for row in self.rows)
        counted[Outcome.UNKNOWN] += self.starts - len(self.rows)
        return {name: counted[name] for name in (*_solved(self.players), str(Outcome.UNKNOWN), UNPLAYABLE)}

    @property
    def shares(self) -> dict[str, tuple[float, float, float]]:
        """For each outcome: the share of the starts with room that is proved to have it, and a 95% interval.

        The interval allows for the unknown starts. That of a full count is certain, and has no other width.
        """
        is_whole = not self.has_random_sets and self.starts == count_settings(self.board)
        return _shares(self.counts, self.players, is_whole)

    def _document(self) -> Document:
        names = "rules", "marbles", "players", "chances", "starts", "resumed", "reason", "seconds"
        document = {"board": self.board.name} | {name: getattr(self, name) for name in names}
        document |= _counted(self) | _origin(self.board, self.seed)
        if self.has_random_sets:
            document["patterns"] = [patterns_of(row.board or self.board) for row in self.rows]
            document["fortresses"] = {
                str(count): _counted(part) for count, part in self.by_fortresses.items()
            }
        return document

    def _text(self, is_csv: bool) -> str:
        columns = COLUMNS + (_MULTIPLAYER_COLUMNS if self.players > 2 else ()) + _ORIGIN_COLUMNS
        columns += ("fortresses",) if self.has_random_sets else ()
        name = as_text(label_of(self.board)) if is_csv else self.board.name
        records = (self._record(row) | {"board": name} for row in self.rows)
        return csv_text(columns, records) if is_csv else json_lines(columns, records)

    def _record(self, row: CensusRow) -> Document:
        board = row.board or self.board
        game = {"rules": self.rules, "marbles": self.marbles, "players": self.players}
        chances = [round(chance, 4) for chance in row.chances]
        own = {"chances": chances, "fortresses": len(board.fortresses)}
        return game | row.to_dict() | own | _origin(board, self.seed)


@dataclass(frozen=True)
class PlacedRow(Result):
    """How many `positions` have one value, with an `example`. `outcome` is the first player's."""

    outcome: str
    plies: int | None
    positions: int
    example: Position

    def describe(self) -> str:
        """Such as "win in 7: 1,204 positions"."""
        value = f"{self.outcome} in {self.plies}" if self.plies else self.outcome
        return f"{value}: {counted(self.positions, 'position')}"


@dataclass(frozen=True)
class PlacedCensus(_Rows):
    """The values of positions whose marbles have just been placed, of which there are `positions` in all.

    Unless it `is_exact`, the rows count a sample of them, or a census that a limit cut short.
    """

    board: Board
    rules: str
    marbles: int | tuple[int, ...]
    players: int
    positions: int
    is_exact: bool
    rows: tuple[PlacedRow, ...]
    seconds: float = field(default=0.0, compare=False)
    sample: int | None = field(default=None, compare=False)
    """How many positions were drawn, or None if all of them were to be counted."""
    reason: str | None = field(default=None, compare=False)
    """The limit that left some positions unknown."""
    seed: int | None = field(default=None, compare=False)

    def describe(self) -> str:
        """Such as "9,504 placed positions of mini: 7,000 win, 2,504 loss"."""
        positions = counted(sum(self.counts.values()), "placed position")
        return f"{positions} of {label_of(self.board)}: {_counts_in_words(self.counts)}"

    @property
    def counts(self) -> dict[str, int]:
        """How many of the positions, or of the sample, are a win, a draw or open, a loss, and unknown."""
        counts = {
            name: sum(row.positions for row in self.rows if row.outcome == name)
            for name in _solved(self.players)
        }
        total = self.positions if self._is_whole else self.sample or sum(row.positions for row in self.rows)
        return counts | {str(Outcome.UNKNOWN): total - sum(counts.values())}

    @property
    def _is_whole(self) -> bool:
        """A result that release 0.3.0 pickled has neither a `sample` nor a `reason`."""
        return self.is_exact or (self.sample is None and self.reason is not None)

    @property
    def shares(self) -> dict[str, tuple[float, float, float]]:
        """As a `Census` has them."""
        return _shares(self.counts, self.players, self._is_whole)

    @property
    def longest(self) -> PlacedRow | None:
        """The forced win of the most plies, whichever player has it."""
        return max((row for row in self.rows if row.plies), key=lambda row: row.plies or 0, default=None)

    def _document(self) -> Document:
        about = {"board": self.board.name, "longest": self.longest}
        return super()._document() | about | _counted(self) | _origin(self.board, self.seed)

    def _text(self, is_csv: bool) -> str:
        game: Document = {
            "board": as_text(label_of(self.board)) if is_csv else self.board.name,
            "rules": self.rules,
        }
        game |= {"marbles": self.marbles} | _origin(self.board, self.seed)
        records = [game | row.to_dict() for row in self.rows]
        columns = ("board", "rules", "marbles", "outcome", "plies", "positions", "example", *_ORIGIN_COLUMNS)
        return csv_text(columns, records) if is_csv else json_lines(columns, records)


def _counts_in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)


def _counted(census: Census | PlacedCensus) -> Document:
    shares = {
        name: {"share": share, "interval": interval} for name, (share, *interval) in census.shares.items()
    }
    return {"counts": census.counts, "shares": shares}
