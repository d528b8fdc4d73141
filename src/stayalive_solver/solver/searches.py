"""The engines that search until their budget ends."""

import math
import random
from dataclasses import dataclass, replace

from ..game.position import Position
from ..game.results import BestMove, MoveEstimate, Outcome
from ..kernel.rules import NOBODY
from ..search.deepening import Choice, Deepening
from ..search.sampling import sample
from .call import Call
from .values import outcome_of

# Rough rates on one core of the benchmark machine. They only size the tables.
_ALPHABETA_NODES_A_SECOND = 20e6
_SIMULATIONS_A_SECOND = 0.3e6


@dataclass(frozen=True)
class Budget:
    """`nodes` is infinite when the watch's clock is the budget."""

    nodes: float
    seed: int

    def affords(self, call: Call, rate: float) -> float:
        """How many units of work fit, at so many a second."""
        return self.nodes if math.isfinite(self.nodes) else rate * call.watch.remaining


def random_move(position: Position, call: Call, budget: Budget) -> BestMove:
    move = random.Random(budget.seed).choice(position.legal_moves())
    return BestMove(position, move, False, Outcome.UNKNOWN, 0.0, 0, 0, (move,), "random", "random")


def alphabeta_move(position: Position, call: Call, budget: Budget) -> BestMove:
    search = _deepening(call, budget.affords(call, _ALPHABETA_NODES_A_SECOND), budget)
    call.watch.begin("nodes")
    return _chosen(position, call.watch.run(lambda: search.choose(position._state)), "alphabeta")


def _deepening(call: Call, expected_nodes: float, budget: Budget) -> Deepening:
    call.knowledge.shrink_to(call.memory * 3 // 4)
    search = Deepening(call.knowledge.tablebase, call.watch, expected_nodes, call.memory // 4, budget.seed)
    search.allow(budget.nodes)
    return search


def mcts_move(position: Position, call: Call, budget: Budget) -> BestMove:
    state, watch, expected = position._state, call.watch, budget.affords(call, _SIMULATIONS_A_SECOND)
    call.knowledge.shrink_to(call.memory // 2)
    watch.begin("simulations")

    def work() -> Choice:
        choice = sample(position._layout, state, watch, budget.nodes, expected, call.memory // 2, budget.seed)
        if choice.winner != state.turn:
            return choice
        # MCTS proves some win, not the shortest. A simulation costs as much as about 100 of these nodes.
        left = replace(budget, nodes=100 * (budget.nodes - choice.nodes))
        search = _deepening(call, left.affords(call, _ALPHABETA_NODES_A_SECOND), left)
        return search.hurried(state, choice)._replace(nodes=choice.nodes)

    return _chosen(position, watch.run(work), "mcts")


def _chosen(position: Position, choice: Choice, method: str) -> BestMove:
    line, reached = [], position
    for bit in choice.line:
        line.append(reached._move(bit))
        reached = reached.play(line[-1])
    proved = choice.winner != NOBODY
    outcome = outcome_of(position.turn, choice.winner + 1, position.alive) if proved else Outcome.UNKNOWN
    moves = tuple(MoveEstimate(position._move(bit), visits, score) for bit, visits, score in choice.moves)
    score, depth, nodes = choice.score, choice.depth, choice.nodes
    return BestMove(
        position, line[0], proved, outcome, score, depth, nodes, tuple(line), method, method, moves
    )
