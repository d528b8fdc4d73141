"""Anything that was entered can be corrected, in the library and in the terminal."""

import random
import re

import pytest

import stayalive_solver
from benchmarks.people import (
    GAME_SLIPS,
    LOOK_SLIPS,
    Follower,
    confirm,
    first_sight,
    grid_of,
    line_of,
    plays_alike,
    turned,
)
from stayalive_solver import (
    BlindGame,
    Board,
    Game,
    IllegalMoveError,
    Looks,
    Position,
    Sitting,
    analyse,
    best_move,
    review,
)
from stayalive_solver.game.referee import as_seen, shown_by
from stayalive_solver.notation.words import write_setting
from tests.helpers import confirm_in_the_terminal, posix_only, run, start
from tests.knowledge.test_witnesses import MINI, SET_3, TRAVEL, followed, on_set_3

GAME = ".1o/o.2/2.1 132/211 1"


def test_a_wrong_handle_is_asked_about_and_one_mend_keeps_the_rest():
    moves = "c2+ r1- r3+ c3- c4+"
    game = followed(on_set_3(), moves, entered={3: "r3-"}).annotate(4, comment="kept", mark="!")
    [suspect] = [
        each
        for each in stayalive_solver.suspects(game)
        if str(each) == "Was move 3 row 3 left, and not right?"
    ]
    for mended in (suspect.mend(game), game.correct(3, move="r3+")):
        assert mended == followed(on_set_3(), moves) and not mended.looks.suspects
        assert (mended.comments, mended.marks, len(mended.looks)) == ({4: "kept"}, {4: "!"}, 1)


@pytest.mark.parametrize("slip", GAME_SLIPS)
def test_on_a_confirmed_set_the_first_suspect_mends_each_kind_of_slip(slip):
    looks, first = confirm(SET_3), []
    for seed in range(12):
        person = Follower(Position.new(SET_3, marbles=2, placed=True, seed=seed), looks, slip, seed)
        while len(person.game.moves) < 16 and person.slide():
            pass
        if listed := stayalive_solver.suspects(person.game):
            mended = listed[0].mend(person.game)
            first.append(not mended.has_left_the_toy and mended.notches == person.real.notches)
    assert len(first) >= 8 and sum(first) >= len(first) - 1


def test_a_placement_the_first_grid_and_its_notches_can_be_corrected():
    real = Position.new(SET_3, marbles=1, notches="22222/22222")
    truth = Game(real, "r3c4 r2c5 c2+ r1-")
    seen = as_seen(truth)
    assert seen.correct(1, move="r1c1").marbles == {(1, 1): 1, (2, 5): 2}
    grid = grid_of(SET_3, real.notches)
    for wrong in ({"shows": "/".join(turned(grid, 4, 4))}, {"notches": "22222/22221"}):
        spoilt = seen.correct(0, **wrong)
        assert spoilt != seen and spoilt.moves == seen.moves
        assert spoilt.correct(0, "/".join(grid), notches="22222/22222") == seen
    with pytest.raises(IllegalMoveError, match="move 2 fails"):
        seen.correct(1, move="r2c5")


def test_another_slider_keeps_the_line_that_fits_best():
    truth = followed(on_set_3(), "c2+ r1- r3+ c3-", confirm(SET_3))
    reached = on_set_3().play("c2+").play("r1-")
    for shows in (line_of(reached, "r1-"), line_of(reached, "r5-")):
        assert truth.correct(2, shows, move="r5-").correct(2, move="r1-") == truth


def test_a_notch_of_an_earlier_look_is_asked_about():
    looks = confirm(TRAVEL, slips={2: LOOK_SLIPS["a misread notch"]})
    suspect = stayalive_solver.suspects(looks)[0]
    assert re.fullmatch(r"In look 3, was (row|column) \d at notch \d, and not \d\?", str(suspect))
    assert not suspect.mend(looks).suspects


def test_a_variation_through_the_move_is_mended_too():
    game = BlindGame.parse(
        f'{GAME} moves r1+:o.. r3+:...\n# [Variation1 "r1+:o.. r2-:... # aside"]\n# [Variation2 "r3+:..."]'
    )
    assert game.correct(1, "...").tags == {"Variation1": "r1+:... r2-:...  # aside", "Variation2": "r3+:..."}


def test_the_terminal_shows_one_numbering_and_undoes_a_mend(tmp_path):
    record, toy = tmp_path / "game.txt", tmp_path / "set.toml"
    start = "..o/o../... 132/211 1 -,- 1,1 moves r1c2 r2c3"
    typed = "r1+:...\nr3+:...\nr1-:...\ngame\n"
    done = run("play", start, "--save", record, "--save", toy, stdin=typed)
    assert "5. player 1 plays r1-" in done.stdout and "  5. r1-:..." in done.stdout
    number = re.search(r"(\d)\. After move 5, was row 1, column 3 open, and not closed\?", done.stdout)[1]
    Looks.load(toy).add("111/111", "o.o/.../...", lenient=True).save(toy)
    again = "play", "--resume", record, "--board", toy, "--save", record
    assert "The mend is undone" in run(*again, stdin="correct 5 ..o\nundo\n").stdout
    assert len(BlindGame.load(record).moves) == 5 and "r1-:..." in toy.read_text()
    run(*again, stdin="correct 5 ..o\ncorrect 2 r3c3\n")
    assert number and len(Looks.load(toy)) == 2 and "r3c3 r1+:... r3+:... r1-:..o" in toy.read_text()
    for command in (["show"], ["best", "--nodes", 99], ["review", "--seconds", 0.02]):
        assert run(*command, record).returncode == 0


