"""Solves positions with three or four players in. Call inside `Watch.run`.

A short search comes first, since many forced wins are near. Then comes the whole state space, if it fits,
and otherwise the search goes on. Both find the shortest win, so the winner's move always makes progress.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from ..errors import LimitError
from ..game.move import Move
from ..game.position import Position
from ..game.results import MoveValue, Solution
from ..runtime.limits import out_of_time
from ..search.alphabeta import DEEPEST
from ..search.deepening import Deepening
from ..search.greedy import by_appeal
from ..tables.state_space import StateSpace
from .call import Call
from .sliding import DRAWN_LINE, solve_sliding
from .values import cut_short, in_order, move_value, solution_of

_FIRST_LOOK_NODES = 100_000


def solve_multiplayer(position: Position, call: Call, *, all_moves: bool) -> Solution:
    space = call.knowledge.space
    if space is not None and position._state in space:
        return by_states(position, call)
    if not all_moves:
        call.watch.begin("nodes")
        glance = _search(call, _FIRST_LOOK_NODES)
        glance.allow(_FIRST_LOOK_NODES)
        if solution := _by_search(position, glance)[0]:
            return solution
        del glance
    try:
        return by_states(position, call)
    except LimitError as error:
        too_big = str(error)
        if call.watch.halted:
            raise
    call.watch.begin("nodes")
    search = _search(call, math.inf)
    solution, cleared = _by_search(position, search)
    if solution is None:
        cause = out_of_time(call.watch) if call.watch.halted else "the search ended"
        raise LimitError(f"{cause}, with no forced win within {cleared} plies; to solve it all, {too_big}")
    return _with_all_moves(solution, call, search) if all_moves else solution


def _search(call: Call, nodes: float) -> Deepening:
    call.knowledge.shrink_to(call.memory // 2)
    return Deepening(call.knowledge.tablebase, call.watch, nodes, call.memory // 2)


def _by_search(position: Position, search: Deepening) -> tuple[Solution | None, int]:
    """A forced win if one is found, and within how many plies there is none."""
    for plies in range(1, DEEPEST):
        for player in sorted(position.alive, key=lambda player: player != position.turn):
            wins, move = search.wins_within(position._state, player - 1, plies)
            if wins is None:
                return None, plies - 1
            if wins:
                return _forced_win(position, search, player, plies, move), plies - 1
    return None, DEEPEST - 1


def _forced_win(position: Position, search: Deepening, winner: int, plies: int, move: int) -> Solution:
    if winner == position.turn:
        best = position._move(move)
        return solution_of(position, winner, [best], [move_value(position, best, winner, plies)], plies)
    # No faster win exists, so some move holds out to the end. The others' plies are not known.
    moves = [position._move(move) for move in by_appeal(position._layout, position._state)]
    for candidate in moves:
        child = position.play(candidate)
        if plies == 1 or (not child.is_over and _holds_out(child, search, winner, plies - 2)):
            values = [
                move_value(position, move, winner, plies if move == candidate else None) for move in moves
            ]
            return solution_of(position, winner, [candidate], values, plies)
    return solution_of(position, winner, moves[:1], [move_value(position, move, winner) for move in moves])


def _holds_out(position: Position, search: Deepening, winner: int, plies: int) -> bool:
    return not plies or search.wins_within(position._state, winner - 1, plies)[0] is False


def _with_all_moves(solution: Solution, call: Call, search: Deepening) -> Solution:
    """Solve the moves that are left: those that leave two in by the tables, the others by search."""
    position, values = solution.position, {value.move: value for value in solution.moves}
    children = {move: position.play(move) for move in position.legal_moves() if move not in values}
    cause: Exception | None = None
    try:
        for move, child in children.items():
            if child.is_over or position.turn not in child.alive:
                values[move] = move_value(position, move, child.winner, 1 if child.is_over else None)
            elif len(child.alive) == 2:
                reply = solve_sliding(
                    child, replace(call, memory=call.memory // 2), plies=True, all_moves=True
                )
                values[move] = move_value(position, move, reply.winner, reply.plies and reply.plies + 1)
        for value in _searched_moves(
            position, {m: c for m, c in children.items() if m not in values}, search
        ):
            values[value.move] = value
    except LimitError as error:
        cause = LimitError(str(error))
    solution = replace(solution, moves=in_order(values.values(), solution.best))
    if len(values) == len(position.legal_moves()):
        return solution
    return cut_short(solution, cause or out_of_time(call.watch))


def _searched_moves(
    position: Position, children: dict[Move, Position], search: Deepening
) -> Iterator[MoveValue]:
    for plies in range(1, DEEPEST):
        for move, child in list(children.items()):
            for player in child.alive:
                wins = search.wins_within(child._state, player - 1, plies)[0]
                if wins is None:
                    return
                if wins:
                    del children[move]
                    yield move_value(position, move, player, plies + 1)
                    break


def by_states(position: Position, call: Call, most_states: float = math.inf) -> Solution:
    knowledge = call.knowledge
    if knowledge.space is None or position._state not in knowledge.space:
        knowledge.space = None
        knowledge.shrink_to(call.memory // 8)
        knowledge.space = StateSpace(
            position._layout, position._state, call.watch, call.memory, knowledge.bytes, most_states
        )
    values = _values_in(knowledge.space, position)
    seat, plies = knowledge.space.value(position._state)
    line, reached = list[Move](), position
    while not reached.is_over and len(line) < (plies or DRAWN_LINE):
        line.append(_values_in(knowledge.space, reached)[0].move)
        reached = reached.play(line[-1])
    return solution_of(position, seat + 1 or None, line, values, plies or None)


def _values_in(space: StateSpace, position: Position) -> tuple[MoveValue, ...]:
    values = []
    for move in position.legal_moves():
        seat, plies = space.value(position.play(move)._state)
        values.append(move_value(position, move, seat + 1 or None, plies + 1 if seat >= 0 else None))
    return in_order(values)
