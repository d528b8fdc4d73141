"""UCT on a graph of positions, with a return for each seat and proved wins backed up.

Transpositions share a node, and so its mean returns; visits are counted on the edges. A descent that
meets its own path stops there. Once the arrays are full, the graph stops growing and playouts go on.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from ..kernel.bits import as_word, count, lowest, without_lowest
from ..kernel.jit import Array, Int64s, Record, compiled, inline
from ..kernel.layout import Layout
from ..kernel.rules import NOBODY, State, Words, load_state, play, save_state, winner_of
from ..kernel.signals import report_work, should_stop
from ..kernel.state_set import ABSENT, StateSet, slot_of
from ..kernel.symmetry import bits_that_matter, distinct_moves
from .evaluation import CERTAIN, LOGIT, one_ply_score, play_out, write_chances, write_win

NODE = np.dtype(
    [
        ("returns", np.float64, 4),
        ("visits", np.int64),
        ("last_descent", np.int64),
        ("first_edge", np.int32),
        ("edges", np.int32),  # 0 until it is expanded
        ("winner", np.int32),  # if proved, and then in at most `plies`
        ("plies", np.int32),
    ]
)
EDGE = np.dtype([("child", np.int32), ("visits", np.int32), ("guess", np.float32), ("move", np.int32)])
SEARCH_INFO = np.dtype(
    [
        *(
            (name, np.int64)
            for name in ("nodes", "edges", "simulations", "deepest", "playout_plies", "noise", "descents")
        ),
        ("exploration", np.float64),
        ("softness", np.float64),
        ("generator", np.int64, (1,)),
        ("returns", np.float64, 4),
    ]
)
LONGEST_PATH = 128
MOST_SIMULATIONS = 2**31 - 1
_HOPELESS = -1.0


class Graph(NamedTuple):
    known: StateSet
    nodes: Annotated[Array, NODE]
    edges: Annotated[Array, EDGE]
    path: Int64s


@inline
def node_for(layout: Layout, graph: Graph, info: Record, state: State) -> int:
    """The state's node, new if need be, or ABSENT if there is no room."""
    slot = slot_of(layout, graph.known, state)
    if graph.known.slots[slot] == ABSENT and info.nodes + 1 < len(graph.nodes):
        info.nodes += 1
        graph.known.slots[slot] = info.nodes
        save_state(graph.known.states, info.nodes, state)
        node = graph.nodes[info.nodes]
        node.visits, node.last_descent, node.edges, node.winner, node.plies = 0, -1, 0, winner_of(state), 0
        write_win(node.returns, NOBODY)
    return graph.known.slots[slot]


@inline
def _expand(layout: Layout, graph: Graph, info: Record, node: Record, state: State) -> None:
    moves = distinct_moves(layout, state, bits_that_matter(layout, state))
    if info.edges + count(moves) > len(graph.edges):
        return
    node.first_edge, node.edges = info.edges, count(moves)
    while moves:
        edge = graph.edges[info.edges]
        edge.move, edge.visits, edge.child = lowest(moves), 0, ABSENT
        child = play(layout, state, lowest(moves))
        score = one_ply_score(layout, state.turn, child)
        if winner_of(child) != NOBODY:
            edge.child = node_for(layout, graph, info, child)
        odds_against = (count(state.alive) - 1) * math.exp(-max(score, -2000) / (info.softness * LOGIT))
        edge.guess = _HOPELESS if score == -CERTAIN else 1 / (1 + odds_against)
        moves, info.edges = without_lowest(moves), info.edges + 1


@inline
def try_to_prove(graph: Graph, node: Record, mover: int) -> None:
    """Proved if one move wins for the mover, or if every move wins for one other seat."""
    common, longest, shortest = graph.nodes[graph.edges[node.first_edge].child].winner, 0, CERTAIN
    for edge in range(node.first_edge, node.first_edge + node.edges):
        child = graph.nodes[graph.edges[edge].child]
        if child.winner == mover:
            shortest = min(shortest, child.plies)
        common, longest = common if child.winner == common else NOBODY, max(longest, child.plies)
    if shortest < CERTAIN:
        node.winner, node.plies = mover, shortest + 1
    elif common != NOBODY:
        node.winner, node.plies = common, longest + 1


@inline
def _select(graph: Graph, node: Record, mover: int, exploration: float) -> int:
    """The evaluation's guess counts as one visit."""
    bonus, best, chosen = exploration * math.sqrt(math.log(node.visits + 1)), -math.inf, node.first_edge
    for index in range(node.first_edge, node.first_edge + node.edges):
        edge = graph.edges[index]
        child, value = graph.nodes[edge.child], edge.guess
        if child.winner != NOBODY:
            value = 10.0 if child.winner == mover else -10.0
        elif child.visits and value != _HOPELESS:
            value = (value + child.returns[mover]) / (child.visits + 1)
        value += bonus / math.sqrt(edge.visits + 1)
        if value > best:
            best, chosen = value, index
    return chosen


@inline
def _descend(layout: Layout, graph: Graph, info: Record) -> int:
    """Walk down, fill `graph.path` and `info.returns`, and return the path's length."""
    index, length = 1, 0
    while True:
        node, state = graph.nodes[index], load_state(graph.known.states, index)
        if node.last_descent == info.simulations:
            break
        node.last_descent, graph.path[length], length = info.simulations, index, length + 1
        if node.winner == NOBODY and not node.edges and (node.visits or length == 1):
            _expand(layout, graph, info, node, state)
        if node.winner != NOBODY:
            write_win(info.returns, node.winner)
            return length
        if not node.edges or length == LONGEST_PATH:
            break
        edge = graph.edges[_select(graph, node, state.turn, info.exploration)]
        edge.visits += 1
        if edge.child == ABSENT:
            state = play(layout, state, as_word(edge.move))
            edge.child = node_for(layout, graph, info, state)
            if edge.child == ABSENT:
                break
        index = edge.child
    end = play_out(layout, state, info.playout_plies, info.noise, info.generator)
    write_chances(layout, end, info.softness, info.returns)
    return length


@inline
def root_of(layout: Layout, graph: Graph, info: Record, root: Words) -> Record:
    """The root is node 1. Node 0 stands for every child not yet visited."""
    graph.nodes[ABSENT].winner, graph.nodes[ABSENT].visits, graph.nodes[ABSENT].plies = NOBODY, 0, 0
    return graph.nodes[node_for(layout, graph, info, State(*root))]


@inline
def back_up(graph: Graph, info: Record, path: Array, length: int) -> None:
    """Add `info.returns` to each node of a path, and carry a proof up it as far as it goes."""
    info.deepest = max(info.deepest, length - 1)
    proved = graph.nodes[path[length - 1]].winner != NOBODY
    for step in range(length - 1, -1, -1):
        node = graph.nodes[path[step]]
        node.visits += 1
        for seat in range(4):
            node.returns[seat] += info.returns[seat]
        if proved and node.winner == NOBODY:
            try_to_prove(graph, node, load_state(graph.known.states, path[step]).turn)
            proved = node.winner != NOBODY
    info.simulations += 1


@compiled
def simulate(
    layout: Layout,
    graph: Graph,
    info: Annotated[Record, SEARCH_INFO],
    root: Words,
    simulations: int,
    signals: Int64s,
) -> None:
    top = root_of(layout, graph, info, root)
    while info.simulations < simulations and top.winner == NOBODY:
        back_up(graph, info, graph.path, _descend(layout, graph, info))
        if not info.simulations & 63:
            report_work(signals, 64)
            if should_stop(signals):
                return
