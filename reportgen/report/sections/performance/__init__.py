"""Discrimination, operating point, calibration and utility in each whole cohort."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen import catalogue
from reportgen.metrics import METRICS, Topic
from reportgen.report.blocks import Block, Figure, Heading, Paragraph, Section, Table
from reportgen.report.figures import curves
from reportgen.report.numbers import capitalised, count, percent
from reportgen.report.prose import joined, named
from reportgen.report.side_by_side import place_name
from reportgen.report.tabulating import TableRow, metric_table
from reportgen.report.view import View
from reportgen.results import terms

from ..model import operating_rule
from . import by_kind

_RARE = 0.1
_CELLS = (("true_positives", "false_positives"), ("false_negatives", "true_negatives"))
_AT_FURTHER_THRESHOLDS = (
    "sensitivity", "specificity", "positive_percent_agreement", "negative_percent_agreement", "ppv", "npv",
    "alerts_per_1000", "missed_per_1000", "net_benefit",
)  # fmt: skip


def sections(view: View) -> list[Section]:
    accuracy = "Declared losses and qualities" if view.endpoint.outcome.positive else "Accuracy"
    parts: dict[Topic, tuple[str, list[Block]]] = {
        "discrimination": ("Discrimination", list(_discrimination(view))),
        "operating_point": (_classification_title(view), list(_operating_point(view))),
        "accuracy": (accuracy, [*metric_table(view, "accuracy-table", accuracy, _metrics(view, "accuracy"))]),
        "calibration": ("Calibration", list(_calibration(view))),
        "utility": ("Clinical utility", list(_utility(view))),
    }
    level = "Case-level " if view.spec.detection else ""
    found = [
        Section(
            view.id(topic),
            capitalised(level + title.lower()) if level else title,
            (*blocks, *by_kind.blocks(view, topic)),
        )
        for topic, (title, blocks) in parts.items()
    ]
    return [section for section in found if section.blocks]


def _has_threshold(view: View) -> bool:
    return any(model.threshold is not None for model in view.models)


def _classification_title(view: View) -> str:
    has_reference = not all(cohort.comparator_only for cohort in view.spec.targets)
    return "Sensitivity and specificity" if view.endpoint.outcome.positive and has_reference else "Classification"


def _metrics(view: View, topic: Topic) -> list[str]:
    computed = dict.fromkeys(row.metric for row in view.select(analysis=catalogue.PERFORMANCE, variable=""))
    topics = {name: view.spec.metric(name).topic for name in computed}
    if view.endpoint.outcome.positive and "accuracy" in topics:
        topics["accuracy"] = "operating_point"
    return [name for name in computed if topics[name] == topic]


def _discrimination(view: View) -> Iterator[Block]:
    if tables := metric_table(view, "discrimination-table", "Discrimination", _metrics(view, "discrimination")):
        yield Paragraph(
            "Discrimination is how well the model ranks cases, at any threshold. It says nothing of whether the"
            " threshold or the risks are right, and it is higher in a cohort whose cases differ more."
        )
        yield from tables
    yield from filter(None, (curves.roc_figure(view), _precision_recall(view), curves.uncalibrated_scores_figure(view)))


def _precision_recall(view: View) -> Figure | None:
    """It adds to the ROC curve where the outcome is rare."""
    prevalences = view.select(analysis=catalogue.PERFORMANCE, variable="", term="", metric="prevalence")
    is_rare = any(row.estimate is not None and row.estimate < _RARE for row in prevalences)
    has_goal = any(claim.metric == "average_precision" for claim in view.spec.claims)
    figure = curves.precision_recall_figure(view)
    return figure and replace(figure, on_request=not (is_rare or has_goal))


def _operating_point(view: View) -> Iterator[Block]:
    by_rule: dict[str, list[str]] = {}
    for model in view.models:
        if model.threshold is not None:
            by_rule.setdefault(operating_rule(model, model.threshold), []).append(model.name)
    rules = [
        rule + (f" for {joined(map(named, names), most=3)}" if len(view.models) > 1 else "")
        for rule, names in by_rule.items()
    ]
    if rules:
        is_derived = any(model.threshold_rule for model in view.models)
        origin = (
            "No threshold was chosen or tuned on validation data."
            if is_derived
            else "This analysis did not choose or tune a threshold."
        )
        yield Paragraph(f"A result is positive by the declared rule: {joined(rules, most=6)}. {origin}")
    if comparators := [named(cohort.name) for cohort in view.spec.cohorts if cohort.comparator_only]:
        yield Paragraph(
            f"In {joined(comparators)} the model is held against a comparator, not a reference standard. Agreement is"
            " not accuracy: the two can agree and both be wrong."
        )
    if enriched := [named(cohort.name) for cohort in view.spec.cohorts if cohort.enriched]:
        yield Paragraph(
            f"The share of cases with the outcome in {joined(enriched)} was set by the sampling. Metrics that depend on"
            " prevalence are given there only at a declared prevalence."
        )
    yield from _two_by_two(view)
    if metrics := _metrics(view, "operating_point"):
        yield from metric_table(
            view,
            "operating-table",
            "Performance at the declared threshold" if _has_threshold(view) else "Classification",
            ["prevalence", *metrics],
        )
    yield from metric_table(view, "workload-table", "Workload", _metrics(view, "workload"), cohorts=view.detailed)
    post_hoc = {cut for _, cut in view.results.plan.post_hoc_thresholds} if view.results.plan else set()
    if post_hoc:
        yield Paragraph(
            f"Post hoc: the threshold {joined(f'{cut:g}' for cut in sorted(post_hoc))} was not in the locked plan."
        )
    further = {
        terms.at_threshold(cut): f"threshold {terms.plain(cut)}" + (" (post hoc)" if cut in post_hoc else "")
        for model in view.models
        for cut in model.thresholds
    }
    if further:
        yield from metric_table(
            view,
            "thresholds-table",
            "Performance at further declared thresholds",
            _AT_FURTHER_THRESHOLDS,
            further,
            view.detailed,
        )
    if prevalences := {
        terms.at_prevalence(share): f"prevalence {percent(share)}" for share in view.spec.statistics.prevalences
    }:
        caption = "Performance at declared prevalences, if scores are distributed as here with and without the outcome"
        yield from metric_table(view, "prevalences-table", caption, list(METRICS), prevalences, view.detailed)


def _two_by_two(view: View) -> Iterator[Block]:
    rows: list[TableRow] = []
    found = view.select(analysis=catalogue.PERFORMANCE, variable="", term="", metric="true_positives")
    found = [row for row in found if row.cohort in view.detailed]
    for first in sorted(found, key=lambda row: row.cohort not in view.targets):
        rows += [Heading(place_name(view, first.cohort, first.model))] if len(found) > 1 else []
        rows += _cells(view, first.cohort, first.model)
    if rows:
        reference = "Comparator" if all(cohort.comparator_only for cohort in view.spec.cohorts) else "Reference"
        header = ("Model's result", f"{reference} positive", f"{reference} negative", "Total")
        weighted = ("These are counts of real cases. The estimates are weighted, so they do not follow from them.",)
        notes = weighted if any(cohort.weighted for cohort in view.results.cohorts) else ()
        caption = (
            f"The 2×2 table of {view.unit}: {view.of((row.model for row in found), [row.cohort for row in found])}."
        )
        yield Table(view.id("two-by-two"), caption, header, tuple(rows), notes=notes)


def _cells(view: View, cohort: str, model: str) -> Iterator[TableRow]:
    def total(*metrics: str) -> str:
        rows = [view.one(analysis=catalogue.PERFORMANCE, cohort=cohort, model=model, metric=name) for name in metrics]
        shown = [row.estimate for row in rows if row and row.estimate is not None]
        return count(sum(shown) if len(shown) == len(rows) else None)

    positives, negatives = _CELLS
    yield "Positive", *map(total, positives), total(*positives)
    yield "Negative", *map(total, negatives), total(*negatives)
    yield "Total", *(total(*column) for column in zip(*_CELLS, strict=True)), total(*positives, *negatives)
    unscored = [
        view.one(analysis=catalogue.ACCOUNTING, cohort=cohort, model=model, metric="no_result_rate", term=term)
        for term in ("events", "non_events", "")
    ]
    if all(unscored):
        yield (
            "No result (not in the total)",
            *(count(row.numerator) if row and row.n != 0 else "0" for row in unscored),
        )


def _calibration(view: View) -> Iterator[Block]:
    metrics = _metrics(view, "calibration")
    if "observed_expected" in metrics:
        yield Paragraph(
            "Calibration is whether predicted risks match what happened. An O/E ratio above 1, or an intercept above 0,"
            " means that risks are too low on average. A slope below 1 means that they are too extreme."
        )
    yield from metric_table(
        view, "calibration-table", "Calibration" + (" and overall accuracy" if "brier" in metrics else ""), metrics
    )
    yield from _extreme_risks(view)
    yield from filter(None, [curves.calibration_figure(view)])


def _extreme_risks(view: View) -> Iterator[Block]:
    by_treatment: dict[str, list[str]] = {}
    for extreme in view.select(analysis=catalogue.PERFORMANCE, variable="", term="", metric="extreme_risks"):
        if extreme.estimate != 0:
            wrong = view.one(
                analysis=catalogue.PERFORMANCE, cohort=extreme.cohort, model=extreme.model, metric="contradicted_risks"
            )
            clip = next(model.clip for model in view.models if model.name == extreme.model)
            treatment = (
                f"They were moved to {clip:g} from the limit wherever a logarithm was needed."
                if clip
                else "They have no logarithm, so the measures that need one leave them out."
            )
            by_treatment.setdefault(treatment, []).append(
                f"{count(extreme.estimate)}{view.about(extreme.cohort, extreme.model)}"
                f" ({view.numbers.text(wrong)} contradicted by the outcome)"
            )
    for treatment, counts in by_treatment.items():
        yield Paragraph(f"Risks of exactly 0 or 1: {joined(counts)}. {treatment}")


def _utility(view: View) -> Iterator[Block]:
    figures = list(filter(None, [curves.decision_figure(view)]))
    if figures:
        yield Paragraph(
            "Net benefit counts true positives per case, less false positives weighted by the odds of the threshold. A"
            " model is of use at a threshold only if it beats both treating all and treating none. Its gain over"
            " treating all is also given as interventions avoided, net of the cases that it misses."
        )
    rules = [
        f"{named(model.name)} at {percent(model.risk_threshold)}"
        for model in view.models
        if model.risk_threshold and model.makes_calls
    ]
    if figures and rules:
        yield Paragraph(
            "A score or rule flags the same cases whatever the threshold risk, so its curve is that of its one cut-off."
            f" In the table, the threshold risk is taken for {joined(rules, most=4)}."
        )
    yield from metric_table(
        view, "utility-table", "Net benefit at the threshold", _metrics(view, "utility"), cohorts=view.detailed
    )
    yield from figures