def test_the_terminal_confirms_a_set_in_spite_of_a_slip(tmp_path):
    path = tmp_path / "set.toml"
    last = confirm_in_the_terminal(MINI, "play", "--board", "unknown", "--confirm", "--save", path)
    assert last == "The set is confirmed, so values are exact.\n" and plays_alike(Board.load(path), MINI)
    real = Position.new("mini", seed=1)
    options = "--board", path, "--names", "Kid,Me"
    assert "add --at-table" in run("play", *options, "--nodes", 9).stdout
    done = run(
        "play",
        *options,
        "--at-table",
        stdin=f"help\n{write_setting(real.notches)}\n{real.legal_moves()[0]}\n",
    )
    assert (
        "Me, your move" in done.stdout and '[Seat2 "human"]' in done.stdout and "in the middle" in done.stdout
    )


def test_save_replaces_no_other_game_or_set_unless_told_to(tmp_path):
    record, toy = tmp_path / "game.txt", tmp_path / "set.toml"
    Game(Position.new(seed=1, placed=True), "c2+").save(record)
    confirm(TRAVEL).save(toy)
    (tmp_path / "letter.txt").write_text("Dear Bo")
    for path in (record, toy, tmp_path / "letter.txt"):
        before = path.read_text()
        done = run("play", GAME, "--save", path, stdin="r1+:...\n")
        assert done.returncode == 2 and "replace" in done.stderr
        assert (
            "cannot write" in run("play", GAME, stdin=f"save {path}\n").stdout and path.read_text() == before
        )
        assert run("play", GAME, "--save", path, "--replace", stdin="r1+:...\n").returncode == 0
        assert "r1+:..." in path.read_text()


@posix_only
def test_a_full_disk_ends_with_status_2_and_the_looks_printed(tmp_path):
    import resource

    Looks(3, 3).save(tmp_path / "set.toml")
    done = run(
        *("play", "--board", tmp_path / "set.toml", "--confirm"),
        stdin="o.o/.../...\n" * 12,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (130, 130)),
    )
    assert done.returncode == 2 and "cannot write" in done.stderr
    assert re.search(r'look = "\d+/\d+ o.o/.../..."', done.stdout) and "is confirmed" not in done.stdout


def test_two_terminals_keep_each_others_games(tmp_path):
    toy = tmp_path / "set.toml"
    Looks(3, 3).save(toy)
    with start("play", GAME, "--board", toy) as first:
        print("r1+:...", file=first.stdin, flush=True)
        next(line for line in first.stdout if "plays" in line)
        run("play", ".1o/o.2/2.. 132/211 2", "--board", toy, stdin="r3+:...\n")
        first.communicate("r3+:...\n", timeout=60)
    assert len(Looks.load(toy)) == 2 and "r1+:... r3+:..." in toy.read_text()


def test_a_blind_game_has_all_that_a_record_and_a_position_have():
    real = Position.new("mini", rules="snake+first-slide-2", marbles=(1, 2), seed=1)
    sitting = Sitting(BlindGame.of(real), ["human", "auto"], names=["Kid", "Me"], nodes=500)
    sitting.play(real.legal_actions()[0])
    game, reached = BlindGame.parse(str(sitting.game)), real.play(real.legal_actions()[0])
    assert (game.names, game.seats, game.rules) == (("Kid", "Me"), ("human", "auto"), real.rules)
    assert (game.hand, game.last, game.locked) == (reached.hand, reached.last, reached.locked)
    assert game.legal_actions() == reached.legal_actions() and game.take_back() == BlindGame.of(real)
    assert (
        "average free cell" in sitting.hints()[0][1].describe()
        and analyse(game, seconds=0.05).to_dict()["best"]
    )


def test_a_review_tells_bad_luck_from_bad_play():
    generator, lucks = random.Random(1), set()
    for seed in range(10):
        real = Position.new("mini", seed=seed, placed=True)
        game = first_sight(real, None)
        while not real.is_over and len(game.moves) < 8:
            move = generator.choice([best_move(game, nodes=2000, seed=1).move, *real.legal_moves()[:1]])
            game = shown_by(game, move, real := real.play(move))
        assert {move.really for move in review(game, seconds=0.02).moves} == {None}
        judged = review(game, looks=confirm(real.board), seconds=0.2).moves
        truths = review(Game(Position.new("mini", seed=seed, placed=True), game.moves)).moves
        assert [move.really.is_mistake for move in judged] == [move.is_mistake for move in truths]
        lucks |= {(move.luck, "bad luck" in move.describe()) for move in judged}
    assert ("bad", True) in lucks


def test_a_file_that_equals_travel_is_still_ones_own(tmp_path):
    confirm(TRAVEL).save(tmp_path / "set.toml")
    Board(TRAVEL.rows, TRAVEL.columns, name="attic").save(tmp_path / "whole.toml")
    text = str(BlindGame.of(Position.new(seed=1, placed=True))).splitlines()[1]
    for name in ("set.toml", "whole.toml"):
        said = run("best", text, "--board", tmp_path / name).stdout
        assert "proved: " in said and "are ours" not in said and "mark its open cells" not in said


def test_a_long_quiet_blind_game_is_offered_as_a_stand_off():
    person = Follower(Position.new("random", seed=1, placed=True), None, None, 1)
    for plies in range(17):
        assert Sitting(person.game, ["human"] * 2).is_standoff == (plies == 16)
        person.slide()
