"""Vega-Lite layers over named data. Users' words are only ever values or quoted strings, never field names.

Specs are plain dicts, which the tests hold against Vega-Lite's schema: Altair takes longer to load than they to build.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..text import widest, wrap
from .style import INK, LEADING, LEGEND_SYMBOLS, SIZE

Row = Mapping[str, object]
Spec = dict[str, Any]
"""A part of a Vega-Lite spec."""
Layers = list[Spec]
View = Spec
Side = Literal["top", "right", "bottom"]


def own(name: str) -> Spec:
    """A mark's property, read from its row: one layer then draws marks of many styles."""
    return {"expr": f"datum.{name}"}


def pixels(name: str) -> Spec:
    return {"field": name, "type": "quantitative", "scale": None, "axis": None}


ENDS = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
SPAN = {"x": pixels("x"), "y": pixels("y"), **ENDS}
HOVER = {"description": {"field": "hover", "type": "nominal"}}
RULES = {"type": "rule", "color": own("colour"), "strokeDash": own("dash"), "strokeWidth": own("weight"), "aria": False}
_BOXES = {"type": "rect", "fill": own("fill"), "stroke": own("edge"), "strokeWidth": 0.8, "aria": False}
_SYMBOLS = {
    "type": "point",
    "shape": own("shape"),
    "color": own("colour"),
    "filled": True,
    "size": 40,
    "opacity": 1,
    "aria": False,
}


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


def line(x: float, y: float, x2: float, y2: float, colour: str, weight: float = 0.8) -> Row:
    return {"x": x, "y": y, "x2": x2, "y2": y2, "colour": colour, "dash": (1, 0), "weight": weight}


def box(x: float, y: float, width: float, height: float, fill: str, edge: str | None = None) -> Row:
    return {"x": x, "y": y, "x2": x + width, "y2": y + height, "fill": fill, "edge": edge}


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    name: str
    symbol: str
    dash: tuple[float, ...] = (1, 0)


class Sketch:
    """Makes a chart's layers, and holds their rows as named data sets."""

    def __init__(self) -> None:
        self.datasets: dict[str, Sequence[Row]] = {}
        self.palette: dict[str, str] = {}
        """The colour of each series."""
        self.cuts: list[float] = []
        """Heights at which a page may end. What is above the first and below the last is then repeated."""

    def layer(self, name: str, rows: Sequence[Row], mark: Spec, encoding: Mapping[str, object] | None = None) -> Layers:
        """A layer, or none if there are no rows."""
        if not rows:
            return []
        name = f"{name}_{len(self.datasets) + 1}"
        self.datasets[name] = rows
        return [{"data": {"name": name}, "mark": mark, "encoding": encoding or {}}]

    def texts(self, rows: Sequence[Row], size: float = SIZE) -> Layers:
        mark = {
            "type": "text",
            "x": own("x"),
            "y": own("y"),
            "text": own("text"),
            "align": own("align"),
            "fontWeight": own("weight"),
            "color": own("colour"),
            "fontSize": size,
            "baseline": "middle",
            "aria": False,
        }
        return self.layer("text", rows, mark)

    def lines(self, rows: Sequence[Row]) -> Layers:
        return self.layer("lines", rows, RULES, SPAN)

    def boxes(self, rows: Sequence[Row]) -> Layers:
        return self.layer("boxes", rows, _BOXES, SPAN)

    def symbols(self, rows: Sequence[Row]) -> Layers:
        return self.layer("symbols", rows, _SYMBOLS, {"x": pixels("x"), "y": pixels("y")})

    def legend(self, keys: Sequence[Key], room: float, side: Side = "bottom") -> Layers:
        """A layer without marks, for which Vega draws the legend."""
        labels = [wrap(key.name.rstrip(), min(room - 40, 240), SIZE, most=3) for key in keys]
        column = widest([text for label in labels for text in label], SIZE) + 46
        legend = {
            "title": None,
            "orient": side,
            "direction": "vertical" if side == "right" else "horizontal",
            "columns": 1 if side == "right" else max(int(room // column), 1),
            "values": [key.name for key in keys],
            "labelExpr": _by_entry(labels),
            "symbolType": {"expr": _by_entry([LEGEND_SYMBOLS[key.symbol] for key in keys])},
            "symbolDash": {"expr": _by_entry([key.dash for key in keys])},
            "symbolSize": 480,
            "symbolStrokeWidth": 1.6,
            "gridAlign": "each",
        }
        if all(len(label) == 1 for label in labels):
            legend["clipHeight"] = LEADING
        # Vega-Lite merges legends that share a field or a domain, and those of `series` are switched off.
        entry = {"field": "entry", "type": "nominal", "scale": {"domain": [*self.palette, 0]}, "legend": legend}
        mark = {"type": "point", "opacity": 1}
        return [{"data": {"values": []}, "mark": mark, "encoding": {"fill": entry, "stroke": entry}}]

    def colours(self) -> Spec:
        """Colours a row by its `series`. The range is left to the chart's config, where a user can replace it."""
        return {"field": "series", "type": "nominal", "scale": {"domain": list(self.palette)}, "legend": None}


class FacetedSketch(Sketch):
    """Gathers the rows of all panels in one table, from which Vega makes the panels."""

    NAME = "panels"

    def __init__(self) -> None:
        super().__init__()
        self.panel = 0
        self._rows: list[Row] = []
        self.datasets[self.NAME] = self._rows

    def layer(self, name: str, rows: Sequence[Row], mark: Spec, encoding: Mapping[str, object] | None = None) -> Layers:
        """The same layer for every panel, since another may have rows for it."""
        self._rows += [{**row, "panel": self.panel, "layer": name} for row in rows]
        own = {"filter": {"field": "layer", "equal": name}}
        return [{"description": name, "transform": [own], "mark": mark, "encoding": encoding or {}}]

    def used(self, layers: Layers) -> Layers:
        names = {row["layer"] for row in self._rows}
        return [layer for layer in layers if layer["description"] in names]


def _by_entry(values: Sequence[object]) -> str:
    return f"{json.dumps(values)}[datum.index]"


def canvas(layers: Layers, width: float, height: float) -> Spec:
    """Layers side by side in one space of pixels, each with a horizontal scale of its own."""
    resolve = {"scale": {"x": "independent"}}
    # Vega-Lite loses the width of a view that holds an empty layer.
    layers = [layer for layer in layers if layer.get("layer") != []]
    return {"layer": layers, "width": round(width), "height": round(height), "resolve": resolve}


def stacked(views: Sequence[View]) -> View:
    return views[0] if len(views) == 1 else {"vconcat": views, "spacing": 16}
