"""What knock-out searches have found. Threads share it: a row's version is odd while it is written."""

from ..kernel.bits import count
from ..kernel.jit import Array, inline
from ..kernel.layout import Layout
from ..kernel.rules import State, previous_last_move, without_last_move
from ..kernel.signals import read_shared, replace_shared, write_shared
from ..kernel.symmetry import KEY_WORDS, Key, bits_that_matter, hash_of, key_of

ROW_WORDS = 8
NOTHING, ANY_HISTORY = 0, -1
_VERSION, _MARK, _HISTORY = range(KEY_WORDS, KEY_WORDS + 3)
_REPEATS = 0x0101_0101


@inline
def memo_key(layout: Layout, state: State, target: int) -> Key:
    """While three are in, the last moves count only as far as they lock a slider, so more states meet."""
    if count(state.alive) > 2:
        last = (
            without_last_move(state, state.turn).last
            if layout.round_lock
            else previous_last_move(layout, state)
        )
        state = State(*state[:4], last & ~_REPEATS, *state[5:])
    key = key_of(layout, state, bits_that_matter(layout, state))
    return key[0], key[1], key[2], key[3] ^ target << 58


@inline
def recall(memo: Array, key: Key) -> tuple[int, int]:
    """A key's mark or NOTHING, and the last moves that it is true of or ANY_HISTORY."""
    row = memo[hash_of(key) & (len(memo) - 1)]
    version, matches = read_shared(row, _VERSION), True
    for word in range(KEY_WORDS):
        matches &= read_shared(row, word) == key[word]
    mark, history = read_shared(row, _MARK), read_shared(row, _HISTORY)
    return mark if matches and not version & 1 and read_shared(row, _VERSION) == version else NOTHING, history


@inline
def remember(memo: Array, key: Key, mark: int, history: int) -> None:
    row = memo[hash_of(key) & (len(memo) - 1)]
    version = read_shared(row, _VERSION) & ~1
    if replace_shared(row, _VERSION, version, version + 1):
        for word in range(KEY_WORDS):
            write_shared(row, word, key[word])
        write_shared(row, _MARK, mark)
        write_shared(row, _HISTORY, history)
        write_shared(row, _VERSION, version + 2)
