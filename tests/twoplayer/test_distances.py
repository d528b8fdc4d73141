"""The search for exact values must give what the whole tables give, move for move."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stayalive_solver import Board, LimitError, Position, Solver, solve
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.game.verdicts import solution_of
from stayalive_solver.rules.states import has_lingering_lock, marble_count, opponent
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.tablebase.arena import Tablebase
from stayalive_solver.tablebase.builder import Builder
from stayalive_solver.tablebase.lookup import solve_by_tables
from stayalive_solver.twoplayer import distance_solver
from tests import reference
from tests.helpers import FULL_SIZE, cases
from tests.strategies import MIDDLING, TINY, composed, duels

MIB = 2**20
SIZES = [*MIDDLING, (5, 5), (6, 4), (8, 8)]


@pytest.fixture(autouse=True)
def search_however_few_the_marbles(monkeypatch):
    monkeypatch.setattr("stayalive_solver.solver.methods.FEWEST_FOR_DISTANCE_SEARCH", 2)


def fresh(position):
    return Tablebase(layout_of(position), MemoryBudget(2**30))


def by_tables(position, tablebase=None):
    return solve_by_tables(state_of(position), Builder(tablebase or fresh(position), Control()), 1)


def distance_solver_of(position, control=None, tablebase=None):
    return distance_solver.DistanceSolver(
        tablebase or fresh(position), control or Control(), marble_count(state_of(position))
    )


def check_against_the_tables(position, threads=1):
    """Returns the kinds of result among the moves, or none if the whole tables were built."""
    state, tablebase, expected = state_of(position), fresh(position), by_tables(position)
    found = distance_solver_of(position, Control(threads=threads), tablebase).verdict(state)
    assert found == expected and list(found.moves) == list(expected.moves)
    assert distance_solver_of(position).forced(state) == expected.forced
    alone = distance_solver_of(position, Control(threads=threads)).verdict(state, all_moves=False)
    assert alone[:3] == (expected.forced, expected.line[:1], {expected.line[0]: expected.forced})
    names = {state.turn: "win", opponent(state): "loss"}
    kinds = {names.get(forced.seat, "draw") for forced in found.moves.values()}
    return set() if tablebase.covers(state) else kinds


def is_searchable(position):
    layout = layout_of(position)
    return layout["mortal"] != -1 and not has_lingering_lock(layout, state_of(position))


@given(duels(TINY, marbles=(1, 2)).filter(is_searchable))
def test_values_match_the_textbook(position):
    state = state_of(position)
    found, values = (
        distance_solver_of(position).verdict(state),
        reference.retrograde(reference.state_of(position)),
    )
    solution = solution_of(position, found)
    assert (solution.winner, solution.plies) == values.get(reference.state_of(position), (None, None))
    for value in solution.moves:
        winner, plies = values.get(reference.state_of(position.play(value.move)), (None, None))
        assert (value.winner, value.plies) == (winner, None if plies is None else plies + 1)


@given(duels(SIZES, marbles=(1, 2, 3, 4)), st.booleans())
def test_a_short_solve_gives_what_the_whole_tables_do(position, plies):
    """Its working space is kept from one call to the next, whatever the board."""
    expected, found = solution_of(position, by_tables(position)), solve(position, plies=plies, threads=1)
    outcomes = {value.move: value.outcome for value in expected.moves}
    assert found == expected if plies else found.outcome == expected.outcome == outcomes[found.best]


@pytest.mark.parametrize(
    "strategy",
    [duels(SIZES, marbles=(2, 3, 4), plies=4), composed(SIZES, most_in=2, most_marbles=9)],
    ids=["reached in play", "composed"],
)
def test_values_and_lines_match_the_tables(strategy):
    seen = Counter()

    @settings(max_examples=3 * settings().max_examples)
    @given(strategy.filter(is_searchable))
    def check(position):
        seen.update(check_against_the_tables(position))

    check()
    assert min(seen[kind] for kind in ("win", "draw", "loss")) >= 10, seen


@pytest.mark.parametrize("threads", [1, 3])
def test_draws_that_rest_on_no_safe_cell(threads):
    """On `travel` every marble can fall, so these need the rounds of the endless search."""
    layout = layout_of(Position.new("travel", seed=1))
    assert layout["mortal"] == layout["cells"]
    seen = Counter()
    for seed in range(120):
        seen.update(check_against_the_tables(Position.new("travel", seed=seed, placed=True), threads))
    assert seen["draw"] >= 4, seen


def test_one_solver_gives_what_a_fresh_one_does_along_a_game():
    draws = [case["position"] for case in cases("sliding") if case["outcome"] == "draw"]
    for position in map(Position.parse, [FULL_SIZE, *draws[:3]]):
        solver = Solver(memory=256 * MIB)
        for move in solve(position).line:
            assert solver.solve(position) == solve(position, threads=1)
            position = position.play(move)


def test_it_needs_a_small_part_of_the_tables():
    position = Position.parse(FULL_SIZE)
    whole, part = fresh(position), fresh(position)
    assert distance_solver_of(position, tablebase=part).verdict(state_of(position)) == by_tables(
        position, whole
    )
    assert 5 * part.tables.usage["floor"] < whole.tables.usage["floor"]
    assert solve(position, memory=int(whole.tables.usage["floor"]) * 8 // 2).plies == 13


def test_it_keeps_to_a_budget_of_nodes():
    position, control = Position.parse(FULL_SIZE), Control(nodes=3000)
    with pytest.raises(LimitError, match="node limit"):
        distance_solver_of(position, control).verdict(state_of(position))
    assert control.nodes == 3000


def test_a_board_with_no_cell_for_the_phantom_is_solved_by_the_tables():
    board = Board(("xoxoxoxoxo",) * 8, ("oxoxoxoxox",) * 8)
    position = Position.new(board, marbles=2, seed=1, placed=True)
    assert not is_searchable(position)
    assert solve(position).plies == by_tables(position).forced.plies
