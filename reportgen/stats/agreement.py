"""Agreement between two classifications of the same cases."""

import numpy as np

from .influence import from_influence
from .measure import Measured, NotEstimable
from .sample import Design, Floats


def kappa(first: Floats, second: Floats, design: Design) -> Measured:
    """Cohen's (observed − chance) / (1 − chance), for classes given by their positions."""
    a, b = first.astype(int), second.astype(int)
    size = max(a.max(initial=0), b.max(initial=0)) + 1
    p, q = (np.bincount(side, design.share, size) for side in (a, b))
    if not len(a) or (chance := float(p @ q)) > 1 - 1e-12:
        return NotEstimable("every case is of one class", len(a))
    observed = float(design.share @ (a == b))
    value = (observed - chance) / (1 - chance)
    rows = ((a == b) - observed - (1 - value) * (q[a] + p[b] - 2 * chance)) / (1 - chance)
    return from_influence(value, design.share * rows, design, "sandwich t", bounds=(-1.0, 1.0))
