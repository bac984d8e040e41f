"""Refits to resampled patients: the sampling error of an agreement, and the agreement to expect by chance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.catalogue.methods import Method

from ..measure import Measure
from ..sample import Design, Floats, Ints
from .agreement import Agreement, Bins
from .em import Effort, Fit, climb
from .limits import RefitLimits
from .mixture import Basis, Mixture
from .starts import from_draw
from .steps import resampled_step

_FRESH_STARTS = 2
_STARTS_EACH = 1 + _FRESH_STARTS
CONFIRMED = "confirmed"
"""Beside the scores: the share that is confirmed, by draw and class."""
_CELLS_AT_ONCE = 12_000_000
_MOST_LOST_BY_ONE = 2.0  # of a score's range, times the patients: the ARI's loss with two equal classes


@dataclass(frozen=True)
class Draws:
    """A score in each resample: with the classes of the cohort's fit `kept`, and with the resample `refitted`."""

    kept: Floats
    refitted: Floats


def refits(
    basis: Basis,
    mixture: Mixture,
    design: Design,
    patients: int,
    count: int,
    effort: Effort,
    rng: np.random.Generator,
) -> Iterator[tuple[Ints, Ints]]:
    """The rows of `count` draws of `patients` with replacement, each with the classes of a fit to it alone.

    A fit starts from `mixture`, and from a few random places in case the draw favours another optimum.
    """
    cells = basis.by_row.shape[1] * patients * len(design) // design.patients
    at_once = max(_CELLS_AT_ONCE // cells, 1)
    for first in range(0, count, at_once):
        draws = [_draw(design, patients, rng) for _ in range(min(at_once, count - first))]
        yield from zip(draws, _labels(basis, mixture, draws, effort, rng), strict=True)


def _draw(design: Design, patients: int, rng: np.random.Generator) -> Ints:
    times = np.bincount(rng.integers(design.patients, size=patients), minlength=design.patients)
    return np.repeat(np.arange(len(design)), np.repeat(times, np.diff(design.starts, append=len(design))))


def _labels(
    basis: Basis, mixture: Mixture, draws: Sequence[Ints], effort: Effort, rng: np.random.Generator
) -> Iterator[Ints]:
    distinct, rough = [np.unique(draw, return_counts=True) for draw in draws], basis.rows_in(np.float32)
    averages = (times.astype(np.float32) @ rough[rows] / times.sum() for rows, times in distinct)
    fresh = [
        from_draw(basis.by_row, draw, average, len(mixture), _FRESH_STARTS, rng)
        for draw, average in zip(draws, averages, strict=True)
    ]
    starts = basis.coefficients(basis.maximise(np.concatenate(fresh, axis=1)))
    starts = np.insert(starts, _FRESH_STARTS * np.arange(len(draws)), basis.coefficients(mixture)[:, None], axis=1)
    n, step_in = max(map(len, draws)), partial(resampled_step, basis, distinct, _STARTS_EACH)
    ends = climb(basis, starts, step_in, effort, effort.race(basis, n, len(draws), _STARTS_EACH))
    coefficients = basis.coefficients(basis.maximise(ends.sums[:, ends.best(basis, n, _STARTS_EACH)])).swapaxes(0, 1)
    for own, (rows, times) in zip(coefficients, distinct, strict=True):
        yield (basis.by_row[rows] @ own.T).argmax(axis=1).repeat(times)


def agreement_draws(
    posterior: Floats,
    own: Fit,
    basis: Basis,
    design: Design,
    bins: Bins,
    count: int,
    effort: Effort,
    rng: np.random.Generator,
) -> dict[str, Draws]:
    """Each score of agreement between transferred class probabilities and a cohort's `own` fit, in resamples."""
    classes, labels, kept, refitted = len(own.mixture), own.labels, [], []
    for rows, again in refits(basis, own.mixture, design, design.patients, count, effort, rng):
        drawn = posterior[rows]
        kept.append(Agreement.of(drawn, labels[rows], classes).scores(bins))
        refitted.append(Agreement.of(drawn, again, classes).scores(bins))
    with_refit = _by_metric(refitted)
    return {metric: Draws(scores, with_refit[metric]) for metric, scores in _by_metric(kept).items()}


def unshifted_draws(
    posterior: Floats,
    mixture: Mixture,
    basis: Basis,
    design: Design,
    patients: int,
    bins: Bins,
    count: int,
    effort: Effort,
    rng: np.random.Generator,
) -> dict[str, Floats]:
    """Each score in cohorts of m `patients` that are drawn from the n who made the `mixture`.

    Their rows hide the model's own error. Drawing mn/(m + n) of them, not m, puts it back.
    """
    size = max(patients * design.patients // (patients + design.patients), 2)
    draws = refits(basis, mixture, design, size, count, effort, rng)
    scores, confirmed = [], []
    for rows, own in draws:
        agreement = Agreement.of(posterior[rows], own, len(mixture))
        scores.append(agreement.scores(bins))
        confirmed.append(agreement.confirmed())
    return _by_metric(scores) | {CONFIRMED: np.array(confirmed)}


def _by_metric(scores: Sequence[dict[str, float]]) -> dict[str, Floats]:
    return {metric: np.array([each[metric] for each in scores]) for metric in scores[0]}


def score_measure(metric: str, value: float, draws: Draws, unshifted: Floats, design: Design) -> Measure:
    """A score's two sources of error are combined by squaring and adding (MOVER).

    Which patients were drawn acts like a count of disagreements, so it gets Wilson's limits, at the sample size that
    gives the spread of `draws.kept`. One more disagreement is imagined, so perfect agreement still leaves an interval.
    The rest of the mean squared distance of `draws.refitted` from the score is the fit's own error, and gets normal
    limits. It includes jumps between optima, which Wilson's limits would multiply as if each could occur many times.

    A cohort can favour one of two optima by chance, and its resamples with it. So the fit's error is at least the
    spread that `unshifted` cohorts of this size show.
    """
    lowest = -1.0 if metric == "ari" else 0.0
    span, se = 1 - lowest, float(np.sqrt(np.mean((draws.refitted - value) ** 2)))
    share, sampling = (value - lowest) / span, float(draws.kept.var())
    one_patient = _MOST_LOST_BY_ONE / design.patients
    size = (share * (1 - share) + one_patient) / (sampling / span**2 + one_patient**2)
    fitting = math.sqrt(max(se**2 - sampling, float(unshifted.var())))
    rule = RefitLimits(value, lowest, size, fitting)
    return Measure(value, Method("refit_bootstrap"), len(design), patients=design.patients, se=se, interval=rule)
