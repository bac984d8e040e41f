"""Tests of how groups differ: one against others, all together, between models, and in a scan."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations
from operator import attrgetter

from reportgen import catalogue
from reportgen.metrics import METRICS
from reportgen.report.blocks import Block, Cell, Heading, Paragraph, Strong, Table
from reportgen.report.claim_words import level_label, variable_label
from reportgen.report.daggers import sparse_notes
from reportgen.report.numbers import NOT_APPLICABLE, SPARSE, capitalised, count, p_statement
from reportgen.report.prose import named
from reportgen.report.tabulating import TableRow, estimate_notes
from reportgen.results import Estimate, terms
from reportgen.results.terms import REST

from .view import GroupView

_MOST_WEAK_INTERSECTIONS = 6
_Q_NOTE = "q: the p-value adjusted for the false discovery rate; bold where it is significant."
_HETEROGENEITY_NOTE = (
    "q: the test that all of a variable's groups are equal, adjusted for the false discovery rate. Some group is"
    " always worst, and the one picked from the data tends to look worse than it is."
)


def differences(groups: GroupView) -> Iterator[Table]:
    """Among many variables, those that are confirmatory or have a significant difference."""
    found, caption = groups.select(analysis=catalogue.SUBGROUPS, term=""), f"Differences between groups{groups.about}."
    if groups.is_abridged:
        listed = {row.variable for row in found if row.metric in _signed(groups) and _significant(groups, row)}
        listed &= {each.name for each in groups.uncrossed}
        found = [row for row in found if row.variable in listed or groups.view.spec.is_confirmatory(row.variable)]
        caption += " Exploratory variables with no significant difference in these measures are left out."
        caption += groups.crossed_note
    return _contrast_table(groups, groups.id("differences"), caption, found, attrgetter("versus"))


def interactions(groups: GroupView) -> Iterator[Block]:
    shown = {variable.name for variable in groups.uncrossed}
    for other in dict.fromkeys(row.versus for row in groups.select(analysis=catalogue.INTERACTION)):
        found = [row for row in groups.select(analysis=catalogue.INTERACTION, versus=other) if row.variable in shown]
        caption = (
            f"Interactions{groups.view.about(groups.cohort)}: how much larger the difference {named(groups.model)}"
            f" minus {named(other)} is in each group.{groups.crossed_note}"
        )
        id = groups.id("interactions", other)
        has_any = any(_significant(groups, row) for row in found)
        if found and not has_any:
            yield Paragraph(
                f"The difference between {named(groups.model)} and {named(other)}{groups.view.about(groups.cohort)} did"
                " not clearly vary between groups."
            )
        elif groups.is_abridged:
            varied = {row.variable for row in found if _significant(groups, row)}
            found = [row for row in found if row.variable in varied]
            caption += " Variables with no significant interaction are left out."
        tables = _contrast_table(groups, id, caption, found, lambda row: terms.read(row.term).value)
        yield from (replace(table, on_request=not has_any) for table in tables)


def _signed(groups: GroupView) -> list[str]:
    """The metrics of which a difference can be read as better or worse."""
    return [name for name in groups.metrics if groups.view.spec.metric(name).better in ("higher", "lower", 0.0)]


def _contrast_table(
    groups: GroupView, id: str, caption: str, found: list[Estimate], baseline_of: Callable[[Estimate], str]
) -> Iterator[Table]:
    by_place = {(row.variable, row.level, row.metric): row for row in found}
    metrics = [name for name in _signed(groups) if any(row.metric == name for row in found)]
    rows: list[TableRow] = []
    for variable in groups.variables:
        if not (own := [row for row in found if row.variable == variable.name]):
            continue
        levels, baseline = list(dict.fromkeys(row.level for row in own)), baseline_of(own[0])
        if baseline == REST and len(levels) == 2 and variable.partition:
            # The second row would only mirror the first.
            baseline = levels.pop(0)
        against = "the other cases" if baseline == REST else level_label(baseline)
        rows.append(Heading(groups.heading(variable, f"against {against}")))
        for level in levels:
            cells = (_tested(groups, by_place.get((variable.name, level, metric))) for metric in metrics)
            rows.append((level_label(level), *cells))
    if rows and metrics:
        notes = (_Q_NOTE, *estimate_notes(groups.view, (row for row in found if row.metric in metrics)))
        yield Table(id, caption, ("Group", *groups.titles(metrics)), tuple(rows), notes=notes)


def heterogeneity(groups: GroupView) -> Iterator[Table]:
    def cell(variable: str, metric: str) -> Cell:
        test = groups.one(catalogue.SUBGROUPS, variable, metric=metric, term="heterogeneity_p")
        worst = groups.select(analysis=catalogue.SUBGROUPS, variable=variable, metric=metric, term="worst")
        name = level_label(worst[0].level) + (SPARSE if worst[0].sparse else "") if worst else NOT_APPLICABLE
        return Cell(name, p_statement(test.p_adjusted, "q") if test and test.p_adjusted is not None else "not tested")

    metrics, names = groups.metrics, [variable.name for variable in groups.variables]
    rows: list[TableRow] = []
    for name in names:
        rows.append((capitalised(variable_label(groups.view.spec, name)), *(cell(name, metric) for metric in metrics)))
    caption = f"The worst group and the test of heterogeneity{groups.about}."
    # The group's own estimate says why it is marked.
    marked = (row for row in groups.select(analysis=catalogue.SUBGROUPS, term="worst") if row.sparse)
    own = (groups.one(catalogue.PERFORMANCE, row.variable, row.level, metric=row.metric) or row for row in marked)
    notes = (_HETEROGENEITY_NOTE, *sparse_notes(own))
    yield Table(
        groups.id("heterogeneity"),
        caption,
        ("Variable", *groups.titles(metrics)),
        tuple(rows),
        notes=notes,
        on_request=groups.is_abridged,
    )


def scan(groups: GroupView) -> Iterator[Block]:
    spec = groups.view.spec
    if not spec.scan_intersections:
        return
    tests = [row for row in groups.select(analysis=catalogue.SCAN) if row.versus and row.p_adjusted is not None]
    weak = [
        row for row in tests if _significant(groups, row) and spec.metric(row.metric).shortfall(row.estimate or 0) > 0
    ]
    text = (
        f"A scan of two-way intersections{groups.about} made {count(len(tests))} comparisons with the whole cohort,"
        f" of which {count(len(weak))} were significantly worse."
    )
    if not weak:
        yield Paragraph(f"{text} Small intersections can be weak without that showing.")
        return
    yield Paragraph(f"{text} These are hypotheses for new data, not results.")
    clearest = sorted(weak, key=lambda row: (row.metric not in METRICS, row.p_value or 0))[:_MOST_WEAK_INTERSECTIONS]
    caption = f"Hypotheses: the clearest of the weak intersections{groups.about}."
    header = ("Intersection", "Metric", "Estimate", "Minus the whole cohort")
    rows = tuple(_hypothesis(groups, row) for row in clearest)
    yield Table(
        groups.id("scan"), caption, header, rows, labels=2, notes=(_Q_NOTE, *estimate_notes(groups.view, clearest))
    )


def _hypothesis(groups: GroupView, change: Estimate) -> TableRow:
    spec = groups.view.spec
    pairs = permutations((group.variable for group in spec.subgroups), 2)
    variables = terms.crossed(map(spec.label, next(pair for pair in pairs if terms.crossed(pair) == change.variable)))
    own = groups.view.numbers.cell(groups.one(catalogue.SCAN, change.variable, change.level, metric=change.metric))
    return Cell(change.level, variables), *groups.titles([change.metric]), own, _tested(groups, change)


def _significant(groups: GroupView, row: Estimate) -> bool:
    return row.p_adjusted is not None and row.p_adjusted < 1 - groups.view.spec.statistics.level


def _tested(groups: GroupView, row: Estimate | None) -> Cell:
    text = groups.view.numbers.text(row)
    if row is None or row.p_adjusted is None:
        return Cell(text)
    return Cell(Strong(text) if _significant(groups, row) else text, p_statement(row.p_adjusted, "q"))
