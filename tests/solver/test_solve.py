import multiprocessing
import pickle
import random
import sys
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from stayalive_solver import Game, Position, Solver, solve
from stayalive_solver.solver.api import statistics_of
from tests.helpers import FULL_SIZE, HARD_START, SMALL, TOO_LARGE, cases, crowded, python

THREE = Position.new("classic", players=3, seed=1, rules="round-lock")


def test_the_answer_in_full():
    solution = solve(FULL_SIZE)
    assert (solution.describe(), str(solution.best)) == ("player 1 wins in 13 plies", "c6-")
    assert (len(solution.line), Game(FULL_SIZE, solution.line).end.winner) == (13, 1)
    assert pickle.loads(pickle.dumps(solution)) == solution


def test_moves_are_in_their_stated_order():
    assert [str(value.move) for value in solve(SMALL).moves] == [
        "r2-",
        "r3-",
        "r3+",
        "r1+",
        "c1-",
        "c1+",
        "c3+",
        "c2+",
    ]


@pytest.mark.parametrize(("turn", "outcome"), [(1, "win"), (2, "loss")])
def test_a_finished_position(turn, outcome):
    solution = solve(f".1./.../... 132/211 {turn}")
    assert (solution.outcome, solution.winner, solution.plies, solution.best) == (outcome, 1, 0, None)


def test_a_solver_builds_little_more_for_the_rest_of_the_game():
    solver = Solver(threads=1)
    game = Game(FULL_SIZE, solver.solve(FULL_SIZE).line)
    built = statistics_of(solver).words
    assert [solver.solve(position).plies for position in game.positions] == list(range(13, -1, -1))
    assert 1000 < built <= statistics_of(solver).words < 1.5 * built


def test_a_solver_goes_on_after_a_limit_and_across_boards():
    solver = Solver(memory=2**28)
    for position in (FULL_SIZE, HARD_START, THREE, TOO_LARGE):
        solver.solve(position, seconds=0.01)
        assert solver.solve(FULL_SIZE).moves == solve(FULL_SIZE).moves
        assert solver.solve(SMALL) == solve(SMALL)


@pytest.mark.parametrize("position", [TOO_LARGE, HARD_START, THREE], ids=["too large", "placing", "three"])
@pytest.mark.parametrize("plies", [True, False])
def test_past_a_limit_the_answer_is_unknown(position, plies):
    position, stop = Position.parse(str(position)), threading.Event()
    stop.set()
    for options, cause in (({"seconds": 0.02}, "limit"), ({"stop": stop}, "stopped")):
        solution = solve(position, plies=plies, **options)
        assert (solution.outcome, solution.winner, solution.plies) == ("unknown", None, None)
        assert cause in solution.reason and solution.best in position.legal_moves()


@pytest.mark.parametrize(
    ("position", "options", "outcome"),
    [
        (FULL_SIZE, {"plies": False}, "win"),
        (Position.new("travel", seed=1, placed=True), {}, "win"),
        (Position.new("travel", marbles=3, seed=1), {"all_moves": True}, "win"),
        (TOO_LARGE, {}, "unknown"),
        (crowded(), {}, "draw"),
    ],
    ids=["sliding proof", "tables", "placing", "too large", "crowded"],
)
def test_memory_bounds_what_is_allocated(position, options, outcome, monkeypatch):
    monkeypatch.setattr("stayalive_solver.runtime.memory._pages", bytearray)  # which tracemalloc can see
    memory = 6 * 2**20
    solve(position, memory=memory, **options)
    tracemalloc.start()
    try:
        assert solve(position, memory=memory, **options).outcome == outcome
        assert tracemalloc.get_traced_memory()[1] <= 1.1 * memory
    finally:
        tracemalloc.stop()


def test_a_crowded_board_on_which_both_have_a_safe_marble_is_a_draw():
    position = crowded()
    board = position.board
    safe = {
        owner
        for (row, column), owner in position.marbles.items()
        if "xxx"
        in (board.rows[row - 1][column - 1 : column + 2], board.columns[column - 1][row - 1 : row + 2])
    }
    assert safe == {1, 2} and {value.outcome for value in solve(position).moves} == {"draw"}


def test_the_reason_names_the_memory_limit():
    assert "memory limit of 1 MiB" in solve(FULL_SIZE, memory=2**20).reason
    assert "memory limit" in solve(TOO_LARGE, memory=2**24).reason


def test_an_unknown_answer_takes_a_win_in_one_and_avoids_suicide():
    for case in cases("sliding"):
        stop = threading.Event()
        stop.set()
        values = case["moves"]
        value = values[str(solve(case["position"], memory=1, stop=stop).best)]
        assert value == 1 if 1 in values.values() else value != -1 or set(values.values()) == {-1}


def test_progress_is_reported_in_the_callers_thread():
    seen = []
    solve(
        HARD_START, seconds=0.4, progress=lambda progress: seen.append((progress, threading.current_thread()))
    )
    assert {thread for _, thread in seen} == {threading.current_thread()}
    assert "placements" in {progress.stage for progress, _ in seen}


def test_multiplayer_cases_and_their_progress():
    for case in cases("multiplayer"):
        position, solver, generator = Position.parse(case["position"]), Solver(), random.Random(0)
        solution = solver.solve(position)
        assert (solution.outcome, solution.winner) == (case["outcome"], case["winner"]), case["position"]
        for _ in range(solution.plies or 0):
            if not position.is_over:
                winning = position.turn == case["winner"]
                position = position.play(
                    solver.solve(position).best if winning else generator.choice(position.legal_moves())
                )
        assert solution.plies is None or position.winner == case["winner"]


def test_threads_may_share_a_solver():
    starts, solver = (
        [
            Position.new(board, marbles=2, seed=seed, placed=True)
            for seed in range(15)
            for board in ("mini", "travel")
        ],
        Solver(),
    )
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(solver.solve, starts)) == [solve(start) for start in starts]


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize(
    "method", [name for name in ("spawn", "fork") if name in multiprocessing.get_all_start_methods()]
)
def test_solves_work_in_other_processes(method):
    expected = solve(FULL_SIZE, threads=2)
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert list(pool.map(Solver(threads=2).solve, [FULL_SIZE] * 2)) == [expected] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_thousand_solves_do_not_grow_the_process():
    code = """
from stayalive_solver import Position, solve
def after(seeds):
    for seed in seeds:
        solve(Position.new("travel", marbles=2 + seed % 2, seed=seed, placed=True), plies=seed % 4 < 2)
    return int(open("/proc/self/statm").read().split()[1]) * 4096
settled = after(range(300))
print(after(range(1000)) - settled)
"""
    # Left to itself, glibc keeps a changing amount of freed memory, which would hide or mimic a leak.
    assert int(python(code, MALLOC_MMAP_THRESHOLD_="65536")) < 2 * 2**20
