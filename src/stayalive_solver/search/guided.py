"""Runs MCTS with the user's function for priors and chances."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import StayAliveError, quoted
from ..game.arrays import as_array, refuse_rows
from ..game.batch import Batch, batch_of, states_of
from ..game.crossing import layout_of, state_of
from ..game.position import Position
from ..kernel.jit import Array
from ..kernel.rules import NOBODY, STATE_WORDS, State
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from . import mcts, puct
from .choice import Choice, Estimate
from .sampling import choice_of, make_graph, ranked_edges

Evaluate = Callable[[Batch], tuple[Any, Any]]

EXPLORATION = 1.0
"""The usual size for returns from 0 to 1. It is not tuned, since the best one depends on the priors."""
MOST_LEAVES = 64
_SEEN_A_LEAF = 8
"""A batch grows by one leaf for so many simulations, since a small tree has few leaves worth a look."""
_ALIVE = State._fields.index("alive")


def _shares(name: str, values: Any, allowed: Array, what: str) -> Array:
    """The allowed part of each row, scaled to sum to 1."""
    array = as_array(f"the {name} from evaluate", values, allowed.shape)
    refuse_rows(~np.isfinite(array), f"the {name} from evaluate hold a NaN or an infinity in row {{}}")
    refuse_rows(array < 0, f"the {name} from evaluate hold a negative number in row {{}}: give probabilities")
    array = array * allowed
    peaks = array.max(axis=1, keepdims=True)
    refuse_rows(peaks == 0, f"the {name} from evaluate give no weight to any {what} in row {{}}")
    return array / peaks / (array / peaks).sum(axis=1, keepdims=True)


def _ask(evaluate: Evaluate, batch: Batch) -> tuple[Array, Array]:
    answer = evaluate(batch)
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise StayAliveError(f"evaluate must return a pair, (priors, chances), not {quoted(answer)}")
    is_in = states_of(batch)[:, [_ALIVE]] >> np.arange(batch.players) & 1
    return _shares("priors", answer[0], batch.legal, "legal move"), _shares(
        "chances", answer[1], is_in, "player who is in"
    )


def _estimates(graph: mcts.Graph, position: Position) -> list[Estimate]:
    """A move that was never tried has the chances of the position."""
    estimates, seat = [], state_of(position).turn
    for move, visits, _, child in ranked_edges(graph, 1, seat):
        node = graph.nodes[child]
        if node["winner"] != NOBODY:
            returns = np.arange(position.players) == node["winner"]
        else:
            returns = (node if node["visits"] else graph.nodes[1])["returns"][: position.players]
        chances = tuple((returns / returns.sum()).tolist())
        estimates.append(Estimate(move, visits, 2 * chances[seat] - 1, chances))
    return estimates


def guided_search(position: Position, evaluate: Evaluate, memory: MemoryBudget, control: Control) -> Choice:
    """In the caller's thread, so that the function runs as the caller set it up.

    The root is always valued.
    """
    layout, state, tally = layout_of(position), state_of(position), np.zeros(1, mcts.TALLY)[0]
    graph, tally["exploration"] = (
        make_graph(memory, control, len(position.legal_moves()) // 2 + 8),
        EXPLORATION,
    )
    shapes = (MOST_LEAVES, STATE_WORDS), (MOST_LEAVES, mcts.LONGEST_PATH), MOST_LEAVES, MOST_LEAVES
    leaves, done = puct.Leaves(*(np.empty(shape, np.int64) for shape in shapes)), 0
    budget = min(control.nodes_left, mcts.MOST_SIMULATIONS)
    while not done or (done < budget and graph.nodes[1]["winner"] == NOBODY and not control.stop.poll()):
        descents = min(MOST_LEAVES, 1 + done // _SEEN_A_LEAF, max(1, budget - done))
        if waiting := puct.gather(layout, graph, tally, state[:], leaves, descents):
            puct.scatter(
                layout,
                graph,
                tally,
                leaves,
                *_ask(evaluate, batch_of(leaves.states[:waiting].copy(), position)),
            )
        done = int(tally["simulations"])
        control.meter.count("simulations", done)
        control.meter.report()
    control.nodes += done
    estimates = _estimates(graph, position)
    return choice_of(layout, graph, tally, state, estimates)._replace(chances=estimates[0].chances)
