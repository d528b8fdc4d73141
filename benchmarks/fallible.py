"""The model of fallible play, as players that can take part in a game."""

import numpy as np

from stayalive_solver import Game, Move, Position, Solver
from stayalive_solver.engines.rollouts import fallible_move
from stayalive_solver.game.conversion import layout_of, move_of, player_of, state_of
from stayalive_solver.multiplayer.forced_wins import MultiplayerSolver
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.limits import PLY_CAP
from stayalive_solver.solver.methods import Caches


class FalliblePlayer:
    """It takes a forced win, if six levels of effort prove one, and plays perfectly once two are left."""

    __name__ = "fallible"

    def __init__(self, seed: int) -> None:
        self._generator, self._solver = np.array([seed << 24], np.int64), Solver(threads=1, memory=2**30)
        self._caches: dict[tuple[object, ...], Caches] = {}

    def blunder_on(self, position: Position) -> Move:
        state = state_of(position)
        return move_of(state, fallible_move(layout_of(position), state[:], self._generator))

    def forced_winner(self, position: Position) -> int | None:
        if len(position.alive) < 3:
            return self._solver.solve(position, plies=False).winner
        if position.is_placing:
            return None
        kind = position.board, position.players
        caches = self._caches[kind] = self._caches.get(kind) or Caches(position, 2**29)
        decider = MultiplayerSolver(caches.tablebase, caches.space, Control())
        forced = next(filter(None, (decider.attempt(state_of(position), level) for level in range(6))), None)
        return forced and player_of(forced.seat)

    def __call__(self, position: Position) -> Move:
        is_exact = len(position.alive) == 2 or self.forced_winner(position) == position.turn
        return self._solver.solve(position).best if is_exact else self.blunder_on(position)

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
