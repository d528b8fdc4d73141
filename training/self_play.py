"""Plays games of the network against itself, and learns from them by TD(λ).

A position's target is the value of its moves, with the luck of each slide averaged out, plus a part of the
surprise that the next position brought.
"""

from typing import NamedTuple

import numpy as np

from stayalive_solver.engines.expectimax import Graph, back_up, expand, liking, plant, weigh_moves
from stayalive_solver.engines.features import DESCRIPTION, describe
from stayalive_solver.engines.network import Judge
from stayalive_solver.knowledge.beliefs import ROUNDS, Beliefs, propagate
from stayalive_solver.native.jit import Array, inline, subroutine
from stayalive_solver.rules.bits import lowest, random_below, without_lowest
from stayalive_solver.rules.certainties import KNOWN_WORDS, look, open_now
from stayalive_solver.rules.layout import NOTCHES, SLIDERS, Layout
from stayalive_solver.rules.rules import State, is_over, load_state, play, slid, slide_dropping

from .gradients import Learner, add_gradient, step

KEPT = 1 << 15
BATCH = 128
USES = 2
"""How often a position is learned from, on average."""
_FINE = 1 << 24
STORED, OWED = range(2)


class Stage(NamedTuple):
    """How a run of parts plays and learns."""

    parts: int
    games: int  # in each part
    first_rate: float
    trusts: tuple[float, float]  # the λ of TD(λ), with two in and with more
    explores_once_in: int  # plies
    longest_game: int


class Memory(NamedTuple):
    """The latest positions, in a ring."""

    seen: Array
    targets: Array
    guesses: Array  # what the network said of each position
    is_explored: Array  # whether a random move was played from it
    counts: Array


def make_memory() -> Memory:
    targets, guesses = np.zeros((2, KEPT, 4))
    return Memory(np.zeros(KEPT, DESCRIPTION), targets, guesses, np.zeros(KEPT, bool), np.zeros(2, np.int64))


@inline
def _choose(graph: Graph, state: State, is_explored: bool, generator: Array) -> int:
    """A move by the search's own model of play, or any move."""
    moves, best = weigh_moves(graph, 0)
    chosen, whole = lowest(moves), 0.0
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        weight = 1.0 if is_explored else liking(graph, state, move, best)
        whole += weight
        if random_below(generator, _FINE) * whole < weight * _FINE:
            chosen = move
    return chosen


@inline
def _add_surprises(memory: Memory, first: int, stage: Stage) -> None:
    for stored in range(memory.counts[STORED] - 2, first - 1, -1):
        now, later = stored % KEPT, (stored + 1) % KEPT
        trust = stage.trusts[int(memory.seen[now].players > 2)]
        if not memory.is_explored[now]:
            for seat in range(4):
                memory.targets[now, seat] += trust * (
                    memory.targets[later, seat] - memory.guesses[later, seat]
                )


@subroutine
def _play(
    layout: Layout,
    state: State,
    holes: Array,
    known: Array,
    graph: Graph,
    judge: Judge,
    memory: Memory,
    stage: Stage,
    generator: Array,
) -> int:
    first = memory.counts[STORED]
    while not is_over(state) and memory.counts[STORED] - first < stage.longest_game:
        at = memory.counts[STORED] % KEPT
        memory.counts[STORED] += 1
        plant(layout, graph, judge, known, state, open_now(known, state.setting))
        describe(layout, state, judge.sight, graph.rows[0], memory.seen[at])
        for seat in range(4):
            memory.guesses[at, seat] = graph.values[seat]
        expand(layout, graph, judge, 0, 0)
        back_up(graph, 0)
        for seat in range(4):
            memory.targets[at, seat] = graph.values[seat]
        memory.is_explored[at] = random_below(generator, stage.explores_once_in) == 0
        move = _choose(graph, state, memory.is_explored[at], generator)
        if state.hand:
            state = play(layout, state, move)
        else:
            state = slide_dropping(layout, state, move, open_now(holes, slid(state.setting, move)))
            look(known, holes, layout.cells, state.setting)
            propagate(judge.beliefs, known, 1)
    _add_surprises(memory, first, stage)
    return memory.counts[STORED] - first


def play_and_learn(
    layouts: Array,
    starts: Array,
    sets: Array,
    looks: Array,
    priors: Array,
    graph: Graph,
    judge: Judge,
    learner: Learner,
    memory: Memory,
    stage: Stage,
    rate: float,
    generator: Array,
) -> None:
    """One game for each row of the first five arrays."""
    for game in range(len(starts)):
        layout, start = layouts[game], load_state(starts, game)
        known = np.zeros(KNOWN_WORDS, np.int64)
        look(known, sets[game], layout.cells, start.setting)
        for _ in range(looks[game]):
            setting = 0
            for slider in range(SLIDERS):
                setting |= random_below(generator, NOTCHES) << 2 * slider
            look(known, sets[game], layout.cells, setting)
        beliefs = Beliefs(layout.height, layout.width, priors[game], *judge.beliefs[3:])
        beliefs.messages[:] = 1
        beliefs.support[:] = 1
        propagate(beliefs, known, ROUNDS)
        sized = Judge(judge.weights, beliefs, *judge[2:])
        plies = _play(layout, start, sets[game], known, graph, sized, memory, stage, generator)
        memory.counts[OWED] += USES * plies
        while memory.counts[OWED] >= BATCH:
            memory.counts[OWED] -= BATCH
            if memory.counts[STORED] >= KEPT // 8:
                for _ in range(BATCH):
                    at = random_below(generator, min(KEPT, memory.counts[STORED]))
                    add_gradient(learner, memory.seen[at], memory.targets[at])
                step(learner, rate)
