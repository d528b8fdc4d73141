"""The solved state space of a game of three or four, within a memory limit."""

import math

import numpy as np

from ..errors import OutOfNodes
from ..game.conversion import Forced
from ..kernel.bits import signed
from ..kernel.jit import Array
from ..kernel.layout import LOW_BITS, Layout
from ..kernel.rules import NOBODY, State, moves_in
from ..kernel.state_set import ABSENT, BYTES_A_STATE, StateSet, make_state_set, number_of
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..tablebase.plan import standing_settings
from . import retrograde

_FIRST_CAPACITY = 2**12
_GROWTH = 8  # the true count is mostly 5 to 25 times the low estimate
_MOST_EDGES = 2**31 - 1


class StateSpace:
    """Holds the values of every state that can follow the last root that it solved."""

    def __init__(self, layout: Layout, memory: MemoryBudget) -> None:
        self._layout, self._memory = layout, memory
        self._solved: tuple[StateSet, Array] | None = None
        self._edges_a_state = int(layout["slides"]).bit_count() * 5 // 8 + 1
        self._bytes_a_state = (
            BYTES_A_STATE + retrograde.NODE.itemsize + self._edges_a_state * retrograde.EDGE.itemsize + 4
        )
        memory.register(self)

    @property
    def bytes(self) -> int:
        return sum(part.nbytes for part in (*self._solved[0], self._solved[1])) if self._solved else 0

    def covers(self, state: State) -> bool:
        return self.forced(state) is not None

    def evict(self) -> None:
        self._solved = None

    def forced(self, state: State) -> Forced | None:
        """None for a state that is not held."""
        solved = self._solved
        if solved is None or (number := number_of(self._layout, solved[0], state[:])) == ABSENT:
            return None
        seat, plies = int(solved[1][number]["winner"]), int(solved[1][number]["plies"])
        return Forced(seat, None if seat == NOBODY else plies)

    def solve(self, root: State, control: Control, most_states: float = math.inf) -> None:
        """Or raise LimitError. A node is a state."""
        affordable = min(self._memory.limit // self._bytes_a_state, _MOST_EDGES // self._edges_a_state)
        size = _fewest_states(self._layout, root)
        capacity = max(_FIRST_CAPACITY, _GROWTH * size)
        while size < affordable - 1:
            size = min(capacity, affordable)
            if size > min(most_states, control.nodes_left):
                raise OutOfNodes("the states would take too long")
            if self._fill(root, size, control):
                return
            capacity *= _GROWTH  # a hash set cannot grow in place, so it starts again in a larger one
        raise self._memory.exhausted()

    def _fill(self, root: State, capacity: int, control: Control) -> bool:
        self._solved, allocate = None, self._memory.array
        known, nodes = make_state_set(capacity, allocate), allocate(capacity, retrograde.NODE)
        edges, queue = allocate(capacity * self._edges_a_state, retrograde.EDGE), allocate(capacity, np.int32)
        control.meter.begin("states")
        graph = retrograde.Graph(known, nodes, edges, queue)
        status, states = retrograde.solve_graph(self._layout, graph, root[:], control.signals)
        control.nodes += states
        if status == retrograde.FINISHED:
            self._solved = known, nodes
        elif status == retrograde.STOPPED:
            control.stop.check()
        return status == retrograde.FINISHED


def _fewest_states(layout: Layout, root: State) -> int:
    """A low estimate, to turn down a hopeless case before it takes all the time and memory.

    It counts the settings, and a slider in use for each seat's last move, for each way to finish placing.
    """
    players = root.alive.bit_count()
    free, hands = moves_in(layout, root), list(root.hand.to_bytes(4, "little"))
    placements = math.perm(len(free), sum(hands)) // math.prod(map(math.factorial, hands))
    marbles = root.occupied
    for cell in free[:: max(1, len(free) // max(1, sum(hands)))][: sum(hands)]:
        marbles |= signed(1 << cell)
    settings, seen = standing_settings(layout, marbles)
    return placements * settings * max(1, (seen & LOW_BITS).bit_count()) ** players
