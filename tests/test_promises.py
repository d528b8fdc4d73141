"""What a release has offered or written must keep working."""

import pickle
import shutil

import pytest

from stayalive_solver import BlindGame, Board, Game, Labels, Looks, Position, best_move, census, solve, verify
from tests.helpers import ROOT, SMALL

RELEASED = ROOT / "tests" / "released"


def test_a_board_file_and_a_record_of_0_1_0_open_whole():
    board, game = Board.load(RELEASED / "0.1.0" / "board.toml"), Game.load(RELEASED / "0.1.0" / "record.txt")
    assert (board.name, board.marbles) == ('Zoë\'s "spare" set', 3)
    assert str(board) == "xoxoxx,xooxxo,oxooxx/xxoox,xoxoo,xooxo,oxxox"
    assert len(game.moves) == 17
    assert game.end == Position.parse("..../..1./...1 322/1233 3 c1*,-,r3", board=board, rules="round-lock")


def test_a_store_of_0_1_0_opens_whole(store):
    shutil.copy(RELEASED / "0.1.0" / "proofs.db", store)
    result = verify(store)
    assert [root.outcome for root in result.roots] == [None, "win", "loss", "win", "draw"]
    assert [root.status for root in result.roots] == ["unfinished", *["checked"] * 4]
    assert (result.claims, result.problems) == (47, ())
    found = best_move(".../.../... 221/312 1 -,- 2,2", nodes=1, store=store)
    assert (found.method, str(found.move)) == ("book", "r1c2")
    solve(result.roots[0].position, store=store)
    assert verify(store).status == "checked"


@pytest.mark.parametrize(
    ("version", "name", "players", "plies"),
    [
        ("0.1.1", "Café", 4, 12),
        ("0.2.1", "Cellar", 2, 6),
        ("0.3.0", "Porch", 2, 4),
        ("0.4.0", "Loft", 2, 4),
        ("0.5.0", "Loft", 2, 4),
    ],
)
def test_the_files_of_a_release_open_whole(version, name, players, plies):
    folder = RELEASED / version
    board, game = Board.load(folder / "board.toml"), Game.load(folder / "record.txt")
    assert (board.name, board.marbles, game.start.board) == (name, 2, board)
    assert (game.start.players, len(game.moves)) == (players, plies)
    result = verify(folder / "proofs.db")
    assert ([root.outcome for root in result.roots], result.status) == (["win", "win"], "checked")


def test_the_notes_the_looks_and_the_blind_game_of_0_3_0_open_whole():
    folder = RELEASED / "0.3.0"
    game, looks = Game.load(folder / "record.txt"), Looks.load(folder / "looks.toml")
    assert (game.marks, game.comments, game.tags) == ({1: "!"}, {1: "a note"}, {"Name1": "Zoë"})
    assert looks == Looks(3, 3).add("111/111", "o.o/.../...") and looks.name == "Porch"
    blind = BlindGame.load(folder / "blind.txt")
    assert blind == BlindGame.parse(".1o/o.2/2.1 132/211 1 moves r1+:...", looks)
    assert pickle.loads((folder / "results.pickle").read_bytes())[-2:] == [looks, blind]


def test_the_slips_the_fortresses_and_the_hidden_game_of_0_4_0_open_whole():
    folder = RELEASED / "0.4.0"
    looks, blind = Looks.load(folder / "looks.toml"), BlindGame.load(folder / "blind.txt")
    assert (looks.name, len(looks), [cell for _, cell in looks.suspects]) == ("Loft", 2, [(1, 3)])
    assert (blind.marks, blind.comments, blind.names) == ({1: "!"}, {1: "a note"}, ("Zoë", None))
    assert pickle.loads((folder / "results.pickle").read_bytes())[-2:] == [looks, blind]
    analysis, review = pickle.loads((folder / "blind.pickle").read_bytes())
    assert analysis.solution.position == review.game == blind and review.to_dict()["moves"][0]["explanation"]
    assert Game.load(folder / "hidden.txt").tags["Hidden"] == "yes"
    result = verify(folder / "fortresses.db")
    assert result.status == "checked" and "draw" in [root.outcome for root in result.roots]


def test_the_evidence_and_the_hidden_batch_of_0_5_0_open_whole():
    folder = RELEASED / "0.5.0"
    looks, followed = Looks.load(folder / "confirmed.toml"), BlindGame.load(folder / "followed.txt")
    assert looks.is_confirmed and Board.load(folder / "confirmed.toml") == looks.board
    assert looks.to_toml() == (folder / "confirmed.toml").read_text(encoding="utf-8")
    assert all(f"{{ {kind} = " in looks.to_toml() for kind in ("look", "mended", "game"))
    assert len(followed.moves) == 1 and followed.looks.is_confirmed
    rows, unfinished, suspect, *_ = pickle.loads((folder / "hidden.pickle").read_bytes())
    assert rows.is_hidden and (rows.observe() == 0.5).any() and len(rows.play(rows.random_actions(1))) == 3
    assert (unfinished.outcome, unfinished.cannot_lose, len(unfinished.estimates)) == ("unknown", (1,), 3)
    assert "row 1, column 3" in str(suspect)


def test_the_house_rules_of_0_3_0_open_whole():
    folder = RELEASED / "0.3.0"
    start, result = Game.load(folder / "house.txt").start, verify(folder / "house.db")
    assert (start.rules, start.hand) == ("snake+first-slide-2", (1, 2))
    assert [(root.position, root.status) for root in result.roots] == [(str(start), "checked")]
    result = verify(folder / "house.book", sample=20)
    assert (result.status, result.entries) == ("checked", 20)
    assert pickle.loads((folder / "placed.pickle").read_bytes()) == census("mini", marbles=1, placed=True)


def test_the_files_of_0_2_0_open_whole(tmp_path):
    folder = shutil.copytree(RELEASED / "0.2.0", tmp_path / "copy")
    board, game = Board.load(folder / "board.toml"), Game.load(folder / "record.txt")
    assert (board.name, board.marbles, game.start.board) == ("Attic", 3, board)
    assert (game.start.players, len(game.moves)) == (3, 12)
    result = verify(folder / "proofs.db", checkpoint=folder / "checkpoint.txt")
    assert ([root.outcome for root in result.roots], result.status) == (["win", "win"], "checked")
    assert result.resumed == result.leaves > 0
    assert census("mini", sample=20, book=folder / "mini.book").resumed == 20


@pytest.mark.parametrize("file", sorted(RELEASED.glob("*/results.pickle")), ids=lambda file: file.parent.name)
def test_the_pickles_and_the_labels_of_a_release_open_whole(file):
    results = {type(result).__name__: result for result in pickle.loads(file.read_bytes())}
    assert len(results) >= 18
    assert results["Solution"] == solve(SMALL) == results["Solver"].solve(SMALL)
    assert results["Game"].comments == {} and results["Match"].scores[0].interval[1] > 0
    assert "r2- keeps it" in results["Review"].to_dict()["moves"][0]["comment"]
    assert all(result.to_dict() for result in results.values() if hasattr(result, "to_dict"))
    labels = Labels.load(file.with_name("labels.npz"))
    assert labels.to_dict() == results["Labels"].to_dict() and labels.plies.tolist() == [7, 5]
    assert len(results["Batch"].restart(1)) == 2
