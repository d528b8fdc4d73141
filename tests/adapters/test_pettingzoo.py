import copy
import pickle
from collections import Counter

import pytest

from stayalive_solver import Board, IllegalMoveError, Position

pytest.importorskip("pettingzoo")

from pettingzoo.test import api_test, seed_test

from stayalive_solver.adapters.pettingzoo import env, raw_env

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"players": 3, "rules": "round-lock"},
        {"players": 4, "board": "classic", "marbles": 2, "ply_cap": 20},
        {"players": 3, "rules": "snake+first-slide-3", "marbles": (1, 3, 2)},
    ],
)
def test_it_passes_pettingzoos_own_tests(options):
    api_test(env(**options), num_cycles=200)
    seed_test(lambda: env(**options), num_cycles=100)


@pytest.mark.parametrize("ply_cap", [8, 300])
@pytest.mark.parametrize("seed", range(12))
def test_the_fallen_pay_at_once_and_the_rest_share_it(seed, ply_cap):
    game, paid = env(players=4, marbles=1, ply_cap=ply_cap), Counter()
    game.reset(seed=seed)
    for agent in game.agent_iter():
        observation, reward, terminated, truncated, _ = game.last()
        paid[agent] += reward
        position = game.unwrapped.position
        assert terminated or all(int(other[-1]) in position.alive for other in game.agents) or truncated
        game.action_space(agent).seed(seed + len(str(position)) + sum(map(sum, position.notches)))
        game.step(
            None if terminated or truncated else game.action_space(agent).sample(observation["action_mask"])
        )
    sharing = [position.winner] if position.is_over else position.alive
    assert paid == pytest.approx(
        {f"player_{n}": 4 / len(sharing) - 1 if n in sharing else -1 for n in (1, 2, 3, 4)}
    )


def test_a_copy_keeps_the_board_and_an_illegal_action_is_refused():
    game = raw_env(board=Board.random(rows=4, columns=3, seed=1), render_mode="ansi")
    game.reset(seed=1)
    assert copy.deepcopy(game).render() == pickle.loads(pickle.dumps(game)).render() == game.render()
    with pytest.raises(IllegalMoveError, match="rule 3"):
        game.step(0)


def test_a_reset_starts_at_the_position_given():
    game, position = env(board="mini", players=3), Position.parse(".../..2/3.. 132/211 3 -,r1,r2")
    game.reset(options={"position": position})
    assert (game.unwrapped.position, game.agent_selection) == (position, "player_3")
    assert game.agents == ["player_2", "player_3"]
    with pytest.raises(ValueError, match="3 players"):
        game.reset(options={"position": ".11/..2/2.. 132/211 1"})


def test_it_starts_placed_or_from_a_position_and_shows_an_agents_own_view():
    from stayalive_solver import Batch
    from stayalive_solver.adapters.pettingzoo import env

    placed, given = env(placed=True, players=3, own_view=True), env(position=".11/..2/2.. 132/211 2")
    for game in (placed, given):
        game.reset(seed=1)
    assert len(placed.unwrapped.position.marbles) == 12 and given.agent_selection == "player_2"
    placed.step(placed.last()[0]["action_mask"].argmax())
    assert (placed.last()[0]["observation"] == Batch.of([placed.unwrapped.position]).observe()[0]).all()


@pytest.mark.parametrize(
    "position",
    [".../..2/3.. 132/211 3 -,r1,r2", ".1./.../3.. 132/211 1 -,-,-", ".1./..2/4.. 132/211 1 -,-,-,-"],
)
@pytest.mark.parametrize("ply_cap", [1, 300])
def test_returns_add_up_to_zero_when_a_player_is_out_from_the_start(position, ply_cap):
    from pettingzoo.utils import average_total_reward

    assert average_total_reward(env(position=position, ply_cap=ply_cap), max_episodes=20) == 0
