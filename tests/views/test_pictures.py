from xml.etree import ElementTree

import click
from hypothesis import given

from stayalive_solver import Board, Position, analyse, render_svg, render_text, solve
from tests.helpers import HARD_START, SMALL
from tests.strategies import positions

SVG = "{http://www.w3.org/2000/svg}"


def parts(svg, attribute):
    return {part.get(attribute): part for part in ElementTree.fromstring(svg).iter() if part.get(attribute)}


def words(part):
    return [text.text for text in part.iter(f"{SVG}text")]


def test_the_terminal_picture():
    position = Position.parse(f"{SMALL} moves r2-")
    assert render_text(position).splitlines() == [
        "board mini, standard rules",
        "",
        "           c1  c2  c3",
        "    notch   2   1   1",
        "         +-------------+",
        "  r1  1  |  .  (1) (1) |",
        " [r2] 2  |  O   O  (2) |",
        "  r3  2  | (2)  .   O  |",
        "         +-------------+",
        "         (1) marble  O open  . closed  [ ] locked",
        "",
        "player 2 to slide; locked: r2",
    ]
    coloured = render_text(position, colour=True)
    assert coloured != render_text(position) == click.unstyle(coloured)


def test_only_travel_says_that_its_patterns_are_ours():
    assert ["not the toy's own" in render_text(Position.new(name)) for name in ("travel", "classic")] == [
        True,
        False,
    ]


@given(positions(placed=False, plies=25))
def test_the_svg_shows_the_marbles_and_the_legal_moves(position):
    svg = render_svg(position, patterns=True)
    assert set(parts(svg, "data-move")) == set(map(str, position.legal_moves()))
    shown = {cell: words(part) for cell, part in parts(svg, "data-cell").items() if words(part)}
    assert shown == {f"r{row}c{column}": [str(owner)] for (row, column), owner in position.marbles.items()}
    assert not parts(svg, "id") and "<style" not in svg and not parts(svg, "class")


def test_values_go_on_handles_and_cells_with_estimates_apart():
    handles = parts(solve(SMALL)._repr_svg_(), "data-handle")
    assert (words(handles["r2-"]), words(handles["c2+"])) == (["r2-", "W7"], ["c2+", "L4"])
    placing = solve(Position.new("mini", seed=1), all_moves=True)
    cells = parts(placing._repr_svg_(), "data-move")
    assert {move: words(part) for move, part in cells.items()} == {
        str(v.move): [v.outcome[0].upper()] for v in placing.moves
    }
    assert all(
        words(part)[0].endswith("%")
        for part in parts(analyse(HARD_START, seconds=0.05)._repr_svg_(), "data-move").values()
    )


def test_the_marbles_that_a_move_drops_are_marked():
    position = Position.parse(SMALL)
    move = next(move for move in position.legal_moves() if position.drops(move))
    cells = parts(render_svg(position, move=move), "data-cell")
    marked = {cell for cell, part in cells.items() if part.find("*[@data-part='falling']") is not None}
    assert marked == {f"r{row}c{column}" for row, column in position.drops(move)}


def test_a_name_stays_text():
    mini = Board.named("mini")
    position = Position.new(Board(mini.rows, mini.columns, name='</title><script a="b">[red]\x1b[2J\0'))
    root = ElementTree.fromstring(position._repr_svg_())
    assert '</title><script a="b">' in root.find(f"{SVG}title").text and not list(root.iter(f"{SVG}script"))
    assert "[red]" in render_text(position) and "\x1b[2J" not in render_text(position, colour=True)
