"""The answers about a person's own sets. The server keeps them, so every browser sees the same ones."""

import base64
import binascii
import io
import json
import re
from dataclasses import replace
from typing import Any

from ..errors import StayAliveError
from ..game.blind import entry_of, in_set
from ..game.board import Board, board_in_text
from ..game.looks import (
    Looks,
    evidence_of,
    looks_in_text,
    looks_of_board,
    mended,
    with_entries,
    with_evidence,
)
from ..game.move import Move
from ..game.packing import check_notches
from ..game.situation import Document
from ..game.suspects import Suspect, suspects_in
from ..knowledge.evidence import Evidence
from ..notation.board_file import checked_patterns
from ..notation.entries import CHOSEN, GAME, SEEN, Entry, answers_as_entries, look_entry, read_entry
from ..notation.files import decoded
from ..notation.observations import (
    CLOSED,
    FELL,
    NOT_ASKED,
    OPEN,
    Look,
    blank_grid,
    marks_of,
    read_look,
    with_marks,
)
from ..notation.words import write_setting
from ..study.set_files import Change, changes_between, digest, stamp_of, with_changes
from ..views.captions import knowledge
from ..views.svg import Scene
from .guard import Fields
from .pictures import in_view, movable, picture_of
from .shelf import Kept, Shelf, renamed
from .subjects import entry_id_in, line_document, line_text, opened, set_in

_BOARD_FILE = re.compile(
    r"^\s*(name|marbles|rows|columns|evidence|looks|answers)\s*=", re.IGNORECASE | re.MULTILINE
)


def board_choice(board: Board) -> Document:
    return {
        "board": str(board),
        "name": board.name,
        "marbles": board.marbles,
        "size": [board.height, board.width],
    }


def _listed(kept: Kept) -> Document:
    about = {"id": kept.id, "version": kept.version, "is_removed": kept.is_removed}
    try:
        looks = kept.looks
    except StayAliveError as error:
        return about | {"problem": str(error)}
    board = looks.board if looks.is_confirmed else None
    own = {"name": looks.name, "marbles": looks.marbles, "size": [looks.height, looks.width]}
    games = sum(entry.kind == GAME for entry in evidence_of(looks).entries)
    return about | own | {"games": games, "board": board and str(board)}


def list_sets(_: Fields, shelf: Shelf) -> Document:
    """The one that was changed last comes last. Only a confirmed set has a `board`."""
    try:
        return {"sets": list(map(_listed, sorted(shelf, key=lambda kept: kept.path.stat().st_mtime_ns)))}
    except FileNotFoundError:  # Another request has just moved a file.
        return list_sets(_, shelf)


def _change_document(change: Change) -> Document:
    entry = change.entry
    return {
        "id": change.identity,
        "was": change.was,
        "entry": entry and {entry.kind: entry.text, "left_out": entry.is_left_out},
    }


def _entry_document(entry: Entry) -> Document:
    about = {
        "id": entry.identity,
        "kind": entry.kind,
        "stamp": stamp_of(entry),
        "is_left_out": entry.is_left_out,
    }
    if entry.kind == GAME:
        return about | {"moves": len(entry.report.steps)}
    look = entry.report.first
    holes = [str(Move(cell=cell)) for cell, mark in marks_of(look.grid).items() if mark in (OPEN, FELL)]
    return about | {"notches": look.setting, "holes": holes}


def _suspect_document(suspect: Suspect, fields: Fields) -> Document:
    """The page mends its own game by the `correction`, which keeps the notes, and others by the `change`."""
    correction = suspect._correction
    look = correction.look
    mend = (
        {"shows": "/".join(look.grid), "notches": look.setting}
        if look
        else {"shows": correction.shows, "move": correction.move}
    )
    return {
        "question": in_view(suspect.question, fields),
        "cell": suspect.cell and str(Move(cell=suspect.cell)),
        "correction": {"number": correction.number} | mend,
        "change": _change_document(
            Change(correction.entry.identity, suspect._mended, stamp_of(correction.entry))
        ),
    }


