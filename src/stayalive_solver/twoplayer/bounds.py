"""Bounds on a move's value, from exact tables that hold only some of the marbles.

An extra marble never hurts its owner, in plies either. So a table without some of one player's marbles says
that this player does at least so well. And one with a *phantom*, a marble that cannot fall, in place of all
of them says that the player does no better.

A table is built once the search has spent enough on doing without it.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..engines.evaluation import Dangers, dangers_at, safest_marble
from ..kernel.bits import as_word, count, mix
from ..kernel.jit import Int64s, Record, inline, subroutine
from ..kernel.layout import Layout
from ..tablebase.entries import DRAW, LOSS_NOW, WIN_NOW
from ..tablebase.exact_build import PAST_HORIZON, await_table, build_tables
from ..tablebase.format import MISSING, READY, Tables, search_buckets, stage_of, value_in
from ..tablebase.plan import PLANNED, STOPPED, TOO_LONG, Workspace, list_tables, place_tables
from .duel import Duel

GOING, NO_ROOM, PAUSED, TOO_HARD = range(4)
ERRAND = np.dtype(
    [
        ("status", np.int64),  # once it is not GOING, the search unwinds and its values mean nothing
        ("wanted", np.int64),  # is some slide worth so much? NO_VALUE asks for the value of each
        ("first_slide", np.int64),  # threads start on different ones
        ("phantom", np.int64),
        ("first", np.int64),  # the marbles of the table that there was NO_ROOM for,
        ("second", np.int64),
        ("credit", np.int64),  # and how many nodes may be built for it
        ("nodes", np.int64),
        ("round", np.int64),  # see `distance_search._decide`
        ("is_clean", np.int64),
        ("killers", np.uint8, 256),  # by the value wanted: the slide that last reached it, in any state
    ]
)

# The cheapest of a grid of settings, on placements of `travel` and `classic`.
_MOST_AGAINST_PHANTOM = 5
_CREDIT = 12
"""The nodes of a table that one searched node pays for."""
_FIRST_ASK = 4
_UNLIMITED = 2**60


class Shop(NamedTuple):
    """The tables, and one thread's means to build more."""

    tables: Tables
    workspace: Workspace
    errand: Annotated[Record, ERRAND]
    accounts: Int64s  # by a hash of a table: the nodes that were searched for want of it
    signals: Int64s


class Shelf(NamedTuple):
    """The tables that bound every slide which leaves these marbles standing. Any of them may be MISSING."""

    marbles: int
    phantom: int
    lower: int
    upper: int


@inline
def _ready(shop: Shop, own: int, others: int, seat: int) -> int:
    """A built table's number, or MISSING. `seat` is 1 if `own` are the higher seat's marbles."""
    table = search_buckets(shop.tables, others if seat else own, own if seat else others)[1]
    return table if stage_of(shop.tables, table) == READY else MISSING


@subroutine
def buy(layout: Layout, shop: Shop, own: int, others: int, seat: int, credit: int) -> int:
    """Build a table if that takes no more than `credit` nodes. Returns its number, or MISSING."""
    tables, errand, plan = shop.tables, shop.errand, shop.workspace.plan
    if errand.status != GOING:
        return MISSING
    errand.first, errand.second = others if seat else own, own if seat else others
    nodes_left = plan.nodes_left
    errand.credit = plan.nodes_left = min(credit, nodes_left)
    status = list_tables(layout, tables, shop.workspace, errand.first, errand.second, shop.signals)
    plan.nodes_left = nodes_left
    if status == PLANNED and plan.listed and place_tables(tables, shop.workspace):
        if build_tables(layout, tables, shop.workspace, shop.signals) == PAST_HORIZON:
            errand.status = TOO_HARD
        await_table(tables, as_word(shop.workspace.todo[0]), shop.signals)
    elif status not in (TOO_LONG, STOPPED) and (status != PLANNED or plan.listed):
        errand.status = NO_ROOM
    return _ready(shop, own, others, seat)


