import json
import random
import threading

import pytest

from stayalive_solver import Board, Position, StoreError, analyse, best_move, census, solve
from stayalive_solver.game.setup import setting_numbered
from stayalive_solver.proof.book import SHIPPED, open_book
from tests.helpers import ROOT, run

TRAVEL = Board.named("travel")


def test_the_shipped_book_holds_every_start():
    book = open_book(next((ROOT / "src").rglob(SHIPPED[TRAVEL, 4])), TRAVEL, 4)
    others = [number for number in range(3**10) if book.get(number)[0] != "win"]
    starts = [Position.new(notches=setting_numbered(TRAVEL, number)) for number in others]
    assert [str(start).split()[1] for start in starts] == ["23313/11322", "23313/13322"]
    assert [best_move(start).outcome for start in starts] == ["draw", "draw"]


@pytest.mark.parametrize("number", random.Random(1).sample(range(3**10), 12))
def test_a_sample_of_the_book_is_proved_again(number):
    start = Position.new(
        notches=setting_numbered(TRAVEL, number), rules=("standard", "round-lock")[number % 2]
    )
    found = best_move(start, nodes=1)
    assert (found.method, found.proved, found.outcome, found.nodes) == ("book", True, "win", 0)
    assert solve(start.play(found.move)).winner == 1


def test_an_answer_from_the_book_says_so_and_solve_proves_for_itself():
    start = Position.new(seed=1)
    assert "proved: win (book)" in run("best", start).stdout
    assert "(book)" in run("play", start, stdin="hint\n").stdout
    assert analyse(start, seconds=0.01).describe() == "player 1 wins (book)"
    assert solve(start, seconds=1e-6).outcome == "unknown"
    for other in (Position.new(seed=1, marbles=3), Position.new(seed=1, players=3), start.play("r5c1")):
        assert best_move(other, nodes=1).method != "book"


def test_a_census_goes_on_from_its_book(tmp_path, monkeypatch):
    monkeypatch.setattr("stayalive_solver.runtime.progress._REPORT_SECONDS", 0)
    board, path, stop = "xoxxo,xooxx,xxoxx/ooxoo,oxxox,xoxox", tmp_path / "own.book", threading.Event()
    first = census(
        board, marbles=1, book=path, workers=1, progress=lambda now: now.done and stop.set(), stop=stop
    )
    second, plain = census(board, marbles=1, book=path), census(board, marbles=1, all_moves=True)
    assert 0 < len(first.rows) == second.resumed < 729 and plain.counts["draw"]
    assert census(board, marbles=1, book=path).rows == second.rows
    for row, every in zip(second.rows, plain.rows, strict=True):
        assert row.outcome == every.outcome and row.best in (every.winning or every.drawing)


def test_starts_in_batches_get_the_move_that_solve_gives():
    for row in census("travel", marbles=3, sample=60, seed=5).rows:
        solution = solve(Position.new(marbles=3, notches=row.notches))
        assert (row.outcome, row.best) == (solution.outcome, solution.best)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sha256": "0"}, "checksum"),
        ({"marbles": 3}, "another"),
        ({"book": 2}, "upgrade"),
        ({"starts": 7}, "damaged"),
    ],
)
def test_a_bad_book_is_refused_and_left_as_it_was(tmp_path, change, cause):
    census("mini", sample=5, book=(path := tmp_path / "own.book"))
    path.write_text(text := json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(StoreError, match=cause):
        census("mini", book=path)
    assert path.read_text() == text
