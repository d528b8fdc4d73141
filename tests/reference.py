"""The rules stated slowly and plainly, and a textbook retrograde solver. Both stand alone."""

from collections import defaultdict, deque
from functools import cache
from typing import NamedTuple


class State(NamedTuple):
    rows: tuple
    columns: tuple
    rules: str
    marbles: frozenset  # of ((row, column), owner)
    notches: tuple  # the rows', then the columns'
    turn: int
    last: tuple
    hand: tuple


def state_of(position):
    board, notches = position.board, position.notches[0] + position.notches[1]
    marbles = frozenset(position.marbles.items())
    return State(
        board.rows,
        board.columns,
        position.rules,
        marbles,
        notches,
        position.turn,
        position.last,
        position.hand,
    )


def sliders(state):
    return [f"r{n + 1}" for n in range(len(state.rows))] + [f"c{n + 1}" for n in range(len(state.columns))]


def is_open(state, row, column):
    row_notch, column_notch = state.notches[row - 1], state.notches[len(state.rows) + column - 1]
    return (
        state.rows[row - 1][column + row_notch - 2]
        == "o"
        == state.columns[column - 1][row + column_notch - 2]
    )


def alive(state):
    return sorted(
        {owner for _, owner in state.marbles} | {seat for seat, held in enumerate(state.hand, 1) if held}
    )


def winner(state):
    if any(state.hand) or len(alive(state)) > 1:
        return None
    return alive(state)[0] if state.marbles else state.turn


def locked(state):
    players = len(state.last)
    backwards = [state.last[(state.turn - 1 - step) % players] for step in range(1, players)]
    others = [entry.rstrip("*") for entry in backwards if entry]
    found = set(others if "round-lock" in state.rules else others[:1])
    own = state.last[state.turn - 1]
    if own and own.endswith("*") and len(alive(state)) == 2:
        found.add(own.rstrip("*"))
    return found


def legal_moves(state):
    if winner(state):
        return []
    if any(state.hand):
        cells = [
            (row + 1, column + 1) for row in range(len(state.rows)) for column in range(len(state.columns))
        ]
        return [
            f"r{r}c{c}" for r, c in cells if not is_open(state, r, c) and (r, c) not in dict(state.marbles)
        ]
    barred = locked(state)
    free = [
        (slider, notch)
        for slider, notch in zip(sliders(state), state.notches, strict=True)
        if slider not in barred
    ]
    return [slider + sign for slider, notch in free for sign, end in (("-", 1), ("+", 3)) if notch != end]


def _with(values, index, value):
    return (*values[:index], value, *values[index + 1 :])


def _after_placing(state):
    """Whose turn it is, when `state.turn` has just placed a marble."""
    seats = [*range(1, len(state.hand) + 1)]
    holding = [seat for seat in seats if state.hand[seat - 1]]
    if not holding:
        first = int(state.rules[-1]) if "first-slide" in state.rules else 1
        return next(seat for seat in seats[first - 1 :] + seats if seat in alive(state))
    if "snake" not in state.rules:
        return next(seat for seat in seats[state.turn :] + seats if seat in holding)
    placed = {seat: sum(owner == seat for _, owner in state.marbles) for seat in holding}
    fewest = min(placed.values())
    return (max if fewest % 2 else min)(seat for seat in holding if placed[seat] == fewest)


def play(state, move):
    seat = state.turn - 1
    if any(state.hand):
        marble = (int(move[1]), int(move[3])), state.turn
        state = state._replace(
            marbles=state.marbles | {marble}, hand=_with(state.hand, seat, state.hand[seat] - 1)
        )
        return state if winner(state) else state._replace(turn=_after_placing(state))
    slider = move[:2]
    at, again = sliders(state).index(slider), (state.last[seat] or "").rstrip("*") == slider
    notches = _with(state.notches, at, state.notches[at] + (1 if move[2] == "+" else -1))
    state = state._replace(notches=notches, last=_with(state.last, seat, slider + "*" * again))
    state = state._replace(marbles=frozenset(item for item in state.marbles if not is_open(state, *item[0])))
    while not winner(state):
        state = state._replace(turn=state.turn % len(state.last) + 1)
        if state.turn in alive(state):
            break
        state = state._replace(last=_with(state.last, state.turn - 1, None))
    return state


@cache
def retrograde(root):
    """For every state that can follow and that someone can force: who wins it, and in how many plies."""
    parents, unsettled, queue = defaultdict(list), {}, deque([root])
    parents[root] = []
    while queue:
        state = queue.popleft()
        children = [play(state, move) for move in legal_moves(state)]
        unsettled[state] = len(children)
        for child in children:
            if child not in parents:
                queue.append(child)
            parents[child].append(state)

    values = {state: (winner(state), 0) for state in unsettled if winner(state)}
    queue, losses = deque(values), defaultdict(int)
    while queue:
        child = queue.popleft()
        player, plies = values[child]
        for state in parents[child]:
            losses[state, player] += 1
            if state not in values and (state.turn == player or losses[state, player] == unsettled[state]):
                values[state] = player, plies + 1
                queue.append(state)
    return values


@cache
def children(state):
    return [play(state, move) for move in legal_moves(state)]


def can_force(root, player, most_states=4000):
    """Whether a player can force a win, or None past that many states.

    It is the same fixed point as `retrograde`, but it follows one move of the others until that is refuted.
    """
    won, replies, parents, queue = set(), {}, defaultdict(list), deque([root])

    def follow(state, child):
        if child not in parents:
            queue.append(child)
        parents[child].append(state)
        if child in won:
            queue.append(state)

    def marbles_left(state, plies=2):
        """The fewest that the others can leave the player before its turn, and how soon."""
        now = sum(owner == player for _, owner in state.marbles), -plies
        ahead = children(state) if plies and now[0] and state.turn != player else []
        return min([now, *(marbles_left(child, plies - 1) for child in ahead)])

    while queue and root not in won:
        if len(parents) > most_states:
            return None
        state = queue.popleft()
        if (
            state in won
            or winner(state) not in (None, player)
            or player not in [*alive(state), winner(state)]
        ):
            continue
        is_first_visit = state not in replies
        if is_first_visit:
            replies[state] = (
                children(state)
                if state.turn == player
                else sorted(children(state), key=marbles_left, reverse=True)
            )
        if state.turn == player and not winner(state):
            is_won = any(child in won for child in replies[state])
            for child in replies[state] if is_first_visit and not is_won else ():
                follow(state, child)
        else:
            is_refuted = is_first_visit or (replies[state] and replies[state][-1] in won)
            while replies[state] and replies[state][-1] in won:
                replies[state].pop()
            is_won = not replies[state]
            if is_refuted and not is_won:
                follow(state, replies[state][-1])
        if is_won:
            won.add(state)
            queue.extend(parents[state])
    return root in won


def forced_winner(state, most_states=4000):
    """The player who can force a win, None if there is none, or "too big"."""
    for player in alive(state) or [winner(state)]:
        if (wins := can_force(state, player, most_states)) is not False:
            return player if wins else "too big"
    return None


@cache
def wins_within(state, player, plies):
    if winner(state) or plies <= 0 or player not in alive(state):
        return winner(state) == player and plies >= 0
    return (any if state.turn == player else all)(
        wins_within(child, player, plies - 1) for child in children(state)
    )
