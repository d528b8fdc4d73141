"""What a call costs besides its answer: memory, overruns, Ctrl-C, large inputs and starting up."""

import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

from stayalive_solver import Board, Game, Position, best_move, solve

from .harness import (
    FRESH_SEED,
    MIB,
    ROOT,
    Row,
    cap_memory,
    growth,
    in_fresh_process,
    placements,
    resident,
    timed,
)

COMMAND = [sys.executable, "-m", "stayalive_solver"]
ENGINES = ("auto", "alphabeta", "mcts")
_SLACK_MS = 2


def _crowded() -> Position:
    """A full 8×8 board, with 32 marbles each."""
    rows = Board.random(rows=8, columns=8, seed=1).rows
    columns = tuple("".join("xo"[row[column] == "x"] for row in rows) + "oo" for column in range(8))
    return Position.new(Board(rows, columns), marbles=32, notches="11111111/11111111", seed=1, placed=True)


def _overshoots() -> Iterator[Row]:
    kinds = product(("travel", "classic"), (2, 3, 4), (False, True))
    positions = [Position.new(board, players=n, seed=1, placed=placed) for board, n, placed in kinds] + [
        _crowded()
    ]
    for engine, position in product(ENGINES, positions):
        best_move(position, engine=engine, seconds=0.2)  # compiles all that the budgets below can reach
    for seconds, repeats in ((0.005, 20), (0.2, 1)):
        overruns = [
            1000 * (timed(best_move, at, engine=engine, seconds=seconds)[1] - seconds)
            for engine, at, _ in product(ENGINES, positions, range(repeats))
        ]
        kept = sum(overrun <= _SLACK_MS for overrun in overruns)
        spread = f"median {statistics.median(overruns):.1f} ms, worst {max(overruns):.1f} ms"
        value = f"{kept} of {len(overruns)} within {_SLACK_MS} ms; {spread}"
        yield Row(f"best_move's overrun of {seconds} s", value, "all", kept == len(overruns))


def solve_crowded() -> tuple[str, float, int]:
    solution = solve(_crowded())
    return solution.describe(), solution.seconds, resident()


_LONGEST_WAIT = 60


