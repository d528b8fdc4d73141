"""A call always ends, whatever its store, its memory and its threads."""

import json
import signal
import sys

import pytest

from stayalive_solver import Game, Position, census, grade, review, solve, verify
from stayalive_solver.runtime.threads import SharedLock
from tests.helpers import SMALL, errors_of, posix_only, python, run, start

CROSSING = """
import faulthandler, itertools, random, sys
from stayalive_solver import Position, Solver, solve, verify
folder, generator = sys.argv[1], random.Random(1)
for number, (memory, threads) in enumerate(itertools.product(["300K", "1M", "2M", "3M", "12M"], [1, 3])):
    position = Position.new(seed=1 + number // 6, marbles=generator.choice([3, 4, 4]))
    known, path = solve(position).outcome, f"{folder}/{number}.db"
    faulthandler.dump_traceback_later(40, exit=True)  # the watchdog
    for kind in ("store", "store", "book"):
        solver = Solver(memory=memory, threads=threads, **{kind: path})
        assert solver.solve(position, seconds=0.4).outcome in (known, "unknown")
        assert solver.best_move(position, seconds=0.05).move in position.legal_moves()
    assert verify(path, memory=memory, threads=threads, seconds=0.3).status != "failed"
    faulthandler.cancel_dump_traceback_later()
assert solve(position, store=path).outcome == known
print("ended")
"""


def test_stores_books_memories_and_threads_in_any_mix(tmp_path):
    assert python(CROSSING, tmp_path) == "ended"


def test_the_lock_raises_where_a_thread_would_wait_for_itself():
    lock = SharedLock()
    with lock.shared():
        with pytest.raises(RuntimeError), lock.shared():
            pass
        with lock.alone(), pytest.raises(RuntimeError), lock.alone():
            pass
    with pytest.raises(RuntimeError), lock.alone():
        pass
    with lock.shared(), lock.alone():
        assert lock.wanted_alone[0] == 1


def test_nothing_is_saved_or_evicted_under_the_arenas_lock(store, monkeypatch):
    locks, held = [], []

    def spy(kind, name, note):
        method = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda self, *given: note(self) or method(self, *given))

    from stayalive_solver.twoplayer.claims import ClaimCache

    spy(SharedLock, "__init__", locks.append)
    for name in ("record", "evict"):
        spy(ClaimCache, name, lambda _: held.append(any(lock.is_held_here for lock in locks)))
    solve(Position.new(seed=1), store=store, memory="2M", seconds=1, threads=1)
    assert held and not any(held)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's PR_SET_MDWE")
def test_a_ban_on_executable_memory_is_named():
    import ctypes

    ban = "import ctypes; print(ctypes.CDLL(None).prctl(65, 1, 0, 0, 0))"
    if python(ban) != "0":
        pytest.skip("this kernel has no PR_SET_MDWE")
    done = run("solve", SMALL, preexec_fn=lambda: ctypes.CDLL(None).prctl(65, 1, 0, 0, 0))
    assert done.returncode == 2 and ["executable memory" in line for line in errors_of(done.stderr)] == [True]


@posix_only
@pytest.mark.parametrize("module", ["click", "logging", "stayalive_solver.errors", "numpy"])
def test_ctrl_c_during_any_import_gives_130(tmp_path, monkeypatch, module):
    hook = f"a[0] == {module!r} and os.kill(os.getpid(), {int(signal.SIGINT)})"
    (tmp_path / "sitecustomize.py").write_text(
        f"import os, sys\nsys.addaudithook(lambda event, a: event == 'import' and {hook})"
    )
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{':'.join(sys.path)}")
    with start("solve", SMALL, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert (process.communicate()[1], process.returncode) == ("", 130)


def one_move_on_classic():
    position = Position.new("classic", marbles=9, seed=1, placed=True)
    return Game(position, position.legal_moves()[:1])


@pytest.mark.parametrize(
    "call",
    [
        lambda **watch: review(one_move_on_classic(), seconds=0.6, **watch),
        lambda **watch: grade(
            lambda p: p.legal_moves()[0], one_move_on_classic().positions, seconds=1, **watch
        ),
    ],
)
def test_progress_is_reported_inside_one_long_position(call):
    reports = []
    call(progress=reports.append)
    assert sum(report.done == 0 for report in reports) >= 3


@posix_only
@pytest.mark.parametrize(
    "look", [verify, Game.load, Game(SMALL).save, lambda path: census("mini", book=path)]
)
def test_a_look_at_a_store_keeps_this_processs_lock_on_it(store, look):
    import contextlib
    import sqlite3

    from stayalive_solver import StayAliveError

    solve(Position.new("mini", seed=1), store=store)
    rival = """
import json, sqlite3, sys
try:
    sqlite3.connect(sys.argv[1], timeout=0).execute("BEGIN IMMEDIATE")
    print(json.dumps("got the lock"))
except sqlite3.OperationalError as error:
    print(json.dumps(str(error)))
"""
    with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        with contextlib.suppress(StayAliveError):
            look(store)
        assert json.loads(python(rival, store)) == "database is locked"
