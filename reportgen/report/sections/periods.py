"""Performance and drift by calendar period."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.report.wording import worded
from reportgen.results import MISSING_LEVEL, Estimate
from reportgen.results.appraisal import LEAST_CHANGE, LEAST_MISCALIBRATION

from ..blocks import Block, Cell, Figure, Paragraph, Section, Table
from ..charts import Axis, Panel, Plot, Series
from ..daggers import sparse_notes
from ..numbers import capitalised, percent
from ..side_by_side import Row, by_place, other_models_note, size_cell, size_header
from ..view import View
from .drift.display import CHANCE_NOTE, CHART_FEATURES, PSI_GUIDES, PSI_NOTE, drift_map, psi_text, subject

_PANELS = 4
_TABLED_FEATURES = 5
_DRIFT = ("psi", "missing")


def sections(view: View) -> list[Section]:
    blocks: list[Block] = []
    for cohort in view.targets:
        rows = view.select(analysis=catalogue.PERIODS, cohort=cohort)
        for (_, model), own in by_place(row for row in rows if row.metric not in _DRIFT).items():
            blocks += _performance(view, cohort, model, own) if model in view.main_models else ()
        if rows:
            blocks += _drift(view, cohort, [row for row in rows if row.metric in _DRIFT])
    return [Section(view.id("periods"), "Calendar time", tuple(blocks))] if blocks else []


def _performance(view: View, cohort: str, model: str, rows: list[Estimate]) -> Iterator[Block]:
    numbers, found = view.numbers, {(row.level, row.metric): row for row in rows}
    periods = list(dict.fromkeys(row.level for row in rows))
    metrics = list(dict.fromkeys(row.metric for row in rows if row.metric != "count" and view.shows(row.metric)))
    dated = [period for period in periods if period != MISSING_LEVEL]
    about = f"by calendar period{view.about(cohort, model)}, with {numbers.interval_name}s"
    panels = tuple(_panel(view, [found[period, metric] for period in dated]) for metric in metrics[:_PANELS])
    caption = f"Performance {about}. The line is broken wherever a period has no estimate."
    is_drawn = len(dated) > 2 and model == view.models[0].name and bool(panels)
    if is_drawn:
        yield Figure(view.id("periods", "chart", cohort, model), caption, Plot(panels, square=False))
    table: tuple[Row, ...] = tuple(
        (
            _name(period),
            size_cell(found[period, "count"]),
            *(numbers.cell(found[period, metric], counts=False) for metric in metrics),
        )
        for period in periods
    )
    header = ("Period", size_header(view), *(capitalised(numbers.label(metric)) for metric in metrics))
    notes = (*sparse_notes(rows), *other_models_note(view))
    has_changed = any(each.kind == "changed_over_time" and each.model == model for each in view.results.findings)
    id = view.id("periods", "table", cohort, model)
    yield Table(id, f"Performance {about}.", header, table, notes=notes, on_request=is_drawn and not has_changed)


def _name(period: str) -> str:
    return "No date" if period == MISSING_LEVEL else period


def _panel(view: View, rows: list[Estimate]) -> Panel:
    x, y = tuple(map(float, range(len(rows)))), tuple(row.estimate for row in rows)
    lower, upper = tuple(row.lower for row in rows), tuple(row.upper for row in rows)
    labels = tuple(f"{row.level}: {view.numbers.text(row)}" for row in rows)
    series = (Series("", "line", x, y), Series("", "points", x, y, lower, upper, labels))
    return Panel("", series, Axis("Period", ticks=tuple(row.level for row in rows)), view.numbers.axis(rows[0].metric))


def _drift(view: View, cohort: str, rows: list[Estimate]) -> Iterator[Block]:
    found = {(subject(row, view.spec), row.level, row.metric): row for row in rows}
    periods, indices = (list(dict.fromkeys(row.level for row in rows)), [row for row in rows if row.metric == "psi"])
    if not indices:
        return
    largest_first = sorted(indices, key=lambda row: (not row.model, row.sparse, -(row.estimate or 0)))
    names = list(dict.fromkeys(subject(row, view.spec) for row in largest_first))
    about = f"in each calendar period{view.about(cohort)}, against {indices[0].versus}"
    notes = [PSI_NOTE, *([CHANCE_NOTE] if any(row.sparse for row in indices) else [])]
    if len(names) > _TABLED_FEATURES:
        psi = {name: [found.get((name, period, "psi")) for period in periods] for name in names[:CHART_FEATURES]}
        chart = drift_map(psi, list(map(_name, periods)), view.numbers)
        caption = f"Population stability index {about}. A dash marks no estimate. {' '.join(notes)}"
        yield Figure(view.id("periods", "map", cohort), caption, chart)
        # The map has no room for missing rates, so the table keeps the features that lack most.
        lacking = sorted(
            (row for row in rows if row.metric == "missing" and row.estimate), key=lambda r: -(r.estimate or 0)
        )
        names = list(dict.fromkeys(subject(row, view.spec) for row in lacking))[:_TABLED_FEATURES]
        notes = ["The features with the most missing values are shown. All are in estimates.csv."]
    if not names:
        return
    table: tuple[Row, ...] = tuple(
        (_name(period), *(_drift_cell(view, found.get((n, period, "psi")), found[n, period, "missing"]) for n in names))
        for period in periods
    )
    has_shifted = any(_has_moved([row for row in indices if subject(row, view.spec) == name]) for name in names)
    caption = f"Population stability index {about}, with the missing rate wherever values are missing."
    yield Table(
        view.id("periods", "drift", cohort),
        caption,
        ("Period", *map(capitalised, names)),
        table,
        notes=tuple(notes),
        on_request=not has_shifted,
    )


def _has_moved(indices: list[Estimate]) -> bool:
    """The section on drift covers a shift that is the same in every period."""
    values = [row.estimate for row in indices if row.estimate is not None and not row.sparse]
    return bool(values) and max(values) - min(values) >= PSI_GUIDES[1]


def _drift_cell(view: View, psi: Estimate | None, missing: Estimate) -> Cell:
    detail = worded(psi.note) if psi and psi.estimate is None else ""
    if missing.estimate:
        detail = f"{view.numbers.value('missing', missing.estimate)} missing ({view.numbers.basis(missing)})"
    return Cell(psi_text(psi, view.numbers) if psi else "baseline", detail)


def methods(view: View) -> list[Block]:
    if not view.select(analysis=catalogue.PERIODS):
        return []
    text = (
        "Each validation cohort was divided into calendar periods from its first date to its last. "
        "Intervals for periods are not adjusted for their number. A change over time is reported if a linear trend "
        "(Armitage’s test, with the whole cohort’s variance) or one period’s distance from the whole cohort is "
        f"significant after Bonferroni’s correction, and is at least {LEAST_CHANGE:g} for a proportion or an AUROC, or "
        f"{percent(LEAST_MISCALIBRATION)} of any other metric."
    )
    return [Paragraph(text)]
