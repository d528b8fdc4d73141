"""Iterative deepening: for the best move, or for the shortest forced win."""

import math
from typing import NamedTuple

import numpy as np

from ..kernel.bits import signed
from ..kernel.rules import NO_MOVE, NOBODY, STATE_WORDS, State, after, facts_of
from ..kernel.watch import Watch
from ..tables.duels import opponent
from ..tables.tablebase import Tablebase
from . import alphabeta
from .alphabeta import DEEPEST, UNSETTLED
from .evaluation import LOGIT
from .transpositions import ENTRY_WORDS, PROVED, WIN

_NODES_AN_ENTRY = 64
_LARGEST_TABLE = 2**21
_PROBED_MARBLES = 7


class Choice(NamedTuple):
    """What an engine found. `winner` is a seat only if that is proved."""

    line: list[int]
    score: float
    depth: int
    nodes: int
    winner: int = NOBODY
    plies: int = 0
    moves: tuple[tuple[int, int, float], ...] = ()  # each with its visits and score


class Deepening:
    """Searches states of one game, sharing a transposition table. Call inside `Watch.run`."""

    def __init__(
        self, tablebase: Tablebase, watch: Watch, expected_nodes: float, memory: int, seed: int = 0
    ) -> None:
        self._tablebase, self._watch, self._has_tables = tablebase, watch, tablebase.nodes > 0
        entries = min(
            _LARGEST_TABLE, max(1024, expected_nodes / _NODES_AN_ENTRY), max(1, memory / 16 / ENTRY_WORDS)
        )
        self._space = alphabeta.Workspace(
            transpositions=np.zeros((1 << int(entries).bit_length() - 1, ENTRY_WORDS), np.int64),
            states=np.empty((DEEPEST + 2, STATE_WORDS), np.int64),
            frames=np.zeros(DEEPEST + 2, alphabeta.FRAME),
            history=np.zeros((4, 64), np.int64),
        )
        self._task = np.zeros(1, alphabeta.TASK)[0]
        self._task["generator"] = signed(seed << 20)
        self.allow(math.inf)

    @property
    def nodes(self) -> int:
        return int(self._task["nodes"])

    def allow(self, nodes: float) -> None:
        """Limit the nodes from now on."""
        self._task["most_nodes"] = min(2**62, self.nodes + nodes)

    def _search(self, state: State, depth: int, alpha: int, beta: int) -> int:
        base, signals = self._tablebase, self._watch.signals
        return alphabeta.search(
            base.layout, base.tables, self._space, self._task, state[:], depth, alpha, beta, signals
        )

    def _aim(self, hero: int, selective: bool) -> None:
        self._task["hero"], self._task["selective"], self._task["move"] = hero, selective, NO_MOVE
        self._task["table_marbles"] = _PROBED_MARBLES if self._has_tables else 0

    def wins_within(self, state: State, hero: int, plies: int) -> tuple[bool | None, int]:
        """Whether the hero can force a win that soon (None if cut short), and the move that shows it."""
        self._aim(hero, selective=False)
        least = WIN - plies
        score = self._search(
            state, plies, *((least - 1, least) if hero == state.turn else (-least, 1 - least))
        )
        wins = None if score == UNSETTLED else (score if hero == state.turn else -score) >= least
        return wins, int(self._task["move"])

    def choose(self, state: State) -> Choice:
        """The best move that the limits allow. The first ply is always searched in full."""
        self._aim(state.turn, selective=True)
        duel = state.alive.bit_count() == 2
        move, score, reached = NO_MOVE, 0, 0
        for depth in range(1, DEEPEST):
            result = self._search(state, depth, -WIN, WIN)
            found = int(self._task["score"])
            # Three players who all gang up can beat anyone, which says nothing about what to play.
            if depth > 1 and found < -PROVED and (result == UNSETTLED or not duel):
                break
            move, score = int(self._task["move"]), found
            reached = depth - (result == UNSETTLED)
            if result == UNSETTLED or abs(score) > PROVED or self._watch.halted:
                break
        line = self._line(state, move, max(reached, WIN - abs(score) if abs(score) > PROVED else 0))
        if score > PROVED:
            return self.hurried(state, Choice(line, 1.0, reached, 0, state.turn, WIN - score))
        if score < -PROVED and duel:
            return Choice(line, -1.0, reached, self.nodes, opponent(state), WIN + score)
        return Choice(line, max(-0.99, min(0.99, math.tanh(score / LOGIT / 2))), reached, self.nodes)

    def hurried(self, state: State, win: Choice) -> Choice:
        """Swap a win for the shortest one, since a win that is always a few moves off never comes.

        If the budget ends first, the win is announced only when its move places or drops a marble.
        """
        wins: bool | None = False
        for plies in range(1, win.plies):
            wins, move = self.wins_within(state, state.turn, plies) if plies < DEEPEST else (None, NO_MOVE)
            if wins:
                win = win._replace(line=self._line(state, move, plies), plies=plies)
            if wins is not False:
                break
        if wins is None and after(self._tablebase.layout, state, win.line[0]).occupied == state.occupied:
            win = win._replace(winner=NOBODY, plies=0, score=0.99)
        return win._replace(nodes=self.nodes)

    def _line(self, state: State, move: int, longest: int) -> list[int]:
        layout, line = self._tablebase.layout, [move]
        while len(line) < longest:
            state = after(layout, state, move)
            move = alphabeta.remembered_move(layout, self._space, self._task, state[:])
            if move == NO_MOVE or not facts_of(layout, state).legal >> move & 1:
                break
            line.append(move)
        return line
