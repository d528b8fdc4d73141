"""Runs MCTS within a budget, by the network or by a user's function, and reads its graph."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import StayAliveError, quoted
from ..game.batch import Batch, as_array, batch_of, refuse_rows, states_of
from ..game.conversion import layout_of, state_of
from ..game.position import Position
from ..game.verdicts import Forced
from ..native.floats import NARROW
from ..native.jit import Array, Record
from ..rules.layout import CELLS, Layout
from ..rules.rules import NOBODY, STATE_WORDS, State
from ..rules.state_set import ABSENT, BYTES_A_STATE, number_of
from ..rules.states import after, facts_of, make_state_set, set_bits
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from . import mcts
from .choice import Choice, Estimate
from .network import aligned, make_judge, shipped_weights

# Tune these with `python -m benchmarks.tune constant`, on the workload `league`.
EXPLORATION = 0.35
SOFTNESS = 1.5

_SIMULATIONS_A_SECOND = 0.3e6  # a rough rate on one core, which only sizes the graph
_LONGEST_LINE = 12
_EDGES_A_NODE = 10
_FEWEST_NODES, _MOST_NODES = 128, 2**21


def make_graph(memory: MemoryBudget, control: Control, edges_a_node: int = _EDGES_A_NODE) -> mcts.Graph:
    a_node = BYTES_A_STATE + mcts.NODE.itemsize + edges_a_node * mcts.EDGE.itemsize
    capacity = int(
        max(
            _FEWEST_NODES,
            min(_MOST_NODES, 2 * control.affords(_SIMULATIONS_A_SECOND), memory.workspace // a_node),
        )
    )
    nodes, edges = memory.array(capacity, mcts.NODE), memory.array(edges_a_node * capacity, mcts.EDGE)
    return mcts.Graph(
        make_state_set(capacity, memory.array), nodes, edges, np.empty(mcts.LONGEST_PATH, np.int64)
    )


def search(position: Position, memory: MemoryBudget, control: Control) -> Choice:
    layout, state, odds = layout_of(position), state_of(position), position._odds
    judge = make_judge(shipped_weights(), odds.beliefs, odds.facts)
    graph, info = make_graph(memory, control), np.zeros(1, mcts.SEARCH_INFO)[0]
    info["exploration"] = EXPLORATION
    info["softness"] = SOFTNESS
    simulations = max(1, min(control.nodes_left, mcts.MOST_SIMULATIONS))
    rows = np.arange(CELLS, dtype=np.int32)
    mcts.simulate(layout, graph, info, judge, rows, aligned(NARROW), state[:], simulations, control.signals)
    control.nodes += int(info["simulations"])
    return choice_of(layout, graph, info, state, _moves(layout, graph, state))


def choice_of(layout: Layout, graph: mcts.Graph, info: Record, state: State, moves: list[Estimate]) -> Choice:
    """`moves` are the root's, best first."""
    forced = Forced(int(graph.nodes[1]["winner"]), int(graph.nodes[1]["plies"]))
    score = max(-0.99, min(0.99, moves[0].score))
    guess = Choice("mcts", _line(layout, graph, state), score, int(info["deepest"]), None, moves)
    if forced.seat == NOBODY:
        return guess
    return guess._replace(forced=forced, score=1.0 if forced.seat == state.turn else -1.0)


def ranked_edges(graph: mcts.Graph, number: int, mover: int) -> list[tuple[int, int, float, int]]:
    """Each edge's move, visits, score and child, best first."""
    node = graph.nodes[number]
    ranked = []
    for child, visits, guess, move in graph.edges[node["first_edge"] :][: node["edges"]].tolist():
        returns, child_visits, _, _, _, winner, plies = graph.nodes[child].item()
        chance = returns[mover] / child_visits if child_visits else max(guess, 0)
        if winner == NOBODY:
            rank = (0 if guess >= 0 else -2, visits, chance)
        else:
            chance, rank = (
                float(winner == mover),
                (1, -plies, 0) if winner == mover else (-1, plies, 0),
            )
        ranked.append((rank, (move, visits, 2 * float(chance) - 1, child)))
    return [edge for _, edge in sorted(ranked, key=lambda item: item[0], reverse=True)]


def _child(layout: Layout, graph: mcts.Graph, state: State, move: int) -> int:
    return number_of(layout, graph.known, after(layout, state, move)[:])


def _moves(layout: Layout, graph: mcts.Graph, root: State) -> list[Estimate]:
    """Every legal move. One that only mirrors another has that one's score, and no visits of its own."""
    edges = ranked_edges(graph, 1, root.turn)
    scores = {child: score for *_, score, child in edges}
    mirrors = sorted(set(set_bits(facts_of(layout, root).legal)) - {move for move, *_ in edges})
    unvisited = scores.get(ABSENT, 0.0)
    mirrored = [
        Estimate(move, 0, scores.get(_child(layout, graph, root, move), unvisited)) for move in mirrors
    ]
    return [Estimate(*edge[:3]) for edge in edges] + mirrored


