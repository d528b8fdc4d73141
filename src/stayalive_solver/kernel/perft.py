"""Counts move sequences."""

from .bits import count, lowest, without_lowest
from .jit import Int64Rows, Int64s, compiled
from .layout import Layout
from .rules import State, Words, legal_moves, load_state, play, save_state
from .signals import report_work, should_stop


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
