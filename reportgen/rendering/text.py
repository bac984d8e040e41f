"""Makes any text safe to print, and measures and wraps it in the document's font."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import repeat
from pathlib import Path
from typing import TypeVar, cast

from fontTools.ttLib import TTFont

FONT = "Liberation Sans"
TEMPLATES = Path(str(files("reportgen.templates")))
FONTS = TEMPLATES / "fonts"
TEXT_WIDTH = 642
"""Between the margins of either paper size, in CSS pixels, which are the unit of every length here."""

# XML forbids most of these, and the direction overrides could reverse a number that follows them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufffe\uffff]")
_SPACING = re.compile("[\t\r\u2028\u2029]")

Part = TypeVar("Part")


def printable(part: Part) -> Part:
    """A copy of a document, or of a part of one, with each control character spelled out as its escape."""
    if isinstance(part, str):
        spelled = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], part)
        return cast(Part, _SPACING.sub(" ", spelled))
    if isinstance(part, tuple):
        return cast(Part, tuple(item if isinstance(item, float) else printable(item) for item in part))
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{field.name: printable(getattr(part, field.name)) for field in fields(part)})
    return part


@cache
def _advances(bold: bool) -> dict[str, float]:
    with TTFont(FONTS / f"LiberationSans-{'Bold' if bold else 'Regular'}.ttf") as font:
        em, metrics = font["head"].unitsPerEm, font["hmtx"]
        return {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}


def width(text: str, size: float, bold: bool = False) -> float:
    """A character that the font lacks counts as a square, which is right for Chinese and safe for most."""
    return size * sum(map(_advances(bold).get, text, repeat(1.0)))


def widest(lines: list[str], size: float, bold: bool = False) -> float:
    return max((width(line, size, bold) for line in lines), default=0.0)


def wrap(text: str, room: float, size: float, bold: bool = False, most: int = 5) -> list[str]:
    """Lines no wider than `room`. Past `most` lines the middle goes, since labels often differ at the end."""
    lines = [line for part in text.split("\n") for line in _lines(part, room, size, bold)] or [""]
    if len(lines) <= most:
        return lines
    return [*lines[: most - 2], lines[most - 2][:-2] + "…", lines[-1]]


def _lines(text: str, room: float, size: float, bold: bool) -> Iterator[str]:
    line = ""
    for word in filter(None, text.split(" ")):
        if width(longer := f"{line} {word}" if line else word, size, bold) <= room:
            line = longer
            continue
        if line:
            yield line
        line = ""
        for character in word:
            if line and width(line + character, size, bold) > room:
                yield line
                line = ""
            line += character
    if line:
        yield line


def beyond_font(text: str) -> str:
    """The characters that some other font must supply."""
    return "".join(sorted(set(text) - set(_advances(False))))
