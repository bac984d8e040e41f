"""The marks of a panel's series: one layer for each kind of mark, whatever the number of series."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.report.charts import Axis, Plot, Series, Strip
from reportgen.report.numbers import decimal

from .scales import Ruler
from .sketch import ENDS, HOVER, Key, Layers, Row, Sketch, own
from .style import COLOURS, DASHES, GREYS, GUIDE_DASHES, LEADING, RULE, SHAPES

HOVER_POINTS = 24
_BOUNDS = {"y": {"field": "lower"}, "y2": {"field": "upper"}}
_PIECES = {"detail": {"field": "piece", "type": "nominal"}}


def legend_keys(plot: Plot) -> list[Key]:
    """None where the only named series is the only one, which the caption names."""
    looks = looks_of(plot)
    named = [name for name in looks if name.strip()]
    if len(named) == 1 and named == [name for name, look in looks.items() if look.shape]:
        return []
    marks: dict[str, set[str]] = defaultdict(set)
    for series in _every(plot):
        marks[_identity(series)].add(series.mark)
    keys = []
    for name in named:
        if marks[name] & {"line", "step", "guide", "region"}:
            keys.append(Key(name, "stroke", looks[name].dash))
        else:
            keys.append(Key(name, "square" if "bars" in marks[name] else looks[name].shape))
    return keys


@dataclass(frozen=True)
class Look:
    colour: str
    dash: tuple[float, ...]
    shape: str = ""


def _every(plot: Plot) -> Iterator[Series]:
    yield from (series for panel in plot.panels for series in panel.series)
    yield from (series for p in plot.panels if isinstance(p.beneath, Strip) for series in p.beneath.series)


def _identity(series: Series) -> str:
    """A space sets a guide apart from a curve of the same name."""
    return f"{series.name} " if series.mark == "guide" else series.name


def looks_of(plot: Plot) -> dict[str, Look]:
    curves = dict.fromkeys(_identity(series) for series in _every(plot) if series.mark not in ("guide", "bars"))
    bars = dict.fromkeys(_identity(series) for series in _every(plot) if series.mark == "bars")
    # The first dash is kept for the unnamed diagonal, so that named guides look the same with it and without.
    guides = dict.fromkeys([" ", *(_identity(series) for series in _every(plot) if series.mark == "guide")])
    looks = {
        name: Look(COLOURS[place % len(COLOURS)], DASHES[place % len(DASHES)], SHAPES[place % len(SHAPES)])
        for place, name in enumerate(curves)
    }
    # Under curves, bars stay in the background.
    fills = GREYS if curves else COLOURS
    looks |= {name: Look(fills[place % len(fills)], DASHES[0], "square") for place, name in enumerate(bars)}
    return looks | {name: Look(RULE, GUIDE_DASHES[place % len(GUIDE_DASHES)]) for place, name in enumerate(guides)}


@dataclass(frozen=True)
class SeriesLayers:
    sketch: Sketch
    looks: dict[str, Look]
    series: tuple[Series, ...]
    across: Ruler
    up: Ruler
    large: bool
    hover: bool
    """Whether curves show their values under the pointer."""
    others: Sequence[Series] = ()
    """Those of other panels that share these layers."""

    def layers(self) -> Layers:
        rows, layer, colour = self._rows(), self.sketch.layer, {"color": self.sketch.colours()}
        bars = {"type": "rect", "stroke": "white", "strokeWidth": 0.5, "clip": self._overflows("bars")}
        regions = {
            "type": "line",
            "filled": True,
            "fillOpacity": 0.14,
            "order": False,
            "clip": self._overflows("region"),
            "aria": False,
        }
        unseen = {"type": "point", "filled": True, "size": 110, "opacity": 0}
        size = 42 if self.large else 20
        points = {
            "type": "point",
            "filled": True,
            "shape": own("shape"),
            "stroke": "white",
            "strokeWidth": 0.6,
            "size": size,
            "opacity": 1,
        }
        layers = [
            *layer("bars", rows["bars"], bars, colour | ENDS | HOVER),
            *layer("regions", rows["regions"], regions, colour | _PIECES),
            *self._curves(rows, "linear"),
            *self._curves(rows, "step-after"),
            *layer("whiskers", rows["whiskers"], {"type": "rule", "aria": False}, colour | _BOUNDS),
            *layer("hover", rows["hover"], unseen, colour | HOVER),
            *layer("points", rows["points"], points, colour | HOVER),
        ]
        # Without any layer there would be no axes either.
        return layers or layer("nothing", [{"x": None, "y": None}], unseen)

    def notes(self, width: float, height: float) -> Layers:
        noted = [series for series in self.series if series.note]
        rows = [
            {"series": _identity(series), "text": series.note, "y": height - 9 - LEADING * place}
            for place, series in enumerate(reversed(noted))
        ]
        mark = {
            "type": "text",
            "x": width - 7,
            "y": own("y"),
            "text": own("text"),
            "align": "right",
            "baseline": "alphabetic",
            "fontSize": 9.6 if self.large else 9,
        }
        return self.sketch.layer("notes", rows, mark, {"color": self.sketch.colours()})

    def _overflows(self, *marks: str) -> bool:
        """Clipping doubles the time that a picture takes, so it is asked for only where something runs off."""
        chosen = [series for series in (*self.series, *self.others) if series.mark in marks]
        across = all(self.across.holds(x) for series in chosen for x in series.x + series.ends)
        return not (across and all(y is None or self.up.holds(y) for series in chosen for y in series.y))

    @property
    def _band_overflows(self) -> bool:
        return not all(
            self.across.holds(x) for series in (*self.series, *self.others) if series.lower for x in series.x
        )

    def _curves(self, rows: dict[str, list[Row]], shape: Literal["linear", "step-after"]) -> Layers:
        encoding = {"color": self.sketch.colours()} | _PIECES
        # An area's points are sorted along x, and a line's are kept in their order.
        band = {"type": "area", "fillOpacity": 0.14, "interpolate": shape, "clip": self._band_overflows, "aria": False}
        line = {
            "type": "line",
            "strokeDash": own("dash"),
            "strokeWidth": own("weight"),
            "strokeJoin": "round",
            "interpolate": shape,
            "order": False,
            "clip": self._overflows("line", "step", "region", "guide"),
            "aria": False,
        }
        bands = self.sketch.layer(f"{shape}_bands", rows[f"{shape} bands"], band, encoding | _BOUNDS)
        return bands + self.sketch.layer(f"{shape}_curves", rows[shape], line, encoding)

    def _rows(self) -> dict[str, list[Row]]:
        rows: dict[str, list[Row]] = defaultdict(list)
        for piece, series in enumerate(sorted(self.series, key=lambda series: series.mark != "guide")):
            look = self.looks[_identity(series)]
            points = [self._point(series, place) for place in range(len(series.x))]
            bounded = [point | limits for place, point in enumerate(points) if (limits := self._limits(series, place))]
            if series.mark == "bars":
                rows["bars"] += [
                    point | {"x2": series.ends[place], "y2": self.up.clamp(0), "hover": self._words(series, place)}
                    for place, point in enumerate(points)
                    if point["y"]
                ]
            elif series.mark == "points":
                rows["points"] += [point | {"shape": look.shape} for point in self._inside(series, 1)]
                rows["whiskers"] += [
                    point for point in bounded if point["y"] is not None and self.across.holds(point["x"])
                ]
            else:
                shape = "step-after" if series.mark == "step" else "linear"
                stroke = {"piece": piece, "dash": look.dash, "weight": 1.6 if series.mark in ("line", "step") else 1}
                closing = points[:1] if series.mark == "region" else []
                rows[shape] += [point | stroke for point in points + closing]
                rows[f"{shape} bands"] += [point | {"piece": piece} for point in bounded]
                if series.mark == "region":
                    rows["regions"] += [point | {"piece": piece} for point in points]
                elif series.mark != "guide" and self.hover:
                    rows["hover"] += self._inside(series, math.ceil(len(points) / HOVER_POINTS) or 1)
        return rows

    def _point(self, series: Series, place: int) -> dict[str, Any]:
        x, y = series.x[place], series.y[place]
        drawable = y is not None and (y > 0 or not self.up.axis.log) and (x > 0 or not self.across.axis.log)
        return {"series": _identity(series), "x": x, "y": y if drawable else None}

    def _limits(self, series: Series, place: int) -> dict[str, Any]:
        """An end without a bound runs to the edge of the panel."""
        lower, upper = (series.lower[place], series.upper[place]) if series.lower else (None, None)
        if (lower is None and upper is None) or (series.x[place] <= 0 and self.across.axis.log):
            return {}
        return {
            "lower": self.up.clamp(-math.inf if lower is None else lower),
            "upper": self.up.clamp(math.inf if upper is None else upper),
        }

    def _inside(self, series: Series, every: int) -> list[dict[str, object]]:
        return [
            self._point(series, place) | {"hover": self._words(series, place)}
            for place, (x, y) in enumerate(zip(series.x, series.y, strict=True))
            if place % every == 0 and y is not None and self.across.holds(x) and self.up.holds(y)
        ]

    def _words(self, series: Series, place: int) -> str:
        if series.labels:
            return series.labels[place]
        where = f"{_reading(self.across.axis, series.x[place])}; {_reading(self.up.axis, series.y[place] or 0)}"
        return ": ".join(filter(None, [series.name, where]))


def _reading(axis: Axis, value: float) -> str:
    if axis.ticks and 0 <= round(value) < len(axis.ticks):
        return axis.ticks[round(value)]
    number = decimal(100 * value, 1) + "%" if axis.percent else decimal(value, 3 if abs(value) < 100 else 0)
    return f"{axis.title} {number}"
