"""`auto` against OpenSpiel's MCTS.

The search is OpenSpiel's own. Its uniformly random rollouts are compiled here, which makes them quicker
and no different: its budget is a number of simulations, not a time.
"""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
from open_spiel.python.algorithms import mcts

from stayalive_solver import Match, Position, Score, match
from stayalive_solver.adapters.openspiel import load_game
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.kernel.bits import count, lowest, random_below, without_lowest
from stayalive_solver.kernel.compiler import njit
from stayalive_solver.kernel.rules import State, is_over, legal_moves, play, winner_of
from stayalive_solver.runtime.limits import PLY_CAP
from stayalive_solver.runtime.machine import cores

from .harness import Row, share_of

GAMES, SECONDS, SIMULATIONS = 100, 0.05, 1000
EXPLORATION = 2.0


@njit
def _roll_out(layout: Any, words: Any, generator: Any) -> int:
    """A bit for the winner's seat, or at the ply cap for each that is in."""
    state = State(*words)
    for _ in range(PLY_CAP):
        if is_over(state):
            return 1 << winner_of(state)
        moves = legal_moves(layout, state)
        for _skipped in range(random_below(generator, count(moves))):
            moves = without_lowest(moves)
        state = play(layout, state, lowest(moves))
    return state.alive


class _Rollouts(mcts.RandomRolloutEvaluator):
    def __init__(self, seed: int) -> None:
        super().__init__()
        self._generator = np.array([seed << 32], np.int64)

    def evaluate(self, state: Any) -> list[float]:
        position = state.position
        seats = _roll_out(layout_of(position), state_of(position)[:], self._generator)
        return [
            position.players / seats.bit_count() - 1 if seats >> seat & 1 else -1.0
            for seat in range(position.players)
        ]


def _one_start(players: int, seed: int) -> Match:
    game = load_game(players=players, seed=0)
    bot = mcts.MCTSBot(
        game, EXPLORATION, SIMULATIONS, _Rollouts(seed), random_state=np.random.RandomState(seed)
    )

    def openspiel(position: Position) -> str:
        state = game.new_initial_state()
        state.position = position
        return str(position.board.move(bot.step(state)))

    return match(["auto", *[openspiel] * (players - 1)], games=players, seconds=SECONDS, seed=seed, workers=1)


def run(long: bool) -> Iterator[Row]:
    with ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn")) as pool:
        for players, wanted in ((2, 0.9), (3, 1.5 / 3), (4, 1.5 / 4)):
            seeds = range(1, -(-GAMES // players) + 1)
            played = list(pool.map(_one_start, [players] * len(seeds), seeds))
            parts = [each.scores[0] for each in played]
            games, wins, shared = (
                sum(getattr(part, name) for part in parts) for name in ("games", "wins", "shared")
            )
            score = Score("auto", games, wins, shared, sum(part.points for part in parts))
            measure = f"auto at {1000 * SECONDS:g} ms against {players - 1} OpenSpiel MCTS, {games} games"
            yield Row(
                measure,
                f"{share_of(score.points, games)}; {sum(each.counts['won'] for each in played)} finished",
                f"{wanted:.1%}",
                score.share >= wanted,
            )
