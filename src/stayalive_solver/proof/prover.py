"""Runs the compiled proof searches: it sets their effort, and finds room for their memo and their tables."""

import itertools
import math
import threading
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from ..errors import OutOfMemory
from ..kernel.jit import (
    Array,
    Record,
)
from ..kernel.layout import Layout
from ..kernel.rules import NOBODY, State, in_hand, moves_in, opponent
from ..runtime.control import Control
from ..tables.blocks import BYTES_A_BLOCK, MOST_BLOCKS, MOST_MARBLES, Blocks, make_blocks
from ..tables.builder import GROWTH, Builder
from ..tables.tablebase import Tablebase
from .distances import Valuer
from .duel import has_lingering_lock
from .lemmas import LEMMA
from .memo import ROW_WORDS, make_memo
from .placing_search import CLAIM_WORDS, GOAL, JOURNAL, UNPROVED, Journal, prove_each
from .sliding_search import DEEPEST, FRAME, NO_ROOM, PROVED, TASK, Search


class Effort(NamedTuple):
    """`TASK` explains all but the last."""

    level: int
    width: int
    patience: int
    floor: int
    allowance: float  # as a multiple of `GROWTH` ** marbles
    prices: tuple[int, ...]
    credit: int
    cells: tuple[int, int] = (0, 0)  # how many the attacker tries for a marble, and for its last


def _prices(free: int, base: float, growth: float) -> tuple[int, ...]:
    return tuple(int(base * growth**marbles) * (marbles > free) for marbles in range(MOST_MARBLES + 1))


# The cheapest of a grid of settings, on `travel` and `classic`. Tables that many positions share cost less.
QUICK = Effort(0, 4, 1, -200, 1.0, _prices(3, 0.03, 4.5), 500)
THOROUGH = Effort(1, 8, 3, -400, 20.0, _prices(3, 0.03, 4.5), 2000)
SHARED = Effort(1, 8, 2, -400, 20.0, _prices(4, 0.003, 4.5), 4000)
CHECKING = SHARED._replace(prices=_prices(3, 0.012, 4.5))
CELLS_TRIED = (2, 6), (6, 12)
_MOST_EVICTIONS, _MOST_PAUSES = 3, 32
_MOST_WITHOUT_TABLES, _SMALL_TABLE = 2**12, 4
"""A proof with more leaves would never end without room for tables of so many marbles, so it is given up."""
_NO_LOG = np.empty(0, LEMMA)
_NO_JOURNAL = Journal(np.zeros(1, JOURNAL)[0], np.empty((0, CLAIM_WORDS), np.int64))


