import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from stayalive_solver import LimitError, Position, Solver, solve
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.tablebase.arena import Tablebase
from stayalive_solver.tablebase.builder import Builder
from stayalive_solver.tablebase.entries import DRAW
from stayalive_solver.tablebase.lookup import solve_by_tables
from tests import reference
from tests.helpers import FULL_SIZE, cases, signed_plies
from tests.strategies import ANY_SIZE, MIDDLING, TINY, duels, positions


def check_against_the_textbook(position):
    state = reference.state_of(position)
    values, solution = reference.retrograde(state), solve(position)
    assert (solution.winner, solution.plies) == values.get(state, (None, None))
    assert len(solution.moves) == len(position.legal_moves())
    for value in solution.moves:
        winner, plies = values.get(reference.play(state, str(value.move)), (None, None))
        assert (value.winner, value.plies) == (winner, None if plies is None else plies + 1)


@given(duels(TINY, marbles=(1, 2)))
def test_values_match_the_textbook(position):
    check_against_the_textbook(position)


@given(positions([(2, 2), (1, 3)], players=(3,), marbles=(1,), plies=0))
def test_values_match_while_a_fallen_players_lock_lingers(position):
    reached = [position]
    for _ in range(3):
        reached = list(
            dict.fromkeys(at.play(move) for at in reached if len(at.alive) == 3 for move in at.legal_moves())
        )
        for at in [at for at in reached if len(at.alive) == 2][:1]:
            return check_against_the_textbook(at)
    return assume(False)


@given(positions(ANY_SIZE, marbles=(1, 2, 3), plies=40).filter(lambda position: len(position.alive) == 2))
def test_each_value_agrees_with_its_children(position):
    solver = Solver()
    solution = solver.solve(position)
    for value in solution.moves:
        reply = solver.solve(position.play(value.move))
        assert (value.winner, value.plies) == (reply.winner, None if reply.plies is None else reply.plies + 1)
    best = max(map(signed_plies, solution.moves), key=lambda plies: 1 / plies if plies else 0)
    assert signed_plies(solution) == best


@given(duels(MIDDLING), st.data())
def test_an_extra_marble_never_hurts(position, data):
    cells = [(r + 1, c + 1) for r in range(position.board.height) for c in range(position.board.width)]
    free = [cell for cell in cells if cell not in position.marbles and cell not in position.open_cells]
    assume(free)
    cell, owner = data.draw(st.sampled_from(free)), data.draw(st.sampled_from((1, 2)))
    same = {name: getattr(position, name) for name in ("board", "rules", "notches", "turn", "last")}
    richer = Position.build(marbles=position.marbles | {cell: owner}, **same)
    worth = {owner: 1, None: 0, 3 - owner: -1}
    assert worth[solve(richer).winner] >= worth[solve(position).winner]


def test_sliding_cases():
    for case in cases("sliding"):
        solution = solve(case["position"])
        assert (solution.outcome, solution.plies) == (case["outcome"], case["plies"]), case["position"]
        assert {str(value.move): signed_plies(value) for value in solution.moves} == case["moves"]


@pytest.mark.parametrize("plies", [True, False])
def test_threads_change_nothing(plies):
    for position in (FULL_SIZE, Position.new("travel", seed=5, placed=True)):
        assert len({solve(position, threads=threads, plies=plies) for threads in (1, 2, 5)}) == 1


def test_a_distance_cannot_overflow_its_byte_unnoticed():
    position = Position.parse(FULL_SIZE)
    cramped = Tablebase(layout_of(position), MemoryBudget(2**30), win_now=DRAW + 10)
    with pytest.raises(LimitError, match="too many plies"):
        solve_by_tables(state_of(position), Builder(cramped, Control()), threads=2)
