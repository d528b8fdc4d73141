"""What a request is about: a line of moves, on a known board, on a hidden one, or on a person's own set.

The page holds a game as plain lists. Only the server turns those into records, and records into those.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from ..errors import StayAliveError, quoted
from ..game.blind import BlindGame, entry_of, in_set, start_text, with_identity
from ..game.looks import Looks, blank_looks, evidence_of, with_evidence
from ..game.record import HUMAN, Game, variations_of, with_variations
from ..game.referee import HIDDEN_TAG, AnyGame, as_played, as_seen, is_hidden, read_game
from ..game.situation import Document
from ..notation import reader
from ..notation.entries import GAME, IDENTITY, Entry, new_identity
from ..notation.notes import Notes
from ..study.set_files import stamp_of
from ..study.strengths import STRENGTHS
from .guard import Fields
from .shelf import Shelf, renamed

SECRET_TAG = "Secret"
"""In a link, it holds the token of a hidden game's board."""
_NOT_PLAIN = re.compile(r"(Name|Seat|Strength)[1-4]|Variation[0-9]+|Ending|Hidden|Secret|Id")
_ONE_MOVE = re.compile(r"[a-z0-9+:._-]{1,20}")


def set_in(fields: Fields, shelf: Shelf) -> tuple[str, Looks]:
    """The id of the request's set, and what is known of it. One that has no file yet is blank."""
    named = Fields(fields.required("set", dict))
    identity, size = named.required("id", str), named.required("size", list)
    if len(size) != 2:
        raise StayAliveError(f"a set's size is its rows and its columns, not {quoted(size)}")
    blank = Looks(*size)
    return identity, kept.looks if (kept := shelf.find(identity)) else blank_looks(blank.height, blank.width)


def entry_id_in(fields: Fields, name: str) -> str:
    if not IDENTITY.fullmatch(identity := fields.required(name, str)):
        raise StayAliveError(f"{quoted(identity)} is not the id of a look or a game")
    return identity


def line_text(start: str, moves: list[Any]) -> str:
    if not all(isinstance(move, str) and _ONE_MOVE.fullmatch(move) for move in moves):
        raise StayAliveError("the field 'moves' must be a list of moves, such as r1+ or r1+:o..o.")
    return f"{start}\nmoves {' '.join(moves)}"


def game_in(fields: Fields, shelf: Shelf, moves: list[Any] | None = None) -> AnyGame:
    """The line that `start` and `moves` give, as its players know it."""
    text = line_text(
        fields.required("start", str), fields.optional("moves", list) or [] if moves is None else moves
    )
    if not fields.has("set"):
        game = read_game(text, lenient=True)
        return as_seen(game) if isinstance(game, Game) and is_hidden(game) else game
    looks, identity = set_in(fields, shelf)[1], entry_id_in(fields, "entry")
    game = in_set(text, looks, identity)
    # A clash later in the game may come from a slip before this move.
    stored = evidence_of(looks).entry(identity)
    if stored and looks.is_confirmed and stored.kind == GAME and stored.goes_on_from(entry_of(game)):
        return in_set(stored.text, looks, identity).positions[len(game.moves)]
    return game


def as_it_was_played(game: BlindGame) -> BlindGame:
    """With only what its set's earlier entries had shown."""
    looks, identity = game._setting.looks, game._setting.identity
    evidence = evidence_of(looks)
    earlier = tuple(takewhile(lambda entry: entry.identity != identity, evidence.entries))
    evidence = replace(evidence, entries=earlier)
    return in_set(entry_of(game).text, with_evidence(looks, evidence), identity)


def with_secret(game: BlindGame, token: str, shelf: Shelf) -> Game:
    if (real := as_played(game, shelf.secret(token))) is None:
        raise StayAliveError("these moves do not fit the holes of this hidden game")
    return real.with_tags(HIDDEN_TAG)


def _noted(game: AnyGame, line: Fields) -> AnyGame:
    notes = Notes({}, {}, {})
    for kind in ("comment", "mark"):
        for number, text in enumerate(line.optional(f"{kind}s", list) or ()):
            if text and number <= len(game.moves) and (number or kind == "comment"):
                notes = notes.annotated(number, *((text, None) if kind == "comment" else (None, text)))
    return game._with_notes(notes.with_tags({"Ending": line.optional("ending", str)}))


