"""The engines, by name."""

from collections.abc import Callable

from ..game.position import Position
from ..game.results import BestMove
from .auto import auto_move
from .call import Call
from .searches import Budget, alphabeta_move, mcts_move, random_move

ENGINES: dict[str, Callable[[Position, Call, Budget], BestMove]] = {
    "auto": auto_move,
    "alphabeta": alphabeta_move,
    "mcts": mcts_move,
    "random": random_move,
}
