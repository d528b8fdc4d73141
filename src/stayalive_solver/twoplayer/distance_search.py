"""Finds the exact value of every slide, plies and all, with only a small part of the tables.

It is alpha-beta with a null window: is the mover's best move worth at least so much? Values are the bytes of
`tables/entries.py`. Here a `Duel`'s attacker is the player to move, and `seat` is 1 if that is the higher of
the two seats.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..engines.evaluation import dangers_at, insert_ranked, strength
from ..kernel.bits import as_word, count, lowest, without_lowest
from ..kernel.jit import Array, Int64s, compiled, inline, subroutine
from ..kernel.layout import SLIDERS, Layout
from ..kernel.rules import NO_ENTRY, notch_of
from ..kernel.signals import read_shared, report_work, should_stop, write_shared
from ..kernel.symmetry import can_always_pass, distinct_slides
from ..runtime.limits import MOST_THREADS
from ..tablebase.entries import DRAW, DRAWN_LINE, LOSS_NOW, NO_VALUE, WIN_NOW, one_ply_earlier
from .bounds import GOING, PAUSED, TOO_HARD, Shop, bounds, buy, pay, shelf_for
from .duel import Duel, after_attack, attacks, seen_in, slides_dropping, turned
from .transpositions import FORGOTTEN, Key, recall, remember

DEEPEST = 192
SLIDES = 2 * SLIDERS
_ROUNDS_APART = MOST_THREADS
"""Each thread numbers its rounds from its own number, in steps of this."""

_LONGEST = 100
"""Wins of more plies are left to the tables, which notice when a byte cannot count them."""
_LAST_ROUND = 2**31
_UNKNOWN = LOSS_NOW | WIN_NOW << 8 | SLIDES << 16
"""A fact in the memo is the least value, the most, and the slide that last reached what was wanted."""
_REPORTED = 2**8
_ROOT_CREDIT = 6
"""Once the search has cost about as much as all of the position's tables would, they are built."""

# The cheapest of a grid of settings, on placements of `travel` and `classic`.
_PATIENCE = 28
"""With no win in so many plies, the question becomes whether there is any."""
_A_PLY, _KILLER, _FAVOURITE = 60, 150, 2**20
"""What they add to a slide's promise, in the units of the evaluation."""


class Search(NamedTuple):
    shop: Shop
    memo: Int64s
    tries: Annotated[
        Array, np.int32, 2
    ]  # for each depth, the slides that no bound has settled, the most promising first
    crowded: Int64s  # one word, which is set while a thread waits to make room for a table
    root: tuple[int, int, int]  # the two sets of marbles, and the seat of the first


@inline
def _key(layout: Layout, duel: Duel, seen: int, question: int) -> Key:
    """Where there is always a pass, a lock on an idle slider is no lock."""
    own, theirs = duel.attacker_last, duel.defender_last
    if can_always_pass(layout, seen):
        own = own if notch_of(seen, own >> 1) else NO_ENTRY
        theirs = theirs if notch_of(seen, theirs >> 1) else NO_ENTRY
    return duel.attackers, duel.defenders, duel.setting & seen | own << 32 | theirs << 40 | question << 48


@inline
def _is_endless(wanted: int) -> bool:
    """Whether the question is about the outcome alone, so that no number of plies ends the search."""
    return DRAW <= wanted <= DRAW + 1


@inline
def _refuting(wanted: int) -> int:
    """What the best reply must be worth, for a move to be worth less than `wanted`."""
    return 2 * DRAW + 1 - wanted - (wanted > DRAW + 1) + (wanted < DRAW)


@inline
def _goes_on(layout: Layout, search: Search, depth: int) -> bool:
    """Count a node."""
    shop, errand = search.shop, search.shop.errand
    errand.nodes += 1
    shop.workspace.plan.nodes_left -= 1
    if not errand.nodes % _REPORTED:
        report_work(shop.signals, _REPORTED)
        if count(errand.nodes) == 1:
            buy(layout, shop, search.root[0], search.root[1], search.root[2], _ROOT_CREDIT * errand.nodes)
    must_pause = should_stop(shop.signals) or shop.workspace.plan.nodes_left <= 0
    if errand.status == GOING and (must_pause or read_shared(search.crowded, 0)):
        errand.status = PAUSED
    if depth == DEEPEST:  # a later round, with more tables, will be shallower
        errand.is_clean = 0
        return False
    return errand.status == GOING


