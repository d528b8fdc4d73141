"""Fills outcome tables. Where marbles fall, the masks are copied from smaller tables. In the settings that
stand they start empty, and bits only ever turn on, so every win that they record ends. In a holding table
they start full, and bits only turn off, so what is left can be kept up for ever.
"""

from ..native import lanes
from ..native.jit import Record, inline, subroutine
from ..native.lanes import PAIRS, Lanes, and_, and_not, if_pair_equal, or_
from ..native.signals import acquire, release, replace_shared, write_shared
from ..native.status import BUILT, NO_ROOM, TOO_BIG, TOO_DEAR
from ..rules.bits import as_word, count, lowest, without_lowest
from ..rules.layout import NOTCHES, SLIDERS, Layout
from ..rules.rules import NO_LAST_MOVE, notch_of
from .blocks import (
    BLOCK,
    MOST_LINKS,
    MOST_MARBLES,
    Blocks,
    Shape,
    find_standing,
    link_blocks,
    notches_of,
    shape_for,
)
from .format import MISSING, READY, Tables, rank_of, search_buckets
from .outcomes import (
    AFTER_ONCE,
    AFTER_TWICE,
    ENDING_INDEX_AT,
    FRESH,
    MASKS,
    MOVER_WON_AT,
    NO_WIN_AT,
    REPEATED,
    WON_AT,
    find_outcomes,
    name_of_outcomes,
    plane_of,
    watched_sliders,
)

_FORBIDDEN = 1 << 40
_PAGE_WORDS = 2**18  # in a huge page


@inline
def _list_edge(work: Blocks, shape: Shape) -> tuple[int, int]:
    """Counts the settings where a slide drops marbles, and the children.

    Child 0 stands for any that there is no lane for.
    """
    listed, children = 0, 1
    for block in range(shape.blocks):
        waiting = work.reached[block] & ~work.standing[block]
        while waiting:
            number, waiting = PAIRS * block + lowest(waiting), without_lowest(waiting)
            fallen = work.fallen[number]
            if not work.children[fallen] and children < PAIRS:
                work.children[fallen], work.small.fallen[children], children = children, fallen, children + 1
            work.edge[listed], listed = PAIRS * number + work.children[fallen], listed + 1
    return listed, children


@inline
def _count_planes(watched: int) -> int:
    return 1 + 2 * count(watched)


@inline
def _history_of(watched: int, plane: int) -> int:
    """The defender's last move in a plane."""
    return (
        2 * lowest(without_lowest(watched) if plane > 2 else watched) + 1 - plane % 2
        if plane
        else NO_LAST_MOVE
    )


@inline
def _find_child(
    tables: Tables, work: Blocks, shape: Shape, attackers: int, defenders: int, watched: int, child: int
) -> None:
    small, fallen = work.small, work.small.fallen[child] if child else 0
    work.children[fallen] = 0
    while fallen:
        marble, fallen = small.marbles[lowest(fallen)], without_lowest(fallen)
        attackers, defenders = attackers & ~marble, defenders & ~marble
    small.index_at[child] = ENDING_INDEX_AT
    for plane in range(_count_planes(watched)):
        small.entries_at[plane, child] = NO_WIN_AT if defenders else WON_AT if attackers else MOVER_WON_AT
    is_table = child and attackers and defenders
    table = find_outcomes(tables, attackers, defenders, small.is_holding) if is_table else MISSING
    if table != MISSING:
        header = tables.headers[table]
        small.index_at[child] = header.index_at
        for plane in range(_count_planes(watched)):
            own_plane = plane_of(header, _history_of(watched, plane))
            small.entries_at[plane, child] = header.entries_at + own_plane * header.settings
        for place in range(shape.sliders):
            slider = small.order[place]
            for notch in range(1, NOTCHES):
                step = header.strides[slider] * (notch & notch_of(header.significant, slider))
                work.steps[PAIRS * (NOTCHES * place + notch) + child] = step


@inline
def _number_settings(work: Blocks, shape: Shape, first: int, end: int, start: int) -> None:
    size = PAIRS
    lanes.store(work.numbers, start, lanes.every_pair(0))
    for place in range(first, end):
        notches = notches_of(shape, work.small.order[place])
        for notch in range(1, notches):
            step = lanes.load(work.steps, PAIRS * (NOTCHES * place + notch))
            for at in range(start, start + size, PAIRS):
                lanes.store(
                    work.numbers, at + notch * size, lanes.plus_pairs(lanes.load(work.numbers, at), step)
                )
        size *= notches


