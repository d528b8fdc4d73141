"""Exact labels, grading, and the user's own function inside MCTS and at a seat."""

import json
import os
import re
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given, settings

from stayalive_solver import (
    Batch,
    Game,
    LimitError,
    Position,
    Sitting,
    Solver,
    StayAliveError,
    best_move,
    grade,
    match,
    review,
    solve,
    solve_batch,
)
from tests.helpers import PATIENCE, ROOT, SMALL, run
from tests.strategies import composed, duels, seeds

SIGNS = {"win": 1, "draw": 0, "open": 0, "loss": -1}


def random_games(board, size, plies, **options):
    batch, seen = Batch.new(board, size=size, seed=1, **options), []
    for ply in range(plies):
        seen, batch = [*seen, *batch], batch.play(batch.random_actions(ply))
    return Batch.of(dict.fromkeys(seen))


def assert_as_solve_says(labels):
    for row, position in enumerate(labels.batch):
        if not labels.proved[row]:
            continue
        solution = solve(position, all_moves=True)
        assert (labels.outcome[row], labels.winner[row]) == (SIGNS[solution.outcome], solution.winner or 0)
        assert labels.plies[row] == (-1 if solution.plies is None else solution.plies)
        assert labels.action_proved[row].sum() == len(solution.moves)
        for value in solution.moves:
            at = row, position.board.action(value.move)
            found = labels.action_outcome[at], labels.action_winner[at], labels.action_plies[at]
            assert found == (SIGNS[value.outcome], value.winner or 0, value.plies or -1)
            assert labels.best[row] != at[1] or value.outcome == solution.moves[0].outcome


@pytest.mark.parametrize(
    ("board", "options"),
    [
        ("travel", {"placed": True, "marbles": 3}),
        ("mini", {}),
        ("mini", {"players": 3, "marbles": 1, "rules": "round-lock"}),
    ],
)
def test_labels_are_what_solve_gives(board, options):
    labels = solve_batch(random_games(board, 6, 20, **options))
    assert labels.proved.all() and labels.reason is None and labels.batch.winner.any()
    assert_as_solve_says(labels)


@settings(max_examples=40)
@given(composed([(2, 3), (3, 3)], most_in=2))
def test_labels_of_composed_positions_are_too(position):
    labels = solve_batch([position, *map(position.play, position.legal_moves())])
    assert labels.proved.all()
    assert_as_solve_says(labels)


def test_threads_and_little_memory_change_no_label(tmp_path):
    batch = random_games("travel", 30, 12, placed=True)
    ample, tight = solve_batch(batch, threads=1), solve_batch(batch, threads=3, memory=2**25)
    tight.save(tmp_path / "labels.npz")
    saved = np.load(tmp_path / "labels.npz")
    assert Batch.of(saved["positions"]) == batch and np.array_equal(saved["legal"], batch.legal)
    for name in (
        "proved",
        "outcome",
        "winner",
        "plies",
        "best",
        "action_outcome",
        "action_plies",
        "action_proved",
    ):
        assert np.array_equal(saved[name], getattr(ample, name)), name


def test_at_a_limit_it_returns_what_it_has():
    batch, stop = random_games("travel", 2000, 2, placed=True), threading.Event()
    stopped = solve_batch(
        batch, progress=lambda now: now.done and now.total == len(batch) and stop.set(), stop=stop
    )
    assert 0 < stopped.proved.sum() < len(batch) and stopped.reason == "stopped on request"
    assert np.array_equal(stopped.action_proved, batch.legal & stopped.proved[:, None])
    short = solve_batch(random_games("travel", 2, 20, placed=True), memory=2**20)
    assert 0 < short.proved.sum() < len(short.batch) and "memory limit of 1 MiB" in short.reason
    assert_as_solve_says(short)
    with pytest.raises(StayAliveError, match=r"labels of .* more than the memory limit"):
        solve_batch(batch, memory=1000)


def first_legal(position):
    return position.legal_actions()[0]


SOLVER = Solver()


def slowest_win(position):
    moves = SOLVER.solve(position).moves
    return [value for value in moves if value.outcome == moves[0].outcome][-1].move


def test_perfect_play_has_a_perfect_grade():
    found = grade(
        lambda batch: solve_batch(batch).best,
        random_games("travel", 8, 10, placed=True, marbles=2),
        batched=True,
    )
    assert found.critical > 20 and found.won > 20
    assert (found.errors, found.conversion_rate, found.worst) == (0, 1.0, ())


