"""Interval rules that many estimators share."""

import math
from typing import Literal

from .distributions import t_quantile
from .measure import Interval, IntervalRule

Scale = Literal["identity", "logit", "log"]
UNBOUNDED = (-math.inf, math.inf)
UNIT = (0.0, 1.0)
POSITIVE = (0.0, math.inf)
RANGES = {"identity": UNBOUNDED, "logit": UNIT, "log": POSITIVE}


def wald(
    value: float, se: float, scale: Scale = "identity", df: float = math.inf, bounds: Interval = UNBOUNDED
) -> IntervalRule:
    """value ± t × se, on a scale by the delta method. `se` is on the natural scale."""

    def limits(level: float) -> Interval:
        reach = t_quantile(level, df) * se
        if scale == "identity":
            return _within(value - reach, value + reach, bounds)
        if scale == "log":
            factor = math.exp(min(reach / value, 700))
            return _within(value / factor, value * factor, bounds)
        factor = math.exp(min(reach / (value * (1 - value)), 700))
        return _within(value / (value + (1 - value) * factor), value / (value + (1 - value) / factor), bounds)

    return limits


def skewed(value: float, se: float, skewness: float, df: float, bounds: Interval = UNBOUNDED) -> IntervalRule:
    """value + se × (b ± √(t² + b²)), where b = skewness × (2t² + 1)/6 and the skewness is the estimate's.

    b is the first Cornish–Fisher term of a studentised mean (Johnson 1978; Hall 1992). The root keeps the
    estimate inside, as in a score interval.
    """

    def limits(level: float) -> Interval:
        t = t_quantile(level, df)
        shift = skewness * (2 * t * t + min(t, 1)) / 6
        reach = math.hypot(t, shift)
        return _within(value + se * (shift - reach), value + se * (shift + reach), bounds)

    return limits


def widest(*rules: IntervalRule) -> IntervalRule:
    def limits(level: float) -> Interval:
        lowers, uppers = zip(*(rule(level) for rule in rules), strict=True)
        return min(lowers), max(uppers)

    return limits


def _within(lower: float, upper: float, bounds: Interval) -> Interval:
    return max(lower, bounds[0]), min(upper, bounds[1])
