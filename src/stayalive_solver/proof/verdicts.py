"""The verdict that the claims of both seats add up to."""

from collections.abc import Callable
from typing import cast

from ..game.crossing import Forced, Verdict
from ..kernel.rules import NO_MOVE, NOBODY, State, after, in_hand, moves_in
from .claim_cache import ClaimCache
from .claims import says_yes
from .placement_search import LocalSearch, PlacementSearch
from .sliding import winner_of_leaf

Ask = Callable[[State, int], int | None]
"""Gives a claim's answer, or None if it does not know."""


def _winner(state: State, ask: Ask) -> tuple[int, int] | None:
    """The winning seat or NOBODY, and the mover's cell or NO_MOVE, if `ask` knows enough."""
    mover, other = state.turn, 1 - state.turn
    winning = ask(state, mover)
    if winning is not None and winning != NO_MOVE:
        return mover, winning
    holding = ask(state, other)
    if holding == NO_MOVE:
        return other, NO_MOVE
    return None if winning is None or holding is None else (NOBODY, holding)


def _verdict(state: State, claims: ClaimCache, ask: Ask) -> Verdict | None:
    if (found := _winner(state, ask)) is None:
        return None
    (winner, cell), layout = found, claims.start.layout
    moves = dict.fromkeys(moves_in(layout, state) if cell == NO_MOVE else [cell], Forced(winner))
    # The line follows the proof as far as it is known. A loser takes the cell that looks safest.
    line, answer = [], cast(int | None, cell)
    while answer is not None:
        line.append(claims.start.ranked(state)[0] if answer == NO_MOVE else answer)
        state = after(layout, state, line[-1])
        answer = claims.get(state, 1 - state.turn if winner == NOBODY else winner) if state.hand else None
    return Verdict(Forced(winner), line, moves)


def prove(state: State, search: PlacementSearch) -> Verdict:
    """Or raise LimitError."""
    verdict = _verdict(state, search.claims, search.ask)
    assert verdict is not None
    return verdict


def solve_placing(state: State, search: LocalSearch, *, all_moves: bool) -> Verdict:
    verdict, layout = prove(state, search), search.claims.start.layout
    if not all_moves:
        return verdict
    return verdict.with_moves(
        search.claims.start.ranked(state),
        lambda cell: Forced(_winner_after(after(layout, state, cell), search)),
    )


def _winner_after(child: State, search: LocalSearch) -> int:
    if not child.hand:
        return winner_of_leaf(search.prover(child), child)
    seats = (0, 1) if search.likely_winner(child) == 0 else (1, 0)
    return next((seat for seat in seats if says_yes(child, seat, search.ask(child, seat))), NOBODY)


def recall(state: State, claims: ClaimCache, *, all_moves: bool = False) -> Verdict | None:
    """The verdict, if it needs no more work."""
    verdict = _verdict(state, claims, claims.get)
    if verdict is None or not all_moves:
        return verdict
    moves, layout = {}, claims.start.layout
    for cell in moves_in(layout, state):
        if in_hand(state) == 1 or (found := _winner(after(layout, state, cell), claims.get)) is None:
            return None
        moves[cell] = Forced(found[0])
    return verdict._replace(moves=moves)
