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
    """One picture for each rule."""
    empty = BlindGame.parse(".o.../..o../.o..o/....o/..o.. 12321/12232 1 -,- 4,4")
    cornered = BlindGame.parse("1o..2/..o../.o..o/....o/1.o.2 12321/12232 1 -,- 2,2")
    placed = BlindGame.parse("1o..2/1.o../.o..o/2.22o/1.o.1 12321/12232 1")
    survived = placed.play("r4+", ".....").play("r2+", ".o...")
    examples = (
        (empty, "r1c1", "take the corner"),
        (cornered, "r4c1", "no hole is beside r4c1"),
        (placed, "r4-", "row 4 holds only their marbles"),
        (placed, "r4+", "the hole at r4c5 moves left"),
        (survived, "c4-", "a slide that r4c4 has not met"),
    )
    return [render_svg(game, move=move, caption=words) for game, move, words in examples]


if __name__ == "__main__":
    side_by_side("perfect-game.svg", perfect_game(), columns=4, scale=0.5)
    side_by_side("fortress.svg", holding_a_fortress(), columns=2, scale=0.9)
    for number, picture in enumerate(rules_of_thumb(), 1):
        side_by_side(f"rule-{number}.svg", [picture], columns=1, scale=0.6)
