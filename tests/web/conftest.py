import re
import signal

import pytest

from stayalive_solver import Board, analyse
from tests.helpers import HARD_START, SMALL, start

pytest.importorskip("uvicorn")

NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real server on loopback, whose own board has a name that would run if it were taken for markup."""
    for position in (SMALL, HARD_START):
        analyse(position, seconds=0.2)  # compiles, so that the page is not kept waiting
    path, board = tmp_path_factory.mktemp("web") / "set.toml", Board.random(rows=4, columns=4, seed=1)
    Board(board.rows, board.columns, name=NAME, marbles=2).save(path)
    with start("serve", "--port", 0, "--no-open", "--board", path, stderr=None) as process:
        process.url = re.search(r"http://\S+", process.stdout.readline())[0]
        yield process
        process.send_signal(signal.SIGTERM)
