"""The rules as Python asks them, and the arrays that hold states."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..native.jit import Array
from .layout import CELLS, SIDE, Layout
from .planes import PLANES_A_PLAYER, SHARED_PLANES, write_planes, write_planes_of_each
from .rules import (
    NO_LAST_MOVE,
    STATE_WORDS,
    State,
    examine,
    in_hand,
    last_of,
    marbles_of,
    try_move,
    write_children,
)
from .state_set import StateSet

_BITS_OF = [[bit for bit in range(8) if octet >> bit & 1] for octet in range(256)]


def signed(word: int) -> int:
    """A Python integer's low 64 bits, as compiled code holds them."""
    return ((word + (1 << 63)) & ((1 << 64) - 1)) - (1 << 63)


def set_bits(word: int) -> list[int]:
    """The numbers of a word's set bits, lowest first."""
    octets = (word & (1 << 64) - 1).to_bytes(8, "little")
    return [8 * place + bit for place, octet in enumerate(octets) if octet for bit in _BITS_OF[octet]]


class Facts(NamedTuple):
    """What the rules say of a state."""

    legal: int
    locked: int
    open_cells: int
    winner: int
    alive: int


def children_of(layout: Layout, state: State) -> dict[int, State]:
    """The state after each legal move."""
    rows = np.empty((CELLS, STATE_WORDS), np.int64)
    moves = set_bits(write_children(layout, state[:], rows))
    return dict(zip(moves, map(State._make, rows[: len(moves)].tolist()), strict=True))


def facts_of(layout: Layout, state: State) -> Facts:
    return Facts(*examine(layout, state[:]))


def moves_in(layout: Layout, state: State) -> list[int]:
    return set_bits(facts_of(layout, state).legal)


def marble_count(state: State) -> int:
    """On the grid and in hand."""
    return (state.occupied & (1 << 64) - 1).bit_count() + in_hand(state)


def opponent(state: State) -> int:
    """Of two seats that are in, the one not to move."""
    return (state.alive ^ 1 << state.turn).bit_length() - 1


def after(layout: Layout, state: State, move: int) -> State:
    """`play`, for Python."""
    return State(*try_move(layout, state[:], move, state.hand != 0)[1])


def sides(state: State) -> tuple[int, int]:
    """The marbles of the two players who are in, the lower seat's first."""
    first = marbles_of(state, set_bits(state.alive)[0])
    return first, state.occupied ^ first


def has_lingering_lock(layout: Layout, state: State) -> bool:
    """A duel holds only the last moves of the two who are in."""
    seats = range(layout["players"])
    return any(last_of(state, seat) != NO_LAST_MOVE for seat in seats if not state.alive >> seat & 1)


def make_state_set(capacity: int, allocate: Callable[..., Array]) -> StateSet:
    slots = allocate(2 << (capacity - 1).bit_length(), "int32", zeroed=True)
    return StateSet(allocate((capacity, STATE_WORDS), "int64"), slots)


def planes_shape(height: int, width: int, players: int) -> tuple[int, int, int]:
    return SHARED_PLANES + PLANES_A_PLAYER * players, height, width


def planes_of(layout: Layout, state: State, shape: tuple[int, int, int], first: int) -> NDArray[np.float32]:
    """With the planes of the seat `first` before the others'."""
    planes = np.empty(shape[0] * shape[1] * shape[2] + SIDE, np.float32)
    write_planes(layout, state[:], first, planes)
    return planes[:-SIDE].reshape(shape)


def planes_of_each(
    layout: Layout, states: Array, known: Array, shape: tuple[int, int, int]
) -> NDArray[np.float32]:
    """With each mover's planes first."""
    planes = np.empty(len(states) * shape[0] * shape[1] * shape[2] + SIDE, np.float32)
    write_planes_of_each(layout, states, known, planes)
    return planes[:-SIDE].reshape(len(states), *shape)
