"""The length of the win while marbles are in hand."""

import json

from hypothesis import given, settings

from stayalive_solver import Game, Position, Sitting, analyse, best_move, solve, verify
from tests import reference
from tests.helpers import run
from tests.strategies import TINY, duels

START = Position.new(marbles=2, seed=1)


@settings(max_examples=60)
@given(duels(TINY, marbles=(1,), placed=False, plies=0))
def test_the_plies_match_the_textbook_under_every_house_rule(position):
    state = reference.state_of(position)
    values, solution = reference.retrograde(state), solve(position, shortest=True, all_moves=True)
    assert (solution.winner, solution.plies) == values.get(state, (None, None))
    for value in solution.moves:
        winner, plies = values.get(reference.play(state, str(value.move)), (None, None))
        assert (value.winner, value.plies) == (winner, None if plies is None else plies + 1)


def test_the_line_runs_to_the_end_and_a_store_keeps_the_outcome(store):
    solution = solve(START, shortest=True, store=store)
    assert (Game(START, solution.line).end.winner, len(solution.line)) == (1, solution.plies)
    assert verify(store).status == "checked"
    assert json.loads(run("solve", START, "--shortest", "--json").stdout)["plies"] == solution.plies


def test_a_limit_never_costs_the_outcome(store):
    start = Position.new("classic", marbles=4, seed=1)
    solve(start, store=store)
    solution = solve(start, shortest=True, store=store, seconds=0.5)
    assert (solution.outcome, solution.plies) == ("win", None) and solution.plies_between[0] >= 9


def test_the_loser_is_shown_its_plies_and_resists_longest():
    lost = START.play(solve(START, shortest=True).best)
    longest = solve(lost, shortest=True).plies
    plies = [value.plies for value in analyse(lost, seconds=60).values]
    assert plies == sorted(plies, reverse=True) and plies[0] == longest > plies[-1]
    assert solve(lost.play(best_move(lost, seconds=60).move), shortest=True).plies == longest - 1


def test_a_hint_says_when_the_opponent_threw_a_win_away():
    worst, sitting = solve(START, all_moves=True).moves[-1].move, Sitting(START, ["human"] * 2, seconds=60)
    sitting.play(worst)
    said = f"With {worst}, player 1 threw away a win. Now player 2 can force a win."
    assert sitting.last_mistake() == said
    assert said in run("play", START, "--seats", "human,human", "--hints", stdin=f"{worst}\n").stdout
    sitting.play(solve(sitting.position).best)
    assert sitting.last_mistake() is None
