"""Batches against the plain reference, and with bad arrays."""

import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given

from stayalive_solver import (
    Batch,
    Board,
    Game,
    IllegalMoveError,
    ImpossiblePositionError,
    Position,
    StayAliveError,
)
from tests import reference
from tests.helpers import SMALL
from tests.strategies import ANY_SIZE, composed, positions, seeds


def plain_planes(position, first):
    board, (row_notches, column_notches) = position.board, position.notches
    rows, columns = range(1, board.height + 1), range(1, board.width + 1)

    def plane(value):
        return [[value(row, column) for column in columns] for row in rows]

    def under(sliders):
        return plane(lambda r, c: f"r{r}" in sliders or f"c{c}" in sliders)

    planes = [
        plane(lambda r, c: (r, c) in position.open_cells),
        plane(lambda r, c: board.rows[r - 1][c + row_notches[r - 1] - 2] == "o"),
        plane(lambda r, c: board.columns[c - 1][r + column_notches[c - 1] - 2] == "o"),
        plane(lambda r, c: (row_notches[r - 1] - 1) / 2),
        plane(lambda r, c: (column_notches[c - 1] - 1) / 2),
        *(under([name for name in position.locked if name[0] == layer]) for layer in "rc"),
        plane(lambda r, c: position.is_placing),
    ]
    for player in ((first - 1 + step) % position.players + 1 for step in range(position.players)):
        last, held = position.last[player - 1] or "", position.hand[player - 1] / (board.height * board.width)
        planes += [plane(lambda r, c, player=player: position.marbles.get((r, c)) == player)]
        planes += [np.full((board.height, board.width), value) for value in (position.turn == player, held)]
        planes += [under([last[:2]]), under([last[:2]] * last.endswith("*"))]
    return np.array(planes, np.float32)


@given(positions(placed=False, plies=3) | composed(ANY_SIZE), seeds)
def test_a_batch_plays_as_the_reference_does(start, seed):
    batch, board = Batch.of([start] * 3), start.board
    states = [reference.state_of(start)] * 3
    for ply in range(25):
        planes, actions = batch.observe(), batch.random_actions(seed + ply)
        for row, (position, state) in enumerate(zip(batch, states, strict=True)):
            assert reference.state_of(position) == state and batch.turn[row] == position.turn
            assert batch.winner[row] == (reference.winner(state) or 0)
            assert {str(board.move(at)) for at in np.flatnonzero(batch.legal[row])} == set(
                reference.legal_moves(state)
            )
            assert np.flatnonzero(batch.legal[row]).tolist() == position.legal_actions()
        assert np.array_equal(planes[-1], plain_planes(batch[-1], batch[-1].turn))
        assert np.array_equal(batch[0].to_array(), plain_planes(batch[0], 1))
        states = [
            state if reference.winner(state) else reference.play(state, str(board.move(action)))
            for state, action in zip(states, actions, strict=True)
        ]
        batch = batch.play(actions)


@pytest.mark.parametrize("placed", [False, True])
@pytest.mark.parametrize(
    ("board", "players", "marbles"), [("travel", 2, 3), ("mini", 4, 2), ("classic", 4, 9)]
)
def test_restarts_are_fresh_possible_games_in_the_finished_rows_alone(board, players, marbles, placed):
    batch, restarted = Batch.new(board, size=30, players=players, marbles=marbles, placed=placed, seed=1), []
    for ply in range(130):
        batch = batch.play(batch.random_actions(ply))
        fresh = batch.restart(seed=1)
        assert fresh[batch.winner == 0] == batch[batch.winner == 0] and fresh == batch.restart(seed=1)
        restarted, batch = [*restarted, *fresh[batch.winner != 0]], fresh
    assert len(set(restarted)) > 5
    for position in restarted:
        assert Position.parse(str(position)) == position and (position.turn, position.is_placing) == (
            1,
            not placed,
        )
        held = Counter(position.marbles.values()) + Counter(dict(enumerate(position.hand, 1)))
        assert held == dict.fromkeys(range(1, players + 1), marbles)


def test_every_setting_with_room_is_as_likely():
    counts = Counter(position.notches for position in Batch.new("mini", size=728 * 60, seed=1))
    assert len(counts) == 728 and 25 < min(counts.values()) < max(counts.values()) < 100


def test_rows_masks_slices_and_pickles():
    batch = Batch.new(size=6, seed=1, placed=True)
    listed = list(batch)
    assert batch[-1] == batch[np.int8(5)] == listed[5] and len(batch[:0].observe()) == len(batch[[]]) == 0
    assert list(batch[1::2]) == list(batch[[1, 3, 5]]) == list(batch[np.arange(6) % 2 == 1]) == listed[1::2]
    assert pickle.loads(pickle.dumps(batch)) == Batch.of(map(str, listed)) == batch != batch[::-1]
    with pytest.raises(ValueError, match="read-only"):
        batch.legal[0] = True
    with pytest.raises(AttributeError):
        batch.turn = 1


def test_action_numbers_work_wherever_moves_do():
    position = Position.parse(SMALL)
    action = position.board.action("r2-")
    assert position.play(action) == position.play(np.int16(action)) == position.play("r2-")
    assert Game(position, [action]) == Game(position).play(action) == Game(position, "r2-")
    for bad in (-1, 21, True):
        with pytest.raises(IllegalMoveError, match="from 0 to 20"):
            position.play(bad)


PAIR = Batch.of([SMALL, SMALL])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: PAIR.play([2]), r"shape \(2,\), not \(1,\)"),
        (lambda: PAIR.play([2, 2.5]), "row 1 holds 2.5"),
        (lambda: PAIR.play([2, "r2-"]), "row 1 holds 'r2-'"),
        (lambda: PAIR.play([2, None]), "row 1 holds None"),
        (lambda: PAIR.play([2, [2, 2]]), "row 1"),
        (lambda: PAIR.play([2, 99]), "row 1: .* from 0 to 20"),
        (lambda: PAIR.play(np.array([2, 2**64 - 1], np.uint64)), "row 1: .* from 0 to 20"),
        (lambda: PAIR.play([2, 3]), r"row 1: r2\+ is illegal.*rule 4"),
        (lambda: PAIR.play([12, 2]), "row 0: r1c1 is illegal"),
        (lambda: PAIR[2], "from -2 to 1"),
        (lambda: PAIR[[0, 5]], "row 1 of the index"),
        (lambda: PAIR[[True]], "shape"),
        (lambda: Batch.of([SMALL, Position.new(seed=1)]), "row 1 has a 5×5 board"),
        (lambda: Batch.of([SMALL, f"rules round-lock {SMALL}"]), "row 1 has .* round-lock"),
        (lambda: Batch.of([SMALL, 7]), "row 1: expected a Position"),
        (lambda: Batch.of([]), "at least one"),
        (lambda: Batch.new(size=10**13), "more than half of this machine's memory"),
        (lambda: Batch.new(size=-1), "size"),
    ],
)
def test_bad_arrays_are_named(call, cause):
    with pytest.raises(StayAliveError, match=cause):
        call()


def test_a_restart_that_cannot_fit_says_so():
    board = Board.named("mini")
    with pytest.raises(ImpossiblePositionError, match="at most"):
        Batch.of(
            [Position.parse("..1/.../... 132/211 1", board=Board(board.rows, board.columns, marbles=9))]
        ).restart()
