"""Works an outcome table out again, one setting and one slide at a time, for `verify`.

It uses the kernel's rules and nothing of the code that builds those tables.
"""

from typing import NamedTuple

from ..native.jit import Int64s, Record, UInt32s, inline, subroutine
from ..rules.bits import as_word, lowest, without_lowest
from ..rules.layout import SLIDERS, Layout
from ..rules.rules import NO_LAST_MOVE, last_move_after, open_cells, repeat_locked, slid, slides_in_range
from ..rules.symmetry import next_setting, significant_bits
from ..tablebase.format import MISSING, Tables
from ..tablebase.outcomes import (
    AFTER_ONCE,
    ENDING_ENTRIES,
    FRESH,
    MOST_PLANES,
    REPEATED,
    find_outcomes,
    mask_of,
    place_of,
    plane_of,
)

UNCHECKED, PASSED, REFUSED = range(3)
BYTES_A_SETTING = 8 + 2 * 8 * MOST_PLANES + 4 * 2 * SLIDERS + 4

_ATTACKERS_HALF = (1 << SLIDERS * AFTER_ONCE) - 1
_NO_WIN, _WON, _MOVER_WON = ENDING_ENTRIES


class Audit(NamedTuple):
    """A *tally* is an entry in which the defender's two masks are turned over: they say where it is saved."""

    settings: Int64s  # those that stand, by their places in the table
    edge: Int64s  # for each plane and setting: the tally of the slides that drop marbles
    entries: Int64s
    slides: UInt32s  # the others, as 32 × the place that they lead to + the move
    ends: UInt32s  # for each setting: where its part of `slides` ends
    histories: Int64s  # for each plane: the defender's last move
    lefts: Int64s  # for each slide: the marbles that it left, when it last dropped any
    children: Int64s  # and their table


@inline
def _marbles_in(header: Record) -> int:
    return header.first | header.second


@inline
def _is_holding(header: Record) -> int:
    return as_word(header.first == _marbles_in(header))


@inline
def _as_attack(entry: int, move: int) -> int:
    """What a slide to this entry adds to a tally when the attacker makes it,"""
    return (entry >> SLIDERS * AFTER_ONCE) & (1 | 1 << SLIDERS) << (move >> 1)


@inline
def _as_defence(entry: int, move: int) -> int:
    """and when the defender does: the attacker's last sliders after which no winning slide is left to it."""
    free = 0xFFFF ^ 1 << (move >> 1)
    wins = mask_of(entry, FRESH) & free
    after_twice = (wins if wins else free) * (without_lowest(wins) == 0)
    return (after_twice & ~mask_of(entry, REPEATED) | after_twice << SLIDERS) << SLIDERS * AFTER_ONCE


@inline
def _list_settings(layout: Layout, tables: Tables, audit: Audit, header: Record) -> bool:
    """False unless the index gives each standing setting a place of its own."""
    significant, setting, listed = header.significant, 0, 0
    for place in range(header.settings):
        audit.settings[place] = -1
    while True:
        if not _marbles_in(header) & open_cells(layout, setting):
            place = place_of(tables.arena, header, setting)
            if not 0 <= place < header.settings or audit.settings[place] >= 0:
                return False
            audit.settings[place], listed = setting, listed + 1
        setting = next_setting(significant, setting)
        if not setting:
            return listed == header.settings


@inline
def _list_histories(audit: Audit, header: Record) -> int:
    """Counts the planes, or gives 0 unless each but the first belongs to one history."""
    audit.histories[0], planes = NO_LAST_MOVE, 1
    for last in range(NO_LAST_MOVE):
        if plane_of(header, last):
            if plane_of(header, last) != planes or planes == MOST_PLANES:
                return 0
            audit.histories[planes], planes = last, planes + 1
    return planes


@inline
def _tally_drop(
    tables: Tables, audit: Audit, header: Record, planes: int, place: int, move: int, left: int
) -> None:
    attackers = header.first & header.second & left
    defenders = left ^ attackers
    if audit.lefts[move] != left:  # A slide drops the same marbles in many settings running.
        audit.lefts[move] = left
        is_table = attackers and defenders
        audit.children[move] = (
            find_outcomes(tables, attackers, defenders, _is_holding(header)) if is_table else MISSING
        )
    table = audit.children[move]
    is_there = table != MISSING and tables.headers[table].is_checked == PASSED
    child, attacked, defended = tables.headers[table if is_there else 0], 0, 0
    at = child.entries_at + place_of(tables.arena, child, slid(audit.settings[place], move))
    for plane in range(planes):
        last = audit.histories[plane]
        attacked = defended = _NO_WIN if defenders else _WON if attackers else _MOVER_WON
        if is_there:
            attacked = tables.arena[at + child.settings * plane_of(child, last)]
            defended = tables.arena[at + child.settings * plane_of(child, last_move_after(last, move))]
        is_allowed = not (repeat_locked(last) >> move) & 1
        audit.edge[plane * header.settings + place] |= (
            _as_attack(attacked, move) | _as_defence(defended, move) * is_allowed
        )


