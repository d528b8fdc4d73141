"""The model of fallible play that chances are stated under, and games played by it.

While three or four are in, the mover scores each move by the evaluation, one ply ahead, with a random error,
and plays the highest. The errors are Gumbel's: a move that looks ERROR better is e times as likely. It sees
a win in one, and never puts itself out while it has a choice. A player who has a forced win takes it, and the
last two play perfectly. At the ply cap, those still in share the point.
"""

import math

import numpy as np

from ..kernel.bits import count, lowest, random_below, without_lowest
from ..kernel.jit import Array, Record, entry, inline
from ..kernel.rules import (
    NOBODY,
    STATE_WORDS,
    State,
    Words,
    legal_moves,
    load_state,
    marbles_of,
    play,
    winner_of,
)
from ..kernel.signals import report_work, should_stop
from ..tables.directory import two_seats
from .evaluation import LOGIT, Dangers, dangers, duel_score, features
from .playouts import CERTAIN, appeal

ERROR = 50
PLAYED_SLIDES = 8
"""A sampled game is played this far, and the rest is guessed."""
# With three in and with four, in the order of `seat_features`. From `python -m benchmarks.fit_chances`.
WEIGHTS = (
    (8, 9, 5, -22, -16, -14, -18, 45, 9, 0, -1, -3, -6, 0, 22),
    (8, 7, 7, -16, -11, -6, -7, 35, 3, 3, -3, -1, -3, -4, 4),
)
_ERRORS = np.round(-ERROR * np.log(-np.log((np.arange(1024) + 0.5) / 1024))).astype(np.int16)


@inline
def _fallible_move(layout: Record, state: State, generator: Array) -> int:
    moves, best, chosen = legal_moves(layout, state), -2 * CERTAIN, 0
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        score = (
            appeal(layout, state.turn, play(layout, state, move))
            + _ERRORS[random_below(generator, len(_ERRORS))]
        )
        if score > best:
            best, chosen = score, move
    return chosen


@entry
def fallible_move(layout: Record, words: Words, generator: Array) -> int:
    return _fallible_move(layout, State(*words), generator)


@inline
def seat_features(layout: Record, state: State, danger: Dangers, seat: int) -> tuple[int, ...]:
    marbles, earlier = marbles_of(state, seat), (1 << seat) - (1 << state.turn) + 15 * (seat < state.turn)
    waits = count(state.alive & earlier)  # how many move before this seat does
    at_risk = int(marbles & ~danger.one == 0)
    more = (
        int(count(marbles) > 2),
        int(waits == 1),
        int(waits == 2),
        int(waits == 3),
        at_risk * (count(marbles) == 1),
    )
    return (*features(layout, danger, marbles), *more)


@inline
def _add_guess(layout: Record, state: State, points: Array) -> None:
    """Share a point by a fit to whole games, or with two in by the evaluation, a fit to exact values."""
    if count(state.alive) == 2:
        chance = 1 / (1 + math.exp(-duel_score(layout, state, marbles_of(state, state.turn)) / LOGIT))
        first, second = two_seats(state)
        points[state.turn] += chance
        points[first + second - state.turn] += 1 - chance
        return
    danger, odds, total = dangers(layout, state), points[4:], 0.0
    for seat in range(4):
        counts, score = seat_features(layout, state, danger, seat), 0
        for feature in range(len(counts)):
            score += counts[feature] * WEIGHTS[count(state.alive) - 3][feature]
        odds[seat] = math.exp(score / LOGIT) * ((state.alive >> seat) & 1)
        total += odds[seat]
    for seat in range(4):
        points[seat] += odds[seat] / total


@inline
def _add_game(layout: Record, state: State, generator: Array, points: Array) -> None:
    slides = 0
    while count(state.alive) > 2 and slides < PLAYED_SLIDES:
        slides += not state.hand
        state = play(layout, state, _fallible_move(layout, state, generator))
    if winner_of(state) != NOBODY:
        points[winner_of(state)] += 1
    else:
        _add_guess(layout, state, points)


@entry
def play_games(
    layout: Record, states: Array, games: Array, points: Array, rounds: int, seed: int, signals: Array
) -> None:
    """Add `rounds` games from each state to the first four of its eight `points`, and always at least one."""
    for _ in range(rounds):
        for row in range(len(states)):
            generator = states[row, STATE_WORDS:]
            generator[0] = seed + (games[row] << 16)
            _add_game(layout, load_state(states, row), generator, points[row])
            games[row] += 1
        report_work(signals, len(states))
        if should_stop(signals):
            return
