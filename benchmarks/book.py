"""Proves and verifies the book's move for a random 1,000 starts, and for every start that is no win."""

import math
import random
import tempfile
from collections import Counter
from collections.abc import Iterator

from stayalive_solver import Board, Position, Solver, best_move, verify
from stayalive_solver.game.setup import count_settings, setting_numbered

from .harness import FRESH_SEED, Row, agree

SAMPLE, PART = 1000, 100


def _verified(label: str, starts: list[Position]) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        solver = Solver(store=f"{folder}/part.db")
        for start in starts:
            found = best_move(start)
            winner = solver.solve(start.play(found.move), seconds=math.inf).winner
            agree((found.method, found.outcome), ("book", {1: "win", None: "draw", 2: "loss"}[winner]), start)
            if winner != 1:
                agree(found.outcome, solver.solve(start, seconds=math.inf).outcome, start)
        del solver
        result = verify(f"{folder}/part.db")
    counts = ", ".join(
        f"{number} {name}" for name, number in Counter(root.status for root in result.roots).items()
    )
    return Row(
        label,
        f"{counts}; {result.claims:,} claims, {result.leaves:,} leaves",
        "checked",
        result.status == "checked",
    )


def run(long: bool) -> Iterator[Row]:
    board, solver = Board.named("travel"), Solver()
    starts = [
        Position.new(notches=setting_numbered(board, number)) for number in range(count_settings(board))
    ]
    exceptions = [start for start in starts if solver.best_move(start).outcome != "win"]
    yield _verified(f"the {len(exceptions)} starts that are no win", exceptions)
    sample = random.Random(FRESH_SEED).sample(starts, SAMPLE)
    for first in range(0, SAMPLE, PART):
        yield _verified(f"starts {first + 1} to {first + PART} of the sample", sample[first : first + PART])
