"""Random boards and positions."""

import random
from itertools import product

from hypothesis import assume
from hypothesis import strategies as st

from stayalive_solver import Board, Position, StayAliveError

ANY_SIZE = [(rows, columns) for rows in range(1, 9) for columns in range(1, 9)]
TINY = [(1, 2), (2, 1), (1, 3), (2, 2), (3, 1)]
MIDDLING = [(2, 4), (3, 3), (3, 4), (4, 4), (5, 3), (1, 8), (8, 2)]
seeds = st.integers(0, 2**32)


def any_rules(generator, players):
    parts = ("round-lock", "snake", f"first-slide-{generator.randint(1, players)}")
    return "+".join(part for part in parts if generator.random() < 0.5) or "standard"


@st.composite
def positions(draw, sizes=ANY_SIZE, players=(2, 3, 4), marbles=(1, 2, 3), placed=True, plies=8):
    """A position that random play reaches. It is unfinished."""
    generator = random.Random(draw(seeds))
    for _ in range(50):
        rows, columns = generator.choice(sizes)
        board = Board.random(rows=rows, columns=columns, seed=generator.getrandbits(30))
        seats = generator.choice(players)
        each = generator.choice([generator.choice(marbles), generator.choices(marbles, k=seats)])
        rules = any_rules(generator, seats)
        try:
            position = Position.new(
                board, players=seats, marbles=each, rules=rules, placed=placed, seed=generator.getrandbits(30)
            )
        except StayAliveError:
            continue
        for _ in range(generator.randint(0, plies)):
            following = position.play(generator.choice(position.legal_moves()))
            position = position if following.is_over else following
        return position
    return assume(False)


def duels(sizes=MIDDLING, marbles=(1, 2, 3), **options):
    return positions(sizes, players=(2,), marbles=marbles, **options)


@st.composite
def composed(draw, sizes, most_in=4, most_marbles=4, placing=False):
    """An unfinished position that may be out of play's reach: any owners, any last moves, seats out."""
    generator = random.Random(draw(seeds))
    for _ in range(500):
        rows, columns = generator.choice(sizes)
        board = Board.random(rows=rows, columns=columns, seed=generator.getrandbits(30))
        seats = range(1, generator.randint(2, 4) + 1)
        notches = [[generator.randint(1, 3) for _ in range(side)] for side in (rows, columns)]
        cells = generator.choices(list(product(range(1, rows + 1), range(1, columns + 1))), k=most_marbles)
        owners, turn = generator.choices(seats, k=most_in), generator.choice(seats)
        marbles = {cell: generator.choice(owners) for cell in cells[generator.randint(0, most_marbles) :]}
        sliders = [board.move(2 * slider).slider for slider in range(rows + columns)]
        entries = [None, None, *sliders, *(f"{slider}*" for slider in sliders)]
        try:
            position = Position.build(
                board=board,
                rules=any_rules(generator, len(seats)),
                notches=notches,
                marbles=marbles,
                turn=turn,
                last=[None if placing else generator.choice(entries) for _ in seats],
                hand=[placing * generator.choice((0, 1, 1, 1, 2)) for _ in seats],
            )
        except StayAliveError:
            continue
        if not position.is_over and len(position.alive) <= most_in and sum(position.hand) <= 4:
            return position
    return assume(False)
