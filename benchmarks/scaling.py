"""How exact solving grows with the marbles and with the board. It draws build/scaling.svg."""

import statistics
from collections.abc import Iterator
from typing import NamedTuple

from stayalive_solver import Board, Position, solve

from .harness import MIB, ROOT, Row, growth, in_fresh_process

SEEDS = (1, 2, 3, 4, 5)
_COLOURS = ("#0072b2", "#d55e00")


class Point(NamedTuple):
    x: int
    solved: int
    seconds: float  # medians, which are infinite unless most were solved
    memory: float


def _board(name: str | int, seed: int) -> Board:
    return Board.named(name) if isinstance(name, str) else Board.random(rows=name, columns=name, seed=seed)


def measure_one(board: str | int, marbles: int, seed: int) -> tuple[float, float] | None:
    solve(Position.new("mini", marbles=1, seed=0, placed=True))
    position, found = Position.new(_board(board, seed), marbles=marbles, seed=seed, placed=True), []
    grown = growth(lambda: found.append(solve(position)))
    return None if found[0].reason else (found[0].seconds, grown / MIB)


def _point(x: int, board: str | int, marbles: int) -> Point:
    results = [in_fresh_process(measure_one, board, marbles, seed) for seed in SEEDS]
    seconds, memory = zip(*(result or (float("inf"),) * 2 for result in results), strict=True)
    return Point(x, sum(map(bool, results)), statistics.median(seconds), statistics.median(memory))


def run(long: bool) -> Iterator[Row]:
    by_marbles = {
        board: [_point(each, board, each) for each in range(2, 9)] for board in ("travel", "classic")
    }
    by_side = {
        f"{each} marbles each": [_point(side, side, each) for side in range(smallest, 9)]
        for each, smallest in ((2, 3), (5, 4))
    }
    for axis, curves in (("marbles each", by_marbles), ("a side", by_side)):
        for name, points in curves.items():
            for x, solved, seconds, memory in points:
                yield Row(
                    f"{name}, {x} {axis}",
                    f"{solved} of {len(SEEDS)} solved; median {seconds:.3g} s, {memory:,.0f} MiB",
                )
    _plot({"marbles for each player": by_marbles, "side of a random square board": by_side})


def _plot(panels: dict[str, dict[str, list[Point]]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 6), layout="constrained")
    grid = figure.subplots(2, 2, sharex="col", sharey="row")
    for (above, below), (label, curves) in zip(grid.T, panels.items(), strict=True):
        for (name, points), colour, marker in zip(curves.items(), _COLOURS, "os", strict=True):
            xs = [point.x for point in points]
            above.semilogy(xs, [point.seconds for point in points], color=colour, marker=marker, label=name)
            below.semilogy(xs, [max(0.1, point.memory) for point in points], color=colour, marker=marker)
            for point in (point for point in points if point.solved < len(SEEDS)):
                place = point.x, min(point.memory, 3072)
                below.annotate(
                    f"{point.solved} of {len(SEEDS)} fit",
                    place,
                    (-4, 7),
                    textcoords="offset points",
                    color=colour,
                    ha="right",
                )
        below.axhline(3072, color="grey", linestyle="--")
        below.set(xlabel=label, ylim=(0.07, 20_000))
        above.legend(loc="upper left")
    for axes in grid.flat:
        axes.grid(alpha=0.3)
    grid[0, 0].set_ylabel("median seconds")
    grid[1, 0].set_ylabel("median memory, MiB (0.1 or less at the floor)")
    grid[1, 0].annotate(
        "the default limit, 3 GiB", (2, 3072), (0, 4), textcoords="offset points", color="grey"
    )
    (ROOT / "build").mkdir(exist_ok=True)
    figure.savefig(ROOT / "build" / "scaling.svg", metadata={"Date": None, "Creator": None})
