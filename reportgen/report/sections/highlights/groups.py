"""Subgroups, sites and calendar time, in sentences. Differences that were found are told as findings."""

from reportgen import catalogue
from reportgen.report.blocks import See
from reportgen.report.claim_words import variable_phrase
from reportgen.report.figures.groups import main_forest
from reportgen.report.numbers import Numbers, keys_of, percent
from reportgen.report.place_words import whose
from reportgen.report.prose import joined
from reportgen.report.view import views
from reportgen.results import Results

from ..performance.headline import headline_metrics
from ..topic import ANALYSIS, GROUPS, Highlights, MainItem, Point
from .estimates import in_validation

_MOST_VARIABLES = 6


def _found(results: Results, *kinds: str) -> bool:
    return any(finding.kind in kinds for finding in results.findings)


def of_subgroups(results: Results) -> Highlights:
    spec = results.spec
    if not spec.models:
        return Highlights()
    view = views(results)[0]
    forest = main_forest(view)
    items = (MainItem(GROUPS, forest, 5),) if forest else ()
    labels = [variable_phrase(spec, group.variable) for group in spec.subgroups if not group.intersection]
    if not labels:
        return Highlights(items=items)
    variables = joined(labels, most=_MOST_VARIABLES)
    method = (
        f"Subgroups were defined by {variables}. Differences between groups were tested at a false discovery rate of"
        f" {percent(1 - spec.statistics.level)}."
    )
    text = (
        f"Performance was examined by {variables}",
        See(otherwise=forest.id if forest else "subgroups"),
        "." if _found(results, "weak_group", "weak_reference") else f". {_without_weak_group(results)}",
    )
    return Highlights(
        design=(f"Subgroups were defined by {variables}.",),
        methods=(Point(ANALYSIS, method),),
        results=(Point(GROUPS, text, 1),),
        items=items,
    )


def _without_weak_group(results: Results) -> str:
    alpha, tests = 1 - results.spec.statistics.level, results.index.select(analysis=catalogue.SUBGROUPS, term="")
    differing = (row.metric for row in tests if row.p_adjusted is not None and row.p_adjusted < alpha)
    if labels := list(map(Numbers(results.spec).label, dict.fromkeys(differing))):
        return f"Some groups differed from the others in {joined(labels)}."
    return "No group did clearly worse than the others, which does not show that all were served alike."


def of_sites(results: Results) -> Highlights:
    if not results.index.select(analysis=catalogue.SITES):
        return Highlights()
    numbers, points = Numbers(results.spec), []
    metric = next(iter(headline_metrics(results)), "")
    for row in in_validation(results, catalogue.SITES, metric=metric, term="prediction_interval")[:1]:
        if not row.sparse:
            text = (
                f"At a new site like these, {numbers.label(metric)}{whose(results.spec, row)} can be expected to lie"
                f" between {numbers.interval(row).replace(' to ', ' and ')}"
                f" ({percent(results.spec.statistics.level)} prediction interval)"
            )
            points.append(Point(GROUPS, (text, See(keys_of(row), "sites"), ".")))
    if not _found(results, "sites_differ"):
        points.insert(0, Point(GROUPS, ("The sites did not clearly differ", See(otherwise="sites"), ".")))
    pooled = in_validation(results, catalogue.SITES, term="random_effects")
    method = "Performance was also estimated at each site" + (", and pooled with random effects." if pooled else ".")
    return Highlights(methods=(Point(ANALYSIS, method),), results=tuple(points))


def of_periods(results: Results) -> Highlights:
    if not results.index.select(analysis=catalogue.PERIODS) or _found(results, "changed_over_time"):
        return Highlights()
    text = "Performance did not clearly change over calendar time", See(otherwise="periods"), "."
    return Highlights(results=(Point(GROUPS, text, 3),))
