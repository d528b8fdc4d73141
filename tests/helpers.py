"""Positions and process helpers that many tests share."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from benchmarks.people import grid_of, turned
from stayalive_solver import Board, Game, Position, solve

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "stayalive_solver"]
PATIENCE = 240
"""Only a hang takes this many seconds, even while compiling."""

SMALL = ".11/..2/2.. 132/211 1"
FULL_SIZE = "...1.../....2../...1.../......./2..1.../121..../...2.2. 2123113/3131122 1"
TOO_LARGE = Position.new("classic", marbles=12, seed=1, placed=True)
HARD_START = "......./......./......./......./......./......./....... 2123131/3121222 1 -,- 5,5"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or resource limits")


def cases(suite):
    return [
        json.loads(line) for line in (ROOT / "tests" / "cases" / f"{suite}.jsonl").read_text().splitlines()
    ]


def crowded():
    """A full 8×8 board with 32 marbles each."""
    rows = Board.random(rows=8, columns=8, seed=1).rows
    board = Board(
        rows, tuple("".join("xo"[row[column] == "x"] for row in rows) + "oo" for column in range(8))
    )
    marbles = {(row, column): 1 + (row + column // 2) % 2 for row in range(1, 9) for column in range(1, 9)}
    return Position.build(board=board, notches=([1] * 8, [1] * 8), marbles=marbles)


def run(*arguments, stdin="", **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
        **options,
    )


def start(*arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], text=True, **pipes | options)


def python(code, *arguments, cwd=ROOT, **variables):
    """What a fresh interpreter prints."""
    command, env = [sys.executable, "-c", code, *map(str, arguments)], os.environ | variables
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, cwd=cwd, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def errors_of(stderr):
    return [line for line in stderr.splitlines() if not line.startswith("Compiling for this machine")]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def no_thread_is_left():
    return not any(thread.name.startswith("stayalive") for thread in threading.enumerate())


def sql(path, statement, *values):
    with closing(sqlite3.connect(path, timeout=PATIENCE)) as database, database:
        return database.execute(statement, values).fetchall()


def rows_in(path, table="claims"):
    try:
        return sql(path, f"SELECT count(*) FROM {table}")[0][0] if path.exists() else 0
    except sqlite3.OperationalError:
        return 0


def signed_plies(value):
    return {"win": 1, "loss": -1, "draw": 0}[value.outcome] * (value.plies or 0)


def stalled_game():
    """Three players on `travel`, after fifteen slides that dropped nothing and left the game open."""
    game = Game(Position.new(players=3, seed=1, placed=True))
    for _ in range(15):
        quiet = (value.move for value in solve(game.end, all_moves=True).moves if value.outcome == "open")
        game = game.play(next(move for move in quiet if not game.end.drops(move)))
    return game


@contextmanager
def serving(sets, *arguments):
    """A real server on a free port of loopback."""
    with start("serve", "--port", 0, "--no-open", "--sets", sets, *arguments, stderr=None) as process:
        try:
            process.url, process.sets = re.search(r"http://\S+", process.stdout.readline())[0], sets
            yield process
        finally:
            process.terminate()


def confirm_in_the_terminal(toy, *arguments):
    """Answers every look from the toy, with a slip in the second. Returns the last line that is printed."""
    asked = 0
    with start(*arguments) as process:
        print(f"help\n{toy.height}x{toy.width}", file=process.stdin, flush=True)
        while line := process.stdout.readline():
            if found := re.search(r"Set the notches to (\d+)/(\d+)", line):
                grid = grid_of(toy, [list(map(int, layer)) for layer in found.groups()])
                rows = turned(grid, 1, 1) if asked == 1 else grid
                print(*rows, sep="/\n"[asked % 2], file=process.stdin, flush=True)
                asked += 1
            last = line
    return last
