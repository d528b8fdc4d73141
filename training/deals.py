"""Deals the games to train on: every size, family of set, number of players and house rule."""

import random
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from stayalive_solver.native.jit import Array
from stayalive_solver.rules.certainties import SET_WORDS
from stayalive_solver.rules.layout import NOTCHES, SIDE, Layout
from stayalive_solver.rules.layout_builder import make_layout
from stayalive_solver.rules.rules import NO_LAST_MOVE, State
from stayalive_solver.rules.states import signed
from stayalive_solver.rules.variant import Variant

ALL_LOOKS = 60
"""So many random looks leave next to nothing unknown."""


class Family(NamedTuple):
    has_solid_ends: bool
    lets_every_cell_open: bool
    hole_odds: float


FAMILIES = {
    Family(True, True, 1.0): 42,
    Family(False, True, 1.0): 22,
    Family(False, False, 1.0): 16,
    Family(True, False, 1.0): 6,
    Family(True, True, 0.6): 5,
    Family(True, True, 1.6): 3,
    Family(False, False, 1.6): 4,
    Family(False, False, 0.6): 2,
}
"""With how often each is dealt."""


class Deal(NamedTuple):
    layout: Layout  # without holes, which only the referee has
    start: State
    holes: Array
    looks: int  # how many the players have had before the game


@cache
def _patterns(family: Family, cells: int) -> tuple[list[str], list[float]]:
    """With their cumulative weights."""
    patterns = ["".join(slots) for slots in product("xo", repeat=cells + 2)]
    patterns = [each for each in patterns if not family.has_solid_ends or each[0] == each[-1] == "x"]
    patterns = [each for each in patterns if not family.lets_every_cell_open or "xxx" not in each]
    return patterns, np.cumsum([family.hole_odds ** each.count("o") for each in patterns]).tolist()


@cache
def _blank_layout(height: int, width: int, players: int, variant: Variant) -> Layout:
    return make_layout(("x" * (width + 2),) * height, ("x" * (height + 2),) * width, players, variant)


@cache
def _holes_of(slider: int, pattern: str) -> list[int]:
    first, step = (SIDE * slider, 1) if slider < SIDE else (slider - SIDE, SIDE)
    places = range(len(pattern) - 2)
    return [
        sum(1 << first + step * place for place in places if pattern[place + notch] == "o")
        for notch in range(NOTCHES)
    ]


def _size(generator: random.Random) -> tuple[int, int]:
    other = generator.randint(3, SIDE), generator.randint(3, SIDE)
    return generator.choices([(5, 5), (7, 7), other], [60, 25, 15])[0]


def _variant(generator: random.Random, players: int) -> Variant:
    if generator.random() < 0.7:
        return Variant()
    return Variant(generator.random() < 0.3, generator.random() < 0.5, generator.randrange(players))


def _hands(generator: random.Random, cells: int, players: int) -> list[int]:
    usual = 5 if cells >= 49 else 4
    hands = [usual if generator.random() < 0.8 else generator.randint(1, 7)] * players
    if generator.random() < 0.08:
        hands = [max(1, hand + generator.randint(-1, 1)) for hand in hands]
    return [min(hand, max(1, 2 * cells // (3 * players))) for hand in hands]


def deal(generator: random.Random) -> Deal:
    height, width = _size(generator)
    players = generator.choices([2, 3, 4], [50, 28, 22])[0]
    hands = _hands(generator, height * width, players)
    family = generator.choices(list(FAMILIES), list(FAMILIES.values()))[0]
    closed = 0
    while closed < sum(hands):
        holes, showing, setting = [0] * SET_WORDS, [0, 0], 0
        for layer, (strips, cells) in enumerate([(height, width), (width, height)]):
            patterns, weights = _patterns(family, cells)
            for slider, pattern in enumerate(
                generator.choices(patterns, cum_weights=weights, k=strips), SIDE * layer
            ):
                for notch, cells_over in enumerate(_holes_of(slider, pattern)):
                    holes[NOTCHES * layer + notch] |= cells_over
                notch = generator.randrange(NOTCHES)
                showing[layer] |= _holes_of(slider, pattern)[notch]
                setting |= notch << 2 * slider
        closed = height * width - (showing[0] & showing[1]).bit_count()
        if closed < sum(hands) and generator.random() < 0.05:  # Some families have next to no room.
            family = next(iter(FAMILIES))
    last = int.from_bytes([NO_LAST_MOVE] * players, "little")
    start = State(0, 0, 0, setting, last, int.from_bytes(hands, "little"), 0, (1 << players) - 1)
    looks = generator.choices([0, generator.randint(1, 5), ALL_LOOKS], [64, 14, 22])[0]
    layout = _blank_layout(height, width, players, _variant(generator, players))
    return Deal(layout, start, np.array(list(map(signed, holes))), looks)
