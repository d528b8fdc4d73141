"""Tunes constants and fits weights, and prints them: python -m benchmarks.tune --help"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import click
import numpy as np

from stayalive_solver import Position, match, solve
from stayalive_solver.engines.evaluation import LOGIT, features
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.native.compiler import njit
from stayalive_solver.rules.dangers import dangers
from stayalive_solver.rules.rules import State, marbles_of
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.tablebase.arena import Tablebase
from stayalive_solver.tablebase.builder import Builder
from stayalive_solver.tablebase.entries import DRAW
from stayalive_solver.tablebase.format import probe
from stayalive_solver.tablebase.lookup import solve_by_tables

from . import search_weights
from .blind import PLY_CAP, forecasts_of_game, on_both_cores, share_on, tenths_of
from .engines import league_share
from .harness import ROOT, TUNING_SEED, in_fresh_process, mid_game
from .rivals import OtherVersion


@click.group()
def main() -> None:
    """Tune the solver's constants, on seeds that no benchmark uses."""


def _miss_of_chances(players: int, is_model: bool) -> float:
    """The mean, over the tenths, of the gap between what was said and what came true."""
    work = partial(forecasts_of_game, players, True, is_model)
    found = on_both_cores(work, range(TUNING_SEED, TUNING_SEED + 400))
    said, came = np.array([row for rows, _ in found for row in rows]).T
    tenths = tenths_of(said)
    return float(np.mean([abs((said - came)[tenths == tenth].mean()) for tenth in set(tenths)]))


def cost_of(workload: str) -> float:
    """Seconds, but for three workloads.

    `league` and `blind` give the share of the points that `auto` misses, and `chances` how far they are off.
    """
    seeds = range(TUNING_SEED, TUNING_SEED + 60)
    if workload == "blind":
        work = partial(share_on, 5, 2, "0.4.0", (0.01, 0.01))
        return 1 - float(np.mean(on_both_cores(work, range(TUNING_SEED, TUNING_SEED + 400))))
    if workload == "chances":
        tables = product((2, 3, 4), (True, False))
        return float(np.mean([_miss_of_chances(players, is_model) for players, is_model in tables]))
    if workload == "fullsize":
        boards = ("classic", "random-7x7")
        return sum(solve(Position.new(boards[seed % 2], seed=seed)).seconds for seed in seeds[:24])
    if workload == "league":
        works = (partial(league_share, rival, 3, 0.01) for rival in ("mcts", "alphabeta"))
        return 1 - float(np.mean([on_both_cores(work, seeds) for work in works]))
    kinds = list(product(("travel", "classic", "random"), seeds))
    if workload == "verdicts":
        positions = [mid_game(board, 3 + seed % 2, seed) for board, seed in kinds]
    elif workload == "starts":
        positions = [Position.new(board, seed=seed) for board, seed in kinds if board != "classic"]
    else:
        positions = [Position.new(board, seed=seed, placed=True) for board, seed in kinds]
    return sum(solve(at, plies=workload != "outcomes", threads=1, seconds=10).seconds for at in positions)


@main.command()
@click.argument(
    "workload",
    type=click.Choice(["plies", "outcomes", "starts", "fullsize", "verdicts", "league", "blind", "chances"]),
)
@click.argument("file")
@click.argument("name")
@click.argument("values", nargs=-1, required=True)
def constant(workload: str, file: str, name: str, values: tuple[str, ...]) -> None:
    """Print a workload's cost with each of these values for a constant, in a copy of the source.

    For example: constant plies twoplayer/bounds.py _TABLE_NODES_A_MISS 13 26 52
    """
    for value in values:
        with tempfile.TemporaryDirectory() as folder:
            source = shutil.copytree(ROOT / "src", Path(folder, "src")) / "stayalive_solver" / file
            pattern = rf"(?m)(^{re.escape(name)} = |\b{re.escape(name)}=)-?[\d._]+"
            text, found = re.subn(pattern, rf"\g<1>{value}", source.read_text(), count=1)
            if not found:
                raise click.UsageError(f"{file} sets no number by the name {name}")
            source.write_text(text)
            variables = {"PYTHONPATH": f"{folder}/src"}
            subprocess.run(
                [sys.executable, "-m", "stayalive_solver.native.build"], env=os.environ | variables
            )
            click.echo(f"{name} = {value}: {in_fresh_process(cost_of, workload, env=variables):.3f}")


