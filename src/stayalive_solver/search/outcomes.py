"""Decides who wins two-player sliding states, by proof search where it can and by tables where not."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import LimitError
from ..kernel.bits import set_bits
from ..kernel.jit import Record
from ..kernel.rules import NO_MOVE, NOBODY, STATE_WORDS, State, facts_of
from ..kernel.watch import Watch
from ..runtime.limits import out_of_time
from ..tables.duels import opponent, sides, winning_seat
from ..tables.tablebase import Tablebase
from . import duel


class Effort(NamedTuple):
    extra_marbles: int  # tables hold half of the marbles, and this many more
    width: int
    patience: int
    floor: int
    nodes: float  # as a multiple of _GROWTH ** marbles, which follows the size of the full tables


# The cheapest of a grid of settings, on random placements of `travel` and `classic`.
QUICK = Effort(0, 4, 1, -200, 2.0)
THOROUGH = Effort(1, 8, 2, -300, 2.0)
_GROWTH = 2.6
_MOST_TABLE_MARBLES = 7
_BENCH_SETTINGS = 2048
FEWEST_MARBLES = 6
"""With fewer, the full tables cost less than a search."""


class Proof(NamedTuple):
    winner: int
    move: int  # if the winner is to move, a winning slide that drops a marble


class Outcomes:
    """A tablebase and a memory of proved positions, for one thread. Call inside `Watch.run`."""

    def __init__(self, tablebase: Tablebase) -> None:
        self.tablebase = tablebase
        self.most_work = math.inf
        self._nodes = 0
        self._memo = np.zeros((1, duel.MEMO_WORDS), np.int64)
        self._stack = duel.Stack(
            np.empty((duel.DEEPEST, STATE_WORDS), np.int64), np.empty(duel.DEEPEST, duel.FRAME)
        )
        self._task = np.zeros(1, duel.TASK)[0]
        self._attempts = itertools.count(1)
        self._memory, self._words, self._watch, self._threads = 0, 0, Watch(), 1

    @property
    def bytes(self) -> int:
        """Apart from the tables."""
        return self._memo.nbytes + self._stack.states.nbytes + self._stack.frames.nbytes

    @property
    def work(self) -> int:
        """The nodes searched and the table nodes built, which `most_work` limits."""
        return self._nodes + self.tablebase.nodes

    def _allowance(self) -> float:
        left = self.most_work - self.work if math.isfinite(self.most_work) else math.inf
        if left <= 0:
            raise LimitError("the node limit came first")
        return left

    def prepare(
        self, marbles: int, watch: Watch, memory: int, *, threads: int = 1, many: bool = False
    ) -> None:
        """Get ready for one state of this many marbles, or for `many`."""
        wanted = min(2**22, _GROWTH**marbles * (256 if many else 4))
        affordable = max(1, memory // 8 // self._memo[0].nbytes)
        rows = 1 << int(min(wanted, affordable)).bit_length() - 1
        if not rows <= len(self._memo) <= affordable:
            self._memo = np.zeros((rows, duel.MEMO_WORDS), np.int64)
        self._memory, self._watch, self._threads = memory, watch, threads
        self._words = int(min(2**28, 64 * _GROWTH**marbles * (256 if many else 1)))
        self._reserve()

    def _reserve(self) -> None:
        self.tablebase.reserve(self._words, _BENCH_SETTINGS, self._memory - self.bytes)

    def _ensure(self, first: int, second: int) -> None:
        self.tablebase.ensure(
            first,
            second,
            self._watch,
            self._memory,
            self._threads,
            spent=self.bytes,
            most_nodes=self._allowance(),
        )
        self._reserve()

    def _search(self, attacker: int, marbles: int, effort: Effort, call: Callable[[Record], int]) -> bool:
        task = self._task
        task["attacker"], task["attempt"] = attacker, next(self._attempts)
        task["table_marbles"] = min(_MOST_TABLE_MARBLES, marbles // 2) + effort.extra_marbles
        task["width"], task["patience"], task["floor"] = effort.width, effort.patience, effort.floor
        nodes = int(min(2**40, effort.nodes * _GROWTH**marbles, self._allowance()))
        cleared = self.tablebase.times_cleared
        # Tables that keep pushing each other out of memory would never let the search finish.
        while self.tablebase.times_cleared < cleared + 2:
            task["nodes_left"] = nodes
            result = call(task)
            self._nodes += nodes - int(task["nodes_left"])
            if self._watch.halted:
                self.tablebase.drop_unfinished()
                raise out_of_time(self._watch)
            if result != duel.NEEDS_TABLE:
                return result == duel.PROVED
            self._ensure(int(task["first"]), int(task["second"]))
        return False

    def _wins(self, state: State, attacker: int, effort: Effort, must_drop: bool) -> bool:
        patience = 0 if must_drop and attacker == state.turn else effort.patience

        def call(task: Record) -> int:
            base, signals = self.tablebase, self._watch.signals
            return duel.prove_win(
                base.layout, base.workshop, self._memo, self._stack, task, state[:], patience, signals
            )

        return self._search(attacker, len(set_bits(state.occupied)), effort, call)

    def prove(self, state: State, *, must_drop: bool = True, tried: int = NOBODY) -> Proof | None:
        """Search for either player's win. `tried` is a seat whose quick search is known to fail."""
        other = opponent(state)
        for effort, seat in itertools.product((QUICK, THOROUGH), (state.turn, other)):
            if (effort, seat) != (QUICK, tried) and self._wins(state, seat, effort, must_drop):
                return Proof(seat, int(self._task["move"]) if seat == state.turn else NO_MOVE)
        return None

    def winner(self, state: State, tried: int = NOBODY) -> int:
        """The seat that wins, or NOBODY for a draw. Exact."""
        if (winner := facts_of(self.tablebase.layout, state).winner) != NOBODY:
            return winner
        if len(set_bits(state.occupied)) >= FEWEST_MARBLES and (
            proof := self.prove(state, must_drop=False, tried=tried)
        ):
            return proof.winner
        self._ensure(*sides(state))
        return winning_seat(self.tablebase, state)

    def quick_wins(self, state: State, attacker: int, cells: Sequence[int]) -> int:
        """On how many of `cells`, in order, a quick search shows the last marble to lose to `attacker`."""
        remaining = np.array(cells, np.int64)

        def call(task: Record) -> int:
            nonlocal remaining
            base, signals = self.tablebase, self._watch.signals
            proved, result = duel.prove_after_placements(
                base.layout, base.workshop, self._memo, self._stack, task, state[:], remaining, signals
            )
            remaining = remaining[proved:]
            return result

        self._search(attacker, len(set_bits(state.occupied)) + 1, QUICK, call)
        return len(cells) - len(remaining)
