"""The E step for many starts at once, in blocks that stay in the processor's cache."""

from collections.abc import Callable

import numpy as np

from ..sample import Floats, Ints
from .mixture import normalise

Precision = type[np.floating]
Step = Callable[[Floats, Ints], tuple[Floats, Floats]]
"""From some starts' coefficients and their positions: their sums and log-likelihoods, over the number of rows."""

_CACHE_BYTES = 1_000_000


def shared_step(matrix: Floats, precision: Precision) -> Step:
    """For starts on the same rows: two matrix products for each block of rows."""
    width, n = matrix.shape
    by_row = np.ascontiguousarray(matrix.T, precision)

    def step(coefficients: Floats, active: Ints) -> tuple[Floats, Floats]:
        flat = coefficients.reshape(-1, width).astype(precision)
        sums, log_likelihood = np.zeros(flat.shape), np.zeros(len(active))
        size = max(_CACHE_BYTES // flat[:, 0].nbytes // 16 * 16, 64)
        for first in range(0, n, size):
            rows = by_row[first : first + size]
            joint = flat @ rows.T
            log_likelihood += normalise(joint.reshape(*coefficients.shape[:2], -1)).sum(axis=1)
            sums += joint @ rows
        return sums.reshape(coefficients.shape) / n, log_likelihood / n

    return step


def separate_step(matrices: Floats, starts_each: int, precision: Precision) -> Step:
    """For starts that come in runs of `starts_each`, each run with a matrix of its own."""
    own = matrices.astype(precision, copy=False)
    size = max(_CACHE_BYTES // own[0].nbytes, 1)

    def step(coefficients: Floats, active: Ints) -> tuple[Floats, Floats]:
        rounded = coefficients.astype(precision)
        sums, log_likelihood = np.empty(rounded.shape), np.empty(len(active))
        for first in range(0, len(active), size):
            part = slice(first, first + size)
            block = own[active[part] // starts_each]
            joint = rounded[:, part].swapaxes(0, 1) @ block
            log_likelihood[part] = normalise(joint.swapaxes(0, 1)).sum(axis=1)
            sums[:, part] = (joint @ block.swapaxes(1, 2)).swapaxes(0, 1)
        return sums / own.shape[2], log_likelihood / own.shape[2]

    return step
