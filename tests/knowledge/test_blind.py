"""Looks and blind games, against plain enumeration and against the real board."""

import math
import pickle
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

from benchmarks.people import grid_of, line_of, plays_alike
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
from stayalive_solver.game.steps import marked_fields
from stayalive_solver.knowledge.priors import KINDS
from stayalive_solver.knowledge.sampling import patterns_of_strips, sample_strips
from tests.helpers import run
from tests.knowledge.test_witnesses import random_notches
from tests.strategies import positions, seeds

EXAMPLE = (
    "board unknown\n.1o1./..o3./.2132/12o../3..o3  22133/32231  2  c1*,r2,c3\nmoves r1+:o..o. c2-:...o.\n"
)
GAME = ".1o/o.2/2.1 132/211 1"


def follow(real, generator, plies):
    """The blind game and the real position, before each ply."""
    game = BlindGame.parse(f"board unknown rules {real.rules} {marked_fields(real)}")
    for _ in range(plies):
        yield game, real
        if real.is_over:
            return
        move = generator.choice(real.legal_moves())
        real = real.play(move)
        game = game.play(move, shows=line_of(real, move) if move.slider else None)


def weight_of(strip, kind):
    runs = sum(strip[at : at + 3] == "xxx" for at in range(len(strip)))
    return (
        kind.hole ** strip.count("o")
        * kind.hole_at_an_end ** (strip[0] + strip[-1]).count("o")
        * kind.three_solid**runs
    )


def every_tiny_board(kinds):
    """Each 1×2 board, with its weight under the prior that docs/engines.md states."""
    boards = list(product(*(map("".join, product("xo", repeat=length)) for length in (4, 3, 3))))
    weights = Counter()
    for kind in kinds:
        own = {board: math.prod(weight_of(strip, kind) for strip in board) for board in boards}
        total = sum(own.values())
        weights.update({board: kind.chance * value / total for board, value in own.items()})
    return {Board(board[:1], board[1:]): weight for board, weight in weights.items()}


def tiny_looks(seed, prior):
    """Some looks at a board, and all the boards that fit them."""
    generator = random.Random(seed)
    [secret], looks, fitting = generator.choices(list(prior), list(prior.values())), Looks(1, 2), prior
    for _ in range(seed % 6):
        notches = random_notches(secret, generator)
        looks = looks.add(notches, grid_of(secret, notches))
        fitting = {
            board: prior[board] for board in fitting if grid_of(board, notches) == grid_of(secret, notches)
        }
    return looks, {board: weight / sum(fitting.values()) for board, weight in fitting.items()}


@pytest.mark.parametrize("seed", range(8))
def test_samples_of_one_kind_match_plain_enumeration(seed):
    looks, fitting = tiny_looks(seed, every_tiny_board([KINDS[seed]]))
    strips = sample_strips(looks._evidence.knowledge, 20_000, seed, KINDS[seed]).tolist()
    drawn = Counter(Board(*patterns_of_strips(each, 1, 2)) for each in strips)
    assert set(drawn) | set(looks.boards(500, seed)) <= set(fitting)
    assert max(abs(drawn[board] / 20_000 - chance) for board, chance in fitting.items()) < 0.015


@pytest.mark.parametrize("seed", range(12))
def test_certainties_and_odds_match_plain_enumeration(seed):
    """So few strips leave the kind of set in doubt, which is where belief propagation errs most."""
    looks, fitting = tiny_looks(seed, every_tiny_board(KINDS))
    for row, *columns in product((1, 2, 3), repeat=3):
        for at, mark in enumerate(looks.grid_at([[row], columns])[0]):
            is_open = {board: grid_of(board, [[row], columns])[0][at] == "o" for board in fitting}
            assert mark == {(True,): "o", (False,): "."}.get(tuple(set(is_open.values())), "?")
            odds = looks._evidence.knowledge.odds.of_opening((1, at + 1), ([row], columns))
            assert odds == pytest.approx(sum(fitting[board] for board in fitting if is_open[board]), abs=0.12)
            assert (odds in (0, 1)) == (mark != "?")


def test_the_odds_at_full_size_agree_with_sampling_and_infer_the_ends():
    for seed, is_toy in product(range(3), (True, False)):
        board, generator, looks = Board.random(seed=seed, like_a_toy=is_toy), random.Random(seed), Looks(5, 5)
        for _ in range(4):
            looks = looks.add(notches := random_notches(board, generator), grid_of(board, notches))
        odds, notches = looks._evidence.knowledge.odds, random_notches(board, generator)
        drawn = np.mean(
            [np.array(list(map(list, grid_of(each, notches)))) == "o" for each in looks.boards(2000, 1)], 0
        )
        errors = [
            drawn[row, column] - odds.of_opening((row + 1, column + 1), notches)
            for row, column in np.ndindex(5, 5)
        ]
        assert np.abs(errors).mean() < 0.02
        assert (sum(chance for kind, chance in odds.kinds.items() if kind.hole_at_an_end < 1) > 0.6) == is_toy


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
    assert plays_alike(looks.board, board) and len(looks) <= 12


def test_where_the_cells_that_matter_are_known_the_move_is_perfect_on_every_board_that_fits():
    settled = 0
    for seed in range(24):
        start = Position.new(Board.random(rows=3, columns=3, seed=seed), marbles=1, seed=seed, placed=True)
        for game, _ in follow(start, random.Random(seed), 40):
            if game.is_over or not game._likely_board:
                continue
            found = best_move(game, nodes=30_000, seed=1)
            settled += game.looks.board is None
            for board in game.looks.boards(3, seed=seed):
                solution = solve(Position.parse(str(game), board=board))
                [value] = [value for value in solution.moves if value.move == found.move]
                assert (value.outcome, value.plies) == (solution.outcome, solution.plies) and not found.proved
    assert settled >= 10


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
    with pytest.raises(BoardError, match="not confirmed"):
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
    assert "not proved; chances" in run("best", GAME, "--nodes", 5000).stdout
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
    assert "The toy should show o../o../..." in done.stdout and "\nmoves r1c2" in done.stdout
    shown = [
        run("show", GAME, *options, "--json").stdout for options in ([], ["--board", tmp_path / "set.toml"])
    ]
    assert "# seen: " in shown[1] and "# seen" not in shown[0]
