"""Finding, checking and compiling object code, in real processes."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from stayalive_solver import StayAliveError
from stayalive_solver.native import cache, targets
from tests.helpers import FULL_SIZE, PATIENCE, ROOT, SMALL, posix_only, python, run, start

PACKAGE = ROOT / "src" / "stayalive_solver"
RULES = "stayalive_solver.rules.rules"
COUNT_MOVES = f"from stayalive_solver import Position; print(len(Position.parse('{SMALL}').legal_moves()))"


def name_of(module):
    return cache.file_name(module, str(targets.runnable()[0]))


@pytest.fixture
def rules_only(tmp_path, monkeypatch):
    """A cache that holds only the rules. The fixture is their file."""
    code = cache.read(name_of(RULES))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    cache.write(name_of(RULES), code, cache.folder())
    return cache.folder() / name_of(RULES)


def test_a_run_that_finds_its_code_never_imports_numba():
    code = f"""
import logging, sys
from stayalive_solver import *
logging.basicConfig(level="INFO", stream=sys.stdout)
solve("{FULL_SIZE}"), solve(Position.new(marbles=2, seed=1)), Batch.new(size=2).observe()
for engine in ("auto", "alphabeta", "mcts"):
    best_move(Position.new(players=3, seed=1), engine=engine, nodes=50)
print("numba" in sys.modules)
"""
    assert python(code) == "False"


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole[:4096] + bytes(4096) + whole[8192:],
        lambda whole: whole[:-1],
        lambda whole: whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:],
        lambda whole: b"",
    ],
    ids=["zeroed", "cut short", "one bit", "empty"],
)
def test_a_damaged_file_is_not_read(rules_only, damage):
    assert cache.read(rules_only.name)
    rules_only.write_bytes(damage(rules_only.read_bytes()))
    assert cache.read(rules_only.name) is None


def test_another_modules_file_is_not_read(rules_only):
    other = name_of("stayalive_solver.rules.batches")
    rules_only.rename(rules_only.with_name(other))
    assert cache.read(other) is None


def test_two_processes_mend_a_damaged_file_and_a_third_loads_it(rules_only):
    whole = rules_only.read_bytes()
    rules_only.write_bytes(whole[:4096] + bytes(4096) + whole[8192:])
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: run("show", SMALL), range(2))
    third = run("show", SMALL)
    assert "player 1 to slide" in first.stdout and first.stdout == second.stdout == third.stdout
    assert "Compiling" in first.stderr + second.stderr and third.stderr == ""
    assert list(rules_only.parent.iterdir()) == [rules_only]


def test_a_change_in_another_module_is_compiled_anew(tmp_path, rules_only):
    """numba#1833. The compiled rules take a constant from `layout`."""
    shutil.copytree(PACKAGE, tmp_path / "stayalive_solver")
    before = python(COUNT_MOVES, cwd=tmp_path)
    layout = tmp_path / "stayalive_solver" / "rules" / "layout.py"
    layout.write_text(layout.read_text().replace("LOW_BITS = 0x5555_5555", "LOW_BITS = 0x5555"))
    assert before == "8" != python(COUNT_MOVES, cwd=tmp_path)


def test_source_that_changes_under_a_running_program_is_not_compiled_for_it(tmp_path, rules_only):
    shutil.copytree(PACKAGE, tmp_path / "stayalive_solver")
    code = f"""
from stayalive_solver import StayAliveError, perft
print("# changed", file=open("stayalive_solver/rules/batches.py", "a"), flush=True)
try:
    perft("{SMALL}", 3)
except StayAliveError as error:
    print(error)
"""
    assert "have changed since this program started" in python(code, cwd=tmp_path)


