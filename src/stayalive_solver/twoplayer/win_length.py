"""Finds the plies of a win while marbles are in hand, by giving the placement search a bound on them."""

from collections.abc import Callable

from ..errors import LimitError
from ..game.verdicts import Forced, Verdict
from ..rules.rules import NOBODY, State, in_hand
from ..rules.states import after
from ..runtime.control import Control
from .claims import Start, says_yes
from .distance_search import LONGEST
from .placement_prover import PlacementProver

_FEWEST_SLIDERS_TO_WAIT = 5
"""With so many, a loser always has a slide that does not end the game, so only the winner's slides can."""


class WinLength:
    """Serves one call. The prover needs its `distances`, and `solve_leaf` solves a sliding state."""

    def __init__(
        self, start: Start, prover: PlacementProver, control: Control, solve_leaf: Callable[[State], Verdict]
    ) -> None:
        self._start, self._layout = start, start.layout
        self._prover, self._control, self._solve_leaf = prover, control, solve_leaf
        self._step = 2 if self._layout["height"] + self._layout["width"] >= _FEWEST_SLIDERS_TO_WAIT else 1

    def _first_bound(self, winner: int) -> int:
        """The fewest slides in which a seat could win."""
        return 1 if winner == self._layout["first_slider"] else self._step

    def _wins_within(self, state: State, winner: int, slides: int) -> bool:
        if slides < self._first_bound(winner):
            return False
        if not state.hand:
            forced = self._solve_leaf(state).forced
            return forced.seat == winner and (forced.plies or 0) <= slides
        return says_yes(state, winner, self._prover.decide(state, winner, slides))

    def _slides(
        self, state: State, winner: int, least: int, on_least: Callable[[int], None] = lambda _: None
    ) -> int:
        """The slides of the win under best play, which are `least` or more."""
        while True:
            on_least(least)
            if least > LONGEST:
                raise LimitError("a win lies too many plies ahead for the search")
            if self._wins_within(state, winner, least):
                return least
            least += self._step

    def _line(self, state: State, winner: int, slides: int) -> list[int]:
        """At each ply, the safest cell that keeps the length. So it depends on the position alone."""
        line = []
        while state.hand:
            for cell in self._start.ranked(state):
                child = after(self._layout, state, cell)
                if state.turn == winner:
                    keeps_length = self._wins_within(child, winner, slides)
                else:
                    keeps_length = not self._wins_within(child, winner, slides - self._step)
                if keeps_length:
                    break
            line.append(cell)
            state = child
        return [*line, *self._solve_leaf(state).line]

    def of_position(self, state: State, verdict: Verdict) -> Verdict:
        """Add the plies and the whole line to a proved win. Until then, it has their bounds."""
        winner, placements = verdict.forced.seat, in_hand(state)

        def note(least: int, most: int | None = None) -> None:
            bounds = placements + least, most and placements + most
            self._control.so_far = verdict._replace(plies_between=bounds)

        slides = self._slides(state, winner, self._first_bound(winner), note)
        note(slides, slides)
        line = self._line(state, winner, slides)
        forced = Forced(winner, placements + slides)
        return Verdict(forced, line, verdict.moves | {line[0]: forced})

    def of_moves(self, state: State, verdict: Verdict) -> Verdict:
        """Add the plies to each move whose winner is known."""

        def with_plies(cell: int) -> Forced:
            winner = verdict.moves[cell].seat
            least = self._first_bound(winner)
            if winner == state.turn and verdict.forced.plies:  # No move wins sooner than the best one.
                least = verdict.forced.plies - in_hand(state)
            return Forced(
                winner, in_hand(state) + self._slides(after(self._layout, state, cell), winner, least)
            )

        self._control.so_far = verdict
        for cell in self._start.ranked(state):
            if verdict.moves[cell].seat != NOBODY and verdict.moves[cell].plies is None:
                verdict.moves[cell] = with_plies(cell)
        return verdict
