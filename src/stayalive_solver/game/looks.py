"""What has been seen of a real set, whose holes are not known."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import BoardError, StayAliveError, quoted
from ..knowledge.evidence import Evidence, evidence_in
from ..knowledge.sampling import patterns_of_strips, sample_strips
from ..knowledge.slips import likely_cause
from ..native.jit import Array
from ..notation import board_file
from ..notation.board_file import BoardFile
from ..notation.entries import CHOSEN, GAME, MENDED, Entry, look_entry
from ..notation.files import FilePath, as_path, file_name, naming_file, write_text
from ..notation.observations import NOTCH_PAIRS, Cell, Look, Notches, read_grid, unknown_patterns
from ..notation.words import DEFAULT_MARBLES, LONGEST_SIDE
from ..runtime.limits import seed_or_fresh, whole_number
from .board import Board, board_of_size, solid_board
from .packing import check_notches

_MOST_BOARDS = 10**6
AnyNotches = str | Sequence[Sequence[int]]


class Looks:
    """All that is known of one set's holes: its chosen looks, and its games. `add` gives a new one.

    A *look* is a setting of the notches, with what a person saw in it. The set is *settled* when the answers
    leave no doubt. It is *confirmed* when the chosen looks that were never mended settle it, and still do
    without any one of them. If at most one chosen look is wrong, a confirmed set is the true one.

    A new one, of so many rows and columns, knows nothing. `marbles` is how many each player gets.

    >>> looks = Looks(3, 3).add("132/211", "..o/o../...")
    >>> looks.grid_at("132/212")
    ('..?', 'o.?', '..?')
    """

    def __init__(
        self, height: int, width: int, *, name: str = "my set", marbles: int = DEFAULT_MARBLES
    ) -> None:
        height, width = (
            whole_number("a side", side, 1, LONGEST_SIDE, BoardError) for side in (height, width)
        )
        self._evidence = Evidence(unknown_patterns(height, width))
        self._solid = replace(solid_board(height, width), name=name, marbles=marbles)

    @classmethod
    def load(cls, path: FilePath) -> "Looks":
        """Read a board file, whether or not it confirms the board."""
        file = board_file.read(path)
        with naming_file(path):
            return _in_file(file)

    def save(self, path: FilePath, *, replace: bool = False) -> None:
        """Write a board file. Unless told to `replace` it, it refuses a file that holds other looks."""
        if not replace:
            check_nothing_lost(path, self)
        write_text(path, self.to_toml())

    def to_toml(self) -> str:
        """The text of its board file."""
        evidence = self._evidence
        shows_patterns = self.is_confirmed and evidence.given == unknown_patterns(*evidence.size)
        patterns = evidence.knowledge.fewest_holes() if shows_patterns else evidence.given
        return board_file.write(
            BoardFile(self.name, self.marbles, patterns, evidence.entries, shows_patterns)
        )

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._solid.height

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._solid.width

    @property
    def name(self) -> str:
        """What its owner calls the set."""
        return self._solid.name

    @property
    def marbles(self) -> int:
        """How many each player gets, unless a game says otherwise."""
        return self._solid.marbles

    def _look(self, notches: AnyNotches, grid: str | Sequence[str]) -> Look:
        return Look(check_notches(notches, self._solid)[1], read_grid(grid, "a look's grid"))

    def add(self, notches: AnyNotches, grid: str | Sequence[str], *, lenient: bool = False) -> "Looks":
        """These looks and one more, for which a person has set every notch.

        `grid` goes top row first, as in "o../..o/..?". It has `o` for an open cell, `.` for a closed one, and
        `?` for one that was not asked about. If the look clashes with the others, ContradictionError names
        the clash. With `lenient`, the look is kept instead, and the `suspects` are set aside.
        """
        longer = with_entries(self, [look_entry(CHOSEN, self._look(notches, grid))])
        if not lenient and longer._evidence.knowledge.misfit > self._evidence.knowledge.misfit:
            raise longer._evidence.clash()
        return longer

    def correct(
        self, number: int, grid: str | Sequence[str] | None = None, *, notches: AnyNotches | None = None
    ) -> "Looks":
        """With another grid, or other notches, for one look. They count from 1, and games do not count.

        A mended look helps to settle the set, but never to confirm it.
        """
        looks = [entry for entry in self._evidence.entries if entry.kind != GAME]
        entry = looks[whole_number("the look's number", number, 1, len(looks)) - 1]
        old = entry.report.first
        return with_entries(self, [mended(entry, self._look(notches or old.notches, grid or old.grid))])

    @property
    def suspects(self) -> tuple[tuple[Notches, Cell], ...]:
        """The answers that could be a slip, and are set aside. Each is its look's notches and a cell."""
        return self._evidence.suspects

    @property
    def likely_cause(self) -> str | None:
        """If many looks clash, a sentence that says why, such as that their grids were mirrored."""
        return likely_cause(self._evidence)

    @property
    def is_confirmed(self) -> bool:
        """Whether the witnesses settle the set, and still do without any one of them."""
        return self._evidence.is_confirmed

    def grid_at(self, notches: AnyNotches) -> tuple[str, ...]:
        """What a setting shows, row by row: `o` for open, `.` for closed, and `?` where it is not known."""
        return self._evidence.knowledge.grid_at(check_notches(notches, self._solid)[1])

    @property
    def unknown(self) -> float:
        """The share of all that the set could ever show that is still unknown, from 0 to 1."""
        return self._evidence.knowledge.unknown_share

    @property
    def board(self) -> Board | None:
        """The board, once the set is settled. A slot that can never be seen is taken as solid."""
        return None if self.unknown else named_like(self, *self._evidence.knowledge.fewest_holes())

    def boards(self, count: int, seed: int | None = None) -> list[Board]:
        """Boards that fit all the looks, drawn by the odds that docs/engines.md states."""
        count = whole_number("count", count, 0, _MOST_BOARDS)
        strips = sample_strips(self._evidence.knowledge, count, seed_or_fresh(seed)).tolist()
        return [named_like(self, *patterns_of_strips(each, self.height, self.width)) for each in strips]

    def next_look(self, *, confirm: bool = False) -> Notches | None:
        """The notches that would tell the most, or None once the set is settled.

        With `confirm`, it goes on until the set is confirmed. Such a look must ask about every cell.
        """
        evidence = self._evidence
        if self.is_confirmed if confirm else not self.unknown:
            return None
        opening = (evidence.witnessed if confirm else evidence.knowledge).odds.opening
        chances = np.stack([opening, 1 - opening])
        worth = -(chances * np.log2(np.maximum(chances, 1e-9))).sum(axis=0)  # This is the entropy.
        return _best_setting(worth + evidence.lacking.reshape(worth.shape) if confirm else worth)

    def __len__(self) -> int:
        """How many looks and games there are."""
        return len(self._evidence.used)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return self._evidence == other._evidence if isinstance(other, Looks) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._evidence)

    def __reduce__(self) -> tuple[Any, ...]:
        return looks_in_text, (self.to_toml(),)

    def __repr__(self) -> str:
        return f"<Looks at a {self.height}×{self.width} set: {len(self)}, with {self.unknown:.0%} unknown>"


