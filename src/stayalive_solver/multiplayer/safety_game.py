"""Proves that the others, together, can keep one seat, the *target*, from ever winning.

That is a safety game, and it is solved on the fly. The graph holds all of the target's moves and one move of
each of the others. A state counts as safe until the target is shown to win there, and then the player who
chose that state chooses again. A graph that closes is a proof, cycles and all.

Two shortcuts keep the graph small. Both favour the target, so a proof that uses them still holds: a duel too
large for a table counts as the target's win, and the target is excused from rule 7 while three are in.
Without them, the search is exact.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Int32s, Int64s, Record, compiled, inline
from ..native.signals import should_stop
from ..native.status import LOST, NO_ROOM, SAFE, TOO_HARD, UNDECIDED
from ..rules.bits import count, lowest, mix, without_lowest
from ..rules.layout import Layout
from ..rules.rules import (
    NOBODY,
    State,
    Words,
    in_columns,
    in_rows,
    load_state,
    marbles_of,
    play,
    save_state,
    winner_of,
    without_last_move,
)
from ..rules.state_set import ABSENT, StateSet, slot_of
from ..rules.symmetry import bits_that_matter, distinct_moves
from ..tablebase.entries import DRAW
from ..tablebase.format import Tables, fits_tables, probe, two_seats
from ..tablebase.plan import REQUEST
from .guards import is_held_off, sheltered

SEARCH_INFO = np.dtype(
    [
        ("target", np.int64),
        ("style", np.int64),  # which moves the others try first: see `_ordering_score`
        ("is_excused", np.int64),  # whether the target is excused from rule 7
        ("table_marbles", np.int64),  # a duel with more marbles counts as lost
        ("lacked_table", np.int64),  # whether one did
        ("nodes_left", np.int64),
        ("request", REQUEST),
        ("nodes", np.int64),
        ("edges", np.int64),
        ("waiting", np.int64),
    ]
)
NODE = np.dtype([("last_edge", np.int32), ("stage", np.int32)])
EDGE = np.dtype([("parent", np.int32), ("previous", np.int32)])  # The edges into a node form a chain.
_IDLE, _WAITING, _EXPANDED, _LOST = range(4)
_MOST_MOVES = 64
_DECISIVE = 1 << 20

# Tune these with `python -m benchmarks.tune constant`, on the workload `verdicts`.
_SLIDE = 8
"""The ordering score for bringing one of the target's marbles one slide nearer to falling."""
_KNOWN_STATE_BONUS = 24
"""How much the others give up to stay among the states that the graph has already."""


class SafetyGame(NamedTuple):
    tables: Tables
    info: Annotated[Record, SEARCH_INFO]
    known: StateSet
    nodes: Annotated[Array, NODE]
    edges: Annotated[Array, EDGE]
    waiting: Int32s  # a stack of the nodes to expand
    losing: Int32s  # a stack of those whose loss is to be passed on


@inline
def _ordering_score(layout: Layout, info: Record, state: State) -> int:
    """How well the others stand: the fewer slides it takes to drop the target's marbles, the better.

    In an even style they look to their own safety too. From style 2 on, a hash breaks the ties.
    """
    rows, columns = in_rows(layout.holes_now, state.setting), in_columns(layout.holes_now, state.setting)
    near_rows = rows | in_rows(layout.holes_next, state.setting)
    near_columns = columns | in_columns(layout.holes_next, state.setting)
    own, safe = marbles_of(state, info.target), ~(rows & near_columns | columns & near_rows)
    # Under round-lock the target could keep a marble in a shelter for ever, so those must fall first.
    urgent, score = own & layout.shelters * layout.round_lock, 0
    for marbles, weight in ((own, _SLIDE), (urgent, 4 * _SLIDE)):
        # In each layer, a marble has 2 points for a hole under it, and 1 for a hole one notch away.
        points = count(marbles & rows) + count(marbles & near_rows)
        points += count(marbles & columns) + count(marbles & near_columns)
        score += weight * (points - 5 * count(marbles))  # A marble that has fallen is worth 5.
    for seat in range(layout.players):
        marbles = marbles_of(state, seat) * (seat != info.target)
        guards = sheltered(layout, state, seat) & marbles if layout.round_lock else marbles & safe
        health = 2 * (marbles != 0) + 2 * (guards != 0) + (count(marbles) > 1)
        score += count(marbles) + (1 - info.style % 2) * (count(guards) + 2 * _SLIDE * health)
    return score + (mix(mix(info.style, state.setting), state.occupied) & (_SLIDE - 1)) * (info.style > 1)


@inline
def _score_of(layout: Layout, info: Record, state: State) -> int:
    """The ordering score after the next of the others has moved too, since a guard may take two moves."""
    if state.turn == info.target or layout.round_lock:  # Under round-lock it costs more than it saves.
        return _ordering_score(layout, info, state)
    moves, best = distinct_moves(layout, state, bits_that_matter(layout, state)), -_DECISIVE
    while moves:
        child, moves = play(layout, state, lowest(moves)), without_lowest(moves)
        if not (child.alive >> info.target) & 1 or is_held_off(layout, child, info.target):
            return _DECISIVE
        best = max(best, _ordering_score(layout, info, child))
    return best


