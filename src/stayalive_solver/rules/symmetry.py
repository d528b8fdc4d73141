"""Which states and moves differ in name only.

A slider's outer notches are one when they look alike to every marble, and all three are when all do:
the slider is then *idle*. Marbles only ever leave, so what is merged stays merged. The middle notch
never merges with one neighbour alone, as that would change its distance to the other.
"""

from ..native.jit import inline
from .bits import count, lowest, mix, without_lowest
from .layout import LOW_BITS, Layout
from .rules import NO_LAST_MOVE, State, hand_of, last_of, legal_moves

Key = tuple[int, int, int, int]
KEY_WORDS = 4
_PASSED = NO_LAST_MOVE + 2
_PLACING = -(1 << 31)


@inline
def bits_seen(layout: Layout, marbles: int) -> int:
    """The mask that takes a setting to the first of those that look the same to these marbles."""
    seen = 0
    while marbles:
        seen |= layout.sees[lowest(marbles)]
        marbles = without_lowest(marbles)
    return seen


@inline
def next_setting(seen: int, setting: int) -> int:
    """Count up through the merged settings, returning to 0 after the last."""
    # Ones in the unseen bits carry the increment across them. A notch 2 is made a 3, so that it carries too.
    full = setting | ~seen | (setting >> 1) & LOW_BITS
    carry = (full + 1) & ~full
    return (setting & -carry | carry) & seen


@inline
def bits_that_matter(layout: Layout, state: State) -> int:
    """A marble in hand may go anywhere, so until all are placed every notch matters."""
    return layout.slides if state.hand else bits_seen(layout, state.occupied)


@inline
def idle_sliders(layout: Layout, seen: int) -> int:
    """The low bit of each idle slider."""
    return layout.slides & LOW_BITS & ~seen


@inline
def can_always_pass(layout: Layout, seen: int) -> bool:
    """Whether idle sliders outnumber the possible locks, so that it never matters which one moved."""
    return count(idle_sliders(layout, seen)) > layout.players


@inline
def distinct_slides(layout: Layout, slides: int, seen: int) -> int:
    """One of each kind."""
    slides &= ~((slides & LOW_BITS) << 1 & ~seen)
    if can_always_pass(layout, seen):
        slides ^= without_lowest(slides & 3 * idle_sliders(layout, seen))
    return slides


@inline
def distinct_moves(layout: Layout, state: State, seen: int) -> int:
    """One legal move of each kind."""
    moves = legal_moves(layout, state)
    return moves if state.hand else distinct_slides(layout, moves, seen)


@inline
def key_of(layout: Layout, state: State, seen: int) -> Key:
    """Equal for two states of one layout only if they play alike. `seen` is `bits_that_matter`."""
    if state.hand:
        history = _PLACING | state.turn << 24  # Nobody has a last move yet, so the hands take their place.
        for seat in range(layout.players):
            history |= (hand_of(state, seat) & 63) << 6 * seat
        return state.occupied, state.owner_low, state.owner_high, history << 32 | state.setting
    passes = idle_sliders(layout, seen) if can_always_pass(layout, seen) else 0
    history = state.turn
    for seat in range(layout.players):
        last = last_of(state, seat)
        history = history << 6 | (_PASSED if (passes >> (last & ~1)) & 1 else last)
    return state.occupied, state.owner_low, state.owner_high, history << 32 | state.setting & seen


@inline
def hash_of(key: Key) -> int:
    return mix(mix(mix(mix(0, key[0]), key[1]), key[2]), key[3])
