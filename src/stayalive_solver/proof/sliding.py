"""Decides who wins a two-player sliding state as cheaply as it can: by the proof search, or else exactly."""

from ..game.crossing import Forced, Verdict
from ..kernel.rules import NOBODY, State, children_of, facts_of, marble_count, moves_in, opponent
from ..runtime.control import Control
from ..search.greedy import by_appeal
from ..tables.tablebase import Tablebase
from .distances import solve_for_plies
from .prover import QUICK, SHARED, THOROUGH, Prover

_FEWEST_MARBLES = 6
"""With fewer, the exact tables of one position cost less than a search."""
_AMONG_MANY = SHARED._replace(level=0, allowance=0.1), SHARED


def found_winner(prover: Prover, state: State) -> int:
    """For one of many states: the winner if a search finds one, and otherwise NOBODY."""
    winner = facts_of(prover.layout, state).winner
    return prover.search(state, _AMONG_MANY)[0] if winner == NOBODY else winner


def wins_leaf(prover: Prover, state: State, seat: int) -> bool:
    """For one of many states: whether a seat can force a win. Exact."""
    winner = found_winner(prover, state)
    return prover.wins(state, seat) if winner == NOBODY else winner == seat


def winner_of_leaf(prover: Prover, state: State) -> int:
    """Likewise: the seat that wins, or NOBODY for a draw."""
    winner = found_winner(prover, state)
    return _exact_winner(prover, state) if winner == NOBODY else winner


def _exact_winner(prover: Prover, state: State) -> int:
    return next((seat for seat in (state.turn, opponent(state)) if prover.wins(state, seat)), NOBODY)


def _verdict(prover: Prover, state: State, winner: int, move: int | None = None) -> Verdict:
    """`move` keeps a win or a draw. A loser needs none."""
    forced = Forced(winner)
    if move is not None and winner in (state.turn, NOBODY):
        return Verdict(forced, [move], {move: forced})
    return Verdict(
        forced, by_appeal(prover.layout, state)[:1], dict.fromkeys(moves_in(prover.layout, state), forced)
    )


def _by_search(prover: Prover, state: State) -> Verdict | None:
    winner, move = prover.search(state, (QUICK, THOROUGH), must_drop=True)
    return None if winner == NOBODY else _verdict(prover, state, winner, move)


def by_proof_search(state: State, tablebase: Tablebase, control: Control) -> Verdict | None:
    """The outcome alone, if a search proves it. A winner's move drops a marble, so it makes progress."""
    if marble_count(state) < _FEWEST_MARBLES:
        return None
    return _by_search(Prover(tablebase, control, marble_count(state)), state)


def _unless_the_win_must_wait(prover: Prover, state: State) -> Verdict | None:
    """None if the mover wins, but by no slide that drops a marble."""
    winner, children = _exact_winner(prover, state), children_of(prover.layout, state)
    if winner == opponent(state):
        return _verdict(prover, state, winner)
    for move in by_appeal(prover.layout, state):
        child = children[move]
        if child.alive != state.alive:
            is_best = facts_of(prover.layout, child).winner == winner
        elif winner == NOBODY:
            is_best = not prover.wins(child, child.turn)
        else:
            is_best = child.occupied != state.occupied and prover.wins(child, winner)
        if is_best:
            return _verdict(prover, state, winner, move)
    return None


def solve_for_outcome(state: State, tablebase: Tablebase, control: Control) -> Verdict:
    """Without plies. A winner drops a marble if that wins, and otherwise takes the shortest win."""
    if marble_count(state) >= _FEWEST_MARBLES:
        prover = Prover(tablebase, control, marble_count(state))
        if verdict := _by_search(prover, state) or _unless_the_win_must_wait(prover, state):
            return verdict
        del prover  # its memory is better spent on tables
    verdict = solve_for_plies(state, tablebase, control).without_plies()
    children = children_of(tablebase.layout, state)
    for move, forced in verdict.moves.items():
        if forced.seat == state.turn and children[move].occupied != state.occupied:
            return verdict if move == verdict.line[0] else verdict._replace(line=[move])
    return verdict
