"""Checks the arrays that users hand in. An error names the first row that is wrong."""

from typing import Any

import numpy as np

from ..errors import StayAliveError, quoted
from ..kernel.jit import Array


def as_array(name: str, values: Any, shape: tuple[int, ...], *, whole: bool = False) -> Array:
    """Numbers of this shape, as `int64` if they must be `whole` and otherwise as `float64`."""
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise StayAliveError(
            f"{name} must be an array of shape {shape}: {_ragged(values, shape) or quoted(str(error), 80)}"
        ) from None
    if array.shape != shape:
        raise StayAliveError(f"{name} must have the shape {shape}, not {array.shape}")
    if array.size and array.dtype.kind not in ("iu" if whole else "biuf"):
        row = next(
            (
                row
                for row, item in enumerate(values)
                if np.asarray(item).dtype.kind not in ("iu" if whole else "biuf")
            ),
            0,
        )
        kind = "whole numbers" if whole else "numbers"
        raise StayAliveError(
            f"{name} must be {kind}, but row {row} holds {quoted(_plain(array, values, row))}"
        )
    return np.ascontiguousarray(array, np.int64 if whole else np.float64)


def _plain(array: Array, values: Any, row: int) -> object:
    return values[row] if isinstance(values, list | tuple) else array[row : row + 1].tolist()[0]


def _ragged(values: Any, shape: tuple[int, ...]) -> str | None:
    for row, item in enumerate(values if isinstance(values, list | tuple) else ()):
        if ((len(item),) if hasattr(item, "__len__") else ()) != shape[1:]:
            return f"row {row} is {quoted(item)}"
    return None


def refuse_rows(is_wrong: Array, message: str) -> None:
    """Raise for the first row that has a True. `message` has a place for its number."""
    if is_wrong.any():
        raise StayAliveError(message.format(int(np.argwhere(is_wrong)[0, 0])))
