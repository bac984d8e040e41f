"""Paired differences between models, and each target against the source."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, product

from reportgen import catalogue
from reportgen.catalogue.reasons import Reason
from reportgen.data.cohort import Study
from reportgen.metrics.binary import NRI
from reportgen.spec import Model
from reportgen.stats.contrasts import difference
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.sample import Ints

from . import reclassification
from .published import published_measures
from .recording import Recorded
from .scoring import RememberingScorer, Scorer, on_shared_rows
from .twins import as_nil, twin_metrics

_MOST_MODELS_FOR_ALL_PAIRS = 4
_SAME_FOR_ALL_MODELS = ("prevalence",)


def analyse(study: Study) -> Iterator[Recorded]:
    """A model is measured once in each cohort, for its pairs and for the change from the source."""
    pairs = model_pairs(study)
    rivals = {(each.name, old.name): RememberingScorer(study, each, old) for each in study.cohorts for _, old in pairs}
    paired: dict[tuple[str, str, str], list[Recorded]] = {}
    changes: dict[tuple[str, str], list[Recorded]] = {}
    for model in study.models:
        own = [rivals.get((each.name, model.name)) or RememberingScorer(study, each, model) for each in study.cohorts]
        for scorer, old in product(own, (other for first, other in pairs if first.name == model.name)):
            name = scorer.cohort.name
            paired[name, model.name, old.name] = list(_pair(scorer, rivals[name, old.name]))
        changes |= {(scorer.cohort.name, model.name): rows for scorer, rows in _transfer(own)}
    for cohort, (model, other) in product(study.cohorts, pairs):
        yield from paired[cohort.name, model.name, other.name]
    for cohort, model in product(study.targets, study.models):
        yield from changes.get((cohort.name, model.name), ())


def _pair(scorer: Scorer, old: Scorer) -> Iterator[Recorded]:
    for metric, measured in paired_differences(scorer, old).items():
        yield scorer.record(catalogue.COMPARISON, measured, metric=metric, versus=old.model.name)
    if scorer.cohort.spec.role == "target" and reclassification.applies(scorer, old):
        yield from reclassification.table(scorer, old)


def model_pairs(study: Study) -> list[tuple[Model, Model]]:
    """Later minus earlier models, or each minus the first if there are many; and the pairs that claims name."""
    models = {model.name: model for model in study.models}
    pairs = [(later, earlier) for earlier, later in combinations(models, 2)]
    if len(models) > _MOST_MODELS_FOR_ALL_PAIRS:
        pairs = pairs[: len(models) - 1]
    claimed = [
        (model.name, claim.minus.model)
        for claim in study.spec.claims
        if claim.minus and claim.minus.model
        for model in study.spec.claimed_models(claim, study.endpoint)
    ]
    # A pair that is claimed the other way round is not given twice.
    pairs = [(name, other) for name, other in pairs if (name, other) in claimed or (other, name) not in claimed]
    return [(models[name], models[other]) for name, other in dict.fromkeys(pairs + claimed)]


def paired_differences(first: Scorer, second: Scorer, within: Ints | None = None) -> dict[str, Measured]:
    """On the cases for which both models gave a result, or have one by the spec."""
    study, cohort, model, other = first.study, first.cohort, first.model, second.model
    offered = first.compared(further=within is None)
    metrics = [metric for metric in offered if metric in second.metrics and metric not in _SAME_FOR_ALL_MODELS]
    counted = [name for name in metrics if first.for_metric(name) is not first or second.for_metric(name) is not second]
    found: dict[str, Measured] = {}
    for alike in filter(None, (counted, [name for name in metrics if name not in counted])):
        rows = on_shared_rows((scorer.for_metric(alike[0]) for scorer in (first, second)), within)
        ours, theirs = first.measure(rows, alike), second.measure(rows, alike)
        found |= {metric: difference(ours[metric], theirs[metric]) for metric in alike}
    unchanged = [metric for metric, change in found.items() if isinstance(change, Measure) and not change.value]
    twins = twin_metrics(first, second) if unchanged else set()
    found = {metric: as_nil(found[metric]) if metric in twins else found[metric] for metric in metrics}
    if model.acts_from(model.threshold) != other.acts_from(other.threshold):
        unlike = (metric for metric in metrics if study.spec.metric(metric).topic == "utility")
        found |= {metric: NotEstimable(Reason("other_exchange_rate"), found[metric].n) for metric in unlike}
    if cohort.spec.role == "target" and reclassification.applies(first, second):
        claimed = {claim.metric for claim in study.spec.claims}
        wanted = (metric for metric in NRI if within is None or metric in claimed)
        found |= {metric: reclassification.improvement(metric, first, second, within) for metric in wanted}
    return found


def _transfer(of_model: Sequence[Scorer]) -> Iterator[tuple[Scorer, list[Recorded]]]:
    """Takes one model in every cohort."""
    study, name = of_model[0].study, of_model[0].model.name
    if not study.spec.source:
        return
    at_source: dict[str, Measured] = {
        metric: value for (model, metric), value in published_measures(study).items() if model == name
    }
    for scorer in (each for each in of_model if each.cohort is study.source):
        at_source |= scorer.measure(metrics=scorer.compared(further=True))
    for scorer in (each for each in of_model if each.cohort.spec.role == "target"):
        record = partial(scorer.record, catalogue.TRANSFER, versus=study.spec.source.name)
        measured = scorer.measure(metrics=at_source)
        yield (
            scorer,
            [record(difference(value, at_source[metric]), metric=metric) for metric, value in measured.items()],
        )
