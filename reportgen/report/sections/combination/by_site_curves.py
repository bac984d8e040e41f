"""Each site's calibration and decision curve, in figures that do not grow with the number of sites."""

import math
from collections.abc import Iterator

from reportgen import catalogue
from reportgen.report.blocks import Figure
from reportgen.report.charts import Axis, Panel, Plot, Series
from reportgen.report.view import View
from reportgen.results import Curve

_MOST_PANELS = 12


def figures(view: View) -> Iterator[Figure]:
    for model in view.main_models:
        for metric, noun in (("calibration_groups", "risk"), ("value_groups", "value")):
            curves, which = _largest(view, model, metric)
            if curves:
                values = [value for curve in curves for value in (*curve.x, *curve.y)]
                domain = (0.0, math.ceil(10 * max(values)) / 10) if noun == "risk" else (min(values), max(values))
                panels = tuple(_calibration(curve, noun, domain) for curve in curves)
                caption = (
                    f"Calibration at {which}{view.about('', model)}. Points are groups of {view.unit} with similar"
                    " predictions, less any that a site hides. The diagonal is perfect calibration."
                )
                yield Figure(view.id("site-calibration", model), caption, Plot(panels, columns=4))
        curves, which = _largest(view, model, "decision_curve")
        if curves:
            top = max(0.01, *(max(curve.y) for curve in curves))
            panels = tuple(_decision(view, curve, top) for curve in curves)
            caption = f"Decision curves at {which}{view.about('', model)}."
            yield Figure(view.id("site-decision", model), caption, Plot(panels, columns=4))


def _largest(view: View, model: str, metric: str) -> tuple[list[Curve], str]:
    curves = view.curves(analysis=catalogue.SITES, model=model, metric=metric)
    sizes = {row.level: row.n or 0 for row in view.select(analysis=catalogue.SITES, model=model, metric="count")}
    curves.sort(key=lambda curve: -sizes.get(curve.level, 0))
    if len(curves) > _MOST_PANELS:
        return curves[:_MOST_PANELS], f"the {_MOST_PANELS} largest of {len(sizes):,} sites"
    return curves, "each site" if len(curves) == len(
        sizes
    ) else f"the {len(curves)} of {len(sizes)} sites that share it"


def _calibration(curve: Curve, noun: str, domain: tuple[float, float]) -> Panel:
    series = Series("", "guide", domain, domain), Series("", "points", curve.x, curve.y)
    return Panel(curve.level, series, Axis(f"Predicted {noun}", domain), Axis(f"Observed {noun}", domain))


def _decision(view: View, curve: Curve, top: float) -> Panel:
    place = {"analysis": catalogue.PERFORMANCE, "model": curve.model, "variable": curve.variable, "level": curve.level}
    risks = (row.estimate for metric in ("prevalence", "observed_risk") for row in view.select(**place, metric=metric))
    series = [Series("Model", "line", curve.x, curve.y)]
    if (risk := next(risks, None)) is not None:
        thresholds = tuple(risk * step / 8 for step in range(12) if risk * step < 8)
        series.append(Series("Treat all", "guide", thresholds, tuple((risk - at) / (1 - at) for at in thresholds)))
    series.append(Series("Treat none", "guide", (0.0, 1.0), (0.0, 0.0)))
    axes = Axis("Threshold risk", (0.0, 1.0)), Axis("Net benefit", (-0.15 * top, 1.05 * top))
    return Panel(curve.level, tuple(series), *axes)
