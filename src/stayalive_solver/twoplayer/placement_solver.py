"""Proves who wins a two-player position with marbles in hand, one question at a time: can this seat win?

The root takes its cells in a fixed order, so that its best move does not depend on the threads. One placement
that gets the mover its way settles it, and otherwise all must be looked at.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import cast

from ..errors import LimitError
from ..game.verdicts import Forced, Verdict
from ..rules.rules import NO_MOVE, NOBODY, State, in_hand
from ..rules.states import after, children_of, marble_count, moves_in
from ..runtime.control import Control
from .claims import ClaimCache, Claims, question, says_yes
from .outcome_prover import leaves_below
from .placement_prover import Leaves, PlacementProver

Children = list[tuple[int, State]]
REPLIES = "placements"
"""The stage of progress that counts the replies that are refuted."""
_NODES_FOR_AN_EASY_CELL = 2**20
_FEWEST_WATCHED = 2


class PlacementSearch(ABC):
    """A subclass says where the work below a state is done."""

    def __init__(self, claims: ClaimCache, control: Control) -> None:
        self.claims, self.control, self._layout = claims, control, claims.start.layout

    def ask(self, state: State, seat: int) -> int:
        """A claim's answer, or LimitError."""
        try:
            return self._answer(state, seat, self._choose)
        finally:
            self.claims.save()

    def _answer(self, state: State, seat: int, find: Callable[[State, int], int]) -> int:
        cell = self.claims.get(state, seat)
        if cell is None:
            self.control.check()
            cell = find(state, seat)
            self.claims.record({question(state, seat): cell})
        return cell

    @abstractmethod
    def _choose(self, state: State, seat: int) -> int:
        """The answer for a state that has none yet."""

    def _children(self, state: State) -> Children:
        children = children_of(self._layout, state)
        return [(cell, children[cell]) for cell in self.claims.start.ranked(state)]


class ThreadedSearch(PlacementSearch):
    """In this process, with the compiled search below the root.

    Without `keeps_all`, that search's claims are dropped. `make_leaves` is given the number of marbles, and a
    guess at the leaves.
    """

    def __init__(
        self,
        claims: ClaimCache,
        control: Control,
        make_leaves: Callable[[int, int], Leaves],
        *,
        keeps_all: bool = True,
    ) -> None:
        super().__init__(claims, control)
        self._make_leaves, self._keeps_all = make_leaves, keeps_all
        self._made: PlacementProver | None = None
        self._replies, self._seat = list[State](), 0

    def _prover(self, state: State) -> PlacementProver:
        """It is sized for the first state that needs it."""
        if self._made is None:
            leaves = self._make_leaves(marble_count(state), leaves_below(self._layout, state))
            self._made = PlacementProver(leaves, self.control)
            self._made.learn(state, self.claims.all_known())
        return self._made

    def _take(self, claims: Claims) -> None:
        self.claims.record(claims)
        self._count_replies()

    def _count_replies(self) -> None:
        """Progress is how many of the opponent's first placements have been refuted."""
        refuted = sum(self.claims.peek(reply, self._seat) is not None for reply in self._replies)
        self.control.meter.count(REPLIES, refuted, len(self._replies) or None)

    def _watch_replies(self, state: State, seat: int) -> None:
        if state.turn != seat and in_hand(state) > _FEWEST_WATCHED:
            self._replies, self._seat = [*children_of(self._layout, state).values()], seat
            self._count_replies()

    def _choose(self, state: State, seat: int) -> int:
        self._prover(state)
        self._watch_replies(state, seat)
        for cell, child in self._children(state):
            if state.turn == seat:
                self._watch_replies(child, seat)
            if self.wins(child, seat) == (state.turn == seat):
                return cell
        return NO_MOVE

    def wins(self, state: State, seat: int) -> bool:
        """Whether the seat wins, by whichever cell."""
        prover = self._prover(state)
        if not state.hand:
            return prover.leaves.wins(state, seat)
        decide = partial(prover.decide, on_claims=self._take if self._keeps_all else None)
        return says_yes(state, seat, self._answer(state, seat, decide))

    def winner(self, state: State) -> int:
        """The seat that last got its way is asked about first, since it is likely to win again."""
        prover = self._prover(state)
        if not state.hand:
            return prover.leaves.winner(state)
        seats = prover.likelier, 1 - prover.likelier
        try:
            return next((seat for seat in seats if self.wins(state, seat)), NOBODY)
        finally:
            self.claims.save()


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
    """Ask about each seat's win until the outcome is known. It raises LimitError if a limit comes first."""
    verdict = _verdict(state, search.claims, search.ask)
    assert verdict is not None
    return verdict


def solve_placing(state: State, search: ThreadedSearch, *, all_moves: bool) -> Verdict:
    verdict = prove(state, search)
    return with_every_placement(state, verdict, search) if all_moves else verdict


def with_every_placement(state: State, verdict: Verdict, search: ThreadedSearch) -> Verdict:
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
