"""The model of fallible play, as players that can take part in a game."""

import numpy as np

from stayalive_solver import Game, Move, Position, Solver
from stayalive_solver.game.crossing import layout_of, move_of, state_of
from stayalive_solver.runtime.limits import PLY_CAP
from stayalive_solver.search.fallible import fallible_move


class FalliblePlayer:
    """It takes a forced win, if one is proved within `seconds`, and plays perfectly once two are left."""

    __name__ = "fallible"

    def __init__(self, seed: int, seconds: float = 0.2) -> None:
        self._generator, self._seconds = np.array([seed << 24], np.int64), seconds
        self._solver = Solver(threads=1, memory=2**30)

    def blunder_on(self, position: Position) -> Move:
        state = state_of(position)
        return move_of(state, fallible_move(layout_of(position), state[:], self._generator))

    def forced_winner(self, position: Position) -> int | None:
        is_duel = len(position.alive) < 3
        return self._solver.solve(position, plies=False, seconds=60 if is_duel else self._seconds).winner

    def __call__(self, position: Position) -> Move:
        is_duel = len(position.alive) == 2
        solution = self._solver.solve(position, seconds=60 if is_duel else self._seconds)
        return solution.best if is_duel or solution.winner == position.turn else self.blunder_on(position)

    def play_out(self, start: Position) -> tuple[Game, list[float]]:
        """A game in every seat, up to where its end is certain, and each player's share of the point."""
        game = Game(start)
        while (
            not (winner := self.forced_winner(game.end))
            and len(game.end.alive) > 2
            and len(game.moves) < PLY_CAP
        ):
            game = game.play(self.blunder_on(game.end))
        sharing = (winner,) if winner else game.end.alive
        return game, [(player in sharing) / len(sharing) for player in range(1, start.players + 1)]
