"""Calibration and Bland–Altman plots of a measurement. Groups of cases stand in for single ones."""

from collections.abc import Iterable

from reportgen.metrics import Topic
from reportgen.report.blocks import Block, Figure, Paragraph
from reportgen.report.charts import Axis, Panel, Plot, Series
from reportgen.report.figures.panels import Place
from reportgen.report.view import View
from reportgen.results.terms import plain

from .places import in_targets, targets

_LIMITS = ("lower_agreement_limit", "upper_agreement_limit")


def blocks(view: View, topic: Topic) -> list[Block]:
    if topic == "calibration":
        return list(filter(None, [calibration_figure(view)]))
    return [_reading_note(view), *filter(None, [agreement_figure(view)])] if topic == "accuracy" else []


def _reading_note(view: View) -> Paragraph:
    outcome = view.endpoint.outcome
    unit = f" {outcome.unit}" if outcome.unit else ""
    text = _titled(view, "Errors are predicted minus observed") + ", so a positive bias means predictions run high."
    if outcome.tolerance:
        text += f" The declared tolerance is ±{plain(outcome.tolerance)}{unit}."
    return Paragraph(text)


def _titled(view: View, title: str) -> str:
    unit = view.endpoint.outcome.unit
    return f"{title} ({unit})" if unit else title


def _span(values: Iterable[float | None]) -> tuple[float, float]:
    known = [value for value in values if value is not None]
    margin = (max(known) - min(known)) / 20 or 1.0
    return min(known) - margin, max(known) + margin


def calibration_figure(view: View) -> Figure | None:
    curves = {place.title: curve for place in targets(view) if (curve := place.curve("value_groups"))}
    if not curves:
        return None
    span = _span(value for c in curves.values() for value in (*c.x, *c.y, *c.lower, *c.upper))
    axes = Axis(_titled(view, "Mean predicted"), span), Axis(_titled(view, "Mean observed"), span)
    panels = tuple(
        Panel(title, (Series("", "guide", span, span), Series("", "points", c.x, c.y, c.lower, c.upper)), *axes)
        for title, c in curves.items()
    )
    caption = (
        f"Observed against predicted {view.endpoint.outcome.label}{in_targets(view)}, in groups of about equal "
        f"size by prediction, with {view.numbers.interval_name}. The diagonal is perfect calibration."
    )
    return Figure(view.id("value_calibration"), caption, Plot(panels))


def agreement_figure(view: View) -> Figure | None:
    by_place = {place.title: series for place in targets(view) if (series := _agreement_series(place))}
    if not by_place:
        return None
    every = [each for series in by_place.values() for each in series]
    x = Axis(_titled(view, "Mean of predicted and observed"), _span(v for each in every for v in each.x))
    y = Axis(_titled(view, "Predicted − observed"), _span(v for s in every for v in (*s.y, *s.lower, *s.upper)))
    panels = tuple(Panel(title, tuple(series), x, y) for title, series in by_place.items())
    caption = (
        f"The Bland–Altman plot of {view.endpoint.outcome.label}{in_targets(view)}. So that no patient is shown, "
        f"each point is the mean error of a group of {view.unit}, and its bar spans that group's 95% limits "
        "of agreement. The lines are those of the whole cohort."
    )
    return Figure(view.id("bland_altman"), caption, Plot(panels, square=len(panels) > 1))


def _agreement_series(place: Place) -> list[Series]:
    bias, lower, upper = (place.curve("agreement_groups", name) for name in ("bias", *_LIMITS))
    if not (bias and lower and upper and bias.x == lower.x == upper.x):
        return []
    across = _span(bias.x)
    series = [
        Series(name, "guide", across, (row.estimate, row.estimate))
        for name, metric in (("Bias", "bias"), *(("Limits of agreement", limit) for limit in _LIMITS))
        if (row := place.row(metric)) and row.estimate is not None
    ]
    return [*series, Series("Groups", "points", bias.x, bias.y, lower.y, upper.y)]
