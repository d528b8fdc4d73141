"""The two searches alone: their speed, a fingerprint, and how often they keep a hard win."""

from collections.abc import Iterator
from itertools import count, islice

from stayalive_solver import Move, Position, best_move, solve
from stayalive_solver.study.intervals import wilson

from .harness import FRESH_SEED, Row, placements, timed

HARD_WINS, SECONDS = 200, 0.1


def hard_wins(seeds: Iterator[int]) -> Iterator[tuple[Position, set[Move]]]:
    """Won placements of `classic` where at most a third of the moves keep the win, with those moves."""
    for seed in seeds:
        position = Position.new("classic", seed=seed, placed=True)
        if solve(position, plies=False).outcome == "win":
            values = solve(position).moves
            keeping = {value.move for value in values if value.outcome == "win"}
            if 3 * len(keeping) <= len(values):
                yield position, keeping


def fingerprint() -> int:
    """Any change to what alpha-beta does changes this count."""
    positions = placements("travel", 10)
    return sum(best_move(at, engine="alphabeta", nodes=2_000_000, seed=1).nodes for at in positions)


def run(long: bool) -> Iterator[Row]:
    yield Row("alpha-beta's node count over ten placements", f"{fingerprint():,}")
    for engine, unit in (("alphabeta", "nodes"), ("mcts", "simulations")):
        best_move(Position.new("mini", seed=0), engine=engine, nodes=10_000)
        runs = [timed(best_move, at, engine=engine, seconds=0.3, seed=1) for at in placements("classic", 10)]
        rate = sum(found.nodes for found, _ in runs) / sum(seconds for _, seconds in runs)
        yield Row(f"{engine} on classic 5 v 5", f"{rate:,.0f} {unit} a second")
    tests = list(islice(hard_wins(count(FRESH_SEED)), HARD_WINS))
    for engine, wanted in (("alphabeta", 0.95), ("mcts", 0.85), ("random", None)):
        moves = [
            best_move(at, engine=engine, seconds=SECONDS, seed=seed).move
            for seed, (at, _) in enumerate(tests)
        ]
        kept = sum(move in keeping for move, (_, keeping) in zip(moves, tests, strict=True))
        value = "{:.1%} ({:.1%} to {:.1%})".format(kept / len(tests), *wilson(kept, len(tests)))
        measure = f"{engine} keeps a hard win at {SECONDS} s, of {len(tests)}"
        yield (
            Row(measure, value, f"{wanted:.0%}", kept / len(tests) >= wanted)
            if wanted
            else Row(measure, value)
        )
