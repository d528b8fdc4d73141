"""Ordinary input, in the surroundings that people have."""

import json
import os
import subprocess
from pathlib import PureWindowsPath
from xml.etree import ElementTree

import numpy as np
import pytest

import stayalive_solver as library
from stayalive_solver import Board, Game, Move, NotationError, Position, StayAliveError
from tests.helpers import COMMAND, SMALL, errors_of, posix_only, run


def test_numpy_numbers_work_wherever_numbers_do():
    def calls(whole, real):
        options = {"marbles": whole(1), "seed": whole(3), "memory": real(2**28), "workers": whole(1)}
        played = library.match(
            ["mcts", "random"], games=whole(2), nodes=whole(9), ply_cap=whole(9), **options
        )
        counted = library.census("mini", sample=whole(2), seconds=real(60), **options)
        position = Position.new(
            Board.random(rows=whole(3), seed=whole(1)), players=whole(3), seed=whole(1), marbles=whole(1)
        )
        found = library.best_move(position, nodes=whole(9), seed=whole(1))
        sitting = library.Sitting(SMALL, np.array(["random", "random"]), seed=whole(1), nodes=whole(1))
        move = Move(slider="r1", step=whole(1))
        return played, counted.to_jsonl().count("win"), found, sitting.suggest(), json.dumps(move.step)

    assert calls(np.int64, np.float32) == calls(int, float)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: library.solve(SMALL, progress=True), "progress"),
        (lambda: library.census("mini", stop=True), "stop"),
        (lambda: library.review(SMALL, solver="mine"), "solver"),
        (lambda: library.analyse(SMALL, solver=1), "solver"),
        (lambda: library.render_svg(SMALL, values=3), "values"),
        (lambda: library.render_svg(SMALL, caption=3), "caption"),
        (lambda: library.Sitting(SMALL, None), "seats"),
        (lambda: Game(SMALL, 3), "moves"),
    ],
)
def test_a_wrong_argument_is_named(call, name):
    with pytest.raises(StayAliveError, match=f"^{name} must be"):
        call()


def test_a_games_moves_may_be_text():
    assert Game(SMALL, "r2- r1+") == Game(SMALL, ["r2-", "r1+"])


@pytest.mark.parametrize(
    ("text", "slip"),
    [
        (f"{SMALL} r2- r1+", "the word 'moves'"),
        (f"{SMALL} -,- r2-", "the word 'moves'"),
        (f"{SMALL} 1. r2- r1+", "the word 'moves'"),
        (f"{Game(SMALL, ['r2-'])}\n{Game(SMALL)}", "more than one"),
        (f"{Game(SMALL)}\n{Game(SMALL)}", "more than one"),
        (f"{SMALL}\n{SMALL}", "more than one"),
    ],
)
def test_a_slip_is_named(text, slip):
    with pytest.raises(NotationError, match=slip):
        Game.parse(text)


def test_a_picture_is_utf_8_on_any_terminal(tmp_path):
    mini = Board.named("mini")
    Board(mini.rows, mini.columns, name="Café").save(tmp_path / "set.toml")
    command = [*COMMAND, "show", SMALL, "--board", tmp_path / "set.toml", "--svg", "-"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Café" in ElementTree.fromstring(printed)[0].text


def test_a_line_with_a_nul_is_one_bad_line():
    done = run("solve", "--file", "-", "--json", stdin=f"{SMALL}\nab\0c\n{SMALL}\n")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [answer.get("plies") or answer["line"] for answer in answers] == [7, 2, 7]


@posix_only
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ('"$@" solve --file - <&-', "standard input"),
        (f'STAYALIVE_INSTRUCTIONS=z80 "$@" solve "{SMALL}"', "STAYALIVE_INSTRUCTIONS"),
        (f'ln -s loop loop && "$@" solve "{SMALL}" --store loop', "loop"),
        (f'ln -s loop loop && "$@" show "{SMALL}" --svg loop', "loop"),
    ],
)
def test_odd_surroundings_get_one_line(tmp_path, script, cause):
    done = subprocess.run(["sh", "-c", script, "-", *COMMAND], cwd=tmp_path, capture_output=True, text=True)
    (line,) = errors_of(done.stderr)
    assert done.returncode == 2 and cause in line


def test_a_windows_network_path_has_no_host_in_its_uri():
    from stayalive_solver.notation.files import uri_of

    assert uri_of(PureWindowsPath(r"\\server\share\my proofs.db")) == "file:////server/share/my%20proofs.db"
    assert uri_of(PureWindowsPath(r"C:\proofs.db")) == "file:///C:/proofs.db"
