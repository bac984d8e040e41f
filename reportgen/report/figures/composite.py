"""A manuscript's one figure of discrimination, calibration and net benefit in the validation cohorts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from string import ascii_uppercase

from ..blocks import Figure
from ..charts import Panel, Plot
from ..prose import joined, named
from ..view import View, cohort_named, endpoint_label
from . import curves, panels
from .froc import froc_panel
from .panels import Place

_MOST_MODELS = 3
_MOST_COHORTS = 3


@dataclass(frozen=True)
class _Part:
    kind: str
    panel: Panel


def composite_figure(view: View) -> Figure | None:
    """None for an outcome without these curves. With many cohorts, their ROC curves as small multiples."""
    if not view.endpoint.outcome.positive:
        return None
    if len(view.targets) > _MOST_COHORTS:
        figure = curves.froc_figure(view) or curves.roc_figure(view)
        return replace(figure, id=view.id("curves")) if figure else None
    models = list(dict.fromkeys([*view.main_models, *(model.name for model in view.models)]))[:_MOST_MODELS]
    rows = [list(_parts(view, cohort, models)) for cohort in view.targets]
    lettered = dict(zip(ascii_uppercase, (part for row in rows for part in row), strict=False))
    if not lettered:
        return None
    drawn = tuple(replace(part.panel, title=f"{letter}. {part.panel.title}") for letter, part in lettered.items())
    where = f" in {cohort_named(view.targets[0])}" if len(view.targets) == 1 else ", by validation cohort"
    subject = f"Performance of {joined(map(named, models))} for {endpoint_label(view.endpoint)}{where}."
    is_grid = len(rows) > 1 and len({len(row) for row in rows}) == 1 and 1 < len(rows[0]) <= 3
    chart = Plot(drawn, columns=len(rows[0]) if is_grid else None)
    return Figure(view.id("curves"), " ".join([subject, *_legends(view, lettered)]), chart)


def _parts(view: View, cohort: str, models: list[str]) -> Iterator[_Part]:
    """Several cohorts leave room for the calibration of only the first model."""
    places = {model: Place(view, cohort, model) for model in models}
    alone, first = len(view.targets) == 1, places[models[0]]

    def title(words: str, model: str = "") -> str:
        return ", ".join(filter(None, [words, model if len(view.models) > 1 else "", "" if alone else cohort]))

    top = panels.highest_risk([first]) if alone else 0
    calibrated = [place for place in places.values() if place.curves(*panels.CALIBRATION)]
    calibrated = calibrated if alone and not top else calibrated[:1]
    domain = panels.calibration_range(calibrated)
    tall = [
        _Part("calibration", panel)
        for place in calibrated
        for panel in panels.calibration_panels(title("Calibration", place.model), place, domain)
    ]
    if top:
        tall.append(_Part("survival", panels.survival_panel(title("Risk groups", first.model), first, top)))
    decision = [_Part("decision", panel) for panel in panels.decision_panels(title("Decision curve"), places)]
    if lines := {model: place for model, place in places.items() if place.curve("froc")}:
        yield _Part("froc", froc_panel(title("FROC curve"), lines))
    if lines := {model: place for model, place in places.items() if place.curve("roc")}:
        yield _Part("roc", panels.roc_panel(title(panels.roc_title(view)), lines))
    # Panels with something beneath them share the last row.
    yield from tall + decision if len(tall) == 1 else decision + tall


def _legends(view: View, lettered: dict[str, _Part]) -> Iterator[str]:
    for kind in dict.fromkeys(part.kind for part in lettered.values()):
        own = {letter: part.panel for letter, part in lettered.items() if part.kind == kind}
        if legend := curves.LEGENDS[kind](view, list(own.values())):
            yield f"({', '.join(own)}) {legend}"
