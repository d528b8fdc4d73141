"""The compiler's use of Numba, each of Numba's known faults, and the machine code that comes out."""

import ast
import inspect
import os
import platform
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from stayalive_solver import Position, solve
from stayalive_solver.native import build, cache, targets
from stayalive_solver.native.llvm import machine_for
from tests.helpers import FULL_SIZE, HARD_START, PATIENCE, ROOT, SMALL, errors_of, posix_only, python, run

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


def test_only_one_file_imports_numba():
    importing = [
        path for path in PACKAGE.rglob("*.py") if re.search(rb"(from|import) numba", path.read_bytes())
    ]
    assert importing == [PACKAGE / "native" / "compiler.py"]


def test_editing_a_driver_or_a_message_compiles_nothing_again():
    hashed = {name for module in build.kernel_modules() for name in cache.sources_of(module)}
    folders = {name.split(".")[1] for name in hashed}
    assert len(hashed) > 30 and folders.isdisjoint(
        {"errors", "game", "notation", "runtime", "solver", "study"}
    )
    assert [name for name in hashed if name.endswith(("_solver", "_prover", ".builder", ".arena"))] == []


def test_the_documented_way_to_build_still_works():
    done = subprocess.run(
        [sys.executable, "-m", "stayalive_solver.native.build"], timeout=PATIENCE, check=False
    )
    assert done.returncode == 0
    assert all(
        cache.read(cache.file_name(each, str(targets.runnable()[0]))) for each in build.kernel_modules()
    )


@pytest.mark.parametrize(
    ("numba", "cause"),
    [("__version__ = '9.9'", r"Numba 9\.9 failed .* install numba==0\."), ("1 / 0", "could not be imported")],
)
def test_a_numba_that_does_not_serve_is_named_in_one_line(tmp_path, numba, cause):
    (tmp_path / "numba.py").write_text(numba)
    done = run(
        "solve", SMALL, env=os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path)}
    )
    (line,) = errors_of(done.stderr)
    assert done.returncode == 2 and re.search(cause, line)


def test_every_compiled_module_is_hashed_with_all_that_it_imports():
    from stayalive_solver.native.cache import sources_of

    def name_of(path):
        return ".".join(path.parts[path.parts.index("stayalive_solver") :]).removesuffix(".py")

    compiled = [
        path
        for path in PACKAGE.rglob("*.py")
        if re.search("^@(compiled|inline|subroutine)", path.read_text(encoding="utf-8"), re.MULTILINE)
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
        assert set(map(name_of, imported)) <= set(sources_of(name_of(path))), path


def test_only_a_subroutine_recurses():
    """numba#6061"""
    calls = {}
    for source in PACKAGE.rglob("*.py"):
        for node in ast.parse(source.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.FunctionDef) and {ast.unparse(d) for d in node.decorator_list} & {
                "compiled",
                "compiled_brief",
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


def test_the_highest_bits_survive():
    """numba#9927. As a float, the last cell of an 8×8 board would swallow the first."""
    rows, columns = ["x" * 10] * 7 + ["xxxxxxxxox"], ["o" * 10] * 8
    grid = "1......./" + "......../" * 6 + ".......2"
    position = Position.parse(f"board {','.join(rows)}/{','.join(columns)} {grid} 11111111/11111111 1")
    assert position.play("r8+").marbles == {(1, 1): 1}
    assert (str(solve(position).best), solve(position).plies) == ("r8+", 1)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="only x86-64 has levels")
def test_the_oldest_instruction_set_gives_the_same_values():
    code = f"from stayalive_solver import solve; print(solve('{FULL_SIZE}').moves)"
    assert python(code, STAYALIVE_INSTRUCTIONS="x86-64") == str(solve(FULL_SIZE).moves)


@pytest.mark.skipif(
    platform.machine() not in ("x86_64", "AMD64", "aarch64", "arm64"), reason="unknown processor"
)
def test_tables_are_built_in_vector_instructions():
    from stayalive_solver.native import compiler, targets

    machine = machine_for(targets.runnable()[0].instructions)
    assembly = machine.emit_assembly(
        compiler.optimised_module("stayalive_solver.tablebase.exact_build", machine)
    )
    assert re.search(r"pmaxu[bw]\s.*%[xyz]mm|umax(\.16b|\s+v)", assembly)
