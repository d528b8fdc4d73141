"""How long a whole process takes, in a fresh install of the last commit."""

import os
import re
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from stayalive_solver import Position

from .harness import FRESH_SEED, ROOT, Row, timed
from .release import COMMITS

RUNS = 9
WARM_TARGET, FIRST_TARGET, INSTALL_TARGET = 2.5, 4.0, 2.0
COMMANDS = (["solve"], ["best", "--nodes", "200"], ["show"])


def positions() -> Iterator[tuple[str, Position]]:
    for players in (2, 3):
        yield f"{players} players, sliding", Position.new(players=players, seed=FRESH_SEED, placed=True)
        yield f"{players} players, empty board", Position.new(players=players, seed=FRESH_SEED)


def _seconds(command: list[str | Path], folder: Path) -> float:
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    return timed(subprocess.run, command, cwd=folder, env=variables, check=True, capture_output=True)[1]


def _readme_command(commit: str, folder: Path) -> float:
    subprocess.run(["git", "clone", "-q", ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "-q", commit], cwd=folder, check=True)
    command = re.search(r"^python3 .*", (folder / "README.md").read_text(), re.MULTILINE)[0]
    return _seconds(["sh", "-c", command], folder)


def _ratio(measure: str, ours: float, theirs: float, most: float) -> Row:
    value = f"{ours / theirs:.2f} ({ours:.2f} s against {theirs:.2f} s)"
    return Row(measure, value, f"at most {most:g}", ours <= most * theirs)


def run(long: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder, programs = Path(name, "ours"), Path(name, "ours", ".venv", "bin")
        before, now = _readme_command(COMMITS["0.2.1"], Path(name, "before")), _readme_command("HEAD", folder)
        yield _ratio("the README's first command, over release 0.2.1's", now, before, INSTALL_TARGET)
        baseline = [programs / "python", "-c", "import numpy, click"]
        for kind, position in positions():
            for verb, *options in COMMANDS:
                shutil.rmtree(folder / "cache", ignore_errors=True)
                command = [programs / "stayalive", verb, str(position), *options]
                pairs = [(_seconds(command, folder), _seconds(baseline, folder)) for _ in range(RUNS)]
                ours, theirs = map(statistics.median, zip(*pairs, strict=True))
                yield _ratio(f"{verb}, {kind}", ours, theirs, WARM_TARGET)
                yield _ratio("  its first run, with an empty cache", pairs[0][0], theirs, FIRST_TARGET)
                assert not (folder / "cache").exists(), "the install lacked some compiled code"
