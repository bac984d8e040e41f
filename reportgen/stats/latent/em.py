"""The EM algorithm (Dempster, Laird and Rubin 1977), run from many starts at once.

Each start takes the steps that it would take alone, and stops by StepMix's rule, or earlier if a `Race` retires it.
Momentum, restarted whenever it stops paying, shortens the long climbs of models with a class to spare.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import cast

import numpy as np

from ..sample import Floats, Ints
from .mixture import Basis, Features, Mixture
from .race import EXHAUSTIVE, PATIENT, THRIFTY, Race, Standings, inner
from .starts import Random, from_responsibilities, from_rows
from .steps import Precision, Step, shared_step

_Steps = Callable[[Precision], Step]

_LARGEST_ROUGH_COEFFICIENT = 100.0
_LEAST_ROUGH_GAIN = 1e-8
_PLAIN_STEPS = 5
_VISIBLE_GAIN = 1e-4
_FEWEST_IN_SAMPLE = 500
_WARM_UP_STEPS = 12
_WARM_UP_GAIN = 1e-3


@dataclass(frozen=True)
class Effort:
    starts: int = 100
    max_iterations: int = 1000
    abs_tol: float = 1e-10
    rel_tol: float = 1e-7
    mixed_starts: bool = True
    """False for StepMix's kind of start alone."""
    momentum: bool = True
    """False for StepMix's plain steps alone, which every start then takes to the end."""
    thrifty: bool = False
    """True for the many fits of a study's splits: first steps are taken on a sample, and laggards stop sooner."""

    def race(self, basis: Basis, n: int, runs: int, starts_each: int, needed: float = -math.inf) -> Race | None:
        rules = EXHAUSTIVE if basis.is_coarse else THRIFTY if self.thrifty else PATIENT
        return Race(basis, n, runs, starts_each, rules, needed) if self.momentum else None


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
    coarse: bool
    """Whether a feature is so coarse that a further class could gain far more than the last."""

    @property
    def labels(self) -> Ints:
        return np.asarray(self.posterior.argmax(axis=1))

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.mixture))


def fit(features: Features, classes: int, effort: Effort, rng: Random, needed: float = -math.inf) -> Fit:
    """The best of several starts. Little is spent on a fit that cannot reach the `needed` log-likelihood."""
    basis, n = features.basis, len(features)
    effort = effort if classes > 1 else replace(effort, starts=1, thrifty=False)
    if _may_sample(features, effort):
        starts, alike = _warmed_up(basis, classes, effort, rng)
    else:
        starts, alike = _starts(basis, basis.by_row, classes, effort, rng), np.ones(effort.starts, np.intp)
    ends = climb(basis, starts, partial(shared_step, basis), effort, effort.race(basis, n, 1, len(alike), needed))
    (best,) = ends.best(basis, n, len(alike))
    mixture = basis.maximise(ends.sums[:, best])
    posterior, log_likelihood = mixture.classify(features)
    order = np.argsort(-np.bincount(posterior.argmax(axis=1), minlength=classes), kind="stable")
    return Fit(
        mixture.take(order),
        posterior[:, order],
        float(log_likelihood.sum()),
        classes * (basis.parameters_per_class + 1) - 1,
        bool(ends.converged[best]),
        int(alike[np.abs(ends.log_likelihood[ends.leader] - ends.log_likelihood[best]) < 1e-4].sum()),
        basis.is_coarse,
    )


def _starts(basis: Basis, rows: Floats, classes: int, effort: Effort, rng: Random) -> Floats:
    seeded = (effort.starts + 1) // 2 if effort.mixed_starts else 0
    parts = from_responsibilities(rows, classes, effort.starts - seeded, rng), from_rows(rows, classes, seeded, rng)
    return basis.coefficients(basis.maximise(np.concatenate(parts, axis=1)))


def _may_sample(features: Features, effort: Effort) -> bool:
    return (
        effort.thrifty and effort.starts > 1 and len(features) >= 3 * _FEWEST_IN_SAMPLE and not features.basis.is_coarse
    )


