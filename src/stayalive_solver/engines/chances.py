"""Each player's chance after each move, from games of fallible play."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from ..game.solutions import Chances
from ..game.verdicts import Forced
from ..native.jit import Array
from ..rules.layout import Layout
from ..rules.rules import NO_LAST_MOVE, NOBODY, State
from ..rules.states import children_of, set_bits, signed
from ..runtime.control import Control
from .fallible_play import Games, play_games

SHARPNESS = 1.7
"""Sample games miss forced wins, so they understate a lead. From `python -m benchmarks.tune chances`."""


GAMES_A_MOVE = 240
"""So many sample games settle a move's chances."""
_LEAST_POINTS = 1e-3
"""Each player who is in gets this on top, so that a few games never make anything look certain."""
_CLEAR_GAIN = 0.08
"""A reply counts as taken if it raises its maker's chance by this, which is well above the sampling error."""
_THREAT_FACTOR = 2
"""A slide that multiplies its maker's chance by this makes a grave threat, or answers one."""
_GAMES_TO_COMPARE = 12
GAMES_A_SECOND = 100_000
"""A rough rate on one core. It only decides whether the replies are worth a look."""
_Key = TypeVar("_Key", bound=Hashable)


def exact_chances(layout: Layout, state: State, forced: Forced) -> Chances | None:
    """Where a proved value settles them: for a forced win, and for a draw between two."""
    seats = range(layout["players"])
    if forced.seat != NOBODY:
        return tuple(float(seat == forced.seat) for seat in seats)
    return tuple((state.alive >> seat & 1) / 2 for seat in seats) if state.alive.bit_count() == 2 else None


def duel_chances(layout: Layout, state: State, score: float) -> Chances:
    """With two in, a search's score for the mover is its guess at perfect play."""
    mine = (1 + score) / 2 if state.alive.bit_count() == 2 else 1.0
    return tuple(
        mine if seat == state.turn else (1 - mine) * (state.alive >> seat & 1)
        for seat in range(layout["players"])
    )


class Sample(NamedTuple):
    """The result of the games of fallible play from one state."""

    games: int
    points: Array  # each seat's mean

    @property
    def chances(self) -> Chances:
        return _shares(self.points**SHARPNESS)


def sample_games(
    layout: Layout, states: Mapping[_Key, State], rounds: int, control: Control, seed: int
) -> dict[_Key, Sample]:
    """Play from these states by turns, at least once each, for so many rounds or until the time is up.

    A game counts as a node.
    """
    rows = np.array(list(states.values()), np.int64)
    played, points = np.zeros(len(rows), np.int64), np.zeros((len(rows), 8))
    games = Games(rows, played, points, max(1, rounds), signed(seed << 36), np.zeros(1, np.int64))
    play_games(layout, games, control.signals)
    control.nodes += int(played.sum())
    seats, samples = np.arange(layout["players"]), {}
    for row, (key, state) in enumerate(states.items()):
        is_in = state.alive >> seats & 1
        samples[key] = Sample(int(played[row]), points[row, seats] / played[row] + _LEAST_POINTS * is_in)
    return samples


class MoveSample(NamedTuple):
    games: int
    chances: Chances


def sample_moves(layout: Layout, state: State, control: Control, seed: int) -> dict[int, MoveSample]:
    """The chances after each move. docs/engines.md explains the two corrections that are made."""
    children = children_of(layout, state)
    moves = list(children)
    replies = {} if state.hand else _best_replies(layout, children, control, seed)
    turns = _with_each_to_move(layout, state)
    starts = {("move", move): child for move, child in children.items()}
    starts |= {("reply", move): reached for move, reached in replies.items()}
    starts |= {("turn", seat): unlocked for seat, unlocked in turns.items()}
    samples = sample_games(
        layout, starts, min(GAMES_A_MOVE, control.nodes_left // len(starts)), control, seed
    )

    chances = {move: samples["move", move].chances for move in moves}
    answered = {
        move: samples["reply", move].chances
        for move, reached in replies.items()
        if _is_taken(children[move], chances[move], reached, samples["reply", move])
    }
    quiet = {move: chances[move] for move in moves if children[move].occupied == state.occupied}
    if turns and quiet.keys() - answered.keys():
        level = Sample(0, np.mean([samples["turn", seat].points for seat in turns], axis=0)).chances
        best = max(quiet.keys() - answered.keys(), key=lambda move: (quiet[move][state.turn], move))
        chances |= _levelled(quiet, best, level, state.turn)
    return {
        move: MoveSample(samples["move", move].games, answered.get(move, chances[move])) for move in moves
    }


def _best_replies(
    layout: Layout, children: dict[int, State], control: Control, seed: int
) -> dict[int, State]:
    """For each move, the state after the reply that does best in a few games, if the budget has room."""
    reached = {
        (move, reply): state
        for move, child in children.items()
        for reply, state in children_of(layout, child).items()
        if state.alive.bit_count() > 2  # What a duel is worth is for a proof to say.
    }
    games = _GAMES_TO_COMPARE * len(reached)
    if not reached or 2 * games > control.affords(GAMES_A_SECOND):
        return {}
    samples = sample_games(layout, reached, _GAMES_TO_COMPARE, control, ~seed)
    ranked = sorted(reached, key=lambda line: samples[line].points[children[line[0]].turn])
    return {move: reached[move, reply] for move, reply in ranked}  # The last for each move stays.


def _is_taken(state: State, usual: Chances, reached: State, sample: Sample) -> bool:
    """Whether a reply is so good that the chances should count on it, though sample games mostly miss it."""
    before, after = usual[state.turn], sample.chances[state.turn]
    is_forcing = reached.occupied != state.occupied or after > _THREAT_FACTOR * before
    return is_forcing and after > before + _CLEAR_GAIN and sample.games >= _GAMES_TO_COMPARE


def _with_each_to_move(layout: Layout, state: State) -> dict[int, State]:
    """By the seat to move: the position with no slider locked."""
    unlocked = state._replace(last=int.from_bytes([NO_LAST_MOVE] * int(layout["players"]), "little"))
    return {seat: unlocked._replace(turn=seat) for seat in set_bits(state.alive) if not state.hand}


def _levelled(chances: dict[int, Chances], best: int, level: Chances, mover: int) -> dict[int, Chances]:
    """In a quiet position the next to err could be anyone, so the turn should not sway the chances.

    The best move gets the `level` ones, and the other moves keep their odds against it. But if having the
    move doubles the mover's chance, it is answering a threat, and the position is not quiet.
    """
    if _THREAT_FACTOR * level[mover] < chances[best][mover]:
        return chances
    scale = np.array(level) / np.maximum(chances[best], 1e-9)
    return {move: _shares(scale * each) for move, each in chances.items()}


def _shares(odds: Array) -> Chances:
    return tuple((odds / odds.sum()).tolist())