@inline
def _list_slides(layout: Layout, tables: Tables, audit: Audit, header: Record, planes: int) -> None:
    listed = 0
    for move in range(len(audit.lefts)):
        audit.lefts[move] = _marbles_in(header)
    for node in range(planes * header.settings):
        audit.edge[node] = audit.entries[node] = 0
    for place in range(header.settings):
        moves = slides_in_range(layout, audit.settings[place])
        while moves:
            move, moves = lowest(moves), without_lowest(moves)
            setting = slid(audit.settings[place], move)
            is_a_pass = not (setting ^ audit.settings[place]) & header.significant
            left = _marbles_in(header) if is_a_pass else _marbles_in(header) & ~open_cells(layout, setting)
            if left == _marbles_in(header):
                target = place if is_a_pass else place_of(tables.arena, header, setting)
                audit.slides[listed] = 32 * target + move
                listed += 1
            else:
                _tally_drop(tables, audit, header, planes, place, move, left)
        audit.ends[place] = listed


@inline
def _worked_out(audit: Audit, header: Record, planes: int, plane: int, place: int) -> int:
    """One entry, from those that its slides lead to."""
    size, last = header.settings, audit.histories[plane]
    tally = audit.edge[plane * size + place]
    for slide in range(as_word(audit.ends[place - 1]) if place else 0, as_word(audit.ends[place])):
        target = as_word(audit.slides[slide]) >> 5
        move = as_word(audit.slides[slide]) & 31
        entry = audit.entries[plane * size + target]
        tally |= _as_attack(entry, move)
        if planes > 1:
            entry = audit.entries[plane_of(header, last_move_after(last, move)) * size + target]
            entry = _WON if (repeat_locked(last) >> move) & 1 else entry
        tally |= _as_defence(entry, move)
    return tally ^ ~_ATTACKERS_HALF


@inline
def _sweep(tables: Tables, audit: Audit, header: Record, planes: int) -> int:
    """Work out the entries that still show less than the table claims. Returns the bits that turned on."""
    gained = 0
    for plane in range(planes):
        for place in range(header.settings):
            node = plane * header.settings + place
            if tables.arena[header.entries_at + node] & ~audit.entries[node]:
                entry = _worked_out(audit, header, planes, plane, place)
                gained |= entry & ~audit.entries[node]
                audit.entries[node] = entry
    return gained


@inline
def _follows_from_itself(tables: Tables, audit: Audit, header: Record, planes: int) -> bool:
    for node in range(planes * header.settings):
        audit.entries[node] = tables.arena[header.entries_at + node]
    for plane in range(planes):
        for place in range(header.settings):
            claimed = audit.entries[plane * header.settings + place]
            if claimed & ~_worked_out(audit, header, planes, plane, place):
                return False
    return True


@inline
def _claims_too_much(tables: Tables, audit: Audit, header: Record, planes: int) -> int:
    unproved = 0
    for node in range(planes * header.settings):
        unproved |= tables.arena[header.entries_at + node] & ~audit.entries[node]
    return unproved


@inline
def _is_sound(layout: Layout, tables: Tables, audit: Audit, header: Record) -> bool:
    planes = _list_histories(audit, header)
    if (
        not planes
        or header.significant != significant_bits(layout, _marbles_in(header))
        or not _list_settings(layout, tables, audit, header)
    ):
        return False
    _list_slides(layout, tables, audit, header, planes)
    if _is_holding(header):
        # Play may go on for ever, so it is enough that each of its claims follows from the others.
        return _follows_from_itself(tables, audit, header, planes)
    while _sweep(tables, audit, header, planes):
        pass
    return not _claims_too_much(tables, audit, header, planes)


@subroutine
def passes_audit(
    layout: Layout, tables: Tables, audit: Audit, attackers: int, defenders: int, is_holding: int
) -> int:
    """Whether this table exists, and its wins follow from the rules and from smaller tables that pass."""
    table = find_outcomes(tables, attackers, defenders, is_holding)
    if table == MISSING or tables.headers[table].settings > len(audit.settings):
        return 0
    header, marbles = tables.headers[table], (attackers | defenders) & layout.mortal
    if header.is_checked == UNCHECKED:
        while marbles:
            others, marbles = ~(1 << lowest(marbles)), without_lowest(marbles)
            if attackers & others and defenders & others:
                passes_audit(layout, tables, audit, attackers & others, defenders & others, is_holding)
        header.is_checked = PASSED if _is_sound(layout, tables, audit, header) else REFUSED
    return as_word(header.is_checked == PASSED)
