"""A set that is called confirmed is the true one, whatever slips went into it."""

import pickle
import random
from itertools import combinations_with_replacement, product

import pytest
from hypothesis import given, settings

from benchmarks.people import GAME_SLIPS, LOOK_SLIPS, Follower, confirm, grid_of, line_of, plays_alike, turned
from stayalive_solver import (
    BlindGame,
    Board,
    BoardError,
    ContradictionError,
    Looks,
    Position,
    StayAliveError,
    analyse,
    best_move,
    review,
    solve,
)
from tests.helpers import ROOT, run
from tests.strategies import seeds

MINI, TRAVEL = Board.named("mini"), Board.named("travel")
SET_3 = Board.random(seed=3, like_a_toy=True)


def toy(side, seed):
    return Board.random(rows=side, columns=side, seed=seed, like_a_toy=True)


def random_notches(board, generator):
    return [generator.choices((1, 2, 3), k=lines) for lines in (board.height, board.width)]


def followed(real, moves, looks=None, entered=None):
    """The game as a person enters it, with the true holes. `entered` has the wrong handles, by number."""
    game = BlindGame.of(real, looks)
    for number, move in enumerate(moves.split(), 1):
        real = real.play(move)
        game = game.play((entered or {}).get(number, move), line_of(real, move), lenient=True)
    return game


def on_set_3(marbles=None):
    return Position.build(board=SET_3, notches="22222/22222", marbles=marbles or {(3, 4): 1, (2, 5): 2})


@pytest.mark.parametrize("side", [5, 7])
def test_no_slip_and_no_pair_of_slips_gets_a_wrong_set_confirmed(side):
    pairs = combinations_with_replacement([*LOOK_SLIPS, *GAME_SLIPS, None], 2)
    for seed, kinds in enumerate(2 * list(pairs)):
        board, generator = toy(side, seed), random.Random(seed)
        looks = Looks(side, side)
        for number, kind in enumerate(kind for kind in kinds if kind in GAME_SLIPS):
            person = Follower(Position.new(board, marbles=2, placed=True, seed=number), looks, kind, seed)
            while len(person.game.moves) < 30 and person.slide():
                pass
            looks = person.game.looks
        wrong = [LOOK_SLIPS[kind] for kind in kinds if kind in LOOK_SLIPS]
        slips = dict(zip(generator.sample(range(8), len(wrong)), wrong, strict=True))
        assert plays_alike(confirm(board, looks, slips, seed).board, board), (seed, kinds)


@pytest.mark.parametrize("seed", range(2))
def test_every_single_wrong_tap_ends_in_the_true_board(seed):
    board = Board.random(rows=3, columns=3 + seed, seed=seed, like_a_toy=not seed)
    for at, row, column in product(range(len(confirm(board))), range(board.height), range(board.width)):
        slip = {at: lambda board, notches, _, cell=(row, column): turned(grid_of(board, notches), *cell)}
        assert plays_alike(confirm(board, slips=slip).board, board)


@settings(max_examples=20)
@given(seeds)
def test_confirmed_means_settled_without_any_one_look(seed):
    generator, board = random.Random(seed), Board.random(rows=2, columns=2, seed=seed)
    seen = [random_notches(board, generator) for _ in range(10 + seed % 30)]

    def of(each):
        looks = Looks(2, 2)
        for notches in each:
            looks = looks.add(notches, grid_of(board, notches))
        return looks

    assert of(seen).is_confirmed == all(of(seen[:at] + seen[at + 1 :]).board for at in range(len(seen)))


def test_a_wrong_handle_or_a_misread_notch_in_a_game_confirms_nothing_wrong():
    game = followed(on_set_3(), "c5+ c4- r5+ c2+", entered={2: "c4+"})
    assert confirm(SET_3, game.looks).board.columns[3] == "xoxxoox"
    game = BlindGame.parse("board unknown\n.o./21o/o.. 211/122 1\nmoves c3+:..o")
    assert confirm(MINI, game.looks).board.rows[0] == "xoxox"


