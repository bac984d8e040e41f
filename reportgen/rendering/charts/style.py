"""The look that all charts share. Series differ in dash and shape too, so that colour is never needed."""

from dataclasses import dataclass

from ..text import FONT

INK = "#1c2329"
QUIET = "#56616b"
RULE = "#8a949d"
FAINT = "#e6e9ec"
WASH = "#f3f6f9"
SIZE = 10.5
LEADING = 12.5
TALLEST = 780
"""What a page holds above a caption."""

# After Okabe and Ito's palette for colour-blind readers, with dark and light hues in turn.
COLOURS = ("#1f4e79", "#dd7a0b", "#00876c", "#c06a9c", "#4aa3d8", "#222222", "#a08a00")
DASHES = ((1, 0), (6, 2.5), (1.5, 2), (8, 2, 1.5, 2), (3.5, 3.5), (12, 3))
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross")
GUIDE_DASHES = ((4, 3), (1, 0), (1, 2), (8, 2, 1, 2))

CONFIG = {
    "font": FONT,
    "view": {"stroke": None},
    "axis": {
        "aria": False,
        "domainColor": RULE,
        "tickColor": RULE,
        "tickSize": 3,
        "gridColor": FAINT,
        "gridWidth": 0.6,
        "labelColor": QUIET,
        "labelFontSize": 10,
        "labelLimit": 0,
        "labelFlush": False,
        "labelOverlap": False,
        "titleColor": INK,
        "titleFontSize": SIZE,
        "titleFontWeight": "normal",
        "titlePadding": 6,
    },
    "title": {
        "aria": False,
        "color": INK,
        "fontSize": SIZE,
        "anchor": "start",
        "frame": "group",
        "offset": 5,
    },
}


@dataclass(frozen=True)
class Look:
    colour: str
    dash: tuple[float, ...]
    shape: str = ""


def series_look(place: int) -> Look:
    """The lists' lengths share no factor, so 42 series differ."""
    return Look(COLOURS[place % len(COLOURS)], DASHES[place % len(DASHES)], SHAPES[place % len(SHAPES)])


def guide_look(place: int) -> Look:
    return Look(RULE, GUIDE_DASHES[place % len(GUIDE_DASHES)])
