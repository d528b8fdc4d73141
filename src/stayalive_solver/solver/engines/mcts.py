"""The engine `mcts`."""

from ...engines.choice import Choice
from ...engines.deepening import NODES_A_SECOND, Deepening
from ...engines.simulation import sample
from ...game.conversion import state_of
from ...game.position import Position
from ...runtime.control import Control
from ..methods import Caches

_NODES_A_SIMULATION = 100
"""About how many of alpha-beta's nodes cost as much."""


def choose(position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    control.meter.begin("simulations")
    return with_shortest_win(
        position,
        sample(caches.layout, state_of(position), caches.memory, control, seed),
        caches,
        control,
        seed,
    )


def with_shortest_win(
    position: Position, choice: Choice, caches: Caches, control: Control, seed: int
) -> Choice:
    """MCTS proves some win, and this looks for the shortest."""
    state = state_of(position)
    if choice.forced is None or choice.forced.seat != state.turn:
        return choice
    nodes = _NODES_A_SIMULATION * control.affords(NODES_A_SECOND / _NODES_A_SIMULATION)
    return Deepening(caches.tablebase, control, nodes, seed, _NODES_A_SIMULATION).shortest_win(state, choice)