def describe_set(fields: Fields, shelf: Shelf) -> Document:
    """All that is known of a set. With an `entry`, that game is in hand, and its line is given too."""
    identity, looks = set_in(fields, shelf)
    kept, own = shelf.find(identity), evidence_of(looks).entry(fields.optional("entry", str) or "")
    game = in_set(own.text, looks, own.identity) if own and own.kind == GAME else None
    return {
        "name": looks.name if kept else shelf.with_free_name(looks).name,
        "path": kept and str(kept.path),
        "knowledge": knowledge(looks, bool(game and game.has_left_the_toy)),
        "is_confirmed": looks.is_confirmed,
        "has_left_the_toy": bool(game and game.has_left_the_toy),
        "has_clash": bool(looks.suspects),
        "cause": looks.likely_cause,
        "suspects": [
            _suspect_document(each, fields) for each in suspects_in(looks, own.identity if own else None)
        ],
        "entries": list(map(_entry_document, evidence_of(looks).entries)),
        "game": game and line_document(game) | {"stamp": stamp_of(own)},
    }


def draw_look(fields: Fields, shelf: Shelf) -> Document:
    """By default, the look that would tell the most.

    The picture shows only the `holes` that were tapped. One that showed what is known would be copied.
    """
    looks = set_in(fields, shelf)[1]
    chosen = fields.optional("notches", str) or looks.next_look(confirm=True)
    notches = check_notches(chosen or ((2,) * looks.height, (2,) * looks.width), looks._solid)[1]
    suspects = frozenset(cell for at, cell in looks.suspects if at == notches and fields.flag("is_earlier"))
    scene = Scene(
        looks._solid, notches, frozenset(fields.cells("holes")), "a look at your set", suspects=suspects
    )
    svg = picture_of(replace(scene, legal=movable(looks._solid, notches)), fields)
    return {"notches": write_setting(notches), "svg": svg}


def _tapped_look(looks: Looks, old: Entry | None, fields: Fields) -> Entry:
    """In an earlier look, a cell that was never asked about becomes an answer only if it is tapped."""
    holes, notches = fields.cells("holes"), check_notches(fields.required("notches", str), looks._solid)[1]
    before = marks_of(old.report.first.grid if old else (CLOSED * looks.width,) * looks.height)
    marks = {
        cell: OPEN if cell in holes else mark if mark == NOT_ASKED else CLOSED
        for cell, mark in before.items()
    }
    look = Look(notches, with_marks(blank_grid(looks.height, looks.width), marks))
    return mended(old, look) if old else look_entry(CHOSEN, look)


def _change_in(fields: Fields, looks: Looks) -> Change:
    """A look as it was tapped, a game's line, a leaving out, or an entry as `_change_document` wrote it."""
    identity, was = entry_id_in(fields, "id"), fields.optional("was", str)
    old = evidence_of(looks).entry(identity)
    entry: Entry | None
    if fields.has("notches"):
        entry = _tapped_look(looks, old if was and old and old.kind != GAME else None, fields)
    elif fields.has("start"):
        game = in_set(
            line_text(fields.required("start", str), fields.required("moves", list)), looks, identity
        )
        entry = replace(entry_of(game), is_left_out=bool(old and old.is_left_out))
    elif old and fields.has("is_left_out"):
        entry = replace(old, is_left_out=fields.flag("is_left_out"))
    else:
        entry = read_entry(fields.required("entry", dict), 0) if fields.has("entry") else None
    return Change(identity, entry and replace(entry, identity=identity), was)


def change_set(fields: Fields, shelf: Shelf) -> Document:
    """The answer has the `changes` that would undo these, and each entry's new place and stamp."""
    identity, blank = set_in(fields, shelf)
    answer: Document = {}

    def change(looks: Looks) -> Looks:
        changes = [_change_in(each, looks) for each in fields.objects("changes")]
        changed, moved = with_changes(looks, changes)
        answer["undo"] = list(map(_change_document, changes_between(changed, looks)))
        answer["places"] = [
            {"id": moved.get(own, own), "stamp": stamp_of(entry)} for own, entry, _ in changes
        ]
        name = (fields.optional("name", str) or "").strip()
        return renamed(changed, name) if name else changed

    if fields.has("changes") or fields.has("name"):
        shelf.change(identity, change, blank)
    if fields.has("is_removed"):
        shelf.set_removed(identity, fields.flag("is_removed"))
    return answer


