"""A simulated population with a binary outcome, and its true metrics by quadrature."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, ndtr, ndtri

from reportgen.stats.loess import Loess
from reportgen.stats.sample import Design, Floats, Ints, Sample

_EDGES = np.linspace(-9, 15, 4801)


@dataclass(frozen=True)
class Population:
    """A marker is N(0, 1) without the outcome and N(shift, spread²) with it. The model turns it into a risk."""

    prevalence: float
    auroc: float
    sensitivity: float = 0.8
    spread: float = 1.0
    intercept: float = 0.0
    slope: float = 1.0
    """With `intercept`, the model's miscalibration where `spread` is 1."""
    grade: float = 0.0
    """If set, the marker is rounded to multiples of this, which makes ties."""

    @property
    def shift(self) -> float:
        return float(ndtri(self.auroc) * np.hypot(1, self.spread))

    @cached_property
    def threshold(self) -> float:
        cut = np.round(self.shift - self.spread * ndtri(self.sensitivity), 2)
        return float(self.risk(np.array(cut)))

    def nearby(self, rng: np.random.Generator) -> "Population":
        """The coverage of a count jumps about with the truth, so it is averaged over neighbouring thresholds."""
        return self._neighbours[rng.integers(len(self._neighbours))]

    @cached_property
    def _neighbours(self) -> list["Population"]:
        shifted = expit(logit(self.sensitivity) + np.linspace(-0.5, 0.5, 9))
        return [replace(self, sensitivity=float(sensitivity)) for sensitivity in shifted]

    def risk(self, marker: Floats) -> Floats:
        if self.grade:
            marker = np.round(marker / self.grade) * self.grade
        linear = logit(self.prevalence) + self.shift * marker - self.shift**2 / 2
        return expit(np.clip((linear - self.intercept) / self.slope, -30, 30))

    def sample(self, outcome: Floats, noise: Floats, design: Design) -> Sample:
        marker = np.where(outcome == 1, self.shift + self.spread * noise, noise)
        return Sample(outcome, self.risk(marker), design)

    @cached_property
    def truth(self) -> dict[str, float]:
        """Written apart from the product's estimators, on a fine grid of the marker."""
        f, t = self.prevalence, self.threshold
        risk, step = np.unique(self.risk((_EDGES[1:] + _EDGES[:-1]) / 2), return_inverse=True)
        ill = np.bincount(step, f * np.diff(ndtr((_EDGES - self.shift) / self.spread)))
        well = np.bincount(step, (1 - f) * np.diff(ndtr(_EDGES)))
        risk, ill, well = (each[ill + well > 1e-14] for each in (risk, ill, well))
        tp, fp = ill[risk >= t].sum(), well[risk >= t].sum()
        se, sp, both = tp / f, 1 - fp / (1 - f), ill + well
        # E90 is defined by its smoother, so its truth is what that would give on the whole population.
        loess = Loess.on(risk, both, 10**9)
        smoothed_gap = np.abs(loess.basis(risk) @ loess.operator @ ill - risk)
        brier = ill @ (1 - risk) ** 2 + well @ risk**2

        def deviance(a: float, b: float = 1.0) -> float:
            linear = a + b * logit(risk)
            return 1e3 * (ill @ np.logaddexp(0, -linear) + well @ np.logaddexp(0, linear))

        return {
            "prevalence": f,
            "auroc": ill @ (np.cumsum(well) - well / 2) / (f * (1 - f)),
            "average_precision": ill[::-1] @ (np.cumsum(ill[::-1]) / np.cumsum(both[::-1])) / f,
            "sensitivity": se,
            "specificity": sp,
            "ppv": tp / (tp + fp),
            "npv": (1 - f - fp) / (1 - tp - fp),
            "positive_likelihood_ratio": se / (1 - sp),
            "negative_likelihood_ratio": (1 - se) / sp,
            "error_rate": f - tp + fp,
            "balanced_accuracy": (se + sp) / 2,
            "f1": 2 * tp / (f + tp + fp),
            "alerts_per_1000": 1000 * (tp + fp),
            "false_alerts_per_1000": 1000 * fp,
            "missed_per_1000": 1000 * (f - tp),
            "observed_expected": f / (both @ risk),
            "calibration_intercept": minimize(lambda x: deviance(*x), [0.0]).x[0],
            "calibration_slope": minimize(lambda x: deviance(*x), [0.0, 1.0]).x[1],
            "ici": both @ np.abs(ill / both - risk),
            "e90": float(np.quantile(smoothed_gap, 0.9, weights=both, method="inverted_cdf")),
            "brier": brier,
            "scaled_brier": 1 - brier / (f * (1 - f)),
            "log_loss": deviance(0.0) / 1e3,
            "net_benefit": tp - fp * t / (1 - t),
        }


@dataclass(frozen=True)
class Sampling:
    """How a study draws its rows. Its size varies by a fifth, so that counts average over their neighbours."""

    patients: int
    rows_each: float = 1.0
    """The mean of a geometric distribution, so that sizes are very unequal."""
    icc: float = 0.0
    """The correlation within a patient of the latent variables behind the outcome and the marker."""
    weights: Literal["", "survey", "verification", "outcome"] = ""

    def patient_codes(self, rng: np.random.Generator) -> Ints:
        patients = round(self.patients * rng.uniform(0.8, 1.2))
        return np.repeat(np.arange(patients), rng.geometric(1 / self.rows_each, patients))

    def normal(self, patient: Ints, rng: np.random.Generator) -> Floats:
        own = rng.standard_normal(len(patient))
        if not self.icc:
            return own
        return np.sqrt(self.icc) * rng.standard_normal(patient[-1] + 1)[patient] + np.sqrt(1 - self.icc) * own

    def draw(self, population: Population, rng: np.random.Generator) -> Sample:
        patient = self.patient_codes(rng)
        outcome = (self.normal(patient, rng) < ndtri(population.prevalence)).astype(float)
        sample = population.sample(outcome, self.normal(patient, rng), Design(patient, np.ones(len(patient))))
        if not self.weights:
            return sample
        weight = {
            "survey": np.exp(0.7 * rng.standard_normal(patient[-1] + 1))[patient],
            "verification": np.where(sample.prediction >= population.threshold, 1.0, 5.0),
            "outcome": np.where(outcome == 1, 1.0, 5.0),
        }[self.weights]
        weighted = Sample(outcome, sample.prediction, Design(patient, weight))
        return weighted if self.weights == "survey" else weighted.take(rng.random(len(weight)) < 1 / weight)
