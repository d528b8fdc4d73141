"""Rows of results, as CSV or as JSON Lines."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_text(name: str) -> str:
    """A spreadsheet would run a name that looks like a formula."""
    return f"'{name}" if name.lstrip().startswith(_FORMULA_STARTS) else name


def json_lines(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    return "".join(json.dumps({column: row[column] for column in columns}) + "\n" for row in rows)


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        values = (row.get(column) for column in columns)
        writer.writerow(
            " ".join(map(str, each)) if isinstance(each, list | tuple) else each for each in values
        )
    return text.getvalue()
