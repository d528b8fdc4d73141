"""Proves who wins a two-player position with marbles in hand.

It is a depth-first search of the placements that asks one question at a time: can this seat force a win?
Threads all run the same search and share its results. Where every move must be looked at, a thread
leaves those that another is busy with until last.
"""

import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from ..game.move import MOVE_BITS, PLACEMENTS, Move
from ..game.position import Position
from ..kernel.bits import set_bits
from ..kernel.rules import NO_MOVE, State, after, facts_of
from ..kernel.watch import Watch
from ..runtime.limits import out_of_memory, out_of_time
from ..search.evaluation import score_cells
from ..search.outcomes import Outcomes
from .claims import Claim
from .store import Store

_Question = tuple[int, int, int]
"""Both seats' marbles, as `occupied` and `owner_low`, and the seat whose win is in question."""
_Answer = tuple[bool, int]

_SAVE_SECONDS = 1.0
_QUICK_CANDIDATES = 6
BYTES_AN_ANSWER = 300
ANSWERS_SHARE = 8
"""The answers may take one part in this many of the memory limit."""


class _Settled(Exception):
    """Another thread has answered the root."""


class Placements:
    """The answers found so far in one game: one board, setting and number of marbles."""

    def __init__(self, start: Position) -> None:
        self._start, self._game = start, _game_of(start)
        self._answers: dict[_Question, _Answer] = {}
        self._unsaved: list[tuple[State, int]] = []
        self._busy: set[_Question] = set()
        self._saving, self._saved_at = threading.Lock(), time.monotonic()
        self._store: Store | None = None
        self._watch = Watch()
        self._memory = 0
        self.leaves = 0
        scores = np.zeros(64, np.int64)
        score_cells(start._layout, start._state[:], scores)
        self._scores: list[int] = scores.tolist()
        # By marbles in hand and cell: how often a placement there has refuted the move before it.
        self._refutations: Counter[tuple[int, int]] = Counter()

    @property
    def bytes(self) -> int:
        return len(self._answers) * BYTES_AN_ANSWER

    def covers(self, position: Position) -> bool:
        """Whether a position of the same board belongs to this game."""
        return position.players == 2 and _game_of(position) == self._game

    def attach(self, watch: Watch, store: Store | None, memory: int) -> None:
        if store and store.writable:
            self._answers.clear()  # a store must get every answer that a proof rests on
            self._unsaved.clear()
        self._watch, self._store, self._memory = watch, store, memory
        self._busy.clear()

    def known(self, position: Position, player: int) -> Claim | None:
        answer = self._recall(position._state, player - 1)
        return answer and self._claim(position._state, player - 1, answer)

    def ask(self, position: Position, player: int, solvers: Sequence[Outcomes]) -> Claim:
        """Answer with a thread for each solver, or raise LimitError. Call inside `watch.run`."""
        state, seat = position._state, player - 1

        def work(solver: Outcomes) -> None:
            try:
                self._wins(state, seat, solver, _question(state, seat))
            except _Settled:
                return

        try:
            if not self._recall(state, seat):
                self._watch.share_out([partial(work, solver) for solver in solvers])
        finally:
            self._save()
        return self._claim(state, seat, self._answers[_question(state, seat)])

    def ranked_moves(self, position: Position) -> list[Move]:
        return [PLACEMENTS[cell] for cell in self._ranked(position._state, learned=False)]

    def learn(self, claims: Iterable[Claim]) -> None:
        """Take over what was proved elsewhere. Claims of other games are passed over."""
        for position, player, wins, move in claims:
            if self.covers(position):
                answer = wins, MOVE_BITS[move] if move else NO_MOVE
                self._answers.setdefault(_question(position._state, player - 1), answer)

    def claims(self, *, skip: int = 0, below: Position | None = None) -> list[Claim]:
        """What is known, in the order in which it was found, of the positions that can follow `below`."""
        marbles, seconds = (below._state.occupied, below._state.owner_low) if below else (0, 0)
        return [
            self._claim(self._state_of(occupied, owner_low), seat, answer)
            for (occupied, owner_low, seat), answer in islice(self._answers.items(), skip, None)
            if occupied & marbles == marbles and owner_low & marbles == seconds
        ]

    def _state_of(self, occupied: int, owner_low: int) -> State:
        setting, first, second = self._game
        first, second = first - len(set_bits(occupied ^ owner_low)), second - len(set_bits(owner_low))
        hand, turn = second << 8 | first, int(second > first)
        return State(occupied, owner_low, 0, setting, self._start._state.last, hand, turn, alive=3)

    def _position(self, state: State) -> Position:
        start = self._start
        return Position._of(start.board, start.rules, 2, state, start._layout)

    def _claim(self, state: State, seat: int, answer: _Answer) -> Claim:
        return Claim(
            self._position(state),
            seat + 1,
            answer[0],
            None if answer[1] == NO_MOVE else PLACEMENTS[answer[1]],
        )

    def _recall(self, state: State, seat: int) -> _Answer | None:
        answer = self._answers.get(_question(state, seat))
        if answer is None and self._store and (claim := self._store.claim(self._position(state), seat + 1)):
            answer = self._answers[_question(state, seat)] = (
                claim.wins,
                MOVE_BITS[claim.move] if claim.move else NO_MOVE,
            )
        return answer

    def _record(self, state: State, seat: int, cell: int) -> bool:
        """Note that `cell` gets the mover its way, or with NO_MOVE that nothing does."""
        answer = (cell != NO_MOVE) == (seat == state.turn), cell
        with self._saving:
            if (
                self._answers.setdefault(_question(state, seat), answer) is answer
                and self._store
                and self._store.writable
            ):
                self._unsaved.append((state, seat))
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self._save()
        return answer[0]

    def _save(self) -> None:
        with self._saving:
            self._saved_at = time.monotonic()
            if self._store and self._unsaved:
                self._store.add(self._claim(*item, self._answers[_question(*item)]) for item in self._unsaved)
            self._unsaved.clear()

    def _ranked(self, state: State, learned: bool) -> list[int]:
        """The free cells, safest first. A fixed order makes many lines meet in the same positions."""
        cells, held = set_bits(facts_of(self._start._layout, state).legal), _in_hand(state)
        if learned:
            return sorted(cells, key=lambda cell: (-self._refutations[held, cell], -self._scores[cell]))
        return sorted(cells, key=lambda cell: -self._scores[cell])

    def _check_limits(self, root: _Question) -> None:
        if root in self._answers:
            raise _Settled
        if self._watch.halted:
            raise out_of_time(self._watch)
        if self.bytes > self._memory // ANSWERS_SHARE:
            raise out_of_memory(self._memory)
        self._watch.count("placements", self.leaves)

    def _wins(self, state: State, seat: int, solver: Outcomes, root: _Question) -> bool:
        if answer := self._recall(state, seat):
            return answer[0]
        self._check_limits(root)
        if _in_hand(state) == 1:
            return self._record(state, seat, self._last_marble(state, seat, solver))
        wanted = seat == state.turn
        children = self._children(state, seat, is_root=_question(state, seat) == root)
        if _in_hand(state) == 2 and _question(state, seat) != root:
            for cell, child in children[:_QUICK_CANDIDATES]:
                if self._loses_quickly(child, seat, solver):
                    return self._record(state, seat, cell)
        for cell, child in self._in_turn(children, seat, spread=not wanted):
            if answer := self._answers.get(_question(state, seat)):
                return answer[0]
            self._busy.add(_question(child, seat))
            if self._wins(child, seat, solver, root) == wanted:
                self._refutations[_in_hand(state), cell] += 1
                return self._record(state, seat, cell)
        return self._record(state, seat, NO_MOVE)

    def _children(self, state: State, seat: int, is_root: bool) -> list[tuple[int, State]]:
        """The root keeps a fixed order, so that its best move depends on neither threads nor history."""
        layout = self._start._layout
        children = [(cell, after(layout, state, cell)) for cell in self._ranked(state, learned=False)]
        if not is_root:
            suits = seat == state.turn
            children.sort(key=lambda item: self._answers.get(_question(item[1], seat), (None,))[0] != suits)
        return children

    def _in_turn(
        self, children: list[tuple[int, State]], seat: int, spread: bool
    ) -> Iterator[tuple[int, State]]:
        postponed = []
        for item in children:
            question = _question(item[1], seat)
            if spread and question in self._busy and question not in self._answers:
                postponed.append(item)
            else:
                yield item
        yield from postponed

    def _loses_quickly(self, state: State, seat: int, solver: Outcomes) -> bool:
        """Whether the last marble's owner is known to lose, or a quick search shows it for every cell."""
        if answer := self._recall(state, seat):
            return answer[0] != (seat == state.turn)
        cells = self._ranked(state, learned=True)
        proved = solver.quick_wins(state, 1 - state.turn, cells)
        self.leaves += min(len(cells), proved + 1)
        if proved < len(cells):
            self._refutations[1, cells[proved]] += 1
            return False
        self._record(state, seat, NO_MOVE)
        return True

    def _last_marble(self, state: State, seat: int, solver: Outcomes) -> int:
        """A cell that gets the mover its way, or NO_MOVE."""
        cells, other = self._ranked(state, learned=True), 1 - state.turn
        while cells:
            proved = solver.quick_wins(state, other, cells)
            self.leaves += min(len(cells), proved + 1)
            if proved == len(cells):
                break
            cell, cells = cells[proved], cells[proved + 1 :]
            winner = solver.winner(after(self._start._layout, state, cell), tried=other)
            if (winner == seat) == (seat == state.turn):
                self._refutations[1, cell] += 1
                return cell
        return NO_MOVE


def _game_of(position: Position) -> tuple[int, int, int]:
    owners = Counter(position.marbles.values())
    return position._state.setting, owners[1] + position.hand[0], owners[2] + position.hand[1]


def _question(state: State, seat: int) -> _Question:
    return state.occupied, state.owner_low, seat


def _in_hand(state: State) -> int:
    return (state.hand & 0xFF) + (state.hand >> 8)
