"""Games in which one seat, the hero, plays its best against fallible others. `auto` chooses by these."""

import math

from ..kernel.bits import count, lowest, without_lowest
from ..kernel.jit import Array, Int64Rows, Int64s, compiled, inline
from ..kernel.layout import Layout
from ..kernel.rules import State, legal_moves, play
from ..kernel.signals import report_work, should_stop
from .evaluation import CERTAIN, LOGIT, dangers, one_ply_score
from .rollouts import Games, begin_game, fallible_choice, seat_features

_PLAYED_PLIES, _FADING = 6, 0.95
# With three in and with four: the hero's `seat_features`, the sum of the others', the lowest of the others',
# and a constant. From `python -m benchmarks.fit_punishing`.
WEIGHTS = (
    (
        *(108, -96, -14, -78, -10, 3, -15, -28, 49, 0, 42, 23, 15, 0, -25),
        *(-21, 3, 0, 7, 5, 11, 4, -27, 3, 0, -21, 40, 48, 0, -23),
        *(-28, 13, 3, 4, -1, 12, -11, 13, 22, 0, 64, 0, 0, 0, 5),
        63,
    ),
    (
        *(108, -83, -13, -73, -8, -3, -9, -13, 11, 0, 11, 9, 2, -4, -28),
        *(-11, 1, -1, 1, 2, 6, -2, -14, -3, 0, -7, 23, 29, 36, -17),
        *(-15, 10, 2, 2, 1, 9, -1, 13, 18, 0, 24, 0, 0, 0, -7),
        32,
    ),
)


@inline
def hero_features(layout: Layout, state: State, hero: int, found: Array) -> None:
    danger = dangers(layout, state)
    mine = seat_features(layout, state, danger, hero)
    size = len(mine)
    for feature in range(size):
        found[feature], found[size + feature], found[2 * size + feature] = mine[feature], 0, 64
    for seat in range(layout.players):
        if seat != hero and (state.alive >> seat) & 1:
            theirs = seat_features(layout, state, danger, seat)
            for feature in range(size):
                found[size + feature] += theirs[feature]
                found[2 * size + feature] = min(found[2 * size + feature], theirs[feature])
    found[3 * size] = 1


@inline
def prospects(layout: Layout, state: State, hero: int, weights: Array, found: Array) -> int:
    """The hero's odds of winning, as a score."""
    if count(state.alive) < 3 or not (state.alive >> hero) & 1:
        return one_ply_score(layout, hero, state)
    hero_features(layout, state, hero, found)
    score, row = 0, weights[count(state.alive) - 3]
    for feature in range(len(row)):
        score += found[feature] * row[feature]
    return score


@inline
def next_state(
    layout: Layout, state: State, hero: int, weights: Array, found: Array, generator: Array
) -> State:
    if state.turn != hero:
        return play(layout, state, fallible_choice(layout, state, generator))
    moves, best, chosen = legal_moves(layout, state), -2 * CERTAIN, state
    while moves:
        child, moves = play(layout, state, lowest(moves)), without_lowest(moves)
        score = prospects(layout, child, hero, weights, found)
        if score > best:
            best, chosen = score, child
    return chosen


@inline
def _hero_game(
    layout: Layout, state: State, hero: int, weights: Array, found: Array, generator: Array
) -> float:
    """The hero's chance: a mean over the game, in which later plies count for less, as they are noisier."""
    plies, mean, weight = 0, 0.0, 1.0
    while True:
        chance = 1 / (1 + math.exp(-max(-3000, prospects(layout, state, hero, weights, found)) / LOGIT))
        if count(state.alive) < 3 or not (state.alive >> hero) & 1 or plies == _PLAYED_PLIES:
            return mean + weight * chance
        mean, weight, plies = mean + weight * (1 - _FADING) * chance, weight * _FADING, plies + 1
        state = next_state(layout, state, hero, weights, found, generator)


@compiled
def play_hero_games(
    layout: Layout, games: Games, hero: int, weights: Int64Rows, found: Int64s, signals: Int64s
) -> None:
    """As `play_games`. Only the hero's points are counted."""
    for _ in range(games.rounds):
        for row in range(len(games.states)):
            chance = _hero_game(layout, begin_game(games, row), hero, weights, found, games.generator)
            games.points[row, hero] += chance
        report_work(signals, len(games.states))
        if should_stop(signals):
            return
