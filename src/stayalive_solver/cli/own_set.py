"""The questions about a person's own set: its size, how it stands, and the looks that confirm it."""

import re
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from ..errors import StayAliveError, quoted
from ..game.board import DEFAULT_MARBLES, board_of_size
from ..game.packing import Marbles, check_hands
from ..hidden.blind import BlindGame
from ..hidden.looks import Looks, evidence_of, with_evidence
from ..hidden.slips import Suspect, mended_looks, suspects_in
from ..notation.files import as_path
from ..notation.observations import NOT_ASKED, read_grid
from ..notation.text import clean
from ..notation.words import read_notches, write_setting
from ..views.captions import knowledge
from ..views.terminal import suspects_lines
from .options import check_output
from .output import say
from .prompts import first_word, path_to_save, prompt

_Answer = TypeVar("_Answer")
_NOTCHES = "A row's notch is 1 when its strip is pushed fully right, and a column's when fully down."


class SetFile:
    """The board file that keeps up with what is learned. It never drops a look that another run has added."""

    def __init__(self, path: str | None, looks: Looks | None) -> None:
        self.path, self._saved = path, looks

    def keep(self, looks: Looks) -> None:
        if self.path is None or looks == self._saved:
            return
        merged = looks
        if self._saved is not None and as_path(self.path).exists():
            there = evidence_of(Looks.load(self.path)).looks
            others = Counter(there) - Counter(evidence_of(self._saved).looks)
            merged = with_evidence(looks, evidence_of(looks).with_looks(others.elements()))
        merged.save(self.path)
        self._saved = looks

    def save_as(self, path: str, looks: Looks) -> None:
        """From now on, that file is the one that keeps up."""
        if self.path is None or as_path(path).resolve() != as_path(self.path).resolve():
            check_output(path)
            if as_path(path).is_file() and not _is_extended_by(Looks.load(path), looks):
                raise StayAliveError(
                    f"cannot write {quoted(path, 200)}: it holds other looks, so go on from it with --board"
                )
            self.path, self._saved = path, None
        self.keep(looks)


def _is_extended_by(stored: Looks, looks: Looks) -> bool:
    old, new = evidence_of(stored), evidence_of(looks)
    return old.given == new.given and not Counter(old.looks) - Counter(new.looks)


def _until_understood(question: str, read: Callable[[str], _Answer]) -> _Answer:
    while True:
        line = prompt(question)
        try:
            return read(line)
        except StayAliveError as error:
            say(str(error))


def ask_for_size() -> Looks:
    def read(line: str) -> Looks:
        found = re.fullmatch(r"(\d{1,2})(?:\s*(?:[x×*, ]|by)\s*(\d{1,2}))?", clean(line, "a size") or "5")
        if not found:
            raise StayAliveError("give the number of rows and of columns, such as 5x5")
        height, width = int(found[1]), int(found[2] or found[1])
        return blank_looks(height, width)

    return _until_understood("the set's rows and columns, or Enter for 5x5", read)


def blank_looks(height: int, width: int) -> Looks:
    """With as many marbles as the built-in board of that size has."""
    usual = board_of_size(height, width)
    return Looks(
        height, width, marbles=usual.marbles if usual else max(1, min(DEFAULT_MARBLES, height * width // 4))
    )


def ask_for_start(
    looks: Looks, players: int, marbles: Marbles | None, notches: str | None, rules: str | None
) -> BlindGame:
    """A game with every marble in hand, from what the person sees on the toy."""
    hands = ",".join(map(str, check_hands(looks.marbles, players, marbles)))

    def start(setting: str, grid: str) -> BlindGame:
        text = f"board unknown {grid} {setting} 1 {','.join('-' * players)} {hands}"
        return BlindGame.parse(text, looks, rules=rules, lenient=True)

    def read_setting(line: str) -> str:
        looks.grid_at(line.strip())
        return write_setting(read_notches(line.strip()))

    # Options that are wrong whatever the toy shows are refused before any question.
    start(
        write_setting(((1,) * looks.height, (1,) * looks.width)), "/".join(["." * looks.width] * looks.height)
    )
    if notches is None:
        say(_NOTCHES)
        example = f"{'2' * looks.height}/{'2' * looks.width}"
        setting = _until_understood(
            f"the rows' notches, /, and the columns', such as {example}", read_setting
        )
    else:
        setting = read_setting(notches)
    expected = "/".join(looks.grid_at(setting))
    if NOT_ASKED not in expected:
        return start(setting, expected)
    question = f"the grid, with o for each open cell and . for the rest; I expect {expected} "
    return _until_understood(question, lambda line: start(setting, _whole_grid(line, looks)))


def _whole_grid(line: str, looks: Looks) -> str:
    grid = read_grid(line, "the grid")
    if list(map(len, grid)) != [looks.width] * looks.height:
        raise StayAliveError(f"the grid has {looks.height} rows of {looks.width} cells, joined by /")
    return "/".join(grid)


def chosen_suspect(line: str, suspects: list[Suspect]) -> Suspect:
    """The one that a typed `mend 2` means."""
    if not suspects:
        raise StayAliveError("no answers clash, so there is nothing to mend")
    number = "".join(clean(line, "an answer").split()[1:]) or ("1" if len(suspects) == 1 else "")
    if number not in map(str, range(1, len(suspects) + 1)):
        raise StayAliveError(
            f"say which answer was the slip: mend 1{f' to mend {len(suspects)}' if suspects[1:] else ''}"
        )
    return suspects[int(number) - 1]


def confirm(looks: Looks, file: SetFile) -> Looks:
    """Ask for looks until the set is confirmed.

    No grid is expected aloud, since a copy would confirm nothing.
    """
    say(f"Take the marbles off. {_NOTCHES}")
    history = [looks]
    while notches := history[-1].next_look(confirm=True):
        looks = history[-1]
        say("\n" + "\n".join([knowledge(looks), *suspects_lines(suspects_in(looks))]))
        say(f"Set the notches to {write_setting(notches)}. Or type: undo, mend N, save FILE, quit.")
        line = prompt("the grid, top row first, with o for each open cell and . for the rest")
        try:
            if first_word(line) == "undo":
                history = history[:-1] or history
            elif first_word(line) == "mend":
                history.append(mended_looks(looks, chosen_suspect(line, suspects_in(looks))))
            elif first_word(line) == "save":
                file.save_as(path_to_save(line), looks)
            else:
                history.append(looks.add(notches, _whole_grid(line, looks), lenient=True))
            file.keep(history[-1])
        except StayAliveError as error:
            say(str(error))
    say(knowledge(history[-1]))
    return history[-1]
