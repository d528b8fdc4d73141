"""Says what a move may do where the holes are not known."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from ..notation.observations import NOT_ASKED, Cell, Notches
from .blind import BlindGame
from .explanations import Explanation, facts_about, sentence
from .move import Move
from .position import Position, exact_position
from .reading import pulled
from .situation import Situation
from .solutions import percent

_WORTH_A_WORD = 0.15
"""A smaller chance, or a smaller change in one, is not mentioned."""


@dataclass(frozen=True)
class BlindExplanation(Explanation):
    """Its `position` is a blind game, and its `drops` are only those that are certain."""

    words: str = ""

    def describe(self) -> str:
        return self.words


def explanation_of(position: Situation, move: Move) -> Explanation:
    """By the rules alone where values are exact, and otherwise by the odds."""
    if exact := exact_position(position):
        return facts_about(exact, move)
    assert isinstance(position, BlindGame)
    words = _of_placement(position, move.cell) if move.cell else _of_slide(position, move)
    return BlindExplanation(
        cast(Position, position), move, tuple(position.drops(move)), (), (), (), (), words=words
    )


def _marble(game: Situation, cell: Cell) -> str:
    return f"player {game.marbles[cell]}'s {Move(cell=cell)}"


def marbles_at_risk(game: Situation, move: Move) -> str:
    """The marbles that a move may drop, the likeliest first."""
    risks = sorted(game.risks(move).items(), key=lambda item: -item[1])
    return ", ".join(f"{_marble(game, cell)} ({percent(risk)})" for cell, risk in risks if risk)


def risks_document(game: Situation, move: Move) -> dict[str, float]:
    return {str(Move(cell=cell)): risk for cell, risk in game.risks(move).items()}


def _worst_slide(
    game: Situation, cell: Cell, notches: Notches, barred: str | None = None
) -> tuple[float, Move | None]:
    """The slide that is likeliest to open a cell, with that chance."""
    worst: tuple[float, Move | None] = 0.0, None
    for slider in (slider for slider in (f"r{cell[0]}", f"c{cell[1]}") if slider != barred):
        for move in (Move(slider=slider, step=step) for step in (-1, 1)):
            reached = pulled(notches, move)
            if reached != notches and (risk := game._odds.of_opening(cell, reached)) > worst[0]:
                worst = risk, move
    return worst


def _of_slide(game: BlindGame, move: Move) -> str:
    """What it may drop, and then the largest change that it makes to a marble's next risk."""
    at_risk, reached = marbles_at_risk(game, move), pulled(game.notches, move)
    clauses = [f"may drop {at_risk}"] * bool(at_risk)
    line = game._cells_over(move)
    changes = []
    for cell, risk in game.risks(move).items():
        if cell not in line or risk == 1:
            continue
        is_own = game.marbles[cell] == game.turn
        before = _worst_slide(game, cell, game.notches)[0]
        # The slider is locked for the next mover, who is the one to fear.
        after, slide = _worst_slide(game, cell, reached, move.slider if is_own else None)
        if abs(after - before) >= _WORTH_A_WORD:
            marble = _marble(game, cell)
            if after > before:
                words = f"{'exposes' if is_own else 'threatens'} {marble} with {slide} ({percent(after)})"
            else:
                words = f"cuts the next slide's risk to {marble} from {percent(before)} to {percent(after)}"
            changes.append((abs(after - before), words))
    clauses += [words for _, words in sorted(changes, reverse=True)[:2]]
    if not clauses and (unknown := game.expects(move).count(NOT_ASKED)):
        clauses.append(f"risks no marble, and shows {unknown} of its cells for the first time")
    return sentence(clauses)


def _of_placement(game: BlindGame, cell: Cell) -> str:
    usual = np.mean(
        [_worst_slide(game, move.cell, game.notches)[0] for move in game.legal_moves() if move.cell]
    )
    risk, slide = _worst_slide(game, cell, game.notches)
    worst = (
        f"The slide that is likeliest to drop it is {slide} ({percent(risk)})"
        if slide
        else "No one slide can drop it"
    )
    words = f"{worst}. On the average free cell, the worst slide has {percent(float(usual))}."
    if (lasting := game._odds.of_lasting(cell)) >= _WORTH_A_WORD:
        words += f" With a chance of {percent(lasting)}, player {game.turn} can keep a marble there for ever."
    return words
