"""The questions about a person's own set: its size, how it stands, and the looks that confirm it."""

import re
from collections.abc import Callable
from typing import TypeVar

from ..errors import StayAliveError
from ..game.blind import BlindGame, in_set
from ..game.looks import Looks, blank_looks, evidence_of
from ..game.packing import Marbles, check_hands
from ..game.suspects import Suspect, suspects
from ..notation.entries import GAME, new_identity
from ..notation.observations import NOT_ASKED, read_grid
from ..notation.text import clean
from ..notation.words import STANDARD, check_rules, read_notches, write_setting
from ..study.set_files import SetFile
from ..views.captions import knowledge
from ..views.terminal import suspects_lines
from .options import check_output
from .output import say
from .prompts import first_word, path_to_save, prompt

_Answer = TypeVar("_Answer")
_NOTCHES = "A row's notch is 1 when its strip is pushed fully right, and a column's when fully down."
_HELP_WITH_SIZE = "Count the rows and the columns of your toy's grid, and type them as in 5x5. quit leaves."
_HELP_WITH_NOTCHES = f"""\
{_NOTCHES}
It is 2 in the middle, and 3 at the other end.
Type the rows' notches from the top, then /, then the columns' from the left."""
_HELP_WITH_GRID = """\
Type the top row first, with o for each open cell and . for the rest.
Join the rows with /, as in o../..o/..., or type one row on each line."""
_HELP_WITH_LOOKS = f"""\
{_HELP_WITH_GRID}
undo takes back the last look or mend, and looks lists them all.
mend 1 answers yes to the first question about a clash.
correct 3 o../..o/... gives look 3 another grid, and correct 3 132/211 other notches.
save FILE keeps the set in another file, and quit leaves."""
_SETTING = re.compile(r"[1-3]+ ?/ ?[1-3]+")


def _until_understood(question: str, help_text: str, read: Callable[[str], _Answer]) -> _Answer:
    while True:
        line = prompt(question)
        try:
            if first_word(line) != "help":
                return read(line)
            say(help_text)
        except StayAliveError as error:
            say(str(error))


def ask_for_size() -> Looks:
    def read(line: str) -> Looks:
        found = re.fullmatch(r"(\d{1,2})(?:\s*(?:[x×*, ]|by)\s*(\d{1,2}))?", clean(line, "a size") or "5")
        if not found:
            raise StayAliveError("give the number of rows and of columns, such as 5x5")
        return blank_looks(int(found[1]), int(found[2] or found[1]))

    return _until_understood("the set's rows and columns, or Enter for 5x5", _HELP_WITH_SIZE, read)


def ask_for_start(
    looks: Looks, players: int, marbles: Marbles | None, notches: str | None, rules: str | None
) -> BlindGame:
    """A game with every marble in hand, from what the person sees on the toy."""
    hands = ",".join(map(str, check_hands(looks.marbles, players, marbles)))
    prefix = f"rules {check_rules(rules or STANDARD)}"

    def start(setting: str, grid: str) -> BlindGame:
        return in_set(f"{prefix} {grid} {setting} 1 {','.join('-' * players)} {hands}", looks, new_identity())

    def read_setting(line: str) -> str:
        looks.grid_at(line.strip())
        return write_setting(read_notches(line.strip()))

    # Options that are wrong whatever the toy shows are refused before any question.
    start(
        write_setting(((1,) * looks.height, (1,) * looks.width)), "/".join(["." * looks.width] * looks.height)
    )
    if notches is None:
        say(_NOTCHES)
        question = f"the rows' notches, /, and the columns', such as {'2' * looks.height}/{'2' * looks.width}"
        setting = _until_understood(question, _HELP_WITH_NOTCHES, read_setting)
    else:
        setting = read_setting(notches)
    expected = "/".join(looks.grid_at(setting))
    if NOT_ASKED not in expected:
        say(f"The toy should show {expected}. If it does not, check its notches.")
        return start(setting, re.sub("[^/]", "_", expected))
    question = f"the grid, with o for each open cell and . for the rest; I expect {expected} "
    return _until_understood(question, _HELP_WITH_GRID, lambda line: start(setting, _whole_grid(line, looks)))


