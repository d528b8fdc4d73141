"""Reads the text of a position or a record into plain fields. It knows neither boards nor the rules of play.

Every error goes through `Source.error`, so each quotes the word at which reading stopped, and its line.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NoReturn

from ..errors import NotationError, StayAliveError, quoted
from . import prose
from .notes import KNOWLEDGE, Notes, tags_in
from .source import GRID, LIST_NUMBER, ONE_AT_A_TIME, Source, Word, loose_fields, starts_a_position
from .text import counted, in_quotes
from .words import COURSE_DIGITS, EXAMPLE, STANDARD, UNKNOWN, check_rules, read_notches, variant_of

_KEYWORD = re.compile(rf"\s*+(board|{prose.RULES_KEYWORD})(?:\s*+[:=]|(?!\S))", re.IGNORECASE)
_MOVES = re.compile(r"\bmoves\b:?", re.IGNORECASE)
# A space beside a comma or a slash does not end a word.
_WORD = re.compile(r"\s*+((?:[^\s,/]|\s*+[,/]\s*+)++)")
_JOINER = r"(?:\s*+[+,&]\s*+| and | ++)"
_RULES = re.compile(
    rf"\s*+((?:{prose.RULE})(?:{_JOINER}(?:{prose.RULE}))*+)\.?(?!\S)(?!\s*+[+,])", re.IGNORECASE
)
_PLUS = re.compile(r"\s*+\+")
_SETTING = re.compile(r"[0-9]{1,99}/[0-9]{1,99}")


@dataclass
class Written:
    """A position as written: the arguments of `Position.build`, the word for each, and where moves begin."""

    source: Source
    arguments: dict[str, Any] = field(default_factory=dict)
    words: dict[str, Word] = field(default_factory=dict)
    moves_at: int = 0
    boards: list[Word] = field(default_factory=list)
    """Each name or list of patterns that follows the word `board`."""
    rows: tuple[str, ...] = ()
    is_unknown: bool = False
    is_course: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def marks_open_cells(self) -> bool:
        """Whether the grid says which cells are open. With no board named, it is then a blind game."""
        return self.is_unknown or not {"o", "_"}.isdisjoint("".join(self.rows))

    @property
    def knowledge(self) -> list[re.Match[str]]:
        return [found for _, text in self.source.comments if (found := KNOWLEDGE.fullmatch(text))]

    @property
    def holds_slips(self) -> bool:
        return any(note["slips"] for note in self.knowledge)

    @property
    def notes(self) -> Notes:
        """Only its tags can be relied on, since the moves are not read yet."""
        return Notes.read(self.source.comments, ())

    def check_result(self, winner: int | None) -> None:
        """A result such as 0-1 may close an unfinished game, but may not contradict a finished one."""
        for result in self.source.results if winner else ():
            if result not in ("*", {1: "1-0", 2: "0-1"}.get(winner or 0)):
                raise NotationError(
                    f"the result {quoted(result)} contradicts the moves, by which player {winner} wins"
                )

    @contextmanager
    def blaming(self, word: Word | None = None, prefix: str = "") -> Iterator[None]:
        """An error quotes this word, or else the one that gave the argument which it is about."""
        try:
            yield
        except StayAliveError as error:
            word = word or self.words.get(error._argument or "") or self.words["marbles"]
            error.args = self.source.error(word, f"{prefix}{error}").args
            raise


def _spelt_rules(text: str) -> str:
    names = re.findall(prose.RULE, text.lower())
    return "+".join("-".join(re.findall(r"round|lock|first|slide|\d|[a-z]+", name)) for name in names)


def _numbers_in(given: dict[str, Any]) -> dict[str, list[list[int]]]:
    """For each tag that names a field of the position: the lists of numbers that agree with it."""
    owners = list(given["marbles"].values())
    players = max(2, given.get("players", 0), len(given.get("last", ())), *owners)
    hand = list(given.get("hand", [0] * players))
    marbles = [held + owners.count(player) for player, held in enumerate(hand, 1)]
    notches = [int("".join(map(str, layer))) for layer in given["notches"]]
    hands = [hand, list(set(hand))]
    # In mid-game, a tag may give what each player began with.
    each = {"marbles": [marbles, list(set(marbles))]} if not owners else {}
    turn = {"turn": [[given["turn"]]], "tomove": [[given["turn"]]]}
    return turn | each | {"players": [[players]], "hand": hands, "hands": hands, "notches": [notches]}


class _Reader:
    """Reads the words before `moves`, from left to right."""

    def __init__(self, text: str, rules: str | None, is_unknown: bool) -> None:
        self._source = source = Source(text)
        keyword = _MOVES.search(source.code)
        self._at, self._end = 0, keyword.start() if keyword else len(source.code)
        self._keyword = keyword and Word("moves", *keyword.span())
        self._previous = Word("", 0, 0)
        self._rules = None if rules is None else check_rules(rules)
        self._queued: list[Word] = []
        moves_at = keyword.end() if keyword else len(source.code)
        self.written = Written(source, moves_at=moves_at, is_unknown=is_unknown)

    def _fail(self, word: Word, cause: object, kind: type[StayAliveError] = NotationError) -> NoReturn:
        raise self._source.error(word, cause, kind) from None

    def _next(self) -> Word | None:
        if self._queued:
            self._previous = self._queued.pop(0)
            self._at = self._previous.end
            return self._previous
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
        if number := LIST_NUMBER.match(self._source.code, self._at):
            self._at = number.end()
        if loose := loose_fields(self._source.code, self._at):
            self._queued = list(loose)
        first = self._required(f"a position: a grid, notches and a turn, such as '{EXAMPLE}'")
        if re.match(r"[0-9]{9}", first.text):
            self._read_course(first)
        else:
            self._read_fields(first)
        self._obey_tags()
        self._check_prose()
        self.written.arguments["rules"] = self._rules or STANDARD
        return self.written

    def _read_prefix(self) -> None:
        while keyword := _KEYWORD.match(self._source.code, self._at, self._end):
            self._at, self._previous = keyword.end(), Word(keyword[1].lower(), *keyword.span(1))
            if self._previous.text != "board":
                self._agree_on_rules(self._name_of_rules())
            elif (word := self._required("a board's name or its patterns")).text == UNKNOWN:
                self.written.is_unknown = True
            else:
                self.written.boards.append(word)

    def _name_of_rules(self) -> Word:
        if known := _RULES.match(self._source.code, self._at, self._end):
            self._at, self._previous = known.end(), Word(_spelt_rules(known[1]), *known.span(1))
            return self._previous
        word = self._required("the name of the rules")
        while word.text.endswith("+") or _PLUS.match(self._source.code, self._at):
            more = self._required("the name of a rule after +")
            word = Word(word.text + more.text, word.start, more.end)
        return word

    def _obey_tags(self) -> None:
        """A tag that could change the game does so, or must agree with it, even after a #."""
        for _, comment in self._source.comments:
            for name, value in tags_in(comment):
                try:
                    self._obey_tag(name.lower().replace("_", ""), value.strip().lower())
                except StayAliveError as error:
                    raise type(error)(
                        f"in the tag {quoted(f'[{name} {in_quotes(value)}]', 80)}: {error}"
                    ) from None

    def _obey_tag(self, name: str, value: str) -> None:
        given, word = self.written.arguments, self.written.words["marbles"]
        numbers = list(map(int, re.findall(r"[0-9]{1,9}", value)))
        if re.fullmatch(prose.RULES_KEYWORD, name) and (known := _RULES.fullmatch(value)):
            self._agree_on(_spelt_rules(known[1]))
        elif re.fullmatch(prose.RULES_KEYWORD, name) and prose.rules_named(value):
            raise NotationError("it speaks of a rule: give only its name, such as snake or first-slide-2")
        elif prose.rules_named(name) and value not in ("", "no", "false"):
            self._source.prose.append((1, f"{name} {value}"))
        elif name == "board" and value == UNKNOWN:
            self.written.is_unknown = True
        elif name == "board" and re.fullmatch(r"travel|classic|mini|[xo,]+/[xo,]+", value):
            self.written.boards.append(word._replace(text=value))
        elif numbers and name in (stated := _numbers_in(given)) and numbers not in stated[name]:
            raise NotationError("the position says otherwise")

    def _check_prose(self) -> None:
        """Refuse a line of prose that speaks of a rule which would matter here, and is not in force."""
        given, variant = self.written.arguments, variant_of(self._rules or STANDARD)
        is_placing = any(given.get("hand", ()))
        players = max(given.get("players", 0), len(given.get("last", ())), *given["marbles"].values())
        for number, line in self._source.prose:
            is_left_out = {
                "snake": is_placing and not variant.snake,
                "round-lock": players > 2 and not variant.round_lock,
                "first-slide": is_placing and str(variant.first_slider + 1) not in line,
            }
            for rule in filter(is_left_out.get, prose.rules_named(line)):
                raise NotationError(
                    f"line {number}, {quoted(line, 80)}, speaks of a rule that would change the game: write "
                    f"'rules {rule.replace('slide', 'slide-N')}' to play by it, or start the line with #"
                )

    def _agree_on(self, rules: str) -> None:
        if self._rules not in (None, stated := check_rules(rules)):
            raise NotationError(f"this contradicts the rules {self._rules}")
        self._rules = stated

    def _agree_on_rules(self, word: Word) -> None:
        with self.written.blaming(word):
            self._agree_on(word.text)
        self.written.words["rules"] = word

    def _read_fields(self, grid: Word) -> None:
        rows = self._read_grid(grid)
        setting = self._required(
            expected := "the rows' notches, /, and the columns' notches, such as 132/211"
        )
        if not _SETTING.fullmatch(setting.text):
            if _SETTING.fullmatch(grid.text) and re.fullmatch(r"[.0-9ox/?_]+", setting.text):
                self._fail(grid, "expected the grid before the notches, such as .11/..2/2..")
            if len(rows) == 1 and len(setting.text) == len(grid.text) and GRID.fullmatch(setting.text):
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
        self.written.rows = tuple(rows)

    def _read_grid(self, word: Word) -> list[str]:
        rows = word.text.replace("x", ".").replace("?", "_").split("/")
        for number, row in enumerate(rows, 1):
            stray = row.strip(".123456789o_")
            if re.fullmatch(r"[xo,]+/[xo,]+", word.text) and "," in word.text:
                if self.written.boards:
                    self._fail(self.written.boards[-1], "expected nothing between 'board' and its patterns")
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
        if word and re.match(rf"{prose.MOVE}|\d+[.)](?![.1-9]*/)", word.text):
            self._fail(word, "expected the word 'moves' before any moves")
        if word and starts_a_position(word.text):
            self._fail(word, ONE_AT_A_TIME)
        if word and _KEYWORD.match(self._source.code, word.start):
            self._fail(word, "expected the rules before the position, and not after it")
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
        self.written.rows, self.written.is_course = ("." * 7,) * 7, True
        self.written.moves_at = word.start + COURSE_DIGITS
        self._source.code = _MOVES.sub(lambda found: " " * len(found[0]), self._source.code, 1)


def read(text: str, rules: str | None = None, *, is_unknown: bool = False) -> Written:
    """The text must agree with `rules`, if they are given. `is_unknown` is as if it began `board unknown`."""
    return _Reader(text, rules, is_unknown).read()
