"""Tunes constants and fits weights, and prints them: python -m benchmarks.tune --help"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import Any

import click
import numpy as np

from stayalive_solver import Game, Position, solve
from stayalive_solver.engines.chances import SHARPNESS
from stayalive_solver.engines.evaluation import LOGIT, features
from stayalive_solver.engines.fallible_play import seat_features
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.native.compiler import njit
from stayalive_solver.rules.dangers import dangers
from stayalive_solver.rules.rules import State, marbles_of
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.solver import blind
from stayalive_solver.tablebase.arena import Tablebase
from stayalive_solver.tablebase.builder import Builder
from stayalive_solver.tablebase.entries import DRAW
from stayalive_solver.tablebase.format import probe
from stayalive_solver.tablebase.lookup import solve_by_tables

from . import search_weights
from .blind import forecasts_over, total_points
from .engines import FalliblePlayer, forecast, league_match
from .harness import ROOT, TUNING_SEED, in_fresh_process, mid_game


@click.group()
def main() -> None:
    """Tune the solver's constants, on seeds that no benchmark uses."""


def cost_of(workload: str) -> float:
    """Seconds, or for `league` and `blind` the share of the points that `auto` misses."""
    seeds = range(TUNING_SEED, TUNING_SEED + 60)
    if workload == "blind":
        return 1 - total_points(5, 2, True, 0.05, range(TUNING_SEED, TUNING_SEED + 400, 2)) / 400
    if workload == "fullsize":
        boards = ("classic", "random-7x7")
        return sum(solve(Position.new(boards[seed % 2], seed=seed)).seconds for seed in seeds[:24])
    if workload == "league":
        scores = [league_match(rival, 3, 0.01, 60, TUNING_SEED).scores[0] for rival in ("mcts", "greedy")]
        return 1 - sum(score.points for score in scores) / sum(score.games for score in scores)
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
    "workload", type=click.Choice(["plies", "outcomes", "starts", "fullsize", "verdicts", "league", "blind"])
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


GAMES = 1500


@njit
def _seat_features(layout: Any, words: Any) -> Any:
    state = State(*words)
    return [seat_features(layout, state, dangers(layout, state), seat) for seat in range(4)]


def _game_examples(game: Game, points: list[float]) -> list[tuple[int, Any, Any]]:
    """For every other slide: how many are in, and the features and the final points of each of those."""
    rows = []
    for at in (at for at in game.positions[::2] if len(at.alive) > 2 and not at.is_placing):
        features = _seat_features(layout_of(at), state_of(at)[:])
        rows.append(
            (
                len(at.alive),
                [features[each - 1] for each in at.alive],
                [points[each - 1] for each in at.alive],
            )
        )
    return rows


def _fit_softmax(inputs: Any, points: Any) -> Any:
    """A softmax over the players, by Newton's method."""
    weights, ridge = np.zeros(inputs.shape[2]), np.eye(inputs.shape[2])
    for _ in range(15):
        odds = np.exp(inputs @ weights)
        guesses = odds / odds.sum(axis=1, keepdims=True)
        centred = inputs - np.einsum("gp,gpf->gf", guesses, inputs)[:, None]
        curvature = np.einsum("gp,gpf,gph->fh", guesses, centred, centred, optimize=True) + ridge
        weights += np.linalg.solve(curvature, np.einsum("gp,gpf->f", points - guesses, inputs) - weights)
    return weights


def _sharpness() -> float:
    """The power that gives `best_move`'s chances the best Brier score, with the weights in the source."""
    player = FalliblePlayer(TUNING_SEED)
    games = [np.array(list(forecast(seed, player))).T for seed in range(TUNING_SEED, TUNING_SEED + GAMES)]

    def brier(power: float) -> float:
        odds = ((said ** (power / SHARPNESS), came) for said, _, came in games)
        return sum(((each / each.sum() - came) ** 2).sum() for each, came in odds)

    return min(np.arange(1, 2.5, 0.05), key=brier)


@main.command()
def chances() -> None:
    """Fit the weights of engines/fallible_play.py, and SHARPNESS, to games of fallible play."""
    player, boards = FalliblePlayer(TUNING_SEED), ("travel", "random", "classic")
    seeds = range(TUNING_SEED, TUNING_SEED + GAMES)
    games = [
        player.play_out(Position.new(boards[seed % 3], players=3 + seed % 2, seed=seed)) for seed in seeds
    ]
    rows = [row for game in games for row in _game_examples(*game)]
    fits = (
        _fit_softmax(
            *(
                np.array(column, float)
                for column in zip(*(row[1:] for row in rows if row[0] == players), strict=True)
            )
        )
        for players in (3, 4)
    )
    print(f"WEIGHTS = {tuple(tuple(round(weight * LOGIT) for weight in weights) for weights in fits)}")
    print(f"SHARPNESS = {_sharpness():.2f}")
    print(f"# {len(rows):,} positions")


@main.command()
def blind_chances() -> None:
    """Fit the two constants of solver/blind.py to hidden games of `auto`, by their Brier scores."""
    is_placing, scores, said, came = forecasts_over(range(TUNING_SEED, TUNING_SEED + 300))
    places, values = is_placing == 1, np.arange(0, 1.5, 0.05)

    def brier(leads: Any, rows: Any) -> float:
        return ((1 / (1 + np.exp(-leads)) - came)[rows] ** 2).mean()

    leads = np.array(list(map(blind.log_odds, scores)))
    print(f"_STEEPNESS = {min(values, key=lambda value: brier(leads * (1 + value * leads**2), ~places)):.2f}")
    leads = np.log(said / (1 - said)) / blind._PLACING_SHARPNESS
    print(f"_PLACING_SHARPNESS = {min(values, key=lambda value: brier(leads * value, places)):.2f}")


if __name__ == "__main__":
    main()
