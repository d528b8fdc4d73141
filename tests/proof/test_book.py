import json
import random
import threading

import pytest

from stayalive_solver import (
    Board,
    Outcome,
    Position,
    StayAliveError,
    StoreError,
    analyse,
    best_move,
    census,
    solve,
    verify,
)
from stayalive_solver.game.setup import setting_number, setting_numbered
from stayalive_solver.proof.book import SHIPPED, Book
from tests.helpers import ROOT, run

OUTCOMES = ("win", "draw", "loss")
TRAVEL = Board.named("travel")


def test_the_shipped_book_holds_every_start():
    book = open_book(
        next((ROOT / "src").rglob(SHIPPED[TRAVEL, (4, 4), "standard"])), TRAVEL, (4, 4), "standard"
    )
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
    monkeypatch.setattr("stayalive_solver.runtime.control._REPORT_SECONDS", 0)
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
        ({"book": 3}, "upgrade"),
        ({"starts": 7}, "damaged"),
    ],
)
def test_a_bad_book_is_refused_and_left_as_it_was(tmp_path, change, cause):
    census("mini", sample=5, book=(path := tmp_path / "own.book"))
    path.write_text(text := json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(StoreError, match=cause):
        census("mini", book=path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    "options", [{"rules": "snake"}, {"rules": "first-slide-2"}, {"marbles": (4, 3)}, {"marbles": (3, 4)}]
)
def test_the_shipped_book_is_silent_under_house_rules(options):
    start = Position.new(seed=1, **options)
    assert best_move(start, nodes=1).method != "book" and not analyse(start, seconds=0.01).from_book


def test_the_shipped_book_is_silent_when_player_2_starts():
    assert best_move(str(Position.new(seed=1)).replace(" 1 -", " 2 -"), nodes=1).method != "book"


def test_books_of_different_rules_are_not_mixed(tmp_path):
    games = [{}, {"rules": "snake"}, {"rules": "first-slide-2"}, {"marbles": (2, 1)}, {"marbles": (1, 2)}]
    for number, game in enumerate(games):
        census("mini", sample=9, book=(path := tmp_path / f"{number}.book"), **game)
        assert census("mini", sample=9, book=path, **game).resumed == 9
        for other in games[:number] + games[number + 1 :]:
            with pytest.raises(StoreError, match="other rules"):
                census("mini", sample=9, book=path, **other)


def test_verify_proves_a_sample_of_a_book_again(tmp_path):
    game = {"marbles": 1, "rules": "first-slide-2"}
    counts = census("travel", sample=40, book=(path := tmp_path / "own.book"), **game).counts
    result = verify(path, sample=99)
    assert (result.status, result.entries, len(result.roots)) == ("checked", 40, 40) and result.leaves
    assert all(counts[name] == [root.outcome for root in result.roots].count(name) > 0 for name in OUTCOMES)
    assert verify(path, sample=5, seed=1).roots == verify(path, sample=5, seed=1).roots
    assert verify(path, seconds=1e-9).status == "unfinished"
    done = run("verify", path, "--sample", 2)
    assert done.returncode == 0 and "the book's 40 starts" in done.stdout
    with pytest.raises(StayAliveError, match="goes with a store"):
        verify(path, checkpoint=tmp_path / "checkpoint.txt")


@pytest.mark.parametrize(
    ("notches", "outcome", "cell", "cause"),
    [
        ("221/312", "loss", 1, "says loss"),
        ("221/312", "draw", 1, "says draw"),
        ("311/213", "win", 1, "is a loss for player 1"),
        ("221/312", "win", 63, "impossible"),
    ],
)
def test_verify_catches_a_false_entry_with_a_good_checksum(tmp_path, notches, outcome, cell, cause):
    start = Position.new("mini", notches=notches)
    book = open_book(path := tmp_path / "own.book", start.board, (2, 2), "standard")
    book.put(setting_number(start.notches), Outcome(outcome), cell)
    book.save(path)
    result = verify(path)
    assert result.status == "failed" and cause in result.roots[0].detail


@pytest.mark.parametrize(
    "text", ["{", "{}", '{"book": 1, "board": 7, "marbles": 2}', '{"marbles": [], "board": ""}']
)
def test_verify_names_a_damaged_book(tmp_path, text):
    (path := tmp_path / "own.book").write_text(text)
    with pytest.raises(StoreError, match="not a book, or it is damaged"):
        verify(path)


def open_book(path, *game):
    book = Book(*game)
    book.read_file(path)
    return book
