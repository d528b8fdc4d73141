"""All that can be said of a position in a given time: proofs where possible, and estimates for the rest."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from ..engines.chances import exact_chances
from ..engines.choice import BestMove
from ..engines.ranking import one_ply_scores
from ..game.blind_explanations import explanation_of
from ..game.conversion import bit_of, layout_of, seat_of, state_of
from ..game.move import Move
from ..game.position import Position, exact_position
from ..game.referee import as_situation
from ..game.result import Result
from ..game.situation import Document, Situation
from ..game.solutions import (
    SCORES,
    Chances,
    MoveEstimate,
    MoveValue,
    Outcome,
    Solution,
    describe_chances,
    describe_safety,
    in_order,
    outcome_of,
    sort_key,
)
from ..game.verdicts import Forced, solution_of
from ..proof.book import from_the_book
from ..rules.rules import NOBODY
from ..runtime import limits
from ..runtime.control import Clock, Reporter
from ..solver.api import Solver, as_solver

_LEAST_SHARE = 0.1
_SEED = 0
"""Every analysis has the same seed, so that only the time that it gets can change what it finds."""


@dataclass(frozen=True)
class Analysis(Result):
    """`solution` holds what is proved, and `estimates` the moves that it leaves out.

    `score` is the mover's prospects, from -1 to 1. It and `chances`, which are those after the best move,
    are estimates where the outcome is unknown or open.
    """

    solution: Solution
    estimates: tuple[MoveEstimate, ...]
    score: float
    chances: Chances = ()
    from_book: bool = False
    """Whether the outcome and the best move are those of the package's book."""
    game: Situation | None = field(default=None, compare=False)
    """The blind game on a confirmed set that the solution's position stands for."""

    @property
    def values(self) -> tuple[MoveValue | MoveEstimate, ...]:
        """Every move that has a value, best first: wins, the others by their maker's chance, and losses."""
        solution = self.solution

        def rank(value: MoveValue | MoveEstimate) -> tuple[bool, int, float]:
            outcome = value.outcome if isinstance(value, MoveValue) else None
            chance = value.chances[solution.position.turn - 1] if value.chances else 0.0
            return value.move != solution.best, (outcome == Outcome.LOSS) - (outcome == Outcome.WIN), -chance

        return tuple(sorted(solution.moves + self.estimates, key=rank))

    def describe(self) -> str:
        """The proved result in words, and the chances where that does not settle them."""
        outcome, chances = (
            self.solution.outcome,
            f"chances {describe_chances(self.chances)}" if self.chances else "",
        )
        if outcome in SCORES:
            is_searching = self.estimates and not any(each.outcome == outcome for each in self.solution.moves)
            note = (
                ", but the move that does it is not proved yet"
                if is_searching
                else " (book)" * self.from_book
            )
            return self.solution.describe() + note
        proved = describe_safety(self.solution.cannot_lose) or "not proved"
        return "; ".join(
            filter(None, [self.solution.describe() if outcome == Outcome.OPEN else proved, chances])
        )

    def _document(self) -> Document:
        position, best = self.solution.position, self.solution.best
        about = (self.game or position)._about()
        return (
            self.solution._document()
            | about
            | {
                "explanation": best and explanation_of(position, best).describe(),
                "verdict": self.describe(),
                "score": self.score,
                "chances": self.chances,
                "from_book": self.from_book,
                "estimates": self.estimates,
            }
        )

    def _repr_svg_(self) -> str:
        from ..views.svg import render_svg

        return render_svg(self.solution.position, values=self.values, caption=self.describe())


