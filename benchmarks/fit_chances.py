"""Fits the weights in `search/fallible.py` to games of fallible play, and prints them.

python -m benchmarks.fit_chances
"""

from typing import Any

import numpy as np
from numba import njit

from stayalive_solver import Board, Position, StayAliveError
from stayalive_solver.game.crossing import layout_of, state_of
from stayalive_solver.kernel.rules import State
from stayalive_solver.runtime.limits import PLY_CAP
from stayalive_solver.search.evaluation import LOGIT, dangers
from stayalive_solver.search.fallible import seat_features

from .fallible import FalliblePlayer
from .harness import TUNING_SEED

GAMES = 6000


@njit
def describe(layout: Any, words: Any) -> Any:
    state = State(*words)
    return [seat_features(layout, state, dangers(layout, state), seat) for seat in range(4)]


def examples(seed: int, player: FalliblePlayer) -> list[tuple[int, Any, Any]]:
    """For each slide of one game: how many are in, and the features and the final points of each of those."""
    board = ("classic", "travel", "travel", "classic", Board.random(rows=6, columns=6, seed=seed))[seed % 5]
    try:
        position = Position.new(board, players=3 + seed % 2, seed=seed)
    except StayAliveError:
        return []
    seen = []
    while len(position.alive) > 2 and len(seen) < PLY_CAP:
        seen.append(position)
        position = position.play(player.blunder_on(position))
    winner = player.forced_winner(position) if len(position.alive) < 3 else None
    sharing, rows = (winner,) if winner else position.alive, []
    for at in (at for at in seen[::3] if not at.is_placing):
        features = describe(layout_of(at), state_of(at)[:])
        points = [(each in sharing) / len(sharing) for each in at.alive]
        rows.append((len(at.alive), [features[each - 1] for each in at.alive], points))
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


def main() -> None:
    player = FalliblePlayer(TUNING_SEED)
    rows = [row for seed in range(TUNING_SEED, TUNING_SEED + GAMES) for row in examples(seed, player)]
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
    print(f"# {len(rows):,} positions")


if __name__ == "__main__":
    main()
