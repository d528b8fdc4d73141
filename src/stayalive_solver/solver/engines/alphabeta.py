"""The engine `alphabeta`."""

from ...engines.choice import Choice
from ...engines.deepening import NODES_A_SECOND, Deepening
from ...game.conversion import state_of
from ...game.position import Position
from ...runtime.control import Control
from ..methods import Caches


def choose(position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    control.meter.begin("nodes")
    return Deepening(caches.tablebase, control, control.affords(NODES_A_SECOND), seed).choose(
        state_of(position)
    )
