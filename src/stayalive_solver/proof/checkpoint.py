"""The file in which `verify` notes each batch of leaves that it has checked, for a later run to skip."""

import hashlib

from ..errors import StayAliveError
from ..game.board import patterns_of
from ..game.files import FilePath, as_path, cause_of, check_writable, file_name, read_text, write_text
from .leaves import LeavesTask

_HEADING = "stayalive checkpoint 1"
_LONGEST = 2**28


def _digest(task: LeavesTask) -> str:
    """It covers all that was checked, so a line can vouch for nothing else."""
    like = task.like
    facts = f"{patterns_of(like.board)} {like.rules} {like.players} {task.seat} {task.wins}"
    return hashlib.blake2b(facts.encode() + task.states.astype("<i8").tobytes(), digest_size=16).hexdigest()


class Checkpoint:
    """With no path, it keeps nothing."""

    def __init__(self, path: FilePath | None) -> None:
        self._path, self._digests = path, set[str]()
        if path is None:
            return
        check_writable(path)
        text = read_text(path, _LONGEST, StayAliveError) if as_path(path).exists() else ""
        heading, *lines = [line.strip() for line in text.strip().splitlines()] or [_HEADING]
        if heading != _HEADING:
            raise StayAliveError(f"{file_name(path, StayAliveError)} is not a checkpoint of verify")
        self._digests = set(lines)
        write_text(path, "\n".join([_HEADING, *lines, ""]))  # a kill may have cut the last line short

    def has(self, task: LeavesTask) -> bool:
        return bool(self._digests) and _digest(task) in self._digests

    def add(self, task: LeavesTask) -> None:
        if self._path is not None:
            try:
                with as_path(self._path).open("a", encoding="utf-8", newline="\n") as file:
                    file.write(f"{_digest(task)}\n")
            except OSError as failure:
                raise StayAliveError(
                    f"cannot write {file_name(self._path, StayAliveError)}: {cause_of(failure)}"
                ) from None
