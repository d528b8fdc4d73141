"""What a census returns, and how that is written as text, CSV and JSON lines."""

import csv
import io
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..game.board import Board, label_of
from ..game.files import FilePath, write_text
from ..game.move import Move
from ..game.results import Chances, Outcome, Result
from ..game.setup import count_settings
from .intervals import wilson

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


def _records(name: str, rules: str, marbles: int, players: int, rows: Rows) -> Iterator[dict[str, Any]]:
    for row in rows:
        cells = {key: [str(move) for move in value] for key, value in row.items() if isinstance(value, tuple)}
        plain = {"best": row["best"] and str(row["best"]), "seconds": round(row["seconds"], 4)}
        record = {"board": name, "rules": rules, "marbles": marbles, **row, **cells, **plain}
        record |= {"players": players, "chances": [round(chance, 4) for chance in row["chances"]]}
        yield {column: record[column] for column in _columns(players)}


def as_json_lines(board: Board, rules: str, marbles: int, players: int, rows: Rows) -> str:
    return "".join(
        json.dumps(record) + "\n" for record in _records(board.name, rules, marbles, players, rows)
    )


def as_csv(board: Board, rules: str, marbles: int, players: int, rows: Rows) -> str:
    name = label_of(board)
    if name.lstrip().startswith(_FORMULA_STARTS):
        name = f"'{name}"  # or a spreadsheet would run it
    text = io.StringIO()
    writer = csv.DictWriter(text, _columns(players), lineterminator="\n")
    writer.writeheader()
    for record in _records(name, rules, marbles, players, rows):
        writer.writerow(
            {
                key: " ".join(map(str, value)) if isinstance(value, list) else value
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


@dataclass(frozen=True)
class Census(Result):
    """`rows` are in the order of their settings. There are fewer than `starts` if it was stopped."""

    board: Board
    rules: str
    marbles: int
    starts: int
    rows: tuple[CensusRow, ...]
    resumed: int = field(default=0, compare=False)
    seconds: float = field(default=0.0, compare=False)
    players: int = 2

    @property
    def _solved(self) -> tuple[Outcome, ...]:
        return Outcome.WIN, Outcome.DRAW if self.players == 2 else Outcome.OPEN, Outcome.LOSS

    @property
    def chances(self) -> Chances:
        """With three or four players: each seat's chance in fallible play, averaged over the starts."""
        rows = [row.chances for row in self.rows if row.chances]
        return tuple(sum(seat) / len(rows) for seat in zip(*rows, strict=True))

    @property
    def counts(self) -> dict[str, int]:
        """How many starts are a win, a draw or open, a loss, unknown, and without room."""
        counted = Counter(row.outcome for row in self.rows)
        return {str(name): counted[name] for name in (*self._solved, Outcome.UNKNOWN, UNPLAYABLE)}

    @property
    def shares(self) -> dict[str, tuple[float, float, float]]:
        """Each outcome's share of the solved starts, and its 95% interval. A full count has no width."""
        counts = self.counts
        solved = sum(counts[name] for name in self._solved)
        is_whole = solved > 0 and solved + counts[UNPLAYABLE] == count_settings(self.board)
        shares = {str(name): counts[name] / max(1, solved) for name in self._solved}
        return {
            name: (share, share, share) if is_whole else (share, *wilson(counts[name], solved))
            for name, share in shares.items()
        }

    def to_csv(self, path: FilePath | None = None) -> str:
        """The rows as CSV. With a path, they are written there too."""
        return self._written(as_csv, path)

    def to_jsonl(self, path: FilePath | None = None) -> str:
        """The rows as JSON Lines. With a path, they are written there too."""
        return self._written(as_json_lines, path)

    def _written(self, as_text: Callable[..., str], path: FilePath | None) -> str:
        text = as_text(self.board, self.rules, self.marbles, self.players, map(vars, self.rows))
        if path is not None:
            write_text(path, text)
        return text

    def save(self, path: FilePath) -> None:
        """Write the rows as CSV if the name ends in `.csv`, and otherwise as JSON Lines."""
        write_text(path, self.to_csv() if str(path).lower().endswith(".csv") else self.to_jsonl())
