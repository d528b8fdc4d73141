"""The counts that docs/results.md reports."""

import math
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice, product

from stayalive_solver import Board, Census, Position, Solver, best_move, census, solve, verify
from stayalive_solver.game.setup import count_settings, setting_numbered
from stayalive_solver.study.intervals import wilson

from .harness import FRESH_SEED, Row, agree, placements

SAMPLE, PART = 1000, 100


def _verified(label: str, starts: list[Position]) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        solver = Solver(store=f"{folder}/part.db")
        for start in starts:
            found = best_move(start)
            winner = solver.solve(start.play(found.move), seconds=math.inf).winner
            agree((found.method, found.outcome), ("book", {1: "win", None: "draw", 2: "loss"}[winner]), start)
            if winner != 1:
                agree(found.outcome, solver.solve(start, seconds=math.inf).outcome, start)
        del solver
        result = verify(f"{folder}/part.db")
    counts = ", ".join(
        f"{number} {name}" for name, number in Counter(root.status for root in result.roots).items()
    )
    return Row(
        label,
        f"{counts}; {result.claims:,} claims, {result.leaves:,} leaves",
        "checked",
        result.status == "checked",
    )


def book() -> Iterator[Row]:
    """Proves and verifies the book's move for a random 1,000 starts, and for every start that is no win."""
    board, solver = Board.named("travel"), Solver()
    starts = [
        Position.new(notches=setting_numbered(board, number)) for number in range(count_settings(board))
    ]
    exceptions = [start for start in starts if solver.best_move(start).outcome != "win"]
    yield _verified(f"the {len(exceptions)} starts that are no win", exceptions)
    sample = random.Random(FRESH_SEED).sample(starts, SAMPLE)
    for first in range(0, SAMPLE, PART):
        yield _verified(f"starts {first + 1} to {first + PART} of the sample", sample[first : first + PART])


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


def findings() -> Iterator[Row]:
    """How often random placements win, and which first placements do."""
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


BOARDS, STARTS_A_BOARD = 30, 10
SIZES = ((3, 1), (3, 2), (3, 3), (4, 1), (4, 2), (4, 3), (5, 1), (5, 2))  # a side, and the marbles each
KINDS = {0: "no safe cell", 1: "one safe cell", 2: "two or more safe cells"}


def _safe_cells(board: Board) -> int:
    """Cells that no setting opens."""
    cells = product(range(board.height), range(board.width))
    return sum("xxx" in (board.rows[r][c : c + 3], board.columns[c][r : r + 3]) for r, c in cells)


def _boards(side: int, safe: int) -> Iterator[Board]:
    boards = (Board.random(rows=side, columns=side, seed=seed) for seed in count(1))
    return islice((board for board in boards if min(2, _safe_cells(board)) == safe), BOARDS)


def random_boards() -> Iterator[Row]:
    """Who wins from the empty grid on random boards."""
    for safe, kind in KINDS.items():
        counts, examples = Counter(), {}
        for side, marbles in SIZES:
            for seed, board in enumerate(_boards(side, safe)):
                result = census(board, marbles=marbles, sample=STARTS_A_BOARD, seed=seed)
                counts.update(result.counts)
                for row in (row for row in result.rows if row.outcome in ("draw", "loss")):
                    examples.setdefault(
                        row.outcome, Position.new(board, marbles=marbles, notches=row.notches)
                    )
        yield Row(f"{kind}", ", ".join(f"{n:,} {name}" for name, n in counts.items()))
        yield from (Row(f"{kind}: the first {outcome}", str(start)) for outcome, start in examples.items())
