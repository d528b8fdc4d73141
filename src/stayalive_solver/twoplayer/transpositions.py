"""The transposition table of the proof searches, which all threads share without a lock.

It maps a whole key to a *fact* of 32 bits, and a new fact replaces the old one in its row. Each row is a
sequence lock: a reader that finds the count of writes odd, or changed under it, takes the row for a miss.
"""

from ..native.jit import Array, inline
from ..native.signals import prefetch, read_shared, replace_shared, write_shared
from ..rules.bits import mix

Key = tuple[int, int, int]
ROW_WORDS = 4
"""A key, and a word with the fact in its low 32 bits and a count of the row's writes above them."""
MISS = 0

_FACT = 0xFFFF_FFFF
_WRITING = _FACT + 1  # the count is odd while a thread is writing
_COUNT = 0x3FFF_FFFF * _WRITING


@inline
def _row_of(transpositions: Array, key: Key) -> int:
    return mix(mix(mix(0, key[0]), key[1]), key[2]) & (len(transpositions) - ROW_WORDS)


@inline
def prefetch_transposition(transpositions: Array, key: Key) -> None:
    prefetch(transpositions, _row_of(transpositions, key))


@inline
def probe_transposition(transpositions: Array, key: Key) -> int:
    at = _row_of(transpositions, key)
    mark = read_shared(transpositions, at + 3)
    differs = (
        read_shared(transpositions, at) ^ key[0]
        | read_shared(transpositions, at + 1) ^ key[1]
        | read_shared(transpositions, at + 2) ^ key[2]
    )
    return MISS if differs | mark & _WRITING | mark ^ read_shared(transpositions, at + 3) else mark & _FACT


@inline
def store_transposition(transpositions: Array, key: Key, fact: int) -> None:
    at = _row_of(transpositions, key)
    mark = read_shared(transpositions, at + 3) & ~_WRITING
    if replace_shared(transpositions, at + 3, mark, mark | _WRITING):
        write_shared(transpositions, at, key[0])
        write_shared(transpositions, at + 1, key[1])
        write_shared(transpositions, at + 2, key[2])
        write_shared(transpositions, at + 3, ((mark & ~_FACT) + 2 * _WRITING) & _COUNT | fact)
