"""A game at a real table, where the players see only which cells are open."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import BoardError, ImpossiblePositionError, NotationError, StayAliveError, quoted
from ..knowledge.evidence import Evidence
from ..knowledge.facts import Knowledge
from ..knowledge.odds import Odds
from ..notation import reader, words
from ..notation.entries import GAME, IDENTITY, Entry, new_identity
from ..notation.files import FilePath, naming_file, read_text
from ..notation.notes import HOLDS_SLIPS, KNOWLEDGE, NO_NOTES, Notes
from ..notation.observations import (
    CLOSED,
    FELL,
    NOT_ASKED,
    OPEN,
    Cell,
    Grid,
    Look,
    Notches,
    blank_grid,
    check_size,
    mark_at,
    marks_of,
    read_grid,
    with_marks,
)
from ..notation.reader import Written
from ..notation.source import Source
from ..notation.text import LONGEST_RECORD
from ..notation.words import UNKNOWN
from ..rules import rules as kernel
from ..rules.states import facts_of
from ..runtime.limits import whole_number
from .board import Board, board_for, move_on, solid_board
from .conversion import bit_of
from .looks import AnyNotches, Looks, evidence_of, looks_of_board, named_like, with_entries, with_evidence
from .move import Move, slider_in_words
from .packing import check_free_cells, check_notches, pack_setting
from .position import Position, as_position, check_marbles_shown, on_board
from .reading import COMMENT_WORDS, evidence_in_comments, line_shown, named_board, pulled
from .record import _Record, record_text, variations_of, with_variations
from .situation import AnyMove, Document, Situation
from .steps import Step, cells_marked, marked_fields, with_votes


class Setting:
    """What all the moments of one game share: the set, and which of its entries is this game's."""

    def __init__(self, looks: Looks, identity: str) -> None:
        self.looks = looks
        self.identity = identity
        self.before: Evidence = evidence_of(looks).without(identity)
        """All that is known of the set from elsewhere."""


