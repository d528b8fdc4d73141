"""The reader fails in one way: it quotes the word and its line, and says what it expected."""

import ast
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from stayalive_solver import Board, Game, Move, NotationError, Position, StayAliveError
from stayalive_solver.game.conversion import fields_of
from tests.helpers import SMALL
from tests.strategies import MIDDLING, positions, seeds

QUOTED = r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
MESSAGE = re.compile(rf"(?:at|after) {QUOTED} in (?:line (\d+), )?{QUOTED}: (.+)")
NONSENSE = ["Xyzzy", "R9+", "r2", "1/2/z", "4,x", "Café", "?!?", "+"]
MISPLACED = [
    "board",
    "rules",
    "moves",
    "mini",
    "1",
    "7",
    "-,-",
    "r1,-",
    "0,0",
    "123/123",
    "r1+",
    "r1c1",
    "1./.2",
]


@st.composite
def records(draw):
    """A good record, as its words and the space after each."""
    game, picks = Game(draw(positions(MIDDLING))), draw(st.lists(seeds, max_size=4))
    for pick in picks:
        if moves := game.end.legal_moves():
            game = game.play(moves[pick % len(moves)])
    words = str(game).split()
    return game, words, draw(st.lists(st.sampled_from(" \n"), min_size=len(words), max_size=len(words)))


@settings(max_examples=1500)
@given(records(), st.sampled_from(["insert", "drop", "change"]), seeds, st.sampled_from(NONSENSE + MISPLACED))
def test_one_changed_word_is_read_or_is_named(record, edit, seed, word):
    game, words, spaces = record
    at = seed % (len(words) + (edit == "insert"))
    words = [*words[:at], *[word] * (edit != "drop"), *words[at + (edit != "insert") :]]
    text = "".join(map("".join, zip(words, [*spaces, " "], strict=False)))
    try:
        read = Game.parse(text)
    except StayAliveError as error:
        if "speaks of a rule" in str(error):  # With its keyword gone, a rule's name stands in a title.
            assert game.start.rules != "standard" and at <= 3
            return
        found = MESSAGE.fullmatch(str(error))
        assert found, error
        blamed, line = (
            ast.literal_eval(found[1]).removesuffix("..."),
            text.split("\n")[int(found[2] or 1) - 1],
        )
        assert blamed.split()[0] in line and ast.literal_eval(found[3]).strip(". ") in line
        board = game.start.board
        if len(board.rows) == 1 or len(game.start.marbles) == len(board.rows) * len(board.columns):
            return  # Such a grid can pass for a date or a number in a title.
        is_title = edit == "change" and (word in text.split("\n") or at <= 3)  # then a later word is blamed
        plain_words = {word, "board", "rules", game.start.rules, str(game.start.turn)}
        is_title |= any({word} < set(each.split()) <= plain_words for each in text.split("\n"))
        if word in NONSENSE and edit != "drop" and not is_title:
            assert blamed in word or word in blamed, error
        elif isinstance(error, NotationError) and "an empty grid" not in str(error):
            # Any other error is about a text that reads well, and whose words contradict each other.
            # A stray keyword takes the next word as its value, so the blame comes one word later.
            near = " ".join(words[max(0, at - 1) : at + (4 if word == "board" else 3)])
            assert blamed.split()[0] in near, error
            assert "expected" in found[4] or "known ones" in found[4] or "contradicts" in found[4]
    else:
        is_kept = word in "".join(read.comments.values()) and playing_alike(read.start, game.start)
        assert (
            word not in NONSENSE
            or edit == "drop"
            or (is_kept and (edit == "change" or read.moves == game.moves))
        )


