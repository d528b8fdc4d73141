"""Trains the learned value by self-play.

The work goes in parts. Each is seeded by its number and begins with an empty memory, so a run that is
stopped and started again ends with the same weights as one that is not.
"""

import argparse
import random
import time
from pathlib import Path

import numpy as np

from stayalive_solver.engines.learned import make_graph, room_for_odds
from stayalive_solver.engines.network import ROWS, make_judge
from stayalive_solver.knowledge.beliefs import make_beliefs
from stayalive_solver.knowledge.priors import strip_weights
from stayalive_solver.native.compiler import njit
from stayalive_solver.rules.layout import LAYOUT, SIDE

from .deals import deal
from .gradients import Learner, make_learner
from .self_play import STORED, Stage, make_memory, play_and_learn

STAGES = (
    Stage(parts=70, games=20_000, first_rate=8e-4, trusts=(0.7, 0.7), explores_once_in=14, longest_game=110),
    # Only long traces show how seldom a lead ends a stand-off, so this stage makes the chances come true.
    Stage(
        parts=36, games=10_000, first_rate=2e-4, trusts=(0.97, 0.97), explores_once_in=60, longest_game=160
    ),
    # Their noise costs a duel some strength, which this stage wins back.
    Stage(parts=20, games=10_000, first_rate=1e-4, trusts=(0.6, 0.97), explores_once_in=30, longest_game=130),
)
GAMES_A_CALL = 200
LAST_RATE = 1e-5
SAVED = ("weights", "mean", "square")


def resume(folder: Path, learner: Learner) -> int:
    """Returns how many parts are done."""
    if not (folder / "state.npz").exists():
        return 0
    with np.load(folder / "state.npz") as saved:
        for name in SAVED:
            getattr(learner, name)[:] = saved[name]
        return int(saved["parts"])


def save(folder: Path, learner: Learner, parts: int) -> None:
    np.savez(folder / "next.npz", parts=parts, **{name: getattr(learner, name) for name in SAVED})
    (folder / "next.npz").replace(folder / "state.npz")
    np.save(folder / f"value-{parts}.npy", learner.weights.reshape(ROWS, -1).astype(np.float16))


def train(folder: Path, seed: int, width: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    learner = make_learner(seed, width)
    graph = make_graph(1024)
    judge = make_judge(learner.weights, make_beliefs(SIDE, SIDE), room_for_odds())
    memory = make_memory()
    play = njit(play_and_learn)
    parts = [(stage, place) for stage in STAGES for place in range(stage.parts)]
    for part in range(resume(folder, learner), len(parts)):
        stage, place = parts[part]
        began = time.perf_counter()
        generator = random.Random(f"{seed} {part}")
        memory.counts[:] = 0
        for done in range(0, stage.games, GAMES_A_CALL):
            left = 1 - (place + done / stage.games) / stage.parts
            rate = LAST_RATE + stage.first_rate * left**2
            layouts, starts, sets, looks = zip(*(deal(generator) for _ in range(GAMES_A_CALL)), strict=True)
            priors = [strip_weights(int(layout["height"]), int(layout["width"])) for layout in layouts]
            deals = np.array(list(layouts), LAYOUT), *map(np.array, (starts, sets, looks, priors))
            play(*deals, graph, judge, learner, memory, stage, rate, np.array([generator.getrandbits(62)]))
        save(folder, learner, part + 1)
        plies = memory.counts[STORED] / stage.games
        seconds = time.perf_counter() - began
        print(f"part {part + 1} of {len(parts)}: {plies:.1f} plies a game, {seconds:.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="where each part's weights go, and where a run goes on from"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--width", type=int, default=64, help="how many of each layer's 64 units are used")
    train(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
