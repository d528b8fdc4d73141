"""The engines: what `best_move` does for each name, and the chances that it adds to their moves."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from ..engines import tree_search
from ..engines.chances import duel_chances, exact_chances
from ..engines.choice import Choice, Estimate
from ..engines.deepening import NODES_A_SECOND, Deepening
from ..engines.guided_blind import guided_blind_search
from ..errors import LimitError, OutOfMemory, Stopped
from ..game.blind import BlindGame
from ..game.conversion import bit_of
from ..game.verdicts import Verdict
from ..proof.book import from_the_book
from ..rules.fortresses import fortress_holders
from ..rules.layout import Layout
from ..rules.rules import NO_MOVE, NOBODY, State
from ..rules.states import after, marble_count
from ..runtime.attempts import with_memory_retry
from ..runtime.limits import generator_of
from ..tablebase import builder
from ..tablebase.lookup import tables_of
from ..twoplayer.claims import has_claims
from ..twoplayer.outcome_prover import leaves_below
from ..twoplayer.placement_solver import known_verdict
from .advice import Adviser
from .blind import choose_by_odds, search_of
from .methods import multiplayer_solver, solve_exactly
from .request import Request

if TYPE_CHECKING:
    from ..engines.tree_search import Evaluate

_EXACT_SHARE, _PLIES_SHARE = 0.6, 0.6
"""`auto` gives an exact method the first of these shares of its budget, and the plies the second of that."""
_SECONDS_A_LEAF = 0.3e-6
"""Times 2 ** marbles, a rough rate for a placement proof. It only decides what is worth a try."""
_NODES_A_SIMULATION = 100
"""About how many of alpha-beta's nodes cost as much as a simulation."""
_NODES_FOR_FORTRESSES, _FORTRESSES_SHARE = 1000, 0.25
"""A proof that rests on fortresses alone searches no slide, so this only ends the others early."""
_CHANCES_SHARE = 0.25
"""The share of the budget that the learned search may take, to give chances to another engine's moves."""


Chooser = Callable[[Request], Choice]


def _random(request: Request) -> Choice:
    moves = (request.subject or request.position).legal_moves()
    return Choice("random", [bit_of(generator_of(request.seed).choice(moves))])


def _alphabeta(request: Request) -> Choice:
    control = request.control
    control.meter.begin("nodes")
    search = Deepening(request.caches.tablebase, control, control.affords(NODES_A_SECOND), request.seed)
    return search.choose(request.state)


def _mcts(request: Request) -> Choice:
    caches, control = request.caches, request.control
    control.meter.begin("simulations")
    found = tree_search.search(request.position, caches.memory, control)
    return _with_shortest_win(request, found)


def _with_shortest_win(request: Request, found: Choice) -> Choice:
    """MCTS proves some win, and this looks for the shortest."""
    if found.forced is None or found.forced.seat != request.state.turn:
        return found
    nodes = _NODES_A_SIMULATION * request.control.affords(NODES_A_SECOND / _NODES_A_SIMULATION)
    search = Deepening(request.caches.tablebase, request.control, nodes, request.seed, _NODES_A_SIMULATION)
    return search.shortest_win(request.state, found)


def _auto(request: Request) -> Choice:
    """With two in, it does what `solve` does, and falls back on alpha-beta. With more, see `Adviser`."""
    position, caches, control = request[:3]
    state = request.state
    if len(position.alive) > 2:
        control.meter.begin("nodes")
        return Adviser(state, multiplayer_solver(caches.tablebase, control), search_of(request)).choose()
    claims = caches.claims_of(position) if has_claims(position) else None
    verdict = claims and (known_verdict(state, claims) or from_the_book(position))
    method = "book" if verdict else "exact"
    if not verdict:
        with suppress(LimitError), control.share(_EXACT_SHARE):
            verdict = _solve_if_affordable(request)
    if verdict and position.is_placing and verdict.forced.seat not in (state.turn, NOBODY):
        with suppress(LimitError), control.share(_EXACT_SHARE):
            verdict = solve_exactly(request._replace(shortest=True))  # The loser resists longest.
    # In a loss without plies, nothing exact tells the moves apart, so the search chooses.
    if verdict and (verdict.forced.seat in (state.turn, NOBODY) or verdict.forced.plies):
        return _proved(method, state, verdict)
    # Deep in the proof of a draw, all that may be known is a move that does not lose.
    if claims and not fortress_holders(caches.layout, state[:]) >> state.turn & 1:
        holding = claims.get(state, 1 - state.turn)
        if holding is not None and holding != NO_MOVE:
            return Choice("book", [holding])
    if verdict:
        return _alphabeta(request)._replace(score=-1.0, forced=verdict.forced)
    return _with_estimates(_alphabeta, request) if request.wants_chances else _alphabeta(request)


def _solve_if_affordable(request: Request) -> Verdict | None:
    state, layout, control = request.state, request.caches.layout, request.control
    if state.hand:
        work = leaves_below(layout, state) * 2 ** marble_count(state) * _EXACT_SHARE
        if work <= control.affords(1 / _SECONDS_A_LEAF):
            return solve_exactly(request)
        # Fortresses may settle it at once, however many marbles are in hand.
        with control.at_most(_NODES_FOR_FORTRESSES), control.share(_FORTRESSES_SHARE):
            return solve_exactly(request) if layout["fortresses"] else None
    # Tables that would take too long are turned down by their number of nodes, before any time is spent.
    with control.at_most(control.affords(builder.NODES_A_SECOND)):
        with suppress(LimitError), control.share(_PLIES_SHARE):
            return _with_most_traps(request, solve_exactly(request))
        control.stop.check()  # Making room for a search takes time too.
        return solve_exactly(request._replace(plies=False))


