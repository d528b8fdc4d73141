"""Each player's chance after each move, from games of fallible play."""

from collections.abc import Iterable

import numpy as np

from ..game.conversion import Forced
from ..game.results import Chances
from ..kernel.bits import set_bits, signed
from ..kernel.jit import Array
from ..kernel.layout import Layout
from ..kernel.rules import NO_LAST_MOVE, NOBODY, State
from ..runtime.control import Control
from .rollouts import Games, play_games

SHARPNESS = 1.75
"""Sample games miss forced wins, so they understate a lead. From `python -m benchmarks.tune chances`."""


def exact_chances(layout: Layout, state: State, forced: Forced) -> Chances | None:
    """Where a proved value settles them: for a forced win, and for a draw between two."""
    seats = range(layout["players"])
    if forced.seat != NOBODY:
        return tuple(float(seat == forced.seat) for seat in seats)
    return tuple((state.alive >> seat & 1) / 2 for seat in seats) if state.alive.bit_count() == 2 else None


def duel_chances(layout: Layout, state: State, score: float) -> Chances:
    """With two in, a search's score for the mover is its guess at perfect play."""
    mine = (1 + score) / 2 if state.alive.bit_count() == 2 else 1.0
    return tuple(
        mine if seat == state.turn else (1 - mine) * (state.alive >> seat & 1)
        for seat in range(layout["players"])
    )


class SampleGames:
    """The games of fallible play so far from each of some states, which are known by their keys."""

    def __init__(self, layout: Layout, states: dict[int, State], control: Control, seed: int) -> None:
        self._layout, self._control, self._seed = layout, control, signed(seed << 36)
        self._rows = {key: row for row, key in enumerate(states)}
        self._states = np.array(list(states.values()), np.int64)
        self._played, self._points = np.zeros(len(states), np.int64), np.zeros((len(states), 8))

    def play(self, keys: Iterable[int], most: int) -> None:
        """Play from these states by turns until a limit, or until each has `most` games. A node is a game."""
        control, rows = self._control, [self._rows[key] for key in keys]
        played, points = self._played[rows], self._points[rows]
        rounds = max(int(played.min() == 0), min(most - int(played.min()), control.nodes_left // len(rows)))
        games = Games(self._states[rows], played, points, rounds, self._seed, np.zeros(1, np.int64))
        play_games(self._layout, games, control.signals)
        control.nodes += int((played - self._played[rows]).sum())
        self._played[rows], self._points[rows] = played, points

    def played(self, key: int) -> int:
        return int(self._played[self._rows[key]])

    def points(self, key: int) -> Array:
        """Each seat's mean."""
        return self._points[self._rows[key], : self._layout["players"]] / self.played(key)

    def chances(self, key: int) -> Chances:
        return _shares(self.points(key) ** SHARPNESS)


def chances_whoever_moves(layout: Layout, state: State, control: Control, seed: int, games: int) -> Chances:
    """The chances if each player who is in were equally likely to move next, with no slider locked."""
    unlocked = state._replace(last=int.from_bytes([NO_LAST_MOVE] * int(layout["players"]), "little"))
    turns = {seat: unlocked._replace(turn=seat) for seat in set_bits(state.alive)}
    sample = SampleGames(layout, turns, control, seed)
    sample.play(turns, games)
    return _shares(np.mean([sample.points(seat) for seat in turns], axis=0) ** SHARPNESS)


def levelled(chances: dict[int, Chances], best: int, level: Chances, mover: int) -> dict[int, Chances]:
    """In a quiet position the next to err could be anyone, so the turn should not sway the chances.

    The best move gets the `level` ones, and the other moves keep their odds against it. But if having the
    move doubles the mover's chance, it is answering a threat, and the position is not quiet.
    """
    if 2 * level[mover] < chances[best][mover]:
        return chances
    scale = np.array(level) / np.maximum(chances[best], 1e-9)
    return {move: _shares(scale * each) for move, each in chances.items()}


def _shares(odds: Array) -> Chances:
    return tuple((odds / odds.sum()).tolist())
