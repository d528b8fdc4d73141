"""All that can be said of a position in a given time: proofs where possible, and estimates for the rest."""

import threading
from dataclasses import dataclass, replace
from functools import partial

from ..game.position import Position, as_position
from ..game.results import SCORES, BestMove, MoveEstimate, MoveValue, Outcome, Solution
from ..runtime import limits
from ..runtime.clock import Clock
from ..runtime.progress import Reporter
from ..solver.api import Solver, as_solver

_LEAST_SHARE = 0.1


@dataclass(frozen=True)
class Analysis:
    """`solution` holds what is proved, and `estimates` the moves that it leaves out.

    `score` is the mover's prospects, from -1 to 1. It is an estimate where the outcome is unknown or open.
    """

    solution: Solution
    estimates: tuple[MoveEstimate, ...]
    score: float

    @property
    def values(self) -> tuple[MoveValue | MoveEstimate, ...]:
        """Every move that has a value, best first: estimates rank above proved losses."""
        proved = self.solution.moves
        keeping = sum(value.outcome != Outcome.LOSS for value in proved)
        return proved[:keeping] + self.estimates + proved[keeping:]

    def describe(self) -> str:
        """The proved result in words, or else the estimate."""
        if self.solution.outcome != Outcome.UNKNOWN:
            return self.solution.describe()
        return f"not proved: about {self.score:+.2f} for player {self.solution.position.turn}"

    def _repr_svg_(self) -> str:
        from ..views.svg import render_svg

        return render_svg(self.solution.position, values=self.values, caption=self.describe())


def analyse(
    position: Position | str,
    *,
    seconds: float | None = None,
    all_moves: bool = True,
    solver: Solver | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Analysis:
    """Prove what `seconds` (1 by default) allows, and estimate the rest. A `solver` lends its tables."""
    position, solver = as_position(position), as_solver(solver)
    clock = Clock(limits.check_seconds(seconds, limits.MOVE_SECONDS))
    solve = partial(solver.solve, position, progress=progress, stop=stop)

    def time_for(share: float) -> float:
        return min(limits.SOLVE_SECONDS**2, max(_LEAST_SHARE * clock.limit, share * clock.remaining))

    is_duel = len(position.alive) == 2 and not position.is_placing
    solution = solve(seconds=time_for(0.7 if is_duel else 0.45))
    if solution.outcome == Outcome.UNKNOWN and is_duel:
        solution = solve(seconds=time_for(0.5), plies=False)
    elif solution.outcome != Outcome.UNKNOWN and all_moves and not _is_complete(solution):
        solution = replace(
            solution, moves=solve(seconds=time_for(0.6), all_moves=True).moves or solution.moves
        )
    if solution.outcome in SCORES and (_is_complete(solution) or not all_moves):
        return Analysis(solution, (), SCORES[solution.outcome])

    seconds = min(time_for(1.0), limits.SOLVE_SECONDS)
    found = solver.best_move(position, engine="mcts", seconds=seconds, progress=progress, stop=stop)
    if solution.outcome == Outcome.UNKNOWN:
        solution = _from_search(solution, found)
    proved = {value.move for value in solution.moves}
    estimates = tuple(estimate for estimate in found.moves if estimate.move not in proved)
    return Analysis(solution, estimates, SCORES.get(solution.outcome, found.score))


def _is_complete(solution: Solution) -> bool:
    return len(solution.moves) == len(solution.position.legal_moves())


def _from_search(unknown: Solution, found: BestMove) -> Solution:
    position = unknown.position
    if found.outcome == Outcome.WIN:
        value = MoveValue(found.move, Outcome.WIN, position.turn)
        return Solution(position, Outcome.WIN, position.turn, None, found.move, (value,), found.line)
    return replace(unknown, best=found.move, line=found.line)
