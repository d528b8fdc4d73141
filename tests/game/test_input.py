"""Bad input gets one clear line, and untidy input reads as the clean form does."""

import io
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stayalive_solver import (
    Board,
    BoardError,
    Game,
    IllegalMoveError,
    ImpossiblePositionError,
    Move,
    NotationError,
    Position,
    StayAliveError,
    best_move,
    solve,
)
from stayalive_solver.notation import files, text
from tests.helpers import FULL_SIZE, SMALL

IMPOSSIBLE, UNREADABLE = ImpossiblePositionError, NotationError
RECORD = f"# café\nboard mini\nrules standard\n{SMALL} -,- 0,0\nmoves\nr2- r1+\n"
BOARD_FILE = (
    'name = "café"\nmarbles = 2\nrows = ["xoxox", "xooxx", "oxoox"]\ncolumns = ["xxoox", "xoxoo", "xooxo"]\n'
)


@pytest.mark.parametrize(
    ("written", "kind", "cause"),
    [
        ("111/222/... 222/222 1", IMPOSSIBLE, r"r\dc\d is on an open cell"),
        (f"{SMALL} -,-,-,-,-", IMPOSSIBLE, "from 2 to 4, not 5"),
        ("board xxxx/xxx,xxx 12 1/11 1 -,-,-", IMPOSSIBLE, "3 players need more than 3 sliders"),
        (f"{SMALL} -,- 0,0,0", IMPOSSIBLE, "lists differ in length"),
        (".13/..2/2.. 132/211 1 -,-", IMPOSSIBLE, "r1c3 is player 3's"),
        (".11/..2/2.. 132/211 3 -,-", IMPOSSIBLE, "turn is player 3's"),
        (".11/..2/2.. 132/211 3", IMPOSSIBLE, "who is out"),
        (f"{SMALL} -,- 0,1", IMPOSSIBLE, "must hold one"),
        (f"{SMALL} r1,- 1,1", IMPOSSIBLE, "every last move must be -"),
        (f"{SMALL} -,- 5,5", IMPOSSIBLE, "10 marbles, but only"),
        (f"{SMALL} r4,-", IMPOSSIBLE, "row 4, which the board lacks"),
        (".11/..2/2.. 142/211 1", IMPOSSIBLE, "row 2's notch .* not 4"),
        (".11/..2/2. 132/211 1", UNREADABLE, "ragged: row 3"),
        (".../.../... 132/211 1", UNREADABLE, "-,- 4,4"),
        ("", UNREADABLE, "expected a position"),
        (f"board deluxe {SMALL}", BoardError, "travel, classic, mini"),
        (f"board sets/mine.toml {SMALL}", BoardError, "unknown board"),
        (f"board xoxox,xooxx,oxoo/xxoox,xoxoo,xooxo {SMALL}", BoardError, "row 3's pattern .* needs 5"),
        (f"rules fast {SMALL}", UNREADABLE, "standard, round-lock"),
        (f"{SMALL} moves r2- r2+", IllegalMoveError, r"move 2: .*rule 6"),
        (f"{SMALL} moves r1-", IllegalMoveError, r"move 1: .*rule 4"),
        (f"{SMALL} moves r5+", IllegalMoveError, "move 1: .*off the 3×3 board"),
        (".1./.../... 132/211 1 moves r1+", IllegalMoveError, "game is over"),
        (f"{FULL_SIZE} moves h50", UNREADABLE, "did you mean 'h5o'"),
    ],
)
def test_the_cause_is_named(written, kind, cause):
    with pytest.raises(kind, match=cause) as refusal:
        Position.parse(written)
    assert "\n" not in str(refusal.value)


def test_an_argument_may_not_contradict_the_text():
    with pytest.raises(BoardError, match="contradicts"):
        Position.parse(f"board mini {SMALL}", board="travel")
    with pytest.raises(NotationError, match="contradicts"):
        Position.parse(f"rules standard {SMALL}", rules="round-lock")


@pytest.mark.parametrize("limit", [0, -1, math.nan, "one", True])
@pytest.mark.parametrize(
    ("call", "name"),
    [(solve, "seconds"), (solve, "memory"), (solve, "threads"), (best_move, "seconds"), (best_move, "nodes")],
)
def test_a_bad_limit_is_refused(call, name, limit):
    with pytest.raises(StayAliveError, match=name):
        call(SMALL, **{name: limit})


