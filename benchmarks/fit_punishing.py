"""Fits the weights in `search/punishing.py`, by playing with them and fitting again, and prints them.

python -m benchmarks.fit_punishing
"""

from typing import Any

import numpy as np

from stayalive_solver import Position
from stayalive_solver.engines.evaluation import LOGIT
from stayalive_solver.engines.punishing import WEIGHTS, hero_features, next_state, prospects
from stayalive_solver.engines.rollouts import fallible_choice
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.kernel.bits import count, random_below
from stayalive_solver.kernel.compiler import njit
from stayalive_solver.kernel.rules import State, play
from stayalive_solver.runtime.limits import PLY_CAP

from .harness import TUNING_SEED

ROUNDS, STARTS, GAMES_A_START = 8, 600, 12
_LOOK_AHEAD = 0.93
"""A position's target is a mean of the values that follow it, which fades by this much a ply."""


@njit
def play_game(layout: Any, words: Any, hero: int, weights: Any, generator: Any, rows: Any) -> int:
    """Fill rows with the features, how many are in, and the target. The hero slips now and then."""
    state, found, plies = State(*words), np.empty(weights.shape[1], np.int64), 0
    while count(state.alive) > 2 and (state.alive >> hero) & 1 and plies < PLY_CAP:
        hero_features(layout, state, hero, found)
        rows[plies, :-2], rows[plies, -2] = found, count(state.alive)
        if random_below(generator, 25):
            state = next_state(layout, state, hero, weights, found, generator)
        else:
            state = play(layout, state, fallible_choice(layout, state, generator))
        rows[plies, -1] = 1 / (
            1 + np.exp(-max(-3000, prospects(layout, state, hero, weights, found)) / LOGIT)
        )
        plies += 1
    for ply in range(plies - 2, -1, -1):
        rows[ply, -1] += _LOOK_AHEAD * (rows[ply + 1, -1] - rows[ply, -1])
    return plies


def fit(inputs: Any, targets: Any) -> Any:
    weights, ridge = np.zeros(inputs.shape[1]), np.eye(inputs.shape[1])
    for _ in range(8):  # Newton's method
        guesses = 1 / (1 + np.exp(-inputs @ weights))
        curvature = (inputs.T * guesses * (1 - guesses)) @ inputs + ridge
        weights += np.linalg.solve(curvature, inputs.T @ (targets - guesses) - weights)
    return weights * LOGIT


def main() -> None:
    weights, generator = np.array(WEIGHTS), np.array([TUNING_SEED << 24])
    starts = [
        Position.new(("travel", "travel", "classic")[seed % 3], players=3 + seed % 2, seed=TUNING_SEED + seed)
        for seed in range(STARTS)
    ]
    rows = np.empty((PLY_CAP, weights.shape[1] + 2))
    for _ in range(ROUNDS):
        games = [
            rows[
                : play_game(
                    layout_of(start), state_of(start)[:], game % start.players, weights, generator, rows
                )
            ].copy()
            for start in starts
            for game in range(GAMES_A_START)
        ]
        data = np.concatenate([game[::2] for game in games])
        fits = [
            fit(part[:, :-2], part[:, -1]) for part in (data[data[:, -2] == players] for players in (3, 4))
        ]
        print(f"# the hero's mean result: {np.mean([game[-1, -1] for game in games]):.3f}", flush=True)
        weights = np.round((weights + np.array(fits)) / 2).astype(np.int64)
    print(f"WEIGHTS = {tuple(map(tuple, weights.tolist()))}")


if __name__ == "__main__":
    main()
