"""Checks the steps of a sliding proof against the rules, without any search.

A *lemma* says that the attacker wins a state, and gives its answer to each slide of the defender. An answer
holds if it ends the game, or leads to an earlier lemma, or to a win in an outcome table that has passed its
audit. Lemmas that say only that the attacker does not lose have holding tables, and also end where it has
a marble that `survival.py` shows to last for ever.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..native.jit import Array, Bools, Int64Rows, Record, UInt8s, compiled, compiled_brief, inline
from ..rules.bits import as_word, lowest, without_lowest
from ..rules.layout import CELLS, NOTCHES, SIDE, Layout
from ..rules.rules import (
    State,
    Words,
    is_over,
    last_of,
    legal_moves,
    load_state,
    marbles_of,
    notch_of,
    play,
    save_state,
    winner_of,
    with_last,
    without_last_move,
)
from ..rules.state_set import ABSENT, StateSet, slot_of
from ..rules.symmetry import distinct_moves, significant_bits
from ..tablebase.format import Tables
from ..tablebase.outcomes import find_outcomes, is_lost
from ..twoplayer.duel import LEMMA
from .audit import Audit, passes_audit

CHECK_INFO = np.dtype(
    [(name, np.int64) for name in ("attacker", "defender", "is_holding", "accepted", "rejected")]
)


class Checker(NamedTuple):
    tables: Tables
    audit: Audit
    info: Annotated[Record, CHECK_INFO]
    won: StateSet  # the states of the lemmas that were accepted
    survivals: UInt8s  # from `survival.survivals_on`


HISTORIES = 5
"""A last move as a cell sees it: none of its two sliders, its row's once or twice, or its column's."""
SURVIVALS_SHAPE = (CELLS, NOTCHES, NOTCHES, 2, HISTORIES, HISTORIES)
"""By cell, its two notches, whether its owner is to move, the owner's history and the other's."""


@inline
def _history(cell: int, last_move: int) -> int:
    if last_move >> 1 == cell >> 3:
        return 1 + (last_move & 1)
    return 3 + (last_move & 1) if last_move >> 1 == SIDE + (cell & 7) else 0


@inline
def has_survivor(survivals: Array, state: State, owner: int, other: int) -> bool:
    marbles = marbles_of(state, owner)
    while marbles:
        cell, marbles = lowest(marbles), without_lowest(marbles)
        at = NOTCHES * cell + notch_of(state.setting, cell >> 3)
        at = NOTCHES * at + notch_of(state.setting, SIDE + (cell & 7))
        at = 2 * at + (state.turn == owner)
        at = HISTORIES * at + _history(cell, last_of(state, owner))
        if survivals[HISTORIES * at + _history(cell, last_of(state, other))]:
            return True
    return False


@inline
def _is_kept(checker: Checker, state: State) -> bool:
    info = checker.info
    return info.is_holding != 0 and has_survivor(checker.survivals, state, info.attacker, info.defender)


@inline
def _is_accepted(layout: Layout, checker: Checker, state: State) -> bool:
    """The defender can only gain if its last move is forgotten, or does not count as a repeat."""
    defender = checker.info.defender
    eased = (
        without_last_move(state, defender)
        if state.turn == defender
        else with_last(state, defender, last_of(state, defender) & ~1)
    )
    return checker.won.slots[slot_of(layout, checker.won, eased)] != ABSENT


@inline
def _answer_holds(layout: Layout, checker: Checker, state: State, move: int, kept: int) -> bool:
    tables, attacker, defender = checker.tables, checker.info.attacker, checker.info.defender
    if is_over(state):
        return winner_of(state) == attacker
    if not (0 <= move < 32 and (legal_moves(layout, state) >> move) & 1):
        return False
    child = play(layout, state, move)
    if is_over(child):
        return winner_of(child) == attacker
    if _is_kept(checker, child):
        return True
    if not kept:
        return _is_accepted(layout, checker, child)
    defenders = marbles_of(child, defender)
    if kept & ~marbles_of(child, attacker) or not passes_audit(
        layout, tables, checker.audit, kept, defenders, checker.info.is_holding
    ):
        return False
    header = tables.headers[find_outcomes(tables, kept, defenders, checker.info.is_holding)]
    return is_lost(tables.arena, header, child.setting, last_of(child, attacker), last_of(child, defender))


@inline
def _state_of(info: Record, lemma: Record, like: State) -> State:
    low = lemma.attackers * (info.attacker & 1) | lemma.defenders * (info.defender & 1)
    high = lemma.attackers * (info.attacker >> 1) | lemma.defenders * (info.defender >> 1)
    turn = info.attacker if lemma.is_attackers_turn else info.defender
    state = State(lemma.attackers | lemma.defenders, low, high, lemma.setting, like.last, 0, turn, like.alive)
    return with_last(with_last(state, info.attacker, lemma.attacker_last), info.defender, lemma.defender_last)


@inline
def _holds(layout: Layout, checker: Checker, state: State, lemma: Record) -> bool:
    replies = (
        1
        if lemma.is_attackers_turn
        else distinct_moves(layout, state, significant_bits(layout, state.occupied))
    )
    while replies:
        reply, replies = lowest(replies), without_lowest(replies)
        child = state if lemma.is_attackers_turn else play(layout, state, reply)
        if not _answer_holds(layout, checker, child, as_word(lemma.answers[reply]), lemma.kept[reply]):
            return False
    return True


@compiled
def check_lemmas(
    layout: Layout, checker: Checker, lemmas: Annotated[Array, LEMMA], leaves: Int64Rows, is_won: Bools
) -> None:
    """Accept the lemmas that hold, for as long as there is room.

    Then mark the leaves that they show to be won.
    """
    info = checker.info
    for number in range(len(lemmas)):
        state = _state_of(info, lemmas[number], load_state(leaves, 0))
        slot = slot_of(layout, checker.won, state)
        if checker.won.slots[slot] == ABSENT and info.accepted + 1 < len(checker.won.states):
            if _holds(layout, checker, state, lemmas[number]):
                info.accepted += 1
                checker.won.slots[slot] = info.accepted
                save_state(checker.won.states, info.accepted, state)
            else:
                info.rejected += 1
    for leaf in range(len(leaves)):
        state = load_state(leaves, leaf)
        is_won[leaf] |= _is_accepted(layout, checker, state) or _is_kept(checker, state)


@compiled_brief
def finds_survivor(survivals: UInt8s, words: Words, owner: int) -> bool:
    """`has_survivor`, for Python and two seats."""
    return has_survivor(survivals, State(*words), owner, 1 - owner)
