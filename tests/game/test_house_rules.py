"""Unequal hands, `snake` and `first-slide-N`, wherever rules are taken."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings

from stayalive_solver import (
    Batch,
    BlindGame,
    Game,
    ImpossiblePositionError,
    NotationError,
    Position,
    Solver,
    StayAliveError,
    best_move,
    census,
    match,
    solve,
    solve_shared,
    verify,
)
from tests import reference
from tests.helpers import cases, run
from tests.strategies import positions

EMPTY = ".../.../... 221/312"
ORDERS = ("standard", "snake", "first-slide-2", "snake+first-slide-2")


def turns(position):
    """Who places each marble, and then who slides first."""
    seen = [position.turn]
    while position.is_placing:
        seen.append((position := position.play(position.legal_moves()[0])).turn)
    return "".join(map(str, seen))


@pytest.mark.parametrize(
    ("rules", "marbles", "expected"),
    [
        ("standard", (3, 4), "12121221"),
        ("standard", (1, 3, 2), "1232321"),
        ("snake", (4, 4), "122112211"),
        ("snake", (2, 2, 2), "1233211"),
        ("snake+first-slide-3", (1, 3, 2), "1233223"),
        ("first-slide-2", (2, 2), "12122"),
    ],
)
def test_the_order_of_play(rules, marbles, expected):
    assert turns(Position.new(players=len(marbles), marbles=marbles, rules=rules, seed=0)) == expected


def test_the_first_slide_passes_over_a_seat_that_is_out():
    assert turns(Position.parse(f"rules first-slide-2 {EMPTY} 1 -,-,- 1,0,1")) == "133"
    assert turns(Position.parse(f"rules first-slide-3 {EMPTY} 2 -,-,- 1,1,0")) == "211"


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("first-slide-2+snake+round-lock", "round-lock+snake+first-slide-2"),
        ("first-slide-1", "standard"),
        ("Snake+First-Slide-1", "snake"),
        ("snake + first-slide-2", "snake+first-slide-2"),
    ],
)
def test_rules_are_read_in_any_order_and_written_in_one(typed, name):
    assert Position.new(rules=typed).rules == Position.parse(f"rules {typed} {EMPTY} 1 -,- 1,1").rules == name


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        (f"rules snak {EMPTY} 1 -,- 1,1", NotationError, "unknown rules 'snak'"),
        (f"rules snake+first-slide-5 {EMPTY} 1 -,- 1,1", NotationError, "'first-slide-5'"),
        (f"rules first-slide-1+first-slide-2 {EMPTY} 1 -,- 1,1", NotationError, "contradict"),
        (f"rules first-slide-3 {EMPTY} 1 -,- 1,1", ImpossiblePositionError, "2 are playing"),
        (f"rules snake {EMPTY} 2 -,- 1,1", ImpossiblePositionError, "player 1's turn to place"),
        ("rules snake .1./..2/... 221/312 1 -,- 1,1", ImpossiblePositionError, "player 2's turn to place"),
        (".1./.../... 221/312 1 -,- 0,2", ImpossiblePositionError, "must hold one"),
    ],
)
def test_a_slip_is_named(text, error, cause):
    with pytest.raises(error, match=cause):
        Position.parse(text)


@pytest.mark.parametrize("marbles", [(1, 2, 3), (), (0, 2), (1, "2"), "3,4", (1.5, 2)])
def test_hands_are_one_whole_number_for_each_player(marbles):
    for make in (Position.new, Batch.new, census):
        with pytest.raises(StayAliveError, match="marbles"):
            make(marbles=marbles)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_cases(threads):
    for case in cases("house"):
        position = Position.parse(case["position"])
        if "outcome" in case:
            solution = solve(position, threads=threads, all_moves=True)
            keeping = {str(value.move) for value in solution.moves if value.outcome == case["outcome"]}
            assert (solution.outcome, keeping) == (case["outcome"], set(case["best"])), case["position"]
        for move, turn in zip(case.get("moves", ()), case.get("turns", ()), strict=True):
            position = position.play(move)
            assert position.turn == turn, case["position"]


def test_one_solver_and_one_store_tell_rules_hands_and_turns_apart(store):
    texts = [
        f"rules {rules} {EMPTY} 1 -,- {hand}" for rules in ORDERS for hand in ("2,2", "2,1", "1,2", "3,2")
    ]
    texts += [f"{EMPTY} 2 -,- 2,2", ".1./.../... 221/312 1 -,- 1,2", ".1./.../... 221/312 2 -,- 1,2"]
    fresh = [solve(text) for text in texts]
    assert {solution.winner for solution in fresh} >= {1, 2}
    for solver in (Solver(), Solver(store=store), Solver(book=store)):
        found = [solver.solve(text) for text in texts]
        assert [(each.winner, each.best) for each in found] == [(each.winner, each.best) for each in fresh]
    result = verify(store)
    assert (result.status, len(result.roots)) == ("checked", len(texts))


@pytest.mark.parametrize("rules", ORDERS)
def test_workers_share_a_proof_in_which_a_player_moves_twice(rules, store):
    with ThreadPoolExecutor(2) as executor:
        for marbles in ((2, 3), (3, 2)):
            start = Position.new("mini", marbles=marbles, rules=rules, seed=3)
            shared = solve_shared(start, executor=executor, store=store)
            assert shared.winner == solve(start).winner == solve(start.play(shared.best)).winner
    assert verify(store).status == "checked"


@pytest.mark.parametrize("rules", ORDERS[1:])
@pytest.mark.parametrize("marbles", [1, 2, (1, 2), (3, 2)])
def test_a_census_gives_what_solve_gives(rules, marbles):
    result = census(marbles=marbles, rules=rules, sample=15)
    assert result.marbles == marbles and len(result.rows) == 15
    for row in result.rows:
        solution = solve(Position.new(marbles=marbles, rules=rules, notches=row.notches))
        assert (row.outcome, row.best) == (solution.outcome, solution.best)


@settings(max_examples=25)
@given(positions([(2, 3), (2, 2)], players=(2,), marbles=(1, 2), placed=False, plies=1))
def test_an_engine_proves_only_what_is_true(position):
    for engine in ("auto", "alphabeta", "mcts"):
        found = best_move(position, engine=engine, nodes=20_000, seed=1)
        assert found.proved or engine != "auto"
        if found.proved:
            assert found.outcome == solve(position).outcome
            assert solve(position.play(found.move)).winner == solve(position).winner


def test_a_batch_deals_and_steps_like_the_plain_rules():
    batch = Batch.new(size=20, players=3, marbles=np.array([1, 3, 2]), rules="snake+first-slide-2", seed=1)
    for step in range(9):
        actions = batch.random_actions(step)
        following = batch.play(actions)
        for before, action, reached in zip(batch, actions, following, strict=True):
            expected = reference.play(reference.state_of(before), str(before.board.move(int(action))))
            assert before.is_over or reference.state_of(reached) == expected
        batch = following
    restarted = pickle.loads(pickle.dumps(batch)).restart(1, where=np.ones(20, bool))
    assert {position.hand for position in restarted} == {(1, 3, 2)}


def test_matches_records_and_blind_games_keep_the_rules():
    (game, _) = match(["random", "random"], marbles=(2, 3), rules="snake+first-slide-2", games=2).games
    assert turns(game.start) == "122122" and Game.parse(str(game)) == game
    blind = BlindGame.parse("board unknown rules snake ..o/.../... 221/312 1 -,- 2,2").play("r1c1")
    assert BlindGame.parse(str(blind.play(best_move(blind, nodes=100).move))).turn == 2


def test_the_commands_take_hands_and_rules():
    options = "--board", "mini", "--marbles", "1,2", "--rules", "first-slide-2+snake"
    assert run("new", *options, "--notches", "221/312").stdout == f"rules {ORDERS[3]} {EMPTY} 1 -,- 1,2\n"
    assert "hands of 1,2" in run("census", *options, "--sample", 3).stdout
    assert "in hand: 1, 2" in run("play", *options, "--seats", "human,human").stdout
    refused = run("new", "--marbles", "3/4")
    assert refused.returncode == 2 and "as in 3,4" in refused.stderr
