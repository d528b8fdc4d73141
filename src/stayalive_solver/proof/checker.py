"""Checks the steps of a sliding proof against the rules, without any search.

A *lemma* says that the attacker wins a state, and gives its answer to each slide of the defender. An answer
holds if it ends the game, or leads to an earlier lemma, or to a win in an outcome table that has passed its
audit.
"""

from typing import Annotated, NamedTuple

import numpy as np

from ..kernel.bits import as_word, lowest, without_lowest
from ..kernel.jit import Array, Bools, Int64Rows, Record, compiled, inline
from ..kernel.layout import Layout
from ..kernel.rules import (
    State,
    forgetting,
    is_over,
    last_of,
    legal_moves,
    load_state,
    marbles_of,
    play,
    save_state,
    winner_of,
    with_last,
)
from ..kernel.state_set import ABSENT, StateSet, slot_of
from ..kernel.symmetry import bits_seen, distinct_moves
from ..tablebase.format import Tables
from ..tablebase.outcomes import find_outcomes, is_lost
from ..twoplayer.duel import LEMMA
from .audit import Audit, passes_audit

CASE = np.dtype([(name, np.int64) for name in ("attacker", "defender", "accepted", "rejected")])


class Court(NamedTuple):
    tables: Tables
    audit: Audit
    case: Annotated[Record, CASE]
    won: StateSet  # the states of the lemmas that were accepted


@inline
def _is_accepted(layout: Layout, court: Court, state: State) -> bool:
    """The defender can only gain if its last move is forgotten, or does not count as a repeat."""
    defender = court.case.defender
    eased = (
        forgetting(state, defender)
        if state.turn == defender
        else with_last(state, defender, last_of(state, defender) & ~1)
    )
    return court.won.slots[slot_of(layout, court.won, eased)] != ABSENT


@inline
def _answer_holds(layout: Layout, court: Court, state: State, move: int, kept: int) -> bool:
    tables, attacker, defender = court.tables, court.case.attacker, court.case.defender
    if is_over(state):
        return winner_of(state) == attacker
    if not (0 <= move < 32 and (legal_moves(layout, state) >> move) & 1):
        return False
    child = play(layout, state, move)
    if is_over(child):
        return winner_of(child) == attacker
    if not kept:
        return _is_accepted(layout, court, child)
    defenders = marbles_of(child, defender)
    if kept & ~marbles_of(child, attacker) or not passes_audit(layout, tables, court.audit, kept, defenders):
        return False
    header = tables.headers[find_outcomes(tables, kept, defenders)]
    return is_lost(tables.arena, header, child.setting, last_of(child, attacker), last_of(child, defender))


@inline
def _state_of(case: Record, lemma: Record, like: State) -> State:
    low = lemma.attackers * (case.attacker & 1) | lemma.defenders * (case.defender & 1)
    high = lemma.attackers * (case.attacker >> 1) | lemma.defenders * (case.defender >> 1)
    turn = case.attacker if lemma.is_attackers_turn else case.defender
    state = State(lemma.attackers | lemma.defenders, low, high, lemma.setting, like.last, 0, turn, like.alive)
    return with_last(with_last(state, case.attacker, lemma.attacker_last), case.defender, lemma.defender_last)


@inline
def _holds(layout: Layout, court: Court, state: State, lemma: Record) -> bool:
    replies = (
        1 if lemma.is_attackers_turn else distinct_moves(layout, state, bits_seen(layout, state.occupied))
    )
    while replies:
        reply, replies = lowest(replies), without_lowest(replies)
        child = state if lemma.is_attackers_turn else play(layout, state, reply)
        if not _answer_holds(layout, court, child, as_word(lemma.answers[reply]), lemma.kept[reply]):
            return False
    return True


@compiled
def hear(
    layout: Layout, court: Court, lemmas: Annotated[Array, LEMMA], leaves: Int64Rows, is_won: Bools
) -> None:
    """Accept the lemmas that hold, for as long as there is room.

    Then mark the leaves that they show to be won.
    """
    case = court.case
    for number in range(len(lemmas)):
        state = _state_of(case, lemmas[number], load_state(leaves, 0))
        slot = slot_of(layout, court.won, state)
        if court.won.slots[slot] == ABSENT and case.accepted + 1 < len(court.won.states):
            if _holds(layout, court, state, lemmas[number]):
                case.accepted += 1
                court.won.slots[slot] = case.accepted
                save_state(court.won.states, case.accepted, state)
            else:
                case.rejected += 1
    for leaf in range(len(leaves)):
        is_won[leaf] |= _is_accepted(layout, court, load_state(leaves, leaf))
