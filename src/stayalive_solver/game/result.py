"""The base of every public result, which turns it into plain data."""

import math
from dataclasses import fields
from typing import Any

from .move import Move
from .position import Position
from .situation import Document


class Result:
    """A frozen dataclass. One whose plain data is more than its fields overrides `_document`."""

    def __init_subclass__(cls) -> None:
        # A dataclass keeps a `__repr__` that its own class has. Its usual one can fill many screens.
        cls.__repr__ = Result._in_brackets  # type: ignore[method-assign, assignment]

    def describe(self) -> str:
        """The result in one line, which is also how it prints."""
        raise NotImplementedError

    def __str__(self) -> str:
        return self.describe()

    def _in_brackets(self) -> str:
        return f"<{type(self).__name__}: {self}>"

    def to_dict(self) -> dict[str, Any]:
        """As plain lists, numbers and text. Where a command gives this result, it is what `--json` prints."""
        document = self._document()
        if "seconds" in document:
            document["seconds"] = round(document["seconds"], 4)
        return {key: _plain(value) for key, value in document.items()}

    def _document(self) -> Document:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, str | Move | Position):
        return str(value)
    if isinstance(value, Result):
        return value.to_dict()
    return None if isinstance(value, float) and math.isnan(value) else value
