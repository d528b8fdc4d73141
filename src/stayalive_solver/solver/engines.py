"""The engines: what `best_move` does for each name, and the chances that it adds to their moves."""

import random
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from ..engines import tree_search
from ..engines.chances import (
    MoveSample,
    duel_chances,
    exact_chances,
    sample_moves,
)
from ..engines.choice import Choice
from ..engines.deepening import NODES_A_SECOND, Deepening
from ..engines.ranking import by_one_ply_score
from ..errors import LimitError, OutOfMemory, Stopped
from ..game.conversion import bit_of, state_of
from ..game.position import Position
from ..game.verdicts import Verdict
from ..proof.book import from_the_book
from ..rules.layout import Layout
from ..rules.rules import NO_MOVE, NOBODY, State
from ..rules.states import after, marble_count
from ..runtime.control import Control
from ..tablebase import builder
from ..tablebase.lookup import tables_of
from ..twoplayer.claims import has_claims
from ..twoplayer.outcome_prover import leaves_below
from ..twoplayer.placement_solver import known_verdict
from .advice import Adviser
from .methods import Caches, multiplayer_solver, solve_exactly

if TYPE_CHECKING:
    from ..engines.tree_search import Evaluate

_EXACT_SHARE, _PLIES_SHARE = 0.6, 0.6
"""`auto` gives an exact method the first of these shares of its budget, and the plies the second of that."""
_SECONDS_A_LEAF = 0.3e-6
"""Times 2 ** marbles, a rough rate for a placement proof. It only decides what is worth a try."""
_NODES_A_SIMULATION = 100
"""About how many of alpha-beta's nodes cost as much as a simulation."""
_GAMES_SHARE = 0.25
"""The share of the budget that sample games may take."""


def _random(position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    return Choice("random", [bit_of(random.Random(seed).choice(position.legal_moves()))])


def _alphabeta(position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    control.meter.begin("nodes")
    search = Deepening(caches.tablebase, control, control.affords(NODES_A_SECOND), seed)
    return search.choose(state_of(position))


def _mcts(position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    control.meter.begin("simulations")
    found = tree_search.search(caches.layout, state_of(position), caches.memory, control, seed)
    return _with_shortest_win(state_of(position), found, caches, control, seed)


def _with_shortest_win(state: State, found: Choice, caches: Caches, control: Control, seed: int) -> Choice:
    """MCTS proves some win, and this looks for the shortest."""
    if found.forced is None or found.forced.seat != state.turn:
        return found
    nodes = _NODES_A_SIMULATION * control.affords(NODES_A_SECOND / _NODES_A_SIMULATION)
    return Deepening(caches.tablebase, control, nodes, seed, _NODES_A_SIMULATION).shortest_win(state, found)


def _auto(position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    """With two in, it does what `solve` does, and falls back on alpha-beta. With more, see `Adviser`."""
    state, verdict = state_of(position), None
    if len(position.alive) > 2:
        control.meter.begin("nodes")
        return Adviser(state, multiplayer_solver(caches.tablebase, control), caches.memory, seed).choose()
    book = caches.claims_of(position) if has_claims(position) else None
    if book and (known := known_verdict(state, book) or from_the_book(position)):
        return _proved("book", state, known)
    with suppress(LimitError), control.share(_EXACT_SHARE):
        verdict = _solve_if_affordable(position, caches, control)
    # In a loss without plies, nothing exact tells the moves apart, so the search chooses.
    if verdict and (verdict.forced.seat in (state.turn, NOBODY) or verdict.forced.plies):
        return _proved("exact", state, verdict)
    # Deep in the proof of a draw, all that may be known is a move that does not lose.
    if book and (holding := book.get(state, 1 - state.turn)) not in (None, NO_MOVE):
        return Choice("book", [holding or 0])
    found = _alphabeta(position, caches, control, seed)
    return found._replace(score=-1.0, forced=verdict.forced) if verdict else found


def _solve_if_affordable(position: Position, caches: Caches, control: Control) -> Verdict | None:
    state = state_of(position)
    if position.is_placing:
        work = leaves_below(caches.layout, state) * 2 ** marble_count(state) * _EXACT_SHARE
        is_affordable = work <= control.affords(1 / _SECONDS_A_LEAF)
        return solve_exactly(position, caches, control) if is_affordable else None
    # Tables that would take too long are turned down by their number of nodes, before any time is spent.
    with control.at_most(control.affords(builder.NODES_A_SECOND)):
        with suppress(LimitError), control.share(_PLIES_SHARE):
            return _with_most_traps(state, solve_exactly(position, caches, control), caches, control)
        control.stop.check()  # Making room for a search takes time too.
        return solve_exactly(position, caches, control, plies=False)


def _with_most_traps(state: State, verdict: Verdict, caches: Caches, control: Control) -> Verdict:
    """In a draw, prefer the move after which the largest share of the replies lose, if the tables fit."""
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


_ENGINES: dict[str, Callable[[Position, Caches, Control, int], Choice]] = {
    "auto": _auto,
    "alphabeta": _alphabeta,
    "mcts": _mcts,
    "random": _random,
}


def choose(engine: str, position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    """There is always a move: if the system has no memory for a search, it is the one that looks best."""
    with suppress(Stopped):
        with suppress(OutOfMemory):
            run = _ENGINES[engine]
            return caches.memory.alone_if_short(lambda: run(position, caches, control, seed), control)
        return Choice("alphabeta", by_one_ply_score(caches.layout, state_of(position))[:1], depth=1)
    return _random(position, caches, control, seed)  # It was stopped while its engine was being compiled.


def choose_with_chances(
    engine: str, position: Position, caches: Caches, control: Control, seed: int
) -> Choice:
    """With three or four in, the engine leaves a part of its budget for games of fallible play."""
    layout, state = caches.layout, state_of(position)
    if len(position.alive) < 3:
        found = choose(engine, position, caches, control, seed)
        estimates = [
            each._replace(chances=duel_chances(layout, state, each.score)) for each in found.estimates
        ]
        found = found._replace(estimates=estimates, chances=duel_chances(layout, state, found.score))
    else:
        samples = {}
        with suppress(Stopped), control.share(_GAMES_SHARE):  # Their code may still be being compiled.
            samples = sample_moves(layout, state, control, seed)
        games = control.nodes
        found = choose(engine, position, caches, control, seed)
        found = _with_samples(found, samples, games) if samples else found
    return _with_proof(layout, state, found)


def choose_guided(
    evaluate: "Evaluate", position: Position, caches: Caches, control: Control, seed: int
) -> Choice:
    """MCTS led by a user's function. Call it outside `Control.run`, as it works on the caller's thread."""
    state = state_of(position)
    with suppress(Stopped), control.on_this_thread():
        found = tree_search.guided_search(position, evaluate, caches.memory, control)
        if found.forced is None:
            return found
        shortest = control.run(lambda: _with_shortest_win(state, found, caches, control, seed))
        return _with_proof(caches.layout, state, shortest._replace(chances=found.chances))
    return _random(position, caches, control, seed)


def _with_samples(found: Choice, samples: dict[int, MoveSample], games: int) -> Choice:
    """Fill in the chances that are missing. A game is a visit to its move, or else to the chosen one."""
    chosen = found.line[0]
    visits = {move: sample.games for move, sample in samples.items()}
    visits[chosen] += games - sum(visits.values())
    estimates = [
        each._replace(
            visits=each.visits + visits[each.move], chances=each.chances or samples[each.move].chances
        )
        for each in found.estimates
    ]
    return found._replace(estimates=estimates, chances=found.chances or samples[chosen].chances)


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
