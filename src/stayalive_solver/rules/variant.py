"""What a rule set changes. It stands apart from the layout, so that reading its name needs no NumPy."""

from typing import NamedTuple


class Variant(NamedTuple):
    """The last two fields are the order of play, which only `rules.py` acts on."""

    round_lock: bool = False
    snake: bool = False
    first_slider: int = 0  # a seat
