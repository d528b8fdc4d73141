"""One move: a placement or a slide."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ..errors import NotationError, quoted
from ..notation.text import clean
from ..notation.words import LONGEST_SIDE, hint_for
from ..runtime.limits import whole_number

_SLIDER = re.compile(r"[rc][1-8]")
_DIRECTIONS = {("r", 1): "left", ("r", -1): "right", ("c", 1): "up", ("c", -1): "down"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Move:
    """A placement has a `cell`, (row, column). A slide has a `slider`, such as "r3", and a `step` of ±1.

    >>> Move.parse("row 3 left") == Move(slider="r3", step=1)
    True
    """

    cell: tuple[int, int] | None = None
    slider: str | None = None
    step: int | None = None

    def __new__(cls, *unnamed: object, **_: object) -> "Move":
        if unnamed:
            raise TypeError('read a move with Move.parse("r1+"), or name its parts, as in Move(cell=(3, 2))')
        return object.__new__(cls)

    def __post_init__(self) -> None:
        if (
            isinstance(self.cell, tuple | list)
            and len(self.cell) == 2
            and (self.slider, self.step) == (None, None)
        ):
            cell = (whole_number("a row or column", at, 1, LONGEST_SIDE, NotationError) for at in self.cell)
            object.__setattr__(self, "cell", tuple(cell))
        elif self.cell is not None or self.step not in (1, -1) or not _SLIDER.fullmatch(str(self.slider)):
            raise NotationError(
                "a move is a cell, such as (3, 2), or a slider such as 'r3' with a step of 1 or -1"
            )
        else:
            object.__setattr__(self, "step", 1 if self.step == 1 else -1)  # it may be a NumPy number

    @classmethod
    def parse(cls, text: str) -> "Move":
        """Read `r3c2`, `r3+`, `c2-`, the course's `h3o` and `v2i`, or words such as `column 3 up`."""
        words = clean(text, "a move")[:100]
        word = _from_words(words) or "".join(words.split(" "))
        try:
            return read_move(word)
        except NotationError:
            raise NotationError(f"{quoted(text.strip())} is not a move: {hint_for(word)}") from None

    def describe(self) -> str:
        """The move in words, such as "slide column 2 down"."""
        if self.cell:
            return f"place on row {self.cell[0]}, column {self.cell[1]}"
        assert self.slider and self.step
        return f"slide {slider_in_words(self.slider)} {_DIRECTIONS[self.slider[0], self.step]}"

    def __str__(self) -> str:
        if self.cell:
            return f"r{self.cell[0]}c{self.cell[1]}"
        return f"{self.slider}{'+' if self.step == 1 else '-'}"

    def __repr__(self) -> str:
        return f"Move.parse({str(self)!r})"


def _from_words(text: str) -> str | None:
    """The notation for a move that is typed as it is described."""
    short = re.sub(r"^(slide|move|place)( on)?|[\s,.]", "", text)
    short = re.sub(r"column|col", "c", short).replace("row", "r")
    if not (found := re.fullmatch(r"([rc])(\d+)(?:tothe)?(left|right|up|down)", short)):
        return short if re.fullmatch(r"r\d+c\d+|[rc]\d+[+-]", short) else None
    layer, number, direction = found.groups()
    for step, sign in ((1, "+"), (-1, "-")):
        if _DIRECTIONS[layer, step] == direction:
            return f"{layer}{number}{sign}"
    ways = "a row slides left or right" if layer == "r" else "a column slides up or down"
    raise NotationError(f"{quoted(text)} is not a move: {ways}")


@lru_cache(maxsize=256)
def read_move(word: str) -> Move:
    """A move from one clean word."""
    if re.fullmatch(r"r[1-8]c[1-8]", word):
        return Move(cell=(int(word[1]), int(word[3])))
    if re.fullmatch(r"[rc][1-8][+-]|[hv][1-8][oi]", word):
        return Move(slider=("r" if word[0] in "rh" else "c") + word[1], step=1 if word[2] in "+o" else -1)
    raise NotationError(f"{quoted(word)} is not a move: {hint_for(word)}")


def as_move(move: Move | str) -> Move:
    return move if isinstance(move, Move) else Move.parse(move)


def slider_in_words(slider: str) -> str:
    return f"{'row' if slider[0] == 'r' else 'column'} {slider[1]}"


SLIDER_NAMES = tuple(f"{layer}{number}" for layer in "rc" for number in range(1, LONGEST_SIDE + 1))
"""By the kernel's numbers, as are the next two."""
SLIDES = tuple(Move(slider=name, step=step) for name in SLIDER_NAMES for step in (-1, 1))
PLACEMENTS = tuple(Move(cell=(bit // 8 + 1, bit % 8 + 1)) for bit in range(LONGEST_SIDE**2))
MOVE_BITS = {move: bit for moves in (SLIDES, PLACEMENTS) for bit, move in enumerate(moves)}
