"""The answers that set up a position by clicking, on a known board or on a toy."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..errors import StayAliveError
from ..game.board import move_on, solid_board
from ..game.move import Move
from ..game.packing import MOST_PLAYERS
from ..game.position import Document, Position
from ..game.reading import pulled
from ..hidden.blind import seen_position
from ..hidden.looks import Looks
from ..hidden.table import first_table, marked_fields, on_board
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
from .toys import Toy


def start_draft(fields: Fields) -> Document:
    """From a position.

    For a new game on a toy, there is none, and the fields of a new game take its place.
    """
    position = _start_on_toy(fields) if fields.has("toy") else fields.position()
    document = position.to_dict() | {"board": str(position.board), "last": position.last}
    draft = {
        name: document[name] for name in ("board", "rules", "notches", "marbles", "turn", "last", "hand")
    }
    board = position.board
    sliders = [board.move(action).slider for action in range(0, 2 * (board.height + board.width), 2)]
    last_moves = [f"{slider}{twice}" for slider in sliders for twice in ("", "*")]
    return {"draft": draft, "last_moves": last_moves}


def _start_on_toy(fields: Fields) -> Position:
    """The strips are taken to be where the toy's last game left them."""
    toy = Toy(fields, fields.optional("position", str))
    board = solid_board(toy.looks.height, toy.looks.width)
    if fields.has("position"):
        return on_board(seen_position(toy.game), board)
    notches = toy.last_game.notches if toy.last_game else ((2,) * board.height, (2,) * board.width)
    start = fields.start(board)
    return Position.new(board, players=start.players, marbles=start.hand, rules=start.rules, notches=notches)


def edit_draft(fields: Fields) -> Document:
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
    looks = Toy(fields).looks if fields.has("toy") else None
    answers, opened = _holes_on_toy(fields, looks, empty, marbles) if looks else ((), empty.open_cells)
    position, problem, words = None, None, None
    try:
        built = build(turn=turn)
        if looks:
            first_table(looks, built, answers, lenient=True)  # It raises an error if the marbles do not fit.
        position = (
            f"board unknown rules {built.rules} {marked_fields(built, answers)}" if looks else str(built)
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
