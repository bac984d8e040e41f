"""Every metric of a time-to-event outcome. The horizon is time 1."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.special import ndtr

from reportgen.metrics import METRICS
from reportgen.outcomes import Assessor, assessor_for
from reportgen.spec import CohortSpec, Endpoint, Model, Outcome
from reportgen.spec.statistics import Statistics
from reportgen.stats.contrasts import difference
from reportgen.stats.roots import crossing
from reportgen.stats.sample import Design, Floats, Sample

from .harness import Scenario, Trial
from .population import Sampling
from .scenarios_binary_outcomes import trial

ESTIMANDS = (
    "observed_risk", "harrell_c", "uno_c", "auroc", "sensitivity", "specificity", "ppv", "npv", "error_rate",
    "observed_expected", "calibration_intercept", "calibration_slope", "ici", "e90", "brier", "scaled_brier",
    "net_benefit",
)  # fmt: skip
COMPARED = ("harrell_c", "auroc", "observed_expected", "calibration_slope", "brier", "net_benefit")
# These are defined by the censoring too, or by a working model that it weights.
_WITH_CENSORING = ("harrell_c", "calibration_slope", "ici", "e90")
_LARGE = Sampling(500_000)
_NORMAL = np.polynomial.hermite_e.hermegauss(60)


@dataclass(frozen=True)
class Cohort:
    """Exponential times whose log hazard is linear in a normal marker. Censoring is exponential too."""

    risk: float
    effect: float
    censoring: float
    """The chance of being censored before the horizon, were there no event."""
    competing: float = 0.0
    """The hazard of a competing event."""
    intercept: float = 0.0
    slope: float = 1.0
    """With `intercept`, the model's miscalibration on the cloglog scale."""
    tied: bool = False
    coarse: float = 0.0
    """If set, the model sees the marker rounded to multiples of this."""

    def hazard(self, marker: Floats, level: float) -> Floats:
        return np.exp(level + self.effect * marker)

    def incidence(self, hazard: Floats) -> Floats:
        return hazard / (hazard + self.competing) * -np.expm1(-hazard - self.competing)

    @cached_property
    def level(self) -> float:
        nodes, weights = _NORMAL
        root = crossing(
            lambda at: np.average(self.incidence(self.hazard(nodes, at)), weights=weights) - self.risk, -12, 3
        )
        return float(root)

    def predict(self, marker: Floats) -> Floats:
        seen = np.round(marker / self.coarse) * self.coarse if self.coarse else marker
        true = np.log(-np.log1p(-self.incidence(self.hazard(seen, self.level)).clip(max=1 - 1e-12)))
        centre = np.log(-np.log1p(-self.risk))
        return -np.expm1(-np.exp(centre + (true - centre - self.intercept) / self.slope)).clip(min=-1 + 1e-12)

    def draw(self, sampling: Sampling, rng: np.random.Generator) -> tuple[Sample, Floats]:
        patient = sampling.patient_codes(rng)
        n, marker = len(patient), sampling.normal(patient, rng)
        event = -np.log(ndtr(sampling.normal(patient, rng))) / self.hazard(marker, self.level)
        competing = rng.exponential(1 / (self.competing or 1e-12), n)
        lost = rng.exponential(-1 / np.log1p(-(self.censoring or 1e-12)), patient[-1] + 1)[patient]
        if self.tied:
            event, competing, lost = (np.ceil(10 * each) / 10 for each in (event, competing, lost))
        times = np.stack([event, competing, lost])
        weight = np.exp(0.7 * rng.standard_normal(n)) if sampling.weights else np.ones(n)
        status = np.array([1.0, 2.0, 0.0])[times.argmin(axis=0)]
        return Sample(status, self.predict(marker), Design(patient, weight), times.min(axis=0)), marker

    @cached_property
    def assessor(self) -> Assessor:
        competing = (2,) if self.competing else ()
        outcome = Outcome(kind="time_to_event", column="e", positive=1, time="t", horizon=1, competing=competing)
        model = Model(name="model", kind="probability", column="risk", threshold=self.risk)
        return assessor_for(Endpoint("", outcome, 1.0), model, CohortSpec(name="c", role="target"), Statistics())

    @cached_property
    def truth(self) -> dict[str, float]:
        """From half a million patients; without censoring, wherever the estimand does not depend on it."""
        truth = {}
        for cohort, metrics in ((replace(self, censoring=0.0), ESTIMANDS), (self, _WITH_CENSORING)):
            sample, _ = cohort.draw(_LARGE, np.random.default_rng(0))
            truth |= {name: each.value for name, each in self.assessor.measure(sample, metrics).items()}
        return truth


