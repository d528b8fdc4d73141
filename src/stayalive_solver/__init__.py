"""Exact solver and engines for the marble game Stay Alive.

The names in `__all__` and the two modules in `adapters` are public. Every other module is private.
"""

from importlib import import_module

from . import _moved as _moved
from .version import __version__ as __version__

TYPE_CHECKING = False  # Importing `typing` would lengthen the moment in which Ctrl-C gives a traceback.
if TYPE_CHECKING:
    from .engines.choice import BestMove
    from .errors import (
        BoardError,
        ContradictionError,
        IllegalMoveError,
        ImpossiblePositionError,
        LimitError,
        NotationError,
        StayAliveError,
        StoreError,
    )
    from .game.batch import Batch
    from .game.blind import BlindGame
    from .game.board import Board
    from .game.explanations import Explanation, Threat
    from .game.looks import Looks
    from .game.move import Move
    from .game.perft import perft
    from .game.position import Position
    from .game.record import Game
    from .game.solutions import MoveEstimate, MoveValue, Outcome, Solution
    from .game.suspects import Suspect, suspects
    from .proof.verification import RootReport, Verification
    from .runtime.control import Progress
    from .solver.api import Solver, best_move, solve
    from .study.analysis import Analysis, analyse
    from .study.census_results import Census, CensusRow, PlacedCensus, PlacedRow
    from .study.censuses import census
    from .study.checks import verify
    from .study.grading import Grade, Slip, grade
    from .study.labels import Labels, solve_batch
    from .study.matches import Match, Score, match
    from .study.mistakes import explain
    from .study.reviews import Review, ReviewedMove, Value, review
    from .study.sharing import solve_shared
    from .study.sittings import Sitting
    from .views.svg import render_svg
    from .views.terminal import render_text

# Loaded on first use, so that `stayalive --help` does not wait for Numba.
_MODULES = {
    "game.batch": "Batch",
    "game.suspects": "Suspect suspects",
    "game.blind": "BlindGame",
    "game.looks": "Looks",
    "game.board": "Board",
    "game.perft": "perft",
    "errors": "BoardError ContradictionError IllegalMoveError ImpossiblePositionError LimitError "
    "NotationError StayAliveError StoreError",
    "game.move": "Move",
    "engines.choice": "BestMove",
    "game.position": "Position",
    "game.record": "Game",
    "game.solutions": "MoveEstimate MoveValue Outcome Solution",
    "runtime.control": "Progress",
    "solver.api": "Solver best_move solve",
    "study.analysis": "Analysis analyse",
    "study.census_results": "Census CensusRow PlacedCensus PlacedRow",
    "study.censuses": "census",
    "study.checks": "verify",
    "game.explanations": "Explanation Threat",
    "study.mistakes": "explain",
    "study.grading": "Grade Slip grade",
    "study.labels": "Labels solve_batch",
    "study.matches": "Match Score match",
    "study.reviews": "Review ReviewedMove Value review",
    "study.sharing": "solve_shared",
    "study.sittings": "Sitting",
    "proof.verification": "RootReport Verification",
    "views.svg": "render_svg",
    "views.terminal": "render_text",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

__all__ = [
    "Analysis",
    "Batch",
    "BestMove",
    "BlindGame",
    "Board",
    "BoardError",
    "Census",
    "CensusRow",
    "ContradictionError",
    "Explanation",
    "Game",
    "Grade",
    "IllegalMoveError",
    "ImpossiblePositionError",
    "Labels",
    "LimitError",
    "Looks",
    "Match",
    "Move",
    "MoveEstimate",
    "MoveValue",
    "NotationError",
    "Outcome",
    "PlacedCensus",
    "PlacedRow",
    "Position",
    "Progress",
    "Review",
    "ReviewedMove",
    "RootReport",
    "Score",
    "Sitting",
    "Slip",
    "Solution",
    "Solver",
    "StayAliveError",
    "StoreError",
    "Suspect",
    "Threat",
    "Value",
    "Verification",
    "analyse",
    "best_move",
    "census",
    "explain",
    "grade",
    "match",
    "perft",
    "render_svg",
    "render_text",
    "review",
    "solve",
    "solve_batch",
    "solve_shared",
    "suspects",
    "verify",
]

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
