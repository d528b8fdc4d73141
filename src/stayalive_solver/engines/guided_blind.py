"""MCTS led by a user's function, where the holes are hidden: information-set MCTS.

Each simulation draws a set that fits what is known, and plays on it down a tree whose nodes are what the
players would then have seen. The function is given those nodes as hidden batches, so it never sees a set.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from ..game.batch import Batch, hidden_batch_of, seen_by_row
from ..game.blind import BlindGame
from ..game.conversion import bit_of
from ..native.jit import Array
from ..runtime.control import Control
from .choice import Choice
from .learned import estimate_of
from .tree_search import MOST_LEAVES, PRIOR_EXPLORATION, SEEN_A_LEAF, Evaluate, ask

_LONGEST_PATH = 64


@dataclass
class _Node:
    priors: Array
    chances: Array
    mover: int
    legal: Array
    visits: Array = field(init=False)
    returns: Array = field(init=False)  # by action and seat

    def __post_init__(self) -> None:
        self.visits = np.zeros(len(self.priors))
        self.returns = np.zeros((len(self.priors), len(self.chances)))

    def means(self) -> Array:
        """A move that was never tried has the chances of the position."""
        ended = self.returns.sum(axis=1, keepdims=True)
        return np.where(ended > 0, self.returns / np.maximum(ended, 1e-9), self.chances)

    def choose(self) -> int:
        """The visit counts at once, so that the simulations of one batch spread out."""
        urge = PRIOR_EXPLORATION * self.priors * math.sqrt(1 + self.visits.sum()) / (1 + self.visits)
        action = int(np.where(self.legal, self.means()[:, self.mover] + urge, -1).argmax())
        self.visits[action] += 1
        return action


def _simulate(batch: Batch, tree: dict[bytes, _Node], evaluate: Evaluate) -> int:
    """One simulation for each row. Returns the length of the longest path."""
    paths: list[list[tuple[_Node, int]]] = [[] for _ in range(len(batch))]
    depth = 0
    while len(batch):
        keys = seen_by_row(batch)
        is_new = np.array([key not in tree for key in keys]) & (batch.winner == 0)
        if is_new.any():
            leaves = batch[is_new]
            nodes = zip(*ask(evaluate, leaves), leaves.turn - 1, leaves.legal, strict=True)
            tree |= {keys[row]: _Node(*node) for row, node in zip(np.flatnonzero(is_new), nodes, strict=True)}
        has_ended = is_new | (batch.winner != 0) | (depth == _LONGEST_PATH)
        for row in np.flatnonzero(has_ended):
            winner = batch.winner[row]
            chances = np.arange(batch.players) == winner - 1 if winner else tree[keys[row]].chances
            for node, action in paths[row]:
                node.returns[action] += chances
        going = np.flatnonzero(~has_ended)
        paths = [[*paths[row], (tree[keys[row]], tree[keys[row]].choose())] for row in going]
        batch = batch[going].play(np.array([path[-1][1] for path in paths], np.int64))
        depth += 1
    return depth - 1


def guided_blind_search(game: BlindGame, evaluate: Evaluate, control: Control, seed: int) -> Choice:
    """It always values the root, whatever the budget, and runs in the caller's thread."""
    tree, done, deepest = dict[bytes, _Node](), 0, 0
    while not done or (done < control.nodes_left and not control.stop.poll()):
        size = int(min(MOST_LEAVES, 1 + done // SEEN_A_LEAF, max(1, control.nodes_left - done)))
        deepest = max(deepest, _simulate(hidden_batch_of(game, size, seed + done), tree, evaluate))
        done += size
        control.meter.count("simulations", done)
        control.meter.report()
    control.nodes += done
    root = next(iter(tree.values()))
    means = root.means()
    actions = sorted(game.legal_actions(), key=lambda action: (-root.visits[action], -root.priors[action]))
    moves = dict(zip(game.legal_actions(), map(bit_of, game.legal_moves()), strict=True))
    estimates = [
        estimate_of(moves[each], int(root.visits[each]), means[each].tolist(), root.mover) for each in actions
    ]
    best = estimates[0]
    return Choice("mcts", [best.move], best.score, deepest, None, estimates, best.chances)
