"""Outcome tables and their audit, against the exact tables."""

import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings

from stayalive_solver import Position, Solver
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.native.compiler import njit
from stayalive_solver.native.status import BUILT
from stayalive_solver.proof.audit import passes_audit
from stayalive_solver.proof.leaves import make_audit
from stayalive_solver.rules.rules import State, last_of, marbles_of
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.tablebase.arena import Tablebase
from stayalive_solver.tablebase.outcome_build import build_outcomes
from stayalive_solver.tablebase.outcomes import find_outcomes, is_lost
from stayalive_solver.twoplayer.workspaces import make_blocks
from tests.strategies import MIDDLING, TINY, duels, seeds


@njit
def build(layout, tables, work, attackers, defenders, is_holding):
    work.small.is_holding = is_holding
    work.small.build_limit = 1 << 40
    return build_outcomes(layout, tables, work, attackers, defenders)


@njit
def mover_is_lost(tables, words, is_holding):
    state = State(*words)
    header = tables.headers[
        find_outcomes(tables, marbles_of(state, 1 - state.turn), marbles_of(state, state.turn), is_holding)
    ]
    return is_lost(
        tables.arena, header, state.setting, last_of(state, 1 - state.turn), last_of(state, state.turn)
    )


@njit
def audit(layout, tables, scratch, attackers, defenders, is_holding):
    return passes_audit(layout, tables, scratch, attackers, defenders, is_holding)


def sides(position):
    state = state_of(position)
    return marbles_of(state, 1 - state.turn), marbles_of(state, state.turn)


def tables_against_the_mover(position, is_holding=0):
    tablebase = Tablebase(layout_of(position), MemoryBudget(2**28))
    tablebase.make_room_for_headers()
    tablebase.make_room(2**22, 0)
    assert (
        build(
            tablebase.layout, tablebase.tables, make_blocks(4096, 8, np.empty), *sides(position), is_holding
        )
        == BUILT
    )
    return tablebase.tables


def passes(position, tables, is_holding=0):
    return audit(layout_of(position), tables, make_audit(2**16, np.empty), *sides(position), is_holding)


def walk(position, generator):
    """Positions with the same player to move. Half of the slides repeat a slider, to meet rule 7."""
    mover, moved = position.turn, [None, None]
    for ply in itertools.count():
        moves = [
            move for move in position.legal_moves() if not position.drops(move)
        ] or position.legal_moves()
        again = [move for move in moves if move.slider == moved[-2]]
        move = generator.choice(again if again and generator.random() < 0.5 else moves)
        position, moved = position.play(move), [*moved, move.slider]
        if position.is_over or ply == 40:
            return
        if position.turn == mover:
            yield position


@pytest.mark.parametrize(("is_holding", "outcomes"), [(0, {"loss"}), (1, {"loss", "draw"})])
def test_every_claim_is_true_and_hardly_any_is_missed(is_holding, outcomes):
    found = []

    @settings(max_examples=150)
    @given(duels([*TINY, *MIDDLING, (5, 5), (8, 8)], plies=6), seeds)
    def check(start, seed):
        tables, solver = tables_against_the_mover(start, is_holding), Solver()
        assert passes(start, tables, is_holding)
        for position in walk(start, random.Random(seed)):
            is_claimed, is_true = (
                mover_is_lost(tables, state_of(position)[:], is_holding),
                solver.solve(position).outcome in outcomes,
            )
            assert is_true or not is_claimed
            found.extend([is_claimed] * is_true)

    check()
    assert len(found) > 300 and sum(found) > 0.97 * len(found)


@pytest.mark.parametrize("columns", ["oxoxx,xooxx", "oooxx,oooxx", "xoxxx,oxoxx"])
def test_two_marbles_cannot_shelter_on_one_line_for_ever(columns):
    first, last = columns.split(",")
    board = f"xxoxxo,xoxoxo,xxxxxx/{first},xxxxx,xxxxx,{last}"
    start = Position.parse(f"board {board} 2..2/..../.1.. 211/2112 1")
    position, missed, won = start.play("c2+"), 0, 0
    tables = tables_against_the_mover(position)
    assert passes(position, tables)
    for reached in (position, *walk(position, random.Random(1))):
        is_lost = Solver().solve(reached).outcome == "loss"
        won += is_lost
        missed += is_lost != mover_is_lost(tables, state_of(reached)[:], 0)
    assert won and not missed


def test_the_audit_refuses_any_one_false_bit():
    position, generator, refused = Position.new("travel", marbles=2, seed=3, placed=True), random.Random(1), 0
    for _ in range(200):
        tables = tables_against_the_mover(position)
        header = tables.headers[tables.usage["tables"] - 1]
        at = generator.randrange(header["entries_at"], header["index_at"] + header["words"])
        bit = 1 << 16 * generator.randrange(4) + generator.choice([0, 1, 2, 3, 4, 8, 9, 10, 11, 12])
        is_false = not tables.arena[at] & bit
        tables.arena[at] |= bit
        assert passes(position, tables) != is_false
        refused += is_false
    assert refused > 50