def _warmed_up(basis: Basis, classes: int, effort: Effort, rng: Random) -> tuple[Floats, Ints]:
    """Starts after their first steps, on a sample of rows. Those that have met go on as one, with their number."""
    n = len(basis.by_row)
    sample = rng.choice(n, max(n // 10, _FEWEST_IN_SAMPLE), replace=False)
    rows = basis.by_row[sample]
    brief = replace(effort, max_iterations=min(effort.max_iterations, _WARM_UP_STEPS), abs_tol=_WARM_UP_GAIN)
    race = Race(basis, len(rows), 1, effort.starts, replace(THRIFTY, horizon=None))
    starts = _starts(basis, rows, classes, effort, rng)
    ends = climb(basis, starts, partial(shared_step, basis, sample=sample), brief, race)
    leaders, alike = np.unique(ends.leader, return_counts=True)
    # A trace of the average row in each class frees one that has closed in on a few values, or lost a rare level.
    return basis.coefficients(basis.maximise(ends.sums[:, leaders] + rows.mean(axis=0) / len(rows))), alike


def climb(basis: Basis, coefficients: Floats, step_in: _Steps, effort: Effort, race: Race | None) -> Standings:
    """After a run of r steps that gained, the next goes r/(r + 1) of the last change beyond the M step.

    If that loses likelihood it is taken back, and only a plain step can end a start. Without momentum the last step
    is in double precision, as StepMix's is.
    """
    count, step_in = coefficients.shape[1], cast(_Steps, cache(step_in))
    ends, active = Standings.at(coefficients), np.arange(count)
    gain, run, earlier = np.full(count, np.inf), np.zeros(count), ends.sums
    for iteration in range(effort.max_iterations):
        sums, reached = _expect(step_in, coefficients, active, gain)
        gain = reached - ends.log_likelihood[active]
        # Rounding would drown a small difference of two log-likelihoods. But the sums are their gradient, so the
        # trapezoid rule gives it, with an error that is third order in the step.
        if len(small := np.flatnonzero(np.abs(gain) <= _VISIBLE_GAIN)):
            move = coefficients[:, small] - ends.coefficients[:, active[small]]
            gain[small] = inner(move, sums[:, small] + earlier[:, small]) / 2
        tolerance, pushed = np.maximum(effort.abs_tol, effort.rel_tol * np.abs(reached)), run > 0
        if len(lost := np.flatnonzero(pushed & (gain < 0))):
            sums[:, lost], reached[lost] = earlier[:, lost], ends.log_likelihood[active[lost]]
            coefficients[:, lost] = ends.coefficients[:, active[lost]]
        run = (run + 1) * (gain >= tolerance) * (effort.momentum and iteration >= _PLAIN_STEPS)
        going = pushed | (np.abs(gain) >= tolerance)
        ends.coefficients[:, active], ends.sums[:, active] = coefficients, sums
        ends.log_likelihood[active], ends.converged[active] = reached, ~going
        if race and iteration:
            going &= ~race.retired(ends, active, gain, with_momentum=iteration > _PLAIN_STEPS)
        if not going.any():
            break
        if not going.all():
            active, gain, run = active[going], gain[going], run[going]
            sums, earlier = sums.compress(going, axis=1), earlier.compress(going, axis=1)
        ahead = basis.beyond(sums, earlier, run / (run + 1)) if run.any() else basis.maximise(sums)
        coefficients, earlier = basis.coefficients(ahead), sums
    if not effort.momentum:
        ends.sums[:], ends.log_likelihood[:] = step_in(np.float64)(ends.coefficients, np.arange(count))
    return ends


def _expect(step_in: _Steps, coefficients: Floats, active: Ints, gain: Floats) -> tuple[Floats, Floats]:
    """The E step, in single precision, which is twice as fast, unless a variance or a gain is too small for it."""
    rough = np.abs(coefficients).max(axis=0).max(axis=1) < _LARGEST_ROUGH_COEFFICIENT
    rough &= np.abs(gain) > _LEAST_ROUGH_GAIN
    if rough.all():
        return step_in(np.float32)(coefficients, active)
    sums, reached = np.empty(coefficients.shape), np.empty(len(active))
    for precision, chosen in ((np.float32, rough), (np.float64, ~rough)):
        if chosen.any():
            sums[:, chosen], reached[chosen] = step_in(precision)(coefficients[:, chosen], active[chosen])
    return sums, reached
