"""The few metrics that stand for a model's performance, and the table of them."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.report.blocks import Cell, Strong, Table, Text
from reportgen.report.daggers import sparse_notes
from reportgen.report.numbers import SPARSE, Numbers, capitalised, keys_of
from reportgen.report.place_words import cohort_heading
from reportgen.report.tabulating import abbreviations
from reportgen.report.view import View, endpoint_label, is_shown, views
from reportgen.results import Estimate, Results

_HEADLINE = (
    "harrell_c", "auroc", "sensitivity", "specificity", "positive_percent_agreement", "negative_percent_agreement",
    "balanced_accuracy", "quadratic_kappa", "kappa", "mae", "bias", "r_squared", "observed_expected",
    "calibration_slope",
)  # fmt: skip
_OF_LESIONS = ("lesion_sensitivity", "false_marks_per_case", "cpm", "wafroc")
_MOST_METRICS = 5


def estimated(view: View, model: str, cohort: str) -> list[str]:
    rows = view.select(analysis=catalogue.PERFORMANCE, cohort=cohort, model=model, variable="", term="")
    return [row.metric for row in rows if row.estimate is not None or row.suppressed]


def headline_metrics(results: Results, calibration: bool = True) -> list[str]:
    spec = results.spec
    computed = {
        metric
        for view in views(results)
        for model in view.models
        for cohort in view.targets
        for metric in estimated(view, model.name, cohort)
    }
    if "sensitivity" in computed or "positive_percent_agreement" in computed:
        computed.discard("balanced_accuracy")
    claimed = {claim.metric for claim in spec.claims}
    if "quadratic_kappa" in computed and "kappa" not in {*claimed, *spec.report.metrics}:
        computed.discard("kappa")
    # Of two measures of concordance, the one with a goal leads.
    concordance = "uno_c" if "uno_c" in claimed and "harrell_c" not in claimed else "harrell_c"
    usual = [concordance if name == "harrell_c" else name for name in _HEADLINE]
    further = [*spec.report.metrics, *(claim.metric for claim in spec.claims)]
    offered = [name for name in dict.fromkeys([*_OF_LESIONS, *usual, *further]) if name in computed]
    offered = [name for name in offered if is_shown(spec, name)]
    offered = [name for name in offered if calibration or spec.metric(name).topic != "calibration"]
    chosen = sorted(offered, key=lambda metric: metric not in claimed)[:_MOST_METRICS]
    return [metric for metric in offered if metric in chosen]


def headline_table(
    results: Results, id: str, caption: str = "", most: int | None = None, calibration: bool = True
) -> Iterator[Table]:
    """The validation cohorts' main estimates; and the development cohort's, if there is room."""
    spec, numbers, metrics = results.spec, Numbers(results.spec), headline_metrics(results, calibration)
    places = [
        (view, model.name, cohort)
        for view in views(results)
        for model in view.models
        for cohort in sorted(view.cohorts, key=lambda name: name not in view.targets)
    ]
    if most and len(places) > most:
        places = [place for place in places if place[2] in place[0].targets]
    one_cohort = len({place[2] for place in places}) == 1
    rows: list[tuple[Text | Cell, ...]] = []
    shown: list[Estimate | None] = []
    for view, model, cohort in places[:most]:
        found = [view.one(analysis=catalogue.PERFORMANCE, cohort=cohort, model=model, metric=name) for name in metrics]
        parts = [
            endpoint_label(view.endpoint) if view.endpoint.name else "",
            model if len(spec.models) > 1 else "",
            "" if one_cohort else cohort_heading(spec, cohort),
        ]
        uncounted = (row for row in found if row and row.numerator is None)
        size = numbers.basis(widest) if (widest := max(uncounted, key=lambda row: row.n or 0, default=None)) else ""
        rows.append((Cell(", ".join(filter(None, parts)) or cohort, size), *(_stacked(numbers, row) for row in found)))
        shown += found
    if not rows or not metrics:
        return
    note = [f"In parentheses, {numbers.interval_name}.", *abbreviations(metrics)]
    if most and len(places) > most:
        note.append(f"The first {most} of {len(places)} rows are shown; the tables of performance have all.")
    notes = (" ".join(note), *sparse_notes(shown))
    corner = places[0][2] if one_cohort and len(rows) > 1 else ""
    header = (corner, *(capitalised(numbers.label(metric)) for metric in metrics))
    yield Table(id, caption, header, tuple(rows), notes=notes)


def _stacked(numbers: Numbers, row: Estimate | None) -> Cell:
    if row is None or row.estimate is None:
        return Cell(numbers.text(row))
    interval = numbers.interval(row)
    detail = " ".join(filter(None, [interval and f"({interval})", numbers.fraction(row)]))
    return Cell(Strong(numbers.bare(row) + (SPARSE if row.sparse else "")), detail, keys_of(row))
