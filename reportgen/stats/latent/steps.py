"""The E step for many starts at once, in blocks that stay in the processor's cache."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from ..sample import Floats, Ints
from .mixture import Basis, normalise

Precision = type[np.floating]
Step = Callable[[Floats, Ints], tuple[Floats, Floats]]
"""From some starts' coefficients and their positions: their sums and log-likelihoods, over the number of rows."""
Drawn = Sequence[tuple[Ints, Ints]]
"""Each draw's distinct rows, and how many times each counts."""

_CACHE_BYTES = 1_000_000


def shared_step(
    basis: Basis, precision: Precision, sample: Ints | slice = slice(None), counts: Floats | None = None
) -> Step:
    """For starts on the same rows: two matrix products for each block of rows.

    With `counts`, which is starts × rows, each start counts each row so many times.
    """
    by_row = basis.rows_in(precision)[sample]
    n, width = by_row.shape
    times = np.ones((1, n)) if counts is None else counts
    totals, times = times @ basis.by_row[sample], times.astype(precision)

    def step(coefficients: Floats, active: Ints) -> tuple[Floats, Floats]:
        classes, count, _ = coefficients.shape
        own = slice(None) if counts is None else active
        # Class probabilities depend only on the differences from the first class, which so needs no product.
        differences = (coefficients[1:] - coefficients[0]).reshape(-1, width).astype(precision)
        sums, log_likelihood = np.zeros((classes * count, width)), (coefficients[0] * totals[own]).sum(axis=1)
        size = max(_CACHE_BYTES // (len(sums) * by_row.itemsize) // 16 * 16, 64)
        space = np.empty(len(sums) * min(size, n), precision)
        for first in range(0, n, size):
            rows, weights = by_row[first : first + size], times[own, first : first + size]
            joint = space[: len(sums) * len(rows)].reshape(len(sums), -1)
            joint[:count] = 0
            np.matmul(differences, rows.T, out=joint[count:])
            log_likelihood += (normalise(joint.reshape(classes, count, -1), weights) * weights).sum(axis=1)
            sums += joint @ rows
        return sums.reshape(coefficients.shape) / totals[own, :1], log_likelihood / totals[own, 0]

    return step


def resampled_step(basis: Basis, draws: Drawn, starts_each: int, precision: Precision) -> Step:
    """For starts that come in runs of `starts_each`, one run for each draw."""
    n = len(basis.by_row)
    if 2 * sum(len(rows) for rows, _ in draws) < n * len(draws):
        return _separate_step(basis, draws, starts_each, precision)
    # The draws hold most of the rows, so one large product over all of them is quicker than many small ones.
    counts = np.array([np.bincount(rows, times, n) for rows, times in draws], float)
    return shared_step(basis, precision, counts=counts.repeat(starts_each, axis=0))


def _separate_step(basis: Basis, draws: Drawn, starts_each: int, precision: Precision) -> Step:
    shares = np.zeros((len(draws), max(len(rows) for rows, _ in draws)), precision)
    for padded, (rows, times) in zip(shares, draws, strict=True):
        padded[: len(rows)] = times / times.sum()
    rows_of = cache(lambda run: basis.rows_in(precision)[draws[run][0]])

    def step(coefficients: Floats, active: Ints) -> tuple[Floats, Floats]:
        by_start: Floats = np.ascontiguousarray(coefficients.swapaxes(0, 1), np.dtype(precision))
        size = max(_CACHE_BYTES // (len(coefficients) * shares[0].nbytes * starts_each), 1) * starts_each
        parts = [slice(first, first + size) for first in range(0, len(active), size)]
        sums, log_likelihood = zip(*(block(by_start[part], active[part] // starts_each) for part in parts), strict=True)
        return np.concatenate(sums).swapaxes(0, 1).astype(float, order="C"), np.concatenate(log_likelihood, dtype=float)

    def block(by_start: Floats, runs: Ints) -> tuple[Floats, Floats]:
        """The starts that are left of a run share one pass over its rows."""
        count, classes, width = by_start.shape
        flat, weights = by_start.reshape(-1, width), shares[runs]
        edges = pairwise([0, *(np.flatnonzero(np.diff(runs)) + 1).tolist(), count])
        parts = [(rows_of(int(runs[first])), slice(first * classes, last * classes)) for first, last in edges]
        joint, sums = np.zeros((len(flat), shares.shape[1]), precision), np.empty_like(flat)
        for rows, part in parts:
            np.matmul(flat[part], rows.T, out=joint[part, : len(rows)])
        by_row = normalise(joint.reshape(count, classes, -1).swapaxes(0, 1), weights)
        for rows, part in parts:
            np.matmul(joint[part, : len(rows)], rows, out=sums[part])
        return sums.reshape(by_start.shape), (by_row * weights).sum(axis=1)

    return step
