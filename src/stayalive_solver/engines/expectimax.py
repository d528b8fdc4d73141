"""Expectimax over the learned value, for any knowledge of the holes and any number of players.

The search keeps a graph, whose index is its transposition table. A move has an edge for each set of marbles
that it may drop, with that outcome's chance. A marble that survives a slide is known to be safe at those
notches from then on. A node's value is what its mover gets by choosing well, but not without fail.

Each pass of the iterative deepening has an *effort*: about how many nodes it may open. A node hands its
effort on to its edges, by their chances and by how near their moves are to the best.

The network cannot see a *stand-off*, in which slide follows slide and nothing falls. The longer that lasts,
the more of the root's lead is taken off every node with the same marbles. So the leader tries to use it.

Nothing here is a proof. `learned.py` runs it.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from ..knowledge.beliefs import opening, write_odds
from ..knowledge.priors import FACTS, OPENS
from ..native.floats import NARROW, every_narrow, load_narrow, only, plus_scaled, scaled, store, times, total
from ..native.jit import (
    Array,
    Float32s,
    Int32s,
    Int64Rows,
    Int64s,
    Record,
    compiled,
    compiled_brief,
    inline,
    subroutine,
)
from ..native.signals import should_stop
from ..rules.bits import as_word, count, lowest, mix, next_subset, without_lowest
from ..rules.certainties import settled_cells
from ..rules.layout import CELLS, NOTCHES, SLIDERS, Layout
from ..rules.rules import (
    NO_LAST_MOVE,
    State,
    Words,
    is_over,
    last_of,
    legal_moves,
    load_state,
    play,
    save_state,
    slid,
    slide_dropping,
    winner_of,
)
from .features import notch_pair, rank_cells
from .network import Judge, write_shares

# The model of play that the network is trained on. To change one of these is to train it again.
PATIENCE = 0.995
"""Each slide takes the shares this far from equal ones, which is what a game without an end gives."""
DUEL_SLACK, CROWD_SLACK = 0.01, 0.025
"""In an even game, a move that gives up this much is played 1/e as often as the best."""

# Tune these with `python -m benchmarks.tune constant`, on the workload `blind`.
_BREADTH = 0.03
"""A move that gives up this much gets a quarter of the best one's effort."""
_HANDED_ON = 0.9

# Tune these with `python -m benchmarks.tune constant`, on the workload `chances`.
_FADING_PLIES = 20
"""In so many slides without a fall, the belief in a lead shrinks to 1/e."""
_DUEL_GRACE = 4
_CROWD_GRACE = -6
"""The slides before it begins to. Three or four often wait for each other, so there it has begun already."""

_NEGLIGIBLE = 0.003
"""An outcome that is less likely is left out. With eight marbles on a line, one is always likelier."""
DEEPEST = 48
MOST_EDGES = 2 * SLIDERS * 256
"""Of one node."""
_HISTORIES = 1 << NOTCHES * NOTCHES
ODDS_ROWS = CELLS * _HISTORIES
"""A cell has a row of odds for each set of notch pairs at which its marble has survived."""

NODE = np.dtype(
    [
        ("key", np.int64),
        ("first_edge", np.int32),
        ("edges", np.int32),
        ("effort", np.float32),  # the most that it has been given
        ("is_final", np.bool_),  # whether its value is exact
        ("is_known_duel", np.bool_),  # whether an exact solver could say
    ],
    align=True,
)
EDGE = np.dtype([("move", np.int32), ("child", np.int32), ("chance", np.float32), ("share", np.float32)])
COUNTS = np.dtype(
    [
        *((name, np.int64) for name in ("nodes", "edges", "odds", "most_nodes", "deepest")),
        *((name, np.int64) for name in ("opened", "settled", "stand_off")),  # These three are sets of cells.
    ]
)


class Graph(NamedTuple):
    """Node 0 is the root. The two indexes are never cleared, since what they point at is always checked."""

    counts: Annotated[Record, COUNTS]
    nodes: Annotated[Array, NODE]
    states: Int64Rows
    values: Float32s  # eight floats a node, of which the first are the seats' shares
    edges: Annotated[Array, EDGE]
    node_index: Int32s
    odds_index: Int32s  # by cell and history
    odds_keys: Int32s  # by row of the odds: its cell and history
    rows: Annotated[Array, np.int32, 2]  # by ply and cell: its row of the odds
    returns: Float32s  # eight floats for each move of one node
    risks: Float32s  # by cell, for one slide
    tilt: Float32s  # by seat: what its share is multiplied by, for as long as no marble falls


