"""The arena that threads share."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings

from stayalive_solver import Position, solve
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.game.verdicts import solution_of
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.tablebase import format
from stayalive_solver.tablebase.arena import Tablebase
from stayalive_solver.tablebase.builder import Builder
from stayalive_solver.tablebase.lookup import Reader, solve_by_tables
from tests.helpers import SMALL
from tests.strategies import seeds


@pytest.mark.parametrize("stage", [None, format.LISTED, format.PLACED, format.CLAIMED])
def test_a_table_that_is_not_built_is_never_a_value(stage):
    position = Position.parse(SMALL)
    state, tablebase = state_of(position), Tablebase(layout_of(position), MemoryBudget(2**24))
    if stage is not None:
        solve_by_tables(state, Builder(tablebase, Control()), 1)
        assert tablebase.covers(state)
        tablebase.tables.headers["stage"][format.ENDINGS :] = stage
    assert not tablebase.covers(state)
    with pytest.raises(LookupError):
        Reader(tablebase).forced(state)


@settings(max_examples=4)
@given(seeds)
def test_threads_that_evict_each_others_tables_get_a_fresh_solvers_values(seed):
    generator = random.Random(seed)
    starts = [
        Position.new("travel", marbles=generator.randint(1, 3), seed=seed + n, placed=True)
        for n in range(120)
    ]
    memory = MemoryBudget(6 * 2**20)
    tablebase = Tablebase(layout_of(starts[0]), memory)

    def by_the_arena(position):
        solution = solution_of(
            position, solve_by_tables(state_of(position), Builder(tablebase, Control()), 2)
        )
        assert memory.free >= 0
        return solution

    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(by_the_arena, starts)) == [solve(start) for start in starts]
    assert tablebase.evictions > 2 and 0 < tablebase.bytes <= memory.limit


def test_the_small_tables_outlast_the_large():
    first = Position.new("travel", marbles=3, seed=1, placed=True)
    cells = {owner: cell for cell, owner in first.marbles.items()}
    small = Position.build(notches=first.notches, marbles={cell: owner for owner, cell in cells.items()})
    tablebase = Tablebase(layout_of(first), MemoryBudget(4 * 2**20))
    solve_by_tables(state_of(first), Builder(tablebase, Control()), 1)
    while tablebase.make_room(len(tablebase.tables.arena) - tablebase.statistics().words // 2, expected=0):
        pass  # It grows until it has to evict.
    assert tablebase.covers(state_of(small)) and not tablebase.covers(state_of(first))
