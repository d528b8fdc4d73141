"""Proves who wins a two-player position with marbles in hand.

It is a depth-first AND/OR search of the placements that asks one question at a time: can this seat force a
win? One placement that gets the mover its way settles a state, and otherwise all must be looked at.
"""

import itertools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol, cast

import numpy as np

from ..errors import LimitError
from ..game.verdicts import Forced, Verdict
from ..rules.rules import NO_MOVE, NOBODY, State, in_hand
from ..rules.states import after, children_of, marble_count, moves_in
from ..runtime.control import Control
from ..runtime.threads import share_out
from .claims import ClaimCache, as_rows, from_rows, question, says_yes, suits
from .outcome_prover import Effort, OutcomeProver, leaves_below
from .placement_search import CLAIM_WORDS, JOURNAL, REFUTED, UNPROVED, Journal, empty_journal, learn

Children = list[tuple[int, State]]
REPLIES = "placements"
"""The stage of progress that counts the replies that are refuted."""
_MOST_COMPILED = 6
"""Marbles in hand. Above that there are few states, and they are what threads share out."""
_CELLS_TRIED = 6
"""How many cells `_easy_cell` tries. Tune it with `python -m benchmarks.tune constant`, on `fullsize`."""
_JOURNAL_ROWS = 1024
_NODES_FOR_AN_EASY_CELL = 2**20


class Leaves(Protocol):
    """Decides the sliding states in which placements end. `solver/methods.py` chooses how."""

    @property
    def prover(self) -> OutcomeProver: ...

    def efforts(self, state: State) -> Sequence[Effort]:
        """Those with which the compiled search tries a placing state, in turn."""

    def winner(self, state: State) -> int: ...

    def wins(self, state: State, seat: int) -> bool: ...


class PlacementSearch(ABC):
    """The search itself. A subclass says where the work below a state is done."""

    def __init__(self, claims: ClaimCache, control: Control) -> None:
        self.claims, self.control, self._layout = claims, control, claims.start.layout

    def ask(self, state: State, seat: int) -> int:
        """A claim's answer, or LimitError."""
        try:
            known = self.claims.get(state, seat)
            return self._prove_root(state, seat) if known is None else known
        finally:
            self.claims.save()

    def _prove_root(self, state: State, seat: int) -> int:
        return self._answer(state, seat)

    def _answer(self, state: State, seat: int) -> int:
        cell = self.claims.get(state, seat)
        if cell is None:
            self.control.check()
            cell = self._choose(state, seat)
            self.claims.record({question(state, seat): cell})
        return cell

    @abstractmethod
    def _choose(self, state: State, seat: int) -> int:
        """The answer for a state that has none yet."""

    def _children(self, state: State) -> Children:
        children = children_of(self._layout, state)
        return [(cell, children[cell]) for cell in self.claims.start.ranked(state)]

    def _is_known_to_suit(self, state: State, child: State, seat: int) -> bool:
        return (known := self.claims.peek(child, seat)) is not None and suits(state, child, seat, known)

    def _first_that_suits(self, state: State, seat: int, children: Iterable[tuple[int, State]]) -> int:
        for cell, child in children:
            if (known := self.claims.peek(state, seat)) is not None:
                return known  # from another thread
            if suits(state, child, seat, self._answer(child, seat)):
                return cell
        return NO_MOVE


