"""The answers that set up a position by clicking, on a known board or on a toy."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..errors import StayAliveError
from ..game.blind import BlindGame, Setting, first_moment, in_set
from ..game.board import board_for, move_on, solid_board
from ..game.looks import Looks, evidence_of, with_evidence
from ..game.move import Move
from ..game.packing import MOST_PLAYERS
from ..game.position import Position
from ..game.reading import pulled
from ..game.situation import Document, Situation
from ..game.steps import marked_fields
from ..notation.entries import GAME
from ..notation.observations import (
    CLOSED,
    NOT_ASKED,
    OPEN,
    Cell,
    Grid,
    blank_grid,
    marks_of,
    with_marks,
)
from ..notation.words import variant_of
from ..runtime.limits import whole_number
from ..views.captions import status
from ..views.svg import scene_of
from .guard import Fields, cell_named
from .pictures import movable, picture_of
from .shelf import Shelf
from .subjects import game_in, set_in


def start_draft(fields: Fields, shelf: Shelf) -> Document:
    """From the end of a line. A new game on a toy has none, and gives a new game's fields instead."""
    if fields.has("secret"):
        raise StayAliveError("the holes of this game are hidden, so it cannot be set up anew")
    position: Situation = game_in(fields, shelf).end if fields.has("start") else _start_on_toy(fields, shelf)
    board = position._board
    document = position.to_dict() | {"board": str(board), "last": position.last}
    draft = {
        name: document[name] for name in ("board", "rules", "notches", "marbles", "turn", "last", "hand")
    }
    if fields.has("set") and fields.has("start"):  # What was answered of a toy's first grid stays an answer.
        said = (
            marks_of(tuple(position._step.shows.split("/")))
            if isinstance(position, BlindGame) and not position.moves
            else {}
        )
        draft["holes"] = {str(Move(cell=cell)): mark for cell, mark in said.items() if mark != NOT_ASKED}
    sliders = [board.move(action).slider for action in range(0, 2 * (board.height + board.width), 2)]
    last_moves = [f"{slider}{twice}" for slider in sliders for twice in ("", "*")]
    return {"draft": draft, "last_moves": last_moves}


def _start_on_toy(fields: Fields, shelf: Shelf) -> Position:
    """The strips are taken to be where the toy's last game left them."""
    looks = set_in(fields, shelf)[1]
    games = [entry for entry in evidence_of(looks).used if entry.kind == GAME]
    notches = (
        in_set(games[-1].text, looks, "").notches if games else ((2,) * looks.height, (2,) * looks.width)
    )
    start = fields.start(solid_board(looks.height, looks.width))
    return Position.new(
        start.board, players=start.players, marbles=start.hand, rules=start.rules, notches=notches
    )


def edit_draft(fields: Fields, shelf: Shelf) -> Document:
    """Pull a handle if one is given, draw the draft, and say whether it is a possible position."""
    board, rules = fields.board(), fields.required("rules", str)
    marbles = {
        cell_named(cell): whole_number("an owner", owner, most=MOST_PLAYERS)
        for cell, owner in fields.required("marbles", dict).items()
    }
    empty = Position.build(board=board, notches=fields.required("notches", list), marbles={}, players=2)
    if handle := fields.optional("pull", str):
        notches = pulled(empty.notches, move_on(board, handle)[0])
        empty = Position.build(board=board, notches=notches, marbles={}, players=2)
    turn, last, hand = (
        fields.required("turn", int),
        fields.required("last", list),
        fields.required("hand", list),
    )
    build = partial(
        Position.build, board=board, rules=rules, notches=empty.notches, marbles=marbles, last=last, hand=hand
    )
    if fields.flag("follows_order"):
        turn = _next_in_order(build, rules, marbles, hand) or turn
    looks = set_in(fields, shelf)[1] if fields.has("set") else None
    if looks:  # A start that is being corrected is no evidence for itself.
        looks = with_evidence(looks, evidence_of(looks).without(fields.optional("entry", str) or ""))
        board_for("grid", board.height, board.width, looks._solid)
    answers, opened = _holes_on_toy(fields, looks, empty, marbles) if looks else ((), empty.open_cells)
    position, problem, words = None, None, None
    try:
        built = build(turn=turn)
        if looks:
            first_moment(Setting(looks, ""), built, answers)  # It raises an error if the marbles do not fit.
        position = (
            f"board unknown rules {built.rules} {marked_fields(built, marks_of(answers))}"
            if looks
            else str(built)
        )
        words = status(built)
        problem = (
            "a game needs marbles of at least two players, on the grid or in hand" if built.is_over else None
        )
    except StayAliveError as error:
        problem = str(error)
    scene = scene_of(empty, "a position being set up", "")
    svg = picture_of(
        replace(scene, marbles=marbles, open_cells=opened, legal=movable(board, empty.notches)), fields
    )
    found = {"position": position, "problem": problem, "status": words}
    return {
        "notches": empty.notches,
        "turn": turn,
        "svg": svg,
        "open": [str(Move(cell=cell)) for cell in opened],
    } | found


def _holes_on_toy(
    fields: Fields, looks: Looks, empty: Position, marbles: Mapping[Cell, int]
) -> tuple[Grid, frozenset[Cell]]:
    """The answers, and the open cells. A known cell that the person passes over is no answer."""
    known = marks_of(looks.grid_at(empty.notches))
    tapped = {
        cell_named(cell): OPEN if mark == OPEN else CLOSED
        for cell, mark in (fields.optional("holes", dict) or {}).items()
    }
    answered = (
        {cell: CLOSED for cell, mark in known.items() if mark == NOT_ASKED}
        | tapped
        | dict.fromkeys(marbles, CLOSED)
    )
    answered = {cell: mark for cell, mark in answered.items() if cell in known}
    opened = frozenset(cell for cell, mark in (known | answered).items() if mark == OPEN)
    return with_marks(blank_grid(looks.height, looks.width), answered), opened


def _next_in_order(
    build: Callable[..., Position], rules: str, marbles: dict[Cell, int], hand: list[int]
) -> int | None:
    """Who moves after these placements: the first with the fewest on the grid whom the rules allow."""
    placed, first = Counter(marbles.values()), variant_of(rules).first_slider + 1
    players = range(1, min(len(hand), MOST_PLAYERS) + 1)
    for player in sorted(players, key=lambda each: placed[each] if any(hand) else each < first):
        with suppress(StayAliveError):
            return build(turn=player).turn
    return None
