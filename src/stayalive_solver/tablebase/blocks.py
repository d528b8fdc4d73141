"""Lays an outcome table out in *blocks*: 32 settings side by side, one in each pair of a vector's lanes.

The notches of a few *inner* sliders number the lanes, and those of the others number the blocks. So a slide
takes a whole block to another block, or shifts it along its lanes. Settings in which marbles fall have their
lanes too.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..native import lanes
from ..native.jit import Array, Int32s, Int64s, Record, UInt8s, UInt16s, UInt32s, inline
from ..native.lanes import PAIRS
from ..rules.bits import as_word, count, lowest, without_lowest
from ..rules.layout import LOW_BITS, NOTCHES, SIDE, SLIDERS, Layout
from ..rules.rules import notch_of
from ..rules.symmetry import idle_sliders, significant_bits
from .outcomes import MASKS, MOST_PLANES

MOST_MARBLES = 16
MOST_BLOCKS = 2**16 // PAIRS
"""In one plane, so that a setting's number fits a lane."""
BLOCK = MASKS * PAIRS
MOST_LINKS = 2 * SLIDERS + 1
BYTES_A_BLOCK = 2 * (BLOCK + 2 * PAIRS) + 4 * (MOST_LINKS + PAIRS + 1) + 3 * 8
FIXED_VECTORS = PAIRS + NOTCHES * SLIDERS + 2 * MOST_LINKS

SMALL_ARRAYS = np.dtype(
    [
        ("order", np.int64, SLIDERS),  # the sliders that matter, inner ones first
        ("strides", np.int64, SLIDERS),  # by slider
        ("holes", np.int64, (SLIDERS, NOTCHES)),  # the marbles over one: 16 bits for rows, 16 for columns
        ("marbles", np.int64, MOST_MARBLES),
        ("inner", np.int64, PAIRS),  # by lane: the sum of `holes`
        ("link_sliders", np.int64, MOST_LINKS),
        ("link_shifts", np.int64, (MOST_PLANES, MOST_LINKS)),  # to the plane after the defender's slide
        ("fallen", np.int64, PAIRS),  # by child: the marbles that it lacks,
        ("index_at", np.int64, PAIRS),  # and where its parts lie
        ("entries_at", np.int64, (MOST_PLANES, PAIRS)),  # by the parent's plane
        ("is_holding", np.int64),  # whether the tables being built are holding tables
        ("build_limit", np.int64),  # how many more blocks may be built
        ("words", np.int64),  # out: the room that a table lacked
    ]
)


class Blocks(NamedTuple):
    """One thread's working space. Its 16-bit arrays are vectors of pairs, and start on a cache line."""

    small: Annotated[Record, SMALL_ARRAYS]
    masks: UInt16s  # for each plane and block, its four masks. A margin of one block lies at each end.
    fallen: UInt16s  # for each block, the marbles that fall
    numbers: UInt16s  # for each lane and then each block, what it adds to a setting's number in each child
    steps: UInt16s  # the same for each slider and notch
    link_masks: UInt16s  # for each link, its slider's bit and the other bits, in the lanes that it leads from
    outer: Int64s  # by block: the sum of `holes`
    standing: Int64s  # by block: a bit a lane
    reached: Int64s  # likewise, for the settings that a slide leads to
    live: UInt32s  # the blocks with a standing setting
    links: Int32s  # for each of those and each link: where in `masks` it leads
    edge: UInt32s  # the reached settings where marbles fall, as 32 × the number + the child
    children: UInt8s  # by fallen marbles


class Shape(NamedTuple):
    significant: int
    sliders: int
    inner: int
    lanes: int
    blocks: int


@inline
def notches_of(shape: Shape, slider: int) -> int:
    return count(notch_of(shape.significant, slider)) + 1


@inline
def _with_fewest(layout: Layout, sliders: int, marbles: int) -> int:
    """Of the sliders whose low bits are set, the one that lies under the fewest of these marbles."""
    least = SLIDERS * (MOST_MARBLES + 1)
    while sliders:
        slider = lowest(sliders) >> 1
        least = min(least, SLIDERS * count(marbles & layout.line[slider]) + slider)
        sliders = without_lowest(sliders)
    return least & SLIDERS - 1


@inline
def shape_for(layout: Layout, marbles: int, small: Record) -> Shape:
    """Sliders with three notches go inside first: outside, two notches need only one link.

    The inner ones lie under as few marbles as may be. Where any other marble falls, a whole block is left
    out.
    """
    significant = significant_bits(layout, marbles)
    threes = (significant >> 1) & LOW_BITS
    placed = inner = 0
    size = blocks = 1
    for notches in (3, 2):
        waiting = threes if notches == 3 else significant & LOW_BITS & ~threes
        while waiting and size * notches <= PAIRS:
            slider = _with_fewest(layout, waiting, marbles)
            small.order[inner], small.strides[slider] = slider, size
            marbles &= ~layout.line[slider]
            waiting ^= 1 << 2 * slider
            placed |= 1 << 2 * slider
            size *= notches
            inner += 1
    while placed != significant & LOW_BITS:
        slider = lowest(significant & ~placed & LOW_BITS) >> 1
        small.order[count(placed)], small.strides[slider] = slider, PAIRS * blocks
        placed |= 1 << 2 * slider
        blocks *= count(notch_of(significant, slider)) + 1
    return Shape(significant, count(placed), inner, size, blocks)


