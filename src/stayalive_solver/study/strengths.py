"""The opponents that the page offers."""

import threading
from typing import Any

from ..game.move import Move
from ..game.situation import Situation
from ..runtime.limits import MOVE_SECONDS, generator_of
from ..solver.api import Solver

STRENGTHS: dict[str, dict[str, Any]] = {
    "easy": {"engine": "mcts", "nodes": 12},
    "medium": {"engine": "alphabeta", "nodes": 2000},
    "strong": {"engine": "auto", "seconds": MOVE_SECONDS},
}
_CARELESS_SHARE = 0.6
"""Of the easy opponent's moves. `python -m benchmarks easy` measures it against the rules of thumb."""


def move_at_strength(
    solver: Solver,
    position: Situation,
    strength: str,
    seed: int | None = None,
    stop: threading.Event | None = None,
) -> Move:
    generator = generator_of(seed)
    if strength == "easy" and generator.random() < _CARELESS_SHARE:
        # It overlooks things, as a child does, but it does not drop its own marbles on purpose.
        harmless = [
            move for move in position.legal_moves() if position.turn not in position.drops(move).values()
        ]
        if harmless:
            return generator.choice(harmless)
    return solver.best_move(position, seed=generator.getrandbits(31), stop=stop, **STRENGTHS[strength]).move
