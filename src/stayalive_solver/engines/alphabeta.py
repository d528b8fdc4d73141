"""Principal-variation search for two to four players, without recursion, and its transposition table.

One seat, the *hero*, plays against all the others together. Its entries hold the whole key, so a hash
collision only costs time.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Int64Rows, Int64s, Record, compiled, compiled_brief, inline
from ..native.signals import report_work, should_stop
from ..rules.bits import count, insert_sorted, lowest, random_below, without_lowest
from ..rules.layout import Layout
from ..rules.rules import NO_MOVE, State, Words, is_over, load_state, play, save_state, winner_of
from ..rules.symmetry import KEY_WORDS, Key, bits_that_matter, distinct_moves, hash_of, key_of
from ..tablebase.entries import DRAW
from ..tablebase.format import Tables, fits_tables, probe
from .evaluation import score_for

ROW_WORDS = KEY_WORDS + 1
WIN = 30_000
"""The score of a win now. One in n plies scores n less."""
DECISIVE = WIN - 1_000
"""Scores beyond this are wins that were played out. No estimate reaches it."""
AT_LEAST, AT_MOST, EXACTLY = 1, 2, 3


class Transposition(NamedTuple):
    bound: int  # 0 if nothing is known
    score: int
    depth: int
    move: int


@inline
def _shifted(score: int, plies: int) -> int:
    """Distances are stored from the node, and used from the root."""
    return score + plies if score > DECISIVE else score - plies if score < -DECISIVE else score


@inline
def _holds(row: Array, key: Key) -> bool:
    return (row[0], row[1], row[2], row[3]) == key


@inline
def _place_of(transpositions: Array, key: Key) -> int:
    """Of the key's two rows, the one that holds it, or else the one that cost less to search."""
    first = hash_of(key) & (len(transpositions) - 1)
    second = (first ^ 1) & (len(transpositions) - 1)
    if _holds(transpositions[first], key):
        return first
    is_shallower = transpositions[second, KEY_WORDS] & 0xFF00 < transpositions[first, KEY_WORDS] & 0xFF00
    return second if is_shallower or _holds(transpositions[second], key) else first


@inline
def _probe(transpositions: Array, key: Key, ply: int) -> Transposition:
    row = transpositions[_place_of(transpositions, key)]
    if not _holds(row, key):
        return Transposition(0, 0, 0, NO_MOVE)
    data = row[KEY_WORDS]
    return Transposition(data & 3, _shifted(data >> 24, -ply), (data >> 8) & 0xFF, (data >> 16) & 0xFF)


@inline
def _store(transpositions: Array, key: Key, ply: int, found: Transposition) -> None:
    row = transpositions[_place_of(transpositions, key)]
    row[0], row[1], row[2], row[3] = key
    row[KEY_WORDS] = _shifted(found.score, ply) << 24 | found.move << 16 | found.depth << 8 | found.bound


DEEPEST = 120
UNSETTLED = 2 * WIN

SEARCH_INFO = np.dtype(
    [
        ("hero", np.int64),
        ("selective", np.int64),  # whether late moves are reduced
        ("table_marbles", np.int64),  # states with no more are looked for in the exact tables
        ("most_nodes", np.int64),
        ("nodes", np.int64),
        ("move", np.int64),  # out: the root's best move so far, and its score
        ("score", np.int64),
        ("generator", np.int64, (1,)),
    ]
)
FRAME = np.dtype(
    [
        ("moves", np.int32, 64),  # best first, each as 64 × its rank + the move
        ("key", np.int64, 4),
        *(
            (name, np.int64)
            for name in ("listed", "tried", "depth", "alpha", "beta", "floor", "best", "move")
        ),
        ("stage", np.int64),  # how the current move is being searched
        ("sign", np.int64),  # 1 if the hero is to move, else -1
    ]
)
_REDUCED, _SCOUT, _FULL = range(3)
_UNREDUCED_MOVES = 3
_NODES_A_REPORT = 4096


