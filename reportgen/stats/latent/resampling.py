"""Refits to resampled patients: the sampling error of an agreement, and the agreement to expect by chance."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ..measure import Interval, Measure
from ..proportions import wilson
from ..sample import Design, Floats, Ints
from .em import Effort, climb
from .mixture import Basis, Mixture
from .starts import from_rows
from .steps import separate_step

FRESH_STARTS = 2
_CELLS_AT_ONCE = 4_000_000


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
    cells = len(basis.matrix) * patients * len(design) // design.patients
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
    # Columns of zeros pad the shorter draws. They add nothing to any sum.
    matrices = np.zeros((len(draws), len(basis.matrix), max(map(len, draws))))
    starts = []
    for matrix, rows in zip(matrices, draws, strict=True):
        matrix[:, : len(rows)] = basis.matrix[:, rows]
        fresh = basis.maximise(from_rows(matrix[:, : len(rows)], len(mixture), FRESH_STARTS, rng))
        starts += [basis.coefficients(mixture)[:, None], basis.coefficients(fresh)]
    each = 1 + FRESH_STARTS
    ends = climb(basis, np.concatenate(starts, axis=1), partial(separate_step, matrices, each), effort)
    best = ends.merit(basis, matrices.shape[2]).reshape(-1, each).argmax(axis=1) + each * np.arange(len(draws))
    coefficients = basis.coefficients(basis.maximise(ends.sums[:, best])).swapaxes(0, 1)
    for labels, rows in zip((coefficients @ matrices).argmax(axis=1), draws, strict=True):
        yield labels[: len(rows)]


def score_measure(value: float, draws: Floats, design: Design, lowest: float = 0.0) -> Measure:
    """A score from `lowest` to 1, with Wilson's interval at the sample size that gives the draws' spread.

    The spread is taken about the score, not the draws' mean: their variance alone misses jumps between optima.
    The size is at most half the patients, so perfect agreement in every draw still leaves an interval.
    """
    span, se = 1 - lowest, float(np.sqrt(np.mean((draws - value) ** 2)))
    share, centre = (value - lowest) / span, (float(draws.mean()) - lowest) / span
    size = design.patients / 2
    if se > 1e-10:
        size = min(size, centre * (1 - centre) * (span / se) ** 2)

    def limits(level: float) -> Interval:
        lower, upper = wilson(share, size, level)
        return lowest + span * lower, lowest + span * upper

    return Measure(value, "bootstrap with refitting", len(design), patients=design.patients, se=se, interval=limits)
