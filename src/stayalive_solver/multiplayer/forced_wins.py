"""Decides who can force a win from a state of three or four, and how soon.

Guards rule most seats out at once. For each seat that is left, a safety game tries to show that it cannot
force a win, and alpha-beta that it can. The two take turns, at ever higher levels of effort. A win is always
the shortest one, so the winner makes progress.
"""

import itertools
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ..engines.alphabeta import DEEPEST
from ..engines.deepening import NODES_A_SECOND, PROBED_MARBLES, Deepening
from ..engines.ranking import by_one_ply_score
from ..errors import LimitError, OutOfMemory, OutOfNodes
from ..game.verdicts import Forced, Verdict
from ..rules.rules import NOBODY, State, marbles_of
from ..rules.states import children_of, facts_of, marble_count, set_bits
from ..runtime.control import Control
from ..tablebase.arena import Tablebase
from ..tablebase.builder import Builder
from .guards import possible_winners
from .safety_solver import SafetySolver

_FIRST_NODES, _GROWTH, _LAST_LEVEL = 100, 4, 17
_WIN_NODES, _TABLE_NODES = 10, 4
"""So many nodes of alpha-beta, and of a table, cost about as much as one of a safety game."""
_HEAD_START = 2
"""The levels of effort that the best-looking move gets before the next ones are tried."""


@dataclass
class _Progress:
    """How far the work on one state has got."""

    possible_winners: list[int]  # the seats that may still be able to force a win
    cleared: int = 0  # none of them can within this many plies
    level: int = -1


class MultiplayerSolver:
    """Serves one call. `solve_duel` gives the exact value of a state in which two are left."""

    def __init__(self, tablebase: Tablebase, control: Control, solve_duel: Callable[[State], Forced]) -> None:
        self.layout, self.control = tablebase.layout, control
        self._tablebase, self._solve_duel = tablebase, solve_duel
        self._builder, self._safety = Builder(tablebase, control), SafetySolver(tablebase, control)
        self._progress: dict[State, _Progress] = {}
        self._decided: dict[State, Forced] = {}

    @cached_property
    def _search(self) -> Deepening:
        return Deepening(self._tablebase, self.control, NODES_A_SECOND * min(1.0, self.control.seconds_left))

    def _known(self, state: State) -> Forced | None:
        if (winner := facts_of(self.layout, state).winner) != NOBODY:
            return Forced(winner, 0)
        return self._decided.get(state)

    def forced(self, state: State) -> Forced:
        """Who can force a win, and in how many plies. It raises LimitError if a limit comes first."""
        if state.alive.bit_count() == 2:
            return self._known(state) or self._decided.setdefault(state, self._solve_duel(state))
        return next(filter(None, (self.attempt(state, level) for level in itertools.count())))

    def without_search(self, state: State) -> Forced | None:
        """The value, if the game is over, the guards settle it, or it was decided before."""
        known = self._known(state)
        if known is None and state.alive.bit_count() > 2 and not possible_winners(self.layout, state[:]):
            return Forced(NOBODY)
        return known

    def looks_won(self, state: State, by_other_than: int) -> bool:
        """A guess from the attempts so far: whether some other seat seems to have a forced win."""
        seats = self._progress[state].possible_winners if state in self._progress else []
        return any(seat != by_other_than and (state, seat) in self._safety.likely_wins for seat in seats)

    def attempt(self, state: State, level: int) -> Forced | None:
        """What `forced` would give, or None if this level of effort is not enough."""
        if level > _LAST_LEVEL:
            raise self._tablebase.memory.exhausted()  # Only a lack of memory ends every search so soon.
        forced, nodes = self._known(state), _FIRST_NODES * _GROWTH**level
        if forced is None and state.alive.bit_count() == 2:
            with suppress(OutOfNodes), self.control.at_most(_TABLE_NODES * nodes):
                forced = self._solve_duel(state)
        elif forced is None:
            if state not in self._progress:
                self._progress[state] = _Progress(set_bits(possible_winners(self.layout, state[:])))
            progress = self._progress[state]
            if level > progress.level:
                forced = self._stop_all(state, progress, nodes) or self._find_win(state, progress, nodes)
                progress.level = level
        if forced is None:
            self.control.check()
        else:
            self._decided[state] = forced
        return forced

    def _stop_all(self, state: State, progress: _Progress, nodes: int) -> Forced | None:
        for seat in list(progress.possible_winners):
            if self._safety.stops(state, seat, nodes):
                progress.possible_winners.remove(seat)
        return None if progress.possible_winners else Forced(NOBODY)

    def _find_win(self, state: State, progress: _Progress, nodes: int) -> Forced | None:
        with suppress(OutOfNodes, OutOfMemory), self.control.at_most(_TABLE_NODES * nodes):
            self._build_duels(state, progress.possible_winners)
        with suppress(OutOfNodes, OutOfMemory), self.control.at_most(_WIN_NODES * nodes):
            while progress.cleared < DEEPEST - 1:
                for seat in progress.possible_winners:
                    if self._search_within(state, seat, progress.cleared + 1):
                        return Forced(seat, progress.cleared + 1)
                progress.cleared += 1
        return None

    def _build_duels(self, state: State, possible_winners: list[int]) -> None:
        """Most wins put one rival out, and then beat the other. With these tables the search ends there."""
        for seats in itertools.combinations(set_bits(state.alive), 2):
            first, second = (marbles_of(state, seat) for seat in seats)
            if (
                not state.hand
                and set(seats) & set(possible_winners)
                and len(set_bits(first | second)) <= PROBED_MARBLES
            ):
                with self._builder.built(first, second):
                    pass

    def _search_within(self, state: State, seat: int, plies: int) -> bool:
        wins = self._search.wins_within(state, seat, plies)
        if wins is None:
            self.control.check()
            raise LimitError("a win lies too many plies ahead for the search")
        return wins

    def wins_within(self, state: State, seat: int, plies: int) -> bool:
        known = self._known(state)
        if known is None and plies > 0 and state.alive >> seat & 1:
            if state.alive.bit_count() > 2 or marble_count(state) > PROBED_MARBLES:
                return self._search_within(state, seat, plies)
            known = self.forced(state)
        return known is not None and known.seat == seat and (known.plies or 0) <= plies


