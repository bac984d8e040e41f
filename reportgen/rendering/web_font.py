"""The letters that a page's charts use, as an embedded font. In any other font their labels would collide."""

import base64
import io

from fontTools.ttLib import TTFont

from .text import FONTS

FAMILY = "Report Charts"
"""The font's licence reserves its own name for the unchanged font."""
_NOTICES = [0, 13, 14]  # of the font's names: the copyright, and the licence with its address
_UNUSED_TABLES = ("FFTM", "GDEF", "GPOS", "GSUB", "kern")


def font_faces(text: str) -> str:
    """CSS that defines `FAMILY` for the characters of `text`."""
    return "".join(
        f'@font-face {{ font-family: "{FAMILY}"; font-weight: {weight}; src: url("{_subset(face, text)}"); }}\n'
        for face, weight in (("Regular", 400), ("Bold", 700))
    )


def _subset(face: str, text: str) -> str:
    from fontTools import subset  # slow to load, and the PDF need not wait for it

    options = subset.Options(hinting=False, name_IDs=_NOTICES, layout_features=[])
    subsetter, packed = subset.Subsetter(options), io.BytesIO()
    subsetter.populate(text=text)
    with TTFont(FONTS / f"LiberationSans-{face}.ttf", recalcTimestamp=False, recalcBBoxes=False) as font:
        for table in _UNUSED_TABLES:
            del font[table]  # the subsetter would read a table before it drops it
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(packed)
    return f"data:font/woff;base64,{base64.b64encode(packed.getvalue()).decode()}"