def one_sample(cohort: Cohort, sampling: Sampling, rng: np.random.Generator) -> Iterator[Trial]:
    for metric, measured in cohort.assessor.measure(cohort.draw(sampling, rng)[0], ESTIMANDS).items():
        yield trial(metric, measured, cohort.truth[metric])


def differences(first: Cohort, second: Cohort, sampling: Sampling, rng: np.random.Generator) -> Iterator[Trial]:
    sample, marker = first.draw(sampling, rng)
    inside = rng.random(len(sample)) < 0.3
    samples = sample, replace(sample, prediction=second.predict(marker)), sample.take(inside), sample.take(~inside)
    one, other, group, rest = (first.assessor.measure(each, COMPARED) for each in samples)
    for metric in COMPARED:
        label, gap = METRICS[metric].label, first.truth[metric] - second.truth[metric]
        yield Trial(f"{label}, between models", difference(one[metric], other[metric]), gap)
        yield Trial(f"{label}, group minus rest", difference(group[metric], rest[metric]), 0.0)


def scenario(size: str, cohort: Cohort, sampling: Sampling) -> Scenario:
    parts = [
        size,
        f"risk {cohort.risk:.0%}",
        f"log hazard ratio {cohort.effect}",
        f"{cohort.censoring:.0%} censoring",
        "competing risks" * bool(cohort.competing),
        "miscalibrated" * ((cohort.intercept, cohort.slope) != (0, 1)),
        "ties" * cohort.tied,
    ]
    return Scenario(", ".join(filter(None, parts)), partial(one_sample, cohort, sampling))


def independent(events: int, cohort: Cohort, weights: str = "") -> Scenario:
    patients = round(events / cohort.risk / (1 - cohort.censoring / 2))
    return scenario(
        f"{events} events" + ", survey weights" * bool(weights), cohort, Sampling(patients, weights=weights)
    )


def clustered(patients: int, rows_each: float, icc: float, cohort: Cohort) -> Scenario:
    return scenario(f"{patients} patients of {rows_each} rows, ICC {icc}", cohort, Sampling(patients, rows_each, icc))


_FULL = Cohort(0.3, 1.0, 0.4)
_COARSE = replace(_FULL, coarse=2.0, intercept=0.3)

SCENARIOS = [
    independent(5, Cohort(0.1, 1.0, 0.3)),
    independent(15, Cohort(0.02, 0.8, 0.3)),
    independent(15, Cohort(0.5, 1.5, 0.2)),
    independent(30, Cohort(0.2, 3.5, 0.3)),
    independent(30, Cohort(0.2, 0.7, 0.5, slope=0.6, tied=True, coarse=0.5)),
    independent(40, Cohort(0.15, 0.8, 0.3, competing=0.5)),
    independent(100, Cohort(0.4, 0.6, 0.8, intercept=0.3)),
    independent(120, Cohort(0.1, 1.2, 0.4, competing=0.3, intercept=-0.4, slope=0.8, tied=True)),
    independent(500, Cohort(0.5, 1.0, 0.3, intercept=-0.2, slope=1.2)),
    independent(100, Cohort(0.3, 1.0, 0.4, slope=0.8), "survey"),
    clustered(20, 5, 0.3, Cohort(0.4, 1.0, 0.2)),
    clustered(80, 3, 0.8, Cohort(0.3, 1.0, 0.3)),
    clustered(300, 2, 0.5, Cohort(0.3, 0.8, 0.4, competing=0.3, intercept=0.3)),
    Scenario("two models and two groups, 100 censored events", partial(differences, _FULL, _COARSE, Sampling(420))),
    Scenario("two models and two groups, 40 censored events", partial(differences, _FULL, _COARSE, Sampling(170))),
]
