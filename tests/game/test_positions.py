import copy
import pickle
import random
from collections import Counter
from itertools import product

import pytest
from hypothesis import given

from stayalive_solver import Board, Game, Move, Position, StayAliveError, perft
from stayalive_solver.game.setup import notch_weights
from tests import reference
from tests.helpers import FULL_SIZE, SMALL, cases
from tests.strategies import positions, seeds


@given(positions(placed=False, plies=0, marbles=(1, 2, 3, 6)), seeds)
def test_whole_games_follow_the_plain_rules(position, seed):
    generator, state = random.Random(seed), reference.state_of(position)
    for _ in range(80):
        assert reference.state_of(position) == state
        assert [str(move) for move in position.legal_moves()] == reference.legal_moves(state)
        assert (position.winner, list(position.alive)) == (reference.winner(state), reference.alive(state))
        if position.is_over:
            break
        assert set(position.locked) == reference.locked(state)
        move = generator.choice(position.legal_moves())
        position, state = position.play(move), reference.play(state, str(move))


@given(positions(placed=False, plies=30))
def test_text_pickles_and_plain_values_round_trip(position):
    values = {
        name: getattr(position, name)
        for name in ("board", "rules", "notches", "marbles", "turn", "last", "hand")
    }
    copies = [Position.parse(str(position)), pickle.loads(pickle.dumps(position)), copy.deepcopy(position)]
    assert {*copies, Position.build(**values)} == {position}


@given(positions(placed=False, plies=30))
def test_actions_are_dense_and_in_order(position):
    board = position.board
    assert [board.action(board.move(action)) for action in range(board.actions)] == list(range(board.actions))
    actions = [board.action(move) for move in position.legal_moves()]
    assert actions == sorted(set(actions))


@given(positions(placed=False, plies=30))
def test_planes_hold_the_whole_position(position):
    planes = position.to_array()
    assert planes.shape == (8 + 5 * position.players, position.board.height, position.board.width)
    assert planes.min() >= 0 and planes.max() <= 1

    def cells(plane):
        return {(row + 1, column + 1) for row, column in zip(*plane.nonzero(), strict=True)}

    assert cells(planes[0]) == position.open_cells
    assert {f"r{r}" for r, _ in cells(planes[5])} | {f"c{c}" for _, c in cells(planes[6])} == set(
        position.locked
    )
    for seat in range(position.players):
        assert cells(planes[8 + 5 * seat]) == {
            cell for cell, owner in position.marbles.items() if owner == seat + 1
        }
        assert planes[9 + 5 * seat].all() == (position.turn == seat + 1)
        assert round(planes[10 + 5 * seat].sum()) == position.hand[seat]


@pytest.mark.parametrize("case", cases("notation"), ids=lambda case: case["input"][-30:])
def test_notation_cases(case):
    if case["expected"] == "error":
        with pytest.raises(StayAliveError):
            Position.parse(case["input"])
    else:
        position = Position.parse(case["input"])
        assert (str(position), position.winner) == (case["expected"], case["winner"])
        assert sorted(map(str, position.legal_moves())) == sorted(case["legal"].split())


def test_perft_cases():
    for case in cases("perft"):
        assert [perft(case["position"], depth) for depth in range(len(case["perft"]) + 1)] == [
            1,
            *case["perft"],
        ]


def test_the_course_format():
    position = Position.parse(FULL_SIZE)
    digits = position.to_digits()
    assert digits[:16] == "2110120022020011" and len(digits) == 65
    assert Position.parse(digits + "v6ih1o") == position.play("c6-").play("r1+")


def test_values_cannot_be_changed():
    position = Position.parse(SMALL)
    for value, name in (
        (position, "turn"),
        (position.board, "rows"),
        (Move.parse("r1+"), "step"),
        (Game(position), "moves"),
    ):
        with pytest.raises(AttributeError):
            setattr(value, name, None)
    position.marbles.clear()
    assert len(position.marbles) == 4


def test_a_record_states_its_board_and_rules():
    game = Game(SMALL, ["r2-", "r1+"])
    assert str(game) == "board mini\nrules standard\n.11/..2/2.. 132/211 1 -,- 0,0\nmoves\nr2- r1+\n"
    assert Game.parse(str(game)) == pickle.loads(pickle.dumps(game)) == game


def test_a_start_is_found_where_few_settings_fit():
    with pytest.raises(StayAliveError, match=r"at most 37 fit, which is 18 each") as refusal:
        Position.new("classic", marbles=30)
    assert "60 marbles" in str(refusal.value)
    assert all(len(Position.new("classic", marbles=18, seed=seed).legal_moves()) >= 36 for seed in range(5))


def test_notch_weights_count_the_settings_that_fit():
    board, fitting = Board.named("mini"), Counter()
    for notches in product((1, 2, 3), repeat=6):
        empty = Position.build(board=board, notches=(notches[:3], notches[3:]), marbles={}, players=2)
        fitting.update(notches[:length] for length in range(7) if len(empty.open_cells) <= 1)
    for start in (start for start in list(fitting) if len(start) < 6):
        assert notch_weights(board, 8, start) == [fitting[(*start, notch)] for notch in (1, 2, 3)]
