"""The learned value and its search, against plain arithmetic and against the real board."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings

from examples.rules_of_thumb import RulesOfThumb
from stayalive_solver import BlindGame, Board, Game, Position, best_move, match
from stayalive_solver.engines import features, network
from stayalive_solver.engines.expectimax import PATIENCE
from stayalive_solver.game.referee import as_seen
from stayalive_solver.runtime.control import Control
from stayalive_solver.runtime.memory import MemoryBudget
from stayalive_solver.solver.blind import search_of
from stayalive_solver.solver.request import Caches, Request
from tests.helpers import PATIENCE as SECONDS
from tests.helpers import ROOT
from tests.strategies import positions


def plain_shares(seen):
    """The network of engines/network.py, in NumPy."""
    weights = network.shipped_weights().reshape(-1, 64).astype(float)
    players, places = int(seen["players"]), features.first_place(int(seen["players"]))

    def dense(first, inputs):
        return np.maximum(inputs @ weights[first : first + 64] + weights[first + 64], 0)

    ends = [0, *seen["ends"][: seen["marbles"]]]
    ones = [
        np.maximum(seen["values"][a:b] @ weights[seen["inputs"][a:b]], 0) for a, b in itertools.pairwise(ends)
    ]
    sums = weights[network.POOLED + features.PLACES * network.POOL + players - 2].copy()
    for place in range(players + 1):
        own = [
            np.zeros(64),
            *(
                dense(network.SECOND, one)
                for one, at in zip(ones, seen["places"], strict=False)
                if at == place
            ),
        ]
        extra = (
            seen["of_players"].reshape(4, -1)[place] if place < players else np.zeros(features.PLAYER_INPUTS)
        )
        inputs = np.concatenate([network.SUM_SCALE * np.sum(own, axis=0), np.max(own, axis=0), extra])
        sums += inputs @ weights[network.POOLED + network.POOL * (places + place) :][: network.POOL]
    crown = dense(network.TOP + 65 * (players - 2), np.maximum(sums, 0))
    odds = np.exp(np.clip(weights[network.SHARES + places :][:players] @ crown, -20, 20))
    return odds / odds.sum()


def searched(position, nodes):
    search = search_of(Request(position, Caches(position, MemoryBudget(2**28)), Control(nodes=nodes)))
    search.run()
    return search


@settings(max_examples=40)
@given(positions(plies=4))
def test_the_compiled_network_is_the_plain_one(position):
    if position.is_over:
        return
    search = searched(position, 0)
    graph, seen = search._graph, search._judge.description
    last = np.flatnonzero(~graph.nodes["is_final"][: graph.counts["nodes"]])[-1]
    shares = graph.values[8 * last :][seen["seats"][: seen["players"]]]
    wanted = plain_shares(seen)
    if graph.states[last, 0] == graph.counts["stand_off"]:
        wanted *= graph.tilt[seen["seats"][: seen["players"]]]
    assert shares == pytest.approx(wanted / wanted.sum(), abs=1e-4)


@settings(max_examples=40)
@given(positions(plies=6))
def test_the_search_takes_a_win_in_one_and_gives_every_seat_its_own_chance(position):
    if position.is_over:
        return
    for subject in (position, BlindGame.of(position)):
        found = best_move(subject, nodes=400, seed=1) if subject is not position else None
        assert found is None or (
            found.move in position.legal_moves() and len(found.moves) == len(position.legal_moves())
        )
    estimates = searched(position, 400).choice().estimates
    wins = [move for move in position.legal_moves() if position.play(move).winner == position.turn]
    assert all(sum(each.chances) == pytest.approx(1) for each in estimates)
    assert not wins or estimates[0].chances[position.turn - 1] >= PATIENCE - 1e-4


def test_the_transposition_table_changes_only_the_work():
    """With every slot of its index the same, next to nothing is found again."""
    from stayalive_solver.engines import expectimax

    position = Position.new("random", players=3, seed=2, placed=True)
    search = searched(position, 0)
    subject, graph = position._odds, search._graph._replace(node_index=np.zeros(1, np.int32))
    wanted = [each.chances for each in search.choice().estimates]
    expectimax.begin(
        position._layout,
        graph,
        search._judge,
        subject.known,
        position._state[:],
        position._facts.open_cells,
        0,
    )
    assert np.array([each.chances for each in search.choice().estimates]) == pytest.approx(
        np.array(wanted), abs=1e-6
    )


def test_a_mirrored_game_has_the_same_chances():
    position = Position.new("random", seed=4, placed=True)
    board, (rows, columns) = position.board, position.notches
    mirrored = Position.build(
        board=Board([row[::-1] for row in board.rows], board.columns[::-1]),
        notches=([4 - notch for notch in rows], columns[::-1]),
        marbles={(row, 6 - column): owner for (row, column), owner in position.marbles.items()},
    )
    first, second = (best_move(BlindGame.of(each), nodes=1).chances for each in (position, mirrored))
    assert first == pytest.approx(second, abs=0.02)


def test_rivals_do_not_share_one_chance_and_it_holds_over_a_placement():
    game = BlindGame.of(Position.new("random", players=3, seed=1, marbles=(4, 4, 1), placed=True))
    chances = best_move(game, nodes=2000).chances
    assert chances[1] > chances[2] + 0.1
    real = Game(Position.new("random", players=3, seed=1))
    for _ in range(6):
        found = best_move(as_seen(real), nodes=2000)
        real = real.play(found.move)
        assert best_move(as_seen(real), nodes=2000).chances == pytest.approx(found.chances, abs=0.06)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_lead_that_nobody_can_use_fades(players):
    """No cell can open, but the players do not know that, and the first has the most marbles."""
    board = Board(("xxxxxxx",) * 5, ("xxxxxxx",) * 5)
    real = Game(Position.new(board, players=players, marbles=(6, 1, 1, 1)[:players], seed=1, placed=True))
    leads = []
    for _ in range(2):
        leads.append(best_move(as_seen(real), nodes=1).chances[0] - 1 / players)
        for _ in range(80):
            real = real.play(real.end.legal_moves()[0])
    assert leads[0] > 0.06 and abs(leads[1]) < 0.03


@pytest.mark.parametrize(("players", "least"), [(2, 0.7), (3, 0.55)])
def test_it_beats_the_rules_of_thumb(players, least):
    rivals = [RulesOfThumb()] * (players - 1)
    result = match(
        ["auto", *rivals], board="random", hidden=True, games=60, nodes=100, ply_cap=100, workers=1
    )
    assert result.scores[0].share > least


def test_among_three_it_takes_a_fair_share_from_rivals_who_put_anyone_out():
    options = {"board": "random", "games": 150, "nodes": 1000, "ply_cap": 60, "seed": 1, "workers": 1}
    assert match(["auto", "alphabeta", "alphabeta"], **options).scores[0].share > 1 / 3


def test_a_users_function_leads_mcts_on_hidden_batches():
    game, shown = BlindGame.of(Position.new("random", seed=1, placed=True)), []

    def evaluate(batch):
        shown.append(batch)
        own = batch.observe()[:, 8].sum(axis=(1, 2)) - batch.observe()[:, 13].sum(axis=(1, 2))
        firsts = 1 / (1 + np.exp(np.where(batch.turn == 1, -own, own)))
        return batch.legal, np.stack([firsts, 1 - firsts], axis=1)

    found = best_move(game, engine="mcts", evaluate=evaluate, nodes=600, seed=1)
    assert all(batch.is_hidden for batch in shown) and np.array_equal(shown[0].observe()[0], game.to_array())
    assert (
        sum(risk if game.marbles[cell] == 2 else -risk for cell, risk in game.risks(found.move).items()) > 0
    )
    assert sum(each.visits for each in found.moves) == 599 and not found.proved


def test_training_that_is_resumed_ends_with_the_same_weights(tmp_path):
    code = """
import sys, pathlib, training.__main__ as script
script.STAGES = [stage._replace(parts=1, games=200) for stage in script.STAGES[:2]]
whole, resumed = (pathlib.Path(sys.argv[1], name) for name in "ab")
play = script.njit(script.play_and_learn)
script.njit, save = lambda _: play, script.save
script.train(whole, 1, 64)
script.save = lambda *arguments: sys.exit(save(*arguments))
try:
    script.train(resumed, 1, 64)
except SystemExit:
    script.save = save
    script.train(resumed, 1, 64)
"""
    subprocess.run([sys.executable, "-c", code, tmp_path], cwd=ROOT, check=True, timeout=SECONDS)
    first, whole, resumed = (
        np.load(tmp_path / name) for name in ("a/value-1.npy", "a/value-2.npy", "b/value-2.npy")
    )
    assert np.array_equal(whole, resumed) and not np.array_equal(first, whole) and np.isfinite(whole).all()