class SearchSpace(NamedTuple):
    transpositions: Int64Rows
    states: Int64Rows
    frames: Annotated[Array, FRAME]
    history: Int64Rows  # by seat and move: how often it has cut a search off


@inline
def _sign(info: Record, state: State) -> int:
    return 1 if state.turn == info.hero else -1


@inline
def _static_score(layout: Layout, state: State, hero: int, ply: int) -> int:
    """For the hero. One who is out has lost, whoever goes on to win."""
    if is_over(state):
        return WIN - ply if winner_of(state) == hero else ply - WIN
    return score_for(layout, state, hero) if (state.alive >> hero) & 1 else ply - WIN


@inline
def _exact_score(layout: Layout, tables: Tables, info: Record, state: State, ply: int) -> int:
    """For the side to move, or UNSETTLED."""
    if count(state.occupied) > info.table_marbles or not fits_tables(layout, state):
        return UNSETTLED
    value = probe(tables, state)
    if value is None:
        return UNSETTLED
    return 0 if value == DRAW else WIN - ply - value + 1 if value < DRAW else ply + 255 - value - WIN


@inline
def _last_ply(layout: Layout, info: Record, state: State, moves: int, beta: int, ply: int) -> int:
    best, sign = -WIN, _sign(info, state)
    while moves and best < beta:
        best = max(best, sign * _static_score(layout, play(layout, state, lowest(moves)), info.hero, ply + 1))
        moves = without_lowest(moves)
        info.nodes += 1
    return best


@inline
def _order(
    layout: Layout, space: SearchSpace, info: Record, state: State, moves: int, first: int, ply: int
) -> None:
    """The remembered move first, then by how the move looks and how well it has done elsewhere."""
    frame = space.frames[ply]
    frame.listed = count(moves)
    info.nodes += frame.listed
    for listed in range(frame.listed):
        move, moves = lowest(moves), without_lowest(moves)
        rank = _sign(info, state) * _static_score(layout, play(layout, state, move), info.hero, ply + 1)
        rank += space.history[state.turn, move] >> 8 if ply else random_below(info.generator, 8)
        # The complement of an item sorts the highest rank first.
        insert_sorted(frame.moves, listed, ~(64 * (4 * WIN if move == first else rank) + move))


@inline
def _enter(layout: Layout, tables: Tables, space: SearchSpace, info: Record, state: State, ply: int) -> int:
    """Score a state at once, or make it the frame at `ply` and return UNSETTLED."""
    frame, sign = space.frames[ply], _sign(info, state)
    frame.sign = sign
    if frame.depth <= 0 or is_over(state) or not (state.alive >> info.hero) & 1:
        return sign * _static_score(layout, state, info.hero, ply)
    exact = _exact_score(layout, tables, info, state, ply) if ply else UNSETTLED
    if exact != UNSETTLED:
        return exact
    significant = bits_that_matter(layout, state)
    moves = distinct_moves(layout, state, significant)
    if ply and frame.depth == 1:
        return _last_ply(layout, info, state, moves, frame.beta, ply)
    key = _key(layout, info, state, significant)
    known = _probe(space.transpositions, key, ply)
    if ply and (known.depth >= frame.depth or (info.selective and abs(known.score) > DECISIVE)):
        if known.bound & AT_LEAST and known.score >= frame.beta:
            return known.score
        if known.bound & AT_MOST and known.score <= frame.alpha:
            return known.score
    save_state(space.states, ply, state)
    frame.key[0], frame.key[1], frame.key[2], frame.key[3] = key
    _order(layout, space, info, state, moves, known.move if ply else info.move, ply)
    frame.tried, frame.floor, frame.best, frame.stage = 0, frame.alpha, -UNSETTLED, _FULL
    return UNSETTLED


@inline
def _key(layout: Layout, info: Record, state: State, significant: int) -> Key:
    """Searches for another hero, or of another kind, keep their entries apart."""
    key = key_of(layout, state, significant)
    return key[0], key[1], key[2], key[3] | (2 * info.hero + info.selective) << 58