class BlindGame(Situation, _Record):
    """A game on a set whose holes are not known, with the `looks` that it has given. It is immutable.

    It is a record, as a `Game` is, and also stands for its last position. Make one with `parse`, `load` or
    `of`.

    >>> game = BlindGame.parse(".1o/o.2/2.1 132/211 1")
    >>> game = game.play("r1+", shows="...")
    >>> game.turn, game.expects("r3+")
    (2, '???')
    """

    _setting: Setting
    _step: Step
    _whole: "BlindGame | None"
    """The game of which this is an earlier moment. A clash there may come from a slip before this one."""

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make a BlindGame with BlindGame.parse, BlindGame.load or BlindGame.of")

    @classmethod
    def parse(
        cls, text: str, looks: Looks | None = None, *, rules: str | None = None, lenient: bool = False
    ) -> "BlindGame":
        """Read a grid with `o` on its open cells, and any moves. `looks` is what else is known of the set.

        Answers that clash raise ContradictionError. With `lenient`, or in a saved record, they are set aside.
        """
        written = reader.read(text, rules)
        board = named_board(written, None)
        return blind_game_in(written, looks_of_board(board) if board else _checked(looks), lenient)

    @classmethod
    def load(
        cls, path: FilePath, looks: Looks | None = None, *, rules: str | None = None, lenient: bool = False
    ) -> "BlindGame":
        """Read a record from a file, as `parse` does. A file that cannot be read raises NotationError."""
        text = read_text(path, LONGEST_RECORD, NotationError)
        with naming_file(path):
            return cls.parse(text, looks, rules=rules, lenient=lenient)

    @classmethod
    def of(cls, position: Position | str, looks: Looks | None = None) -> "BlindGame":
        """What a player sees of a position. `looks` of another size raise BoardError."""
        position = as_position(position)
        height, width = position.board.height, position.board.width
        looks = _checked(looks) or Looks(height, width)
        if (looks.height, looks.width) != (height, width):
            raise BoardError(
                f"the looks are at a {looks.height}×{looks.width} set, but the board is {height}×{width}"
            )
        grid = with_marks((CLOSED * width,) * height, dict.fromkeys(position.open_cells, OPEN))
        return first_moment(Setting(looks, new_identity()), position, grid)._checked_after(None)

    @classmethod
    def _at(cls, like: Situation, setting: Setting, step: Step, notes: Notes = NO_NOTES) -> Self:
        game = object.__new__(cls)
        game._board, game._layout = like._board, like._layout
        game._rules, game._players = like._rules, like._players
        game._setting, game._step, game._notes, game._whole = setting, step, notes, None
        game._state = step.state
        facts = facts_of(like._layout, step.state)
        legal = facts.legal & ~step.opened if step.state.hand else facts.legal
        game._known_facts = facts._replace(legal=legal, open_cells=step.opened)
        return game

    def _with_notes(self, notes: Notes) -> Self:
        return self._at(self, self._setting, self._step, notes)

    def _after(self, plies: int) -> Self:
        return self._at(self, self._setting, self._step.history()[plies], self._notes)

    def _line(self, moves: str) -> Self:
        return self._after(0)._with_moves(Source(moves, "moves"), 0, lenient=True)

    def _check_tags(self, record: str) -> None:
        named_board(reader.read(record, self.rules), None)

    @cached_property
    def _knowledge(self) -> Knowledge:
        return self._setting.before.knowing(self._step.votes)

    @property
    def _odds(self) -> Odds:
        return self._knowledge.odds

    @property
    def has_left_the_toy(self) -> bool:
        """Whether its answers disagree with its confirmed set. No value is exact until that is mended."""
        return self._setting.before.is_confirmed and bool((self._whole or self)._doubted_cells)

    @cached_property
    def _fitting_board(self) -> Board:
        return named_like(self._setting.looks, *self._knowledge.fewest_holes())

    @cached_property
    def _likely_board(self) -> Board | None:
        """Once all is placed, only the holes under the marbles matter."""
        known, state = self._knowledge, self._state
        if (self._layout["cells"] if state.hand else state.occupied) & ~known.settled_cells:
            return None
        shown = on_board(self, self._fitting_board)
        agrees = shown.legal_moves() == self.legal_moves() and shown.open_cells.isdisjoint(self.marbles)
        return self._fitting_board if agrees else None

    @property
    def _exact_board(self) -> Board | None:
        return self._likely_board if self._setting.before.is_confirmed and not self.has_left_the_toy else None

    @property
    def _is_settled(self) -> bool:
        return not self._knowledge.unknown_share

    @property
    def _doubted_cells(self) -> list[Cell]:
        doubted = (self._knowledge.set_aside & (self._step.votes > 0)).any(axis=0)
        by_cell = doubted.reshape(self._board.height, self._board.width, -1).any(axis=2)
        return [(row + 1, column + 1) for row, column in np.argwhere(by_cell).tolist()]

    @property
    def _quiet_plies(self) -> int:
        now = self._state.occupied, self._state.hand
        return sum((step.state.occupied, step.state.hand) == now for step in self._step.history()[:-1])

    @property
    def _board_label(self) -> str:
        return UNKNOWN

    @cached_property
    def looks(self) -> Looks:
        """All that is known of the set, from this game and from elsewhere."""
        entry, (looks, before) = entry_of(self), (self._setting.looks, self._setting.before)
        # An older copy of a game adds nothing until it takes another turn.
        if any(other.kind == GAME and other.goes_on_from(entry) for other in before.used):
            return with_evidence(looks, before)
        return with_entries(looks, [entry])

    @property
    def _steps(self) -> list[Step]:
        return self._step.history()[1:]

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves, in the order of play."""
        return tuple(step.move for step in self._steps if step.move)

    @property
    def positions(self) -> tuple["BlindGame", ...]:
        """The game as it stood at the start, and after each move. Each knows only what was known then."""
        return tuple(map(self._moment, self._step.history()))

    def _moment(self, step: Step) -> "BlindGame":
        moment = self._at(self, self._setting, step)
        moment._whole = self._whole or self
        return moment

    @property
    def start(self) -> "BlindGame":
        """The game before its first move."""
        return self._moment(self._step.history()[0])

    @property
    def end(self) -> "BlindGame":
        """The game itself, since it stands for its last position."""
        return self

    def _expected(self, move: Move) -> dict[Cell, str]:
        notches = pulled(self.notches, move)
        return {cell: self._knowledge.mark_at(cell, notches) for cell in self._cells_over(move)}

    def expects(self, move: AnyMove) -> str:
        """What a slide's line will show, with `?` where that is not known. A placement shows nothing."""
        return "".join(self._expected(self._legal(move)[0]).values())

    def risks(self, move: AnyMove) -> dict[Cell, float]:
        """For every marble, the chance that this move drops it. It is 0 or 1 only where that is certain."""
        move = self._legal(move)[0]
        notches = pulled(self.notches, move)
        line = self._cells_over(move)
        return {cell: self._odds.of_opening(cell, notches) if cell in line else 0.0 for cell in self.marbles}

    def play(self, move: AnyMove, shows: str | None = None, *, lenient: bool = False) -> "BlindGame":
        """The game after a move. `shows` is what a slide's line then shows, unless all of that is known.

        Its cells go left to right or top to bottom, as in "o..o?". An open one is `o`, and `?` is one that
        was not asked about. If that clashes with what is known, it raises ContradictionError. With
        `lenient`, the game goes on, and `looks.suspects` names the answers that are set aside.
        """
        if isinstance(move, str) and ":" in move and shows is None:
            move, _, shows = move.partition(":")
        move, state = self._legal(move)
        if move.cell and not shows:
            step = self._step._replace(earlier=self._step, move=move, shows="", state=state)
            return self._at(self, self._setting, step, self._notes.going_on())
        marks = line_shown(self._board, move, shows) if shows else {}
        game = self._at(self, self._setting, self._slid(move, marks, lenient), self._notes.going_on())
        if shows:
            check_marbles_shown(game, marks, shows)
        return game if lenient else game._checked_after(self)

    def _slid(self, move: Move, marks: dict[Cell, str], lenient: bool) -> Step:
        seen, marbles = marks, self.marbles
        if not marks or NOT_ASKED in marks.values():
            expected = self._expected(move)
            seen = {
                cell: marks[cell] if marks.get(cell, NOT_ASKED) != NOT_ASKED else expected[cell]
                for cell in expected
            }
            unknown = [cell for cell, mark in seen.items() if mark == NOT_ASKED]
            if unknown and (not marks or (not lenient and not marbles.keys().isdisjoint(unknown))):
                example = "".join(expected.values()).replace(NOT_ASKED, CLOSED)
                raise NotationError(
                    f"say what {slider_in_words(move.slider or '')} shows after {move}, "
                    f"with o for each open cell, as in {move}:{example}"
                )
            # Everyone sees whether a marble falls, so its cell always has an answer.
            marks = dict.fromkeys(seen, NOT_ASKED) | marks
            marks |= {cell: OPEN if seen[cell] == OPEN else CLOSED for cell in seen if cell in marbles}
        opened = self._step.opened & ~int(self._layout["line"][bit_of(move) >> 1]) | cells_marked(seen, OPEN)
        state = kernel.State(*kernel.slide_showing(self._layout, self._state[:], bit_of(move), opened))
        votes = with_votes(
            self._step.votes, self._setting.before.geometry, pulled(self.notches, move), marks, marbles
        )
        return Step(self._step, move, "".join(marks.values()), votes, state, opened)

    def _checked_after(self, earlier: "BlindGame | None") -> Self:
        """It raises ContradictionError if its last answers have added a clash."""
        before = self._setting.before
        if self._knowledge.misfit > (earlier._knowledge if earlier else before.knowledge).misfit:
            raise before.with_entries([entry_of(self)]).clash()
        return self

    def _with_moves(self, source: Source, at: int, lenient: bool) -> Self:
        game, marks = self, []
        for number, written in enumerate(source.moves(at), 1):
            marks.append((written.word.start, written.mark))
            try:
                game = game.play(written.move, written.shows, lenient=lenient)  # type: ignore[assignment]
            except StayAliveError as error:
                error.args = source.error(written.word, f"move {number}: {error}").args
                raise
        comments = (each for each in source.comments if not KNOWLEDGE.fullmatch(each[1]))
        return game._with_notes(Notes.read(comments, marks))

    def correct(
        self,
        number: int,
        shows: str | None = None,
        *,
        move: AnyMove | None = None,
        notches: AnyNotches | None = None,
    ) -> "BlindGame":
        """The same game, with one thing that was entered mended. Moves count as in the record.

        `shows` is what a slide's line showed, and `move` is another handle, or another cell for a placement.
        For the number 0, `shows` is the first grid, and `notches` are the first notches.

        All later moves are kept, and variations through that move are mended too. If a later move would then
        be illegal, it raises that error.
        """
        steps = self._step.history()
        number = whole_number("the move's number", number, 0, len(steps) - 1)
        if (notches if number else move) is not None:
            raise StayAliveError(
                "move mends a move, from number 1, and notches mend the start, which is number 0"
            )
        if number:
            return self._with_move(number, steps[number], move, shows)
        start = self.start
        setting = check_notches(start.notches if notches is None else notches, self._board)[1]
        grid = check_size(
            Look(setting, read_grid(shows or steps[0].shows, "the grid")), *self._setting.before.size
        ).grid
        moved = Position._of(
            self._board, self._rules, self._players, start._state._replace(setting=pack_setting(setting))
        )
        return self._going_on_from(first_moment(self._setting, moved, grid), 0)

    def _with_move(self, number: int, old: Step, given: AnyMove | None, shows: str | None) -> "BlindGame":
        before = self._after(number - 1)
        move = move_on(self._board, old.move or "" if given is None else given)[0]
        if shows is not None or not move.slider:
            return self._going_on_from(before.play(move, shows, lenient=True), number)
        # An answer for the wrong slider may be of the line that moved, or of the one that was tapped.
        blank = NOT_ASKED * len(before.expects(move))
        games, errors = [], []
        for line in dict.fromkeys([old.shows if len(old.shows) == len(blank) else blank, blank]):
            try:
                games.append(self._going_on_from(before.play(move, line, lenient=True), number))
            except StayAliveError as error:
                errors.append(error)
            if old.move and old.move.slider == move.slider:
                break
        if not games:
            raise errors[0]
        return min(games, key=lambda game: game._knowledge.misfit)

    def _replayed(self, game: "BlindGame", number: int) -> "BlindGame":
        """`game` takes the place of this one's first moves."""
        for later, step in enumerate(self._steps[number:], number + 1):
            try:
                game = game.play(step.move or "", step.shows, lenient=True)
            except StayAliveError as error:
                raise type(error)(f"with that correction, move {later} fails: {error}") from None
        return game._with_notes(self._notes)

    def _going_on_from(self, mended: "BlindGame", number: int) -> "BlindGame":
        shared = list(map(str, self._steps[:number]))
        lines = {}
        for tag, line in variations_of(self).items():
            try:
                is_through = list(map(str, line._steps[:number])) == shared
                lines[tag] = line._replayed(mended, number) if is_through else line
            except StayAliveError as error:
                raise type(error)(f"in {tag}: {error}") from None
        return with_variations(self._replayed(mended, number), lines)

    def to_array(self, *, first: int = 1) -> NDArray[np.float32]:
        """The planes of `Position.to_array`. In the two of the strips' holes, 0.5 stands for unknown."""
        planes, known = super().to_array(first=first), self._knowledge
        facts = known.geometry.facts_at(self.notches)
        planes[0] = (self._step.opened & known.geometry.bits).reshape(facts.shape) != 0
        planes[1] = (known.slots[known.geometry.over[facts]] + 1) / 2
        planes[2] = (known.slots[known.geometry.under[facts]] + 1) / 2
        return planes

    def _about(self) -> Document:
        about = {"position": str(self).rstrip(), "board": UNKNOWN, "rules": self.rules, "turn": self.turn}
        return about | {
            "unknown": self._knowledge.unknown_share,
            "confirmed": self._setting.before.is_confirmed,
        }

    def __str__(self) -> str:
        """The record."""
        lines = ["board unknown", *([] if self.rules == words.STANDARD else [f"rules {self.rules}"])]
        lines += _knowledge_lines(self._setting.before.summary)
        lines += [f"# {HOLDS_SLIPS}"] * bool(self._knowledge.misfit or self._setting.before.knowledge.misfit)
        return record_text([*lines, _start_fields(self)], self._steps, self._notes, keyword="moves ")

    def __repr__(self) -> str:
        return f"BlindGame.parse({str(self)!r})"

    def _identity(self) -> tuple[object, ...]:
        """A line that was known is the same whether or not it was spelt out."""
        seen = tuple((step.move, step.state, step.opened) for step in self._step.history())
        return self.rules, self.players, self._setting.before.summary, seen

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, BlindGame) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return in_set, (str(self), self._setting.looks, self._setting.identity)


