"""Root finding, for many functions at once. Importing scipy.optimize costs more than a small report's statistics."""

from collections.abc import Callable

import numpy as np

from .distributions import Numbers

_STEPS = 80
_TOLERANCE = 1e-12


def crossing(
    rising: Callable[[Numbers], Numbers],
    low: Numbers,
    high: Numbers,
    close: float = _TOLERANCE,
    ends: tuple[Numbers, Numbers] | None = None,
) -> Numbers:
    """Where each rising function passes zero, or the end nearer to that, by Anderson and Björck's false position.

    Once a function is `close` to zero, its next point is taken on trust. No root depends on the others. `ends` are
    the values at `low` and `high`, if they are known.
    """
    below, above = ends or (rising(low), rising(high))
    root: Numbers = np.where(below >= 0, low, high)
    is_open = np.less(below, 0) & np.greater(above, 0)
    near, side, value = close * np.minimum(above - below, 1.0), np.array(0), np.inf
    for _ in range(_STEPS):
        with np.errstate(all="ignore"):
            x = low + (high - low) * np.divide(below, below - above)
        is_last = (np.abs(value) < near) | (high - low < _TOLERANCE)
        root = np.where(is_open & is_last & (low <= x) & (x <= high), x, root)
        if not (is_open := is_open & ~is_last).any():
            break
        root = np.where(is_open, np.where((low < x) & (x < high), x, (low + high) / 2), root)
        value = rising(root)
        is_short = np.less(value, 0)
        last_side, side = side, np.where(is_short, -1, 1)
        with np.errstate(all="ignore"):
            # For the end that has stayed twice. Never under the Illinois method's half, which copes with flat parts.
            damping = np.where(side == last_side, np.maximum(1 - value / np.where(is_short, below, above), 0.5), 1.0)
        low, high = np.where(is_short, root, low), np.where(is_short, high, root)
        below, above = np.where(is_short, value, below * damping), np.where(is_short, above * damping, value)
    return root
