"""Solves positions in which two players are in and every marble is placed. Call inside `Watch.run`."""

import math

from ..game.move import SLIDES, Move
from ..game.position import Position
from ..game.results import MoveValue, Outcome, Solution
from ..search.greedy import by_appeal
from ..search.outcomes import FEWEST_MARBLES
from ..tables.duels import best_line, move_values, opponent, sides, signed_plies
from .call import Call
from .values import solution_of

DRAWN_LINE = 10
"""How many plies of a drawn game a line shows."""


def solve_sliding(position: Position, call: Call, *, plies: bool, all_moves: bool) -> Solution:
    if not plies and not all_moves and (solution := by_proof(position, call)):
        return solution
    return by_tables(position, call, plies=plies)


def by_proof(position: Position, call: Call) -> Solution | None:
    """The outcome alone, if a search can prove it. A winner's move drops a marble, so it makes progress."""
    state, knowledge = position._state, call.knowledge
    marbles = len(position.marbles)
    if marbles < FEWEST_MARBLES or knowledge.tablebase.holds(*sides(state)):
        return None
    knowledge.make_way_for_tables(call.memory)
    call.watch.begin("nodes")
    knowledge.provers[0].prepare(marbles, call.watch, call.memory - knowledge.other_bytes)
    proof = knowledge.provers[0].prove(state)
    if proof is None:
        return None
    winner = proof.winner + 1
    if winner == position.turn:
        best = SLIDES[proof.move]
        return solution_of(position, winner, [best], [MoveValue(best, Outcome.WIN, winner)])
    losses = [MoveValue(move, Outcome.LOSS, winner) for move in position.legal_moves()]
    return solution_of(position, winner, [SLIDES[by_appeal(position._layout, state)[0]]], losses)


def by_tables(
    position: Position, call: Call, *, plies: bool = True, most_nodes: float = math.inf
) -> Solution:
    state, knowledge = position._state, call.knowledge
    knowledge.make_way_for_tables(call.memory)
    spent = knowledge.other_bytes + knowledge.provers[0].bytes
    call.watch.begin("nodes")
    tablebase = knowledge.tablebase
    tablebase.ensure(*sides(state), call.watch, call.memory, call.threads, spent=spent, most_nodes=most_nodes)

    def value_of(move: int, distance: int) -> MoveValue:
        if not distance:
            return MoveValue(SLIDES[move], Outcome.DRAW)
        outcome, seat = (Outcome.WIN, state.turn) if distance > 0 else (Outcome.LOSS, opponent(state))
        return MoveValue(SLIDES[move], outcome, seat + 1, abs(distance) if plies else None)

    found = move_values(tablebase, state)
    values = {move: value_of(move, signed_plies(value)) for move, value in found.items()}
    best = max(found, key=found.__getitem__)
    length = abs(signed_plies(found[best])) or DRAWN_LINE
    line = [SLIDES[move] for move in best_line(tablebase, state, length)]
    return solution_of(position, values[best].winner, line, values.values(), values[best].plies)


def most_testing(draw: Solution, call: Call) -> Solution:
    """The same draw, by the move after which the largest share of the replies lose."""
    position = draw.position

    def traps(move: Move) -> float:
        replies = move_values(call.knowledge.tablebase, position.play(move)._state).values()
        return sum(signed_plies(value) < 0 for value in replies) / len(replies)

    best = max((value.move for value in draw.moves if value.outcome == Outcome.DRAW), key=traps)
    return solution_of(position, None, draw.line if best == draw.best else [best], draw.moves)