def test_a_grade_is_what_a_plain_count_gives():
    batch, solver = random_games("mini", 40, 6, placed=True), Solver()
    solutions = [solver.solve(position) for position in batch if not position.is_over]
    slips = [
        each
        for each in solutions
        if solver.solve(each.position.play(first_legal(each.position))).winner != each.winner
    ]

    def converts(position):
        hero = position.turn
        for _ in range(60):
            if not position.is_over:
                position = position.play(
                    first_legal(position) if position.turn == hero else solver.solve(position).best
                )
        return position.winner == hero

    found = grade(first_legal, batch)
    assert (found.positions, found.errors) == (len(solutions), len(slips))
    assert found.critical == sum(each.moves[-1].outcome != each.outcome for each in solutions)
    won = [each.position for each in solutions if each.outcome == "win"]
    assert (found.won, found.converted) == (len(won), sum(map(converts, won)))
    assert found.error_interval[0] < found.error_rate < found.error_interval[1]
    assert {slip.position for slip in found.worst} <= {each.position for each in slips} and found.worst[
        0
    ].plies == 1
    assert grade(lambda rows: np.tile(-np.arange(21.0), (len(rows), 1)), batch, batched=True) == found


def test_a_winner_who_goes_round_in_circles_is_found_out():
    batch = random_games("travel", 10, 3, placed=True, marbles=2)
    found = grade(slowest_win, batch)
    assert found.errors == 0 and found.circled > found.converted
    game = Game(next(position for position in batch if grade(slowest_win, [position]).circled))
    for _ in range(8):
        game = game.play(slowest_win(game.end))
        game = game.play(solve(game.end).best)
    result = review(game)
    circling = [move for move in result.moves if move.circling_since]
    assert circling and {move.player for move in circling} == {game.start.turn} and result.deciding is None
    assert "round in circles" in result.describe() and "no nearer" in circling[0].describe()
    assert not any(move.circling_since for move in review(Game(game.start, solve(game.start).line)).moves)


@pytest.mark.parametrize(
    ("policy", "batched", "cause"),
    [
        (lambda _: "r2+", False, "illegal"),
        (lambda _: [3], True, "row 0: r2\\+ is illegal"),
        (lambda _: np.zeros((1, 5)), True, "shape"),
        (lambda _: np.full((1, 21), np.nan), True, "NaN in row 0"),
        ("auto", False, "must be a function"),
    ],
)
def test_a_bad_policy_is_named(policy, batched, cause):
    with pytest.raises(StayAliveError, match=cause):
        grade(policy, [SMALL], batched=batched)


def uniform(batch):
    return np.ones(batch.legal.shape), np.ones((len(batch), batch.players))


def test_what_guided_mcts_proves_is_true():
    proved = []

    @settings(max_examples=100)
    @given(duels([(2, 3), (3, 3)], marbles=(1, 2)), seeds)
    def check(position, seed):
        found = guided_by_noise(position, seed)
        values = {value.move: value.outcome for value in solve(position).moves}
        assert sum(found.chances) == pytest.approx(1) and {each.move for each in found.moves} == set(values)
        if found.proved:
            assert found.outcome == solve(position).outcome == values[found.move]
            proved.append(found.outcome)

    check()
    assert proved.count("win") >= 10 and "loss" in proved


def guided_by_noise(position, seed):
    generator = np.random.default_rng(seed)

    def noise(batch):
        assert not batch.winner.any()
        return generator.random(batch.legal.shape), generator.random((len(batch), 2))

    return Solver(memory=(None, 200)[seed % 2]).best_move(position, engine="mcts", nodes=1500, evaluate=noise)


def test_it_proves_whatever_the_function_says_and_otherwise_follows_it():
    found = best_move(".1./.../.2. 211/112 1", engine="mcts", nodes=3000, evaluate=uniform)
    assert (found.proved, str(found.move), found.chances) == (True, "r3+", (1, 0))
    position, sizes = Position.new("classic", players=3, seed=1), []
    for action in position.legal_actions()[:3]:
        cell = position.board.move(action).cell

        def likes_the_cell(batch, cell=cell):
            sizes.append(len(batch))
            assert threading.current_thread() is threading.main_thread()
            chances = [(9 if each.marbles.get(cell) == 1 else 1, 2, 2) for each in batch]
            return batch.legal, chances

        found = best_move(position, engine="mcts", nodes=600, evaluate=likes_the_cell)
        assert (found.move.cell, found.nodes) == (cell, 600) and found.chances[0] == pytest.approx(9 / 13)

        def priors(batch, action=action):
            return 0.01 + (np.arange(batch.board.actions) == action) * batch.legal, uniform(batch)[1]

        assert best_move(position, engine="mcts", nodes=1, evaluate=priors).move.cell == cell
    assert max(sizes) > 30


