"""Loess as R's `loess` computes it by default, in the form of a linear map.

Local quadratics with tricube weights and span 0.75 are fitted at a few vertices, and a cubic runs through
their values and slopes (Cleveland and Grosse 1991). So the curve has about 18 coefficients whatever n is.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from .sample import Floats

SPAN = 0.75
FEWEST_DISTINCT = 6
_CELL = 0.2
_MARGIN = 0.005
_POWERS = np.add.outer(np.arange(3), np.arange(3))


@dataclass(frozen=True)
class Loess:
    vertices: Floats
    operator: Floats
    """Takes the weighted sum of y at each x to the coefficients: values at the vertices, then slopes."""

    @classmethod
    def on(cls, x: Floats, weight: Floats, n: int) -> "Loess":
        """`x` is distinct and rising, with the share of the weight of `n` rows at each.

        Too few distinct values to smooth are each their own vertex, where the curve is the mean of y.
        """
        if len(x) < FEWEST_DISTINCT:
            return cls(x, np.diag(1 / weight))
        through = np.zeros(len(x) + 1)
        np.round(weight * n, 6).cumsum(out=through[1:])
        vertices = _vertices(x, through)
        radius = _radius(x, vertices, through)
        scaled = (x - vertices[:, None]) / radius
        # The tricube weight times each power of the distance, up to the fourth.
        terms = np.empty((5, *scaled.shape))
        near = np.maximum(1 - np.abs(scaled * scaled * scaled), 0)
        np.multiply(near * near, near, out=terms[0])
        for power in range(4):
            np.multiply(terms[power], scaled, out=terms[power + 1])
        values, vectors = np.linalg.eigh((terms @ weight).T[:, _POWERS])
        sizes = np.abs(values)
        inverses = 1 / np.where(sizes > 1e-15 * sizes[:, -1:], values, np.inf)
        solving = (vectors[:, :2] * inverses[:, None]) @ vectors.transpose(0, 2, 1)
        solving[:, 1] /= radius
        operator = np.empty((2, *scaled.shape))
        np.matmul(solving, terms[:3].transpose(1, 0, 2), out=operator.transpose(1, 0, 2))
        return cls(vertices, operator.reshape(-1, len(x)))

    @property
    def smooth(self) -> bool:
        return len(self.operator) > len(self.vertices)

    def basis(self, x: Floats) -> Floats:
        """Takes the coefficients to the curve at `x`, by cubic Hermite interpolation."""
        k = len(self.vertices)
        if not self.smooth:
            return np.eye(k)[np.searchsorted(self.vertices, x)]
        cell = self.vertices[1:-1].searchsorted(x)
        left = self.vertices[cell]
        width = self.vertices[cell + 1] - left
        u = (x - left) / width
        rising, bulge = u * u * (3 - 2 * u), width * u * (1 - u)
        basis, at = np.zeros(len(x) * 2 * k), np.arange(0, len(x) * 2 * k, 2 * k) + cell
        basis[at], basis[at + 1], basis[at + k], basis[at + (k + 1)] = 1 - rising, rising, bulge * (1 - u), -bulge * u
        return basis.reshape(len(x), 2 * k)


def _vertices(x: Floats, through: Floats) -> Floats:
    """The range, halved by rows until no cell holds more than span × 0.2 of them. Ties stay together.

    `through` counts the rows before each x, and last all of them.
    """
    before = through.tolist()
    most, margin = int(before[-1] * SPAN * _CELL), _MARGIN * (x[-1] - x[0])
    vertices, cells = {x[0] - margin, x[-1] + margin}, [(0, len(x))]
    while cells:
        first, end = cells.pop()
        if end - first > 1 and before[end] - before[first] > most:
            middle = (before[first] + 1 + before[end]) // 2 + 0.25
            cut = bisect_left(before, middle, first + 1, end - 1)
            if cut > first + 1 and middle - before[cut - 1] <= abs(before[cut] - middle):
                cut -= 1
            vertices.add(x[cut - 1])
            cells += [(first, cut), (cut, end)]
    return np.array(sorted(vertices))


def _radius(x: Floats, vertices: Floats, through: Floats) -> Floats:
    """For each vertex, the distance that takes in the span, and enough distinct values for a quadratic."""
    needed = int(through[-1] * SPAN + 1e-5)
    last = np.maximum(through.searchsorted(through[:-1] + (needed - 1e-7)) - 1, np.arange(4, len(x) + 4))
    last = last[last < len(x)]
    # The nearest values lie side by side, so this is the least reach over all runs that are long enough.
    at = vertices[:, None]
    radius: Floats = np.maximum(at - x[: len(last)], x[last] - at).min(axis=1, keepdims=True)
    return radius
