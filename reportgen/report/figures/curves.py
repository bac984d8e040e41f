"""The figures of one endpoint's curves. Each is one figure, whatever the number of models and cohorts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reportgen import catalogue

from ..blocks import Figure
from ..charts import Panel, Plot, Series, Strip
from ..prose import joined, named
from ..view import View, cohort_named, endpoint_label
from . import panels
from .froc import froc_legend, froc_panel
from .panels import CALIBRATION, HISTOGRAMS, Lines, Place

_MOST_LINES = 5
_MOST_FULL_SIZE = 6
_MOST_PANELS = 60
_BARS = (
    "A bar that spans several bins or values holds them together, as too few patients had each; the outermost bars"
    " include any more extreme values."
)


def roc_figure(view: View) -> Figure | None:
    compared = _compared(_places(view, "roc"))
    drawn = [panels.roc_panel(title, lines, len(compared) > _MOST_FULL_SIZE) for title, lines in compared.items()]
    return _figure(view, "roc", panels.roc_title(view) + "s", _roc_legend(view, drawn), compared.values(), drawn)


def froc_figure(view: View) -> Figure | None:
    compared = _compared(_places(view, "froc"))
    drawn = [froc_panel(title, lines, len(compared) > _MOST_FULL_SIZE) for title, lines in compared.items()]
    return _figure(view, "froc", "FROC curves", froc_legend(view, drawn), compared.values(), drawn, square=False)


def precision_recall_figure(view: View) -> Figure | None:
    compared = _compared(_places(view, "precision_recall"))
    drawn = [panels.precision_panel(title, lines) for title, lines in compared.items()]
    legend = "They depend on prevalence."
    return _figure(view, "precision_recall", "Precision–recall curves", legend, compared.values(), drawn)


def calibration_figure(view: View) -> Figure | None:
    places = _fewer(_places(view, *CALIBRATION)) if view.endpoint.outcome.positive else []
    if len(places) > 2:
        places = [place for place in places if place.cohort in view.detailed] or places
    domain, small = panels.calibration_range(places), len(places) > _MOST_FULL_SIZE
    drawn = [panel for place in places for panel in panels.calibration_panels(place.title, place, domain, small)]
    drawn = [unnamed(panel) for panel in drawn]
    return _figure(view, "calibration", "Calibration", _calibration_legend(view, drawn), _alone(places), drawn)


def scores_figure(view: View, places: list[Place] | None = None) -> Figure | None:
    places = _fewer(_places(view, *HISTOGRAMS) if places is None else places)
    drawn = [panels.histogram_panel(place.title, place) for place in places]
    return _figure(view, "scores", "Distribution of the output by outcome", _BARS, _alone(places), drawn, square=False)


def uncalibrated_scores_figure(view: View) -> Figure | None:
    """For the models whose distribution no calibration plot shows."""
    places = [place for place in _places(view, *HISTOGRAMS) if not place.curves(*CALIBRATION)]
    return scores_figure(view, places if len({place.model for place in places}) <= _MOST_LINES else [])


def decision_figure(view: View) -> Figure | None:
    places = _places(view, "decision_curve")
    if len({place.model for place in places}) <= _MOST_LINES:
        compared = _by_cohort(places)
    else:
        compared = {place.title: {"": place} for place in _fewer(places)}
    drawn = [panel for title, lines in compared.items() for panel in panels.decision_panels(title, lines)]
    legend = _decision_legend(view, drawn)
    return _figure(view, "decision", "Decision curves", legend, compared.values(), drawn, square=False)


def survival_figure(view: View) -> Figure | None:
    places = [place for place in _places(view, "event_curve") if place.cohort in view.targets]
    if len(places) > _MOST_FULL_SIZE:
        places = [place for place in places if place.model == places[0].model]
    if not (top := panels.highest_risk(places)):
        return None
    drawn = [panels.survival_panel(place.title, place, top) for place in places]
    title = "Observed risk over time"
    return _figure(view, "survival", title, _survival_legend(view, drawn), _alone(places), drawn, square=False)


def unnamed(panel: Panel) -> Panel:
    """For a panel whose title names its one model, so that all such panels look alike."""
    return replace(panel, series=tuple(replace(each, name="") for each in panel.series))


def _places(view: View, *metrics: str) -> list[Place]:
    every = (Place(view, cohort, model.name) for model in view.models for cohort in view.cohorts)
    return [place for place in every if place.curves(*metrics)]


def _fewer(places: list[Place]) -> list[Place]:
    """Where a panel each would be too many, the development cohort goes first, and then the lesser models."""
    if len(places) > _MOST_FULL_SIZE:
        places = [place for place in places if place.cohort in place.view.targets] or places
    if len(places) > _MOST_PANELS:
        places = [place for place in places if place.model == places[0].model]
    return places


def _by_cohort(places: list[Place]) -> dict[str, Lines]:
    cohorts = [cohort for place in places[:1] for cohort in place.view.cohorts]
    grouped = {cohort: {place.model: place for place in places if place.cohort == cohort} for cohort in cohorts}
    return {cohort: lines for cohort, lines in grouped.items() if lines}


def _compared(places: list[Place]) -> dict[str, Lines]:
    """A panel a cohort with a line a model or, with many models, the other way round."""
    models = list(dict.fromkeys(place.model for place in places))
    if len(models) <= _MOST_LINES:
        return _by_cohort(places)
    if len({place.cohort for place in places}) > _MOST_LINES:
        return _by_cohort([place for place in places if place.model in models[:_MOST_LINES]])
    return {model: {place.cohort: place for place in places if place.model == model} for model in models}


def _alone(places: list[Place]) -> list[Lines]:
    return [{"": place} for place in places]


def _figure(
    view: View, name: str, title: str, legend: str, shown: Iterable[Lines], drawn: list[Panel], square: bool = True
) -> Figure | None:
    if not drawn:
        return None
    places = [place for lines in shown for place in lines.values()]
    models = joined((named(place.model) for place in places), most=3)
    cohorts = list(dict.fromkeys(place.cohort for place in places))
    where = ", by cohort" if len(cohorts) > 1 else f" in {cohort_named(cohorts[0])}"
    caption = f"{title}: {models} for {endpoint_label(view.endpoint)}{where}. {legend}".strip()
    if len(drawn) == 1 and len(cohorts) == len(view.cohorts) == 1 and drawn[0].title == places[0].title:
        drawn = [replace(drawn[0], title="")]
    return Figure(view.id(f"{name}-figure"), caption, Plot(tuple(drawn), square or len(drawn) > _MOST_FULL_SIZE))


def _series(drawn: Sequence[Panel]) -> Iterator[Series]:
    return (series for panel in drawn for series in panel.series)


def _roc_legend(view: View, drawn: Sequence[Panel]) -> str:
    marked = any(series.mark == "points" for series in _series(drawn))
    alone = all(sum(series.mark == "line" for series in panel.series) == 1 for panel in drawn)
    intervals = f" ({view.numbers.interval_name})" if alone and len(drawn) <= _MOST_FULL_SIZE else ""
    point = " A point marks the threshold." if marked else ""
    return f"Numbers are the AUROC{intervals}, and the diagonal is chance.{point}"


def _calibration_legend(view: View, drawn: Sequence[Panel]) -> str:
    smooth = any(series.mark == "line" for series in _series(drawn))
    parts = [
        f"Points are groups of {view.unit} of similar risk, with {view.numbers.interval_name}s.",
        "The line is a smooth fit with its pointwise interval, drawn where there are cases." if smooth else "",
        "The diagonal is perfect calibration.",
    ]
    if any(isinstance(panel.beneath, Strip) for panel in drawn):
        parts.append("Bars show how predicted risks are spread in each outcome group; sparse bins are merged.")
    return " ".join(filter(None, parts))


def _decision_legend(view: View, drawn: Sequence[Panel]) -> str:
    banded = any(series.lower for series in _series(drawn))
    return f"Bands around net benefit are pointwise {view.numbers.interval_name}s." if banded else ""


def estimator(view: View) -> str:
    competing = view.select(analysis=catalogue.PERFORMANCE, metric="competing_by_horizon")
    return "Aalen–Johansen" if competing else "Kaplan–Meier"


def _survival_legend(view: View, drawn: Sequence[Panel]) -> str:
    return (
        f"{estimator(view)} estimates at evenly spaced times, in groups of about equal size by the model’s output."
        " A curve stops where fewer than five patients are at risk."
    )


LEGENDS = {
    "froc": froc_legend,
    "roc": _roc_legend,
    "calibration": _calibration_legend,
    "decision": _decision_legend,
    "survival": _survival_legend,
}
"""What a caption must say of each kind of panel."""
