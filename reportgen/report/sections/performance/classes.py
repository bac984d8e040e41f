"""The confusion matrix, and performance class by class."""

from itertools import combinations, product

from reportgen.metrics import Topic
from reportgen.report.blocks import Block, Figure, Strong, Table
from reportgen.report.charts import Axis, Panel, Plot, Series
from reportgen.report.figures.panels import DIAGONAL, Place
from reportgen.report.numbers import capitalised
from reportgen.report.tabulating import TableRow, estimate_notes
from reportgen.report.view import View
from reportgen.results.outcome_terms import FULL_TABLES, against, called
from reportgen.results.terms import of_class

from .places import Row, in_targets, stacked_table, targets

_OF_CALLS = (
    "sensitivity", "specificity", "positive_percent_agreement", "negative_percent_agreement", "ppv", "npv",
)  # fmt: skip
_OF_RISKS = ("observed_expected", "calibration_slope", "ici", "brier")
_COMMONEST = 15


def blocks(view: View, topic: Topic) -> list[Block]:
    if topic == "description":
        return _class_sizes(view)
    if topic == "operating_point":
        few = len(_codes(view)) <= FULL_TABLES
        matrix = _confusion_matrix(view) if few else _commonest_confusions(view)
        return [*matrix, *_by_class(view, "calls", "Results of the predicted class", _OF_CALLS)]
    if topic == "discrimination":
        return [*_aurocs(view), *filter(None, [roc_figure(view)])]
    if topic == "calibration":
        return [*_by_class(view, "calibration", "Calibration", _OF_RISKS), *filter(None, [calibration_figure(view)])]
    return []


def _codes(view: View) -> tuple[str, ...]:
    return view.endpoint.outcome.classes


def _class_sizes(view: View) -> list[Block]:
    places = [Place(view, cohort, view.models[0].name) for cohort in view.cohorts]
    places = [place for place in places if place.row("prevalence", of_class(_codes(view)[0]))]
    shares = {code: [place.row("prevalence", of_class(code)) for place in places] for code in _codes(view)}
    if not any(row and row.estimate is not None for rows in shares.values() for row in rows):
        return []
    caption = f"Reference classes of the {view.unit} with a result{view.about('', view.models[0].name)}."
    header = ("Class", *(place.cohort for place in places))
    table: list[TableRow] = [(code, *map(view.numbers.cell, rows)) for code, rows in shares.items()]
    notes = estimate_notes(view, (row for rows in shares.values() for row in rows))
    return [Table(view.id("class_sizes"), caption, header, tuple(table), notes=notes)]


def _confusion_matrix(view: View) -> list[Block]:
    codes, numbers = _codes(view), view.numbers

    def rows_of(place: Place) -> list[Row]:
        def cell(true: str, predicted: str) -> str | Strong:
            text = numbers.text(place.row("confusion", called(true, predicted)))
            return Strong(text) if true == predicted else text

        return [(true, *(cell(true, predicted) for predicted in codes)) for true in codes]

    weighted = any(view.summary(cohort).weighted for cohort in view.targets)
    caption = (
        f"Confusion matrix{in_targets(view)}: {'unweighted ' if weighted else ''}numbers of {view.unit} by reference "
        "class (rows) and predicted class (columns). Agreement is in bold."
    )
    return stacked_table(view, "confusion", caption, ("Reference class", *codes), rows_of)


def _commonest_confusions(view: View) -> list[Block]:
    def rows_of(place: Place) -> list[Row]:
        pairs = (pair for pair in product(_codes(view), repeat=2) if pair[0] != pair[1])
        cells = [(pair, row) for pair in pairs if (row := place.row("confusion", called(*pair))) and row.estimate]
        cells.sort(key=lambda cell: -(cell[1].estimate or 0))
        return [(*pair, view.numbers.text(row)) for pair, row in cells[:_COMMONEST]]

    caption = f"The commonest confusions{in_targets(view)}. The file estimates.csv holds the whole matrix."
    header = ("Reference class", "Predicted class", capitalised(view.unit))
    return stacked_table(view, "confusion", caption, header, rows_of)


def _by_class(view: View, name: str, subject: str, metrics: tuple[str, ...]) -> list[Block]:
    numbers, first = view.numbers, of_class(_codes(view)[0])
    shown = [metric for metric in metrics if any(place.row(metric, first) for place in targets(view))]

    def rows_of(place: Place) -> list[Row]:
        if not any(place.row(metric, first) for metric in shown):
            return []
        return [(code, *(place.row(metric, of_class(code)) for metric in shown)) for code in _codes(view)]

    caption = f"{subject}, for each class against the rest{in_targets(view)}."
    header = ("Class", *(capitalised(numbers.label(metric)) for metric in shown))
    return stacked_table(view, f"class_{name}", caption, header, rows_of)


def _aurocs(view: View) -> list[Block]:
    codes = _codes(view)
    wanted = [(f"{code} against the rest", "auroc", of_class(code)) for code in codes]
    wanted += [(f"{a} against {b}", "pairwise_auroc", against(a, b)) for a, b in combinations(codes, 2)]

    def rows_of(place: Place) -> list[Row]:
        return [(label, row) for label, metric, term in wanted if (row := place.row(metric, term))]

    caption = f"AUROC of each class against the rest, and of pairs of classes{in_targets(view)}."
    header = ("Classes", "AUROC")
    note = "The AUROC of all classes is the mean of those against the rest; the pairwise AUROC is the mean over pairs."
    return stacked_table(view, "class_aurocs", caption, header, rows_of, (note,))


def roc_figure(view: View) -> Figure | None:
    x, y = (Axis(title, (0.0, 1.0), percent=True) for title in ("1 − specificity", "Sensitivity"))
    panels = []
    for place in targets(view):
        curves = {code: place.curve("class_roc", of_class(code)) for code in _codes(view)}
        if lines := [Series(code, "line", curve.x, curve.y) for code, curve in curves.items() if curve]:
            panels.append(Panel(place.title, (DIAGONAL, *lines), x, y))
    caption = f"ROC curves of each class against the rest{in_targets(view)}."
    return Figure(view.id("class_roc"), caption, Plot(tuple(panels))) if panels else None


def calibration_figure(view: View) -> Figure | None:
    x, y = (Axis(title, (0.0, 1.0), percent=True) for title in ("Predicted probability", "Observed share"))
    places = targets(view)
    panels = tuple(
        Panel(f"{code}, {place.title}" if len(places) > 1 else code, (DIAGONAL, *series), x, y)
        for place in places
        for code in _codes(view)
        if (series := _calibration_series(place, code))
    )
    caption = (
        f"Calibration of each class's probability{in_targets(view)}: loess curves with pointwise "
        f"{view.numbers.interval_name}, and tenths of the {view.unit} as points. The diagonal is perfect."
    )
    return Figure(view.id("class_curves"), caption, Plot(panels)) if panels else None


def _calibration_series(place: Place, code: str) -> list[Series]:
    series = []
    if line := place.curve("class_calibration_curve", of_class(code)):
        series.append(Series("", "line", line.x, line.y, line.lower, line.upper))
    if points := place.curve("class_calibration_groups", of_class(code)):
        series.append(Series("", "points", points.x, points.y))
    return series
