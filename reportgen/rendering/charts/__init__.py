"""Draws charts: Altair builds a Vega-Lite spec, and vl-convert turns it into SVG, once for all formats."""

from collections.abc import Iterator

import vl_convert
from altair import SCHEMA_URL
from altair.utils.schemapi import debug_mode

from reportgen.report.charts import Bars, Chart, Flow, Forest, HeatMap, Plot

from ..drawing import Drawing
from ..text import FONTS
from .bars import draw_bars
from .flow import draw_flow
from .forest import draw_forest
from .heat_map import draw_heat_map
from .plot import draw_plot
from .sketch import Sketch, View
from .style import CONFIG

vl_convert.register_font_directory(str(FONTS))


def draw(chart: Chart) -> list[Drawing]:
    """One drawing, or several if the chart is taller than a page."""
    # Altair would check every object against its schema. The tests do that instead.
    with debug_mode(False):
        return [_converted(sketch, view) for sketch, view in _views(chart)]


def _converted(sketch: Sketch, view: View) -> Drawing:
    frame = {"$schema": SCHEMA_URL, "config": CONFIG, "padding": 2}
    spec = frame | view.to_dict(validate=False) | {"datasets": sketch.datasets}
    return Drawing(spec, vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]), tuple(sketch.cuts))


def _views(chart: Chart) -> Iterator[tuple[Sketch, View]]:
    match chart:
        case Plot():
            return draw_plot(chart)
        case Forest():
            return draw_forest(chart)
        case Bars():
            return draw_bars(chart)
        case HeatMap():
            return draw_heat_map(chart)
        case Flow():
            return draw_flow(chart)
