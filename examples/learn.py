"""Labels positions, trains a small network on them, and grades it alone and inside MCTS.

It needs matplotlib for the plot. docs/learning.md explains each step.
"""

import time
from collections.abc import Callable
from pathlib import Path

import click
import matplotlib.figure
import numpy as np

from stayalive_solver import Batch, Grade, Labels, Move, Position, Solver, grade, solve_batch

HIDDEN = 256
ROWS_A_STEP = 256
RATE, DECAY = 2e-3, 1e-4


def random_games(games: int, marbles: int, seed: int) -> list[list[Position]]:
    """The unfinished positions of each game, from a random placing on."""
    batch = Batch.new("travel", size=games, marbles=marbles, placed=True, seed=seed)
    generator = np.random.default_rng(seed)
    seen, rows = [[] for _ in range(games)], np.arange(games)
    while len(batch):
        for row, position in zip(rows, batch, strict=True):
            seen[row].append(position)
        batch = batch.play(batch.random_actions(generator.integers(2**62)))
        batch, rows = batch[batch.winner == 0], rows[batch.winner == 0]
    return seen


def softmax(scores: np.ndarray, legal: np.ndarray) -> np.ndarray:
    scores = np.where(legal, scores, -np.inf)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def inputs_of(batch: Batch) -> np.ndarray:
    return batch.observe().reshape(len(batch), -1)


class Network:
    """Two hidden layers. It gives a score for each action, and last the log-odds that the mover wins."""

    def __init__(self, inputs: int, actions: int, generator: np.random.Generator) -> None:
        sizes = [(inputs, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, actions + 1)]
        self.weights = [generator.normal(0, size[0] ** -0.5, size).astype(np.float32) for size in sizes]
        self.moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in self.weights]

    def layers(self, inputs: np.ndarray) -> list[np.ndarray]:
        layers = [inputs]
        for weights in self.weights[:-1]:
            layers.append(np.maximum(layers[-1] @ weights, 0))
        return [*layers, layers[-1] @ self.weights[-1]]

    def scores(self, batch: Batch) -> np.ndarray:
        """A policy on batches, for `grade`."""
        return self.layers(inputs_of(batch))[-1][:, :-1]

    def evaluate(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Priors and chances, for MCTS. The chances go in the players' order."""
        outputs = self.layers(inputs_of(batch))[-1]
        movers = (1 + np.tanh(outputs[:, -1] / 2)) / 2
        firsts = np.where(batch.turn == 1, movers, 1 - movers)
        return softmax(outputs[:, :-1], batch.legal), np.stack([firsts, 1 - firsts], axis=1)

    def learn(self, inputs: np.ndarray, legal: np.ndarray, targets: np.ndarray, rate: float) -> None:
        """One step of Adam on the two cross-entropies."""
        *layers, outputs = self.layers(inputs)
        guesses = np.column_stack([softmax(outputs[:, :-1], legal), (1 + np.tanh(outputs[:, -1] / 2)) / 2])
        slope = (guesses - targets) / len(inputs)
        for layer, weights, (mean, square) in reversed(
            list(zip(layers, self.weights, self.moments, strict=True))
        ):
            gradient, slope = layer.T @ slope + DECAY * weights, (slope @ weights.T) * (layer > 0)
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weights -= rate * mean / (np.sqrt(square) + 1e-8)


def targets_of(labels: Labels) -> np.ndarray:
    """The moves that keep the value, and the quick wins most, or the network would go round in circles."""
    keeps = labels.batch.legal & (labels.action_outcome == labels.outcome[:, None])
    moves = softmax(-labels.outcome[:, None] * labels.action_plies / 2, keeps)
    return np.column_stack([moves, (1 + labels.outcome) / 2]).astype(np.float32)


def plot(grades: list[Grade], searched: Grade, path: Path) -> None:
    figure = matplotlib.figure.Figure(figsize=(8, 3.2), layout="constrained")
    titles = {"error": "Critical moves that throw value away", "conversion": "Won positions converted"}
    for axes, (name, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        low, high = 100 * np.array([getattr(each, f"{name}_interval") for each in grades]).T
        axes.fill_between(range(len(grades)), low, high, alpha=0.2)
        axes.plot(
            [100 * getattr(each, f"{name}_rate") for each in grades], marker=".", label="the network alone"
        )
        axes.axhline(
            100 * getattr(searched, f"{name}_rate"),
            color="C1",
            linestyle="--",
            label="the last one, inside MCTS",
        )
        axes.set(title=title, xlabel="passes over the labels", ylabel="%", ylim=(0, 100))
        axes.locator_params(axis="x", integer=True)
    figure.axes[0].legend()
    figure.savefig(path)


def inside_mcts(network: Network, nodes: int) -> Callable[[Position], Move]:
    solver = Solver()
    return lambda position: (
        solver.best_move(position, engine="mcts", nodes=nodes, evaluate=network.evaluate).move
    )


@click.command(context_settings={"show_default": True})
@click.option("--marbles", default=4, help="For each player.")
@click.option("--games", default=4000, help="Random games to learn from.")
@click.option("--tests", default=300, help="Positions to be graded on, each from a game of its own.")
@click.option("--epochs", default=6, help="Passes over the labels.")
@click.option("--nodes", default=100, help="Simulations for a move of MCTS.")
@click.option("--out", default=Path("build"), type=Path, help="The folder for the curve.")
def main(marbles: int, games: int, tests: int, epochs: int, nodes: int, out: Path) -> None:
    """Train and grade a small network on the travel board."""
    started, generator = time.perf_counter(), np.random.default_rng(1)
    labels = solve_batch([position for game in random_games(games, marbles, seed=1) for position in game])
    print(f"labelled {labels.proved.sum():,} positions in {labels.seconds:.0f} s")
    exam = Batch.of(game[generator.integers(len(game))] for game in random_games(tests, marbles, seed=2))

    inputs, legal, targets = inputs_of(labels.batch), labels.batch.legal, targets_of(labels)
    network, grades = Network(inputs.shape[1], legal.shape[1], generator), []
    for epoch in range(epochs + 1):
        order = generator.permutation(np.flatnonzero(labels.proved)) if epoch else []
        for first in range(0, len(order), ROWS_A_STEP):
            rows = order[first : first + ROWS_A_STEP]
            network.learn(inputs[rows], legal[rows], targets[rows], RATE * (1 - (epoch - 1) / epochs))
        grades.append(grade(network.scores, exam, batched=True))
        print(f"pass {epoch}: {grades[-1].describe()}")

    searched = grade(inside_mcts(network, nodes), exam)
    print(f"inside MCTS: {searched.describe()}")
    out.mkdir(parents=True, exist_ok=True)
    rows = [(epoch, each.error_rate, each.conversion_rate) for epoch, each in enumerate(grades)]
    np.savetxt(out / "curve.csv", rows, "%.4g", ",", header="pass,errors,converted", comments="")
    plot(grades, searched, out / "curve.svg")
    print(f"wrote {out / 'curve.svg'}, after {time.perf_counter() - started:.0f} s in all")


if __name__ == "__main__":
    main()
