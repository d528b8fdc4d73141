"""Batches whose games differ in their sets, or hide them, against single positions and blind games."""

import pickle

import numpy as np
import pytest

from stayalive_solver import (
    Batch,
    BlindGame,
    Board,
    Labels,
    Position,
    StayAliveError,
    grade,
    match,
    solve,
    solve_batch,
)
from stayalive_solver.game.board import toy_strips
from stayalive_solver.game.referee import shown_by


@pytest.mark.parametrize(
    ("board", "players"), [("random", 2), ("random-7x7", 4), (Board.random(rows=8, columns=6, seed=1), 3)]
)
def test_each_row_goes_as_its_own_game_does(board, players):
    opened, hidden = (
        Batch.new(board, size=6, players=players, seed=1, hidden=each) for each in (False, True)
    )
    real = list(opened)
    seen = list(map(BlindGame.of, real))
    for ply in range(60):
        assert list(opened) == real and np.array_equal(opened.legal, hidden.legal)
        assert np.array_equal(opened.observe(), [each.to_array(first=each.turn) for each in real])
        assert np.array_equal(hidden.observe(), [each.to_array(first=each.turn) for each in seen])
        actions = hidden.random_actions(ply)
        opened, hidden = opened.play(actions), hidden.play(actions)
        for row in (row for row, position in enumerate(real) if not position.is_over):
            move = real[row].board.move(actions[row])
            real[row] = real[row].play(move)
            seen[row] = shown_by(seen[row], move, real[row])
    assert all(
        np.array_equal(row.to_array(), game.to_array()) for row, game in zip(hidden, seen, strict=True)
    )
    assert pickle.loads(pickle.dumps(hidden)) == hidden != opened and hidden[1:3].is_hidden


def test_random_deals_a_toy_like_set_for_each_row_and_each_restart():
    batch = Batch.new("random", size=200, players=4, marbles=6, seed=1)
    again = batch.restart(2, where=np.arange(200) < 100)
    boards = [position.board for position in (*batch, *again[:100])]
    assert len(set(boards)) == 300 and again[100:] == batch[100:] and batch.actions == 45
    assert {strip for board in boards for strip in board.rows + board.columns} == set(toy_strips(5))
    assert (again.legal.sum(axis=1) >= 24).all() and batch[:1].board == boards[0]
    with pytest.raises(StayAliveError, match="different sets"):
        _ = batch.board


def test_a_hidden_batch_gives_no_set_away():
    batch = Batch.new("random", size=2, hidden=True, placed=True, marbles=1, seed=1)
    for leak in (lambda: batch[:1].board, lambda: solve_batch(batch), lambda: solve(batch[0])):
        with pytest.raises(StayAliveError):
            leak()
    assert batch[0].looks.unknown > 0.5


def test_several_sets_are_labelled_graded_and_matched(tmp_path):
    starts = [Position.new("random", seed=seed % 4, marbles=2, placed=True) for seed in range(6)]
    labels = solve_batch(starts)
    assert labels.plies.tolist() == [solve(start).plies or -1 for start in starts]
    labels.save(tmp_path / "labels.npz")
    assert Labels.load(tmp_path / "labels.npz").batch == Batch.of(starts) and list(labels.batch) == starts
    assert grade(lambda position: solve(position).best, starts).error_rate == 0
    assert [game.start for game in match(["random"] * 2, starts=starts).games[::2]] == starts


@pytest.mark.parametrize(
    ("players", "marbles", "seeds"), [(4, 4, [1989]), (4, 5, range(150)), (2, 12, range(20))]
)
def test_every_seed_deals_a_playable_game(players, marbles, seeds):
    for seed in seeds:
        start = Position.new("random", players=players, marbles=marbles, seed=seed)
        assert len(start.legal_moves()) >= players * marbles and "xxx" not in str(start.board)


def test_a_seed_and_its_negative_differ():
    for deal in (
        lambda seed: Position.new(seed=seed),
        lambda seed: Board.random(seed=seed),
        lambda seed: Batch.new(seed=seed)[0],
        lambda seed: match(["random"] * 2, games=2, seed=seed).games,
    ):
        assert deal(3) != deal(-3) == deal(-3)
