"""Monte Carlo tree search on a graph of positions, with a return for each seat and proved wins backed up.

Transpositions share a node, and so its mean returns; visits are counted on the edges. A descent that meets
its own path stops there. Once the arrays are full, the graph stops growing and the simulations go on.

`simulate` values each leaf by the network, and selects by UCT. A *guided* search is the same descent, but
selects by PUCT, and hands its leaves out to be valued, many at a time: `gather`, and then `scatter`.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Float32s, Int32s, Int64Rows, Int64s, Record, compiled, inline
from ..native.signals import report_work, should_stop
from ..rules.batches import action_of
from ..rules.bits import as_word, count, lowest, without_lowest
from ..rules.layout import Layout
from ..rules.rules import NOBODY, State, Words, legal_moves, load_state, play, save_state, winner_of
from ..rules.state_set import ABSENT, StateSet, slot_of
from ..rules.symmetry import bits_that_matter, distinct_moves
from .evaluation import CERTAIN, LOGIT, one_ply_score
from .features import rank_cells
from .network import Judge, write_shares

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
EDGE = np.dtype(
    [
        ("child", np.int32),
        ("visits", np.int32),
        ("guess", np.float32),  # the mover's chance by the evaluation, or in a guided search the prior
        ("move", np.int32),
    ]
)
SEARCH_INFO = np.dtype(
    [
        ("is_guided", np.int64),
        ("exploration", np.float64),
        ("softness", np.float64),  # what the evaluation's log-odds are divided by
        ("nodes", np.int64),
        ("edges", np.int64),
        ("descents", np.int64),
        ("simulations", np.int64),  # the descents that have been backed up
        ("deepest", np.int64),
        ("returns", np.float64, 4),  # what `_back_up` adds
    ]
)
LONGEST_PATH = 128
MOST_SIMULATIONS = 2**31 - 1
_HOPELESS, _PROVED = -1.0, 1e9
"""In place of a mean return: for a move that puts its maker out, and for a proved win."""


class Graph(NamedTuple):
    known: StateSet
    nodes: Annotated[Array, NODE]
    edges: Annotated[Array, EDGE]
    path: Int64s


class Leaves(NamedTuple):
    """The leaves of a guided search that wait for their values."""

    states: Int64Rows
    paths: Int64Rows
    lengths: Int64s
    nodes: Int64s  # ABSENT where the graph had no room for one


@inline
def _write_win(returns: Array, winner: int) -> None:
    for seat in range(len(returns)):
        returns[seat] = seat == winner


@inline
def _node_for(layout: Layout, graph: Graph, info: Record, state: State) -> int:
    """The state's node, new if need be, or ABSENT if there is no room."""
    slot = slot_of(layout, graph.known, state)
    if graph.known.slots[slot] == ABSENT and info.nodes + 1 < len(graph.nodes):
        info.nodes += 1
        graph.known.slots[slot] = info.nodes
        save_state(graph.known.states, info.nodes, state)
        node = graph.nodes[info.nodes]
        node.visits, node.last_descent, node.edges, node.winner, node.plies = 0, -1, 0, winner_of(state), 0
        _write_win(node.returns, NOBODY)
    return graph.known.slots[slot]


@inline
def _add_edges(layout: Layout, graph: Graph, info: Record, node: Record, state: State, moves: int) -> None:
    """Give a node an edge for each of these moves, if there is room. Those that end the game get a child."""
    if info.edges + count(moves) > len(graph.edges):
        return
    node.first_edge, node.edges = info.edges, count(moves)
    while moves:
        edge, child = graph.edges[info.edges], play(layout, state, lowest(moves))
        edge.move, edge.visits = lowest(moves), 0
        edge.child = ABSENT if winner_of(child) == NOBODY else _node_for(layout, graph, info, child)
        if not info.is_guided:
            edge.guess = _guess(layout, info, state, child)
        moves, info.edges = without_lowest(moves), info.edges + 1


@inline
def _guess(layout: Layout, info: Record, state: State, child: State) -> float:
    """The mover's chance after a move, by the evaluation."""
    score = one_ply_score(layout, state.turn, child)
    odds_against = (count(state.alive) - 1) * math.exp(-max(score, -2000) / (info.softness * LOGIT))
    return _HOPELESS if score == -CERTAIN else 1 / (1 + odds_against)


@inline
def _try_to_prove(graph: Graph, node: Record, mover: int) -> None:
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
def _select(graph: Graph, info: Record, node: Record, mover: int) -> int:
    """The edge with the highest sum of its mean return and a bonus for being little tried."""
    scale = info.exploration * math.sqrt(node.visits if info.is_guided else math.log(node.visits + 1))
    best, chosen = -math.inf, node.first_edge
    for index in range(node.first_edge, node.first_edge + node.edges):
        edge = graph.edges[index]
        child = graph.nodes[edge.child]
        if info.is_guided:
            # A visit that is still waiting for its value counts as a loss, which spreads a batch out.
            total = child.returns[mover] if edge.visits else node.returns[mover]
            mean = total / (max(child.visits, edge.visits) if edge.visits else node.visits)
            bonus = scale * edge.guess / (1 + edge.visits)
        else:
            # The guess counts as one visit.
            mean = (edge.guess + child.returns[mover]) / (child.visits + 1)
            mean, bonus = _HOPELESS if edge.guess == _HOPELESS else mean, scale / math.sqrt(edge.visits + 1)
        if child.winner != NOBODY:
            mean = _PROVED if child.winner == mover else -_PROVED
        if mean + bonus > best:
            best, chosen = mean + bonus, index
    return chosen


