"""One panel of free-response curves."""

from collections.abc import Iterator, Sequence

from reportgen import catalogue

from ..charts import Axis, Panel, Series
from ..numbers import capitalised
from ..reader_words import condition_title
from ..view import View
from .panels import MOST_BANDS, UNIT, Lines, Place

_POINT = ("lesion_sensitivity", "false_marks_per_case")


def froc_panel(title: str, lines: Lines, small: bool = False) -> Panel:
    series = tuple(each for name, place in lines.items() for each in _series(name, place, len(lines), small))
    return _panel(title, series)


def readers_panel(view: View, cohort: str, title: str) -> Panel | None:
    """A curve for each condition, with the readers' mean operating point."""
    series = []
    for curve in view.curves(analysis=catalogue.READERS, cohort=cohort, metric="froc"):
        name, place = condition_title(view.spec, curve.model), {"cohort": cohort, "model": curve.model}
        series.append(Series(name, "line", curve.x, curve.y))
        found, false = (view.one(analysis=catalogue.READERS, **place, metric=metric) for metric in _POINT)
        if found and false and found.estimate is not None and false.estimate:
            series.append(Series(name, "points", (false.estimate,), (found.estimate,)))
    return _panel(title, tuple(series)) if series else None


def _panel(title: str, series: tuple[Series, ...]) -> Panel:
    rates = [rate for each in series for rate in each.x]
    x = Axis("False marks per case", (min(rates), 1.05 * max(rates)), log=True, doubling=True)
    return Panel(title, series, x, Axis("Lesion sensitivity", UNIT, percent=True))


def _series(name: str, place: Place, lines: int, small: bool) -> Iterator[Series]:
    if not (curve := place.curve("froc")):
        return
    numbers, cpm, note = place.view.numbers, place.row("cpm"), ""
    if cpm and cpm.estimate is not None:
        prefix = "CPM" if lines == 1 else name if len(name) <= 18 and not small else ""
        note = f"{prefix} {numbers.bare(cpm) if small or lines > 1 else numbers.text(cpm)}".strip()
    band = (curve.lower, curve.upper) if lines <= MOST_BANDS else ((), ())
    yield Series(name, "line", curve.x, curve.y, *band, note=note)
    found, false = map(place.row, _POINT)
    has_threshold = any(model.name == place.model and model.threshold is not None for model in place.view.models)
    if has_threshold and found and false and found.estimate is not None and false.estimate:
        words = "; ".join(f"{capitalised(numbers.label(row.metric))} {numbers.text(row)}" for row in (found, false))
        yield Series(name, "points", (false.estimate,), (found.estimate,), labels=(words,))


def froc_legend(view: View, drawn: Sequence[Panel]) -> str:
    series = [each for panel in drawn for each in panel.series]
    parts = [
        "False marks are on a logarithmic scale. Numbers are the CPM, the mean sensitivity at 1/8 to 8 per case.",
        f"Bands are pointwise {view.numbers.interval_name}s." if any(each.lower for each in series) else "",
        "A point marks the threshold." if any(each.mark == "points" for each in series) else "",
    ]
    return " ".join(filter(None, parts))
