"""A guess at who is ahead, from how many slides each marble is from falling."""

from ..native.jit import Array, Int64Rows, Int64s, compiled_brief, inline
from ..rules.bits import count, insert_sorted, lowest, weighted_sum, without_lowest
from ..rules.dangers import Dangers, dangers
from ..rules.fortresses import holds_fortress
from ..rules.layout import Layout
from ..rules.rules import State, Words, in_hand, legal_moves, load_state, marbles_of, play, winner_of

LOGIT = 100
"""The score that multiplies the odds of winning by e."""


# In the order of `features`. From `python -m benchmarks.tune evaluation`, a logistic fit to exact values.
ON_MOVE = (325, -187, -85, -132, -19, -21, -34, 65, 73, 258, 253, 68)
WAITING = (349, -222, -97, -149, -4, -28, -48, 94, 96, 308, 53, 57)
TEMPO = 141


@inline
def features(layout: Layout, danger: Dangers, marbles: int) -> tuple[int, ...]:
    return (
        count(marbles),
        count(marbles & danger.one),
        count(marbles & danger.straight),
        count(marbles & danger.crossed),
        count(marbles & danger.cornered),
        count(marbles & layout.exposed),
        int(marbles & danger.now != 0),
        int(marbles & ~danger.one != 0),
        int(count(marbles) > 1),
        int(marbles & danger.lasting != 0),
        int(marbles & layout.fortresses != 0 and marbles & danger.lasting == 0),
        count(marbles & layout.shelters),
    )


@inline
def strength(layout: Layout, danger: Dangers, marbles: int, on_move: bool) -> int:
    return weighted_sum(features(layout, danger, marbles), ON_MOVE if on_move else WAITING)


@inline
def lead(layout: Layout, danger: Dangers, movers: int, others: int) -> int:
    """By how much the marbles of the player to move are ahead of the other's."""
    return TEMPO + strength(layout, danger, movers, True) - strength(layout, danger, others, False)


@inline
def _as_holders_lead(score: int) -> int:
    """A lead stays as it is, and a deficit shrinks to just above a draw. Their order is kept."""
    return score if score > LOGIT else LOGIT * LOGIT // (2 * LOGIT - score)


@inline
def duel_score(layout: Layout, state: State, mine: int) -> int:
    """With two in, for the player to move, who owns the marbles `mine`."""
    score = lead(layout, dangers(layout, state), mine, state.occupied ^ mine)
    if not state.occupied & (layout.fortresses | ~layout.mortal):
        return score
    # Whoever holds a fortress cannot lose, so the worst that the marbles can say of them is a draw.
    mover_holds = holds_fortress(layout, state, state.turn)
    if holds_fortress(layout, state, lowest(state.alive ^ 1 << state.turn)):
        return 0 if mover_holds else -_as_holders_lead(-score)
    return _as_holders_lead(score) if mover_holds else score


@inline
def team_score(layout: Layout, state: State, hero: int) -> int:
    """For one seat against the average of the others."""
    danger, others = dangers(layout, state), 0
    for seat in range(layout.players):
        if seat != hero:
            others += seat_strength(layout, danger, state, seat)
    return seat_strength(layout, danger, state, hero) - others // max(1, count(state.alive) - 1)


@inline
def seat_strength(layout: Layout, danger: Dangers, state: State, seat: int) -> int:
    on_move = seat == state.turn
    return strength(layout, danger, marbles_of(state, seat), on_move) + TEMPO * on_move


@inline
def score_for(layout: Layout, state: State, hero: int) -> int:
    if count(state.alive) > 2:
        return team_score(layout, state, hero)
    score = duel_score(layout, state, marbles_of(state, state.turn))
    return score if hero == state.turn else -score


@inline
def _cell_score(layout: Layout, danger: Dangers, cell: int) -> int:
    """How strong a lone marble would be there."""
    return strength(layout, danger, 1 << cell, True) + strength(layout, danger, 1 << cell, False)


@inline
def rank_cells(layout: Layout, state: State, order: Array) -> int:
    """List the cells that a marble may be placed on, safest first, and count them.

    The order depends on the setting alone, which makes many lines of a proof meet in the same positions.
    """
    free, danger, listed = legal_moves(layout, state), dangers(layout, state), 0
    while free:
        cell, free = lowest(free), without_lowest(free)
        insert_sorted(order, listed, 64 * -_cell_score(layout, danger, cell) + cell)
        listed += 1
    for place in range(listed):
        order[place] &= 63
    return listed


@compiled_brief
def list_cells(layout: Layout, words: Words, order: Int64s) -> int:
    return rank_cells(layout, State(*words), order)


@compiled_brief
def rank_starts(layout: Layout, states: Int64Rows, order: Int64s, safest: Int64Rows) -> None:
    """List each start's safest cells. Those without room are left as they were."""
    for start in range(len(states)):
        state = load_state(states, start)
        free = rank_cells(layout, state, order)
        for rank in range(min(safest.shape[1], free) if free >= in_hand(state) else 0):
            safest[start, rank] = order[rank]


CERTAIN = 1 << 20


@inline
def one_ply_score(layout: Layout, mover: int, child: State) -> int:
    """How good a move looks to its maker: CERTAIN for a win, and -CERTAIN for putting itself out."""
    if winner_of(child) == mover:
        return CERTAIN
    return score_for(layout, child, mover) if (child.alive >> mover) & 1 else -CERTAIN


@compiled_brief
def score_moves(layout: Layout, words: Words, scores: Int64s) -> int:
    state = State(*words)
    legal = moves = legal_moves(layout, state)
    while moves:
        move, moves = lowest(moves), without_lowest(moves)
        scores[move] = one_ply_score(layout, state.turn, play(layout, state, move))
    return legal
