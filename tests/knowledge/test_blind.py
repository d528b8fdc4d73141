"""Looks and blind games, against plain enumeration and against the real board."""

import pickle
import random
from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings

from stayalive_solver import (
    BlindGame,
    Board,
    BoardError,
    ContradictionError,
    Game,
    Looks,
    Position,
    StayAliveError,
    best_move,
    solve,
)
from stayalive_solver.game.reading import cells_over
from stayalive_solver.hidden.sampling import SAFE_WEIGHTS
from stayalive_solver.hidden.table import marked_fields
from tests.game.test_observations import nine_looks
from tests.helpers import run
from tests.strategies import positions, seeds

EXAMPLE = (
    "board unknown\n.1o1./..o3./.2132/12o../3..o3  22133/32231  2  c1*,r2,c3\nmoves r1+:o..o. c2-:...o.\n"
)
GAME = ".1o/o.2/2.1 132/211 1"


def grid_of(board, notches):
    return [
        "".join(
            ".o"[row[c + notches[0][r] - 1] == column[r + notches[1][c] - 1] == "o"]
            for c, column in enumerate(board.columns)
        )
        for r, row in enumerate(board.rows)
    ]


def random_notches(board, generator):
    return [generator.choices((1, 2, 3), k=lines) for lines in (board.height, board.width)]


def follow(real, generator, plies):
    """The blind game and the real position, before each ply."""
    game = BlindGame.parse(f"board unknown rules {real.rules} {marked_fields(real)}")
    for _ in range(plies):
        yield game, real
        if real.is_over:
            return
        move = generator.choice(real.legal_moves())
        real = real.play(move)
        line = cells_over(real.board, move.slider) if move.slider else []
        game = game.play(move, shows="".join(".o"[cell in real.open_cells] for cell in line))


def every_tiny_board():
    """Each 1×2 board, with its weight under the prior that docs/blind.md states."""
    strips = [["".join(slots) for slots in product("xo", repeat=length)] for length in (4, 3, 3)]
    boards = list(product(*strips))
    weights = Counter()
    for weight in SAFE_WEIGHTS:
        own = {board: weight ** sum("xxx" in strip for strip in board) for board in boards}
        total = sum(own.values())
        weights.update({board: value / total for board, value in own.items()})
    return {Board(board[:1], board[1:]): weight for board, weight in weights.items()}


@pytest.mark.parametrize("seed", range(12))
def test_samples_and_certainties_match_plain_enumeration(seed):
    generator, prior = random.Random(seed), every_tiny_board()
    secret, looks, fitting = generator.choice(list(prior)), Looks(1, 2), prior
    for _ in range(seed % 6):
        notches = random_notches(secret, generator)
        looks = looks.add(notches, grid_of(secret, notches))
        fitting = {
            board: prior[board] for board in fitting if grid_of(board, notches) == grid_of(secret, notches)
        }
    drawn, total = Counter(looks.boards(20_000, seed=seed)), sum(fitting.values())
    assert set(drawn) <= set(fitting)
    assert max(abs(drawn[board] / 20_000 - weight / total) for board, weight in fitting.items()) < 0.012
    for row, *columns in product((1, 2, 3), repeat=3):
        for at, mark in enumerate(looks.grid_at([[row], columns])[0]):
            is_open = {board: grid_of(board, [[row], columns])[0][at] == "o" for board in fitting}
            assert mark == {(True,): "o", (False,): "."}.get(tuple(set(is_open.values())), "?")
            chance = sum(weight for board, weight in fitting.items() if is_open[board]) / total
            assert sum(drawn[board] for board in fitting if is_open[board]) / 20_000 == pytest.approx(
                chance, abs=0.02
            )


