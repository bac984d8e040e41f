"""Draws charts: each becomes a Vega-Lite spec, which vl-convert turns into SVG, once for all formats."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from reportgen.report.charts import Bars, Chart, Flow, Forest, Goals, HeatMap, Picture, Plot
from reportgen.workers import engine

from ..drawing import Drawing
from ..text import printable
from .bars import draw_bars
from .flow import draw_flow
from .forest import draw_forest
from .goals import draw_goals
from .heat_map import draw_heat_map
from .picture import draw_picture
from .plot import draw_plot
from .sketch import Sketch, Spec, View
from .style import CONFIG, PAPER, SCREEN, Sheet

if TYPE_CHECKING:
    import altair as alt

    AltairChart = alt.LayerChart | alt.ConcatChart | alt.VConcatChart | alt.FacetChart

_SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"


def draw(chart: Chart, sheet: Sheet = PAPER) -> list[Drawing]:
    """One drawing, or several if the chart is taller than the sheet."""
    if isinstance(chart, Picture):
        return [draw_picture(chart, sheet.width)]
    return [Drawing(spec, engine.to_svg(spec), tuple(cuts)) for spec, cuts in _specs(chart, sheet)]


def to_altair(chart: Chart) -> "AltairChart":
    """The chart in one piece, to be shown, restyled or saved with Altair's own methods."""
    import altair as alt

    kinds: dict[str, type[AltairChart]] = {
        "layer": alt.LayerChart,
        "concat": alt.ConcatChart,
        "vconcat": alt.VConcatChart,
        "facet": alt.FacetChart,
    }
    ((spec, _),) = _specs(printable(chart), SCREEN)
    kind = next(kind for key, kind in kinds.items() if key in spec)
    datasets = spec.pop("datasets")
    # Through JSON, Altair gets a copy of the parts that charts share, with lists for tuples.
    whole: Any = kind.from_dict(json.loads(json.dumps(spec | {"$schema": alt.SCHEMA_URL})), validate=False)
    whole.datasets = datasets
    return cast("AltairChart", whole)


def _specs(chart: Chart, sheet: Sheet) -> list[tuple[Spec, list[float]]]:
    return [(_whole(sketch, view), sketch.cuts) for sketch, view in _views(chart, sheet)]


def _whole(sketch: Sketch, view: View) -> Spec:
    colours = {"range": {"category": list(sketch.palette.values())}} if sketch.palette else {}
    return {"$schema": _SCHEMA, "config": CONFIG | colours, "padding": 2, **view, "datasets": sketch.datasets}


def _views(chart: Chart, sheet: Sheet) -> Iterator[tuple[Sketch, View]]:
    match chart:
        case Plot():
            return draw_plot(chart, sheet)
        case Forest():
            return draw_forest(chart, sheet)
        case Bars():
            return draw_bars(chart, sheet)
        case HeatMap():
            return draw_heat_map(chart, sheet)
        case Flow():
            return draw_flow(chart, sheet)
        case Goals():
            return draw_goals(chart, sheet)
        case Picture():
            raise TypeError("A picture is no Altair chart.")
