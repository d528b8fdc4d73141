"""Counts move sequences."""

import threading

import numpy as np

from ..native.jit import Int64Rows, Int64s, compiled
from ..native.signals import report_work, should_stop
from ..rules.bits import count, lowest, without_lowest
from ..rules.layout import Layout
from ..rules.rules import STATE_WORDS, State, Words, legal_moves, load_state, play, save_state
from ..runtime.control import Control
from ..runtime.limits import whole_number
from ..runtime.progress import Reporter
from .conversion import layout_of, state_of
from .position import Position, as_position


@compiled
def count_sequences(layout: Layout, root: Words, states: Int64Rows, untried: Int64s, signals: Int64s) -> int:
    """Count sequences of `len(states)` moves, at least two. Returns -1 if stopped."""
    total, reported, ply = 0, 0, 0
    save_state(states, 0, State(*root))
    untried[0] = legal_moves(layout, State(*root))
    while ply >= 0:
        if not untried[ply]:
            ply -= 1
            if total - reported > 1 << 20:
                report_work(signals, total - reported)
                reported = total
            if should_stop(signals):
                return -1
            continue
        child = play(layout, load_state(states, ply), lowest(untried[ply]))
        untried[ply] = without_lowest(untried[ply])
        if ply + 2 == len(states):
            total += count(legal_moves(layout, child))
        else:
            ply += 1
            save_state(states, ply, child)
            untried[ply] = legal_moves(layout, child)
    return total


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
    control, layout, words = Control(stop=stop, progress=progress), layout_of(start), state_of(start)[:]
    control.meter.begin("sequences")
    total = control.run(lambda: count_sequences(layout, words, states, untried, control.signals))
    if total < 0:
        control.check()
    return total
