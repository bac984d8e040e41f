"""The EM algorithm (Dempster, Laird and Rubin 1977), run from many starts at once.

Each start takes the steps that it would take alone, and stops by StepMix's rule. None is cut short.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..sample import Floats, Ints, Mask
from .mixture import VARIANCE_FLOOR, Basis, Features, Mixture
from .starts import Random, from_responsibilities, from_rows
from .steps import Precision, Step, shared_step

_LARGEST_ROUGH_COEFFICIENT = 100.0
_LEAST_ROUGH_GAIN = 1e-8
_SPIKE_ROWS = 5


@dataclass(frozen=True)
class Effort:
    starts: int = 100
    max_iterations: int = 1000
    abs_tol: float = 1e-10
    rel_tol: float = 1e-7
    mixed_starts: bool = True
    """False for StepMix's kind of start alone."""


@dataclass(frozen=True)
class Fit:
    mixture: Mixture
    """Its classes are in order of falling size."""
    posterior: Floats
    log_likelihood: float
    parameters: int
    converged: bool
    repeats: int
    """How many starts reached this optimum."""

    @property
    def labels(self) -> Ints:
        return np.asarray(self.posterior.argmax(axis=1))

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.mixture))

    @property
    def spikes(self) -> Mask:
        """The continuous features on a single value of which some class rests."""
        return np.asarray(self.mixture.variances.min(axis=0) <= VARIANCE_FLOOR)


@dataclass(frozen=True)
class Climbed:
    """Where each start ended. `sums` is classes × starts × rows of the basis, over the number of rows."""

    sums: Floats
    log_likelihood: Floats
    """The mean over rows."""
    converged: Mask

    def merit(self, basis: Basis, n: int) -> Floats:
        """The likelihood has no bound where a class closes in on a few equal values, so those ends rank last."""
        spikes = (basis.maximise(self.sums).variances <= VARIANCE_FLOOR) & (n * basis.recorded(self.sums) < _SPIKE_ROWS)
        merit: Floats = self.log_likelihood - 1e6 * spikes.any(axis=(0, 2))
        return merit


def fit(features: Features, classes: int, effort: Effort, rng: Random) -> Fit:
    """The best of several starts."""
    basis, count = features.basis, effort.starts if classes > 1 else 1
    seeded = (count + 1) // 2 if effort.mixed_starts else 0
    parts = (
        from_responsibilities(basis.matrix, classes, count - seeded, rng),
        from_rows(basis.matrix, classes, seeded, rng),
    )
    starts = np.concatenate(parts, axis=1)
    ends = climb(basis, basis.coefficients(basis.maximise(starts)), partial(shared_step, basis.matrix), effort)
    best = int(ends.merit(basis, len(features)).argmax())
    mixture = basis.maximise(ends.sums[:, best])
    posterior, log_likelihood = mixture.classify(features)
    order = np.argsort(-np.bincount(posterior.argmax(axis=1), minlength=classes), kind="stable")
    return Fit(
        mixture.take(order),
        posterior[:, order],
        float(log_likelihood.sum()),
        classes * (basis.parameters_per_class + 1) - 1,
        bool(ends.converged[best]),
        int((np.abs(ends.log_likelihood - ends.log_likelihood[best]) < 1e-4).sum()),
    )


def climb(basis: Basis, coefficients: Floats, step_in: Callable[[Precision], Step], effort: Effort) -> Climbed:
    """Steps are taken in single precision, which is twice as fast, unless a variance or a step is too small for it.

    Rounding would drown a difference of two log-likelihoods. But the sums are their gradient, so the trapezoid rule
    gives a step's gain, with an error that is third order in the step. Each start's last step is in double precision.
    """
    count = coefficients.shape[1]
    rough_step, exact_step = step_in(np.float32), step_in(np.float64)
    last, converged = coefficients.copy(), np.zeros(count, dtype=bool)
    active, gain = np.arange(count), np.full(count, np.inf)
    earlier = None
    for _ in range(effort.max_iterations):
        rough = (np.abs(coefficients).max(axis=(0, 2)) < _LARGEST_ROUGH_COEFFICIENT) & (gain > _LEAST_ROUGH_GAIN)
        sums, reached = np.empty(coefficients.shape), np.empty(len(active))
        for step, chosen in ((rough_step, rough), (exact_step, ~rough)):
            if chosen.any():
                sums[:, chosen], reached[chosen] = step(coefficients[:, chosen], active[chosen])
        if earlier is not None:
            gain = np.abs(((sums + earlier) * (coefficients - last[:, active])).sum(axis=(0, 2))) / 2
        last[:, active] = coefficients
        going = gain >= np.maximum(effort.abs_tol, effort.rel_tol * np.abs(reached))
        converged[active[~going]] = True
        active, gain, earlier = active[going], gain[going], sums[:, going]
        if not len(active):
            break
        coefficients = basis.coefficients(basis.maximise(earlier))
    return Climbed(*exact_step(last, np.arange(count)), converged)