@inline
def _largest(
    layout: Layout, shop: Shop, danger: Dangers, own: int, others: int, seat: int
) -> tuple[int, int]:
    """Take the safest of `own` one by one. Returns the last table that is built, and the next marbles."""
    largest, kept = MISSING, 0
    while kept != own:
        kept |= safest_marble(layout, danger, own ^ kept)
        table = _ready(shop, kept, others, seat)
        if table == MISSING:
            break
        largest = table
    return largest, kept


@inline
def pay(layout: Layout, shop: Shop, danger: Dangers, own: int, others: int, seat: int) -> None:
    """The search has shown that `own` are enough. Count that towards a table that might have shown it."""
    kept = _largest(layout, shop, danger, own, others, seat)[1]
    account = np.uint64(mix(mix(0, kept), others) & (len(shop.accounts) - 1))
    saved = shop.accounts[account] = shop.accounts[account] + 1
    if saved >= _FIRST_ASK and count(saved) == 1:
        buy(layout, shop, kept, others, seat, _CREDIT * saved)


@inline
def _against_phantom(layout: Layout, shop: Shop, danger: Dangers, duel: Duel, seat: int, wanted: int) -> int:
    """The table in which the side that must win has the phantom. It is built whatever it costs."""
    mortals, seat = (duel.defenders, 1 - seat) if wanted > DRAW else (duel.attackers, seat)
    if mortals & ~layout.mortal:  # they need no table, and the phantom may lie on that very cell
        return MISSING
    kept = mortals if count(mortals) <= _MOST_AGAINST_PHANTOM else 0
    while count(kept) < min(count(mortals), _MOST_AGAINST_PHANTOM):
        kept |= safest_marble(layout, danger, mortals ^ kept)
    table = _ready(shop, kept, shop.errand.phantom, seat)
    return table if table != MISSING else buy(layout, shop, kept, shop.errand.phantom, seat, _UNLIMITED)


@inline
def _nearest(layout: Layout, shop: Shop, danger: Dangers, duel: Duel, seat: int) -> tuple[int, int]:
    """The built tables with the most of the attacker's marbles, and with the most of the defender's."""
    whole = _ready(shop, duel.attackers, duel.defenders, seat)
    if whole != MISSING:
        return whole, whole
    return (
        _largest(layout, shop, danger, duel.attackers, duel.defenders, seat)[0],
        _largest(layout, shop, danger, duel.defenders, duel.attackers, 1 - seat)[0],
    )


@inline
def shelf_for(layout: Layout, shop: Shop, danger: Dangers, duel: Duel, seat: int, wanted: int) -> Shelf:
    lower, upper = _nearest(layout, shop, danger, duel, seat)
    phantom = _against_phantom(layout, shop, danger, duel, seat, wanted)
    return Shelf(duel.attackers | duel.defenders, phantom, lower, upper)


@inline
def _read(shop: Shop, table: int, duel: Duel, seat: int, otherwise: int) -> int:
    if table == MISSING:
        return otherwise
    return value_in(shop.tables, table, duel.setting, 1 - seat, duel.attacker_last, duel.defender_last)


@inline
def bounds(layout: Layout, shop: Shop, shelf: Shelf, duel: Duel, seat: int, wanted: int) -> tuple[int, int]:
    """The least and the most that the attacker's last slide is worth. `shelf` is from before that slide.

    It stops looking once both lie on one side of `wanted`.
    """
    own, others = duel.attackers, duel.defenders
    if not (own and others):
        return (LOSS_NOW, LOSS_NOW) if others else (WIN_NOW, WIN_NOW)
    marbles, phantom, lower, upper = shelf
    danger = dangers_at(layout, duel.setting, duel.attacker_last)
    if own | others != marbles:
        phantom = _against_phantom(layout, shop, danger, duel, seat, wanted)
    least = DRAW if own & ~layout.mortal else LOSS_NOW + 1
    most = DRAW if others & ~layout.mortal else WIN_NOW - 1
    value = _read(shop, phantom, duel, seat, most if wanted > DRAW else least)
    least, most = (least, value) if wanted > DRAW else (value, most)
    if least < wanted <= most:
        if own | others != marbles:
            lower, upper = _nearest(layout, shop, danger, duel, seat)
        least = max(least, _read(shop, lower, duel, seat, least))
        most = min(most, _read(shop, upper, duel, seat, most))
    return least, most
