"""`auto` against each of our other engines, at equal time."""

from collections.abc import Iterator

from stayalive_solver import match

from .harness import FRESH_SEED, TUNING_SEED, Row, share_of

GAMES, SECONDS = 60, 0.01


def run(long: bool) -> Iterator[Row]:
    match(["auto", "alphabeta", "mcts"], games=3, seconds=0.1, seed=TUNING_SEED)
    for players in (2, 3, 4):
        for rival in ("alphabeta", "mcts", "random"):
            result = match(["auto", *[rival] * (players - 1)], games=GAMES, seconds=SECONDS, seed=FRESH_SEED)
            score = result.scores[0]
            measure = f"auto against {players - 1} {rival}, {score.games} games at {1000 * SECONDS:g} ms"
            yield Row(
                measure,
                f"{share_of(score.points, score.games)}; {result.counts}",
                f"{1 / players:.1%}, within the interval",
                score.interval[1] >= 1 / players,
            )
