"""The engine `auto`: exact where the budget allows, and otherwise the strongest search."""

import math
from contextlib import suppress
from dataclasses import replace

from ..errors import LimitError
from ..game.position import Position
from ..game.results import BestMove, Outcome, Solution
from . import multiplayer, placing, sliding
from .call import Call
from .searches import Budget, alphabeta_move, mcts_move
from .vacant_seats import solve_with_vacant_seats
from .values import SCORES

# Rough rates on one core of the benchmark machine. They only decide what is worth a try.
_TABLE_NODES_A_SECOND = 2.5e6
_STATES_A_SECOND = 0.8e6
_SECONDS_A_LEAF = 0.3e-6  # times 2.6 ** marbles

_EXACT_SHARE = 0.6


def auto_move(position: Position, call: Call, budget: Budget) -> BestMove:
    has_book = placing.is_placing_duel(position)
    if has_book and (known := _from_book(position, call)):
        return _exact_move(known, "book", 0)
    solution, spent = _try_exactly(position, call, budget)
    if solution and solution.outcome == Outcome.DRAW and not position.is_placing:
        solution = sliding.most_testing(solution, call)
    if solution and not _needs_judgement(solution):
        return _exact_move(solution, "exact", spent)
    if has_book and (holding := _holding_move(position, call)):
        return holding

    search = alphabeta_move if len(position.alive) == 2 else mcts_move  # docs/engines.md says why
    found = search(position, call, replace(budget, nodes=budget.nodes - spent))
    found = replace(found, nodes=found.nodes + spent)
    return _within(solution, found) if solution else found


def _from_book(position: Position, call: Call) -> Solution | None:
    placements = call.knowledge.placements_for(position)
    placements.attach(call.watch, call.store, call.memory)
    return placing.from_claims(position, placements, placements.known)


def _holding_move(position: Position, call: Call) -> BestMove | None:
    """Deep in the proof of a draw, all that may be known is a move that does not lose."""
    claim = call.knowledge.placements_for(position).known(position, 3 - position.turn)
    if claim is None or claim.move is None:
        return None
    return BestMove(position, claim.move, False, Outcome.UNKNOWN, 0.0, 0, 0, (claim.move,), "auto", "book")


def _try_exactly(position: Position, call: Call, budget: Budget) -> tuple[Solution | None, int]:
    """The solution, if its share of the budget is enough, and the nodes that were spent."""
    prover, allowance = call.knowledge.provers[0], _EXACT_SHARE * budget.nodes
    before, solution = prover.work, None
    prover.most_work = before + allowance
    with suppress(LimitError):
        solution = call.watch.run(lambda: _exactly(position, call, budget), _EXACT_SHARE)
    prover.most_work = math.inf
    return solution, int(min(max(0, prover.work - before), allowance))


def _exactly(position: Position, call: Call, budget: Budget) -> Solution | None:
    """Solve it if that looks affordable."""
    if len(position.alive) > 2:
        return multiplayer.by_states(position, call, _EXACT_SHARE * budget.affords(call, _STATES_A_SECOND))
    if position.is_placing:
        if _leaf_work(position) > budget.affords(call, 1 / _SECONDS_A_LEAF):
            return None
        solve = placing.solve_placing if placing.is_placing_duel(position) else solve_with_vacant_seats
        return solve(position, call, all_moves=False)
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
    score, depth = SCORES[outcome], solution.plies or 0
    return BestMove(
        solution.position, solution.best, True, outcome, score, depth, nodes, line, "auto", method
    )


def _within(solution: Solution, found: BestMove) -> BestMove:
    """The search's favourite among the moves that keep the exact value."""
    keeping = {value.move for value in solution.moves if value.outcome == solution.moves[0].outcome}
    favourites = [found.move, *(estimate.move for estimate in found.moves), solution.moves[0].move]
    move = next(move for move in favourites if move in keeping)
    line, score = found.line if move == found.move else (move,), SCORES.get(solution.outcome, found.score)
    return replace(found, move=move, line=line, proved=True, outcome=solution.outcome, score=score)
