"""The words that go with a picture."""

import re

from ..game.board import BUILT_IN, Board, label_of
from ..game.explanations import BY_RULE_10
from ..game.looks import Looks
from ..game.move import Move
from ..game.situation import Situation
from ..game.solutions import MoveEstimate, MoveValue, Outcome, describe_chances, percent

NO_LOCK = "No last moves were given, so no slider is taken to be locked."
OWN_TOY = "For advice on a real toy, mark its open cells with o."
LEFT_THE_TOY = (
    "The picture no longer matches the toy: the answers disagree with your confirmed set. "
    "No value is exact until the slip is mended."
)
_CLOCKWISE = ("left", "up", "right", "down")
_WAYS = "|".join(_CLOCKWISE)
ONLY_OWN_LAST = "Only the player to move has a last move, so nothing is locked by an opponent's slide."


def lock_note(position: Situation, are_last_moves_given: bool) -> str | None:
    """Advice on a position that was copied in mid-game is wrong if a slider is in fact locked."""
    slid = [player for player, entry in enumerate(position.last, 1) if entry]
    if position.is_placing or position.is_over:
        return None
    return ONLY_OWN_LAST if slid == [position.turn] else None if slid or are_last_moves_given else NO_LOCK


def heading(board: Board, rules: str) -> str:
    return f"board {label_of(board)}, {rules} rules"


def heading_of(position: Situation) -> str:
    return f"board {position._board_label}, {position.rules} rules"


def board_note(board: Board) -> str | None:
    if board == BUILT_IN["travel"] and board.name == "travel":
        return "The hole patterns of travel are ours, not the toy's own."
    return None


def status(position: Situation) -> str:
    """Who moves, or who has won."""
    if position.is_over:
        return f"player {position.winner} has won"
    if position.is_placing:
        return f"player {position.turn} to place (in hand: {', '.join(map(str, position.hand))})"
    out = [f"player {player}" for player in range(1, position.players + 1) if player not in position.alive]
    fallen = f" ({' and '.join(out)} {'is' if len(out) == 1 else 'are'} out)" if out else ""
    return f"player {position.turn} to slide{fallen}"


def events(before: Situation, after: Situation) -> list[str]:
    """What anyone at the table would see: the marbles that a move drops, and the players that it puts out."""
    fallen = {cell: owner for cell, owner in before.marbles.items() if cell not in after.marbles}
    dropped = [f"{Move(cell=cell)} (player {owner})" for cell, owner in fallen.items()]
    out = [f"player {player} is out" for player in before.alive if player not in after.alive]
    if not after.alive:
        out = [f"player {after.winner} wins {BY_RULE_10}"]
    return [f"drops {', '.join(dropped)}", *out] if dropped else []


def knowledge(looks: Looks, has_left_the_toy: bool = False) -> str:
    """How much of a real set is known."""
    if has_left_the_toy:
        return LEFT_THE_TOY
    if looks.is_confirmed:
        return "The set is confirmed, so values are exact."
    if not looks.unknown:
        return "The set is settled, but not confirmed: one slip could still make it wrong."
    return f"{percent(looks.unknown)} of what the set can show is still unknown."


def turned(text: str, quarters: int) -> str:
    """The words for slides, as they look in a picture that is turned clockwise."""

    def way(found: re.Match[str]) -> str:
        return _CLOCKWISE[(_CLOCKWISE.index(found[0]) + quarters) % 4]

    def slide(found: re.Match[str]) -> str:
        name = f"strip {found[1][0]}{found[2]}" if quarters % 2 else f"{found[1]} {found[2]}"
        return name + re.sub(_WAYS, way, found[3])

    return (
        re.sub(rf"\b(row|column) (\d)( (?:{_WAYS})(?:, and not (?:{_WAYS}))?)\b", slide, text)
        if quarters % 4
        else text
    )


def value_in_words(value: MoveValue | MoveEstimate) -> str:
    """Such as "wins in 7", "loses in 6 to player 3", "open, 49% / 28% / 23%" or "about 62% / 38%"."""
    if isinstance(value, MoveEstimate):
        return value.describe()
    if value.outcome == Outcome.OPEN and value.chances:
        return f"open, {describe_chances(value.chances)}"
    has_rival = value.outcome == Outcome.LOSS and value.winner and len(value.chances) > 2
    return value.describe() + (f" to player {value.winner}" if has_rival else "")
