"""A simulated person at a real toy, who makes the slips that people make. The tests use it too."""

import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from stayalive_solver import BlindGame, Board, Looks, Move, Position, StayAliveError

Notches = Sequence[Sequence[int]]
Grid = Sequence[str]
LookSlip = Callable[[Board, Notches, random.Random], Grid]
_MOST_LOOKS = 40


def grid_of(board: Board, notches: Notches) -> list[str]:
    return [
        "".join(
            ".o"[row[c + notches[0][r] - 1] == column[r + notches[1][c] - 1] == "o"]
            for c, column in enumerate(board.columns)
        )
        for r, row in enumerate(board.rows)
    ]


def plays_alike(first: Board, second: Board) -> bool:
    """Whether two boards show the same in every setting."""
    settings = [([across] * first.height, [down] * first.width) for across in (1, 2, 3) for down in (1, 2, 3)]
    return all(grid_of(first, notches) == grid_of(second, notches) for notches in settings)


def turned(grid: Grid, row: int, column: int) -> list[str]:
    line = grid[row]
    return [*grid[:row], line[:column] + "o."[line[column] == "o"] + line[column + 1 :], *grid[row + 1 :]]


def misread(notches: Notches, generator: random.Random) -> list[list[int]]:
    layers = [list(layer) for layer in notches]
    layer = generator.choice(layers)
    line = generator.randrange(len(layer))
    layer[line] = 2 if layer[line] != 2 else generator.choice((1, 3))
    return layers


LOOK_SLIPS: dict[str, LookSlip] = {
    "a wrong tap": lambda board, notches, generator: turned(
        grid_of(board, notches), generator.randrange(board.height), generator.randrange(board.width)
    ),
    "a misread notch": lambda board, notches, generator: grid_of(board, misread(notches, generator)),
    "mirrored": lambda board, notches, _: [row[::-1] for row in grid_of(board, notches)],
    "transposed": lambda board, notches, _: list(map("".join, zip(*grid_of(board, notches), strict=True))),
    "1 for 3": lambda board, notches, _: grid_of(
        board, [[4 - notch for notch in layer] for layer in notches]
    ),
}
GAME_SLIPS = ("a wrong way", "a wrong handle", "a wrong first notch", "a wrong cell")


def confirm(
    board: Board, looks: Looks | None = None, slips: Mapping[int, LookSlip] = {}, seed: int = 0
) -> Looks:
    """Answer the looks that are asked for. `slips` goes by the number of the look, from 0."""
    looks, generator = looks or Looks(board.height, board.width), random.Random(seed)
    for number in range(_MOST_LOOKS):
        if not (notches := looks.next_look(confirm=True)):
            return looks
        grid = slips[number](board, notches, generator) if number in slips else grid_of(board, notches)
        looks = looks.add(notches, grid, lenient=True)
    raise AssertionError(f"{_MOST_LOOKS} looks did not confirm the set")


def line_of(position: Position, move: Move) -> str:
    """What the toy shows over a move's slider."""
    grid, at = grid_of(position.board, position.notches), int(str(move)[1]) - 1
    return grid[at] if str(move)[0] == "r" else "".join(row[at] for row in grid)


def first_sight(real: Position, looks: Looks | None, notches: Notches | None = None) -> BlindGame:
    rows = [list(row) for row in grid_of(real.board, real.notches)]
    for (row, column), owner in real.marbles.items():
        rows[row - 1][column - 1] = str(owner)
    setting = "/".join("".join(map(str, layer)) for layer in notches or real.notches)
    return BlindGame.parse(f"board unknown {'/'.join(map(''.join, rows))} {setting} 1", looks, lenient=True)


class Follower:
    """Enters a game of quiet random slides, with one slip of a kind. `slipped` is then the true move."""

    def __init__(self, real: Position, looks: Looks | None, slip: str | None, seed: int) -> None:
        self._generator, self._slip, self.real = random.Random(seed), slip, real
        self._due = self._generator.randint(1, 8)
        notches = misread(real.notches, self._generator) if slip == "a wrong first notch" else None
        self.game = first_sight(real, looks, notches)
        self.slipped: tuple[int, Move] | None = None

    def _entered(self, move: Move) -> list[Move]:
        """The handles that could be tapped in place of a move's."""
        layer, line, way = str(move)
        if self._slip == "a wrong way":
            wanted = {f"{layer}{line}{'+-'[way == '+']}"}
        else:
            wanted = {f"{layer}{int(line) + step}{way}" for step in (-1, 1)}
        return [each for each in self.game.legal_moves() if str(each) in wanted]

    def slide(self) -> bool:
        """False if the game is over, or if the picture allows no move that the toy does."""
        moves = [move for move in self.real.legal_moves() if move in self.game.legal_moves()]
        moves = [move for move in moves if not self.real.drops(move)] or moves
        if not moves:
            return False
        move = entered = self._generator.choice(moves)
        self.real = self.real.play(move)
        shows, number = line_of(self.real, move), len(self.game.moves) + 1
        if number >= self._due and not self.slipped:
            if self._slip == "a wrong cell":
                shows, self.slipped = (
                    turned([shows], 0, self._generator.randrange(len(shows)))[0],
                    (number, move),
                )
            elif self._slip in GAME_SLIPS[:2] and (others := self._entered(move)):
                entered, self.slipped = self._generator.choice(others), (number, move)
        with suppress(StayAliveError):
            self.game = self.game.play(entered, shows, lenient=True)
            return True
        return False
