"""`auto` against each of our other engines, at equal time."""

from collections.abc import Iterator

from stayalive_solver import Score, match

from .harness import TUNING_SEED, Row

GAMES, SECONDS = 400, 0.01


def share_of(score: Score) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(score.share, *score.interval)


def run(long: bool) -> Iterator[Row]:
    match(["auto", "alphabeta", "mcts"], games=3, seconds=0.1, seed=TUNING_SEED)
    for players in (2, 3, 4):
        for rival in ("alphabeta", "mcts", "random"):
            score = match(["auto", *[rival] * (players - 1)], games=GAMES, seconds=SECONDS, seed=1).scores[0]
            measure = f"auto against {players - 1} {rival}, {score.games} games at {1000 * SECONDS:g} ms"
            yield Row(
                measure,
                share_of(score),
                f"{1 / players:.1%}, within the interval",
                score.interval[1] >= 1 / players,
            )
