"""Positions that the notation allows, but that play may never reach."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stayalive_solver import Position, StayAliveError, analyse, best_move, solve, solve_shared, verify
from tests import reference
from tests.helpers import SMALL
from tests.strategies import TINY, composed

FIRST_SEAT_OUT = ".../.../... 221/312 2 -,-,- 0,1,1"


@settings(max_examples=30)
@given(st.booleans().flatmap(lambda placing: composed(TINY, most_in=2, most_marbles=3, placing=placing)))
def test_with_two_in_every_method_matches_the_textbook(position):
    state = reference.state_of(position)
    values = reference.retrograde(state)
    winner = values.get(state, (None,))[0]
    after = {
        move: values.get(reference.play(state, str(move)), (None,))[0] for move in position.legal_moves()
    }
    assert {value.move: value.winner for value in solve(position, all_moves=True).moves} == after
    for solution in (solve(position), solve(position, plies=False), analyse(position).solution):
        assert solution.winner == winner == after[solution.best]
    for engine in ("auto", "alphabeta", "mcts"):
        found = best_move(position, engine=engine, nodes=3000, seed=1)
        if found.proved:
            assert found.outcome == {position.turn: "win", None: "draw"}.get(winner, "loss")
            assert after[found.move] == winner


def test_a_vacant_seat_changes_only_the_players_numbers():
    two = solve(".../.../... 221/312 1 -,- 1,1", all_moves=True)
    three = solve(FIRST_SEAT_OUT, all_moves=True)
    assert (two.winner, three.winner) == (1, 2)
    assert {v.move: v.outcome for v in three.moves} == {v.move: v.outcome for v in two.moves}


def test_the_only_player_in_wins_by_placing():
    position = Position.parse(".../.../... 221/312 3 -,-,- 0,0,1")
    solution = solve(position)
    assert solution.winner == position.play(solution.best).winner == 3


def test_a_vacant_seat_is_neither_stored_nor_shared_out(store):
    solve(SMALL, store=store)
    solve(FIRST_SEAT_OUT, store=store)
    checked = verify(store)
    assert (checked.status, len(checked.roots)) == ("checked", 1)
    with pytest.raises(StayAliveError, match="two-player"):
        solve_shared(FIRST_SEAT_OUT)
