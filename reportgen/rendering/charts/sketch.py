"""Altair layers over named data. Users' words are only ever values, never field names or expressions.

Charts are built from Altair's schema classes: `alt.Chart` copies itself at every step, which takes
several times as long, and obeys whatever theme the caller's notebook has switched on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import altair as alt
from altair.utils.schemapi import debug_mode

from ..text import widest, wrap
from .style import INK, LEADING, SIZE, Look

Row = Mapping[str, object]
Layers = list[alt.UnitSpec | alt.LayerSpec]
View = alt.LayerSpec | alt.VConcatSpecGenericSpec | alt.HConcatSpecGenericSpec | alt.ConcatSpecGenericSpec


def own(name: str) -> alt.ExprRef:
    """A mark's property, read from its row: one layer then draws marks of many styles."""
    return alt.ExprRef(expr=f"datum.{name}")


def pixels(name: str) -> alt.PositionFieldDef:
    return alt.PositionFieldDef(field=name, type="quantitative", scale=None, axis=None)


# Altair checks each object against its schema, which is slow to load, unless it is told not to.
with debug_mode(False):
    ENDS = {"x2": alt.SecondaryFieldDef(field="x2"), "y2": alt.SecondaryFieldDef(field="y2")}
    SPAN = {"x": pixels("x"), "y": pixels("y"), **ENDS}
    HOVER = {"description": alt.Description(field="hover", type="nominal")}
    RULES = alt.MarkDef(type="rule", color=own("colour"), strokeDash=own("dash"), strokeWidth=own("weight"), aria=False)
    _BOXES = alt.MarkDef(type="rect", fill=own("fill"), stroke=own("edge"), strokeWidth=0.8, aria=False)
    _SYMBOLS = alt.MarkDef(
        type="point", shape=own("shape"), color=own("colour"), filled=True, size=40, opacity=1, aria=False
    )


def words(
    lines: Sequence[str],
    x: float,
    y: float,
    align: Literal["left", "center", "right"] = "left",
    bold: bool = False,
    colour: str = INK,
) -> list[Row]:
    """Lines of text whose middle is at height `y`."""
    top = y - (len(lines) - 1) * LEADING / 2
    style = {"align": align, "weight": "bold" if bold else "normal", "colour": colour}
    return [{"text": line, "x": x, "y": top + n * LEADING, **style} for n, line in enumerate(lines) if line]


def line(x: float, y: float, x2: float, y2: float, look: Look, weight: float = 0.8) -> Row:
    return {"x": x, "y": y, "x2": x2, "y2": y2, "colour": look.colour, "dash": look.dash, "weight": weight}


def box(x: float, y: float, width: float, height: float, fill: str, edge: str | None = None) -> Row:
    return {"x": x, "y": y, "x2": x + width, "y2": y + height, "fill": fill, "edge": edge}


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    name: str
    look: Look
    marks: frozenset[str]


class Sketch:
    """Holds a chart's rows apart from Altair, which would copy and walk them at every step."""

    def __init__(self) -> None:
        self.datasets: dict[str, Sequence[Row]] = {}
        self.cuts: list[float] = []
        """Heights at which a page may end. What is above the first and below the last is then repeated."""

    def layer(
        self, name: str, rows: Sequence[Row], mark: alt.MarkDef, encoding: Mapping[str, object] | None = None
    ) -> Layers:
        """A layer, or none if there are no rows."""
        if not rows:
            return []
        name = f"{name}_{len(self.datasets) + 1}"
        self.datasets[name] = rows
        return [alt.UnitSpec(data=alt.NamedData(name=name), mark=mark, encoding=encoding or {})]

    def texts(self, rows: Sequence[Row], size: float = SIZE) -> Layers:
        mark = alt.MarkDef(
            type="text",
            x=own("x"),
            y=own("y"),
            text=own("text"),
            align=own("align"),
            fontWeight=own("weight"),
            color=own("colour"),
            fontSize=size,
            baseline="middle",
            aria=False,
        )
        return self.layer("text", rows, mark)

    def lines(self, rows: Sequence[Row]) -> Layers:
        return self.layer("lines", rows, RULES, SPAN)

    def boxes(self, rows: Sequence[Row]) -> Layers:
        return self.layer("boxes", rows, _BOXES, SPAN)

    def symbols(self, rows: Sequence[Row]) -> Layers:
        return self.layer("symbols", rows, _SYMBOLS, {"x": pixels("x"), "y": pixels("y")})

    def legend(
        self, keys: Sequence[Key], room: float, left: float = 0, top: float = 0, upright: bool = False
    ) -> tuple[Layers, float]:
        """Entries in rows no wider than `room`, or one under another, and the height that they take."""
        texts: list[Row] = []
        lines, boxes = [], []
        symbols: list[Row] = []
        x, y, tallest = left, top, 0.0
        for key in keys:
            label = wrap(key.name, min(room - 30, 280), SIZE)
            length = widest(label, SIZE) + 30
            if x > left and (upright or x + length > left + room):
                x, y, tallest = left, y + tallest, 0
            middle = y + LEADING / 2
            if key.marks & {"line", "step", "guide"}:
                lines.append(line(x, middle, x + 24, middle, key.look, 1.6 if key.look.shape else 1))
            if "bars" in key.marks:
                boxes.append(box(x + 12, middle - 4.5, 12, 9, key.look.colour))
            if "points" in key.marks:
                symbols.append({"x": x + 12, "y": middle, "shape": key.look.shape, "colour": key.look.colour})
            texts += words(label, x + 29, y + len(label) * LEADING / 2)
            x, tallest = x + length + 14, max(tallest, len(label) * LEADING + 4)
        layers = [*self.lines(lines), *self.boxes(boxes), *self.symbols(symbols), *self.texts(texts)]
        return layers, y + tallest - top


def canvas(layers: Layers, width: float, height: float) -> alt.LayerSpec:
    """Layers side by side in one space of pixels, each with a horizontal scale of its own."""
    resolve = {"scale": {"x": "independent"}}
    return alt.LayerSpec(layer=layers, width=round(width), height=round(height), resolve=resolve)