def _best_setting(worth: Array) -> Notches:
    """From each of nine settings, it gives each layer in turn the notches that best suit the other."""
    height, width = worth.shape[:2]
    row, column = np.indices((height, width))
    found = []
    for row_notch, column_notch in NOTCH_PAIRS:
        rows, columns = np.full(height, row_notch - 1), np.full(width, column_notch - 1)
        for _ in range(3):
            columns = worth[row, column, rows[row], :].sum(axis=0).argmax(axis=1)
            rows = worth[row, column, :, columns[column]].sum(axis=1).argmax(axis=1)
        total = worth[row, column, rows[row], columns[column]].sum()
        found.append((total, (tuple((rows + 1).tolist()), tuple((columns + 1).tolist()))))
    return max(found)[1]


def named_like(looks: Looks, rows: tuple[str, ...], columns: tuple[str, ...]) -> Board:
    return Board(rows, columns, name=looks.name, marbles=looks.marbles)


def blank_looks(height: int, width: int) -> Looks:
    """With as many marbles as the built-in board of that size has."""
    usual = board_of_size(height, width)
    marbles = usual.marbles if usual else max(1, min(DEFAULT_MARBLES, height * width // 4))
    return Looks(height, width, marbles=marbles)


def evidence_of(looks: Looks) -> Evidence:
    return looks._evidence


def with_evidence(like: Looks, evidence: Evidence) -> Looks:
    """Looks with this evidence, and with the name and the marbles of others."""
    looks = object.__new__(Looks)
    looks._evidence = evidence
    looks._solid = like._solid
    return looks


def with_entries(looks: Looks, entries: Iterable[Entry]) -> Looks:
    return with_evidence(looks, looks._evidence.with_entries(entries))


def mended(entry: Entry, look: Look) -> Entry:
    """A look with other contents. If those are the same, it is still a witness."""
    kind = MENDED if entry.kind == CHOSEN else entry.kind
    return entry if look == entry.report.first else replace(entry, kind=kind, text=str(look))


def _in_file(file: BoardFile) -> Looks:
    return with_evidence(
        Looks(*map(len, file.patterns), name=file.name, marbles=file.marbles), evidence_in(file)
    )


def looks_in_text(text: str, name: str = "my set") -> Looks:
    """From a board file's text. Pickles hold that, so that they outlive changes to the class."""
    return _in_file(board_file.parse(text, name))


def looks_of_board(board: Board) -> Looks:
    return _in_file(BoardFile(board.name, board.marbles, (board.rows, board.columns)))


def check_nothing_lost(path: FilePath, looks: Looks) -> None:
    """Raise an error if there is a file at `path` that holds anything which these looks lack."""
    if not as_path(path).is_file() or not as_path(path).stat().st_size:
        return
    refusal = f"cannot write {file_name(path, StayAliveError)}, unless you say to replace it"
    try:
        theirs = Looks.load(path)._evidence
    except StayAliveError as error:
        raise StayAliveError(f"{refusal}: it holds something else ({error})") from None
    ours = looks._evidence
    if theirs.size != ours.size or theirs.given not in (ours.given, unknown_patterns(*ours.size)):
        raise StayAliveError(f"{refusal}: it holds another set")
    if lost := ours.lacks(theirs):
        raise StayAliveError(f"{refusal}: it holds other looks or games, such as {quoted(lost.text, 60)}")
