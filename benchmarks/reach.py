"""How far the whole state space of three and four players can be solved, under the default limits."""

import math
import statistics
from collections.abc import Iterator
from itertools import count, product

from stayalive_solver import LimitError, Position, StayAliveError
from stayalive_solver.game import limits
from stayalive_solver.kernel.watch import Watch
from stayalive_solver.tables.state_space import StateSpace

from .harness import Row

SEEDS = (1, 2, 3)


def _solve(position: Position) -> tuple[int, float] | None:
    watch, memory = Watch(limits.SOLVE_SECONDS), limits.check_memory(None)
    try:
        return watch.run(
            lambda: StateSpace(position._layout, position._state, watch, memory, 0, math.inf)
        ).states, watch.elapsed
    except LimitError:
        return None


def run(long: bool) -> Iterator[Row]:
    for board, players, placed in product(("mini", "travel", "classic"), (3, 4), (True, False)):
        for marbles in count(1):
            try:
                starts = [
                    Position.new(board, players=players, marbles=marbles, seed=seed, placed=placed)
                    for seed in SEEDS
                ]
            except StayAliveError:
                break
            solved = list(filter(None, map(_solve, starts)))
            value = f"{len(solved)} of {len(SEEDS)} solved"
            if solved:
                states, seconds = map(statistics.median, zip(*solved, strict=True))
                value += f"; median {states:,.0f} states, {seconds:.2g} s"
            yield Row(
                f"{board}, {players} players, {marbles} each, {'placed' if placed else 'in hand'}", value
            )
            if len(solved) < len(SEEDS):
                break
