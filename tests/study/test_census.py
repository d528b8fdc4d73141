import csv
import io
import json
import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor

import pytest

from stayalive_solver import Board, Position, StayAliveError, census, solve, solve_shared, verify
from stayalive_solver.study.intervals import wilson
from tests.helpers import HARD_START, cases, no_thread_is_left, rows_in, sql, wait_until


def test_wilson_matches_the_published_example():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe, 1998


def test_every_start_is_counted_once():
    result = census("mini")
    assert result.counts == {"win": 728, "draw": 0, "loss": 0, "unknown": 0, "no-room": 1}
    assert len({row.notches for row in result.rows}) == 729 and result.shares["win"] == (1, 1, 1)


def test_a_sample_is_seeded_and_has_an_interval():
    first, again, other = (census("travel", marbles=1, sample=20, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert first.shares["win"] == (1, *wilson(20, 20))


def test_rows_agree_with_solve_and_resume_from_the_store(store):
    board = Board.random(rows=3, columns=3, seed=7)
    options = {"marbles": 2, "sample": 25, "all_moves": True, "store": store}
    first, again = census(board, **options), census(board, **options)
    assert first == again and (first.resumed, again.resumed) == (0, 25 - first.counts["no-room"])
    for row in (row for row in first.rows if row.outcome != "no-room"):
        solution = solve(Position.new(board, marbles=2, notches=row.notches), all_moves=True)
        assert row.outcome == solution.outcome
        assert set(row.winning) == {value.move for value in solution.moves if value.outcome == "win"}
    assert verify(store).status == "checked"


def test_a_start_that_runs_out_of_time_is_unknown_and_keeps_its_work(store):
    options = {"marbles": 4, "all_moves": True, "sample": 1, "store": store}  # This takes minutes.
    census("travel", marbles=3, sample=1)
    assert census("classic", seconds=0.5, **options).counts["unknown"] == 1
    kept = rows_in(store)
    assert census("classic", seconds=0.5, **options).counts["unknown"] == 1
    assert rows_in(store) > kept


def test_a_census_resumed_beside_another_number_of_marbles_writes_whole_proofs(store):
    options = {"sample": 3, "seed": 1, "store": store}
    census("mini", marbles=1, **options)
    assert census("mini", marbles=2, seconds=1e-9, **options).counts["unknown"] == 3
    assert census("mini", marbles=2, **options).counts["win"] == 3
    assert verify(store).status == "checked"


def test_a_stop_returns_the_rows_so_far():
    stop = threading.Event()
    result = census(
        "travel", marbles=2, stop=stop, progress=lambda progress: progress.done > 3 and stop.set()
    )
    assert 3 < len(result.rows) < result.starts == 3**10
    wait_until(no_thread_is_left)


def test_the_files_keep_a_name_as_text():
    mini = Board.named("mini")
    result = census(Board(mini.rows, mini.columns, name='=1+1,"x"\n'), marbles=1, sample=2, all_moves=True)
    rows = list(csv.DictReader(io.StringIO(result.to_csv())))
    assert [row["board"] for row in rows] == ['\'=1+1,"x"\ufffd'] * 2
    records = [json.loads(line) for line in result.to_jsonl().splitlines()]
    assert [record["winning"] for record in records] == [row["winning"].split() for row in rows]


def test_any_executor_serves():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert census("mini", sample=30, executor=pool) == census("mini", sample=30)
        pool.submit(os._exit, 1).exception()
        with pytest.raises(StayAliveError, match="workers were lost"):
            census("mini", sample=30, executor=pool)


def test_a_shared_proof_agrees_and_passes_the_check(store):
    for case in cases("placement"):
        if len(Position.parse(case["position"]).legal_moves()) < 12:
            assert solve_shared(case["position"], store=store).outcome == case["outcome"], case["position"]
    assert verify(store).status == "checked"


def test_a_shared_proof_keeps_its_time_limit(store):
    solution = solve_shared(HARD_START, seconds=0.3, store=store)
    assert solution.outcome == "unknown" and "time limit" in solution.reason
    assert sql(store, "SELECT outcome FROM roots") == [(None,)]
