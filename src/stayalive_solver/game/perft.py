"""Counts move sequences."""

import threading

import numpy as np

from ..rules.batches import count_sequences
from ..rules.rules import STATE_WORDS
from ..runtime.control import Control, Reporter
from ..runtime.limits import whole_number
from .conversion import layout_of, state_of
from .position import Position, as_position

DEEPEST = 10_000


def perft(
    position: Position | str,
    depth: int,
    *,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> int:
    """The number of move sequences of exactly this length, for checking another program's rules.

    It raises LimitError if it is stopped.

    >>> perft(".11/..2/2.. 132/211 1", 1)
    8
    """
    start, depth = as_position(position), whole_number("depth", depth, 0, DEEPEST)
    if depth < 2:
        return len(start.legal_moves()) if depth else 1
    states, untried = np.empty((depth, STATE_WORDS), np.int64), np.empty(depth, np.int64)
    control, layout, words = Control(stop=stop, progress=progress), layout_of(start), state_of(start)[:]
    control.meter.begin("sequences")
    total = control.run(lambda: count_sequences(layout, words, states, untried, control.signals))
    if total < 0:
        control.check()
    return total