@inline
def _list_holes(layout: Layout, small: Record, marbles: int) -> None:
    for slider in range(SLIDERS):
        for notch in range(NOTCHES):
            small.holes[slider, notch] = notch << 32 + 2 * slider
    for number in range(count(marbles)):
        cell, marbles = lowest(marbles), without_lowest(marbles)
        small.marbles[number], row, column = 1 << cell, cell >> 3, SIDE + (cell & 7)
        for notch in range(NOTCHES):
            small.holes[row, notch] |= ((layout.holes[row, notch] >> cell) & 1) << number
            small.holes[column, notch] |= ((layout.holes[column, notch] >> cell) & 1) << MOST_MARBLES + number


@inline
def _multiply_out(small: Record, shape: Shape, first: int, end: int, sums: Array) -> None:
    """Add `holes` up for each setting of these sliders. `sums[0]` holds what they all start from."""
    size = 1
    for place in range(first, end):
        slider = small.order[place]
        for notch in range(notches_of(shape, slider) - 1, -1, -1):
            for offset in range(size):
                sums[notch * size + offset] = sums[offset] | small.holes[slider, notch]
        size *= notches_of(shape, slider)


@inline
def find_standing(layout: Layout, work: Blocks, shape: Shape, marbles: int) -> int:
    """Fill in `fallen`, `standing` and `live`, and count the last."""
    small, live = work.small, 0
    _list_holes(layout, small, marbles)
    small.inner[0] = work.outer[0] = 0
    for slider in range(SLIDERS):
        work.outer[0] |= small.holes[slider, 0] * (notch_of(shape.significant, slider) == 0)
    _multiply_out(small, shape, 0, shape.inner, small.inner)
    _multiply_out(small, shape, shape.inner, shape.sliders, work.outer)
    for lane in range(PAIRS):
        holes = small.inner[lane] if lane < shape.lanes else -1
        work.steps[lane], work.steps[PAIRS + lane] = holes, holes >> MOST_MARBLES
    in_rows, in_columns = lanes.load(work.steps, 0), lanes.load(work.steps, PAIRS)
    for block in range(shape.blocks):
        holes = work.outer[block]
        fallen = lanes.and_(
            lanes.or_(in_rows, lanes.every_pair(holes)),
            lanes.or_(in_columns, lanes.every_pair(holes >> MOST_MARBLES)),
        )
        lanes.store(work.fallen, PAIRS * block, fallen)
        work.standing[block], work.reached[block], work.live[live] = (
            lanes.empty_pairs(fallen),
            0,
            block,
        )
        live += work.standing[block] != 0
    return live


@inline
def _add_link(work: Blocks, link: int, slider: int, bits: int, places: int) -> None:
    work.small.link_sliders[link] = slider
    lanes.store(work.link_masks, 2 * PAIRS * link, lanes.chosen_pairs(places, bits))
    lanes.store(
        work.link_masks,
        2 * PAIRS * link + PAIRS,
        lanes.chosen_pairs(places, ~bits if count(bits) == 1 else -1),
    )


@inline
def link_blocks(layout: Layout, work: Blocks, shape: Shape, live: int) -> int:
    """Fill in `links` and `reached`. A link is one slide of one slider. Returns how many a block has."""
    links, idle, passes = 0, idle_sliders(layout, shape.significant), 0
    for place in range(shape.sliders):
        slider = work.small.order[place]
        stride, top = work.small.strides[slider], notches_of(shape, slider) - 1
        if place < shape.inner:
            _link_inner(work, shape, live, links, slider)
            links += 2
            continue
        # At an outer notch, a slider's one slide serves for both of its links.
        for second in range(top):
            _add_link(work, links, slider, 1 << slider, -1)
            for at in range(live):
                block = as_word(work.live[at])
                notch = notch_of(work.outer[block] >> 32, slider)
                target = block + ((2 * second if notch == 1 else 1) - notch) * (stride // PAIRS)
                work.links[at * MOST_LINKS + links] = BLOCK * target
                work.reached[target] |= work.standing[block]
            links += 1
    # Of three idle sliders one is always free, so they can share a link that locks nothing.
    are_many = count(idle) > 2
    while idle:
        passes, slider, idle = passes | 1 << (lowest(idle) >> 1), lowest(idle) >> 1, without_lowest(idle)
        if not (are_many and idle):
            _add_link(work, links, SLIDERS if are_many else slider, passes if are_many else 1 << slider, -1)
            for at in range(live):
                work.links[at * MOST_LINKS + links] = BLOCK * as_word(work.live[at])
            links += 1
    return links


@inline
def _link_inner(work: Blocks, shape: Shape, live: int, link: int, slider: int) -> None:
    stride, notches = work.small.strides[slider], notches_of(shape, slider)
    at_bottom = 0
    for start in range(0, shape.lanes, stride * notches):
        at_bottom |= ((1 << stride) - 1) << start
    at_top = at_bottom << stride * (notches - 1)
    _add_link(work, link, slider, 1 << slider, ~at_bottom)
    _add_link(work, link + 1, slider, 1 << slider, ~at_top)
    for at in range(live):
        block = as_word(work.live[at])
        standing = work.standing[block]
        work.reached[block] |= (standing & ~at_bottom) >> stride | (standing & ~at_top) << stride
        work.links[at * MOST_LINKS + link] = BLOCK * block - stride
        work.links[at * MOST_LINKS + link + 1] = BLOCK * block + stride
