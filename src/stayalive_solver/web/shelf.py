"""The folder that holds a person's sets, each as a board file, and the secrets of hidden games.

A request names a set by its id, and never by a path.
"""

import re
import secrets
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..errors import BoardError, StayAliveError, quoted
from ..game.board import Board
from ..game.looks import Looks, evidence_of, looks_in_text, with_evidence
from ..notation.files import FilePath, as_path, cause_of, make_folder, naming_file, read_text
from ..notation.text import LONGEST_RECORD
from ..study.set_files import change_file, digest

_ID = re.compile(r"set-[a-z0-9]{1,32}")
_TOKEN = re.compile(r"[0-9a-f]{32}")


class Kept(NamedTuple):
    id: str
    path: Path
    is_removed: bool

    @property
    def looks(self) -> Looks:
        text = read_text(self.path, LONGEST_RECORD, BoardError)
        with naming_file(self.path):
            return _parsed(text, self.path.stem[:100])

    @property
    def version(self) -> str:
        """It changes whenever the file is written, since that makes a new file."""
        status = self.path.stat()
        return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"


@lru_cache(maxsize=64)
def _parsed(text: str, name: str) -> Looks:
    """All that has been worked out from a set is kept with it."""
    return looks_in_text(text, name)


def renamed(looks: Looks, name: str) -> Looks:
    return with_evidence(
        Looks(looks.height, looks.width, name=name, marbles=looks.marbles), evidence_of(looks)
    )


class Shelf:
    def __init__(self, folder: FilePath) -> None:
        self.folder = as_path(folder)
        self._removed = self.folder / "removed"
        self._secrets = self.folder / "hidden"

    def __iter__(self) -> Iterator[Kept]:
        """Any board file that a person has put there counts too."""
        for folder in (self.folder, self._removed):
            for path in sorted(folder.glob("*.toml")):
                identity = path.stem if _ID.fullmatch(path.stem) else f"set-{digest(path.stem)}"
                yield Kept(identity, path, folder == self._removed)

    def find(self, identity: str) -> Kept | None:
        if not _ID.fullmatch(identity):
            raise StayAliveError(f"{quoted(identity)} is not the id of a set")
        return next((kept for kept in self if kept.id == identity), None)

    def _names(self) -> set[str]:
        names = set()
        for kept in self:
            try:
                names |= set() if kept.is_removed else {kept.looks.name}
            except StayAliveError:
                continue  # The list of the sets says what is wrong with it.
        return names

    def with_free_name(self, looks: Looks) -> Looks:
        taken = self._names()
        names = (looks.name, *(f"{looks.name[:190]} {copy}" for copy in range(2, len(taken) + 2)))
        return renamed(looks, next(name for name in names if name not in taken))

    def change(self, identity: str, change: Callable[[Looks], Looks], if_missing: Looks) -> Looks:
        """A set comes into being with its first change, so a look at a new one leaves nothing behind."""
        if kept := self.find(identity):
            return change_file(kept.path, change)
        return change_file(
            make_folder(self.folder) / f"{identity}.toml", change, self.with_free_name(if_missing)
        )

    def add(self, looks: Looks, identity: str | None = None) -> str:
        """If the set with that id is there already, it stays as it is."""
        identity = identity or f"set-{secrets.token_hex(6)}"
        if not self.find(identity):
            self.change(identity, lambda same: same, looks)
        return identity

    def set_removed(self, identity: str, is_removed: bool) -> None:
        """A removed set only moves into a folder of its own."""
        kept = self.find(identity)
        if kept is None or kept.is_removed == is_removed:
            return
        target = make_folder(self._removed if is_removed else self.folder) / kept.path.name
        if target.exists():
            raise StayAliveError(f"cannot move the set: there is another file at {quoted(str(target), 200)}")
        try:
            kept.path.rename(target)
        except OSError as failure:
            raise StayAliveError(f"cannot move the set: {cause_of(failure)}") from None

    def hide(self, board: Board) -> str:
        """Returns a token that stands for the board, and says nothing about it."""
        token = secrets.token_hex(16)
        replace(board, name="hidden").save(make_folder(self._secrets) / f"{token}.toml")
        return token

    def secret(self, token: str) -> Board:
        if not _TOKEN.fullmatch(token) or not (path := self._secrets / f"{token}.toml").is_file():
            raise StayAliveError(
                "the holes of this hidden game are not on this computer: open its downloaded record"
            )
        return Board.load(path)
