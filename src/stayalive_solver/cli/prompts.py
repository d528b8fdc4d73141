"""Reads what a person types at the terminal."""

import re
import sys
from typing import NamedTuple, TypeVar

import click

from ..errors import StayAliveError
from ..game.record import _Record
from ..notation.notes import MARKS
from ..notation.text import LONGEST_LINE, clean, plain, printable
from .output import say

_Game = TypeVar("_Game", bound=_Record)


class Leaving(Exception):
    """The person has typed quit, or the input has ended."""


def prompt(question: str) -> str:
    click.echo(f"{question}> ", nl=False)
    if sys.stdin is None:
        raise Leaving
    if (
        hasattr(sys.stdin, "reconfigure") and sys.stdin.errors != "replace"
    ):  # It can be set only before a read.
        sys.stdin.reconfigure(errors="replace")
    line = sys.stdin.readline(LONGEST_LINE)
    if line and not sys.stdin.isatty():
        say(printable(line.strip()[:200]))
    if not line or clean(line, "an answer") in ("quit", "q", "exit"):
        raise Leaving
    return line


def first_word(line: str) -> str:
    return "".join(clean(line, "an answer").split()[:1])


def path_to_save(line: str) -> str:
    """The file that a typed `save FILE` names."""
    path = plain(line).strip()[len("save") :].strip().strip("\"'")
    if not path:
        raise StayAliveError("name the file: save game.txt")
    return path


class TypedMove(NamedTuple):
    """The parts of a line such as `r1-? # hasty`, or at a real table `r1-:o.. # hasty`."""

    move: str
    shows: str | None
    mark: str
    comment: str

    @classmethod
    def of(cls, line: str) -> "TypedMove":
        code = clean(line, "a move")
        mark = re.search(r"[!?]+(?=:|$)", code)
        if mark and mark[0] not in MARKS:
            raise StayAliveError(f"a mark is one of {' '.join(MARKS)}")
        move, _, shows = (code[: mark.start()] + code[mark.end() :] if mark else code).partition(":")
        typed = (
            move.strip() if mark or shows else line if move else ""
        )  # An error should quote what was typed.
        return cls(
            typed, shows.strip() or None, mark[0] if mark else "", printable(line.partition("#")[2].strip())
        )

    def noted(self, game: _Game) -> _Game:
        """The game with this mark and comment added to its last move."""
        if not (self.mark or self.comment):
            return game
        last = len(game.moves)
        comment = "\n".join(filter(None, [game.comments.get(last), self.comment]))
        return game.annotate(last, comment=comment, mark=self.mark or None)