@inline
def _descend(layout: Layout, graph: Graph, info: Record, path: Array) -> tuple[int, int, State]:
    """Walk down from the root. Returns the path's length, and the node and the state that it ends in."""
    index, length = 1, 0
    info.descents += 1
    while True:
        node, state = graph.nodes[index], load_state(graph.known.states, index)
        if node.last_descent == info.descents:
            return length, index, state
        node.last_descent, path[length], length = info.descents, index, length + 1
        if not info.is_guided and node.winner == NOBODY and not node.edges and (node.visits or length == 1):
            moves = distinct_moves(layout, state, bits_that_matter(layout, state))
            _add_edges(layout, graph, info, node, state, moves)
        if node.winner != NOBODY or not node.edges or length == LONGEST_PATH:
            return length, index, state
        edge = graph.edges[_select(graph, info, node, state.turn)]
        edge.visits += 1
        if edge.child == ABSENT:
            state = play(layout, state, as_word(edge.move))
            edge.child = _node_for(layout, graph, info, state)
            if edge.child == ABSENT:
                return length, ABSENT, state
        index = edge.child


@inline
def _root_of(layout: Layout, graph: Graph, info: Record, root: Words) -> Record:
    """The root is node 1. Node 0 stands for every child not yet visited."""
    _write_win(graph.nodes[ABSENT].returns, NOBODY)
    graph.nodes[ABSENT].winner, graph.nodes[ABSENT].visits, graph.nodes[ABSENT].plies = NOBODY, 0, 0
    return graph.nodes[_node_for(layout, graph, info, State(*root))]


@inline
def _back_up(graph: Graph, info: Record, path: Array, length: int) -> None:
    """Add `info.returns` to each node of a path, and carry a proof up it as far as it goes."""
    info.deepest = max(info.deepest, length - 1)
    proved = graph.nodes[path[length - 1]].winner != NOBODY
    for step in range(length - 1, -1, -1):
        node = graph.nodes[path[step]]
        node.visits += 1
        for seat in range(4):
            node.returns[seat] += info.returns[seat]
        if proved and node.winner == NOBODY:
            _try_to_prove(graph, node, load_state(graph.known.states, path[step]).turn)
            proved = node.winner != NOBODY
    info.simulations += 1


@compiled
def simulate(
    layout: Layout,
    graph: Graph,
    info: Annotated[Record, SEARCH_INFO],
    judge: Judge,
    rows: Int32s,
    shares: Float32s,
    root: Words,
    simulations: int,
    signals: Int64s,
) -> None:
    """Run simulations until there are so many, or the root is proved, or the flag is raised.

    `rows` gives each cell's row of the odds, and `shares` is room for a leaf's.
    """
    top, start = _root_of(layout, graph, info, root), State(*root)
    rank_cells(judge.sight, start.setting, legal_moves(layout, start) if start.hand else 0)
    while info.simulations < simulations and top.winner == NOBODY:
        length, index, state = _descend(layout, graph, info, graph.path)
        winner = winner_of(state) if index == ABSENT else as_word(graph.nodes[index].winner)
        _write_win(info.returns, winner)
        if winner == NOBODY:
            write_shares(layout, judge, state, rows, shares, 0)
            for seat in range(4):
                info.returns[seat] = shares[seat]
        _back_up(graph, info, graph.path, length)
        if not info.simulations & 63:
            report_work(signals, 64)
        if should_stop(signals):
            return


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
    top, waiting = _root_of(layout, graph, info, root), 0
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
        _write_win(info.returns, winner)
        for seat in range(4 if winner == NOBODY else 0):
            info.returns[seat] = node.returns[seat] / node.visits
        _back_up(graph, info, leaves.paths[waiting], length)
    return waiting


@compiled
def scatter(
    layout: Layout,
    graph: Graph,
    info: Annotated[Record, SEARCH_INFO],
    leaves: Leaves,
    priors: Annotated[Array, np.float64, 2],
    chances: Annotated[Array, np.float64, 2],
) -> None:
    """Give the leaves their priors and their chances, which are shares already, and back those up."""
    for leaf in range(len(priors)):
        node, state = graph.nodes[leaves.nodes[leaf]], load_state(leaves.states, leaf)
        if leaves.nodes[leaf] != ABSENT and not node.edges:
            _add_edges(layout, graph, info, node, state, legal_moves(layout, state))
            for index in range(node.first_edge, node.first_edge + node.edges):
                edge = graph.edges[index]
                edge.guess = priors[leaf, action_of(layout, state, as_word(edge.move))]
            if node.edges:
                _try_to_prove(graph, node, state.turn)
        _write_win(info.returns, node.winner)
        for seat in range(layout.players if node.winner == NOBODY else 0):
            info.returns[seat] = chances[leaf, seat]
        _back_up(graph, info, leaves.paths[leaf], leaves.lengths[leaf])
