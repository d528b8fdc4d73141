import random
import threading

import pytest
from hypothesis import given

from stayalive_solver import Game, IllegalMoveError, Position, Solver, StayAliveError, best_move, solve
from stayalive_solver.solver.api import statistics_of
from tests.helpers import FULL_SIZE, HARD_START, SMALL, cases, crowded
from tests.strategies import positions, seeds

ENGINES = ["auto", "alphabeta", "mcts", "random"]


@pytest.mark.parametrize("engine", ENGINES)
@given(positions(placed=False, plies=25), seeds)
def test_the_move_and_its_line_are_legal_and_repeatable(engine, position, seed):
    solver = Solver()
    solver.best_move(position, engine=engine, seconds=0.002)
    found = solver.best_move(position, engine=engine, nodes=2000, seed=seed)
    assert Game(position, found.line).moves[0] == found.move
    assert found == best_move(position, engine=engine, nodes=2000, seed=seed)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_least_budget_still_gives_a_move(engine):
    stop = threading.Event()
    stop.set()
    for position in (crowded(), Position.parse(HARD_START), Position.new(players=4, seed=1, placed=True)):
        for budget in ({"nodes": 1}, {"seconds": 1e-9}, {"seconds": 1e9, "stop": stop}):
            assert best_move(position, engine=engine, **budget).move in position.legal_moves()


@pytest.mark.parametrize("engine", ["auto", "alphabeta", "mcts"])
@pytest.mark.parametrize("nodes", [5000, 30_000])
def test_nodes_are_a_budget_and_are_counted_truly(engine, nodes):
    late = Position.new("travel", marbles=2, seed=1).play("r5c1")
    for position in (FULL_SIZE, HARD_START, late, Position.new(players=3, seed=1, placed=True)):
        solver = Solver()
        found = solver.best_move(position, engine=engine, nodes=nodes, seed=0)
        assert statistics_of(solver).nodes <= found.nodes <= nodes + 100
        assert found.proved or found.nodes >= 0.85 * nodes


@pytest.mark.parametrize(
    ("position", "outcome"),
    [(SMALL, "win"), (".1./.../... 222/323 2 -,- 1,2", "loss"), (".2./1../3.. 113/311 3 r1,c3,r3", "open")],
)
def test_auto_is_exact_when_the_budget_allows(position, outcome):
    found = best_move(position, nodes=300_000, seed=0)
    assert (found.proved, found.outcome) == (True, outcome)
    values = solve(position, all_moves=True).moves
    assert {value.move: value.outcome for value in values}[found.move] == values[0].outcome


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_auto_counts_the_plies_where_the_tables_are_out_of_reach(seed):
    position = Position.new("classic", marbles=7, seed=seed, placed=True)
    found, exact = best_move(position, nodes=20_000_000), solve(position)
    assert (found.move, found.outcome, found.depth) == (exact.best, exact.outcome, exact.plies)


@pytest.mark.parametrize("engine", ["auto", "alphabeta", "mcts"])
def test_a_proved_win_is_brought_home(engine):
    position = Position.parse(SMALL)
    for _ in range(30):
        if not position.is_over:
            found = best_move(position, engine=engine, nodes=400_000, seed=0) if position.turn == 1 else None
            assert found is None or found.proved
            position = position.play(found.move if found else solve(position).best)
    assert position.winner == 1


def test_a_proved_start_is_played_perfectly(store):
    start, solver = Position.new("travel", marbles=3, seed=2), Solver()
    assert solve(start, store=store).outcome == solver.solve(start).outcome == "win"
    before = store.read_bytes()
    for seed in range(6):
        position, generator = start, random.Random(seed)
        while position.is_placing:
            if position.turn == 2:
                position = position.play(generator.choice(position.legal_moves()))
                continue
            found = (
                best_move(position, nodes=1, store=store)
                if seed % 2
                else solver.best_move(position, seconds=1e-6)
            )
            assert (found.method, found.outcome) == ("book", "win")
            position = position.play(found.move)
        assert solve(position).outcome == "win"
    assert store.read_bytes() == before


def test_auto_holds_a_draw_with_the_most_testing_move():
    for text in (case["position"] for case in cases("sliding") if case["outcome"] == "draw"):
        position, solver = Position.parse(text), Solver()

        def traps(move, position=position, solver=solver):
            replies = solver.solve(position.play(move)).moves
            return sum(value.outcome == "loss" for value in replies) / len(replies)

        draws = [value.move for value in solver.solve(position).moves if value.outcome == "draw"]
        found = solver.best_move(position, seconds=60)
        assert found.outcome == "draw" and found.move in draws and traps(found.move) == max(map(traps, draws))


def test_refusals():
    with pytest.raises(IllegalMoveError, match="game is over"):
        best_move(".1./.../... 132/211 1")
    with pytest.raises(StayAliveError, match="not both"):
        best_move(SMALL, seconds=1, nodes=1)
    with pytest.raises(StayAliveError, match="auto, alphabeta, mcts, random"):
        best_move(SMALL, engine="stockfish")
