"""The best move, the line and the moves' values, with three or four in."""

from ..game.crossing import Forced, Verdict
from ..kernel.rules import NOBODY, State, after, moves_in
from ..search.greedy import by_appeal
from .decider import Decider


def solve_multiplayer(state: State, decider: Decider, *, all_moves: bool) -> Verdict:
    """Or raise LimitError."""
    layout, forced = decider.layout, decider.forced(state)

    def value_of(move: int) -> Forced:
        return decider.forced(after(layout, state, move)).one_ply_earlier()

    if forced.seat == NOBODY:
        moves = {}
        for best in by_appeal(layout, state):
            child = after(layout, state, best)
            if (value := value_of(best)).seat == NOBODY and child.alive >> state.turn & 1:
                moves = {best: value}
                break
        else:
            moves = {move: value_of(move) for move in moves_in(layout, state)}
            best = max(moves, key=lambda move: moves[move].plies or 0)
        verdict = Verdict(forced, [best], moves)
    else:
        line = _winning_line(state, forced, decider)
        is_lost = forced.seat != state.turn and not all_moves
        others = dict.fromkeys(moves_in(layout, state) if is_lost else (), Forced(forced.seat))
        verdict = Verdict(forced, line, others | {line[0]: forced})
    return verdict.with_moves(moves_in(layout, state), value_of) if all_moves else verdict


def _winning_line(state: State, forced: Forced, decider: Decider) -> list[int]:
    """At each ply the first move that keeps the distance: the winner hurries, and the others delay."""
    line: list[int] = []
    for left in reversed(range(forced.plies or 0)):
        for move in moves_in(decider.layout, state):
            child = after(decider.layout, state, move)
            if state.turn == forced.seat:
                keeps = decider.wins_within(child, forced.seat, left)
            else:
                keeps = not decider.wins_within(child, forced.seat, left - 1)
            if keeps:
                break
        line.append(move)
        state = child
    return line
