"""Builds the baselines that are written in C, and drives `baseline.c`."""

import atexit
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from stayalive_solver import Position


@cache
def binary(name: str = "baseline") -> str:
    folder = tempfile.mkdtemp(prefix="stayalive-baseline-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    source, built = Path(__file__).with_name(f"{name}.c"), Path(folder) / name
    subprocess.run(
        [os.environ.get("CC", "gcc"), "-O3", "-march=native", "-w", "-o", built, source], check=True
    )
    return str(built)


def start() -> "subprocess.Popen[str]":
    return subprocess.Popen([binary()], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def question(position: Position) -> str:
    """For a fresh placement: player 1 is to move, and nothing is locked."""
    return f"{describe(position)} 1 -1 0 -1 0"


def describe(position: Position) -> str:
    """The board, the grid and the notches."""
    board, marbles = position.board, position.marbles
    cells = ((row + 1, column + 1) for row in range(board.height) for column in range(board.width))
    grid = "".join(str(marbles.get(cell, 0)) for cell in cells)
    notches = "".join(str(notch - 1) for layer in position.notches for notch in layer)
    return f"{board.height} {board.width} {' '.join(board.rows + board.columns)} {grid} {notches}"


def ask(process: "subprocess.Popen[str]", line: str) -> dict[str, int]:
    """Each move's plies: positive for a win, negative for a loss, and 0 for a draw."""
    assert process.stdin and process.stdout
    print(line, file=process.stdin, flush=True)
    pairs = (word.split(":") for word in process.stdout.readline().split()[5:])
    return {move: int(plies) for move, plies in pairs}
