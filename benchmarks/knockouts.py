"""Three and four players beside `knockout.c`, on the positions that it proves open."""

import subprocess
from collections.abc import Iterator
from itertools import product

from stayalive_solver import Position, solve

from . import c_baseline
from .harness import TUNING_SEED, Row, agree, fresh_seeds, mid_game, speed_up, timed

SAMPLE, NODES_A_PLAYER = 25, 2_000_000


def _question(position: Position) -> str:
    def number(slider: str | None) -> int:
        return -1 if slider is None else int(slider[1]) - 1 + position.board.height * (slider[0] == "c")

    seats = (
        f"{number(last)} {int((last or '').endswith('*'))} {held}"
        for last, held in zip(position.last, position.hand, strict=True)
    )
    locked = number(next(iter(position.locked), None))
    return f"{c_baseline.describe(position)} {position.turn} {position.players} {locked} {' '.join(seats)}\n"


def _baseline(positions: list[Position]) -> dict[Position, float]:
    """The seconds of each that it proves, by its own clock."""
    command = [c_baseline.binary("knockout"), str(NODES_A_PLAYER)]
    lines = subprocess.check_output(command, input="".join(map(_question, positions)), text=True).splitlines()
    answers = zip(positions, map(str.split, lines), strict=True)
    return {position: float(seconds) for position, (_, seconds, *stopped) in answers if "0" not in stopped}


def run(long: bool) -> Iterator[Row]:
    for seed in range(TUNING_SEED, TUNING_SEED + 40):
        solve(mid_game("travel", 3, seed))
    totals = [0.0, 0.0]
    for board, players in product(("travel", "classic"), (3, 4)):
        placed = [
            Position.new(board, players=players, seed=seed, placed=True) for seed in fresh_seeds(SAMPLE)
        ]
        proved = _baseline(placed + [mid_game(board, players, seed) for seed in fresh_seeds(SAMPLE)])
        ours, theirs = 0.0, sum(proved.values())
        for position in proved:
            solution, seconds = timed(solve, position, threads=1)
            agree(solution.outcome, "open", position)
            ours += seconds
        totals = [totals[0] + ours, totals[1] + theirs]
        yield Row(
            f"{board}, {players} players: the {len(proved)} of {2 * SAMPLE} that it proves",
            speed_up("", ours, theirs, 3).value,
        )
    yield speed_up("all of them, one thread", *totals, 3)
