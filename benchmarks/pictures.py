"""Draws the boards that the docs show: python -m benchmarks.pictures"""

from collections.abc import Sequence

from stayalive_solver import BlindGame, Board, Game, Position, render_svg, solve
from stayalive_solver.notation.files import write_text

from .harness import RESULTS

SHORTEST_START = "33311/21322"
FORTRESS = Board(("xxoxx", "xoxox", "xooxx"), ("xxoxx", "xoxox", "xoxoo"))


def side_by_side(name: str, pictures: Sequence[str], columns: int, scale: float) -> None:
    """They are all of one size."""
    width, height = (
        int(side) for side in pictures[0].partition('viewBox="0 0 ')[2].partition('"')[0].split()
    )
    placed = (
        f'<g transform="translate({at % columns * width} {at // columns * height})">{picture}</g>'
        for at, picture in enumerate(pictures)
    )
    across, down = columns * width, -(-len(pictures) // columns) * height
    size = f'viewBox="0 0 {across} {down}" width="{scale * across:.0f}" height="{scale * down:.0f}"'
    write_text(
        RESULTS.with_name(name), f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(placed)}</svg>\n'
    )


def perfect_game() -> list[str]:
    start = Position.new(notches=SHORTEST_START)
    game = Game(start, solve(start, shortest=True).line)
    slides = [
        render_svg(position, move=move, caption=f"{ply}. player {position.turn} plays {move}")
        for ply, (position, move) in enumerate(zip(game.positions, game.moves, strict=False), 1)
        if move.slider
    ]
    return [*slides, render_svg(game.end)]


def holding_a_fortress() -> list[str]:
    before = Position.build(board=FORTRESS, notches="211/211", marbles={(1, 1): 1, (3, 1): 2}, turn=2)
    attacked = before.play("r1+")
    steps = (
        (before, "r1+", "player 2 attacks with the row"),
        (attacked, "c1-", "player 1 moves the column away"),
    )
    return [
        render_svg(at, move=move, caption=words, patterns=True, fortresses=True) for at, move, words in steps
    ]


def rules_of_thumb() -> list[str]:
    empty = BlindGame.parse(".o.../..o../.o.o./....o/..o.. 12321/12232 1 -,- 4,4")
    placed = BlindGame.parse("1o..2/1.o.2/.o.o./2.2.o/1.o.1 12321/12232 1")
    attack = BlindGame.parse("1o..2/1.o../.o.o./2.22o/1.o.1 12321/12232 1")
    return [
        render_svg(empty, move="r5c1", caption="a corner, with no hole beside it"),
        render_svg(attack, move="r4+", caption="their line, with a hole coming"),
        render_svg(placed.play("c5+", "..o.."), caption="after c5+, player 2 cannot slide it back"),
    ]


if __name__ == "__main__":
    side_by_side("perfect-game.svg", perfect_game(), columns=4, scale=0.5)
    side_by_side("fortress.svg", holding_a_fortress(), columns=2, scale=0.9)
    side_by_side("rules-of-thumb.svg", rules_of_thumb(), columns=3, scale=0.62)
