"""How each feature and each model's output has moved from the source."""

from reportgen import catalogue
from reportgen.report.blocks import Block, Figure, Paragraph, Section
from reportgen.report.prose import joined
from reportgen.report.view import View, cohort_named
from reportgen.results import Estimate

from .display import CHART_FEATURES, DRIFTED, PSI_GUIDES, by_feature, drift_chart, drift_table, drifted, largest_first

_READ_AT_A_GLANCE = 10
"""A table of so few features needs no chart."""


def sections(view: View) -> list[Section]:
    blocks: list[Block] = []
    for cohort in view.targets:
        if rows := view.select(analysis=catalogue.DRIFT, cohort=cohort):
            blocks += _cohort(view, cohort, by_feature(rows, view.numbers))
    if not blocks:
        return []
    text = "Drift shows that inputs or outputs are distributed differently, not that performance has changed."
    return [Section(view.id("drift"), "Drift", (Paragraph(text), *blocks))]


def _cohort(view: View, cohort: str, features: dict[str, dict[str, Estimate]]) -> list[Block]:
    about = f"from development to {cohort_named(cohort)}{view.about()}"
    psi = {name: drift["psi"] for name, drift in largest_first(features)}
    moved = drifted(features, view.spec.statistics.level)
    unknown = [name for name, row in psi.items() if name not in moved and (row.estimate is None or row.sparse)]
    lacking = [name for name, drift in features.items() if (drift["missing_difference"].lower or 0) > 0]
    sentences = [
        f"Drifted in {cohort_named(cohort)}, with {DRIFTED}: {joined(moved, 8)}."
        if moved
        else f"In {cohort_named(cohort)}, nothing has {DRIFTED}.",
        f"There were too few patients with a value to judge {joined(unknown, 8)}." if unknown else "",
        f"Values are missing more often than in development for {joined(lacking, 8)}." if lacking else "",
    ]
    blocks: list[Block] = [Paragraph(" ".join(filter(None, sentences)))]
    if len(features) > 2:
        most = f", for the {CHART_FEATURES} that moved most" if len(features) > CHART_FEATURES else ""
        caption = f"Drift {about}{most}. The lines mark the conventional limits of a notable and a large shift."
        chart, is_short = drift_chart(features, view.numbers), len(features) <= _READ_AT_A_GLANCE
        blocks.append(Figure(view.id("drift", "chart", cohort), caption, chart, on_request=is_short))
    caption = f"Drift in distribution and in missing rate {about}."
    return [*blocks, drift_table(view.id("drift", "table", cohort), caption, features, view.numbers)]


def definitions(bins: int = 10) -> Paragraph:
    return Paragraph(
        "Drift was measured on values as recorded, without imputation. The population stability index is "
        f"Σ (q − p) ln(q / p) over {bins} bins of equal mass in the baseline, or over its categories. A value that "
        "fills a bin by itself has its own bin, categories that the baseline lacks share one, and each share is at "
        "least 0.5 divided by the smaller sample size. Numbers were compared by the Kolmogorov–Smirnov test and "
        "categories by the chi-square test, at their effective sample sizes where rows are clustered or weighted. "
        f"A feature is said to have drifted if its index is {PSI_GUIDES[0]} or more and its test rejects after "
        "Bonferroni's correction for the number of features."
    )


def methods(view: View) -> list[Block]:
    return [definitions()] if view.select(metric="psi") else []