class ThreadedSearch(PlacementSearch):
    """In this process. Threads all run the same search, and share its claims and its tables.

    Where every move must be looked at, a thread leaves those that another is busy with until last. With few
    marbles left in hand, the compiled search nearly always settles a state. Without `keeps_all`, the claims
    below such a state are dropped. `make_leaves` is given the number of marbles, and a guess at the leaves.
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
        self._leaves: Leaves | None = None
        self._root, self._busy, self._copying = 0, set[int](), threading.Lock()
        self._last_winner: int | None = None
        self._arrivals: dict[int, Iterator[int]] = {}
        self._root_hand, self._replies = 0, (list[State](), 0)

    def leaves(self, state: State) -> Leaves:
        """They are sized for the first state that needs them."""
        if self._leaves is None:
            self._leaves = self._make_leaves(marble_count(state), leaves_below(self._layout, state))
            prover = self._leaves.prover
            if known := self.claims.all_known():
                learn(prover.transpositions, state.setting, as_rows(known))
            if self._keeps_all:
                prover.journal = Journal(
                    np.zeros(1, JOURNAL)[0], np.empty((_JOURNAL_ROWS, CLAIM_WORDS), np.int64)
                )
                prover.on_return = partial(_copy_claims, prover.journal, self.claims, self._copying)
        return self._leaves

    def _prove_root(self, state: State, seat: int) -> int:
        self.leaves(state)  # They must exist before the threads start.
        self._root, self._busy = question(state, seat), set()
        self._root_hand, self._replies = in_hand(state), ([], seat)
        threads = self.control.threads if in_hand(state) > 2 else 1
        return share_out(lambda _: self._answer(state, seat), threads, self.control.stop, race=True)[0]

    def likely_first(self, otherwise: int) -> tuple[int, int]:
        """Both seats. The one that won the last state comes first, since it is likely to win the next."""
        first = otherwise if self._last_winner is None else self._last_winner
        return first, 1 - first

    def _choose(self, state: State, seat: int) -> int:
        # The root keeps the fixed order, so that its best move does not depend on the threads.
        is_root = question(state, seat) == self._root
        if in_hand(state) >= self._root_hand - 2:
            self._count_replies()
        if not is_root and in_hand(state) <= _MOST_COMPILED and (cell := self._try(state, seat)) != UNPROVED:
            return cell
        children = self._children(state)
        if in_hand(state) == 1:
            leaves, wants_win = self.leaves(state), seat == state.turn
            return next((cell for cell, leaf in children if leaves.wins(leaf, seat) == wants_win), NO_MOVE)
        if not is_root:
            children.sort(key=lambda item: not self._is_known_to_suit(state, item[1], seat))
            is_choosing = seat == state.turn and in_hand(state) > _MOST_COMPILED
            if is_choosing and (cell := self._easy_cell(children, seat)) != UNPROVED:
                return cell
        if seat != state.turn and in_hand(state) >= self._root_hand - 1:
            self._replies = [child for _, child in children], seat
            self._count_replies()
        cell = self._first_that_suits(state, seat, self._in_turn(children, seat, seat != state.turn))
        return self._first_that_suits(state, seat, children) if is_root and cell != NO_MOVE else cell

    def _easy_cell(self, children: Children, seat: int) -> int:
        """Iterative broadening: a close contest after one cell can cost far more than a win after another."""
        return next(
            (cell for cell, child in children[:_CELLS_TRIED] if self._wins_easily(child, seat)), UNPROVED
        )

    def _wins_easily(self, state: State, seat: int) -> bool:
        """Whether the compiled search alone shows the seat's win, here or in the states below."""
        if (cell := self.claims.get(state, seat)) is None:
            self.control.check()
            if in_hand(state) <= _MOST_COMPILED:
                cell = self._try(state, seat)
            elif seat == state.turn:
                cell = self._easy_cell(self._children(state), seat)
            else:
                replies = self._in_turn(self._children(state), seat, needs_all=True)
                cell = NO_MOVE if all(self._wins_easily(reply, seat) for _, reply in replies) else UNPROVED
            if cell == UNPROVED:
                return False
            self.claims.record({question(state, seat): cell})
        return says_yes(state, seat, cell)

    def _count_replies(self) -> None:
        """Progress is how many of the opponent's first placements have been refuted."""
        replies, seat = self._replies
        refuted = sum(self.claims.peek(reply, seat) is not None for reply in replies)
        self.control.meter.count(REPLIES, refuted, len(replies) or None)

    def _try(self, state: State, seat: int) -> int:
        """A proof that the other seat wins shows that this one does not, and by the same placements."""
        prover, states = self.leaves(state).prover, np.array([state], np.int64)
        efforts = self.leaves(state).efforts(state)
        attackers = self.likely_first(seat)
        joined = next(self._arrivals.setdefault(question(state, seat), itertools.count()))
        try:
            for effort, attacker in itertools.product(efforts, attackers):
                cell = int(prover.prove(states, attacker, effort, seat=seat, joined=joined)[0])
                if cell not in (UNPROVED, REFUTED):
                    self._last_winner = attacker
                    return cell
            return UNPROVED
        finally:
            self._arrivals.pop(question(state, seat), None)

    def _in_turn(self, children: Children, seat: int, needs_all: bool) -> Iterator[tuple[int, State]]:
        """Young brothers wait: where one move may do, threads part only once the first has failed."""
        postponed = []
        for place, item in enumerate(children):
            asked = question(item[1], seat)
            if (needs_all or place) and asked in self._busy:
                postponed.append(item)
            else:
                self._busy.add(asked)
                try:
                    yield item
                finally:
                    self._busy.discard(asked)
        yield from postponed


def _copy_claims(journal: Journal, claims: ClaimCache, lock: "threading.Lock", _: object) -> None:
    with lock:  # or two threads could put them out of order
        rows = np.empty_like(journal.rows)
        claims.record(from_rows(rows[: empty_journal(journal, rows)]))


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
    """Add the winner after each move. A LimitError carries the verdict so far."""
    layout = search.claims.start.layout

    def solve(cell: int) -> Forced:
        return Forced(_winner_after(after(layout, state, cell), search))

    # The easy cells come first, so that a close contest cannot use up the time before they have their turn.
    cells, moves = search.claims.start.ranked(state), dict(verdict.moves)
    for cell in (cell for cell in cells if cell not in moves):
        with suppress(LimitError), search.control.at_most(_NODES_FOR_AN_EASY_CELL):
            moves[cell] = solve(cell)
    return verdict._replace(moves=moves).with_moves(cells, solve)


def _winner_after(child: State, search: ThreadedSearch) -> int:
    if not child.hand:
        return search.leaves(child).winner(child)
    seats = search.likely_first(child.turn)
    return next((seat for seat in seats if says_yes(child, seat, search.ask(child, seat))), NOBODY)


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
