"""A book: the outcome and a best first move for the starts of one two-player game.

docs/proofs.md has the format.
"""

import base64
import codecs
import hashlib
import json
import pkgutil
import zlib
from contextlib import suppress
from functools import cache

import numpy as np

from ..errors import StayAliveError, StoreError
from ..game.board import BUILT_IN, Board, board_in_text, patterns_of
from ..game.position import Position
from ..game.setup import count_settings, setting_number
from ..game.solutions import Outcome
from ..game.verdicts import Forced, Verdict
from ..notation.files import FilePath, as_path, cause_of, file_name, open_input, read_text, write_text
from ..notation.words import STANDARD, name_of, read_marbles, variant_of
from ..rules.rules import NOBODY

FORMAT_VERSION = 2
SHIPPED: dict[tuple[Board, tuple[int, ...], str], str] = {
    (BUILT_IN["travel"], (4, 4), STANDARD): "travel.book"
}

_OUTCOMES = (None, Outcome.WIN, Outcome.DRAW, Outcome.LOSS)
_WINNERS = {Outcome.WIN: 0, Outcome.DRAW: NOBODY, Outcome.LOSS: 1}
_LONGEST = 2**26
_LOCK_SECONDS = 30


def _order_of(rules: str) -> str:
    return name_of(variant_of(rules)._replace(round_lock=False))


class Book:
    """It holds with and without `round-lock`, which changes nothing for two players."""

    def __init__(self, board: Board, hands: tuple[int, ...], rules: str = STANDARD) -> None:
        self._game: dict[str, object] = {"board": patterns_of(board), "marbles": hands[0]}
        self._starts, self._version = bytearray(count_settings(board)), 1
        if hands[0] != hands[1] or _order_of(rules) != STANDARD:
            # The first format has no house rules, and its readers must not take this for one of theirs.
            self._game |= {"marbles": ",".join(map(str, hands)), "rules": _order_of(rules)}
            self._version = FORMAT_VERSION

    def get(self, number: int) -> tuple[Outcome, int] | None:
        """The first player's outcome, and the bit of its cell."""
        outcome = _OUTCOMES[self._starts[number] >> 6]
        return None if outcome is None else (outcome, self._starts[number] & 63)

    def numbers(self) -> list[int]:
        """Those of the starts that have an entry."""
        return [number for number, entry in enumerate(self._starts) if entry >> 6]

    def put(self, number: int, outcome: Outcome, cell: int) -> None:
        self._starts[number] = _OUTCOMES.index(outcome) << 6 | cell

    def _checksum(self) -> str:
        return hashlib.sha256(
            "".join(f"{fact} " for fact in self._game.values()).encode() + self._starts
        ).hexdigest()

    def save(self, path: FilePath) -> None:
        """Add these entries to the file's, which another run may be adding to as well."""
        from filelock import FileLock  # It is slow to import.

        file, name = as_path(path, StoreError).resolve(), file_name(path, StoreError)
        try:
            with FileLock(file.with_name(f".{file.name}.lock"), timeout=_LOCK_SECONDS):
                ours = np.frombuffer(self._starts, np.uint8)
                self.read_file(path)
                theirs = np.frombuffer(self._starts, np.uint8)
                self._starts = bytearray(np.where(ours, ours, theirs))
                self._write(path)
        except OSError as failure:
            raise StoreError(f"cannot write {name}: {cause_of(failure)}") from None

    def read_file(self, path: FilePath) -> None:
        """A file that is missing or empty holds no entries."""
        file = as_path(path, StoreError)
        if file.exists() and file.stat().st_size:
            self.read(read_text(path, _LONGEST, StoreError), file_name(path, StoreError))

    def _write(self, path: FilePath) -> None:
        starts = base64.b64encode(zlib.compress(self._starts)).decode()
        fields = {"book": self._version, **self._game, "sha256": self._checksum(), "starts": starts}
        write_text(path, json.dumps(fields, indent=0) + "\n")

    def read(self, text: str, name: str) -> None:
        """Fill it from the text of a file of the same game."""
        size = len(self._starts)
        try:
            fields = json.loads(text)
            if fields["book"] not in range(1, FORMAT_VERSION + 1):
                raise StoreError(
                    f"the book {name} has a format that this release cannot read: upgrade stayalive-solver"
                )
            if fields["book"] != self._version or {key: fields[key] for key in self._game} != self._game:
                raise StoreError(
                    f"the book {name} is for another board or another number of marbles, or for other rules"
                )
            starts, checksum = (
                zlib.decompressobj().decompress(base64.b64decode(fields["starts"]), size + 1),
                fields["sha256"],
            )
        except StoreError:
            raise
        except (ValueError, LookupError, TypeError, RecursionError, zlib.error):
            raise StoreError(f"{name} is not a book, or it is damaged") from None
        self._starts = bytearray(starts)
        if len(starts) != size or checksum != self._checksum():
            raise StoreError(f"the book {name} is damaged: it does not match its checksum")


def is_book(path: FilePath) -> bool:
    """A book is a JSON object, and a store is a SQLite file. What cannot be read is left to the store."""
    with suppress(OSError, StoreError):
        # An empty file may be a store whose first write is under way.
        if as_path(path, StoreError).stat().st_size:
            with open_input(path, StoreError) as file:
                return file.read(64).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    return False


def load_book(path: FilePath) -> tuple[Book, Position]:
    """A book of any game, and one of that game's starts."""
    text, name = read_text(path, _LONGEST, StoreError), file_name(path, StoreError)
    try:
        fields = json.loads(text)
        marbles, rules = read_marbles(str(fields["marbles"])), fields.get("rules", STANDARD)
        start = Position.new(board_in_text(fields["board"]), marbles=marbles, rules=rules, seed=0)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, StayAliveError):
        raise StoreError(f"{name} is not a book, or it is damaged") from None
    book = Book(start.board, start.hand, start.rules)
    book.read(text, name)
    return book, start


@cache
def _shipped(board: Board, hands: tuple[int, ...], rules: str) -> Book:
    book, name = Book(board, hands, rules), SHIPPED[board, hands, rules]
    book.read((pkgutil.get_data(__name__, name) or b"").decode(), name)
    return book


def from_the_book(position: Position) -> Verdict | None:
    """What the package's own book says, if this is one of its starts."""
    game = position.board, position.hand, _order_of(position.rules)
    if position.marbles or position.turn != 1 or game not in SHIPPED:
        return None
    if (found := _shipped(*game).get(setting_number(position.notches))) is None:
        return None
    forced = Forced(_WINNERS[found[0]])
    return Verdict(forced, [found[1]], {found[1]: forced})
