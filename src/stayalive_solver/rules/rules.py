"""The rules of the game. Rule numbers are those of docs/rules.md.

Seats count from 0. A move is a bit number: while placing, its cell's; afterwards, twice its slider,
plus one to go to the higher notch. A set of moves is a word.
"""

from typing import NamedTuple

from ..native.jit import Array, Int64Rows, compiled_brief, inline
from .bits import count, lowest, without_lowest
from .layout import CELLS, LOW_BITS, SIDE, SLIDERS, Layout

NOBODY = -1
NO_MOVE = -1
NO_LAST_MOVE = 2 * SLIDERS
"""In `State.last`: the entry of a seat that has no last move."""

LEGAL, GAME_OVER, MUST_PLACE, NOTHING_IN_HAND, CELL_TAKEN, CELL_OPEN = range(6)
AT_END, JUST_MOVED, THIRD_RUNNING = range(6, 9)


class State(NamedTuple):
    occupied: int
    owner_low: int  # the two bits of each marble's seat, a bitboard each
    owner_high: int
    setting: int
    last: int  # a byte a seat: twice the slider moved last, plus one if moved the turn before too
    hand: int  # a byte a seat
    turn: int
    alive: int  # a bit a seat


STATE_WORDS = len(State._fields)


@inline
def save_state(rows: Array, index: int, state: State) -> None:
    for word in range(STATE_WORDS):
        rows[index, word] = state[word]


@inline
def load_state(rows: Array, index: int) -> State:
    row = rows[index]
    return State(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7])


@inline
def marbles_of(state: State, seat: int) -> int:
    return state.occupied & (state.owner_low ^ ((seat & 1) - 1)) & (state.owner_high ^ ((seat >> 1) - 1))


@inline
def last_of(state: State, seat: int) -> int:
    return (state.last >> 8 * seat) & 0xFF


@inline
def hand_of(state: State, seat: int) -> int:
    return (state.hand >> 8 * seat) & 0xFF


@inline
def in_hand(state: State) -> int:
    """How many marbles are still to be placed."""
    return hand_of(state, 0) + hand_of(state, 1) + hand_of(state, 2) + hand_of(state, 3)


@inline
def notch_of(setting: int, slider: int) -> int:
    return (setting >> 2 * slider) & 3


@inline
def in_rows(masks: Array, setting: int) -> int:
    """Look the row layer up in `holes_now` or `holes_next`."""
    return masks[0, setting & 0xFF] | masks[1, (setting >> 8) & 0xFF]


@inline
def in_columns(masks: Array, setting: int) -> int:
    return masks[2, (setting >> 16) & 0xFF] | masks[3, (setting >> 24) & 0xFF]


@inline
def open_cells(layout: Layout, setting: int) -> int:
    return in_rows(layout.holes_now, setting) & in_columns(layout.holes_now, setting)


@inline
def slid(setting: int, move: int) -> int:
    return setting + ((2 * (move & 1) - 1) << (move & ~1))


@inline
def is_over(state: State) -> bool:
    return state.hand == 0 and count(state.alive) < 2


@inline
def winner_of(state: State) -> int:
    """Rules 9 and 10. The turn stays with the last mover."""
    if not is_over(state):
        return NOBODY
    return lowest(state.alive) if state.alive else state.turn


@inline
def both_slides(last_move: int) -> int:
    return 3 << (last_move & ~1)


@inline
def repeat_locked(last_move: int) -> int:
    """The slides of a slider that was moved twice running."""
    return both_slides(last_move) * (last_move & 1)


@inline
def last_move_after(last_move: int, move: int) -> int:
    return move & ~1 | (last_move >> 1 == move >> 1)


@inline
def previous_last_move(layout: Layout, state: State) -> int:
    """The last move of rule 6's previous mover, or NO_LAST_MOVE."""
    seat = state.turn
    for _ in range(layout.players - 1):
        seat = seat - 1 if seat else layout.players - 1
        if last_of(state, seat) != NO_LAST_MOVE:
            return last_of(state, seat)
    return NO_LAST_MOVE


@inline
def locked_by_others(layout: Layout, state: State) -> int:
    """Rule 6, or its round-lock variant."""
    locked = both_slides(previous_last_move(layout, state))
    for seat in range(layout.players if layout.round_lock else 0):
        locked |= both_slides(last_of(state, seat)) * (seat != state.turn)
    return locked & layout.slides


@inline
def _locked_by_repeating(state: State) -> int:
    """Rule 7."""
    return repeat_locked(last_of(state, state.turn)) if count(state.alive) == 2 else 0


@inline
def locked_slides(layout: Layout, state: State) -> int:
    return locked_by_others(layout, state) | _locked_by_repeating(state)


@inline
def slides_in_range(layout: Layout, setting: int) -> int:
    """Rule 4: down from notches 1 and 2, up from notches 0 and 1."""
    at_top = (setting >> 1) & LOW_BITS
    return ((setting & LOW_BITS) | at_top | (at_top ^ LOW_BITS) << 1) & layout.slides


@inline
def legal_moves(layout: Layout, state: State) -> int:
    if state.hand:
        return layout.cells & ~state.occupied & ~open_cells(layout, state.setting)
    if is_over(state):
        return 0
    return slides_in_range(layout, state.setting) & ~locked_slides(layout, state)


@inline
def _seats_in(state: State) -> int:
    """Rule 8."""
    alive = 0
    for seat in range(4):
        alive |= ((marbles_of(state, seat) | hand_of(state, seat)) != 0) << seat
    return alive


