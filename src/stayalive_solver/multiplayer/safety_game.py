"""Proves that the others can stop a target even where they can only hold it off for ever.

It grows a graph of all the target's moves and one move of each of the others, and takes a state as safe for
them until the target is shown to win there. Then the player who chose that state chooses again. A graph that
closes is a proof, circles and all. To keep it small, the target is excused from rule 7 while three are in.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..kernel.bits import count, lowest, without_lowest
from ..kernel.jit import Array, Int32s, Int64s, Record, compiled, inline
from ..kernel.layout import Layout
from ..kernel.rules import State, Words, forgetting, load_state, play, save_state
from ..kernel.signals import should_stop
from ..kernel.state_set import ABSENT, StateSet, slot_of
from ..kernel.symmetry import bits_that_matter, distinct_moves
from ..tablebase.format import Tables, fits_tables
from .targets import DENIED, FAILED, GAVE_UP, NEEDS_TABLE, SLIDE, TASK, UNDECIDED, promise, settle

NODE = np.dtype([("last_edge", np.int32), ("stage", np.int32)])
EDGE = np.dtype([("parent", np.int32), ("previous", np.int32)])  # the edges into a node form a chain
COUNTS = np.dtype([(name, np.int64) for name in ("nodes", "edges", "waiting")])
_IDLE, _WAITING, _EXPANDED, _LOST = range(4)
_MOST_MOVES = 64
_FAMILIAR = 3 * SLIDE
"""How much the others give up to stay among the states that the graph has already."""


class Siege(NamedTuple):
    tables: Tables
    task: Annotated[Record, TASK]
    counts: Annotated[Record, COUNTS]
    known: StateSet
    nodes: Annotated[Array, NODE]
    edges: Annotated[Array, EDGE]
    waiting: Int32s  # a stack of the nodes to expand
    losing: Int32s  # a stack of those whose loss is to be passed on


@inline
def _child(layout: Layout, siege: Siege, state: State, move: int) -> tuple[State, int]:
    """A move's state, and how it ends if that is known. A duel too large for a table counts as lost."""
    child = play(layout, state, move)
    if child.turn == siege.task.target and count(child.alive) > 2:
        child = forgetting(child, child.turn)
    result = settle(layout, siege.tables, siege.task, child)
    return child, FAILED if result == UNDECIDED and fits_tables(layout, child) else result


@inline
def _wake(siege: Siege, number: int) -> None:
    siege.nodes[number].stage = _WAITING
    siege.waiting[siege.counts.waiting] = number
    siege.counts.waiting += 1


@inline
def _link(layout: Layout, siege: Siege, parent: int, child: State) -> None:
    counts, slot = siege.counts, slot_of(layout, siege.known, child)
    if siege.known.slots[slot] == ABSENT:
        counts.nodes += 1
        siege.known.slots[slot] = counts.nodes
        save_state(siege.known.states, counts.nodes, child)
        siege.nodes[counts.nodes].last_edge, siege.nodes[counts.nodes].stage = ABSENT, _IDLE
    number = siege.known.slots[slot]
    node, counts.edges = siege.nodes[number], counts.edges + 1
    siege.edges[counts.edges].parent, siege.edges[counts.edges].previous = parent, node.last_edge
    node.last_edge = counts.edges
    if node.stage == _IDLE:
        _wake(siege, number)


@inline
def _expand(layout: Layout, siege: Siege, number: int) -> int:
    """Link the moves that the node depends on. Returns FAILED if it is lost already."""
    state = load_state(siege.known.states, number)
    is_target = state.turn == siege.task.target
    moves, needed, best = distinct_moves(layout, state, bits_that_matter(layout, state)), 0, -(1 << 30)
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        child, result = _child(layout, siege, state, move)
        known = siege.known.slots[slot_of(layout, siege.known, child)] if result == UNDECIDED else ABSENT
        result = FAILED if known != ABSENT and siege.nodes[known].stage == _LOST else result
        if result == NEEDS_TABLE or result == (FAILED if is_target else DENIED):
            return result
        if result == UNDECIDED and is_target:
            needed |= 1 << move
        elif result == UNDECIDED:
            score = promise(layout, siege.task, child) + _FAMILIAR * (known != ABSENT)
            needed, best = (1 << move, score) if score > best else (needed, best)
    if not (needed or is_target):
        return FAILED
    while needed:
        _link(layout, siege, number, _child(layout, siege, state, lowest(needed))[0])
        needed = without_lowest(needed)
    return UNDECIDED


@inline
def _lose(siege: Siege, number: int) -> None:
    siege.nodes[number].stage, siege.losing[0], losing = _LOST, number, 1
    while losing:
        losing -= 1
        edge = siege.nodes[siege.losing[losing]].last_edge
        while edge != ABSENT:
            parent, edge = siege.edges[edge].parent, siege.edges[edge].previous
            if siege.nodes[parent].stage != _EXPANDED:
                continue
            if load_state(siege.known.states, parent).turn == siege.task.target:
                siege.nodes[parent].stage, siege.losing[losing], losing = _LOST, parent, losing + 1
            else:
                _wake(siege, parent)


@inline
def _is_needed(siege: Siege, number: int) -> bool:
    edge = siege.nodes[number].last_edge
    while edge != ABSENT and siege.nodes[siege.edges[edge].parent].stage == _LOST:
        edge = siege.edges[edge].previous
    return edge != ABSENT


@compiled
def besiege(layout: Layout, siege: Siege, root: Words, signals: Int64s) -> int:
    """Start with `counts` at zero. After NEEDS_TABLE it goes on where it was. Node 0 is the root's parent."""
    counts, task = siege.counts, siege.task
    if not counts.nodes:
        siege.nodes[0].stage = _IDLE
        _link(layout, siege, 0, State(*root))
    while counts.waiting and siege.nodes[1].stage != _LOST:
        is_full = counts.nodes + _MOST_MOVES >= len(siege.nodes) or counts.edges + _MOST_MOVES >= len(
            siege.edges
        )
        if is_full or task.nodes_left <= 0 or should_stop(signals):
            return GAVE_UP
        counts.waiting -= 1
        number = siege.waiting[counts.waiting]
        siege.nodes[number].stage = _EXPANDED if _is_needed(siege, number) else _IDLE
        if siege.nodes[number].stage == _EXPANDED:
            task.nodes_left -= 1
            result = _expand(layout, siege, number)
            if result == NEEDS_TABLE:
                _wake(siege, number)
                return result
            if result == FAILED:
                _lose(siege, number)
    return FAILED if siege.nodes[1].stage == _LOST else DENIED
