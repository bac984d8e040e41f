"""Settings that only some kinds of outcome can honour."""

from collections.abc import Iterator

from reportgen.errors import Problem, suggestion
from reportgen.metrics import METRICS
from reportgen.metrics.outcomes import CLASS_METRICS

from .study import Spec


def problems(spec: Spec) -> Iterator[Problem]:
    kinds = {endpoint.outcome.kind for endpoint in spec.endpoints}
    if spec.statistics.prevalences and kinds - {"binary"}:
        message = "only a binary outcome can be moved to another prevalence"
        yield Problem(message, "Remove `prevalences`.", key=("statistics", "prevalences"))
    if spec.aggregate and spec.aggregate.outcome == "any" and kinds & {"multiclass", "time_to_event"}:
        message = "`any` takes a case's highest outcome, and these outcomes have no order"
        yield Problem(message, "Give a case's rows one outcome, and remove this key.", key=("aggregate", "outcome"))
    for position, cohort in enumerate(spec.cohorts):
        if cohort.comparator_only and "time_to_event" in kinds:
            key = ("cohorts", position, "reference_standard", "comparator_only")
            yield Problem("a time to an event has no percent agreement", "Remove `comparator_only`.", key=key)
    for position, claim in enumerate(spec.claims):
        if claim.of_class is None or claim.metric not in METRICS:
            continue
        named = [model for model in spec.models if claim.model in (None, model.name)]
        if claim.metric not in CLASS_METRICS:
            remedy = f"Remove `of_class`, or change the metric. {suggestion(claim.metric, CLASS_METRICS)}"
            yield Problem(f"a single class has no {claim.metric}", remedy, key=("claims", position))
        elif {"score", "probability"} & {*METRICS[claim.metric].needs} and all(m.kind == "label" for m in named):
            message = f"{claim.metric} needs probabilities, and the model gives a label"
            yield Problem(message, "Claim a metric such as sensitivity.", key=("claims", position))
