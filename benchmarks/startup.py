"""How long a whole process takes, with the compile cache cold and warm."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .harness import Row, timed

RUNS = 15
TRIVIAL = (
    "from numba import njit\n\n@njit(cache=True)\ndef double(x):\n    return 2 * x\n\nprint(double(21))\n"
)


def run(long: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        script, env = Path(folder) / "trivial.py", os.environ | {"NUMBA_CACHE_DIR": folder}
        script.write_text(TRIVIAL)

        def seconds(*arguments: str) -> float:
            return timed(
                subprocess.run, [sys.executable, *arguments], env=env, check=True, capture_output=True
            )[1]

        solve = ("-m", "stayalive_solver", "solve", ".11/..2/2.. 132/211 1")
        cold, _ = seconds(*solve), seconds(str(script))
        pairs = [(seconds(*solve), seconds(str(script))) for _ in range(RUNS)]
        helping = statistics.median(seconds("-m", "stayalive_solver", "--help") for _ in range(RUNS))
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    yield Row("first solve, compiling", f"{cold:.1f} s", "under 20 s", cold < 20)
    value = f"{ours / theirs:.2f} ({ours:.2f} s against {theirs:.2f} s)"
    yield Row("warm solve over a trivial cached Numba script", value, "at most 1.5", ours <= 1.5 * theirs)
    yield Row("--help", f"{helping:.2f} s")
