"""The engine `auto` with three or four in: the learned search, over moves that hand nobody a win."""

import itertools
from collections.abc import Sequence
from contextlib import suppress

from ..engines.chances import exact_chances
from ..engines.choice import Choice, Estimate
from ..engines.evaluation import LOGIT
from ..engines.learned import Search
from ..engines.ranking import by_one_ply_score, one_ply_scores
from ..errors import LimitError
from ..game.verdicts import Forced
from ..multiplayer.forced_wins import MultiplayerSolver, solve_multiplayer
from ..rules.rules import NOBODY, State
from ..rules.states import children_of

# Tune these with `python -m benchmarks.tune constant`, on the workload `league`.
_PROOF_SHARE = 0.3
_SEARCH_SHARE = 0.7
"""Of what the proofs leave. The rest is held back to prove the move that the search likes best."""
_CAUTION = 0.03
"""The chance that one LOGIT of the evaluation is worth.

The search trusts a rival not to put the mover out only to lose the duel, but many rivals will do just that.
"""


class Adviser:
    """Spends a control's budget on one state."""

    def __init__(self, state: State, solver: MultiplayerSolver, search: Search) -> None:
        self._state, self._solver, self._control = state, solver, solver.control
        self._search = search
        self._children = children_of(solver.layout, state)
        self._values = {
            move: forced.one_ply_earlier()
            for move, child in self._children.items()
            if (forced := solver.without_search(child))
        }
        """The moves that are proved."""

    def choose(self) -> Choice:
        with suppress(LimitError), self._control.share(_PROOF_SHARE):
            self._prove_all()
        if self._wins():
            return self._win()
        with self._control.share(1 if self._is_complete() else _SEARCH_SHARE):
            self._search.run(self._solver.forced)
        found = self._with_caution(self._search.choice())
        with suppress(LimitError):
            self._prove_first([each.move for each in found.estimates])
        return self._win() if self._wins() else self._choice(found)

    def _with_caution(self, found: Choice) -> Choice:
        """Among moves of about the same chance, prefer the one that leaves the mover's marbles safest."""
        scores, mover = one_ply_scores(self._solver.layout, self._state), self._state.turn

        def worth(each: Estimate) -> float:
            return each.chances[mover] + _CAUTION * scores[each.move] / LOGIT

        return found._replace(estimates=sorted(found.estimates, key=worth, reverse=True))

    def _attempt(self, move: int, level: int) -> None:
        if move not in self._values and (forced := self._solver.attempt(self._children[move], level)):
            self._values[move] = forced.one_ply_earlier()

    def _prove_all(self) -> None:
        """Every move gets one level of effort before any gets the next."""
        ranked = by_one_ply_score(self._solver.layout, self._state)
        for level in itertools.takewhile(lambda _: not self._is_complete(), itertools.count()):
            for move in ranked:
                self._attempt(move, level)

    def _prove_first(self, ranked: Sequence[int]) -> None:
        """Go down the list until a move is proved that does not lose."""
        for move in ranked:
            for level in itertools.count():
                if move in self._values or self._looks_lost(move):
                    break
                self._attempt(move, level)
            if not self._looks_lost(move):
                return
        self._prove_all()

    def _is_complete(self) -> bool:
        return len(self._values) == len(self._children)

    def _wins(self) -> dict[int, Forced]:
        return {move: value for move, value in self._values.items() if value.seat == self._state.turn}

    def _looks_lost(self, move: int) -> bool:
        """Whether it puts its maker out, or is proved or suspected to hand another a forced win."""
        child, mover = self._children[move], self._state.turn
        if not child.alive >> mover & 1:
            return True
        if move in self._values:
            return self._values[move].seat not in (NOBODY, mover)
        return self._solver.looks_won(child, mover)

    def _win(self) -> Choice:
        """Only the shortest win, or one that places or drops a marble, is sure to make progress."""
        state, wins = self._state, self._wins()
        best = min(wins, key=lambda move: wins[move].plies or 0)
        chances = exact_chances(self._solver.layout, state, wins[best]) or ()
        with suppress(LimitError):
            forced, line, *_ = solve_multiplayer(state, self._solver, all_moves=False)
            return Choice("exact", line, 1.0, forced.plies or 0, forced, chances=chances)
        if self._is_complete() or self._children[best].occupied != state.occupied:
            return Choice("exact", [best], 1.0, wins[best].plies or 0, wins[best], chances=chances)
        return Choice("exact", [best], 0.99, chances=chances)

    def _estimate(self, guess: Estimate) -> Estimate:
        """It has chances only where they are exact."""
        value = self._values.get(guess.move)
        exact = value and exact_chances(self._solver.layout, self._children[guess.move], value)
        return guess._replace(score=2 * exact[self._state.turn] - 1, chances=exact) if exact else guess

    def _choice(self, found: Choice) -> Choice:
        def rank(each: Estimate) -> tuple[bool, bool, bool, int]:
            """The search's order stands among the moves that hold. Of the losses, the slowest comes first."""
            value, is_lost = self._values.get(each.move), self._looks_lost(each.move)
            is_out = not self._children[each.move].alive >> self._state.turn & 1
            return is_lost, is_out, is_lost and value is not None, -((value and value.plies) or 0)

        estimates = sorted(map(self._estimate, found.estimates), key=rank)
        best, forced = estimates[0], None
        if self._is_complete():
            winners = {value.seat for value in self._values.values()}
            forced = self._values[best.move] if len(winners) == 1 else Forced(NOBODY)
        is_lost = forced is not None and forced.seat != NOBODY
        score = -1.0 if is_lost else max(-0.99, min(0.99, best.score))
        return Choice(found.method, [best.move], score, found.depth, forced, estimates, best.chances)
