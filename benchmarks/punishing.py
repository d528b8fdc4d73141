"""`auto` and release 0.1.0's `auto`, each against the same fallible opponents, from the same starts."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor

from stayalive_solver import Match, Move, Position, Solver, match
from stayalive_solver.study.intervals import wilson

from . import release
from .fallible import FalliblePlayer
from .harness import FRESH_SEED, Row, share_of

GAMES, SECONDS = 300, 0.05
_SERVER = f"""
import sys
solver = stayalive_solver.Solver(threads=1)
for line in sys.stdin:
    print(solver.best_move(line, seconds={SECONDS}).move, flush=True)
"""


def _match(engine: Callable[[Position], Move | str], players: int, games: int, seed: int) -> Match:
    return match([engine, *[FalliblePlayer(seed)] * (players - 1)], games=games, seed=seed, workers=1)


def play(is_release: bool, players: int, games: int = GAMES, seed: int = FRESH_SEED) -> Match:
    if not is_release:
        solver = Solver(threads=1)
        return _match(lambda position: solver.best_move(position, seconds=SECONDS).move, players, games, seed)
    with release.running("0.1.0", _SERVER) as server:

        def ask(position: Position) -> str:
            print(position, file=server.stdin, flush=True)
            return server.stdout.readline()

        return _match(ask, players, games, seed)


def _words(result: Match) -> str:
    return f"{share_of(result.scores[0].wins, len(result.games))} won, {result.counts['won']} finished"


def run(long: bool) -> Iterator[Row]:
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:  # a core each
        for players in (3, 4):
            ours, theirs = pool.map(play, (False, True), [players] * 2)
            low, high = (
                wilson(each.scores[0].wins, len(each.games))[end] for each, end in ((ours, 0), (theirs, 1))
            )
            measure = f"{players} players, {len(ours.games)} games at {1000 * SECONDS:g} ms: now, and 0.1.0"
            yield Row(measure, f"{_words(ours)}; {_words(theirs)}", "beyond the intervals", low > high)
