import csv
import io
import itertools
import json
import pickle
import threading
from collections import Counter

import pytest

from stayalive_solver import Board, Position, StayAliveError, census, solve
from tests.helpers import run


def every_placed_position(board, hands, rules):
    for notches in itertools.product((1, 2, 3), repeat=board.height + board.width):
        layers = notches[: board.height], notches[board.height :]
        empty = Position.build(board=board, notches=layers, marbles={}, players=2)
        closed = (
            set(itertools.product(range(1, board.height + 1), range(1, board.width + 1))) - empty.open_cells
        )
        for firsts in itertools.combinations(closed, hands[0]):
            for seconds in itertools.combinations(closed - set(firsts), hands[1]):
                marbles, turn = dict.fromkeys(firsts, 1) | dict.fromkeys(seconds, 2), 1 + ("slide" in rules)
                yield Position.build(board=board, notches=layers, marbles=marbles, turn=turn, rules=rules)


@pytest.mark.parametrize(
    ("board", "hands", "rules"),
    [
        (Board.random(rows=2, columns=2, seed=3), (1, 1), "standard"),
        (Board.random(rows=2, columns=3, seed=4), (1, 1), "first-slide-2"),
        (Board(("ooox", "xoxo"), ("ooox", "oxox")), (2, 1), "standard"),  # r1c1 is always open
        (Board(("xoxo", "oxoo"), ("ooox", "ooox")), (1, 2), "standard"),  # no setting closes all of row 1
    ],
)
def test_a_full_count_is_that_of_solving_each_position(board, hands, rules):
    solutions = [solve(position, threads=1) for position in every_placed_position(board, hands, rules)]
    names = {1: "win", None: "draw", 2: "loss"}
    result = census(board, marbles=hands, rules=rules, placed=True)
    assert result.is_exact and result.positions == len(solutions) > 0
    assert {(row.outcome, row.plies): row.positions for row in result.rows} == Counter(
        (names[each.winner], each.plies) for each in solutions
    )
    assert result.longest.plies == max(each.plies or 0 for each in solutions)
    for row in result.rows:
        assert (names[(example := solve(row.example)).winner], example.plies) == (row.outcome, row.plies)
    assert result == census(board, marbles=hands, rules=rules, placed=True, workers=1, memory="1M")


def test_a_sample_draws_every_position_equally():
    """Settings with more room have more positions, so drawing the setting first would be biased."""
    options = {"board": "mini", "marbles": (2, 3), "placed": True}
    exact, sampled = census(**options), census(sample=1500, **options)
    assert not sampled.is_exact and sum(sampled.counts.values()) == 1500
    assert all(low <= exact.shares[name][0] <= high for name, (_, low, high) in sampled.shares.items())
    assert census(sample=20, **options) == census(sample=20, workers=1, **options)


def test_many_marbles_or_players_are_sampled_and_a_limit_is_counted():
    result = census("mini", players=3, marbles=1, placed=True, sample=30)
    assert list(result.counts) == ["win", "open", "loss", "unknown"] and sum(result.counts.values()) == 30
    assert census("classic", marbles=12, placed=True, sample=2, seconds=0.01).counts["unknown"] == 2


def test_a_count_that_is_cut_short_is_not_called_exact():
    stop = threading.Event()
    stop.set()
    assert not census(marbles=2, placed=True, stop=stop).is_exact
    assert not census(marbles=2, placed=True, seconds=1e-9).is_exact


def test_the_result_as_text_and_data(tmp_path):
    result = census("mini", marbles=(2, 1), placed=True)
    assert pickle.loads(pickle.dumps(result)) == result
    rows = list(csv.DictReader(io.StringIO(result.to_csv())))
    assert sum(int(row["positions"]) for row in rows) == result.positions == 48_390
    options = "census", "--board", "mini", "--marbles", "2,1", "--placed"
    assert str(result.longest.example) in run(*options, "--out", tmp_path / "rows.jsonl").stdout
    assert (tmp_path / "rows.jsonl").read_text() == result.to_jsonl()
    assert json.loads(run(*options, "--json").stdout) | {"seconds": 0} == result.to_dict() | {"seconds": 0}
    with pytest.raises(StayAliveError, match="no store"):
        census("mini", placed=True, store=tmp_path / "proofs.db")
