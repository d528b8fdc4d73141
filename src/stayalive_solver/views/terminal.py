"""The board as plain text. Colour only adds to what the characters already say."""

from collections.abc import Sequence

import click

from ..game.blind import BlindGame
from ..game.looks import Looks
from ..game.move import Move
from ..game.referee import as_situation
from ..game.situation import Situation
from ..game.suspects import Suspect, suspects
from .captions import OWN_TOY, board_note, heading_of, knowledge, status

PLAYER_COLOURS = ("bright_blue", "bright_yellow", "bright_green", "bright_magenta")
_CELL = 4


def suspects_lines(looks: Looks, listed: Sequence[Suspect]) -> list[str]:
    if not looks.suspects:
        return []
    lines = ["Some answers clash, and are set aside.", *filter(None, [looks.likely_cause])]
    return [" ".join(lines), *(f"  {number}. {suspect}" for number, suspect in enumerate(listed, 1))]


def about_the_set(position: Situation) -> list[str]:
    if isinstance(position, BlindGame):
        looks = position.looks
        return [knowledge(looks, position.has_left_the_toy), *suspects_lines(looks, suspects(position))]
    note = board_note(position._board)
    return [note, OWN_TOY] if note else []


def fortresses_line(position: Situation) -> str:
    if not position._is_settled:
        return "The fortresses are not known, since this game's holes are not."
    cells = ", ".join(str(Move(cell=cell)) for cell in sorted(position._fitting_board.fortresses))
    return f"cells with a fortress's pattern: {cells or 'none'}"


def render_text(position: Situation | str, *, colour: bool = False, header: bool = True) -> str:
    """The marbles, the open cells, each slider's notch, the locks and who moves.

    A `header` names the board, and `colour` adds a terminal's colour codes.
    """
    position = as_situation(position)
    board, (row_notches, column_notches) = position._board, position.notches
    marbles, holes, locked = position.marbles, position.open_cells, position.locked

    def slider(name: str) -> str:
        return click.style(f"[{name}]", fg="red") if name in locked else f" {name} "

    def cell(row: int, column: int) -> str:
        if owner := marbles.get((row, column)):
            return click.style(f" ({owner})", fg=PLAYER_COLOURS[owner - 1], bold=True)
        return "  O " if (row, column) in holes else click.style("  . ", dim=True)

    columns, margin = range(1, board.width + 1), " " * 9
    edge = f"{margin}+{'-' * (_CELL * board.width + 1)}+"
    lines = [heading_of(position), *about_the_set(position), ""] if header else []
    lines.append(f"{margin} " + "".join(slider(f"c{column}") for column in columns))
    lines += ["    notch " + "".join(f"  {notch} " for notch in column_notches), edge]
    for row, notch in enumerate(row_notches, 1):
        lines.append(f" {slider(f'r{row}')} {notch}  |{''.join(cell(row, column) for column in columns)} |")
    lines += [edge, click.style(f"{margin}(1) marble  O open  . closed  [ ] locked", dim=True), ""]
    lines.append(status(position) + (f"; locked: {', '.join(locked)}" if locked else ""))
    text = "\n".join(line.rstrip() for line in lines)
    return text if colour else click.unstyle(text)
