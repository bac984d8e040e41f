"""The sample size that estimates a binary outcome's measures precisely enough (Riley 2021, Stat Med 40:4230).

Each criterion takes the prevalence f and the standard error that the target interval width allows, and
gives the number of independent cases, unrounded.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_expit, logit

from reportgen.stats.sample import Floats

_WIDEST = 40.0  # the linear predictor of a risk that rounds to 0 or 1


@dataclass(frozen=True)
class RiskDistribution:
    """Well-calibrated risks, as the share of cases at each point of a fine grid of linear predictors."""

    predictor: Floats
    share: Floats

    @classmethod
    def beta(cls, a: float, b: float) -> Self:
        predictor = np.linspace(-_WIDEST, _WIDEST, 400_001)
        return cls._of(predictor, a * log_expit(predictor) + b * log_expit(-predictor))

    @classmethod
    def logit_normal(cls, mean: float, sd: float, points: int = 80_001) -> Self:
        z = np.linspace(-8, 8, points)
        return cls._of(mean + sd * z, -(z**2) / 2)

    @classmethod
    def fitting(cls, prevalence: float, auroc: float) -> Self:
        """The normal linear predictor that has this prevalence and this AUROC."""

        def mean_for(sd: float) -> float:
            reach = 8 * sd + abs(logit(prevalence)) + 1
            return float(brentq(lambda m: cls.logit_normal(m, sd, 2001).prevalence - prevalence, -reach, reach))

        sd = brentq(lambda sd: cls.logit_normal(mean_for(sd), sd, 2001).auroc - auroc, 1e-12, 200)
        return cls.logit_normal(mean_for(sd), sd)

    @classmethod
    def _of(cls, predictor: Floats, log_density: Floats) -> Self:
        density = np.exp(log_density - log_density.max())
        return cls(predictor, density / density.sum())

    @property
    def events(self) -> Floats:
        return np.asarray(self.share * expit(self.predictor))

    @property
    def non_events(self) -> Floats:
        return np.asarray(self.share * expit(-self.predictor))

    @property
    def prevalence(self) -> float:
        return float(self.events.sum())

    @property
    def auroc(self) -> float:
        below = np.cumsum(self.non_events) - self.non_events / 2
        return float(self.events @ below / (self.events.sum() * self.non_events.sum()))

    def accuracy(self, threshold: float) -> tuple[float, float]:
        """Sensitivity and specificity."""
        flagged = expit(self.predictor) >= threshold
        events, non_events = self.events, self.non_events
        return float(events[flagged].sum() / events.sum()), float(non_events[~flagged].sum() / non_events.sum())


def for_observed_expected(f: float, ratio: float, width: float, z: float) -> float:
    """n = (1 − f) / (f SE²), where SE = asinh(width / (2 O/E)) / z is on the log scale."""
    return (1 - f) / (f * (math.asinh(width / (2 * ratio)) / z) ** 2)


def for_slope(risks: RiskDistribution, se: float) -> float:
    """n = I0 / (SE² (I0 I2 − I1²)), where Ij = E[LP^j p (1 − p)]."""
    weight = risks.events * expit(-risks.predictor)
    centre = weight @ risks.predictor / weight.sum()
    information = float(weight @ (risks.predictor - centre) ** 2)  # I2 − I1²/I0, without the cancellation
    return 1 / (se**2 * information)


def for_auroc(f: float, c: float, se: float) -> float:
    """The n at which C(1 − C) [1 + (n/2 − 1) ((1 − C)/(2 − C) + C/(1 + C))] / (n² f (1 − f)) = SE²."""
    k = (1 - c) / (2 - c) + c / (1 + c)
    scale = c * (1 - c) / (f * (1 - f) * se**2)
    return scale * k / 4 + math.sqrt((scale * k / 4) ** 2 + scale * (1 - k))


def for_net_benefit(f: float, threshold: float, sensitivity: float, specificity: float, se: float) -> float:
    """n = [Se(1 − Se)/f + w² Sp(1 − Sp)/(1 − f) + w² (1 − Sp)²/(f(1 − f))] / SE², w = (1 − f)/f × t/(1 − t)."""
    w = _exchange_rate(f, threshold)
    of_non_events = specificity * (1 - specificity) / (1 - f) + (1 - specificity) ** 2 / (f * (1 - f))
    return (sensitivity * (1 - sensitivity) / f + w**2 * of_non_events) / se**2


def standardised_net_benefit(f: float, threshold: float, sensitivity: float, specificity: float) -> float:
    return sensitivity - _exchange_rate(f, threshold) * (1 - specificity)


def _exchange_rate(f: float, threshold: float) -> float:
    return (1 - f) / f * threshold / (1 - threshold)
