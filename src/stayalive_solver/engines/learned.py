"""Runs the search over the learned value, within a budget."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from ..errors import LimitError
from ..game.conversion import layout_of, opened_in, state_of
from ..game.situation import Situation
from ..game.verdicts import Forced
from ..knowledge.priors import FACTS
from ..native.floats import NARROW
from ..native.jit import Array
from ..rules.layout import CELLS
from ..rules.rules import NOBODY, STATE_WORDS, State
from ..rules.states import set_bits
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from . import expectimax
from .choice import Choice, Estimate
from .expectimax import Graph
from .network import make_judge, shipped_weights

NODES_A_SECOND = 400_000
"""A rough rate on one core. It only sizes the graph."""
_BYTES_A_NODE = expectimax.NODE.itemsize + expectimax.EDGE.itemsize + 8 * STATE_WORDS + 4 * NARROW + 16
_MOST_NODES = 2**22
_FIRST_EFFORT, _GROWTH = 8, 1.6
_SUREST = 0.99
"""A score that is only an estimate stays short of 1."""

# Tune these with `python -m benchmarks.tune constant`, on the workload `blind`.
_EXACT_SHARE = 0.25
"""Of what is left of the budget, for one duel that a pass has met, and whose cells are all known."""
_DUELS_A_PASS = 3
_LEAST_EFFORT_TO_SOLVE = 12

SolveDuel = Callable[[State], Forced]


def make_graph(nodes: int, allocate: Callable[..., Array] = np.empty) -> Graph:
    """With room for so many nodes, and then for one more to be expanded."""
    capacity = nodes + expectimax.MOST_EDGES + 1
    return Graph(
        counts=np.zeros(1, expectimax.COUNTS)[0],
        nodes=allocate(capacity, expectimax.NODE),
        states=allocate((capacity, STATE_WORDS), np.int64),
        values=allocate(capacity * NARROW, np.float32),
        edges=allocate(capacity, expectimax.EDGE),
        node_index=allocate(2 << nodes.bit_length(), np.int32),
        odds_index=np.empty(expectimax.ODDS_ROWS, np.int32),
        odds_keys=np.empty(expectimax.ODDS_ROWS, np.int32),
        rows=np.empty((expectimax.DEEPEST + 1, CELLS), np.int32),
        returns=np.empty(CELLS * NARROW, np.float32),
        risks=np.empty(CELLS, np.float32),
        tilt=np.empty(NARROW, np.float32),
    )


def room_for_odds() -> Array:
    return np.empty(expectimax.ODDS_ROWS * FACTS, np.float32)


def estimate_of(move: int, visits: int, shares: Sequence[float], mover: int) -> Estimate:
    whole = sum(shares)
    chances = tuple(share / whole for share in shares)
    return Estimate(move, visits, max(-_SUREST, min(_SUREST, 2 * chances[mover] - 1)), chances)


class Search:
    """One search from one state. A position that the network values counts as a node."""

    def __init__(self, subject: Situation, memory: MemoryBudget, control: Control) -> None:
        layout, state, odds = layout_of(subject), state_of(subject), subject._odds
        self._layout, self._state, self._control = layout, state, control
        nodes = int(
            max(0, min(_MOST_NODES, control.affords(NODES_A_SECOND), memory.workspace // (2 * _BYTES_A_NODE)))
        )
        self._graph = make_graph(nodes, memory.array if nodes > expectimax.MOST_EDGES else np.empty)
        self._judge = make_judge(shipped_weights(), odds.beliefs, room_for_odds())
        expectimax.begin(
            layout, self._graph, self._judge, odds.known, state[:], opened_in(subject), subject._quiet_plies
        )
        self._counted = 0
        self._count_nodes()

    def _count_nodes(self) -> None:
        nodes = int(self._graph.counts["nodes"])
        self._control.nodes += nodes - self._counted
        self._counted = nodes
        self._control.meter.count("nodes", self._control.nodes)

    def run(self, solve_duel: SolveDuel | None = None) -> None:
        """Deepen until the budget or the room ends. `begin` has searched the first ply in full."""
        graph, control = self._graph, self._control
        effort, rate = float(_FIRST_EFFORT), NODES_A_SECOND / 2
        # Where a pass adds next to nothing, the whole game is in the graph, or the moves are forced.
        while effort < _GROWTH**10 * (_FIRST_EFFORT + self._counted):
            if control.stop.poll() or (allowed := int(control.affords(rate))) < 1:
                return
            began, before = time.perf_counter(), self._counted
            graph.counts["most_nodes"] = before + allowed
            has_room = expectimax.deepen(self._layout, graph, self._judge, int(effort), control.signals)
            self._count_nodes()
            if not has_room:
                return
            rate = max(rate, (self._counted - before) / (time.perf_counter() - began + 1e-9))
            effort *= _GROWTH
            if solve_duel:
                try:
                    self._solve_duels(solve_duel)
                except LimitError:
                    solve_duel = None  # The next pass would meet the same duel, with less time.

    def _solve_duels(self, solve_duel: SolveDuel) -> None:
        """Give exact values to the known duels that have had the most effort."""
        graph = self._graph
        if not graph.counts["settled"] & self._state.occupied:
            return
        nodes = graph.nodes[: self._counted]
        efforts = nodes["effort"] * (nodes["is_known_duel"] & ~nodes["is_final"])
        efforts[0] = 0
        worth_it = np.flatnonzero(efforts >= _LEAST_EFFORT_TO_SOLVE)
        for number in worth_it[np.argsort(-efforts[worth_it], kind="stable")][:_DUELS_A_PASS]:
            state = State(*graph.states[number].tolist())
            with self._control.share(_EXACT_SHARE):
                forced = solve_duel(state)
            seats = np.arange(NARROW)
            shares = (state.alive >> seats & 1) / 2
            if forced.seat != NOBODY:
                shares += ((seats == forced.seat) - shares) * expectimax.PATIENCE ** (forced.plies or 0)
            graph.values[NARROW * number :][:NARROW] = shares
            graph.nodes[number]["is_final"] = True

    def _estimates(self) -> list[Estimate]:
        """Best first. A move's visits are the effort that it was last given."""
        graph, mover = self._graph, self._state.turn
        visits = np.zeros(CELLS, np.int64)
        moves = set_bits(expectimax.report(graph, visits))
        returns = graph.returns.reshape(CELLS, NARROW)[moves, : self._layout["players"]].astype(float)
        shares = returns.tolist()
        estimates = [
            estimate_of(move, int(visits[move]), each, mover)
            for move, each in zip(moves, shares, strict=True)
        ]
        return sorted(estimates, key=lambda each: -each.chances[mover])

    def choice(self) -> Choice:
        estimates = self._estimates()
        best = estimates[0]
        depth = int(self._graph.counts["deepest"])
        return Choice("expectimax", [best.move], best.score, depth, None, estimates, best.chances)
