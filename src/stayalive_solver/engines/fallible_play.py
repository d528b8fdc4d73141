"""The model of fallible play that chances are stated under, and games played by it.

While three or four are in, the mover scores each move by the evaluation, one ply ahead, with a random error,
and plays the highest. The errors are Gumbel's: a move that looks ERROR better is e times as likely. It sees
a win in one, and never puts itself out while it has a choice. A player who has a forced win takes it, and the
last two play perfectly. At the ply cap, those still in share the point.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Int64Rows, Int64s, compiled, compiled_brief, inline
from ..native.signals import report_work, should_stop
from ..rules.bits import count, lowest, random_below, weighted_sum, without_lowest
from ..rules.dangers import Dangers, dangers
from ..rules.layout import Layout
from ..rules.rules import NOBODY, State, Words, legal_moves, load_state, marbles_of, play, winner_of
from ..tablebase.format import two_seats
from .evaluation import CERTAIN, LOGIT, duel_score, features, one_ply_score

ERROR = 50
PLAYED_SLIDES = 8
"""A sampled game is played this far, and the rest is guessed."""
# With three in and with four, in the order of `seat_features`. From `python -m benchmarks.tune chances`.
WEIGHTS = (
    (68, -58, -21, -46, -1, -36, -15, 37, 35, 125, 135, 66, 12, -10, -21, 0, 29),
    (11, -6, -15, -16, -5, -38, -4, 33, -24, 1, 14, 78, -16, -2, -6, -7, 3),
)
_ERRORS = np.round(-ERROR * np.log(-np.log((np.arange(1024) + 0.5) / 1024))).astype(np.int16)


@inline
def fallible_choice(layout: Layout, state: State, generator: Array) -> int:
    moves, best, chosen = legal_moves(layout, state), -2 * CERTAIN, 0
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        score = (
            one_ply_score(layout, state.turn, play(layout, state, move))
            + _ERRORS[random_below(generator, len(_ERRORS))]
        )
        if score > best:
            best, chosen = score, move
    return chosen


@compiled_brief
def fallible_move(layout: Layout, words: Words, generator: Int64s) -> int:
    return fallible_choice(layout, State(*words), generator)


@inline
def seat_features(layout: Layout, state: State, danger: Dangers, seat: int) -> tuple[int, ...]:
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
def _add_guess(layout: Layout, state: State, points: Array) -> None:
    """Share a point by a fit to whole games, or with two in by the evaluation, a fit to exact values."""
    if count(state.alive) == 2:
        chance = 1 / (1 + math.exp(-duel_score(layout, state, marbles_of(state, state.turn)) / LOGIT))
        first, second = two_seats(state)
        points[state.turn] += chance
        points[first + second - state.turn] += 1 - chance
        return
    danger, odds, total = dangers(layout, state), points[4:], 0.0
    for seat in range(4):
        score = weighted_sum(seat_features(layout, state, danger, seat), WEIGHTS[count(state.alive) - 3])
        odds[seat] = math.exp(score / LOGIT) * ((state.alive >> seat) & 1)
        total += odds[seat]
    for seat in range(4):
        points[seat] += odds[seat] / total


@inline
def _add_game(layout: Layout, state: State, generator: Array, points: Array) -> None:
    slides = 0
    while count(state.alive) > 2 and slides < PLAYED_SLIDES:
        slides += not state.hand
        state = play(layout, state, fallible_choice(layout, state, generator))
    if winner_of(state) != NOBODY:
        points[winner_of(state)] += 1
    else:
        _add_guess(layout, state, points)


class Games(NamedTuple):
    """A row for each state that games start from."""

    states: Int64Rows
    played: Int64s
    points: Annotated[Array, np.float64, 2]  # a column a seat, and four of working space
    rounds: int
    seed: int
    generator: Int64s


@inline
def _begin_game(games: Games, row: int) -> State:
    """The nth game from every state has the same errors, so that differences between them show sooner."""
    games.generator[0] = games.seed + (games.played[row] << 16)
    games.played[row] += 1
    return load_state(games.states, row)


@compiled
def play_games(layout: Layout, games: Games, signals: Int64s) -> None:
    """Add a game from each state, round after round. The first round is never cut short."""
    for _ in range(games.rounds):
        for row in range(len(games.states)):
            _add_game(layout, _begin_game(games, row), games.generator, games.points[row])
        report_work(signals, len(games.states))
        if should_stop(signals):
            return
