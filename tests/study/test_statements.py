"""What the product says is true, and says what matters."""

import threading
import time

import pytest
from hypothesis import given

from stayalive_solver import (
    Board,
    Game,
    Position,
    Sitting,
    best_move,
    explain,
    match,
    render_text,
    review,
    solve,
)
from tests.helpers import HARD_START, SMALL, run
from tests.strategies import duels, seeds

WON = "2..../...../...../....2/.1.1. 13332/23233 1"


@pytest.mark.parametrize("seed", range(1, 5))
def test_the_row_of_a_proved_move_is_certain(seed):
    found = best_move(WON, engine="mcts", nodes=400, seed=seed)
    assert (found.outcome, found.moves[0].move, found.moves[0].chances) == ("win", found.move, (1, 0))


def test_a_drop_after_the_last_placement_is_no_standoff():
    moves = "r1c2 r4c1 r5c3 r3c5 r1c1 r2c3 r3c3 r1c4 r4+ r2- c5- r4- r2+ c4+ r1+ c5+ c4-"
    game = Game(Position.new(notches="23313/11322"), moves)
    assert game.positions[-2].drops(game.moves[-1]) and not Sitting(game, ["human"] * 2).is_standoff


@pytest.mark.parametrize(("seats", "stopped_in"), [(2, 4), (2, 2), (3, 5), (3, 6)])
def test_a_stopped_match_scores_only_starts_played_from_every_seat(seats, stopped_in):
    stop, begun = threading.Event(), []

    def first_move(position):
        begun.extend([position] * (not position.marbles))
        if len(begun) == stopped_in:
            stop.set()
            time.sleep(0.3)  # The match passes the stop on to its games within 0.05 s.
        return position.legal_moves()[0]

    result = match([first_move] * seats, board="mini", marbles=1, games=12, workers=1, stop=stop)
    assert len(result.games) == (stopped_in - 1) // seats * seats
    assert len({score.share for score in result.scores}) == 1


def test_repeated_games_do_not_narrow_the_interval(tmp_path):
    once, often = (match(["auto", "auto"], starts=[SMALL] * copies, nodes=10**5) for copies in (1, 20))
    assert (often.distinct, often.scores[0].interval) == (1, once.scores[0].interval)
    (tmp_path / "starts.txt").write_text(f"{SMALL}\n" * 3)
    assert (
        "only 1 distinct start"
        in run("match", "auto", "auto", "--nodes", 10**5, "--starts", tmp_path / "starts.txt").stdout
    )


@pytest.mark.parametrize("command", ["solve", "best", "show", "play"])
def test_a_last_move_in_the_wrong_place_gets_a_note(command):
    assert "nothing is locked" in run(command, f"{SMALL} r2,-").stdout
    assert "nothing is locked" not in run(command, f"{SMALL} -,r2").stdout


def test_a_name_with_an_unusual_space_is_shown_as_typed():
    mini = Board.named("mini")
    for name in ("my\u00a0set", "my\u3000set", "\U0001f469\u200d\U0001f467"):
        assert f"board {name}," in render_text(Position.new(Board(mini.rows, mini.columns, name=name)))


def test_a_store_that_saves_nothing_says_so(store):
    done = run("solve", Position.new(players=3, seed=1), "--store", store)
    assert done.returncode == 0 and "nothing is saved" in done.stderr


def test_progress_counts_the_replies_that_are_refuted():
    stop, seen = threading.Event(), []

    def watch(progress):
        seen.append(progress)
        if progress.total and progress.done:
            stop.set()

    solve(HARD_START.replace("5,5", "4,4"), progress=watch, stop=stop)
    assert 0 < seen[-1].done <= seen[-1].total == len(Position.parse(HARD_START).legal_moves()) - 1


@given(duels([(2, 3), (3, 3)]) | duels([(3, 3)], marbles=(1, 2), placed=False, plies=1), seeds)
def test_a_mistake_is_told_apart_from_the_better_move(position, seed):
    solution = solve(position, all_moves=True)
    mistakes = [value.move for value in solution.moves if value.outcome != solution.outcome]
    if mistakes:
        found = explain(position, mistakes[seed % len(mistakes)], seconds=60)
        assert f"After {found.better}, " in found.describe()
        assert solve(position.play(found.better)).winner == solution.winner
        if found.answer:
            reached = position.play(found.better).play(found.punished_by).play(found.answer)
            assert solve(reached).winner in (solution.winner, position.turn)
        if found.punished_by:
            assert position.play(found.move).turn != position.turn
            for row, column in position.play(found.move).drops(found.punished_by):
                assert f"r{row}c{column}" in found.describe().partition("punishes")[2]


def test_explanations_say_who_loses_what():
    assert (
        explain(".1./.../.2. 111/112 1", "c2+").describe().startswith("Loses at once: it drops its own r1c2")
    )
    position = Position.new(players=3, seed=1, placed=True)
    for move in position.legal_moves():
        for (row, column), owner in position.drops(move).items():
            words = explain(position, move, seconds=0.01).describe()
            assert ("its own" if owner == 1 else f"player {owner}'s") in words and f"r{row}c{column}" in words


def test_the_leaflets_tip_is_named():
    position = Position.parse("11.../...../...../...../22... 11111/11111 1 -,- 2,2")
    assert "3 own marbles over row 1: the leaflet warns" in explain(position, "r1c3", seconds=0.01).describe()


def test_a_stalling_winner_gets_one_comment():
    game = Game(Position.new(seed=1, placed=True))
    winner = solve(game.end).winner
    while len(game.moves) < 24:
        values = [value for value in solve(game.end).moves if value.winner == winner]
        game = game.play(max(values, key=lambda value: value.plies).move)
    moves = review(game).moves
    assert sum(move.circling_since is not None for move in moves) > 3
    assert (
        sum("circles" in move.describe() for move in moves) == [move.mark for move in moves].count("?!") == 1
    )
