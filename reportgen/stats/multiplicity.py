"""Adjustment of p-values for the number of tests."""

from collections.abc import Sequence

import numpy as np

from .sample import Floats


def benjamini_hochberg(p: Sequence[float] | Floats) -> Floats:
    """The i-th smallest of m becomes the least of m p₍ⱼ₎ / j over j ≥ i (Benjamini and Hochberg 1995)."""
    values = np.asarray(p, dtype=float)
    falling = np.argsort(-values)
    adjusted = np.empty_like(values)
    adjusted[falling] = np.minimum.accumulate(values[falling] * len(values) / np.arange(len(values), 0, -1))
    return adjusted