@inline
def _copy_edge(
    tables: Tables, work: Blocks, shape: Shape, attackers: int, defenders: int, watched: int
) -> None:
    small, (listed, children) = work.small, _list_edge(work, shape)
    for vector in range(NOTCHES * shape.sliders):
        lanes.store(work.steps, PAIRS * vector, lanes.every_pair(0))
    for child in range(children):
        _find_child(tables, work, shape, attackers, defenders, watched, child)
    _number_settings(work, shape, 0, shape.inner, 0)
    _number_settings(work, shape, shape.inner, shape.sliders, PAIRS * PAIRS)
    for plane in range(_count_planes(watched)):
        for place in range(listed):
            edge = as_word(work.edge[place])
            block, lane, child = edge >> 10, (edge >> 5) & 31, edge & 31
            number = as_word(work.numbers[edge & 1023] + work.numbers[PAIRS * (PAIRS + block) + child])
            entry = tables.arena[
                small.entries_at[plane, child] + rank_of(tables.arena, small.index_at[child], number)
            ]
            at = BLOCK * (1 + plane * shape.blocks + block) + lane
            for field in range(MASKS):
                work.masks[at + PAIRS * field] = entry >> SLIDERS * field


@inline
def _first_plane(watched: int, slider: int) -> int:
    return _count_planes(watched & ((1 << slider) - 1)) * ((watched >> slider) & 1)


@inline
def _link_planes(small: Record, shape: Shape, watched: int, links: int) -> None:
    """Rule 7, for the watched sliders."""
    for plane in range(_count_planes(watched)):
        for link in range(links):
            first = _first_plane(watched, small.link_sliders[link])
            target = BLOCK * (1 + shape.blocks * (first + (first != 0 and plane == first)))
            small.link_shifts[plane, link] = _FORBIDDEN if first and plane == first + 1 else target


@inline
def _update(work: Blocks, at: int, block: int, mask: Lanes) -> Lanes:
    """Write a mask in the lanes that stand, and return the bits that changed."""
    before, fallen = lanes.load(work.masks, at), lanes.load(work.fallen, PAIRS * block)
    now = if_pair_equal(fallen, lanes.every_pair(0), mask, before)
    lanes.store(work.masks, at, now)
    return or_(and_not(now, before), and_not(before, now))


@inline
def _attack(work: Blocks, start: int, live: int, links: int) -> int:
    """A slide wins if the defender is lost after it. Returns 0 if nothing changed."""
    masks, nothing = work.masks, lanes.every_pair(0)
    changed = nothing
    for place in range(live):
        fresh = repeated = nothing
        for link in range(links):
            at, slider = (
                start + work.links[place * MOST_LINKS + link],
                lanes.load(work.link_masks, 2 * PAIRS * link),
            )
            fresh = or_(fresh, and_(slider, lanes.load(masks, at + PAIRS * AFTER_ONCE)))
            repeated = or_(repeated, and_(slider, lanes.load(masks, at + PAIRS * AFTER_TWICE)))
        block = as_word(work.live[place])
        for field, mask in ((FRESH, fresh), (REPEATED, repeated)):
            changed = or_(changed, _update(work, start + BLOCK * block + PAIRS * field, block, mask))
    return lanes.words_that_differ(changed, nothing)


@inline
def _defend(work: Blocks, plane: int, start: int, live: int, links: int) -> int:
    """Rules 6 and 7 in lane form. Returns 0 if nothing changed.

    A slide locks its slider. If no other one wins, it saves the defender whatever the attacker moved last,
    except this very slider. If just one other wins, it saves the defender where that one was moved last and a
    repeat of it is barred or fails.
    """
    masks, nothing, everything = work.masks, lanes.every_pair(0), lanes.every_pair(-1)
    changed = nothing
    for place in range(live):
        saved_once = saved_twice = nothing
        for link in range(links):
            if work.small.link_shifts[plane, link] != _FORBIDDEN:
                at = work.small.link_shifts[plane, link] + work.links[place * MOST_LINKS + link]
                others = lanes.load(work.link_masks, 2 * PAIRS * link + PAIRS)
                wins = and_(others, lanes.load(masks, at + PAIRS * FRESH))
                saved = if_pair_equal(and_(wins, lanes.plus_pairs(wins, everything)), nothing, wins, nothing)
                saved = if_pair_equal(wins, nothing, others, saved)
                saved_twice = or_(saved_twice, saved)
                saved_once = or_(saved_once, and_not(saved, lanes.load(masks, at + PAIRS * REPEATED)))
        block = as_word(work.live[place])
        for field, saved in ((AFTER_ONCE, saved_once), (AFTER_TWICE, saved_twice)):
            at = start + BLOCK * block + PAIRS * field
            changed = or_(changed, _update(work, at, block, and_not(everything, saved)))
    return lanes.words_that_differ(changed, nothing)


@inline
def _describe(header: Record, work: Blocks, shape: Shape, watched: int) -> None:
    header.significant, header.is_checked, header.stage[0] = shape.significant, 0, READY
    for slider in range(SLIDERS):
        header.strides[slider], header.slots[slider] = (
            work.small.strides[slider],
            _first_plane(watched, slider),
        )


