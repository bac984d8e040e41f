"""Differences between models, between groups, and between both at once."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import ndtri

from reportgen.metrics import METRICS
from reportgen.stats.contrasts import linear
from reportgen.stats.measure import Measured
from reportgen.stats.sample import Design, Sample

from .harness import Scenario, Trial
from .population import Population, Sampling
from .scenarios_binary_outcomes import assessor

COMPARED = ("auroc", "sensitivity", "specificity", "observed_expected", "calibration_slope", "brier")
PAIRED_ONLY = ("net_benefit", "ici")
_AGREEMENT = 0.8  # the correlation of two models' markers, given the outcome


def two_models(models: tuple[Population, ...], sampling: Sampling, rng: np.random.Generator) -> list[Sample]:
    patient = sampling.patient_codes(rng)
    outcome = (sampling.normal(patient, rng) < ndtri(models[0].prevalence)).astype(float)
    first, design = sampling.normal(patient, rng), Design(patient, np.ones(len(patient)))
    second = _AGREEMENT * first + np.sqrt(1 - _AGREEMENT**2) * sampling.normal(patient, rng)
    return [model.sample(outcome, noise, design) for model, noise in zip(models, (first, second), strict=True)]


def contrast(name: str, parts: list[tuple[float, Population, Sample]], metrics: tuple[str, ...]) -> Iterator[Trial]:
    measured: list[dict[str, Measured]] = [assessor(p.threshold).measure(s, metrics) for _, p, s in parts]
    for metric in metrics:
        estimate = linear([(sign, each[metric]) for (sign, _, _), each in zip(parts, measured, strict=True)])
        truth = sum(sign * population.truth[metric] for sign, population, _ in parts)
        yield Trial(f"{METRICS[metric].label}, {name}", estimate, truth)


def paired(models: tuple[Population, ...], sampling: Sampling, rng: np.random.Generator) -> Iterator[Trial]:
    models = tuple(model.nearby(rng) for model in models)
    parts = list(zip((1, -1), models, two_models(models, sampling, rng), strict=True))
    return contrast("between models", parts, COMPARED + PAIRED_ONLY)


def grouped(
    models: tuple[Population, ...], sampling: Sampling, share: float, rng: np.random.Generator
) -> Iterator[Trial]:
    """Groups are of rows, so they share patients where there are clusters."""
    models = tuple(model.nearby(rng) for model in models)
    first, second = two_models(models, sampling, rng)
    inside = rng.random(len(first)) < share
    parts = [
        (sign * side, model, sample.take(rows))
        for sign, model, sample in zip((1, -1), models, (first, second), strict=True)
        for side, rows in ((1, inside), (-1, ~inside))
    ]
    yield from contrast("group minus rest", parts[:2], COMPARED)
    yield from contrast("interaction", parts, COMPARED[:3])


_MODERATE = Population(0.3, 0.8), Population(0.3, 0.75, 0.7, slope=0.8)
_EQUAL = Population(0.1, 0.85, 0.9), Population(0.1, 0.85, 0.9)
_EXCELLENT = Population(0.2, 0.98, 0.99), Population(0.2, 0.95, 0.95, intercept=0.4)

SCENARIOS = [
    Scenario("two moderate models, 15 events", partial(paired, _MODERATE, Sampling(50))),
    Scenario("two equal models, 40 events", partial(paired, _EQUAL, Sampling(400))),
    Scenario("two excellent models, 30 events", partial(paired, _EXCELLENT, Sampling(150))),
    Scenario("two moderate models, 300 events", partial(paired, _MODERATE, Sampling(1000))),
    Scenario("two moderate models, 50 patients, ICC 0.5", partial(paired, _MODERATE, Sampling(50, 4, 0.5))),
    Scenario("a group with 10 of 100 events", partial(grouped, _EQUAL, Sampling(1000), 0.1)),
    Scenario("a group with 25 of 100 events, excellent", partial(grouped, _EXCELLENT, Sampling(500), 0.25)),
    Scenario("a group with 150 of 300 events", partial(grouped, _MODERATE, Sampling(1000), 0.5)),
    Scenario("groups that share 80 patients, ICC 0.5", partial(grouped, _MODERATE, Sampling(80, 4, 0.5), 0.4)),
]
