"""The board as SVG, for files, notebooks and the page."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from ..errors import StayAliveError, quoted
from ..game.board import Board
from ..game.move import Move, as_move, slider_in_words
from ..game.referee import as_situation
from ..game.situation import Situation
from ..game.solutions import MoveEstimate, MoveValue, Outcome
from ..notation.observations import Cell, Notches
from ..runtime.limits import listed
from . import shapes
from .captions import heading_of, status, value_in_words
from .shapes import INK, PAPER, at, box, element, text


@dataclass(frozen=True)
class Scene:
    board: Board
    notches: Notches
    open_cells: frozenset[Cell]
    title: str
    caption: str = ""
    marbles: Mapping[Cell, int] = field(default_factory=dict)
    turn: int | None = None
    locked: tuple[str, ...] = ()
    legal: frozenset[Move] = frozenset()
    values: Mapping[Move, MoveValue | MoveEstimate] = field(default_factory=dict)
    best: Move | None = None
    falling: frozenset[Cell] = frozenset()
    shows_patterns: bool = False
    fortresses: frozenset[Cell] = frozenset()
    risks: Mapping[Cell, float] = field(default_factory=dict)
    suspects: frozenset[Cell] = frozenset()
    asked: frozenset[Cell] = frozenset()
    degrees: int = 0
    """How far the picture is turned clockwise. Its words stay upright."""


def scene_of(position: Situation, title: str, caption: str) -> Scene:
    return Scene(
        position._board,
        position.notches,
        position.open_cells,
        title,
        caption,
        position.marbles,
        position.winner or position.turn,
        position.locked,
        frozenset(position.legal_moves()),
    )


CELL, FRAME, NOTCH = 56, 10, 13
_HEAD, _NECK, _TIP = 44, 3, 9
_MARGIN = FRAME + _NECK + 2 * NOTCH + _HEAD + _TIP + 3
_CAPTION = 44
_RAIL = 24  # from a line's middle to where its hidden strip is drawn

_STRIPS = {"r": ("#f6eedb", "#9a7b2e"), "c": ("#e2ecf7", "#4c739e")}
_TINTS = {Outcome.WIN: "#8fd9bf", Outcome.LOSS: "#ffdcc4", Outcome.DRAW: "#cfd4dc", Outcome.OPEN: "#cfd4dc"}
_OUTWARD_DEGREES = {("r", 1): 180, ("r", -1): 0, ("c", 1): 270, ("c", -1): 90}


def render_svg(
    position: Situation | str,
    *,
    values: Iterable[MoveValue | MoveEstimate] = (),
    move: Move | str | None = None,
    patterns: bool = False,
    fortresses: bool = False,
    caption: str | None = None,
) -> str:
    """A picture of the position.

    `values`, such as a solution's `moves`, go on the handles, or while placing on the cells. The marbles that
    `move` would drop are marked, or in a blind game given their risks. `patterns` shows the strips under the
    grid, and `fortresses` marks those cells with a tower. Both raise StayAliveError if the holes are unknown.

    >>> render_svg(".11/..2/2.. 132/211 1", move="r2-").startswith("<svg")
    True
    """
    return draw(scene_for(position, values, move, patterns, fortresses, caption))


def whole_board(position: Situation) -> Board | None:
    """To draw its strips, if nothing about them is unknown."""
    return position._fitting_board if position._is_settled else None


def scene_for(
    shown: Situation | str,
    values: Iterable[MoveValue | MoveEstimate] = (),
    move: Move | str | None = None,
    patterns: bool = False,
    fortresses: bool = False,
    caption: str | None = None,
) -> Scene:
    position, values = as_situation(shown), listed("values", values)
    board = whole_board(position) if patterns or fortresses else position._board
    if board is None:
        hidden = "strips" if patterns else "fortresses"
        raise StayAliveError(f"the {hidden} cannot be drawn, since this game's holes are not all known")
    if stray := [value for value in values if not isinstance(value, MoveValue | MoveEstimate)]:
        raise StayAliveError(f"values must be the items of a result's moves, not {quoted(stray[0])}")
    if caption is not None and not isinstance(caption, str):
        raise StayAliveError(f"caption must be text, not {quoted(caption)}")
    chosen = None if move is None else as_move(move)
    title = f"{heading_of(position)}: {status(position)}"
    risks = position.risks(chosen) if chosen else {}
    return replace(
        scene_of(position, title, status(position) if caption is None else caption),
        values={value.move: value for value in values},
        best=chosen or (values[0].move if values else None),
        falling=frozenset(cell for cell, risk in risks.items() if risk == 1),
        risks={cell: risk for cell, risk in risks.items() if 0 < risk < 1},
        shows_patterns=patterns,
        board=board,
        fortresses=board.fortresses if fortresses else frozenset(),
        suspects=frozenset(position._doubted_cells),
    )


def draw(scene: Scene) -> str:
    board = scene.board
    inner_width, inner_height = CELL * board.width, CELL * board.height
    width, height = inner_width + 2 * _MARGIN, inner_height + 2 * _MARGIN + _CAPTION * bool(scene.caption)
    frame = box(
        inner_width + 2 * FRAME,
        inner_height + 2 * FRAME,
        16,
        fill="#2c3547",
        stroke="#77829a",
        stroke_width=1.5,
    )
    cells = [
        _cell(scene, (row + 1, column + 1)) for row in range(board.height) for column in range(board.width)
    ]
    parts = [*_handles(scene), at(inner_width / 2, inner_height / 2, frame), *cells]
    if scene.shows_patterns:
        parts.append(element("g", *_patterns(scene), pointer_events="none", data_part="patterns"))
    if scene.caption:
        parts.append(
            at(inner_width / 2, inner_height + _MARGIN + _CAPTION / 2 - 2, _caption(scene, width - 8))
        )
    picture = at(_MARGIN, _MARGIN, *parts)
    if scene.degrees:
        centre = f"translate({-width / 2:g} {-height / 2:g})"
        width, height = (height, width) if scene.degrees % 180 else (width, height)
        picture = at(
            width / 2, height / 2, element("g", picture, transform=f"rotate({scene.degrees}) {centre}")
        )
    return element(
        "svg",
        shapes.title(scene.title),
        picture,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        font_family="system-ui, -apple-system, 'Segoe UI', 'DejaVu Sans', sans-serif",
        text_anchor="middle",
    )


def _caption(scene: Scene, room: float) -> str:
    size = min(15.0, (room - 50) / (0.6 * len(scene.caption)))
    width = 0.6 * size * len(scene.caption) + 50
    marble = at(18 - width / 2, -1, shapes.marble(scene.turn, 11)) if scene.turn else ""
    return (
        box(width, 32, 16, fill="#2c3547", stroke="#77829a")
        + marble
        + at(12, 0, text(scene.caption, size, PAPER))
    )


def _move_in_words(scene: Scene, move: Move) -> str:
    value = scene.values.get(move)
    return f"{move}: {move.describe()}" + (f", {value_in_words(value)}" if value else "")


def _dashes(scene: Scene, move: Move) -> str | None:
    """A best move that is only estimated has a dashed outline."""
    return "7 5" if isinstance(scene.values.get(move), MoveEstimate) else None


def _cell(scene: Scene, cell: Cell) -> str:
    move, owner = Move(cell=cell), scene.marbles.get(cell)
    value, is_open = scene.values.get(move), cell in scene.open_cells
    tint = _TINTS[value.outcome] if isinstance(value, MoveValue) else "#f7f2e4"
    parts = [box(CELL - 2, CELL - 2, 7, fill=tint), shapes.hole() if is_open else shapes.dimple()]
    if owner:
        parts.append(element("g", shapes.marble(owner), data_marble=owner))
    if value:
        parts.append(shapes.badge(value, scene.turn or 1))
    if move == scene.best:
        parts.append(
            box(
                CELL - 5,
                CELL - 5,
                6,
                fill="none",
                stroke="#e0a800",
                stroke_width=5,
                stroke_dasharray=_dashes(scene, move),
            )
        )
    if cell in scene.falling:
        parts.append(element("g", shapes.falling_mark(), data_part="falling"))
    if cell in scene.fortresses:
        parts.append(element("g", shapes.fortress_mark(), data_part="fortress"))
    if cell in scene.asked:
        parts.append(element("g", shapes.asked_mark(not (owner or is_open)), data_part="asked"))
    if cell in scene.risks:
        parts.append(element("g", shapes.risk_mark(scene.risks[cell]), data_part="risk"))
    if cell in scene.suspects:
        parts.append(element("g", shapes.suspect_mark(), data_part="suspect"))
    words = f"{move}: " + (f"player {owner}'s marble" if owner else "open" if is_open else "closed")
    label = shapes.title(_move_in_words(scene, move) if move in scene.legal else words)
    x, y = CELL * (cell[1] - 0.5), CELL * (cell[0] - 0.5)
    upright = f" rotate({-scene.degrees})" if scene.degrees else ""
    marks = {
        "data_cell": move,
        "data_move": move if move in scene.legal else None,
        "data_open": is_open or None,
    }
    return element("g", label, *parts, transform=f"translate({x:g} {y:g}){upright}", **marks)


def _sliders(scene: Scene) -> Iterator[tuple[str, int, int]]:
    for layer, notches in zip("rc", scene.notches, strict=True):
        for number, notch in enumerate(notches, 1):
            yield layer, number, notch


def _handles(scene: Scene) -> Iterator[str]:
    """A slider has a handle at each end, and each is the move that pulls it further out."""
    for layer, number, notch in _sliders(scene):
        across, far_side = (
            CELL * (number - 0.5),
            CELL * (scene.board.width if layer == "r" else scene.board.height),
        )
        for step, along, out in ((1, -FRAME, notch - 1), (-1, far_side + FRAME, 3 - notch)):
            move = Move(slider=f"{layer}{number}", step=step)
            words = f"{slider_in_words(f'{layer}{number}')}, at notch {notch}"
            words += ", locked" if move.slider in scene.locked else ""
            label = shapes.title(_move_in_words(scene, move) if move in scene.legal else words)
            x, y = (along, across) if layer == "r" else (across, along)
            legal = move if move in scene.legal else None
            yield at(
                x,
                y,
                label,
                _handle(scene, move, _OUTWARD_DEGREES[layer, step], out),
                data_handle=move,
                data_move=legal,
                data_out=out,
            )


def _handle(scene: Scene, move: Move, degrees: int, out: int) -> str:
    assert move.slider
    is_locked, is_legal, is_best = move.slider in scene.locked, move in scene.legal, move == scene.best
    fill, edge = ("#697180", "#3c4350") if is_locked else _STRIPS[move.slider[0]]
    length, half = _NECK + NOTCH * out + _HEAD, _HEAD / 2
    end = f"L{length + _TIP} 0L{length} {half:g}" if is_legal else f"q5 0 5 5V{half - 5:g}q0 5 -5 5"
    outline = element(
        "path",
        d=f"M{-2 * NOTCH} {-half:g}H{length}{end}H{-2 * NOTCH}Z",
        fill="#ffe680" if is_best and not _dashes(scene, move) else fill,
        stroke="#8a6d00" if is_best else edge,
        stroke_width=3 if is_best else 1.2,
        stroke_linejoin="round",
        stroke_dasharray=_dashes(scene, move) if is_best else None,
    )
    ticks = [
        element("path", d=f"M{NOTCH * tick} {-half:g}V{half:g}", stroke=edge, opacity=0.6)
        for tick in range(1, out + 1)
    ]
    value = scene.values.get(move)
    name = text(
        str(move) if is_legal else move.slider,
        13,
        PAPER if is_locked else INK,
        font_weight=600 if is_legal else 400,
    )
    below = shapes.padlock() if is_locked else shapes.badge(value, scene.turn or 1) if value else ""
    head = at(0, -10, name) + at(0, 9, below) if below else name
    upright = element(
        "g", head, transform=f"translate({length - half:g} 0) rotate({-degrees - scene.degrees})"
    )
    return element("g", outline, *ticks, upright, transform=f"rotate({degrees})")


def _patterns(scene: Scene) -> Iterator[str]:
    """Each strip as a rail beside its line: a dark ring for a hole, and a white square for a solid slot."""
    for layer, number, notch in _sliders(scene):
        pattern = (scene.board.rows if layer == "r" else scene.board.columns)[number - 1]
        cells, colour = len(pattern) - 2, _STRIPS[layer][1]
        places = [_slot_place(slot - notch + 1, cells) for slot in range(len(pattern))]
        across = CELL * (number - 0.5) + _RAIL
        points = [(along, across) if layer == "r" else (across, along) for along in places]
        rail = "M{:g} {:g}L{:g} {:g}".format(*points[0], *points[-1])
        yield element("path", d=rail, stroke=colour, stroke_width=3)
        for (x, y), slot in zip(points, pattern, strict=True):
            yield at(x, y, shapes.bead(slot == "o", colour))


def _slot_place(cell: int, cells: int) -> float:
    """Slots beyond the grid are drawn closer together, to fit beside the handles."""
    if cell < 0:
        return -FRAME + NOTCH * (cell + 0.5)
    return CELL * (cell + 0.5) if cell < cells else CELL * cells + FRAME + NOTCH * (cell - cells + 0.5)
