"""Whatever a search announces as proved must be true."""

import pytest
from hypothesis import given, settings

from stayalive_solver import Position, Solver, solve
from tests.helpers import cases
from tests.strategies import MIDDLING, duels, positions, seeds

SEARCHES = [("alphabeta", 30_000), ("mcts", 3_000)]


@pytest.mark.parametrize("memory", [None, 200], ids=["usual table", "tiny table"])
@pytest.mark.parametrize(("engine", "nodes"), SEARCHES)
@settings(max_examples=150)
@given(duels(), seeds)
def test_proofs_agree_with_the_tables(engine, nodes, memory, position, seed):
    found, exact = (
        Solver(memory=memory).best_move(position, engine=engine, nodes=nodes, seed=seed),
        solve(position),
    )
    assert found.move in position.legal_moves() and found.proved == (found.outcome != "unknown")
    assert -1 <= found.score <= 1 and found.proved == (abs(found.score) == 1)
    if found.proved:
        assert (
            found.outcome == exact.outcome == {value.move: value.outcome for value in exact.moves}[found.move]
        )
    if found.outcome == "win" and not position.drops(found.move):
        assert {value.move: value.plies for value in exact.moves}[found.move] == exact.plies


@pytest.mark.parametrize(("engine", "nodes"), SEARCHES)
def test_proofs_with_three_or_four_agree_with_the_exact_values(engine, nodes):
    proved = []

    @given(
        positions([(2, 2), (2, 3), (1, 4)], players=(3, 4), marbles=(1,)).filter(
            lambda at: len(at.alive) > 2
        ),
        seeds,
    )
    def check(position, seed):
        found = Solver().best_move(position, engine=engine, nodes=nodes, seed=seed)
        if found.proved:
            proved.append(position)
            assert found.outcome == solve(position).outcome
            assert solve(position.play(found.move)).winner == solve(position).winner

    check()
    assert len(proved) >= 3


@pytest.mark.parametrize(("engine", "nodes"), SEARCHES)
def test_a_draw_is_never_announced_and_a_short_win_always_is(engine, nodes):
    draws = [case["position"] for case in cases("sliding") if case["outcome"] == "draw"]
    short = [case["position"] for case in cases("sliding") if case["outcome"] == "win" and case["plies"] <= 3]
    assert len(draws) > 5 and len(short) > 5
    assert not any(Solver().best_move(at, engine=engine, nodes=10 * nodes, seed=0).proved for at in draws)
    assert all(
        Solver().best_move(at, engine=engine, nodes=10 * nodes, seed=0).outcome == "win" for at in short
    )


@settings(max_examples=250)
@given(duels([*MIDDLING, (5, 5), (6, 4)], marbles=(3, 4), plies=3))
def test_the_proof_search_agrees_with_the_tables(position):
    quick, exact = solve(position, plies=False), solve(position)
    assert (quick.outcome, quick.winner, quick.plies) == (exact.outcome, exact.winner, None)
    values = {value.move: value for value in exact.moves}
    assert all(value.outcome == values[value.move].outcome for value in quick.moves)
    assert quick.moves[0].move == quick.best == quick.line[0] and values[quick.best].outcome == exact.outcome
    if quick.outcome == "win":
        assert position.drops(quick.best) or values[quick.best].plies == exact.plies


def test_mcts_reports_every_move_and_stays_within_its_memory():
    position = Position.new("classic", players=3, seed=1, placed=True)
    found = Solver(memory=100_000).best_move(position, engine="mcts", nodes=20_000, seed=0)
    assert {estimate.move for estimate in found.moves} == set(position.legal_moves())
    assert 19_000 < sum(estimate.visits for estimate in found.moves) <= found.nodes == 20_000
    assert found.moves[0].move == found.move
