"""Forest plots of each group's estimates."""

from collections.abc import Iterator, Sequence

from reportgen import catalogue
from reportgen.report.blocks import Figure
from reportgen.report.charts import Forest, ForestColumn, ForestRow, Mark
from reportgen.report.claim_words import level_label
from reportgen.report.daggers import open_markers
from reportgen.report.numbers import capitalised
from reportgen.report.prose import joined
from reportgen.report.view import View
from reportgen.results import Variable
from reportgen.results.rows import analysis_for
from reportgen.tools.batches import batched

from .view import GroupView

_ABSENT = Mark(None, None, None, "absent")


def subgroups_figure(view: View) -> Figure | None:
    """The first forest of the first model and validation cohort."""
    groups = GroupView(view, view.targets[0], view.models[0].name)
    return next(forests(groups, groups.metrics[:2]), None)


def forests(groups: GroupView, metrics: Sequence[str]) -> Iterator[Figure]:
    for pair in batched(metrics, 2):
        rows = (row for variable in groups.variables for row in level_rows(groups, variable, pair))
        forest = Forest(tuple(forest_column(groups, metric) for metric in pair), (whole_row(groups, pair), *rows))
        subject = f"{capitalised(joined(map(groups.view.numbers.label, pair)))} by subgroup{groups.about}."
        yield Figure(groups.id("forest", pair[0]), f"{subject} {forest_legend(groups.view, forest)}", forest)


def forest_legend(view: View, forest: Forest) -> str:
    sentences = [f"Lines are {view.numbers.interval_name}s."]
    if any(column.reference is not None for column in forest.columns):
        sentences.append("The solid upright line is the whole cohort’s value.")
    if any(column.goals for column in forest.columns):
        sentences.append("A dashed one is the goal.")
    return " ".join(sentences) + open_markers(view.results, forest)


def whole_row(groups: GroupView, metrics: Sequence[str]) -> ForestRow:
    return ForestRow("Whole cohort", _marks(groups, metrics), summary=True)


def level_rows(groups: GroupView, variable: Variable, metrics: Sequence[str]) -> Iterator[ForestRow]:
    yield ForestRow(groups.heading(variable))
    if variable.name in groups.view.summary(groups.cohort).unrecorded:
        yield ForestRow("All levels", (Mark(None, None, None, "not recorded"),) * len(metrics))
        return
    for level, present in groups.levels(variable).items():
        marks = _marks(groups, metrics, variable.name, level) if present else (_ABSENT,) * len(metrics)
        yield ForestRow(level_label(level), marks)


def _marks(groups: GroupView, metrics: Sequence[str], variable: str = "", level: str = "") -> tuple[Mark, ...]:
    found = (groups.one(catalogue.PERFORMANCE, variable, level, metric=metric) for metric in metrics)
    return tuple(map(groups.view.numbers.mark, found))


def forest_column(groups: GroupView, metric: str) -> ForestColumn:
    numbers, whole = groups.view.numbers, groups.one(catalogue.PERFORMANCE, metric=metric)
    count_title = "Events/n" if whole and " in " in numbers.basis(whole) else "Count"
    return ForestColumn(numbers.axis(metric), whole.estimate if whole else None, _goals(groups, metric), count_title)


def _goals(groups: GroupView, metric: str) -> tuple[float, ...]:
    view = groups.view
    key = (
        analysis_for(catalogue.PERFORMANCE, metric),
        groups.cohort,
        groups.model,
        metric,
        "",
        view.endpoint.name,
    )
    claims = [
        view.spec.claims[verdict.claim]
        for verdict in view.results.claims
        if (verdict.analysis, verdict.cohort, verdict.model, verdict.metric, verdict.term, verdict.outcome) == key
    ]
    goals = (goal for claim in claims for goal in (claim.at_least, claim.at_most) if goal is not None)
    return tuple(dict.fromkeys(goals))
