"""The parts of the notation, and how a position is written. `reader.py` reads it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..errors import NotationError, quoted
from ..rules.variant import Variant
from .observations import Cell as Cell
from .observations import Notches as Notches
from .text import clean

STANDARD = "standard"
UNKNOWN = "unknown"
"""In place of a board's name, for a blind game."""
HOUSE_RULES = ("round-lock", "snake")
"""Those that are on or off, in the order of their fields in `Variant`."""
RULES = (STANDARD, *HOUSE_RULES)
_FIRST_SLIDES = tuple(f"first-slide-{player}" for player in range(1, 5))
COURSE_DIGITS = 65
EXAMPLE = ".11/..2/2.. 132/211 1"

BLIND_EXAMPLE = "board unknown .1o/o.2/2.1 132/211 1"


def check_rules(rules: str) -> str:
    """A rule set's name, with its parts in their usual order."""
    if not isinstance(rules, str):
        raise _unknown_rules(rules)
    return name_of(variant_of(rules))


@lru_cache(maxsize=64)
def variant_of(rules: str) -> Variant:
    names = {name.strip() for name in re.split("[+,]", clean(rules, "rules"))}
    for name in sorted(names - {*RULES, *_FIRST_SLIDES}):
        raise _unknown_rules(name or rules)
    first, *others = sorted(names & {*_FIRST_SLIDES}) or _FIRST_SLIDES[:1]
    if others:
        raise NotationError(f"the rules {first} and {others[0]} contradict each other")
    return Variant._make([*(rule in names for rule in HOUSE_RULES), _FIRST_SLIDES.index(first)])


def name_of(variant: Variant) -> str:
    names = *HOUSE_RULES, _FIRST_SLIDES[variant.first_slider]
    return "+".join(name for name, applies in zip(names, variant, strict=True) if applies) or STANDARD


def _unknown_rules(name: object) -> NotationError:
    return NotationError(
        f"unknown rules {quoted(name)}: the known ones are {', '.join(RULES)} and first-slide-N, where N is "
        "a player's number. Join several with +, as in snake+first-slide-2"
    )


def read_notches(text: str) -> Notches:
    words = clean(text, "notches")
    words = words.replace(" ", "") if "/" in words else "/".join(words.split())
    found = re.fullmatch(r"([0-9]{1,99})/([0-9]{1,99})", words)
    if not found:
        raise NotationError(
            f"{quoted(text)} is not a setting: write the rows' notches, /, then the columns': 132/211"
        )
    return tuple(map(int, found[1])), tuple(map(int, found[2]))


def read_marbles(text: str) -> int | tuple[int, ...]:
    """One number for every player, or one for each."""
    words = re.split(r" ?[,;] ?| ", clean(text, "marbles"))
    if not all(re.fullmatch(r"-?[0-9]{1,20}", word) for word in words):
        raise NotationError(
            f"{quoted(text)} is no number of marbles: write one for every player, or one for each, as in 3,4"
        )
    return tuple(map(int, words)) if len(words) > 1 else int(words[0])


def write_setting(notches: Notches) -> str:
    return "/".join("".join(map(str, layer)) for layer in notches)


_MARKS_OF_OWNERS = bytes.maketrans(bytes(range(5)), b".1234")


def write_fields(
    grid: Sequence[Sequence[int]],
    notches: Notches,
    turn: int,
    last: Sequence[str | None],
    hand: Sequence[int],
) -> str:
    rows = b"/".join(map(bytes, grid)).translate(_MARKS_OF_OWNERS).decode()
    lists = ",".join(entry or "-" for entry in last), ",".join(map(str, hand))
    return f"{rows} {write_setting(notches)} {turn} {lists[0]} {lists[1]}"


def write_course(players: int, turn: int, notches: Notches, grid: Sequence[Sequence[int]]) -> str:
    setting = (notch - 1 for layer in notches for notch in layer)
    return "".join(map(str, (players, turn, *setting, *(owner for row in grid for owner in row))))


LONGEST_SIDE = 8
DEFAULT_MARBLES = 4


def hint_for(word: str) -> str:
    """What was probably meant by a word that is no move."""
    if re.match(r"[hv][1-8][01l]", word):
        letter = "o" if word[2] == "0" else "i"
        return f"did you mean '{word[:2]}{letter}', with the letter {letter}?"
    if re.fullmatch(r"c[1-8]r[1-8]", word):
        return f"did you mean '{word[2:]}{word[:2]}', with the row first?"
    if re.search(r"[09]|\d\d", word) and word[0] in "rchv":
        return f"rows and columns count from 1 to at most {LONGEST_SIDE}"
    return "write a slide as r3+ or c2-, and a placement as r3c2"
