"""Loess as R's `loess` computes it by default, in the form of a linear map.

Local quadratics with tricube weights and span 0.75 are fitted at a few vertices, and a cubic runs through
their values and slopes (Cleveland and Grosse 1991). So the curve has about 18 coefficients whatever n is.
"""

from dataclasses import dataclass

import numpy as np

from .sample import Floats

SPAN = 0.75
FEWEST_DISTINCT = 6
_CELL = 0.2
_MARGIN = 0.005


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
        rows = np.round(weight * n, 6)
        vertices = _vertices(x, rows)
        offset = x - vertices[:, None]
        scaled = offset / (radius := _radius(np.abs(offset), rows))
        near = np.maximum(1 - np.abs(scaled * scaled * scaled), 0)
        powers = np.stack([np.ones_like(scaled), scaled, scaled * scaled], axis=1)
        kernel = powers * (near * near * near)[:, None]
        local = np.linalg.pinv(kernel * weight @ powers.transpose(0, 2, 1), hermitian=True) @ kernel
        return cls(vertices, np.concatenate([local[:, 0], local[:, 1] / radius]))

    @property
    def smooth(self) -> bool:
        return len(self.operator) > len(self.vertices)

    def basis(self, x: Floats) -> Floats:
        """Takes the coefficients to the curve at `x`, by cubic Hermite interpolation."""
        k = len(self.vertices)
        if not self.smooth:
            return np.eye(k)[np.searchsorted(self.vertices, x)]
        cell = np.clip(np.searchsorted(self.vertices, x) - 1, 0, k - 2)
        width = np.diff(self.vertices)[cell]
        u, at = (x - self.vertices[cell]) / width, np.arange(len(x))
        basis = np.zeros((len(x), 2 * k))
        basis[at, cell], basis[at, cell + 1] = (1 - u) ** 2 * (1 + 2 * u), u**2 * (3 - 2 * u)
        basis[at, k + cell], basis[at, k + cell + 1] = width * u * (1 - u) ** 2, -width * u**2 * (1 - u)
        return basis


def _vertices(x: Floats, rows: Floats) -> Floats:
    """The range, halved by rows until no cell holds more than span × 0.2 of them. Ties stay together."""
    through = np.concatenate([[0], np.cumsum(rows)])
    most, margin = int(through[-1] * SPAN * _CELL), _MARGIN * (x[-1] - x[0])
    vertices, cells = [x[0] - margin, x[-1] + margin], [(0, len(x))]
    while cells:
        first, end = cells.pop()
        if end - first > 1 and through[end] - through[first] > most:
            middle = (through[first] + 1 + through[end]) // 2
            cut = first + 1 + int(np.abs(through[first + 1 : end] - middle - 0.25).argmin())
            vertices.append(x[cut - 1])
            cells += [(first, cut), (cut, end)]
    return np.unique(vertices)


def _radius(distance: Floats, rows: Floats) -> Floats:
    """For each vertex, the distance that takes in the span, and enough distinct values for a quadratic."""
    order = np.argsort(distance, axis=1, kind="stable")
    reach = (np.cumsum(rows[order], axis=1) < int(rows.sum() * SPAN + 1e-5)).sum(axis=1)
    at = np.arange(len(distance))
    radius: Floats = distance[at, order[at, np.maximum(reach, 4)]][:, None]
    return radius
