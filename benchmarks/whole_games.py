"""Proofs from the empty board, beside those of the last release. It needs this project's git history."""

import statistics
from collections.abc import Iterator
from itertools import count, islice

from stayalive_solver import Position, solve
from stayalive_solver.game.explanations import holds_a_fortress

from .harness import FRESH_SEED, ROOT, Row, agree, fresh_seeds
from .rivals import Solved, solved_by, source_of

HARD_STARTS, TIMED_ON_ONE_THREAD = 20, 5
AT_ONCE = 0.05
"""A start that takes fewer seconds has needed no search."""


def _has_two_fortresses(start: Position) -> bool:
    """Only those count that are two slides from opening, so that even the second player could hold them."""
    cells = start.board.fortresses - start.open_cells
    fields = {"board": start.board, "notches": start.notches, "hand": (1, 0)}
    return sum(holds_a_fortress(Position.build(marbles={cell: 2}, **fields), 2) for cell in cells) >= 2


def _starts_to_search(board: str) -> Iterator[Position]:
    starts = (Position.new(board, seed=seed) for seed in count(FRESH_SEED))
    return (start for start in starts if not _has_two_fortresses(start))


def _spread(solved: list[Solved]) -> str:
    seconds = [each.seconds for each in solved]
    proved = sum(each.outcome != "unknown" for each in solved)
    return (
        f"{proved} proved, in a median of {statistics.median(seconds):.2f} s and {sum(seconds):.1f} s in all"
    )


def _proved(solved: list[Solved], wanted: float) -> Row:
    proved = sum(each.outcome != "unknown" for each in solved)
    return Row("proved", f"{proved} of {len(solved)}", f"{wanted:.0%}", proved >= wanted * len(solved))


def _compare(label: str, starts: list[Position], ours: list[Solved], wanted: float) -> Iterator[Row]:
    """A start that meets the limit counts with the limit's time, for either release."""
    theirs = solved_by(source_of("0.4.0"), starts)
    for start, own, other in zip(starts, ours, theirs, strict=True):
        if "unknown" not in (own.outcome, other.outcome):
            agree(own.outcome, other.outcome, start)
    yield Row(label, _spread(ours))
    yield Row("  release 0.4.0", _spread(theirs))
    pairs = [(other.seconds, own.seconds) for own, other in zip(ours, theirs, strict=True)]
    gain = statistics.geometric_mean(other / own for other, own in pairs)
    yield Row("  speed over it, as a geometric mean", f"{gain:.2f}×", f"{wanted:g}×", gain >= wanted)
    if len(pairs) <= HARD_STARTS:
        yield Row("  its seconds / ours", ", ".join("{:.1f}/{:.1f}".format(*pair) for pair in pairs))


def random_starts() -> Iterator[Row]:
    """Empty boards within the default limits, with a new set for each start."""
    for label, starts in (
        ("100 starts of random that need a search", list(islice(_starts_to_search("random"), 100))),
        ("8 starts of classic", [Position.new("classic", seed=seed) for seed in fresh_seeds(8)]),
    ):
        ours = solved_by(ROOT / "src", starts)
        yield _proved(ours, 1)
        yield from _compare(label, starts, ours, 2)


def hard_starts() -> Iterator[Row]:
    """Empty 7×7 boards of random sets that are no draw at once, within the default limits."""
    candidates = _starts_to_search("random-7x7")
    searched = (start for start in candidates if solve(start, seconds=AT_ONCE).outcome == "unknown")
    starts = list(islice(searched, HARD_STARTS))
    ours = solved_by(ROOT / "src", starts)
    proved = [(start, own) for start, own in zip(starts, ours, strict=True) if own.outcome != "unknown"]
    yield _proved(ours, 0.9)
    yield from _compare(f"{len(starts)} starts of random-7x7", starts, ours, 5)
    # One thread must be able to finish them within the same limit.
    timed = [(start, own) for start, own in proved if own.seconds < 20][:TIMED_ON_ONE_THREAD]
    alone = solved_by(ROOT / "src", [start for start, _ in timed], threads=1)
    gain = sum(each.seconds for each in alone) / sum(own.seconds for _, own in timed)
    yield Row(f"two threads over one, on {len(timed)} of them", f"{gain:.2f}×", "1.7×", gain >= 1.7)
