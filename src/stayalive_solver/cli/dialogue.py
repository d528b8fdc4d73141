"""The conversation of `stayalive play`."""

import sys
from collections.abc import Iterator

import click

from ..errors import StayAliveError
from ..game.move import Move
from ..game.text import LONGEST_LINE, clean, counted, plain, printable, with_names
from ..study.sittings import Sitting
from ..study.standoffs import NOTICE
from ..views.captions import board_note, heading
from ..views.reports import advice, hints_text
from .options import check_output
from .output import board_text, say

HELP = """\
Place with a cell: r3c2 is row 3, column 2.
Slide with a slider and a direction: r3 left, or column 2 down.
For short, r3+ is left, r3- right, c2+ up, and c2- down.
Or type: hint, undo, moves, save FILE, help, quit."""


def converse(sitting: Sitting, save: str | None) -> None:
    """However it ends, the record is printed."""
    lines, start = _typed_lines(), sitting.game.start
    say("\n".join(filter(None, [heading(start.board, start.rules), board_note(start.board)])))
    try:
        while not (sitting.position.is_over or sitting.is_capped):
            if not sitting.has_person and sitting.is_standoff:
                break
            if not sitting.waits_for_person:
                _make(sitting, sitting.suggest().move)
            elif not _take_turn(sitting, lines):
                return
            if save is not None:
                sitting.game.save(save)
        _show(sitting)
        if sitting.is_capped:
            say(f"stopped at the cap of {counted(sitting.ply_cap, 'ply', 'plies')}, with no winner")
        elif not sitting.position.is_over:
            say(f"{NOTICE} {_sharing(sitting)}")
    finally:
        say("\n# The record" + ("" if sitting.position.is_over else " so far, for --resume FILE"))
        say(str(sitting.game).rstrip())


def _tell(sitting: Sitting, text: str) -> None:
    say(with_names(text, sitting.names))


def _show(sitting: Sitting) -> None:
    key = "  ".join(f"({player}) {name}" for player, name in enumerate(sitting.names, 1) if name)
    say(f"\n{key}" if key else "")
    _tell(sitting, board_text(sitting.position, header=False))


def _sharing(sitting: Sitting) -> str:
    *others, last = (sitting.names[player - 1] or f"player {player}" for player in sitting.position.alive)
    return f"The game ends here, shared by {', '.join(others)} and {last}."


def _typed_lines() -> Iterator[str]:
    if sys.stdin is None:
        return
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    while line := sys.stdin.readline(LONGEST_LINE):
        if not sys.stdin.isatty():
            say(printable(line.strip()[:200]))
        yield line


def _make(sitting: Sitting, move: Move) -> None:
    before = sitting.position
    sitting.play(move)
    dropped = [f"{Move(cell=cell)} (player {owner})" for cell, owner in before.drops(move).items()]
    _tell(
        sitting,
        f"player {before.turn} plays {advice(move)}"
        + (f", and drops {', '.join(dropped)}" if dropped else ""),
    )
    for player in sorted(set(before.alive) - set(sitting.position.alive)):
        _tell(sitting, f"player {player} is out")


def _take_turn(sitting: Sitting, lines: Iterator[str]) -> bool:
    """Ask until the game changes. False if the person leaves."""
    _show(sitting)
    game, is_standoff = sitting.game, sitting.is_standoff
    if is_standoff:
        say(f"{NOTICE} Type end to share the game, or play on.")
    while sitting.game is game:
        click.echo(
            with_names(f"player {sitting.position.turn}, your move (or help)> ", sitting.names), nl=False
        )
        line = next(lines, "quit")
        try:
            if clean(line, "a move") in ("quit", "q", "exit"):
                return False
            if clean(line, "a move") == "end":
                if not is_standoff:
                    raise StayAliveError(
                        "end is for a stand-off, and this is none: type quit to leave the game"
                    )
                say(_sharing(sitting))
                return False
            _obey(sitting, line)
        except StayAliveError as error:
            _tell(sitting, str(error))
    return True


def _obey(sitting: Sitting, line: str) -> None:
    word = clean(line, "a move")
    if word in ("help", "?"):
        say(HELP)
    elif word == "moves":
        say(" ".join(map(str, sitting.position.legal_moves())))
    elif word == "undo":
        sitting.undo()
    elif word == "hint":
        _tell(sitting, hints_text(sitting.hints()))
    elif word.split()[:1] == ["save"]:
        path = plain(line).strip()[len("save") :].strip().strip("\"'")
        if not path:
            raise StayAliveError("name the file: save game.txt")
        check_output(path)
        sitting.game.save(path)
        say(f"saved; go on later with: stayalive play --resume {printable(path)}")
    elif word:
        _make(sitting, Move.parse(word))
