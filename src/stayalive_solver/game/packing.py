"""Checks a position's plain values and packs them for the kernel. Nothing reaches it unchecked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..errors import ImpossiblePositionError, NotationError, StayAliveError, quoted
from ..notation.observations import Cell, Notches
from ..notation.text import counted
from ..notation.words import BLIND_EXAMPLE, read_notches, variant_of
from ..rules import rules as kernel
from ..rules.layout import SIDE, Layout
from ..rules.layout_builder import make_layout
from ..rules.states import facts_of, set_bits, signed
from ..runtime.limits import listed, whole_number
from .board import Board, board_for
from .move import PLACEMENTS, SLIDER_NAMES, slider_in_words

MOST_PLAYERS = 4
Marbles = int | Sequence[int]
"""One number for every player, or one for each."""


def layout_for(board: Board, rules: str, players: int) -> Layout:
    return make_layout(board.rows, board.columns, players, variant_of(rules))


@contextmanager
def about(argument: str) -> Iterator[None]:
    """Note which argument an error is about, so that the reader of a text can quote its word."""
    try:
        yield
    except StayAliveError as error:
        error._argument = argument
        raise


def _checked(name: str, value: Any, least: int, most: int) -> int:
    return whole_number(name, value, least, most, ImpossiblePositionError)


def _listed(name: str, values: Any) -> tuple[Any, ...]:
    return listed(name, values, NotationError)


def check_players(board: Board, players: Any) -> int:
    players = _checked("the number of players", players, 2, MOST_PLAYERS)
    sliders = board.height + board.width
    if players >= sliders:
        raise ImpossiblePositionError(
            f"{players} players need more than {players} sliders, but the board has {sliders}"
        )
    return players


def check_first_slider(rules: str, players: int) -> None:
    if (first := variant_of(rules).first_slider + 1) > players:
        raise ImpossiblePositionError(
            f"under first-slide-{first} player {first} slides first, but {players} are playing"
        )


def check_hands(usual: int, players: int, marbles: Marbles | None) -> tuple[int, ...]:
    """Each player's marbles, from one number for all or one for each. By default each has the `usual`."""
    marbles = usual if marbles is None else marbles
    is_list = isinstance(marbles, list | tuple) or getattr(marbles, "ndim", 0) == 1
    hands = _listed("marbles", marbles) if is_list else (marbles,) * players
    if len(hands) != players:
        raise ImpossiblePositionError(
            f"marbles lists {counted(len(hands), 'hand')}, but {players} are playing: "
            "give one number for all, or one for each player"
        )
    return tuple(whole_number("marbles", hand, error=ImpossiblePositionError) for hand in hands)


def as_marbles(hands: tuple[int, ...]) -> int | tuple[int, ...]:
    """Equal hands are written as one number."""
    return hands[0] if len(set(hands)) == 1 else hands


def check_notches(notches: str | Sequence[Sequence[int]], board: Board | None) -> tuple[Board, Notches]:
    layers = read_notches(notches) if isinstance(notches, str) else _listed("notches", notches)
    if len(layers) != 2:
        raise NotationError("notches must be two lists: the rows', then the columns'")
    rows, columns = (
        tuple(
            _checked(f"{line} {at}'s notch", notch, 1, 3)
            for at, notch in enumerate(_listed("notches", layer), 1)
        )
        for line, layer in zip(("row", "column"), layers, strict=True)
    )
    return board_for("setting", len(rows), len(columns), board), (rows, columns)


def pack_setting(notches: Notches) -> int:
    return sum(
        notch - 1 << 2 * (SIDE * layer + at) for layer in (0, 1) for at, notch in enumerate(notches[layer])
    )


