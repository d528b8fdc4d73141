import pytest

from stayalive_solver import Board, analyse
from tests.helpers import HARD_START, SMALL, serving

pytest.importorskip("uvicorn")

NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real server on loopback, whose own board has a name that would run if it were taken for markup."""
    for position in (SMALL, HARD_START):
        analyse(position, seconds=0.2)  # compiles, so that the page is not kept waiting
    path, board = tmp_path_factory.mktemp("web") / "set.toml", Board.random(rows=4, columns=4, seed=1)
    Board(board.rows, board.columns, name=NAME, marbles=2).save(path)
    with serving(tmp_path_factory.mktemp("sets"), "--board", path) as process:
        yield process


@pytest.fixture(autouse=True)
def empty_shelf(request):
    """Each test begins with no sets."""
    if "server" in request.fixturenames:
        for path in request.getfixturevalue("server").sets.rglob("*.toml"):
            path.unlink()