def analyse(
    position: Situation | str,
    *,
    seconds: float | None = None,
    all_moves: bool = True,
    solver: Solver | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Analysis:
    """Prove what `seconds` (1 by default) allows, and estimate the rest. It takes a blind game too.

    Without `all_moves`, it stops at the best move. A `solver` lends its tables. `progress` is called about
    ten times a second, and setting `stop` ends the call early.

    >>> analyse(".11/..2/2.. 132/211 1").describe()
    'player 1 wins in 7 plies'
    """
    solver, clock = as_solver(solver), Clock(limits.check_seconds(seconds, limits.MOVE_SECONDS))
    given = as_situation(position)
    if exact := exact_position(given):
        found = _of_position(exact, solver, clock, all_moves, progress, stop)
        return found if exact is given else replace(found, game=given)
    if given.is_over:
        return _of_finished_game(given)
    best = solver.best_move(given, seconds=clock.limit, seed=_SEED, progress=progress, stop=stop)
    solution = Solution(
        cast(Position, given), Outcome.UNKNOWN, best=best.move, reason="the set is not confirmed"
    )
    return Analysis(solution, best.moves, best.score, best.chances)


def _of_finished_game(game: Situation) -> Analysis:
    """Whatever the holes are, everyone has seen who won."""
    outcome = outcome_of(game.turn, game.winner, game.alive)
    chances = tuple(float(player + 1 == game.winner) for player in range(game.players))
    return Analysis(Solution(cast(Position, game), outcome, game.winner, 0), (), SCORES[outcome], chances)


def _of_position(
    position: Position,
    solver: Solver,
    clock: Clock,
    all_moves: bool,
    progress: Reporter | None,
    stop: threading.Event | None,
) -> Analysis:
    solve = partial(solver.solve, position, progress=progress, stop=stop)

    def time_for(share: float) -> float:
        return min(limits.SOLVE_SECONDS**2, max(_LEAST_SHARE * clock.limit, share * clock.remaining))

    is_duel = len(position.alive) == 2 and not position.is_placing
    known = from_the_book(position)
    solution = solution_of(position, known) if known else solve(seconds=time_for(0.7 if is_duel else 0.45))
    if solution.outcome == Outcome.UNKNOWN and is_duel:
        solution = solve(seconds=time_for(0.5), plies=False)
    elif (
        solution.outcome != Outcome.UNKNOWN
        and (all_moves or solution.outcome == Outcome.OPEN)
        and not _is_complete(solution)
    ):
        more = {
            value.move: value for value in solution.moves + solve(seconds=time_for(0.5), all_moves=True).moves
        }
        solution = replace(solution, moves=in_order(more.values(), solution.best))
    if position.is_placing and len(position.alive) == 2 and solution.outcome in SCORES:
        is_complete = all_moves and _is_complete(solution)
        if solution.winner or is_complete:
            seconds = time_for(0.9 if is_complete else 0.6)
            solution = _with_plies(solution, solve(seconds=seconds, shortest=True, all_moves=is_complete))
            known = None if solution.plies else known
    if (
        solution.outcome in SCORES
        and (_is_complete(solution) or not all_moves)
        and all(_exact_chances(position, value) for value in solution.moves)
    ):
        return replace(_analysis(solution, None), from_book=bool(known))

    engine: limits.EngineName = (
        "auto" if len(position.alive) > 2 and solution.outcome not in SCORES else "mcts"
    )
    # Once every move is proved, only the chances are left, and those need little time.
    seconds = min(time_for(1.0), limits.MOVE_SECONDS if _is_complete(solution) else limits.SOLVE_SECONDS)
    found = solver.best_move(
        position, engine=engine, seconds=seconds, seed=_SEED, progress=progress, stop=stop
    )
    return replace(_analysis(_with_search(solution, found), found), from_book=bool(known))


def _with_plies(solution: Solution, shortest: Solution) -> Solution:
    """Add what a search for the length of the win has found, even if it was cut short."""
    values = {value.move: value for value in solution.moves}
    values |= {value.move: value for value in shortest.moves if value.plies}
    solution = shortest if shortest.plies else solution
    return replace(solution, moves=in_order(values.values(), solution.best), reason=None)


def _best_looking_first(solution: Solution, values: Iterable[MoveValue]) -> tuple[MoveValue, ...]:
    """Placements that nothing exact tells apart."""
    position, values = solution.position, tuple(values)
    if not position.is_placing or len(values) < 2:
        return values
    scores = one_ply_scores(layout_of(position), state_of(position))

    def rank(value: MoveValue) -> tuple[object, ...]:
        return value.move != solution.best, sort_key(value)[:2], -scores[bit_of(value.move)]

    return tuple(sorted(values, key=rank))


def with_earlier_proof(found: Analysis, earlier: Solution) -> Analysis:
    """Keep a win, a draw or a loss that was proved before, if there was no time to prove it again."""
    position, solution = earlier.position, found.solution
    values = {value.move: value for value in earlier.moves}
    if earlier.outcome == Outcome.LOSS:
        values = {move: MoveValue(move, Outcome.LOSS, earlier.winner) for move in position.legal_moves()}
    values = {move: replace(value, chances=_exact_chances(position, value)) for move, value in values.items()}
    values |= {value.move: value for value in solution.moves}
    moves = _best_looking_first(solution, in_order(values.values(), solution.best))
    estimates = tuple(each for each in found.estimates if each.move not in values)
    if solution.outcome != Outcome.UNKNOWN or earlier.outcome not in SCORES:
        return replace(found, solution=replace(solution, moves=moves), estimates=estimates)
    best = next((value.move for value in moves if value.outcome == earlier.outcome), solution.best)
    chances = _proved_chances(position, earlier.winner)
    proved = replace(earlier, best=best, line=(best,) if best else ())
    proved = replace(proved, moves=_best_looking_first(proved, in_order(moves, best)))
    return Analysis(proved, estimates, SCORES[earlier.outcome], chances)


def _exact_chances(position: Position, value: MoveValue) -> Chances:
    """Where a move's value settles them."""
    if value.outcome == Outcome.LOSS and not value.winner:
        return ()  # its maker is out, and the rest of the game may not have been solved
    return _proved_chances(position.play(value.move), value.winner)


def _proved_chances(position: Position, winner: int | None) -> Chances:
    forced = Forced(NOBODY if winner is None else seat_of(winner))
    return exact_chances(layout_of(position), state_of(position), forced) or ()


def _with_suicides(solution: Solution, moves: Iterable[Move]) -> Solution:
    """A move that puts its maker out is a loss, whatever else is known."""
    position, solved = solution.position, {value.move for value in solution.moves}
    reached = {move: position.play(move) for move in moves if move not in solved}
    losses = tuple(
        MoveValue(move, Outcome.LOSS, end.winner, 1 if end.is_over else None)
        for move, end in reached.items()
        if position.turn not in end.alive and end.winner != position.turn
    )
    return replace(solution, moves=solution.moves + losses)


def _analysis(solution: Solution, found: BestMove | None) -> Analysis:
    position = solution.position
    guesses = {estimate.move: estimate for estimate in (found.moves if found else ())}
    solution = _with_suicides(solution, guesses)
    moves = tuple(
        replace(
            value, chances=_exact_chances(position, value) or getattr(guesses.get(value.move), "chances", ())
        )
        for value in solution.moves
    )
    proved = {value.move: value for value in moves}
    if position.is_over:
        chances = _proved_chances(position, position.winner)
    else:
        best = solution.best and (proved.get(solution.best) or guesses.get(solution.best))
        chances = (best and best.chances) or (found.chances if found else ())
    estimates = tuple(estimate for move, estimate in guesses.items() if move not in proved)
    score = SCORES.get(solution.outcome, found.score if found else 0.0)
    return Analysis(replace(solution, moves=_best_looking_first(solution, moves)), estimates, score, chances)


def _is_complete(solution: Solution) -> bool:
    return len(solution.moves) == len(solution.position.legal_moves())


def _with_search(solution: Solution, found: BestMove) -> Solution:
    """The search's move is the best where nothing exact says otherwise."""
    position = solution.position
    if solution.outcome == Outcome.UNKNOWN and found.outcome == Outcome.WIN:
        value = MoveValue(found.move, Outcome.WIN, position.turn)
        return Solution(position, Outcome.WIN, position.turn, None, found.move, (value,), found.line)
    keeping = {value.move for value in solution.moves if value.outcome == Outcome.OPEN}
    # With three or four in, the best move is the one with the highest of the chances that are shown.
    ranked = sorted(found.moves, key=lambda each: -(each.chances[position.turn - 1] if each.chances else 0))
    if solution.outcome == Outcome.UNKNOWN:
        best = ranked[0].move if ranked and len(position.alive) > 2 else found.move
        return replace(solution, best=best, line=found.line if best == found.move else (best,))
    if solution.outcome == Outcome.OPEN and (kept := [each.move for each in ranked if each.move in keeping]):
        return replace(solution, best=kept[0], line=(kept[0],), moves=in_order(solution.moves, kept[0]))
    return solution
