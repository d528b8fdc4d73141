"""The values of a node, for every lock history at once. Rules 6 and 7 are restated here, in lane form.

A *node* is a set of marbles, a setting and a mover. It has a *lane* for each last move of the opponent:
16 sliders, each moved once or twice running. The mover's own last move changes a lane's value only if
it was the best slider, so four bytes cover every history:

    REPEAT  the value if the mover moved WHICH last turn
    BEST    the value otherwise
    WHICH   the slider that gets BEST
    SECOND  the value if the mover moved WHICH on both of the last two turns, and so may not again

A slider's two lanes make one word, its *entry*, which is all that a parent reads to value a slide.

Values are bytes, as the player who just moved sees them, that move included: DRAW + n is a win, the
larger the sooner, and DRAW - n is the matching loss.
"""

from ..native import lanes
from ..native.jit import Array, inline
from ..native.lanes import Lanes, arrangement, every_byte, if_above, if_equal
from ..rules.layout import SLIDERS

DRAW = 128
WIN_NOW = 255
LOSS_NOW = 2 * DRAW - WIN_NOW
NO_VALUE = 0
"""Below every value: what a move that does not exist is worth."""

DRAWN_LINE = 10
"""How many plies of a drawn game a line shows."""

NODE_WORDS = SLIDERS
_REPEAT, _BEST, _WHICH, _SECOND = range(4)
_NO_SLIDER = 0xFF
_MARGIN = 4  # for the plies that are played out above the tables

# While a node is worked out, each lane is a pair of bytes. The high one is a slide's value, and the low
# one its value as a repeat. So byte `at` belongs to slider `at // 4`, moved twice if `at & 2`.
_lane_sliders = lanes.constant(lambda at: at // 4)


def _entry_byte(at: int, field: int) -> int:
    """Where a field lies in an entry that fills every word: a repeat reads the entry's second lane."""
    return at // 8 * 8 + (0 if at & 1 else 4) + field


_usual = arrangement(lambda at: _entry_byte(at, _BEST))
_exceptional = arrangement(lambda at: _entry_byte(at, _SECOND if at & 2 else _REPEAT))
_exception_slider = arrangement(lambda at: _entry_byte(at, _WHICH))
_high_bytes = arrangement(lambda at: at | 1)
_low_and_high = arrangement(lambda at: at + lanes.WIDTH * (at & 1))
_row_entries = arrangement(lambda at: at // 4 * 2 + at % 2 + lanes.WIDTH * (at // 2 % 2))
_column_entries = arrangement(
    lambda at: at // 4 * 2 + at % 2 + lanes.WIDTH * (at // 2 % 2) + lanes.WIDTH // 2
)


def uniform_entry(value: int) -> int:
    """The entry that gives one value whatever the history."""
    return int.from_bytes(bytes([value, value, _NO_SLIDER, value] * 2), "little", signed=True)


DRAWN_ENTRY = uniform_entry(DRAW)


@inline
def one_ply_earlier(value: int) -> int:
    """A move's value, from that of the best reply. Next to DRAW lie all results too far off to count."""
    return 2 * DRAW - value + (value > DRAW + 1) - (value < DRAW - 1)


@inline
def read_entry(entry: int, moved_twice: int, own_last: int) -> int:
    """One value. `moved_twice` is of the slide just made, and `own_last` is the next mover's history."""
    lane = entry >> 32 * moved_twice
    field = _BEST
    if (lane >> 8 * _WHICH) & 0xFF == own_last >> 1:
        field = _SECOND if own_last & 1 else _REPEAT
    return (lane >> 8 * field) & 0xFF


@inline
def slide_values(entry: int) -> Lanes:
    """A slide's value in every lane of the parent, from the child's entry."""
    child = lanes.every_word(entry)
    is_exception = _exception_slider(child, child)
    return if_equal(is_exception, _lane_sliders(), _exceptional(child, child), _usual(child, child))


@inline
def consider(
    best: Lanes, second: Lanes, which: Lanes, values: Lanes, slider: int
) -> tuple[Lanes, Lanes, Lanes]:
    """Take one slider's values into the best two, except in the lanes where it is locked."""
    name = every_byte(slider)
    values = if_equal(name, _lane_sliders(), every_byte(NO_VALUE), values)
    which = lanes.if_pair_above(values, best, name, which)
    return (
        lanes.max_pairs(best, values),
        lanes.max_pairs(second, lanes.min_pairs(best, values)),
        which,
    )


@inline
def _for_previous_mover(values: Lanes) -> Lanes:
    """Swap wins and losses, and put them one ply further off."""
    draw = every_byte(DRAW)
    turned = if_above(values, draw, every_byte(1), if_equal(values, draw, every_byte(0), every_byte(-1)))
    return lanes.minus(turned, values)


@inline
def write_node(words: Array, at: int, best: Lanes, second: Lanes, which: Lanes) -> int:
    """Store a node's entries. Returns a bit for each slider whose entry changed."""
    second = _high_bytes(second, second)
    # Without this, a change of mind between equal sliders would wake the neighbours.
    which = if_equal(_high_bytes(best, best), second, every_byte(_NO_SLIDER), which)
    front = _for_previous_mover(lanes.maximum(best, second))
    back = _low_and_high(which, _for_previous_mover(second))
    rows, columns = _row_entries(front, back), _column_entries(front, back)
    changed = lanes.words_that_differ(rows, lanes.load(words, at))
    changed |= lanes.words_that_differ(columns, lanes.load(words, at + lanes.WORDS)) << lanes.WORDS
    lanes.store(words, at, rows)
    lanes.store(words, at + lanes.WORDS, columns)
    return changed


@inline
def is_at_horizon(words: Array, at: int) -> bool:
    """Whether a node holds a win or loss so far off that a few plies more would read as a draw.

    Distances grow a ply at a time, so none can get past this one unseen.
    """
    found = nothing = every_byte(0)
    for half in (0, lanes.WORDS):
        values = lanes.load(words, at + half)
        found = if_equal(values, every_byte(DRAW + _MARGIN), values, found)
        found = if_equal(values, every_byte(DRAW - _MARGIN), values, found)
    return lanes.words_that_differ(found, nothing) != 0
