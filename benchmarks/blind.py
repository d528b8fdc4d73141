"""Play and risks on secret random boards, where every player sees only the open cells."""

import random
import statistics
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, islice, pairwise, product
from multiprocessing import get_context

import numpy as np

from stayalive_solver import BlindGame, Board, Game, Looks, Move, Position, Sitting, match
from stayalive_solver.game.reading import cells_over
from stayalive_solver.game.blind import seen_position
from stayalive_solver.game.referee import as_seen, shown_by
from stayalive_solver.hidden.table import marked_fields

from .harness import Row, fresh_seeds, share_of

PLY_CAP, ENOUGH, FORECAST_SECONDS = 80, 200, 0.05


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


def _points_on(side: int, players: int, placed: bool, seconds: float, seed: int) -> float:
    """The points of `auto` on one secret board, from every seat, against one-ply players."""
    start = Position.new(secret_board(side, seed), players=players, seed=seed, placed=placed)
    rivals = [partial(one_ply, generator=random.Random(seed))] * (players - 1)
    options = {"hidden": True, "ply_cap": PLY_CAP, "seconds": seconds, "seed": seed, "workers": 1}
    return match(["auto", *rivals], starts=[start], **options).scores[0].points


def total_points(side: int, players: int, placed: bool, seconds: float, seeds: range) -> float:
    """Of `players` games for each seed."""
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:  # The engine uses one core.
        return sum(pool.map(partial(_points_on, side, players, placed, seconds), seeds))


def one_ply_game(start: Position, seed: int) -> Game:
    player = partial(one_ply, generator=random.Random(seed))
    sitting = Sitting(start, [player] * start.players, hidden=True, ply_cap=PLY_CAP)
    while not (sitting.position.is_over or sitting.is_capped):
        sitting.play(sitting.suggest().move)
    return sitting.game


def blind_duels() -> Iterator[Row]:
    """Two players on 5×5, placed at random."""
    seeds = fresh_seeds(400)[1::2]
    points, games = total_points(5, 2, True, 0.2, seeds), 2 * len(seeds)
    measure = f"{games} games at 0.2 s, where every cell can open"
    yield Row(measure, share_of(points, games), "80%", points >= 0.8 * games)
    seeds = fresh_seeds(60)[::2]
    yield Row("60 games with any patterns", share_of(total_points(5, 2, True, 0.2, seeds), 60))


def blind_games() -> Iterator[Row]:
    """From the empty board, with more players and on a larger board, in a fifth of the default time.

    Every cell of these boards can open.
    """
    for side, players, games in ((5, 2, 40), (5, 3, 36), (5, 4, 32), (7, 2, 24), (7, 3, 24)):
        points = total_points(side, players, False, 0.2, fresh_seeds(2 * games // players)[1::2])
        measure = f"{side}×{side}, {players} players, {games} games at 0.2 s"
        yield Row(measure, share_of(points, games), f"above {1 / players:.0%}", points > games / players)


def _forecasts(seed: int) -> Iterator[tuple[float, bool]]:
    """For 25 plies, each marble on the lines of three random slides: its risk, and whether it would fall."""
    generator, start = random.Random(seed), Position.new(secret_board(5, seed), seed=seed, placed=True)
    played = one_ply_game(start, seed)
    for game, real in islice(zip(as_seen(played).positions, played.positions, strict=True), 25):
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


def blind_forecasts(seed: int) -> list[tuple[bool, float, float, float]]:
    """For each move of a hidden game of `auto`: whether it places, its score, its chance, and the points."""
    start, generator, said = Position.new("random", seed=seed, placed=seed % 2 == 0), random.Random(seed), []
    sitting = Sitting(start, ["auto"] * 2, hidden=True, seconds=FORECAST_SECONDS, ply_cap=PLY_CAP, seed=seed)
    while not sitting.position.is_over and not sitting.is_capped:
        found, game = sitting.suggest(), sitting.position
        # Half of the placements are random, or nothing would test the chances of the worse ones.
        played = generator.choice(found.moves) if game.is_placing and generator.random() < 0.5 else found
        if found.method == "sampling":
            said.append((game.turn, game.is_placing, played.score, played.chances[game.turn - 1]))
        sitting.play(played.move)
    winner = sitting.position.winner
    return [(*forecast, 0.5 if winner is None else float(winner == player)) for player, *forecast in said]


def forecasts_over(seeds: range) -> np.ndarray:
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        return np.array([row for rows in pool.map(blind_forecasts, seeds) for row in rows], float).T


def blind_chances() -> Iterator[Row]:
    """Whether the chances of blind advice come true, when both players take that advice."""
    *_, said, came = forecasts_over(fresh_seeds(300))
    for fifth in range(5):
        inside = (5 * said).astype(int) == fifth
        value = f"{said[inside].mean():.1%} said, {came[inside].mean():.1%} came true"
        is_met = bool(abs(said[inside].mean() - came[inside].mean()) <= 0.05)
        yield Row(
            f"{inside.sum():,} chances of {20 * fifth}% to {20 * fifth + 20}%",
            value,
            "within 5 points",
            is_met,
        )


def _looks_to_settle(board: Board, confirm: bool = False) -> int:
    looks = Looks(board.height, board.width)
    while notches := looks.next_look(confirm=confirm):
        empty = Position.build(board=board, notches=notches, marbles={}, players=2)
        looks = looks.add(notches, marked_fields(empty).split()[0])
    return len(looks)


def _unknown_after_games(board: Board, seed: int) -> list[float]:
    """The share that is unknown after each game between one-ply players, until the set is settled."""
    looks, shares, player = None, [], partial(one_ply, generator=random.Random(seed))
    while not shares or shares[-1]:
        real = Position.new(board, seed=1000 * seed + len(shares), placed=True)
        game = BlindGame.of(real, looks)
        while not real.is_over and len(game.moves) < PLY_CAP:
            real = real.play(move := player(game))
            game = shown_by(game, move, real)
        looks = game.looks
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
        toys = [Board.random(rows=side, columns=side, seed=seed, like_a_toy=True) for seed in fresh_seeds(50)]
        counts = [_looks_to_settle(board, confirm=True) for board in toys]
        yield Row(f"{side}×{side}: looks to confirm", spread(counts), "12", statistics.median(counts) <= 12)
        runs = [_unknown_after_games(secret_board(side, seed), seed) for seed in seeds]
        yield Row(f"{side}×{side}: games", spread([len(run) for run in runs]))
        yield Row(f"{side}×{side}: unknown after one game", spread([run[0] for run in runs], ".0%"))


def taps() -> Iterator[Row]:
    """What a slide costs on the page: its handle, each new hole on its line, and Confirm."""
    costs = []
    for seed in fresh_seeds(100):
        positions = as_seen(one_ply_game(Position.new("random", seed=seed, placed=True), seed)).positions
        for before, after in pairwise(positions):
            line = cells_over(seen_position(before).board, after.moves[-1].slider)
            expected = zip(line, before.expects(after.moves[-1]), strict=True)
            costs.append(2 + sum(mark == "?" and cell in after.open_cells for cell, mark in expected))
    mean = statistics.mean(costs)
    yield Row(f"{len(costs):,} slides in a set's first game", f"{mean:.1f} taps", "about 3", mean < 3.5)
