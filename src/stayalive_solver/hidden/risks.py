"""Says what a move in a blind game may do."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from ..game.explanations import Explanation, facts_about
from ..game.move import Move
from ..game.position import Position
from ..game.solutions import percent
from ..notation.observations import Cell
from ..notation.text import counted
from ..rules.layout import NOTCHES
from .blind import BlindGame, looks_for_advice
from .looks import sampled_slots

_LIKELY_FORTRESS = 0.15
"""A smaller chance of a fortress is not worth a word."""


@dataclass(frozen=True)
class BlindExplanation(Explanation):
    """Its `position` is a blind game, and its `drops` are only those that are certain."""

    words: str = ""

    def describe(self) -> str:
        return self.words


def explanation_of(position: Position | BlindGame, move: Move) -> Explanation:
    if isinstance(position, Position):
        return facts_about(position, move)
    drops = tuple(cell for cell, risk in position.risks(move).items() if risk == 1)
    words = _safety_in_words(position, move.cell) if move.cell else _risks_in_words(position, move)
    return BlindExplanation(cast(Position, position), move, drops, (), (), (), (), words=words)


def marbles_at_risk(game: BlindGame, move: Move) -> str:
    """The marbles that a move may drop, the likeliest first."""
    risks = sorted(game.risks(move).items(), key=lambda item: -item[1])
    return ", ".join(
        f"{Move(cell=cell)} (player {game.marbles[cell]}) {percent(risk)}" for cell, risk in risks if risk
    )


def _risks_in_words(game: BlindGame, move: Move) -> str:
    at_risk = marbles_at_risk(game, move)
    return f"The risk of falling: {at_risk}." if at_risk else "No marble can fall."


def chance_of_threat(game: BlindGame, cell: Cell) -> float:
    """The chance that some one slide would open a cell."""
    over, under = sampled_slots(looks_for_advice(game), cell)
    across, down = game.notches[0][cell[0] - 1] - 1, game.notches[1][cell[1] - 1] - 1
    notches = np.arange(NOTCHES)
    by_row = over[:, abs(notches - across) == 1].any(axis=1) & under[:, down]
    by_column = under[:, abs(notches - down) == 1].any(axis=1) & over[:, across]
    return float((by_row | by_column).mean())


def _chance_of_fortress(game: BlindGame, cell: Cell) -> float:
    """Or of a cell that never opens, which is as good."""
    over, under = sampled_slots(looks_for_advice(game), cell)
    at_an_end = [(slots.sum(axis=1) == 1) & ~slots[:, 1] for slots in (over, under)]
    return float(((at_an_end[0] & at_an_end[1]) | ~over.any(axis=1) | ~under.any(axis=1)).mean())


def _safety_in_words(game: BlindGame, cell: Cell) -> str:
    usual = np.mean([chance_of_threat(game, move.cell) for move in game.legal_moves() if move.cell])
    holes = sum(row == cell[0] or column == cell[1] for row, column in game.open_cells)
    words = (
        f"Its row and column show {counted(holes, 'hole') if holes else 'no hole'}. "
        f"The chance that one slide can open it is {chance_of_threat(game, cell):.0%}, "
        f"against {usual:.0%} for the average free cell."
    )
    if (fortress := _chance_of_fortress(game, cell)) >= _LIKELY_FORTRESS:
        words += f" It may be a fortress, or never open ({fortress:.0%})."
    return words


def risks_document(game: BlindGame, move: Move) -> dict[str, float]:
    return {str(Move(cell=cell)): risk for cell, risk in game.risks(move).items()}
