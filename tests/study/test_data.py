"""Results go straight into JSON and pandas."""

import json

import numpy as np
import pandas
import pytest

import stayalive_solver as library
from stayalive_solver import Batch, Game, Labels, Position, StayAliveError, solve, solve_batch
from tests.helpers import SMALL, run


def timeless(document):
    return document | {"seconds": 0}


def test_to_dict_is_what_json_prints(tmp_path, store):
    Game(SMALL, "r1+").save(record := tmp_path / "game.txt")
    solve(SMALL, store=store)
    for result, arguments in (
        (solve(SMALL), ["solve", SMALL]),
        (
            library.best_move(SMALL, engine="mcts", nodes=9, seed=1),
            ["best", SMALL, "--engine", "mcts", "--nodes", 9, "--seed", 1],
        ),
        (Position.parse(SMALL), ["show", SMALL]),
        (library.review(Game(SMALL, "r1+")), ["review", record]),
        (library.match(["random"] * 2, games=2), ["match", "random", "random", "--games", 2]),
        (library.census("mini", sample=3), ["census", "--board", "mini", "--sample", 3]),
        (library.verify(store), ["verify", store]),
    ):
        assert timeless(result.to_dict()) == timeless(json.loads(run(*arguments, "--json").stdout))


def test_every_other_result_is_plain_data():
    review, grade = library.review(Game(SMALL, "r1+")), library.grade(lambda at: at.legal_moves()[0], [SMALL])
    explanation = library.explain(".1./.../.2. 211/112 1", "r3+")
    for result in (
        *(library.analyse(SMALL), solve(SMALL).moves[0], review.moves[0], review.moves[0].before),
        *(grade, grade.worst[0], library.grade(print, [Position.parse(".1./.../... 132/211 1")])),
        *(explanation, explanation.threatens[0], library.census("mini", sample=1, all_moves=True).rows[0]),
    ):
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict() != {}


def test_a_frame_has_a_row_for_each_position():
    batch = Batch.new("mini", size=6, seed=1, placed=True)
    solved = pandas.DataFrame([solve(position).to_dict() for position in batch])
    labelled = pandas.DataFrame(solve_batch(batch).to_dict())
    columns = ["position", "turn", "outcome", "winner", "plies", "best"]
    assert len(labelled) == 6 and labelled[columns].equals(solved[columns])


@pytest.mark.parametrize("size", [0, 5])
def test_labels_load_as_they_were_saved(tmp_path, size):
    labels = solve_batch(Batch.new("mini", size=size, players=3, marbles=1, seed=1, placed=True))
    labels.save(tmp_path / "labels.npz")
    loaded = Labels.load(tmp_path / "labels.npz")
    assert (len(loaded), loaded.batch, loaded.to_dict()) == (size, labels.batch, labels.to_dict())
    assert np.array_equal(loaded.action_plies, labels.action_plies)
    whole = (tmp_path / "labels.npz").read_bytes()
    np.savez(tmp_path / "other.npz", x=np.arange(3))
    for content in (whole[:-40], b"", b"position,outcome", (tmp_path / "other.npz").read_bytes()):
        (tmp_path / "bad.npz").write_bytes(content)
        with pytest.raises(StayAliveError, match="not a file of labels"):
            Labels.load(tmp_path / "bad.npz")


def test_labels_without_plies_have_the_same_outcomes():
    batch = Batch.of(
        [Position.new(marbles=marbles, seed=seed, placed=True) for marbles in (2, 4) for seed in range(4)]
    )
    full, quick = solve_batch(batch), solve_batch(batch, plies=False, memory="512M")
    for name in ("outcome", "winner", "proved", "action_outcome", "action_winner", "action_proved"):
        assert np.array_equal(getattr(full, name), getattr(quick, name))
    assert (quick.plies == -1).all() and (quick.action_plies == -1).all()
    assert np.array_equal(quick.action_outcome[np.arange(8), quick.best], quick.outcome)


def test_chosen_games_are_dealt_afresh():
    batch = Batch.new(size=4, seed=1)
    batch = batch.play(batch.random_actions(1))
    restarted = batch.restart(2, where=[True, False, False, True])
    assert [len(position.marbles) for position in restarted] == [0, 1, 1, 0] and restarted[1:3] == batch[1:3]
    for mask, cause in (([True], "shape"), ([0, 1, 2, 3], "unlike row 2")):
        with pytest.raises(StayAliveError, match=cause):
            batch.restart(where=mask)


def test_a_census_writes_to_a_path(tmp_path):
    result = library.census("mini", sample=2)
    assert result.to_csv(tmp_path / "c.csv") == (tmp_path / "c.csv").read_text() == result.to_csv()
    assert result.to_jsonl(str(tmp_path / "c.txt")) == (tmp_path / "c.txt").read_text()
