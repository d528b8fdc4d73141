"""A person's own set, which the page calls a toy. The page keeps it, and sends it with each request.

A toy has the fields of a board file, with `entries` in place of its looks. Each entry is a look, or a game
with what each slide showed. Only answers are kept, so all that follows from a slip goes once the slip is
mended.
"""

import itertools
import json
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, cast

from ..errors import StayAliveError, quoted
from ..game.board import Board, solid_board
from ..game.move import Move
from ..game.packing import check_notches
from ..game.position import Document, Position
from ..hidden.blind import BlindGame, following, knowing, table_of
from ..hidden.looks import Looks, evidence_of, looks_in_file, looks_in_text, with_evidence
from ..hidden.slips import Suspect, suspects_in
from ..hidden.table import start_fields, step_text
from ..notation.observations import read_look
from ..notation.words import write_setting
from ..runtime.limits import whole_number
from ..views.captions import knowledge
from ..views.svg import Scene
from .guard import Fields
from .pictures import movable, picture_of


class Entry(NamedTuple):
    """A look, or a game's record. A look that `is_copied` may hold cells that a program filled in."""

    text: str
    is_game: bool
    is_copied: bool = False


class Stage(NamedTuple):
    """What is known after an entry."""

    looks: Looks
    game: BlindGame | None = None


def record_of(start: str, moves: list[Any]) -> str:
    if not all(isinstance(move, str) for move in moves):
        raise StayAliveError("the field 'moves' must be a list of moves, such as r1+:o..o.")
    return f"{start}\nmoves {' '.join(moves)}"


def _entry(given: object) -> Entry:
    if not isinstance(given, dict):
        raise StayAliveError(f"each of a toy's entries must be an object, not {quoted(given)}")
    fields = Fields(given)
    if (look := fields.optional("look", str)) is not None:
        return Entry(look, is_game=False, is_copied=fields.flag("isCopied"))
    return Entry(record_of(fields.required("start", str), fields.required("moves", list)), is_game=True)


@lru_cache(maxsize=512)
def _stage(base: str, entries: tuple[Entry, ...]) -> Stage:
    """Ask for the shorter lists first, so that each call finds the one before it in the cache."""
    if not entries:
        return Stage(looks_in_file(**json.loads(base)))
    looks, entry = _stage(base, entries[:-1]).looks, entries[-1]
    if entry.is_game:
        game = following(looks, entry.text)
        return Stage(game.looks, game)
    look = read_look(entry.text, votes=0 if entry.is_copied else 1)
    return Stage(with_evidence(looks, evidence_of(looks).with_look(look, lenient=True)))


class Toy:
    """With a `record`, that game stands among the entries, after the `earlier` ones."""

    def __init__(self, fields: Fields, record: str | None = None) -> None:
        toy = Fields(fields.required("toy", dict))
        kinds: dict[str, type] = {"name": str, "marbles": int, "rows": list, "columns": list}
        base = json.dumps({name: toy.required(name, kind) for name, kind in kinds.items()})
        entries, self._own = list(map(_entry, toy.required("entries", list))), None
        if record is not None:
            earlier = toy.optional("earlier", int)
            self._own = whole_number("earlier", len(entries) if earlier is None else earlier, 0, len(entries))
            entries.insert(self._own, Entry(record, is_game=True))
        self._stages = [_stage(base, tuple(entries[:count])) for count in range(len(entries) + 1)]
        self.looks = self._stages[-1].looks

    @property
    def game_as_played(self) -> BlindGame:
        """With only what was known at each of its moves."""
        assert self._own is not None
        return cast(BlindGame, self._stages[self._own + 1].game)

    @property
    def game(self) -> BlindGame:
        """With all that is known now."""
        return knowing(self.game_as_played, self.looks)

    @property
    def last_game(self) -> BlindGame | None:
        return self._stages[-1].game

    def suspects(self) -> list[Document]:
        """`entry` counts the entries that were sent, and is None for the game in hand."""
        found = []
        for at, (before, stage) in enumerate(itertools.pairwise(self._stages) if self.looks.suspects else ()):
            is_own = at == self._own
            for suspect in suspects_in(self.looks, stage.game):
                if len(before.looks) <= suspect.look < len(stage.looks):
                    entry = None if is_own else at - (self._own is not None and at > self._own)
                    found.append(self._about(suspect, at, stage) | {"entry": entry})
        return found

    def _about(self, suspect: Suspect, at: int, stage: Stage) -> Document:
        kind = sum((each.game is None) == (stage.game is None) for each in self._stages[1 : at + 2])
        if stage.game is None:
            suspect = suspect._replace(source=f"look {kind}")
        elif at != self._own:
            suspect = suspect._replace(source=f"game {kind}, {suspect.source}")
        cell = str(Move(cell=suspect.cell))
        own = {"number": suspect.number, "cell": cell, "was_open": suspect.was_open, "shows": suspect.mended}
        return own | {"words": suspect.describe(), "is_outvoted": suspect.is_outvoted}

    def summary(self) -> Document:
        return {
            "knowledge": knowledge(self.looks),
            "is_confirmed": self.looks.is_confirmed,
            "suspects": self.suspects(),
        }


