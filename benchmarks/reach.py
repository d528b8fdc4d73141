"""How far the whole state space of three and four players fits in the default memory."""

import math
from collections.abc import Iterator
from itertools import count, product

from stayalive_solver import LimitError, Position, StayAliveError
from stayalive_solver.game import limits
from stayalive_solver.kernel.watch import Watch
from stayalive_solver.tables.state_space import StateSpace

from .harness import Row

SEEDS = (1, 2, 3)


def _states(position: Position) -> int:
    return StateSpace(
        position._layout, position._state, Watch(), limits.check_memory(None), 0, math.inf
    ).states


def _reach(board: str, players: int, placed: bool) -> str:
    """The most marbles each at which every seed is solved."""
    reach = "none"
    for marbles in count(1):
        try:
            starts = [
                Position.new(board, players=players, marbles=marbles, seed=seed, placed=placed)
                for seed in SEEDS
            ]
        except StayAliveError:
            return f"{reach}, and the board holds no more"
        try:
            reach = f"{marbles} each, up to {max(map(_states, starts)):,} states"
        except LimitError:
            break
    return reach


def run(long: bool) -> Iterator[Row]:
    for placed, board, players in product((True, False), ("travel", "classic", "mini"), (3, 4)):
        yield Row(
            f"{board}, {players} players, {'placed' if placed else 'in hand'}", _reach(board, players, placed)
        )
