"""What a solve still says when a limit comes first."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stayalive_solver import Position, Solution, analyse, best_move, solve
from tests.helpers import SMALL, run

ONE_FORTRESS = Position.new("random-7x7", seed=12)


def test_a_player_who_can_take_a_fortress_cannot_lose():
    solution = solve(ONE_FORTRESS, seconds=1)
    assert (solution.outcome, solution.cannot_lose) == ("unknown", (1,))
    assert str(solution) == "player 1 wins or draws; the time limit of 1 s came first"
    assert solution.to_dict()["cannot_lose"] == [1]
    assert [each.move for each in solution.estimates[:1]] == [solution.best] and len(solution.estimates) == 3
    assert solution.refuted[0] < solution.refuted[1] == len(ONE_FORTRESS.legal_moves()) - 1


def test_the_commands_and_the_analysis_say_the_same_a_ply_later():
    position = ONE_FORTRESS.play(solve(ONE_FORTRESS, seconds=0.5).best)
    found = best_move(position, nodes=2000)
    assert found.cannot_lose == (1,)
    assert (found.moves[0].move, found.moves[0].chances) == (found.move, found.chances)
    assert len({each.chances for each in found.moves[:3]}) == 3
    assert analyse(position, seconds=0.3).describe().startswith("player 1 wins or draws; chances")
    assert "player 1 wins or draws" in run("best", position, "--nodes", 2000).stdout
    words = run("solve", position, "--seconds", 0.5).stdout
    assert "player 1 wins or draws" in words and "look best" in words and "raise --seconds" in words


@pytest.mark.parametrize(("text", "safe"), [(SMALL, (1,)), (f"{SMALL} moves r1+", (2,))])
def test_a_proved_outcome_fills_it_too(text, safe):
    assert solve(text).cannot_lose == best_move(text).cannot_lose == safe


@given(seed=st.integers(0, 10**6), plies=st.integers(0, 8), data=st.data())
def test_nobody_who_is_called_safe_loses(seed, plies, data):
    position = Position.new("random", seed=seed, marbles=2)
    for _ in range(plies):
        if not (later := position.play(data.draw(st.sampled_from(position.legal_moves())))).is_over:
            position = later
    for value in solve(position, all_moves=True).moves:
        safe = Solution(position, "unknown", best=value.move).cannot_lose
        assert set(safe) <= set(solve(position).cannot_lose)
