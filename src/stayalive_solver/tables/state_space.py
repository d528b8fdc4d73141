"""The solved state space of a game of three or four, within a memory limit."""

import math

import numpy as np

from ..errors import LimitError
from ..kernel.bits import set_bits, signed
from ..kernel.jit import Record
from ..kernel.layout import LOW_BITS
from ..kernel.rules import State, facts_of
from ..kernel.state_set import ABSENT, BYTES_A_STATE, make_state_set, number_of
from ..kernel.watch import Watch
from ..runtime.limits import out_of_memory, out_of_time
from . import retrograde
from .plan import standing_settings

_FIRST_CAPACITY = 2**14
_GROWTH = 8  # the true count is mostly 5 to 25 times the low estimate
_MOST_EDGES = 2**31 - 1


class StateSpace:
    """Solves every state that can follow a root, or raises LimitError. Call inside `watch.run`."""

    def __init__(
        self, layout: Record, root: State, watch: Watch, memory: int, spent: int, most_states: float
    ) -> None:
        self._layout = layout
        edges_a_state = int(layout["slides"]).bit_count() * 5 // 8 + 1
        bytes_a_state = (
            BYTES_A_STATE + retrograde.NODE.itemsize + edges_a_state * retrograde.EDGE.itemsize + 4
        )
        most = int(min((memory - spent) // bytes_a_state, _MOST_EDGES // edges_a_state, most_states))
        estimate = _fewest_states(layout, root)
        if _GROWTH * estimate > most_states:
            raise LimitError("the states would take too long")
        capacity, status = max(_FIRST_CAPACITY, _GROWTH * estimate), retrograde.FULL
        while status == retrograde.FULL:
            if estimate >= most - 1:
                raise out_of_memory(memory)
            # A hash set cannot grow in place, so a graph that fills up starts again in a larger one.
            estimate = min(capacity, most)
            watch.begin("states")
            status = self._solve(root, estimate, edges_a_state, watch, memory)
            capacity *= _GROWTH
        if status == retrograde.STOPPED:
            raise out_of_time(watch)
        self.bytes = estimate * bytes_a_state

    def _solve(self, root: State, capacity: int, edges_a_state: int, watch: Watch, memory: int) -> int:
        try:
            known, nodes = make_state_set(capacity), np.empty(capacity, retrograde.NODE)
            edges, queue = np.empty(capacity * edges_a_state, retrograde.EDGE), np.empty(capacity, np.int32)
        except MemoryError:
            raise out_of_memory(memory) from None
        graph = retrograde.Graph(known, nodes, edges, queue)
        status, self.states = retrograde.solve_graph(self._layout, graph, root[:], watch.signals)
        if status == retrograde.FINISHED:
            self._known, self._nodes = known, nodes
        return status

    def __contains__(self, state: State) -> bool:
        return number_of(self._layout, self._known, state[:]) != ABSENT

    def value(self, state: State) -> tuple[int, int]:
        """The seat that can force a win, or NOBODY, and in how many plies."""
        node = self._nodes[number_of(self._layout, self._known, state[:])]
        return int(node["winner"]), int(node["plies"])


def _fewest_states(layout: Record, root: State) -> int:
    """A low estimate, to turn down a hopeless case before it takes all the time and memory.

    It counts the settings, and a slider in use for each seat's last move, for each way to finish placing.
    """
    players = root.alive.bit_count()
    free, hands = set_bits(facts_of(layout, root).legal), list(root.hand.to_bytes(4, "little"))
    placements = math.perm(len(free), sum(hands)) // math.prod(map(math.factorial, hands))
    marbles = root.occupied
    for cell in free[:: max(1, len(free) // max(1, sum(hands)))][: sum(hands)]:
        marbles |= signed(1 << cell)
    settings, seen = standing_settings(layout, marbles)
    return placements * settings * max(1, (seen & LOW_BITS).bit_count()) ** players