def _as_at_a_terminal() -> None:
    """A background job hands an ignored SIGINT on."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    cap_memory()


def _interrupt(arguments: list[str]) -> float:
    with subprocess.Popen(
        [*COMMAND, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=_as_at_a_terminal,
    ) as process:
        time.sleep(3)
        process.send_signal(signal.SIGINT)
        status, seconds = timed(process.wait, _LONGEST_WAIT)
    assert status == 130, arguments
    return seconds


def _interrupts() -> Row:
    start, three = (str(Position.new("classic", players=players, seed=1)) for players in (2, 3))
    commands = [
        ["solve", start, "--all-moves"],
        ["solve", three, "--rules", "round-lock", "--all-moves"],
        ["solve", str(Position.new("classic", marbles=12, seed=1, placed=True)), "--memory", "3G"],
        ["best", three, "--seconds", "60"],
        ["match", "auto", "mcts", "--seconds", "60"],
        ["census", "--board", "classic"],
        ["serve", "--no-open", "--port", "0"],
    ]
    worst = max(map(_interrupt, commands))
    return Row(
        f"slowest end after Ctrl-C, of {len(commands)} commands", f"{worst:.2f} s", "0.5 s", worst <= 0.5
    )


def _inputs(folder: Path) -> Iterator[Row]:
    path, moves = folder / "input.txt", "r1+ c1+ r2+ c2+ r1- c1- r2- c2-\n"
    lines = "".join(f"{position}\n" for position in placements("mini", 1000))
    records, files = [], []
    for size in (10_000, 100_000):
        path.write_text("board xxxx,xxxx/xxxx,xxxx 12/.. 22/22 1 moves " + moves * (size // 8))
        records.append(timed(Game.load, path)[1])
        path.write_text(lines * (size // 1000))
        files.append(
            timed(subprocess.run, [*COMMAND, "solve", "--file", path], stdout=subprocess.DEVNULL, check=True)[
                1
            ]
        )
    yield Row("a record of 10,000 moves, and of 100,000", "{:.2f} s, {:.2f} s".format(*records))
    yield Row("a file of 10,000 small positions, and of 100,000", "{:.1f} s, {:.1f} s".format(*files))

    slowest = 0.0
    for arguments in (["review"], ["solve", "--file"], ["new", "--board"]):
        command = [*COMMAND, *arguments, "/dev/stdin"]
        with subprocess.Popen(["sh", "-c", "yes | tr -d '\\n'"], stdout=subprocess.PIPE) as endless:
            done, seconds = timed(
                subprocess.run,
                command,
                stdin=endless.stdout,
                capture_output=True,
                preexec_fn=partial(cap_memory, 1024 * MIB),
            )
        assert done.returncode == 2 and b"longer than the limit" in done.stderr, done.stderr
        slowest = max(slowest, seconds)
    yield Row("slowest refusal of an endless file, in 1 GiB of address space", f"{slowest:.1f} s")


MEMORY_KINDS = {
    "exact values": (Position.new("classic", marbles=12, seed=1, placed=True), {}),
    "a sliding proof": (Position.new("classic", marbles=8, seed=2, placed=True), {"plies": False}),
    "a placement proof": (Position.new("classic", marbles=4, seed=1), {}),
    "three players": (Position.new("classic", players=3, seed=1, rules="round-lock"), {"all_moves": True}),
    "four players": (Position.new("classic", players=4, seed=1, rules="round-lock"), {"all_moves": True}),
}
MEMORY_LIMITS = (64, 256, 1024)


def growth_within(kind: str, memory: int, threads: int) -> tuple[int, str]:
    """The growth of a process whose compiled code is loaded, and the outcome."""
    position, options = MEMORY_KINDS[kind]
    solve(position, memory=16 * MIB, seconds=1, **options)
    found = []
    grown = growth(
        lambda: found.append(solve(position, memory=memory, threads=threads, seconds=4, **options))
    )
    return grown, found[0].outcome


def _growths() -> Iterator[Row]:
    for kind in MEMORY_KINDS:
        runs = {
            (limit, threads): in_fresh_process(growth_within, kind, limit * MIB, threads)
            for limit, threads in product(MEMORY_LIMITS, (1, 32))
        }
        shares = [
            max(runs[limit, threads][0] for threads in (1, 32)) / (limit * MIB) for limit in MEMORY_LIMITS
        ]
        solved = sum(outcome != "unknown" for _, outcome in runs.values())
        value = f"{', '.join(f'{share:.2f}' for share in shares)}; {solved} of {len(runs)} solved in 4 s"
        measure = f"{kind}: growth over a limit of {MEMORY_LIMITS} MiB, the worse of 1 and 32 threads"
        yield Row(measure, value, "at most 1.1", max(shares) <= 1.1)


def limits() -> Iterator[Row]:
    """How closely memory limits, budgets and Ctrl-C are kept, and how the cost of input grows."""
    yield from _growths()
    yield from _overshoots()
    words, seconds, peak = in_fresh_process(solve_crowded)
    yield Row("a full 8×8 board, 32 marbles each", f"{words}; {seconds:.1f} s, {peak / MIB:,.0f} MiB")
    yield _interrupts()
    with tempfile.TemporaryDirectory() as folder:
        yield from _inputs(Path(folder))


RUNS = 9
WARM_TARGET, FIRST_TARGET = 2.5, 4.0
COMMANDS = (["solve"], ["best", "--nodes", "200"], ["show"])


def _startup_positions() -> Iterator[tuple[str, Position]]:
    for players in (2, 3):
        yield f"{players} players, sliding", Position.new(players=players, seed=FRESH_SEED, placed=True)
        yield f"{players} players, empty board", Position.new(players=players, seed=FRESH_SEED)


def _seconds(command: list[str | Path], folder: Path) -> float:
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    return timed(subprocess.run, command, cwd=folder, env=variables, check=True, capture_output=True)[1]


def _readme_command(folder: Path) -> float:
    subprocess.run(["git", "clone", "-q", ROOT, folder], check=True)
    command = re.search(r"^python3 .*", (folder / "README.md").read_text(), re.MULTILINE)[0]
    return _seconds(["sh", "-c", command], folder)


def _ratio(measure: str, ours: float, theirs: float, most: float) -> Row:
    value = f"{ours / theirs:.2f} ({ours:.2f} s against {theirs:.2f} s)"
    return Row(measure, value, f"at most {most:g}", ours <= most * theirs)


def startup() -> Iterator[Row]:
    """How long a whole process takes, in a fresh install of the last commit."""
    with tempfile.TemporaryDirectory() as name:
        folder, programs = Path(name, "ours"), Path(name, "ours", ".venv", "bin")
        yield Row("the README's first command", f"{_readme_command(folder):.0f} s")
        baseline = [programs / "python", "-c", "import numpy, click"]
        for kind, position in _startup_positions():
            for verb, *options in COMMANDS:
                shutil.rmtree(folder / "cache", ignore_errors=True)
                command = [programs / "stayalive", verb, str(position), *options]
                pairs = [(_seconds(command, folder), _seconds(baseline, folder)) for _ in range(RUNS)]
                ours, theirs = map(statistics.median, zip(*pairs, strict=True))
                yield _ratio(f"{verb}, {kind}", ours, theirs, WARM_TARGET)
                yield _ratio("  its first run, with an empty cache", pairs[0][0], theirs, FIRST_TARGET)
                assert not (folder / "cache").exists(), "the install lacked some compiled code"
