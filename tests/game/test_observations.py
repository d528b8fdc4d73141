from itertools import product

import pytest
from hypothesis import given

from stayalive_solver import Board, BoardError, ContradictionError, Position
from tests.strategies import positions


def holes(board, notches):
    return Position.build(board=board, notches=notches, marbles={}, players=2).open_cells


def nine_looks(board):
    looks = {}
    for rows, columns in product((1, 2, 3), repeat=2):
        seen = holes(board, ([rows] * board.height, [columns] * board.width))
        looks[rows, columns] = [
            "".join("xo"[(r + 1, c + 1) in seen] for c in range(board.width)) for r in range(board.height)
        ]
    return looks


@given(positions())
def test_nine_looks_settle_every_setting(position):
    assert holes(Board.from_observations(nine_looks(position.board)), position.notches) == position.open_cells


def test_a_contradiction_names_its_cells():
    looks = dict.fromkeys(product((1, 2, 3), repeat=2), "xx") | {(1, 1): "ox", (2, 2): "ox"}
    with pytest.raises(ContradictionError, match=r"r1c1 in look \(1, 2\) is closed") as refusal:
        Board.from_observations(looks)
    assert refusal.value.conflicts[0] == (((1, 2), (1, 1)), ((1, 1), (1, 1)), ((2, 2), (1, 1)))


def test_looks_must_be_nine_grids_of_one_size():
    looks = nine_looks(Board.named("mini"))
    with pytest.raises(BoardError, match=r"look \(2, 2\) is not a 3×3 grid"):
        Board.from_observations(looks | {(2, 2): "xx/xx"})
    with pytest.raises(BoardError, match="all nine"):
        Board.from_observations({(1, 1): "xx"})
