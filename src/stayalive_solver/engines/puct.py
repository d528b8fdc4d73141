"""MCTS on the same graph, but led by priors, and with its leaves valued outside, many at a time.

An edge's `guess` is its prior. Its visit counts as soon as it is chosen, which steers the next descent
elsewhere.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from ..kernel.batches import action_of
from ..kernel.bits import as_word, count, lowest, without_lowest
from ..kernel.jit import Array, Int64Rows, Int64s, Record, compiled, inline
from ..kernel.layout import Layout
from ..kernel.rules import NOBODY, State, Words, legal_moves, load_state, play, save_state, winner_of
from ..kernel.state_set import ABSENT
from .evaluation import write_win
from .mcts import LONGEST_PATH, SEARCH_INFO, Graph, back_up, node_for, root_of, try_to_prove


class Leaves(NamedTuple):
    """Those that wait for their values."""

    states: Int64Rows
    paths: Int64Rows
    lengths: Int64s
    nodes: Int64s  # ABSENT where the graph had no room for one


@inline
def _select(graph: Graph, node: Record, mover: int, exploration: float) -> int:
    """A move that was never tried is taken to be as good as the position."""
    usual, bonus = node.returns[mover] / node.visits, exploration * math.sqrt(node.visits)
    best, chosen = -math.inf, node.first_edge
    for index in range(node.first_edge, node.first_edge + node.edges):
        edge = graph.edges[index]
        child, value = graph.nodes[edge.child], usual
        if child.winner != NOBODY:
            value = 1e9 if child.winner == mover else -1e9
        elif edge.visits:
            value = child.returns[mover] / max(child.visits, edge.visits)
        value += bonus * edge.guess / (1 + edge.visits)
        if value > best:
            best, chosen = value, index
    return chosen


@inline
def _descend(layout: Layout, graph: Graph, info: Record, path: Array) -> tuple[int, int, State]:
    """Returns the path's length, and the node and the state that it ends in."""
    index, length = 1, 0
    info.descents += 1
    while True:
        node, state = graph.nodes[index], load_state(graph.known.states, index)
        if node.last_descent == info.descents:
            return length, index, state
        node.last_descent, path[length], length = info.descents, index, length + 1
        if node.winner != NOBODY or not node.edges or length == LONGEST_PATH:
            return length, index, state
        edge = graph.edges[_select(graph, node, state.turn, info.exploration)]
        edge.visits += 1
        if edge.child == ABSENT:
            state = play(layout, state, as_word(edge.move))
            edge.child = node_for(layout, graph, info, state)
            if edge.child == ABSENT:
                return length, ABSENT, state
        index = edge.child


@compiled
def gather(
    layout: Layout,
    graph: Graph,
    info: Annotated[Record, SEARCH_INFO],
    root: Words,
    leaves: Leaves,
    descents: int,
) -> int:
    """Make so many descents, and back up those whose end has a value already. Counts the others."""
    top, waiting = root_of(layout, graph, info, root), 0
    for _ in range(descents):
        if top.winner != NOBODY:
            break
        length, index, state = _descend(layout, graph, info, leaves.paths[waiting])
        node = graph.nodes[index]
        winner = winner_of(state) if index == ABSENT else as_word(node.winner)
        if winner == NOBODY and not node.visits:
            save_state(leaves.states, waiting, state)
            leaves.lengths[waiting], leaves.nodes[waiting], waiting = length, index, waiting + 1
            continue
        write_win(info.returns, winner)
        for seat in range(4 if winner == NOBODY else 0):
            info.returns[seat] = node.returns[seat] / node.visits
        back_up(graph, info, leaves.paths[waiting], length)
    return waiting


@inline
def _expand(layout: Layout, graph: Graph, info: Record, node: Record, state: State, priors: Array) -> None:
    moves = legal_moves(layout, state)
    if info.edges + count(moves) > len(graph.edges):
        return
    node.first_edge, node.edges = info.edges, count(moves)
    while moves:
        edge, child = graph.edges[info.edges], play(layout, state, lowest(moves))
        edge.move, edge.visits, edge.guess = lowest(moves), 0, priors[action_of(layout, state, lowest(moves))]
        edge.child = ABSENT if winner_of(child) == NOBODY else node_for(layout, graph, info, child)
        moves, info.edges = without_lowest(moves), info.edges + 1
    try_to_prove(graph, node, state.turn)


@compiled
def scatter(
    layout: Layout,
    graph: Graph,
    info: Annotated[Record, SEARCH_INFO],
    leaves: Leaves,
    priors: Annotated[Array, np.float64, 2],
    chances: Annotated[Array, np.float64, 2],
) -> None:
    """Give the leaves their values, which are shares already, and back those up."""
    for leaf in range(len(priors)):
        node = graph.nodes[leaves.nodes[leaf]]
        if leaves.nodes[leaf] != ABSENT and not node.edges:
            _expand(layout, graph, info, node, load_state(leaves.states, leaf), priors[leaf])
        write_win(info.returns, node.winner)
        for seat in range(layout.players if node.winner == NOBODY else 0):
            info.returns[seat] = chances[leaf, seat]
        back_up(graph, info, leaves.paths[leaf], leaves.lengths[leaf])