def leaves_below(layout: Layout, state: State) -> int:
    """A low estimate: a proof needs a leaf for each set of cells that the second player could take."""
    hand = in_hand(state)
    return math.comb(len(moves_in(layout, state)) - hand // 2, (hand + 1) // 2) if hand else 1


class _Desk(NamedTuple):
    """One thread's own."""

    work: Blocks
    task: Record
    frames: Array
    goal: Record
    builder: Builder


class Prover:
    """For one call, and shared by its threads.

    It is sized for `positions` sliding positions of this many `marbles`.
    """

    def __init__(self, tablebase: Tablebase, control: Control, marbles: int, positions: int = 1) -> None:
        self._tablebase, self._control, self._marbles = tablebase, control, marbles
        self.layout = tablebase.layout
        self._expected_words = int(min(2**28, GROWTH**marbles * (16 + positions)))
        self.memo = make_memo(tablebase.memory, 16 * positions + 2 ** (marbles + 2))
        self._accounts = tablebase.memory.array(len(self.memo) // ROW_WORDS, np.int64, zeroed=True)
        self.journal, self.log = _NO_JOURNAL, _NO_LOG
        self.take_notes: Callable[[Array], None] = lambda _: None
        """It is given the new lemmas whenever the search comes back, while their tables still stand."""
        self._desks: dict[int, _Desk] = {}
        self._own, self._making = threading.local(), threading.Lock()
        self._positions, self._valuer = positions, cast(Valuer | None, None)

    def sit_at(self, desk: int) -> None:
        """Threads that work at once need different desks."""
        self._own.desk = desk

    @property
    def _desk_number(self) -> int:
        return getattr(self._own, "desk", 0)

    def _desk(self) -> _Desk:
        number, tablebase, control = self._desk_number, self._tablebase, self._control
        if number not in self._desks:
            room = tablebase.memory.spare // (16 * control.threads * BYTES_A_BLOCK)
            work = make_blocks(
                max(8, min(room, 2 * MOST_BLOCKS, 3**self._marbles)), self._marbles, tablebase.memory.array
            )
            task, frames = np.zeros(1, TASK)[0], np.zeros(DEEPEST, FRAME)
            task["most_marbles"] = MOST_MARBLES
            builder = Builder(tablebase, control, self._expected_words)
            builder.prepare()
            self._desks[number] = _Desk(work, task, frames, np.zeros(1, GOAL)[0], builder)
        return self._desks[number]

    def wins(self, state: State, seat: int) -> bool:
        """Whether one of the two seats can force a win from a sliding state.

        It is exact, and dearer than `search`.
        """
        with self._making:
            self._valuer = self._valuer or Valuer(
                self._tablebase, self._control, self._marbles, self._positions
            )
        return self._valuer.wins(state, seat, self._desk_number)

    def prove(
        self,
        states: Array,
        attacker: int,
        effort: Effort,
        *,
        seat: int = 0,
        must_drop: bool = False,
        joined: int = 0,
    ) -> Array:
        """The answers of `prove_each`, or LimitError. Claims are made about the win of `seat`."""
        (work, task, frames, goal, builder), tablebase, control = self._desk(), self._tablebase, self._control
        answers, evictions = np.full(len(states), UNPROVED, np.int64), 0
        pauses: Counter[int] = Counter()
        for name in ("level", "width", "patience", "floor", "prices", "credit"):
            task[name] = getattr(effort, name)
        task["allowance"] = min(2**40, effort.allowance * GROWTH**self._marbles)
        task["attacker"], task["must_drop"], goal["seat"], goal["done"] = attacker, must_drop, seat, 0
        (goal["tries"], goal["last_tries"]), goal["joined"] = effort.cells, joined
        while True:
            # It is taken afresh each time, or a thread that came for the same room would wait to the end.
            with tablebase.lock.shared(control.stop):
                task["nodes"], task["blocks"], task["logged"], task["most_work"] = 0, 0, 0, control.nodes_left
                search = Search(
                    tablebase.tables, work, task, self.memo, self._accounts, frames, self.log, control.signals
                )
                status = prove_each(self.layout, search, goal, self.journal, states, answers)
                del search  # it would keep the arena alive while a new one is made
                control.nodes += int(task["nodes"] + task["blocks"])
                self.take_notes(self.log[: task["logged"]])
                if status == PROVED:
                    return answers
                control.check()
                if status == NO_ROOM:
                    evictions += self._make_room(builder, int(work.small["words"]))
                else:
                    # With a tiny memo, the same claims could fill the journal for ever.
                    pauses[int(goal["done"])] += 1
                    goal["done"] += pauses[int(goal["done"])] == _MOST_PAUSES
                if evictions >= _MOST_EVICTIONS:
                    # Tables that keep pushing each other out of memory would never let the search finish.
                    task["most_marbles"], evictions = task["wanted"] - 1, 0
                    if self._positions > _MOST_WITHOUT_TABLES and task["wanted"] <= _SMALL_TABLE:
                        raise tablebase.memory.exhausted()

    @staticmethod
    def _make_room(builder: Builder, words: int) -> int:
        """Returns how much that counts towards giving such tables up."""
        try:
            return not builder.make_room(words)
        except OutOfMemory:
            return _MOST_EVICTIONS

    def search(
        self, state: State, efforts: tuple[Effort, ...], *, must_drop: bool = False
    ) -> tuple[int, int]:
        """The seat whose win a search shows in a sliding state, and its slide. Otherwise NOBODY."""
        states = np.array([state], np.int64)
        if not has_lingering_lock(self.layout, state):
            for effort, seat in itertools.product(efforts, (state.turn, opponent(state))):
                if (answer := int(self.prove(states, seat, effort, must_drop=must_drop)[0])) != UNPROVED:
                    return seat, answer
        return NOBODY, UNPROVED
