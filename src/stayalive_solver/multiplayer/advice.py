"""Chooses a move with three or four in: the best prospects, among the moves that hand nobody a forced win."""

import itertools
from contextlib import suppress

from ..engines.chances import Rollouts, exact_chances
from ..engines.choice import Choice, Estimate
from ..errors import LimitError
from ..game.conversion import Forced
from ..game.results import Chances
from ..kernel.rules import NOBODY, State, children_of
from .forced_wins import MultiplayerSolver, solve_multiplayer

_GLANCE_SHARE, _PROOF_SHARE, _LAST_RESORT_SHARE = 0.05, 0.5, 0.9
_GLANCE_GAMES = 2


class Adviser:
    """Spends a control's budget on one state. `values` holds the moves that it has proved."""

    def __init__(self, state: State, solver: MultiplayerSolver, seed: int) -> None:
        self._state, self._solver, self._control = state, solver, solver.control
        self._children = children_of(solver.layout, state)
        self._tally = Rollouts(solver.layout, self._children, solver.control, seed, hero=state.turn)
        self.values: dict[int, Forced] = {}

    def choose(self) -> Choice:
        with self._control.share(_GLANCE_SHARE):
            self._tally.play(self._children, _GLANCE_GAMES)
        for move, child in self._children.items():
            if forced := self._solver.at_a_glance(child):
                self.values[move] = forced.one_ply_earlier()
        with suppress(LimitError), self._control.share(_PROOF_SHARE):
            self._prove_moves(until_safe=False)
        # Nothing matters more than one safe move.
        with suppress(LimitError), self._control.share(_LAST_RESORT_SHARE):
            self._prove_moves(until_safe=True)
        if wins := {move: value for move, value in self.values.items() if value.seat == self._state.turn}:
            return self._win(wins)
        safe = [move for move, value in self.values.items() if self._is_safe(move, value)]
        unproved = [move for move in self._children if move not in self.values]
        candidates = safe or self._hopeful(unproved) or list(self._children)
        sampled = [move for move in candidates if not self._exact(move)]
        return self._choice(candidates, self._tally.race(sampled)[0] if sampled else None)

    def _prove_moves(self, *, until_safe: bool) -> None:
        """All at one level of effort before any at the next, the likeliest first."""
        ranked, mover = self._tally.ranked(self._children), self._state.turn
        for level in itertools.count():
            unproved = [move for move in ranked if move not in self.values]
            for move in self._hopeful(unproved) if until_safe else unproved:
                if until_safe and any(
                    value.seat == mover or self._is_safe(each, value) for each, value in self.values.items()
                ):
                    return
                if forced := self._solver.attempt(self._children[move], level):
                    self.values[move] = forced.one_ply_earlier()
            if len(self.values) == len(ranked):
                return

    def _hopeful(self, moves: list[int]) -> list[int]:
        """Those that do not look lost already, or else all of them."""
        return [
            move for move in moves if not self._solver.looks_won(self._children[move], self._state.turn)
        ] or moves

    def _is_safe(self, move: int, value: Forced) -> bool:
        return value.seat == NOBODY and self._children[move].alive >> self._state.turn & 1 == 1

    def _exact(self, move: int) -> Chances | None:
        value = self.values.get(move)
        return value and exact_chances(self._solver.layout, self._children[move], value)

    def estimate(self, move: int) -> Estimate:
        """It has chances only where they are exact."""
        exact = self._exact(move)
        chance = exact[self._state.turn] if exact else float(self._tally.points(move)[self._state.turn])
        return Estimate(move, self._tally.played(move), 2 * chance - 1, exact or ())

    def _win(self, wins: dict[int, Forced]) -> Choice:
        """Only the shortest win, or one that places or drops a marble, is sure to make progress."""
        state = self._state
        best = min(wins, key=lambda move: wins[move].plies or 0)
        chances = self._exact(best) or ()
        with suppress(LimitError):
            verdict = solve_multiplayer(state, self._solver, all_moves=False)
            return Choice(
                "exact", verdict.line, 1.0, verdict.forced.plies or 0, verdict.forced, chances=chances
            )
        if len(self.values) == len(self._children) or self._children[best].occupied != state.occupied:
            return Choice("exact", [best], 1.0, wins[best].plies or 0, wins[best], chances=chances)
        return Choice("exact", [best], 0.99, chances=chances)

    def _choice(self, candidates: list[int], favourite: int | None) -> Choice:
        def rank(move: int) -> tuple[bool, bool, float, int]:
            value = self.values.get(move)
            is_in_the_running = move == favourite or (move in candidates and self._exact(move) is not None)
            return (
                is_in_the_running,
                move in candidates,
                self.estimate(move).score,
                (value and value.plies) or 0,
            )

        estimates = [self.estimate(move) for move in sorted(self._children, key=rank, reverse=True)]
        best, forced = estimates[0], None
        if len(self.values) == len(self._children):
            winners = {value.seat for value in self.values.values()}
            forced = self.values[best.move] if len(winners) == 1 else Forced(NOBODY)
        is_lost = forced is not None and forced.seat != NOBODY
        score = -1.0 if is_lost else max(-0.99, min(0.99, best.score))
        return Choice("sampling", [best.move], score, 1, forced, estimates, best.chances)
