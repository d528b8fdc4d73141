"""Each way to stop a player, alone, against the state space, which `test_values` ties to the reference."""

from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stayalive_solver import LimitError, Position, Solver, best_move, solve
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.kernel.compiler import njit
from stayalive_solver.kernel.rules import State
from stayalive_solver.multiplayer import knockouts
from stayalive_solver.multiplayer.guards import is_held_off
from stayalive_solver.multiplayer.state_space import StateSpace
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.tablebase.arena import Tablebase
from tests.helpers import cases
from tests.strategies import composed, positions, seeds

SIZES = [(2, 2), (2, 3), (1, 4), (3, 3), (2, 4)]
crowds = st.one_of(
    positions(SIZES, players=(3, 3, 4), marbles=(1, 2)), composed(SIZES, most_marbles=5)
).filter(lambda at: len(at.alive) > 2)
held_off = njit(lambda layout, words, target: is_held_off(layout, State(*words), target))


def test_no_search_stops_a_player_who_can_force_a_win():
    """Every state of each space with a forced win is a trap for them, and not only its root."""
    seen = Counter()

    @settings(max_examples=50)
    @given(crowds, seeds)
    def check(position, seed):
        layout, memory = layout_of(position), MemoryBudget(2**28)
        space, tablebase = StateSpace(layout, memory), Tablebase(layout, memory)
        with suppress(LimitError):
            space.solve(state_of(position), Control(), most_states=300_000)
        if not space.bytes:
            return
        known, _ = space._solved
        states = [
            State(*row)
            for row in known.states[1 : known.slots.max() + 1][
                seed % 7 :: 1 + known.slots.max() // 60
            ].tolist()
        ]
        searches = knockouts.Knockouts(tablebase, Control(threads=2))
        for state in (state for state in states if state.alive.bit_count() > 2):
            winner = space.forced(state).seat
            for seat in range(position.players):
                found = {f"guards, {position.rules}": held_off(layout, state[:], seat)}
                for attempt in searches._attempts:
                    found[attempt] = searches._try(state, seat, 300, attempt, 0)
                assert seat != winner or not any(found.values()), (position, state, found)
                seen.update(name for name, stops in found.items() if stops and state.alive >> seat & 1)
            if winner >= 0:
                assert not searches.stops(state, winner, 3000)
                seen["wins"] += 1

    check()
    assert len(seen) == 7 and min(seen.values()) >= 20, seen


@pytest.mark.parametrize("threads", [1, 3])
def test_full_size_cases(threads):
    for case in cases("fullsize"):
        solution = solve(case["position"], threads=threads)
        assert (solution.outcome, solution.winner) == (case["outcome"], case["winner"]), case["position"]
        if solution.outcome == "open":
            assert solution.line == (solution.best,) and solution.moves[0].outcome == "open"


def test_a_player_who_can_only_be_held_off_for_ever():
    assert solve("..2../...4./222.1/...31/..3.1 13133/12223 1 c1*,r1,c5,r1*").outcome == "open"
    assert solve("rules round-lock 1..33/..3../2.3../.1222/..1.1 12333/22112 1").outcome == "open"


@pytest.mark.parametrize("players", [3, 4])
@pytest.mark.parametrize("board", ["travel", "classic"])
def test_the_empty_board_is_open(board, players):
    assert {solve(Position.new(board, players=players, seed=seed)).outcome for seed in range(5)} == {"open"}


def test_all_moves_agree_with_their_own_solves_and_auto_hands_nothing_over():
    critical = []

    @settings(max_examples=60)
    @given(
        positions([(4, 4), (5, 5)], players=(3, 4), marbles=(1, 2), plies=4).filter(
            lambda at: len(at.alive) > 2 and at.rules == "standard"
        )
    )
    def check(position):
        solver = Solver()
        solution = solver.solve(position, all_moves=True)
        assert len(solution.moves) == len(position.legal_moves())
        for value in solution.moves[-4:]:
            reply = solve(position.play(value.move))
            assert (value.winner, value.plies) == (
                reply.winner,
                None if reply.plies is None else reply.plies + 1,
            )
        outcomes = {value.move: value.outcome for value in solution.moves}
        if solution.outcome == "open" and {"open", "loss"} <= set(outcomes.values()):
            critical.append(position)
            assert outcomes[solution.best] == "open"
            assert outcomes[best_move(position, nodes=8000, seed=1).move] != "loss"

    check()
    assert len(critical) >= 10