@inline
def _key_of(layout: Layout, graph: Graph, state: State, ply: int) -> int:
    """It leaves out the sliders under no marble, so that all waiting moves lead to one node."""
    key, busy = mix(mix(mix(0, state.occupied), state.owner_low), state.owner_high), 0
    marbles = state.occupied
    while marbles:
        cell, marbles = lowest(marbles), without_lowest(marbles)
        key = mix(key, graph.rows[ply, cell])
        busy |= 3 << 2 * (cell >> 3) | 3 << SLIDERS + 2 * (cell & 7)
    locks = state.turn
    for seat in range(layout.players):
        last = last_of(state, seat)
        locks = locks << 8 | (last if last == NO_LAST_MOVE or busy >> last & 1 else 0xFF)
    return mix(mix(key, state.setting & busy), locks)


@inline
def _tilt(graph: Graph, number: int) -> None:
    tilted = times(load_narrow(graph.values, NARROW * number), load_narrow(graph.tilt, 0))
    store(graph.values, NARROW * number, scaled(tilted, 1 / total(tilted)))


@subroutine
def _node_of(layout: Layout, graph: Graph, judge: Judge, state: State, ply: int) -> int:
    """Find a state's node, or add it with the network's value."""
    key = _key_of(layout, graph, state, ply)
    slot = key & len(graph.node_index) - 1
    number = graph.node_index[slot]
    if 0 <= number < graph.counts.nodes and graph.nodes[number].key == key:
        return number
    number = graph.counts.nodes
    graph.counts.nodes += 1
    graph.node_index[slot] = number
    save_state(graph.states, number, state)
    node = graph.nodes[number]
    node.key = key
    node.edges = 0
    node.effort = 0
    node.is_final = is_over(state)
    node.is_known_duel = count(state.alive) == 2 and not state.hand | state.occupied & ~graph.counts.settled
    if node.is_final:
        store(graph.values, NARROW * number, only(every_narrow(1.0), 1 << winner_of(state)))
    else:
        write_shares(layout, judge, state, graph.rows[ply], graph.values, NARROW * number)
        if state.occupied == graph.counts.stand_off:
            _tilt(graph, number)
    return number


