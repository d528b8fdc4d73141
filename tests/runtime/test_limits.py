"""Memory, threads and waiting, as the process really has them."""

import math
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from stayalive_solver import Position, best_move, census, solve, solve_shared, verify
from stayalive_solver.runtime import control, threads
from tests.helpers import (
    COMMAND,
    FULL_SIZE,
    HARD_START,
    PATIENCE,
    SMALL,
    TOO_LARGE,
    errors_of,
    no_thread_is_left,
    python,
    wait_until,
)

MIB = 2**20
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

GROWTH = """
import sys
from concurrent.futures import ThreadPoolExecutor
from stayalive_solver import *
def resident(field):
    return int(open("/proc/self/status").read().partition(field + ":")[2].split()[0]) * 1024
solve(Position.new("travel", marbles=3, seed=1), memory=2**20)
census("mini", sample=2)
open("/proc/self/clear_refs", "w").write("5")
before = resident("VmRSS")
result = eval(sys.argv[1])
print(resident("VmHWM") - before, result)
"""


@linux_only
@pytest.mark.parametrize(
    ("call", "result"),
    [
        (
            'solve(Position.new("classic", marbles=4, seed=2), memory=2**26, seconds=4).best is None',
            "False",
        ),
        ('census(marbles=4, sample=4, memory=2**26, executor=ThreadPoolExecutor(8)).counts["win"]', "4"),
    ],
    ids=["proof", "census"],
)
def test_the_process_grows_by_no_more_than_the_limit(call, result):
    grown, printed = python(GROWTH, call).split()
    assert printed == result and 16 * MIB < int(grown) <= 1.1 * 64 * MIB


def test_a_shared_proof_that_is_out_of_memory_ends_and_says_so():
    solution = solve_shared(HARD_START, memory=2**18, seconds=PATIENCE)
    assert solution.reason == "it needs more than the memory limit of 256 KiB"


def test_no_job_is_lost_to_a_thread_that_is_about_to_end(monkeypatch):
    monkeypatch.setattr(threads, "_PARKED_SECONDS", 1e-4)
    for number in range(3000):
        job = threads.Job(lambda number=number: number, lambda _: None)
        assert job.begin()
        job.join(PATIENCE)
        assert job.result() == number
        time.sleep(number % 20 * 1e-5)
    wait_until(no_thread_is_left)


@linux_only
def test_a_child_of_fork_does_not_count_on_the_threads_that_wait():
    program = f"""
import os, signal
from stayalive_solver import solve
from stayalive_solver.runtime import threads
threads._PARKED_SECONDS = {PATIENCE}
solve("{FULL_SIZE}")
while not threads._parked:
    pass
if not os.fork():
    signal.alarm(10)
    print(solve("{FULL_SIZE}").outcome, flush=True)
    os._exit(0)
os.wait()
"""
    assert python(program).strip() == "win"


def test_threads_that_cannot_start_are_done_without(monkeypatch):
    expected, start, started = solve(FULL_SIZE), threading.Thread.start, []

    def start_only_one(thread):
        if started:
            raise RuntimeError("can't start new thread")
        started.append(start(thread))

    wait_until(no_thread_is_left)
    monkeypatch.setattr(threading.Thread, "start", start_only_one)
    assert solve(FULL_SIZE, threads=4) == expected
    wait_until(no_thread_is_left)
    with pytest.raises(ValueError, match="no room for another thread"):
        solve(FULL_SIZE)


@linux_only
def test_a_small_address_space_still_solves_and_names_the_limit_that_it_meets():
    solve(TOO_LARGE, seconds=0.1)

    def cramped(position):
        command = ["sh", "-c", 'ulimit -v 1200000 && exec "$@"', "-", *COMMAND, "solve", str(position)]
        return subprocess.run([*command, "--threads", "2"], capture_output=True, text=True, timeout=PATIENCE)

    assert "player 1 wins in 13 plies" in cramped(FULL_SIZE).stdout
    done = cramped(TOO_LARGE)
    assert (done.returncode, errors_of(done.stderr)) == (3, []) and "memory" in done.stdout


@pytest.mark.parametrize("transaction", ["IMMEDIATE", "EXCLUSIVE"])
def test_the_limits_act_while_another_connection_holds_the_store(store, transaction):
    start, stop = Position.new("mini", seed=1), threading.Event()
    stop.set()
    solve(SMALL, store=store)
    with closing(sqlite3.connect(store)) as other:
        other.execute(f"BEGIN {transaction}")
        for call in (solve, solve_shared):
            reason = call(start, store=store, seconds=0.1).reason
            assert "time limit" in reason and "another connection" in reason
        assert best_move(start, store=store, seconds=0.05).move in start.legal_moves()
        assert census("mini", store=store, stop=stop).rows == ()
    assert solve(start, store=store).outcome == "win" and verify(store).status == "checked"


def test_a_brief_solve_needs_no_thread(monkeypatch):
    position = Position.new(marbles=2, seed=1, placed=True)
    expected = solve(position)
    monkeypatch.setattr(threads.Job, "begin", lambda _: False)
    assert solve(position) == expected
    assert expected.outcome != "unknown"


def test_a_solve_that_turns_out_long_gives_the_same_answer(monkeypatch):
    kinds = ({"marbles": 2, "placed": True}, {"marbles": 4, "placed": True})
    cases = [(Position.new(seed=seed, **kind), seed % 2 == 0) for kind in kinds for seed in range(12)]

    def answers():
        return [solve(position, plies=plies, threads=2) for position, plies in cases]

    monkeypatch.setattr("stayalive_solver.solver.api.SHORT_SECONDS", math.inf)
    expected = [(each.outcome, each.plies) for each in answers()]
    monkeypatch.undo()
    for nodes in (1, 40, 1500, 2**16):
        monkeypatch.setattr("stayalive_solver.twoplayer.short_solver.SHORT_NODES", nodes)
        assert [(each.outcome, each.plies) for each in answers()] == expected


def test_the_end_of_a_part_wakes_the_caller_if_the_deadline_is_near():
    stop = control.Control(seconds=PATIENCE).stop
    stop.deadline, stop._clock = 0.005, SimpleNamespace(elapsed=0.0, limit=0.005)
    with stop.scope(0.001):
        stop.changed.clear()
    assert stop.changed.is_set()
