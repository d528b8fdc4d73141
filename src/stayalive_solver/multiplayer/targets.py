"""What the searches against one seat, the *target*, share: where a line ends, and which moves look good."""

import numpy as np

from ..kernel.bits import count
from ..kernel.jit import Record, inline
from ..kernel.layout import Layout
from ..kernel.rules import NOBODY, State, in_columns, in_rows, marbles_of, winner_of
from ..tablebase.entries import DRAW
from ..tablebase.format import Tables, fits_tables, probe, two_seats
from .guards import is_held_off, sheltered

FAILED, STOPPED, UNDECIDED, NEEDS_TABLE, GAVE_UP = range(5)
"""STOPPED means that the target cannot force a win."""

TASK = np.dtype(
    [
        ("target", np.int64),
        ("width", np.int64),  # how many moves each of the others tries
        ("guarding", np.int64),  # 1 if they look to their own marbles too, 0 if only to the target's
        ("table_marbles", np.int64),  # with two in, tables of up to this many marbles are asked for
        ("attempt", np.int64),  # tells the failures of these settings from those of others
        ("thread", np.int64),  # threads take the target's moves in different orders
        ("nodes_left", np.int64),
        ("duels", np.int64),  # counts the steps that depended on rule 7, and so on the last moves
        ("first", np.int64),  # out: the table that NEEDS_TABLE asks for
        ("second", np.int64),
    ]
)
SLIDE = 8
"""What `ordering_score` gives for one slide of harm to the target."""


@inline
def ordering_score(layout: Layout, task: Record, state: State) -> int:
    """How well the others stand: the fewer slides it takes to drop the target's marbles, the better."""
    rows, columns = in_rows(layout.holes_now, state.setting), in_columns(layout.holes_now, state.setting)
    near_rows = rows | in_rows(layout.holes_next, state.setting)
    near_columns = columns | in_columns(layout.holes_next, state.setting)
    prey, safe = marbles_of(state, task.target), ~(rows & near_columns | columns & near_rows)
    # Under round-lock the target could keep a marble in a shelter for ever, so those must fall first.
    urgent, score = prey & layout.shelters * layout.round_lock, 0
    for marbles, weight in ((prey, SLIDE), (urgent, 4 * SLIDE)):
        holes = (
            count(marbles & rows)
            + count(marbles & near_rows)
            + count(marbles & columns)
            + count(marbles & near_columns)
        )
        score += weight * (holes - 5 * count(marbles))
    for seat in range(layout.players):
        marbles = marbles_of(state, seat) * (seat != task.target)
        guards = sheltered(layout, state, seat) & marbles if layout.round_lock else marbles & safe
        health = 2 * (marbles != 0) + 2 * (guards != 0) + (count(marbles) > 1)
        score += count(marbles) + task.guarding * (count(guards) + 2 * SLIDE * health)
    return score


@inline
def settle(layout: Layout, tables: Tables, task: Record, state: State) -> int:
    """What can be said without looking at the moves."""
    if winner_of(state) != NOBODY:
        return FAILED if winner_of(state) == task.target else STOPPED
    if not (state.alive >> task.target) & 1 or is_held_off(layout, state, task.target):
        return STOPPED
    task.duels += count(state.alive) == 2
    if not fits_tables(layout, state):
        return UNDECIDED
    value, (first, second) = probe(tables, state), two_seats(state)
    if value is None:
        task.first, task.second = marbles_of(state, first), marbles_of(state, second)
        return NEEDS_TABLE if count(state.occupied) <= task.table_marbles else UNDECIDED
    wins = value < DRAW if state.turn == task.target else value > DRAW
    return FAILED if wins else STOPPED