@inline
def _result_at_once(layout: Layout, game: SafetyGame, state: State) -> int:
    """What can be said without looking at the moves. NO_ROOM asks for a duel's table."""
    info = game.info
    if winner_of(state) != NOBODY:
        return LOST if winner_of(state) == info.target else SAFE
    if not (state.alive >> info.target) & 1 or is_held_off(layout, state, info.target):
        return SAFE
    if not fits_tables(layout, state):
        return UNDECIDED
    value, (first, second) = probe(game.tables, state), two_seats(state)
    if value is not None:  # A value is for the player who has just moved.
        return LOST if (value < DRAW if state.turn == info.target else value > DRAW) else SAFE
    if count(state.occupied) > info.table_marbles:
        info.lacked_table = 1
        return LOST
    info.request.first, info.request.second = marbles_of(state, first), marbles_of(state, second)
    return NO_ROOM


@inline
def _child(layout: Layout, info: Record, state: State, move: int) -> State:
    child = play(layout, state, move)
    if info.is_excused and child.turn == info.target and count(child.alive) > 2:
        return without_last_move(child, child.turn)
    return child


@inline
def _wake(game: SafetyGame, number: int) -> None:
    game.nodes[number].stage = _WAITING
    game.waiting[game.info.waiting] = number
    game.info.waiting += 1


@inline
def _link(layout: Layout, game: SafetyGame, parent: int, child: State) -> None:
    info, slot = game.info, slot_of(layout, game.known, child)
    if game.known.slots[slot] == ABSENT:
        info.nodes += 1
        game.known.slots[slot] = info.nodes
        save_state(game.known.states, info.nodes, child)
        game.nodes[info.nodes].last_edge, game.nodes[info.nodes].stage = ABSENT, _IDLE
    number = game.known.slots[slot]
    node, info.edges = game.nodes[number], info.edges + 1
    game.edges[info.edges].parent, game.edges[info.edges].previous = parent, node.last_edge
    node.last_edge = info.edges
    if node.stage == _IDLE:
        _wake(game, number)


@inline
def _expand(layout: Layout, game: SafetyGame, number: int) -> int:
    """Link the moves that the node depends on: all of the target's, or the best-looking one of another's."""
    state = load_state(game.known.states, number)
    is_target = state.turn == game.info.target
    moves, needed, best = distinct_moves(layout, state, bits_that_matter(layout, state)), 0, -(1 << 30)
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        child = _child(layout, game.info, state, move)
        result = _result_at_once(layout, game, child)
        known = game.known.slots[slot_of(layout, game.known, child)] if result == UNDECIDED else ABSENT
        result = LOST if known != ABSENT and game.nodes[known].stage == _LOST else result
        if result == NO_ROOM or result == (LOST if is_target else SAFE):
            return result
        if result == UNDECIDED and is_target:
            needed |= 1 << move
        elif result == UNDECIDED:
            score = _score_of(layout, game.info, child) + _KNOWN_STATE_BONUS * (known != ABSENT)
            needed, best = (1 << move, score) if score > best else (needed, best)
    if not (needed or is_target):
        return LOST
    while needed:
        _link(layout, game, number, _child(layout, game.info, state, lowest(needed)))
        needed = without_lowest(needed)
    return UNDECIDED


@inline
def _lose(game: SafetyGame, number: int) -> None:
    """Pass a loss back. The target's node before it is lost too, and another player's must choose again."""
    game.nodes[number].stage, game.losing[0], losing = _LOST, number, 1
    while losing:
        losing -= 1
        edge = game.nodes[game.losing[losing]].last_edge
        while edge != ABSENT:
            parent, edge = game.edges[edge].parent, game.edges[edge].previous
            if game.nodes[parent].stage != _EXPANDED:
                continue
            if load_state(game.known.states, parent).turn == game.info.target:
                game.nodes[parent].stage, game.losing[losing], losing = _LOST, parent, losing + 1
            else:
                _wake(game, parent)


@inline
def _is_needed(game: SafetyGame, number: int) -> bool:
    """Whether a node that is not lost still leads here."""
    edge = game.nodes[number].last_edge
    while edge != ABSENT and game.nodes[game.edges[edge].parent].stage == _LOST:
        edge = game.edges[edge].previous
    return edge != ABSENT


@compiled
def solve_safety_game(layout: Layout, game: SafetyGame, root: Words, signals: Int64s) -> int:
    """SAFE, LOST, or TOO_HARD at a limit. After NO_ROOM, the next call goes on where this one was.

    The root is node 1, and node 0 stands for its parent.
    """
    info = game.info
    if not info.nodes:
        game.nodes[0].stage = _IDLE
        _link(layout, game, 0, State(*root))
    while info.waiting and game.nodes[1].stage != _LOST:
        room = min(len(game.nodes) - info.nodes, len(game.edges) - info.edges)
        if room <= _MOST_MOVES or info.nodes_left <= 0 or should_stop(signals):
            return TOO_HARD
        info.waiting -= 1
        number = game.waiting[info.waiting]
        game.nodes[number].stage = _EXPANDED if _is_needed(game, number) else _IDLE
        if game.nodes[number].stage == _EXPANDED:
            info.nodes_left -= 1
            result = _expand(layout, game, number)
            if result == NO_ROOM:
                _wake(game, number)
                return result
            if result == LOST:
                _lose(game, number)
    return LOST if game.nodes[1].stage == _LOST else SAFE
