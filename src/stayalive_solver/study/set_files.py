"""Changes a set's board file entry by entry, so that two programs never undo each other's work."""

import getpass
import hashlib
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ..errors import StayAliveError
from ..game.looks import Looks, evidence_of, with_entries, with_evidence
from ..notation.entries import GAME, Entry, new_identity
from ..notation.files import FilePath, as_path, cause_of, file_name

_SECONDS_FOR_THE_LOCK = 10


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def stamp_of(entry: Entry | None) -> str | None:
    return digest(f"{entry.kind} {entry.is_left_out} {entry.text}") if entry else None


class Change(NamedTuple):
    """An entry's new contents, or None to delete it. `was` is the stamp of what its maker last saw there."""

    identity: str
    entry: Entry | None
    was: str | None


def changes_between(old: Looks, new: Looks) -> list[Change]:
    before, after = ({entry.identity: entry for entry in evidence_of(each).entries} for each in (old, new))
    changes = (
        Change(identity, after.get(identity), stamp_of(before.get(identity))) for identity in before | after
    )
    return [change for change in changes if stamp_of(change.entry) != change.was]


def with_changes(looks: Looks, changes: Iterable[Change]) -> tuple[Looks, dict[str, str]]:
    """A game that has been changed elsewhere goes on under a new identity, and those are returned too."""
    renamed = {}
    for identity, entry, was in changes:
        there = stamp_of(evidence_of(looks).entry(identity))
        if there not in (was, stamp_of(entry), None):
            if entry is None or entry.kind != GAME:
                raise StayAliveError("that entry has just been changed elsewhere, so look at it again first")
            renamed[identity] = new_identity()
            entry = replace(entry, identity=renamed[identity])
        looks = (
            with_entries(looks, [entry])
            if entry
            else with_evidence(looks, evidence_of(looks).without(identity))
        )
    return looks, renamed


def change_file(path: FilePath, change: Callable[[Looks], Looks], if_missing: Looks | None = None) -> Looks:
    """Read the file, change it and write it, while nobody else does."""
    target = as_path(path).resolve()
    # The lock lies elsewhere, so that it leaves no litter among a person's files.
    lock = Path(tempfile.gettempdir(), f"stayalive-{digest(f'{getpass.getuser()} {target}')}.lock")
    try:
        with FileLock(lock, timeout=_SECONDS_FOR_THE_LOCK):
            is_missing = if_missing is not None and not (target.is_file() and target.stat().st_size)
            looks = change(if_missing if if_missing and is_missing else Looks.load(path))
            looks.save(path, replace=True)
            return looks
    except OSError as failure:
        raise StayAliveError(f"cannot write {file_name(path, StayAliveError)}: {cause_of(failure)}") from None


class SetFile:
    """The board file, if there is one, that keeps up with a set. `looks` are what it holds now."""

    def __init__(self, path: FilePath | None, looks: Looks | None) -> None:
        self.path = path
        self._saved = looks
        self._renamed: dict[str, str] = {}

    def keep(self, looks: Looks) -> None:
        if self.path is None or self._saved is None or not (changes := changes_between(self._saved, looks)):
            return

        def change(there: Looks) -> Looks:
            merged, renamed = with_changes(there, map(self._under_its_name, changes))
            self._renamed |= {
                own: renamed[name] for own, *_ in changes if (name := self._renamed.get(own, own)) in renamed
            }
            return merged

        change_file(self.path, change, if_missing=self._saved)
        self._saved = looks

    def _under_its_name(self, change: Change) -> Change:
        identity = self._renamed.get(change.identity, change.identity)
        return Change(identity, change.entry and replace(change.entry, identity=identity), change.was)

    def save_as(self, path: FilePath, looks: Looks, replaces: bool = False) -> None:
        """From now on, that file is the one that keeps up."""
        if self.path is not None and as_path(path).resolve() == as_path(self.path).resolve():
            self.keep(looks)
            return
        looks.save(path, replace=replaces)
        self.path, self._saved, self._renamed = path, looks, {}
