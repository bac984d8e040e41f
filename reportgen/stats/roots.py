"""One-dimensional root finding. Importing scipy.optimize would cost more than a small report's statistics."""

from collections.abc import Callable

_STEPS = 80
_TOLERANCE = 1e-12


def crossing(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a rising function passes zero, or the end nearer to that, by the Illinois method."""
    below, above = rising(low), rising(high)
    if below >= 0 or above <= 0:
        return low if below >= 0 else high
    scale, side, x = min(above - below, 1.0), 0, low
    for _ in range(_STEPS):
        x = low + (high - low) * below / (below - above)
        if not low < x < high:
            x = (low + high) / 2
        value = rising(x)
        if abs(value) < _TOLERANCE * scale or high - low < _TOLERANCE:
            break
        if value < 0:
            low, below, above, side = x, value, above / 2 if side < 0 else above, -1
        else:
            high, above, below, side = x, value, below / 2 if side > 0 else below, 1
    return x
