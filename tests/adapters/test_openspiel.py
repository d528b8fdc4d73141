import pickle
import random

import numpy as np
import pytest

from stayalive_solver import Board, Position, solve
from tests.helpers import SMALL

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python.algorithms import mcts, minimax  # noqa: E402

from stayalive_solver.adapters.openspiel import EngineBot, load_game  # noqa: E402

SOLID = Board(("xxxx",) * 2, ("xxxx",) * 2)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"players": 4, "rules": "round-lock"},
        {"board": "mini", "players": 3, "notches": "132/211", "ply_cap": 15},
        {"board": Board.random(rows=2, columns=4, seed=1), "marbles": 1, "seed": 3},
        {"rules": "snake+first-slide-2", "marbles": (3, 4)},
        {"players": 3, "rules": "snake", "marbles": (1, 3, 2), "placed": True},
    ],
    ids=range(6),
)
def test_it_passes_the_random_simulation_test(options):
    game = load_game(**options)
    pyspiel.random_sim_test(game, num_sims=4, serialize=True, verbose=False)
    assert pyspiel.load_game(str(game)).options == game.options == pickle.loads(pickle.dumps(game)).options


def test_chance_gives_every_fitting_start_equally():
    def starts(state, chance):
        if not state.is_chance_node():
            return [chance]
        return [
            found
            for action, share in state.chance_outcomes()
            for found in starts(state.child(action), chance * share)
        ]

    assert starts(load_game(board="mini").new_initial_state(), 1.0) == pytest.approx([1 / 728] * 728)


def test_a_seed_leaves_no_chance_and_actions_are_the_boards():
    state, start = load_game(seed=4).new_initial_state(), Position.new(seed=4)
    assert state.legal_actions() == [start.board.action(move) for move in start.legal_moves()]
    assert state.observation_tensor(0) == start.to_array().ravel().tolist()


def test_returns_at_the_cap():
    state = load_game(board=SOLID, players=3, marbles=1, seed=0, ply_cap=5).new_initial_state()
    while not state.is_terminal():
        state.apply_action(state.legal_actions()[0])
    assert (len(state.history()), state.returns()) == (5, [0, 0, 0])


def test_its_minimax_agrees_with_the_tables():
    game, position = load_game(board="mini", seed=0), Position.parse(SMALL)
    for move in solve(position).line[:4]:
        position = position.play(move)
    state = game.new_initial_state()
    state.position = position
    value, action = minimax.alpha_beta_search(game, state, value_function=lambda _: 0, maximum_depth=3)
    assert value == 1 and solve(position.play(position.board.move(action))).winner == 1


def test_both_of_its_mcts_run_and_lose_to_our_bot():
    game, generator = load_game(board="mini"), np.random.RandomState(0)
    theirs = mcts.MCTSBot(
        game, 2, 20, mcts.RandomRolloutEvaluator(random_state=generator), random_state=generator
    )
    ours, state = EngineBot(nodes=100_000, seed=0), game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(
            state.chance_outcomes()[0][0]
            if state.is_chance_node()
            else (ours, theirs)[state.current_player()].step(state)
        )
    assert state.returns() == [1, -1]

    game = load_game(board="mini", seed=1)
    native = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, 20, 100, True, 0, False)
    assert (
        native.mcts_search(game.new_initial_state()).best_child().action
        in game.new_initial_state().legal_actions()
    )
    assert pyspiel.evaluate_bots(game.new_initial_state(), [ours, native], 0) == [1, -1]


def test_an_impossible_chance_action_is_refused():
    state = load_game(board="mini", players=4).new_initial_state()
    state.apply_action(1)
    assert 0 not in dict(state.chance_outcomes())
    with pytest.raises(ValueError, match="impossible"):
        state.apply_action(0)


def test_the_default_observer_and_a_capped_state():
    game = load_game(board="mini", seed=1, ply_cap=1)
    assert game.make_observer({}) is not None
    capped, live = game.new_initial_state(), load_game(board="mini", seed=1).new_initial_state()
    for state in (capped, live):
        state.apply_action(state.legal_actions()[0])
    assert capped.position == live.position and str(capped) == f"{live.position} # ended at the ply cap"


