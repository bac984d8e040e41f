"""How many classes a model should have."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from ..sample import Floats
from .em import Fit

Criterion = Literal["bic", "aic", "icl"]
_CLEARLY_MORE = 2.0


def entropies(posterior: Floats) -> Floats:
    """−Σ p log p for each row."""
    by_row: Floats = -(posterior * np.log(np.maximum(posterior, 1e-300))).sum(axis=1)
    return by_row


def criteria(fit: Fit) -> dict[Criterion, float]:
    """BIC = −2ℓ + k log n, AIC = −2ℓ + 2k, and ICL = BIC + 2 × the rows' summed entropy."""
    bic = -2 * fit.log_likelihood + fit.parameters * math.log(len(fit.posterior))
    icl = bic + 2 * float(entropies(fit.posterior).sum())
    return {"bic": bic, "aic": 2 * (fit.parameters - fit.log_likelihood), "icl": icl}


def large_enough(fit: Fit, least_share: float) -> bool:
    return bool(fit.sizes.min() >= least_share * len(fit.posterior))


def best(fits: Sequence[Fit], criterion: Criterion, least_share: float) -> Fit:
    """The lowest criterion among the fits without too small a class, or among all if each has one."""
    return min(fits, key=lambda fit: (not large_enough(fit, least_share), criteria(fit)[criterion]))


def own_fit(
    fit_here: Callable[[int], Fit],
    fit_control: Callable[[int], Fit],
    sizes: range,
    derived: int,
    criterion: Criterion,
    least_share: float,
) -> Fit:
    """A validation cohort's fit, which departs from the `derived` number of classes only on evidence.

    `sizes` starts at the number of derived classes that the cohort still holds, so that a small cohort does
    not lose classes merely for being small. A further class must improve the criterion, and gain clearly more
    log-likelihood a row than it does in a control sample of derivation rows. Real features are never quite
    normal or independent, so without the control every large cohort would seem to hold a new class. A class that
    only sits on a rounded value is no new class either.
    """
    chosen = best([fit_here(size) for size in range(sizes.start, derived + 1)], criterion, 0.0)
    for size in range(len(chosen.mixture) + 1, sizes.stop) if len(chosen.mixture) == derived else ():
        larger = fit_here(size)
        if not large_enough(larger, least_share) or criteria(larger)[criterion] >= criteria(chosen)[criterion]:
            break
        if larger.spikes.sum() > fit_control(size).spikes.sum():
            break
        if _gain(chosen, larger) <= _CLEARLY_MORE * _gain(fit_control(size - 1), fit_control(size)):
            break
        chosen = larger
    return chosen


def _gain(smaller: Fit, larger: Fit) -> float:
    return (larger.log_likelihood - smaller.log_likelihood) / len(larger.posterior)
