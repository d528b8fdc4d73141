"""Decides who can force a win from a state of three or four, and how soon.

Knock-out proofs rule seats out. For those that are left, a search looks for a forced win, and a state space
that is small enough settles everything. The three take turns, at ever higher levels of effort. A win is
always the shortest, so the answer does not depend on which of them gave it, and the winner makes progress.
"""

import itertools
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ..engines.alphabeta import DEEPEST
from ..engines.chances import Rollouts
from ..engines.deepening import NODES_A_SECOND, PROBED_MARBLES, Deepening
from ..errors import LimitError, OutOfMemory, OutOfNodes
from ..game.conversion import Forced, Verdict
from ..kernel.bits import set_bits
from ..kernel.rules import NOBODY, State, children_of, facts_of, marble_count, marbles_of
from ..runtime.control import Control
from ..tablebase.arena import Tablebase
from ..tablebase.builder import Builder
from ..tablebase.probe import tables_of
from .guards import possible_winners
from .knockouts import Knockouts
from .state_space import StateSpace

_FIRST_NODES, _GROWTH, _LAST_LEVEL = 100, 4, 17
# What costs about as much as one node of a knock-out search.
_WIN_NODES, _TABLE_NODES, _STATES = 10, 4, 0.5


@dataclass
class _Case:
    """How far a state has got."""

    possible_winners: list[int]  # the seats that may still be able to force a win
    cleared: int = 0  # none of them can within this many plies
    level: int = -1


class MultiplayerSolver:
    """For one call."""

    def __init__(self, tablebase: Tablebase, space: StateSpace, control: Control) -> None:
        self.layout, self.control = tablebase.layout, control
        self._tablebase, self._space = tablebase, space
        self._builder, self._knockouts = Builder(tablebase, control), Knockouts(tablebase, control)
        self._cases: dict[State, _Case] = {}
        self._decided: dict[State, Forced] = {}

    @cached_property
    def _search(self) -> Deepening:
        return Deepening(self._tablebase, self.control, NODES_A_SECOND * min(1.0, self.control.seconds_left))

    def _known(self, state: State) -> Forced | None:
        if (winner := facts_of(self.layout, state).winner) != NOBODY:
            return Forced(winner, 0)
        return self._decided.get(state) or self._space.forced(state)

    def forced(self, state: State) -> Forced:
        """Exact, and with the plies of any win. Or raise LimitError."""
        if state.alive.bit_count() == 2:
            return self._known(state) or self._by_tables(state)
        return next(filter(None, (self.attempt(state, level) for level in itertools.count())))

    def at_a_glance(self, state: State) -> Forced | None:
        """What needs no search."""
        known = self._known(state)
        if known is None and state.alive.bit_count() > 2 and not possible_winners(self.layout, state[:]):
            return Forced(NOBODY)
        return known

    def looks_won(self, state: State, by_other_than: int) -> bool:
        """A guess, from the attempts so far."""
        seats = self._cases[state].possible_winners if state in self._cases else []
        return any(seat != by_other_than and (state, seat) in self._knockouts.breached for seat in seats)

    def attempt(self, state: State, level: int) -> Forced | None:
        """The same, or None if this level of effort is not enough."""
        if level > _LAST_LEVEL:
            raise self._tablebase.memory.exhausted()  # the searches have ended, and the states do not fit
        forced, nodes = self._known(state), _FIRST_NODES * _GROWTH**level
        if forced is None and state.alive.bit_count() == 2:
            with suppress(OutOfNodes), self.control.at_most(_TABLE_NODES * nodes):
                forced = self._by_tables(state)
        elif forced is None:
            case = self._cases.setdefault(state, _Case(set_bits(possible_winners(self.layout, state[:]))))
            if level > case.level:
                forced = (
                    self._knock_out(state, case, nodes)
                    or self._find_win(state, case, nodes)
                    or self._by_states(state, nodes)
                )
                case.level = level
        if forced is None:
            self.control.check()
        else:
            self._decided[state] = forced
        return forced

    def _by_tables(self, state: State) -> Forced:
        with tables_of(state, self._builder, self.control.threads) as tables:
            return tables.forced(state)

    def _knock_out(self, state: State, case: _Case, nodes: int) -> Forced | None:
        with suppress(OutOfMemory):
            for seat in list(case.possible_winners):
                if self._knockouts.stops(state, seat, nodes):
                    case.possible_winners.remove(seat)
        return None if case.possible_winners else Forced(NOBODY)

    def _find_win(self, state: State, case: _Case, nodes: int) -> Forced | None:
        with suppress(OutOfNodes, OutOfMemory), self.control.at_most(_TABLE_NODES * nodes):
            self._build_duels(state, case.possible_winners)
        with suppress(OutOfNodes, OutOfMemory), self.control.at_most(_WIN_NODES * nodes):
            while case.cleared < DEEPEST - 1:
                for seat in case.possible_winners:
                    if self._search_within(state, seat, case.cleared + 1):
                        return Forced(seat, case.cleared + 1)
                case.cleared += 1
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
                with self._builder.reading():
                    self._builder.build(first, second)

    def _by_states(self, state: State, nodes: int) -> Forced | None:
        with suppress(OutOfNodes, OutOfMemory):
            self._space.solve(state, self.control, _STATES * nodes)
        return self._space.forced(state)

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
            known = self._by_tables(state)
        return known is not None and known.seat == seat and (known.plies or 0) <= plies


_GAMES_A_MOVE = 1
_PATIENCE = 4


def solve_multiplayer(state: State, solver: MultiplayerSolver, *, all_moves: bool) -> Verdict:
    """Or raise LimitError."""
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
    return verdict.with_moves(children, lambda move: solver.forced(children[move]).one_ply_earlier())


def _open_verdict(state: State, children: dict[int, State], solver: MultiplayerSolver) -> Verdict:
    """The engine's favourite among the moves that keep the game open. If none does, the least bad."""
    tally = Rollouts(solver.layout, children, solver.control, seed=0, hero=state.turn)
    tally.play(children, _GAMES_A_MOVE)
    ranked = tally.ranked(children)
    staying_in = {move for move, child in children.items() if child.alive >> state.turn & 1}
    hopeful = [move for move in ranked if move in staying_in and children[move].alive.bit_count() > 2]
    levels = dict.fromkeys(hopeful, 0)
    while levels:
        # The favourite gets the most effort, but must not hold up the next best for ever.
        move = min(levels, key=lambda move: levels[move] + _PATIENCE * min(1, hopeful.index(move)))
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