def test_it_runs_where_no_cache_can_be_written(tmp_path):
    """Not even root can make a folder inside a file."""
    (tmp_path / "file").touch()
    done = run("show", SMALL, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")})
    assert done.returncode == 0 and "set NUMBA_CACHE_DIR" in done.stderr


def test_it_runs_from_a_zip_file(tmp_path):
    archive = shutil.make_archive(tmp_path / "package", "zip", PACKAGE.parent, PACKAGE.name)
    code = f"""
import stayalive_solver as library
print(library.__file__, library.solve("{SMALL}").plies)
print(library.best_move(library.Position.new(seed=1)).method)
"""
    file, *answers = python(code, PYTHONPATH=archive).split()
    assert "package.zip" in file and answers == ["7", "book"]


def test_bounds_checks_have_their_own_code_and_raise(rules_only):
    code = """
import numpy
from stayalive_solver.rules.state_set import StateSet, number_of
from stayalive_solver.rules.layout_builder import make_layout
from stayalive_solver.rules.variant import Variant
try:
    known = StateSet(numpy.zeros((1, 8), "int64"), numpy.full(2, 5, "int32"))
    number_of(make_layout(("xxx",), ("xxx",), 2, Variant()), known, (0,) * 8)
except IndexError as error:
    print(error)
"""
    assert python(code, NUMBA_BOUNDSCHECK="1") == "number_of: an index is out of bounds"
    assert list(rules_only.parent.glob("rules.state_set.*-checked.*"))


@pytest.mark.parametrize(
    ("lacking", "best"), [("avx512bw", "x86-64-v3"), ("bmi2", "x86-64-v2"), ("popcnt", "x86-64")]
)
def test_no_instruction_set_is_used_that_the_processor_lacks(monkeypatch, lacking, best):
    features = {name: name != lacking for names in targets._X86_LEVELS.values() for name in names.split()}
    monkeypatch.setattr(targets.binding, "get_host_cpu_features", lambda: features)
    monkeypatch.setattr(targets, "ARCHITECTURE", "x86_64")
    assert targets.runnable.__wrapped__()[0].instructions == best
    for chosen, cause in (("x86-64-v4", f"has only {best}"), ("pentium", "the known ones are")):
        monkeypatch.setenv("STAYALIVE_INSTRUCTIONS", chosen)
        with pytest.raises(StayAliveError, match=cause):
            targets.runnable.__wrapped__()


def test_a_stop_ends_the_wait_for_the_compiler(rules_only):
    code = f"""
import threading
from stayalive_solver import *
three = Position.new(players=3, seed=1)
def stopped(call, *arguments, **options):
    stop = threading.Event()
    options["progress"] = lambda now: now.stage == "compiling" and stop.set()
    return call(*arguments, **options, stop=stop)
solution = stopped(solve, "{FULL_SIZE}")
print(solution.reason, solution.best in solution.position.legal_moves())
print(stopped(solve, three).outcome, stopped(analyse, three).solution.outcome)
for position in (three, solution.position):
    for options in ({{}}, {{"engine": "alphabeta"}}, {{"engine": "mcts", "evaluate": print}}):
        assert stopped(best_move, position, **options).move in position.legal_moves()
"""
    assert python(code).splitlines() == ["stopped on request True", "unknown unknown"]
    assert list(rules_only.parent.iterdir()) == [rules_only], "it waited until something was compiled"


@posix_only
def test_ctrl_c_ends_the_compiler_too(rules_only):
    with start("solve", FULL_SIZE, start_new_session=True) as process:
        assert "Compiling" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=PATIENCE) == ("", "") and process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_only_our_own_compiling_stops_the_clock(rules_only):
    code = f"""
import numba
from stayalive_solver import perft
from stayalive_solver.native.compiling import seconds_compiling
numba.njit(lambda: 1)()
print(seconds_compiling() > 0)
perft("{SMALL}", 3)
print(seconds_compiling() > 0)
"""
    assert python(code).split() == ["False", "True"]


def test_a_users_numba_settings_file_is_not_read(tmp_path):
    (tmp_path / ".numba_config.yaml").write_text("disable_jit: 1\n")
    assert python(COUNT_MOVES, cwd=tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache")) == "8"


def test_without_a_cache_it_promises_no_quick_start(tmp_path):
    (tmp_path / "file").touch()
    done = run("show", SMALL, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file")})
    assert "set NUMBA_CACHE_DIR" in done.stderr and "Later runs" not in done.stderr
