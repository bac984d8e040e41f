"""How well the models did, and how they compare, in sentences."""

from collections.abc import Iterator

from reportgen import catalogue
from reportgen.metrics import Topic
from reportgen.report.blocks import See, Text
from reportgen.report.figures.composite import composite_figure
from reportgen.report.figures.goals import goals_figure
from reportgen.report.numbers import Numbers, capitalised, excludes_zero, keys_of, percent
from reportgen.report.place_words import models_phrase, outcomes_phrase, whose
from reportgen.report.prose import joined, named
from reportgen.report.view import views
from reportgen.results import Estimate, Results

from ..across.performance import roc_figure
from ..across.settings import Settings
from ..performance.headline import headline_metrics
from ..performance.main_table import MAIN_TABLE, holds_goals, main_table
from ..topic import ANALYSIS, PERFORMANCE, Highlights, MainItem, Point
from .estimates import MOST_LISTED, in_validation, sentence, stated

_QUALITIES: dict[Topic, str] = {
    "detection": "lesion detection",
    "discrimination": "discrimination",
    "operating_point": "classification",
    "accuracy": "accuracy",
    "calibration": "calibration",
}
_PREDICTIVE = ("ppv", "npv")
_OF_OTHER_KINDS = ("class_roc", "value_calibration", "class_curves", "bland_altman")


def highlights(results: Results) -> Highlights:
    spec = results.spec
    if not spec.models:
        return Highlights()
    found = {name: in_validation(results, catalogue.PERFORMANCE, metric=name) for name in headline_metrics(results)}
    by_topic: dict[Topic, list[list[Estimate]]] = {}
    for metric, rows in found.items():
        if rows:
            by_topic.setdefault(spec.metric(metric).topic, []).append(rows)
    headline = tuple(
        sentence([stated(results, rows, level=not (i or j), sized=not (i or j)) for j, rows in enumerate(own)])
        for i, own in enumerate(by_topic.values())
    )
    return Highlights(
        aim=f"validate {models_phrase([model.name for model in spec.models])} for {outcomes_phrase(spec)}",
        headline=headline,
        design=(f"Estimates have {percent(spec.statistics.level)} confidence intervals (CI).",),
        methods=(Point(ANALYSIS, _measures(results, by_topic), 1),),
        results=tuple(_results(results, dict(zip(by_topic, headline, strict=True)))),
        items=tuple(_items(results)),
    )


def _measures(results: Results, by_topic: dict[Topic, list[list[Estimate]]]) -> Text:
    numbers = Numbers(results.spec)
    measured = [
        f"{_quality(topic, own)} ({joined(numbers.label(rows[0].metric) for rows in own)})"
        for topic, own in by_topic.items()
    ]
    if any(curve.metric == "decision_curve" for curve in results.curves):
        measured.append("net benefit (decision curves)")
    clustered = ", which allow for repeated cases of one patient" if any(c.clustered for c in results.cohorts) else ""
    return (
        f"We assessed {joined(measured) or 'performance'}. Estimates have {percent(results.spec.statistics.level)}"
        f" confidence intervals (CI){clustered}",
        See(otherwise="methods:performance"),
        ".",
    )


def _quality(topic: Topic, measured: list[list[Estimate]]) -> str:
    is_agreement = all(rows[0].metric.endswith("kappa") for rows in measured)
    return "agreement" if is_agreement else _QUALITIES.get(topic, topic)


def _results(results: Results, sentences: dict[Topic, str]) -> Iterator[Point]:
    spec = results.spec
    for position, (topic, text) in enumerate(sentences.items()):
        if topic == "operating_point":
            cuts = {model.threshold for model in spec.models} - {None}
            if cuts and not any(model.threshold_by_outcome for model in spec.models):
                cut = f"threshold of {cuts.pop():g}" if len(cuts) == 1 else "thresholds"
                derived = all(model.threshold_rule for model in spec.models if model.threshold is not None)
                at = f"the {cut}, derived in the development cohort" if derived else f"the declared {cut}"
                text = f"At {at}, {text[0].lower()}{text[1:]}"
            predictive = (in_validation(results, catalogue.PERFORMANCE, metric=name) for name in _PREDICTIVE)
            text = f"{text} {sentence([stated(results, rows, False) for rows in predictive if len(rows) == 1])}".strip()
        figure = views(results)[0].id("curves") if topic == "calibration" and len(spec.endpoints) == 1 else ""
        yield Point(PERFORMANCE, (text.removesuffix("."), See(otherwise=figure if position else MAIN_TABLE), "."), 1)
    benefits = in_validation(results, catalogue.PERFORMANCE, metric="net_benefit")
    if 0 < len(benefits) <= MOST_LISTED and (treating_all := _treating_all(results, benefits)):
        text = f"At the threshold, {stated(results, benefits, False)}, against {treating_all} for treating all"
        yield Point(PERFORMANCE, (text, See(keys_of(*benefits)), "."), 3)


def _treating_all(results: Results, benefits: list[Estimate]) -> str:
    """Empty unless one figure serves for all."""
    rows = (results.index.one(**row.key_fields | {"metric": "net_benefit_treat_all"}) for row in benefits)
    values = {Numbers(results.spec).bare(row) for row in rows if row}
    return values.pop() if len(values) == 1 else ""


def _items(results: Results) -> Iterator[MainItem]:
    if table := main_table(results):
        yield MainItem(PERFORMANCE, table, 3)
    if len(results.spec.endpoints) == 1:
        yield MainItem(PERFORMANCE, "confusion", 6)
    if not holds_goals(results) and (goals := goals_figure(results.leading)):
        yield MainItem(PERFORMANCE, goals, 4)
    if len(results.spec.endpoints) > 1:
        yield from (MainItem(PERFORMANCE, each, 4) for each in filter(None, [roc_figure(Settings(views(results)))]))
    elif figure := composite_figure(views(results)[0]):
        yield MainItem(PERFORMANCE, figure, 4)
    else:
        yield from (MainItem(PERFORMANCE, name, 4) for name in _OF_OTHER_KINDS)


def of_comparisons(results: Results) -> Highlights:
    spec, numbers = results.spec, Numbers(results.spec)
    metric = next(iter(headline_metrics(results)), "") if spec.models else ""
    rows = in_validation(results, catalogue.COMPARISON, metric=metric)
    if not rows:
        return Highlights()
    sentences = [_compared(results, row) for row in rows]
    if len(rows) > MOST_LISTED:
        clear = sum(map(excludes_zero, rows))
        sentences = [
            f"Of {len(rows)} paired differences in {numbers.label(metric)} between models, {clear} had an interval that"
            " excluded zero"
        ]
    text = ". ".join(sentences)
    return Highlights(
        headline=(f"{text}.",),
        methods=(
            Point(ANALYSIS, "Models were compared by paired differences, in the cases where both gave a result."),
        ),
        results=(Point(PERFORMANCE, (text, See(keys_of(*rows)), "."), 1),),
    )


def _compared(results: Results, row: Estimate) -> str:
    numbers = Numbers(results.spec)
    first, second = named(row.model), named(row.versus)
    subject = capitalised(numbers.label(row.metric)) + whose(results.spec, row, model=False)
    if not excludes_zero(row) or row.sparse:
        return f"{subject} did not clearly differ between {first} and {second}, a difference of {numbers.inline(row)}"
    side = "higher" if (row.estimate or 0) > 0 else "lower"
    return f"{subject} was {side} with {first} than with {second}, a difference of {numbers.inline(row)}"
