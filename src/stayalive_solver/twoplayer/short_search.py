"""Solves a small sliding state in one call, from empty tables: it lists, places, builds and reads them."""

from typing import NamedTuple

from ..native.jit import Array, Int64s, UInt8s, compiled, inline
from ..native.status import BUILT, FAILED, GOING, PLANNED, PROVED
from ..rules.bits import lowest, without_lowest
from ..rules.layout import Layout
from ..rules.rules import NO_MOVE, State, Words, legal_moves, marbles_of, play
from ..tablebase.entries import DRAW, DRAWN_LINE, NO_VALUE
from ..tablebase.exact_build import build_tables
from ..tablebase.format import ENDINGS, FIRST_WORDS, MISSING, Tables, two_seats
from ..tablebase.plan import list_tables, place_tables
from ..tablebase.probe import value_moves
from .distance_search import DistanceSearch, search_distances
from .outcome_search import OutcomeSearch, prove_either

NOT_SHORT, BY_PROOF, BY_VALUES = range(3)
"""How `solve_short` ended. A proof gives the winner or NOBODY, and a slide. Values give the best one."""


class ShortSpace(NamedTuple):
    """Both searches have the same tables."""

    outcomes: OutcomeSearch
    distances: DistanceSearch
    table_values: UInt8s
    values: Int64s  # out: each slide's
    line: Int64s  # out


@inline
def _fill(words: Array, value: int) -> None:
    for at in range(len(words)):
        words[at] = value


@inline
def _forget_tables(tables: Tables) -> None:
    _fill(tables.buckets, MISSING)
    tables.usage.tables = ENDINGS
    tables.usage.floor = FIRST_WORDS
    tables.usage.ceiling = len(tables.arena)
    tables.usage.generation += 1


@inline
def _by_proof(layout: Layout, search: OutcomeSearch, state: State, most_nodes: int) -> int:
    _fill(search.transpositions, 0)
    _fill(search.miss_counts, 0)
    for place in range(len(search.info.killers)):
        search.info.killers[place, 1] = 0
    search.info.nodes = search.info.blocks = 0
    search.info.most_work = most_nodes
    return prove_either(layout, search, state)


@inline
def _by_distances(layout: Layout, space: ShortSpace, words: Words, all_moves: bool) -> int:
    search = space.distances
    _fill(search.transpositions, 0)
    _fill(search.context.miss_counts, 0)
    _fill(search.context.info.killers, 0)
    search.context.info.root[0] = search.context.info.round = search.context.info.status = 0
    if all_moves:
        best = search_distances(layout, search, words, space.values, space.line)
    else:
        best = search_distances(layout, search, words, space.values[:0], space.line[:1])
    return best if search.context.info.status == GOING else NO_VALUE


@inline
def _by_tables(layout: Layout, space: ShortSpace, state: State) -> int:
    tables, workspace, _, _, signals = space.distances.context
    first, second = two_seats(state)
    if not (
        list_tables(layout, tables, workspace, marbles_of(state, first), marbles_of(state, second), signals)
        == PLANNED
        and place_tables(tables, workspace)
        and build_tables(layout, tables, workspace, signals) == BUILT
    ):
        return NO_VALUE
    move = value_moves(layout, tables, state, space.table_values)
    if move == NO_MOVE:
        return NO_VALUE
    moves = legal_moves(layout, state)
    while moves:
        space.values[lowest(moves)] = space.table_values[lowest(moves)]
        moves = without_lowest(moves)
    best = space.values[move]
    for ply in range(DRAWN_LINE if best == DRAW else min(best, 2 * DRAW - best)):
        space.line[ply] = value_moves(layout, tables, state, space.table_values)
        state = play(layout, state, space.line[ply])
    return best


@compiled
def solve_short(
    layout: Layout,
    space: ShortSpace,
    words: Words,
    tries_proof: bool,
    searches_distances: bool,
    all_moves: bool,
    most_nodes: int,
) -> tuple[int, int, int]:
    """For a state in which no fallen player's lock lingers. It gives up where it would need more room."""
    state = State(*words)
    _forget_tables(space.outcomes.tables)
    _fill(space.values, NO_VALUE)
    if tries_proof:
        result = _by_proof(layout, space.outcomes, state, most_nodes)
        if result == PROVED:
            return BY_PROOF, space.outcomes.info.attacker, space.outcomes.info.answer
        if result != FAILED:
            return NOT_SHORT, 0, 0
    space.distances.context.workspace.plan.nodes_left = most_nodes
    best = (
        _by_distances(layout, space, words, all_moves)
        if searches_distances
        else _by_tables(layout, space, state)
    )
    return NOT_SHORT if best == NO_VALUE else BY_VALUES, best, 0
