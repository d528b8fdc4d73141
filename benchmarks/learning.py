"""Self-play with masks and planes, and exact labels, beside two libraries' Connect Four."""

import os
import random
import time
from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from stayalive_solver import Batch, Position, Solver, solve_batch

from .harness import FRESH_SEED, TUNING_SEED, Row, agree, in_fresh_process, speed_up, timed

GAMES, LABELS = 4096, 100_000


def steps_a_second(kind: str, games: int) -> float:
    """Random play for two seconds. Every step asks for the legal moves and the planes, and games restart."""

    def batch() -> object:
        state = Batch.new(size=games, seed=1)
        for step in range(10**9):
            state.legal, state.observe()
            state = state.play(state.random_actions(step)).restart(step)
            yield games

    def positions() -> object:
        while True:
            position = Position.new()
            while not position.is_over:
                position.to_array()
                position = position.play(random.choice(position.legal_moves()))
                yield 1

    def spiel() -> object:
        import pyspiel

        import stayalive_solver.adapters.openspiel  # noqa: F401 - it registers the game

        game = pyspiel.load_game(kind.partition(":")[2])
        while True:
            state = game.new_initial_state()
            while state.is_chance_node():
                state.apply_action(random.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            while not state.is_terminal():
                state.observation_tensor()
                state.apply_action(random.choice(state.legal_actions()))
                yield 1

    def zoo() -> object:
        from stayalive_solver.adapters.pettingzoo import env

        game = env()
        while True:
            game.reset()
            for _ in game.agent_iter():
                seen, _, terminated, truncated, _ = game.last()
                is_live = not (terminated or truncated)
                game.step(random.choice(seen["action_mask"].nonzero()[0].tolist()) if is_live else None)
                yield is_live

    def pgx() -> object:
        import jax
        import pgx
        from pgx.experimental import auto_reset

        game = pgx.make("connect_four")

        @jax.jit
        def step(state: object, key: object) -> object:
            key, choosing, dealing = jax.random.split(key, 3)
            actions = jax.random.categorical(choosing, jax.numpy.log(state.legal_action_mask))
            return jax.vmap(auto_reset(game.step, game.init))(
                state, actions, jax.random.split(dealing, games)
            ), key

        key = jax.random.PRNGKey(1)
        state = jax.vmap(game.init)(jax.random.split(key, games))
        while True:
            state, key = step(state, key)
            np.asarray(state.observation)
            yield games

    steps = locals()[kind.partition(":")[0]]()
    for _ in range(100):  # compiles
        next(steps)
    done, started = 0, time.perf_counter()
    while (seconds := time.perf_counter() - started) < 2:
        done += next(steps)
    return done / seconds


def _random_games(size: int, seed: int) -> Batch:
    """Game by game, which is the order that suits a loop."""
    batch, games = Batch.new(size=size // 8, seed=seed, placed=True), [[] for _ in range(size // 8)]
    for ply in range(100):
        for row in (batch.winner == 0).nonzero()[0]:
            games[row].append(batch[row])
        batch = batch.play(batch.random_actions(seed + ply))
    return Batch.of([position for game in games for position in game][:size])


def _steps_with_planes(hidden: bool) -> float:
    batch, began = Batch.new("random", size=4096, hidden=hidden, seed=1), time.perf_counter()
    for ply in range(200):
        batch.observe()
        batch = batch.play(batch.random_actions(ply)).restart(ply)
    return 200 * len(batch) / (time.perf_counter() - began)


def _self_play() -> Iterator[Row]:
    _, opened, hidden = map(_steps_with_planes, (True, False, True))
    value = f"{hidden / opened:.2f} ({hidden:,.0f} steps a second against {opened:,.0f})"
    yield Row("a hidden Batch with its planes, over an open one", value, "0.2", hidden >= 0.2 * opened)
    for label, kind in (
        ("Batch", "batch"),
        ("a loop over positions", "positions"),
        ("our OpenSpiel adapter", "spiel:stay_alive"),
        ("our PettingZoo adapter", "zoo"),
        ("OpenSpiel's Connect Four", "spiel:connect_four"),
        ("Pgx's Connect Four", "pgx"),
    ):
        if kind == "pgx" and not find_spec("pgx"):
            yield Row(label, "not run: pip install pgx")
        else:
            yield Row(label, f"{in_fresh_process(steps_a_second, kind, GAMES):,.0f} steps a second")


def batches() -> Iterator[Row]:
    """Random play on one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # JAX would use them all.
    try:
        rows = list(_self_play())
    finally:
        os.sched_setaffinity(0, cores)
    yield from rows


def labels() -> Iterator[Row]:
    """`solve_batch`, beside a loop over one `Solver`."""
    solve_batch(_random_games(80, TUNING_SEED))  # This loads the compiled code.
    batch, solver = _random_games(LABELS, FRESH_SEED), Solver()
    found, ours = timed(solve_batch, batch)
    plies, theirs = timed(lambda: [solver.solve(position).plies or -1 for position in batch])
    for row, expected in enumerate(plies):
        agree((found.proved[row], found.plies[row]), (True, expected), batch[row])
    yield speed_up(f"solve_batch of {len(batch):,} positions, beside a loop", ours, theirs, 3)
