"""The board as plain text. Colour only adds to what the characters already say."""

from collections.abc import Sequence

import click

from ..game.position import Position, as_position
from ..hidden.blind import BlindGame, seen_position
from ..hidden.slips import Suspect, suspects_in
from .captions import OWN_TOY, board_note, heading, knowledge, status

PLAYER_COLOURS = ("bright_blue", "bright_yellow", "bright_green", "bright_magenta")
_CELL = 4


def suspects_lines(suspects: Sequence[Suspect]) -> list[str]:
    lines = [f"  {at}. {suspect.describe()}" for at, suspect in enumerate(suspects, 1)]
    return ["Some answers clash. These could be the slip, and are set aside:", *lines] if lines else []


def render_text(position: Position | BlindGame | str, *, colour: bool = False, header: bool = True) -> str:
    """The marbles, the open cells, each slider's notch, the locks and who moves.

    A `header` names the board, and `colour` adds a terminal's colour codes.
    """
    if isinstance(position, BlindGame):
        title = [f"board unknown, {position.rules} rules", knowledge(position.looks)]
        title += suspects_lines(suspects_in(position.looks, position))
        position = seen_position(position)
    else:
        position = as_position(position)
        title = [heading(position.board, position.rules), *filter(None, [board_note(position.board)])]
        title += [OWN_TOY] * (len(title) > 1)
    board, (row_notches, column_notches) = position.board, position.notches
    marbles, holes, locked = position.marbles, position.open_cells, position.locked

    def slider(name: str) -> str:
        return click.style(f"[{name}]", fg="red") if name in locked else f" {name} "

    def cell(row: int, column: int) -> str:
        if owner := marbles.get((row, column)):
            return click.style(f" ({owner})", fg=PLAYER_COLOURS[owner - 1], bold=True)
        return "  O " if (row, column) in holes else click.style("  . ", dim=True)

    columns, margin = range(1, board.width + 1), " " * 9
    edge = f"{margin}+{'-' * (_CELL * board.width + 1)}+"
    lines = [*title, ""] if header else []
    lines.append(f"{margin} " + "".join(slider(f"c{column}") for column in columns))
    lines += ["    notch " + "".join(f"  {notch} " for notch in column_notches), edge]
    for row, notch in enumerate(row_notches, 1):
        lines.append(f" {slider(f'r{row}')} {notch}  |{''.join(cell(row, column) for column in columns)} |")
    lines += [edge, click.style(f"{margin}(1) marble  O open  . closed  [ ] locked", dim=True), ""]
    lines.append(status(position) + (f"; locked: {', '.join(locked)}" if locked else ""))
    text = "\n".join(line.rstrip() for line in lines)
    return text if colour else click.unstyle(text)
