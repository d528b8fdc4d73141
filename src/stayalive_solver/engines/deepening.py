"""Iterative deepening: for the best move, or for the shortest forced win."""

import math

import numpy as np

from ..game.verdicts import Forced
from ..rules.rules import NO_MOVE, STATE_WORDS, State
from ..rules.states import after, facts_of, opponent
from ..runtime.control import Control
from ..runtime.limits import seed_word
from ..tablebase.arena import Tablebase
from . import alphabeta
from .alphabeta import DECISIVE, DEEPEST, ROW_WORDS, UNSETTLED, WIN
from .choice import Choice
from .evaluation import LOGIT

NODES_A_SECOND = 20e6
"""A rough rate on one core. It only sizes the transposition table."""

_NODES_A_ROW = 64
_MOST_ROWS = 2**21
PROBED_MARBLES = 7


class Deepening:
    """Searches states of one layout with one transposition table, and reads any small tables that are built.

    A search counts one of the control's nodes for every `nodes_a_unit` of its own.
    """

    def __init__(
        self,
        tablebase: Tablebase,
        control: Control,
        expected_nodes: float,
        seed: int = 0,
        nodes_a_unit: int = 1,
    ) -> None:
        self._tablebase, self._control, self._nodes_a_unit = tablebase, control, nodes_a_unit
        room = max(1, tablebase.memory.workspace // (8 * ROW_WORDS))
        entries = int(min(_MOST_ROWS, max(1024, expected_nodes / _NODES_A_ROW), room))
        self._space = alphabeta.SearchSpace(
            transpositions=tablebase.memory.array(
                (1 << entries.bit_length() - 1, ROW_WORDS), np.int64, zeroed=True
            ),
            states=np.empty((DEEPEST + 2, STATE_WORDS), np.int64),
            frames=np.zeros(DEEPEST + 2, alphabeta.FRAME),
            history=np.zeros((4, 64), np.int64),
        )
        self._info = np.zeros(1, alphabeta.SEARCH_INFO)[0]
        self._info["generator"] = seed_word(seed)

    def _search(self, state: State, depth: int, alpha: int, beta: int) -> int:
        base, control, info = self._tablebase, self._control, self._info
        before = int(info["nodes"])
        info["most_nodes"] = min(2**62, before + self._nodes_a_unit * control.nodes_left)
        with base.lock.shared():
            info["table_marbles"] = 0 if base.is_empty else PROBED_MARBLES
            score = alphabeta.search(
                base.layout, base.tables, self._space, info, state[:], depth, alpha, beta, control.signals
            )
        control.nodes += int(info["nodes"]) // self._nodes_a_unit - before // self._nodes_a_unit
        return score

    def _aim(self, hero: int, selective: bool) -> None:
        self._info["hero"], self._info["selective"], self._info["move"] = hero, selective, NO_MOVE

    def wins_within(self, state: State, hero: int, plies: int) -> bool | None:
        """Whether the hero can force a win that soon, or None if the search was cut short."""
        if plies >= DEEPEST:
            return None
        self._aim(hero, selective=False)
        least = WIN - plies
        score = self._search(
            state, plies, *((least - 1, least) if hero == state.turn else (-least, 1 - least))
        )
        return None if score == UNSETTLED else (score if hero == state.turn else -score) >= least

    def choose(self, state: State) -> Choice:
        """The best move that the limits allow. The first ply is always searched in full."""
        self._aim(state.turn, selective=True)
        is_duel = state.alive.bit_count() == 2
        move, score, reached = NO_MOVE, 0, 0
        for depth in range(1, DEEPEST):
            result = self._search(state, depth, -WIN, WIN)
            found = int(self._info["score"])
            # Three players who all gang up can beat anyone, which says nothing about what to play.
            if depth > 1 and found < -DECISIVE and (result == UNSETTLED or not is_duel):
                break
            move, score = int(self._info["move"]), found
            reached = depth - (result == UNSETTLED)
            if result == UNSETTLED or abs(score) > DECISIVE or self._control.stop.cause:
                break
        line = self._line(state, move, max(reached, WIN - abs(score) if abs(score) > DECISIVE else 0))
        if score > DECISIVE:
            return self.shortest_win(
                state, Choice("alphabeta", line, 1.0, reached, Forced(state.turn, WIN - score))
            )
        if score < -DECISIVE and is_duel:
            return Choice("alphabeta", line, -1.0, reached, Forced(opponent(state), WIN + score))
        return Choice("alphabeta", line, max(-0.99, min(0.99, math.tanh(score / LOGIT / 2))), reached)

    def shortest_win(self, state: State, win: Choice) -> Choice:
        """Swap a win for the shortest one, since a win that is always a few moves off never comes.

        If the budget ends first, the win is announced only when its move places or drops a marble.
        """
        assert win.forced and win.forced.plies
        for plies in range(1, win.forced.plies):
            wins = self.wins_within(state, state.turn, plies)
            if wins:
                line = self._line(state, int(self._info["move"]), plies)
                return win._replace(line=line, forced=Forced(state.turn, plies))
            if wins is None:
                is_progress = after(self._tablebase.layout, state, win.line[0]).occupied != state.occupied
                return win if is_progress else win._replace(forced=None, score=0.99)
        return win

    def _line(self, state: State, move: int, longest: int) -> list[int]:
        layout, line = self._tablebase.layout, [move]
        while len(line) < longest:
            state = after(layout, state, move)
            move = alphabeta.stored_move(layout, self._space, self._info, state[:])
            if move == NO_MOVE or not facts_of(layout, state).legal >> move & 1:
                break
            line.append(move)
        return line