def _line(layout: Layout, graph: mcts.Graph, state: State) -> list[int]:
    """A node stands for all the states that play alike, so a move is kept only if it leads the same way."""
    line, number = list[int](), 1
    while len(line) < _LONGEST_LINE and number != ABSENT and graph.nodes[number]["edges"]:
        move, _, _, number = ranked_edges(graph, number, state.turn)[0]
        is_legal = facts_of(layout, state).legal >> move & 1
        if line and not (is_legal and _child(layout, graph, state, move) == number != ABSENT):
            break
        line.append(move)
        state = after(layout, state, move)
    return line


Evaluate = Callable[[Batch], tuple[Any, Any]]

PRIOR_EXPLORATION = 1.0
"""The usual size for returns from 0 to 1. It is not tuned, since the best one depends on the priors."""
MOST_LEAVES = 64
SEEN_A_LEAF = 8
"""A batch grows by one leaf for so many simulations, since a small tree has few leaves worth a look."""
_ALIVE = State._fields.index("alive")


def _shares(name: str, values: Any, allowed: Array, what: str) -> Array:
    """The allowed part of each row, scaled to sum to 1."""
    array = as_array(f"the {name} from evaluate", values, allowed.shape)
    refuse_rows(~np.isfinite(array), f"the {name} from evaluate hold a NaN or an infinity in row {{}}")
    refuse_rows(array < 0, f"the {name} from evaluate hold a negative number in row {{}}: give probabilities")
    array = array * allowed
    peaks = array.max(axis=1, keepdims=True)
    refuse_rows(peaks == 0, f"the {name} from evaluate give no weight to any {what} in row {{}}")
    return array / peaks / (array / peaks).sum(axis=1, keepdims=True)


def ask(evaluate: Evaluate, batch: Batch) -> tuple[Array, Array]:
    answer = evaluate(batch)
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise StayAliveError(f"evaluate must return a pair, (priors, chances), not {quoted(answer)}")
    is_in = states_of(batch)[:, [_ALIVE]] >> np.arange(batch.players) & 1
    return _shares("priors", answer[0], batch.legal, "legal move"), _shares(
        "chances", answer[1], is_in, "player who is in"
    )


def _estimates(graph: mcts.Graph, position: Position) -> list[Estimate]:
    """A move that was never tried has the chances of the position."""
    estimates, seat = [], state_of(position).turn
    for move, visits, _, child in ranked_edges(graph, 1, seat):
        node = graph.nodes[child]
        if node["winner"] != NOBODY:
            returns = np.arange(position.players) == node["winner"]
        else:
            returns = (node if node["visits"] else graph.nodes[1])["returns"][: position.players]
        chances = tuple((returns / returns.sum()).tolist())
        estimates.append(Estimate(move, visits, 2 * chances[seat] - 1, chances))
    return estimates


def guided_search(position: Position, evaluate: Evaluate, memory: MemoryBudget, control: Control) -> Choice:
    """MCTS led by `evaluate`, which always values the root, whatever the budget.

    It runs in the caller's thread, so that the function runs as the caller set it up.
    """
    layout, state, info = layout_of(position), state_of(position), np.zeros(1, mcts.SEARCH_INFO)[0]
    graph = make_graph(memory, control, len(position.legal_moves()) // 2 + 8)
    info["is_guided"], info["exploration"] = True, PRIOR_EXPLORATION
    shapes = (MOST_LEAVES, STATE_WORDS), (MOST_LEAVES, mcts.LONGEST_PATH), MOST_LEAVES, MOST_LEAVES
    leaves, done = mcts.Leaves(*(np.empty(shape, np.int64) for shape in shapes)), 0
    budget = min(control.nodes_left, mcts.MOST_SIMULATIONS)
    while not done or (done < budget and graph.nodes[1]["winner"] == NOBODY and not control.stop.poll()):
        descents = min(MOST_LEAVES, 1 + done // SEEN_A_LEAF, max(1, budget - done))
        if waiting := mcts.gather(layout, graph, info, state[:], leaves, descents):
            mcts.scatter(
                layout,
                graph,
                info,
                leaves,
                *ask(evaluate, batch_of(leaves.states[:waiting].copy(), position)),
            )
        done = int(info["simulations"])
        control.meter.count("simulations", done)
        control.meter.report()
    control.nodes += done
    estimates = _estimates(graph, position)
    return choice_of(layout, graph, info, state, estimates)._replace(chances=estimates[0].chances)
