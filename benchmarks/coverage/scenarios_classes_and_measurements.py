"""Ordinal and continuous outcomes. The truth is that of a million simulated patients."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import softmax

from reportgen.outcomes import Assessor, assessor_for
from reportgen.spec import CohortSpec, Endpoint, Model, Outcome
from reportgen.spec.statistics import Statistics
from reportgen.stats.sample import Design, Floats, Ints, Sample

from .harness import Scenario, Trial
from .population import Sampling
from .scenarios_binary_outcomes import trial

_Cases = Callable[[Sampling, Ints, np.random.Generator], tuple[Floats, Floats]]
_CLASSES = (0, 1, 2, 3)


def grades(gap: float, sampling: Sampling, patient: Ints, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Four grades of 40%, 30%, 20% and 10%, whose normal markers lie `gap` apart."""
    grade = np.searchsorted([-0.2533, 0.5244, 1.2816], sampling.normal(patient, rng))
    marker = gap * grade + sampling.normal(patient, rng)
    linear = np.log([0.4, 0.3, 0.2, 0.1]) - (marker[:, None] - gap * np.array(_CLASSES)) ** 2 / 2
    return grade.astype(float), softmax(linear, axis=1)


def values(skew: float, sampling: Sampling, patient: Ints, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Normal errors; or, with `skew`, log-normal ones that grow with the prediction."""
    predicted, noise = sampling.normal(patient, rng), sampling.normal(patient, rng)
    if skew:
        noise = np.expm1(skew * noise) / skew * np.exp(0.2 * predicted)
    return 0.1 + 0.9 * predicted + 0.5 * noise, predicted


@dataclass(frozen=True)
class Kind:
    outcome: Outcome
    model: Model
    cases: _Cases

    @cached_property
    def assessor(self) -> Assessor:
        cohort = CohortSpec(name="cohort", role="target")
        return assessor_for(Endpoint("", self.outcome, None), self.model, cohort, Statistics())

    def draw(self, sampling: Sampling, rng: np.random.Generator) -> Sample:
        patient = sampling.patient_codes(rng)
        weight = np.exp(0.7 * rng.standard_normal(len(patient))) if sampling.weights else np.ones(len(patient))
        return Sample(*self.cases(sampling, patient, rng), Design(patient, weight))

    @cached_property
    def truth(self) -> dict[str, float]:
        sample = self.draw(Sampling(1_000_000), np.random.default_rng(0))
        return {name: each.value for name, each in self.assessor.measure(sample).items()}


def one_sample(kind: Kind, sampling: Sampling, rng: np.random.Generator) -> Iterator[Trial]:
    for metric, measured in kind.assessor.measure(kind.draw(sampling, rng)).items():
        if metric not in ("error_rate", "mse"):  # each has the interval of another, transformed
            yield trial(metric, measured, kind.truth[metric])


def ordinal(name: str, gap: float, sampling: Sampling) -> Scenario:
    model = Model(name="model", kind="probability", columns={code: f"p{code}" for code in _CLASSES})
    kind = Kind(Outcome(kind="ordinal", column="grade", classes=_CLASSES), model, partial(grades, gap))
    return Scenario(f"four grades {gap} SD apart, {name}", partial(one_sample, kind, sampling))


def continuous(name: str, skew: float, sampling: Sampling) -> Scenario:
    outcome = Outcome(kind="continuous", column="value", tolerance=0.8)
    kind = Kind(outcome, Model(name="model", kind="value", column="predicted"), partial(values, skew))
    return Scenario(f"{'skewed' if skew else 'normal'} errors, {name}", partial(one_sample, kind, sampling))


SCENARIOS = [
    ordinal("60 patients", 1.0, Sampling(60)),
    ordinal("100 patients", 3.5, Sampling(100)),
    ordinal("500 patients", 2.0, Sampling(500)),
    ordinal("300 patients, survey weights", 2.0, Sampling(300, weights="survey")),
    ordinal("100 patients of 3 rows, ICC 0.5", 2.0, Sampling(100, 3, 0.5)),
    continuous("30 patients", 0.0, Sampling(30)),
    continuous("70 patients", 0.0, Sampling(70)),
    continuous("70 patients", 0.3, Sampling(70)),
    continuous("500 patients", 0.3, Sampling(500)),
    continuous("300 patients, survey weights", 0.0, Sampling(300, weights="survey")),
    continuous("150 patients of 3 rows, ICC 0.8", 0.0, Sampling(150, 3, 0.8)),
]
