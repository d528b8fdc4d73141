"""Trains a small player of the hidden game by self-play, and tests it against `auto`.

It uses the network of learn.py. docs/learning.md explains each step.
"""

import time

import click
import numpy as np
from learn import Network, inputs_of, softmax

from stayalive_solver import Batch, BlindGame, match

PLIES = 40
ROWS_A_STEP = 1024
RATE = 1e-3
FADING = 0.6
"""A move gets this much less of the credit for each ply between it and a marble's fall."""
MARBLES_PLANE, PLANES_A_PLAYER = 8, 5


def leads_of(planes: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """Player 1's marbles on the grid, less player 2's. The planes have the mover's first."""
    movers, others = (planes[:, MARBLES_PLANE + PLANES_A_PLAYER * place].sum(axis=(1, 2)) for place in (0, 1))
    return np.where(turn == 1, movers - others, others - movers)


def play(network: Network, games: int, generator: np.random.Generator) -> list[np.ndarray]:
    """Every move of some games: its inputs, its legal actions, its action, and what it gained its maker."""
    batch = Batch.new("random", size=games, hidden=True, placed=True, seed=int(generator.integers(2**62)))
    plies = []
    for _ in range(PLIES):
        scores = np.where(
            batch.legal, network.scores(batch) + generator.gumbel(size=batch.legal.shape), -np.inf
        )
        reached = batch.play(actions := scores.argmax(axis=1))
        change = leads_of(reached.observe(), reached.turn) - leads_of(batch.observe(), batch.turn)
        plies.append(
            (
                inputs_of(batch),
                batch.legal,
                actions,
                change,
                np.where(batch.turn == 1, 1, -1),
                batch.winner == 0,
            )
        )
        batch = reached
    inputs, legal, actions, changes, sides, is_going = map(np.array, zip(*plies, strict=True))
    for ply in reversed(range(PLIES - 1)):
        changes[ply] += FADING * changes[ply + 1]
    return [each[is_going] for each in (inputs, legal, actions, changes * sides)]


def learn(network: Network, moves: list[np.ndarray], generator: np.random.Generator) -> None:
    """The policy gradient: each action's target moves towards it, or away from it, by what it gained."""
    order = generator.permutation(len(moves[0]))
    for rows in np.array_split(order, 1 + len(order) // ROWS_A_STEP):
        inputs, legal, actions, gains = (each[rows] for each in moves)
        outputs = network.layers(inputs)[-1]
        policy = softmax(outputs[:, :-1], legal)
        targets = policy + gains[:, None] * (np.eye(legal.shape[1])[actions] - policy)
        unchanged = (1 + np.tanh(outputs[:, -1] / 2)) / 2
        network.learn(inputs, legal, np.column_stack([targets, unchanged]).astype(np.float32), RATE)


@click.command(context_settings={"show_default": True})
@click.option("--rounds", default=60, help="Rounds of self-play and learning.")
@click.option("--games", default=1024, help="Games in each round.")
@click.option("--tests", default=400, help="Games against each rival.")
def main(rounds: int, games: int, tests: int) -> None:
    """Train a player on random sets whose holes it never sees."""
    started, generator = time.perf_counter(), np.random.default_rng(1)
    sample = Batch.new("random", hidden=True, seed=1)
    network = Network(inputs_of(sample).shape[1], sample.actions, generator)

    def trained(game: BlindGame) -> int:
        scores = network.layers(game.to_array(first=game.turn).reshape(1, -1))[-1][0]
        return max(game.legal_actions(), key=scores.__getitem__)

    for _ in range(rounds):
        learn(network, play(network, games, generator), generator)
    print(f"trained on {rounds * games:,} games in {time.perf_counter() - started:.0f} s")
    for rival in ("random", "auto"):
        print(
            match(
                [trained, rival],
                board="random",
                hidden=True,
                placed=True,
                games=tests,
                nodes=100,
                ply_cap=100,
            )
        )


if __name__ == "__main__":
    main()
