"""What an exact method proves, in seats and move bits, and the `Solution` that is made of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ..errors import LimitError
from ..rules.rules import NOBODY
from ..rules.states import after, set_bits
from .conversion import line_of, player_of
from .move import PLACEMENTS, SLIDES
from .position import Position
from .solutions import MoveValue, Outcome, Solution, outcome_of, sort_key

if TYPE_CHECKING:
    from ..runtime.control import Control


class Forced(NamedTuple):
    """The seat that can force a win, or NOBODY, and in how many plies if that is known."""

    seat: int
    plies: int | None = None

    def one_ply_earlier(self) -> "Forced":
        return self if self.plies is None else Forced(self.seat, self.plies + 1)


class Verdict(NamedTuple):
    """What an exact method proves. `line` starts with the best move, and `moves` holds those solved."""

    forced: Forced
    line: Sequence[int]
    moves: dict[int, Forced]
    plies_between: tuple[int, int | None] | None = None

    def without_plies(self) -> "Verdict":
        moves = {move: Forced(forced.seat) for move, forced in self.moves.items()}
        return Verdict(Forced(self.forced.seat), self.line, moves)

    def with_moves(
        self, moves: Iterable[int], solve: Callable[[int], Forced], control: "Control"
    ) -> "Verdict":
        """Solve those of these moves that are left."""
        verdict = control.so_far = self._replace(moves=dict(self.moves))
        for move in (move for move in moves if move not in self.moves):
            verdict.moves[move] = solve(move)
        return verdict


@lru_cache(maxsize=2**12)
def _ranked_value(
    is_placing: bool, bit: int, forced: Forced, turn: int, alive: int
) -> tuple[tuple[float, ...], MoveValue]:
    """Values are shared between solutions, since making them anew takes a good part of a short solve."""
    winner, move = player_of(forced.seat), (PLACEMENTS if is_placing else SLIDES)[bit]
    outcome = outcome_of(turn + 1, winner, [seat + 1 for seat in set_bits(alive)])
    value = MoveValue(move, outcome, winner, forced.plies)
    return sort_key(value), value


def _move_values(position: Position, verdict: Verdict) -> tuple[MoveValue, ...]:
    """The best move first, and then the others from best to worst."""
    state, ranked = position._state, []
    for bit, forced in verdict.moves.items():
        alive = after(position._layout, state, bit).alive if forced.seat == NOBODY else 0
        ranked.append(
            (bit != verdict.line[0], *_ranked_value(state.hand != 0, bit, forced, state.turn, alive))
        )
    return tuple([value for _, _, value in sorted(ranked)])


def solution_of(position: Position, verdict: Verdict, seconds: float = 0.0) -> Solution:
    line, winner = line_of(position._state, verdict.line), player_of(verdict.forced.seat)
    outcome, moves = outcome_of(position.turn, winner, position.alive), _move_values(position, verdict)
    plies = verdict.forced.plies
    return Solution(
        position, outcome, winner, plies, line[0], moves, line, None, seconds, verdict.plies_between
    )


def cut_short(position: Position, error: LimitError, so_far: Verdict | None) -> Solution:
    """The answer at a limit, for a caller to whom the outcome is of use alone. If it is proved, it stands."""
    if so_far is None:
        return unknown(position, error, None)
    return replace(solution_of(position, so_far), reason=str(error))


def unknown(position: Position, error: LimitError, so_far: Verdict | None) -> Solution:
    """The answer at a limit. It has a best move only where the limit came while solving every move."""
    if so_far is None:
        return Solution(position, Outcome.UNKNOWN, reason=str(error))
    proved = solution_of(position, so_far)
    reason = f"{error}, with {len(proved.moves)} of {len(position.legal_moves())} moves solved"
    reason += f" (proved so far: {proved.describe()})"
    return Solution(position, Outcome.UNKNOWN, None, None, proved.best, proved.moves, proved.line, reason)
