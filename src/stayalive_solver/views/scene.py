"""What a picture shows. Unlike a position, a scene need not be possible: it may be half set up."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..game.board import Board
from ..game.move import Move
from ..game.notation import Cell, Notches
from ..game.position import Position
from ..game.results import MoveEstimate, MoveValue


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


def scene_of(position: Position, title: str, caption: str) -> Scene:
    return Scene(
        position.board,
        position.notches,
        position.open_cells,
        title,
        caption,
        position.marbles,
        position.winner or position.turn,
        position.locked,
        frozenset(position.legal_moves()),
    )
