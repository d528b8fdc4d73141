"""The command, as a real process."""

import json
import os
import re
import signal
import subprocess

import pytest

from stayalive_solver import Game, Position, solve
from tests.helpers import (
    FULL_SIZE,
    HARD_START,
    PATIENCE,
    SMALL,
    errors_of,
    posix_only,
    python,
    rows_in,
    run,
    stalled_game,
    start,
    wait_until,
)


def test_solve_draws_the_board_and_gives_every_value():
    done = run("solve", FULL_SIZE)
    assert done.returncode == 0 and "\x1b" not in done.stdout
    for expected in (
        "board classic, standard rules",
        "player 1 wins in 13 plies",
        "c6- (slide column 6 down)",
        "best line: c6-",
    ):
        assert expected in done.stdout
    assert all(
        str(move) in done.stdout.partition("best line")[2] for move in Position.parse(FULL_SIZE).legal_moves()
    )


def test_solve_json():
    (line,) = run("solve", SMALL, "--json").stdout.splitlines()
    answer = json.loads(line)
    assert (
        answer.items()
        >= {"position": f"{SMALL} -,- 0,0", "board": "mini", "rules": "standard", "turn": 1}.items()
    )
    assert answer.items() >= {"outcome": "win", "winner": 1, "plies": 7, "best": "r2-"}.items()
    assert (
        answer["moves"][0] == {"move": "r2-", "outcome": "win", "winner": 1, "plies": 7}
        and len(answer["line"]) == 7
    )


def test_a_limit_is_exit_3_with_a_way_on():
    done = run("solve", FULL_SIZE, "--memory", "1M")
    assert (
        done.returncode == 3
        and "unknown: it needs more than the memory limit" in done.stdout
        and "--memory" in done.stdout
    )


def test_a_file_goes_on_past_bad_lines(tmp_path):
    (tmp_path / "many.txt").write_text(
        f"# heading\r\n{SMALL}\r\n\r\nnonsense\r\n{FULL_SIZE}\r\n", encoding="utf-16", newline=""
    )
    done = run("solve", "--file", tmp_path / "many.txt", "--json", "--memory", "4M")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, answers[0]["plies"], answers[1]["line"], answers[2]["outcome"]) == (
        2,
        7,
        4,
        "unknown",
    )
    assert run("solve", "--file", "-", "--memory", "4M", stdin=f"{SMALL}\n{FULL_SIZE}").returncode == 3


