"""Decides who can force a win from a state of three or four, and how soon.

The methods take turns, each round with more work allowed. All of them find the shortest win, so the answer
does not depend on which one gave it, and a winner who follows it always makes progress.
"""

import itertools
from contextlib import suppress
from functools import cached_property

from ..errors import LimitError, OutOfMemory, OutOfNodes
from ..game.crossing import Forced
from ..kernel.bits import set_bits
from ..kernel.rules import NOBODY, State, facts_of
from ..runtime.control import Control
from ..search.alphabeta import DEEPEST
from ..search.deepening import NODES_A_SECOND, Deepening
from ..tables.builder import Builder
from ..tables.tablebase import Tablebase
from ..tables.values import tables_of
from .state_space import StateSpace

_FIRST_NODES, _GROWTH = 100_000, 8
_NODES_A_STATE = 4


class Decider:
    """For one call."""

    def __init__(self, tablebase: Tablebase, space: StateSpace, control: Control) -> None:
        self.layout, self.control = tablebase.layout, control
        self._tablebase, self._space = tablebase, space
        self._builder = Builder(tablebase, control)

    @cached_property
    def _search(self) -> Deepening:
        return Deepening(self._tablebase, self.control, self.control.affords(NODES_A_SECOND))

    def _at_once(self, state: State) -> Forced | None:
        if (winner := facts_of(self.layout, state).winner) != NOBODY:
            return Forced(winner, 0)
        return self._space.forced(state)

    def forced(self, state: State) -> Forced:
        """Exact, and with the plies of any win. Or raise LimitError."""
        if known := self._at_once(state):
            return known
        if state.alive.bit_count() == 2:
            with tables_of(state, self._builder, self.control.threads) as tables:
                return tables.forced(state)
        cleared, too_big = 0, None
        for nodes in (_FIRST_NODES * _GROWTH**level for level in itertools.count()):
            try:
                with self.control.at_most(nodes), suppress(OutOfNodes):
                    while cleared < DEEPEST - 1:
                        for seat in set_bits(state.alive):
                            if self._wins_within(state, seat, cleared + 1):
                                return Forced(seat, cleared + 1)
                        cleared += 1
                self.control.check()
                if too_big is None:
                    self._space.solve(state, self.control, nodes // _NODES_A_STATE)
                    return self.forced(state)
            except OutOfNodes:
                self.control.check()
            except OutOfMemory as error:
                too_big = str(error)
            if too_big and cleared == DEEPEST - 1:
                raise OutOfMemory(too_big)
        raise AssertionError

    def _wins_within(self, state: State, seat: int, plies: int) -> bool:
        wins = self._search.wins_within(state, seat, plies)
        if wins is None:
            self.control.check()
            raise LimitError("a win lies too many plies ahead for the search")
        return wins

    def wins_within(self, state: State, seat: int, plies: int) -> bool:
        known = self._at_once(state)
        if known is None and plies > 0 and state.alive >> seat & 1:
            return self._wins_within(state, seat, plies)
        return known is not None and known.seat == seat and (known.plies or 0) <= plies
