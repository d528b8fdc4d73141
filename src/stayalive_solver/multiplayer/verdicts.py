"""The best move, the line and the moves' values, with three or four in."""

from ..game.crossing import Forced, Verdict
from ..kernel.rules import NOBODY, State, children_of
from ..search.chances import Tally
from .decider import Decider

_GAMES_A_MOVE = 1
_PATIENCE = 4


def solve_multiplayer(state: State, decider: Decider, *, all_moves: bool) -> Verdict:
    """Or raise LimitError."""
    forced, children = decider.forced(state), children_of(decider.layout, state)
    if forced.seat == NOBODY:
        verdict = _open_verdict(state, children, decider)
    else:
        line = _winning_line(state, forced, decider)
        losses = dict.fromkeys(
            children if forced.seat != state.turn and not all_moves else (), Forced(forced.seat)
        )
        verdict = Verdict(forced, line, losses | {line[0]: forced})
    if not all_moves:
        return verdict
    return verdict.with_moves(children, lambda move: decider.forced(children[move]).one_ply_earlier())


def _open_verdict(state: State, children: dict[int, State], decider: Decider) -> Verdict:
    """The engine's favourite among the moves that keep the game open. If none does, the least bad."""
    tally = Tally(decider.layout, children, decider.control, seed=0, hero=state.turn)
    tally.play(children, _GAMES_A_MOVE)
    ranked = tally.ranked(children)
    staying_in = {move for move, child in children.items() if child.alive >> state.turn & 1}
    hopeful = [move for move in ranked if move in staying_in and children[move].alive.bit_count() > 2]
    levels = dict.fromkeys(hopeful, 0)
    while levels:
        # The favourite gets the most effort, but must not hold up the next best for ever.
        move = min(levels, key=lambda move: levels[move] + _PATIENCE * min(1, hopeful.index(move)))
        forced, levels[move] = decider.attempt(children[move], levels[move]), levels[move] + 1
        if forced and forced.seat == NOBODY:
            return Verdict(forced, [move], {move: forced})
        if forced:
            hopeful.remove(move)
            del levels[move]
    values = {move: decider.forced(children[move]).one_ply_earlier() for move in ranked}
    best = max(
        ranked,
        key=lambda move: (
            values[move].seat == NOBODY and move in staying_in,
            values[move].plies or 0,
        ),
    )
    return Verdict(Forced(NOBODY), [best], values)


def _winning_line(state: State, forced: Forced, decider: Decider) -> list[int]:
    """At each ply the first move that keeps the distance: the winner hurries, and the others delay."""
    line: list[int] = []
    for left in reversed(range(forced.plies or 0)):
        for move, child in children_of(decider.layout, state).items():
            if state.turn == forced.seat:
                keeps = decider.wins_within(child, forced.seat, left)
            else:
                keeps = not decider.wins_within(child, forced.seat, left - 1)
            if keeps:
                line.append(move)
                state = child
                break
    return line
