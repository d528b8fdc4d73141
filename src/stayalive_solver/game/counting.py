"""Counts move sequences, to check a move generator against this one."""

import threading

import numpy as np

from ..kernel.perft import count_sequences
from ..kernel.rules import STATE_WORDS
from ..kernel.watch import Reporter, Watch
from ..runtime.limits import out_of_time, whole_number
from .position import Position, as_position

DEEPEST = 10_000


def perft(
    position: Position | str,
    depth: int,
    *,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> int:
    """The number of move sequences of exactly this length. Raises LimitError if stopped."""
    start, depth = as_position(position), whole_number("depth", depth, 0, DEEPEST)
    if depth < 2:
        return len(start.legal_moves()) if depth else 1
    states, untried = np.empty((depth, STATE_WORDS), np.int64), np.empty(depth, np.int64)
    watch = Watch(stop=stop, progress=progress)
    watch.begin("sequences")
    total = watch.run(lambda: count_sequences(start._layout, start._state[:], states, untried, watch.signals))
    if total < 0:
        raise out_of_time(watch)
    return total
