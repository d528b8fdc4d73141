"""The players that the engines are measured against: simple ones, and any other version of this package."""

import json
import os
import random
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from stayalive_solver import BlindGame, Move, Position
from stayalive_solver.game.blind import entry_of

from .harness import ROOT, cap_memory

RELEASES = {"0.2.1": "60f4ddd", "0.4.0": "42f3340"}


def one_ply(game: Position | BlindGame, generator: random.Random) -> Move:
    """It takes the best expected drops: the others' marbles, less its own. It places at random."""
    marbles = game.marbles

    def gain(move: Move) -> tuple[float, float]:
        risks = game.risks(move).items()
        return sum(-risk if marbles[cell] == game.turn else risk for cell, risk in risks), generator.random()

    return max(game.legal_moves(), key=gain)


@cache
def source_of(release: str) -> Path:
    """A release's source, from this clone's history."""
    folder = Path(tempfile.gettempdir(), f"stayalive-{release}")
    if not (folder / "src").exists():
        archive = subprocess.check_output(["git", "archive", RELEASES[release], "src"], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files, tempfile.TemporaryDirectory() as draft:
            files.extractall(draft, filter="data")
            folder.mkdir(exist_ok=True)
            Path(draft, "src").rename(folder / "src")
    return folder / "src"


_SERVE = """
import json, sys
import stayalive_solver as package
exec(sys.argv[1])
solver, game, played = package.Solver(threads=1), None, []
for line in sys.stdin:
    start, steps, options = json.loads(line)
    if steps is None:
        game, played = package.Position.parse(start), []
    else:
        if [start, *steps][: len(played)] != played or not played:
            game, played = package.BlindGame.parse(start), [start]
        for step in steps[len(played) - 1 :]:
            game, played = game.play(step), [*played, step]
    print(solver.best_move(game, **options).move, flush=True)
"""


class OtherVersion:
    """An engine in a process of its own, from other `source`, or after a `change` has been run there."""

    def __init__(self, source: Path = ROOT / "src", change: str = "", **options: Any) -> None:
        self.__name__, self._options, self._generator = "the other version", options, random.Random(0)
        self._process = subprocess.Popen(
            [sys.executable, "-c", _SERVE, change],
            env=os.environ | {"PYTHONPATH": str(source)},
            cwd=source,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, game: Position | BlindGame) -> str:
        start, steps = str(game), None
        if isinstance(game, BlindGame):
            start, _, moves = entry_of(game).text.partition(" moves ")
            steps = moves.split()
        options = self._options | {"seed": self._generator.getrandbits(31)}
        print(json.dumps([start, steps, options]), file=self._process.stdin, flush=True)
        return self._process.stdout.readline().strip()


_SOLVE = """
import json, sys
from stayalive_solver import Position, solve
texts, options = json.load(sys.stdin)
for warming in (Position.new(seed=1), Position.new(seed=1, placed=True)):
    solve(warming), solve(warming, seconds=1e-3)
solutions = [solve(text, **options) for text in texts]
json.dump([(str(each.outcome), each.seconds) for each in solutions], sys.stdout)
"""


class Solved(NamedTuple):
    outcome: str
    seconds: float


def solved_by(source: Path, positions: list[Position], **options: Any) -> list[Solved]:
    """What `solve` gives in a process of its own, from this source."""
    answer = subprocess.check_output(
        [sys.executable, "-c", _SOLVE],
        input=json.dumps([list(map(str, positions)), options]),
        env=os.environ | {"PYTHONPATH": str(source)},
        cwd=source,
        text=True,
        preexec_fn=cap_memory,
    )
    return list(map(Solved._make, json.loads(answer)))
