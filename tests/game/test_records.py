"""A record is a whole game: its comments, marks, names, seats and ending survive every load and save."""

import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stayalive_solver import Game, Sitting, StayAliveError, match
from tests.helpers import SMALL, run, stalled_game

RECORD = f"""Club night
# Ann’s “best” game
board mini  # the small one
{SMALL}
moves
1. r2-!  # Only move!
# It locks row 2.
2. r1+?! c2+ # # and so on
# [Name1 "Ann \\"A\\" B"]
# [seat2 "mcts"]
# [Event "Friday"]
"""
COMMENTS = {
    0: "Club night\nAnn’s “best” game\nthe small one",
    1: "Only move!\nIt locks row 2.",
    3: "# and so on",
}


def notes(game):
    return game, game.comments, game.marks, game.tags


def test_a_record_keeps_all_that_it_held():
    game = Game.parse(RECORD)
    assert (game.comments, game.marks) == (COMMENTS, {1: "!", 2: "?!"})
    assert (game.names, game.seats, game.tags["Event"]) == (('Ann "A" B', None), (None, "mcts"), "Friday")
    for other in (
        Game.parse(str(game)),
        pickle.loads(pickle.dumps(game)),
        copy.deepcopy(game),
        eval(repr(game)),
    ):
        assert notes(other) == notes(game)
    assert game == Game(SMALL, "r2- r1+ c2+")


@given(st.lists(st.tuples(st.integers(0, 2), st.text())), st.text(), st.sampled_from(["", "!", "??"]))
def test_any_text_stays_text(comments, name, mark):
    game = Game(SMALL, "r2- r1+").with_tags({"Name2": name}).annotate(2, mark=mark)
    for number, comment in comments:
        game = game.annotate(number, comment=comment)
    assert notes(Game.parse(str(game))) == notes(game)


def test_tags_are_comments_to_a_reader_that_knows_none():
    record = str(Game(SMALL, "r2-").with_tags({"Name1": "moves\nboard", "Ending": "stand-off"}))
    assert "".join(line for line in record.splitlines(True) if line[0] != "#") == str(Game(SMALL, "r2-"))


def test_a_move_ends_the_ending_and_taking_one_back_keeps_its_comment():
    game = Game.parse(RECORD).with_tags({"Ending": "stand-off"})
    assert game.ending == "stand-off" and game.play(game.end.legal_moves()[0]).ending is None
    back = game.take_back(2)
    assert back.marks == {1: "!"} and back.comments[1].endswith("(taken back: c2+) # and so on")


@pytest.mark.parametrize("typed", ["", "undo\nc2+\n", "c1+\n"])
def test_resuming_and_saving_keeps_every_note(tmp_path, typed):
    (path := tmp_path / "game.txt").write_text(RECORD.replace("mcts", "human"), encoding="utf-8")
    run("play", "--resume", path, "--save", path, stdin=typed)
    game = Game.load(path)
    assert game.comments[0] == COMMENTS[0] and game.comments[1] == COMMENTS[1] and game.marks[1] == "!"
    assert "# and so on" in "".join(game.comments.values()) and game.tags["Event"] == "Friday"


def test_a_resumed_game_has_the_same_seats_and_names(tmp_path):
    path = tmp_path / "game.txt"
    run(
        "play",
        "--seats",
        "human,human,human",
        "--names",
        "A,B,C",
        "--seed",
        1,
        "--save",
        path,
        stdin="r5c1\n",
    )
    assert "B, your move" in run("play", "--resume", path, "--save", path).stdout
    game = Game.load(path)
    assert (game.names, game.seats, len(game.moves)) == (("A", "B", "C"), ("human",) * 3, 1)
    run("play", "--resume", path, "--save", path, "--seats", "human,random,human")
    assert (Game.load(path).names, Game.load(path).seats[1]) == (("A", "B", "C"), "random")


def test_a_seat_that_is_no_engine_is_named(tmp_path):
    Game(SMALL).with_tags({"Seat2": "my_policy"}).save(tmp_path / "game.txt")
    assert "'my_policy', which is no engine" in run("play", "--resume", tmp_path / "game.txt").stderr


def test_the_end_of_a_standoff_is_saved(tmp_path):
    stalled_game().save(path := tmp_path / "game.txt")
    run("play", "--resume", path, "--save", path, "--seats", "human,human,human", stdin="end\n")
    assert Game.load(path).ending == "stand-off"
    assert "was ended (stand-off)" in run("play", "--resume", path, "--save", path).stdout
    assert Game.load(path).ending == "stand-off"


def test_the_last_move_of_a_finished_game_can_be_taken_back():
    shown = run("play", ".1./.../.2. 211/112 1", stdin="r1+\nundo\nr3+\n").stdout
    assert (
        "player 2 has won" in shown
        and Game.parse(shown.partition("# The record")[2].partition("\n")[2]).moves[0].slider == "r3"
    )


def test_a_match_names_its_players_and_its_endings(tmp_path):
    result = match(["random", "mcts"], board="mini", games=2, nodes=5, ply_cap=2, records=tmp_path)
    saved = [Game.load(path) for path in sorted(tmp_path.iterdir())]
    assert [game.seats for game in saved] == [("random", "mcts"), ("mcts", "random")]
    assert [notes(game) for game in saved] == [notes(game) for game in result.games]
    assert tuple(game.ending for game in saved) == result.endings


def test_bad_notes_are_refused():
    game = Sitting(RECORD, ["human", "auto"]).game
    assert (game.names[0], game.seats) == ('Ann "A" B', ("human", "auto"))
    for call, cause in (
        (lambda: game.annotate(0, mark="!"), "from 1 to 3"),
        (lambda: game.annotate(1, mark="+"), "a mark is one of"),
        (lambda: game.with_tags({"two words": ""}), "a tag's name"),
        (lambda: game.with_tags({"Round": 2}), "must be text"),
    ):
        with pytest.raises(StayAliveError, match=cause):
            call()