@inline
def _pass_turn(layout: Layout, state: State) -> State:
    """Go on to the next seat that is in, clearing the entries of those passed over."""
    occupied, low, high, setting, last, hand, turn, alive = state
    while not is_over(state):
        turn = turn + 1 if turn + 1 < layout.players else 0
        if (alive >> turn) & 1:
            break
        last = last & ~(0xFF << 8 * turn) | NO_LAST_MOVE << 8 * turn
    return State(occupied, low, high, setting, last, hand, turn, alive)


@inline
def _snake_placer(layout: Layout, state: State) -> int:
    """Of those with a marble in hand, one with the fewest on the grid: the lowest seat if that is even."""
    placer, fewest = 0, CELLS
    for seat in range(layout.players):
        placed = count(marbles_of(state, seat))
        if hand_of(state, seat) and placed < fewest + (placed & 1):
            placer, fewest = seat, placed
    return placer


@inline
def _turn_after_placing(layout: Layout, state: State) -> int:
    """The order of play, up to the first slide. `state.turn` has just placed a marble."""
    if is_over(state):
        return state.turn
    if state.hand and layout.snake:
        return _snake_placer(layout, state)
    seat = state.turn + 1 if state.hand else layout.first_slider
    while not (hand_of(state, seat & 3) if state.hand else (state.alive >> (seat & 3)) & 1):
        seat += 1
    return seat & 3


@inline
def _place(layout: Layout, state: State, cell: int) -> State:
    occupied, low, high, setting, last, hand, turn, alive = state
    low, high = low | (turn & 1) << cell, high | (turn >> 1) << cell
    placed = State(occupied | 1 << cell, low, high, setting, last, hand - (1 << 8 * turn), turn, alive)
    return State(*placed[:6], _turn_after_placing(layout, placed), alive)


@inline
def slide_dropping(layout: Layout, state: State, move: int, opened: int) -> State:
    """The state after a legal slide that leaves these cells open, whatever holes the layout has."""
    occupied, low, high, setting, last, hand, turn, alive = state
    setting = slid(setting, move)
    before = last_of(state, turn)
    last ^= (before ^ last_move_after(before, move)) << 8 * turn
    left = occupied & ~opened  # rule 5
    if left != occupied:
        alive = _seats_in(State(left, low, high, setting, last, hand, turn, alive))
    return _pass_turn(layout, State(left, low & left, high & left, setting, last, hand, turn, alive))


@inline
def play(layout: Layout, state: State, move: int) -> State:
    """The state after a legal move."""
    if state.hand:
        return _place(layout, state, move)
    return slide_dropping(layout, state, move, open_cells(layout, slid(state.setting, move)))


@inline
def _fault(layout: Layout, state: State, move: int, is_placement: bool) -> int:
    """Why a move on the board is illegal, or LEGAL."""
    if is_over(state):
        return GAME_OVER
    if is_placement != (state.hand != 0):
        return NOTHING_IN_HAND if is_placement else MUST_PLACE
    if (legal_moves(layout, state) >> move) & 1:
        return LEGAL
    if is_placement:
        return CELL_TAKEN if (state.occupied >> move) & 1 else CELL_OPEN
    if not (slides_in_range(layout, state.setting) >> move) & 1:
        return AT_END
    return JUST_MOVED if (locked_by_others(layout, state) >> move) & 1 else THIRD_RUNNING


@inline
def crossing_holes(layout: Layout, setting: int, slider: int) -> int:
    """The holes of the layer that crosses a slider."""
    return in_columns(layout.holes_now, setting) if slider < SIDE else in_rows(layout.holes_now, setting)


@inline
def with_last(state: State, seat: int, last_move: int) -> State:
    return State(*state[:4], state.last & ~(0xFF << 8 * seat) | last_move << 8 * seat, *state[5:])


@inline
def without_last_move(state: State, seat: int) -> State:
    """The state as if a seat had not moved yet."""
    return with_last(state, seat, NO_LAST_MOVE)


# Plain tuples cross between Python and compiled code several times faster than named ones.
Words = tuple[int, int, int, int, int, int, int, int]


@inline
def _facts(layout: Layout, state: State) -> tuple[int, int, int, int, int]:
    locked = 0 if is_over(state) else locked_slides(layout, state) & layout.slides
    return (
        legal_moves(layout, state),
        locked,
        open_cells(layout, state.setting),
        winner_of(state),
        state.alive,
    )


@compiled_brief
def examine(layout: Layout, words: Words) -> tuple[int, int, int, int, int]:
    """The `Facts` of a state whose `alive` may not be filled in yet."""
    return _facts(layout, State(*words[:7], _seats_in(State(*words))))


@compiled_brief
def next_placer(layout: Layout, words: Words) -> int:
    """The seat that places next if `turn` has just placed. Under `snake`, it does not matter who has."""
    return _turn_after_placing(layout, State(*words))


@compiled_brief
def try_move(
    layout: Layout, words: Words, move: int, is_placement: bool
) -> tuple[int, Words, tuple[int, ...]]:
    """LEGAL and the next state, or the fault and the same state. Then that state's `Facts`."""
    state = State(*words)
    fault = _fault(layout, state, move, is_placement)
    if fault == LEGAL:
        state = play(layout, state, move)
    return fault, state[:], _facts(layout, state)


@compiled_brief
def slide_showing(layout: Layout, words: Words, move: int, opened: int) -> Words:
    """`slide_dropping`, for a game whose layout has no holes because they are not known."""
    return slide_dropping(layout, State(*words), move, opened)[:]


@compiled_brief
def write_children(layout: Layout, words: Words, rows: Int64Rows) -> int:
    legal = moves = legal_moves(layout, State(*words))
    while moves:
        save_state(rows, count(legal ^ moves), play(layout, State(*words), lowest(moves)))
        moves = without_lowest(moves)
    return legal
