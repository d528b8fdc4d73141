"""Keeps proofs in a SQLite file. docs/proofs.md describes the format."""

import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import StayAliveError, StoreError
from ..game.board import as_board, patterns_of
from ..game.move import Move
from ..game.notation import write_setting
from ..game.position import Position
from ..game.results import Outcome
from ..game.text import FilePath, cause_of, file_name
from .claims import Claim

APPLICATION_ID = int.from_bytes(b"StAl")
FORMAT_VERSION = 1
_BUSY_SECONDS = 30.0
_SCHEMA = (
    """CREATE TABLE games (
        id INTEGER PRIMARY KEY, board TEXT NOT NULL, rules TEXT NOT NULL, UNIQUE (board, rules)
    )""",
    """CREATE TABLE claims (
        game INTEGER NOT NULL REFERENCES games, position TEXT NOT NULL, player INTEGER NOT NULL,
        wins INTEGER NOT NULL, move TEXT, checksum INTEGER NOT NULL, PRIMARY KEY (game, position, player)
    ) WITHOUT ROWID""",
    """CREATE TABLE roots (
        game INTEGER NOT NULL REFERENCES games, position TEXT NOT NULL, outcome TEXT,
        checksum INTEGER NOT NULL, PRIMARY KEY (game, position)
    ) WITHOUT ROWID""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_CLAIM = "player, wins, move"
_OF_GAME = "game = (SELECT id FROM games WHERE board = ? AND rules = ?)"


class Root(NamedTuple):
    """A position that a proof was asked for, and its outcome for the mover once that is proved."""

    position: Position
    outcome: Outcome | None


class Damaged(NamedTuple):
    """A row that cannot be read, or that does not match its checksum."""

    position: str


class Store:
    """A proof store, safe to share between threads and between processes.

    A claim is only ever written with or after those that it rests on, so a kill leaves a sound store.
    """

    def __init__(self, path: FilePath, *, writable: bool = True, thorough: bool = True) -> None:
        """A `thorough` opening reads every page, so that nothing is written into a damaged file."""
        self.writable = writable
        self._name = file_name(path, StoreError)
        self._lock = threading.RLock()
        with self._errors():
            if Path(path).is_dir():
                raise StoreError(f"the store {self._name} is a folder, not a file")
            if not (Path(path).parent if writable else Path(path)).exists():
                raise StoreError(
                    f"cannot open the store {self._name}: no such {'folder' if writable else 'file'}"
                )
            self._connection = sqlite3.connect(
                f"{Path(path).resolve().as_uri()}?mode={'rwc' if writable else 'rw'}",
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
        try:
            self._is_blank = self._check_format()
            if thorough:
                self._check_pages()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except StoreError:
            raise
        except (sqlite3.Error, OSError, ValueError) as error:
            raise StoreError(f"cannot use the store {self._name}: {cause_of(error)}") from None

    def _check_format(self) -> bool:
        """Whether the file is still blank. It is only read, so a stranger's file is left as it was."""
        with self._errors():
            application, version, tables = self._connection.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchone()
        if (application, version, tables) == (0, 0, 0):
            return True
        if application != APPLICATION_ID:
            raise StoreError(f"{self._name} is a database of another program, not a proof store")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"the store {self._name} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade stayalive-solver"
            )
        return False

    def _rows(self, query: str, *values: Any) -> list[tuple[Any, ...]]:
        with self._errors():
            self._is_blank = self._is_blank and self._check_format()
            return [] if self._is_blank else self._connection.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._errors(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            if self._is_blank and self._check_format():
                for statement in _SCHEMA:
                    self._connection.execute(statement)
            yield self._connection

    def _game(self, game: tuple[str, str]) -> int:
        self._connection.execute("INSERT OR IGNORE INTO games (board, rules) VALUES (?, ?)", game)
        return self._connection.execute(
            "SELECT id FROM games WHERE board = ? AND rules = ?", game
        ).fetchone()[0]

    def add(self, claims: Iterable[Claim], roots: Iterable[Root] = ()) -> None:
        """Write all of these or none. An unfinished root never replaces a finished one."""
        with self._writing() as database:
            games: dict[tuple[str, str], int] = {}

            def row(position: Position, *values: Any) -> tuple[Any, ...]:
                *game, fields = _key(position)
                if (key := (game[0], game[1])) not in games:
                    games[key] = self._game(key)
                return games[key], fields, *values, _checksum(*game, fields, *values)

            rows = [row(at, player, int(wins), move and str(move)) for at, player, wins, move in claims]
            database.executemany("INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?, ?)", rows)
            for position, outcome in roots:
                verb = "REPLACE" if outcome else "IGNORE"
                database.execute(
                    f"INSERT OR {verb} INTO roots VALUES (?, ?, ?, ?)",
                    row(position, outcome and str(outcome)),
                )

    def _checked(self, key: tuple[str, str, str], values: tuple[Any, ...]) -> tuple[Any, ...]:
        if _checksum(*key, *values[:-1]) != values[-1]:
            raise StoreError(
                f"the store {self._name} is damaged: the row for '{key[2]}' does not match its checksum"
            )
        return values[:-1]

    def claim(self, position: Position, player: int) -> Claim | None:
        key = _key(position)
        query = f"SELECT {_CLAIM}, checksum FROM claims WHERE {_OF_GAME} AND position = ? AND player = ?"
        for row in self._rows(query, *key, player):
            return _claim(position, *self._checked(key, row))
        return None

    def outcome(self, position: Position) -> Outcome | None:
        """The outcome of a finished root."""
        key = _key(position)
        for row in self._rows(f"SELECT outcome, checksum FROM roots WHERE {_OF_GAME} AND position = ?", *key):
            return _root(position, *self._checked(key, row)).outcome
        return None

    def lists(self, position: Position) -> bool:
        """Whether a position is a root, finished or not."""
        return bool(self._rows(f"SELECT 1 FROM roots WHERE {_OF_GAME} AND position = ?", *_key(position)))

    def claims_of_setting(self, position: Position) -> Iterator[Claim]:
        """The claims with this position's board, rules and notches. It reads the board's whole table."""
        board, rules, _ = _key(position)
        query = f"SELECT position, {_CLAIM}, checksum FROM claims WHERE {_OF_GAME} AND position LIKE ?"
        for fields, *values in self._rows(query, board, rules, f"% {write_setting(position.notches)} %"):
            checked = self._checked((board, rules, fields), tuple(values))
            yield _claim(Position.parse(fields, board=position.board, rules=rules), *checked)

    def roots(self) -> Iterator[Root | Damaged]:
        return self._everything("roots", "outcome", _root)

    def claims(self) -> Iterator[Claim | Damaged]:
        return self._everything("claims", _CLAIM, _claim)

    def _everything(self, table: str, columns: str, make: Any) -> Iterator[Any]:
        """Reads in pages, so that it neither fills the memory nor keeps writers waiting."""
        query = f"""
            SELECT game, board, rules, position, {columns}, checksum
            FROM {table} LEFT JOIN games ON id = game
            WHERE (game, position) IN (
                SELECT DISTINCT game, position FROM {table} WHERE (game, position) > (?, ?)
                ORDER BY game, position LIMIT 1000
            ) ORDER BY game, position"""
        last = (-1, "")
        while page := self._rows(query, *last):
            for _, board, rules, fields, *values in page:
                try:
                    position = Position.parse(fields, board=as_board(board), rules=rules)
                    yield make(position, *self._checked((board, rules, fields), tuple(values)))
                except (StayAliveError, ValueError):
                    yield Damaged(str(fields))
            last = page[-1][0], page[-1][3]

    def _check_pages(self) -> None:
        for (verdict,) in self._rows("PRAGMA quick_check(1)"):
            if verdict != "ok":
                raise StoreError(f"the store {self._name} is damaged: {' '.join(verdict.split())}")


def _key(position: Position) -> tuple[str, str, str]:
    return patterns_of(position.board), position.rules, position._fields()


def _checksum(*values: Any) -> int:
    return zlib.crc32(
        " ".join("-" if value is None else str(value) for value in values).encode(errors="replace")
    )


def _claim(position: Position, player: int, wins: int, move: str | None) -> Claim:
    return Claim(position, player, bool(wins), None if move is None else Move.parse(move))


def _root(position: Position, outcome: str | None) -> Root:
    return Root(position, None if outcome is None else Outcome(outcome))
