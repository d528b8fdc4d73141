"""The engine `auto`: exact where the budget allows, and otherwise the strongest search."""

from contextlib import suppress

from ...engines.choice import Choice
from ...errors import LimitError
from ...game.conversion import Verdict, state_of
from ...game.position import Position
from ...kernel.rules import NO_MOVE, NOBODY, State, after, marble_count
from ...multiplayer.advice import Adviser
from ...multiplayer.forced_wins import MultiplayerSolver
from ...proof.book import from_the_book
from ...runtime.control import Control
from ...tablebase.builder import NODES_A_SECOND, Builder
from ...tablebase.probe import solve_by_tables, tables_of
from ...twoplayer.claims import has_claims
from ...twoplayer.distance_solver import solve_for_plies
from ...twoplayer.outcome_prover import by_proof_search, leaves_below
from ...twoplayer.placement_solver import known_verdict
from ..methods import Caches, solve_exactly
from . import alphabeta

_SECONDS_A_LEAF = 0.3e-6  # times 2 ** marbles; a rough rate, which only decides what is worth a try
_EXACT_SHARE = 0.6


def choose(position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    state, verdict = state_of(position), None
    if len(position.alive) > 2:
        control.meter.begin("nodes")
        return Adviser(state, MultiplayerSolver(caches.tablebase, caches.space, control), seed).choose()
    book = caches.claims_of(position) if has_claims(position) else None
    if book and (known := known_verdict(state, book) or from_the_book(position)):
        return _proved("book", state, known)
    with suppress(LimitError), control.share(_EXACT_SHARE):
        verdict = _try_exactly(position, caches, control)
    # In a loss without plies, nothing exact tells the moves apart, so the search chooses.
    if verdict and (verdict.forced.seat in (state.turn, NOBODY) or verdict.forced.plies):
        return _proved("exact", state, verdict)
    # Deep in the proof of a draw, all that may be known is a move that does not lose.
    if book and (holding := book.get(state, 1 - state.turn)) not in (None, NO_MOVE):
        return Choice("book", [holding or 0])

    found = alphabeta.choose(position, caches, control, seed)
    return found._replace(score=-1.0, forced=verdict.forced) if verdict else found


def _try_exactly(position: Position, caches: Caches, control: Control) -> Verdict | None:
    """Solve it if that looks affordable."""
    state = state_of(position)
    if position.is_placing:
        is_affordable = leaves_below(caches.layout, state) * 2 ** marble_count(
            state
        ) * _EXACT_SHARE <= control.affords(1 / _SECONDS_A_LEAF)
        return solve_exactly(position, caches, control) if is_affordable else None
    # Small tables are quick. Otherwise a proof of the outcome comes first, in case the plies take too long.
    nodes = control.affords(NODES_A_SECOND)
    with suppress(LimitError), control.at_most(nodes / 2):
        verdict = solve_by_tables(state, Builder(caches.tablebase, control), control.threads)
        return _with_most_traps(state, verdict, caches, control)
    proved = by_proof_search(state, caches.tablebase, control)
    with suppress(LimitError), control.at_most(nodes):
        proved = solve_for_plies(state, caches.tablebase, control)
        return _with_most_traps(state, proved, caches, control)
    return proved


def _with_most_traps(state: State, verdict: Verdict, caches: Caches, control: Control) -> Verdict:
    """In a draw, the best move is the one after which the largest share of the replies lose."""
    if verdict.forced.seat != NOBODY:
        return verdict
    with tables_of(state, Builder(caches.tablebase, control), control.threads) as tables:

        def traps(move: int) -> float:
            replies = tables.moves(after(caches.layout, state, move)).values()
            return sum(reply.seat == state.turn for reply in replies) / len(replies)

        best = max((move for move, value in verdict.moves.items() if value.seat == NOBODY), key=traps)
    return verdict if best == verdict.line[0] else verdict._replace(line=[best])


def _proved(method: str, state: State, verdict: Verdict) -> Choice:
    score = {state.turn: 1.0, NOBODY: 0.0}.get(verdict.forced.seat, -1.0)
    return Choice(method, verdict.line, score, verdict.forced.plies or 0, verdict.forced)
