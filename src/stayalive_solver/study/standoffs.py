"""Games that have stalled: nothing drops, and nobody can force a win."""

import threading

from ..game.record import Game
from ..game.results import Outcome
from ..solver.api import Solver

QUIET_ROUNDS = 5
WON, STANDOFF, UNCONVERTED, UNDECIDED = ENDINGS = ("won", "stand-off", "unconverted", "undecided")
NOTICE = f"Nothing has dropped for {QUIET_ROUNDS} rounds, and nobody can force a win: this is a stand-off."
_SECONDS = 2.0


def ending_of(game: Game, solver: Solver, stop: threading.Event | None = None) -> str:
    """How a game stands where it was cut off. It is `unconverted` if a player could still force a win."""
    if game.end.is_over:
        return WON
    solution = solver.solve(game.end, plies=False, seconds=_SECONDS, stop=stop)
    return UNCONVERTED if solution.winner else UNDECIDED if solution.outcome == Outcome.UNKNOWN else STANDOFF


def is_standoff(game: Game, solver: Solver, stop: threading.Event | None = None) -> bool:
    plies = QUIET_ROUNDS * len(game.end.alive)
    earlier = game.positions[max(0, len(game.moves) - plies)]
    is_quiet = len(game.moves) >= plies and not earlier.is_placing and earlier.marbles == game.end.marbles
    return is_quiet and ending_of(game, solver, stop) == STANDOFF
