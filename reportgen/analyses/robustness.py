"""How outputs, decisions and performance change when the input is perturbed."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.data.cohort import Study
from reportgen.data.extras import supplied
from reportgen.spec.robustness import Perturbation, Severity
from reportgen.spec.transport_checks import model_of
from reportgen.stats.means import mean
from reportgen.stats.measure import Measure, Measured, NotEstimable
from reportgen.stats.sample import Floats, Ints, present

from .counting import share
from .recording import Recorded
from .scoring import Scorer
from .variants import paired, rescored


def analyse(study: Study) -> Iterator[Recorded]:
    for cohort in study.cohorts:
        for perturbation in study.spec.perturbations:
            model = model_of(study.spec, study.endpoint, perturbation)
            for severity in perturbation.severities:
                values = supplied(cohort, "perturbed", perturbation.name, severity.name)
                if model and values is not None:
                    yield from _severity(Scorer(study, cohort, model), perturbation, severity, values)


def _severity(scorer: Scorer, perturbation: Perturbation, severity: Severity, values: Floats) -> Iterator[Recorded]:
    record = partial(scorer.record, "robustness", variable=perturbation.name, level=severity.name)
    scored = scorer.rows()
    tested = present(values[scored])
    yield record(share(scorer, ~tested, scored), metric="missing")
    rows = scored[tested]
    if perturbation.output != "score":
        measured = _equivariance(scorer, perturbation, values[rows], rows)
    else:
        measured = _stability(scorer, values[rows], rows)
        if limit := perturbation.limit(severity):
            breaches = scorer.cohort.extras["breach", perturbation.name, severity.name]
            measured |= _margin(scorer, limit, rows, int((breaches > 0).sum()))
        claimed = {claim.metric for claim in scorer.study.spec.claims if claim.perturbation == perturbation.name}
        for metric, original, perturbed, change in paired(scorer, rescored(scorer, values), rows, claimed):
            yield record(original, metric=metric, term="original")
            yield record(perturbed, metric=metric)
            yield record(change, metric=metric, versus="original")
    for metric, measure in measured.items():
        yield record(measure, metric=metric)


def _stability(scorer: Scorer, perturbed: Floats, rows: Ints) -> dict[str, Measured]:
    original, design = scorer.cohort.predictions[scorer.model.name][rows], scorer.cohort.design.take(rows)
    measured: dict[str, Measured] = {}
    if (calls := scorer.assessor.decisions(original)) is not None:
        measured["flip_rate"] = share(scorer, calls != scorer.assessor.decisions(perturbed), rows)
    if original.ndim > 1:
        # The probability that moves between classes: the total variation distance.
        measured["absolute_shift"] = mean(np.abs(perturbed - original).sum(axis=1) / 2, design)
    elif scorer.model.kind != "label":
        measured["score_shift"] = mean(scorer.model.sign * (perturbed - original), design)
        measured["absolute_shift"] = mean(np.abs(perturbed - original), design)
    return measured


def _margin(scorer: Scorer, limit: float, rows: Ints, breaches: int) -> dict[str, Measured]:
    """Cases with |s − t| > Lε keep their decision if the bound holds. That needs no perturbed score."""
    model, sample = scorer.model, scorer.cohort.sample(scorer.model.name)
    # Rounded, so that a margin that equals the bound in decimals is not beyond it in binary.
    beyond = np.round(np.abs(model.sign * sample.prediction - (model.threshold or 0)) - limit, 12) > 0
    measured: dict[str, Measured] = {"certified": share(scorer, beyond, scorer.rows())}
    if (right := scorer.assessor.correct(sample)) is not None:
        measured["certified_right"] = share(scorer, beyond & right, scorer.rows())
        measured["certified_wrong"] = share(scorer, beyond & ~right, scorer.rows())
    if breaches:
        reason = NotEstimable("the data break the declared bound, so it guarantees nothing", len(sample))
        measured = dict.fromkeys(measured, reason)
    n = max(len(rows), breaches)
    return measured | {"bound_breaches": Measure(breaches, "count", n) if n else NotEstimable("no cases", 0)}


def _equivariance(scorer: Scorer, perturbation: Perturbation, values: Floats, rows: Ints) -> dict[str, Measured]:
    design = scorer.cohort.design.take(rows)
    measured = {perturbation.metrics[0]: mean(values, design)}
    if perturbation.tolerance:
        excess = np.round(values - perturbation.tolerance, 12)
        within = excess <= 0 if perturbation.output == "point" else excess >= 0
        measured["within_tolerance_rate"] = share(scorer, within, rows)
    return measured
