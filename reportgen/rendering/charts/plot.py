"""Curves, points and histograms in panels."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import altair as alt

from reportgen.report.charts import Axis, Panel, Plot, Series
from reportgen.report.numbers import decimal

from ..text import TEXT_WIDTH, widest, wrap
from .scales import Ruler, ruler
from .sketch import ENDS, HOVER, Key, Layers, Row, Sketch, View, canvas, own
from .style import SIZE, Look, guide_look, series_look

GUTTER = 56
"""The room for a panel's vertical axis."""
INSET = 4
"""Keeps marks at the end of an axis whole."""
HOVER_POINTS = 24
PANELS_A_PAGE = 9
_BOUNDS = {"y": {"field": "lower"}, "y2": {"field": "upper"}}


def draw_plot(plot: Plot) -> Iterator[tuple[Sketch, View]]:
    keys = _keys(plot)
    looks = {name: key.look for name, key in keys.items()}
    named = [key for key in keys.values() if key.name]
    curves = [key for key in keys.values() if "guide" not in key.marks]
    count = len(plot.panels)
    columns = min(count, 2 if count == 4 or (not plot.square and count < 7) else 3)
    width = min(TEXT_WIDTH // columns - GUTTER - 4, ((220, 205, 205, 175)[min(count, 4) - 1]) if plot.square else 520)
    height = width if plot.square else 170 if count == 1 else 145 if count == 2 else 115
    for start in range(0, count, PANELS_A_PAGE):
        sketch = Sketch()
        panels = [_panel(sketch, p, plot, looks, width, height) for p in plot.panels[start : start + PANELS_A_PAGE]]
        grid = alt.ConcatSpecGenericSpec(concat=panels, columns=columns, spacing=12)
        if not named or (len(named) == 1 and named == curves):
            yield sketch, grid
        elif count == 1 and plot.square:
            room = min(widest([key.name for key in named], SIZE) + 32, 240)
            layers, tall = sketch.legend(named, room, top=4, upright=True)
            yield sketch, alt.HConcatSpecGenericSpec(hconcat=[grid, canvas(layers, room, tall)], spacing=20)
        else:
            room = columns * (width + GUTTER) - GUTTER - 10
            layers, tall = sketch.legend(named, room)
            yield (
                sketch,
                alt.VConcatSpecGenericSpec(vconcat=[grid, canvas(layers, room, tall - 4)], spacing=10),
            )


def _identity(series: Series) -> tuple[str, bool]:
    return series.name, series.mark == "guide"


def _keys(plot: Plot) -> dict[tuple[str, bool], Key]:
    keys: dict[tuple[str, bool], Key] = {}
    for series in sorted((s for panel in plot.panels for s in panel.series), key=lambda s: s.mark == "guide"):
        guide = series.mark == "guide"
        place = sum(is_guide == guide for _, is_guide in keys)
        key = Key(series.name, guide_look(place) if guide else series_look(place), frozenset())
        key = keys.get(_identity(series), key)
        keys[_identity(series)] = replace(key, marks=key.marks | {series.mark})
    return keys


def _panel(
    sketch: Sketch, panel: Panel, plot: Plot, looks: dict[tuple[str, bool], Look], width: int, height: int
) -> alt.LayerSpec:
    bars = [series for series in panel.series if series.mark == "bars"]
    slot = _slot(panel)
    # Panels that measure the same thing share a range, so that they can be compared by eye.
    alike = [other for other in plot.panels if (other.x, other.y) == (panel.x, panel.y)]
    across = ruler(panel.x, (x for other in alike for x in _across(other)))
    up = ruler(panel.y, (y for other in alike for y in _up(other)))
    rows: dict[str, list[Row]] = {name: [] for name in ("bands", "bars", "whiskers", "points", "hover")}
    curves: Layers = []
    for series in sorted(panel.series, key=lambda series: series.mark != "guide"):
        look = looks[_identity(series)]
        points = _points(series, look, across, up)
        inside = [p for p, x, y in zip(points, series.x, series.y, strict=True) if _shown(x, y, across, up)]
        if series.mark == "bars":
            share = 0.86 * slot / len(bars)
            offset = bars.index(series) * share - 0.43 * slot
            rows["bars"] += [
                {**point, "x": x + offset, "x2": x + offset + share, "y": up.clamp(y), "y2": up.clamp(0)}
                for point, x, y in zip(points, series.x, series.y, strict=True)
                if y is not None
            ]
        elif series.mark == "points":
            rows["points"] += inside
            rows["whiskers"] += [point for point in inside if point["lower"] is not None]
        else:
            curves += _curve(sketch, series, points, look)
            if series.mark != "guide":
                rows["hover"] += inside[:: math.ceil(len(inside) / HOVER_POINTS) or 1]
    return alt.LayerSpec(
        layer=_marks(sketch, rows, curves),
        encoding={
            "x": across.position("x", INSET, width - INSET, _axis(across, width, horizontal=True)),
            "y": up.position("y", height - INSET, INSET, _axis(up, height, horizontal=False)),
        },
        width=width,
        height=height,
        title=alt.TitleParams(text=wrap(panel.title, width, SIZE, True)) if panel.title else alt.Undefined,
    )


def _slot(panel: Panel) -> float:
    """The width of a histogram's bin."""
    steps = (abs(b - a) for series in panel.series if series.mark == "bars" for a, b in pairwise(series.x))
    return min(filter(None, steps), default=1.0)


def _across(panel: Panel) -> Iterator[float]:
    for series in panel.series:
        reach = _slot(panel) / 2 if series.mark == "bars" else 0
        yield from (x + side * reach for x in series.x for side in (-1, 1))


def _up(panel: Panel) -> Iterator[float | None]:
    for series in panel.series:
        yield from series.y + series.lower + series.upper + ((0.0,) if series.mark == "bars" else ())


def _shown(x: float, y: float | None, across: Ruler, up: Ruler) -> bool:
    return y is not None and across.holds(x) and up.holds(y)


def _points(series: Series, look: Look, across: Ruler, up: Ruler) -> list[Row]:
    points: list[Row] = []
    for place, (x, y) in enumerate(zip(series.x, series.y, strict=True)):
        lower, upper = (series.lower[place], series.upper[place]) if series.lower else (None, None)
        drawable = y is not None and (y > 0 or not up.axis.log) and (x > 0 or not across.axis.log)
        where = "" if y is None else f"{_reading(across.axis, x)}; {_reading(up.axis, y)}"
        text = series.labels[place] if series.labels else ": ".join(filter(None, [series.name, where]))
        bounded = lower is not None or upper is not None
        points.append(
            {
                "x": x,
                "y": y if drawable else None,
                "lower": up.clamp(-math.inf if lower is None else lower) if bounded else None,
                "upper": up.clamp(math.inf if upper is None else upper) if bounded else None,
                "colour": look.colour,
                "shape": look.shape,
                "hover": text,
            }
        )
    return points


def _reading(axis: Axis, value: float) -> str:
    if axis.ticks and 0 <= round(value) < len(axis.ticks):
        return axis.ticks[round(value)]
    number = decimal(100 * value, 1) + "%" if axis.percent else decimal(value, 3 if abs(value) < 100 else 0)
    return f"{axis.title} {number}"


def _curve(sketch: Sketch, series: Series, points: list[Row], look: Look) -> Layers:
    shape: Literal["step-after", "linear"] = "step-after" if series.mark == "step" else "linear"
    # An area's points are sorted along x, and a line's are kept in their order.
    band = alt.MarkDef(type="area", color=look.colour, opacity=0.14, interpolate=shape, clip=True, aria=False)
    stroke = alt.MarkDef(
        type="line",
        color=look.colour,
        strokeDash=list(look.dash),
        strokeWidth=1 if series.mark == "guide" else 1.6,
        strokeJoin="round",
        interpolate=shape,
        order=False,
        clip=True,
        aria=False,
    )
    bounds = [{key: point[key] for key in ("x", "lower", "upper")} for point in points if series.lower]
    path = [{key: point[key] for key in ("x", "y")} for point in points]
    return sketch.layer("band", bounds, band, _BOUNDS) + sketch.layer("curve", path, stroke)


def _marks(sketch: Sketch, rows: dict[str, list[Row]], curves: Layers) -> Layers:
    bars = alt.MarkDef(type="rect", fill=own("colour"), clip=True)
    whiskers = alt.MarkDef(type="rule", color=own("colour"), aria=False)
    unseen = alt.MarkDef(type="point", color=own("colour"), filled=True, size=110, opacity=0)
    points = alt.MarkDef(
        type="point",
        fill=own("colour"),
        shape=own("shape"),
        stroke="white",
        strokeWidth=0.6,
        size=42,
        opacity=1,
    )
    layers = [
        *sketch.layer("bars", rows["bars"], bars, {**ENDS, **HOVER}),
        *curves,
        *sketch.layer("whiskers", rows["whiskers"], whiskers, _BOUNDS),
        *sketch.layer("hover", rows["hover"], unseen, HOVER),
        *sketch.layer("points", rows["points"], points, HOVER),
    ]
    # Without any layer there would be no axes either.
    return layers or sketch.layer("nothing", [{"x": None, "y": None}], unseen)


def _axis(along: Ruler, length: int, horizontal: bool) -> alt.Axis:
    title = wrap(along.axis.title, length + 24, SIZE) if along.axis.title else None
    names = along.axis.ticks
    if not names:
        values, style = along.ticks(length if horizontal else 1.4 * length)
        return alt.Axis(title=title, values=values, format=style, grid=True, domain=False, ticks=False, labelPadding=3)
    slot = length / len(names)
    slanted = horizontal and widest([word for name in names for word in name.split()], 10) > slot - 4
    labels = [wrap(name, slot - 4 if horizontal and not slanted else 110, 10, most=3) for name in names]
    every = math.ceil((3 + 13 * max(map(len, labels))) / slot) if slanted or not horizontal else 1
    return alt.Axis(
        title=title,
        values=list(range(0, len(names), every)),
        labelExpr=f"{json.dumps(labels)}[datum.value]",
        labelAngle=-45 if slanted else 0,
        grid=False,
    )
