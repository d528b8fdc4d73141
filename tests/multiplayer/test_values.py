"""Three and four players against the plain reference."""

from collections import Counter

import pytest
from hypothesis import given, settings

from stayalive_solver import Game, solve
from tests import reference
from tests.strategies import positions


@pytest.mark.parametrize(("players", "sizes"), [(3, [(2, 2), (2, 3)]), (4, [(1, 4), (2, 3), (4, 1)])])
def test_values_match_the_reference(players, sizes):
    """The reference is slow, so it checks the first few of each kind that it can settle."""
    seen = Counter()

    @settings(max_examples=400)
    @given(
        positions(sizes, players=(players,), marbles=(1,), plies=3).filter(
            lambda at: len(at.alive) == players
        )
    )
    def check(position):
        state, solution = reference.state_of(position), solve(position)
        winner = solution.winner
        assert solution.outcome == {None: "open", position.turn: "win"}.get(winner, "loss")
        if winner:
            assert (Game(position, solution.line).end.winner, len(solution.line)) == (winner, solution.plies)
            if solution.plies <= 6 and seen["won"] < 12:
                assert [reference.wins_within(state, winner, solution.plies - less) for less in (0, 1)] == [
                    True,
                    False,
                ]
                seen["won"] += 1
        elif seen["open"] < 12:
            found = reference.forced_winner(state, 60)
            assert found in (None, "too big")
            seen["open"] += found is None

    check()
    assert seen["won"] >= 3 and seen["open"] >= 10, seen


@settings(max_examples=25)
@given(positions([(1, 2), (2, 1)], players=(2,), marbles=(1,)))
def test_the_two_references_agree(position):
    state = reference.state_of(position)
    assert reference.forced_winner(state, 10**6) == reference.retrograde(state).get(state, (None,))[0]
