"""The engines that give a move within a budget, and the choice that `auto` makes among them."""

import math
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ..game.errors import LimitError
from ..game.position import Position
from ..game.results import BestMove, MoveEstimate, Outcome, Solution
from ..kernel.rules import NOBODY
from ..search.deepening import Choice, Deepening
from ..search.sampling import sample
from . import multiplayer, placing, sliding
from .call import Call
from .values import outcome_of

# Rough rates on one core of the benchmark machine. They only size tables and decide what is worth a try.
_ALPHABETA_NODES_A_SECOND = 20e6
_SIMULATIONS_A_SECOND = 0.3e6
_TABLE_NODES_A_SECOND = 2.5e6
_STATES_A_SECOND = 0.8e6
_SECONDS_A_LEAF = 0.3e-6  # times 2.6 ** marbles

_EXACT_SHARE = 0.6
_SCORES = {Outcome.WIN: 1.0, Outcome.LOSS: -1.0}


@dataclass(frozen=True)
class Budget:
    """`nodes` is infinite when the watch's clock is the budget."""

    nodes: float
    seed: int

    def affords(self, call: Call, rate: float) -> float:
        """How many units of work fit, at so many a second."""
        return self.nodes if math.isfinite(self.nodes) else rate * call.watch.remaining


def _random(position: Position, call: Call, budget: Budget) -> BestMove:
    move = random.Random(budget.seed).choice(position.legal_moves())
    return BestMove(position, move, False, Outcome.UNKNOWN, 0.0, 0, 0, (move,), "random", "random")


def _alphabeta(position: Position, call: Call, budget: Budget) -> BestMove:
    search = _deepening(call, budget.affords(call, _ALPHABETA_NODES_A_SECOND), budget)
    call.watch.begin("nodes")
    return _chosen(position, call.watch.run(lambda: search.choose(position._state)), "alphabeta")


def _deepening(call: Call, expected_nodes: float, budget: Budget) -> Deepening:
    call.knowledge.shrink_to(call.memory * 3 // 4)
    search = Deepening(call.knowledge.tablebase, call.watch, expected_nodes, call.memory // 4, budget.seed)
    search.allow(budget.nodes)
    return search


def _mcts(position: Position, call: Call, budget: Budget) -> BestMove:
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


def _auto(position: Position, call: Call, budget: Budget) -> BestMove:
    duel = len(position.alive) == 2
    if duel and position.is_placing and (known := _from_book(position, call)):
        return known
    prover = call.knowledge.provers[0]
    before, solution = prover.work, None
    prover.most_work = before + _EXACT_SHARE * budget.nodes
    try:
        with suppress(LimitError):
            solution = call.watch.run(lambda: _exactly(position, call, budget), _EXACT_SHARE)
    finally:
        prover.most_work = math.inf
    spent = min(max(0, prover.work - before), int(min(_EXACT_SHARE * budget.nodes, 2**62)))
    if solution and not _needs_judgement(solution):
        return _exact_move(solution, "exact", spent)

    search = _alphabeta if duel else _mcts  # docs/engines.md has the matches that decided this
    found = search(position, call, replace(budget, nodes=budget.nodes - spent))
    found = replace(found, nodes=found.nodes + spent)
    return _within(solution, found) if solution else found


def _from_book(position: Position, call: Call) -> BestMove | None:
    placements = call.knowledge.placements_for(position)
    placements.attach(call.watch, call.store, call.memory)
    solution = placing.from_claims(position, placements, placements.known)
    if solution:
        return _exact_move(solution, "book", 0)
    # Deep in the proof of a draw, all that may be known is the move that does not lose.
    holding = placements.known(position, 3 - position.turn)
    if holding and holding.move:
        return BestMove(
            position, holding.move, False, Outcome.UNKNOWN, 0.0, 0, 0, (holding.move,), "auto", "book"
        )
    return None


def _exactly(position: Position, call: Call, budget: Budget) -> Solution | None:
    """Solve it if that looks affordable."""
    if len(position.alive) > 2:
        return multiplayer.by_states(position, call, _EXACT_SHARE * budget.affords(call, _STATES_A_SECOND))
    if position.is_placing:
        if _leaf_work(position) > budget.affords(call, 1 / _SECONDS_A_LEAF):
            return None
        return placing.solve_placing(position, call, all_moves=False)
    # Tables give the shortest win, but a proof costs far less, so they get only a small part of the time.
    nodes = _EXACT_SHARE * budget.affords(call, _TABLE_NODES_A_SECOND)
    with suppress(LimitError):
        return sliding.by_tables(position, call, most_nodes=nodes / 2)
    return sliding.by_proof(position, call) or sliding.by_tables(position, call, most_nodes=nodes)


def _leaf_work(position: Position) -> float:
    """A low estimate: the proof needs a leaf for each set of cells that the second player could take."""
    leaves = math.comb(len(position.legal_moves()) - sum(position.hand) // 2, (sum(position.hand) + 1) // 2)
    return leaves * 2.6 ** (len(position.marbles) + sum(position.hand))


def _needs_judgement(solution: Solution) -> bool:
    """Whether several moves keep the value, with nothing exact to tell them apart."""
    return solution.outcome == Outcome.OPEN or (solution.outcome == Outcome.LOSS and solution.plies is None)


def _exact_move(solution: Solution, method: str, nodes: int) -> BestMove:
    assert solution.best is not None
    outcome, line = solution.outcome, solution.line
    score, depth = _SCORES.get(outcome, 0.0), solution.plies or 0
    return BestMove(
        solution.position, solution.best, True, outcome, score, depth, nodes, line, "auto", method
    )


def _within(solution: Solution, found: BestMove) -> BestMove:
    """The search's favourite among the moves that keep the exact value."""
    keeping = {value.move for value in solution.moves if value.outcome == solution.moves[0].outcome}
    favourites = [found.move, *(estimate.move for estimate in found.moves), solution.moves[0].move]
    move = next(move for move in favourites if move in keeping)
    line, score = found.line if move == found.move else (move,), _SCORES.get(solution.outcome, found.score)
    return replace(found, move=move, line=line, proved=True, outcome=solution.outcome, score=score)


Engine = Callable[[Position, Call, Budget], BestMove]

ENGINES: dict[str, Engine] = {"auto": _auto, "alphabeta": _alphabeta, "mcts": _mcts, "random": _random}
