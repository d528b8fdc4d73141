"""A hash set of states, in which those that play alike are one. States are numbered from 1."""

from typing import NamedTuple

from ..native.jit import Int32s, Int64Rows, compiled_brief, inline
from .layout import Layout
from .rules import STATE_WORDS, State, Words, load_state
from .symmetry import bits_that_matter, hash_of, key_of

ABSENT = 0
BYTES_A_STATE = 8 * STATE_WORDS + 4 * 4


class StateSet(NamedTuple):
    states: Int64Rows  # the first of each kind to arrive
    slots: Int32s


@inline
def slot_of(layout: Layout, known: StateSet, state: State) -> int:
    """The slot that holds the state's number, or the empty one that would."""
    significant, last = bits_that_matter(layout, state), len(known.slots) - 1
    key = key_of(layout, state, significant)
    slot = hash_of(key) & last
    while known.slots[slot] != ABSENT:
        other = load_state(known.states, known.slots[slot])
        if other.occupied == state.occupied and key_of(layout, other, significant) == key:
            break
        slot = (slot + 1) & last
    return slot


@compiled_brief
def number_of(layout: Layout, known: StateSet, words: Words) -> int:
    return known.slots[slot_of(layout, known, State(*words))]