@settings(max_examples=40)
@given(positions(placed=False, plies=6), seeds)
def test_a_blind_game_follows_the_real_one(start, seed):
    for game, real in follow(start, random.Random(seed), 12):
        assert (game.turn, game.winner, game.marbles) == (real.turn, real.winner, real.marbles)
        assert (game.notches, game.legal_moves()) == (real.notches, real.legal_moves())
        for move in game.legal_moves()[:6]:
            risks = game.risks(move)
            assert set(risks) == set(game.marbles)
            assert all(risk == (cell in real.drops(move)) for cell, risk in risks.items() if risk in (0, 1))
    assert BlindGame.parse(str(game)) == game == pickle.loads(pickle.dumps(game))
    assert all(
        grid_of(board, real.notches) == grid_of(real.board, real.notches) for board in game.looks.boards(5)
    )


@settings(max_examples=25)
@given(positions())
def test_chosen_looks_settle_any_set(position):
    board, looks = position.board, Looks(position.board.height, position.board.width)
    while notches := looks.next_look():
        assert looks.board is None and "?" in "".join(looks.grid_at(notches))
        looks = looks.add(notches, grid_of(board, notches))
    assert nine_looks(looks.board) == nine_looks(board) and len(looks) <= 12


def test_a_proved_move_holds_on_every_board_that_fits():
    proved = 0
    for seed in range(24):
        start = Position.new(Board.random(rows=3, columns=3, seed=seed), marbles=1, seed=seed, placed=True)
        for game, _ in follow(start, random.Random(seed), 40):
            if game.is_over or not (found := best_move(game, nodes=3000, seed=1)).proved:
                continue
            proved += game.looks.board is None
            for board in game.looks.boards(3, seed=seed):
                position = Position.parse(str(game), board=board)
                values = {value.move: value.outcome for value in solve(position).moves}
                assert solve(position).outcome == found.outcome == values[found.move]
    assert proved >= 10


@pytest.mark.parametrize("engine", ["auto", "alphabeta", "mcts", "random"])
@pytest.mark.parametrize(
    ("side", "players", "placed"), [(5, 2, True), (8, 4, True), (7, 3, False), (8, 2, True)]
)
def test_every_engine_has_a_repeatable_move(engine, side, players, placed):
    real = Position.new(Board.random(rows=side, columns=side, seed=1), players=players, seed=1, placed=placed)
    game = BlindGame.parse(f"board unknown {marked_fields(real)}")
    found = best_move(game, engine=engine, nodes=3000, seed=1)
    assert found == best_move(str(game), engine=engine, nodes=3000, seed=1)
    assert found.move in game.legal_moves() and not found.proved and found.outcome == "unknown"
    assert sum(found.chances) == pytest.approx(1) and found.to_dict()["board"] == "unknown"
    assert best_move(game, engine=engine, seconds=1e-6).move in game.legal_moves()


def test_a_slip_names_the_looks_that_clash():
    game = BlindGame.parse(EXAMPLE)
    assert (1, 4) not in game.marbles and (4, 2) not in game.marbles
    game = BlindGame.parse(GAME).play("r1+:...").play("r3+:...")
    with pytest.raises(
        ContradictionError, match=r"r1c3 at 133/211 is closed, but .* r1c3 at 132/211"
    ) as refusal:
        game.play("r1-", "...")
    assert refusal.value.conflicts[0][1] == (((1, 3, 2), (2, 1, 1)), (1, 3))
    assert game.play("r1-").open_cells >= {(1, 3)}


def test_files_keep_what_is_known(tmp_path):
    looks = Looks(3, 3, name='my "set"', marbles=2).add("111/111", "o.o/.../...")
    looks.save(tmp_path / "set.toml")
    assert Looks.load(tmp_path / "set.toml") == looks == pickle.loads(pickle.dumps(looks))
    with pytest.raises(BoardError, match="serves only for a blind game"):
        Board.load(tmp_path / "set.toml")
    (tmp_path / "part.toml").write_text(
        'rows = ["??o??", "?????", "x????"]\ncolumns = ["?????", "?????", "????x"]'
    )
    for known in (looks, Looks.load(tmp_path / "part.toml")):
        game = BlindGame.parse(GAME, known).play("r1+", "...")
        game.save(tmp_path / "game.txt")
        assert BlindGame.load(tmp_path / "game.txt").looks == game.looks != BlindGame.parse(GAME).looks