def test_a_game_counts_once_however_often_it_is_opened(tmp_path):
    record, path = tmp_path / "game.txt", tmp_path / "set.toml"
    record.write_text("board unknown\n.../oo2/..1 122/212 1\nmoves c1+:oo.\n")
    run("play", "--resume", record, "--save", path)
    confirm(MINI, Looks.load(path)).save(path)
    before = Looks.load(path)
    for _ in range(3):
        assert run("play", "--resume", record, "--board", path).returncode == 0
    assert Looks.load(path) == before and plays_alike(Board.load(path), MINI)


def test_games_alone_never_confirm_and_a_long_one_with_slips_is_not_settled_wrong():
    for seed in range(2, 6):
        board, generator = toy(5, seed), random.Random(seed)
        real = Position.new(board, marbles=1, placed=True, seed=seed)
        game = BlindGame.of(real)
        for _ in range(2000):
            move = generator.choice([move for move in real.legal_moves() if not real.drops(move)])
            shows, at = line_of(real := real.play(move), move), generator.randrange(5)
            cell = (int(str(move)[1]), at + 1) if str(move)[0] == "r" else (at + 1, int(str(move)[1]))
            is_slip = generator.random() < 0.05 and cell not in real.marbles
            game = game.play(move, turned([shows], 0, at)[0] if is_slip else shows, lenient=True)
        assert not game.looks.is_confirmed and (
            game.looks.board is None or plays_alike(game.looks.board, board)
        )


def test_a_mended_look_is_no_witness():
    looks = confirm(TRAVEL)
    last = looks.to_toml().split('look = "')[-1].split('"')[0].split()
    there_and_back = looks.correct(len(looks), turned(last[1].split("/"), 0, 0)).correct(len(looks), last[1])
    assert there_and_back.board and not there_and_back.is_confirmed and "mended" in there_and_back.to_toml()
    assert looks.correct(len(looks), last[1]).is_confirmed


@pytest.mark.parametrize(
    ("slip", "cause"),
    [("mirrored", "mirrored"), ("transposed", "rows and columns swapped"), ("1 for 3", "notches 1 and 3")],
)
def test_the_cause_of_many_clashes_is_named(slip, cause):
    for seed in range(3):
        board = toy(5, seed)
        assert cause in confirm(board, slips={1: LOOK_SLIPS[slip], 4: LOOK_SLIPS[slip]}).likely_cause
    assert confirm(board, slips={1: LOOK_SLIPS["a wrong tap"]}).likely_cause is None


def settled(board):
    looks = Looks(board.height, board.width)
    while notches := looks.next_look():
        looks = looks.add(notches, grid_of(board, notches))
    return looks


def test_nothing_is_exact_on_a_set_that_is_only_settled(tmp_path):
    looks, real, path = settled(TRAVEL), Position.new(seed=1, marbles=2, placed=True), tmp_path / "set.toml"
    looks.save(path)
    game = BlindGame.of(real, looks)
    found = best_move(game, nodes=10**6)
    assert not found.proved and found.outcome == "unknown" and max(found.chances) < 1
    assert next(each.outcome for each in solve(real).moves if each.move == found.move) == solve(real).outcome
    assert analyse(game).solution.outcome == "unknown" and analyse(game).to_dict()["confirmed"] is False
    assert not any(move.proved for move in review(game.play(found.move), seconds=0.05).moves)
    for refused in (lambda: solve(game), lambda: solve(str(game)), lambda: Board.load(path)):
        with pytest.raises(BoardError, match="not confirmed"):
            refused()
    with pytest.raises(BoardError, match="--confirm"):
        Position.parse(str(real), board=path)
    said = run("best", real, "--board", path, "--json").stdout
    assert '"proved": false' in said and '"confirmed": false' in said
    assert "exact" not in run("best", real, "--board", path).stdout
    for command in (["solve", real], ["census", "--sample", 1]):
        done = run(*command, "--board", path)
        assert done.returncode == 2 and "--confirm" in done.stderr
    assert best_move(BlindGame.of(real, confirm(TRAVEL, looks))).proved


