"""Outcome tables: where one side, the *attacker*, is known to win. They give no distances, and cost far less
for it.

They lie in the same arena as the exact tables, and have the same index. A standing setting has one word of
four masks, each with a bit for every slider:

    FRESH        attacker to move: a slide of this slider wins, unless the attacker moved it last turn too
    REPEATED     it wins even then
    AFTER_ONCE   defender to move: the defender is lost if the attacker has just moved this slider
    AFTER_TWICE  likewise, if it has moved it twice running

The defender is excused from rule 7, so a set bit is a proof and a clear one says nothing. But marbles
could then shelter for ever over two solid slots. So rule 7 holds for such a slider if all of the defender's
marbles are on its line, and it is *watched*. The table then has a *plane* of words for each history: none,
and each watched slider moved once and twice.

A *holding* table has the same form, but in it the attacker gets its way in endless play too. So a set bit
there shows that the attacker does not lose.
"""

from ..native.jit import Array, Record, inline
from ..native.lanes import weigh_notches
from ..rules.bits import as_word, lowest
from ..rules.layout import SIDE, SLIDERS, Layout
from .format import FIRST_WORDS, Tables, rank_of, search_buckets

FRESH, REPEATED, AFTER_ONCE, AFTER_TWICE = range(4)
MASKS = 4
MOST_PLANES = 5

ENDING_ENTRIES = 0, -1, -1 << 2 * SLIDERS
NO_WIN_AT, WON_AT, MOVER_WON_AT = range(FIRST_WORDS - len(ENDING_ENTRIES), FIRST_WORDS)
ENDING_INDEX_AT = 1


@inline
def name_of_outcomes(attackers: int, defenders: int, is_holding: int) -> tuple[int, int]:
    """The two sets of marbles in its header. They overlap, as those of no exact table do."""
    return (attackers | defenders, attackers) if is_holding else (attackers, attackers | defenders)


@inline
def find_outcomes(tables: Tables, attackers: int, defenders: int, is_holding: int) -> int:
    """A table's number, or MISSING."""
    first, second = name_of_outcomes(attackers, defenders, is_holding)
    return search_buckets(tables, first, second)[1]


@inline
def watched_sliders(layout: Layout, defenders: int) -> int:
    """A bit for each."""
    cell, watched = lowest(defenders), 0
    for slider in (cell >> 3, SIDE + (cell & 7)):
        holes = layout.holes[slider]
        sheltered = defenders & ~holes[1] & ~(holes[0] & holes[2])
        watched |= (sheltered != 0 and defenders & ~layout.line[slider] == 0) << slider
    return watched


@inline
def plane_of(header: Record, defender_last: int) -> int:
    """A watched slider's slot is the first of its two planes. Other sliders have slot 0."""
    first = as_word(header.slots[defender_last >> 1]) if defender_last >> 1 < SLIDERS else 0
    return first + (defender_last & 1) if first else 0


@inline
def place_of(arena: Array, header: Record, setting: int) -> int:
    """Which of the standing settings this one is."""
    return rank_of(arena, header.index_at, weigh_notches(header.strides, setting & header.significant))


@inline
def mask_of(entry: int, field: int) -> int:
    return (entry >> SLIDERS * field) & 0xFFFF


@inline
def is_lost(arena: Array, header: Record, setting: int, attacker_last: int, defender_last: int) -> bool:
    """Whether the defender, who is to move, is known to lose."""
    at = (
        header.entries_at
        + plane_of(header, defender_last) * header.settings
        + place_of(arena, header, setting)
    )
    return (mask_of(arena[at], AFTER_ONCE + (attacker_last & 1)) >> (attacker_last >> 1)) & 1 != 0