@inline
def _promise(layout: Layout, child: Duel, wanted: int) -> int:
    """Harm to the opponent counts for more than safety, and most of all for a player who is holding out."""
    danger = dangers_at(layout, child.setting, child.attacker_last)
    threat = strength(layout, danger, child.defenders, True)
    return strength(layout, danger, child.attackers, False) - (2 if wanted > DRAW else 3) * threat


@inline
def _glance(
    layout: Layout, search: Search, duel: Duel, seat: int, wanted: int, depth: int, seen: int, favourite: int
) -> tuple[int, int, int]:
    """Bound each slide. Returns the best value among the settled ones, its slide, and how many are left."""
    moves, best, left = distinct_slides(layout, attacks(layout, duel), seen), NO_VALUE, 0
    urgent = moves & (slides_dropping(layout, duel.setting, duel.defenders) | 1 << favourite)
    shelf = shelf_for(
        layout, search.shop, dangers_at(layout, duel.setting, duel.defender_last), duel, seat, wanted
    )
    while moves:
        move = lowest(urgent if urgent else moves)
        urgent, moves = without_lowest(urgent), moves ^ 1 << move
        child = after_attack(layout, duel, move)
        least, most = bounds(layout, search.shop, shelf, child, seat, wanted)
        if least >= wanted:
            return least, move, 0
        if most < wanted:
            best = max(best, most)
            continue
        if wanted == DRAW and _was_met(layout, search, turned(child), _refuting(wanted)):
            return DRAW, move, 0
        promise = _promise(layout, child, wanted) + _A_PLY * (most if wanted > DRAW else least)
        promise += _FAVOURITE * (move == favourite) + _KILLER * (move == search.shop.errand.killers[wanted])
        insert_ranked(search.tries[depth], left, -promise, move)
        left += 1
    return best, favourite, left


@inline
def _mark(layout: Layout, search: Search, duel: Duel, wanted: int) -> Key:
    """Where the memo holds the last round that met a state. Threads seldom write over each other's."""
    return _key(layout, duel, seen_in(layout, duel), wanted | (search.shop.errand.round & 0x7F) << 8)


@inline
def _was_met(layout: Layout, search: Search, duel: Duel, wanted: int) -> bool:
    return recall(search.memo, _mark(layout, search, duel, wanted)) == search.shop.errand.round


@subroutine
def _test(layout: Layout, search: Search, duel: Duel, seat: int, wanted: int, depth: int) -> int:
    """At least `wanted`: a value that the best slide reaches. Less: a value that no slide passes."""
    errand, seen = search.shop.errand, seen_in(layout, duel)
    key = _key(layout, duel, seen, 0)
    fact = recall(search.memo, key)
    fact = _UNKNOWN if fact == FORGOTTEN else fact
    least, most = fact & 0xFF, (fact >> 8) & 0xFF
    if least >= wanted or most < wanted:
        return least if least >= wanted else most
    if not _goes_on(layout, search, depth):
        return DRAW
    if _is_endless(wanted):
        if _was_met(layout, search, duel, wanted):
            return DRAW
        remember(search.memo, _mark(layout, search, duel, wanted), errand.round)
    best, favourite, left = _glance(layout, search, duel, seat, wanted, depth, seen, fact >> 16)
    for place in range(left):
        move = as_word(search.tries[depth, place]) & 31
        child = turned(after_attack(layout, duel, move))
        reply = _test(layout, search, child, 1 - seat, _refuting(wanted), depth + 1)
        best = max(best, one_ply_earlier(reply))
        if best >= wanted or errand.status != GOING:
            favourite = move
            break
    if errand.status != GOING:
        return DRAW
    is_reached, is_won = best >= wanted, (best >= wanted) == (wanted > DRAW)
    if is_won or not _is_endless(wanted):
        least, most = (best, most) if is_reached else (least, best)
    else:
        best = DRAW  # it may rest on a state that is yet to fail
    if is_reached:
        errand.killers[wanted] = favourite
    errand.is_clean &= not (is_won and _is_endless(wanted))
    remember(search.memo, key, least | most << 8 | favourite << 16)
    own, others = (duel.attackers, duel.defenders) if is_reached else (duel.defenders, duel.attackers)
    danger = dangers_at(layout, duel.setting, duel.defender_last)
    pay(layout, search.shop, danger, own, others, seat if is_reached else 1 - seat)
    return best