def _with_most_traps(request: Request, verdict: Verdict) -> Verdict:
    """In a draw, prefer the move after which the largest share of the replies lose, if the tables fit."""
    state, caches, control = request.state, request.caches, request.control
    if verdict.forced.seat != NOBODY:
        return verdict
    best = verdict.line[0]
    with (
        suppress(LimitError),
        tables_of(state, builder.Builder(caches.tablebase, control), control.threads) as tables,
    ):

        def traps(move: int) -> float:
            replies = tables.moves(after(caches.layout, state, move)).values()
            return sum(reply.seat == state.turn for reply in replies) / len(replies)

        best = max((move for move, value in verdict.moves.items() if value.seat == NOBODY), key=traps)
    return verdict if best == verdict.line[0] else verdict._replace(line=[best])


def _proved(method: str, state: State, verdict: Verdict) -> Choice:
    score = {state.turn: 1.0, NOBODY: 0.0}.get(verdict.forced.seat, -1.0)
    return Choice(method, verdict.line, score, verdict.forced.plies or 0, verdict.forced)


_ENGINES: dict[str, Chooser] = {
    "auto": _auto,
    "alphabeta": _alphabeta,
    "mcts": _mcts,
    "random": _random,
}


def choose(request: Request) -> Choice:
    """There is always a move: if the system has no memory for a search, it is the one that looks best.

    Where no value is exact, every engine but `random` is the learned search.
    """
    engine = choose_by_odds if request.subject and request.engine != "random" else _ENGINES[request.engine]
    with suppress(Stopped):
        with suppress(OutOfMemory):
            return with_memory_retry(partial(engine, request), request.control, request.caches.memory)
        with request.control.at_most(0):
            return search_of(request).choice()
    return _random(request)  # It was stopped while its engine was being compiled.


def _learned_estimates(request: Request) -> Sequence[Estimate]:
    """For an engine that has no chances of its own. It takes a part of the budget."""
    with suppress(Stopped, OutOfMemory), request.control.share(_CHANCES_SHARE):
        (search := search_of(request)).run()
        return search.choice().estimates
    return ()


def _with_estimates(chooser: Chooser, request: Request) -> Choice:
    """Another engine's move, with the learned search's estimate of every move. Its own comes first."""
    estimates = _learned_estimates(request)
    found = chooser(request)
    ranked = sorted(estimates, key=lambda each: each.move != found.line[0])
    return found._replace(estimates=ranked, chances=ranked[0].chances if ranked else ())


def guess(request: Request) -> Choice:
    """For a solve that a limit cut short."""
    if len(request.position.alive) > 2:
        return choose(request._replace(engine="auto"))
    return _with_estimates(choose, request._replace(engine="alphabeta"))


def choose_with_chances(request: Request) -> Choice:
    """`choose`, with every player's chance after the move."""
    request = request._replace(wants_chances=True)
    layout, state = request.caches.layout, request.state
    is_crowd = len(request.position.alive) > 2
    is_learned = request.engine != "random" if request.subject else request.engine == "auto"
    if not is_learned and (request.subject or is_crowd):
        guessed = {each.move: each.chances for each in _learned_estimates(request)}
        found = choose(request)
        estimates = [each._replace(chances=guessed.get(each.move, ())) for each in found.estimates]
        found = found._replace(estimates=estimates, chances=guessed.get(found.line[0], ()))
    elif not (found := choose(request)).chances and not is_crowd:
        estimates = [
            each._replace(chances=duel_chances(layout, state, each.score)) for each in found.estimates
        ]
        found = found._replace(estimates=estimates, chances=duel_chances(layout, state, found.score))
    return _with_proof(layout, state, found)


def choose_guided(evaluate: "Evaluate", request: Request) -> Choice:
    """MCTS led by a user's function. Call it outside `Control.run`, as it works on the caller's thread."""
    position, caches, control = request[:3]
    with suppress(Stopped), control.on_this_thread():
        if isinstance(request.subject, BlindGame):
            return guided_blind_search(request.subject, evaluate, control, request.seed)
        found = tree_search.guided_search(position, evaluate, caches.memory, control)
        if found.forced is None:
            return found
        shortest = control.run(partial(_with_shortest_win, request, found))
        return _with_proof(caches.layout, request.state, shortest._replace(chances=found.chances))
    return _random(request)


def _with_proof(layout: Layout, state: State, found: Choice) -> Choice:
    """What is proved takes the place of a guess: for the chosen move, and in a lost game for every move."""
    exact = found.forced and exact_chances(layout, state, found.forced)
    if not (found.forced and exact):
        return found
    is_lost = found.forced.seat not in (state.turn, NOBODY)
    estimates = [
        each._replace(score=found.score, chances=exact) if is_lost or each.move == found.line[0] else each
        for each in found.estimates
    ]
    estimates.sort(key=lambda each: each.move != found.line[0])
    return found._replace(chances=exact, estimates=estimates)
