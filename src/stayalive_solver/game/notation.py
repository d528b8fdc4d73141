"""Reads and writes the text of positions and records. Whether they obey the rules is decided elsewhere."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..errors import BoardError, NotationError, StayAliveError, quoted
from .board import BUILT_IN, Board, as_board, board_of_size, label_of
from .move import Move, read_move
from .text import clean, counted

RULES = ("standard", "round-lock")
COURSE_DIGITS = 65
EXAMPLE = ".11/..2/2.. 132/211 1"

Cell = tuple[int, int]
Notches = tuple[tuple[int, ...], tuple[int, ...]]

_SETTING = re.compile(r"(?<!\S)[1-3]+/[1-3]+(?!\S)")
_MOVE_NUMBER = r"\d+\s?(?:\.+|[):])"
_MOVE_WORD = re.compile(
    rf"{_MOVE_NUMBER}|(r[1-8]c[1-8](?!\d)|[rc][1-8] ?[+-]|[hv][1-8][oi]|[^\s,;.][^\s,;]*)"
)


@dataclass(frozen=True)
class Fields:
    """A position as written: the arguments of `Position.build`, and the text of any moves after it."""

    board: Board
    rules: str
    marbles: dict[Cell, int]
    notches: Notches
    turn: int
    players: int | None = None
    last: tuple[str | None, ...] | None = None
    hand: tuple[int, ...] | None = None
    moves: str = ""


def check_rules(rules: str) -> str:
    if not isinstance(rules, str) or clean(rules, "rules") not in RULES:
        raise NotationError(f"unknown rules {quoted(rules)}: the known ones are {', '.join(RULES)}")
    return clean(rules, "rules")


def read(text: str, board: Board | str | None, rules: str | None) -> Fields:
    if isinstance(text, str) and "\0" in text:
        raise NotationError("this is not text: it holds a NUL character")
    head, moves = [*re.split(r"\bmoves\b:?", clean(text, "a position"), maxsplit=1), ""][:2]
    words = re.sub(r" ?([,/]) ?", r"\1", " ".join(head.split())).split(" ", 20) if head.strip() else []
    board, words = _agreed_board(board, words)
    rules, words = _agreed_rules(rules, words)
    if words and words[0] == "board":
        board, words = _agreed_board(board, words)
    if words and re.match(r"[0-9]{9}", words[0]):
        return _read_course(" ".join([*words, moves]), board, rules)
    _name_slips(words, moves)
    if not 3 <= len(words) <= 5:
        raise NotationError(_wrong_field_count(words))
    grid = _read_grid(words[0])
    board = board_for("grid", len(grid), len(grid[0]), board)
    marbles = {
        (r, c): int(owner) for r, row in enumerate(grid, 1) for c, owner in enumerate(row, 1) if owner != "."
    }
    notches, turn = read_notches(words[1]), _read_number("turn", words[2])
    last = _read_last(words[3]) if len(words) > 3 else None
    hand = (
        tuple(_read_number("hand", number) for number in words[4].split(",", 9)) if len(words) > 4 else None
    )
    return Fields(board, rules, marbles, notches, turn, last=last, hand=hand, moves=moves)


def _name_slips(words: list[str], moves: str) -> None:
    """Slips that would otherwise be reported as something wrong with a later field."""
    if (
        len(words) > 1
        and all(re.fullmatch(r"[.1-9]+", word) for word in words[:2])
        and len(words[0]) == len(words[1])
    ):
        raise NotationError("the grid's rows must be joined by /, top row first, such as .11/..2/2..")
    if (
        len(_SETTING.findall(" ".join([*words[1:], moves]))) > 1
        or "board" in words
        or re.search(r"\bboard\b", moves)
    ):
        raise NotationError("this holds more than one position or record: give one at a time")
    for word in words[3:]:
        if re.match(r"r[1-8]c[1-8]|[rc][1-8][+-]|[hv][1-8][oi]|\d+\.", word):
            raise NotationError(f"{quoted(word)} looks like a move: put the word 'moves' before any moves")


def _wrong_field_count(words: list[str]) -> str:
    if len(words) > 5:
        return f"{quoted(words[5])} follows the position's five fields: put the word 'moves' before any moves"
    missing = ("grid", "notches", "turn")[len(words)]
    return f"the position lacks its {missing}: it needs a grid, notches and a turn, such as '{EXAMPLE}'"


def _after_keyword(keyword: str, words: list[str]) -> tuple[str | None, list[str]]:
    if words[:1] != [keyword]:
        return None, words
    if len(words) == 1:
        raise NotationError(f"nothing follows the word '{keyword}'")
    return words[1], words[2:]


def _agreed_board(given: Board | str | None, words: list[str]) -> tuple[Board | None, list[str]]:
    board = None if given is None else as_board(given)
    stated, words = _after_keyword("board", words)
    if stated is not None and board is not None and as_board(stated) != board:
        raise BoardError(
            f"the text says board {quoted(stated)}, which contradicts the board '{label_of(board)}'"
        )
    return board or (None if stated is None else as_board(stated)), words


def _agreed_rules(given: str | None, words: list[str]) -> tuple[str, list[str]]:
    stated, words = _after_keyword("rules", words)
    named = [check_rules(rules) for rules in (stated, given) if rules is not None]
    if len(set(named)) > 1:
        raise NotationError(f"the text says rules {named[0]}, which contradicts the rules {named[1]}")
    return (named or RULES)[0], words


def board_for(what: str, height: int, width: int, board: Board | None) -> Board:
    """The given board if it has this size, else the built-in one that has."""
    board = board or board_of_size(height, width)
    if board is None:
        sizes = ", ".join(f"{name} is {known.height}×{known.width}" for name, known in BUILT_IN.items())
        raise BoardError(
            f"no built-in board has the {what}'s size, {height}×{width} ({sizes}): give the board"
        )
    if (board.height, board.width) != (height, width):
        size = f"{board.height}×{board.width}"
        raise BoardError(
            f"the {what}'s size is {height}×{width}, but the board '{label_of(board)}' is {size}"
        )
    return board


def _read_grid(word: str) -> list[str]:
    rows = word.split("/")
    for number, row in enumerate(rows, 1):
        if stray := row.strip(".123456789"):
            raise NotationError(
                f"grid row {number} holds {quoted(stray[0])}: use . for empty, or the owner's digit"
            )
        if len(row) != len(rows[0]):
            cells = counted(len(row), "cell")
            raise NotationError(f"the grid is ragged: row {number} has {cells}, but row 1 has {len(rows[0])}")
    return rows


def read_notches(text: str) -> Notches:
    found = re.fullmatch(r"([0-9]{1,99}) ?/ ?([0-9]{1,99})", clean(text, "notches"))
    if not found:
        raise NotationError(
            f"{quoted(text)} is not a setting: write the rows' notches, /, then the columns': 132/211"
        )
    return tuple(map(int, found[1])), tuple(map(int, found[2]))


def _read_number(field: str, word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", word):
        raise NotationError(f"the {field} must be a whole number, not {quoted(word)}")
    return int(word)


def _read_last(word: str) -> tuple[str | None, ...]:
    if re.fullmatch(r"[0-9,]+", word):
        raise NotationError(
            f"the last moves must come before the hand {quoted(word)}: write - for each player, as -,-"
        )
    return tuple(None if entry == "-" else entry for entry in word.split(",", 9))


def _read_course(text: str, board: Board | None, rules: str) -> Fields:
    classic = BUILT_IN["classic"]
    if board not in (None, classic):
        raise BoardError(
            "the course format is always on the classic board, which contradicts the board given"
        )
    digits = re.split(r"[^0-9]", text, maxsplit=1)[0]
    if len(digits) != COURSE_DIGITS:
        raise NotationError(f"the course format starts with {COURSE_DIGITS} digits, not {len(digits)}")
    players, turn, *numbers = map(int, digits)
    for place, notch in enumerate(numbers[:14], 3):
        if notch > 2:
            raise NotationError(f"digit {place} is {notch}, but the course format writes notches as 0 to 2")
    notches = tuple(notch + 1 for notch in numbers[:14])
    marbles = {(at // 7 + 1, at % 7 + 1): owner for at, owner in enumerate(numbers[14:]) if owner}
    return Fields(
        classic, rules, marbles, (notches[:7], notches[7:]), turn, players, moves=text[COURSE_DIGITS:]
    )


def read_moves(text: str) -> Iterator[Move]:
    """The moves of a record's clean text, less any move numbers and commas."""
    words = (found[1] for found in _MOVE_WORD.finditer(text) if found[1])
    for number, word in enumerate(words, 1):
        try:
            yield read_move(word[:100].replace(" ", ""))
        except NotationError as error:
            raise at_move(number, error) from None


def at_move(number: int, error: StayAliveError) -> StayAliveError:
    return type(error)(f"move {number}: {error}")


def write_setting(notches: Notches) -> str:
    return "/".join("".join(map(str, layer)) for layer in notches)


def write_fields(
    grid: Sequence[Sequence[int]],
    notches: Notches,
    turn: int,
    last: Sequence[str | None],
    hand: Sequence[int],
) -> str:
    rows = "/".join("".join(str(owner or ".") for owner in row) for row in grid)
    lists = ",".join(entry or "-" for entry in last), ",".join(map(str, hand))
    return f"{rows} {write_setting(notches)} {turn} {lists[0]} {lists[1]}"


def write_prefix(board: Board, rules: str) -> str:
    """The board and the rules, where they differ from what a reader would assume."""
    prefix = "" if board == board_of_size(board.height, board.width) else f"board {board} "
    return prefix + ("" if rules == RULES[0] else f"rules {rules} ")


def write_course(players: int, turn: int, notches: Notches, grid: Sequence[Sequence[int]]) -> str:
    setting = (notch - 1 for layer in notches for notch in layer)
    return "".join(map(str, (players, turn, *setting, *(owner for row in grid for owner in row))))