def export_set(fields: Fields, shelf: Shelf) -> Document:
    return {"text": set_in(fields, shelf)[1].to_toml()}


def open_entry(fields: Fields, shelf: Shelf) -> Document:
    """One of a set's games, by default its last."""
    identity, looks = set_in(fields, shelf)
    games = [entry for entry in evidence_of(looks).entries if entry.kind == GAME]
    if not (games := [entry for entry in games if fields.optional("entry", str) in (None, entry.identity)]):
        raise StayAliveError("this set has no such game")
    game = in_set(games[-1].text, looks, games[-1].identity)
    toy = {"set": identity, "id": games[-1].identity, "stamp": stamp_of(games[-1]), "isSynced": True}
    return {
        "lines": [line_document(game)],
        "tags": {},
        "toy": toy | {"size": [looks.height, looks.width]},
    }


def open_file(fields: Fields, shelf: Shelf) -> Document:
    """A board file becomes a set, and anything else is read as a record."""
    name = fields.required("name", str)
    try:
        text = decoded(io.BytesIO(base64.b64decode(fields.required("bytes", str), validate=True)))
    except (binascii.Error, ValueError):
        raise StayAliveError("the field 'bytes' must be in base 64") from None
    if not name.lower().endswith(".toml") and not _BOARD_FILE.search(text):
        return {"game": opened(text, shelf)}
    stem = name.rpartition(".")[0][:100] or "my set"
    looks = looks_in_text(text, stem)
    identity = shelf.add(renamed(looks, stem) if looks.name == "my set" else looks)
    return {"set": {"id": identity, "size": [looks.height, looks.width]}}


def _entries_of_toy(stored: list[Fields]) -> list[Entry]:
    """Copied looks hold cells that a program filled in, so they are no witnesses."""
    is_answer = [
        each.has("look") and not each.flag("isCopied") and not each.flag("isRemoved") for each in stored
    ]
    answers = iter(
        answers_as_entries(
            [
                read_look(each.required("look", str))
                for each, is_so in zip(stored, is_answer, strict=True)
                if is_so
            ]
        )
    )
    entries = []
    for place, (each, is_so) in enumerate(zip(stored, is_answer, strict=True)):
        if is_so:
            entry = next(answers)
        elif each.has("look"):
            entry = look_entry(SEEN, read_look(each.required("look", str)))
        else:
            entry = Entry(
                GAME, " ".join(line_text(each.required("start", str), each.required("moves", list)).split())
            )
        identity = entry_id_in(each, "id") if each.has("id") else f"moved-{place}"
        entries.append(replace(entry, identity=identity, is_left_out=each.flag("isRemoved")))
    return entries


def adopt_toy(fields: Fields, shelf: Shelf) -> Document:
    """A set that an earlier release kept in a browser. Sending the same one again changes nothing."""
    stored: dict[str, Any] = fields.required("toy", dict)
    toy = Fields(stored)
    name, marbles = toy.required("name", str)[:150], toy.required("marbles", int)
    if toy.has("board"):
        looks = looks_of_board(
            replace(board_in_text(toy.required("board", str)), name=f"{name} (patterns)", marbles=marbles)
        )
    else:
        patterns = checked_patterns(toy.required("rows", list), toy.required("columns", list))
        looks = with_evidence(Looks(*map(len, patterns), name=name, marbles=marbles), Evidence(patterns))
        looks = with_entries(looks, _entries_of_toy(toy.objects("entries")))
    identity = shelf.add(looks, f"set-{digest(json.dumps(stored, sort_keys=True))}")
    if toy.flag("isRemoved"):
        shelf.set_removed(identity, True)
    return {"id": identity}
