"""The guards and the safety game against the whole state space, which is itself tied to the reference."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stayalive_solver import Position, Solver, best_move, solve
from stayalive_solver.game.conversion import layout_of, player_of, position_of
from stayalive_solver.multiplayer.guards import possible_winners
from stayalive_solver.multiplayer.safety_solver import SafetySolver
from stayalive_solver.rules.rules import State
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.tablebase.arena import Tablebase
from tests import reference
from tests.helpers import cases
from tests.multiplayer.state_space import solve_all
from tests.strategies import composed, positions, seeds

SIZES = [(2, 2), (2, 3), (1, 4), (3, 3), (2, 4)]
crowds = st.one_of(
    positions(SIZES, players=(3, 3, 4), marbles=(1, 2)), composed(SIZES, most_marbles=5)
).filter(lambda at: len(at.alive) > 2)


def test_the_state_space_agrees_with_the_reference():
    seen = Counter()

    @settings(max_examples=300)
    @given(positions([(2, 2), (1, 4), (2, 3)], players=(3, 4), marbles=(1,), plies=3))
    def check(position):
        if position.is_over or min(seen["won"], seen["open"]) >= 8:
            return
        if (space := solve_all(position)) is None:
            return
        state, (_, winners, plies) = reference.state_of(position), space
        winner = player_of(int(winners[0]))
        if winner and plies[0] <= 5:
            within = [reference.wins_within(state, winner, int(plies[0]) - less) for less in (0, 1)]
            assert within == [True, False]
            seen["won"] += 1
        elif not winner and seen["open"] < 8 and (found := reference.forced_winner(state, 60)) != "too big":
            assert found is None
            seen["open"] += 1

    check()
    assert min(seen["won"], seen["open"]) >= 8, seen


def test_the_safety_game_stops_exactly_those_who_cannot_force_a_win():
    """States from all over each space are asked about, and not only its root."""
    seen = Counter()

    @settings(max_examples=50)
    @given(crowds, seeds)
    def check(position, seed):
        if (space := solve_all(position)) is None:
            return
        layout, solver = layout_of(position), Solver()
        safety = SafetySolver(Tablebase(layout, MemoryBudget(2**28)), Control(threads=3))
        for words, winner, plies in zip(
            *(each[seed % 7 :: 1 + len(each) // 40] for each in space), strict=True
        ):
            if (state := State(*words.tolist())).alive.bit_count() < 3:
                continue
            lock = "round-lock" in position.rules
            for seat in (seat for seat in range(position.players) if state.alive >> seat & 1):
                if not possible_winners(layout, state[:]) >> seat & 1:
                    assert seat != winner, (position, state)
                    seen["guarded", lock] += 1
                stops = any(safety.stops(state, seat, nodes) for nodes in (100, 3000, 300_000, 300_000))
                assert stops == (seat != winner), (position, state, seat)
                seen["stopped" if stops else "wins", lock] += 1
            solution = solver.solve(position_of(state, position))
            assert (solution.winner, solution.plies or 0) == (player_of(winner), plies)
            assert solution.outcome != "unknown"

    check()
    assert len(seen) == 6 and min(seen.values()) >= 5, seen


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
            lambda at: len(at.alive) > 2 and "round-lock" not in at.rules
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
