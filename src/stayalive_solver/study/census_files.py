"""A census's rows as CSV and as JSON Lines."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..game.board import Board, label_of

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