@subroutine
def _decide(layout: Layout, search: Search, duel: Duel, seat: int, wanted: int) -> int:
    """`_test`, made safe for a question about the outcome alone.

    There, a state that the search meets again is taken to be no win. That proves it only after a *clean*
    round, in which none of the states turned out to be one: then the defence has an answer to everything, for
    ever.
    """
    errand = search.shop.errand
    while errand.round < _LAST_ROUND:
        if not errand.is_clean:
            errand.round, errand.is_clean = errand.round + _ROUNDS_APART, 1
        value = _test(layout, search, duel, seat, wanted, 0)
        if errand.is_clean or errand.status != GOING or (value >= wanted) == (wanted > DRAW):
            return value
    errand.status = TOO_HARD
    return DRAW


@subroutine
def _value(layout: Layout, search: Search, duel: Duel, seat: int, move: int, least: int, most: int) -> int:
    """A slide's value. That of the best reply is taken to lie from `least` to `most`.

    It asks for ever longer wins, for the two players in turn.
    """
    child, errand = after_attack(layout, duel, move), search.shop.errand
    if not (child.attackers and child.defenders):
        return LOSS_NOW if child.defenders else WIN_NOW
    while least < most and errand.status == GOING:
        is_for_replier = most > DRAW and (least >= DRAW or 2 * DRAW - most <= least)
        wanted, plies = (most, 2 * DRAW - most) if is_for_replier else (least + 1, least)
        if plies > _PATIENCE and least <= DRAW <= most:
            wanted = DRAW + is_for_replier
        value = _decide(layout, search, turned(child), 1 - seat, wanted)
        least, most = (min(value, most), most) if value >= wanted else (least, max(value, least))
        if plies > _LONGEST and not _is_endless(wanted):
            errand.status = TOO_HARD
    if least != DRAW and abs(least - DRAW) < DRAW - _LONGEST and errand.status == GOING:
        errand.status = TOO_HARD
    return one_ply_earlier(least)


@inline
def _follow(layout: Layout, search: Search, duel: Duel, seat: int, values: Array, line: Array) -> int:
    """Write the first of the best slides for each ply, as the tables would. Returns how many there are."""
    value, errand = NO_VALUE, search.shop.errand
    for move in range(SLIDES):
        value = max(value, read_shared(values, move))
    plies = DRAWN_LINE if value == DRAW else min(value, 2 * DRAW - value)
    for ply in range(plies):
        moves, reply = attacks(layout, duel), _refuting(value) - 1
        most = WIN_NOW if value == DRAW else min(WIN_NOW, reply + 1)
        while without_lowest(moves) and errand.status == GOING:
            move = lowest(moves)
            known = read_shared(values, move)
            if (_value(layout, search, duel, seat, move, reply, most) if ply else known) == value:
                break
            moves = without_lowest(moves)
        line[ply] = lowest(moves)
        duel, seat, value = turned(after_attack(layout, duel, lowest(moves))), 1 - seat, reply
    return plies


@compiled
def search_duel(
    layout: Layout, search: Search, words: tuple[int, int, int, int, int], values: Int64s, line: Int64s
) -> int:
    """Fill in the values that no other thread has, write the best line, and return its length.

    If the errand names a wanted value, return only whether a slide reaches it. Either result counts only if
    the errand's status is then GOING.
    """
    duel, seat, errand = Duel(*words), search.root[2], search.shop.errand
    errand.status, errand.is_clean = GOING, 0
    if errand.wanted != NO_VALUE:
        return int(_decide(layout, search, duel, seat, errand.wanted) >= errand.wanted)
    for step in range(SLIDES):
        move = (errand.first_slide + step) % SLIDES
        if (attacks(layout, duel) >> move) & 1 and read_shared(values, move) == NO_VALUE:
            value = _value(layout, search, duel, seat, move, LOSS_NOW, WIN_NOW)
            if errand.status == GOING:
                write_shared(values, move, value)
    return _follow(layout, search, duel, seat, values, line) if errand.status == GOING else 0
