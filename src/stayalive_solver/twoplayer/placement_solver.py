"""Proves who wins a two-player position with marbles in hand, one question at a time: can this seat win?"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import cast

from ..errors import LimitError
from ..game.verdicts import Forced, Verdict
from ..rules.rules import NO_MOVE, NOBODY, State, in_hand
from ..rules.states import after, children_of, moves_in
from ..runtime.control import Control, Meter
from .claims import ClaimCache, Claims, says_yes
from .placement_prover import PlacementProver

REPLIES = "placements"
"""The stage of progress that counts the replies that are refuted."""
_NODES_FOR_AN_EASY_CELL = 2**20


class PlacementSolver:
    """Answers from the claims, or else by a prover that is made for the first state that needs one.

    Without `keeps_all`, only the claims that were asked for are kept.
    """

    def __init__(
        self, claims: ClaimCache, control: Control, make: Callable[[State], PlacementProver], keeps_all: bool
    ) -> None:
        self.claims, self.control = claims, control
        self._make, self._keeps_all = make, keeps_all
        self._made: PlacementProver | None = None

    def _prover(self, state: State) -> PlacementProver:
        if self._made is None:
            self._made = self._make(state)
            self._made.learn(state.setting, self.claims.all_known())
        return self._made

    def ask(self, state: State, seat: int) -> int:
        return self.claims.answer(state, seat, self._decide)

    def _decide(self, state: State, seat: int) -> int:
        prover = self._prover(state)
        if self._keeps_all:
            prover.on_claims = partial(_take, self.claims, self.control.meter, state, seat)
            prover.on_claims({})
        return prover.decide(state, seat)

    def winner(self, state: State) -> int:
        """The seat that last got its way is asked about first, since it is likely to win again."""
        prover = self._prover(state)
        if not state.hand:
            return prover.winner(state)
        seats = prover.likelier, 1 - prover.likelier
        return next((seat for seat in seats if says_yes(state, seat, self.ask(state, seat))), NOBODY)


def _take(claims: ClaimCache, meter: Meter, root: State, seat: int, new: Claims) -> None:
    """Progress is how many replies have been refuted, to the placement that is being tried."""
    claims.record(new)
    if in_hand(root) <= 2 or claims.peek(root, seat) is not None:
        return
    layout = claims.start.layout
    tried = (after(layout, root, cell) for cell in claims.start.ranked(root))
    state = root if root.turn != seat else next((at for at in tried if claims.peek(at, seat) is None), root)
    replies = children_of(layout, state).values()
    meter.count(REPLIES, sum(claims.peek(reply, seat) is not None for reply in replies), len(replies))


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


def prove(state: State, claims: ClaimCache, ask: Callable[[State, int], int]) -> Verdict:
    """Ask about each seat's win until the outcome is known. It raises LimitError if a limit comes first."""
    verdict = _verdict(state, claims, ask)
    assert verdict is not None
    return verdict


def solve_placing(state: State, search: PlacementSolver, *, all_moves: bool) -> Verdict:
    verdict = prove(state, search.claims, search.ask)
    return with_every_placement(state, verdict, search) if all_moves else verdict


def with_every_placement(state: State, verdict: Verdict, search: PlacementSolver) -> Verdict:
    """Add the winner after each move."""
    layout = search.claims.start.layout

    def solve(cell: int) -> Forced:
        return Forced(search.winner(after(layout, state, cell)))

    # The easy cells come first, so that a close contest cannot use up the time before they have their turn.
    cells, moves = search.claims.start.ranked(state), dict(verdict.moves)
    for cell in (cell for cell in cells if cell not in moves):
        with suppress(LimitError), search.control.at_most(_NODES_FOR_AN_EASY_CELL):
            moves[cell] = solve(cell)
    return verdict._replace(moves=moves).with_moves(cells, solve, search.control)


def known_verdict(state: State, claims: ClaimCache, *, all_moves: bool = False) -> Verdict | None:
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
