"""A set of one's own survives slips, in the library and in the terminal."""

import pickle
import random
from itertools import product

import pytest
from hypothesis import given, settings

from stayalive_solver import (
    BlindGame,
    Board,
    ContradictionError,
    Game,
    Looks,
    Position,
    Sitting,
    analyse,
    best_move,
    review,
)
from stayalive_solver.game.referee import as_seen, shown_by
from stayalive_solver.hidden.slips import mended, suspects_in
from stayalive_solver.notation.words import write_setting
from tests.game.test_observations import nine_looks
from tests.helpers import ROOT, run, start
from tests.hidden.test_blind import GAME, grid_of, random_notches
from tests.strategies import seeds

TRAVEL = Board.named("travel")


def turned(grid, row, column):
    line = grid[row]
    return [*grid[:row], line[:column] + "o."[line[column] == "o"] + line[column + 1 :], *grid[row + 1 :]]


def confirmed(board, wrong_at=None, spoil=None, looks=None):
    looks = looks or Looks(board.height, board.width)
    while notches := looks.next_look(confirm=True):
        assert len(looks) < 30 and not looks.is_confirmed
        grid = grid_of(board, notches)
        looks = looks.add(notches, spoil(grid) if len(looks) == wrong_at else grid, lenient=True)
    assert looks.is_confirmed
    return looks


@pytest.mark.parametrize("seed", range(2))
def test_every_single_wrong_tap_ends_in_the_true_board(seed):
    board = Board.random(rows=3, columns=3 + seed, seed=seed, like_a_toy=not seed)
    for at, row, column in product(range(len(confirmed(board))), range(board.height), range(board.width)):
        looks = confirmed(board, at, lambda grid, cell=(row, column): turned(grid, *cell))
        assert nine_looks(looks.board) == nine_looks(board)


@pytest.mark.parametrize("side", [5, 7])
def test_every_wholly_wrong_look_ends_in_the_true_board(side):
    board, generator = Board.random(rows=side, columns=side, seed=side, like_a_toy=True), random.Random(1)
    spoilers = (
        lambda grid: [line.translate(str.maketrans("o.", ".o")) for line in grid],
        lambda _: grid_of(board, random_notches(board, generator)),
        lambda _: ["." * side] * side,
    )
    for at, spoil in product(range(len(confirmed(board))), spoilers):
        assert nine_looks(confirmed(board, at, spoil).board) == nine_looks(board)


@settings(max_examples=60)
@given(seeds)
def test_confirmed_means_settled_without_any_one_look(seed):
    generator, board = random.Random(seed), Board.random(rows=2, columns=2, seed=seed)
    settings_seen = [random_notches(board, generator) for _ in range(10 + seed % 30)]

    def of(each):
        looks = Looks(2, 2)
        for notches in each:
            looks = looks.add(notches, grid_of(board, notches))
        return looks

    without_one = (of(settings_seen[:at] + settings_seen[at + 1 :]) for at in range(len(settings_seen)))
    assert of(settings_seen).is_confirmed == all(looks.board for looks in without_one)


def test_an_outvoted_answer_stays_aside_in_files_and_pickles(tmp_path):
    looks, notches = confirmed(TRAVEL), ((1,) * 5, (2,) * 5)
    wrong = turned(grid_of(TRAVEL, notches), 1, 3)
    with pytest.raises(ContradictionError):
        looks.add(notches, wrong)
    looks.add(notches, wrong, lenient=True).save(tmp_path / "set.toml")
    stored = Looks.load(tmp_path / "set.toml")
    for each in (stored, pickle.loads(pickle.dumps(stored))):
        assert each.suspects == ((notches, (2, 4)),) and each.is_confirmed
    assert nine_looks(Board.load(tmp_path / "set.toml")) == nine_looks(TRAVEL)


def test_what_release_0_3_0_saved_confirms_nothing(tmp_path):
    (tmp_path / "old.toml").write_text(confirmed(TRAVEL).to_toml().replace("answers", "looks"))
    old = Looks.load(tmp_path / "old.toml")
    assert (
        old.board
        and not old.is_confirmed
        and not Looks.load(ROOT / "tests/released/0.3.0/looks.toml").is_confirmed
    )
    assert (
        "not confirmed"
        in run("solve", Position.new(seed=1, placed=True), "--board", tmp_path / "old.toml").stderr
    )
    assert nine_looks(confirmed(TRAVEL, looks=old).board) == nine_looks(TRAVEL)


def wandering(seed, plies=25):
    generator, game = random.Random(seed), Game(Position.new("random", seed=seed, placed=True))
    while len(game.moves) < plies and not game.end.is_over:
        moves = game.end.legal_moves()
        game = game.play(generator.choice([move for move in moves if not game.end.drops(move)] or moves))
    return game


def true_line(game, number):
    move, grid = game.moves[number - 1], grid_of(game.start.board, game.positions[number].notches)
    at = int(move.slider[1]) - 1
    return grid[at] if move.slider[0] == "r" else "".join(row[at] for row in grid)


def test_a_slip_in_a_game_is_pointed_at_and_mended_with_all_that_came_after():
    pointed = 0
    for seed in range(40):
        real, number = wandering(seed), 2 + seed % 3
        game, slider = BlindGame.of(real.start), real.moves[number - 1].slider
        cells = [(int(slider[1]), at) if slider[0] == "r" else (at, int(slider[1])) for at in range(1, 6)]
        place = next(at for at, cell in enumerate(cells) if cell not in real.positions[number - 1].marbles)
        for ply, move in enumerate(real.moves, 1):
            line = true_line(real, ply)
            game = game.play(move, turned([line], 0, place)[0] if ply == number else line, lenient=True)
            game = game.annotate(ply, comment=f"note {ply}")
        assert game.marbles == real.end.marbles and BlindGame.parse(str(game)) == game
        assert game.is_over or best_move(game, nodes=500, seed=1).move in game.legal_moves()
        corrected = game.correct(number, true_line(real, number))
        assert (
            corrected == as_seen(real)
            and corrected.comments == game.comments
            and not corrected.looks.suspects
        )
        if suspects := suspects_in(game.looks, game):
            [slip] = [each for each in suspects if (each.number, each.cell) == (number, cells[place])]
            assert slip.describe().startswith(f"slide {number}, row {slip.cell[0]}, column {slip.cell[1]}")
            assert mended(game, slip) == corrected
            pointed += 1
    assert pointed >= 10


