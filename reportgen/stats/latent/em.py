"""The EM algorithm (Dempster, Laird and Rubin 1977), run from many starts at once.

Each start takes the steps that it would take alone, and stops by StepMix's rule. None is cut short.
Momentum, restarted whenever it stops paying, shortens the long climbs of models with a class to spare.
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
_PLAIN_STEPS = 5
_VISIBLE_GAIN = 1e-4


@dataclass(frozen=True)
class Effort:
    starts: int = 100
    max_iterations: int = 1000
    abs_tol: float = 1e-10
    rel_tol: float = 1e-7
    mixed_starts: bool = True
    """False for StepMix's kind of start alone."""
    momentum: bool = True
    """False for StepMix's plain steps alone."""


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

    After a run of r steps that gained, the next goes r/(r + 1) of the last change beyond the M step. If that loses
    likelihood it is taken back, and only a plain step can end a start. Each start's last step is in double precision.
    """
    count = coefficients.shape[1]
    rough_step, exact_step = step_in(np.float32), step_in(np.float64)
    last, converged = coefficients.copy(), np.zeros(count, dtype=bool)
    active, gain, run = np.arange(count), np.full(count, np.inf), np.zeros(count)
    earlier, height = np.empty(coefficients.shape), np.full(count, -np.inf)
    for iteration in range(effort.max_iterations):
        rough = np.abs(coefficients).max(axis=(0, 2)) < _LARGEST_ROUGH_COEFFICIENT
        rough &= np.abs(gain) > _LEAST_ROUGH_GAIN
        sums, reached = np.empty(coefficients.shape), np.empty(len(active))
        for step, chosen in ((rough_step, rough), (exact_step, ~rough)):
            if chosen.any():
                sums[:, chosen], reached[chosen] = step(coefficients[:, chosen], active[chosen])
        if iteration:
            gain = _gain(reached - height, sums + earlier, coefficients - last[:, active])
        tolerance, pushed = np.maximum(effort.abs_tol, effort.rel_tol * np.abs(reached)), run > 0
        lost = pushed & (gain < 0)
        sums[:, lost], reached[lost] = earlier[:, lost], height[lost]
        last[:, active[~lost]] = coefficients[:, ~lost]
        run = (run + 1) * (gain >= tolerance) * (effort.momentum and iteration >= _PLAIN_STEPS)
        going = pushed | (np.abs(gain) >= tolerance)
        converged[active[~going]] = True
        active, gain, run, height, sums = active[going], gain[going], run[going], reached[going], sums[:, going]
        if not len(active):
            break
        ahead = basis.beyond(sums, earlier[:, going], run / (run + 1)) if run.any() else basis.maximise(sums)
        coefficients, earlier = basis.coefficients(ahead), sums
    return Climbed(*exact_step(last, np.arange(count)), converged)


def _gain(difference: Floats, gradients: Floats, move: Floats) -> Floats:
    """Rounding would drown a small difference of two log-likelihoods. But the sums are their gradient, so the
    trapezoid rule gives it, with an error that is third order in the step."""
    return np.where(np.abs(difference) > _VISIBLE_GAIN, difference, np.einsum("ksw,ksw->s", gradients, move) / 2)