def test_standard_input_is_answered_as_it_arrives():
    with start("solve", "--file", "-", "--json") as process:
        for _ in range(2):
            print(SMALL, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["best"] == "r2-"
        process.stdin.close()
    assert process.returncode == 0


def test_new_show_and_best_fit_together(tmp_path):
    position = run(
        "new", "--board", "mini", "--players", 3, "--seed", 1, "--placed", "--rules", "round-lock"
    ).stdout.strip()
    assert position == str(Position.new("mini", players=3, seed=1, placed=True, rules="round-lock"))
    legal = json.loads(run("show", position, "--json").stdout)["legal"]
    found = json.loads(
        run("best", position, "--engine", "mcts", "--nodes", 100, "--seed", 1, "--json").stdout
    )
    assert found["move"] in legal and found.keys() >= {
        "position",
        "engine",
        "seconds",
        "proved",
        "outcome",
        "score",
        "depth",
        "nodes",
        "line",
    }
    assert (
        run("show", SMALL, "--svg", tmp_path / "a.svg", "--values", "--patterns", "--move", "r2-").returncode
        == 0
    )
    assert ">W7<" in (tmp_path / "a.svg").read_text()


def test_match_review_and_census_report(tmp_path):
    done = run(
        "match", "alphabeta", "random", "--board", "mini", "--games", 2, "--nodes", 500, "--records", tmp_path
    )
    assert "95% interval" in done.stdout and "board mini, standard rules" in done.stdout
    assert "won;" in run("review", tmp_path / "game-0001.txt").stdout
    assert (
        json.loads(run("review", tmp_path / "game-0001.txt", "--json").stdout)["moves"][0]["before"][
            "outcome"
        ]
        == "win"
    )
    done = run("census", "--board", "mini", "--sample", 5, "--out", tmp_path / "rows.csv", "--json")
    assert (
        json.loads(done.stdout)["counts"]["win"]
        == 5
        == len((tmp_path / "rows.csv").read_text().splitlines()) - 1
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve", *SMALL.split()], "in quotes"),
        (["solve", *SMALL.split(), "-,-", "0,0"], "in quotes"),
        (["solve"], "give a position"),
        (["solve", SMALL, "--seconds", "nan"], "seconds must be"),
        (["solve", SMALL, "--seconds", "soon"], "--seconds"),
        (["solve", SMALL, "--memory", "0"], "memory must be"),
        (["solve", SMALL, "--board", "deluxe"], "travel, classic, mini"),
        (["solve", SMALL, "--board", "absent.toml"], "no such file"),
        (["solve", "--file", "absent.txt"], "no such file"),
        (["solve", f"{SMALL} moves r2- r2+"], "move 2"),
        (["new", "--marbles", "20"], "each for 2 players"),
        (["show", SMALL, "--svg", "absent/a.svg"], "cannot write"),
        (["census", "--out", "absent/rows.csv"], "cannot write"),
        (["census", "--out", "same", "--store", "same"], "it is the store"),
        (["play", "--seats", "human,robot"], "unknown engine 'robot'"),
        (["census", "--players", "5"], "from 2 to 4"),
        (["census", "--players", "3", "--store", "three.db"], "only two-player proofs"),
        (["verify", "absent.db"], "no such file"),
        (["slove"], "No such command"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(tmp_path, arguments, cause):
    done = run(*arguments, cwd=tmp_path)
    (line,) = errors_of(done.stderr)
    assert (done.returncode, done.stdout) == (2, "") and cause in line


def test_help_loads_no_numba():
    code = """
import sys
from stayalive_solver.cli import _run, stayalive
for name in ([], *([name] for name in stayalive.commands)):
    assert _run([*name, "--help"]) == 0
print(sorted({"numba", "numpy", "rich"} & set(sys.modules)))
"""
    assert python(code).endswith("[]")


def test_a_missing_extra_is_named():
    code = """
import sys
sys.modules.update(dict.fromkeys("uvicorn starlette distributed pyspiel pettingzoo gymnasium".split()))
sys.stderr = sys.stdout
from stayalive_solver.cli import _run
assert _run(["serve"]) == _run(["census", "--cluster", "127.0.0.1:8786"]) == 2
for name in ("openspiel", "pettingzoo"):
    try:
        __import__("stayalive_solver.adapters." + name)
    except ImportError as error:
        print(error)
"""
    printed = python(code)
    assert all(f'pip install ".[{extra}]"' in printed for extra in ("web", "dask", "openspiel", "pettingzoo"))


@posix_only
@pytest.mark.parametrize(
    "arguments",
    [["solve", HARD_START], ["census", "--board", "classic", "--marbles", "2"]],
    ids=["solve", "census"],
)
def test_ctrl_c_is_exit_130_and_leaves_no_process(store, arguments):
    with start(*arguments, "--seconds", "inf", "--store", store, start_new_session=True) as process:
        wait_until(lambda: rows_in(store, "roots"))
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, errors_of(errors)) == (130, [])
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@pytest.mark.parametrize(
    "arguments",
    [["solve", SMALL], ["play", "--seats", "random,random"], ["--help"]],
    ids=lambda words: words[0],
)
def test_a_closed_pipe_ends_it_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with start(*arguments, stdout=writer, stdin=subprocess.DEVNULL) as process:
        os.close(writer)
        assert (errors_of(process.stderr.read()), process.wait()) == ([], 141)


@posix_only
def test_a_terminal_gets_a_progress_bar():
    solve(HARD_START, seconds=0.2)
    ours, theirs = os.openpty()
    with start(
        "solve", HARD_START, "--seconds", 1.5, "--json", stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        shown = b""
        while b"placements" not in shown:
            shown += os.read(ours, 4096)
        assert json.loads(process.stdout.read())["outcome"] == "unknown"
    os.close(ours)
    os.close(theirs)


def record_in(output):
    return Game.parse(output[output.rindex("# The record") :])


def test_play_explains_undoes_hints_saves_and_resumes(tmp_path):
    typed = "r1-\nwhat\nhint\nR3-\nundo\nr2-\nsave My game.txt\n"
    done = run("play", SMALL, "--seats", "human,human", stdin=typed, cwd=tmp_path)
    assert done.returncode == 0 and all(
        said in done.stdout for said in ("rule 4", "'what' is not a move", "try r2-")
    )
    assert record_in(done.stdout) == Game.load(tmp_path / "My game.txt") == Game(SMALL, ["r2-"])
    done = run("play", "--resume", "My game.txt", "--seats", "auto,auto", "--save", "end.txt", cwd=tmp_path)
    assert "player 1 has won" in done.stdout and len(Game.load(tmp_path / "end.txt").moves) == 7


def test_a_standoff_is_named_and_ends_a_game_of_engines(tmp_path):
    game = stalled_game()
    game.save(tmp_path / "game.txt")
    for seats, typed, said in (
        ("human,auto,auto", "end\n", "Type end to share"),
        ("auto,auto,auto", "", "stand-off"),
    ):
        done = run("play", "--resume", tmp_path / "game.txt", "--seats", seats, stdin=typed)
        assert said in done.stdout and "shared by player 1, player 2 and player 3" in done.stdout
        assert record_in(done.stdout) == game
    assert "this is none" in run("play", SMALL, stdin="end\n").stdout


def test_people_are_shown_every_players_chance():
    position = Position.new(players=3, seed=1, placed=True)
    done = run("best", position, "--nodes", 3000, "--seed", 1)
    assert re.search(r"chances: player 1 \d+%, player 2 \d+%, player 3 \d+%", done.stdout)
    assert not re.search(r"[+-]\d\.\d", done.stdout)
    found = json.loads(run("best", position, "--nodes", 3000, "--json").stdout)
    assert sum(found["chances"]) == pytest.approx(1) and -1 < found["score"] < 1


def test_engines_alone_stop_at_the_cap():
    done = run(
        "play",
        "--board",
        "xxxx,xxxx/xxxx,xxxx",
        "--marbles",
        1,
        "--seats",
        "random,mcts,random",
        "--nodes",
        9,
        "--ply-cap",
        9,
    )
    assert "cap of 9 plies" in done.stdout and len(record_in(done.stdout).moves) == 9


@posix_only
def test_ctrl_c_in_play_prints_the_record():
    with start("play", SMALL, "--seats", "human,human") as process:
        print("r2-", file=process.stdin, flush=True)
        while "player 2 to slide" not in process.stdout.readline():
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert record_in(process.stdout.read()) == Game(SMALL, ["r2-"])
    assert process.returncode == 130


@posix_only
def test_a_board_file_or_a_record_may_be_a_pipe():
    board = 'rows = ["xoxox", "xooxx", "oxoox"]\ncolumns = ["xxoox", "xoxoo", "xooxo"]'
    assert run("show", SMALL, "--board", "/dev/stdin", stdin=board).returncode == 0
    done = run("play", "--resume", "/dev/stdin", "--seats", "human,human", stdin=f"{SMALL} moves r1+")
    assert done.returncode == 0 and "player 2, your move" in done.stdout
