"""Has a state's tables built, and reads its values from them."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..game.verdicts import Forced, Verdict
from ..rules.layout import SLIDERS
from ..rules.rules import NO_LAST_MOVE, NOBODY, State, last_of
from ..rules.states import after, opponent, set_bits, sides
from .arena import Tablebase
from .builder import Builder
from .entries import DRAW, DRAWN_LINE, NO_VALUE, one_ply_earlier
from .probe import look_up_moves

_NO_LINE = np.empty(0, np.int64)


class Reader:
    """Reads a state's tables and those below it. `tables_of` makes one."""

    def __init__(self, tablebase: Tablebase) -> None:
        self._layout, self._tables = tablebase.layout, tablebase.tables
        self._values = np.empty(2 * SLIDERS, np.uint8)

    def _move_values(self, state: State) -> dict[int, int]:
        legal = look_up_moves(self._layout, self._tables, state[:], self._values, _NO_LINE)[1]
        values = self._values.tolist()
        return {
            move: self._played_out(state, move) if values[move] == NO_VALUE else values[move]
            for move in set_bits(legal)
        }

    def _played_out(self, state: State, move: int) -> int:
        """A fallen player's lock has no lane in the tables, and is gone in two plies at most."""
        child = after(self._layout, state, move)
        if all(
            last_of(child, seat) == NO_LAST_MOVE
            for seat in range(self._layout["players"])
            if not child.alive >> seat & 1
        ):
            raise LookupError("a table was read before it was built")
        return one_ply_earlier(max(self._move_values(child).values()))

    def moves(self, state: State) -> dict[int, Forced]:
        """The best first."""
        return ranked_moves(state, self._move_values(state))

    def forced(self, state: State) -> Forced:
        return forced_of(state, max(self._move_values(state).values()))

    def line(self, state: State, length: int) -> list[int]:
        """The best moves of both players, for at most as many plies as the game lasts."""
        line = np.empty(length, np.int64)
        if look_up_moves(self._layout, self._tables, state[:], self._values, line)[0] == length:
            return line.tolist()
        values = self._move_values(state)  # a fallen player's lock lingers
        move = max(values, key=values.__getitem__)
        return [move, *self.line(after(self._layout, state, move), length - 1)]


def ranked_moves(state: State, values: dict[int, int]) -> dict[int, Forced]:
    """What the moves' values mean, the best first."""
    ranked = sorted(values.items(), key=lambda item: -item[1])
    return {move: forced_of(state, value) for move, value in ranked}


def forced_of(state: State, value: int) -> Forced:
    if value == DRAW:
        return Forced(NOBODY)
    return Forced(state.turn, 256 - value) if value > DRAW else Forced(opponent(state), value)


@contextmanager
def tables_of(state: State, builder: Builder, threads: int = 1) -> Iterator[Reader]:
    """Build a state's tables if need be, or raise LimitError. They stay while inside."""
    with builder.built(*sides(state), threads):
        yield Reader(builder.tablebase)


def solve_by_tables(state: State, builder: Builder, threads: int) -> Verdict:
    with tables_of(state, builder, threads) as tables:
        moves = tables.moves(state)
        forced = next(iter(moves.values()))
        return Verdict(forced, tables.line(state, forced.plies or DRAWN_LINE), moves)
