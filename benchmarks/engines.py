"""The engines' strength, and the truth of their chances."""

import random
from collections.abc import Iterator
from itertools import count, islice, product

import numpy as np

from stayalive_solver import Game, Match, Move, Position, Solver, analyse, best_move, match, solve
from stayalive_solver.engines.fallible_play import fallible_move
from stayalive_solver.game.conversion import layout_of, move_of, player_of, state_of
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.limits import PLY_CAP
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.solver.methods import multiplayer_solver
from stayalive_solver.solver.request import Caches

from .harness import FRESH_SEED, TUNING_SEED, Row, fresh_seeds, mid_game, share_of


class FalliblePlayer:
    """It takes a forced win, if six levels of effort prove one, and plays perfectly once two are left."""

    __name__ = "fallible"

    def __init__(self, seed: int) -> None:
        self._generator, self._solver = np.array([seed << 24], np.int64), Solver(threads=1, memory=2**30)
        self._caches: dict[tuple[object, ...], Caches] = {}

    def blunder_on(self, position: Position) -> Move:
        state = state_of(position)
        return move_of(state, fallible_move(layout_of(position), state[:], self._generator))

    def forced_winner(self, position: Position) -> int | None:
        if len(position.alive) < 3:
            return self._solver.solve(position, plies=False).winner
        if position.is_placing:
            return None
        kind = position.board, position.players
        caches = self._caches[kind] = self._caches.get(kind) or Caches(position, MemoryBudget(2**29))
        solver = multiplayer_solver(caches.tablebase, Control())
        forced = next(filter(None, (solver.attempt(state_of(position), level) for level in range(6))), None)
        return forced and player_of(forced.seat)

    def __call__(self, position: Position) -> Move:
        is_exact = len(position.alive) == 2 or self.forced_winner(position) == position.turn
        return self._solver.solve(position).best if is_exact else self.blunder_on(position)

    def play_out(self, start: Position) -> tuple[Game, list[float]]:
        """A game in every seat, up to where its end is certain, and each player's share of the point."""
        game = Game(start)
        while (
            not (winner := self.forced_winner(game.end))
            and len(game.end.alive) > 2
            and len(game.moves) < PLY_CAP
        ):
            game = game.play(self.blunder_on(game.end))
        sharing = (winner,) if winner else game.end.alive
        return game, [(player in sharing) / len(sharing) for player in range(1, start.players + 1)]


class GreedyPlayer:
    """It looks one ply ahead and only counts marbles. Nothing was tuned on it."""

    __name__ = "greedy"

    def __init__(self, seed: int) -> None:
        self._generator = random.Random(seed)

    def __call__(self, position: Position) -> Move:
        def score(move: Move) -> tuple[bool, int, float]:
            reached = position.play(move)
            lead = sum(1 if owner == position.turn else -1 for owner in reached.marbles.values())
            return position.turn in reached.alive, lead, self._generator.random()

        return max(position.legal_moves(), key=score)


LEAGUE_GAMES, LEAGUE_PLY_CAP = {0.005: 120, 0.05: 36}, 100
AGAINST_GREEDY = {3: 0.9, 4: 0.85}


def league_match(
    rival: str, players: int, seconds: float, games: int, seed: int = FRESH_SEED, board: str = "travel"
) -> Match:
    """`auto` in one seat, and a rival in all the others."""
    other = {"greedy": GreedyPlayer, "fallible": FalliblePlayer}.get(rival, lambda _: rival)(seed)
    engines = ["auto", *[other] * (players - 1)]
    return match(engines, board=board, games=games, seconds=seconds, seed=seed, ply_cap=LEAGUE_PLY_CAP)


def league() -> Iterator[Row]:
    """`auto` against each other engine at equal time, and against players who make mistakes."""
    match(["auto", "alphabeta", "mcts"], games=3, seconds=0.05, seed=TUNING_SEED, ply_cap=40)
    rivals = ("mcts", "alphabeta", "random", "greedy", "fallible")
    for seconds, players, rival in product(LEAGUE_GAMES, (3, 4), rivals):
        games = LEAGUE_GAMES[0.005 if rival in ("random", "greedy") else seconds]
        result = league_match(rival, players, seconds, games)
        score = result.scores[0]
        measure = f"against {players - 1} {rival}, {score.games} games at {1000 * seconds:g} ms"
        value = f"{share_of(score.points, score.games)}; {result.counts['won']} finished"
        if rival == "greedy":
            wanted = AGAINST_GREEDY[players]
            yield Row(measure, value, f"{wanted:.0%}", score.points >= wanted * score.games)
        else:
            yield Row(
                measure, value, f"{1 / players:.1%}, within the interval", score.interval[1] >= 1 / players
            )


