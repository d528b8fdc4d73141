"""The answers that set up a position by clicking, and that work out a board from nine looks.

The page now works sets out through `at_table.py`. The routes for nine looks stay, since they were released.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ..errors import BoardError, ContradictionError, Sighting, StayAliveError, quoted
from ..game.board import Board, settled_board
from ..game.move import Move
from ..game.packing import MOST_PLAYERS
from ..game.position import Document, Position
from ..game.reading import pulled
from ..notation import board_file
from ..notation.observations import LOOKS, Cell, Notches, doubtful, instruction
from ..notation.words import LONGEST_SIDE, variant_of
from ..runtime.limits import whole_number
from ..views.captions import status
from ..views.svg import Scene, draw, scene_of
from .guard import Fields
from .playing import board_choice


def _cell(text: Any) -> Cell:
    cell = Move.parse(text).cell
    if cell is None:
        raise StayAliveError(f"{quoted(text)} is not a cell")
    return cell


def _slides(board: Board) -> list[Move]:
    return [board.move(action) for action in range(2 * (board.height + board.width))]


def start_draft(fields: Fields) -> Document:
    position = fields.position()
    document = position.to_dict() | {"board": str(position.board), "last": position.last}
    draft = {
        name: document[name] for name in ("board", "rules", "notches", "marbles", "turn", "last", "hand")
    }
    sliders = [move.slider for move in _slides(position.board)[::2]]
    return {"draft": draft, "last_moves": [f"{slider}{twice}" for slider in sliders for twice in ("", "*")]}


def edit_draft(fields: Fields) -> Document:
    """Pull a handle if one is given, draw the draft, and say whether it is a possible position."""
    board, rules = fields.board(), fields.required("rules", str)
    marbles = {
        _cell(cell): whole_number("an owner", owner, most=MOST_PLAYERS)
        for cell, owner in fields.required("marbles", dict).items()
    }
    empty = Position.build(board=board, notches=fields.required("notches", list), marbles={}, players=2)
    if handle := fields.optional("pull", str):
        empty = Position.build(board=board, notches=_pulled(empty, Move.parse(handle)), marbles={}, players=2)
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
    position, problem, words = None, None, None
    try:
        built = build(turn=turn)
        position, words = str(built), status(built)
        problem = (
            "a game needs marbles of at least two players, on the grid or in hand" if built.is_over else None
        )
    except StayAliveError as error:
        problem = str(error)
    movable = frozenset(move for move in _slides(board) if _pulled(empty, move) != empty.notches)
    svg = draw(replace(scene_of(empty, "a position being set up", ""), marbles=marbles, legal=movable))
    found = {"position": position, "problem": problem, "status": words}
    return {"notches": empty.notches, "turn": turn, "svg": svg} | found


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


def _pulled(position: Position, move: Move) -> Notches:
    position.board.action(move)
    return pulled(position.notches, move)


def _size(fields: Fields) -> tuple[int, int]:
    height, width = (
        whole_number(side, fields.required(side, int), most=LONGEST_SIDE) for side in ("rows", "columns")
    )
    return height, width


def _holes(fields: Fields) -> list[frozenset[Cell]]:
    looks = fields.required("holes", list)
    if len(looks) != len(LOOKS) or not all(isinstance(look, list) for look in looks):
        raise StayAliveError(f"the field 'holes' must be {len(LOOKS)} lists of cells")
    return [frozenset(map(_cell, look)) for look in looks]


def look(fields: Fields) -> Document:
    height, width = _size(fields)
    step = whole_number("the step", fields.required("step", int), 0, len(LOOKS) - 1)
    blank, (row_notch, column_notch) = (
        Board(("x" * (width + 2),) * height, ("x" * (height + 2),) * width),
        LOOKS[step],
    )
    scene = Scene(
        blank, ((row_notch,) * height, (column_notch,) * width), _holes(fields)[step], f"look {step + 1}"
    )
    return {"svg": draw(scene), "instruction": instruction(LOOKS[step]), "looks": LOOKS}


def deduce_board(fields: Fields) -> Document:
    height, width = _size(fields)
    looks = {
        look: [
            "".join("xo"[(row + 1, column + 1) in holes] for column in range(width)) for row in range(height)
        ]
        for look, holes in zip(LOOKS, _holes(fields), strict=True)
    }
    name, marbles = fields.required("name", str), fields.required("marbles", int)
    try:
        board = Board.from_observations(looks, name=name, marbles=marbles)
    except ContradictionError as error:
        shut, first, second = (
            f"{each['cell']} in look {each['step'] + 1}" for each in map(_sighting, error.conflicts[0])
        )
        message = f"{shut} is marked closed, but the holes at {first} and {second} would open it"
        raise ContradictionError(f"{message}: look at those three again", error.conflicts) from None
    if "o" not in "".join(board.rows):
        raise BoardError("no hole is marked in any look: click each cell where you can see right through")
    return _playable(board) | {"doubts": list(map(_sighting, doubtful(looks)))}


def _playable(board: Board) -> Document:
    """It raises an error unless two players' marbles fit on the board."""
    return board_choice(Position.new(board, seed=0).board)


def _sighting(sighting: Sighting) -> Document:
    return {"step": LOOKS.index(sighting[0]), "cell": str(Move(cell=sighting[1]))}


def read_board(fields: Fields) -> Document:
    name = (fields.optional("name", str) or "my set")[:100]
    return board_choice(board_file.parse(fields.required("text", str), name, settled_board))
