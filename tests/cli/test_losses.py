"""Nothing that a user has, or has waited for, is lost."""

import json
import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from stayalive_solver import Board, Game, StayAliveError, solve, verify
from tests.helpers import PATIENCE, SMALL, errors_of, posix_only, rows_in, run, start, wait_until


@posix_only
@pytest.mark.parametrize("name", ["set.toml", "link", "twin", "./sub/../set.toml"])
def test_no_output_replaces_the_board_file(tmp_path, name):
    board = tmp_path / "set.toml"
    Board.named("mini").save(board)
    (tmp_path / "sub").mkdir()
    (tmp_path / "link").symlink_to(board)
    os.link(board, tmp_path / "twin")
    for arguments in (["census", "--out"], ["show", SMALL, "--svg"], ["play", "--save"]):
        done = run(*arguments, name, "--board", "set.toml", cwd=tmp_path)
        is_for_a_set = arguments[0] == "play" and name.endswith(".toml")
        assert done.returncode == 2
        assert ("keeps the looks at a real toy" if is_for_a_set else "it is the board file") in done.stderr
    assert Board.load(board) == Board.named("mini")


def test_the_prompt_saves_over_a_resumed_record_and_nothing_else_that_is_read(tmp_path, store):
    solve(SMALL, store=store)
    Board.named("mini").save(tmp_path / "set.toml")
    Game(SMALL).save(tmp_path / "game.txt")
    typed = "r2-\nsave proofs.db\nsave set.toml\nsave game.txt\nsave ~/home.txt\n"
    arguments = [
        "play",
        "--resume",
        "game.txt",
        "--seats",
        "human,human",
        "--store",
        "proofs.db",
        "--board",
        "set.toml",
    ]
    home = dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path))
    cache = {"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")}
    done = run(*arguments, stdin=typed, cwd=tmp_path, env=os.environ | home | cache)
    assert "it is the store" in done.stdout and "it is the board file" in done.stdout
    assert Game.load(tmp_path / "game.txt") == Game.load(tmp_path / "home.txt") == Game(SMALL, ["r2-"])
    with pytest.raises(StayAliveError, match="it is a store"):
        Game(SMALL).save(store)
    assert verify(store).status == "checked"


def test_another_programs_log_is_not_replayed(tmp_path):
    with closing(sqlite3.connect(tmp_path / "live.db", isolation_level=None)) as other:
        other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE recipes (name TEXT)")
        files = {
            tmp_path / f"left.db{end}": (tmp_path / f"live.db{end}").read_bytes() for end in ("", "-wal")
        }
    for path, content in files.items():
        path.write_bytes(content)
    for call in (lambda path: verify(path), lambda path: solve(SMALL, store=path)):
        with pytest.raises(StayAliveError, match="another program"):
            call(tmp_path / "left.db")
    assert {path: path.read_bytes() for path in tmp_path.glob("left*")} == files


@posix_only
def test_ctrl_c_writes_the_rows_of_a_census(tmp_path, store):
    with start(
        "census", "--marbles", 1, "--out", tmp_path / "rows.csv", "--store", store, "--json"
    ) as process:
        wait_until(lambda: rows_in(store, "roots") > 5)
        process.send_signal(signal.SIGINT)
        printed, errors = process.communicate(timeout=PATIENCE)
    document = json.loads(printed)
    assert (process.returncode, errors_of(errors), document["partial"]) == (130, [], True)
    assert 5 < document["counts"]["win"] == len((tmp_path / "rows.csv").read_text().splitlines()) - 1


@posix_only
def test_ctrl_c_reports_the_games_of_a_match(tmp_path):
    with start("match", "random", "random", "--games", 10**7, "--records", tmp_path) as process:
        wait_until(lambda: len(list(tmp_path.glob("game-*"))) > 3)
        process.send_signal(signal.SIGINT)
        printed, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == 130 and "partial" in printed
    assert f"{len(list(tmp_path.glob('game-*'))) // 2 * 2:,} games" in printed