def subject_of(fields: Fields, name: str = "position") -> Position | BlindGame:
    """What a request is about. With a toy, the field holds a blind game's record."""
    return Toy(fields, fields.required(name, str)).game if fields.has("toy") else fields.position()


def as_toy(looks: Looks) -> Document:
    evidence = evidence_of(looks)
    entries = [{"look": str(look), "isCopied": not look.votes} for look in evidence.looks]
    rows, columns = evidence.given
    return {
        "name": looks.name,
        "marbles": looks.marbles,
        "rows": rows,
        "columns": columns,
        "entries": entries,
    }


def read_toy(fields: Fields) -> Document:
    name = (fields.optional("name", str) or "my set")[:100]
    return {"toy": as_toy(looks_in_text(fields.required("text", str), name))}


def describe_toy(fields: Fields) -> Document:
    """What is known of a toy, and a picture of a look: by default, the one that would tell the most.

    The picture shows only the `holes` that were tapped. One that showed what is known would be copied.
    """
    toy = Toy(fields)
    looks, blank = toy.looks, solid_board(toy.looks.height, toy.looks.width)
    chosen = fields.optional("notches", str) or looks.next_look(confirm=True)
    notches = check_notches(chosen or ((2,) * looks.height, (2,) * looks.width), blank)[1]
    suspects = frozenset(cell for at, cell in looks.suspects if at == notches and fields.flag("is_earlier"))
    scene = Scene(blank, notches, frozenset(fields.cells("holes")), "a look at your set", suspects=suspects)
    return toy.summary() | {
        "notches": write_setting(notches),
        "svg": picture_of(replace(scene, legal=movable(blank, notches)), fields),
        "file": looks.to_toml(),
        "board": looks.board and board_choice(looks.board),
    }


def mend(fields: Fields) -> Document:
    """A game's start and moves, with what one of them `shows` corrected."""
    game = Toy(fields, fields.required("record", str)).game_as_played
    return steps_of(game.correct(fields.required("number", int), fields.required("shows", str)))


def start_text(game: BlindGame) -> str:
    return f"board unknown rules {game.rules} {start_fields(table_of(game).history()[0])}"


def steps_of(game: BlindGame) -> Document:
    tables = table_of(game).history()
    movers = [table.position.turn for table in tables[:-1]]
    return {"start": start_text(game), "moves": list(map(step_text, tables[1:])), "movers": movers}


def board_choice(board: Board) -> Document:
    size = f"{board.height}×{board.width}"
    own = {"name": board.name, "marbles": board.marbles, "size": size, "file": board.to_toml()}
    return {"board": str(board)} | own