@inline
def _write(tables: Tables, header: Record, work: Blocks, shape: Shape, live: int, planes: int) -> None:
    rank, at = 0, header.entries_at
    for block in range(shape.blocks):
        tables.arena[header.index_at + block] = rank << 32 | work.standing[block]
        rank += count(work.standing[block])
    for plane in range(planes):
        for place in range(live):
            block = as_word(work.live[place])
            standing = work.standing[block]
            while standing:
                source, entry = BLOCK * (1 + plane * shape.blocks + block) + lowest(standing), 0
                for field in range(MASKS):
                    entry |= as_word(work.masks[source + PAIRS * field]) << SLIDERS * field
                tables.arena[at], at, standing = entry, at + 1, without_lowest(standing)


@inline
def _publish(
    tables: Tables, work: Blocks, shape: Shape, name: tuple[int, int], watched: int, live: int
) -> int:
    """If another thread has built the same table meanwhile, that one stays."""
    usage, planes, settings = tables.usage, _count_planes(watched), 0
    for block in range(shape.blocks):
        settings += count(work.standing[block])
    words = work.small.words = shape.blocks + planes * settings
    acquire(usage.lock)
    bucket, table = search_buckets(tables, name[0], name[1])
    fits = usage.tables < len(tables.headers) and usage.floor + words <= usage.ceiling
    if fits and table == MISSING:
        header = tables.headers[usage.tables]
        header.first, header.second = name
        header.marbles = count(name[0] | name[1])
        header.listing = usage.listings
        header.settings, header.words = settings, words
        header.index_at, header.entries_at = usage.floor, usage.floor + shape.blocks
        _describe(header, work, shape, watched)
        _write(tables, header, work, shape, live, planes)
        write_shared(tables.buckets, bucket, usage.tables)
        usage.tables += 1
        usage.floor += words
        usage.listings += 1
    ahead = usage.floor + _PAGE_WORDS
    release(usage.lock)
    if ahead % _PAGE_WORDS < words and ahead < usage.ceiling:
        # The system clears a page when it is first written. Under the lock, that would halt every thread.
        replace_shared(tables.arena, ahead, 0, 0)
    return BUILT if fits or table != MISSING else NO_ROOM


@inline
def _settle(work: Blocks, shape: Shape, planes: int, live: int, links: int) -> None:
    """The two sides sweep in turn. Once both have, the first sweep that changes nothing is the last."""
    sweeps, changed = 0, 0
    while changed or sweeps < 2:
        changed = 0
        for plane in range(planes):
            start = BLOCK * (1 + plane * shape.blocks)
            changed |= (
                _defend(work, plane, start, live, links) if sweeps & 1 else _attack(work, start, live, links)
            )
        sweeps += 1


@inline
def _build(layout: Layout, tables: Tables, work: Blocks, shape: Shape, attackers: int, defenders: int) -> int:
    watched = watched_sliders(layout, defenders)
    live, planes = find_standing(layout, work, shape, attackers | defenders), _count_planes(watched)
    links = link_blocks(layout, work, shape, live)
    _link_planes(work.small, shape, watched, links)
    at_first = lanes.every_pair(-1 if work.small.is_holding else 0)
    for plane in range(planes):
        for place in range(live):
            at = BLOCK * (1 + plane * shape.blocks + as_word(work.live[place]))
            lanes.store(work.masks, at + PAIRS * AFTER_ONCE, at_first)
            lanes.store(work.masks, at + PAIRS * AFTER_TWICE, at_first)
    _copy_edge(tables, work, shape, attackers, defenders, watched)
    _settle(work, shape, planes, live, links)
    name = name_of_outcomes(attackers, defenders, work.small.is_holding)
    return _publish(tables, work, shape, name, watched, live)


@subroutine
def build_outcomes(layout: Layout, tables: Tables, work: Blocks, attackers: int, defenders: int) -> int:
    """Build a table and those below it, in no more than `build_limit` blocks."""
    mortal = (attackers | defenders) & layout.mortal
    blocks = shape_for(layout, attackers | defenders, work.small).blocks
    size = blocks * (1 + 2 * count(watched_sliders(layout, defenders)))
    if (
        count(attackers | defenders) > MOST_MARBLES
        or blocks > len(work.outer)
        or BLOCK * (size + 2) > len(work.masks)
    ):
        return TOO_BIG
    while mortal:
        others, mortal = ~(1 << lowest(mortal)), without_lowest(mortal)
        fewer = attackers & others, defenders & others
        if (
            fewer[0]
            and fewer[1]
            and find_outcomes(tables, fewer[0], fewer[1], work.small.is_holding) == MISSING
        ):
            status = build_outcomes(layout, tables, work, fewer[0], fewer[1])
            if status != BUILT:
                return status
    if work.small.build_limit < size:
        return TOO_DEAR
    work.small.build_limit -= size
    shape = shape_for(layout, attackers | defenders, work.small)  # The smaller tables overwrote the first.
    return _build(layout, tables, work, shape, attackers, defenders)