def playing_alike(read, written):
    """A title may swallow the name of a rule that no longer matters."""
    fields = [(at.board, fields_of(at)) for at in (read, written)]
    locks = ["round-lock" in at.rules and at.players > 2 for at in (read, written)]
    return (
        fields[0] == fields[1]
        and locks[0] == locks[1]
        and (read.rules == written.rules or not read.is_placing)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{SMALL} r2", "at 'r2' in .*: expected a last move for each player, as in -,r2"),
        (f"{SMALL} C1*", r"at 'C1\*' in .*as in -,c1\*"),
        (f"{SMALL} -,- 2", "at '2' in .*such as 4,4"),
        (f"{SMALL} 0,0", "at '0,0' in .*before the hands"),
        (".11/..2/2.. 132/211", "after '132/211' in .*expected the turn"),
        ("132/211 1", "at '132/211' in .*the grid before the notches"),
        ("Nonsense", "at 'Nonsense' in 'Nonsense': expected a grid"),
        (f"bord mini\n{SMALL}", "at 'bord' in line 1, 'bord mini'"),
        (f"Turn: 2\n{SMALL}", "at 'Turn:' in line 1, 'Turn: 2': .*starts with #"),
        (f"{SMALL}\nmoves\nr2- R1+\nR1- C2+", r"at 'R1-' in line 4, 'R1- C2\+': move 3: .*rule 6"),
        (f"{SMALL}\nmoves r2- Left", "at 'Left' in line 2, 'moves r2- Left': expected a move"),
        (f"{SMALL} moves r2-???", "expected one of the marks"),
    ],
)
def test_the_word_and_its_line_are_quoted_as_typed(text, message):
    with pytest.raises(StayAliveError, match=message):
        Position.parse(text)


def test_a_single_move_is_quoted_as_typed():
    with pytest.raises(NotationError, match="'Row Nine' is not a move"):
        Move.parse("Row Nine")


@pytest.mark.parametrize(
    "text",
    [
        f"Club night, game 2\n{SMALL} moves r1+ c3+",
        f"Ann v Bo, 26/12/2026\n\nSecond game\nboard mini\n{SMALL}\nmoves r1+ c3+",
        f"Board: mini\nRules = standard\n{SMALL}\nMoves: r1+ c3+",
        f"1. {SMALL} moves r1+ c3+",
        f"12) {SMALL} moves r1+ c3+",
        f"> board mini\n> {SMALL}\n>\n> > moves r1+ c3+",
        f"```text\n{SMALL}\nmoves r1+ c3+\n```",
        f"{SMALL} moves r1+? c3+",
        f"{SMALL} moves 1. r1+?! 2. c3+ !!",
    ],
)
def test_a_record_as_people_pass_it_on_is_read(text):
    assert Game.parse(text) == Game(SMALL, ["r1+", "c3+"])


def test_a_grid_that_looks_like_a_lists_number_is_still_a_grid():
    assert Position.parse("board xxxx/xxx,xxx 1. 1/11 1").marbles == {(1, 1): 1}


@given(st.text(max_size=200).filter(str.strip))
@example('my\u00a0"spare" set')
def test_a_boards_name_is_written_as_typed(tmp_path_factory, name):
    path, mini = tmp_path_factory.mktemp("boards") / "set.toml", Board.named("mini")
    Board(mini.rows, mini.columns, name=name).save(path)
    assert Board.load(path).name == name
    assert "u00a0" not in path.read_text(encoding="utf-8").lower().replace(
        name, ""
    ) and "U0000" not in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("line", ['name = ""', 'name = "  "', ""])
def test_a_board_without_a_name_takes_the_files(tmp_path, line):
    (tmp_path / "attic.toml").write_text(Board.named("mini").to_toml().replace('name = "mini"', line))
    assert Board.load(tmp_path / "attic.toml").name == "attic"


def test_a_board_may_be_given_as_a_path_but_not_named_by_a_text(tmp_path):
    board = Board.random(rows=3, columns=3, seed=2)
    board.save(path := tmp_path / "mine.toml")
    assert Position.new(path).board == Position.new(str(path)).board == board
    assert Position.parse(".../.../... 111/111 1 -,- 1,1", board=path).board == board
    with pytest.raises(StayAliveError, match="unknown board"):
        Position.parse(f"board {path} .../.../... 111/111 1 -,- 1,1")
    with pytest.raises(StayAliveError, match=r"cannot read 'old/absent\.toml'"):
        Position.new("old/absent.toml")
