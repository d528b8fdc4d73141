"""Proves who wins a two-player position with marbles in hand.

It is a depth-first AND/OR search of the placements that asks one question at a time: can this seat force a
win? One placement that gets the mover its way settles a state, and otherwise all must be looked at.
"""

import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator

from ..kernel.rules import NO_MOVE, State, after, children_of, in_hand, marble_count
from ..runtime.control import Control
from ..runtime.threads import share_out
from ..tables.tablebase import Tablebase
from .claim_cache import ClaimCache
from .claims import question
from .sliding import MANY, SlidingProver

Children = list[tuple[int, State]]
_QUICK_CANDIDATES = 6


class PlacementSearch(ABC):
    """The search itself. A subclass says where the work below a state is done."""

    def __init__(self, claims: ClaimCache, control: Control) -> None:
        self.claims, self._control, self._layout = claims, control, claims.start.layout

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
            self._control.check()
            cell = self._choose(state, seat)
            self.claims.record({question(state, seat): cell})
        return cell

    @abstractmethod
    def _choose(self, state: State, seat: int) -> int:
        """The answer for a state that has none yet."""

    def _children(self, state: State) -> Children:
        children = children_of(self._layout, state)
        return [(cell, children[cell]) for cell in self.claims.start.ranked(state)]

    def _is_known_to_suit(self, child: State, seat: int) -> bool:
        """Whether the placement that led here is known to get its maker its way: the reply gets none."""
        return self.claims.peek(child, seat) == NO_MOVE

    def _first_that_suits(self, state: State, seat: int, children: Iterable[tuple[int, State]]) -> int:
        for cell, child in children:
            if (known := self.claims.peek(state, seat)) is not None:
                return known  # from another thread
            if self._answer(child, seat) == NO_MOVE:
                return cell
        return NO_MOVE


class LocalSearch(PlacementSearch):
    """In this process. Threads all run the same search, and share its claims and its tables.

    Where every move must be looked at, a thread leaves those that another is busy with until last.
    """

    def __init__(self, claims: ClaimCache, control: Control, tablebase: Tablebase) -> None:
        super().__init__(claims, control)
        self._tablebase, self._provers, self._own = tablebase, dict[int, SlidingProver](), threading.local()
        self._root, self._busy, self._leaves = 0, set[int](), 0
        self._refutations: Counter[int] = Counter()
        """By cell: how often the last marble there has refuted the move before it."""

    def prover(self, state: State, thread: int = 0) -> SlidingProver:
        if thread not in self._provers:
            self._provers[thread] = SlidingProver(self._tablebase, self._control, marble_count(state), MANY)
        return self._provers[thread]

    def _prove_root(self, state: State, seat: int) -> int:
        def work(thread: int) -> int:
            self._own.thread = thread
            return self._answer(state, seat)

        self._root, self._busy = question(state, seat), set()
        threads = self._control.threads if in_hand(state) > 1 else 1
        return share_out(work, threads, self._control.stop, race=True)[0]

    def _choose(self, state: State, seat: int) -> int:
        self._control.meter.count("placements", self._leaves)
        if in_hand(state) == 1:
            return self._last_marble(state, seat)
        children = self._children(state)
        # The root keeps the fixed order, so that its best move does not depend on the threads.
        if question(state, seat) != self._root:
            children.sort(key=lambda item: not self._is_known_to_suit(item[1], seat))
            for cell, child in children[:_QUICK_CANDIDATES] if in_hand(state) == 2 else ():
                if self._loses_quickly(child, seat):
                    return cell
        return self._first_that_suits(state, seat, self._in_turn(children, seat, spread=seat != state.turn))

    def _in_turn(self, children: Children, seat: int, spread: bool) -> Iterator[tuple[int, State]]:
        postponed = []
        for item in children:
            asked = question(item[1], seat)
            if spread and asked in self._busy:
                postponed.append(item)
            else:
                self._busy.add(asked)
                try:
                    yield item
                finally:
                    self._busy.discard(asked)
        yield from postponed

    def _last_cells(self, state: State) -> list[int]:
        return sorted(self.claims.start.ranked(state), key=lambda cell: -self._refutations[cell])

    def _quick_losses(self, state: State, cells: list[int]) -> int:
        proved = self.prover(state, self._own.thread).quick_wins(state, 1 - state.turn, cells)
        self._leaves += min(len(cells), proved + 1)
        return proved

    def _loses_quickly(self, state: State, seat: int) -> bool:
        """Whether the last marble's owner is known to lose, or a quick search shows it for every cell."""
        if (known := self.claims.get(state, seat)) is not None:
            return known == NO_MOVE
        cells = self._last_cells(state)
        proved = self._quick_losses(state, cells)
        if proved < len(cells):
            self._refutations[cells[proved]] += 1
            return False
        self.claims.record({question(state, seat): NO_MOVE})
        return True

    def _last_marble(self, state: State, seat: int) -> int:
        cells, prover = self._last_cells(state), self.prover(state, self._own.thread)
        while cells and (proved := self._quick_losses(state, cells)) < len(cells):
            cell, cells = cells[proved], cells[proved + 1 :]
            winner = prover.winner(after(self._layout, state, cell), tried=1 - state.turn)
            if (winner == seat) == (seat == state.turn):
                self._refutations[cell] += 1
                return cell
        return NO_MOVE
