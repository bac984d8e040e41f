"""The binomial-normal model: a site's hits are binomial, and the logits of the sites' shares are normal.

It needs no continuity correction, so a site with all hits or none counts as it is (Hamza, van Houwelingen and Stijnen
2008, J Clin Epidemiol 61:41). The fit is that of lme4's glmer with adaptive quadrature.

>>> fit = binomial_normal([18, 20, 9, 14], [20, 20, 20, 20])
>>> round(fit.mean, 2), round(fit.tau2, 2)
(1.67, 2.23)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from .distributions import expit
from .roots import crossing
from .sample import Floats

_NODES = 61
_LARGEST_TAU = 6.0  # sites then run from no hits to all, and the likelihood may rise without end
_STEPS = 100
_CLOSE_ENOUGH = 1e-6


@dataclass(frozen=True)
class BinomialNormal:
    """By maximum likelihood, on the logit scale."""

    mean: float
    se: float
    tau2: float


def binomial_normal(hits: Sequence[float] | Floats, totals: Sequence[float] | Floats) -> BinomialNormal:
    """There must be a hit and a miss somewhere. Counts at an effective sample size need not be whole."""
    x, n = np.asarray(hits, float)[:, None], np.asarray(totals, float)[:, None]
    mean = float(np.log(x.sum() / (n - x).sum()))

    def falling(tau: float) -> float:
        """Minus the profile likelihood's slope in τ², scaled to be near linear."""
        nonlocal mean
        mean, sites = _best_mean(x, n, mean, tau)
        return float(np.log(sites.expected(sites.information).sum() / (sites.expected(sites.score**2).sum() or 1e-300)))

    tau = float(crossing(falling, 0.0, 2.0, _CLOSE_ENOUGH))
    if tau == 2.0:
        tau = float(crossing(falling, 2.0, _LARGEST_TAU, _CLOSE_ENOUGH))
    mean, sites = _best_mean(x, n, mean, tau)
    information = sites.observed(0, 0)
    if 0 < tau < _LARGEST_TAU and (of_tau := sites.observed(1, 1)) * information > sites.observed(0, 1) ** 2:
        information -= sites.observed(0, 1) ** 2 / of_tau
    return BinomialNormal(mean, max(information, 1e-12) ** -0.5, tau**2)


@dataclass(frozen=True)
class _Sites:
    """Each site's standard normal effect u given its counts, at the nodes of a quadrature: a row a site."""

    effect: Floats
    chance: Floats
    score: Floats
    """x − np."""
    information: Floats
    """np(1 − p)."""

    def expected(self, values: Floats) -> Floats:
        expected: Floats = (self.chance * values).sum(axis=1)
        return expected

    def observed(self, first: int, second: int) -> float:
        """An entry of the observed information, where 0 is the mean and 1 is τ, by Louis's identity."""
        one, other = self.score * self.effect**first, self.score * self.effect**second
        covariance = self.expected(one * other) - self.expected(one) * self.expected(other)
        return float((self.expected(self.information * self.effect ** (first + second)) - covariance).sum())


def _best_mean(x: Floats, n: Floats, mean: float, tau: float) -> tuple[float, _Sites]:
    """Newton's method on a score that falls with the mean, kept inside what is known of the root."""
    low, high = -np.inf, np.inf
    for _ in range(_STEPS):
        sites = _sites(x, n, mean, tau)
        score = float(sites.expected(sites.score).sum())
        low, high = (mean, high) if score > 0 else (low, mean)
        step = min(max(score / max(sites.observed(0, 0), 1e-12), -1 - tau), 1 + tau)
        if min(abs(step), high - low) < 1e-8:
            break
        mean = mean + step if low < mean + step < high else (low + high) / 2
    return mean, sites


def _sites(x: Floats, n: Floats, mean: float, tau: float) -> _Sites:
    """Gauss–Hermite nodes, centred on each site's most likely effect and scaled by the curvature there."""
    precision = tau * (x + 0.5) * (n - x + 0.5) / (n + 1)
    mode = precision * (np.log((x + 0.5) / (n - x + 0.5)) - mean) / (1 + tau * precision)
    for _ in range(_STEPS):
        p = expit(mean + tau * mode)
        curvature = 1 + tau**2 * n * p * (1 - p)
        step = (tau * (x - n * p) - mode) / curvature
        mode += step / np.maximum(tau * np.abs(step), 1)
        if np.abs(step).max() < 1e-6:
            break
    nodes, log_weights = _quadrature()
    effect = mode + nodes / np.sqrt(curvature)
    linear = mean + tau * effect
    log_chance = log_weights + x * linear - n * np.logaddexp(0, linear) - effect**2 / 2
    chance, p = np.exp(log_chance - log_chance.max(axis=1, keepdims=True)), expit(linear)
    return _Sites(effect, chance / chance.sum(axis=1, keepdims=True), x - n * p, n * p * (1 - p))


@cache
def _quadrature() -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(_NODES)
    return nodes, np.log(weights) + nodes**2 / 2
