"""An adapted model beside the frozen one, on patients that the adaptation never saw."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.data.cohort import Study
from reportgen.data.extras import supplied
from reportgen.outcomes.base import Adapted
from reportgen.spec.adaptation import Adaptation
from reportgen.spec.transport_checks import model_of
from reportgen.stats.measure import Measure, NotEstimable
from reportgen.stats.sample import Ints

from .counting import count
from .recording import Recorded
from .scoring import Scorer
from .variants import paired, rescored


def analyse(study: Study) -> Iterator[Recorded]:
    for cohort in study.targets:
        adaptation = cohort.spec.adaptation
        if adaptation and adaptation.cases and (model := model_of(study.spec, study.endpoint, adaptation)):
            yield from _adapt(Scorer(study, cohort, model), adaptation)


def _adapt(frozen: Scorer, adaptation: Adaptation) -> Iterator[Recorded]:
    cohort, record = frozen.cohort, partial(frozen.record, "adaptation")
    used = cohort.extras["adaptation", "cases"] > 0
    fitting, evaluation = frozen.rows(np.flatnonzero(used)), frozen.rows(np.flatnonzero(~used))
    yield record(count(frozen, fitting), metric="count", term="adaptation")
    claimed = {claim.metric for claim in frozen.study.spec.claims if claim.adapted}
    fit = _fit(frozen, adaptation, fitting)
    if isinstance(fit, NotEstimable):
        yield record(count(frozen, evaluation), metric="count", term="evaluation")
        for metric, measured in frozen.measure(evaluation, {*frozen.assessor.headline, *claimed}).items():
            yield record(measured, metric=metric, term="frozen")
            yield record(
                NotEstimable(f"the adaptation failed: {fit.reason}", measured.n), metric=metric, term="adapted"
            )
        return
    for name, value in fit.parameters.items():
        yield record(Measure(value, adaptation.method, len(fitting)), metric="adaptation_parameter", term=name)
    adapted = rescored(frozen, fit.transform(cohort.predictions[frozen.model.name]), fit.model)
    yield record(count(frozen, adapted.rows(evaluation)), metric="count", term="evaluation")
    for metric, before, after, change in paired(frozen, adapted, evaluation, claimed | {"brier", "multiclass_brier"}):
        yield record(before, metric=metric, term="frozen")
        yield record(after, metric=metric, term="adapted")
        by_threshold = "threshold" in frozen.study.spec.metric(metric).needs
        if isinstance(change, Measure) and change.value == 0 and not (adaptation.column or by_threshold):
            change = Measure(0, "exact", change.n, change.events, note="unchanged by construction")
        yield record(change, metric=metric, versus="frozen")


def _fit(frozen: Scorer, adaptation: Adaptation, rows: Ints) -> Adapted | NotEstimable:
    if (scores := supplied(frozen.cohort, "adaptation", "scores")) is not None:
        return Adapted(frozen.model, lambda _: scores, {})
    return frozen.assessor.adapt(frozen.cohort.sample(frozen.model.name, rows), adaptation)
