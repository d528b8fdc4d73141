"""Matches, reviews, analyses and sittings."""

import pytest

from stayalive_solver import (
    Board,
    Game,
    IllegalMoveError,
    Position,
    Sitting,
    StayAliveError,
    analyse,
    match,
    review,
    solve,
)
from tests.helpers import FULL_SIZE, HARD_START, SMALL

SOLID = Board(("xxxxx",) * 3, ("xxxxx",) * 3, marbles=1)


def first_move(position):
    return position.legal_moves()[0]


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_each_start_is_played_from_every_seat(seats):
    result = match(["mcts", *["random"] * (seats - 1)], games=2 * seats - 1, nodes=200, seed=1)
    seen = {
        (game.start, seating.index(0)) for game, seating in zip(result.games, result.seatings, strict=True)
    }
    assert len(seen) == 2 * seats and len({start for start, _ in seen}) == 2
    assert sum(score.points for score in result.scores) == pytest.approx(2 * seats)


def test_a_stronger_engine_wins_whatever_the_workers():
    one, two = (
        match(["random", "alphabeta"], games=20, nodes=3000, seed=1, workers=workers) for workers in (1, 2)
    )
    assert one == two
    low, high = one.scores[1].interval
    assert 0.5 < low <= one.scores[1].share <= high


def test_endless_games_are_shared_at_the_cap_and_saved(tmp_path):
    for _ in range(2):
        result = match(
            [first_move, "random", "random"], board=SOLID, games=3, ply_cap=12, records=tmp_path / "games"
        )
    assert [(score.engine, score.wins, score.shared) for score in result.scores] == [
        ("first_move", 0, 3),
        ("random (2)", 0, 3),
        ("random (3)", 0, 3),
    ]
    saved = [Game.load(path) for path in (tmp_path / "games").iterdir()]
    assert len(saved) == 6 and set(saved) == set(result.games) and {len(game.moves) for game in saved} == {12}


def test_a_callable_that_breaks_the_rules_is_named():
    with pytest.raises(IllegalMoveError, match=r"lambda.*rule 3"):
        match([lambda position: "r1+", "random"])
    with pytest.raises(StayAliveError, match="2 to 4 engines"):
        match(["auto"])


def test_review_marks_what_was_thrown_away():
    blunder = Game(SMALL, ["r1+"])
    result = review(Game(SMALL, ["r1+", *solve(blunder.end).line]), seconds=30)
    first = result.moves[0]
    assert (first.before.describe(), first.after.describe(), str(first.better)) == (
        "win in 7",
        "loss in 6",
        "r2-",
    )
    assert [item.is_mistake for item in result.moves] == [True] + [False] * 5
    assert result.describe() == "move 1, r1+ by player 1, decided the game"


def test_a_slower_win_is_no_mistake():
    result = review(Game(SMALL, ["r3-"]), seconds=30)
    assert (result.moves[0].describe(), result.deciding) == ("r2- wins sooner", None)


def test_review_judges_placing_exactly_where_it_can():
    start = Position.new("travel", marbles=2, seed=1)
    worst = solve(start, all_moves=True).moves[-1]
    (item,) = review(Game(start, [worst.move]), seconds=30).moves
    assert (item.before.outcome, item.after.outcome, item.is_mistake) == ("win", "loss", True)


def test_what_is_not_proved_is_labelled():
    result = review(Game(HARD_START, ["r6c7"]), seconds=0.05)
    assert not result.moves[0].proved and result.moves[0].before.describe().startswith("about")
    assert "estimate" in result.describe()


def test_an_analysis_covers_every_move_once():
    exact, guessed = analyse(FULL_SIZE, seconds=60), analyse(HARD_START, seconds=0.1)
    assert (exact.solution.moves, exact.estimates, exact.score) == (solve(FULL_SIZE).moves, (), 1)
    assert sorted(str(value.move) for value in guessed.values) == sorted(
        map(str, Position.parse(HARD_START).legal_moves())
    )
    assert guessed.describe().startswith("not proved") and not guessed.solution.moves


def test_undo_takes_back_the_engines_reply_too():
    sitting = Sitting(SMALL, ["human", "random"], seed=0)
    sitting.play("r2-")
    sitting.play(sitting.suggest().move)
    sitting.undo()
    assert sitting.game == Game(SMALL) and sitting.waits_for_person
    with pytest.raises(IllegalMoveError, match="no move of yours"):
        sitting.undo()
