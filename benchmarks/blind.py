"""Play and risks on secret random boards, where every player sees only the open cells."""

import random
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, islice, product
from multiprocessing import get_context

import numpy as np

from stayalive_solver import BlindGame, Board, Looks, Move, Position, best_move
from stayalive_solver.game.reading import cells_over
from stayalive_solver.hidden.table import marked_fields

from .harness import Row, fresh_seeds, share_of

PLY_CAP, ENOUGH = 80, 200
Player = Callable[[BlindGame], Move]


def secret_board(side: int, seed: int) -> Board:
    """For an odd seed, any patterns. For an even one, none with three solid slots running."""
    generator = random.Random(seed)
    patterns = ("".join(generator.choices("xo", k=side + 2)) for _ in count())
    allowed = (pattern for pattern in patterns if seed % 2 or "xxx" not in pattern)
    return Board(*(tuple(next(allowed) for _ in range(side)) for _ in range(2)), marbles=4 + (side > 5))


def one_ply(game: BlindGame, generator: random.Random) -> Move:
    """It takes the best expected drops: the others' marbles, less its own. It places at random."""
    marbles = game.marbles

    def gain(move: Move) -> tuple[float, float]:
        risks = game.risks(move).items()
        return sum(-risk if marbles[cell] == game.turn else risk for cell, risk in risks), generator.random()

    return max(game.legal_moves(), key=gain)


def play(real: Position, players: list[Player], looks: Looks | None = None) -> Iterator[BlindGame]:
    """The game after each ply, beginning with its start."""
    game = BlindGame.parse(f"board unknown {marked_fields(real)}", looks)
    yield game
    while not real.is_over and len(game.moves) < PLY_CAP:
        move = players[game.turn - 1](game)
        real = real.play(move)
        line = cells_over(real.board, move.slider) if move.slider else []
        game = game.play(move, "".join(".o"[cell in real.open_cells] for cell in line))
        yield game


def points_in(side: int, players: int, placed: bool, seconds: float, seed: int) -> float:
    """The engine's share of one game against one-ply players. Its seat goes round with the seed."""
    seat, seats = seed // 2 % players, [partial(one_ply, generator=random.Random(seed))] * players
    seats[seat] = lambda game: best_move(game, seconds=seconds, seed=seed).move
    *_, end = play(Position.new(secret_board(side, seed), players=players, seed=seed, placed=placed), seats)
    sharing = [end.winner] if end.winner else end.alive
    return (seat + 1 in sharing) / len(sharing)


def total_points(side: int, players: int, placed: bool, seconds: float, seeds: range) -> float:
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:  # The engine uses one core.
        return sum(pool.map(partial(points_in, side, players, placed, seconds), seeds))


def blind_duels() -> Iterator[Row]:
    """Two players on 5×5, placed at random."""
    seeds = fresh_seeds(800)[1::2]
    points = total_points(5, 2, True, 0.2, seeds)
    measure = f"{len(seeds)} games at 0.2 s, where every cell can open"
    yield Row(measure, share_of(points, len(seeds)), "80%", points >= 0.8 * len(seeds))
    seeds = fresh_seeds(120)[::2]
    yield Row(
        f"{len(seeds)} games with any patterns", share_of(total_points(5, 2, True, 0.2, seeds), len(seeds))
    )


def blind_games() -> Iterator[Row]:
    """From the empty board, with more players and on a larger board, in a fifth of the default time.

    Every cell of these boards can open.
    """
    for side, players, games in ((5, 2, 40), (5, 3, 36), (5, 4, 32), (7, 2, 24), (7, 3, 24)):
        points = total_points(side, players, False, 0.2, fresh_seeds(2 * games)[1::2])
        measure = f"{side}×{side}, {players} players, {games} games at 0.2 s"
        yield Row(measure, share_of(points, games), f"above {1 / players:.0%}", points > games / players)


def _forecasts(seed: int) -> Iterator[tuple[float, bool]]:
    """For 25 plies, each marble on the lines of three random slides: its risk, and whether it would fall."""
    generator, start = random.Random(seed), Position.new(secret_board(5, seed), seed=seed, placed=True)
    real = start
    for game in islice(play(start, [partial(one_ply, generator=generator)] * 2), 25):
        real = real.play(game.moves[-1]) if game.moves else real
        for move in generator.sample(game.legal_moves(), min(3, len(game.legal_moves()))):
            line = cells_over(real.board, move.slider)
            yield from (
                (risk, cell in real.drops(move)) for cell, risk in game.risks(move).items() if cell in line
            )


def risks() -> Iterator[Row]:
    """Whether risks come true."""
    said, came = np.array([row for seed in fresh_seeds(600) for row in _forecasts(seed)], float).T
    is_certain = (said == 0) | (said == 1)
    wrong = int((said != came)[is_certain].sum())
    yield Row(f"{is_certain.sum():,} risks of 0 or 1", f"{wrong} wrong", "0", wrong == 0)
    for tenth in range(10):
        inside = ~is_certain & ((10 * said).astype(int) == tenth)
        if inside.sum() >= ENOUGH:
            value = f"{said[inside].mean():.1%} said, {share_of(came[inside].sum(), inside.sum())} fell"
            is_met = bool(abs(said[inside].mean() - came[inside].mean()) <= 0.05)
            yield Row(
                f"{inside.sum():,} risks of {10 * tenth}% to {10 * tenth + 10}%",
                value,
                "within 5 points",
                is_met,
            )


def _looks_to_settle(board: Board) -> int:
    looks = Looks(board.height, board.width)
    while notches := looks.next_look():
        empty = Position.build(board=board, notches=notches, marbles={}, players=2)
        looks = looks.add(notches, marked_fields(empty).split()[0])
    return len(looks)


def _unknown_after_games(board: Board, seed: int) -> list[float]:
    """The share that is unknown after each game between one-ply players, until the set is settled."""
    looks, shares, player = None, [], partial(one_ply, generator=random.Random(seed))
    while not shares or shares[-1]:
        *_, end = play(Position.new(board, seed=1000 * seed + len(shares), placed=True), [player] * 2, looks)
        looks = end.looks
        shares.append(looks.unknown)
    return shares


def settling() -> Iterator[Row]:
    """How many chosen looks, or how many games from random notches, settle a set."""

    def spread(values: list[float], form: str = ".0f") -> str:
        return f"median {statistics.median(values):{form}}, from {min(values):{form}} to {max(values):{form}}"

    for side, seeds in product((5, 7), [fresh_seeds(20)]):
        yield Row(
            f"{side}×{side}: chosen looks",
            spread([_looks_to_settle(secret_board(side, seed)) for seed in seeds]),
        )
        runs = [_unknown_after_games(secret_board(side, seed), seed) for seed in seeds]
        yield Row(f"{side}×{side}: games", spread([len(run) for run in runs]))
        yield Row(f"{side}×{side}: unknown after one game", spread([run[0] for run in runs], ".0%"))
