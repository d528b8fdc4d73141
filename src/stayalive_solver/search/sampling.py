"""Runs MCTS within a budget, and reads its graph."""

import numpy as np

from ..kernel.bits import set_bits, signed
from ..kernel.jit import Record
from ..kernel.rules import NOBODY, State, after, facts_of
from ..kernel.state_set import ABSENT, BYTES_A_STATE, make_state_set, number_of
from ..kernel.watch import Watch
from . import mcts
from .deepening import Choice

# In three-player matches on negative seeds, no neighbouring setting measured stronger beyond the noise.
EXPLORATION = 0.35
PLAYOUT_PLIES = 4
NOISE = 60
SOFTNESS = 1.5

_LONGEST_LINE = 12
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


def _edges(graph: mcts.Graph, number: int, mover: int) -> list[tuple[int, int, float, int]]:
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


def _child(layout: Record, graph: mcts.Graph, state: State, move: int) -> int:
    return number_of(layout, graph.known, after(layout, state, move)[:])


def _moves(layout: Record, graph: mcts.Graph, root: State) -> list[tuple[int, int, float]]:
    """Every legal move. One that only mirrors another has that one's score, and no visits of its own."""
    edges = _edges(graph, 1, root.turn)
    scores = {child: score for *_, score, child in edges}
    mirrors = sorted(set(set_bits(facts_of(layout, root).legal)) - {move for move, *_ in edges})
    unvisited = scores.get(ABSENT, 0.0)
    mirrored = [(move, 0, scores.get(_child(layout, graph, root, move), unvisited)) for move in mirrors]
    return [edge[:3] for edge in edges] + mirrored


def _line(layout: Record, graph: mcts.Graph, state: State) -> list[int]:
    """A node stands for all the states that play alike, so a move is kept only if it leads the same way."""
    line, number = list[int](), 1
    while len(line) < _LONGEST_LINE and number != ABSENT and graph.nodes[number]["edges"]:
        move, _, _, number = _edges(graph, number, state.turn)[0]
        is_legal = facts_of(layout, state).legal >> move & 1
        if line and not (is_legal and _child(layout, graph, state, move) == number != ABSENT):
            break
        line.append(move)
        state = after(layout, state, move)
    return line
