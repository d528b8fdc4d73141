"""Runs safety games on all threads, and gives up their shortcuts where those spoil a proof."""

import math
from contextlib import suppress

import numpy as np

from ..errors import LimitError, OutOfMemory, OutOfNodes
from ..native.jit import Record
from ..native.status import LOST, SAFE, TOO_HARD
from ..rules.rules import State
from ..rules.state_set import BYTES_A_STATE
from ..rules.states import make_state_set
from ..runtime.control import Control
from ..runtime.threads import PerThread, share_out
from ..tablebase.arena import Tablebase
from ..tablebase.builder import GROWTH, Builder
from .safety_game import EDGE, NODE, SEARCH_INFO, SafetyGame, solve_safety_game

_FEWEST_TABLE_MARBLES = 4
_NODES_WORTH_THREADS = 2_000
_EDGES_A_NODE = 3
_BYTES_A_NODE = BYTES_A_STATE + NODE.itemsize + _EDGES_A_NODE * EDGE.itemsize + 2 * 4
_MOST_EVICTIONS = 4


class SafetySolver:
    """Serves one call. It is complete: given nodes and memory, it stops every seat that can be stopped."""

    def __init__(self, tablebase: Tablebase, control: Control) -> None:
        self._tablebase, self._control = tablebase, control
        self._builders = PerThread(lambda _: Builder(tablebase, control, expected_words=2**16))
        self.likely_wins: set[tuple[State, int]] = set()
        """The states and targets for which a game was lost. With a shortcut, that proves nothing."""
        self._unexcused: set[tuple[State, int]] = set()
        self._wins: set[tuple[State, int]] = set()

    def stops(self, state: State, target: int, nodes: int) -> bool:
        """Whether a game of up to this many nodes shows that the target cannot force a win.

        One game is tried in each of two styles, and one in a further style for each further thread.
        """
        control, question, proofs = self._control, (state, target), list[int]()
        threads = control.threads if nodes >= _NODES_WORTH_THREADS else 1
        # Under round-lock few marbles can be guarded, so the style that only attacks comes first.
        first = (1, 0) if self._tablebase.layout["round_lock"] else (0, 1)
        styles = iter([*first, *range(2, threads)])

        def work(_: int) -> None:
            for style in styles:
                if proofs or control.stop.cause or question in self._wins:
                    return
                info = np.zeros(1, SEARCH_INFO)[0]
                info["target"], info["style"], info["nodes_left"] = target, style, nodes
                info["is_excused"] = question not in self._unexcused
                # The largest table costs about as much as the search.
                info["table_marbles"] = max(_FEWEST_TABLE_MARBLES, int(math.log(nodes, GROWTH)) - 1)
                result = self._play(state, info, threads)
                if result == SAFE:
                    proofs.append(style)
                    control.stop.halt(LimitError("another thread has the proof"))
                elif result == LOST:
                    self.likely_wins.add(question)
                    if not info["lacked_table"]:
                        (self._unexcused if info["is_excused"] else self._wins).add(question)

        with control.stop.scope(), suppress(LimitError):
            share_out(work, threads, control.stop)
        if not proofs:
            control.check()
        return bool(proofs)

    def _play(self, state: State, info: Record, threads: int) -> int:
        tablebase, control, allocate = self._tablebase, self._control, self._tablebase.memory.array
        room = tablebase.memory.workspace // _BYTES_A_NODE // threads
        size = max(256, min(2 * int(info["nodes_left"]), room, 2**29))
        with suppress(OutOfMemory, OutOfNodes):
            graph = make_state_set(size, allocate), allocate(size, NODE), allocate(_EDGES_A_NODE * size, EDGE)
            stacks = allocate(size, np.int32), allocate(size, np.int32)

            def search() -> int:
                info["nodes_left"] = before = min(int(info["nodes_left"]), control.nodes_left)
                game = SafetyGame(tablebase.tables, info, *graph, *stacks)
                result = solve_safety_game(tablebase.layout, game, state[:], control.signals)
                control.nodes += before - int(info["nodes_left"])
                return result

            return self._builders.get().resume(search, info["request"], _MOST_EVICTIONS)
        return TOO_HARD
