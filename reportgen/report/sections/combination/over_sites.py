"""Differences between models, and subgroups, that were measured within each site and then pooled."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.report.blocks import Block, Cell, Heading, Paragraph, Table
from reportgen.report.claim_words import level_label, variable_label
from reportgen.report.daggers import sparse_notes
from reportgen.report.numbers import NOT_APPLICABLE, capitalised, count, percent
from reportgen.report.tabulating import TableRow
from reportgen.report.view import View
from reportgen.results import Estimate
from reportgen.results.combination import AVERAGE_SITE, NEW_SITE
from reportgen.results.terms import REST

from ..sites.by_site import interval_text

_MOST_METRICS = 4


def comparisons(view: View) -> Iterator[Block]:
    means = view.select(analysis=catalogue.COMPARISON_OVER_SITES, term=AVERAGE_SITE)
    rows: list[TableRow] = []
    shown = [row for row in means if row.estimate is not None and view.shows(row.metric)]
    for model, other in dict.fromkeys((row.model, row.versus) for row in shown):
        rows.append(Heading(f"{model} minus {other}"))
        for mean in (row for row in shown if (row.model, row.versus) == (model, other)):
            sites, new, i2 = (_beside(view, mean, term) for term in ("sites_pooled", NEW_SITE, "i2"))
            rows.append(
                (
                    capitalised(view.numbers.label(mean.metric)),
                    count(sites.estimate if sites else None),
                    view.numbers.cell(mean, counts=False),
                    interval_text(view, new) if new and new.estimate is not None else NOT_APPLICABLE,
                    NOT_APPLICABLE if i2 is None or i2.estimate is None else f"{i2.estimate:.0%}",
                )
            )
    if rows:
        level = percent(view.spec.statistics.level)
        header = ("Metric", "Sites", f"Average site ({level} CI)", f"New site ({level} prediction interval)", "I²")
        caption = f"Paired differences between models at each site{view.about()}, pooled with random effects."
        notes = sparse_notes([*shown, *(_beside(view, mean, NEW_SITE) for mean in shown)])
        yield Table(view.id("site-comparisons"), caption, header, tuple(rows), notes=notes)


def _beside(view: View, mean: Estimate, term: str) -> Estimate | None:
    return view.results.index.one(**mean.key_fields | {"term": term})


def subgroups(view: View) -> Iterator[Block]:
    for position, model in enumerate(view.main_models):
        means = view.select(analysis=catalogue.SUBGROUPS_OVER_SITES, model=model, term=AVERAGE_SITE)
        if not (metrics := [name for name in dict.fromkeys(row.metric for row in means) if view.shows(name)]):
            continue
        if not position:
            yield Paragraph(
                "Each group was measured within each site, and the sites were pooled with random effects. A difference"
                " is then between patients of the same site. Its interval is not adjusted for the number of groups."
            )
        found = {(row.variable, row.level, row.versus, row.metric): row for row in means}
        metrics, rows = metrics[:_MOST_METRICS], list[TableRow]()
        for variable in dict.fromkeys(row.variable for row in means):
            rows.append(Heading(capitalised(variable_label(view.spec, variable))))
            lines = dict.fromkeys((row.level, row.versus) for row in means if row.variable == variable)
            if sum(versus == REST for _, versus in lines) == sum(not versus for _, versus in lines) == 2:
                lines.popitem()  # the mirror of the other difference
            for level, versus in lines:
                other = "the rest" if versus == REST else level_label(versus)
                cells = (_cell(view, found.get((variable, level, versus, metric))) for metric in metrics)
                rows.append((level_label(level) + (f" minus {other}" if versus else ""), *cells))
        caption = f"Subgroups at the average site{view.about('', model)}, with {view.numbers.interval_name}s."
        header = ("Group", *(capitalised(view.numbers.label(metric)) for metric in metrics))
        yield Table(view.id("site-subgroups", model), caption, header, tuple(rows), notes=sparse_notes(means))


def _cell(view: View, mean: Estimate | None) -> Cell:
    sites = mean and _beside(view, mean, "sites_pooled")
    if mean is None or mean.estimate is None or sites is None:
        return Cell(view.numbers.text(mean))
    return Cell(view.numbers.text(mean), f"{count(sites.estimate)} sites", frozenset([mean.key]))