def _checked(looks: Looks | None) -> Looks | None:
    if looks is not None and not isinstance(looks, Looks):
        raise StayAliveError(f"looks must be a Looks, such as Looks.load(path) gives, not {quoted(looks)}")
    return looks


def first_moment(setting: Setting, start: Situation, grid: Grid) -> BlindGame:
    """The holes of `start`'s own board are not looked at."""
    for cell in start.marbles:
        if mark_at(grid, cell) in (OPEN, FELL):
            raise ImpossiblePositionError(f"{Move(cell=cell)} holds a marble, so it cannot be open")
    grid = with_marks(tuple(row.replace(FELL, OPEN) for row in grid), dict.fromkeys(start.marbles, CLOSED))
    before, marks = setting.before, marks_of(grid)
    opened = cells_marked(marks, OPEN)
    if NOT_ASKED in marks.values():
        opened |= cells_marked(marks, NOT_ASKED) & cells_marked(
            marks_of(before.knowledge.grid_at(start.notches)), OPEN
        )
    votes = with_votes(before.geometry.no_votes(), before.geometry, start.notches, marks, {})
    step = Step(None, None, "/".join(grid), votes, start._state, opened)
    game = BlindGame._at(on_board(start, solid_board(*before.size)), setting, step)
    check_free_cells(start.hand, len(marks) - len(game.open_cells) - len(start.marbles))
    return game


