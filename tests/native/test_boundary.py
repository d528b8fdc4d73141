"""A kernel checks its arguments before it runs."""

import sys

import numpy as np
import pytest

from stayalive_solver import Batch, Position
from stayalive_solver.game.batch import states_of
from stayalive_solver.game.conversion import layout_of, state_of
from stayalive_solver.rules.batches import find_winners
from stayalive_solver.rules.rules import examine
from stayalive_solver.rules.state_set import StateSet, number_of
from tests.helpers import SMALL, python

STATES = np.zeros((4, 8), np.int64)


@pytest.mark.parametrize(
    "states",
    [
        STATES.astype(np.int32),
        STATES.astype(np.float64),
        STATES.astype(">i8"),
        STATES.ravel(),
        STATES[::2],
        np.asfortranarray(STATES),
        STATES.tolist(),
        None,
    ],
)
def test_an_array_of_another_kind_is_refused(states):
    winners = np.full(4, 7, np.int64)
    with pytest.raises(
        TypeError, match="find_winners: states must be a contiguous 2-dimensional array of int64"
    ):
        find_winners(states, winners)
    assert winners.tolist() == [7] * 4


def test_records_tuples_and_integers_are_checked():
    position = Position.parse(SMALL)
    layout, words = layout_of(position), state_of(position)[:]
    for arguments, cause in [
        ((layout,), "the arguments must be 2 values"),
        ((np.zeros(1, [("cells", np.int64)])[0], words), "layout must be a record"),
        ((layout, words[1:]), "words must be 8 values"),
        ((layout, list(words)), "words must be 8 values"),
        ((layout, (2**63, *words[1:])), "words.0 must be an integer"),
        ((layout, (*words[:7], 0.5)), "words.7 must be an integer"),
    ]:
        with pytest.raises(TypeError, match=cause):
            examine(*arguments)
    with pytest.raises(TypeError, match=r"known\.slots must be a contiguous 1-dimensional array of int32"):
        number_of(layout, StateSet(STATES, np.zeros(4, np.int64)), words)
    assert examine(layout, tuple(map(np.int64, words))) == examine(layout, words)


def test_a_call_keeps_no_reference():
    states, winners = states_of(Batch.new(size=3, seed=1)), np.empty(3, np.int64)
    find_winners(states, winners)
    before = [sys.getrefcount(each) for each in (states, winners, winners.dtype)]
    for _ in range(100):
        find_winners(states, winners)
    assert [sys.getrefcount(each) for each in (states, winners, winners.dtype)] == before


def test_arrays_do_not_depend_on_numpys_default_integer():
    """On Windows it had 32 bits before NumPy 2."""
    code = f"""
import numpy as np
def narrowed(make, plain_arguments):
    def narrow(*given, **named):
        made = make(*given, **named)
        is_default = len(given) <= plain_arguments and not named and made.dtype == np.int64
        return made.astype(np.int32) if is_default else made
    return narrow
np.full, np.array = narrowed(np.full, 2), narrowed(np.array, 1)
from stayalive_solver import *
placed = Position.new(seed=1, placed=True)
solve(placed), solve(placed, plies=False), solve_batch([placed] * 2), census("mini", sample=5)
best_move(Position.new(players=3, seed=1, placed=True), nodes=100)
print(solve("{SMALL}").plies)
"""
    assert python(code) == "7"
