"""Runs an engine, adds the chances to what it finds, and turns that into a plain result."""

import random
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from ..engines.chances import Rollouts, duel_chances, exact_chances
from ..engines.choice import Choice, Estimate
from ..engines.evaluation import by_one_ply_score
from ..errors import OutOfMemory, Stopped
from ..game.conversion import bit_of, line_of, move_of, player_of, state_of
from ..game.position import Position
from ..game.results import BestMove, MoveEstimate, Outcome, outcome_of
from ..kernel.layout import Layout
from ..kernel.rules import NOBODY, State, children_of
from ..runtime.control import Control
from .engines import engine_named
from .methods import Caches

if TYPE_CHECKING:
    from ..engines.simulation import Evaluate

_GAMES_SHARE = 0.15
_GAMES_A_MOVE = 256


def choose(engine: str, position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    """There is always a move: if the system has no memory for a search, it is the one that looks best."""
    with suppress(Stopped):
        with suppress(OutOfMemory):
            work = partial(engine_named(engine), position, caches, control, seed)
            return caches.memory.alone_if_short(work, control)
        return Choice("alphabeta", by_one_ply_score(caches.layout, state_of(position))[:1], depth=1)
    return any_move(position, seed)


def any_move(position: Position, seed: int) -> Choice:
    """For a call that was stopped while its engine was still being compiled."""
    return Choice("random", [bit_of(random.Random(seed).choice(position.legal_moves()))])


def choose_with_chances(
    engine: str, position: Position, caches: Caches, control: Control, seed: int
) -> Choice:
    """With three or four in, the engine leaves a part of its budget for games of fallible play."""
    layout, state, moves = caches.layout, state_of(position), len(position.legal_moves())
    if len(position.alive) < 3:
        found = choose(engine, position, caches, control, seed)
        estimates = [
            each._replace(chances=duel_chances(layout, state, each.score)) for each in found.estimates
        ]
        found = found._replace(estimates=estimates, chances=duel_chances(layout, state, found.score))
    else:
        games = moves * max(1, min(_GAMES_A_MOVE, int(_GAMES_SHARE * control.nodes_left) // moves))
        with (
            control.at_most(control.nodes_left - games),
            control.stop.scope((1 - _GAMES_SHARE) * control.seconds_left),
        ):
            found = choose(engine, position, caches, control, seed)
        with suppress(Stopped):  # The sample games may still be being compiled.
            found = _with_games(layout, state, found, control, seed)
    return _with_proof(layout, state, found)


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
    return found._replace(
        chances=exact, estimates=sorted(estimates, key=lambda each: each.move != found.line[0])
    )


def choose_guided(
    evaluate: "Evaluate", position: Position, caches: Caches, control: Control, seed: int
) -> Choice:
    """Outside `Control.run`."""
    from ..engines.simulation import guided_search
    from .engines.mcts import with_shortest_win

    with suppress(Stopped), control.on_this_thread():
        found = guided_search(position, evaluate, caches.memory, control)
        if found.forced is None:
            return found
        hurried = control.run(lambda: with_shortest_win(position, found, caches, control, seed))
        return _with_proof(caches.layout, state_of(position), hurried._replace(chances=found.chances))
    return any_move(position, seed)


def _with_games(layout: Layout, state: State, found: Choice, control: Control, seed: int) -> Choice:
    """Fill in the chances that are missing. The games count among a move's visits."""
    tally = Rollouts(layout, children_of(layout, state), control, seed)

    def filled(each: Estimate) -> Estimate:
        return (
            each
            if each.chances
            else each._replace(visits=each.visits + tally.played(each.move), chances=tally.chances(each.move))
        )

    listed = found.estimates or [Estimate(found.line[0], 0, found.score, found.chances)]
    if missing := [each.move for each in listed if not each.chances]:
        tally.play(missing, _GAMES_A_MOVE)
    best = next(each for each in listed if each.move == found.line[0])
    return found._replace(estimates=[filled(each) for each in found.estimates], chances=filled(best).chances)


def best_move_of(position: Position, engine: str, found: Choice, control: Control) -> BestMove:
    state, forced = state_of(position), found.forced
    line = line_of(state, found.line)
    return BestMove(
        position,
        line[0],
        proved=forced is not None,
        outcome=outcome_of(position.turn, player_of(forced.seat), position.alive)
        if forced
        else Outcome.UNKNOWN,
        score=found.score,
        depth=found.depth,
        nodes=control.nodes,
        line=line,
        engine=engine,
        method=found.method,
        moves=tuple(MoveEstimate(move_of(state, each.move), *each[1:]) for each in found.estimates),
        seconds=control.clock.elapsed,
        chances=found.chances,
    )
