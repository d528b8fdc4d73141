"""The entries of a set's evidence, as a board file or a record holds them: looks, and games."""

import re
import secrets
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from ..errors import BoardError, quoted
from . import reader
from .observations import NOT_ASKED, Cell, Grid, Look, Notches, check_size, read_grid, read_look

CHOSEN, MENDED, SEEN, GAME = KINDS = "look", "mended", "seen", "game"
"""For a CHOSEN look, a person set every notch. A SEEN one came from a game, or from a program."""
IDENTITY = re.compile(r"[\w.-]{1,64}", re.ASCII)


def new_identity() -> str:
    return secrets.token_hex(6)


class Report(NamedTuple):
    """What a person said in one entry. A look is a game without marbles or moves."""

    first: Look
    marbles: frozenset[Cell] = frozenset()
    steps: tuple[tuple[str, str], ...] = ()  # each move, with what its line showed


@dataclass(frozen=True)
class Entry:
    """`text` is a look's notches and grid, or a game's start and moves. Equal entries say the same."""

    kind: str = field(compare=False)
    text: str
    identity: str = field(default_factory=new_identity, compare=False)
    is_left_out: bool = False

    @property
    def report(self) -> Report:
        return _report_of_game(self.text) if self.kind == GAME else _report_of_look(self.text)

    def goes_on_from(self, other: "Entry") -> bool:
        """Whether it says all that another does, and in the same order."""
        ours, theirs = self.report, other.report
        return ours[:2] == theirs[:2] and ours.steps[: len(theirs.steps)] == theirs.steps


@lru_cache(maxsize=4096)
def _report_of_look(text: str) -> Report:
    return Report(read_look(text))


@lru_cache(maxsize=1024)
def _report_of_game(text: str) -> Report:
    written = reader.read(text, is_unknown=True)
    rows, columns = map(tuple, written.arguments["notches"])
    notches: Notches = rows, columns
    first = check_size(Look(notches, read_grid(written.rows, "a game's grid")), *written.size)
    steps = []
    for step in written.source.moves(written.moves_at):
        steps.append((step.move, "".join(read_grid(step.shows, "a line")) if step.shows else ""))
    return Report(first, frozenset(written.arguments["marbles"]), tuple(steps))


def _is_whole(grid: Grid) -> bool:
    return NOT_ASKED not in "".join(grid)


def look_entry(kind: str, look: Look) -> Entry:
    return Entry(kind, str(look))


def answers_as_entries(answers: list[Look]) -> list[Entry]:
    """Release 0.4.0 did not say which answers were chosen. A whole grid counts so, and equal ones once."""
    entries = list[Entry]()
    met = set[Look]()
    for look in answers:
        is_chosen = _is_whole(look.grid) and look not in met
        entries.append(look_entry(CHOSEN if is_chosen else SEEN, look))
        met.add(look)
    return entries


def read_entry(fields: object, place: int) -> Entry:
    """From a table of a board file, such as {look = "12/31 o./.."}."""
    named = {key.lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}
    kinds = named.keys() - {"id", "left_out"}
    if len(kinds) != 1 or (kind := kinds.pop()) not in KINDS or not isinstance(named[kind], str):
        raise BoardError(f"each item of evidence has one of {', '.join(KINDS)}, unlike {quoted(fields)}")
    identity = named.get("id", f"entry-{place}")
    if not isinstance(identity, str) or not IDENTITY.fullmatch(identity):
        raise BoardError(f"an id is a word of letters and digits, not {quoted(identity)}")
    if not isinstance(is_left_out := named.get("left_out", False), bool):
        raise BoardError(f"left_out is true or false, not {quoted(is_left_out)}")
    text = named[kind] if kind == GAME else str(read_look(named[kind]))
    return Entry(kind, text, identity, is_left_out)
