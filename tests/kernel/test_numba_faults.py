"""A test for each of Numba's known faults, and for the machine code that it gives."""

import ast
import inspect
import platform
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from stayalive_solver import Position, solve
from tests.helpers import FULL_SIZE, HARD_START, ROOT, SMALL, posix_only, python, run

PACKAGE = ROOT / "src" / "stayalive_solver"
COUNT_MOVES = f"from stayalive_solver import Position; print(len(Position.parse('{SMALL}').legal_moves()))"


@posix_only
@pytest.mark.parametrize(
    "call", ["perft(position, 40)", "solve(position, seconds=1e9)", "best_move(position, seconds=1e9)"]
)
def test_ctrl_c_reaches_compiled_code(call):
    """numba#6011. Left alone, each of these calls would run for hours."""
    code = f"""
import os, signal, threading, time
from stayalive_solver import best_move, perft, solve
def interrupt(progress):
    if progress.done and not timer.ident:
        timer.start()
position, timer = "{HARD_START}", threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
try:
    {call[:-1]}, progress=interrupt)
except KeyboardInterrupt:
    while threading.active_count() > 1:
        time.sleep(0.01)
    print("stopped")
"""
    assert python(code) == "stopped"


def test_a_change_in_another_module_is_compiled_anew(tmp_path):
    """numba#1833. The compiled rules take a constant from `layout`."""
    shutil.copytree(PACKAGE, tmp_path / "stayalive_solver")
    before = python(COUNT_MOVES, cwd=tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    layout = tmp_path / "stayalive_solver" / "kernel" / "layout.py"
    layout.write_text(layout.read_text().replace("LOW_BITS = 0x5555_5555", "LOW_BITS = 0x5555"))
    assert before == "8" != python(COUNT_MOVES, cwd=tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))


def test_every_compiled_module_is_hashed_with_all_that_it_imports():
    from stayalive_solver.kernel.cache import sources_of

    compiled = [
        path
        for path in PACKAGE.rglob("*.py")
        if re.search("^@(entry|inline|subroutine)", path.read_text(encoding="utf-8"), re.MULTILINE)
    ]
    assert len(compiled) > 15
    for path in compiled:
        package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
        imported = {path}
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = import_module("." * node.level + (node.module or ""), package)
                members = (
                    getattr(module, alias.name, None) or import_module(f".{alias.name}", module.__name__)
                    for alias in node.names
                    if hasattr(module, "__path__")
                )
                imported |= {
                    Path(each.__file__)
                    for each in [module, *members]
                    if inspect.ismodule(each) and not hasattr(each, "__path__")
                }
        assert imported <= set(sources_of(path)), path


def test_a_cache_file_belongs_to_one_signature_processor_and_level_of_optimising(tmp_path):
    code = """
import sys, numpy
from stayalive_solver import Position
from stayalive_solver.kernel.rules import try_move
position = Position.parse(".11/..2/2.. 132/211 1")
print(try_move(position._layout, position._state[:], eval(sys.argv[1]), False)[0])
"""
    runs = [("2", {}), ("numpy.int8(2)", {}), ("2", {"NUMBA_OPT": "0"}), ("2", {"NUMBA_CPU_NAME": "generic"})]
    with ThreadPoolExecutor(2) as pool:
        assert set(
            pool.map(lambda run: python(code, run[0], NUMBA_CACHE_DIR=str(tmp_path), **run[1]), runs)
        ) == {"0"}
    assert len(list(tmp_path.rglob("*try_move*.nbc"))) == len(runs) and not list(tmp_path.rglob("*.nbi"))


def test_it_runs_where_no_cache_can_be_written(tmp_path):
    """numba#5566. Not even root can make a folder inside a file."""
    (tmp_path / "file").touch()
    assert python(COUNT_MOVES, NUMBA_CACHE_DIR=str(tmp_path / "file" / "cache")) == "8"


def test_a_damaged_cache_is_compiled_anew(tmp_path):
    python(COUNT_MOVES, NUMBA_CACHE_DIR=str(tmp_path))
    files = list(tmp_path.rglob("*.nb?"))
    for file in files:
        file.write_bytes(b"damaged")
    assert files and python(COUNT_MOVES, NUMBA_CACHE_DIR=str(tmp_path)) == "8"


def test_only_a_subroutine_recurses():
    """numba#6061"""
    calls = {}
    for source in PACKAGE.rglob("*.py"):
        for node in ast.parse(source.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.FunctionDef) and {ast.unparse(d) for d in node.decorator_list} & {
                "entry",
                "inline",
            }:
                called = {
                    ast.unparse(call.func).split(".")[-1]
                    for call in ast.walk(node)
                    if isinstance(call, ast.Call)
                }
                calls.setdefault(node.name, set()).update(called)
    assert len(calls) > 100
    while leaves := [name for name, called in calls.items() if not called & calls.keys()]:
        for name in leaves:
            del calls[name]
    assert not calls


def test_two_processes_compile_into_one_empty_cache_and_a_third_loads_it(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: run("solve", SMALL), range(2))
    third = run("solve", SMALL)
    assert "player 1 wins in 7 plies" in first.stdout and first.stdout == second.stdout == third.stdout
    assert "Compiling" in first.stderr + second.stderr and third.stderr == ""
    assert not [
        file
        for file in tmp_path.rglob("*.nbc")
        if re.match("alphabeta|mcts|placing_search|retrograde", file.name)
    ]


def test_the_highest_bits_survive():
    """numba#9927. As a float, the last cell of an 8×8 board would swallow the first."""
    rows, columns = ["x" * 10] * 7 + ["xxxxxxxxox"], ["o" * 10] * 8
    grid = "1......./" + "......../" * 6 + ".......2"
    position = Position.parse(f"board {','.join(rows)}/{','.join(columns)} {grid} 11111111/11111111 1")
    assert position.play("r8+").marbles == {(1, 1): 1}
    assert (str(solve(position).best), solve(position).plies) == ("r8+", 1)


def test_a_generic_processor_gives_the_same_values():
    code = f"from stayalive_solver import solve; print(solve('{FULL_SIZE}').moves)"
    assert python(code, NUMBA_CPU_NAME="generic") == str(solve(FULL_SIZE).moves)


@pytest.mark.skipif(
    platform.machine() not in ("x86_64", "AMD64", "aarch64", "arm64"), reason="unknown processor"
)
def test_a_node_is_worked_out_in_vector_instructions():
    from numba import njit

    from stayalive_solver.tables import build
    from stayalive_solver.tables.scratch import make_scratch

    update, arguments = (
        njit(build._update),
        (np.empty(1, np.int64), make_scratch(1, np.empty), build._Shape(0, 1), 0),
    )
    update.compile(tuple(map(update.typeof_pyval, arguments)))
    assembly = update.inspect_asm(update.signatures[0])
    assert re.search(r"pmaxu[bw]\s.*%[xyz]mm|umax(\.16b|\s+v)", assembly)
