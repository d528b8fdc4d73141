"""Fits the weights in `search/evaluation.py` to exact values, and prints them.

python -m benchmarks.fit_evaluation
"""

import random
from typing import Any

import numpy as np

from stayalive_solver.engines.evaluation import LOGIT, dangers, features
from stayalive_solver.game.board import Board
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.game.position import Position
from stayalive_solver.kernel.compiler import njit
from stayalive_solver.kernel.rules import State, marbles_of
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.tablebase.arena import Tablebase
from stayalive_solver.tablebase.builder import Builder
from stayalive_solver.tablebase.entries import DRAW
from stayalive_solver.tablebase.format import probe
from stayalive_solver.tablebase.probe import solve_by_tables

from .harness import TUNING_SEED

SEEDS = range(TUNING_SEED, TUNING_SEED + 600)
WALKS, LONGEST_WALK = 12, 14


@njit
def describe(layout: Any, tables: Any, words: Any) -> Any:
    state = State(*words)
    danger, mine = dangers(layout, state), marbles_of(state, state.turn)
    return (
        features(layout, danger, mine),
        features(layout, danger, state.occupied ^ mine),
        probe(tables, state),
    )


def examples(seed: int) -> list[list[float]]:
    """Features and the mover's result, along random walks from one placement."""
    generator = random.Random(seed)
    board = ("classic", "travel", "classic", Board.random(rows=6, columns=6, seed=seed))[seed % 4]
    start = Position.new(board, marbles=4, seed=seed, placed=True)
    tablebase, rows = Tablebase(layout_of(start), MemoryBudget(2**31)), []
    solve_by_tables(state_of(start), Builder(tablebase, Control()), threads=1)
    for _ in range(WALKS):
        position = start
        for _ in range(LONGEST_WALK):
            position = position.play(generator.choice(position.legal_moves()))
            if position.is_over:
                break
            mine, theirs, value = describe(tablebase.layout, tablebase.tables, state_of(position)[:])
            rows.append([*mine, *(-feature for feature in theirs), 1, (1 - np.sign(value - DRAW)) / 2])
    return rows


def main() -> None:
    data = np.array([row for seed in SEEDS for row in examples(seed)])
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


if __name__ == "__main__":
    main()