def _whole_grid(line: str, looks: Looks) -> str:
    """After a line with one row, it asks for the others."""
    grid = read_grid(line, "the grid")
    while len(grid) < looks.height and "/" not in line and set(map(len, grid)) == {looks.width}:
        grid += read_grid(prompt(f"row {len(grid) + 1}"), "the row")
    if list(map(len, grid)) != [looks.width] * looks.height:
        raise StayAliveError(f"the grid has {looks.height} rows of {looks.width} cells, joined by /")
    return "/".join(grid)


def chosen_suspect(line: str, listed: list[Suspect]) -> Suspect:
    """The one that a typed `mend 2` means."""
    if not listed:
        raise StayAliveError("there is no question about a clash, so there is nothing to mend")
    number = "".join(clean(line, "an answer").split()[1:]) or ("1" if len(listed) == 1 else "")
    if number not in map(str, range(1, len(listed) + 1)):
        raise StayAliveError(
            f"say which was the slip: mend 1{f' to mend {len(listed)}' if listed[1:] else ''}"
        )
    return listed[int(number) - 1]


def correction_in(line: str, example: str) -> tuple[int, str, str | None]:
    """The number in a typed `correct`, and what follows it: as text, or else as notches."""
    if not (found := re.fullmatch(r"correct\s+(\d{1,9})[\s:]+(.+)", clean(line, "a correction"))):
        raise StayAliveError(f"give the number and what was true, as in: {example}")
    is_setting = _SETTING.fullmatch(found[2])
    return int(found[1]), "" if is_setting else found[2], found[2] if is_setting else None


def _looks_after(line: str, looks: Looks, listed: list[Suspect]) -> Looks:
    if first_word(line) == "mend":
        return chosen_suspect(line, listed).mend(looks)
    if first_word(line) == "correct":
        number, grid, notches = correction_in(line, "correct 3 o../..o/...")
        return looks.correct(number, grid or None, notches=notches)
    return looks.add(looks.next_look(confirm=True) or "", _whole_grid(line, looks), lenient=True)


def _list_looks(looks: Looks) -> None:
    entries = (entry for entry in evidence_of(looks).entries if entry.kind != GAME)
    say("\n".join(f"{number:3}. {entry.text}" for number, entry in enumerate(entries, 1)))


def confirm(looks: Looks, file: SetFile) -> None:
    """Ask for looks until the set is confirmed. It shows no grid, since a copy would confirm nothing."""
    say(f"Take the marbles off. {_NOTCHES}")
    history = [looks]
    while notches := (looks := history[-1]).next_look(confirm=True):
        listed = suspects(looks)
        say("\n" + "\n".join([knowledge(looks), *suspects_lines(looks, listed)]))
        number = 1 + sum(entry.kind != GAME for entry in evidence_of(looks).entries)
        say(f"Look {number}. Set the notches to {write_setting(notches)}. Or type: undo, help, quit.")
        line = prompt("the grid, top row first, with o for each open cell and . for the rest")
        try:
            if first_word(line) == "help":
                say(_HELP_WITH_LOOKS)
            elif first_word(line) == "looks":
                _list_looks(looks)
            elif first_word(line) == "undo":
                history = history[:-1] or history
            elif first_word(line) == "save":
                check_output(path_to_save(line), but_for=file.path)
                file.save_as(path_to_save(line), looks)
            else:
                history.append(_looks_after(line, looks, listed))
        except StayAliveError as error:
            say(str(error))
        keep_or_print(file, history[-1])
    say(knowledge(looks))


def keep_or_print(file: SetFile, looks: Looks) -> None:
    try:
        file.keep(looks)
    except StayAliveError:
        say(f"\n# The set, to be saved as a .toml file\n{looks.to_toml()}")
        raise