@subroutine
def _row_after_surviving(graph: Graph, judge: Judge, row: int, pair: int) -> int:
    key = graph.odds_keys[row] | 1 << pair
    found = graph.odds_index[key]
    if 0 <= found < graph.counts.odds and graph.odds_keys[found] == key:
        return found
    found = graph.counts.odds
    graph.counts.odds += 1
    graph.odds_index[key] = found
    graph.odds_keys[found] = key
    cell = key // _HISTORIES
    fits = judge.beliefs.fits[cell]
    for survived in range(NOTCHES * NOTCHES):
        if key >> survived & 1:
            fits &= ~opening(survived // NOTCHES, survived % NOTCHES)
    write_odds(judge.beliefs, cell, fits, judge.sight.odds, FACTS * found)
    return found


@inline
def _step(layout: Layout, graph: Graph, judge: Judge, state: State, move: int, ply: int) -> tuple[int, int]:
    """Fill in the odds of the marbles that survive a move. Returns those that must fall, and that may."""
    for cell in range(CELLS):
        graph.rows[ply + 1, cell] = graph.rows[ply, cell]
    doomed, unsure = 0, 0
    marbles = 0 if state.hand else state.occupied & layout.line[move >> 1]
    while marbles:
        cell, marbles = lowest(marbles), without_lowest(marbles)
        pair = notch_pair(slid(state.setting, move), cell)
        risk = judge.sight.odds[FACTS * graph.rows[ply, cell] + OPENS + pair]
        graph.risks[cell] = risk
        if risk > 1 - _NEGLIGIBLE:
            doomed |= 1 << cell
        elif risk > _NEGLIGIBLE:
            unsure |= 1 << cell
            graph.rows[ply + 1, cell] = _row_after_surviving(graph, judge, graph.rows[ply, cell], pair)
    return doomed, unsure


@inline
def _chance_of(graph: Graph, unsure: int, fallen: int) -> float:
    """The marbles of one line lie over different slots, so they are taken to fall independently."""
    chance = 1.0
    while unsure:
        cell, unsure = lowest(unsure), without_lowest(unsure)
        chance *= graph.risks[cell] if fallen >> cell & 1 else 1 - graph.risks[cell]
    return chance


@inline
def _add_edges(layout: Layout, graph: Graph, judge: Judge, state: State, move: int, ply: int) -> None:
    doomed, unsure = _step(layout, graph, judge, state, move, ply)
    first, kept, fallen = graph.counts.edges, 0.0, unsure
    for _ in range(1 << count(unsure)):
        chance = _chance_of(graph, unsure, fallen)
        if chance > _NEGLIGIBLE:
            child = (
                play(layout, state, move)
                if state.hand
                else slide_dropping(layout, state, move, doomed | fallen)
            )
            edge = graph.edges[graph.counts.edges]
            graph.counts.edges += 1
            edge.move = move
            edge.chance = chance
            edge.child = _node_of(layout, graph, judge, child, ply + 1)
            kept += chance
        fallen = next_subset(fallen, unsure)
    for at in range(first, graph.counts.edges):
        graph.edges[at].chance /= kept


@inline
def moves_of(layout: Layout, graph: Graph, state: State) -> int:
    """The layout's own holes are never asked for."""
    return layout.cells & ~state.occupied & ~graph.counts.opened if state.hand else legal_moves(layout, state)


@subroutine
def expand(layout: Layout, graph: Graph, judge: Judge, number: int, ply: int) -> int:
    state = load_state(graph.states, number)
    first = graph.counts.edges
    moves = moves_of(layout, graph, state)
    while moves:
        _add_edges(layout, graph, judge, state, lowest(moves), ply)
        moves = without_lowest(moves)
    graph.nodes[number].first_edge = first
    graph.nodes[number].edges = graph.counts.edges - first
    graph.counts.deepest = max(graph.counts.deepest, ply + 1)
    return 0


@inline
def weigh_moves(graph: Graph, number: int) -> tuple[int, float]:
    """Write each move's `returns`. Gives the moves, and the most that one of them gets the mover."""
    node = graph.nodes[number]
    state = load_state(graph.states, number)
    patience = 1.0 if state.hand else PATIENCE
    equal = only(every_narrow((1 - patience) / count(state.alive)), state.alive)
    moves, best = 0, 0.0
    for at in range(node.first_edge, node.first_edge + node.edges):
        edge = graph.edges[at]
        so_far = load_narrow(graph.returns, NARROW * edge.move) if moves >> edge.move & 1 else equal
        value = load_narrow(graph.values, NARROW * edge.child)
        store(graph.returns, NARROW * edge.move, plus_scaled(so_far, value, patience * edge.chance))
        moves |= 1 << edge.move
        best = max(best, graph.returns[NARROW * edge.move + state.turn])
    return moves, best


@inline
def stakes(best: float) -> float:
    """The same slip costs a smaller share when the game is nearly won or lost."""
    return 0.1 + 1.8 * math.sqrt(max(0.0, best * (1 - best)))


@inline
def liking(graph: Graph, state: State, move: int, best: float) -> float:
    """How often a move is played, as a share of how often the best one is."""
    slack = DUEL_SLACK if count(state.alive) == 2 else CROWD_SLACK
    return math.exp(max(-30.0, (graph.returns[NARROW * move + state.turn] - best) / (slack * stakes(best))))


@subroutine
def back_up(graph: Graph, number: int) -> int:
    state = load_state(graph.states, number)
    moves, best = weigh_moves(graph, number)
    value, whole = every_narrow(0.0), 0.0
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        weight = liking(graph, state, move, best)
        value = plus_scaled(value, load_narrow(graph.returns, NARROW * move), weight)
        whole += weight
    store(graph.values, NARROW * number, scaled(value, 1 / whole))
    return 0


@inline
def _share_effort(graph: Graph, number: int, mover: int) -> float:
    """Give each edge its `share`, and return their sum."""
    node = graph.nodes[number]
    best = weigh_moves(graph, number)[1]
    whole = 1e-9
    for at in range(node.first_edge, node.first_edge + node.edges):
        edge = graph.edges[at]
        nearness = 1 / (1 + (best - graph.returns[NARROW * edge.move + mover]) / (_BREADTH * stakes(best)))
        is_wasted = graph.nodes[edge.child].is_final
        for earlier in range(node.first_edge, at):
            is_wasted |= graph.edges[earlier].child == edge.child
        edge.share = 0.0 if is_wasted else edge.chance * nearness * nearness
        whole += nearness * nearness * edge.chance * (graph.nodes[edge.child].is_final or not is_wasted)
    return whole


@inline
def _has_room(graph: Graph) -> bool:
    counts = graph.counts
    return counts.nodes < counts.most_nodes and max(counts.nodes, counts.edges) + MOST_EDGES < len(
        graph.edges
    )


@subroutine
def _search(
    layout: Layout, graph: Graph, judge: Judge, number: int, ply: int, effort: float, signals: Array
) -> int:
    node = graph.nodes[number]
    if (
        node.is_final
        or node.effort >= effort
        or ply == DEEPEST
        or should_stop(signals)
        or not _has_room(graph)
    ):
        return 0
    node.effort = effort
    if not node.edges:
        expand(layout, graph, judge, number, ply)
    state = load_state(graph.states, number)
    handed_on = _HANDED_ON * effort / _share_effort(graph, number, state.turn)
    for at in range(node.first_edge, node.first_edge + node.edges):
        edge = graph.edges[at]
        if handed_on * edge.share >= 1:
            _step(layout, graph, judge, state, edge.move, ply)
            _search(layout, graph, judge, as_word(edge.child), ply + 1, handed_on * edge.share, signals)
    return back_up(graph, number)


@inline
def plant(layout: Layout, graph: Graph, judge: Judge, known: Array, state: State, opened: int) -> None:
    """Begin a graph that holds only its root. The beliefs must be up to date with what is `known`."""
    counts = graph.counts
    counts.nodes = counts.edges = counts.deepest = counts.stand_off = 0
    counts.odds = CELLS
    counts.opened = opened
    counts.settled = settled_cells(known, layout.cells)
    for cell in range(CELLS):
        graph.rows[0, cell] = cell
        graph.odds_keys[cell] = _HISTORIES * cell
        if (layout.cells if state.hand else state.occupied) >> cell & 1:
            write_odds(judge.beliefs, cell, judge.beliefs.fits[cell], judge.sight.odds, FACTS * cell)
    rank_cells(judge.sight, state.setting, layout.cells & ~counts.opened if state.hand else 0)
    _node_of(layout, graph, judge, state, 0)


@inline
def _doubt_the_lead(graph: Graph, state: State, quiet_plies: int) -> None:
    """Tilting, unlike shrinking, keeps the differences between the moves that drop nothing."""
    grace = _DUEL_GRACE if count(state.alive) == 2 else _CROWD_GRACE
    doubt = 1 - math.exp(-max(0, quiet_plies - grace) / _FADING_PLIES)
    for seat in range(NARROW):
        graph.tilt[seat] = math.exp(-doubt * math.log(graph.values[seat] + 1e-9))
    graph.counts.stand_off = state.occupied
    _tilt(graph, 0)


@compiled_brief
def begin(
    layout: Layout, graph: Graph, judge: Judge, known: Int64s, root: Words, opened: int, quiet_plies: int
) -> None:
    """Value every move of the root, whatever the budget."""
    state = State(*root)
    plant(layout, graph, judge, known, state, opened)
    if not state.hand:
        _doubt_the_lead(graph, state, quiet_plies)
    expand(layout, graph, judge, 0, 0)


@compiled
def deepen(layout: Layout, graph: Graph, judge: Judge, effort: int, signals: Int64s) -> bool:
    """Make one pass. Gives whether there is room for another."""
    _search(layout, graph, judge, as_word(0), as_word(0), float(effort), signals)
    return _has_room(graph)


@compiled_brief
def report(graph: Graph, efforts: Int64s) -> int:
    """Write the `returns` of the root's moves, and add up the effort that each has had. Gives the moves."""
    for at in range(graph.nodes[0].edges):
        efforts[graph.edges[at].move] += 1 + int(graph.nodes[graph.edges[at].child].effort)
    return weigh_moves(graph, 0)[0]
