"""Chooses a move when the holes are unknown: it draws boards that fit, values each move on each, and adds up.

That is determinisation. On each board it assumes that all the players know the holes, so it gives nothing for
what a move would reveal.
"""

import itertools
import math
import random
from collections.abc import Iterator
from contextlib import suppress

from ..engines import tree_search
from ..engines.choice import Choice, Estimate
from ..engines.evaluation import LOGIT
from ..engines.ranking import one_ply_scores
from ..errors import LimitError, Stopped
from ..game.board import Board
from ..game.conversion import bit_of, layout_of, state_of
from ..game.position import Position
from ..game.verdicts import Forced
from ..hidden.blind import BlindGame, looks_for_advice, seen_position
from ..hidden.table import on_board
from ..rules.rules import NOBODY
from ..rules.states import moves_in
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from ..tablebase.arena import Tablebase
from ..tablebase.builder import NODES_A_SECOND
from .methods import solve_for_plies
from .request import Request

# Tune these with `python -m benchmarks.tune constant`, on the workload `blind`.
_DISCOUNT = 0.93
"""Each ply multiplies a win or a loss by this, since players who guess at the holes stray from its line."""
_SIMULATIONS_A_BOARD = 300
_FEWEST_SOLVED = 8
"""A board is solved exactly only if the budget would allow so many like it."""
_NODES_A_BOARD = 50
"""What setting a board up counts as."""
# Fit these two with `python -m benchmarks.tune blind-chances`.
_STEEPNESS = 0.15
"""A mean score is a fair chance in a close game, but too timid in a clear one. This grows with the lead."""
_PLACING_SHARPNESS = 0.3
"""Placements matter less than the evaluation says, which takes the holes to be known."""
_SUREST = 0.995
_BOARDS_A_DRAW, _MOST_BOARDS = 32, 4096


def choose_blind(game: BlindGame, request: Request) -> Choice:
    """The move with the best mean score. There is always one, whatever the budget."""
    engine, memory, control, seed = request.engine, request.caches.memory, request.control, request.seed
    control.threads = 1  # Each board is too little work to share.
    state, moves = state_of(seen_position(game)), [bit_of(move) for move in game.legal_moves()]
    if engine != "random":
        with suppress(Stopped):  # Its code may still be being compiled.
            return _certain_win(game) or _best_on_average(game, engine, memory, control, seed)
    return Choice(
        "random", [random.Random(seed).choice(moves)], chances=_chances(game, state.turn, 1 / len(game.alive))
    )


def _certain_win(game: BlindGame) -> Choice | None:
    """A slide that surely drops all of the others' marbles wins, even if it drops the mover's too."""
    theirs = [cell for cell, owner in game.marbles.items() if owner != game.turn]
    for move in () if game.is_placing else game.legal_moves():
        grid = looks_for_advice(game).grid_at(seen_position(game).play(move).notches)
        if all(grid[row - 1][column - 1] == "o" for row, column in theirs):
            seat = game.turn - 1
            return Choice("exact", [bit_of(move)], 1.0, 1, Forced(seat, 1), chances=_chances(game, seat, 1.0))
    return None


def _boards(game: BlindGame, seed: int) -> Iterator[Board]:
    for draw in range(_MOST_BOARDS // _BOARDS_A_DRAW):
        yield from looks_for_advice(game).boards(_BOARDS_A_DRAW, (seed * _MOST_BOARDS + draw) % 2**31)


def _best_on_average(
    game: BlindGame, engine: str, memory: MemoryBudget, control: Control, seed: int
) -> Choice:
    is_duel = engine != "mcts" and len(game.alive) == 2
    nodes_to_solve = control.affords(NODES_A_SECOND) / _FEWEST_SOLVED * is_duel
    totals, boards = {bit_of(move): 0.0 for move in game.legal_moves()}, 0
    for board, own_seed in zip(_boards(game, seed), itertools.count(seed)):
        scores = _scores(on_board(seen_position(game), board), memory, control, nodes_to_solve, own_seed)
        control.nodes += _NODES_A_BOARD
        if control.stop.poll() and boards:
            break  # That board was cut short.
        totals, boards = {move: total + scores[move] for move, total in totals.items()}, boards + 1
        control.meter.count("boards", boards)
        if control.nodes_left <= 0:
            break
    means = {move: max(-0.99, min(0.99, total / boards)) for move, total in totals.items()}
    estimates = [
        Estimate(
            move,
            boards,
            means[move],
            _chances(game, game.turn - 1, _calibrated(game, means[move], max(means.values()))),
        )
        for move in sorted(totals, key=totals.__getitem__, reverse=True)
    ]
    best = estimates[0]
    return Choice("sampling", [best.move], best.score, 1, None, estimates, best.chances)


def _scores(
    position: Position, memory: MemoryBudget, control: Control, nodes_to_solve: float, seed: int
) -> dict[int, float]:
    """Each move's score on one board, from -1 to 1: by the evaluation while placing, exactly, or by MCTS."""
    layout, state = layout_of(position), state_of(position)
    if position.is_placing:
        scores, rivals = one_ply_scores(layout, state), len(position.alive) - 1
        usual = sum(scores.values()) / len(scores)
        return {
            move: 2 / (1 + rivals * math.exp((usual - score) / LOGIT)) - 1 for move, score in scores.items()
        }
    if nodes_to_solve:
        with suppress(LimitError), control.at_most(nodes_to_solve):
            verdict = solve_for_plies(state, Tablebase(layout, memory), control)
            return {move: _discounted(forced, state.turn) for move, forced in verdict.moves.items()}
    with control.at_most(_SIMULATIONS_A_BOARD):
        found = tree_search.search(layout, state, memory, control, seed)
    return dict.fromkeys(moves_in(layout, state), 0.0) | {each.move: each.score for each in found.estimates}


def _discounted(forced: Forced, mover: int) -> float:
    if forced.seat == NOBODY:
        return 0.0
    return (1 if forced.seat == mover else -1) * _DISCOUNT ** ((forced.plies or 1) - 1)


def _calibrated(game: BlindGame, score: float, best: float) -> float:
    """The mover's chance.

    A placement's score only compares it with the others, so the best has a fair share.
    """
    rivals = len(game.alive) - 1
    if game.is_placing:
        lead = _PLACING_SHARPNESS * (log_odds(score) - log_odds(best))
    else:
        lead = log_odds(score) + math.log(rivals)
        lead *= 1 + _STEEPNESS * lead**2
    return min(_SUREST, max(1 - _SUREST, 1 / (1 + rivals * math.exp(-lead))))


def log_odds(score: float) -> float:
    return math.log((1 + score) / (1 - score))


def _chances(game: BlindGame, seat: int, own: float) -> tuple[float, ...]:
    """Only the mover's is estimated. The others who are in share the rest equally."""
    others = (1 - own) / (len(game.alive) - 1)
    return tuple(own if each == seat else others * (each + 1 in game.alive) for each in range(game.players))
