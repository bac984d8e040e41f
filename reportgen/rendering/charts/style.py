"""The look that all charts share. Series differ in dash and shape too, so that colour is never needed."""

import math
from dataclasses import dataclass

from ..text import FONT, TEXT_WIDTH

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
"""The three lists' lengths let 42 series differ."""
GREYS = ("#56616b", "#b4bcc3")
# A legend has one size of symbol, which suits a line. These outlines are the shapes at a third of that size.
LEGEND_SYMBOLS = {
    "stroke": "stroke",
    "circle": "M-.25,0A.25,.25,0,1,1,.25,0A.25,.25,0,1,1,-.25,0Z",
    "square": "M-.25,-.25H.25V.25H-.25Z",
    "triangle-up": "M0,-.25L.28,.25H-.28Z",
    "diamond": "M0,-.3L.3,0L0,.3L-.3,0Z",
    "triangle-down": "M0,.25L.28,-.25H-.28Z",
    "cross": "M0,-.35V.35M-.35,0H.35",
}
GUIDE_DASHES = ((4, 3), (8, 2, 1, 2), (1, 0), (1, 2))
# A verdict's ink and the ground behind it, as in the tables.
TONES = {
    "good": ("#0b5a41", "#dff1ea"),
    "bad": ("#962a12", "#fbe3dc"),
    "unsure": ("#6b4a00", "#fcf0d0"),
    "neutral": ("#3b4650", "#e9ecef"),
}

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
        "labelOverlap": True,
        "labelSeparation": 5,
        "titleColor": INK,
        "titleFontSize": SIZE,
        "titleFontWeight": "normal",
        "titlePadding": 6,
    },
    "legend": {
        "aria": False,
        "labelColor": INK,
        "labelFontSize": SIZE,
        "labelLimit": 0,
        "columnPadding": 16,
        "offset": 10,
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
class Sheet:
    """The room that a chart is drawn for. What is taller is drawn in parts."""

    width: float
    height: float = math.inf

    @property
    def narrow(self) -> bool:
        return self.width < TEXT_WIDTH

    @property
    def paged(self) -> bool:
        return math.isfinite(self.height)


PAPER = Sheet(TEXT_WIDTH, TALLEST)
SCREEN = Sheet(TEXT_WIDTH)
PHONE = Sheet(350)
