"""Writes the fixtures of this release, once: python -m tests.released.make"""

import pickle
from pathlib import Path

import stayalive_solver as sa
from benchmarks.people import confirm, grid_of
from tests.helpers import SMALL
from tests.test_promises import RELEASED


def make(folder: Path) -> None:
    folder.mkdir()
    board = sa.Board(
        sa.Board.named("mini").rows, sa.Board.named("mini").columns[::-1], name="Loft", marbles=2
    )
    board.save(folder / "board.toml")
    start = sa.Position.new(board, seed=1)
    sa.Game(start, sa.solve(start).line[:4]).save(folder / "record.txt")
    for seed in (1, 2):
        sa.solve(sa.Position.new("mini", seed=seed), store=folder / "proofs.db")
    for seed in range(4):
        sa.solve(sa.Position.new("random", marbles=2, seed=seed), store=folder / "fortresses.db")

    looks = (
        sa.Looks(3, 3, name="Loft").add("111/111", "o.o/.../..?").add("111/111", "o../.../...", lenient=True)
    )
    looks.save(folder / "looks.toml")
    confirmed = confirm(board)
    confirmed = confirmed.add("111/111", "ooo/ooo/ooo", lenient=True)
    confirmed = confirmed.correct(len(confirmed), grid_of(board, ((1, 1, 1), (1, 1, 1))))
    followed = sa.BlindGame.parse("___/___/___ 221/312 1 -,- 1,1", confirmed)
    followed = followed.play(followed.legal_moves()[0])
    followed.looks.save(folder / "confirmed.toml")
    followed.save(folder / "followed.txt")
    blind = sa.BlindGame.parse(".1o/o.2/2.1 132/211 1", looks, lenient=True).play("r1+", "?..", lenient=True)
    blind = blind.annotate(1, comment="a note", mark="!").with_tags({"Name1": "Zoë"})
    blind.save(folder / "blind.txt")
    hidden = sa.match(["random"] * 2, board="random", marbles=1, hidden=True, games=2, ply_cap=8)
    hidden.games[0].save(folder / "hidden.txt")

    batch = sa.Batch.of([SMALL, sa.Position.parse(SMALL).play("r1+")])
    labels, game = sa.solve_batch(batch), sa.Game(SMALL, ["r1+"])
    labels.save(folder / "labels.npz")
    results = [
        board,
        game.moves[0],
        game.start,
        game,
        sa.solve(SMALL),
        sa.best_move(SMALL),
        sa.analyse(SMALL),
    ]
    results += [sa.explain(SMALL, "r1+"), sa.review(game), hidden, sa.census("random", marbles=1, sample=3)]
    results += [
        sa.verify(folder / "proofs.db"),
        labels,
        batch,
        sa.grade(lambda at: at.legal_moves()[0], batch),
    ]
    results += [
        sa.Solver(),
        sa.Progress("nodes", 1, None, 0.5),
        sa.ContradictionError("a clash"),
        looks,
        blind,
    ]
    (folder / "results.pickle").write_bytes(pickle.dumps(results))
    rows = sa.Batch.new("random", size=3, hidden=True, placed=True, seed=1)
    unfinished = sa.solve(sa.Position.new("random-7x7", seed=12), seconds=0.5)
    (folder / "hidden.pickle").write_bytes(pickle.dumps([rows, unfinished, *sa.suspects(looks)]))
    (folder / "blind.pickle").write_bytes(pickle.dumps([sa.analyse(blind), sa.review(blind)]))


if __name__ == "__main__":
    make(RELEASED / sa.__version__)
