"""Decides who wins a two-player sliding state as cheaply as it can: by proof search, then by small tables."""

from collections.abc import Iterator

import numpy as np

from ..game.crossing import Forced, Verdict
from ..kernel.bits import set_bits, signed
from ..kernel.rules import (
    NOBODY,
    State,
    children_of,
    facts_of,
    keeping,
    marble_count,
    marbles_of,
    moves_in,
    opponent,
)
from ..runtime.control import Control
from ..search.evaluation import score_cells
from ..search.greedy import by_appeal
from ..tables.tablebase import Tablebase
from ..tables.values import solve_by_tables, tables_of
from .placing_search import UNPROVED
from .prover import QUICK, SHARED, THOROUGH, Prover

_FEWEST_MARBLES = 6
"""With fewer, the exact tables of one position cost less than a search."""
_AMONG_MANY = SHARED._replace(level=0, allowance=0.1), SHARED


def likely_winner(prover: Prover, state: State) -> int:
    """For one of many states: the winner if a search finds one, and otherwise NOBODY."""
    return prover.search(state, _AMONG_MANY)[0]


def winner_of_leaf(prover: Prover, state: State) -> int:
    """For one of many states: the seat that wins, or NOBODY for a draw. Exact."""
    if (winner := facts_of(prover.layout, state).winner) != NOBODY or (
        winner := likely_winner(prover, state)
    ) != NOBODY:
        return winner
    return _by_fewest_marbles(prover, state)[0]


def _with_fewer(prover: Prover, state: State, seat: int) -> Iterator[State]:
    """The state with a seat's safest marble, with its two safest, and so on."""
    scores, own = np.zeros(64, np.int64), marbles_of(state, seat)
    score_cells(prover.layout, state[:], scores)
    kept = state.occupied ^ own
    for cell in sorted(set_bits(own), key=lambda cell: -scores[cell]):
        kept |= signed(1 << cell)
        yield keeping(state, kept)


def _by_fewest_marbles(prover: Prover, state: State) -> tuple[int, int]:
    """The winner or NOBODY, and in a draw a move that keeps it.

    A seat that wins or holds out with some of its marbles does so with all. The tables that show it are a
    part of those that the whole state would need.
    """
    waiting = {seat: _with_fewer(prover, state, seat) for seat in (state.turn, opponent(state))}
    holding = UNPROVED
    while waiting:
        for seat in list(waiting):
            fewer = next(waiting[seat])
            with tables_of(fewer, prover.builder) as tables:
                move, forced = next(iter(tables.moves(fewer).items()))
            if forced.seat == seat or fewer == state:
                return forced.seat, move
            if forced.seat == NOBODY:
                holding = move if seat == state.turn else holding
                del waiting[seat]
    return NOBODY, holding


def _winning_wait(prover: Prover, state: State) -> int | None:
    """A winning slide that drops nothing, after which one that drops wins. No drop may win at once.

    That is what keeps a winner from waiting for ever: `solve_for_outcome` plays a winning drop whenever there
    is one.
    """
    layout, mover = prover.layout, state.turn

    def wins(states: list[State], seat: int, must_drop: bool = False) -> bool:
        return not states or UNPROVED not in prover.prove(
            np.array(states), seat, THOROUGH, must_drop=must_drop
        )

    children = children_of(layout, state)
    if not wins([child for child in children.values() if child.occupied != state.occupied], opponent(state)):
        return None
    for move in by_appeal(layout, state):
        if children[move].occupied == state.occupied and wins([children[move]], mover):
            replies = children_of(layout, children[move]).values()
            if all(wins([reply], mover, reply.occupied == state.occupied) for reply in replies):
                return move
    return None


def _verdict(prover: Prover, state: State, winner: int, move: int) -> Verdict:
    forced = Forced(winner)
    if winner in (state.turn, NOBODY):
        return Verdict(forced, [move], {move: forced})
    return Verdict(
        forced, by_appeal(prover.layout, state)[:1], dict.fromkeys(moves_in(prover.layout, state), forced)
    )


def by_proof_search(state: State, tablebase: Tablebase, control: Control) -> Verdict | None:
    """The outcome alone, if a search proves it. A winner's move drops a marble, so it makes progress."""
    if marble_count(state) < _FEWEST_MARBLES:
        return None
    prover = Prover(tablebase, control, marble_count(state))
    winner, move = prover.search(state, (QUICK, THOROUGH), must_drop=True)
    return None if winner == NOBODY else _verdict(prover, state, winner, move)


def solve_for_outcome(state: State, tablebase: Tablebase, control: Control) -> Verdict:
    """Without plies.

    A winner drops a marble if that wins, or else waits one move or takes the shortest win.
    """
    prover = Prover(tablebase, control, marble_count(state))
    if marble_count(state) >= _FEWEST_MARBLES:
        winner, move = prover.search(state, (QUICK, THOROUGH), must_drop=True)
        if winner != NOBODY:
            return _verdict(prover, state, winner, move)
        winner = prover.search(state, (THOROUGH,))[0]
        if winner == state.turn and (wait := _winning_wait(prover, state)) is not None:
            return _verdict(prover, state, winner, wait)
        if winner == NOBODY and (found := _by_fewest_marbles(prover, state))[0] != state.turn:
            return _verdict(prover, state, *found)
    verdict = solve_by_tables(state, prover.builder, control.threads, plies=False)
    children = children_of(prover.layout, state)
    for move, forced in verdict.moves.items():
        if forced.seat == state.turn and children[move].occupied != state.occupied:
            return verdict if move == verdict.line[0] else verdict._replace(line=[move])
    return verdict