def _first_grid(written: Written, before: Evidence, notches: Notches) -> Grid:
    if written.marks_open_cells:
        return read_grid(written.rows, "the grid")
    if NOT_ASKED in "".join(before.knowledge.grid_at(notches)):
        raise NotationError("mark each open cell with o, or write 'board unknown' first if none is open")
    return blank_grid(*before.size)


def _replay(written: Written, setting: Setting, lenient: bool) -> BlindGame:
    with written.blaming():
        start = Position.build(board=solid_board(*written.size), **written.arguments)
        game = first_moment(setting, start, _first_grid(written, setting.before, start.notches))
        game = game if lenient else game._checked_after(None)
    game = game._with_moves(written.source, written.moves_at, lenient)
    written.check_result(game.winner)
    return game


def _own_entry(evidence: Evidence, written: Written) -> Entry | None:
    """The set's entry for this very game, if it has one that the text can take the place of."""
    games = [entry for entry in evidence.entries if entry.kind == GAME]
    try:
        told = (
            entry_of(_replay(written, Setting(with_evidence(Looks(*evidence.size), evidence), ""), True))
            if games
            else None
        )
    except StayAliveError:
        return None
    tagged = [entry for entry in games if entry.identity == written.notes.tags.get("Id")]
    # A text that stops short of its entry is an older copy, and must not cut the entry.
    if told and tagged and (told == tagged[0] or not tagged[0].goes_on_from(told)):
        return tagged[0]
    earlier = (
        [entry for entry in games if told and told.goes_on_from(entry)]
        if not written.notes.tags.get("Id")
        else []
    )
    return max(earlier, key=lambda entry: len(entry.report.steps), default=None)


