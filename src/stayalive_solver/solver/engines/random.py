"""The engine `random`: any legal move."""

import random

from ...game.crossing import bit_of
from ...game.position import Position
from ...runtime.control import Control
from ...search.choice import Choice
from ..caches import Caches


def choose(position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    return Choice("random", [bit_of(random.Random(seed).choice(position.legal_moves()))])
