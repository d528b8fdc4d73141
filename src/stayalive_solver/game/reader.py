"""Reads the text of positions and records. Whether they obey the rules is decided elsewhere.

Every error goes through `Source.error`, so each quotes the word at which reading stopped, and its line.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from ..errors import BoardError, NotationError, StayAliveError, quoted
from .board import BUILT_IN, BoardLike, as_board, board_in_text, label_of
from .move import Move, hint_for, read_move
from .notation import COURSE_DIGITS, EXAMPLE, MARKS, RULES, STANDARD, board_for, check_rules, read_notches
from .text import LINE_BREAK, check_text, counted, plain

_KEYWORD = re.compile(r"\s*+(board|rules)(?:\s*+[:=]|(?!\S))", re.IGNORECASE)
_MOVES = re.compile(r"\bmoves\b:?", re.IGNORECASE)
# A space beside a comma or a slash does not end a word.
_WORD = re.compile(r"\s*+((?:[^\s,/]|\s*+[,/]\s*+)++)")
_PLUS = re.compile(r"\s*+\+")
_LIST_NUMBER = re.compile(r"\s*+[0-9]{1,9}[.)]\s++(?=[.1-9o/]++\s++[1-3]++/[1-3]++(?!\S))")
_QUOTING = re.compile(r"\s*+(?:>\s*+)++|\s*+```\w*+\s*+$")
_GRID, _SETTING = re.compile(r"[.1-9o]+(/[.1-9o]+)*"), re.compile(r"[0-9]{1,99}/[0-9]{1,99}")
_MOVE = r"r[1-8]c[1-8](?!\d)|[rc][1-8] ?[+-]|[hv][1-8][oi]"
_MOVE_NUMBER = r"\d++\s?(?:\.+|[):])"
_SHOWS = r"(?:[^\S\n]*+:[^\S\n]*+([.ox1-4]++))?"
_AFTER_MOVES = re.compile(
    rf"{_MOVE_NUMBER}|({_MOVE}){_SHOWS}(?:[^\S\n]*+([!?]+))?|([^\s,;.][^\s,;]*)", re.IGNORECASE
)
_EXCERPT = 80


class Word(NamedTuple):
    """`text` is in lower case, and without spaces. It is empty where the text has ended."""

    text: str
    start: int
    end: int


class WrittenMove(NamedTuple):
    move: Move
    mark: str
    word: Word
    shows: str | None  # What the slider's line then showed, with `o` for an open cell.


class Source:
    """A text, split into its `code` and its `comments`. Each comment comes with its place in the code."""

    def __init__(self, text: str, what: str = "a position") -> None:
        lines, self.comments, length = list[str](), list[tuple[int, str]](), 0
        typed = LINE_BREAK.split(check_text(text, what))
        has_begun = what != "a position"
        for number, line in enumerate(typed, 1):
            code, has_comment, comment = line.partition("#")
            code = unicodedata.normalize("NFKC", plain(code))
            code = code[found.end() :] if (found := _QUOTING.match(code)) else code
            if not has_begun and code.strip():
                if number < len(typed) and _is_title(code) and _WORD.match("".join(typed[number:][:50])):
                    code, has_comment, comment = "", "#", line.lstrip("> \ufeff")
                else:
                    has_begun = True
            lines.append(code)
            length += len(code) + 1
            if has_comment:
                self.comments.append((length - 1, comment.strip()))
        self.code = _without_quotes("\n".join(lines))

    def error(self, word: Word, cause: object, kind: type[StayAliveError] = NotationError) -> StayAliveError:
        code, (_, start, end) = self.code, word
        if not code.strip():
            return kind(f"the text is empty: {cause}")
        first, last = code.rfind("\n", 0, start) + 1, (code + "\n").index("\n", start)
        # Of a long line, only the part round the word is shown.
        shown_from = max(first, min(start - _EXCERPT // 2, last - _EXCERPT))
        line = quoted("..." * (shown_from > first) + code[shown_from:last].strip(), _EXCERPT + 6)
        number = f"line {code.count(chr(10), 0, start) + 1}, " * ("\n" in code.rstrip() or bool(first))
        return kind(
            f"{'at' if word.text else 'after'} {quoted(code[start:end].strip())} in {number}{line}: {cause}"
        )

    def moves(self, start: int = 0) -> Iterator[WrittenMove]:
        """Move numbers, commas and semicolons are passed over."""
        for found in _AFTER_MOVES.finditer(self.code, start):
            word, (move, shows, mark, other) = Word(found[0].lower(), *found.span()), found.groups()
            if other and _starts_a_position(word.text):
                raise self.error(word, _ONE_AT_A_TIME)
            if other:
                raise self.error(word, f"expected a move: {hint_for(word.text)}")
            if mark and mark not in MARKS:
                raise self.error(word, f"expected one of the marks {' '.join(MARKS)} after the move")
            if move:
                yield WrittenMove(read_move(move.lower().replace(" ", "")), mark or "", word, shows)


_ONE_AT_A_TIME = "expected no more, but this holds more than one position or record: give one at a time"


def _without_quotes(code: str) -> str:
    """A pasted argument may still have its quotes. Spaces take their place, so that nothing shifts."""
    inner = code.strip()
    if len(inner) > 1 and inner[0] == inner[-1] and inner[0] in "\"'`":
        return code.replace(inner, f" {inner[1:-1]} ")
    return code


def _is_title(line: str) -> bool:
    """Whether a line is prose. One that may be a slip for a part of the notation is not passed over."""
    if re.search(
        rf"[.1-9]/[.1-9o]|o/[.1-9]|[0-9]{{9}}|[xo]{{3}}[,/]|\b({_MOVE})",
        re.sub(r"\d+/\d+/\d{4}", "", line.lower()),
    ):
        return False
    import difflib  # Few texts have a title.

    words = re.findall(r"[^\W\d_][\w-]*", line.lower())
    return (
        bool(words)
        and not difflib.get_close_matches(words[0], ("board", "rules", "moves"), cutoff=0.7)
        and not {*BUILT_IN, *RULES, "board", "rules"} & set(words)
    )


def _starts_a_position(word: str) -> bool:
    return word.rstrip(":") == "board" or ("/" in word and _GRID.fullmatch(word) is not None)


@dataclass
class Written:
    """A position as written: the arguments of `Position.build`, the word for each, and where moves begin."""

    source: Source
    arguments: dict[str, Any] = field(default_factory=dict)
    words: dict[str, Word] = field(default_factory=dict)
    moves_at: int = 0
    grid: tuple[str, ...] | None = None
    """The rows of the grid, if it says which cells are open. With no board, it is then a blind game."""

    def located(self, error: StayAliveError) -> StayAliveError:
        """An error about one of the arguments, at the word that gave it."""
        return self.source.error(
            self.words.get(error._argument or "") or self.words["marbles"], error, type(error)
        )


class _Reader:
    """Reads the words before `moves`, from left to right."""

    def __init__(self, text: str, board: BoardLike | None, rules: str | None, is_blind: bool) -> None:
        self._source = source = Source(text)
        keyword = _MOVES.search(source.code)
        self._at, self._end = 0, keyword.start() if keyword else len(source.code)
        self._keyword = keyword and Word("moves", *keyword.span())
        self._previous, self._is_unknown, self._may_be_blind = Word("", 0, 0), False, is_blind
        self._board, self._rules = (
            None if board is None else as_board(board),
            None if rules is None else check_rules(rules),
        )
        self.written = Written(source, moves_at=keyword.end() if keyword else len(source.code))

    def _fail(self, word: Word, cause: object, kind: type[StayAliveError] = NotationError) -> NoReturn:
        raise self._source.error(word, cause, kind) from None

    def _next(self) -> Word | None:
        found = _WORD.match(self._source.code, self._at, self._end)
        if found:
            self._at, self._previous = found.end(), Word("".join(found[1].lower().split()), *found.span(1))
        return self._previous if found else None

    def _required(self, expected: str) -> Word:
        return self._next() or self._fail(
            self._keyword or self._previous._replace(text=""), f"expected {expected}"
        )

    def _keep(self, argument: str, word: Word, value: object) -> None:
        self.written.arguments[argument], self.written.words[argument] = value, word

    def read(self) -> Written:
        self._read_prefix()
        if number := _LIST_NUMBER.match(self._source.code, self._at):
            self._at = number.end()
        first = self._required(f"a position: a grid, notches and a turn, such as '{EXAMPLE}'")
        if re.match(r"[0-9]{9}", first.text):
            self._read_course(first)
        else:
            self._read_fields(first)
        self.written.arguments |= {"board": self._board, "rules": self._rules or STANDARD}
        return self.written

    def _read_prefix(self) -> None:
        while keyword := _KEYWORD.match(self._source.code, self._at, self._end):
            self._at, self._previous = keyword.end(), Word(keyword[1].lower(), *keyword.span(1))
            is_board = self._previous.text == "board"
            word = self._required("a board's name or its patterns" if is_board else "the name of the rules")
            while not is_board and (word.text.endswith("+") or _PLUS.match(self._source.code, self._at)):
                more = self._required("the name of a rule after +")
                word = Word(word.text + more.text, word.start, more.end)
            try:
                self._agree_on_board(word.text) if is_board else self._agree_on_rules(word.text)
            except StayAliveError as error:
                self._fail(word, error, type(error))
            if not is_board:
                self.written.words["rules"] = word

    def _agree_on_board(self, name: str) -> None:
        if name == "unknown":
            self._is_unknown = True
            return
        stated = board_in_text(name)
        if self._board not in (None, stated):
            raise BoardError(f"this contradicts the board '{label_of(self._board)}'")
        self._board = self._board or stated

    def _agree_on_rules(self, name: str) -> None:
        if self._rules not in (None, stated := check_rules(name)):
            raise NotationError(f"this contradicts the rules {self._rules}")
        self._rules = stated

    def _read_fields(self, grid: Word) -> None:
        rows = self._read_grid(grid)
        setting = self._required(
            expected := "the rows' notches, /, and the columns' notches, such as 132/211"
        )
        if not _SETTING.fullmatch(setting.text):
            if _SETTING.fullmatch(grid.text):
                self._fail(grid, "expected the grid before the notches, such as .11/..2/2..")
            if len(rows) == 1 and len(setting.text) == len(grid.text) and _GRID.fullmatch(setting.text):
                self._fail(
                    setting, "expected the grid's rows joined by /, top row first, such as .11/..2/2.."
                )
            self._fail(setting, f"expected {expected}")
        self._keep("notches", setting, read_notches(setting.text))
        turn = self._required(expected := "the turn: the number of the player to move")
        if not re.fullmatch(r"[0-9]{1,9}", turn.text):
            self._fail(turn, f"expected {expected}")
        self._keep("turn", turn, int(turn.text))
        self._read_lists()
        if self._is_unknown or "o" in grid.text:
            self.written.grid = tuple(rows)
        if self._board is None and (self.written.grid or self._may_be_blind):
            return
        try:
            self._board = board_for("grid", len(rows), len(rows[0]), self._board)
        except BoardError as error:
            self._fail(grid, error, BoardError)

    def _read_grid(self, word: Word) -> list[str]:
        rows = word.text.split("/")
        for number, row in enumerate(rows, 1):
            stray = row.strip(".123456789o")
            if re.fullmatch(r"[xo,]+/[xo,]+", word.text) and word.text.strip("o/"):
                self._fail(word, "expected the word 'board' before a board's patterns")
            if stray and len(rows) == 1:
                self._fail(
                    word, "expected a grid such as .11/..2/2.., or board or rules; a note starts with #"
                )
            if stray:
                self._fail(
                    word, f"expected ., o or an owner's digit, but grid row {number} holds {quoted(stray[0])}"
                )
            if len(row) != len(rows[0]):
                cells = f"row {number} has {counted(len(row), 'cell')}, but row 1 has {len(rows[0])}"
                self._fail(word, f"expected rows of one length, but the grid is ragged: {cells}")
        owners = {(r, c): owner for r, row in enumerate(rows, 1) for c, owner in enumerate(row, 1)}
        self._keep("marbles", word, {cell: int(owner) for cell, owner in owners.items() if owner.isdigit()})
        return rows

    def _next_list(self) -> Word | None:
        word = self._next()
        if word and re.match(rf"{_MOVE}|\d+[.)](?![.1-9]*/)", word.text):
            self._fail(word, "expected the word 'moves' before any moves")
        if word and _starts_a_position(word.text):
            self._fail(word, _ONE_AT_A_TIME)
        return word

    def _read_lists(self) -> None:
        if last := self._next_list():
            entries = last.text.split(",", 9)
            if re.fullmatch(r"[0-9]+(,[0-9]+)+", last.text):
                self._fail(
                    last, "expected the last moves before the hands: write - for each player, as in -,-"
                )
            if not all(re.fullmatch(r"-|[rc][1-8]\*?", entry) for entry in entries):
                self._fail(
                    last, "expected each player's last slider, such as -,r3 or c1,r3*, or the word 'moves'"
                )
            if len(entries) < 2:
                self._fail(last, f"expected a last move for each player, as in -,{entries[0]}")
            self._keep("last", last, tuple(None if entry == "-" else entry for entry in entries))
        if hand := self._next_list():
            if not re.fullmatch(r"[0-9]{1,9}(,[0-9]{1,9}){1,9}", hand.text):
                self._fail(hand, "expected each player's marbles in hand, such as 4,4, or the word 'moves'")
            self._keep("hand", hand, tuple(map(int, hand.text.split(","))))
        if extra := self._next_list():
            self._fail(extra, "expected the word 'moves', or nothing, after the position's five fields")

    def _read_course(self, word: Word) -> None:
        """Moves may follow the digits at once, with or without the word `moves`."""
        digits = re.split(r"[^0-9]", self._source.code[word.start : word.end], maxsplit=1)[0]
        if self._board not in (None, BUILT_IN["classic"]):
            self._fail(
                word, "the course format is always on classic, which contradicts the board", BoardError
            )
        if len(digits) != COURSE_DIGITS:
            self._fail(word, f"expected the course format's {COURSE_DIGITS} digits, not {len(digits)}")
        players, turn, *numbers = map(int, digits)
        for place, notch in enumerate(numbers[:14], 3):
            if notch > 2:
                self._fail(word, f"expected a notch from 0 to 2 as digit {place}, not {notch}")
        notches = [notch + 1 for notch in numbers[:14]]
        marbles = {(at // 7 + 1, at % 7 + 1): owner for at, owner in enumerate(numbers[14:]) if owner}
        self._keep("marbles", word, marbles)
        self.written.arguments |= {"notches": (notches[:7], notches[7:]), "turn": turn, "players": players}
        self._board, self.written.moves_at = BUILT_IN["classic"], word.start + COURSE_DIGITS
        self._source.code = _MOVES.sub(lambda found: " " * len(found[0]), self._source.code, 1)


def read(
    text: str, board: BoardLike | None = None, rules: str | None = None, *, is_blind: bool = False
) -> Written:
    """With no board, the grid's size names a built-in one, unless the text or `is_blind` says it is blind."""
    return _Reader(text, board, rules, is_blind).read()
