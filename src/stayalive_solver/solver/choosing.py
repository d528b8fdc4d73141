"""Runs an engine, adds the chances to what it finds, and turns that into a plain result."""

from functools import partial

from ..errors import OutOfMemory
from ..game.crossing import line_of, move_of, player_of, state_of
from ..game.position import Position
from ..game.results import BestMove, MoveEstimate, Outcome, outcome_of
from ..kernel.jit import Record
from ..kernel.rules import State
from ..runtime.control import Control
from ..search.chances import MoveTally, duel_chances, exact_chances
from ..search.choice import Choice
from ..search.greedy import by_appeal
from .caches import Caches
from .engines import engine_named

_SEARCH_SHARE = 0.85
_GAMES_A_MOVE = 256


def choose(engine: str, position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    """There is always a move: if the system has no memory for a search, it is the one that looks best."""
    try:
        return caches.memory.alone_if_short(
            partial(engine_named(engine), position, caches, control, seed), control
        )
    except OutOfMemory:
        return Choice("alphabeta", by_appeal(caches.layout, state_of(position))[:1], depth=1)


def choose_with_chances(
    engine: str, position: Position, caches: Caches, control: Control, seed: int
) -> Choice:
    """With three or four in, a search that plays no games of the model leaves part of its budget for some."""
    layout, state = caches.layout, state_of(position)
    needs_games = len(position.alive) > 2 and engine != "auto"
    # Whole rounds of games, so that all of a budget of nodes is used.
    moves = len(position.legal_moves())
    kept = moves * max(1, min(_GAMES_A_MOVE, int((1 - _SEARCH_SHARE) * control.nodes_left) // moves))
    with (
        control.at_most(control.nodes_left - kept * needs_games),
        control.stop.scope(control.seconds_left * (_SEARCH_SHARE if needs_games else 1)),
    ):
        found = choose(engine, position, caches, control, seed)
    if found.chances:
        return found
    if len(position.alive) > 2:
        found = _with_games(layout, state, found, control, seed)
    else:
        estimates = [
            each._replace(chances=duel_chances(layout, state, each.score)) for each in found.estimates
        ]
        found = found._replace(estimates=estimates, chances=duel_chances(layout, state, found.score))
    return found._replace(
        chances=(found.forced and exact_chances(layout, state, found.forced)) or found.chances
    )


def _with_games(layout: Record, state: State, found: Choice, control: Control, seed: int) -> Choice:
    """The games count among a move's visits."""
    tally = MoveTally(layout, state, control, seed)
    tally.play([estimate.move for estimate in found.estimates] or found.line[:1], _GAMES_A_MOVE)
    games = {estimate.move: tally.estimate(estimate.move) for estimate in found.estimates}
    estimates = [
        each._replace(visits=each.visits + games[each.move].visits, chances=games[each.move].chances)
        for each in found.estimates
    ]
    return found._replace(estimates=estimates, chances=tally.estimate(found.line[0]).chances)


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
