"""Three and four players against the plain reference."""

from collections import Counter

import pytest
from hypothesis import given, settings

from stayalive_solver import Game, solve
from tests import reference
from tests.strategies import positions


@pytest.mark.parametrize(("players", "sizes"), [(3, [(2, 2), (1, 3), (2, 3)]), (4, [(1, 4), (2, 3), (4, 1)])])
def test_values_match_the_reference(players, sizes):
    seen = Counter()

    @settings(max_examples=60)
    @given(
        positions(sizes, players=(players,), marbles=(1,), plies=3).filter(
            lambda at: len(at.alive) == players
        )
    )
    def check(position):
        state = reference.state_of(position)
        if (winner := reference.forced_winner(state, 1500)) == "too big":
            return
        solution = solve(position)
        assert solution.winner == winner
        assert solution.outcome == {None: "open", position.turn: "win"}.get(winner, "loss")
        seen[bool(winner)] += 1
        if winner:
            assert (Game(position, solution.line).end.winner, len(solution.line)) == (winner, solution.plies)
        if winner and solution.plies <= 6:
            assert [reference.wins_within(state, winner, solution.plies - less) for less in (0, 1)] == [
                True,
                False,
            ]
        for value in solve(position, all_moves=True).moves[:3]:
            assert reference.forced_winner(reference.play(state, str(value.move)), 300) in (
                value.winner,
                "too big",
            )

    check()
    assert seen[True] >= 3 and seen[False] >= 10, seen


@settings(max_examples=25)
@given(positions([(1, 2), (2, 1)], players=(2,), marbles=(1,)))
def test_the_two_references_agree(position):
    state = reference.state_of(position)
    assert reference.forced_winner(state, 10**6) == reference.retrograde(state).get(state, (None,))[0]
