"""The alpha-beta search's table. Entries hold the whole key, so a hash collision only costs time."""

from typing import NamedTuple

from ..kernel.jit import Array, inline
from ..kernel.rules import NO_MOVE
from ..kernel.symmetry import KEY_WORDS, Key, hash_of

ENTRY_WORDS = KEY_WORDS + 1
WIN = 30_000
"""The score of a win now. One in n plies scores n less."""
DECISIVE = WIN - 1_000
"""Scores beyond this are wins that were played out. No estimate reaches it."""
AT_LEAST, AT_MOST, EXACTLY = 1, 2, 3


class Entry(NamedTuple):
    bound: int  # 0 if nothing is known
    score: int
    depth: int
    move: int


@inline
def _shifted(score: int, plies: int) -> int:
    """Distances are stored from the node, and used from the root."""
    return score + plies if score > DECISIVE else score - plies if score < -DECISIVE else score


@inline
def _holds(row: Array, key: Key) -> bool:
    return (row[0], row[1], row[2], row[3]) == key


@inline
def _place_of(table: Array, key: Key) -> int:
    """Of the key's two rows, the one that holds it, or else the one that cost less to search."""
    first = hash_of(key) & (len(table) - 1)
    second = (first ^ 1) & (len(table) - 1)
    if _holds(table[first], key):
        return first
    is_shallower = table[second, KEY_WORDS] & 0xFF00 < table[first, KEY_WORDS] & 0xFF00
    return second if is_shallower or _holds(table[second], key) else first


@inline
def recall(table: Array, key: Key, ply: int) -> Entry:
    row = table[_place_of(table, key)]
    if not _holds(row, key):
        return Entry(0, 0, 0, NO_MOVE)
    data = row[KEY_WORDS]
    return Entry(data & 3, _shifted(data >> 24, -ply), (data >> 8) & 0xFF, (data >> 16) & 0xFF)


@inline
def remember(table: Array, key: Key, ply: int, entry: Entry) -> None:
    row = table[_place_of(table, key)]
    row[0], row[1], row[2], row[3] = key
    row[KEY_WORDS] = _shifted(entry.score, ply) << 24 | entry.move << 16 | entry.depth << 8 | entry.bound