def blind_game_in(written: Written, given: Looks | None, lenient: bool) -> BlindGame:
    with written.blaming():
        solid_board(*written.size)  # It names a size that no board has.
        looks = given or Looks(*written.size)
        board_for("grid", *written.size, named_like(looks, *evidence_of(looks).knowledge.fewest_holes()))
        own = _own_entry(evidence_of(looks), written)
        if own is None and written.knowledge:
            looks = with_evidence(looks, evidence_of(looks).with_copy(evidence_in_comments(written)))
    identity = written.notes.tags.get("Id", "")
    if own or not IDENTITY.fullmatch(identity) or evidence_of(looks).entry(identity):
        identity = own.identity if own else new_identity()
    game = _replay(written, Setting(looks, identity), lenient or written.holds_slips or own is not None)
    return with_identity(game) if "Id" in game.tags else game


def in_set(record: str, looks: Looks, identity: str) -> BlindGame:
    """The game that has this place in a set. What its comments say of the set is passed over."""
    return _replay(reader.read(record, is_unknown=True), Setting(looks, identity), lenient=True)


def with_identity(game: BlindGame) -> BlindGame:
    """With a tag by which its set knows the record again, even after a correction."""
    return game.with_tags({"Id": game._setting.identity})


def with_set(game: BlindGame, looks: Looks) -> BlindGame:
    """The same answers and notes, with other evidence around them."""
    return in_set(entry_of(game).text, looks, game._setting.identity)._with_notes(game._notes)


def _start_fields(game: BlindGame) -> str:
    start = game.start
    return marked_fields(start, marks_of(tuple(start._step.shows.split("/"))))


def start_text(game: BlindGame) -> str:
    return f"board unknown rules {game.rules} {_start_fields(game)}"


def entry_of(game: BlindGame) -> Entry:
    """The game as its set keeps it: only the start and the moves, with their answers."""
    moves: Sequence[str] = ["moves", *map(str, game._steps)] if game._step.earlier else []
    return Entry(GAME, " ".join([start_text(game), *moves]), game._setting.identity)


def _knowledge_lines(known: Evidence) -> Iterator[str]:
    """The comments in which a record holds what was known from elsewhere."""
    if (slots := "/".join(map(",".join, known.given))).strip("?,/"):
        yield f"# slots: {slots}"
    yield from (f"# {COMMENT_WORDS[entry.kind]}: {entry.text}" for entry in known.entries)