def pack(
    board: Board,
    rules: str,
    marbles: Mapping[Cell, int],
    notches: Notches,
    turn: int,
    players: int | None,
    last: Sequence[str | None] | None,
    hand: Sequence[int] | None,
) -> tuple[int, kernel.State]:
    """The number of players and the state, or the reason why the position is impossible."""
    owners = _owners_by_bit(board, marbles)
    lists = {
        name: _listed(name, values) for name, values in (("last", last), ("hand", hand)) if values is not None
    }
    with about("turn"):
        turn = _checked("the turn", turn, 1, MOST_PLAYERS)
        if not owners and hand is None and players is None:
            raise NotationError(
                "an empty grid needs the marbles in hand: after the turn, write '-,- 4,4' for 4 each"
            )
    with about([*lists][-1] if lists else "marbles"):
        players = check_players(board, _count_players(players, lists, max(2, turn, *owners.values())))
    with about("rules"):
        check_first_slider(rules, players)
    for bit, owner in owners.items():
        if owner > players:
            raise ImpossiblePositionError(
                f"the marble on {PLACEMENTS[bit]} is player {owner}'s, but {players} are playing"
            )
    with about("turn"):
        if turn > players:
            raise ImpossiblePositionError(f"the turn is player {turn}'s, but {players} are playing")
    with about("hand"):
        hands = enumerate(lists.get("hand", ()), 1)
        held = [_checked(f"player {seat}'s hand", size, 0, 255) for seat, size in hands]
    with about("last"):
        entries = [_pack_last_move(board, entry) for entry in lists.get("last", [None] * players)]
    state = kernel.State(
        occupied=signed(sum(1 << bit for bit in owners)),
        owner_low=signed(sum((owner - 1 & 1) << bit for bit, owner in owners.items())),
        owner_high=signed(sum((owner - 1 >> 1) << bit for bit, owner in owners.items())),
        setting=pack_setting(notches),
        last=int.from_bytes(bytes(entries), "little"),
        hand=int.from_bytes(bytes(held), "little"),
        turn=turn - 1,
        alive=0,
    )
    facts = facts_of(layout := layout_for(board, rules, players), state)
    for bit in set_bits(state.occupied & facts.open_cells):
        raise ImpossiblePositionError(
            f"the marble on {PLACEMENTS[bit]} is on an open cell, and would have fallen; if you copied it "
            "from a toy, that toy's hole patterns may differ from this board's: write a blind game, with o "
            f"on each open cell, such as '{BLIND_EXAMPLE}'"
        )
    with about("hand"):
        if state.hand:
            _check_placing(held, turn, entries, len(set_bits(facts.legal)))
        if state.hand and layout["snake"] and (placer := kernel.next_placer(layout, state[:]) + 1) != turn:
            raise ImpossiblePositionError(
                f"under snake it is player {placer}'s turn to place, not player {turn}'s: of those with a "
                "marble in hand and the fewest on the grid, the lowest seat places if that number is even, "
                "and the highest if it is odd"
            )
    with about("turn"):
        if facts.winner == kernel.NOBODY and not facts.alive >> state.turn & 1:
            raise ImpossiblePositionError(f"the turn is player {turn}'s, who is out")
    return players, state._replace(alive=facts.alive)


def _owners_by_bit(board: Board, marbles: Mapping[Cell, int]) -> dict[int, int]:
    if not isinstance(marbles, Mapping) or not all(
        isinstance(cell, tuple) and len(cell) == 2 for cell in marbles
    ):
        raise NotationError(
            "marbles must map each (row, column) to its owner, such as {(1, 2): 1, (3, 1): 2}"
        )
    owners = {}
    for (row, column), owner in marbles.items():
        row, column = (
            _checked("a marble's row", row, 1, board.height),
            _checked("its column", column, 1, board.width),
        )
        owners[SIDE * (row - 1) + column - 1] = _checked(
            f"the owner of r{row}c{column}", owner, 1, MOST_PLAYERS
        )
    return owners


def _count_players(players: int | None, lists: dict[str, tuple[Any, ...]], implied: int) -> int:
    counts = {f"{name} lists": len(values) for name, values in lists.items()}
    if players is not None:
        counts["the number of players is"] = _checked("the number of players", players, 2, MOST_PLAYERS)
    if len(set(counts.values())) > 1:
        stated = " and ".join(f"{what} {number}" for what, number in counts.items())
        raise ImpossiblePositionError(
            f"the lists differ in length: {stated}, but each needs one entry a player"
        )
    return next(iter(counts.values()), implied)


def _pack_last_move(board: Board, entry: str | None) -> int:
    if entry is None:
        return kernel.NO_LAST_MOVE
    if not isinstance(entry, str) or not re.fullmatch(r"[rc][1-8]\*?", entry):
        raise NotationError(
            f"{quoted(entry)} is not a last move: write -, a slider such as r3, or r3* if moved twice"
        )
    if int(entry[1]) > (board.height if entry[0] == "r" else board.width):
        raise ImpossiblePositionError(
            f"the last move {entry} names {slider_in_words(entry)}, which the board lacks"
        )
    return 2 * SLIDER_NAMES.index(entry[:2]) + entry.endswith("*")


def _check_placing(held: list[int], turn: int, entries: list[int], free_cells: int) -> None:
    if not held[turn - 1]:
        raise ImpossiblePositionError(
            f"the hand {','.join(map(str, held))} does not fit player {turn}'s turn: "
            "while marbles are in hand, the player to move must hold one"
        )
    if any(entry != kernel.NO_LAST_MOVE for entry in entries):
        raise ImpossiblePositionError(
            "no slider moves while marbles are in hand, so every last move must be -"
        )
    check_free_cells(held, free_cells)


def check_free_cells(held: Sequence[int], free_cells: int) -> None:
    if sum(held) > free_cells:
        raise ImpossiblePositionError(
            f"the hand holds {counted(sum(held), 'marble')}, "
            f"but only {counted(free_cells, 'closed cell')} {'is' if free_cells == 1 else 'are'} free"
        )
