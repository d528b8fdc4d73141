"""The small parts of a picture, each drawn round the origin.

They use no ids and no style sheets, so pictures on one page cannot disturb each other. All text lies on a
shape of its own, so it reads on light and dark pages. Colours are from Okabe and Ito's palette for
colour-blind readers, and never carry a meaning alone.
"""

from html import escape

from ..game.solutions import MoveEstimate, MoveValue, Outcome, percent
from ..notation.text import printable

INK, PAPER, HOLE = "#1c2230", "#ffffff", "#0d1017"
MARBLE_RADIUS = 18

_MARBLES = (("#0072b2", PAPER), ("#e69f00", INK), ("#00805e", PAPER), ("#e39ac4", INK))
_GLEAM = (-0.7, -0.25, 0.75, 0.75, -0.2, -0.72)  # an arc's start, radii and end, on a marble of radius 1
_OUTCOMES = {
    Outcome.WIN: ("W", "#00694d", PAPER),
    Outcome.LOSS: ("L", "#ffc9a8", "#6b2500"),
    Outcome.DRAW: ("D", "#596273", PAPER),
    Outcome.OPEN: ("open", "#596273", PAPER),
}


def element(name: str, *children: str, **attributes: object) -> str:
    """An underscore in an attribute's name stands for a dash. None leaves the attribute out."""
    pairs = (
        f' {key.replace("_", "-")}="{value:g}"'
        if isinstance(value, float)
        else f' {key.replace("_", "-")}="{escape(printable(str(value)))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{''.join(pairs)}>{''.join(children)}</{name}>"


def at(x: float, y: float, *children: str, **attributes: object) -> str:
    return element("g", *children, transform=f"translate({x:g} {y:g})", **attributes)


def title(words: str) -> str:
    return element("title", escape(printable(words)))


def text(words: str, size: float, fill: str, **attributes: object) -> str:
    """Centred on the origin."""
    return element("text", escape(printable(words)), y=0.35 * size, font_size=size, fill=fill, **attributes)


def box(width: float, height: float, radius: float, **attributes: object) -> str:
    return element("rect", x=-width / 2, y=-height / 2, width=width, height=height, rx=radius, **attributes)


def marble(owner: int, radius: float = MARBLE_RADIUS) -> str:
    colour, ink = _MARBLES[owner - 1]
    gleam = "M{:g} {:g}A{:g} {:g} 0 0 1 {:g} {:g}".format(*(radius * part for part in _GLEAM))
    return (
        element("circle", cy=0.14 * radius, r=radius, fill=HOLE, opacity=0.3)
        + element("circle", r=radius, fill=colour, stroke=INK, stroke_opacity=0.55)
        + element(
            "path",
            d=gleam,
            fill="none",
            stroke=PAPER,
            opacity=0.7,
            stroke_width=radius / 7,
            stroke_linecap="round",
        )
        + text(str(owner), 1.1 * radius, ink, font_weight=700)
    )


def hole() -> str:
    """The rim shows on the far side, as when looking down into one."""
    return element("circle", r=20, fill="#4a5263") + element(
        "path", d="M-19.2 5.6A20 20 0 1 1 19.2 5.6A21.5 21.5 0 0 1 -19.2 5.6", fill=HOLE
    )


def dimple() -> str:
    return element("circle", r=20, fill="#e9e1cd", stroke="#cdc2a6", stroke_width=1.5)


def falling_mark() -> str:
    ring = element("circle", r=23, fill="none", stroke="#b23c00", stroke_width=3, stroke_dasharray="6 4")
    arrow = element("path", d="M0 -5V5M-4 1L0 5L4 1", fill="none", stroke=PAPER, stroke_width=2)
    return ring + at(17, -17, element("circle", r=9, fill="#b23c00"), arrow)


def fortress_mark() -> str:
    """A small tower, in the cell's upper left corner."""
    tower = "M-6 7V-7H-3V-4H-1.5V-7H1.5V-4H3V-7H6V7Z"
    return at(-19, -18, element("path", d=tower, fill="#5b3e96", stroke=PAPER, stroke_width=1))


def risk_mark(risk: float) -> str:
    """It stands above the marble, and leaves its number free."""
    return at(10, -21, box(34, 14, 6, fill="#a33300"), text(percent(risk), 11.5, PAPER, font_weight=700))


def suspect_mark() -> str:
    return at(
        -18, 18, element("circle", r=9, fill="#c2185b", stroke=PAPER), text("!", 14, PAPER, font_weight=700)
    )


def asked_mark(is_blank: bool) -> str:
    frame = box(50, 50, 6, fill="none", stroke="#8a2be2", stroke_width=4)
    return frame + (text("?", 22, "#6a1fb0", font_weight=700) if is_blank else "")


def padlock() -> str:
    shackle = element("path", d="M-4 -1V-4a4 4 0 0 1 8 0V-1", fill="none", stroke=PAPER, stroke_width=2)
    return shackle + at(0, 3, box(13, 10, 2, fill=PAPER))


def bead(is_hole: bool, colour: str) -> str:
    """One slot of a hidden strip."""
    if is_hole:
        return element("circle", r=4.5, fill=HOLE, stroke=colour, stroke_width=1.5)
    return box(8, 8, 1, fill=PAPER, stroke=colour, stroke_width=1.5)


def badge(value: MoveValue | MoveEstimate, mover: int) -> str:
    """A proved value is solid, such as W13. An estimate of the mover's chance is dashed and slanted."""
    chance = percent(value.chances[mover - 1]) if value.chances else None
    if isinstance(value, MoveEstimate):
        outline = box(40, 17, 4, fill=PAPER, stroke="#596273", stroke_dasharray="3 2")
        return outline + text(chance or percent((1 + value.score) / 2), 12, INK, font_style="italic")
    letter, fill, ink = _OUTCOMES[value.outcome]
    words = chance if chance and value.outcome == Outcome.OPEN else f"{letter}{value.plies or ''}"
    return box(38, 18, 9, fill=fill) + text(words, 12.5, ink, font_weight=700)
