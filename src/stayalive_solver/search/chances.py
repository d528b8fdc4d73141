"""Each player's chance after each move, from games of fallible play."""

import math
from collections.abc import Iterable

import numpy as np

from ..game.crossing import Forced
from ..game.results import Chances
from ..kernel.bits import signed
from ..kernel.jit import Record
from ..kernel.rules import NOBODY, State, children_of
from ..runtime.control import Control
from .choice import Estimate
from .fallible import play_games

GAMES_A_SECOND = 60e3
"""A rough rate on one core."""
_MOST_GAMES = 2**14
"""From one state. By then a chance is known to a third of a point."""


def exact_chances(layout: Record, state: State, forced: Forced) -> Chances | None:
    """Where a proved value settles them: for a forced win, and for a draw between two."""
    seats = range(layout["players"])
    if forced.seat != NOBODY:
        return tuple(float(seat == forced.seat) for seat in seats)
    return tuple((state.alive >> seat & 1) / 2 for seat in seats) if state.alive.bit_count() == 2 else None


def duel_chances(layout: Record, state: State, score: float) -> Chances:
    """With two in, a search's score for the mover is its guess at perfect play."""
    mine = (1 + score) / 2 if state.alive.bit_count() == 2 else 1.0
    return tuple(
        mine if seat == state.turn else (1 - mine) * (state.alive >> seat & 1)
        for seat in range(layout["players"])
    )


class Tally:
    """The games played so far from each of some states."""

    def __init__(self, layout: Record, states: Iterable[State], control: Control, seed: int) -> None:
        self._layout, self._control, self._seed = layout, control, signed(seed << 36)
        self._states = np.array([(*state, 0) for state in states], np.int64)  # each with its random generator
        self.games, self._points = np.zeros(len(self._states), np.int64), np.zeros((len(self._states), 8))

    def play(self, rows: list[int], most: float = _MOST_GAMES) -> None:
        """Play from these states by turns until a limit, or until each has `most` games. A node is a game."""
        control, games, points = self._control, self.games[rows], self._points[rows]
        rounds = int(min(min(most, _MOST_GAMES) - games.min(), control.nodes_left // len(rows)))
        play_games(
            self._layout,
            self._states[rows],
            games,
            points,
            max(rounds, int(games.min() == 0)),
            self._seed,
            control.signals,
        )
        control.nodes += int((games - self.games[rows]).sum())
        self.games[rows], self._points[rows] = games, points

    def chances(self, row: int) -> Chances:
        points = self._points[row, : self._layout["players"]]
        return tuple((points / points.sum()).tolist())


class MoveTally:
    """The same for the moves of one state."""

    def __init__(self, layout: Record, state: State, control: Control, seed: int) -> None:
        self.children = children_of(layout, state)
        self._control, self._mover = control, state.turn
        self._tally = Tally(layout, self.children.values(), control, seed)
        self._rows = {move: row for row, move in enumerate(self.children)}

    def play(self, moves: Iterable[int], most: float = _MOST_GAMES) -> None:
        self._tally.play([self._rows[move] for move in moves], most)

    def estimate(self, move: int) -> Estimate:
        chances = self._tally.chances(self._rows[move])
        return Estimate(move, int(self._tally.games[self._rows[move]]), 2 * chances[self._mover] - 1, chances)

    def ranked(self, moves: Iterable[int]) -> list[int]:
        return sorted(moves, key=lambda move: -self._tally.chances(self._rows[move])[self._mover])

    def race(self, moves: list[int]) -> list[int]:
        """Spend what is left on these moves, halving them after each stage. Returns them best first."""
        dropped: list[int] = []
        for stages in range(max(1, math.ceil(math.log2(len(moves)))), 0, -1):
            with self._control.share(1 / stages):
                self.play(moves)
            moves = self.ranked(moves)
            moves, dropped = moves[: (len(moves) + 1) // 2], moves[(len(moves) + 1) // 2 :] + dropped
        return moves + dropped
