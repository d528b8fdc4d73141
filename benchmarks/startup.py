"""How long a whole process takes, with the compile cache cold and warm."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .harness import Row, speed_up, timed
from .release import in_release

RUNS = 15
TRIVIAL = (
    "from numba import njit\n\n@njit(cache=True)\ndef double(x):\n    return 2 * x\n\nprint(double(21))\n"
)


def compile_all() -> list[float]:
    """With an empty cache: the seconds to the first solve, and to the end of a small job for every method."""
    import os
    import tempfile
    import time

    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"], started = folder, time.perf_counter()
        from stayalive_solver import Position, best_move, perft, solve

        solve(".11/..2/2.. 132/211 1")
        first, placed = time.perf_counter() - started, Position.new(seed=1, placed=True)
        solve(placed)
        solve(placed, plies=False)
        solve(Position.new(marbles=3, seed=1))
        solve(Position.new("mini", players=3, marbles=1, seed=1, placed=True))
        for position in (placed, Position.new(players=3, seed=1, placed=True)):
            for engine in ("auto", "alphabeta", "mcts"):
                best_move(position, engine=engine, nodes=2000)
        perft(placed, 3)
        return [first, time.perf_counter() - started]


def run(long: bool) -> Iterator[Row]:
    # Not through `in_fresh_process`, whose imports would open the cache first.
    ours, theirs = (in_release(compile_all, version=version) for version in (None, "0.1.0"))
    yield speed_up("compiling the first solve, beside 0.1.0", ours[0], theirs[0], 2)
    yield speed_up("compiling every method, beside 0.1.0", ours[1], theirs[1], 2)
    with tempfile.TemporaryDirectory() as folder:
        script, env = Path(folder) / "trivial.py", os.environ | {"NUMBA_CACHE_DIR": folder}
        script.write_text(TRIVIAL)

        def seconds(*arguments: str) -> float:
            return timed(
                subprocess.run, [sys.executable, *arguments], env=env, check=True, capture_output=True
            )[1]

        solve = ("-m", "stayalive_solver", "solve", ".11/..2/2.. 132/211 1")
        seconds(*solve), seconds(str(script))
        pairs = [(seconds(*solve), seconds(str(script))) for _ in range(RUNS)]
        helping = statistics.median(seconds("-m", "stayalive_solver", "--help") for _ in range(RUNS))
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    value = f"{ours / theirs:.2f} ({ours:.2f} s against {theirs:.2f} s)"
    yield Row("warm solve over a trivial cached Numba script", value, "at most 1.5", ours <= 1.5 * theirs)
    yield Row("--help", f"{helping:.2f} s")
