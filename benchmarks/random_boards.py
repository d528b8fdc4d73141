"""Who wins from the empty grid on random boards. For docs/results.md."""

from collections import Counter
from collections.abc import Iterator
from itertools import count, islice, product

from stayalive_solver import Board, Position, census

from .harness import Row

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


def run(long: bool) -> Iterator[Row]:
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
