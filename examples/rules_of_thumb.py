"""The five rules of thumb of docs/how-to-win.md, as a player: python examples/rules_of_thumb.py

It uses only what a person at the table can see or remember, and searches nothing.
"""

import random
from collections.abc import Collection

from stayalive_solver import BlindGame, Move, match

RULES = ("edges", "away from holes", "their lines", "bring a hole", "safe marbles")
Cell = tuple[int, int]
Setting = tuple[Cell, int, int]
"""A cell, with the notches of its row and of its column."""


def ends_under(game: BlindGame, setting: Setting) -> int:
    """How many of a cell's two strips are pushed so far that their very end is under it."""
    (row, column), row_notch, column_notch = setting
    by_row = (column, row_notch) in ((1, 1), (game.looks.width, 3))
    by_column = (row, column_notch) in ((1, 1), (game.looks.height, 3))
    return by_row + by_column


def setting_of(game: BlindGame, cell: Cell, move: Move | None = None) -> Setting:
    """After the move, if one is given."""
    (row, column), (rows, columns) = cell, game.notches
    across = move.step if move and move.slider == f"r{row}" else 0
    down = move.step if move and move.slider == f"c{column}" else 0
    return cell, rows[row - 1] + across, columns[column - 1] + down


class RulesOfThumb:
    """Call it with a blind game to get a move. Leave some of the `rules` out to see what they are worth."""

    def __init__(self, rules: Collection[str] = RULES, seed: int = 0) -> None:
        self.__name__, self._rules, self._generator = "rules of thumb", rules, random.Random(seed)

    def __call__(self, game: BlindGame) -> Move:
        moves = self._generator.sample(game.legal_moves(), len(game.legal_moves()))  # Chance breaks ties.
        if game.is_placing:
            return max(moves, key=lambda move: self._worth_of_cell(game, move.cell))
        survived = {setting_of(earlier, cell) for earlier in game.positions for cell in earlier.marbles}
        return max(moves, key=lambda move: self._worth_of_slide(game, move, survived))

    def _worth_of_cell(self, game: BlindGame, cell: Cell) -> int:
        (row, column), worth = cell, 0
        if "edges" in self._rules:
            edges = (row in (1, game.looks.height)) + (column in (1, game.looks.width))
            worth += 2 * (edges + ends_under(game, setting_of(game, cell)))
        if "away from holes" in self._rules:
            beside = {(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)}
            worth -= len(beside & game.open_cells)
        return worth

    def _worth_of_slide(self, game: BlindGame, move: Move, survived: set[Setting]) -> int:
        """The danger to the others' marbles, less that to the mover's own."""
        worth = 0
        for (row, column), owner in game.marbles.items():
            if move.slider not in (f"r{row}", f"c{column}"):
                continue
            setting = setting_of(game, (row, column), move)
            if "safe marbles" in self._rules and (setting in survived or ends_under(game, setting)):
                continue
            arriving = (row, column + move.step) if move.slider[0] == "r" else (row + move.step, column)
            danger = int("their lines" in self._rules)
            danger += "bring a hole" in self._rules and arriving in game.open_cells
            worth += -danger if owner == game.turn else danger
        return worth


if __name__ == "__main__":
    print(match([RulesOfThumb(), "random"], board="random", hidden=True, games=100))
