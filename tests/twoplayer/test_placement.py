from collections import Counter
from functools import cache
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stayalive_solver import Game, Position, Solver, solve, verify
from stayalive_solver.twoplayer import placement_prover
from tests.helpers import HARD_START, cases
from tests.strategies import duels


def size_of(position):
    return len(position.marbles) + sum(position.hand)


def plain_minimax():
    """The winner, from every placement in turn and the exact tables at the leaves."""
    solver = Solver()

    @cache
    def winner(position):
        if not position.is_placing:
            return solver.solve(position).winner
        found = {winner(position.play(move)) for move in position.legal_moves()}
        return next(player for player in (position.turn, None, 3 - position.turn) if player in found)

    return winner


@given(
    duels([(2, 3), (3, 3), (2, 4)], marbles=(1, 2, 3), placed=False, plies=4).filter(
        lambda at: 0 < sum(at.hand) <= 4
    )
)
def test_every_cell_agrees_with_plain_minimax(position):
    winner = plain_minimax()
    solution = solve(position, all_moves=True)
    assert solution.winner == winner(position) == winner(position.play(solution.best))
    assert {value.move: value.winner for value in solution.moves} == {
        m: winner(position.play(m)) for m in position.legal_moves()
    }
    assert {winner(at) for at in Game(position, solution.line).positions} == {solution.winner}


SCHEDULES = st.fixed_dictionaries(
    {
        "_MOST_PLAIN": st.just(0),
        "_FIRST_ALLOWANCE": st.sampled_from([-1e-9, 1e-3, 0.02]),
        "_JOURNAL_ROWS": st.sampled_from([1, 1024]),
    }
)


@given(
    duels([(2, 3), (3, 3), (2, 4)], marbles=(2, 3), placed=False, plies=3).filter(
        lambda at: 1 < sum(at.hand) <= 5
    ),
    SCHEDULES,
    st.sampled_from([1, 3]),
    st.sampled_from(["200K", "64M"]),
)
def test_no_schedule_changes_an_answer(tmp_path_factory, position, schedule, threads, memory):
    expected, store = solve(position, threads=1), tmp_path_factory.mktemp("proofs") / "proofs.db"
    with pytest.MonkeyPatch.context() as patch:
        for name, value in schedule.items():
            patch.setattr(placement_prover, name, value)
        solution = solve(position, threads=threads, memory=memory, store=store)
    if solution.outcome == "unknown":
        assert memory == "200K" and "memory" in solution.reason
    else:
        assert (solution.winner, solution.best) == (plain_minimax()(position), expected.best)
        assert verify(store).status == "checked"


CROWDED = [
    ("xoooxo,oxxoxo,xxooxx/xoxox,xxoxx,oooxo,xxoox", "223/3121"),
    ("xxooxo,ooxoxx,oxooxx/oxooo,xoxxo,xxoxx,ooxxo", "123/1131"),
    ("oxxoox,ooxoxx,oxooxo/xxoox,oxxox,xxooo,xooox", "122/1322"),
]
"""Nine closed cells for nine marbles, so that the search is deep and plain minimax is still quick."""


def test_full_hands_agree_with_plain_minimax(store):
    winners = set()
    for (patterns, notches), rules in product(CROWDED, ("standard", "snake+first-slide-2")):
        start = Position.parse(f"board {patterns} rules {rules} ..../..../.... {notches} 1 -,- 5,4")
        winner, solution = plain_minimax(), solve(start, threads=2, store=store)
        assert solution.winner == winner(start) == winner(start.play(solution.best)), str(start)
        winners.add(solution.winner)
    assert winners == {1, 2, None} and verify(store).status == "checked"


@pytest.mark.parametrize("threads", [1, 3])
def test_placement_cases_are_proved_and_pass_the_check(store, threads):
    small = [case for case in cases("placement") if size_of(Position.parse(case["position"])) <= 4]
    assert min(Counter(case["outcome"] for case in small)[name] for name in ("win", "draw", "loss")) >= 1
    for case in small:
        assert solve(case["position"], threads=threads, store=store).outcome == case["outcome"], case[
            "position"
        ]
    assert verify(store).status == "checked"


def test_the_leaflets_game_has_one_best_move_for_any_number_of_threads():
    solutions = [solve(Position.new(seed=2), threads=threads) for threads in (1, 2)]
    assert [(solution.outcome, str(solution.best)) for solution in solutions] == [("win", "r4c5")] * 2


def test_all_moves_cut_short_is_unknown_but_keeps_what_it_proved():
    position, solver = Position.parse(HARD_START.replace("5,5", "3,3")), Solver()
    best = solver.solve(position).best
    solution = solver.solve(position, all_moves=True, seconds=0.01)
    assert (solution.outcome, solution.best, solution.moves[0].outcome) == ("unknown", best, "win")
    assert "proved so far: player 1 wins" in solution.reason
