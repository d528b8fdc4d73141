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
from ..kernel.rules import State, Words, load_state, play, save_state, without_last_move
from ..kernel.signals import should_stop
from ..kernel.state_set import ABSENT, StateSet, slot_of
from ..kernel.symmetry import bits_that_matter, distinct_moves
from ..tablebase.format import Tables, fits_tables
from .targets import FAILED, GAVE_UP, NEEDS_TABLE, SLIDE, STOPPED, TASK, UNDECIDED, ordering_score, settle

NODE = np.dtype([("last_edge", np.int32), ("stage", np.int32)])
EDGE = np.dtype([("parent", np.int32), ("previous", np.int32)])  # the edges into a node form a chain
COUNTS = np.dtype([(name, np.int64) for name in ("nodes", "edges", "waiting")])
_IDLE, _WAITING, _EXPANDED, _LOST = range(4)
_MOST_MOVES = 64
_KNOWN_STATE_BONUS = 3 * SLIDE
"""How much the others give up to stay among the states that the graph has already."""


class SafetyGame(NamedTuple):
    tables: Tables
    task: Annotated[Record, TASK]
    counts: Annotated[Record, COUNTS]
    known: StateSet
    nodes: Annotated[Array, NODE]
    edges: Annotated[Array, EDGE]
    waiting: Int32s  # a stack of the nodes to expand
    losing: Int32s  # a stack of those whose loss is to be passed on


@inline
def _child(layout: Layout, game: SafetyGame, state: State, move: int) -> tuple[State, int]:
    """A move's state, and how it ends if that is known. A duel too large for a table counts as lost."""
    child = play(layout, state, move)
    if child.turn == game.task.target and count(child.alive) > 2:
        child = without_last_move(child, child.turn)
    result = settle(layout, game.tables, game.task, child)
    return child, FAILED if result == UNDECIDED and fits_tables(layout, child) else result


@inline
def _wake(game: SafetyGame, number: int) -> None:
    game.nodes[number].stage = _WAITING
    game.waiting[game.counts.waiting] = number
    game.counts.waiting += 1


@inline
def _link(layout: Layout, game: SafetyGame, parent: int, child: State) -> None:
    counts, slot = game.counts, slot_of(layout, game.known, child)
    if game.known.slots[slot] == ABSENT:
        counts.nodes += 1
        game.known.slots[slot] = counts.nodes
        save_state(game.known.states, counts.nodes, child)
        game.nodes[counts.nodes].last_edge, game.nodes[counts.nodes].stage = ABSENT, _IDLE
    number = game.known.slots[slot]
    node, counts.edges = game.nodes[number], counts.edges + 1
    game.edges[counts.edges].parent, game.edges[counts.edges].previous = parent, node.last_edge
    node.last_edge = counts.edges
    if node.stage == _IDLE:
        _wake(game, number)


@inline
def _expand(layout: Layout, game: SafetyGame, number: int) -> int:
    """Link the moves that the node depends on. Returns FAILED if it is lost already."""
    state = load_state(game.known.states, number)
    is_target = state.turn == game.task.target
    moves, needed, best = distinct_moves(layout, state, bits_that_matter(layout, state)), 0, -(1 << 30)
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        child, result = _child(layout, game, state, move)
        known = game.known.slots[slot_of(layout, game.known, child)] if result == UNDECIDED else ABSENT
        result = FAILED if known != ABSENT and game.nodes[known].stage == _LOST else result
        if result == NEEDS_TABLE or result == (FAILED if is_target else STOPPED):
            return result
        if result == UNDECIDED and is_target:
            needed |= 1 << move
        elif result == UNDECIDED:
            score = ordering_score(layout, game.task, child) + _KNOWN_STATE_BONUS * (known != ABSENT)
            needed, best = (1 << move, score) if score > best else (needed, best)
    if not (needed or is_target):
        return FAILED
    while needed:
        _link(layout, game, number, _child(layout, game, state, lowest(needed))[0])
        needed = without_lowest(needed)
    return UNDECIDED


@inline
def _lose(game: SafetyGame, number: int) -> None:
    game.nodes[number].stage, game.losing[0], losing = _LOST, number, 1
    while losing:
        losing -= 1
        edge = game.nodes[game.losing[losing]].last_edge
        while edge != ABSENT:
            parent, edge = game.edges[edge].parent, game.edges[edge].previous
            if game.nodes[parent].stage != _EXPANDED:
                continue
            if load_state(game.known.states, parent).turn == game.task.target:
                game.nodes[parent].stage, game.losing[losing], losing = _LOST, parent, losing + 1
            else:
                _wake(game, parent)


@inline
def _is_needed(game: SafetyGame, number: int) -> bool:
    edge = game.nodes[number].last_edge
    while edge != ABSENT and game.nodes[game.edges[edge].parent].stage == _LOST:
        edge = game.edges[edge].previous
    return edge != ABSENT


@compiled
def solve_safety_game(layout: Layout, game: SafetyGame, root: Words, signals: Int64s) -> int:
    """Start with `counts` at zero. After NEEDS_TABLE it goes on where it was. Node 0 is the root's parent."""
    counts, task = game.counts, game.task
    if not counts.nodes:
        game.nodes[0].stage = _IDLE
        _link(layout, game, 0, State(*root))
    while counts.waiting and game.nodes[1].stage != _LOST:
        is_full = counts.nodes + _MOST_MOVES >= len(game.nodes) or counts.edges + _MOST_MOVES >= len(
            game.edges
        )
        if is_full or task.nodes_left <= 0 or should_stop(signals):
            return GAVE_UP
        counts.waiting -= 1
        number = game.waiting[counts.waiting]
        game.nodes[number].stage = _EXPANDED if _is_needed(game, number) else _IDLE
        if game.nodes[number].stage == _EXPANDED:
            task.nodes_left -= 1
            result = _expand(layout, game, number)
            if result == NEEDS_TABLE:
                _wake(game, number)
                return result
            if result == FAILED:
                _lose(game, number)
    return FAILED if game.nodes[1].stage == _LOST else STOPPED
