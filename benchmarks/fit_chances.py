"""Fits the weights in `search/fallible.py`, and SHARPNESS, to games of fallible play, and prints them.

python -m benchmarks.fit_chances
"""

from typing import Any

import numpy as np

from stayalive_solver import Game, Position
from stayalive_solver.engines.chances import Rollouts
from stayalive_solver.engines.evaluation import LOGIT, dangers
from stayalive_solver.engines.rollouts import seat_features
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.kernel.compiler import njit
from stayalive_solver.kernel.rules import State
from stayalive_solver.runtime.control import Control

from .fallible import FalliblePlayer
from .harness import TUNING_SEED

GAMES = 1500


@njit
def describe(layout: Any, words: Any) -> Any:
    state = State(*words)
    return [seat_features(layout, state, dangers(layout, state), seat) for seat in range(4)]


def examples(game: Game, points: list[float]) -> list[tuple[int, Any, Any]]:
    """For every other slide: how many are in, and the features and the final points of each of those."""
    rows = []
    for at in (at for at in game.positions[::2] if len(at.alive) > 2 and not at.is_placing):
        features = describe(layout_of(at), state_of(at)[:])
        rows.append(
            (
                len(at.alive),
                [features[each - 1] for each in at.alive],
                [points[each - 1] for each in at.alive],
            )
        )
    return rows


def fit(inputs: Any, points: Any) -> Any:
    """A softmax over the players, by Newton's method."""
    weights, ridge = np.zeros(inputs.shape[2]), np.eye(inputs.shape[2])
    for _ in range(15):
        odds = np.exp(inputs @ weights)
        guesses = odds / odds.sum(axis=1, keepdims=True)
        centred = inputs - np.einsum("gp,gpf->gf", guesses, inputs)[:, None]
        curvature = np.einsum("gp,gpf,gph->fh", guesses, centred, centred, optimize=True) + ridge
        weights += np.linalg.solve(curvature, np.einsum("gp,gpf->f", points - guesses, inputs) - weights)
    return weights


def sharpness(games: list[tuple[Game, list[float]]]) -> float:
    """The power that gives sample games the best Brier score, with the weights that are in the source."""
    said, came = [], []
    for seed, (game, points) in enumerate(games):
        for at in game.positions[:-1][seed % 8 :: 8]:
            tally = Rollouts(layout_of(at), {0: state_of(at)}, Control(), seed)
            tally.play([0], 48)
            said.append([*tally.points(0), 0][:4])
            came.append([*points, 0][:4])

    def brier(power: float) -> float:
        odds = np.array(said) ** power
        return np.mean((odds / odds.sum(axis=1, keepdims=True) - came) ** 2)

    return min(np.arange(1, 2, 0.05), key=brier)


def main() -> None:
    player, boards = FalliblePlayer(TUNING_SEED), ("travel", "travel", "classic")
    seeds = range(TUNING_SEED, TUNING_SEED + GAMES)
    games = [
        player.play_out(Position.new(boards[seed % 3], players=3 + seed % 2, seed=seed)) for seed in seeds
    ]
    rows = [row for game in games for row in examples(*game)]
    fits = (
        fit(
            *(
                np.array(column, float)
                for column in zip(*(row[1:] for row in rows if row[0] == players), strict=True)
            )
        )
        for players in (3, 4)
    )
    print(f"WEIGHTS = {tuple(tuple(round(weight * LOGIT) for weight in weights) for weights in fits)}")
    print(f"SHARPNESS = {sharpness(games):.2f}")
    print(f"# {len(rows):,} positions")


if __name__ == "__main__":
    main()