def test_a_blind_game_has_all_that_a_record_and_a_position_have():
    real = Position.new("mini", rules="snake+first-slide-2", marbles=(1, 2), seed=1)
    sitting = Sitting(BlindGame.of(real), ["human", "auto"], names=["Kid", "Me"], nodes=500)
    sitting.play(real.legal_actions()[0])
    game, reached = BlindGame.parse(str(sitting.game)), real.play(real.legal_actions()[0])
    assert (game.names, game.seats, game.rules) == (("Kid", "Me"), ("human", "auto"), real.rules)
    assert (game.hand, game.last, game.locked) == (reached.hand, reached.last, reached.locked)
    assert game.legal_actions() == reached.legal_actions() and game.take_back() == BlindGame.of(real)
    assert "against" in sitting.hints()[0][1].describe() and analyse(game, seconds=0.05).to_dict()["best"]


def test_a_review_tells_bad_luck_from_bad_play():
    generator, lucks = random.Random(1), set()
    for seed in range(4):
        real = Position.new("mini", seed=seed, placed=True)
        game = BlindGame.of(real)
        while not real.is_over and len(game.moves) < 8:
            move = generator.choice([best_move(game, nodes=2000, seed=1).move, *real.legal_moves()[:1]])
            game = shown_by(game, move, real := real.play(move))
        assert {move.really for move in review(game, seconds=0.02).moves} == {None}
        judged = review(game, looks=confirmed(real.board), seconds=0.2).moves
        truths = review(Game(Position.new("mini", seed=seed, placed=True), game.moves)).moves
        assert [move.really.is_mistake for move in judged] == [move.is_mistake for move in truths]
        lucks |= {(move.luck, "bad luck" in move.describe()) for move in judged}
    assert ("bad", True) in lucks


def test_the_terminal_confirms_a_set_in_spite_of_a_slip(tmp_path):
    board, path, asked = Board.named("mini"), tmp_path / "set.toml", 0
    with start("play", "--board", "unknown", "--confirm", "--save", path) as process:
        print("3x3", file=process.stdin, flush=True)
        while line := process.stdout.readline():
            if line.startswith("Set the notches to"):
                grid = grid_of(board, [list(map(int, layer)) for layer in line.split()[4][:-1].split("/")])
                print("/".join(turned(grid, 1, 1) if asked == 1 else grid), file=process.stdin, flush=True)
                asked += 1
            last = line
    assert last == "The set is confirmed, so values are exact.\n"
    assert nine_looks(Board.load(path)) == nine_looks(board)
    real = Position.new("mini", seed=1)
    options = "--board", path, "--names", "Kid,Me"
    assert "add --at-table" in run("play", *options, "--nodes", 9).stdout
    done = run(
        "play", *options, "--at-table", stdin=f"{write_setting(real.notches)}\n{real.legal_moves()[0]}\n"
    )
    assert "Me, your move" in done.stdout and '[Seat2 "human"]' in done.stdout


def test_the_terminal_keeps_one_set_file_and_a_whole_record(tmp_path):
    toy, record = tmp_path / "set.toml", tmp_path / "game.txt"
    run("play", GAME, "--save", toy, stdin="r1+:...\n")
    assert len(Looks.load(toy)) == 2
    typed = f"r3+!:... # bold\nsave {toy}\n"
    done = run("play", GAME, "--board", toy, "--names", "Kid,Me", "--save", record, stdin=typed)
    assert "cannot write" not in done.stdout and len(Looks.load(toy)) == 3
    done = run("play", "--resume", record, "--board", toy, "--save", record, stdin="r1+:o..\n")
    assert "slide 2, row 1, column 1 (said to be open)" in done.stdout and len(Looks.load(toy).suspects) == 2
    run("play", "--resume", record, "--board", toy, "--save", record, stdin="mend 2\n")
    game = BlindGame.load(record)
    assert (game.names, game.marks, game.comments, len(game.moves)) == (
        ("Kid", "Me"),
        {1: "!"},
        {1: "bold"},
        2,
    )
    assert not game.looks.suspects and not Looks.load(toy).suspects
    for command in (["show"], ["best", "--nodes", 99], ["review", "--seconds", 0.02]):
        assert run(*command, record).returncode == 0


def test_a_file_that_equals_travel_is_still_ones_own(tmp_path):
    confirmed(TRAVEL).save(tmp_path / "set.toml")
    Board(TRAVEL.rows, TRAVEL.columns, name="attic").save(tmp_path / "whole.toml")
    text = str(BlindGame.of(Position.new(seed=1, placed=True))).splitlines()[1]
    for name in ("set.toml", "whole.toml"):
        said = run("best", text, "--board", tmp_path / name).stdout
        assert "proved: " in said and "are ours" not in said and "mark its open cells" not in said


def test_a_long_quiet_blind_game_is_offered_as_a_stand_off():
    sitting = Sitting(as_seen(wandering(1, plies=15)), ["human"] * 2)
    assert not sitting.is_standoff and Sitting(as_seen(wandering(1, plies=16)), ["human"] * 2).is_standoff