def test_a_picture_that_has_left_the_toy_has_no_exact_value():
    game = followed(on_set_3(), "r4+ c1+ c2-", confirm(SET_3), entered={1: "r4-"})
    assert not any(best_move(at, nodes=10**6).proved for at in game.positions)
    with pytest.raises(BoardError, match="disagree"):
        solve(game)
    said = run("show", str(game)).stdout
    assert "no longer matches the toy" in said and "1. Was move 1 row 4 left, and not right?" in said
    assert (
        solve(game.correct(1, move="r4+")).plies
        == solve(on_set_3().play("r4+").play("c1+").play("c2-")).plies
    )


def test_looking_at_an_earlier_move_changes_nothing():
    game = followed(on_set_3(), "c2+ r1- r3+ c3- c1+", confirm(SET_3))
    assert all(at.looks.is_confirmed and best_move(at).proved for at in game.positions if not at.is_over)


def test_an_outvoted_answer_stays_aside_in_files_and_pickles(tmp_path):
    looks, notches = confirm(TRAVEL), ((1,) * 5, (2,) * 5)
    wrong = turned(grid_of(TRAVEL, notches), 1, 3)
    with pytest.raises(ContradictionError):
        looks.add(notches, wrong)
    looks.add(notches, wrong, lenient=True).save(tmp_path / "set.toml")
    stored = Looks.load(tmp_path / "set.toml")
    for each in (stored, pickle.loads(pickle.dumps(stored))):
        assert each.suspects == ((notches, (2, 4)),) and each.is_confirmed
    assert plays_alike(Board.load(tmp_path / "set.toml"), TRAVEL) and "???" not in stored.to_toml()


def test_what_earlier_releases_saved_confirms_only_by_whole_answers_that_differ(tmp_path):
    texts = [line.split('"')[1] for line in confirm(TRAVEL).to_toml().splitlines() if "look = " in line]
    for key, looks, is_confirmed in (
        ("looks", texts, False),
        ("answers", texts, True),
        ("answers", 2 * texts[:-1], False),
    ):
        (tmp_path / "old.toml").write_text(f"{key} = {looks!r}")
        old = Looks.load(tmp_path / "old.toml")
        assert (
            old.board and old.is_confirmed == is_confirmed and plays_alike(confirm(TRAVEL, old).board, TRAVEL)
        )
    assert not Looks.load(ROOT / "tests/released/0.3.0/looks.toml").is_confirmed


def test_patterns_that_are_edited_against_their_looks_are_refused(tmp_path):
    (tmp_path / "set.toml").write_text(confirm(MINI).to_toml().replace('"xoxox"', '"xxxox"'))
    with pytest.raises(BoardError, match="not those that its looks confirm"):
        Board.load(tmp_path / "set.toml")


def test_a_set_is_saved_over_no_file_that_holds_more(tmp_path):
    path, looks = tmp_path / "set.toml", confirm(MINI)
    game = followed(Position.new("mini", seed=1, marbles=1, placed=True), "", looks)
    longer = game.play(game.legal_moves()[0])
    for each in (looks, game.looks, longer.looks, longer.looks):
        each.save(path)
    for other in (looks, game.looks, Looks(3, 3), confirm(TRAVEL), confirm(toy(3, 1))):
        with pytest.raises(StayAliveError, match="unless you say to replace it"):
            other.save(path)
        assert Looks.load(path) == longer.looks
    looks.save(path, replace=True)
    assert Looks.load(path) == looks


def test_any_number_of_looks_is_read_back(tmp_path):
    board, generator, looks = toy(7, 1), random.Random(1), Looks(7, 7)
    for _ in range(1200):
        looks = looks.add(notches := random_notches(board, generator), grid_of(board, notches), lenient=True)
    looks.save(tmp_path / "set.toml")
    assert Looks.load(tmp_path / "set.toml") == looks and plays_alike(
        Board.load(tmp_path / "set.toml"), board
    )
