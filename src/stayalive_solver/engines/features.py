"""Describes a position to the network, as a short list of inputs for each marble.

Nothing in a description says where on the board a marble is, so one network serves every size. A marble is
turned and mirrored into one standard view, in which its *first* line is the one that matters more. The
players are put in *places*, from the mover on. While marbles are in hand, the safest free cells are described
too, as the marbles of one more place.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from ..knowledge.priors import FACTS, HAS_HOLE, IS_FORTRESS, NEVER_OPENS, OPENS
from ..native.jit import Array, Float32s, Int64s, Record, inline, subroutine
from ..rules.bits import count, insert_sorted, lowest, without_lowest
from ..rules.layout import CELLS, NOTCHES, SIDE, SLIDERS, Layout
from ..rules.rules import (
    State,
    hand_of,
    in_hand,
    last_of,
    locked_by_others,
    locked_slides,
    marbles_of,
    notch_of,
    previous_last_move,
    slides_in_range,
)

_VIEWS, _LOCKS, _SHARED_RISKS, _NEIGHBOURS, _FORTRESS, _NEVER, _PLACING, _PLACE = (
    0,
    60,
    80,
    92,
    96,
    97,
    98,
    99,
)
PLACES = 12
"""Two, three and four players have three, four and five places of their own."""
INPUTS = _PLACE + PLACES
_MOST_INPUTS = 40
_FREE_CELLS = 4
_SMALLEST = 1e-3

_MARBLES, _HOLDS, _HAND, _SLIDES_FIRST, _SNAKE, _ROUND_LOCK = 0, 6, 7, 8, 9, 10
_LOSS, _SHARE_LOST, _GAIN, _IDLE_SLIDERS, _NO_IDLE_SLIDER, PLAYER_INPUTS = 11, 12, 13, 14, 15, 16

DESCRIPTION = np.dtype(
    [
        ("players", np.int32),  # those who are in
        ("marbles", np.int32),
        ("seats", np.int32, 4),  # by place
        ("of_players", np.float32, 4 * PLAYER_INPUTS),  # by place
        ("places", np.int16, CELLS),  # by marble
        ("ends", np.int16, CELLS),  # where each marble's inputs end
        ("inputs", np.int16, CELLS * _MOST_INPUTS),
        ("values", np.float32, CELLS * _MOST_INPUTS),
    ]
)
Description: TypeAlias = Annotated[Record, DESCRIPTION]

_ALL, _LOSSES = 4, 8
_NO_SEAT = 5


class Sight(NamedTuple):
    """What the players believe of the cells."""

    odds: Float32s  # rows of FACTS
    safest: Int64s  # the cells that are closed while placing, safest first, and then -1
    losses: Float32s  # by slide: how many marbles it is expected to cost each seat, and _ALL of them


def make_sight(odds: Array) -> Sight:
    return Sight(odds, np.empty(CELLS + 1, np.int64), np.empty(2 * SLIDERS * _LOSSES, np.float32))


@inline
def first_place(players: int) -> int:
    return (players * (players + 1) >> 1) - 3


@inline
def slider_of(cell: int, layer: int) -> int:
    return SIDE + (cell & 7) if layer else cell >> 3


@inline
def notch_pair(setting: int, cell: int) -> int:
    return NOTCHES * notch_of(setting, slider_of(cell, 0)) + notch_of(setting, slider_of(cell, 1))


@inline
def rank_cells(sight: Sight, setting: int, cells: int) -> None:
    """Fill `safest` in. An opening counts half as much for each slide that it is away."""
    listed = 0
    while cells:
        cell, cells = lowest(cells), without_lowest(cells)
        across, down = divmod(notch_pair(setting, cell), NOTCHES)
        danger = 1.0 - sight.odds[FACTS * cell + IS_FORTRESS] / 4
        for pair in range(NOTCHES * NOTCHES):
            slides = abs(pair // NOTCHES - across) + abs(pair % NOTCHES - down)
            danger += sight.odds[FACTS * cell + OPENS + pair] / (1 << slides)
        insert_sorted(sight.safest, listed, CELLS * int(4096 * danger) + cell)
        listed += 1
    for place in range(listed):
        sight.safest[place] &= CELLS - 1
    sight.safest[listed] = -1


@inline
def _risk(sight: Sight, row: int, setting: int, cell: int, layer: int, is_up: int) -> float:
    """The chance that one slide drops a marble, or 0 if the slider cannot go that way."""
    if notch_of(setting, slider_of(cell, layer)) == 2 * is_up:
        return np.float32(0)  # type: ignore[return-value]
    step = (2 * is_up - 1) * (1 if layer else NOTCHES)
    return sight.odds[FACTS * row + OPENS + notch_pair(setting, cell) + step]


@inline
def _owner(state: State, cell: int) -> int:
    return (state.owner_low >> cell & 1) + 2 * (state.owner_high >> cell & 1)


@inline
def _count_losses(sight: Sight, rows: Array, state: State) -> None:
    for at in range(len(sight.losses)):
        sight.losses[at] = 0
    marbles = state.occupied
    while marbles:
        cell, marbles = lowest(marbles), without_lowest(marbles)
        for layer in range(2):
            for is_up in range(2):
                risk = _risk(sight, rows[cell], state.setting, cell, layer, is_up)
                at = _LOSSES * (2 * slider_of(cell, layer) + is_up)
                sight.losses[at + _owner(state, cell)] += risk
                sight.losses[at + _ALL] += risk


@inline
def _lock_of(layout: Layout, state: State, barred: int, slider: int) -> int:
    """1 if the mover moved it last, 3 if a rival's move bars it, and one more if that was twice running."""
    is_duel = count(state.alive) == 2
    if barred >> 2 * slider & 1:
        return 3 + (previous_last_move(layout, state) & is_duel)
    own = last_of(state, state.turn)
    return 1 + (own & 1) if is_duel and own >> 1 == slider else 0


