"""Solves two-player positions with marbles in hand. Call inside `Watch.run`."""

from collections.abc import Callable

from ..errors import LimitError
from ..game.move import Move
from ..game.position import Position
from ..game.results import Solution
from ..proof.claims import Claim
from ..proof.placement import Placements
from .call import Call
from .values import cut_short, move_value, solution_of

Ask = Callable[[Position, int], Claim | None]
"""Answers whether a player can force a win, or gives None if it does not know."""


def is_placing_duel(position: Position) -> bool:
    """Whether placement proofs, and so a store's claims, apply."""
    return position.is_placing and position.players == len(position.alive) == 2


def get_ready(position: Position, call: Call) -> Placements:
    """The game's proofs so far, with a prover for each thread in `call.knowledge`."""
    share = call.knowledge.make_way_for_placements(call.memory, call.threads)
    placements = call.knowledge.placements_for(position)
    placements.attach(call.watch, call.store, call.memory)
    for prover in call.knowledge.provers:
        prover.prepare(len(position.marbles) + sum(position.hand), call.watch, share, many=True)
    return placements


def solve_placing(position: Position, call: Call, *, all_moves: bool) -> Solution:
    placements, provers = get_ready(position, call), call.knowledge.provers
    solution = from_claims(position, placements, lambda at, player: placements.ask(at, player, provers))
    assert solution is not None
    if not all_moves:
        return solution

    values = {value.move: value for value in solution.moves}
    try:
        for move in placements.ranked_moves(position):
            if move not in values:
                winner = _winner_after(position, move, placements, call)
                values[move] = move_value(position, move, winner)
    except LimitError as cause:
        return cut_short(solution_of(position, solution.winner, solution.line, values.values()), cause)
    return solution_of(position, solution.winner, solution.line, values.values())


def recalled(position: Position, placements: Placements, *, all_moves: bool) -> Solution | None:
    """The solution of a position with two or more marbles in hand, if it needs no more work."""
    solution = from_claims(position, placements, placements.known)
    if solution is None or not all_moves:
        return solution
    values = []
    for move in position.legal_moves():
        reply = from_claims(position.play(move), placements, placements.known)
        if reply is None:
            return None
        values.append(move_value(position, move, reply.winner))
    return solution_of(position, solution.winner, solution.line, values)


def _winner_after(position: Position, move: Move, placements: Placements, call: Call) -> int | None:
    child, provers = position.play(move), call.knowledge.provers
    if not child.is_placing:
        return provers[0].winner(child._state) + 1 or None
    return next(
        (player for player in _in_turn(position) if placements.ask(child, player, provers).wins), None
    )


def _in_turn(position: Position) -> tuple[int, int]:
    return position.turn, 3 - position.turn


def from_claims(position: Position, placements: Placements, ask: Ask) -> Solution | None:
    """The solution that the two players' claims add up to, if `ask` knows them."""
    mover, other = _in_turn(position)
    claim = ask(position, mover)
    if claim is None or not claim.wins:
        mover_fails, claim = claim is not None, ask(position, other)
        if claim is None or not (claim.wins or mover_fails):
            return None
    winner = claim.player if claim.wins else None
    line = _line(position, placements, claim.player, drawn=winner is None)
    if winner == other:
        values = [move_value(position, move, other) for move in position.legal_moves()]
    else:
        values = [move_value(position, line[0], winner)]
    return solution_of(position, winner, line, values)


def _line(position: Position, placements: Placements, player: int, drawn: bool) -> list[Move]:
    """Follow the proof as far as it is known. A loser takes the cell that looks safest."""
    line: list[Move] = []
    while position.is_placing:
        claim = placements.known(position, 3 - position.turn if drawn else player)
        if claim is None:
            break
        line.append(claim.move or placements.ranked_moves(position)[0])
        position = position.play(line[-1])
    return line
