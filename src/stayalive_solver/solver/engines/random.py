"""The engine `random`: any legal move."""

import random

from ...engines.choice import Choice
from ...game.conversion import bit_of
from ...game.position import Position
from ...runtime.control import Control
from ..methods import Caches


def choose(position: Position, caches: Caches, control: Control, seed: int) -> Choice:
    return Choice("random", [bit_of(random.Random(seed).choice(position.legal_moves()))])
