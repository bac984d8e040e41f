"""A manuscript's table of performance: a row a metric, a column a model or cohort, and the goals beneath."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen import catalogue
from reportgen.report.blocks import Cell, Heading, Table
from reportgen.report.claim_words import goal_text
from reportgen.report.goal_words import goal_phrase
from reportgen.report.numbers import NOT_APPLICABLE, capitalised
from reportgen.report.place_words import cohort_heading
from reportgen.report.tabulating import TableRow, abbreviations, estimate_notes
from reportgen.report.verdict_words import word_verdict
from reportgen.report.view import View, views
from reportgen.results import Estimate, Results, Verdict

from .headline import estimated, headline_metrics, headline_table

MAIN_TABLE = "main-performance"
_BESIDE_THE_HEADLINE = ("ppv", "npv", "rmse", "kappa", "calibration_intercept", "brier")
_MOST_COLUMNS = 4
_MOST_PAIRED = 3
_MOST_GOAL_ROWS = 10
_MOST_PLACES = 20


@dataclass(frozen=True)
class _Column:
    title: str
    model: str
    cohort: str = ""
    """Empty where cohorts are groups of rows."""
    versus: str = ""


def has_columns(results: Results) -> bool:
    """False where there are too many outcomes, models or cohorts, which then get a row each."""
    spec = results.spec
    most_cohorts = _MOST_COLUMNS if len(spec.models) == 1 else 2
    return len(spec.endpoints) == 1 and len(spec.models) <= _MOST_COLUMNS and len(spec.cohorts) <= most_cohorts


def holds_goals(results: Results) -> bool:
    on_models = all(verdict.model for verdict in results.claims)
    return has_columns(results) and on_models and not results.as_planned and len(results.claims) <= _MOST_GOAL_ROWS


def main_table(results: Results) -> Table | None:
    if not has_columns(results):
        return next(headline_table(results, MAIN_TABLE, "Performance of the models.", _MOST_PLACES), None)
    (view,) = views(results)
    columns, metrics = _columns(view), _metrics(view)
    rows: list[TableRow] = []
    shown: list[Estimate | None] = []
    by_rows = len(view.models) > 1
    for cohort in sorted(view.cohorts, key=lambda name: name not in view.targets) if by_rows else [""]:
        if by_rows and len(view.cohorts) > 1:
            rows.append(Heading(cohort_heading(view.spec, cohort)))
        own = [metric for metric in metrics if cohort in ("", *view.targets) or metric in headline_metrics(results)]
        by_metric = {metric: [_estimate(view, column, cohort, metric) for column in columns] for metric in own}
        rows += _metric_rows(view, {metric: found for metric, found in by_metric.items() if any(found)})
        shown += [row for found in by_metric.values() for row in found]
    if not rows:
        return None
    if results.claims and holds_goals(results):
        # Beneath the development cohort's rows, the goals would seem to be its own.
        where = " in validation" if by_rows and view.spec.source else ""
        rows += [Heading(f"Performance goals{where}, with the intervals that decided them"), *_goal_rows(view, columns)]
    caption = f"Performance of {view.of(model.name for model in view.models)}."
    if any(column.versus for column in columns):
        caption += f" Differences are paired, in the {view.unit} where both models gave a result."
    header = ("", *(column.title for column in columns))
    return Table(
        MAIN_TABLE, caption, header, tuple(rows), notes=(*abbreviations(metrics), *estimate_notes(view, shown))
    )


def _metric_rows(view: View, by_metric: dict[str, list[Estimate | None]]) -> Iterator[TableRow]:
    """The count that a column's estimates share is given once. A fraction keeps its own."""
    numbers = view.numbers
    columns = zip(*by_metric.values(), strict=True)
    sizes = [next((row for row in column if row and row.numerator is None and row.n), None) for column in columns]
    if any(sizes):
        yield "Based on", *(numbers.basis(size) if size else NOT_APPLICABLE for size in sizes)

    def cell(row: Estimate | None, size: Estimate | None) -> Cell:
        is_given = row and (row.versus or (size and row.numerator is None and row.n == size.n))
        return numbers.cell(row, counts=not is_given)

    for metric, found in by_metric.items():
        yield capitalised(numbers.label(metric)), *map(cell, found, sizes)


def _metrics(view: View) -> list[str]:
    computed = dict.fromkeys(
        metric for model in view.models for cohort in view.targets for metric in estimated(view, model.name, cohort)
    )
    wanted = {*headline_metrics(view.results), *_BESIDE_THE_HEADLINE, "observed_expected", "calibration_slope"}
    wanted |= {*view.spec.report.metrics, *(claim.metric for claim in view.spec.claims)}
    wanted |= {"accuracy"} if view.endpoint.outcome.classes else set()
    return [metric for metric in computed if metric in wanted and view.shows(metric)]


def _columns(view: View) -> list[_Column]:
    if len(view.models) == 1:
        return [_Column(cohort_heading(view.spec, cohort), view.models[0].name, cohort) for cohort in view.cohorts]
    columns = [_Column(model.name, model.name) for model in view.models]
    pairs = dict.fromkeys((row.model, row.versus) for row in view.select(analysis=catalogue.COMPARISON, variable=""))
    if len(view.models) <= _MOST_PAIRED:
        columns += [
            _Column(f"{model} minus {other}", model, versus=other)
            for model, other in pairs
            if view.models[0].name in (model, other)
        ]
    return columns


def _estimate(view: View, column: _Column, cohort: str, metric: str) -> Estimate | None:
    analysis = catalogue.COMPARISON if column.versus else catalogue.PERFORMANCE
    place = {"cohort": column.cohort or cohort, "model": column.model, "versus": column.versus}
    return view.one(analysis=analysis, metric=metric, **place)


def _goal_rows(view: View, columns: list[_Column]) -> Iterator[TableRow]:
    spec = view.spec
    for verdict in view.results.claims:
        words, own = word_verdict(spec, [verdict]), _column_of(verdict, columns)
        label = capitalised(goal_phrase(spec, verdict, model=bool(verdict.versus)))
        cell = Cell(words.badge, " ".join(filter(None, [words.result, words.terms])))
        goal = Cell(label, goal_text(spec, spec.claims[verdict.claim]))
        yield goal, *(cell if column is own else "" for column in columns)


def _column_of(verdict: Verdict, columns: list[_Column]) -> _Column:
    fitting = [each for each in columns if each.model == verdict.model and each.cohort in ("", verdict.cohort)]
    return next((each for each in fitting if each.versus == verdict.versus), (fitting or columns)[0])