@pytest.mark.parametrize(
    "text",
    [
        "BOARD: Unknown\r\n.1O/O.2/2.1 132/211 1\r\nMoves: 1. R1+: O.. 2. r3+ : x..",
        "Sunday at home\n\n.1o/o.2/2.1 132/211 1 moves r1+:o1., r3+:... # a note",
        '".1o / o.2 / 2.1 132/211 1 -,- 0,0 moves r1+:o..! r3+:..."',
    ],
)
def test_text_as_people_type_it(text):
    assert BlindGame.parse(text) == BlindGame.parse(f"{GAME} moves r1+:o.. r3+:...")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{GAME} moves r1+", r"say what row 1 shows after r1\+"),
        (f"{GAME} moves r1+:o.", "row 1 has 3 cells"),
        ("..o/o../... 132/211 1 -,- 1,1 moves r1c1:o..", "is a placement"),
        (".1./..2/2.1 132/211 1", "mark each open cell with o"),
        (f"board mini {GAME}", "contradict"),
        (".1o/o.2/2.1 13/211 1", "size"),
        ("/".join(["o1......2"] * 2) + " 11/111111111 1", "1 to 8 columns"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(StayAliveError, match=cause):
        BlindGame.parse(text)


def test_exact_readers_take_a_blind_game_only_if_its_board_is_known():
    for read in (solve, Position.parse, Game.parse, lambda text: solve(BlindGame.parse(text))):
        with pytest.raises(BoardError, match="use stayalive best, show or play"):
            read(GAME)
    real = Position.parse(".11/..2/2.. 132/211 1")
    text = f"board mini {marked_fields(real)}"
    assert Position.parse(text) == real and best_move(BlindGame.parse(text)).outcome == "win"
    for wrong in ("board mini o11/..2/2.. 132/211 1", f"{text} moves r1+:ooo"):
        with pytest.raises(StayAliveError, match=r"is marked (open|closed), but is"):
            Position.parse(wrong)
    with pytest.raises(StayAliveError, match="write a blind game, with o on each open cell"):
        Position.parse("111/111/222 132/211 1")


def test_the_commands(tmp_path):
    assert "not proved: an estimate from" in run("best", GAME, "--nodes", 5000).stdout
    assert "is still unknown" in run("show", GAME).stdout
    assert run("show", GAME, "--svg", "-", "--move", "r1+").stdout.startswith("<svg")
    assert run("solve", GAME).returncode == 2
    typed = f"hint\nr1+\noo\no..\nr3+:...\nundo\nsave {tmp_path / 'set.toml'}\nquit\n"
    done = run("play", GAME, "--nodes", 500, "--save", tmp_path / "game.txt", stdin=typed)
    assert "what does row 1 show, left to right?" in done.stdout and "row 1 has 3 cells" in done.stdout
    assert BlindGame.load(tmp_path / "game.txt") == BlindGame.parse(f"{GAME} moves r1+:o..")
    done = run(
        "play", "--resume", tmp_path / "game.txt", "--seats", "human,auto", "--nodes", 500, stdin="quit\n"
    )
    assert "please make that move on the toy" in done.stdout
    done = run("play", "--board", tmp_path / "set.toml", "--marbles", 1, stdin="232/211\nr1c2\n")
    assert "o../o../... 232/211 1 -,- 1,1\nmoves r1c2" in done.stdout
    shown = [
        run("show", GAME, *options, "--json").stdout for options in ([], ["--board", tmp_path / "set.toml"])
    ]
    assert "# answered: 232/211" in shown[1] and "# answered" not in shown[0]
