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
def significant_bits(layout: Layout, marbles: int) -> int:
    """The mask that takes a setting to the first of those that look the same to these marbles."""
    significant = 0
    while marbles:
        significant |= layout.significant[lowest(marbles)]
        marbles = without_lowest(marbles)
    return significant


@inline
def next_setting(significant: int, setting: int) -> int:
    """Count up through the merged settings, returning to 0 after the last."""
    # Ones in the unseen bits carry the increment across them. A notch 2 is made a 3, so that it carries too.
    full = setting | ~significant | (setting >> 1) & LOW_BITS
    carry = (full + 1) & ~full
    return (setting & -carry | carry) & significant


@inline
def bits_that_matter(layout: Layout, state: State) -> int:
    """A marble in hand may go anywhere, so until all are placed every notch matters."""
    return layout.slides if state.hand else significant_bits(layout, state.occupied)


@inline
def idle_sliders(layout: Layout, significant: int) -> int:
    """The low bit of each idle slider."""
    return layout.slides & LOW_BITS & ~significant


@inline
def can_always_pass(layout: Layout, significant: int) -> bool:
    """Whether idle sliders outnumber the possible locks, so that it never matters which one moved."""
    return count(idle_sliders(layout, significant)) > layout.players


@inline
def distinct_slides(layout: Layout, slides: int, significant: int) -> int:
    """One of each kind."""
    slides &= ~((slides & LOW_BITS) << 1 & ~significant)
    if can_always_pass(layout, significant):
        slides ^= without_lowest(slides & 3 * idle_sliders(layout, significant))
    return slides


@inline
def distinct_moves(layout: Layout, state: State, significant: int) -> int:
    """One legal move of each kind."""
    moves = legal_moves(layout, state)
    return moves if state.hand else distinct_slides(layout, moves, significant)


@inline
def key_of(layout: Layout, state: State, significant: int) -> Key:
    """Equal for two states of one layout only if they play alike. `significant` is `bits_that_matter`."""
    if state.hand:
        history = _PLACING | state.turn << 24  # Nobody has a last move yet, so the hands take their place.
        for seat in range(layout.players):
            history |= (hand_of(state, seat) & 63) << 6 * seat
        return state.occupied, state.owner_low, state.owner_high, history << 32 | state.setting
    passes = idle_sliders(layout, significant) if can_always_pass(layout, significant) else 0
    history = state.turn
    for seat in range(layout.players):
        last = last_of(state, seat)
        history = history << 6 | (_PASSED if (passes >> (last & ~1)) & 1 else last)
    return state.occupied, state.owner_low, state.owner_high, history << 32 | state.setting & significant


@inline
def hash_of(key: Key) -> int:
    return mix(mix(mix(mix(0, key[0]), key[1]), key[2]), key[3])