@inline
def _take_score(space: SearchSpace, info: Record, score: int, ply: int) -> bool:
    """Use the current move's score. Returns whether the frame is finished."""
    frame = space.frames[ply]
    if score > frame.alpha and (frame.stage == _REDUCED or (frame.stage == _SCOUT and score < frame.beta)):
        frame.stage += 1
        return False
    if score > frame.best:
        frame.best, frame.move = score, ~frame.moves[frame.tried] & 63
        if not ply and (score > frame.alpha or not frame.tried):
            info.move, info.score = frame.move, score
    frame.alpha = max(frame.alpha, score)
    frame.tried += 1
    late = info.selective and ply and frame.tried >= _UNREDUCED_MOVES and frame.depth > 2
    frame.stage = _REDUCED if late else _SCOUT
    return frame.alpha >= frame.beta or frame.tried == frame.listed


@inline
def _leave(space: SearchSpace, ply: int) -> int:
    frame = space.frames[ply]
    bound = AT_LEAST if frame.best >= frame.beta else AT_MOST if frame.best <= frame.floor else EXACTLY
    key = frame.key[0], frame.key[1], frame.key[2], frame.key[3]
    _store(space.transpositions, key, ply, Transposition(bound, frame.best, frame.depth, frame.move))
    if bound == AT_LEAST:
        # Scores decay towards a ceiling, so that history breaks ties without drowning the evaluation.
        history = space.history[load_state(space.states, ply).turn]
        for tried in range(frame.tried - 1):
            history[~frame.moves[tried] & 63] -= history[~frame.moves[tried] & 63] >> 4
        history[frame.move] += ((64 << 8) - history[frame.move]) >> 4
    return frame.best


@inline
def _descend(layout: Layout, space: SearchSpace, info: Record, ply: int) -> State:
    """Play the current move, and set the next frame's depth and window."""
    frame, below = space.frames[ply], space.frames[ply + 1]
    child = play(layout, load_state(space.states, ply), ~frame.moves[frame.tried] & 63)
    below.depth = frame.depth - 1
    if frame.stage == _REDUCED:
        below.depth -= 2 if frame.tried >= 2 * _UNREDUCED_MOVES and frame.depth > 3 else 1
    beta = frame.beta if frame.stage == _FULL else frame.alpha + 1
    below.alpha, below.beta = (
        (frame.alpha, beta) if _sign(info, child) == frame.sign else (-beta, -frame.alpha)
    )
    return child


@compiled
def search(
    layout: Layout,
    tables: Tables,
    space: SearchSpace,
    info: Annotated[Record, SEARCH_INFO],
    root: Words,
    depth: int,
    alpha: int,
    beta: int,
    signals: Int64s,
) -> int:
    """The root's score, or UNSETTLED if the search was cut short. `info.move` is tried first."""
    frames, state, ply, reported = space.frames, State(*root), 0, info.nodes
    frames[0].depth, frames[0].alpha, frames[0].beta = depth, alpha, beta
    while True:
        score = _enter(layout, tables, space, info, state, ply)
        while score != UNSETTLED:
            if not ply:
                return score
            ply -= 1
            finished = _take_score(space, info, score * frames[ply].sign * frames[ply + 1].sign, ply)
            score = _leave(space, ply) if finished else UNSETTLED
        if info.nodes - reported >= _NODES_A_REPORT:
            report_work(signals, info.nodes - reported)
            reported = info.nodes
        if depth > 1 and (info.nodes >= info.most_nodes or should_stop(signals)):
            return UNSETTLED
        state = _descend(layout, space, info, ply)
        ply += 1


@compiled_brief
def stored_move(
    layout: Layout, space: SearchSpace, info: Annotated[Record, SEARCH_INFO], words: Words
) -> int:
    state = State(*words)
    if is_over(state):
        return NO_MOVE
    return _probe(space.transpositions, _key(layout, info, state, bits_that_matter(layout, state)), 0).move
