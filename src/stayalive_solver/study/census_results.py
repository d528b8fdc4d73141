"""What a census returns, and how that is written as text, CSV and JSON lines."""

import csv
import io
import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..game.board import Board, label_of
from ..game.move import Move
from ..game.packing import Marbles
from ..game.position import Document, Position
from ..game.result import Result
from ..game.setup import count_settings
from ..game.solutions import Chances, Outcome
from ..notation.files import FilePath, write_text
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
_FORMULA_STARTS = ("=", "+", "-", "@")

Rows = Iterable[Mapping[str, Any]]


def _columns(players: int) -> tuple[str, ...]:
    return COLUMNS if players == 2 else (*COLUMNS, "players", "open", "winner", "chances")


def _records(name: str, rules: str, marbles: Marbles, players: int, rows: Rows) -> Iterator[dict[str, Any]]:
    for row in rows:
        cells = {key: [str(move) for move in value] for key, value in row.items() if isinstance(value, tuple)}
        plain = {"best": row["best"] and str(row["best"]), "seconds": round(row["seconds"], 4)}
        record = {"board": name, "rules": rules, "marbles": marbles, **row, **cells, **plain}
        record |= {"players": players, "chances": [round(chance, 4) for chance in row["chances"]]}
        yield {column: record[column] for column in _columns(players)}


def as_json_lines(board: Board, rules: str, marbles: Marbles, players: int, rows: Rows) -> str:
    return "".join(
        json.dumps(record) + "\n" for record in _records(board.name, rules, marbles, players, rows)
    )


def as_csv(board: Board, rules: str, marbles: Marbles, players: int, rows: Rows) -> str:
    return _csv(_columns(players), _records(_name_in_csv(board), rules, marbles, players, rows))


def _name_in_csv(board: Board) -> str:
    """A spreadsheet would run a name that looks like a formula."""
    name = label_of(board)
    return f"'{name}" if name.lstrip().startswith(_FORMULA_STARTS) else name


def _csv(columns: tuple[str, ...], records: Rows) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for record in records:
        writer.writerow(
            {
                key: " ".join(map(str, value)) if isinstance(value, list | tuple) else value
                for key, value in record.items()
            }
        )
    return text.getvalue()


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


class _Table(Result, ABC):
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
class Census(_Table):
    """`rows` are in the order of their settings. There are fewer than `starts` if it was stopped."""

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
        return _shares(self.counts, self.players, self.starts == count_settings(self.board))

    def _document(self) -> Document:
        names = "rules", "marbles", "players", "chances", "starts", "resumed", "reason", "seconds"
        return {"board": self.board.name} | {name: getattr(self, name) for name in names} | _counted(self)

    def _text(self, is_csv: bool) -> str:
        as_text = as_csv if is_csv else as_json_lines
        return as_text(self.board, self.rules, self.marbles, self.players, map(vars, self.rows))


@dataclass(frozen=True)
class PlacedRow(Result):
    """How many `positions` have one value, with an `example`. `outcome` is the first player's."""

    outcome: str
    plies: int | None
    positions: int
    example: Position


@dataclass(frozen=True)
class PlacedCensus(_Table):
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
        return super()._document() | {"board": self.board.name, "longest": self.longest} | _counted(self)

    def _text(self, is_csv: bool) -> str:
        game = {"board": _name_in_csv(self.board) if is_csv else self.board.name, "rules": self.rules}
        records = [game | {"marbles": self.marbles} | row.to_dict() for row in self.rows]
        columns = (*game, "marbles", "outcome", "plies", "positions", "example")
        return _csv(columns, records) if is_csv else "".join(json.dumps(record) + "\n" for record in records)


def _counted(census: Census | PlacedCensus) -> Document:
    shares = {
        name: {"share": share, "interval": interval} for name, (share, *interval) in census.shares.items()
    }
    return {"counts": census.counts, "shares": shares}
