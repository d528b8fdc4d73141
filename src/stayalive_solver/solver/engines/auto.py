"""The engine `auto`: exact where the budget allows, and otherwise the strongest search."""

import math
from contextlib import suppress

from ...errors import LimitError
from ...game.crossing import Verdict, state_of
from ...game.position import Position
from ...kernel.rules import NO_MOVE, NOBODY, State, after, in_hand, marble_count
from ...proof.claims import has_claims
from ...proof.sliding import GROWTH
from ...proof.verdicts import recall
from ...runtime.control import Control
from ...search.choice import Choice
from ...tables.builder import NODES_A_SECOND, Builder
from ...tables.values import solve_by_tables, tables_of
from ..caches import Caches
from ..methods import by_proof_search, solve_exactly
from . import alphabeta, mcts

_SECONDS_A_LEAF = 0.3e-6  # times GROWTH ** marbles; a rough rate, which only decides what is worth a try
_STATES_A_SECOND = 0.8e6
_EXACT_SHARE = 0.6


def choose(position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    state, verdict = state_of(position), None
    book = caches.claims_of(position) if has_claims(position) else None
    if book and (known := recall(state, book)):
        return _proved("book", state, known)
    with suppress(LimitError), control.share(_EXACT_SHARE):
        verdict = _try_exactly(position, caches, control)
    if verdict and not _needs_judgement(state, verdict):
        return _proved("exact", state, verdict)
    # Deep in the proof of a draw, all that may be known is a move that does not lose.
    if book and (holding := book.get(state, 1 - state.turn)) not in (None, NO_MOVE):
        return Choice("book", [holding or 0])

    search = alphabeta if len(position.alive) == 2 else mcts  # docs/engines.md says why
    found = search.choose(position, caches, control, seed)
    return _within(state, verdict, found) if verdict else found


def _try_exactly(position: Position, caches: Caches, control: Control) -> Verdict | None:
    """Solve it if that looks affordable."""
    state = state_of(position)
    if len(position.alive) > 2:
        if not caches.space.covers(state):
            caches.space.solve(state, control, control.affords(_STATES_A_SECOND))
        return solve_exactly(position, caches, control, all_moves=True)
    if position.is_placing:
        is_affordable = _leaf_work(position) * _EXACT_SHARE <= control.affords(1 / _SECONDS_A_LEAF)
        return solve_exactly(position, caches, control) if is_affordable else None
    # Tables give the shortest win, but a proof costs far less, so they get only a small part of the time.
    nodes = control.affords(NODES_A_SECOND)
    with suppress(LimitError), control.at_most(nodes / 2):
        return _by_tables(state, caches, control)
    if verdict := by_proof_search(state, caches, control):
        return verdict
    with control.at_most(nodes):
        return _by_tables(state, caches, control)


def _leaf_work(position: Position) -> float:
    """A low estimate: the proof needs a leaf for each set of cells that the second player could take."""
    state = state_of(position)
    leaves = math.comb(len(position.legal_moves()) - in_hand(state) // 2, (in_hand(state) + 1) // 2)
    return leaves * GROWTH ** marble_count(state)


def _by_tables(state: State, caches: Caches, control: Control) -> Verdict:
    """In a draw, the best move is the one after which the largest share of the replies lose."""
    builder = Builder(caches.tablebase, control)
    verdict = solve_by_tables(state, builder, control.threads)
    if verdict.forced.seat != NOBODY:
        return verdict
    with tables_of(state, builder) as tables:

        def traps(move: int) -> float:
            replies = tables.moves(after(caches.layout, state, move)).values()
            return sum(reply.seat == state.turn for reply in replies) / len(replies)

        best = max((move for move, value in verdict.moves.items() if value.seat == NOBODY), key=traps)
    return verdict if best == verdict.line[0] else verdict._replace(line=[best])


def _needs_judgement(state: State, verdict: Verdict) -> bool:
    """Whether several moves keep the value, with nothing exact to tell them apart."""
    if verdict.forced.seat == NOBODY:
        return state.alive.bit_count() > 2
    return verdict.forced.seat != state.turn and verdict.forced.plies is None


def _score(state: State, verdict: Verdict) -> float:
    return {state.turn: 1.0, NOBODY: 0.0}.get(verdict.forced.seat, -1.0)


def _proved(method: str, state: State, verdict: Verdict) -> Choice:
    return Choice(method, verdict.line, _score(state, verdict), verdict.forced.plies or 0, verdict.forced)


def _within(state: State, verdict: Verdict, found: Choice) -> Choice:
    """The search's favourite among the moves that keep the exact value."""
    best = verdict.moves[verdict.line[0]]
    favourites = [found.line[0], *(estimate.move for estimate in found.estimates), verdict.line[0]]
    move = next(
        move for move in favourites if move in verdict.moves and verdict.moves[move].seat == best.seat
    )
    score = found.score if verdict.forced.seat == NOBODY else -1.0
    return found._replace(
        line=found.line if move == found.line[0] else [move], score=score, forced=verdict.forced
    )
