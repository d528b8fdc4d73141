"""The SQLite file under a store: opening it safely, and waiting for other connections within the limits."""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from ..errors import LimitError, StoreError
from ..notation.files import FilePath, as_path, cause_of, file_name, uri_of
from ..runtime.control import StopFlag

APPLICATION_ID = int.from_bytes(b"StAl")
FORMAT_VERSION = 1
_POLL_SECONDS, _GRACE_SECONDS, _BUSY_SECONDS = 0.05, 0.2, 30.0
_Result = TypeVar("_Result")


class Database:
    """While another connection holds the file, a call waits, and raises LimitError if `stop` goes up."""

    _schema: tuple[str, ...]

    def __init__(
        self, path: FilePath, stop: StopFlag, *, writable: bool = True, thorough: bool = True
    ) -> None:
        """A `thorough` opening reads every page, so that nothing is written into a damaged file."""
        self.writable, self.name = writable, file_name(path, StoreError)
        self._stop, self._lock = stop, threading.RLock()
        self._connection = self._attempt(lambda: self._connect(as_path(path, StoreError).resolve()))
        try:
            self._is_blank = self._attempt(self._check_format)
            for (verdict,) in self._rows("PRAGMA quick_check(1)") if thorough else ():
                if verdict != "ok":
                    raise StoreError(f"the store {self.name} is damaged: {' '.join(verdict.split())}")
        except BaseException:
            self.close()
            raise

    def _connect(self, path: Path) -> sqlite3.Connection:
        if path.is_dir():
            raise StoreError(f"the store {self.name} is a folder, not a file")
        if not (path.parent if self.writable else path).exists():
            raise StoreError(
                f"cannot open the store {self.name}: no such {'folder' if self.writable else 'file'}"
            )
        # Even reading a database replays its log, so a stranger's is first recognised by its header alone.
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{uri_of(path)}?mode=ro&immutable=1", uri=True)) as look,
        ):
            application, changes = (
                look.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "schema_version")
            )
            if application != APPLICATION_ID and (application or changes or Path(f"{path}-wal").exists()):
                raise self._foreign()
        uri = f"{uri_of(path)}?mode={'rwc' if self.writable else 'rw'}"
        return sqlite3.connect(
            uri, timeout=_POLL_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )

    def _foreign(self) -> StoreError:
        return StoreError(f"{self.name} is a database of another program, not a proof store")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _attempt(self, work: Callable[[], _Result]) -> _Result:
        started = time.monotonic()
        while True:
            try:
                with self._lock:
                    return work()
            except (StoreError, LimitError):
                raise
            except (sqlite3.Error, OSError, ValueError, RuntimeError) as error:
                is_busy = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
                if not is_busy or time.monotonic() - started > _BUSY_SECONDS:
                    raise StoreError(f"cannot use the store {self.name}: {cause_of(error)}") from None
            if time.monotonic() - started > _GRACE_SECONDS and (cause := self._stop.poll()):
                raise type(cause)(f"{cause}, while another connection held the store {self.name}")
            time.sleep(_POLL_SECONDS / 10)

    def _check_format(self) -> bool:
        """Whether the file is still blank."""
        application, version, tables = self._connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if (application, version, tables) == (0, 0, 0):
            return True
        if application != APPLICATION_ID:
            raise self._foreign()
        if version > FORMAT_VERSION:
            raise StoreError(
                f"the store {self.name} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade stayalive-solver"
            )
        return False

    def _rows(self, query: str, *values: Any) -> list[tuple[Any, ...]]:
        def read() -> list[tuple[Any, ...]]:
            self._is_blank = self._is_blank and self._check_format()
            return [] if self._is_blank else self._connection.execute(query, values).fetchall()

        return self._attempt(read)

    def _write(self, work: Callable[[], None]) -> None:
        """In one transaction."""

        def write() -> None:
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                if self._is_blank and self._check_format():
                    marks = (
                        f"PRAGMA application_id = {APPLICATION_ID}",
                        f"PRAGMA user_version = {FORMAT_VERSION}",
                    )
                    for statement in (*self._schema, *marks):
                        self._connection.execute(statement)
                work()

        self._attempt(write)
