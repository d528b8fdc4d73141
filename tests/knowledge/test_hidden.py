"""Games whose board a referee keeps secret."""

import random
import runpy
import warnings
from dataclasses import replace

import numpy as np
import pytest

from stayalive_solver import (
    BlindGame,
    BoardError,
    Game,
    IllegalMoveError,
    Looks,
    Position,
    Sitting,
    match,
    review,
)
from tests.helpers import ROOT, run


def twins(players, seed):
    """Two games on different sets that have shown the same, for eight slides."""
    generator, game = random.Random(seed), Game(Position.new("random", players=players, marbles=3, seed=seed))
    while len(game.moves) < 3 * players + 8:
        game = game.play(
            generator.choice([m for m in game.end.legal_moves() if not game.end.play(m).is_over])
        )
    other = Sitting(game, ["human"] * players, hidden=True).position.looks.boards(1, seed=seed)[0]
    start = Position.new(replace(other, name="other"), players=players, marbles=3, notches=game.start.notches)
    assert other != game.start.board
    return game, Game(start, game.moves)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_sets_that_have_shown_the_same_get_the_same_advice(players):
    for plies in (2, 3 * players + 8):
        games = [game.take_back(len(game.moves) - plies) for game in twins(players, seed=players)]
        first, second = (Sitting(game, ["auto"] * players, hidden=True, nodes=3000, seed=1) for game in games)
        assert (str(first.position), first.position.to_dict()) == (
            str(second.position),
            second.position.to_dict(),
        )
        assert np.array_equal(first.position.to_array(), second.position.to_array())
        assert first.suggest() == second.suggest()


@pytest.mark.parametrize("players", [2, 4])
def test_nothing_leaks_through_an_adapter(players):
    pytest.importorskip("pyspiel")
    pytest.importorskip("pettingzoo")
    from stayalive_solver.adapters import openspiel, pettingzoo

    def observations(game):
        state = openspiel.load_game(position=game.start, hidden=True).new_initial_state()
        env = pettingzoo.raw_env(position=game.start, hidden=True, render_mode="ansi")
        env.reset()
        for move in game.moves:
            while env.terminations[env.agent_selection]:
                env.step(None)
            state.apply_action(action := game.start.board.action(move))
            env.step(action)
            yield state.observation_tensor(0), state.observation_string(0), state.information_state_string(1)
            yield env.observe("player_1")["observation"].tolist(), env.render()
        yield openspiel.EngineBot(nodes=2000, seed=1).step(state)

    first, second = (list(observations(game)) for game in twins(players, seed=1))
    assert first == second and 0.5 in first[0][0]


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("hidden", [True, False])
def test_both_adapters_pass_their_hosts_tests_on_random_sets(players, hidden):
    pyspiel = pytest.importorskip("pyspiel")
    conformance = pytest.importorskip("pettingzoo.test")
    from stayalive_solver.adapters import openspiel, pettingzoo

    options = {"board": "random", "players": players, "marbles": 2, "hidden": hidden, "ply_cap": 24}
    game = openspiel.load_game(**options)
    assert (game.get_type().information == pyspiel.GameType.Information.IMPERFECT_INFORMATION) == hidden
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # It warns of every observation that is a dictionary.
        conformance.api_test(pettingzoo.env(**options), num_cycles=60)
    conformance.seed_test(lambda: pettingzoo.env(**options), num_cycles=20)


def test_a_match_shows_a_function_only_a_blind_game_and_its_record_can_be_reviewed(tmp_path):
    def first_move(game):
        assert isinstance(game, BlindGame) and (game.moves or len(game.looks) == 1)
        return game.legal_actions()[0]

    result = match(
        [first_move, "auto"], board="mini", hidden=True, games=2, nodes=500, ply_cap=9, records=tmp_path
    )
    game = Game.load(tmp_path / "game-0001.txt")
    assert game == result.games[0] and str(game.start.board) == "mini"
    assert all(move.really.proved for move in review(game, seconds=0.2).moves)
    assert (
        Sitting(game, ["human"] * 2).position
        == Sitting(Game(game.start, game.moves), ["human"] * 2, hidden=True).position
    )


def test_bad_input_is_named_and_loses_no_finished_game(tmp_path):
    with pytest.raises(BoardError, match="3×3 set, but the board is 5×5"):
        BlindGame.of(Position.new(seed=1), Looks(3, 3))
    starts = set()

    def tiring(game):
        starts.add(game.start.notches)
        return game.legal_moves()[0] if len(starts) < 2 else "r1+"

    with pytest.raises(IllegalMoveError, match=r"the engine 'tiring', at '[.o12/]+ "):
        match([tiring, "random"], board="random", hidden=True, games=6, workers=1, records=tmp_path)
    assert len(list(tmp_path.iterdir())) >= 2


def test_the_commands_keep_the_board_secret_until_the_game_is_over():
    done = run("play", "--board", "random", "--hidden", "--seed", 1, "--seconds", 0.05, stdin="hint\n")
    assert "board hidden" in done.stdout and "xoo" not in done.stdout and "board unknown" in done.stdout
    assert "holes hidden" in run("match", "random", "random", "random", "--hidden", "--games", 3).stdout


def test_the_rules_of_thumb_beat_a_random_player():
    player = runpy.run_path(ROOT / "examples" / "rules_of_thumb.py")["RulesOfThumb"]()
    assert match([player, "random"], board="random", hidden=True, games=40, workers=1).scores[0].share > 0.85
