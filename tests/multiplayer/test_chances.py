"""Chances, and what is built on them."""

import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings

from stayalive_solver import Board, Game, Position, Sitting, analyse, best_move, census, match, review, solve
from stayalive_solver.study import reviews
from tests.helpers import SMALL, stalled_game
from tests.strategies import positions

SOLID = Board(("xxxxx",) * 3, ("xxxxx",) * 3, marbles=1)


@pytest.mark.parametrize("engine", ["auto", "alphabeta", "mcts", "random"])
@settings(max_examples=25)
@given(positions(placed=False, plies=25))
def test_chances_are_shares_of_one_point(engine, position):
    found = best_move(position, engine=engine, nodes=600, seed=1)
    for item in (found, *found.moves):
        assert len(item.chances) == position.players and sum(item.chances) == pytest.approx(1)
        assert all(player in position.alive for player, chance in enumerate(item.chances, 1) if chance)
    if found.outcome == "win":
        assert found.chances[position.turn - 1] == 1


def test_an_analysis_ranks_open_moves_by_the_movers_chance():
    position = Position.new(players=3, seed=1, placed=True)
    found = analyse(position, seconds=20)
    mine = [value.chances[0] for value in found.values if value.outcome == "open"]
    assert found.solution.outcome == "open" and len(found.values) == len(position.legal_moves())
    assert mine == sorted(mine, reverse=True) and mine[0] == found.chances[0] > mine[-1] + 0.01
    assert analyse(SMALL, seconds=20).chances == (1, 0)


def test_the_player_with_the_most_marbles_to_spare_has_the_best_chance():
    chances = best_move(".2.../.2..3/.23../...33/.1.1. 33332/11232 2 c1,r1,c5", nodes=5000, seed=1).chances
    assert chances[2] > chances[1] > chances[0]


def test_review_names_the_player_who_is_handed_a_win():
    position = Position.parse(".2.../...1./332../...../231.. 13313/21323 3 r2,r4,r1")
    solution = solve(position, all_moves=True)
    slip = next(value for value in solution.moves if value.winner)
    (item,) = review(Game(position, [slip.move]), seconds=20).moves
    assert solution.outcome == "open" and item.is_mistake and item.proved
    assert item.describe().startswith(f"hands player {slip.winner} a forced win")


@pytest.mark.parametrize(
    ("before", "after", "is_mistake"),
    [(0.25, 0.03, True), (0.8, 0.5, True), (0.4, 0.3, False), (0.06, 0.01, False)],
)
def test_review_marks_a_fall_in_the_movers_chance(before, after, is_mistake):
    real = analyse(Position.new(players=3, seed=1, placed=True), seconds=0.5)
    best, other = (
        replace(value, chances=(mine, 1 - mine, 0))
        for value, mine in zip(real.values, (before, after), strict=False)
    )
    here = replace(
        real, solution=replace(real.solution, moves=(best, other)), estimates=(), chances=best.chances
    )
    judged = reviews._judge(1, other.move, here, real)
    assert judged.is_mistake == is_mistake
    assert (
        f"(estimate): the chance falls from {before:.0%} to {after:.0%}" in judged.describe()
    ) == is_mistake


def test_a_standoff_needs_quiet_rounds_and_a_proof():
    game = stalled_game()
    assert Sitting(game, ["human"] * 3).is_standoff
    assert not Sitting(Game(game.start, game.moves[:-1]), ["human"] * 3).is_standoff
    dawdling = Game(
        "board xxxxx,xxxxx,xxxox/xxxxx,xxxxx,ooooo 1../.../..2 111/111 1",
        "r1+ r2+ c1+ c2+ r1- r2- c1- c2- r1+ r2+",
    )
    assert solve(dawdling.end).outcome == "win" and not Sitting(dawdling, ["human"] * 2).is_standoff


def test_a_match_tells_its_endings_and_its_seats_apart():
    stalled = match(["random"] * 3, board=SOLID, games=3, ply_cap=9)
    assert stalled.counts == {"won": 0, "stand-off": 3, "unconverted": 0, "undecided": 0}
    cut_off = match(["random"] * 2, board="mini", games=4, ply_cap=1)
    assert cut_off.counts["unconverted"] == 4 and [score.points for score in cut_off.scores] == [2, 2]
    played = match(["auto"] * 2, board="mini", games=4, nodes=10**6)
    assert played.counts["won"] == 4 and [score.wins for score in played.by_seat] == [4, 0]


@pytest.mark.parametrize("players", [3, 4])
def test_a_census_of_three_or_four(players):
    result = census("travel", players=players, sample=6, seed=1, all_moves=players == 3)
    assert result.counts["open"] + result.counts["no-room"] == 6 and sum(result.chances) == pytest.approx(1)
    assert result == census("travel", players=players, sample=6, seed=1, all_moves=players == 3, workers=1)
    row = next(row for row in csv.DictReader(io.StringIO(result.to_csv())) if row["outcome"] == "open")
    assert len(row["chances"].split()) == int(row["players"]) == players and bool(row["open"]) == (
        players == 3
    )


def test_a_second_analysis_gives_nearly_the_same_chances():
    """The search has a budget of time, so two looks do not reach the very same nodes."""
    for seed in range(3):
        position = Position.new(players=3, seed=seed, placed=True)
        first, second = (analyse(position, seconds=20) for _ in range(2))
        again = next(each for each in second.values if each.move == first.solution.best)
        assert again.chances == pytest.approx(first.chances, abs=0.04)
        assert again.chances[0] == pytest.approx(second.chances[0], abs=0.04)