@pytest.mark.parametrize(
    "options",
    [
        {"placed": True},
        {"placed": True, "seed": 1},
        {"placed": True, "notches": "132/211"},
        {"position": ".11/..2/2.. 132/211 2 c1,- 0,0"},
    ],
)
def test_it_starts_placed_or_from_a_position_and_shows_a_players_own_view(options):
    from stayalive_solver import Batch

    game = pyspiel.load_game(str(load_game(board="mini", own_view=True, **options)))
    pyspiel.random_sim_test(game, num_sims=5, serialize=True, verbose=False)
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.chance_outcomes()[0][0])
    assert len(state.position.marbles) == 4 and not state.position.is_placing
    assert state.observation_tensor() == Batch.of([state.position]).observe().ravel().tolist()
    assert state.observation_tensor() == pyspiel.State.observation_tensor(state)
    assert state.legal_actions() == pyspiel.State.legal_actions(state)


@pytest.mark.parametrize("options", [{}, {"placed": True}, {"seed": 1, "ply_cap": 7}])
def test_a_states_string_tells_it_apart_and_reads_back(options):
    game = load_game(board="mini", **options)
    state = game.new_initial_state()
    while True:
        twin = game.new_initial_state(str(state))
        assert (str(twin), twin.current_player(), twin.legal_actions()) == (
            str(state),
            state.current_player(),
            state.legal_actions(),
        )
        if state.is_terminal():
            break
        state.apply_action(state.legal_actions()[0])
    short, long = (load_game(board="mini", seed=1, ply_cap=cap).new_initial_state() for cap in (5, 9))
    assert str(short) != str(long)


def test_the_bot_is_picklable_and_names_a_wrapped_game():
    bot, game = EngineBot("random", seed=1), load_game(board="mini", seed=1)
    assert pickle.loads(pickle.dumps(bot)).step(game.new_initial_state()) == bot.step(
        game.new_initial_state()
    )
    with pytest.raises(ValueError, match="a game that wraps it"):
        bot.step(pyspiel.load_game("misere(game=stay_alive(board=mini,seed=1))").new_initial_state())


def test_states_from_different_texts_have_different_information_states():
    game = load_game(board="mini")
    states = [game.new_initial_state(str(Position.new("mini", seed=seed))) for seed in range(3)]
    assert len({state.information_state_string(0) for state in states}) == 3


@pytest.mark.parametrize("recall", [False, True])
def test_an_observer_without_public_information_sees_nothing(recall):
    game = load_game(board="mini", seed=1)
    observer = game.make_py_observer(pyspiel.IIGObservationType(public_info=False, perfect_recall=recall))
    assert (
        observer.string_from(game.new_initial_state().child(game.new_initial_state().legal_actions()[0]), 0)
        == ""
    )
    assert observer.tensor is None


def played_at_random(state, plies, seed=1):
    generator = random.Random(seed)
    for _ in range(plies):
        state.apply_action(generator.choice(state.legal_actions()))
    return state


def test_a_hidden_game_is_imperfect_only_if_chance_deals_its_set():
    kinds = pyspiel.GameType.Information
    assert load_game(hidden=True).get_type().information == kinds.IMPERFECT_INFORMATION
    for fixed in ({"board": "travel"}, {"board": "random", "seed": 1}, {"notches": "13213/21331"}):
        assert load_game(hidden=True, **fixed).get_type().information == kinds.PERFECT_INFORMATION


def test_a_hidden_state_is_resampled_and_read_back_whole():
    game = load_game(hidden=True)
    state = played_at_random(game.new_initial_state(), 32)
    copy = game.new_initial_state(str(state))
    assert (copy.seen, str(copy)) == (state.seen, str(state))
    for each in (state, copy):
        others = [each.resample_from_infostate(0, random.Random(seed).random) for seed in range(8)]
        assert {other.information_state_string(0) for other in others} == {state.information_state_string(0)}
        assert len({other.position.board for other in others}) == 8


def test_information_set_mcts_plays_a_hidden_game():
    from open_spiel.python.algorithms import ismcts, mcts

    game, generator = load_game(hidden=True, marbles=1, ply_cap=6), np.random.RandomState(1)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, generator), 1.0, 8, random_state=generator)
    state = played_at_random(game.new_initial_state(), 20)
    while not state.is_terminal():
        state.apply_action(bot.step(state))
    assert len(state.seen.moves) > 2 and sum(state.returns()) == 0


def test_chance_always_has_room_for_the_marbles():
    game = load_game(board="random", players=4, marbles=6)
    for seed in range(5):
        assert len(played_at_random(game.new_initial_state(), 20, seed).legal_actions()) >= 24
