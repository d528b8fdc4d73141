"""examples/referee.py, which checks a store without the package."""

import runpy
import subprocess
import sys
from functools import partial

import pytest
from hypothesis import given, settings

from stayalive_solver import Position, solve, verify
from stayalive_solver.game.board import patterns_of
from tests.helpers import PATIENCE, ROOT, sql
from tests.strategies import duels

SCRIPT = ROOT / "examples" / "referee.py"
REFEREE = runpy.run_path(str(SCRIPT))
WIN = ".../.../... 221/312 1 -,- 2,2"
ONE_REPLY = "SELECT max(position) FROM claims WHERE position LIKE '% 1,1'"
DRAWN_NOTCHES = "21111/32123"
"""A draw on `travel`, which has no fortress to cut the proof short."""
DRAW = "board xoxxo,xooxx,xxoxx/ooxoo,oxxox,xoxox .../.../... 123/231 1 -,- 1,1"


@settings(max_examples=60)
@given(duels([(1, 3), (2, 2), (2, 3), (3, 3), (4, 2)], marbles=(1, 2)))
def test_its_solver_agrees_with_ours(position):
    game = REFEREE["read_game"](patterns_of(position.board), position.rules)
    plain, winner = (
        REFEREE["read_position"](game, " ".join(str(position).split()[-5:])),
        solve(position).winner,
    )
    for hero in (0, 1):
        assert REFEREE["Solver"](game, hero, True).reaches_goal(plain) == (winner == hero + 1)
        assert REFEREE["Solver"](game, hero, False).reaches_goal(plain) == (winner != 2 - hero)


def test_it_accepts_wins_draws_and_losses_without_the_package(store):
    starts = [
        Position.new("mini", marbles=(2, 3), rules=rules, seed=3) for rules in ("snake", "first-slide-2")
    ]
    outcomes = [solve(position, store=store).outcome for position in (WIN, DRAW, *starts)]
    assert set(outcomes) == {"win", "draw", "loss"}
    code = "import runpy, sys; sys.modules['stayalive_solver'] = None\n"
    code += "runpy.run_path(sys.argv.pop(1), None, '__main__')"
    done = subprocess.run(
        [sys.executable, "-c", code, SCRIPT, store], capture_output=True, text=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stdout.count(" holds;")) == (0, 4), done.stderr


@pytest.mark.parametrize(
    ("text", "change", "cause"),
    [
        (WIN, "UPDATE roots SET outcome = 'loss'", "player 2 wins is missing"),
        (WIN, "UPDATE claims SET move = 'r9c9' WHERE position LIKE '% 1,1'", "no legal move"),
        (
            WIN,
            f"DELETE FROM claims WHERE position = ({ONE_REPLY})",
            "is missing",
        ),
        (DRAW, "DELETE FROM claims WHERE player = 2", "player 2 cannot force a win is missing"),
    ],
)
def test_it_catches_a_missing_reply_and_an_altered_row(store, capsys, text, change, cause):
    solve(text, store=store)
    sql(store, change)
    assert REFEREE["check_store"](store) == 1 and cause in capsys.readouterr().out


def test_it_catches_a_false_claim_in_a_whole_strategy(store, capsys):
    """The draw's strategy for player 1 is passed off as a win, so only the leaves can show it to be false."""
    solve(Position.new(marbles=1, rules="first-slide-2", notches=DRAWN_NOTCHES), store=store)
    sql(store, "DELETE FROM claims WHERE player = 1")
    sql(store, "UPDATE claims SET player = 1, wins = 1")
    sql(store, "UPDATE roots SET outcome = 'win'")
    assert REFEREE["check_store"](store) == 1
    assert "it is not true that player 1 wins" in capsys.readouterr().out


def test_a_file_that_is_no_store_is_named(tmp_path):
    (path := tmp_path / "notes.txt").write_text("not a store, but long enough to have a header" * 5)
    done = subprocess.run([sys.executable, SCRIPT, path], capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 2 and done.stderr == f"cannot check {path}: file is not a database\n"


@pytest.mark.parametrize("rules", ["standard", "first-slide-2"])
def test_proofs_that_rest_on_fortresses_hold_and_a_false_one_does_not(tmp_path, capsys, rules):
    starts = (Position.new("random", marbles=2, rules=rules, seed=seed) for seed in range(40))
    starts = [start for start in starts if len(start.board.fortresses) >= 2][:5]
    solutions = [solve(start, store=tmp_path / "true.db") for start in starts]
    assert "draw" in {solution.outcome for solution in solutions}
    assert (
        REFEREE["check_store"](tmp_path / "true.db") == 0 and verify(tmp_path / "true.db").status == "checked"
    )

    won = next(
        at for at in map(partial(random_start, rules), range(99)) if solve(at).winner and at.board.fortresses
    )
    solve(won, store=(false := tmp_path / "false.db"))
    sql(false, "DELETE FROM claims")
    sql(false, "UPDATE roots SET outcome = 'draw'")
    assert REFEREE["check_store"](false) == 1 and verify(false).status == "failed"


def random_start(rules, seed):
    return Position.new("random", marbles=2, rules=rules, seed=seed)