def _seat_tags(seats: list[Fields]) -> Iterator[tuple[str, str | None]]:
    for player, seat in enumerate(seats, 1):
        strength, engine = seat.optional("strength", str), seat.optional("engine", str)
        usual = STRENGTHS.get(strength or "", {}).get("engine")
        yield f"Name{player}", (seat.optional("name", str) or "").strip() or None
        yield f"Seat{player}", engine or usual if strength else HUMAN
        yield f"Strength{player}", None if engine else strength or None


def whole_game_in(fields: Fields, shelf: Shelf) -> Any:
    """The main line with its notes and its players, and a tag for each of the other `lines`."""
    lines = [
        _noted(game_in(fields, shelf, line.required("moves", list)), line) for line in fields.objects("lines")
    ]
    if not lines:
        raise StayAliveError("the field 'lines' must begin with the main line")
    game, *others = lines
    tags = (fields.optional("tags", dict) or {}) | dict(
        _seat_tags(fields.objects("seats")[: game.end.players])
    )
    # The page of an earlier release kept a variation that it could not read as a tag.
    names = (f"Variation{number}" for number in range(1, len(lines) + len(tags) + 1))
    free = (name for name in names if name not in tags)
    game = with_variations(game.with_tags(tags), dict(zip(free, others, strict=False)))
    return with_identity(game) if isinstance(game, BlindGame) and fields.has("set") else game


def _seat_of(game: AnyGame, player: int) -> Document:
    """A record from the terminal names an engine, and no strength."""
    seat, strength = game.tags.get(f"Seat{player}", HUMAN), game.tags.get(f"Strength{player}")
    nearest = next((name for name, budget in STRENGTHS.items() if budget["engine"] == seat.lower()), "easy")
    if seat.lower() == HUMAN:
        return {"name": game.tags.get(f"Name{player}", ""), "strength": ""}
    own = {"strength": strength} if strength in STRENGTHS else {"strength": nearest, "engine": seat}
    return {"name": game.tags.get(f"Name{player}", "")} | own


def line_document(game: AnyGame) -> Document:
    """A blind game has a position's text only for its start, since the others depend on all the answers."""
    is_blind, positions = isinstance(game, BlindGame), game.positions
    return {
        "start": start_text(game) if isinstance(game, BlindGame) else str(game.start),
        "moves": list(map(str, game._steps)),
        "movers": [position.turn for position in positions[:-1]],
        "positions": [] if is_blind else list(map(str, positions)),
        "comments": game.comments,
        "marks": game.marks,
        "ending": game.ending,
    }


def game_document(game: Any) -> Document:
    return {
        "lines": list(map(line_document, [game, *variations_of(game).values()])),
        "tags": {tag: value for tag, value in game.tags.items() if not _NOT_PLAIN.fullmatch(tag)},
        "seats": [_seat_of(game, player + 1) for player in range(4)],
    }


def _stored_game(game: BlindGame, shelf: Shelf) -> tuple[str, Entry] | None:
    """The set and the entry of this very game, or of a longer or a shorter copy."""
    told = entry_of(game)
    for kept in shelf:
        with suppress(StayAliveError):
            for entry in reversed(evidence_of(kept.looks).entries):
                is_named = game.tags.get("Id", entry.identity) == entry.identity and not kept.is_removed
                if entry.kind == GAME and is_named and (told.goes_on_from(entry) or entry.goes_on_from(told)):
                    return kept.id, entry
    return None


def opened(text: str, shelf: Shelf) -> Document:
    """A record, for the page. A hidden board stays here, and a blind game gets its place in a set."""
    game = read_game(text, lenient=True)
    if isinstance(game, Game):
        if not is_hidden(game):
            return game_document(game)
        return game_document(as_seen(game)) | {"secret": shelf.hide(game.start.board)}
    if token := game.tags.get(SECRET_TAG):
        with_secret(game, token, shelf)
        return game_document(game) | {"secret": token}
    document, size = game_document(game), reader.read(text).size
    if stored := _stored_game(game, shelf):
        identity, entry = stored
        # Where the set has the longer copy, the page meets an unknown stamp, and follows the set.
        is_older = not entry_of(game).goes_on_from(entry)
        toy = {"set": identity, "id": entry.identity, "stamp": "" if is_older else stamp_of(entry)}
        return document | {"toy": toy | {"size": size, "isSynced": is_older}}
    identity = shelf.add(renamed(game._setting.looks, "imported set"))
    toy = {"set": identity, "id": game._setting.identity or new_identity(), "stamp": None}
    return document | {"toy": toy | {"size": size, "isSynced": False}}
