"""How the groups make up the whole, with predictive values beside each group's prevalence."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.report.blocks import Heading, Table
from reportgen.report.claim_words import level_label
from reportgen.report.numbers import NOT_APPLICABLE, Numbers, capitalised, count
from reportgen.report.tabulating import TableRow, estimate_notes, never_estimable
from reportgen.results import Estimate

from .view import GroupView

_BESIDE_THE_WEIGHTS = ("prevalence", "observed_risk", "ppv", "npv")


def composition(groups: GroupView) -> Iterator[Table]:
    metrics = [name for name in _BESIDE_THE_WEIGHTS if groups.one(catalogue.PERFORMANCE, metric=name)]
    if not metrics:
        return
    every = [row for name in metrics for row in groups.select(analysis=catalogue.PERFORMANCE, metric=name)]
    lacking, reasons = never_estimable(groups.view, every)
    metrics = [name for name in metrics if name not in lacking]
    # Under censoring or sampling weights, a group's weight is no fraction of counted cases.
    is_plain = not (groups.view.endpoint.horizon or groups.view.summary(groups.cohort).weighted)
    numbers, weights = groups.view.numbers, _weight_titles(groups, is_plain)
    rows: list[TableRow] = []
    shown: list[Estimate | None] = []
    for variable in groups.uncrossed:
        rows.append(Heading(groups.heading(variable, "" if variable.partition else "not a partition, so not added up")))
        for level in (level for level, present in groups.levels(variable).items() if present):
            shares = [
                groups.one(catalogue.SUBGROUPS, variable.name, level, metric=name, term="weight") for name in weights
            ]
            found = [groups.one(catalogue.PERFORMANCE, variable.name, level, metric=name) for name in metrics]
            sized = groups.one(catalogue.PERFORMANCE, variable.name, level, metric=every[0].metric)
            size = () if is_plain else (count(sized.n) if sized else NOT_APPLICABLE,)
            cells = (numbers.cell(row, counts=False) for row in found)
            rows.append((level_label(level), *size, *(_share(numbers, row, is_plain) for row in shares), *cells))
            shown += found
    caption = f"How the groups make up the whole{groups.about}."
    header = (
        "Group",
        *(() if is_plain else (capitalised(groups.view.unit),)),
        *weights.values(),
        *groups.titles(metrics),
    )
    notes = (_explanation(groups, metrics), *reasons, *estimate_notes(groups.view, shown))
    yield Table(groups.id("composition"), caption, header, tuple(rows), notes=notes, on_request=groups.is_abridged)


def _weight_titles(groups: GroupView, is_plain: bool) -> dict[str, str]:
    """Metrics over all cases have the same weights, so one column serves them."""
    weighted = dict.fromkeys(row.metric for row in groups.select(analysis=catalogue.SUBGROUPS, term="weight"))
    of_some = [name for name in weighted if groups.view.spec.metric(name).rests_on != "cases"]
    of_all = sorted((name for name in weighted if name not in of_some), key=lambda name: name != "error_rate")
    titles = {name: f"Weight in {groups.view.numbers.label(name)}" for name in of_some}
    return dict.fromkeys(of_all[:1], "Share of cases" if is_plain else "Weight in other metrics") | titles


def _share(numbers: Numbers, row: Estimate | None, is_plain: bool) -> str:
    if row is None or row.estimate is None:
        return numbers.text(row)
    share = numbers.value("share", row.estimate)
    return f"{count(row.numerator)} ({share})" if is_plain else share


def _explanation(groups: GroupView, metrics: list[str]) -> str:
    note = (
        "A whole cohort's rate or mean loss is the sum of its groups' figures, each times its weight: the group's"
        " share of the cases in that figure's denominator."
    )
    if groups.view.endpoint.horizon:
        note += " With censoring this holds only nearly, since each group has its own censoring weights."
    if "ppv" in metrics:
        note += " Predictive values differ with prevalence even where sensitivity and specificity do not."
    return note + groups.crossed_note