def random_league() -> Iterator[Row]:
    """The same on random sets, with a new one for each start."""
    for players, rival in product((2, 3, 4), ("mcts", "alphabeta", "greedy")):
        score = league_match(rival, players, 0.005, LEAGUE_GAMES[0.005], board="random").scores[0]
        yield Row(
            f"against {players - 1} {rival}, {score.games} games at 5 ms", share_of(score.points, score.games)
        )


FORECASTS, NODES, ENOUGH = 2400, 3000, 200
CRITICAL, CRITICAL_SECONDS = 1000, 0.1


def forecast(seed: int, player: FalliblePlayer) -> Iterator[tuple[float, float, float]]:
    """For each player in, at a random ply of a game: the chance given, the share of marbles, and the points.

    Chances are those after the best move, so the game goes on from there.
    """
    position = Position.new(("travel", "travel", "classic")[seed % 3], players=3 + seed % 2, seed=seed)
    seen = []
    while len(position.alive) > 2 and len(seen) < 100:
        seen.append(position)
        position = position.play(player.blunder_on(position))
    position = random.Random(seed).choice(seen)
    found = best_move(position, nodes=NODES, seed=seed)
    reached = position.play(found.move)
    points, owners = player.play_out(reached)[1], list(reached.marbles.values())
    held = [owners.count(number) + in_hand for number, in_hand in enumerate(reached.hand, 1)]
    for seat in (number - 1 for number in position.alive):
        yield found.chances[seat], held[seat] / max(1, sum(held)), points[seat]


def _calibration() -> Iterator[Row]:
    player = FalliblePlayer(FRESH_SEED)
    chances, marbles, points = np.array(
        [row for seed in fresh_seeds(FORECASTS) for row in forecast(seed, player)]
    ).T
    for tenth in range(10):
        inside = np.minimum(9, (10 * chances).astype(int)) == tenth
        if inside.any():
            said, came = chances[inside].mean(), points[inside].mean()
            row = (
                f"chances of {10 * tenth}% to {10 * tenth + 10}%",
                f"{inside.sum():,} given: {said:.1%} said, {came:.1%} came",
            )
            yield (
                Row(*row, "within 5 points", bool(abs(said - came) <= 0.05))
                if inside.sum() >= ENOUGH
                else Row(*row)
            )
    ours, theirs = (float(np.mean((guess - points) ** 2)) for guess in (chances, marbles))
    yield Row(
        f"Brier score over {FORECASTS:,} games, and that of the share of marbles",
        f"{ours:.4f}, {theirs:.4f}",
        "lower",
        ours < theirs,
    )


def _swings() -> Iterator[Row]:
    """How far a player's chance moves within the last round of a game that `mcts` has stalled."""
    swings = []
    for players in (3, 4):
        for game in match(["mcts"] * players, games=48, nodes=2000, seed=FRESH_SEED, ply_cap=60).games:
            last = game.positions[-players:]
            if len(game.end.alive) == players and game.positions[-3 * players].marbles == game.end.marbles:
                chances = [analyse(at, seconds=0.3).chances for at in last]
                swings.append(np.ptp(chances, axis=0).max())
    value = f"median {np.median(swings):.1%}, and nine in ten under {np.quantile(swings, 0.9):.1%}"
    yield Row(f"the largest change of a chance within one round, in {len(swings)} stand-offs", value)


def _critical() -> Iterator[tuple[Position, set[Move]]]:
    """Open positions with a move that keeps the game open and one that does not, and those that do not."""
    for seed in count(FRESH_SEED):
        position = mid_game("travel", 3 + seed % 2, seed)
        solution = solve(position, all_moves=True, seconds=2)
        handing = {value.move for value in solution.moves if value.winner}
        if (
            solution.outcome == "open"
            and handing
            and any(value.outcome == "open" for value in solution.moves)
        ):
            yield position, handing


def chances() -> Iterator[Row]:
    """Whether chances come true in games of fallible play, and hold still in a stand-off."""
    yield from _calibration()
    yield from _swings()


def safety() -> Iterator[Row]:
    """Whether `auto` ever hands over a forced win."""
    tests = list(islice(_critical(), CRITICAL))
    slips = sum(
        best_move(position, seconds=CRITICAL_SECONDS, seed=1).move in handing for position, handing in tests
    )
    yield Row(
        f"forced wins handed over at {CRITICAL_SECONDS} s, in {CRITICAL:,} critical positions",
        str(slips),
        "0",
        slips == 0,
    )
