"""Curves, points and histograms in panels. Vega draws the axes and the legend."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from reportgen.report.charts import Axis, Counts, Panel, Plot, Series, Strip

from ..text import widest, wrap
from .scales import Ruler, ruler
from .series import Look, SeriesLayers, legend_keys, looks_of
from .sketch import FacetedSketch, Layers, Sketch, Spec, View
from .style import INK, LEADING, SIZE, Sheet

INSET = 4
"""Keeps marks at the end of an axis whole."""
SPACING = 10
MOST_FULL_SIZE = 6
"""More panels than this are small multiples."""


@dataclass(frozen=True)
class _Grid:
    columns: int
    width: int
    height: int
    gutter: float
    """The room for a panel's vertical axis."""
    small: bool
    """Small multiples name their axes only along the edges of the grid."""
    shared: bool
    """Small multiples with equal axes have those only along the edges too."""
    hover: bool
    """Curves show their values under the pointer, of which a phone has none."""


def draw_plot(plot: Plot, sheet: Sheet) -> Iterator[tuple[Sketch, View]]:
    grid, keys, looks = _grid(plot, sheet), legend_keys(plot), looks_of(plot)
    tallest = (
        grid.height
        + (32 if grid.shared else 50 if grid.small else 75)
        + max(_beneath_height(p, grid) for p in plot.panels)
    )
    most = (
        grid.columns * max(int((sheet.height - (60 if grid.shared else 20)) // tallest), 1)
        if sheet.paged
        else len(plot.panels)
    )
    for start in range(0, len(plot.panels), most):
        sketch, panels = FacetedSketch() if grid.shared else Sketch(), plot.panels[start : start + most]
        sketch.palette = {name: look.colour for name, look in looks.items()}
        if not keys:
            legend: Layers = []
        elif len(plot.panels) == 1 and plot.square and not sheet.narrow:
            legend = sketch.legend(keys, sheet.width - grid.width - grid.gutter - 20, "right")
        else:
            legend = sketch.legend(keys, grid.columns * (grid.width + grid.gutter) - grid.gutter)
        if isinstance(sketch, FacetedSketch):
            yield sketch, _facets(sketch, plot, looks, panels, grid, legend)
            continue
        views = [
            _PanelView(sketch, plot, looks, panel, grid, *_titled(grid, panels, place)).view(
                legend if place == 0 else []
            )
            for place, panel in enumerate(panels)
        ]
        yield sketch, {"concat": views, "columns": grid.columns, "spacing": SPACING}


def _grid(plot: Plot, sheet: Sheet) -> _Grid:
    count = len(plot.panels)
    counted = [name for p in plot.panels if isinstance(p.beneath, Counts) for name, _ in p.beneath.rows]
    small = count > MOST_FULL_SIZE and not counted and len({(p.x.title, p.y.title) for p in plot.panels}) == 1
    if sheet.narrow:
        columns = 2 if small else 1
    elif plot.columns:
        columns = min(count, plot.columns)
    elif small:
        columns = 5 if count > 12 else 4
    else:
        columns = min(count, 2 if count == 4 or counted or not plot.square else 3)
    shared = small and len({(p.x, p.y) for p in plot.panels}) == 1 and all(map(_can_be_facet, plot.panels))
    gutter = 6 if shared else max(34 if small else 50, widest(counted, 10) + 24)
    widest_panel = 520 if not plot.square else 240 if columns == 1 else 205 if columns == 2 else 175
    width = int(min((sheet.width - (40 if shared else 24 if small else 4)) // columns - gutter - SPACING, widest_panel))
    height = width if plot.square else min(170 if count == 1 else 145 if count == 2 else 115, width)
    return _Grid(columns, width, height, gutter, small, shared, hover=not small and not sheet.narrow)


def _can_be_facet(panel: Panel) -> bool:
    """Facets are made from rows, so a panel without any would be left out."""
    return not panel.beneath and any(series.x for series in panel.series if series.mark in ("line", "step", "guide"))


def _facets(
    sketch: FacetedSketch, plot: Plot, looks: dict[str, Look], panels: tuple[Panel, ...], grid: _Grid, legend: Layers
) -> View:
    """Vega lays out one description of a panel many times faster than one description for each."""
    every = [series for panel in plot.panels for series in panel.series]
    across = ruler(panels[0].x, (x for series in every for x in series.x + series.ends))
    up = ruler(panels[0].y, _heights(every))
    for place, panel in enumerate(panels):
        sketch.panel = place
        # Every panel adds its rows, and the last one's layers serve them all.
        others = every if place == len(panels) - 1 else []
        marks = SeriesLayers(sketch, looks, panel.series, across, up, large=False, hover=False, others=others)
        curves, notes = marks.layers(), marks.notes(grid.width, grid.height)
    position = {
        "x": across.position("x", INSET, grid.width - INSET, _axis(across, grid.width, True, horizontal=True)),
        "y": up.position("y", grid.height - INSET, INSET, _axis(up, grid.height, True, horizontal=False)),
    }
    layers = [{"layer": sketch.used(curves), "encoding": position}, *sketch.used(notes), *legend]
    titles = [wrap(panel.title, grid.width, SIZE, True, most=2) for panel in panels]
    header = {
        "title": None,
        "labelExpr": f"{json.dumps(titles)}[datum.value]",
        "labelAnchor": "start",
        "labelColor": INK,
        "labelFontSize": SIZE,
        "labelFontWeight": "bold",
        "labelPadding": 2,
    }
    return {
        "data": {"name": sketch.NAME},
        "facet": {"field": "panel", "type": "ordinal", "header": header},
        "spec": {"layer": layers, "width": grid.width, "height": grid.height},
        "columns": grid.columns,
        "spacing": SPACING + grid.gutter,
    }


def _titled(grid: _Grid, panels: tuple[Panel, ...], place: int) -> tuple[bool, bool]:
    """Whether a panel names its horizontal axis, and its vertical one."""
    return not grid.small or place >= len(panels) - grid.columns, not grid.small or place % grid.columns == 0


def _beneath_height(panel: Panel, grid: _Grid) -> float:
    if isinstance(panel.beneath, Counts):
        return LEADING * len(panel.beneath.rows)
    return max(round(grid.height / 4), 24) if panel.beneath else 0


@dataclass(frozen=True)
class _PanelView:
    sketch: Sketch
    plot: Plot
    looks: dict[str, Look]
    panel: Panel
    grid: _Grid
    x_titled: bool
    y_titled: bool

    def view(self, legend: Layers) -> View:
        panel, width = self.panel, self.grid.width
        # Panels that measure the same thing share a range, so that they can be compared by eye.
        alike = [other for other in self.plot.panels if (other.x, other.y) == (panel.x, panel.y)]
        series = [each for other in alike for each in other.series]
        strips = [each for other in alike if isinstance(other.beneath, Strip) for each in other.beneath.series]
        across = ruler(panel.x, (x for each in series + strips for x in each.x + each.ends))
        x_axis = _axis(across, width, self.x_titled, horizontal=True)
        is_strip = isinstance(panel.beneath, Strip)
        grid_only = across.guide(width, title=None, labels=False, ticks=False, domain=False, grid=True)
        up = ruler(panel.y, _heights(series))
        main = self._layer(panel.series, across, grid_only if is_strip else x_axis, up, self.grid.height, legend)
        if panel.title:
            main["title"] = {"text": wrap(panel.title, width + 12, SIZE, True, most=3)}
        if isinstance(panel.beneath, Strip):
            up, height = ruler(panel.beneath.y, _heights(strips)), _beneath_height(panel, self.grid)
            below = self._layer(panel.beneath.series, across, x_axis, up, height, [])
        elif panel.beneath:
            below = self._counts(panel.beneath, across)
        else:
            return main
        return {"vconcat": [main, below], "spacing": 2 if is_strip else 6}

    def _layer(
        self, series: tuple[Series, ...], across: Ruler, x_axis: Spec, up: Ruler, height: float, legend: Layers
    ) -> Spec:
        width = self.grid.width
        y_axis = _axis(up, height, self.y_titled, horizontal=False, minExtent=24)
        marks = SeriesLayers(self.sketch, self.looks, series, across, up, not self.grid.small, self.grid.hover)
        position = {
            "x": across.position("x", INSET, width - INSET, x_axis),
            "y": up.position("y", height - INSET, INSET, y_axis),
        }
        layers: Layers = [{"layer": marks.layers(), "encoding": position}, *marks.notes(width, height), *legend]
        return {"layer": layers, "width": width, "height": height}

    def _counts(self, counts: Counts, across: Ruler) -> Spec:
        rows = [
            {"series": name, "x": x, "text": text}
            for name, texts in counts.rows
            for x, text in zip(counts.x, texts, strict=True)
        ]
        names = {"title": None, "domain": False, "ticks": False, "labelPadding": 16, "labelOverlap": False}
        encoding = {
            "x": across.position("x", INSET, self.grid.width - INSET, None),
            "y": {"field": "series", "type": "nominal", "sort": None, "axis": names},
            "text": {"field": "text", "type": "nominal"},
            "color": self.sketch.colours(),
        }
        return {
            "layer": self.sketch.layer("counts", rows, {"type": "text", "fontSize": 10, "aria": False}, encoding),
            "width": self.grid.width,
            "height": _beneath_height(self.panel, self.grid),
            "title": {"text": counts.title, "fontWeight": "normal", "frame": "bounds", "offset": 2},
        }


def _heights(series: list[Series]) -> Iterator[float | None]:
    for each in series:
        yield from each.y + each.lower + each.upper + ((0.0,) if each.mark == "bars" else ())


def _axis(along: Ruler, length: float, titled: bool, horizontal: bool, **look: Any) -> Spec:
    title = wrap(along.axis.title, length + 24, SIZE) if along.axis.title and titled else None
    if along.axis.ticks:
        return _categories(along.axis, length, horizontal, title=title, **look)
    if length < 60:
        return along.guide(length, title=title, grid=False, domain=False, ticks=False, labels=False, **look)
    return along.guide(length, title=title, grid=True, domain=False, ticks=False, labelPadding=3, **look)


def _categories(axis: Axis, length: float, horizontal: bool, **look: Any) -> Spec:
    slot = length / len(axis.ticks)
    slanted = horizontal and widest([word for name in axis.ticks for word in name.split()], 10) > slot - 6
    labels = [wrap(name, slot - 6 if horizontal and not slanted else 110, 10, most=3) for name in axis.ticks]
    # Vega would judge slanted labels by their upright boxes, and drop too many.
    every = math.ceil((3 + 13 * max(map(len, labels))) / slot) if slanted else 1
    return dict(
        values=list(range(0, len(labels), every)),
        labelExpr=f"{json.dumps(labels)}[datum.value]",
        labelAngle=-45 if slanted else 0,
        labelOverlap=not horizontal,
        grid=False,
        **look,
    )