@pytest.mark.parametrize(
    "untidy",
    [
        RECORD.upper(),
        RECORD.replace("\n", "\r\n\r\n"),
        RECORD.replace("\n", "\r"),
        RECORD.replace(" ", "\u00a0\t"),
        RECORD.replace("-", "\u2013"),
        RECORD.replace("-", "\u2212"),
        RECORD.replace("r2- r1+", "1. r2-, 2. r1+ # and so on"),
        RECORD.replace("r2- r1+", "1.h2i 2.h1o"),
        RECORD.replace("moves", "Moves:").replace(",", ", "),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_an_untidy_record_reads_the_same(tmp_path, untidy, encoding):
    (tmp_path / "game.txt").write_bytes(untidy.encode(encoding))
    assert Game.load(tmp_path / "game.txt") == Game(SMALL, ["r2-", "r1+"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "untidy",
    [
        BOARD_FILE,
        BOARD_FILE.replace("\n", "\r\n"),
        BOARD_FILE.replace('"', "\u201d"),
        BOARD_FILE.replace("xo", "XO"),
    ],
)
def test_an_untidy_board_file_reads_the_same(tmp_path, untidy, encoding):
    (tmp_path / "set.toml").write_bytes(untidy.encode(encoding))
    board = Board.load(tmp_path / "set.toml")
    assert (board, board.name, board.marbles) == (Board.named("mini"), "café", 2)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (BOARD_FILE.replace("rows", "row"), "unknown key 'row'"),
        (BOARD_FILE.replace("marbles = 2", "marbles = 0"), "marbles must be"),
        (BOARD_FILE.replace("xooxx", "x00xx"), "row 2's pattern holds '0'"),
        ("rows = " + "[" * 5000, "not valid TOML"),
        ("#" * (text.LONGEST_RECORD + 1), "longer than the limit"),
    ],
    ids=range(5),
)
def test_a_bad_board_file_is_named_with_its_fault(tmp_path, written, cause):
    (tmp_path / "set.toml").write_text(written, encoding="utf-8")
    with pytest.raises(BoardError, match=f"set.toml.*{cause}"):
        Board.load(tmp_path / "set.toml")


@pytest.mark.parametrize("load", [Board.load, Game.load])
def test_a_missing_file_is_named(tmp_path, load):
    with pytest.raises(StayAliveError, match=r"absent\.txt.*no such file"):
        load(tmp_path / "absent.txt")


def test_text_past_the_limits_is_refused():
    with pytest.raises(NotationError, match="at most"):
        Position.parse("." * (text.LONGEST_RECORD + 1))
    with pytest.raises(NotationError, match="line 2 is longer"):
        list(files.read_lines(io.BytesIO(b"a\n" + b"." * (text.LONGEST_LINE + 1))))


def test_a_long_record_is_read_whole():
    moves = "r1+ c1+ r2+ c2+ r1- c1- r2- c2- " * 12_500
    game = Game.parse(f"board xxxx,xxxx/xxxx,xxxx 12/.. 22/22 1 moves {moves}")
    assert len(game.moves) == 100_000 and game.end.notches == ((2, 2), (2, 2))


def test_a_failed_save_leaves_nothing_behind(tmp_path):
    with pytest.raises(StayAliveError, match="cannot write"):
        Game(SMALL).save(tmp_path / "absent" / "game.txt")
    assert not list(tmp_path.iterdir())


PIECES = st.sampled_from(
    [
        *'./,-*+#0123459 \n"[]=',
        "board ",
        "rules ",
        " moves ",
        "r1",
        "c9",
        "xo",
        "²",
        "٣",
        "\0",
        "\ud800",
        "9" * 70,
    ]
)


@st.composite
def mangled(draw, original):
    start = draw(st.integers(0, len(original)))
    inserted = "".join(draw(st.lists(PIECES | st.text(max_size=3), max_size=4)))
    return original[:start] + inserted + original[start + draw(st.integers(0, 6)) :]


def reads_or_refuses(read, *arguments):
    try:
        return read(*arguments) is not None
    except StayAliveError as error:
        return len(str(error).splitlines()) == 1 and len(str(error)) < 600


@settings(max_examples=1500)
@given(st.text() | mangled(RECORD) | mangled("r3c2") | mangled("21" + "1" * 14 + "1" + "0" * 47 + "2h1o"))
def test_no_text_breaks_a_parser(written):
    assert all(
        reads_or_refuses(read, written) for read in (Position.parse, Game.parse, Move.parse, Board.named)
    )


@settings(max_examples=400)
@given(st.binary(max_size=60) | mangled(BOARD_FILE).map(lambda written: written.encode(errors="replace")))
def test_no_bytes_break_a_file_reader(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "mangled"
    path.write_bytes(content)
    assert reads_or_refuses(Board.load, path) and reads_or_refuses(Game.load, path)
