"""Who can force a win, in every state that a game of three or four can reach.

A state is a seat's if that seat is to move and has a move to one of its own, or if all moves lead to its
own. Working back from the ends, nearest first, gives the plies too. What is never reached is nobody's.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..kernel.bits import count, lowest, without_lowest
from ..kernel.jit import Array, Int32s, Int64s, Record, compiled, inline
from ..kernel.layout import Layout
from ..kernel.rules import NOBODY, State, Words, load_state, play, save_state, winner_of
from ..kernel.signals import report_work, should_stop
from ..kernel.state_set import ABSENT, StateSet, slot_of
from ..kernel.symmetry import bits_that_matter, distinct_moves

FINISHED, FULL, STOPPED = range(3)
NODE = np.dtype(
    [
        ("last_edge", np.int32),  # the edges that lead here form a chain
        ("plies", np.int32),
        ("winner", np.int8),
        ("mover", np.int8),
        ("unsettled", np.int8),  # how many of its moves have no winner yet
        ("favourite", np.int8),  # the winner of all those that have one
    ]
)
EDGE = np.dtype([("parent", np.int32), ("previous", np.int32)])
_MIXED = -2
_POLL_MASK = 0x3FF


class Graph(NamedTuple):
    known: StateSet
    nodes: Annotated[Array, NODE]
    edges: Annotated[Array, EDGE]  # numbered from 1, like the nodes
    queue: Int32s


@inline
def _add(graph: Graph, slot: int, number: int, state: State) -> None:
    graph.known.slots[slot] = number
    save_state(graph.known.states, number, state)
    node = graph.nodes[number]
    node.last_edge, node.plies, node.favourite = ABSENT, 0, NOBODY
    node.winner, node.mover = winner_of(state), state.turn


@inline
def _explore(layout: Layout, graph: Graph, root: State, signals: Array) -> tuple[int, int]:
    _add(graph, slot_of(layout, graph.known, root), 1, root)
    states, edges, parent = 1, 0, 0
    while parent < states:
        parent += 1
        state = load_state(graph.known.states, parent)
        moves = distinct_moves(layout, state, bits_that_matter(layout, state))
        graph.nodes[parent].unsettled = count(moves)
        if states + count(moves) >= len(graph.nodes) or edges + count(moves) >= len(graph.edges):
            return FULL, states
        while moves:
            child, moves = play(layout, state, lowest(moves)), without_lowest(moves)
            slot = slot_of(layout, graph.known, child)
            if graph.known.slots[slot] == ABSENT:
                states += 1
                _add(graph, slot, states, child)
            node, edges = graph.nodes[graph.known.slots[slot]], edges + 1
            graph.edges[edges].parent, graph.edges[edges].previous = parent, node.last_edge
            node.last_edge = edges
        if not parent & _POLL_MASK:
            report_work(signals, _POLL_MASK + 1)
            if should_stop(signals):
                return STOPPED, states
    return FINISHED, states


@inline
def _settles(node: Record, winner: int) -> bool:
    """Count one more move as won by `winner`. Returns whether that decides the node."""
    node.unsettled -= 1
    node.favourite = winner if node.favourite == NOBODY or node.favourite == winner else _MIXED
    return winner == node.mover or (not node.unsettled and node.favourite == winner)


@compiled
def solve_graph(layout: Layout, graph: Graph, root: Words, signals: Int64s) -> tuple[int, int]:
    """Returns how it ended, and the number of states."""
    status, states = _explore(layout, graph, State(*root), signals)
    if status != FINISHED:
        return status, states
    queued = done = 0
    for number in range(1, states + 1):
        graph.queue[queued] = number
        queued += graph.nodes[number].winner != NOBODY
    while done < queued:
        child, done = graph.nodes[graph.queue[done]], done + 1
        edge = child.last_edge
        while edge != ABSENT:
            number, edge = graph.edges[edge].parent, graph.edges[edge].previous
            node = graph.nodes[number]
            if node.winner == NOBODY and _settles(node, child.winner):
                node.winner, node.plies = child.winner, child.plies + 1
                graph.queue[queued] = number
                queued += 1
        if should_stop(signals):
            return STOPPED, states
    return FINISHED, states