@inline
def _put(description: Description, size: int, number: int, value: float) -> int:
    description.inputs[size] = number
    description.values[size] = value
    return size + (abs(value) > _SMALLEST)


@inline
def _line_of(
    layout: Layout, state: State, sight: Sight, row: int, cell: int, layer: int, barred: int
) -> Array:
    """Whether a marble's line is seen mirrored, its rank among the _LOCKS, and how much it matters."""
    slider = slider_of(cell, layer)
    notch = notch_of(state.setting, slider)
    holes = FACTS * row + HAS_HOLE + NOTCHES * layer
    is_mirrored = notch == 2 or (notch == 1 and sight.odds[holes + 2] > sight.odds[holes])
    rank = 2 * _lock_of(layout, state, barred, slider) + (notch == 1)
    down = _risk(sight, row, state.setting, cell, layer, 0)
    up = _risk(sight, row, state.setting, cell, layer, 1)
    return int(is_mirrored), rank, rank + max(down, up) / 2  # type: ignore[return-value]


@inline
def _describe_marble(
    layout: Layout, state: State, sight: Sight, row: int, cell: int, barred: int, out: Description, size: int
) -> int:
    lines = (
        _line_of(layout, state, sight, row, cell, 0, barred),
        _line_of(layout, state, sight, row, cell, 1, barred),
    )
    first = int(lines[1][2] > lines[0][2])
    view = _VIEWS + 15 * (2 * (lines[first][1] & 1) + (lines[1 - first][1] & 1))
    odds = FACTS * row
    for across in range(NOTCHES):
        for down in range(NOTCHES):
            seen_across = 2 - across if lines[0][0] else across
            seen_down = 2 - down if lines[1][0] else down
            pair = NOTCHES * seen_down + seen_across if first else NOTCHES * seen_across + seen_down
            size = _put(out, size, view + pair, sight.odds[odds + OPENS + NOTCHES * across + down])
    is_placed = state.occupied >> cell & 1
    owner = _owner(state, cell) if is_placed else _NO_SEAT
    own = marbles_of(state, owner) if is_placed else 0
    for layer in range(2):
        order = layer ^ first
        is_mirrored, rank, _ = lines[layer]
        slider = slider_of(cell, layer)
        for notch in range(NOTCHES):
            number = view + 9 + NOTCHES * order + (2 - notch if is_mirrored else notch)
            size = _put(out, size, number, sight.odds[odds + HAS_HOLE + NOTCHES * layer + notch] - 0.5)
        size = _put(out, size, _LOCKS + 10 * order + rank, 1.0)
        neighbours = layout.line[slider] & state.occupied & ~(1 << cell)
        size = _put(out, size, _NEIGHBOURS + 2 * order, count(neighbours & own) / 2)
        size = _put(out, size, _NEIGHBOURS + 2 * order + 1, count(neighbours & ~own) / 2)
        for is_up in range(2 if neighbours else 0):
            risk = _risk(sight, row, state.setting, cell, layer, is_up)
            losses = _LOSSES * (2 * slider + is_up)
            owners = sight.losses[losses + owner]
            movers = sight.losses[losses + state.turn] * (owner != state.turn)
            number = _SHARED_RISKS + 6 * order + 3 * (is_up ^ is_mirrored)
            size = _put(out, size, number, risk * (owners - risk * is_placed))
            size = _put(out, size, number + 1, risk * movers)
            size = _put(out, size, number + 2, risk * (sight.losses[losses + _ALL] - owners - movers))
    size = _put(out, size, _FORTRESS, sight.odds[odds + IS_FORTRESS])
    size = _put(out, size, _NEVER, sight.odds[odds + NEVER_OPENS])
    return _put(out, size, _PLACING, 1.0 if state.hand else 0.0)