@pytest.mark.parametrize("error", [KeyError("mine"), LimitError("mine"), MemoryError("mine")])
def test_its_exception_reaches_the_caller(error):
    def fail(batch):
        raise error

    with pytest.raises(type(error)) as raised:
        best_move(SMALL, engine="mcts", evaluate=fail)
    assert raised.value is error


@pytest.mark.parametrize(
    ("evaluate", "cause"),
    [
        (lambda batch: batch.legal, "must return a pair"),
        (lambda batch: (batch.legal[:, 1:], [[1, 1]]), r"priors .* shape \(1, 21\)"),
        (lambda batch: (batch.legal, [0.5]), r"chances .* shape \(1, 2\)"),
        (lambda batch: (batch.legal, [[np.nan, 1]]), "NaN .* row 0"),
        (lambda batch: (batch.legal - 0.5, [[1, 1]]), "negative"),
        (lambda batch: (~batch.legal, [[1, 1]]), "no weight to any legal move in row 0"),
        (7, "must be a function"),
    ],
)
def test_a_bad_evaluation_is_named(evaluate, cause):
    with pytest.raises(StayAliveError, match=cause):
        best_move(SMALL, engine="mcts", evaluate=evaluate)
    with pytest.raises(StayAliveError, match='engine="mcts"'):
        best_move(SMALL, evaluate=uniform)


def test_a_match_plays_given_starts_with_a_budget_each(tmp_path):
    starts = Batch.new(size=15, seed=1, placed=True)
    result = match(["alphabeta", "alphabeta"], starts=starts, nodes=[1, 30_000])
    assert [game.start for game in result.games] == [start for start in starts for _ in range(2)]
    assert result.scores[1].points > result.scores[0].points
    (file := tmp_path / "starts.txt").write_text("# mine\n" + "\n".join(map(str, starts)))
    done = run("match", "alphabeta", "alphabeta", "--starts", file, "--nodes", "1,30000", "--json")
    assert [score["points"] for score in json.loads(done.stdout)["scores"]] == [
        score.points for score in result.scores
    ]
    assert len(match(["mcts", first_legal], starts=[SMALL], seconds=[0.01, None], nodes=5).games) == 2
    for options, cause in (
        ({"starts": [SMALL], "games": 4}, "leave out games"),
        ({"starts": [SMALL, Position.new("mini", players=3)]}, "row 1 of the starts: it has 3 players"),
        ({"starts": starts, "board": "mini"}, "row 0 of the starts"),
        ({"nodes": [1, 2, 3]}, "one for each of the 2"),
    ):
        with pytest.raises(StayAliveError, match=cause):
            match(["random", "random"], **options)


def test_a_function_takes_a_seat():
    sitting = Sitting(SMALL, ["human", first_legal])
    sitting.play("r2-")
    found = sitting.suggest()
    assert not sitting.waits_for_person and (found.engine, found.move) == (
        "first_legal",
        sitting.position.legal_moves()[0],
    )


def test_the_example_learns(tmp_path):
    pytest.importorskip("matplotlib")
    command = [
        sys.executable,
        ROOT / "examples" / "learn.py",
        "--marbles",
        "2",
        "--games",
        "600",
        "--tests",
        "60",
    ]
    command += ["--epochs", "6", "--nodes", "30", "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=True)
    curve = np.loadtxt(tmp_path / "curve.csv", delimiter=",", skiprows=1)
    assert curve[-1, 1] < 0.8 * curve[0, 1] and "inside MCTS: errs in" in done.stdout
    assert "<svg" in (tmp_path / "curve.svg").read_text()


def test_the_hidden_example_learns_to_beat_a_random_player():
    pytest.importorskip("matplotlib")
    command = [sys.executable, ROOT / "examples" / "learn_hidden.py", "--rounds", "14", "--tests", "60"]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=PATIENCE, check=True, env=one_thread
    )
    against_random, against_auto = map(float, re.findall(r"games: trained ([\d.]+)%", done.stdout))
    assert against_auto < 60 < against_random
