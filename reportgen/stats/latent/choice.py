"""How many classes a model should have."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np

from ..sample import Floats
from .em import Fit

Criterion = Literal["bic", "aic", "icl"]
FitOfSize = Callable[[int, float], Fit]
"""From the number of classes, and the log-likelihood that the fit needs to be of use."""
_CLEARLY_MORE = 2.0


def entropies(posterior: Floats) -> Floats:
    """−Σ p log p for each row."""
    by_row: Floats = -(posterior * np.log(np.maximum(posterior, 1e-300))).sum(axis=1)
    return by_row


def clarities(posterior: Floats) -> Floats:
    """Relative entropy = the mean of these: 1 − a row's entropy / log K. Source: Ramaswamy and others 1993.

    >>> clarities(np.array([[1.0, 0.0], [0.5, 0.5]])).round(3).tolist()
    [1.0, 0.0]
    """
    return 1 - entropies(posterior) / math.log(posterior.shape[1])


def criteria(fit: Fit) -> dict[Criterion, float]:
    return information_criteria(fit.log_likelihood, fit.parameters, fit.posterior)


def information_criteria(log_likelihood: float, parameters: int, posterior: Floats) -> dict[Criterion, float]:
    """BIC = −2ℓ + k log n, AIC = −2ℓ + 2k, and ICL = BIC + 2 × the rows' summed entropy.

    Source: Schwarz 1978; Akaike 1974; Biernacki, Celeux and Govaert 2000.

    >>> {name: round(each, 2) for name, each in information_criteria(-10.0, 3, np.full((8, 2), 0.5)).items()}
    {'bic': 26.24, 'aic': 26.0, 'icl': 37.33}
    """
    bic = -2 * log_likelihood + parameters * math.log(len(posterior))
    return {"bic": bic, "aic": 2 * (parameters - log_likelihood), "icl": bic + 2 * float(entropies(posterior).sum())}


def large_enough(fit: Fit, least_share: float) -> bool:
    return bool(fit.sizes.min() >= least_share * len(fit.posterior))


def best(fits: Sequence[Fit], criterion: Criterion, least_share: float) -> Fit:
    """The lowest criterion among the fits without too small a class, or among all if each has one."""
    return min(fits, key=lambda fit: (not large_enough(fit, least_share), criteria(fit)[criterion]))


def needed_to_beat(rival: Fit, classes: int, criterion: Criterion) -> float:
    """The log-likelihood below which a fit with so many classes cannot have the better criterion."""
    parameters = classes * (rival.parameters + 1) / len(rival.mixture) - 1
    return (_per_parameter(rival, criterion) * parameters - criteria(rival)[criterion]) / 2


def search(fit_here: FitOfSize, sizes: Iterable[int], criterion: Criterion, least_share: float) -> list[Fit]:
    """Fits of rising size, for when only the best matters: each knows what it must reach to beat the earlier ones."""
    fits: list[Fit] = []
    for size in sizes:
        rivals = (each for each in fits if large_enough(each, least_share))
        fits.append(fit_here(size, max((needed_to_beat(each, size, criterion) for each in rivals), default=-math.inf)))
        if len(fits) > 1 and _levelled_off(fits, criterion, least_share):
            break
    return fits


def _levelled_off(fits: Sequence[Fit], criterion: Criterion, least_share: float) -> bool:
    """Whether the last class gained under half of what it cost. Further ones would have to make that up, and more."""
    *_, before, last = fits
    price = (_per_parameter(last, criterion) * (last.parameters - before.parameters)) / 2
    gain = last.log_likelihood - before.log_likelihood
    return large_enough(before, least_share) and not last.coarse and 0 <= gain < price / 2


def _per_parameter(fit: Fit, criterion: Criterion) -> float:
    return 2.0 if criterion == "aic" else math.log(len(fit.posterior))


def own_fit(
    fit_here: FitOfSize,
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
    chosen = best(search(fit_here, range(sizes.start, derived + 1), criterion, 0.0), criterion, 0.0)
    for size in range(len(chosen.mixture) + 1, sizes.stop) if len(chosen.mixture) == derived else ():
        larger = fit_here(size, needed_to_beat(chosen, size, criterion))
        if not large_enough(larger, least_share) or criteria(larger)[criterion] >= criteria(chosen)[criterion]:
            break
        if larger.mixture.spikes.sum() > fit_control(size).mixture.spikes.sum():
            break
        if _gain(chosen, larger) <= _CLEARLY_MORE * _gain(fit_control(size - 1), fit_control(size)):
            break
        chosen = larger
    return chosen


def _gain(smaller: Fit, larger: Fit) -> float:
    return (larger.log_likelihood - smaller.log_likelihood) / len(larger.posterior)
