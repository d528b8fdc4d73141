"""How often random placements win, and which first placements do. For docs/results.md."""

from collections import Counter
from collections.abc import Iterator

from stayalive_solver import Census, Position, census, solve
from stayalive_solver.study.intervals import wilson

from .harness import Row, placements


def _share(part: float, whole: int) -> str:
    return "{:.1%} of {:,} ({:.1%} to {:.1%})".format(part / whole, whole, *wilson(part, whole))


def slides_to_open(start: Position, cell: tuple[int, int]) -> int | None:
    """The fewest slides that open a cell, or None if no setting does."""
    (row, column), board, (row_notches, column_notches) = cell, start.board, start.notches
    lines = (
        (board.rows[row - 1][column - 1 :], row_notches[row - 1]),
        (board.columns[column - 1][row - 1 :], column_notches[column - 1]),
    )
    ways = [[abs(notch - now) for notch in (1, 2, 3) if slots[notch - 1] == "o"] for slots, now in lines]
    return sum(map(min, ways)) if all(ways) else None


def _first_placements(result: Census) -> Iterator[Row]:
    label, won, tried, counts = f"{result.board.name}, {result.marbles} each", Counter(), Counter(), []
    safest_wins, furthest = 0, list[bool]()
    for row in result.rows:
        start = Position.new(result.board, marbles=result.marbles, notches=row.notches)
        distances = {move: slides_to_open(start, move.cell) or 5 for move in start.legal_moves()}
        tried.update(distances.values())
        won.update(distances[move] for move in row.winning)
        counts.append(len(row.winning))
        furthest += [move in row.winning for move, far in distances.items() if far == max(distances.values())]
        safest_wins += any(distances[move] == max(distances.values()) for move in row.winning)
    spread = f"{min(counts)} to {max(counts)} a start, over {len(counts)} starts"
    yield Row(
        f"{label}: first placements that win",
        f"{won.total() / tried.total():.1%} of {tried.total():,}; {spread}",
    )
    for distance in sorted(tried):
        kind = "that never open" if distance == 5 else f"{distance} slides from opening"
        yield Row(
            f"{label}: on cells {kind}", f"{won[distance] / tried[distance]:.1%} of {tried[distance]:,}"
        )
    yield Row(f"{label}: starts where a cell furthest from opening wins", f"{safest_wins} of {len(counts)}")
    yield Row(f"{label}: cells furthest from opening that win", _share(sum(furthest), len(furthest)))


def run(long: bool) -> Iterator[Row]:
    for board in ("travel", "classic"):
        outcomes = Counter(solve(position, plies=False).outcome for position in placements(board, 500))
        yield Row(f"{board}: random placements that the first player wins", _share(outcomes["win"], 500))
    for board, marbles, sample in (
        ("travel", 1, 300),
        ("travel", 2, 200),
        ("travel", 3, 40),
        ("travel", 4, 10),
        ("classic", 2, 40),
    ):
        yield from _first_placements(
            census(board, marbles=marbles, sample=sample, seed=1, all_moves=True, seconds=600)
        )