@inline
def _describe_player(layout: Layout, state: State, sight: Sight, seat: int, out: Array, at: int) -> None:
    marbles = count(marbles_of(state, seat)) + hand_of(state, seat)
    loss, gain = 0.0, 0.0
    slides = slides_in_range(layout, state.setting) & ~locked_slides(layout, state)
    while slides:
        losses, slides = _LOSSES * lowest(slides), without_lowest(slides)
        loss = max(loss, sight.losses[losses + seat])
        gain = max(gain, sight.losses[losses + _ALL] - 2 * sight.losses[losses + seat])
    out[at + _MARBLES + min(marbles, _HOLDS) - 1] = 1
    out[at + _LOSS] = loss
    out[at + _SHARE_LOST] = loss / marbles
    out[at + _GAIN] = gain
    if state.hand:
        out[at + _HOLDS] = hand_of(state, seat) != 0
        out[at + _HAND] = min(hand_of(state, seat), 8) / 4
        out[at + _SLIDES_FIRST] = seat == layout.first_slider
        out[at + _SNAKE] = layout.snake


@inline
def _describe_players(layout: Layout, state: State, sight: Sight, out: Description) -> None:
    for at in range(4 * PLAYER_INPUTS):
        out.of_players[at] = 0
    players = 0
    for later in range(4):
        seat = state.turn + later & 3
        if state.alive >> seat & 1:
            out.seats[players] = seat
            _describe_player(layout, state, sight, seat, out.of_players, PLAYER_INPUTS * players)
            players += 1
    out.players = players
    idle = 0
    for slider in range(SLIDERS):
        idle += layout.line[slider] != 0 and layout.line[slider] & state.occupied == 0
    out.of_players[_IDLE_SLIDERS] = min(idle, 8) / 8
    out.of_players[_NO_IDLE_SLIDER] = idle == 0
    out.of_players[_ROUND_LOCK] = layout.round_lock and players > 2


@inline
def _safest_free_cells(state: State, sight: Sight) -> int:
    cells = 0
    place = 0
    while count(cells) < min(_FREE_CELLS, in_hand(state)) and sight.safest[place] >= 0:
        cells |= 1 << sight.safest[place] & ~state.occupied
        place += 1
    return cells


@subroutine
def describe(layout: Layout, state: State, sight: Sight, rows: Array, out: Description) -> int:
    """`rows` gives each cell's row of the odds."""
    _count_losses(sight, rows, state)
    _describe_players(layout, state, sight, out)
    barred = locked_by_others(layout, state)
    marbles, size = 0, 0
    for place in range(out.players + 1):
        cells = (
            marbles_of(state, out.seats[place]) if place < out.players else _safest_free_cells(state, sight)
        )
        while cells:
            cell, cells = lowest(cells), without_lowest(cells)
            size = _describe_marble(layout, state, sight, rows[cell], cell, barred, out, size)
            size = _put(out, size, _PLACE + first_place(out.players) + place, 1.0)
            out.places[marbles] = place
            out.ends[marbles] = size
            marbles += 1
    out.marbles = marbles
    return 0
