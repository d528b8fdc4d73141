"""What is printed stays true when some of the work is unfinished, and what was finished is kept."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from stayalive_solver import Position, analyse, best_move, census, grade, match, solve
from stayalive_solver.study.census_results import Census, CensusRow
from tests.helpers import HARD_START, ROOT, SMALL, posix_only, run


def stop_after(count):
    stop = threading.Event()
    return {"stop": stop, "progress": lambda progress: progress.done >= count and stop.set()}


def assert_holds(result, truth):
    assert result.counts["unknown"] > 0 and result.reason
    for name, (share, low, high) in result.shares.items():
        assert low <= truth.shares[name][0] <= high and share <= truth.shares[name][0] + 1e-12


def test_the_intervals_of_a_sample_allow_for_the_unknown():
    truth = census(marbles=2, rules="first-slide-2", sample=300)
    rows = [row if row.outcome == "win" else CensusRow(row.notches, "unknown") for row in truth.rows]
    assert_holds(Census(truth.board, truth.rules, 2, 300, tuple(rows), reason="a limit"), truth)
    assert_holds(census(marbles=2, rules="first-slide-2", sample=300, workers=1, seconds=1e-5), truth)


@pytest.mark.parametrize("options", [{"memory": "200K"}, {"seconds": 2e-4}, {"seconds": 1e-6, "sample": 50}])
def test_the_intervals_of_placed_positions_allow_for_the_unknown(options):
    assert_holds(census(marbles=(2, 1), placed=True, **options), census(marbles=(2, 1), placed=True))


def test_starts_that_a_stop_left_out_are_unknown():
    stop = threading.Event()
    stop.set()
    assert_holds(census("mini", marbles=1, stop=stop), census("mini", marbles=1))


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        (["--placed", "--memory", "200K"], "memory limit of 200 KiB"),
        (["--placed", "--seconds", 1e-6], "time limit"),
        (["--placed", "--sample", 5, "--seconds", 1e-6], "time limit"),
        (["--sample", 5, "--seconds", 1e-6], "time limit"),
    ],
)
def test_a_census_that_is_cut_short_says_why_and_keeps_a_complete_file(tmp_path, options, limit):
    (out := tmp_path / "full.csv").write_text("complete\n")
    done = run("census", "--marbles", "2,1", "--out", out, *options)
    assert (done.returncode, out.read_text()) == (3, "complete\n")
    assert limit in " ".join(done.stdout.split()) and "exact" not in done.stdout


def test_a_match_allows_for_the_games_that_a_stop_cut_short():
    stop, calls = threading.Event(), []

    def stopping(position):
        calls.append(position)
        if len(calls) == 150:
            stop.set()
        return position.legal_moves()[0]

    starts = [Position.new("mini", seed=seed) for seed in range(200)]
    result = match([stopping, "random"], starts=starts, workers=1, stop=stop, ply_cap=10)
    assert 0 < len(result.games) < 200
    assert all(
        score.interval[0] < 0.3 and score.interval[1] > 0.7 for score in (*result.scores, *result.by_seat)
    )


def test_a_grade_allows_for_the_positions_that_a_limit_left_out():
    positions = [Position.new(marbles=1 + 7 * (seed % 2), seed=seed, placed=True) for seed in range(60)]
    result = grade(lambda position: solve(position).best, positions, memory="1M")
    assert result.reason and result.positions <= 30
    assert result.error_interval[1] > 0.5 > result.conversion_interval[0]


@pytest.mark.parametrize("finished", [[], [Position.new("mini", seed=1)]])
def test_the_referee_names_an_unfinished_proof(store, finished):
    for position in finished:
        solve(position, store=store)
    assert solve(HARD_START, store=store, seconds=0.01).outcome == "unknown"
    done = subprocess.run(
        [sys.executable, ROOT / "examples/referee.py", store], capture_output=True, text=True
    )
    assert done.returncode == 3 and f"{HARD_START}: the proof is unfinished" in done.stdout


@posix_only
@pytest.mark.parametrize("flags", [[], ["--json"], ["--placed"]])
def test_a_full_disk_does_not_cost_the_report(flags):
    done = run("census", "--board", "mini", "--marbles", 1, "--out", "/dev/full", *flags)
    assert done.returncode == 2 and "no space left" in done.stderr and "win" in done.stdout


@posix_only
@pytest.mark.parametrize("command", ["census --sample 9 --book", "match random random --records"])
def test_a_file_that_cannot_grow_does_not_cost_the_report(tmp_path, command):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    arguments = *command.split(), tmp_path / "kept", "--board", "mini", "--json"
    done = run(*arguments, preexec_fn=limit)
    assert done.returncode == 2 and json.loads(done.stdout)["partial"]


def test_runs_that_share_a_book_keep_each_others_entries(tmp_path):
    book, together = tmp_path / "two.book", threading.Barrier(3)

    def count(seed):
        waited = []  # All have read the empty book before any of them saves.
        return census("mini", sample=30, seed=seed, book=book, workers=1, executor=Waiting(waited))

    class Waiting(ThreadPoolExecutor):
        def __init__(self, waited):
            super().__init__(1)
            self.waited = waited

        def submit(self, *task):
            self.waited += [] if self.waited else [together.wait()]
            return super().submit(*task)

    with ThreadPoolExecutor(3) as pool:
        solved = {row.notches for result in pool.map(count, range(3)) for row in result.rows if row.best}
    assert census("mini", book=book).resumed == len(solved) > 60


FRAGILE = "...../...../.3.../.2.../.4.1. 22322/21212 1 -,-,-,- 0,0,0,0"


@pytest.mark.parametrize("nodes", [1, 10, 40, 100, 300, 3000])
@pytest.mark.parametrize("engine", ["auto", "mcts", "random"])
def test_chances_add_up_at_every_budget(engine, nodes):
    positions = [FRAGILE, *(Position.new(players=4, marbles=1, seed=seed, placed=True) for seed in range(12))]
    for position in positions:
        found = best_move(position, engine=engine, nodes=nodes, seed=1)
        assert all(sum(each.chances) == pytest.approx(1) for each in (found, *found.moves))


def test_a_moves_chances_count_on_a_strong_reply():
    position = Position.parse(
        "2.3.3/12.1./2.3.1/12..3/..... 11331/22221 1 -,-,- 0,0,0 moves "
        "c1+ r1+ c3- c5+ c3+ c1- c3+ r4- c5- c1+ r3- r2+ c5+ r2+ r4+ r2-"
    )
    before = analyse(position, seconds=20)
    for move in ("c3-", str(before.solution.best)):
        listed = next(value.chances for value in before.values if str(value.move) == move)
        assert np.allclose(listed, analyse(position.play(move), seconds=20).chances, atol=0.12)


def test_a_picture_says_when_its_values_are_not_all_proved(tmp_path):
    picture, start = tmp_path / "f.svg", Position.new(seed=1)
    done = run("show", start, "--svg", picture, "--all-moves")
    assert (done.returncode, picture.read_text().count(", loses"), "about" in picture.read_text()) == (
        0,
        14,
        False,
    )
    done = run("show", HARD_START, "--svg", picture, "--all-moves", "--seconds", 0.05)
    assert done.returncode == 3 and "time limit of 0.05 s" in done.stderr


@pytest.mark.parametrize(
    ("command", "name"),
    [("show", "f.png"), ("show", "F.JPG"), ("show", "f.pdf"), ("census", "rows.xlsx")],
)
def test_a_name_that_promises_another_format_gets_a_warning(tmp_path, command, name):
    options = [SMALL, "--svg"] if command == "show" else ["--board", "mini", "--sample", 2, "--out"]
    done = run(command, *options, tmp_path / name)
    assert done.returncode == 0 and done.stderr.startswith("warning:")
