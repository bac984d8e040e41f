"""The EM algorithm (Dempster, Laird and Rubin 1977), run from many starts at once.

Each start takes exactly the steps that it would take alone, and stops by StepMix's rule. None is cut short.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..sample import Floats, Ints, Mask
from .mixture import VARIANCE_FLOOR, Basis, Features, Mixture, normalise

# Over more rows, random responsibilities average out to a saddle point, where a start can stall.
ROWS_OF_A_START = 20_000
_BLOCK = 64_000  # densities at a time, to stay in the processor's cache
_SPIKE_ROWS = 5


@dataclass(frozen=True)
class Effort:
    starts: int = 100
    max_iterations: int = 1000
    abs_tol: float = 1e-10
    rel_tol: float = 1e-7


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
        return self.posterior.argmax(axis=1)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.mixture))


@dataclass(frozen=True)
class Climbed:
    """Where each start ended. `sums` is classes × starts × rows of the basis."""

    sums: Floats
    log_likelihood: Floats
    """The mean over rows."""
    converged: Mask

    def merit(self, basis: Basis) -> Floats:
        """The likelihood has no bound where a class closes in on a few equal values, so those ends rank last."""
        spikes = (basis.maximise(self.sums).variances <= VARIANCE_FLOOR) & (basis.recorded(self.sums) < _SPIKE_ROWS)
        merit: Floats = self.log_likelihood - 1e6 * spikes.any(axis=(0, 2))
        return merit


Step = Callable[[Floats, Ints], tuple[Floats, Floats]]
"""The E step: from some starts' coefficients and their positions, their sums and mean log-likelihoods."""


def fit(features: Features, classes: int, effort: Effort, rng: np.random.Generator | np.random.RandomState) -> Fit:
    """The best of several starts. Given StepMix's `RandomState`, they are the starts that StepMix draws."""
    basis = features.basis
    drawn = basis.matrix
    if len(features) > ROWS_OF_A_START:
        drawn = drawn[:, rng.choice(len(features), ROWS_OF_A_START, replace=False)]
    starts = random_starts(drawn, classes, effort.starts if classes > 1 else 1, rng)
    ends = climb(basis, basis.coefficients(basis.maximise(starts)), _shared_step(basis.matrix), effort)
    best = int(ends.merit(basis).argmax())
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


def random_starts(matrix: Floats, classes: int, count: int, rng: np.random.Generator | np.random.RandomState) -> Floats:
    """Sums under uniform random responsibilities. As in StepMix, the classes start with equal weights."""
    sums = np.empty((classes, count, len(matrix)))
    for start in range(count):
        responsibility = rng.random((matrix.shape[1], classes))
        sums[:, start] = (responsibility.T / (responsibility @ np.ones(classes))) @ matrix.T
    equal: Floats = sums / sums[..., :1]
    return equal


def climb(basis: Basis, coefficients: Floats, step: Step, effort: Effort) -> Climbed:
    count = coefficients.shape[1]
    ends = Climbed(np.empty_like(coefficients), np.full(count, -np.inf), np.zeros(count, dtype=bool))
    active = np.arange(count)
    with np.errstate(over="ignore", under="ignore"):
        for _ in range(effort.max_iterations):
            sums, reached = step(coefficients, active)
            change = np.abs(reached - ends.log_likelihood[active])
            going = change >= np.maximum(effort.abs_tol, effort.rel_tol * np.abs(reached))
            ends.sums[:, active], ends.log_likelihood[active] = sums, reached
            if not going.all():
                ends.converged[active[~going]] = True
                active, sums = active[going], sums.compress(going, axis=1)
                if not len(active):
                    break
            coefficients = basis.coefficients(basis.maximise(sums))
    return ends


def respond(densities: Callable[[], Floats]) -> tuple[Floats, Floats]:
    """Class probabilities and log-likelihoods. The largest term is taken out only where exp needs it."""
    joint = densities()
    total = np.exp(joint, out=joint).sum(axis=0)
    if not 1e-150 < total.min() <= total.max() < 1e150:
        joint = densities()
        return joint, normalise(joint)
    log_likelihood = np.log(total)
    joint *= np.reciprocal(total, out=total)
    return joint, log_likelihood


def _shared_step(matrix: Floats) -> Step:
    """For starts on the same rows: two matrix products for each block of rows."""
    width, n = matrix.shape
    by_row = np.ascontiguousarray(matrix.T)

    def densities(coefficients: Floats, rows: slice) -> Floats:
        return (coefficients.reshape(-1, width) @ matrix[:, rows]).reshape(*coefficients.shape[:2], -1)

    def step(coefficients: Floats, active: Ints) -> tuple[Floats, Floats]:
        sums, log_likelihood = np.zeros((coefficients.size // width, width)), np.zeros(len(active))
        size = max(_BLOCK // len(sums) // 8 * 8, 64)
        for first in range(0, n, size):
            rows = slice(first, first + size)
            joint, by_start = respond(partial(densities, coefficients, rows))
            sums += joint.reshape(len(sums), -1) @ by_row[rows]
            log_likelihood += by_start.sum(axis=1)
        return sums.reshape(coefficients.shape), log_likelihood / n

    return step
