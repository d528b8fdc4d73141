"""Text that could change the game is obeyed or refused. Text that cannot is never refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stayalive_solver import BlindGame, Board, Game, Looks, Position, StayAliveError
from tests.helpers import SMALL, run
from tests.strategies import MIDDLING, positions, seeds

BLIND = ".1o/o.2/2.1 132/211 1"
EMPTY = ".../.../... 221/312 1 -,- 1,1"
PEOPLE = ["Ann v Bo", "R2-D2 against C3PO", "Snake v Bo", "Players: Ann, Bo", "Zoë & 李", "Boardman and Rule"]
DATES = ["26/12/2026", "2026/12/26", "1/2/23", "2026-12-26", "26.12.2026", "Monday 1/2", "Sunday at 10:30"]
TITLES = [
    "Travel set, game 2",
    "Board game club",
    "A classic night",
    "Rules of thumb, part 3",
    "Moves to remember",
    "Mini tournament #4",
    '[Event "Board game club"]',
    '[Name1 "Snake"] [Board "3"]',
    "Round 1/3",
]
WAYS_TO_NAME = [
    "House rule: {}",
    "We played {} today",
    "Variant = {}",
    '[Rules "{}"]',
    "{}",
    "({})",
    "Rule {}",
]


@settings(max_examples=400)
@given(positions(MIDDLING), st.lists(st.tuples(st.sampled_from(PEOPLE + DATES + TITLES), seeds), max_size=3))
def test_no_title_date_or_name_is_refused(position, additions):
    game = Game(position, position.legal_moves()[:1])
    lines = str(game).splitlines()
    for line, seed in additions:
        lines.insert(0 if line == "Moves to remember" else seed % (len(lines) + 1), line)
    read = Game.parse("\n".join(lines))
    kept = "\n".join([*read.comments.values(), *read.tags.values()])
    assert read == game and all(line in kept for line, _ in additions if line[0] != "[")


@settings(max_examples=300)
@given(
    st.sampled_from(["first-slide-2", "snake", "round-lock"]),
    st.sampled_from(WAYS_TO_NAME),
    st.sampled_from([str, str.upper, str.title, lambda name: name.replace("-", " ")]),
    st.booleans(),
)
def test_a_line_that_names_a_rule_is_obeyed_or_refused(rule, way, spell, is_first):
    lines = [way.format(spell(rule)), str(Position.new(players=3, seed=1))]
    try:
        rules = Position.parse("\n".join(lines if is_first else lines[::-1])).rules
    except StayAliveError:
        assert not (is_first and way.startswith(("House", "Variant", "[", "Rule")))
    else:
        assert rules == rule


@pytest.mark.parametrize(
    "line",
    [
        "Player 2 slides first",
        "To move: 2",
        "Marbles: 3",
        '[Turn "2"]',
        "bord unknown",
        "Board: my set",
        "r1c1",
    ],
)
def test_other_lines_that_could_change_the_game_are_refused(line):
    with pytest.raises(StayAliveError):
        Position.parse(f"{line}\n{EMPTY}")


@pytest.mark.parametrize("line", ["Hands are 1,1", "after that -,r1", "and r2*,c1 0,0"])
def test_a_remark_never_swallows_a_field(line):
    with pytest.raises(StayAliveError, match="line 2"):
        Position.parse(f"{SMALL}\n{line}")


def test_a_grid_that_holds_a_date_is_a_grid():
    words = "board xxxx,xxxx,xxxx,xxxx/oxxxxx,xxxxxo", "2./12/21/12", "1111/11 1"
    assert Position.parse("\n".join(words)) == Position.parse(" ".join(words))


def test_a_title_may_name_a_rule_that_is_in_force_or_makes_no_difference():
    assert Position.parse(f"Our snake night\nrules snake\n{EMPTY}").rules == "snake"
    assert Position.parse(f"Our snake night\n{SMALL}") == Position.parse(SMALL)


@pytest.mark.parametrize(
    "text",
    [
        ".11 ..2 2.. 132/211 1",
        ".11\n..2\n2..\n132/211 1",
        ".11/..2/2../ 132/211 1",
        "x11/xx2/2xx 132/211 1",
        ".11/..2/2.. 132 211 1",
        ". 1 1 / . . 2 / 2 . .  1 3 2 / 2 1 1  1",
        "{a note} .11/..2/2.. 132/211 1 {another}",
    ],
)
def test_a_position_with_one_meaning_is_read(text):
    assert Position.parse(text) == Position.parse(SMALL)


@pytest.mark.parametrize(
    "text", [".1o\no.2\n2.1\n132/211 1", "x1o/ox2/2x1/ 132 211 1", "X1O OX2 2X1 132/211 1"]
)
def test_a_blind_grid_with_one_meaning_is_read(text):
    assert BlindGame.parse(text) == BlindGame.parse(BLIND)


@pytest.mark.parametrize("rules", ["snake, first-slide-2", "Snake and First Slide 2", "first_slide_2 snake"])
def test_rules_may_be_listed(rules):
    assert Position.parse(f"rules {rules} {EMPTY}").rules == "snake+first-slide-2"


@pytest.mark.parametrize("result", ["1-0", "0-1", "1/2-1/2", "½-½", "*"])
def test_notes_in_braces_and_a_result_are_comments(result):
    game = Game.parse(f"{SMALL} moves r2- {{a note}} r1+ {result}")
    assert (len(game.moves), game.comments) == (2, {1: "a note", 2: result})


@pytest.mark.parametrize("gap", ["", " ", "\t "])
def test_tags_may_share_a_line(gap):
    assert Game.parse(f'{SMALL}\n# [Name1 "Ann \\"A\\""]{gap}[Name2 "Bo"]').names == ('Ann "A"', "Bo")


@pytest.mark.parametrize(
    "note", ['[Name1 "Zed"]', '\\[Name1 "Zed"]', '[Ending "x"] [Seat1 "mcts"]', "[a “b”]"]
)
def test_a_note_that_looks_like_a_tag_stays_a_note(note):
    game = Game.parse(str(Game(SMALL, ["r2-"]).annotate(1, comment=note)))
    assert (game.comments, game.tags) == ({1: note}, {})


@pytest.mark.parametrize(
    "text",
    [
        f"{BLIND} moves r1+:1o.",
        f"{BLIND} moves r1+:.2.",
        f"{BLIND} moves r1+:.o1",
        f"{BLIND} moves r1+:..1",
    ],
)
def test_a_marble_that_is_not_there_is_refused(text):
    with pytest.raises(StayAliveError, match="none is there"):
        BlindGame.parse(text)


def test_the_digit_0_is_named_and_a_mark_may_come_first():
    with pytest.raises(StayAliveError, match="the letter o"):
        BlindGame.parse(f"{BLIND} moves r1+:0..")
    assert BlindGame.parse(f"{BLIND} moves r1+?:o..").marks == {1: "?"}


@pytest.mark.parametrize(
    "look", ["111/111 o1o/.2./...", "111/111 o.o/…/…", "111/111 o.o/.../... (a.m.)", "111 / 111: oxo xxx xxx"]
)
def test_a_look_in_a_comment_is_used(look):
    assert BlindGame.parse(f"# look: {look}\n{BLIND}").looks.grid_at("111/111")[0] == "o.o"


@pytest.mark.parametrize("line", ["look: 111/111 o../..", "look: 114/111 o../.../...", "slots: xo?,xx"])
def test_a_look_that_cannot_be_used_is_refused(line):
    with pytest.raises(StayAliveError):
        BlindGame.parse(f"# {line}\n{BLIND}")


def test_slots_in_a_comment_add_to_a_given_set():
    text = f"# slots: ?????,?????,????x/?????,?????,?????\n{BLIND}"
    assert (
        BlindGame.parse(text, Looks(3, 3)).looks
        == BlindGame.parse(text).looks
        != BlindGame.parse(BLIND).looks
    )


def test_a_number_of_marbles_may_be_quoted(tmp_path):
    (path := tmp_path / "set.toml").write_text(Board.named("mini").to_toml().replace("= 2", '= "2"'))
    assert Board.load(path).marbles == 2


def test_the_board_unknown_may_be_a_flag():
    assert run("show", SMALL, "--board", "unknown").stdout.startswith("board unknown")
    assert "blind" in run("solve", SMALL, "--board", "unknown").stderr
    assert (
        "moves r1c1"
        in run("play", "--board", "unknown", "--marbles", 1, stdin="2x2\n11/11\n../.o\nr1c1\n").stdout
    )


def test_a_file_of_positions_may_have_a_title_but_no_rule():
    done = run("solve", "--file", "-", stdin=f"Club puzzles, 26/12/2026\n{SMALL}\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert run("solve", "--file", "-", stdin=f"All under snake\n{EMPTY}\n").returncode == 2


@pytest.mark.parametrize(("start", "typed"), [(SMALL, "r1-? # hasty"), (BLIND, "r1+?:... # hasty")])
def test_notes_typed_at_the_prompt_are_kept(tmp_path, start, typed):
    start = start.replace("132/", "232/") if start == SMALL else start
    path, lines = tmp_path / "game.txt", f"# my note\n{typed}\n# more\n"
    run("play", start, "--seats", "human,human", "--save", path, stdin=lines)
    game = (BlindGame if start == BLIND else Game).load(path)
    assert (game.comments, game.marks) == ({0: "my note", 1: "hasty\nmore"}, {1: "?"})


@pytest.mark.parametrize("undos", [1, 2])
def test_a_resumed_blind_game_can_be_taken_back(tmp_path, undos):
    (path := tmp_path / "game.txt").write_text(f"board unknown\n{BLIND}\nmoves r1+:... r3+:...")
    run("play", "--resume", path, "--save", path, stdin="undo\n" * undos)
    assert len(BlindGame.load(path).moves) == 2 - undos