def solve_multiplayer(state: State, solver: MultiplayerSolver, *, all_moves: bool) -> Verdict:
    """The value, a best line, and the values of some moves or all. It may raise LimitError."""
    forced, children = solver.forced(state), children_of(solver.layout, state)
    if forced.seat == NOBODY:
        verdict = _open_verdict(state, children, solver)
    else:
        line = _winning_line(state, forced, solver)
        losses = dict.fromkeys(
            children if forced.seat != state.turn and not all_moves else (), Forced(forced.seat)
        )
        verdict = Verdict(forced, line, losses | {line[0]: forced})
    if not all_moves:
        return verdict
    return verdict.with_moves(
        children, lambda move: solver.forced(children[move]).one_ply_earlier(), solver.control
    )


def _open_verdict(state: State, children: dict[int, State], solver: MultiplayerSolver) -> Verdict:
    """The best-looking move that is proved to keep the game open. If none does, the least bad."""
    ranked = by_one_ply_score(solver.layout, state)
    staying_in = {move for move, child in children.items() if child.alive >> state.turn & 1}
    hopeful = [move for move in ranked if move in staying_in and children[move].alive.bit_count() > 2]
    levels = dict.fromkeys(hopeful, 0)
    while levels:
        # The first move gets the most effort, but must not hold up the next best for ever.
        move = min(levels, key=lambda move: levels[move] + _HEAD_START * min(1, hopeful.index(move)))
        forced, levels[move] = solver.attempt(children[move], levels[move]), levels[move] + 1
        if forced and forced.seat == NOBODY:
            return Verdict(forced, [move], {move: forced})
        if forced:
            hopeful.remove(move)
            del levels[move]
    values = {move: solver.forced(children[move]).one_ply_earlier() for move in ranked}
    best = max(
        ranked,
        key=lambda move: (
            values[move].seat == NOBODY and move in staying_in,
            values[move].plies or 0,
        ),
    )
    return Verdict(Forced(NOBODY), [best], values)


def _winning_line(state: State, forced: Forced, solver: MultiplayerSolver) -> list[int]:
    """At each ply the first move that keeps the distance: the winner hurries, and the others delay."""
    line: list[int] = []
    for left in reversed(range(forced.plies or 0)):
        for move, child in children_of(solver.layout, state).items():
            if state.turn == forced.seat:
                keeps = solver.wins_within(child, forced.seat, left)
            else:
                keeps = not solver.wins_within(child, forced.seat, left - 1)
            if keeps:
                line.append(move)
                state = child
                break
    return line
