"""Chooses a move where no value is exact, by the search over the learned value.

Wherever two are left and the answers settle the cells under their marbles, the exact methods work on a board
that fits those answers. One slip could make that board wrong, so their results count only as estimates.
"""

from contextlib import suppress
from functools import cache

from ..engines.choice import Choice, Estimate
from ..engines.expectimax import PATIENCE
from ..engines.learned import Search, estimate_of
from ..errors import LimitError
from ..game.conversion import layout_of
from ..game.position import on_board
from ..game.verdicts import Forced, Verdict
from ..rules.rules import NOBODY, State
from ..tablebase.arena import Tablebase
from ..tablebase.builder import NODES_A_SECOND
from .methods import solve_for_plies
from .request import Request

_EXACT_SHARE = 0.7
"""Of the budget, for a root that the exact methods can solve."""
_GUESS_WEIGHT = 0.01
"""Beside an exact value, the network's guess only orders the moves that are equally good."""


def search_of(request: Request) -> Search:
    return Search(request.subject or request.position, request.caches.memory, request.control)


def choose_by_odds(request: Request) -> Choice:
    """There is always a move, whatever the budget."""
    subject, state, control = request.subject or request.position, request.state, request.control
    control.threads = 1  # Each duel is too little work to share.
    search = search_of(request)

    @cache
    def tablebase() -> Tablebase:
        if subject._likely_board:
            return request.caches.tablebase
        return Tablebase(layout_of(on_board(subject, subject._fitting_board)), request.caches.memory)

    def solve(duel: State, all_moves: bool = False) -> Verdict:
        # Tables that would take too long are turned down by their number of nodes, before any time is spent.
        with control.at_most(control.affords(NODES_A_SECOND)):
            return solve_for_plies(duel, tablebase(), control, all_moves=all_moves)

    if subject._likely_board and state.alive.bit_count() == 2 and not state.hand:
        with suppress(LimitError), control.share(_EXACT_SHARE):
            return _by_values(search.choice(), solve(state, all_moves=True), state)
    search.run(lambda duel: solve(duel).forced)
    return search.choice()


def _by_values(guess: Choice, verdict: Verdict, state: State) -> Choice:
    def estimate(each: Estimate, forced: Forced) -> Estimate:
        lead = 0.0 if forced.seat == NOBODY else PATIENCE ** (forced.plies or 1) / 2
        exact = [
            (state.alive >> seat & 1) * (0.5 + (lead if seat == forced.seat else -lead)) for seat in range(4)
        ]
        # In a won game, nothing may outweigh a ply, or the win might never come.
        weight = _GUESS_WEIGHT if forced.seat == NOBODY else 0.0
        chances = [
            sure + weight * (guessed - sure) for sure, guessed in zip(exact, each.chances, strict=False)
        ]
        return estimate_of(each.move, each.visits, chances, state.turn)

    estimates = [estimate(each, verdict.moves[each.move]) for each in guess.estimates]
    estimates.sort(key=lambda each: -each.chances[state.turn])
    best = estimates[0]
    return Choice(
        guess.method, [best.move], best.score, verdict.forced.plies or 1, None, estimates, best.chances
    )
