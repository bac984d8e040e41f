"""A mixture of independent normal and categorical features, written so that it is linear in one matrix.

With columns [1, recorded, x, x², level indicators] and zeros in missing cells, a class's log joint density
is one dot product, and the sums that the M step needs are one more. Missing cells drop out of both, which is
full-information maximum likelihood. It is StepMix's `gaussian_diag_nan` with `categorical_nan`.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.tools.caching import cached_property

from ..sample import Floats, Ints, Mask, Rows

VARIANCE_FLOOR = 1e-6  # of a scaled feature
_LEAST_PROBABILITY = 1e-15  # StepMix's
_LARGE_HEAP = 0.03  # of a feature's values, over the root of the number of continuous features
_NOTHING = 1e-200
_LEAST_LOG_RATIO = -60.0  # lower would give subnormal numbers, which some processors are slow with

Real = TypeVar("Real", bound=np.floating)


@dataclass(frozen=True)
class Features:
    """Scaled numbers with NaN where missing, and category codes with -1."""

    numbers: Floats
    codes: Ints
    levels: tuple[int, ...]
    """How many categories each column of `codes` has."""

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Rows) -> "Features":
        return Features(self.numbers[rows], self.codes[rows], self.levels)

    def varying(self) -> tuple["Features", Ints]:
        """Without the columns that have fewer than two values, and those columns' positions."""
        ranges = np.fmax.reduce(self.numbers, axis=0) - np.fmin.reduce(self.numbers, axis=0)
        numbers = ranges > 0
        recoded = [np.unique(np.append(column, -1), return_inverse=True)[1][:-1] - 1 for column in self.codes.T]
        codes = np.array(recoded, dtype=np.intp).reshape(-1, len(self)).T
        levels = codes.max(axis=0) + 1
        kept = Features(self.numbers[:, numbers], codes[:, levels > 1], tuple(levels[levels > 1].tolist()))
        return kept, np.flatnonzero(~np.concatenate([numbers, levels > 1]))

    @cached_property
    def basis(self) -> "Basis":
        return Basis(self)


@dataclass(frozen=True)
class Mixture:
    """Every array has the classes first and the features last. Axes between them hold several mixtures."""

    weights: Floats
    means: Floats
    variances: Floats
    probabilities: Floats
    """The levels of all categorical features, side by side."""

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, classes: Ints) -> "Mixture":
        return Mixture(self.weights[classes], self.means[classes], self.variances[classes], self.probabilities[classes])

    @property
    def spikes(self) -> Mask:
        """The continuous features on a single value of which some class rests. A saved variance may be rounded."""
        return np.asarray(self.variances.min(axis=0) < 1.01 * VARIANCE_FLOOR)

    def classify(self, features: Features) -> tuple[Floats, Floats]:
        """Each row's class probabilities, and its log-likelihood."""
        joint = features.basis.coefficients(self) @ features.basis.by_row.T
        log_likelihood = normalise(joint)
        return joint.T, log_likelihood


def normalise(joint: NDArray[Real], weights: NDArray[Real] | float = 1.0) -> NDArray[Real]:
    """Turns log joint densities into class probabilities × `weights` in place, and returns the log of their sums."""
    top = joint.max(axis=0)
    joint -= top
    np.maximum(joint, np.full_like(top, _LEAST_LOG_RATIO), out=joint)  # four times faster than with a scalar
    total = np.exp(joint, out=joint).sum(axis=0)
    log_sums: NDArray[Real] = top + np.log(total)
    joint *= np.divide(weights, total, out=total)
    return log_sums


class Basis:
    """The matrix of some rows, and the maps between it and a mixture's parameters."""

    def __init__(self, features: Features) -> None:
        recorded = ~np.isnan(features.numbers.T)
        x = np.where(recorded, features.numbers.T, 0.0)
        gappy = ~recorded.all(axis=1)
        columns = zip(features.codes.T, features.levels, strict=True)
        indicators = [codes == np.arange(levels)[:, None] for codes, levels in columns]
        parts = [np.ones((1, len(features))), recorded[gappy], x, x * x, *indicators]
        self.by_row = np.ascontiguousarray(np.vstack(parts).T)
        first, width = 1 + int(gappy.sum()), len(x)
        self._linear, self._square = slice(first, first + width), slice(first + width, first + 2 * width)
        self._levels = slice(first + 2 * width, None)
        # A feature without gaps is counted by the constant.
        self._counter = np.cumsum(gappy) * gappy
        self._onto_counters = np.eye(first)[self._counter]
        self._sizes = np.array(features.levels, dtype=np.intp)
        self._level_starts = np.cumsum(self._sizes) - self._sizes
        self._numbers = features.numbers
        self.parameters_per_class = 2 * width + int((self._sizes - 1).sum())

    @cached_property
    def _rough_rows(self) -> Floats:
        return self.by_row.astype(np.float32)

    @cached_property
    def is_coarse(self) -> bool:
        """Whether a class could shrink onto the commonest value of some continuous feature.

        The likelihood then leaps, however slowly it rose before. Further features hold a class in place.
        """
        tallies = (np.unique(column[~np.isnan(column)], return_counts=True)[1] for column in self._numbers.T)
        least = _LARGE_HEAP * np.sqrt(self._numbers.shape[1])
        return any(each.max(initial=0) > least * each.sum() for each in tallies)

    def rows_in(self, precision: type[np.floating]) -> Floats:
        return self._rough_rows if precision is np.float32 else self.by_row

    def recorded(self, sums: Floats) -> Floats:
        """How many rows of each class have each continuous feature."""
        return sums.take(self._counter, axis=-1)

    def maximise(self, sums: Floats) -> Mixture:
        """The M step, from each class's sums of the matrix's columns."""
        levels = sums[..., self._levels] + _NOTHING
        levels /= np.repeat(np.add.reduceat(levels, self._level_starts, axis=-1), self._sizes, axis=-1)
        weights = np.maximum(sums[..., 0] / sums[..., 0].sum(axis=0), _LEAST_PROBABILITY)
        return Mixture(weights, *self._normals(sums), levels)

    def beyond(self, sums: Floats, earlier: Floats, momentum: Floats) -> Mixture:
        """The M step, carried on by a share of its change. No count or variance falls below half the plain step's."""
        ahead = sums + momentum[:, None] * (sums - earlier)
        for counts in (slice(self._linear.start), self._levels):
            np.maximum(ahead[..., counts], sums[..., counts] / 2, out=ahead[..., counts])
        mixture = self.maximise(ahead)
        np.maximum(mixture.variances, self._normals(sums)[1] / 2, out=mixture.variances)
        return mixture

    def _normals(self, sums: Floats) -> tuple[Floats, Floats]:
        counts = self.recorded(sums)
        share = 1 / np.maximum(counts, _NOTHING)
        means = sums[..., self._linear] * share
        variances = np.maximum(sums[..., self._square] * share - means * means, VARIANCE_FLOOR)
        variances[counts < _NOTHING] = 1.0
        return means, variances

    def coefficients(self, mixture: Mixture) -> Floats:
        """log π + Σ −½[log 2πσ² + (x − μ)²/σ²] + Σ log p(level), as coefficients on the matrix's columns."""
        slope = mixture.means / mixture.variances
        constants = -0.5 * (np.log(2 * np.pi * mixture.variances) + slope * mixture.means) @ self._onto_counters
        constants[..., 0] += np.log(mixture.weights)
        levels = np.log(np.maximum(mixture.probabilities, _LEAST_PROBABILITY))
        return np.concatenate([constants, slope, -0.5 / mixture.variances, levels], axis=-1)
