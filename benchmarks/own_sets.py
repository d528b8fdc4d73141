"""How many looks confirm a set, and how well the suspects point at a slip."""

import random
import statistics
from collections.abc import Iterator
from functools import partial
from itertools import product

from stayalive_solver import Board, Position, suspects

from .blind import on_both_cores
from .harness import Row, fresh_seeds, share_of
from .people import LOOK_SLIPS, Follower, confirm, plays_alike

SETS = 60


def _toy(side: int, seed: int) -> Board:
    return Board.random(rows=side, columns=side, seed=seed, like_a_toy=True)


def _confirming(side: int, slip: str | None, seed: int) -> tuple[int, bool]:
    numbers = random.Random(seed).sample(range(8), 2) if slip else []
    looks = confirm(_toy(side, seed), slips=dict.fromkeys(numbers, LOOK_SLIPS.get(slip)), seed=seed)
    return len(looks), plays_alike(looks.board, _toy(side, seed))


def confirming() -> Iterator[Row]:
    """The looks that it takes, with no slip, and with two of one kind."""
    for side, slip in product((5, 7), (None, *LOOK_SLIPS)):
        counts, are_true = zip(
            *on_both_cores(partial(_confirming, side, slip), fresh_seeds(SETS)), strict=True
        )
        value = f"a median of {statistics.median(counts):g} looks; {are_true.count(False)} of {SETS} wrong"
        is_met = all(are_true) and (slip is not None or statistics.median(counts) <= 12)
        yield Row(
            f"{side}×{side}, {f'twice {slip}' if slip else 'no slip'}",
            value,
            "0 wrong" if slip else "12",
            is_met,
        )


def rank_of_the_slip(is_confirmed: bool, slip: str, seed: int) -> int | None:
    """The true correction's place among the suspects, three slides after the first clash, if any."""
    board = _toy(5, seed)
    looks = confirm(board) if is_confirmed else None
    person = Follower(Position.new(board, placed=True, seed=seed), looks, slip, seed)
    while not person.game._knowledge.misfit:
        if len(person.game.moves) >= 40 or not person.slide():
            return None
    for _ in range(3):
        person.slide()
    listed = [(each._correction.number, each._correction.move) for each in suspects(person.game)]
    wanted = person.slipped[0], str(person.slipped[1])
    return listed.index(wanted) if wanted in listed else len(listed) + 100


def wrong_handles() -> Iterator[Row]:
    """After one wrong handle in a game of random slides."""
    for (where, is_confirmed), slip in product(
        (("a confirmed set", True), ("a new set", False)), ("a wrong way", "a wrong handle")
    ):
        ranks = on_both_cores(partial(rank_of_the_slip, is_confirmed, slip), fresh_seeds(200))
        ranks = [rank for rank in ranks if rank is not None]
        listed = sum(rank < 100 for rank in ranks) / len(ranks)
        value = f"first in {share_of(ranks.count(0), len(ranks))}, listed in {listed:.0%}"
        yield Row(
            f"{slip} on {where}, {len(ranks)} clashes", value, "90%", ranks.count(0) >= 0.9 * len(ranks)
        )
