"""How well each kind of lesion is found."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.metrics.detection import BY_LESION_GROUP
from reportgen.report.blocks import Block, Figure, Heading, Paragraph, Table
from reportgen.report.charts import Forest, ForestRow
from reportgen.report.claim_words import level_label
from reportgen.report.numbers import capitalised, count, p_statement
from reportgen.report.tabulating import TableRow
from reportgen.report.view import View
from reportgen.results import Estimate, terms
from reportgen.spec.detection import Detection

from ..subgroups.forests import forest_column, forest_legend, whole_row
from ..subgroups.view import GroupView
from .rates import rate_cell, rate_notes

_MOST_RATES = 4


def blocks(view: View, detection: Detection) -> Iterator[Block]:
    if not detection.subgroups:
        return
    yield Paragraph(
        "False marks belong to no kind of lesion. So each group is read at the thresholds of the whole cohort, where"
        " that has the stated false marks per case."
    )
    for cohort in view.targets:
        for model in view.main_models:
            groups = GroupView(view, cohort, model)
            yield from (forest(groups, detection), _table(groups, detection))


def levels(groups: GroupView, variable: str) -> list[str]:
    return list(dict.fromkeys(row.level for row in groups.select(analysis=catalogue.LESION_GROUPS, variable=variable)))


def test_of(groups: GroupView, variable: str, metric: str) -> Estimate | None:
    return groups.one(catalogue.LESION_CONTRASTS, variable, metric=metric, term="heterogeneity_p")


def forest(groups: GroupView, detection: Detection) -> Figure:
    view = groups.view
    rows = [ForestRow("All lesions", whole_row(groups, BY_LESION_GROUP).marks, summary=True)]
    for variable in (group.variable for group in detection.subgroups):
        rows.append(ForestRow(capitalised(view.spec.label(variable))))
        for level in levels(groups, variable):
            found = (groups.one(catalogue.LESION_GROUPS, variable, level, metric=name) for name in BY_LESION_GROUP)
            rows.append(ForestRow(level_label(level), tuple(map(view.numbers.mark, found))))
    chart = Forest(tuple(forest_column(groups, metric) for metric in BY_LESION_GROUP), tuple(rows))
    caption = f"Lesion sensitivity and CPM by kind of lesion{groups.about}. Counts are of lesions."
    return Figure(groups.id("lesion-forest"), f"{caption} {forest_legend(view, chart)}", chart)


def _table(groups: GroupView, detection: Detection) -> Table:
    view, rates = groups.view, sorted(set(detection.false_marks))
    rates = rates[::2] if len(rates) > _MOST_RATES else rates
    rows: list[TableRow] = []
    shown: list[Estimate | None] = []
    for variable in (group.variable for group in detection.subgroups):
        test = test_of(groups, variable, "cpm")
        tested = (
            f" (equal CPM: adjusted {p_statement(test.p_adjusted)})" if test and test.p_adjusted is not None else ""
        )
        rows.append(Heading(capitalised(view.spec.label(variable)) + tested))
        for level in levels(groups, variable):
            place = catalogue.LESION_GROUPS, variable, level
            found = [groups.one(*place, metric="lesion_sensitivity", term=terms.at_false_marks(at)) for at in rates]
            size = groups.one(*place, metric="cpm")
            rows.append((level_label(level), count(size.n if size else None), *(rate_cell(view, row) for row in found)))
            shown += found
    caption = f"Lesion sensitivity by kind of lesion{groups.about}, at so many false marks per case."
    header = ("", "Lesions", *(f"At {rate:g}" for rate in rates))
    return Table(groups.id("lesion-groups"), caption, header, tuple(rows), notes=rate_notes(view, shown))