SEEDS = range(TUNING_SEED, TUNING_SEED + 600)
WALKS, LONGEST_WALK = 12, 14


@njit
def _duel_features(layout: Any, tables: Any, words: Any) -> Any:
    state = State(*words)
    danger, mine = dangers(layout, state), marbles_of(state, state.turn)
    return (
        features(layout, danger, mine),
        features(layout, danger, state.occupied ^ mine),
        probe(tables, state),
    )


def _duel_examples(seed: int) -> list[list[float]]:
    """Features and the mover's result, along random walks from one placement."""
    generator = random.Random(seed)
    board = ("classic", "travel", "random", "random-7x7")[seed % 4]
    start = Position.new(board, marbles=4, seed=seed, placed=True)
    tablebase, rows = Tablebase(layout_of(start), MemoryBudget(2**31)), []
    solve_by_tables(state_of(start), Builder(tablebase, Control()), threads=1)
    for _ in range(WALKS):
        position = start
        for _ in range(LONGEST_WALK):
            position = position.play(generator.choice(position.legal_moves()))
            if position.is_over:
                break
            mine, theirs, value = _duel_features(tablebase.layout, tablebase.tables, state_of(position)[:])
            rows.append([*mine, *(-feature for feature in theirs), 1, (1 - np.sign(value - DRAW)) / 2])
    return rows


@main.command()
def evaluation() -> None:
    """Fit the weights of engines/evaluation.py to exact values."""
    data = np.array([row for seed in SEEDS for row in _duel_examples(seed)])
    inputs, results = data[:, :-1], data[:, -1]
    weights, ridge = np.zeros(inputs.shape[1]), np.eye(inputs.shape[1])
    for _ in range(20):  # Newton's method
        guesses = 1 / (1 + np.exp(-inputs @ weights))
        curvature = (inputs.T * guesses * (1 - guesses)) @ inputs + ridge
        weights += np.linalg.solve(curvature, inputs.T @ (results - guesses) - weights)
    *sides, tempo = (round(weight * LOGIT) for weight in weights)
    on_move, waiting = tuple(sides[: len(sides) // 2]), tuple(sides[len(sides) // 2 :])
    print(f"ON_MOVE = {on_move}\nWAITING = {waiting}\nTEMPO = {tempo}")
    right = ((guesses > 0.5) == results)[results != 0.5]
    print(f"# right on {right.mean():.1%} of {len(right):,} positions")


@main.command("search_weights")
@click.option("--minutes", default=15.0, show_default=True)
def tune_search_weights(minutes: float) -> None:
    """Tune the weights of twoplayer/search_weights.py, starting from those in the source."""
    print("BY_FEATURE = {")
    for feature, weights in search_weights.tuned(60 * minutes).items():
        print(f'    "{feature}": {weights},')
    print("}")


@main.command()
@click.argument("change")
@click.option("--players", default=2, show_default=True)
@click.option("--seconds", type=float, help="The time for each move, in place of nodes.")
@click.option("--nodes", default=1000, show_default=True)
@click.option("--known", is_flag=True, help="Play with the holes known.")
@click.option("--games", default=4000, show_default=True, help="The most to play.")
def trial(change: str, players: int, seconds: float | None, nodes: int, known: bool, games: int) -> None:
    """Decide by the sequential test whether `auto` gains by a CHANGE: Python that runs before it plays.

    For example: trial "from stayalive_solver.engines import learned; learned._DUELS_A_PASS = 0"
    """
    budget = {"seconds": seconds} if seconds else {"nodes": nodes}
    engines = [OtherVersion(change=change, **budget), *["auto"] * (players - 1)]
    options = {"board": "random", "hidden": not known, "seed": TUNING_SEED, "ply_cap": PLY_CAP, "workers": 1}
    result = match(engines, games=games, sprt=(0, 20) if players == 2 else None, **budget, **options)
    click.echo(f"{result}; the test: {result.sprt}")


if __name__ == "__main__":
    main()
