"""Solves positions in which a seat is out before the placing is done, and at most two are in.

Play never leads there, but the notation allows it. Such a seat has nothing in hand, so the others hold one
marble each at most, and every way to place them can be tried. Call inside `Watch.run`.
"""

from collections.abc import Iterator

from ..game.position import Position
from ..game.results import MoveValue, Outcome, Solution
from ..search.outcomes import Outcomes
from .call import Call
from .values import in_order, move_value, solution_of


def has_vacant_seats(position: Position) -> bool:
    return position.is_placing and len(position.alive) < min(3, position.players)


def solve_with_vacant_seats(position: Position, call: Call, *, all_moves: bool) -> Solution:
    knowledge = call.knowledge
    knowledge.make_way_for_tables(call.memory)
    call.watch.begin("nodes")
    marbles, memory = len(position.marbles) + sum(position.hand), call.memory - knowledge.other_bytes
    knowledge.provers[0].prepare(marbles, call.watch, memory, many=True)
    values = in_order(_values(position, knowledge.provers[0], all_moves))
    return solution_of(position, values[0].winner, [values[0].move], values)


def _values(position: Position, prover: Outcomes, all_moves: bool) -> Iterator[MoveValue]:
    for move in position.legal_moves():
        child = position.play(move)
        if child.is_placing:
            winner = in_order(_values(child, prover, all_moves=False))[0].winner
        else:
            winner = prover.winner(child._state) + 1 or None
        value = move_value(position, move, winner)
        yield value
        if value.outcome == Outcome.WIN and not all_moves:
            return
