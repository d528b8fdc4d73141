"""Keeps proofs in a SQLite file. docs/proofs.md describes the format."""

import zlib
from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from ..errors import StayAliveError, StoreError
from ..game.board import board_in_text, patterns_of
from ..game.conversion import bit_of, fields_of, move_of, player_of, position_of, seat_of, state_of
from ..game.move import Move
from ..game.position import Position
from ..game.solutions import Outcome, Solution
from ..notation.words import write_setting
from ..rules.rules import NO_MOVE, State
from ..twoplayer.claims import Claims, Start, question, says_yes
from .database import Database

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


class StoredClaim(NamedTuple):
    """A claim as its row states it."""

    position: Position
    player: int
    wins: bool
    move: Move | None

    @property
    def fault(self) -> str | None:
        """What is wrong with its form, if anything."""
        if (self.wins == (self.player == self.position.turn)) != (self.move is not None):
            return f"the strategy at '{self.position}' is for the wrong side"
        if self.move and self.move not in self.position.legal_moves():
            return f"the strategy's move {self.move} is illegal at '{self.position}'"
        return None


class Store(Database):
    """A proof store, safe to share between threads and between processes.

    A claim is only ever written with or after those that it rests on, so a kill leaves a sound store.
    """

    _schema = _SCHEMA
    is_resuming = False
    """Whether the root that is being solved was asked for before."""

    def _insert(self, verb: str, relation: str, like: Position, rows: list[tuple[Any, ...]]) -> None:
        """Inside a transaction. Each row is a position like this one, and its values."""
        game = _key(like)[:2]
        self._connection.execute("INSERT OR IGNORE INTO games (board, rules) VALUES (?, ?)", game)
        (number,) = self._connection.execute(
            "SELECT id FROM games WHERE board = ? AND rules = ?", game
        ).fetchone()
        for position, *values in rows:
            row = number, (fields := fields_of(position)), *values, _checksum(*game, fields, *values)
            self._connection.execute(
                f"INSERT OR {verb} INTO {relation} VALUES ({', '.join('?' * len(row))})", row
            )

    def add(self, start: Start, claims: Claims) -> None:
        """Write all of these or none."""
        rows = [_row(*start.unpack(asked), cell) for asked, cell in claims.items()]
        self._write(lambda: self._insert("IGNORE", "claims", start.position, rows))

    def add_root(self, solution: Solution, claims: Claims | None = None) -> None:
        """Write a root with the claims that it rests on. An unknown one never replaces a finished one."""
        position, is_finished = solution.position, solution.outcome != Outcome.UNKNOWN
        start = Start(position)
        rows = [_row(*start.unpack(asked), cell) for asked, cell in (claims or {}).items()]

        def write() -> None:
            self._insert("IGNORE", "claims", position, rows)
            verb, outcome = ("REPLACE", str(solution.outcome)) if is_finished else ("IGNORE", None)
            self._insert(verb, "roots", position, [(position, outcome)])

        self._write(write)

    def as_root(self, position: Position, solve: Callable[[], Solution]) -> Solution:
        """List a position as a root while it is solved, and then with its outcome."""
        self.is_resuming = self.lists(position)
        if position.is_placing and not self.is_resuming:
            self.add_root(Solution(position, Outcome.UNKNOWN))
        solution = solve()
        if solution.outcome != Outcome.UNKNOWN:
            self.add_root(solution)
        return solution

    def _checked(self, key: tuple[str, str, str], values: tuple[Any, ...]) -> tuple[Any, ...]:
        if _checksum(*key, *values[:-1]) != values[-1]:
            raise StoreError(
                f"the store {self.name} is damaged: the row for '{key[2]}' does not match its checksum"
            )
        return values[:-1]

    def claim(self, position: Position, player: int) -> StoredClaim | None:
        return self.claim_named(position, row_name(position, player))

    def claim_named(self, position: Position, name: tuple[str, str, str, int]) -> StoredClaim | None:
        key, player = name[:3], name[3]
        query = f"SELECT {_CLAIM}, checksum FROM claims WHERE {_OF_GAME} AND position = ? AND player = ?"
        for row in self._rows(query, *key, player):
            return _claim(position, *self._checked(key, row))
        return None

    def answer(self, start: Start, state: State, seat: int) -> int | None:
        claim = self.claim(position_of(state, start.position), player_of(seat) or 0)
        return claim and self._answer_of(claim)

    def _answer_of(self, claim: StoredClaim) -> int:
        if claim.fault:
            raise StoreError(f"the store {self.name} is damaged: {claim.fault}")
        return bit_of(claim.move) if claim.move else NO_MOVE

    def outcome(self, position: Position) -> Outcome | None:
        """The outcome of a finished root."""
        key = _key(position)
        for row in self._rows(f"SELECT outcome, checksum FROM roots WHERE {_OF_GAME} AND position = ?", *key):
            return _root(position, *self._checked(key, row)).outcome
        return None

    def lists(self, position: Position) -> bool:
        """Whether a position is a root, finished or not."""
        return bool(self._rows(f"SELECT 1 FROM roots WHERE {_OF_GAME} AND position = ?", *_key(position)))

    def claims_of(self, start: Start) -> Claims:
        """All the claims of one game. It reads the board's whole table."""
        (board, rules, _), like, found = _key(start.position), start.position, {}
        query = f"SELECT position, {_CLAIM}, checksum FROM claims WHERE {_OF_GAME} AND position LIKE ?"
        for fields, *values in self._rows(query, board, rules, f"% {write_setting(like.notches)} %"):
            checked = self._checked((board, rules, fields), tuple(values))
            claim = _claim(Position.parse(fields, board=like.board, rules=rules), *checked)
            if start.covers(state := state_of(claim.position)):
                found[question(state, seat_of(claim.player))] = self._answer_of(claim)
        return found

    def roots(self) -> Iterator[Root | Damaged]:
        return self._everything("roots", "outcome", _root)

    def claims(self, without: Container[tuple[object, ...]] = ()) -> Iterator[StoredClaim | Damaged]:
        """`without` holds rows that need not be read again, by their `row_name`."""
        return self._everything("claims", _CLAIM, _claim, without)

    def _everything(
        self, relation: str, columns: str, make: Any, without: Container[tuple[object, ...]] = ()
    ) -> Iterator[Any]:
        """Reads in pages, so that it neither fills the memory nor keeps writers waiting."""
        query = f"""
            SELECT game, board, rules, position, {columns}, checksum
            FROM {relation} LEFT JOIN games ON id = game
            WHERE (game, position) IN (
                SELECT DISTINCT game, position FROM {relation} WHERE (game, position) > (?, ?)
                ORDER BY game, position LIMIT 1000
            ) ORDER BY game, position"""
        last = (-1, "")
        while page := self._rows(query, *last):
            for _, board, rules, fields, *values in page:
                if (board, rules, fields, values[0]) in without:
                    continue
                try:
                    position = Position.parse(fields, board=board_in_text(board), rules=rules)
                    yield make(position, *self._checked((board, rules, fields), tuple(values)))
                except (StayAliveError, ValueError):
                    yield Damaged(str(fields))
            last = page[-1][0], page[-1][3]


def _row(position: Position, seat: int, cell: int) -> tuple[Any, ...]:
    state = state_of(position)
    move = None if cell == NO_MOVE else str(move_of(state, cell))
    return position, player_of(seat), int(says_yes(state, seat, cell)), move


def row_name(position: Position, player: int) -> tuple[str, str, str, int]:
    return *_key(position), player


def _key(position: Position) -> tuple[str, str, str]:
    return patterns_of(position.board), position.rules, fields_of(position)


def _checksum(*values: Any) -> int:
    return zlib.crc32(
        " ".join("-" if value is None else str(value) for value in values).encode(errors="replace")
    )


_move_named = lru_cache(maxsize=256)(Move.parse)


def _claim(position: Position, player: int, wins: int, move: str | None) -> StoredClaim:
    return StoredClaim(position, player, bool(wins), None if move is None else _move_named(move))


def _root(position: Position, outcome: str | None) -> Root:
    return Root(position, None if outcome is None else Outcome(outcome))
