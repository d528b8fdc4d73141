"""Runs MCTS within a budget, and reads its graph."""

import numpy as np

from ..kernel.bits import set_bits, signed
from ..kernel.jit import Record
from ..kernel.rules import NOBODY, State, after, facts_of
from ..kernel.state_set import ABSENT, BYTES_A_STATE, make_state_set, number_of
from ..kernel.watch import Watch
from . import mcts
from .deepening import Choice

# The strongest of a grid of settings, in matches on seeds that the benchmarks do not use.
EXPLORATION = 0.35
PLAYOUT_PLIES = 4
NOISE = 60
SOFTNESS = 1.5

_EDGES_A_NODE = 10
_BYTES_A_NODE = BYTES_A_STATE + mcts.NODE.itemsize + _EDGES_A_NODE * mcts.EDGE.itemsize
_FEWEST_NODES, _MOST_NODES = 128, 2**21


def sample(
    layout: Record, state: State, watch: Watch, simulations: float, expected: float, memory: int, seed: int
) -> Choice:
    """Call inside `watch.run`. `expected` is about how many simulations there will be time for."""
    capacity = int(max(_FEWEST_NODES, min(_MOST_NODES, 2 * expected, memory // _BYTES_A_NODE)))
    nodes, edges = np.empty(capacity, mcts.NODE), np.empty(_EDGES_A_NODE * capacity, mcts.EDGE)
    graph = mcts.Graph(make_state_set(capacity), nodes, edges, np.empty(mcts.LONGEST_PATH, np.int64))
    tally = np.zeros(1, mcts.TALLY)[0]
    tally["exploration"], tally["playout_plies"] = EXPLORATION, PLAYOUT_PLIES
    tally["noise"], tally["softness"], tally["generator"] = NOISE, SOFTNESS, signed(seed << 32)
    mcts.simulate(layout, graph, tally, state[:], int(min(simulations, mcts.MOST_SIMULATIONS)), watch.signals)

    moves = _moves(layout, graph, state)
    winner, plies = int(nodes[1]["winner"]), int(nodes[1]["plies"])
    score = max(-0.99, min(0.99, moves[0][2])) if winner == NOBODY else 1.0 if winner == state.turn else -1.0
    depth, count = int(tally["deepest"]), int(tally["simulations"])
    return Choice(_line(layout, graph, state), score, depth, count, winner, plies, tuple(moves))


def _edges(layout: Record, graph: mcts.Graph, state: State) -> list[tuple[int, int, float, int]]:
    """Each edge's move, visits, score and child, best first."""
    node = graph.nodes[number_of(layout, graph.known, state[:])]
    ranked = []
    for child, visits, guess, move in graph.edges[node["first_edge"] :][: node["edges"]].tolist():
        returns, child_visits, _, _, _, winner, plies = graph.nodes[child].item()
        chance = returns[state.turn] / child_visits if child_visits else max(guess, 0)
        if winner == NOBODY:
            rank = (0 if guess >= 0 else -2, visits, chance)
        else:
            chance, rank = (
                float(winner == state.turn),
                (1, -plies, 0) if winner == state.turn else (-1, plies, 0),
            )
        ranked.append((rank, (move, visits, 2 * float(chance) - 1, child)))
    return [edge for _, edge in sorted(ranked, key=lambda item: item[0], reverse=True)]


def _children(layout: Record, graph: mcts.Graph, state: State) -> dict[int, int]:
    moves = set_bits(facts_of(layout, state).legal)
    return {move: number_of(layout, graph.known, after(layout, state, move)[:]) for move in moves}


def _moves(layout: Record, graph: mcts.Graph, root: State) -> list[tuple[int, int, float]]:
    """Every legal move. One that only mirrors another has that one's score, and no visits of its own."""
    edges = _edges(layout, graph, root)
    scores, searched = {child: score for *_, score, child in edges}, {move for move, *_ in edges}
    mirrors = (
        (move, child) for move, child in _children(layout, graph, root).items() if move not in searched
    )
    unvisited = scores.get(ABSENT, 0.0)
    return [edge[:3] for edge in edges] + [(move, 0, scores.get(child, unvisited)) for move, child in mirrors]


def _line(layout: Record, graph: mcts.Graph, state: State) -> list[int]:
    """A node stands for all the states that play alike, so its moves are matched up by where they lead."""
    line, visited = [_edges(layout, graph, state)[0][0]], {1}
    while True:
        state = after(layout, state, line[-1])
        number = number_of(layout, graph.known, state[:])
        if number == ABSENT or number in visited or not graph.nodes[number]["edges"]:
            return line
        visited.add(number)
        best = _edges(layout, graph, state)[0][3]
        if best == ABSENT:
            return line
        line.append(next(move for move, child in _children(layout, graph, state).items() if child == best))
